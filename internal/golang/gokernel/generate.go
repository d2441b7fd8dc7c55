package gokernel

import (
	"cmp"
	"fmt"
	"go/format"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/golang/gocopy"
	"github.com/weft/weft/internal/golang/gosource"
)

// The tools that watch memory see only what Go's own code does.
const (
	fastConstraint  = "(amd64 || arm64) && gc && !purego && !race && !msan && !asan"
	plainConstraint = "!(amd64 || arm64) || !gc || purego || race || msan || asan"
)

// FileNames has those of all files that may be generated.
var FileNames = append([]string{gosource.FastFile, gosource.PlainFile, gosource.TestFile}, goasm.AssemblyFiles...)

// Generate compiles the loops, and returns the package's generated files.
func (p *Package) Generate(opts goasm.Options) ([]goasm.File, error) {
	if err := p.compile(opts); err != nil {
		return nil, err
	}
	p.chooseHooks(opts.Everywhere)
	routines := p.routines()
	if len(routines) == 0 {
		plain, err := p.plainFile("")
		return []goasm.File{plain}, err
	}
	plain, plainErr := p.plainFile(plainConstraint)
	fast, fastErr := p.fastFile(routines)
	test, testErr := p.testFile()
	files := append(goasm.LoopFiles(routines, fastConstraint), fast, plain, test)
	return files, cmp.Or(plainErr, fastErr, testErr)
}

func (p *Package) compile(opts goasm.Options) error {
	var instances []*Instance
	for _, l := range p.Loops {
		instances = append(instances, l.Instances...)
	}
	errs, turns := make([]error, len(instances)), make(chan struct{}, runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for i, in := range instances {
		turns <- struct{}{}
		group.Go(func() {
			errs[i] = in.compile(opts)
			<-turns
		})
	}
	group.Wait()
	return cmp.Or(errs...)
}

func (p *Package) isHooked(l *gocopy.Loop) bool { return p.Loops[l.Number].name != "" }

func (p *Package) hooked() []*Loop {
	return slices.DeleteFunc(slices.Clone(p.Loops), func(l *Loop) bool { return l.name == "" })
}

// routines returns the functions of the assembly. Instances with the same code share one.
func (p *Package) routines() (all []*goasm.Loop) {
	for _, l := range p.hooked() {
		first := len(all)
		for _, in := range l.gaining() {
			if i := slices.IndexFunc(all[first:], in.compiled.HasCodeOf); i >= 0 {
				in.compiled = all[first+i]
				continue
			}
			in.compiled.Name, all = l.name, append(all, in.compiled)
			if len(in.Instance) > 0 {
				in.compiled.Name += "For" + in.Name()
			}
		}
	}
	return all
}

func (p *Package) fileText(constraint string, imports *gocopy.Imports, body string) string {
	if constraint != "" {
		constraint = "//go:build " + constraint + "\n\n"
	}
	return goasm.Header + "\n" + constraint + "package " + p.Package.Types.Name() + "\n\n" + imports.Declaration() + body
}

func comment(kernel *gocopy.Function) string {
	return fmt.Sprintf("\n// %s is %s, with its loops in assembly where that gains.\n", kernel.Name, kernel.Decl.Name.Name)
}

// plainFile returns the file in which each kernel calls its plain function.
func (p *Package) plainFile(constraint string) (goasm.File, error) {
	imports := &gocopy.Imports{Package: p.Package}
	var body strings.Builder
	for _, f := range p.Functions {
		if f.IsKernel {
			body.WriteString(comment(f) + p.Wrapper(f, imports))
		}
	}
	text, err := format.Source([]byte(p.fileText(constraint, imports, body.String())))
	return goasm.File{Name: gosource.PlainFile, Text: text}, err
}

// fastFile has the copies last, since their line directives hold to the end of the file.
func (p *Package) fastFile(routines []*goasm.Loop) (goasm.File, error) {
	imports := &gocopy.Imports{Package: p.Package}
	style := gocopy.Style{Imports: imports, Copied: p.Needed(p.isHooked), Exact: "(&weftS"} // the call, for profiles
	style.Hook = func(l *gocopy.Loop) func(gocopy.Length) gocopy.Hook {
		if !p.isHooked(l) {
			return nil
		}
		return func(length gocopy.Length) gocopy.Hook { return p.hook(p.Loops[l.Number], length, imports) }
	}
	var wrappers, copies, declarations strings.Builder
	for _, f := range p.Functions {
		switch {
		case style.Copied[f] && f.IsKernel:
			copies.WriteString(comment(f) + p.Copy(f, style))
		case style.Copied[f]:
			fmt.Fprintf(&copies, "\n// %s is %s as the kernels call it.\n%s", f.Name, f.Decl.Name.Name, p.Copy(f, style))
		case f.IsKernel:
			wrappers.WriteString(comment(f) + p.Wrapper(f, imports))
		}
	}
	for _, l := range p.hooked() {
		declarations.WriteString(l.declarations(imports))
	}
	assertions, disabledIf := p.assertions(imports)
	users := declarations.String() + copies.String() + disabledIf
	support := goasm.LoopSupport(routines, disabledIf, imports.Standard) + helpersFor(users, imports)
	body := support + assertions + declarations.String() + wrappers.String() + copies.String()
	text, err := gocopy.Format(p.fileText(fastConstraint, imports, body))
	return goasm.File{Name: gosource.FastFile, Text: text}, err
}
