package asm

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// directives has those that all machines share, but for the blocks of .rept and .if.
var directives = map[string]func(*Assembler){}

func init() {
	for names, directive := range map[string]func(*Assembler){
		".byte": integers(1), ".short .hword .2byte .value": integers(2), ".long .int .4byte": integers(4),
		".quad .8byte .xword .dword": integers(8),
		".word":                      func(a *Assembler) { integers(a.machine.Syntax().WordBytes)(a) },
		".float .single":             floats(32), ".double": floats(64),
		".ascii": text(""), ".asciz .string": text("\x00"),
		".uleb128":           (*Assembler).varints,
		".zero .skip .space": (*Assembler).skip, ".fill": (*Assembler).fill,

		".p2align": func(a *Assembler) { a.align(true) }, ".balign": func(a *Assembler) { a.align(false) },
		".align": func(a *Assembler) { a.align(a.machine.Syntax().AlignIsPower) },

		".text": usual(".text"), ".data": usual(".data"), ".bss": usual(".bss"),
		".section": (*Assembler).section, ".subsection": (*Assembler).subsection, ".previous": (*Assembler).previous,
		".pushsection": (*Assembler).pushSection, ".popsection": (*Assembler).popSection,

		".globl .global": marking(func(s *mach.Symbol) { s.Global = true }),
		".weak":          marking(func(s *mach.Symbol) { s.Weak = true }),
		".local .extern": marking(func(*mach.Symbol) {}),
		".hidden":        marking(func(s *mach.Symbol) { s.Visibility = ir.Hidden }),
		".protected":     marking(func(s *mach.Symbol) { s.Visibility = ir.Protected }),
		".type":          (*Assembler).symbolType, ".size": (*Assembler).symbolSize,
		".symver":   (*Assembler).symbolVersion,
		".set .equ": (*Assembler).set,

		".error": func(a *Assembler) { a.Fail("the text stops with %.200s", a.Rest()) },
		// These only tell tools where the text came from.
		".file .loc .ident .addrsig .addrsig_sym .cfi_sections": func(a *Assembler) { a.at = a.end },
	} {
		for name := range strings.FieldsSeq(names) {
			directives[name] = directive
		}
	}
	for name, directive := range frameDirectives {
		directives[".cfi_"+name] = directive
	}
}

// list reads items between commas. There may be none.
func (a *Assembler) list(item func()) {
	for more := !a.AtEnd(); more; more = a.Accept(",") {
		item()
	}
}

func integers(size int) func(*Assembler) {
	return func(a *Assembler) { a.list(func() { a.Integer(size) }) }
}

// Integer reads an expression, and emits it as data of a size.
func (a *Assembler) Integer(size int) {
	start := a.Here()
	v := a.Expression()
	if v.IsNumber() {
		if !Fits(v.Number, 8*size) {
			a.FailAt(start, "%d does not fit in %d bytes", v.Number, size)
		}
		a.EmitBytes(littleEndian(uint64(v.Number), size))
		return
	}
	if v.Symbol.Kind == mach.NoRef || v.Variant != "" {
		a.FailAt(start, "this kind of address is not supported in data")
	}
	word := mach.Inst{Op: mach.Word, Size: uint8(size), Ref: v.Symbol, Imm: v.Number}
	if v.Base.Kind != mach.NoRef {
		word.Disp = 1 + int32(v.Base.Index)
	}
	a.add(word)
	a.current.offset += int64(size)
}

// Fits reports whether some bits hold n, as a signed number or as an unsigned one.
func Fits(n int64, bits int) bool {
	return n == ir.SignExtend(uint64(n), bits) || uint64(n) <= ir.LowBits(bits)
}

func littleEndian(n uint64, size int) []byte { return binary.LittleEndian.AppendUint64(nil, n)[:size] }

func floats(bits int) func(*Assembler) {
	return func(a *Assembler) {
		a.list(func() {
			numeral, _, _ := strings.Cut(a.Rest(), ",")
			x, err := strconv.ParseFloat(strings.TrimSpace(numeral), bits)
			if err != nil {
				a.Fail("expected a floating-point number")
			}
			a.at += len(numeral)
			if bits == 32 {
				a.EmitBytes(littleEndian(uint64(math.Float32bits(float32(x))), 4))
			} else {
				a.EmitBytes(littleEndian(math.Float64bits(x), 8))
			}
		})
	}
}

func (a *Assembler) varints() {
	a.list(func() { a.EmitBytes(binary.AppendUvarint(nil, uint64(a.Number()))) })
}

func text(terminator string) func(*Assembler) {
	return func(a *Assembler) {
		a.list(func() {
			data := a.quoted()
			for a.Peek() == '"' {
				data = append(data, a.quoted()...)
			}
			a.EmitBytes(append(data, terminator...))
		})
	}
}

// optional reads a comma and a number within a range. It returns a default if either is left out.
func (a *Assembler) optional(otherwise, least, most int64) int64 {
	if found := a.Accept(","); !found || a.Peek() == ',' {
		return otherwise
	}
	return a.NumberWithin(least, most)
}

func (a *Assembler) emitRepeated(data []byte, count int64) {
	a.spend(int(count) * len(data) / 16) // before the memory is taken
	a.work -= int(count) * len(data) / 16
	a.EmitBytes(bytes.Repeat(data, int(count)))
}

// maxCount keeps the product of a count and a size from overflowing.
const maxCount = 1 << 27

func (a *Assembler) skip() {
	count := a.NumberWithin(0, maxCount)
	a.emitRepeated([]byte{byte(a.optional(0, math.MinInt8, math.MaxUint8))}, count)
}

func (a *Assembler) fill() {
	count := a.NumberWithin(0, maxCount)
	size := a.optional(1, 0, 8)
	value := a.optional(0, math.MinInt32, math.MaxUint32)
	a.emitRepeated(littleEndian(uint64(uint32(value)), int(size)), count)
}

// maxAlignPower is the logarithm of the largest alignment.
const maxAlignPower = 16

// align reads an alignment, the byte to pad with and the most bytes to pad.
func (a *Assembler) align(isPower bool) {
	const noFill = math.MaxInt16
	start := a.Here()
	var boundary int64
	if isPower {
		boundary = 1 << a.NumberWithin(0, maxAlignPower)
	} else {
		boundary = max(1, a.NumberWithin(0, 1<<maxAlignPower))
	}
	if !ir.IsPow2(boundary) {
		a.FailAt(start, "an alignment must be a power of two")
	}
	in := mach.Inst{Op: mach.Align, Imm: boundary}
	if fill := a.optional(noFill, math.MinInt8, math.MaxUint8); fill != noFill {
		in.Size, in.Cond = 1, uint8(fill)
	}
	in.Disp = int32(a.optional(0, 0, math.MaxInt32))
	a.spend(int(boundary / 256))
	a.add(in)
	a.current.align = max(a.current.align, uint64(boundary))
	a.startRun()
}
