package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// The operations that are one row, by the type of their lanes.
var (
	integerRows = [ir.NumOps]*laneOps{
		ir.Add: &PADD, ir.Sub: &PSUB, ir.Mul: &PMULL, ir.And: &PAND, ir.Or: &POR, ir.Xor: &PXOR,
		ir.Shl: &PSLLV, ir.LShr: &PSRLV, ir.AShr: &PSRAV,
		ir.SMin: &PMINS, ir.SMax: &PMAXS, ir.UMin: &PMINU, ir.UMax: &PMAXU,
		ir.SAddSat: &PADDS, ir.UAddSat: &PADDUS, ir.SSubSat: &PSUBS, ir.USubSat: &PSUBUS,
		ir.SMulHi: &PMULH, ir.UMulHi: &PMULHU, ir.UAvg: &PAVG, ir.Abs: &PABS, ir.CtPop: &POPCNTV, ir.Ctlz: &PLZCNT,
	}
	floatRows = [ir.NumOps]*floatOps{
		ir.FAdd: &ADDF, ir.FSub: &SUBF, ir.FMul: &MULF, ir.FDiv: &DIVF, ir.Sqrt: &SQRTF,
		ir.FMA: &FMADD[order213], ir.FMulAdd: &FMADD[order213],
		ir.Floor: &ROUNDF, ir.Ceil: &ROUNDF, ir.FTrunc: &ROUNDF, ir.RoundEven: &ROUNDF, ir.Rint: &ROUNDF,
	}
	// floatLogic stands in for integer logic on 256 bits where there is no AVX2.
	floatLogic     = [ir.NumOps]*floatOps{ir.And: &ANDP, ir.Or: &ORP, ir.Xor: &XORP}
	maskRows       = [ir.NumOps]mach.Opcode{ir.And: KAND, ir.Or: KOR, ir.Xor: KXOR}
	immediateShift = [ir.NumOps]*laneOps{ir.Shl: &PSLLI, ir.LShr: &PSRLI, ir.AShr: &PSRAI}
	// roundingModes has the immediates of ROUNDF. Their bit 3 keeps it from raising the inexact exception.
	roundingModes = [ir.NumOps]uint8{ir.RoundEven: 8, ir.Floor: 9, ir.Ceil: 10, ir.FTrunc: 11, ir.Rint: 12}
)

// currentRounding has an instruction round as MXCSR says.
const currentRounding = 4

// form is one instruction for an IR operation, whose sources are the first of that operation's operands.
type form struct {
	op      mach.Opcode
	size    uint8
	imm     uint8
	sources uint8
}

func (fm form) inst() mach.Inst { return mach.Inst{Op: fm.op, Size: fm.size, Imm: int64(fm.imm)} }

// vectorSize returns the vector length of v: that of its widest type.
func vectorSize(f *ir.Func, v ir.Value) int {
	size := max(16, f.Type(v).Bytes())
	for _, arg := range f.Args(v) {
		size = max(size, f.Type(arg).Bytes())
	}
	return size
}

// maskSize returns the size of the instructions that work on a mask.
func maskSize(t ir.Type) uint8 { return uint8(t.Bytes()) }

func isFloatOrDouble(t ir.Type) bool { return t.Elem() == ir.Float || t.Elem() == ir.Double }

func isI32OrI64(t ir.Type) bool { return t.Elem() == ir.I32 || t.Elem() == ir.I64 }

// formOf returns the instruction that is v, if one is.
func (t *Target) formOf(f *ir.Func, v ir.Value) (fm form, ok bool) {
	in := f.At(v)
	size := vectorSize(f, v)
	fm = form{size: uint8(size), sources: uint8(len(f.Args(v)))}
	switch op := in.Op; {
	case op == ir.Machine:
		fm.op, fm.imm = mach.Opcode(in.Aux), in.Sub
		if !rows[fm.op].is(simd) {
			fm.size = uint8(in.Type.Bytes())
			return fm, true
		}
	case in.Type.IsBool():
		return fm, false
	case op.IsCast():
		fm.op, fm.imm = conversionRow(op, in.Type, f.Type(f.Arg(v, 0))), currentRounding
	case floatRows[op] != nil:
		fm.op, fm.imm = floatRows[op].withHalves(in.Type), roundingModes[op]
	case immediateShift[op] != nil && f.Op(f.Arg(v, 1)) == ir.Const:
		fm.op, fm.imm, fm.sources = immediateShift[op].of(in.Type), uint8(f.At(f.Arg(v, 1)).Aux), 1
	case floatLogic[op] != nil && size == 32 && !t.has(avx2):
		fm.op = floatLogic[op].ps
	case integerRows[op] != nil:
		fm.op = integerRows[op].of(in.Type)
	}
	return fm, t.offers(fm.op, size)
}

// conversionRow returns the instruction for a cast, or 0.
func conversionRow(op ir.Op, to, from ir.Type) mach.Opcode {
	withInteger := func(packed, single *convertOps, float, integer ir.Type) mach.Opcode {
		if float.Elem() == ir.Half && integer.Elem() == ir.I16 && to.IsVector() {
			return halfConversions[op]
		}
		if !isFloatOrDouble(float) || !isI32OrI64(integer) {
			return 0
		}
		return either(to.IsVector(), packed, single).of(float, integer)
	}
	switch op {
	case ir.SIToFP:
		return withInteger(&CVTS2P, &CVTS2F, to, from)
	case ir.UIToFP:
		return withInteger(&CVTU2P, &CVTU2F, to, from)
	case ir.FPToSI:
		return withInteger(&CVTP2S, &CVTF2S, from, to)
	case ir.FPToUI:
		return withInteger(&CVTP2U, &CVTF2U, from, to)
	case ir.FPExt, ir.FPTrunc:
		return floatResizeRow(to, from)
	}
	return integerResizeRow(op, to, from)
}

func floatResizeRow(to, from ir.Type) mach.Opcode {
	switch isVector, to, from := to.IsVector(), to.Elem(), from.Elem(); {
	case from == ir.Float && to == ir.Double:
		return either(isVector, CVTPS2PD, CVTSS2SD)
	case from == ir.Double && to == ir.Float:
		return either(isVector, CVTPD2PS, CVTSD2SS)
	case from == ir.Half && to == ir.Float:
		return CVTPH2PS
	case from == ir.Float && to == ir.Half:
		return CVTPS2PH
	}
	return 0
}

func integerResizeRow(op ir.Op, to, from ir.Type) mach.Opcode {
	switch {
	case from.IsBool() && op == ir.SExt:
		return PMOVM2.of(to)
	case from.IsBool():
	case op == ir.ZExt:
		return PMOVZX.of(from, to)
	case op == ir.SExt:
		return PMOVSX.of(from, to)
	case op == ir.Trunc:
		return PMOV.of(to, from)
	case op == ir.TruncSSat:
		return PMOVS.of(to, from)
	case op == ir.TruncUSat:
		return PMOVUS.of(to, from)
	}
	return 0
}

func (t *Target) selectsVector(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	switch in.Op {
	case ir.Load, ir.Store, ir.MaskedLoad, ir.MaskedStore, ir.Gather, ir.Scatter, ir.Compress:
		return t.selectsAccess(f, v)
	case ir.ExtractLane, ir.InsertLane, ir.Splat, ir.Concat, ir.Subvector, ir.Bitcast, ir.SignMask:
		return t.selectsLanes(f, v)
	case ir.ICmp, ir.FCmp:
		_, ok := t.comparisonOf(f, v)
		return ok
	case ir.Select:
		cond := f.Type(f.Arg(v, 0))
		byMaskRegister := cond.IsVector() && cond.IsBool()
		return byMaskRegister && !in.Type.IsBool() && !isExtremum(f, v)
	case ir.Machine:
		if isView(in) || isLegacyBlend(mach.Opcode(in.Aux)) {
			return true
		}
	case ir.And, ir.Or, ir.Xor:
		if in.Type.IsBool() {
			return true
		}
	case ir.Trunc:
		if in.Type.IsBool() {
			return in.Has(ir.NSW) // then the sign is the same as the low bit, and vpmov2m takes the sign
		}
	}
	_, ok := t.formOf(f, v)
	return ok && !t.hasBetterLowering(f, v)
}

// The immediates of the comparisons. Those of floats below 8 exist without AVX.
var (
	intPredicates = [...]uint8{
		ir.EQ: 0, ir.SLT: 1, ir.ULT: 1, ir.SLE: 2, ir.ULE: 2, ir.NE: 4, ir.SGE: 5, ir.UGE: 5, ir.SGT: 6, ir.UGT: 6,
	}
	floatPredicates = [...]uint8{
		ir.FOEQ: 0, ir.FOLT: 1, ir.FOLE: 2, ir.FUNO: 3, ir.FUNE: 4, ir.FUGE: 5, ir.FUGT: 6, ir.FORD: 7,
		ir.FUEQ: 8, ir.FULT: 9, ir.FULE: 10, ir.FFalse: 11, ir.FONE: 12, ir.FOGE: 13, ir.FOGT: 14, ir.FTrue: 15,
	}
)

func (t *Target) hasFloatPredicate(p ir.Pred) bool { return floatPredicates[p] < 8 || t.has(avx) }

// comparisonOf returns the instruction that is the vector comparison v, if one is.
func (t *Target) comparisonOf(f *ir.Func, v ir.Value) (fm form, ok bool) {
	p, from, toMask := f.At(v).Pred(), f.Type(f.Arg(v, 0)), f.Type(v).IsBool()
	fm = form{size: uint8(vectorSize(f, v)), sources: 2}
	switch {
	case from.IsBool():
	case p.IsFloat() && toMask:
		fm.op, fm.imm = CMPFK.withHalves(from), floatPredicates[p]
	case p.IsFloat() && t.hasFloatPredicate(p):
		fm.op, fm.imm = CMPF.of(from), floatPredicates[p]
	case toMask && (p.IsSigned() || p.IsEquality()):
		fm.op, fm.imm = PCMPK.of(from), intPredicates[p]
	case toMask:
		fm.op, fm.imm = PCMPUK.of(from), intPredicates[p]
	case p == ir.EQ:
		fm.op = PCMPEQ.of(from)
	case p == ir.SGT:
		fm.op = PCMPGT.of(from)
	}
	return fm, t.offers(fm.op, int(fm.size))
}
