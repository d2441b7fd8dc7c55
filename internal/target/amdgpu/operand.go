package amdgpu

import (
	"iter"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// extent is how much of its register an operand is. Inst.Form has one for each, in two bits.
type extent uint16

const (
	oneWord extent = iota
	twoWords
	fourWords
	secondWord // of a pair; Finish makes it a register of its own
)

func extentOf(words int) extent { return extent(ir.Log2(words)) }

func (e extent) words() int { return 1 << (e % secondWord) }

func extentAt(in *mach.Inst, i int) extent { return extent(in.Form >> (2 * i) & 3) }

// The modifiers of a floating-point source. Inst.Cond has them for each operand but the first, in two bits.
const (
	negated uint8 = 1 << iota
	absolute
)

func modifiersAt(in *mach.Inst, i int) uint8 { return uint8(uint16(in.Cond) << 2 >> (2 * i) & 3) }

// operand is a register or a constant, with all that an instruction keeps of it.
type operand struct {
	mach.Operand
	extent
	vector    bool
	modifiers uint8
	bits      int64 // of a Literal, sign-extended
}

// The codes of a Literal. An integer that needs no room in the instruction is itself plus inlineZero.
const (
	inlineZero  mach.Reg = 16
	firstFloat           = inlineZero + 65
	inImm                = firstFloat + mach.Reg(len(inlineFloats))
	absent               = inImm + 1 // the word "off"
	mostInlined          = 64
)

var inlineFloats = [...]float64{0.5, -0.5, 1, -1, 2, -2, 4, -4}

var off = operand{Operand: mach.Operand{Role: mach.Literal, Reg: absent}}

func word(n int64) operand { return constant(int64(int32(n)), oneWord) }

func constant(bits int64, e extent) operand {
	o := operand{Operand: mach.Operand{Role: mach.Literal, Reg: inImm}, extent: e, bits: bits}
	float := slices.IndexFunc(inlineFloats[:], func(x float64) bool {
		return e == oneWord && math.Float32bits(float32(x)) == uint32(bits) || e == twoWords && math.Float64bits(x) == uint64(bits)
	})
	if float >= 0 {
		o.Reg = firstFloat + mach.Reg(float)
	} else if bits >= -int64(inlineZero) && bits <= mostInlined {
		o.Reg = inlineZero + mach.Reg(bits)
	}
	return o
}

func (o operand) isConstant() bool { return o.Role == mach.Literal }

// isLiteral reports whether o is a constant that takes a word after the instruction.
func (o operand) isLiteral() bool { return o.isConstant() && o.Reg == inImm }

// physical returns an operand that reads some registers.
func physical(r mach.Reg, words int) operand {
	return operand{Operand: r.Use(), extent: extentOf(words), vector: isVector(r)}
}

func (o operand) def() operand {
	o.Role = mach.Def
	return o
}

// half returns a word of an operand of 64 bits.
func (o operand) half(i int) operand {
	if o.isConstant() {
		return word(o.bits >> (32 * i))
	}
	o.extent = extent(i) * secondWord
	return o
}

// describe sets the fields of in that say what its operands are.
func describe(in mach.Inst, operands []operand) (mach.Inst, []mach.Operand) {
	plain := make([]mach.Operand, len(operands))
	for i, o := range operands {
		plain[i] = o.Operand
		in.Form |= uint16(o.extent) << (2 * i)
		in.Cond |= uint8(uint16(o.modifiers) << (2 * i) >> 2)
		if o.isLiteral() {
			in.Imm = o.bits
		} else if o.extent != oneWord && !o.isConstant() {
			in.Traits |= mach.Tuples
		}
	}
	return in, plain
}

func newInst(f *mach.Func, in mach.Inst, operands ...operand) *mach.Inst {
	in, plain := describe(in, operands)
	return f.NewInst(in, plain...)
}

// unitsOf yields each register that an allocated instruction names, and whether it writes it.
func unitsOf(in *mach.Inst) iter.Seq2[mach.Reg, bool] {
	return func(yield func(mach.Reg, bool) bool) {
		for i, o := range in.Operands {
			if o.Role == mach.Literal || in.Op < mach.FirstOpcode {
				continue
			}
			for n := range mach.Reg(extentAt(in, i).words()) {
				if !yield(o.Reg+n, o.IsDef()) {
					return
				}
			}
		}
	}
}

// effects returns the registers that an allocated instruction reads and writes.
func effects(in *mach.Inst) (reads, writes mach.RegSet) {
	for r, written := range unitsOf(in) {
		if written {
			writes.Add(r)
		}
		if !written || in.Op == vSwap {
			reads.Add(r)
		}
	}
	return reads, writes
}

func overlap(a, b mach.RegSet) bool {
	for i := range a {
		if a[i]&b[i] != 0 {
			return true
		}
	}
	return false
}
