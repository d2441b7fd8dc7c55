package aarch64

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// address is what a load or a store adds up: a base with an offset or an index, or a slot with an offset.
type address struct {
	base, index mach.VReg
	ref         mach.Ref
	disp        int32
	scale       uint8
	kind        uint16 // of the index's extension
}

// addressOf returns the address mode that computes the pointer v for an access of some size.
func (s selector) addressOf(v ir.Value, size uint8) address {
	base, disp := s.PeelOffset(v, func(n int64) bool { return isScaledOffset(n, size) || isShortOffset(n) })
	switch g := s.GlobalOf(base); {
	case s.Op(base) == ir.Alloca && !s.At(base).Has(ir.PerVScale):
		return address{ref: s.slot(base), disp: int32(disp)}
	case g != nil && g.IsDirect() && g.TLS == ir.NotThreadLocal && g.Align >= uint64(size) && disp >= 0 && disp%int64(size) == 0 && !s.InLoop() && s.Uses(base) <= 2:
		a := address{base: s.word(), ref: mach.Ref{Kind: mach.GlobalRef, Index: uint32(g.ID)}, disp: int32(disp)}
		s.Add(mach.Inst{Op: ADRP, Size: 8, Ref: a.ref, Disp: a.disp}, a.base.Def())
		return a
	}
	if start, index, scale := s.SplitIndex(v); disp == 0 && (scale == 1 || scale == int64(size) && size < 16) {
		a := address{base: s.Reg(start), scale: uint8(scale), kind: uxtx}
		if x, kind, ok := s.extensionOf(index); ok && (kind == sxtw || kind == uxtw) {
			index, a.kind = x, kind
		}
		a.index = s.Reg(index)
		return a
	}
	return address{base: s.Reg(base), disp: int32(disp)}
}

func (s selector) baseAt(pointer ir.Value) mach.Operand {
	return mach.Operand{VReg: s.Reg(pointer), Role: mach.Base}
}

// access emits a load or a store of one register.
func (s selector) access(in mach.Inst, data mach.Operand, a address) *mach.Inst {
	operands := []mach.Operand{data, {VReg: a.base, Role: mach.Base}, {VReg: a.index, Role: mach.Index}}
	in.Ref, in.Disp, in.Scale, in.Form = a.ref, a.disp, a.scale, a.kind<<kindShift
	return s.Add(in, operands[:1+min(a.base, 1)+min(a.index, 1)]...)
}

// transferOf returns the load and the store of a held type of fixed size.
func transferOf(t ir.Type) (load, store mach.Inst) {
	if size := uint8(t.Bytes()); classOf(t) != gpr {
		return mach.Inst{Op: LDRF, Size: size}, mach.Inst{Op: STRF, Size: size}
	}
	return mach.Inst{Op: LDR, Size: uint8(t.Bytes())}, mach.Inst{Op: STR, Size: uint8(t.Bytes())}
}

func (s selector) load(dst mach.VReg, t ir.Type, pointer ir.Value) *mach.Inst {
	in, _ := transferOf(t)
	return s.access(in, dst.Def(), s.addressOf(pointer, in.Size))
}

func (s selector) store(a address, t ir.Type, src mach.Operand) *mach.Inst {
	_, in := transferOf(t)
	return s.access(in, src, a)
}

// keepAlone is in Cond of an access that must not become part of a pair.
const keepAlone = 1

func (s selector) selectLoad(v ir.Value) {
	if in := s.At(v); in.Access().Ordering.Synchronizes() {
		s.Add(mach.Inst{Op: LDAR, Size: laneSize(in.Type)}, s.Result(v).Def(), s.baseAt(s.Arg(v, 0)))
	} else if load := s.load(s.Result(v), in.Type, s.Arg(v, 0)); in.Has(ir.Volatile) {
		load.Cond = keepAlone
	}
}

func (s selector) selectStore(v ir.Value) {
	pointer, x := s.Args2(v)
	t := s.Type(x)
	var data mach.Operand
	switch ordered := s.At(v).Access().Ordering.Synchronizes(); {
	case s.Op(x) == ir.Undef && !ordered:
		return
	case s.IsZero(x) && t.Bytes() <= 8:
		t, data = ir.Int(8*t.Bytes()), zr.Use()
	case t == ir.I1:
		data = s.zeroExtended(x).Use()
	case s.Folds(x, ir.Bitcast) && !ordered && t.IsInt() && s.Type(s.Arg(x, 0)).IsFloat():
		t, data = s.Type(s.Arg(x, 0)), s.Use(s.Arg(x, 0))
	case s.Folds(x, ir.ExtractLane) && !ordered && s.laneOf(x) == 0:
		t, data = ir.Vector(t.Bytes(), ir.I8), s.Use(s.Arg(x, 0))
	case s.Folds(x, ir.ExtractLane) && !ordered && s.isBare(pointer):
		s.Add(mach.Inst{Op: ST1, Size: laneSize(t), Imm: s.laneOf(x)}, s.Use(s.Arg(x, 0)), s.baseAt(pointer))
		return
	default:
		data = s.Use(x)
	}
	if s.At(v).Access().Ordering.Synchronizes() {
		s.Add(mach.Inst{Op: STLR, Size: laneSize(t)}, data, s.baseAt(pointer))
	} else if store := s.store(s.addressOf(pointer, uint8(t.Bytes())), t, data); s.At(v).Has(ir.Volatile) {
		store.Cond = keepAlone
	}
}

// isBare reports whether a pointer is in a register anyway, so an instruction without address modes loses nothing.
func (s selector) isBare(pointer ir.Value) bool {
	return s.Op(pointer) != ir.PtrAdd && s.Op(pointer) != ir.Add && s.Op(pointer) != ir.Alloca || s.IsNeeded(pointer)
}

// selectAtomic makes every update sequentially consistent.
func (s selector) selectAtomic(v ir.Value) {
	x, old := s.Arg(v, 1), s.word()
	in, base := mach.Inst{Size: laneSize(s.Type(x))}, s.baseAt(s.Arg(v, 0))
	if s.Type(v) != ir.Void {
		s.Alias(v, old)
	}
	if s.Op(v) == ir.CmpXchg {
		if in.Op = CMPXCHG; s.t.Has(lse) {
			in.Op = CASAL
			s.Add(in, old.Def(), s.Use(x), s.Use(s.Arg(v, 2)), base)
		} else {
			s.Add(in, old.Early(), s.widened(x, false).Use(), s.Use(s.Arg(v, 2)), base)
		}
		return
	}
	update, operand := s.At(v).Access().Update, s.Reg(x)
	switch update {
	case ir.UpdateSub:
		update, operand = ir.UpdateAdd, s.Put(SUB, wordSize(s.Type(x)), 0, s.word(), zr.Use(), operand.Use())
	case ir.UpdateAnd:
		operand = s.Put(ORN, wordSize(s.Type(x)), 0, s.word(), zr.Use(), operand.Use())
	}
	in.Op = updates[update]
	s.Add(in, operand.Use(), old.Def(), base)
}

// slot returns the frame slot of an Alloca.
func (s selector) slot(alloca ir.Value) mach.Ref {
	if s.At(alloca).Align() > stackAlign {
		s.Out.Frame.Realigned = true
	}
	return s.Slot(alloca)
}

func (s selector) addressTo(dst mach.VReg, ref mach.Ref) mach.VReg {
	s.Add(mach.Inst{Op: ADDRESS, Ref: ref}, dst.Def())
	return dst
}

// selectThreadLocal uses the sequences of the ELF TLS ABI, which linkers recognize and relax, or Darwin's call.
func (s selector) selectThreadLocal(v ir.Value) {
	g, dst := s.GlobalOf(s.Arg(v, 0)), s.Result(v)
	if g == nil || g.TLS == ir.NotThreadLocal {
		s.Alias(v, s.Reg(s.Arg(v, 0)))
		return
	}
	via := func(way uint8) mach.Ref { return mach.Ref{Kind: mach.GlobalRef, Via: way, Index: uint32(g.ID)} }
	call := func(way uint8, dst mach.VReg) mach.VReg {
		s.Out.Frame.HasCalls = true
		s.Add(mach.Inst{Op: TLSADDRESS, Traits: mach.Calls, Ref: via(way), Clobbers: &aapcs.Clobbers}, dst.Def().In(x0))
		return dst
	}
	offset := s.word()
	switch {
	case s.t.darwin:
		call(viaTLV, dst)
	case g.TLS == ir.LocalExec:
		s.Add(mach.Inst{Op: ADDLOW, Size: 8, Ref: via(viaTPRelHigh)}, offset.Def(), s.Put(THREAD, 8, 0, s.word()).Use())
		s.Add(mach.Inst{Op: ADDLOW, Size: 8, Ref: via(viaTPRelLow)}, dst.Def(), offset.Use())
	case g.TLS == ir.InitialExec:
		s.Put(ADD, 8, 0, dst, s.addressTo(offset, via(viaGOTTPRel)).Use(), s.Put(THREAD, 8, 0, s.word()).Use())
	default:
		s.Put(ADD, 8, 0, dst, call(viaTLSDesc, offset).Use(), s.Put(THREAD, 8, 0, s.word()).Use())
	}
}
