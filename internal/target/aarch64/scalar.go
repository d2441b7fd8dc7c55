package aarch64

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

func isReal(t ir.Type) bool { return t == ir.Float || t == ir.Double }

func isWord(t ir.Type) bool { return t == ir.I32 || t == ir.I64 }

func (t *Target) selectsScalar(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	ty, from := in.Type, in.Type
	if args := f.Args(v); len(args) > 0 {
		from = f.Type(args[0])
	}
	switch in.Op {
	case ir.And, ir.Or, ir.Xor, ir.Trunc, ir.ZExt, ir.SExt, ir.Bitcast, ir.CmpXchg, ir.Prefetch:
		return true
	case ir.Load, ir.Store:
		return !in.Access().Ordering.Synchronizes() || f.DataType(v).IsInt()
	case ir.Select:
		return ty != ir.FP128
	case ir.VScale:
		return ty == ir.I64 && t.Has(sve)
	case ir.PtrAdd:
		return ir.IsPow2(in.Aux) && f.Op(f.Arg(v, 1)) != ir.Const || in.Aux == 1
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.LShr, ir.AShr, ir.ICmp:
		return from != ir.I1
	case ir.UDiv, ir.SDiv, ir.BSwap, ir.BitReverse, ir.Ctlz, ir.Cttz, ir.Abs, ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow:
		return isWord(from)
	case ir.SMulHi, ir.UMulHi:
		return ty == ir.I64
	case ir.FShl, ir.FShr:
		return isWord(ty) && (f.Arg(v, 0) == f.Arg(v, 1) || f.Op(f.Arg(v, 2)) == ir.Const)
	case ir.FCmp:
		_, direct := fixed.FloatCondition(in.Pred())
		return isReal(from) && direct
	case ir.FPExt, ir.FPTrunc:
		return resizeRows[[2]ir.Type{ty, from}] != 0
	case ir.AtomicRMW:
		update := in.Access().Update
		return t.Has(lse) && f.Type(f.Arg(v, 1)).IsInt() && !update.IsFloat() && !update.Wraps() && update != ir.UpdateNand
	}
	if halfRows[floatRows[in.Op]] != 0 && ty == ir.Half {
		return t.Has(fullFP16)
	}
	if floatRows[in.Op] != 0 {
		return (isReal(ty) || isWord(ty)) && (isReal(from) || isWord(from))
	}
	return mach.IsControl(f, v, stackAlign)
}

func (t *Target) lowerScalar(b *ir.Builder, v ir.Value) ir.Value {
	in, args := *b.At(v), b.Args(v)
	switch ty := in.Type; {
	case (in.Op == ir.URem || in.Op == ir.SRem) && isWord(ty):
		return fixed.Remainder(b, v)
	case in.Op == ir.CtPop && isWord(ty):
		bytes := b.Bitcast(ir.Vector(8, ir.I8), b.Cast(ir.ZExt, ir.I64, args[0]))
		return b.Cast(ir.ZExt, ty, b.Reduce(ir.Add, 0, b.Apply(ir.CtPop, bytes)))
	case in.Op == ir.FCmp && isReal(b.Type(args[0])):
		return fixed.CompareTwice(b, v)
	case in.Op == ir.CopySign && isReal(ty):
		lanes := b.Undef(ir.Vector(2, ty))
		return b.Extract(b.Apply(in.Op, b.InsertAt(lanes, args[0], 0), b.InsertAt(lanes, args[1], 0)), 0)
	case in.Op == ir.Select:
		lanes := ir.Vector(2, ir.I64)
		return b.Bitcast(ty, b.Select(args[0], b.Bitcast(lanes, args[1]), b.Bitcast(lanes, args[2])))
	case in.Op == ir.VaArg:
		return t.lowerVaArg(b, ty, args[0])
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
		s.selectFunnel(v)
	case ir.SMulHi, ir.UMulHi, ir.UDiv, ir.SDiv, ir.Ctlz, ir.Cttz, ir.BSwap, ir.BitReverse, ir.Abs:
		s.selectPlain(v)
	case ir.ICmp, ir.FCmp, ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow:
		s.choose(CSINC, 4, s.compare(v)^1, s.Result(v), zr.Use(), zr.Use())
	case ir.Select:
		s.selectChoice(v)
	case ir.Trunc:
		s.Alias(v, s.Reg(s.Arg(v, 0)))
	case ir.ZExt:
		s.Alias(v, s.zeroExtended(s.Arg(v, 0)))
	case ir.SExt:
		s.Alias(v, s.signExtended(s.Arg(v, 0), wordSize(in.Type)))
	case ir.Bitcast:
		s.selectBitcast(v)
	case ir.Load:
		s.selectLoad(v)
	case ir.Store:
		s.selectStore(v)
	case ir.AtomicRMW, ir.CmpXchg:
		s.selectAtomic(v)
	case ir.VScale:
		s.Put(LSRI, 8, 1, s.Result(v), s.Put(CNT, 8, 0, s.word()).Use())
	case ir.FPExt, ir.FPTrunc:
		s.Put(resizeRows[[2]ir.Type{in.Type, s.Type(s.Arg(v, 0))}], 4, 0, s.Result(v), s.Use(s.Arg(v, 0)))
	default:
		if floatRows[in.Op] != 0 {
			s.selectFloat(v)
		} else {
			s.selectControl(v)
		}
	}
}

func (s selector) selectBitcast(v ir.Value) {
	x, size := s.Arg(v, 0), wordSize(s.Type(v))
	switch in, out := classOf(s.Type(x)) == gpr, classOf(s.Type(v)) == gpr; {
	case in == out:
		s.Alias(v, s.Reg(x))
	case s.FoldsLoad(x):
		s.load(s.Result(v), s.Type(v), s.Arg(x, 0))
	case in:
		s.Put(FMOVIN, size, 0, s.Result(v), s.Use(x))
	default:
		s.Put(FMOVOUT, size, 0, s.Result(v), s.Use(x))
	}
}

// fusedRows are the multiply-adds, by whether they negate the product (1) and the addend (2).
var fusedRows = [...]mach.Opcode{FMADD, FMSUB, FNMSUB, FNMADD}

func (s selector) selectFloat(v ir.Value) {
	in, args := s.At(v), s.Args(v)
	inst := mach.Inst{Op: floatRows[in.Op], Size: laneSize(in.Type)}
	if m, ok := s.MultiplyAdd(v, mach.FoldingFNeg); ok {
		inst.Op, args = fusedRows[bit(m.NegatesProduct, 0)|bit(m.NegatesAddend, 1)], []ir.Value{m.X, m.Y, m.Addend}
	} else if from := s.Type(args[0]); from.IsInt() {
		inst.Form = uint16(bit(from == ir.I64, 0))
	} else if in.Type.IsInt() {
		inst.Size, inst.Form = laneSize(from), uint16(bit(in.Type == ir.I64, 0))
	}
	inst.Op = rowFor(inst.Op, in.Type)
	s.AddOn(inst, s.Result(v), args...)
}

// selectControl selects what concerns the flow of control and the stack.
func (s selector) selectControl(v ir.Value) {
	switch in := s.At(v); in.Op {
	case ir.CondBr:
		s.selectBranch(s.Arg(v, 0))
	case ir.JumpTable:
		start, distance := s.addressTo(s.word(), s.NewTable(v)), s.word()
		s.access(mach.Inst{Op: LDRS, Size: 4}, distance.Def(), address{base: start, index: s.zeroExtended(s.Arg(v, 0)), scale: 4, kind: uxtx})
		s.Add(mach.Inst{Op: BR, Size: 8}, s.Put(ADD, 8, 0, s.word(), start.Use(), distance.Use()).Use())
	case ir.IndirectBr:
		s.Add(mach.Inst{Op: BR, Size: 8}, s.Use(s.Arg(v, 0)))
	case ir.BlockAddress:
		s.addressTo(s.Result(v), mach.Ref{Kind: mach.BlockRef, Index: uint32(in.Aux)})
	case ir.Call, ir.Invoke:
		s.selectCall(v)
	case ir.Ret:
		s.selectReturn(v)
	case ir.LandingPad:
		s.Land(v, integerBank.Results)
	case ir.TypeID:
		s.moveImm(s.Result(v), int64(s.Out.TypeID(s.GlobalOf(s.Arg(v, 0)))))
	case ir.VaStart:
		s.selectVaStart(v)
	case ir.ThreadLocal:
		s.selectThreadLocal(v)
	case ir.Trap, ir.Unreachable:
		s.Add(mach.Inst{Op: BRK, Size: 8, Imm: 1})
	case ir.DebugTrap:
		s.Add(mach.Inst{Op: BRK, Size: 8, Imm: 0xF000})
	case ir.Prefetch:
		s.Add(mach.Inst{Op: PRFM, Size: 8}, s.baseAt(s.Arg(v, 0)))
	case ir.Fence:
		if in.Access().Scope != ir.SingleThread {
			s.Add(mach.Inst{Op: DMB, Size: 8})
		}
	case ir.Alloca:
	default:
		s.selectStack(v)
	}
}

func (s selector) selectStack(v ir.Value) {
	frame, op := &s.Out.Frame, s.Op(v)
	if frame.Reserved.Add(fp); op != ir.FrameAddress && op != ir.ReturnAddress {
		frame.Dynamic = true
		frame.Reserved.Add(x19)
	}
	switch op {
	case ir.FrameAddress:
		s.Put(ADDI, 8, 0, s.Result(v), fp.Use())
	case ir.ReturnAddress:
		s.selectReturnAddress(s.Result(v))
	case ir.StackSave:
		s.Put(ADDI, 8, 0, s.Result(v), sp.Use())
	case ir.StackRestore:
		s.Add(mach.Inst{Op: ADDI, Size: 8}, sp.Def(), s.Use(s.Arg(v, 0)))
	case ir.DynAlloca:
		bottom := s.Put(SUB, 8, 0, s.word(), s.Put(ADDI, 8, 0, s.word(), sp.Use()).Use(), s.Use(s.Arg(v, 0)))
		s.Put(GROWSTACK, 8, 0, s.Result(v), bottom.Use())
	}
}
