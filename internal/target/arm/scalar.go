package arm

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

func isReal(t ir.Type) bool { return t == ir.Float || t == ir.Double }

func (t *Target) selectsScalar(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	ty, from := in.Type, in.Type
	if args := f.Args(v); len(args) > 0 {
		from = f.Type(args[0])
	}
	switch in.Op {
	case ir.And, ir.Or, ir.Xor, ir.Trunc, ir.ZExt, ir.SExt, ir.Bitcast, ir.CmpXchg, ir.Prefetch, ir.Select:
		return true
	case ir.Load, ir.Store:
		data := f.DataType(v)
		return data.IsInt() || data == ir.Double && isAtomic(in) || isReal(data) && in.Align() >= 4
	case ir.PtrAdd:
		return ir.IsPow2(in.Aux) && in.Aux < 1<<32 && f.Op(f.Arg(v, 1)) != ir.Const || in.Aux == 1
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.LShr, ir.AShr, ir.ICmp:
		return from != ir.I1
	case ir.Cttz, ir.Abs, ir.UMulHi, ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow:
		return from == ir.I32
	case ir.FShl, ir.FShr:
		return ty == ir.I32 && f.Arg(v, 0) == f.Arg(v, 1)
	case ir.FCmp:
		_, direct := fixed.FloatCondition(in.Pred())
		return isReal(from) && direct
	}
	if op := wordRows[in.Op]; op != 0 {
		return ty == ir.I32 && t.Takes(op, 4, false)
	} else if op := floatRows[in.Op]; op != 0 {
		return (isReal(ty) || ty == ir.I32) && (isReal(from) || from == ir.I32) && t.Has(table.Row(op).Needs)
	}
	return mach.IsControl(f, v, stackAlign)
}

// asStored returns the type in which a float is accessed where vldr and vstr cannot.
func asStored(t ir.Type) ir.Type {
	if t == ir.Double {
		return ir.Vector(2, ir.I32)
	}
	return t.AsInt()
}

func (t *Target) lowerScalar(b *ir.Builder, v ir.Value) ir.Value {
	in, args := *b.At(v), b.Args(v)
	switch ty := in.Type; {
	case (in.Op == ir.URem || in.Op == ir.SRem) && ty == ir.I32 && t.Has(divides):
		return fixed.Remainder(b, v)
	case in.Op == ir.FCmp && isReal(b.Type(args[0])):
		return fixed.CompareTwice(b, v)
	case in.Op == ir.Load:
		return b.Bitcast(ty, b.Like(v, asStored(ty), args[0]))
	case in.Op == ir.Store:
		return b.Like(v, ir.Void, args[0], b.Bitcast(asStored(b.Type(args[1])), args[1]))
	case in.Op == ir.VaArg:
		size := int64(max(4, ty.Bytes()))
		align := min(size, stackAlign)
		place := b.ApplyInt(ir.And, b.ApplyInt(ir.Add, b.Load(ir.I32, args[0], 4), align-1), -align)
		b.Store(args[0], b.ApplyInt(ir.Add, place, size), 4)
		return b.Load(ty, place, 4)
	}
	return ir.None
}

func (s selector) selectScalar(v ir.Value) {
	switch in := s.At(v); in.Op {
	case ir.Add, ir.PtrAdd, ir.Sub:
		s.selectSum(v)
	case ir.And, ir.Or, ir.Xor:
		s.selectLogic(v)
	case ir.Mul:
		s.selectMultiply(v)
	case ir.Shl, ir.LShr, ir.AShr:
		s.selectShift(v)
	case ir.FShl, ir.FShr:
		s.selectRotate(v)
	case ir.UMulHi:
		s.Add(mach.Inst{Op: UMULL, Size: 4}, s.word().Def(), s.Result(v).Def(), s.Use(s.Arg(v, 0)), s.Use(s.Arg(v, 1)))
	case ir.Cttz:
		s.Put(wordRows[ir.Ctlz], 4, 0, s.Result(v), s.Put(wordRows[ir.BitReverse], 4, 0, s.word(), s.Use(s.Arg(v, 0))).Use())
	case ir.Abs:
		x := s.Use(s.Arg(v, 0))
		s.Add(shifted(SUB, asr, 31), s.Result(v).Def(), s.flipped(x).Use(), x)
	case ir.ICmp, ir.FCmp, ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow:
		zero := s.Put(CONSTANT, 4, 0, s.word())
		s.Add(mach.Inst{Op: MOVIF.immediate, Size: 4, Cond: s.compare(v), Imm: 1}, s.Result(v).Def(), zero.Use())
	case ir.Select:
		s.selectChoice(v)
	case ir.Trunc:
		s.Alias(v, s.Reg(s.Arg(v, 0)))
	case ir.ZExt, ir.SExt:
		s.Alias(v, s.widened(s.Arg(v, 0), in.Op == ir.SExt))
	case ir.Bitcast:
		s.selectBitcast(v)
	case ir.Load, ir.Store, ir.CmpXchg:
		s.selectAccess(v)
	default:
		if wordRows[in.Op] != 0 {
			s.AddOn(mach.Inst{Op: wordRows[in.Op], Size: 4}, s.Result(v), s.Args(v)...)
		} else if floatRows[in.Op] != 0 {
			s.selectFloat(v)
		} else {
			s.selectControl(v)
		}
	}
}

func (s selector) selectFloat(v ir.Value) {
	t, x := s.Type(v), s.Arg(v, 0)
	switch in := (mach.Inst{Op: floatRows[s.Op(v)], Size: laneSize(t)}); {
	case s.Op(v) == ir.FMA:
		s.AddOn(in, s.Result(v), s.Arg(v, 2), x, s.Arg(v, 1))
	case s.Type(x).IsInt():
		s.Add(in, s.Result(v).Def(), s.Put(VMOVIN, 4, 0, s.TempIn(single), s.Use(x)).Use())
	case t.IsInt():
		s.Put(VMOVOUT, 4, 0, s.Result(v), s.Put(in.Op, laneSize(s.Type(x)), 0, s.TempIn(single), s.Use(x)).Use())
	default:
		s.AddOn(in, s.Result(v), s.Args(v)...)
	}
}

// selectControl selects what concerns the flow of control and the stack.
func (s selector) selectControl(v ir.Value) {
	switch in := s.At(v); in.Op {
	case ir.CondBr:
		s.Add(mach.Inst{Op: BCOND, Size: 4, Traits: mach.Branches, Cond: s.condition(s.Arg(v, 0))})
	case ir.JumpTable:
		start, distance := s.addressTo(s.word(), s.NewTable(v)), s.word()
		s.access(LDR, 4, distance.Def(), address{base: start, index: s.widened(s.Arg(v, 0), false), scale: 4})
		s.Add(mach.Inst{Op: BX, Size: 4}, s.Put(ADD.register, 4, 0, s.word(), start.Use(), distance.Use()).Use())
	case ir.IndirectBr:
		s.Add(mach.Inst{Op: BX, Size: 4}, s.Use(s.Arg(v, 0)))
	case ir.BlockAddress:
		s.addressTo(s.Result(v), mach.Ref{Kind: mach.BlockRef, Index: uint32(in.Aux)})
	case ir.Call:
		s.selectCall(v)
	case ir.Invoke, ir.LandingPad, ir.TypeID:
		ir.Refuse(in.Pos, "exceptions are not supported on ARMv7")
	case ir.Ret:
		s.selectReturn(v)
	case ir.VaStart:
		s.selectVaStart(v)
	case ir.ThreadLocal:
		s.selectThreadLocal(v)
	case ir.Trap, ir.Unreachable:
		s.Add(mach.Inst{Op: UDF, Size: 4})
	case ir.DebugTrap:
		s.Add(mach.Inst{Op: BKPT, Size: 4})
	case ir.Prefetch:
		s.Add(mach.Inst{Op: PLD, Size: 4}, s.baseAt(s.Arg(v, 0)))
	case ir.Fence:
		s.barrier(in.Access().Scope != ir.SingleThread)
	case ir.Alloca:
	default:
		s.selectStack(v)
	}
}

func (s selector) selectStack(v ir.Value) {
	frame, op := &s.Out.Frame, s.Op(v)
	if frame.Reserved.Add(fp); op != ir.FrameAddress && op != ir.ReturnAddress {
		frame.Dynamic = true
		frame.Reserved.Add(base)
	}
	switch op {
	case ir.FrameAddress:
		s.Put(MOV.register, 4, 0, s.Result(v), fp.Use())
	case ir.ReturnAddress:
		s.Add(mach.Inst{Op: LDR, Size: 4, Disp: 4}, s.Result(v).Def(), baseIn(fp))
	case ir.StackSave:
		s.Put(MOV.register, 4, 0, s.Result(v), sp.Use())
	case ir.StackRestore:
		s.Add(mach.Inst{Op: MOV.register, Size: 4}, sp.Def(), s.Use(s.Arg(v, 0)))
	case ir.DynAlloca:
		s.Put(GROWSTACK, 4, 0, s.Result(v), s.Put(SUB.register, 4, 0, s.word(), sp.Use(), s.Use(s.Arg(v, 0))).Use())
	}
}
