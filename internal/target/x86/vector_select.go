package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// masking is a mask register, and what fills the lanes that it leaves out: a register, or with none zeros.
// Its zero value masks nothing.
type masking struct {
	mask, rest mach.VReg
}

func (s selector) selectVector(v ir.Value) {
	switch in := s.At(v); in.Op {
	case ir.Load, ir.Store, ir.MaskedLoad, ir.MaskedStore, ir.Gather, ir.Scatter, ir.Compress:
		s.selectVectorAccess(v)
	case ir.ExtractLane, ir.InsertLane, ir.Splat, ir.Concat, ir.Subvector, ir.Bitcast, ir.SignMask:
		s.selectLanes(v)
	case ir.ICmp, ir.FCmp:
		s.compareLanes(s.Result(v), v, masking{})
	case ir.Select:
		s.selectByMask(v)
	case ir.Machine:
		s.selectMachine(v)
	default:
		switch {
		case in.Type.IsBool():
			s.selectMaskLogic(v)
		case in.Op.IsLogic():
			s.selectLogic(v)
		default:
			s.compute(s.Result(v), v, masking{})
		}
	}
}

func (s selector) selectMachine(v ir.Value) {
	switch op := mach.Opcode(s.At(v).Aux); {
	case op == viewOp:
		s.Alias(v, s.Reg(s.Arg(v, 0)))
	case isLegacyBlend(op):
		x, y, mask := s.Args3(v)
		s.emit(mach.Inst{Op: op, Size: 16}, def(s.Result(v)), use(s.Reg(x)), use(s.Reg(y)), useIn(s.Reg(mask), xmm0))
	default:
		s.compute(s.Result(v), v, masking{})
	}
}

// isLegacyBlend reports whether op is one of SSE4.1's blends, which take their mask in %xmm0.
func isLegacyBlend(op mach.Opcode) bool { return op != 0 && slices.Contains(BLENDV0[:], op) }

// bitsOf looks through the changes of type that take no instruction and that only one user sees.
func (s selector) bitsOf(v ir.Value) ir.Value {
	for {
		isFreeCast := s.Folds(v, ir.Bitcast) && s.t.ClassOf(s.Type(s.Arg(v, 0))) == s.t.ClassOf(s.Type(v))
		isOwnView := s.Folds(v, ir.Machine) && isView(s.At(v))
		if !isFreeCast && !isOwnView {
			return v
		}
		v = s.Arg(v, 0)
	}
}

// foldedLoad returns the load that an instruction may do itself to get v, or None, and whether it broadcasts it.
func (s selector) foldedLoad(op mach.Opcode, size uint8, v ir.Value) (load ir.Value, form uint16) {
	r, v := &rows[op], s.bitsOf(v)
	switch {
	case r.is(regOnly | stores):
	case s.FoldsLoad(v):
		bytes := r.rmBytes(size)
		readsNoMore := bytes <= s.Type(v).Bytes()
		wouldFault := bytes >= 16 && s.t.isLegacy(r) && s.At(v).Align() < 16 // without VEX, a vector must be aligned
		if readsNoMore && !wouldFault {
			return v, 0
		}
	case s.Folds(v, ir.Splat) && s.FoldsLoad(s.Arg(v, 0)):
		if r.is(broadcasts) && s.t.has(avx512) && s.Type(v).ElemBits() == 8*int(r.lane) {
			return s.Arg(v, 0), broadcast
		}
	}
	return ir.None, 0
}

// vectorSource returns v as the r/m operand of an instruction.
func (s selector) vectorSource(op mach.Opcode, size uint8, v ir.Value) arg {
	load, form := s.foldedLoad(op, size, v)
	if load == ir.None {
		return use(s.Reg(v))
	}
	a := s.addressOf(s.Arg(load, 0))
	a.form |= form
	return at(a)
}

// prefersMemory reports whether x, rather than y, should be the r/m operand.
func (s selector) prefersMemory(fm form, x, y ir.Value) bool {
	const (
		inRegister = iota
		inPool     // the allocator may leave a constant there
		loaded
	)
	rank := func(v ir.Value) int {
		if load, _ := s.foldedLoad(fm.op, fm.size, v); load != ir.None {
			return loaded
		}
		return either(s.Op(v).IsConst(), inPool, inRegister)
	}
	return rank(x) > rank(y)
}

// compute emits the instruction that v is.
func (s selector) compute(dst mach.VReg, v ir.Value, m masking) {
	if fused, ok := s.multiplyAdd(v); ok {
		s.emitMultiplyAdd(dst, v, fused, m)
		return
	}
	fm, _ := s.t.formOf(s.Func, v)
	var space [5]ir.Value
	sources := append(space[:0], s.Args(v)[:fm.sources]...)
	switch wanted := rows[fm.op].layout.count() - 1; len(sources) {
	case wanted + 1: // the last is the mask of a Machine operation
		m.mask = s.Reg(sources[wanted])
		s.apply(dst, fm, m, sources[:wanted]...)
	case wanted - 1:
		s.computeInLowLane(dst, fm, sources[0])
	default:
		s.apply(dst, fm, m, sources...)
	}
}

// computeInLowLane emits a scalar instruction that copies the other lanes from a first source, and so waits for it.
// That source is x itself where it can be, and else zeros, which are ready at once.
func (s selector) computeInLowLane(dst mach.VReg, fm form, x ir.Value) {
	if s.Type(x).IsFloat() {
		s.emit(fm.inst(), def(dst), use(s.Reg(x)), use(s.Reg(x)))
		return
	}
	zero := s.TempIn(vec64)
	s.emit(mach.Inst{Op: ZEROV, Size: 16}, def(zero))
	s.emit(fm.inst(), def(dst), use(zero), s.source(x))
}

// apply emits an instruction on sources in the order of its layout.
func (s selector) apply(dst mach.VReg, fm form, m masking, sources ...ir.Value) {
	r := &rows[fm.op]
	if n := len(sources); r.is(commutes) && s.prefersMemory(fm, sources[n-2], sources[n-1]) {
		sources[n-2], sources[n-1] = sources[n-1], sources[n-2]
	}
	var space [7]arg
	args := append(space[:0], def(dst))
	for i, x := range sources {
		if r.layout[i+1] == rmField {
			args = append(args, s.vectorSource(fm.op, fm.size, x))
		} else {
			args = append(args, use(s.Reg(x)))
		}
	}
	s.emitMasked(fm.inst(), m, args...)
}

// emitMasked is emit for an instruction whose first arg is its result.
func (s selector) emitMasked(in mach.Inst, m masking, args ...arg) {
	if m.mask == 0 {
		s.emit(in, args...)
		return
	}
	in.Form, args = in.Form|masked, append(args, use(m.mask))
	r, makesMask := &rows[in.Op], s.Out.VRegs[args[0].VReg].Class == masks
	switch {
	case makesMask || r.is(blends): // these say themselves what the other lanes get
	case m.rest == 0:
		in.Form |= zeroing
	case r.layout[1] != tiedField:
		// The other lanes keep what the result's register held, so that register must be rest's, which goes last.
		args = append(args, use(m.rest))
		inMemory := slices.ContainsFunc(args, func(a arg) bool { return a.isMem })
		args[0].Tie = uint8(len(args) - either(inMemory, 1, 0))
	}
	s.emit(in, args...)
}

// multiplyAdd returns v as a fused multiply-add, if it may be one.
func (s selector) multiplyAdd(v ir.Value) (mach.MultiplyAdd, bool) {
	if !s.t.has(fma) {
		return mach.MultiplyAdd{}, false
	}
	return s.MultiplyAdd(v, mach.Fusing{PrefersLeft: true, Negated: negatedFloat})
}

// emitMultiplyAdd chooses the order of operands that lets a load fold. Only the last can be in memory, and the first is
// overwritten, so a mask that merges must have the addend there.
func (s selector) emitMultiplyAdd(dst mach.VReg, v ir.Value, fused mach.MultiplyAdd, m masking) {
	ops := either(fused.NegatesAddend, &FMSUB, &FMADD)
	if fused.NegatesProduct {
		ops = either(fused.NegatesAddend, &FNMSUB, &FNMADD)
	}
	fm := form{op: ops[order231].withHalves(s.Type(v)), size: uint8(vectorSize(s.Func, v))}
	x, y := fused.X, fused.Y
	if s.prefersMemory(fm, x, y) {
		x, y = y, x
	}
	if m.rest == 0 && s.prefersMemory(fm, fused.Addend, y) {
		fm.op = ops[order213].withHalves(s.Type(v))
		s.apply(dst, fm, m, x, y, fused.Addend)
	} else {
		s.apply(dst, fm, m, fused.Addend, x, y)
	}
}

// takesMask reports whether the instruction for x can leave the lanes of rest where a mask is clear.
func (s selector) takesMask(x, rest ir.Value) bool {
	if !s.Folds(x, s.Op(x)) || isView(s.At(x)) || hasDirections(s.At(x)) || s.At(x).HasEffect() {
		return false
	}
	if fused, ok := s.multiplyAdd(x); ok {
		return fused.Addend == rest || s.IsZero(rest)
	}
	fm, ok := s.t.formOf(s.Func, x)
	r := &rows[fm.op]
	masksTheseLanes := r.is(maskable) && 8*int(r.lane) == s.Type(x).ElemBits()
	hasMaskAlready := int(fm.sources) >= r.layout.count()
	if !ok || !masksTheseLanes || hasMaskAlready {
		return false
	}
	// One that overwrites its first source keeps the lanes of that.
	return r.layout[1] != tiedField || s.IsZero(rest) || s.beforeBitcasts(s.Arg(x, 0)) == s.beforeBitcasts(rest)
}

func (s selector) beforeBitcasts(v ir.Value) ir.Value {
	for s.Op(v) == ir.Bitcast {
		v = s.Arg(v, 0)
	}
	return v
}

func (s selector) maskingOf(mask, rest ir.Value) masking {
	if s.isZeroOrUndef(rest) {
		return masking{mask: s.Reg(mask)}
	}
	return masking{s.Reg(mask), s.Reg(rest)}
}

func (s selector) isZeroOrUndef(v ir.Value) bool { return s.IsZero(v) || s.Op(v) == ir.Undef }

// selectByMask hands a mask register to the instruction that computes the chosen lanes, where it can.
//
//	mask ? x + y : rest   =>   vpaddd y, x, rest {mask}
func (s selector) selectByMask(v ir.Value) {
	mask, x, rest := s.Args3(v)
	dst, t := s.Result(v), s.Type(v)
	if inverse := s.complemented(mask); inverse != ir.None && !s.IsZero(rest) && !s.takesMask(x, rest) {
		mask, x, rest = inverse, rest, x
	}
	size := uint8(max(16, t.Bytes()))
	switch {
	case s.takesMask(x, rest):
		s.compute(dst, x, s.maskingOf(mask, rest))
	case s.IsZero(rest):
		s.apply(dst, form{op: MOVDQU.of(t), size: size}, masking{mask: s.Reg(mask)}, x)
	default:
		s.apply(dst, form{op: PBLENDM.of(t), size: size}, masking{mask: s.Reg(mask)}, rest, x)
	}
}

// compareLanes emits the comparison v, whose result a mask may limit.
//
//	x & y != 0   =>   vptestm x, y
func (s selector) compareLanes(dst mach.VReg, v ir.Value, m masking) {
	fm, _ := s.t.comparisonOf(s.Func, v)
	p, toMask := s.At(v).Pred(), s.Type(v).IsBool()
	x, y := s.Args2(v)
	switch testsBits := toMask && p.IsEquality() && s.IsZero(y) && !s.FoldsLoad(x); {
	case testsBits:
		fm.op = either(p == ir.EQ, &PTESTNM, &PTESTM).of(s.Type(x))
		if !s.Folds(x, ir.And) {
			s.emitMasked(mach.Inst{Op: fm.op, Size: fm.size}, m, def(dst), use(s.Reg(x)), use(s.Reg(x)))
			return
		}
		x, y = s.Args2(x)
	case !s.prefersMemory(fm, x, y):
	case p.IsFloat() && s.t.hasFloatPredicate(p.Swapped()):
		x, y, fm.imm = y, x, floatPredicates[p.Swapped()]
	case !p.IsFloat() && toMask:
		x, y, fm.imm = y, x, intPredicates[p.Swapped()]
	}
	s.apply(dst, fm, m, x, y)
}

// vectorConstant pads a short vector to a whole register, so that any instruction can read it from the pool.
func (s selector) vectorConstant(dst mach.VReg, v ir.Value) {
	t := s.Type(v)
	size := uint8(max(16, t.Bytes()))
	var space [64]byte
	data := s.AppendBytes(space[:0], v)
	pooled := func(data []byte) address { return address{ref: s.Out.Constant(data, len(data))} }
	switch {
	case t.IsBool() && s.IsZero(v):
		s.emit(mach.Inst{Op: ZEROK, Size: 2}, def(dst))
	case t.IsBool() && s.IsOnes(v):
		s.emit(mach.Inst{Op: ONESK, Size: max(2, maskSize(t))}, def(dst))
	case t.IsBool():
		s.emit(mach.Inst{Op: KMOV, Size: maskSize(t)}, def(dst), at(pooled(data)))
	case s.IsZero(v):
		s.emit(mach.Inst{Op: ZEROV, Size: 16}, def(dst))
	case s.IsOnes(v) && s.t.has(avx512): // the allocator may remake it in a register that pcmpeqd cannot name
		s.emit(mach.Inst{Op: ONESZ, Size: size, Imm: allTrue}, def(dst))
	case s.IsOnes(v) && s.t.offers(ONESV, int(size)):
		s.emit(mach.Inst{Op: ONESV, Size: size}, def(dst))
	case isFloatOrDouble(t) && !t.IsVector():
		s.loadVector(dst, t, pooled(data))
	default:
		s.emit(mach.Inst{Op: MOVUPS, Size: size}, def(dst), at(pooled(space[:size])))
	}
}
