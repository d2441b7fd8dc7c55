// Package neon is what AArch64 and ARMv7 share of their vector units: the operations, how IR maps to them, and how
// the rest of IR is lowered to those. Each target supplies the rows, and moves lanes and memory itself.
//
// A vector of fewer than 8 bytes lies in the low part of a register, and a mask has integer lanes.
package neon

import "github.com/weft/weft/internal/ir"

// Op is an instruction of the vector unit, named as on AArch64. It is the Aux of a Machine operation, whose Sub is
// its immediate.
type Op uint8

// The operations. What code may ask of one is in traits.go.
const (
	None Op = iota
	View    // takes a register for one of another type, in no instruction

	Add
	Sub
	Mul
	Mla // sum, x, y
	Mls
	And
	Bic
	Orr
	Orn
	Eor
	Bit // else, then, mask
	Not
	Neg
	Abs
	SMin
	UMin
	SMax
	UMax
	SQAdd
	UQAdd
	SQSub
	UQSub
	SRHAdd
	URHAdd
	SHAdd
	UHAdd
	SQDMulH
	SQRDMulH
	SAbd
	UAbd
	SShl // by a signed count for each lane
	UShl
	CmEq
	CmTst
	CmGt
	CmHi
	CmGe
	CmHs
	CmEqZero
	CmGtZero
	CmGeZero
	CmLtZero
	CmLeZero
	Clz
	Cnt
	RBit
	ShlImm
	SShrImm
	UShrImm
	SSra // sum, x
	USra
	AddP

	FAdd
	FSub
	FMul
	FDiv
	FMla
	FMls
	FMin
	FMax
	FMinNm
	FMaxNm
	FCmEq
	FCmGt
	FCmGe
	FNeg
	FAbs
	FSqrt
	FRintN
	FRintM
	FRintP
	FRintZ
	FRintA
	FRintX
	SCvtF
	UCvtF
	FCvtZS
	FCvtZU
	FAddP

	Rev16
	Rev32
	Rev64
	Zip1
	Zip2
	Uzp1
	Uzp2
	Trn1
	Trn2
	Ext     // from a byte of x on, into y
	DupLane // a lane of x
	InsLane // x with its lane Imm>>4 from lane Imm&15 of y
	Tbl     // 16 bytes, indices
	Tbx     // what stays where an index is out of range, 16 bytes, indices

	// These narrow their lanes, and are sized by their result.

	Xtn
	SQXtn
	UQXtn
	SQXtUn
	Shrn
	FCvtN

	// These widen 8 bytes of lanes, and are sized by their last source, as are all that follow.

	SShll
	UShll
	SAddL
	UAddL
	SSubL
	USubL
	SMull
	UMull
	SAddW // wide, narrow
	UAddW
	SSubW
	USubW
	SMlal // sum, x, y
	UMlal
	FCvtL

	// These add neighbouring lanes into wider ones.

	SAddLP
	UAddLP
	SAdALP // sum, x
	UAdALP
	SDot // sum, x, y
	UDot

	// These leave the combination of all lanes in the first.

	AddV
	SMinV
	UMinV
	SMaxV
	UMaxV
	FMinV
	FMaxV
	FMinNmV
	FMaxNmV

	// These access 2, 3 or 4 interleaved fields at their first operand. A load gives a Tuple, and its second
	// operand only says the type of a field.

	Ld2
	Ld3
	Ld4
	St2
	St3
	St4

	NumOps
)

// Unit is one target's vector unit.
type Unit struct {
	// Has reports whether there is an instruction for an operation that is sized by some lanes.
	Has func(op Op, lanes ir.Type) bool
	// HalfRegisters says that each half of a register is a register, so halves are free to take and to join.
	HalfRegisters bool
}

// Holds reports whether a register holds a fixed vector.
func Holds(t ir.Type) bool {
	return t.Lanes() > 1 && ir.IsPow2(t.Lanes()) && t.ElemBits() >= 8 && t.ElemBits() <= 64 && ir.IsPow2(t.ElemBits()) && t.Bytes() <= 16 && !t.IsScalable()
}

// OpOf returns the operation that v is, if it is a Machine operation of this package.
func OpOf(f *ir.Func, v ir.Value) Op {
	if in := f.At(v); in.Op == ir.Machine && in.Aux < uint64(NumOps) {
		return Op(in.Aux)
	}
	return None
}
