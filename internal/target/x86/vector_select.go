package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// masking is a mask register, and what fills the lanes that it leaves out: a register, or with none zeros.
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
		switch op := mach.Opcode(in.Aux); {
		case op == viewOp:
			s.Alias(v, s.Reg(s.Arg(v, 0)))
		case isLegacyBlend(op):
			x, y, mask := s.Args3(v)
			s.emit(mach.Inst{Op: op, Size: 16}, def(s.Result(v)), use(s.Reg(x)), use(s.Reg(y)), operand(s.Reg(mask).Use().In(xmm0)))
		default:
			s.compute(s.Result(v), v, masking{})
		}
	default:
		if in.Type.IsBool() {
			s.selectMaskLogic(v)
		} else if !s.selectLogic(v) {
			s.compute(s.Result(v), v, masking{})
		}
	}
}

func isLegacyBlend(op mach.Opcode) bool { return op != 0 && slices.Contains(BLENDV0[:], op) }

// bitsOf looks through the changes of type that only one user sees.
func (s selector) bitsOf(v ir.Value) ir.Value {
	for s.Folds(v, ir.Bitcast) && s.t.ClassOf(s.Type(s.Arg(v, 0))) == s.t.ClassOf(s.Type(v)) || s.Folds(v, ir.Machine) && mach.Opcode(s.At(v).Aux) == viewOp {
		v = s.Arg(v, 0)
	}
	return v
}

// foldedLoad returns the load that an instruction may do itself to get v, or None, and whether it broadcasts it.
func (s selector) foldedLoad(op mach.Opcode, size uint8, v ir.Value) (load ir.Value, form uint16) {
	r, v := &rows[op], s.bitsOf(v)
	bytes := r.rmBytes(size)
	switch {
	case r.is(regOnly | stores):
	case s.FoldsLoad(v):
		if s.Type(v).Bytes() >= bytes && (bytes < 16 || !s.t.isLegacy(r) || s.At(v).Align() >= 16) {
			return v, 0
		}
	case s.Folds(v, ir.Splat) && r.is(broadcasts) && s.t.has(avx512) && s.FoldsLoad(s.Arg(v, 0)) && s.Type(v).ElemBits() == 8*int(r.lane):
		return s.Arg(v, 0), broadcast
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
	rank := func(v ir.Value) int {
		if load, _ := s.foldedLoad(fm.op, fm.size, v); load != ir.None {
			return 2
		}
		return int(bit(s.Op(v).IsConst(), 0))
	}
	return rank(x) > rank(y)
}

// compute emits the instruction that v is.
func (s selector) compute(dst mach.VReg, v ir.Value, m masking) {
	if s.fuse(dst, v, m) {
		return
	}
	fm, _ := s.t.formOf(s.Func, v)
	var space [5]ir.Value
	sources, r := append(space[:0], s.Args(v)[:fm.sources]...), &rows[fm.op]
	if n := len(sources); n == r.layout.count() { // the mask of a Machine operation
		sources, m.mask = sources[:n-1], s.Reg(sources[n-1])
	} else if n == r.layout.count()-2 {
		s.computeInLowLane(dst, fm, sources[0])
		return
	}
	s.apply(dst, fm, m, sources...)
}

// computeInLowLane emits a scalar instruction that keeps the other lanes of a source, and so would wait for it.
func (s selector) computeInLowLane(dst mach.VReg, fm form, x ir.Value) {
	in := mach.Inst{Op: fm.op, Size: fm.size, Imm: int64(fm.imm)}
	if s.Type(x).IsFloat() {
		s.emit(in, def(dst), use(s.Reg(x)), use(s.Reg(x)))
		return
	}
	zero := s.TempIn(vec64)
	s.emit(mach.Inst{Op: ZEROV, Size: 16}, def(zero))
	s.emit(in, def(dst), use(zero), s.source(x))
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
	s.emitMasked(mach.Inst{Op: fm.op, Size: fm.size, Imm: int64(fm.imm)}, m, args...)
}

// emitMasked is emit for an instruction whose first arg is its result.
func (s selector) emitMasked(in mach.Inst, m masking, args ...arg) {
	if m.mask == 0 {
		s.emit(in, args...)
		return
	}
	in.Form, args = in.Form|masked, append(args, use(m.mask))
	switch {
	case s.Out.VRegs[args[0].VReg].Class == masks || rows[in.Op].is(blends):
	case m.rest == 0:
		in.Form |= zeroing
	case rows[in.Op].layout[1] != tiedField:
		args = append(args, use(m.rest))
		args[0].Tie = uint8(len(args)) - bit(slices.ContainsFunc(args, func(a arg) bool { return a.isMem }), 0)
	}
	s.emit(in, args...)
}

// fusedOf returns v as a fused multiply-add, if it may be one.
func (s selector) fusedOf(v ir.Value) (mach.MultiplyAdd, bool) {
	if !s.t.has(fma) {
		return mach.MultiplyAdd{}, false
	}
	return s.MultiplyAdd(v, mach.Fusing{PrefersLeft: true, Negated: negatedFloat})
}

// fuse emits v as a fused multiply-add, and reports whether it is one. A mask that merges must keep the addend.
func (s selector) fuse(dst mach.VReg, v ir.Value, m masking) bool {
	fu, ok := s.fusedOf(v)
	if !ok {
		return false
	}
	const order213, order231 = 1, 2
	ops := [...]*fusedOps{&FMADD, &FMSUB, &FNMADD, &FNMSUB}[bit(fu.NegatesProduct, 1)|bit(fu.NegatesAddend, 0)]
	fm := form{op: ops[order231].of(s.Type(v)), size: uint8(vectorSize(s.Func, v))}
	if s.prefersMemory(fm, fu.X, fu.Y) {
		fu.X, fu.Y = fu.Y, fu.X
	}
	if m.rest == 0 && s.prefersMemory(fm, fu.Addend, fu.Y) {
		fm.op = ops[order213].of(s.Type(v))
		s.apply(dst, fm, m, fu.X, fu.Y, fu.Addend)
	} else {
		s.apply(dst, fm, m, fu.Addend, fu.X, fu.Y)
	}
	return true
}

// takesMask reports whether the instruction for x can leave the lanes of rest where a mask is clear.
func (s selector) takesMask(x, rest ir.Value) bool {
	if !s.Folds(x, s.Op(x)) || s.Op(x) == ir.Machine && mach.Opcode(s.At(x).Aux) == viewOp {
		return false
	}
	if fu, ok := s.fusedOf(x); ok {
		return fu.Addend == rest || s.IsZero(rest)
	}
	fm, ok := s.t.formOf(s.Func, x)
	r := &rows[fm.op]
	return ok && r.is(maskable) && 8*int(r.lane) == s.Type(x).ElemBits() && int(fm.sources) < r.layout.count() &&
		(r.layout[1] != tiedField || s.IsZero(rest))
}

func (s selector) maskingOf(mask, rest ir.Value) masking {
	if s.IsZero(rest) || s.Op(rest) == ir.Undef {
		return masking{mask: s.Reg(mask)}
	}
	return masking{s.Reg(mask), s.Reg(rest)}
}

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
func (s selector) compareLanes(dst mach.VReg, v ir.Value, m masking) {
	fm, _ := s.t.comparisonOf(s.Func, v)
	p := s.At(v).Pred()
	x, y := s.Args2(v)
	switch toMask := s.Type(v).IsBool(); {
	case toMask && p.IsEquality() && s.IsZero(y) && !s.FoldsLoad(x):
		fm.op = [...]*laneOps{&PTESTM, &PTESTNM}[bit(p == ir.EQ, 0)].of(s.Type(x))
		if s.Folds(x, ir.And) {
			x, y = s.Args2(x)
		} else {
			s.emitMasked(mach.Inst{Op: fm.op, Size: fm.size}, m, def(dst), use(s.Reg(x)), use(s.Reg(x)))
			return
		}
	case !s.prefersMemory(fm, x, y):
	case p.IsFloat() && s.t.hasFloatPredicate(p.Swapped()):
		x, y, fm.imm = y, x, floatPredicates[p.Swapped()]
	case !p.IsFloat() && toMask:
		x, y, fm.imm = y, x, intPredicates[p.Swapped()]
	}
	s.apply(dst, fm, m, x, y)
}

func (s selector) selectMaskLogic(v ir.Value) {
	op, dst, size := s.Op(v), s.Result(v), maskSize(s.Type(v))
	if op == ir.Trunc {
		x := s.Arg(v, 0)
		s.emit(mach.Inst{Op: PMOV2M.of(s.Type(x)), Size: uint8(vectorSize(s.Func, v))}, def(dst), use(s.Reg(x)))
		return
	}
	x, y := s.Args2(v)
	if op == ir.Xor && s.IsOnes(y) {
		s.emit(mach.Inst{Op: KNOT, Size: size}, def(dst), use(s.Reg(x)))
		return
	}
	for i := 0; i < 2 && op == ir.And; i++ {
		if inverse := s.complemented(x); inverse != ir.None {
			s.emit(mach.Inst{Op: KANDN, Size: size}, def(dst), use(s.Reg(inverse)), use(s.Reg(y)))
			return
		}
		if s.Folds(y, ir.ICmp) || s.Folds(y, ir.FCmp) {
			s.compareLanes(dst, y, masking{mask: s.Reg(x)})
			return
		}
		x, y = y, x
	}
	s.emit(mach.Inst{Op: maskRows[op], Size: size}, def(dst), use(s.Reg(x)), use(s.Reg(y)))
}

// truth is a bitwise function of up to three values.
type truth struct {
	inputs [3]ir.Value
	steps  int
}

// truthColumns are the truth tables of the three inputs themselves.
var truthColumns = [3]uint8{0xF0, 0xCC, 0xAA}

// tableOf returns the truth table of v, and reports whether three inputs suffice.
func (s selector) tableOf(tr *truth, v ir.Value, depth int) (uint8, bool) {
	const maxDepth = 3
	if s.IsOnes(v) {
		return 0xFF, true
	}
	inner := s.bitsOf(v)
	if op := s.Op(inner); floatLogic[op] != nil && s.Type(inner).IsVector() && (depth == 0 || depth <= maxDepth && s.Folds(inner, op)) {
		for _, expand := range [...][2]int{{1, 1}, {1, maxDepth + 1}, {maxDepth + 1, 1}, {maxDepth + 1, maxDepth + 1}} {
			tried := *tr
			x, okX := s.tableOf(&tried, s.Arg(inner, 0), depth+expand[0])
			if y, okY := s.tableOf(&tried, s.Arg(inner, 1), depth+expand[1]); okX && okY {
				*tr = tried
				tr.steps++
				return [...]uint8{ir.And: x & y, ir.Or: x | y, ir.Xor: x ^ y}[op], true
			}
		}
	}
	for i := range tr.inputs {
		if tr.inputs[i] == ir.None || tr.inputs[i] == v {
			tr.inputs[i] = v
			return truthColumns[i], true
		}
	}
	return 0, false
}

// selectLogic selects several bitwise operations as one instruction, and reports whether v is such.
func (s selector) selectLogic(v ir.Value) bool {
	if floatLogic[s.Op(v)] == nil {
		return false
	}
	dst, t := s.Result(v), s.Type(v)
	fm := form{op: PANDN.of(t), size: uint8(vectorSize(s.Func, v))}
	if !s.t.offers(fm.op, int(fm.size)) {
		fm.op = ANDNP.ps
	}
	var tr truth
	if s.t.has(avx512) {
		if table, _ := s.tableOf(&tr, v, 0); tr.inputs[2] != ir.None {
			fm.op, fm.imm = PTERNLOG.at(max(4, t.ElemBits()/8)), table
			for i := range 2 {
				if s.prefersMemory(fm, tr.inputs[i], tr.inputs[2]) {
					tr.inputs[i], tr.inputs[2], fm.imm = tr.inputs[2], tr.inputs[i], swapTruthInputs(fm.imm, 2-i, 0)
				}
			}
			s.apply(dst, fm, masking{}, tr.inputs[:]...)
			return true
		}
	}
	x, y := s.Args2(v)
	for i := 0; i < 2 && s.Op(v) == ir.And; i++ {
		if inverse := s.bitsOf(x); s.Op(inverse) == ir.Xor && s.IsOnes(s.Arg(inverse, 1)) && s.IsNear(inverse) {
			s.apply(dst, fm, masking{}, s.Arg(inverse, 0), y)
			return true
		}
		x, y = y, x
	}
	return false
}

// vectorConstant pads a short vector to a whole register, so that any instruction can read it from the pool.
func (s selector) vectorConstant(dst mach.VReg, v ir.Value) {
	t := s.Type(v)
	size := uint8(max(16, t.Bytes()))
	var space [64]byte
	switch data := s.AppendBytes(space[:0], v); {
	case t.IsBool() && s.IsZero(v):
		s.emit(mach.Inst{Op: ZEROK, Size: 2}, def(dst))
	case t.IsBool() && s.IsOnes(v):
		s.emit(mach.Inst{Op: ONESK, Size: max(2, maskSize(t))}, def(dst))
	case t.IsBool():
		s.emit(mach.Inst{Op: KMOV, Size: maskSize(t)}, def(dst), at(address{ref: s.Out.Constant(data, len(data))}))
	case s.IsZero(v):
		s.emit(mach.Inst{Op: ZEROV, Size: 16}, def(dst))
	case s.IsOnes(v) && s.t.has(avx512): // the allocator may remake it in a register that pcmpeqd cannot name
		s.emit(mach.Inst{Op: ONESZ, Size: size, Imm: 0xFF}, def(dst))
	case s.IsOnes(v) && s.t.offers(ONESV, int(size)):
		s.emit(mach.Inst{Op: ONESV, Size: size}, def(dst))
	case isReal(t) && !t.IsVector():
		s.loadVector(dst, t, address{ref: s.Out.Constant(data, len(data))})
	default:
		s.emit(mach.Inst{Op: MOVUPS, Size: size}, def(dst), at(address{ref: s.Out.Constant(space[:size], int(size))}))
	}
}
