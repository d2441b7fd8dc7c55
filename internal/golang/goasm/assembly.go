package goasm

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// stoppableFrame is the smallest frame for which Go's assembler checks the stack of a leaf. That check is where the
// runtime stops a goroutine, so without it a loop of calls would hold the collector for ever.
const stoppableFrame = 136

// AssemblyFiles has the names of the files of assembly.
var AssemblyFiles = []string{"weft_amd64.s", "weft_arm64.s"}

func (a *arch) startFile(constraint string) *bytes.Buffer {
	out := bytes.NewBufferString(Header)
	fmt.Fprintf(out, "\n//go:build %s\n\n#include \"textflag.h\"\n%s", constraint, a.support)
	return out
}

func line(out *bytes.Buffer, format string, args ...any) { fmt.Fprintf(out, "\t"+format+"\n", args...) }

func writeText(out *bytes.Buffer, name string, argumentBytes int64, versions []version) {
	frame := int64(stoppableFrame)
	for _, v := range versions {
		frame = max(frame, v.frame)
	}
	fmt.Fprintf(out, "\nTEXT ·%s(SB), 0, $%d-%d\n", name, frame, argumentBytes)
}

// writeChoice jumps to the last of some versions that the processor can run.
func (a *arch) writeChoice(out *bytes.Buffer, versions []version) {
	for _, v := range slices.Backward(versions) {
		line(out, a.jumpIfTier, v.bit, v.label)
	}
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
