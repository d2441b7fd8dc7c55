package goasm

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/object"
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

// writeBody lists the instructions of the innermost loops, which are what a reader is after, and packs the rest.
func (a *arch) writeBody(out *bytes.Buffer, v version) {
	fmt.Fprintf(out, "\n\tPCALIGN $%d\n", bodyAlign)
	a.writePacked(out, v.bytes[:v.entry], 0)
	fmt.Fprintf(out, "%s:\n", v.label)
	code, written := v.bytes[v.entry:], 0
	offsetOf := func(i int) int {
		if i == len(v.listing) {
			return len(code)
		}
		return v.listing[i].Offset
	}
	for _, loop := range innermostLoops(v.listing) {
		a.writePacked(out, code[written:offsetOf(loop.first)], written)
		for i := loop.first; i <= loop.last; i++ {
			text := "// " + strings.Join(strings.Fields(v.listing[i].Text), " ")
			line(out, "%s", strings.TrimSpace(a.spell(code[offsetOf(i):offsetOf(i+1)], offsetOf(i))+" "+text))
		}
		written = offsetOf(loop.last + 1)
	}
	a.writePacked(out, code[written:], written)
}

// span is some lines of a listing.
type span struct{ first, last int }

// innermostLoops returns the spans from a label to a branch back to it that hold no other such branch.
func innermostLoops(listing []object.Line) (loops []span) {
	labels, free := map[string]int{}, 0 // no loop starts before the line that is free
	for i, l := range listing {
		words := strings.Fields(l.Text)
		if len(words) == 0 {
			continue
		}
		first, goesBack := labels[words[len(words)-1]]
		isConditional := words[0] != "jmp" && words[0] != "b"
		if label, isLabel := strings.CutSuffix(words[0], ":"); isLabel {
			labels[label] = i
		} else if goesBack && isConditional && first >= free {
			loops, free = append(loops, span{first, i}), i+1
		}
	}
	return loops
}

func (a *arch) writePacked(out *bytes.Buffer, code []byte, offset int) {
	const row = 32
	for piece := range slices.Chunk(code, row) {
		line(out, "%s", a.spell(piece, offset))
	}
}

// spell returns the directives for some bytes at an offset.
func (a *arch) spell(code []byte, offset int) string {
	var directives []string
	for len(code) > 0 {
		size := 8
		for size > len(code) || a.directives[size] == "" || a.alignsData && offset%size != 0 {
			size /= 2
		}
		var word [8]byte
		copy(word[:], code[:size])
		value := binary.LittleEndian.Uint64(word[:])
		directives = append(directives, fmt.Sprintf("%s $0x%0*x", a.directives[size], 2*size, value))
		code, offset = code[size:], offset+size
	}
	return strings.Join(directives, "; ")
}
