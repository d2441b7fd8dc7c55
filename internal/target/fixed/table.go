// Package fixed is the instruction table of a machine whose instructions are one 32-bit word each.
//
// A row is a line of assembly and the bits that it always has. Each name in angle brackets is a Field, which spells
// that part of the line and adds its bits. So one row serves the printer, the encoder and the samples that
// tests and CPU models are made from.
package fixed

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/internal/mach"
)

// Traits are what a row does beside computing its result.
type Traits uint16

// The traits.
const (
	Loads Traits = 1 << iota
	Stores
	NoResult // its first register is read, like the others
	SetsFlags
	ReadsFlags
	Commutes // its tied source may trade places with the last
	Pseudo   // the target expands it before it is printed or encoded
	Untimed  // llvm-mca has no figures for it
	Shadowed // an earlier row takes its text for most operands, so it has no samples
)

// Shapes is a set of the sizes and lengths that a row takes. Bit 2*log2(Size) is without Full, and the next with it.
type Shapes uint16

// Full is the bit of Inst.Form that picks a row's longer form.
const Full = 1

// Row describes an instruction.
type Row struct {
	Text   string
	Bits   uint32
	Shapes Shapes
	Traits Traits
	Needs  uint64 // the target's features

	// Parts is the text, once the table is prepared.
	Parts []Part
	tie   int // the operand that its result overwrites, or 0
}

// Is reports whether the row has any of some traits.
func (r *Row) Is(t Traits) bool { return r.Traits&t != 0 }

// Name returns the start of the row's mnemonic: all that is the same in each of its shapes.
func (r *Row) Name() string {
	if end := strings.IndexAny(r.Text, " <."); end >= 0 {
		return r.Text[:end]
	}
	return r.Text
}

// Site is an instruction, and the register that a field of it stands for.
type Site struct {
	*mach.Inst
	Reg   mach.Reg
	Names mach.Namer
}

// Field is a variable part of an instruction. Any of its functions may be nil.
type Field struct {
	// Register, if set, says that the field takes the next operand, and is the first that could be it in a sample.
	Register mach.Reg
	Tied     bool
	Text     func(out []byte, s Site) []byte
	Bits     func(s Site) uint32
	// Reloc returns the relocation for the instruction's Ref.
	Reloc func(s Site) mach.Reloc
	// Vary makes the instruction the nth sample of this field, and reports whether there is one. The first is typical.
	Vary func(in *mach.Inst, n int) bool
	// Accepts, if set, says that the field is the instruction's Imm, and reports whether that can be n.
	Accepts func(n int64, in *mach.Inst) bool
}

// Part is some of a row's text, and the field that follows. The last may lack one.
type Part struct {
	Before, Name string
	Field
}

// Table is the rows of a target, from mach.FirstOpcode on.
type Table struct {
	rows []Row
	once sync.Once
}

// Add adds a row, before the table is prepared.
func (t *Table) Add(r Row) mach.Opcode {
	t.rows = append(t.rows, r)
	return mach.FirstOpcode + mach.Opcode(len(t.rows)-1)
}

// Prepare reads the rows. It must be called before the table is used.
func (t *Table) Prepare(fields func(name string) Field) {
	t.once.Do(func() {
		known := map[string]Field{} // rows have far fewer names than fields
		for i := range t.rows {
			r, registers := &t.rows[i], 0
			r.Parts = make([]Part, 0, strings.Count(r.Text, "<")+1)
			for rest := r.Text; rest != ""; {
				var p Part
				p.Before, rest, _ = strings.Cut(rest, "<")
				p.Name, rest, _ = strings.Cut(rest, ">")
				if _, isKnown := known[p.Name]; !isKnown && p.Name != "" {
					known[p.Name] = fields(p.Name)
				}
				p.Field = known[p.Name]
				if p.Tied {
					r.tie = registers
				}
				if r.Parts = append(r.Parts, p); p.Register != mach.NoReg {
					registers++
				}
			}
		}
	})
}

// Row returns the row of an opcode.
func (t *Table) Row(op mach.Opcode) *Row { return &t.rows[op-mach.FirstOpcode] }

// All yields each row with its opcode.
func (t *Table) All() iter.Seq2[mach.Opcode, *Row] {
	return func(yield func(mach.Opcode, *Row) bool) {
		for i := range t.rows {
			if !yield(mach.FirstOpcode+mach.Opcode(i), &t.rows[i]) {
				return
			}
		}
	}
}

func shapeOf(size uint8, full bool) Shapes {
	s := Shapes(size) * Shapes(size)
	if full {
		s <<= 1
	}
	return s
}

// Takes reports whether a row has a form of some size and length.
func (r *Row) Takes(size uint8, full bool) bool {
	return size <= 16 && r.Shapes&shapeOf(size, full) != 0
}

// sites yields each part of an instruction's row with its register. Those of an address are for a field to find.
func (t *Table) sites(in *mach.Inst, names mach.Namer, visit func(p *Part, s Site)) {
	parts, operands := t.Row(in.Op).Parts, in.Operands
	for i := range parts {
		s := Site{Inst: in, Names: names}
		if parts[i].Register != mach.NoReg {
			for operands[0].Role >= mach.Base {
				operands = operands[1:]
			}
			s.Reg, operands = operands[0].Reg, operands[1:]
		}
		visit(&parts[i], s)
	}
}

// Format appends an instruction as assembly.
func (t *Table) Format(out []byte, in *mach.Inst, names mach.Namer) []byte {
	start := len(out)
	t.sites(in, names, func(p *Part, s Site) {
		if out = append(out, p.Before...); p.Text != nil {
			out = p.Text(out, s)
		}
	})
	if i := strings.IndexByte(string(out[start:min(len(out), start+20)]), ' '); i >= 0 {
		out[start+i] = '\t'
	}
	return out
}

// Mnemonic returns the first word of an instruction's row, in which its fields are not filled in.
func (t *Table) Mnemonic(in *mach.Inst) string {
	name, _, _ := strings.Cut(t.Row(in.Op).Text, " ")
	return name
}

// Word returns the bits of an instruction, and its relocation if it has one.
func (t *Table) Word(in *mach.Inst) (word uint32, reloc mach.Reloc) {
	word = t.Row(in.Op).Bits
	t.sites(in, nil, func(p *Part, s Site) {
		if p.Bits != nil {
			word ^= p.Bits(s)
		}
		if p.Reloc != nil && in.Ref.Kind != mach.NoRef {
			reloc = p.Reloc(s)
		}
	})
	return word, reloc
}

// Encode appends an instruction. The addend of its Ref is Disp.
func (t *Table) Encode(c *mach.Code, in *mach.Inst) {
	word, reloc := t.Word(in)
	if reloc != 0 {
		c.Fixups = append(c.Fixups, mach.Fixup{Offset: len(c.Bytes), Type: reloc, Ref: in.Ref, Addend: int64(in.Disp)})
	}
	c.Bytes = binary.LittleEndian.AppendUint32(c.Bytes, word)
}

// Complete gives an instruction over virtual registers the tie and the traits of its row.
func (t *Table) Complete(in *mach.Inst) *mach.Inst {
	r := t.Row(in.Op)
	if r.tie != 0 && in.Operands[0].VReg != 0 {
		in.Operands[0].Tie = uint8(r.tie + 1)
	}
	in.Traits |= r.accesses()
	return in
}

func (r *Row) accesses() (traits mach.Traits) {
	if r.Is(Loads) {
		traits |= mach.Loads
	}
	if r.Is(Stores) {
		traits |= mach.Stores
	}
	return traits
}

// AppendWord appends an instruction that needs no relocation.
func (t *Table) AppendWord(out []byte, in *mach.Inst) []byte {
	word, _ := t.Word(in)
	return binary.LittleEndian.AppendUint32(out, word)
}

// Retie exchanges the tied source of a row that commutes with its last one.
func (t *Table) Retie(in *mach.Inst, i int) bool {
	if in.Op < mach.FirstOpcode {
		return false
	}
	r := t.Row(in.Op)
	if !r.Is(Commutes) || i != len(in.Operands)-1 {
		return false
	}
	in.Operands[r.tie], in.Operands[i] = in.Operands[i], in.Operands[r.tie]
	return true
}

// Samples yields instructions of every real row that some features allow, in each of its shapes. The first of a
// shape is typical, and each of the others takes one field to a boundary.
func (t *Table) Samples(features uint64, spacing mach.Reg) iter.Seq[*mach.Inst] {
	return func(yield func(*mach.Inst) bool) {
		for i := range t.rows {
			r := &t.rows[i]
			for shape := 0; shape < 10 && !r.Is(Pseudo|Shadowed) && features&r.Needs == r.Needs; shape++ {
				if r.Shapes>>shape&1 == 0 {
					continue
				}
				typical := func() *mach.Inst { return r.sample(mach.FirstOpcode+mach.Opcode(i), shape, spacing) }
				if !yield(typical()) {
					return
				}
				for _, p := range r.Parts {
					for n, in := 1, typical(); p.Vary != nil && p.Vary(in, n); n, in = n+1, typical() {
						if !yield(in) {
							return
						}
					}
				}
			}
		}
	}
}

// Sample returns a typical instruction of a row, in one of its shapes.
func (t *Table) Sample(op mach.Opcode, size uint8, full bool, spacing mach.Reg) *mach.Inst {
	return t.Row(op).sample(op, bits.TrailingZeros16(uint16(shapeOf(size, full))), spacing)
}

func (r *Row) sample(op mach.Opcode, shape int, spacing mach.Reg) *mach.Inst {
	in := &mach.Inst{Op: op, Size: 1 << (shape / 2), Form: uint16(shape % 2), Traits: r.accesses()}
	for _, p := range r.Parts {
		if p.Tied {
			in.Operands = append(in.Operands, in.Operands[0].Reg.Use())
		} else if p.Register != mach.NoReg {
			in.Operands = append(in.Operands, (p.Register + spacing*mach.Reg(len(in.Operands))).Use())
		}
	}
	for _, p := range r.Parts {
		if p.Vary != nil {
			p.Vary(in, 0)
		}
	}
	return in
}

// Family returns the name of a row in the tables of timings, which outlasts a change in the order of the rows.
func (r *Row) Family() string { return r.Name() + "." + strconv.FormatUint(uint64(r.Bits), 16) }

// Variant returns the number of an instruction's timing within its family.
func Variant(in *mach.Inst) int {
	n := int(in.Form & Full)
	for size := in.Size; size > 1; size /= 2 {
		n += 2
	}
	return n
}

// Immediates returns a Vary that gives Imm some values, which may depend on the instruction.
func Immediates(values func(in *mach.Inst) []int64) func(*mach.Inst, int) bool {
	return func(in *mach.Inst, n int) bool {
		all := values(in)
		if n < len(all) {
			in.Imm = all[n]
		}
		return n < len(all)
	}
}

// SmallFloat returns the number that Arm's floating-point immediate stands for.
func SmallFloat(code uint8) float64 {
	return math.Ldexp(float64(16+code&15)*float64(1-2*int(code>>7)), int(code>>4&7^4)-7)
}

// SmallFloatCode returns the immediate for the bits of a float or a double, if there is one.
func SmallFloatCode(bits uint64, size int) (code uint8, ok bool) {
	x := math.Float64frombits(bits)
	if size == 4 {
		x = float64(math.Float32frombits(uint32(bits)))
	}
	wide := math.Float64bits(x)
	code = uint8(wide>>63<<7 | wide>>48&0x7F)
	return code, SmallFloat(code) == x
}
