package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

func (t *Target) selectsAccess(f *ir.Func, v ir.Value) bool {
	op, data := f.Op(v), f.DataType(v)
	if data.IsBool() {
		return (op == ir.Load || op == ir.Store) && data.Lanes() >= 8
	}
	switch op {
	case ir.Load, ir.Store:
		return true
	case ir.Compress:
		return data.Bytes() >= 16 && t.offers(PCOMPRESS.of(data), data.Bytes())
	case ir.Gather, ir.Scatter:
		index, scale := f.Type(f.Arg(v, 1)), int(f.At(v).Access().Scale)
		return t.hasIndexed(op, data) && isWord(index) && scale <= 8 && ir.IsPow2(scale) && max(data.Bytes(), index.Bytes()) >= 16
	}
	merges := op == ir.MaskedLoad && !f.IsZero(f.Arg(v, 2)) && f.Op(f.Arg(v, 2)) != ir.Undef
	return t.hasMasked(data) && data.Bytes() >= 16 && (t.has(avx512) || !merges)
}

func (t *Target) hasMasked(data ir.Type) bool {
	return !data.IsBool() && (t.has(avx512) || t.has(avx) && data.ElemBits() >= 32)
}

func (t *Target) hasIndexed(op ir.Op, data ir.Type) bool {
	return data.ElemBits() >= 32 && data.ElemBits() <= 64 && (t.has(avx512) || t.has(avx2) && op == ir.Gather)
}

func (s selector) loadVector(dst mach.VReg, t ir.Type, a address) {
	switch size := t.Bytes(); {
	case t.IsBool():
		s.emit(mach.Inst{Op: KMOV, Size: uint8(size)}, def(dst), at(a))
	case t == ir.FP80:
		low := s.TempIn(vec64)
		s.loadVector(low, ir.Double, a)
		s.emit(mach.Inst{Op: PINSR.at(2), Size: 16, Imm: 4}, def(dst), use(low), at(a.plus(8)))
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

func (s selector) storeVector(a address, t ir.Type, src mach.VReg) {
	switch size := t.Bytes(); {
	case t.IsBool():
		s.emit(mach.Inst{Op: KMOVM, Size: uint8(size)}, at(a), use(src))
	case t == ir.FP80:
		s.storeVector(a, ir.Double, src)
		s.storeWord(a.plus(8), src, 4)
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

// storePart stores the bytes of a vector from an offset on, and reports whether one instruction can.
func (s selector) storePart(pointer, x ir.Value, offset, size int) bool {
	in := mach.Inst{Size: 16, Imm: int64(offset / size)}
	switch {
	case s.Type(x).IsBool() || offset%size != 0:
		return false
	case offset == 0 && size >= 4:
		s.storeVector(s.addressOf(pointer), ir.Vector(size, ir.I8), s.Reg(x))
		return true
	case size >= 16:
		in.Op, in.Size = [...]mach.Opcode{EXTRACT128, EXTRACT256}[size/32], uint8(s.Type(x).Bytes())
	case offset >= 16:
		return false
	case size == 8:
		in.Op = MOVHPSM
	case s.t.has(sse41):
		in.Op = PEXTR.at(size)
	default:
		return false
	}
	s.emit(in, at(s.addressOf(pointer)), use(s.Reg(x)))
	return true
}

func (s selector) storeLane(pointer, extraction ir.Value) bool {
	x, size := s.Arg(extraction, 0), s.Type(extraction).Bytes()
	return s.storePart(pointer, x, int(s.At(s.Arg(extraction, 1)).Aux)*size, size)
}

func (s selector) selectVectorStore(v ir.Value) {
	pointer, x := s.Args2(v)
	t, inner := s.Type(x), s.bitsOf(x)
	switch op := s.Op(inner); {
	case op == ir.Undef:
	case s.At(v).Has(ir.NonTemporal) && t.Bytes() >= 16 && s.At(v).Align() >= t.Bytes():
		s.emit(mach.Inst{Op: MOVNTPS, Size: uint8(t.Bytes())}, at(s.addressOf(pointer)), use(s.Reg(x)))
	case op == ir.Const && !t.IsVector() && t.Bytes() <= 8 && fitsInt32(ir.SignExtend(s.At(inner).Aux, t.Bits())):
		s.storeImm(s.addressOf(pointer), t.Bytes(), ir.SignExtend(s.At(inner).Aux, t.Bits()))
	case s.Folds(inner, ir.Bitcast) && s.t.ClassOf(s.Type(s.Arg(inner, 0))) == gpr && s.Type(inner).Bits() == t.Bits():
		s.store(s.addressOf(pointer), s.Type(s.Arg(inner, 0)), s.Reg(s.Arg(inner, 0)))
	case s.Type(inner).Bits() != t.Bits():
		s.storeVector(s.addressOf(pointer), t, s.Reg(x))
	case s.Folds(inner, ir.ExtractLane) && s.storeLane(pointer, inner):
	case s.Folds(inner, ir.Subvector) && s.storePart(pointer, s.Arg(inner, 0), int(s.At(inner).Aux)*s.Type(inner).Elem().Bytes(), t.Bytes()):
	case !s.storeNarrowed(pointer, inner):
		s.storeVector(s.addressOf(pointer), t, s.Reg(x))
	}
	if s.At(v).Access().Ordering == ir.SeqCst {
		s.Emit(mach.Inst{Op: MFENCE})
	}
}

// storeNarrowed has a narrowing instruction write memory, and reports whether x is one that can.
func (s selector) storeNarrowed(pointer, x ir.Value) bool {
	if op := s.Op(x); !op.IsCast() || !s.Folds(x, op) {
		return false
	}
	fm, ok := s.t.formOf(s.Func, x)
	if r := &rows[fm.op]; !ok || !r.is(stores) || r.rmBytes(fm.size) != s.Type(x).Bytes() {
		return false
	}
	s.emit(mach.Inst{Op: fm.op, Size: fm.size, Imm: int64(fm.imm)}, at(s.addressOf(pointer)), use(s.Reg(s.Arg(x, 0))))
	return true
}

func (s selector) selectVectorAccess(v ir.Value) {
	t, args := s.DataType(v), s.Args(v)
	size := uint8(t.Bytes())
	switch op := s.Op(v); {
	case op == ir.Load:
		s.loadVector(s.Result(v), t, s.addressOf(args[0]))
	case op == ir.Store:
		s.selectVectorStore(v)
	case op == ir.Compress:
		s.apply(s.Result(v), form{op: PCOMPRESS.of(t), size: size}, s.maskingOf(args[1], args[2]), args[0])
	case op == ir.MaskedLoad && s.t.has(avx512):
		s.emitMasked(mach.Inst{Op: MOVDQU.of(t), Size: size}, s.maskingOf(args[1], args[2]), def(s.Result(v)), at(s.addressOf(args[0])))
	case op == ir.MaskedLoad:
		s.emit(mach.Inst{Op: MASKMOV.of(t), Size: size}, def(s.Result(v)), use(s.Reg(args[1])), at(s.addressOf(args[0])))
	case op == ir.MaskedStore && s.t.has(avx512):
		s.emit(mach.Inst{Op: MOVDQUM.of(t), Size: size, Form: masked}, at(s.addressOf(args[0])), use(s.Reg(args[1])), use(s.Reg(args[2])))
	case op == ir.MaskedStore:
		s.emit(mach.Inst{Op: MASKMOVM.of(t), Size: size}, at(s.addressOf(args[0])), use(s.Reg(args[2])), use(s.Reg(args[1])))
	default:
		s.selectIndexed(v)
	}
}

// selectIndexed selects a gather or a scatter. Both clear their mask as they go, and a gather's registers must differ.
func (s selector) selectIndexed(v ir.Value) {
	t, args := s.DataType(v), s.Args(v)
	wide := bit(s.Type(args[1]).ElemBits() == 64, 0)
	in := mach.Inst{Size: uint8(vectorSize(s.Func, v)), Form: masked}
	a := address{index: s.Reg(args[1]), scale: s.At(v).Access().Scale}
	if !s.IsZero(args[0]) {
		a.base = s.Reg(args[0])
	}
	spent := func(mask ir.Value, tie int) arg {
		return operand(mach.Operand{VReg: s.Temp(s.Type(mask)), Role: mach.EarlyDef, Tie: uint8(tie + 1)})
	}
	if s.Op(v) == ir.Scatter {
		in.Op = SCATTER[wide].of(t)
		s.emit(in, at(a), use(s.Reg(args[2])), use(s.Reg(args[3])), spent(args[3], 1))
		return
	}
	if in.Op = GATHERK[wide].of(t); !s.t.has(avx512) {
		in.Op, in.Form = GATHER[wide].of(t), 0
	}
	var rest mach.VReg
	if s.Op(args[3]) == ir.Undef || s.IsZero(args[3]) {
		rest = s.Temp(t)
		s.emit(mach.Inst{Op: ZEROV, Size: 16}, def(rest)) // or it would wait for the register's last writer
	} else {
		rest = s.Reg(args[3])
	}
	s.emit(in, operand(s.Result(v).Early()), use(rest), at(a), use(s.Reg(args[2])), spent(args[2], 2))
}

// lowerAccess rewrites the masked and indexed accesses that are near to an instruction.
func (l lowering) lowerAccess(v ir.Value) ir.Value {
	in, data, args := *l.At(v), l.DataType(v), l.Args(v)
	switch in.Op {
	case ir.Gather, ir.Scatter:
		return l.lowerIndexed(v)
	case ir.CompressStore, ir.ExpandLoad:
		// The forms of these that access memory take hundreds of cycles on Zen 4.
		if in.Op == ir.CompressStore && !l.t.has(avx512) && l.t.has(avx2|bmi2) && (data.Bytes() == 16 || data.Bytes() == 32) && data.ElemBits() >= 32 {
			return l.compressByPermute(v)
		} else if data.IsBool() || data.Bytes() < 16 || !l.t.offers(PCOMPRESS.of(data), data.Bytes()) {
			return ir.None
		}
		mask := args[1+bit(in.Op == ir.CompressStore, 0)]
		leading := l.Make(ir.LaneMask, l.Type(mask), l.Zero(ir.I32), l.Make(ir.CountSet, ir.I32, mask))
		if in.Op == ir.CompressStore {
			return l.Memory(ir.MaskedStore, ir.Void, 1, in.Access(), args[0], l.Make(ir.Compress, data, args[1], mask, l.Undef(data)), leading)
		}
		packed := l.Memory(ir.MaskedLoad, data, 1, in.Access(), args[0], leading, l.Undef(data))
		return l.Select(mask, l.machine(PEXPAND.of(data), data, 0, packed, mask), args[2])
	}
	if !l.t.hasMasked(data) {
		return ir.None
	}
	if data.Bytes() >= 16 {
		return l.Select(args[1], l.Like(v, data, args[0], args[1], l.Undef(data)), args[2])
	}
	whole := data.WithLanes(128 / data.ElemBits())
	if in.Op == ir.MaskedStore {
		return l.Like(v, ir.Void, args[0], l.view(whole, args[1]), l.padMask(args[2], whole.Lanes()))
	}
	rest := l.Retype(args[2], whole)
	if rest == ir.None {
		rest = l.view(whole, args[2])
	}
	return l.view(data, l.Like(v, whole, args[0], l.padMask(args[1], whole.Lanes()), rest))
}

// compressByPermute spreads the mask over the bytes of a word, with which pext picks the numbers of the set lanes.
// One permutation puts the first of those in the low half of a vector, and the last in the high half.
func (l lowering) compressByPermute(store ir.Value) ir.Value {
	address, x, mask := l.Args3(store)
	x = l.as(ir.I32, x)
	t, lanes := ir.Vector(8, ir.I32), int64(l.Type(x).Lanes())
	bits := l.Cast(ir.ZExt, ir.I64, l.Make(ir.SignMask, ir.I32, l.as(ir.I32, mask)))
	count := l.Apply(ir.CtPop, bits)
	spread := l.ApplyInt(ir.Mul, l.machine(PDEP, ir.I64, 0, bits, l.Int(ir.I64, 0x0101010101010101)), 0xFF)
	first := l.machine(PEXT, ir.I64, 0, l.Int(ir.I64, 0x0706050403020100), spread)
	last := l.Apply(ir.Shl, first, l.ApplyInt(ir.And, l.ApplyInt(ir.Shl, l.Apply(ir.Sub, l.Int(ir.I64, lanes), count), 3), 63))
	lowHalf := int64(1)<<(4*lanes) - 1
	order := l.Apply(ir.Or, l.ApplyInt(ir.And, first, lowHalf), l.ApplyInt(ir.And, last, ^lowHalf))
	ends := l.machine(PERM.at(4), t, 0, l.Cast(ir.ZExt, t, l.Bitcast(t.WithElem(ir.I8), order)), l.view(t, x))
	return l.storeEnds(address, l.view(l.Type(x), ends), count)
}

// storeEnds stores count lanes, of which a vector holds the first and the last, as pieces that overlap. A piece that
// is longer than the count goes to the stack. AVX's masked store takes 2 cycles for each lane on Zen 3.
func (l lowering) storeEnds(address, ends, count ir.Value) ir.Value {
	t := l.Type(ends)
	half, size := t.Lanes()/2, t.Elem().Bytes()
	unused := l.Offset(l.Alloca(l.Type(address), uint64(t.Bytes()), size), int64(half*size))
	fitting := func(lanes int) ir.Value { return l.Select(l.CmpInt(ir.UGE, count, int64(lanes)), address, unused) }
	for lanes := half; lanes > 1; lanes /= 2 {
		end := l.PtrAdd(fitting(lanes), count, uint64(size), 0)
		l.Store(l.Offset(end, int64(-lanes*size)), l.Subvector(ends, t.Lanes()-lanes, lanes), 1)
	}
	l.Store(fitting(half), l.Subvector(ends, 0, half), 1)
	return l.Store(fitting(1), l.Extract(ends, 0), 1)
}

// padMask adds lanes that are off.
func (l lowering) padMask(mask ir.Value, lanes int) ir.Value {
	t := l.Type(mask)
	if !t.IsBool() {
		return l.Concat(mask, l.Zero(t))
	}
	wide := t.WithLanes(lanes)
	return l.Apply(ir.And, l.machine(viewOp, wide, 0, mask), l.ConstLanes(wide, func(i int) uint64 { return uint64(bit(i < t.Lanes(), 0)) }))
}

func (l lowering) lowerIndexed(v ir.Value) ir.Value {
	in, data := *l.At(v), l.DataType(v)
	var space [4]ir.Value
	args, access := append(space[:0], l.Args(v)...), in.Access()
	switch index := l.Type(args[1]); {
	case !l.t.hasIndexed(in.Op, data):
		return ir.None
	case access.Scale > 8 || !ir.IsPow2(int(access.Scale)):
		args[1], access.Scale = l.ApplyInt(ir.Mul, l.Resize(ir.SExt, index.WithElem(ir.I64), args[1]), int64(access.Scale)), 1
	case index.ElemBits() < 32:
		args[1] = l.Cast(ir.SExt, index.WithElem(ir.I32), args[1])
	default:
		return ir.None
	}
	in.Aux = access.Pack()
	return l.Emit(in, args...)
}
