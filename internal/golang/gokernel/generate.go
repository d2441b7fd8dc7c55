package gokernel

import (
	"cmp"
	"fmt"
	"go/build/constraint"
	"go/format"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/golang/gocopy"
	"github.com/weft/weft/internal/golang/gosource"
)

// fastConstraint returns that of the files with assembly. The tools that watch memory see only what Go's own code does.
func (p *Package) fastConstraint() constraint.Expr {
	const usual = "(amd64 || arm64) && gc && !purego && !race && !msan && !asan && !" + gosource.PlainTag
	expr := parseConstraint(usual)
	for _, condition := range p.Package.Conditions() {
		if !slices.Contains(strings.Split(usual, " && "), condition) {
			expr = &constraint.AndExpr{X: expr, Y: parseConstraint(condition)}
		}
	}
	return expr
}

// parseConstraint reads one that is known to be well formed.
func parseConstraint(text string) constraint.Expr {
	expr, _ := constraint.Parse("//go:build " + text)
	return expr
}

// IsGenerated reports whether weft may write a file of some name.
func IsGenerated(name string) bool {
	return gosource.IsGenerated(name) || slices.Contains(goasm.AssemblyFiles, name)
}

// Generate compiles the loops, and returns the package's generated files.
func (p *Package) Generate(opts goasm.Options) ([]goasm.File, error) {
	if err := p.compile(opts); err != nil {
		return nil, err
	}
	p.chooseHooks(opts.Everywhere)
	routines := p.routines()
	if len(routines) == 0 {
		return p.plainFiles(nil)
	}
	// The assertions may rely on further files, so the constraint is complete only after them.
	fast, fastErr := p.fastFile(routines)
	plain, plainErr := p.plainFiles(&constraint.NotExpr{X: p.fastConstraint()})
	test, testErr := p.testFile()
	files := slices.Concat(goasm.LoopFiles(routines, p.fastConstraint().String()), plain, []goasm.File{fast, test})
	return files, cmp.Or(fastErr, plainErr, testErr)
}

func (p *Package) compile(opts goasm.Options) error {
	var instances []*Instance
	for _, l := range p.withWholes() {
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

func (p *Package) isHooked(l *gocopy.Loop) bool {
	return p.Loops[l.Number].name != "" || p.Loops[l.Number].isTiled()
}

func (p *Package) hooked() []*Loop {
	return slices.DeleteFunc(p.withWholes(), func(l *Loop) bool { return l.name == "" })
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

// fileText takes a constraint or nil.
func (p *Package) fileText(when constraint.Expr, imports *gocopy.Imports, body string) string {
	text := goasm.Header + "\n"
	if when != nil {
		text += "//go:build " + when.String() + "\n\n"
	}
	return text + "package " + p.Package.Types.Name() + "\n\n" + imports.Declaration() + body
}

// comment returns a kernel's documentation, which starts with that of its plain function.
func comment(kernel *gocopy.Function) string {
	plain, text := kernel.Decl.Name.Name, kernel.Decl.Doc.Text()
	if rest, startsWithName := strings.CutPrefix(text, plain+" "); startsWithName {
		text = kernel.Name + " " + rest
	}
	if text != "" {
		text += "\n"
	}
	text += fmt.Sprintf("%s is %s, with its loops in assembly where that gains.", kernel.Name, plain)
	return "\n// " + strings.ReplaceAll(text, "\n", "\n// ") + "\n"
}

// plainFiles returns those in which each kernel calls its plain function, under a constraint or nil.
// There is one for each constraint that the kernels' own files have.
func (p *Package) plainFiles(when constraint.Expr) (files []goasm.File, err error) {
	groups := map[string][]*gocopy.Function{}
	for _, kernel := range p.Kernels() {
		condition := p.Package.FileOf(kernel.Decl.Pos()).Condition()
		groups[condition] = append(groups[condition], kernel)
	}
	for i, condition := range slices.Sorted(maps.Keys(groups)) {
		imports, body, own := &gocopy.Imports{Package: p.Package}, "", when
		for _, kernel := range groups[condition] {
			body += comment(kernel) + p.Wrapper(kernel, imports)
		}
		if condition != "" {
			own = parseConstraint(condition)
		}
		if condition != "" && when != nil {
			own = &constraint.AndExpr{X: own, Y: when}
		}
		file := goasm.File{Name: gosource.PlainFile}
		if i > 0 {
			file.Name = strings.Replace(file.Name, ".", fmt.Sprint(i+1, "."), 1)
		}
		file.Text, err = format.Source([]byte(p.fileText(own, imports, body)))
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// fastFile has the copies last, since their line directives hold to the end of the file.
func (p *Package) fastFile(routines []*goasm.Loop) (goasm.File, error) {
	imports := &gocopy.Imports{Package: p.Package}
	style := gocopy.Style{Imports: imports, Copied: p.Needed(p.isHooked), Exact: "(&weftS"} // the call, for profiles
	style.Hook = func(l *gocopy.Loop) func(gocopy.Length) gocopy.Hook {
		if !p.isHooked(l) {
			return nil
		}
		return func(length gocopy.Length) gocopy.Hook { return p.hookWithTiles(p.Loops[l.Number], length, imports) }
	}
	var wrappers, copies, declarations strings.Builder
	for _, f := range p.Functions {
		switch {
		case style.Copied[f] && f.IsKernel:
			copies.WriteString(comment(f) + p.Copy(f, style))
		case style.Copied[f]:
			fmt.Fprintf(&copies, "\n// %s is %s as the kernels call it.\n", f.Name, f.Decl.Name.Name)
			copies.WriteString(p.Copy(f, style))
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
	text, err := gocopy.Format(p.fileText(p.fastConstraint(), imports, body))
	return goasm.File{Name: gosource.FastFile, Text: text}, err
}
