package goasm

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// The names that the package has for itself.
const (
	levelName = "weftLevel"
	dataName  = "weftData<>"
)

func (f *Function) assemblyName() string { return "weft" + f.Name }

func (f *Function) failureName() string { return "weft_" + f.Name }

func (p *Package) constraint() string {
	if p.data != nil { // there is nothing to fall back on
		return "amd64 || arm64"
	}
	return "(amd64 || arm64) && !purego"
}

func (p *Package) assembly(a *arch, versions map[*Function][]version) []byte {
	out := bytes.NewBufferString(Header)
	fmt.Fprintf(out, "\n//go:build %s\n\n#include \"textflag.h\"\n", p.constraint())
	line := func(format string, args ...any) { fmt.Fprintf(out, "\t"+format+"\n", args...) }
	for _, f := range p.Functions {
		frame, flags := int64(0), "NOSPLIT, "
		for _, v := range versions[f] {
			if frame = max(frame, v.frame); frame > 0 {
				flags = ""
			}
		}
		fmt.Fprintf(out, "\nTEXT ·%s(SB), %s$%d-%d\n", f.assemblyName(), flags, frame, f.ArgumentBytes)
		fields := slices.Concat(f.stackFields())
		if first := slices.IndexFunc(fields, func(field Field) bool { return !field.Empty }); first >= 0 {
			line(a.pointAtArguments, fields[first].Name)
		}
		if p.data != nil && len(p.data.bytes) > 0 {
			line(a.pointAtData, dataName)
		}
		if len(versions[f]) > 1 {
			line(a.loadLevel, "·"+levelName)
		}
		for _, v := range slices.Backward(versions[f][1:]) {
			line(a.compareLevel, v.level)
			line(a.jumpIfAtLeast, v.label)
		}
		line("JMP %s", versions[f][0].label)
		for _, v := range versions[f] {
			if a.writeBody(out, v); len(f.Faults) > 0 {
				line("%s", a.jumpIfFailed)
			}
			line("RET")
		}
		if len(f.Faults) > 0 { // a tail call leaves the exported function small enough to be inlined
			fmt.Fprintf(out, "\nfailed:\n\tRET ·%s(SB)\n", f.failureName())
		}
	}
	if p.data != nil {
		p.data.write(out)
	}
	return out.Bytes()
}

func (a *arch) writeBody(out *bytes.Buffer, v version) {
	fmt.Fprintf(out, "\n\tPCALIGN $%d\n", bodyAlign)
	for row := range slices.Chunk(v.bytes[:v.entry], 32) {
		fmt.Fprintf(out, "\t%s\n", a.spell(row))
	}
	fmt.Fprintf(out, "%s:\n", v.label)
	code := v.bytes[v.entry:]
	for i, line := range v.listing {
		end := len(code)
		if i+1 < len(v.listing) {
			end = v.listing[i+1].Offset
		}
		text := strings.Join(strings.Fields(line.Text), " ")
		if end == line.Offset {
			fmt.Fprintf(out, "\t// %s\n", text)
		} else {
			fmt.Fprintf(out, "\t%s // %s\n", a.spell(code[line.Offset:end]), text)
		}
	}
}

// spell returns the directives for some bytes.
func (a *arch) spell(code []byte) string {
	names := map[int]string{8: "QUAD", 4: "LONG", 2: "WORD", 1: "BYTE"}
	if a.name == "arm64" {
		names = map[int]string{4: "WORD"}
	}
	var directives []string
	for size := 8; size > 0; size /= 2 {
		for ; names[size] != "" && len(code) >= size; code = code[size:] {
			var word [8]byte
			copy(word[:], code[:size])
			directives = append(directives, fmt.Sprintf("%s $0x%0*x", names[size], 2*size, binary.LittleEndian.Uint64(word[:])))
		}
	}
	return strings.Join(directives, "; ")
}
