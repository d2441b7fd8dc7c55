package nvptx

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// The opcodes. Inst.Size is the kind of the result, and Scale that of a conversion's source. A setp has its ir.Pred
// in Cond, an access its qualifiers in Form, and a bra is taken on a false predicate if Cond is 1.
const (
	mov mach.Opcode = mach.FirstOpcode + iota
	add
	sub
	neg
	abs
	minimum
	maximum
	minNaN
	maxNaN
	mulLo
	mulHi
	mulWide
	madLo
	div
	rem
	and
	or
	xor
	not
	shl
	shr
	shfLeft
	shfRight
	popc
	clz
	brev
	prmt
	setp
	selp
	mul
	addRN
	subRN
	mulRN
	fma
	divRN
	divFull
	rcpRN
	sqrtRN
	sqrtApprox
	copysign
	cvt
	cvtRN
	cvtRZI
	cvtRNI
	cvtRMI
	cvtRPI
	cvta
	cvtaTo
	ld
	st
	atom // Cond is an ir.Update
	atomCAS
	fenceSC
	fenceAcqRel
	bra
	braUni
	openCall // Imm is the ir.Value of the call
	call     // Imm is the number of its arguments, and Cond is 1 if it has a result
	closeCall
	ret
	trap
	brkpt
	firstIntrinsic
)

// unit is a pipeline of one quarter of a multiprocessor.
type unit uint8

const (
	integerUnit unit = iota
	floatUnit
	doubleUnit
	specialUnit
	memoryUnit
	branchUnit
	noUnit    // the compiler of PTX usually removes the instruction
	typedUnit // that of the instruction's kind
)

var unitNames = [...]string{
	"integer units", "float units", "double units", "special function units", "memory units", "branch unit",
}

// row describes an opcode. Steps is about how many machine instructions it becomes on 32 bits.
type row struct {
	name  string
	unit  unit
	steps int
}

var rows = [...]row{
	mov: {"mov", noUnit, 0}, add: {"add", typedUnit, 1}, sub: {"sub", typedUnit, 1}, neg: {"neg", typedUnit, 1}, abs: {"abs", typedUnit, 1},
	minimum: {"min", typedUnit, 1}, maximum: {"max", typedUnit, 1}, minNaN: {"min.NaN", typedUnit, 1}, maxNaN: {"max.NaN", typedUnit, 1},
	mulLo: {"mul.lo", integerUnit, 1}, mulHi: {"mul.hi", integerUnit, 2}, mulWide: {"mul.wide", integerUnit, 2},
	madLo: {"mad.lo", integerUnit, 1}, div: {"div", integerUnit, 20}, rem: {"rem", integerUnit, 20},
	and: {"and", integerUnit, 1}, or: {"or", integerUnit, 1}, xor: {"xor", integerUnit, 1}, not: {"not", integerUnit, 1},
	shl: {"shl", integerUnit, 1}, shr: {"shr", integerUnit, 1}, shfLeft: {"shf.l.wrap", integerUnit, 1}, shfRight: {"shf.r.wrap", integerUnit, 1},
	popc: {"popc", specialUnit, 1}, clz: {"clz", specialUnit, 1}, brev: {"brev", specialUnit, 1}, prmt: {"prmt", integerUnit, 1},
	setp: {"setp", typedUnit, 1}, selp: {"selp", integerUnit, 1},
	mul: {"mul", typedUnit, 1}, addRN: {"add.rn", typedUnit, 1}, subRN: {"sub.rn", typedUnit, 1}, mulRN: {"mul.rn", typedUnit, 1},
	fma: {"fma.rn", typedUnit, 1}, divRN: {"div.rn", typedUnit, 9}, divFull: {"div.full", typedUnit, 5}, rcpRN: {"rcp.rn", typedUnit, 6},
	sqrtRN: {"sqrt.rn", typedUnit, 8}, sqrtApprox: {"sqrt.approx", specialUnit, 1}, copysign: {"copysign", integerUnit, 1},
	cvt: {"cvt", integerUnit, 1}, cvtRN: {"cvt.rn", specialUnit, 1}, cvtRZI: {"cvt.rzi", specialUnit, 1},
	cvtRNI: {"cvt.rni", specialUnit, 1}, cvtRMI: {"cvt.rmi", specialUnit, 1}, cvtRPI: {"cvt.rpi", specialUnit, 1},
	cvta: {"cvta", integerUnit, 1}, cvtaTo: {"cvta.to", integerUnit, 1},
	ld: {"ld", memoryUnit, 1}, st: {"st", memoryUnit, 1}, atom: {"atom", memoryUnit, 1}, atomCAS: {"atom", memoryUnit, 1},
	fenceSC: {"fence.sc", memoryUnit, 1}, fenceAcqRel: {"fence.acq_rel", memoryUnit, 1},
	bra: {"bra", branchUnit, 1}, braUni: {"bra.uni", branchUnit, 1},
	openCall: {"{", noUnit, 0}, call: {"call", branchUnit, 1}, closeCall: {"}", noUnit, 0},
	ret: {"ret", branchUnit, 1}, trap: {"trap", branchUnit, 1}, brkpt: {"brkpt", branchUnit, 1},
}

func rowOf(op mach.Opcode) row {
	if op >= firstIntrinsic {
		return intrinsics[op-firstIntrinsic].row
	}
	return rows[op]
}

// kind is a type of PTX. Each family has its four sizes in a row.
type kind uint8

const (
	noKind kind = iota
	pred
	b8
	b16
	b32
	b64
	u8
	u16
	u32
	u64
	s8
	s16
	s32
	s64
	_
	f16
	f32
	f64
)

var kindNames = [...]string{
	"", ".pred", ".b8", ".b16", ".b32", ".b64", ".u8", ".u16", ".u32", ".u64", ".s8", ".s16", ".s32", ".s64", "", ".f16", ".f32", ".f64",
}

// sized returns the kind of a family, which is named by its first, that has the size of t in memory.
func sized(family kind, t ir.Type) kind { return family + kind(ir.Log2(t.Bytes())) }

// kindOf returns the kind for arithmetic on t, in a family if t is an integer.
func kindOf(family kind, t ir.Type) kind {
	switch {
	case t == ir.I1:
		return pred
	case t.IsFloat():
		return sized(f16-1, t)
	}
	return max(family+1, sized(family, t))
}

// bitsOf returns the kind for moving a register of type t.
func bitsOf(t ir.Type) kind { return classKinds[classOf(t)] }

func (k kind) isFloat() bool { return k >= f16 }

func (k kind) isLong() bool { return k == b64 || k == u64 || k == s64 || k == f64 }

// The cycles from an operand to a result, as Jia and others measured them on Volta. Memory is a hit in the first cache.
var latencies = [...]int{integerUnit: 4, floatUnit: 4, doubleUnit: 8, specialUnit: 14, memoryUnit: 28, branchUnit: 1}

// Timing estimates what an instruction takes once PTX is compiled, for one warp in a quarter of a multiprocessor.
func (t *Target) Timing(in *mach.Inst) mach.Timing {
	const lanesPerCycle = 4 * 32 // if each quarter did a warp in each cycle
	r, k, from := rowOf(in.Op), kind(in.Size), kind(in.Scale)
	switch {
	case r.unit == noUnit || in.Op == ld && qualifiers(in.Form).space() == paramSpace:
		return mach.Timing{}
	case r.unit == typedUnit && k == f64:
		r.unit = doubleUnit
	case r.unit == typedUnit && k.isFloat():
		r.unit = floatUnit
	case in.Op == cvt && k.isFloat():
		r.unit = specialUnit
	case r.unit == typedUnit || r.unit == integerUnit:
		if r.unit = integerUnit; k.isLong() && in.Op != cvt {
			r.steps *= 2
		}
	}
	rate := [...]float32{integerUnit: 64, floatUnit: t.floatRate, doubleUnit: t.doubleRate, specialUnit: 16, memoryUnit: 32, branchUnit: 64}[r.unit]
	if r.unit == specialUnit && from != noKind && (k.isLong() || from.isLong()) {
		rate = t.casts
	}
	timing := mach.Timing{Latency: r.steps * latencies[r.unit], MicroOps: r.steps}
	timing.Uses = []mach.PortUse{{Ports: 1 << r.unit, Cycles: float32(r.steps) * lanesPerCycle / rate}}
	return timing
}
