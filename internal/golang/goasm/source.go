package goasm

import (
	"bytes"
	"fmt"
	"go/format"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/golang/gosource"
)

// constraint has no way out, since there is no Go code to fall back on.
func (p *Package) constraint() string {
	var names []string
	for i := range arches {
		if p.partFor(&arches[i]) != nil {
			names = append(names, arches[i].name)
		}
	}
	return strings.Join(names, " || ")
}

// Files compiles the package.
func (p *Package) Files(opts compile.Options) ([]File, error) {
	var files []File
	usesDotProd := false
	for i := range arches {
		a := &arches[i]
		part := p.partFor(a)
		if part == nil {
			continue
		}
		versions, err := part.compileAll(a, opts)
		if err != nil {
			return nil, err
		}
		usesDotProd = usesDotProd || slices.ContainsFunc(versions, hasDotProd)
		files = append(files, File{AssemblyFiles[i], part.assembly(a, p.constraint(), versions)})
	}
	text, err := p.source(usesDotProd)
	return append(files, File{gosource.FastFile, text}), err
}

// compileAll returns the versions of each function.
func (p *Package) compileAll(a *arch, opts compile.Options) ([][]version, error) {
	if p.isBound {
		return p.compileBound(a, opts)
	}
	all := make([][]version, len(p.functions))
	for _, t := range a.tiers {
		bodies, err := a.compile(p.functions[0].code.Module, t, opts)
		if err != nil {
			return nil, err
		}
		for i, f := range p.functions {
			all[i] = appendVersion(all[i], version{t, bodies[f.code.Name()]})
		}
	}
	return all, nil
}

// appendVersion appends one unless the last has the same code.
func appendVersion(versions []version, next version) []version {
	if n := len(versions); n > 0 && bytes.Equal(versions[n-1].bytes, next.bytes) {
		return versions
	}
	return append(versions, next)
}

func (p *Package) assembly(a *arch, constraint string, all [][]version) []byte {
	out := a.startFile(constraint)
	for i, f := range p.functions {
		versions := all[i]
		writeText(out, "weft"+f.name+"Code", f.argumentBytes, versions)
		if fields := slices.Concat(numbered("a", f.params), numbered("r", f.results)); len(fields) > 0 {
			line(out, a.pointAtArguments, fields[0].name)
		}
		if len(p.data.bytes) > 0 {
			line(out, a.pointAtData, dataName)
		}
		if len(versions) > 1 {
			line(out, a.loadTiers, "·weftLevel")
			a.writeChoice(out, versions[1:])
		}
		line(out, "JMP %s", versions[0].label)
		for _, v := range versions {
			a.writeBody(out, v)
			line(out, "RET")
		}
	}
	p.data.write(out)
	return out.Bytes()
}

// numbered returns fields under the names that the assembly has for them.
func numbered(prefix string, fields []field) []field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].name = prefix + strconv.Itoa(i)
	}
	return fields
}

func join(fields []field, spell func(field) string) string {
	var list []string
	for _, f := range fields {
		list = append(list, spell(f))
	}
	return strings.Join(list, ", ")
}

func declared(fields []field) string {
	return join(fields, func(f field) string { return f.name + " " + f.goType })
}

// ownParams returns the parameters under names that hide nothing which the function's body needs.
func (f *function) ownParams() []field {
	taken := map[string]bool{"_": true, "": true, "unsafe": true, "panic": true}
	params := slices.Clone(f.params)
	for i := range params {
		name := params[i].name
		for n := i; taken[name] || strings.HasPrefix(name, "weft"); n++ {
			name = "v" + strconv.Itoa(n)
		}
		params[i].name, taken[name] = name, true
	}
	return params
}

func (f *function) write(out *bytes.Buffer, checks []check) {
	params, checking := f.ownParams(), f.writeChecks(out, checks)
	fmt.Fprintf(out, "\n// %s is compiled by weft.\nfunc %[1]s(%s) (%s) {\n", f.name, declared(params), declared(f.results))
	out.WriteString("_ = weftLevel // which the assembly reads, so it must be initialized before any caller is\n")
	out.WriteString(checking)
	if len(f.results) > 0 {
		out.WriteString("return ")
	}
	fmt.Fprintf(out, "weft%sCode(%s)\n}\n\n", f.name, join(params, func(f field) string { return f.name }))
	if !f.keeps {
		out.WriteString("//go:noescape\n")
	}
	fmt.Fprintf(out, "func weft%sCode(%s) (%s)\n", f.name, declared(numbered("a", f.params)), declared(numbered("r", f.results)))
}

func (p *Package) source(usesDotProd bool) ([]byte, error) {
	var body bytes.Buffer
	for _, f := range p.functions {
		f.write(&body, p.checksOf(f.name))
	}
	if p.needsExtensions() {
		body.WriteString(extensionTests)
	}
	imports := ""
	if strings.Contains(body.String(), pointerType) {
		imports = "\"unsafe\"\n"
	}
	body.WriteString("\n// weftLevel has the tiers that can run here.\nvar weftLevel = weftDetect()\n")
	body.WriteString(detectionText(usesDotProd, "", func(path string) string {
		imports += strconv.Quote(path) + "\n"
		return path
	}))
	const layout = "%s\n//go:build %s\n\npackage %s\n\nimport (\n%s)\n%s"
	return format.Source(fmt.Appendf(nil, layout, Header, p.constraint(), p.name, imports, &body))
}
