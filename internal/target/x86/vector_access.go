package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

func (t *Target) selectsAccess(f *ir.Func, v ir.Value) bool {
	op, data := f.Op(v), f.DataType(v)
	switch {
	case op == ir.Load || op == ir.Store:
		return !data.IsBool() || data.Lanes() >= 8 // kmov moves whole bytes
	case data.IsBool():
		return false
	case op == ir.Compress:
		return t.hasCompress(data)
	case op == ir.Gather || op == ir.Scatter:
		index := f.Type(f.Arg(v, 1))
		fillsRegister := max(data.Bytes(), index.Bytes()) >= 16
		return t.hasIndexed(op, data) && isI32OrI64(index) && isScale(int64(f.At(v).Access().Scale)) && fillsRegister
	}
	// AVX's masked load can only clear the lanes that it leaves out.
	merges := op == ir.MaskedLoad && !f.IsZero(f.Arg(v, 2)) && f.Op(f.Arg(v, 2)) != ir.Undef
	return t.hasMasked(data) && data.Bytes() >= 16 && (t.has(avx512) || !merges)
}

func (t *Target) hasMasked(data ir.Type) bool {
	return !data.IsBool() && (t.has(avx512) || t.has(avx) && data.ElemBits() >= 32)
}

func (t *Target) hasIndexed(op ir.Op, data ir.Type) bool {
	return data.ElemBits() >= 32 && data.ElemBits() <= 64 && (t.has(avx512) || t.has(avx2) && op == ir.Gather)
}

func (t *Target) hasCompress(data ir.Type) bool {
	return !data.IsBool() && data.Bytes() >= 16 && t.offers(PCOMPRESS.of(data), data.Bytes())
}

// An x86_fp80 is a quadword and then this word of its register.
const (
	fp80Word       = 4
	fp80WordOffset = 8
)

// loadVector reads exactly the bytes of a value into a vector or a mask register.
func (s selector) loadVector(dst mach.VReg, t ir.Type, a address) {
	switch size := t.Bytes(); {
	case t.IsBool():
		s.emit(mach.Inst{Op: KMOV, Size: uint8(size)}, def(dst), at(a))
	case t == ir.FP80:
		low := s.TempIn(vec64)
		s.loadVector(low, ir.Double, a)
		s.emit(mach.Inst{Op: PINSR.at(2), Size: 16, Imm: fp80Word}, def(dst), use(low), at(a.plus(fp80WordOffset)))
	case size == 2:
		word := s.TempIn(gpr)
		s.load(word, ir.I16, a)
		s.emit(mach.Inst{Op: MOVIN.at(4), Size: 16}, def(dst), use(word))
	case size < 16:
		s.emit(mach.Inst{Op: MOVLOW.at(size), Size: 16}, def(dst), at(a))
	default:
		s.emit(mach.Inst{Op: MOVUPS, Size: uint8(size)}, def(dst), at(a))
	}
}

// storeVector writes exactly the bytes of a value from a vector or a mask register.
func (s selector) storeVector(a address, t ir.Type, src mach.VReg) {
	switch size := t.Bytes(); {
	case t.IsBool():
		s.emit(mach.Inst{Op: KMOVM, Size: uint8(size)}, at(a), use(src))
	case t == ir.FP80:
		s.storeVector(a, ir.Double, src)
		s.storeWord(a.plus(fp80WordOffset), src, fp80Word)
	case size == 2:
		s.storeWord(a, src, 0)
	case size < 16:
		s.emit(mach.Inst{Op: MOVLOWM.at(size), Size: 16}, at(a), use(src))
	default:
		s.emit(mach.Inst{Op: MOVUPSM, Size: uint8(size)}, at(a), use(src))
	}
}

func (s selector) storeWord(a address, src mach.VReg, lane int64) {
	word := s.TempIn(gpr)
	if lane == 0 {
		s.emit(mach.Inst{Op: MOVOUT.at(4), Size: 16}, def(word), use(src))
	} else {
		s.emit(mach.Inst{Op: PEXTRW, Size: 16, Imm: lane}, def(word), use(src))
	}
	s.store(a, ir.I16, word)
}

// vectorPart is some bytes of a vector, and the instruction that stores them: op, or with none a plain store.
type vectorPart struct {
	of           ir.Value
	offset, size int
	op           mach.Opcode
}

// storablePart returns the lane or the subvector that x is, if only a store needs it and one instruction can store it.
func (s selector) storablePart(x ir.Value) (part vectorPart, ok bool) {
	var firstLane uint64
	switch {
	case s.Folds(x, ir.ExtractLane):
		firstLane = s.At(s.Arg(x, 1)).Aux
	case s.Folds(x, ir.Subvector):
		firstLane = s.At(x).Aux
	default:
		return part, false
	}
	t := s.Type(x)
	part = vectorPart{of: s.Arg(x, 0), offset: int(firstLane) * t.Elem().Bytes(), size: t.Bytes()}
	switch {
	case s.Type(part.of).IsBool() || part.offset%part.size != 0:
		return part, false
	case part.offset == 0 && part.size >= 4:
	case part.size >= 16:
		part.op = extractPart(part.size)
	case part.offset >= 16:
		return part, false
	case part.size == 8:
		part.op = MOVHPSM
	case s.t.has(sse41):
		part.op = PEXTR.at(part.size)
	default:
		return part, false
	}
	return part, true
}

func (s selector) storePart(pointer ir.Value, part vectorPart) {
	if part.op == 0 {
		s.storeVector(s.addressOf(pointer), ir.Vector(part.size, ir.I8), s.Reg(part.of))
		return
	}
	size := either(part.size >= 16, s.Type(part.of).Bytes(), 16)
	in := mach.Inst{Op: part.op, Size: uint8(size), Imm: int64(part.offset / part.size)}
	s.emit(in, at(s.addressOf(pointer)), use(s.Reg(part.of)))
}

// narrowingStore returns the instruction for the cast x, if only a store needs x and the instruction can write it.
func (s selector) narrowingStore(x ir.Value) (form, bool) {
	if op := s.Op(x); !op.IsCast() || !s.Folds(x, op) {
		return form{}, false
	}
	fm, ok := s.t.formOf(s.Func, x)
	r := &rows[fm.op]
	return fm, ok && r.is(stores) && r.rmBytes(fm.size) == s.Type(x).Bytes()
}

// selectVectorStore lets the store do the last step of its value, where an instruction has a form that writes memory.
//
//	store(extract(x, 1))   =>   pextrd $1, x, (p)
//	store(trunc(x))        =>   vpmovdb x, (p)
func (s selector) selectVectorStore(v ir.Value) {
	pointer, x := s.Args2(v)
	t, inner := s.Type(x), s.bitsOf(x)
	storesAllOfInner := s.Type(inner).Bits() == t.Bits()
	part, isPart := s.storablePart(inner)
	narrowing, narrows := s.narrowingStore(inner)
	bits := ir.SignExtend(s.At(inner).Aux, min(t.Bits(), 64))
	switch {
	case s.Op(inner) == ir.Undef:
	case s.At(v).Has(ir.NonTemporal) && t.Bytes() >= 16 && s.At(v).Align() >= t.Bytes():
		s.emit(mach.Inst{Op: MOVNTPS, Size: uint8(t.Bytes())}, at(s.addressOf(pointer)), use(s.Reg(x)))
	case s.Op(inner) == ir.Const && !t.IsVector() && t.Bytes() <= 8 && fitsInt32(bits):
		s.storeImm(s.addressOf(pointer), t.Bytes(), bits)
	case storesAllOfInner && s.Folds(inner, ir.Bitcast) && s.t.ClassOf(s.Type(s.Arg(inner, 0))) == gpr:
		s.store(s.addressOf(pointer), s.Type(s.Arg(inner, 0)), s.Reg(s.Arg(inner, 0)))
	case storesAllOfInner && isPart:
		s.storePart(pointer, part)
	case storesAllOfInner && narrows:
		s.emit(narrowing.inst(), at(s.addressOf(pointer)), use(s.Reg(s.Arg(inner, 0))))
	default:
		s.storeVector(s.addressOf(pointer), t, s.Reg(x))
	}
	if s.At(v).Access().Ordering == ir.SeqCst {
		s.Emit(mach.Inst{Op: MFENCE})
	}
}

func (s selector) selectVectorAccess(v ir.Value) {
	t := s.DataType(v)
	switch s.Op(v) {
	case ir.Load:
		s.loadVector(s.Result(v), t, s.addressOf(s.Arg(v, 0)))
	case ir.Store:
		s.selectVectorStore(v)
	case ir.Compress:
		x, mask, rest := s.Args3(v)
		s.apply(s.Result(v), form{op: PCOMPRESS.of(t), size: uint8(t.Bytes())}, s.maskingOf(mask, rest), x)
	case ir.MaskedLoad:
		s.selectMaskedLoad(v)
	case ir.MaskedStore:
		s.selectMaskedStore(v)
	default:
		s.selectIndexed(v)
	}
}

func (s selector) selectMaskedLoad(v ir.Value) {
	t := s.Type(v)
	pointer, mask, rest := s.Args3(v)
	if s.t.has(avx512) {
		in := mach.Inst{Op: MOVDQU.of(t), Size: uint8(t.Bytes())}
		s.emitMasked(in, s.maskingOf(mask, rest), def(s.Result(v)), at(s.addressOf(pointer)))
		return
	}
	in := mach.Inst{Op: MASKMOV.of(t), Size: uint8(t.Bytes())}
	s.emit(in, def(s.Result(v)), use(s.Reg(mask)), at(s.addressOf(pointer)))
}

func (s selector) selectMaskedStore(v ir.Value) {
	pointer, x, mask := s.Args3(v)
	t, to := s.Type(x), at(s.addressOf(pointer))
	if s.t.has(avx512) {
		s.emit(mach.Inst{Op: MOVDQUM.of(t), Size: uint8(t.Bytes()), Form: masked}, to, use(s.Reg(x)), use(s.Reg(mask)))
	} else {
		s.emit(mach.Inst{Op: MASKMOVM.of(t), Size: uint8(t.Bytes())}, to, use(s.Reg(mask)), use(s.Reg(x)))
	}
}

// selectIndexed selects a gather or a scatter. Both clear their mask as they go, and a gather's registers must differ.
func (s selector) selectIndexed(v ir.Value) {
	t, args := s.DataType(v), s.Args(v)
	base, indices := args[0], args[1]
	wide := either(s.Type(indices).ElemBits() == 64, 1, 0)
	in := mach.Inst{Size: uint8(vectorSize(s.Func, v)), Form: masked}
	a := address{index: s.Reg(indices), scale: s.At(v).Access().Scale}
	if !s.IsZero(base) {
		a.base = s.Reg(base)
	}
	// cleared is the result that takes the place of the mask, which is the register operand of that number.
	cleared := func(mask ir.Value, number uint8) arg {
		return operand(mach.Operand{VReg: s.Temp(s.Type(mask)), Role: mach.EarlyDef, Tie: number + 1})
	}
	if s.Op(v) == ir.Scatter {
		x, mask := args[2], args[3]
		in.Op = SCATTER[wide].of(t)
		s.emit(in, at(a), use(s.Reg(x)), use(s.Reg(mask)), cleared(mask, 1))
		return
	}
	in.Op = GATHERK[wide].of(t)
	if !s.t.has(avx512) {
		in.Op, in.Form = GATHER[wide].of(t), 0
	}
	mask, rest := args[2], s.mergedInto(args[3])
	s.emit(in, operand(s.Result(v).Early()), use(rest), at(a), use(s.Reg(mask)), cleared(mask, 2))
}

// mergedInto returns the register whose lanes a gather keeps. Even if any will do, it is cleared,
// or the gather would wait for its last writer.
func (s selector) mergedInto(rest ir.Value) mach.VReg {
	if !s.isZeroOrUndef(rest) {
		return s.Reg(rest)
	}
	zeros := s.Temp(s.Type(rest))
	s.emit(mach.Inst{Op: ZEROV, Size: 16}, def(zeros))
	return zeros
}
