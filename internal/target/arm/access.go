package arm

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
	"github.com/weft/weft/internal/target/neon"
)

// address is what a load or a store adds up: a base with an offset or an index, or a slot with an offset.
type address struct {
	base, index mach.VReg
	ref         mach.Ref
	disp        int32
	scale       uint8
}

// addressOf returns the address of a mode that computes the pointer v.
func (s selector) addressOf(v ir.Value, m mode) address {
	base, disp := s.PeelOffset(v, m.fits)
	if s.Op(base) == ir.Alloca && m != bareMode {
		return address{ref: s.slot(base), disp: int32(disp)}
	}
	if start, index, scale := s.SplitIndex(v); disp == 0 && ir.IsPow2(scale) && scale <= m.maxScale {
		return address{base: s.Reg(start), index: s.Reg(index), scale: uint8(scale)}
	}
	return address{base: s.Reg(base), disp: int32(disp)}
}

func (s selector) baseAt(pointer ir.Value) mach.Operand {
	return mach.Operand{VReg: s.Reg(pointer), Role: mach.Base}
}

// access emits a load or a store of one register.
func (s selector) access(op mach.Opcode, size uint8, data mach.Operand, a address) {
	operands := []mach.Operand{data, {VReg: a.base, Role: mach.Base}, {VReg: a.index, Role: mach.Index}}
	in := mach.Inst{Op: op, Size: min(size, 8), Form: uint16(bit(size > 8, 0)), Ref: a.ref, Disp: a.disp, Scale: a.scale}
	if op == VLD1 || op == VST1 {
		in.Size = 4
	}
	s.Add(in, operands[:1+min(a.base, 1)+min(a.index, 1)]...)
}

// modeOf returns what the address of a load or a store can add up.
func modeOf(op mach.Opcode) mode {
	switch op {
	case LDR, STR, LDRB, STRB:
		return wordMode
	case LDRH, STRH, LDRSB, LDRSH:
		return halfMode
	case VLDR, VSTR:
		return floatMode
	}
	return bareMode
}

// transferOf returns the load and the store of a held type, at an alignment.
func transferOf(t ir.Type, align int) (load, store mach.Opcode) {
	switch size := t.Bytes(); {
	case classOf(t) == gpr:
		return [...]mach.Opcode{LDRB, LDRH, LDR}[size/2], [...]mach.Opcode{STRB, STRH, STR}[size/2]
	case t.IsVector() && size < 8:
		return LOADALL, STORELANE
	case size > 8 || align < 4:
		return VLD1, VST1
	}
	return VLDR, VSTR
}

func (s selector) barrier(needed bool) {
	if needed {
		s.Add(mach.Inst{Op: DMB, Size: 4})
	}
}

func (s selector) selectLoad(v ir.Value) {
	in := s.At(v)
	load, _ := transferOf(in.Type, in.Align())
	s.access(load, uint8(in.Type.Bytes()), s.Result(v).Def(), s.addressOf(s.Arg(v, 0), modeOf(load)))
	s.barrier(in.Access().Ordering.Synchronizes())
}

func (s selector) selectStore(v ir.Value) {
	pointer, x := s.Args2(v)
	t, ordered := s.Type(x), s.At(v).Access().Ordering.Synchronizes()
	_, store := transferOf(t, s.At(v).Align())
	s.barrier(ordered)
	switch {
	case s.Op(x) == ir.Undef:
	case t == ir.I1:
		s.access(store, 1, s.widened(x, false).Use(), s.addressOf(pointer, wordMode))
	case s.Folds(x, ir.ExtractLane) && t.Bytes() < 8:
		s.Add(mach.Inst{Op: STORELANE, Size: laneSize(t), Imm: s.ConstantLane(x)}, s.Use(s.Arg(x, 0)), s.baseAt(pointer))
	default:
		s.access(store, uint8(t.Bytes()), s.Use(x), s.addressOf(pointer, modeOf(store)))
	}
	s.barrier(ordered)
}

func isAtomic(in *ir.Inst) bool { return in.Access().Ordering != ir.NotAtomic }

// pairScratch is what the exclusive accesses of 8 bytes work in.
var pairScratch = mach.SetOf(mach.Range(r0, 4)...)

// selectAccess makes every exchange, and every atomic access of 8 bytes, sequentially consistent.
func (s selector) selectAccess(v ir.Value) {
	op, args := s.Op(v), s.Args(v)
	switch wide := isAtomic(s.At(v)) && s.DataType(v) == ir.Double; {
	case wide:
		operands := []mach.Operand{s.Temp(ir.Double).Early()}
		if op != ir.Store {
			operands[0] = s.Result(v).Early()
		}
		for _, arg := range args[1:] {
			operands = append(operands, s.Use(arg))
		}
		s.barrier(true)
		s.Add(mach.Inst{Op: ATOMIC64, Clobbers: &pairScratch}, append(operands, s.baseAt(args[0]))...)
		s.barrier(true)
	case op == ir.Load:
		s.selectLoad(v)
	case op == ir.Store:
		s.selectStore(v)
	default:
		s.barrier(true)
		s.Add(mach.Inst{Op: CMPXCHG, Size: laneSize(s.Type(v))}, s.Result(v).Early(), s.widened(args[1], false).Use(), s.Use(args[2]), s.baseAt(args[0]))
		s.barrier(true)
	}
}

// slot returns the frame slot of an Alloca.
func (s selector) slot(alloca ir.Value) mach.Ref {
	if s.At(alloca).Align() > stackAlign {
		s.Out.Frame.Realigned = true
		s.Out.Frame.Reserved.Add(fp)
	}
	return s.Slot(alloca)
}

func (s selector) addressTo(dst mach.VReg, ref mach.Ref) mach.VReg {
	s.Add(mach.Inst{Op: ADDRESS, Ref: ref}, dst.Def())
	return dst
}

func (s selector) selectThreadLocal(v ir.Value) {
	g := s.GlobalOf(s.Arg(v, 0))
	if g == nil || g.TLS == ir.NotThreadLocal {
		s.Alias(v, s.Reg(s.Arg(v, 0)))
		return
	}
	via := func(way uint8) mach.Operand {
		return s.addressTo(s.word(), mach.Ref{Kind: mach.GlobalRef, Via: way, Index: uint32(g.ID)}).Use()
	}
	switch dst := s.Result(v); g.TLS {
	case ir.LocalExec:
		s.Put(ADD.register, 4, 0, dst, via(viaTLSLocal), s.Put(THREAD, 4, 0, s.word()).Use())
	case ir.InitialExec:
		s.Put(ADD.register, 4, 0, dst, via(viaTLSInitial), s.Put(THREAD, 4, 0, s.word()).Use())
	default:
		s.Out.Frame.HasCalls = true
		lookup, _ := s.SymbolRef(s.Extern(ir.I32, "__tls_get_addr"))
		s.Add(mach.Inst{Op: BL, Size: 4, Traits: mach.Calls, Ref: lookup, Clobbers: &aapcs.Clobbers}, dst.Def().In(r0), via(viaTLSDynamic).In(r0))
	}
}

// Materialize emits code that puts a constant, or the address of an Alloca, in dst.
func (t *Target) Materialize(selection *mach.Selection, dst mach.VReg, v ir.Value) {
	s, in := t.selector(selection), selection.At(v)
	code, isSmall := fixed.SmallFloatCode(in.Aux, in.Type.Bytes())
	switch {
	case in.Op == ir.Alloca:
		s.addressTo(dst, s.slot(v))
	case in.Op == ir.Symbol || in.Op == ir.Extern:
		ref, direct := s.AddressRef(v)
		if !direct {
			ref.Via = viaGOT
		}
		s.addressTo(dst, ref)
	case isReal(in.Type) && isSmall:
		s.Put(VMOVIMM, laneSize(in.Type), int64(code), dst)
	case classOf(in.Type) <= single:
		s.Put(CONSTANT, 4, int64(in.Aux), dst)
	default:
		s.vectorConstant(dst, v)
	}
}

func (s selector) vectorConstant(dst mach.VReg, v ir.Value) {
	var space [16]byte
	data := s.AppendBytes(space[:0], v)
	form := uint16(bit(len(data) > 8, 0))
	if splat, ok := neon.SplatOf(data); ok {
		s.Add(mach.Inst{Op: splatRows[splat.Kind], Size: splat.Size, Form: form, Imm: splat.Imm, Scale: splat.Shift}, dst.Def())
		return
	}
	s.Add(mach.Inst{Op: LOADCONST, Size: 4, Form: form, Ref: s.Out.Constant(space[:max(8, len(data))], 8)}, dst.Def())
}

// Shares reports whether a constant is worth keeping in a register between its uses.
func (t *Target) Shares(*ir.Func, ir.Value) bool { return true }
