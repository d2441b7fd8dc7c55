package neon

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

type traits uint8

const (
	narrows       traits = 1 << iota // it makes 8 bytes of lanes from 16
	widens                           // it makes 16 bytes of lanes from 8
	bothNarrow                       // it widens its last two sources, and not only the last
	sizedBySource                    // the lanes of its last source choose the instruction, and not those of its result
	bitwise                          // lanes mean nothing to it
	zeroOperand                      // it compares with zero
	stores

	long = widens | sizedBySource
)

var opTraits = [NumOps]traits{
	View: bitwise, And: bitwise, Bic: bitwise, Orr: bitwise, Orn: bitwise, Eor: bitwise, Bit: bitwise, Not: bitwise,

	CmEqZero: zeroOperand, CmGtZero: zeroOperand, CmGeZero: zeroOperand, CmLtZero: zeroOperand, CmLeZero: zeroOperand,
	FCmEq: sizedBySource, FCmGt: sizedBySource, FCmGe: sizedBySource, FCvtZS: sizedBySource, FCvtZU: sizedBySource,

	Xtn: narrows, SQXtn: narrows, UQXtn: narrows, SQXtUn: narrows, Shrn: narrows, FCvtN: narrows,

	SShll: long, UShll: long, SAddW: long, UAddW: long, SSubW: long, USubW: long, FCvtL: long,
	SAddL: long | bothNarrow, UAddL: long | bothNarrow, SSubL: long | bothNarrow, USubL: long | bothNarrow,
	SMull: long | bothNarrow, UMull: long | bothNarrow, SMlal: long | bothNarrow, UMlal: long | bothNarrow,

	SAddLP: sizedBySource, UAddLP: sizedBySource, SAdALP: sizedBySource, UAdALP: sizedBySource,
	SDot: sizedBySource, UDot: sizedBySource,

	AddV: sizedBySource, SMinV: sizedBySource, UMinV: sizedBySource, SMaxV: sizedBySource, UMaxV: sizedBySource,
	FMinV: sizedBySource, FMaxV: sizedBySource, FMinNmV: sizedBySource, FMaxNmV: sizedBySource,

	Ld2: sizedBySource, Ld3: sizedBySource, Ld4: sizedBySource,
	St2: sizedBySource | stores, St3: sizedBySource | stores, St4: sizedBySource | stores,
}

func (op Op) has(t traits) bool { return opTraits[op]&t != 0 }

// Narrows reports whether op makes 8 bytes of lanes from 16.
func (op Op) Narrows() bool { return op.has(narrows) }

// Widens reports whether op makes 16 bytes of lanes from 8.
func (op Op) Widens() bool { return op.has(widens) }

// IsBitwise reports whether op does the same whatever the type of its lanes.
func (op Op) IsBitwise() bool { return op.has(bitwise) }

// ComparesWithZero reports whether op is a comparison that has one source.
func (op Op) ComparesWithZero() bool { return op.has(zeroOperand) }

// Stores reports whether op writes memory.
func (op Op) Stores() bool { return op.has(stores) }

// NarrowSources returns how many of the last sources of an operation that widens are narrow.
func (op Op) NarrowSources() int {
	if op.has(bothNarrow) {
		return 2
	}
	return 1
}

// The interleaved accesses, by their number of fields.
var (
	fieldLoads  = [...]Op{2: Ld2, 3: Ld3, 4: Ld4}
	fieldStores = [...]Op{2: St2, 3: St3, 4: St4}
)

// Fields returns how many fields an interleaved access has, or 0.
func (op Op) Fields() int {
	switch op {
	case Ld2, St2:
		return 2
	case Ld3, St3:
		return 3
	case Ld4, St4:
		return 4
	}
	return 0
}

// Weave is a way to rearrange the lanes of two vectors into two others.
type Weave uint8

// The weaves, with what they make of abcd and ABCD.
const (
	Zip       Weave = iota // aAbB cCdD
	Unzip                  // acAC bdBD
	Transpose              // aAcC bBdD
)

// weaves has the operations that give the first and the second result.
var weaves = [...][2]Op{Zip: {Zip1, Zip2}, Unzip: {Uzp1, Uzp2}, Transpose: {Trn1, Trn2}}

// Weave returns the weave of which op gives a result, and which result that is.
func (op Op) Weave() (weave Weave, result int, ok bool) {
	for w, ops := range weaves {
		for i, other := range ops {
			if op == other {
				return Weave(w), i, true
			}
		}
	}
	return 0, 0, false
}

// IsWeave reports whether op gives a result of a weave.
func (op Op) IsWeave() bool {
	_, _, ok := op.Weave()
	return ok
}

// reversals has the operations that reverse the lanes within each group of some bytes.
var reversals = [...]Op{2: Rev16, 4: Rev32, 8: Rev64}

var unsignedOf = [NumOps]Op{
	SMin: UMin, SMax: UMax, SQAdd: UQAdd, SQSub: UQSub, SRHAdd: URHAdd, SAbd: UAbd, SShl: UShl, CmGt: CmHi, CmGe: CmHs,
	SShrImm: UShrImm, SSra: USra, SShll: UShll, SAddL: UAddL, SSubL: USubL, SMull: UMull, SAddW: UAddW, SSubW: USubW,
	SMlal: UMlal, SAddLP: UAddLP, SAdALP: UAdALP, SDot: UDot, SHAdd: UHAdd,
}

// Unsigned returns the operation that does on unsigned lanes what op does on signed ones, or None.
func (op Op) Unsigned() Op { return unsignedOf[op] }

// forExtension returns a signed operation, or its unsigned form if the extension is ZExt.
func (op Op) forExtension(extension ir.Op) Op {
	if extension == ir.ZExt {
		return op.Unsigned()
	}
	return op
}

// Rows has a target's opcode for each operation, or 0.
type Rows [NumOps]mach.Opcode

// OpOf returns the operation that an opcode stands for, or None.
func (rows *Rows) OpOf(opcode mach.Opcode) Op {
	return Op(max(0, slices.Index(rows[:], opcode)))
}

// Fields returns how many fields an opcode accesses if it is an interleaved access, or 0.
func (rows *Rows) Fields(opcode mach.Opcode) int {
	for n, load := range fieldLoads {
		if load != None && (opcode == rows[load] || opcode == rows[fieldStores[n]]) {
			return n
		}
	}
	return 0
}
