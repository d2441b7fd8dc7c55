package goasm

import (
	"bytes"
	"fmt"
	"go/format"
	"slices"
	"strconv"
	"strings"
)

// stackFields returns the parameters and the results of the assembly.
func (f *Function) stackFields() (params, results []Field) {
	numbered := func(prefix string, fields []Field) []Field {
		for i := range fields {
			fields[i].Name = prefix + strconv.Itoa(i)
		}
		return fields
	}
	params, results = numbered("a", slices.Concat(f.Params, f.Extras)), numbered("r", slices.Clone(f.Results))
	if len(f.Faults) > 0 {
		params = append([]Field{{Name: "fault", Type: "int"}, {Name: "x", Type: "int"}, {Name: "y", Type: "int"}}, params...)
	}
	return params, results
}

func join(fields []Field, spell func(Field) string) string {
	var list []string
	for _, field := range fields {
		list = append(list, spell(field))
	}
	return strings.Join(list, ", ")
}

func names(fields []Field) string { return join(fields, func(f Field) string { return f.Name }) }

func declared(fields []Field) string {
	return join(fields, func(f Field) string { return f.Name + " " + f.Type })
}

// ownFields returns the parameters and the results under names that hide nothing which the function's body needs.
func (f *Function) ownFields() (params, results []Field) {
	taken := map[string]bool{"_": true, "": true, f.Plain: true, "unsafe": true}
	for _, extra := range f.Extras {
		taken[strings.TrimPrefix(extra.Name, "&")] = true
	}
	all := slices.Concat(f.Params, f.Results)
	for i := range all {
		name := all[i].Name
		for n := i; taken[name] || strings.HasPrefix(name, "weft"); n++ {
			name = "v" + strconv.Itoa(n)
		}
		all[i].Name, taken[name] = name, true
	}
	return all[:len(f.Params)], all[len(f.Params):]
}

// heading returns the start of the exported function, and its call of the plain one.
func (f *Function) heading() (heading, plainCall string) {
	params, results := f.ownFields()
	arguments, shown := names(params), slices.Clone(params)
	if last := len(shown) - 1; f.Variadic {
		arguments, shown[last].Type = arguments+"...", "..."+strings.TrimPrefix(shown[last].Type, "[]")
	}
	comment, returned := "is compiled by weft", declared(results)
	if f.Plain != "" {
		comment = "is " + f.Plain + ", compiled by weft where it can be"
	}
	if len(f.Results) > 0 && f.Results[0].Name == "" {
		returned = join(results, func(f Field) string { return f.Type })
	}
	if plainCall = fmt.Sprintf("%s(%s)", f.Plain, arguments); len(results) > 0 {
		plainCall = "return " + plainCall
	}
	return fmt.Sprintf("\n// %s %s.\nfunc %[1]s(%[3]s) (%s) {\n", f.Name, comment, declared(shown), returned), plainCall
}

func (f *Function) writeFast(out *bytes.Buffer, needsAVX2 bool) {
	heading, plainCall := f.heading()
	params, _ := f.ownFields()
	if out.WriteString(heading); needsAVX2 && len(f.Results) == 0 {
		plainCall += "\nreturn"
	}
	if needsAVX2 {
		fmt.Fprintf(out, "if %s == 0 {\n%s\n}\n", levelName, plainCall)
	}
	stackParams, stackResults := f.stackFields()
	if len(f.Faults) > 0 {
		params = append(slices.Repeat([]Field{{Name: "0"}}, FaultBytes/8), params...)
	}
	if len(f.Results) > 0 {
		out.WriteString("return ")
	}
	fmt.Fprintf(out, "%s(%s)\n", f.assemblyName(), names(slices.Concat(params, f.Extras)))
	if out.WriteString("}\n\n"); !f.Keeps {
		out.WriteString("//go:noescape\n")
	}
	fmt.Fprintf(out, "func %s(%s) (%s)\n", f.assemblyName(), declared(stackParams), declared(stackResults))
	if len(f.Faults) > 0 {
		fmt.Fprintf(out, "\n// %s repeats the operation that failed, so that it panics as %s does. The assembly goes on here.\nfunc %[1]s(fault, x, y int) {\nswitch fault {\n", f.failureName(), f.Plain)
		for i, statement := range f.Faults {
			fmt.Fprintf(out, "case %d:\n%s\n", i+1, statement)
		}
		out.WriteString("}\n}\n")
	}
}

func writeLevel(out *bytes.Buffer) {
	fmt.Fprintf(out, "\n// %s picks the code for this processor.\nvar %[1]s = func() (level uint8) {\nx, a := &weftcpu.X86, &weftcpu.ARM64\n", levelName)
	for _, a := range arches {
		depth := 0
		for _, t := range a.tiers {
			if t.needs != "" {
				fmt.Fprintf(out, "if %s {\nlevel = %d // %s\n", t.needs, t.level, t.label)
				depth++
			}
		}
		out.WriteString(strings.Repeat("}\n", depth))
	}
	out.WriteString("return level\n}()\n")
}

func (p *Package) sources(needsAVX2 map[*Function]bool) ([]File, error) {
	start := func(constraint string) *bytes.Buffer {
		return bytes.NewBufferString(fmt.Sprintf("%s\n//go:build %s\n\npackage %s\n\n", Header, constraint, p.Name))
	}
	fast, plain := start(p.constraint()), start("(!amd64 && !arm64) || purego")
	fast.WriteString("import weftcpu \"golang.org/x/sys/cpu\"\n")
	if slices.ContainsFunc(p.Functions, func(f *Function) bool {
		return strings.Contains(declared(slices.Concat(f.Params, f.Results)), pointerType)
	}) {
		fast.WriteString("import \"unsafe\"\n")
	}
	for _, f := range p.Functions {
		f.writeFast(fast, needsAVX2[f])
		heading, plainCall := f.heading()
		fmt.Fprintf(plain, "%s%s\n}\n", heading, plainCall)
	}
	writeLevel(fast)
	files := []File{{FastFile, fast.Bytes()}, {PlainFile, plain.Bytes()}}
	if p.data != nil {
		files = files[:1]
	}
	var err error
	for i := 0; i < len(files) && err == nil; i++ {
		files[i].Text, err = format.Source(files[i].Text)
	}
	return files, err
}
