package amdgpu

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/gpu"
)

// selector emits the code of one function.
type selector struct {
	*mach.Selection
	t *Target
}

func (s selector) isVector(v ir.Value) bool { return s.At(v).Has(ir.PerLane) }

func (s selector) inClass(r mach.VReg) operand {
	c := s.Out.VRegs[r].Class
	return operand{Operand: r.Use(), extent: extentOf(registers.Classes[c].Units), vector: c >= vector32 && c <= vector128}
}

func (s selector) temp(vector bool, words int) operand {
	return s.inClass(s.TempIn(classFor(vector, words)))
}

func (s selector) result(v ir.Value) operand { return s.inClass(s.Result(v)) }

// source returns v as a constant, as a word of the pair that it is taken from, or in its own register.
func (s selector) source(v ir.Value) operand {
	switch t := s.Type(v); {
	case s.Op(v) == ir.Const || s.Op(v) == ir.Undef:
		return constant(ir.SignExtend(s.At(v).Aux, t.Bits()), extentOf(wordsOf(t)))
	case s.Op(v) == ir.Trunc && t != ir.I1 && s.IsNear(v):
		if f := s.fieldOf(v); f.shift == 0 && f.offset%32 == 0 && f.width == t.Bits() {
			return s.wordOf(f.source, f.offset/32)
		}
	case gpu.Is(s.Func, v, gpu.Active) && s.CanDelay(v):
		return physical(exec, 2)
	}
	return s.inClass(s.Reg(v))
}

// wordOf returns word i of v.
func (s selector) wordOf(v ir.Value, i int) operand {
	switch op := s.Op(v); {
	case wordsOf(s.Type(v)) == 1:
		return s.source(v)
	case op == ir.Pair && s.IsNear(v):
		return s.source(s.Arg(v, i))
	case op == ir.ZExt && i == 1:
		return word(0)
	case (op == ir.ZExt || op == ir.SExt) && i == 0 && s.Type(s.Arg(v, 0)) == ir.I32 && s.IsNear(v):
		return s.source(s.Arg(v, 0))
	}
	return s.source(v).half(i)
}

func (s selector) emit(in mach.Inst, operands ...operand) *mach.Inst {
	in, plain := describe(in, operands)
	return s.Emit(in, plain...)
}

// inScalar puts a constant in a register.
func (s selector) inScalar(o operand) operand {
	if !o.isConstant() {
		return o
	}
	return s.inClass(s.Reg(s.Int(ir.Int(32*o.words()), o.bits)))
}

func (s selector) inVector(o operand) operand {
	if o.vector {
		return o
	}
	copied := s.temp(true, o.words())
	copied.modifiers, o.modifiers = o.modifiers, 0
	s.move(operand{Operand: copied.Operand, extent: copied.extent, vector: true}, o)
	return copied
}

// whole returns an operand that is all of a register of a bank, as the shared pseudo-instructions need.
func (s selector) whole(vector bool, o operand) mach.Operand {
	if o.VReg != 0 && o.vector == vector && s.inClass(o.VReg).extent == o.extent {
		return o.Operand
	}
	copied := s.temp(vector, o.words())
	s.move(copied, o)
	return copied.Operand
}

func (s selector) move(dst, src operand) {
	switch {
	case dst.extent == oneWord && src.VReg != 0 && src.vector == dst.vector && s.inClass(src.VReg).extent == twoWords:
		s.Emit(mach.Inst{Op: mach.Split, Imm: int64(src.extent / secondWord)}, dst.VReg.Def(), src.Operand)
	case dst.extent == oneWord:
		s.compute(mov32, dst, src)
	case !src.isLiteral() && (!dst.vector || s.t.generation == gfx942):
		s.compute(mov64, dst, src)
	default:
		s.join(dst, src.half(0), src.half(1))
	}
}

func (s selector) join(dst operand, parts ...operand) operand {
	operands := []mach.Operand{dst.VReg.Def()}
	for _, part := range parts {
		operands = append(operands, s.whole(dst.vector, part))
	}
	s.Emit(mach.Inst{Op: mach.Join}, operands...)
	return dst
}

// define says that v is what an operand holds.
func (s selector) define(v ir.Value, o operand) {
	if dst := s.result(v); o.VReg != 0 && s.Out.VRegs[o.VReg].Class == s.Out.VRegs[dst.VReg].Class {
		s.Alias(v, o.VReg)
	} else {
		s.move(dst, o)
	}
}

// compute emits the form of an operation for the bank of dst.
func (s selector) compute(op twins, dst operand, sources ...operand) operand {
	if dst.vector {
		return s.vector(op.vector, dst, sources...)
	}
	return s.scalar(op.scalar, dst, sources...)
}

func (s selector) scalar(op mach.Opcode, dst operand, sources ...operand) operand {
	s.emit(mach.Inst{Op: op}, append([]operand{dst.def()}, s.fitScalar(sources...)...)...)
	return dst
}

// fitScalar leaves one literal, of one word.
func (s selector) fitScalar(sources ...operand) []operand {
	taken := false
	for i, o := range sources {
		if o.isLiteral() && (taken || o.extent != oneWord) {
			sources[i] = s.inScalar(o)
		}
		taken = taken || sources[i].isLiteral()
	}
	return sources
}

func (s selector) vector(op mach.Opcode, dst operand, sources ...operand) operand {
	if len(sources) >= 2 && sources[0].vector && !sources[1].vector && rowOf(op).traits&short != 0 {
		if other, reverses := reversed[op]; reverses || rowOf(op).traits&commutes != 0 {
			op, sources[0], sources[1] = cmp.Or(other, op), sources[1], sources[0]
		}
	}
	s.emit(mach.Inst{Op: op}, append([]operand{dst.def()}, s.fitVector(op, sources...)...)...)
	return dst
}

// fitVector leaves one source on the constant bus, which carries literals and scalar registers. A mask comes last
// and has to be the one.
func (s selector) fitVector(op mach.Opcode, sources ...operand) []operand {
	takesLiteral := rowOf(op).traits&short != 0 && (len(sources) == 1 || sources[1].vector && sources[1].modifiers == 0)
	var bus *operand
	for i := range slices.Backward(sources) {
		o := &sources[i]
		switch {
		case o.vector || o.isConstant() && !o.isLiteral():
		case bus != nil && (o.isLiteral() || bus.Operand != o.Operand || bus.extent != o.extent):
			*o = s.inVector(*o)
		case o.isLiteral() && (i > 0 || !takesLiteral || o.extent != oneWord):
			*o, bus = s.inScalar(*o), o
		default:
			bus = o
		}
	}
	return sources
}

// Select emits the code of v.
func (t *Target) Select(selection *mach.Selection, v ir.Value) {
	s := selector{selection, t}
	switch op := s.Op(v); {
	case op.IsAccess():
		s.access(v)
	case op == ir.Machine:
		s.machine(v)
	case op == ir.Bitcast:
		s.define(v, s.source(s.Arg(v, 0)))
	case op == ir.ICmp || op == ir.FCmp || op == ir.Trunc && s.Type(v) == ir.I1:
		s.compare(v)
	case op == ir.Select:
		s.choose(s.result(v), s.Arg(v, 0), s.Arg(v, 1), s.Arg(v, 2))
	case op.IsFloatArithmetic() || op.IsFloatConversion():
		s.float(v)
	case s.Type(v) == ir.I1:
		s.logic(s.result(v), v)
	case op.IsLanewise() || op == ir.Pair:
		s.integer(v)
	default:
		s.control(v)
	}
}

// The numbers that the trap handler of HSA knows.
const (
	abortTrap = 2
	debugTrap = 3
)

func (s selector) control(v ir.Value) {
	switch s.Op(v) {
	case ir.CondBr:
		branch := mach.Inst{Op: branchOnExec[1], Traits: mach.Branches}
		if cond := s.Arg(v, 0); !gpu.Is(s.Func, cond, gpu.Activate) {
			branch.Op = branchOnSCC[1]
			s.setCondition(cond)
		}
		s.Emit(branch)
	case ir.Ret, ir.Unreachable:
		for _, x := range s.Args(v) {
			s.Emit(mach.Inst{Op: mach.Keep}, s.Reg(x).Use())
		}
		s.Emit(mach.Inst{Op: sEndProgram, Traits: mach.Returns})
	case ir.Fence:
		access := s.At(v).Access()
		s.release(access)
		s.acquire(access)
	case ir.Trap:
		s.emit(mach.Inst{Op: sTrap}, word(abortTrap))
	case ir.DebugTrap:
		s.emit(mach.Inst{Op: sTrap}, word(debugTrap))
	}
}

// Inst.Disp of an instruction that is not an access tells Finish what it does to the lanes.
const (
	keepsLanes  int32 = iota + 1 // it is part of a Merge
	firstChange                  // plus the gpu.Change of an Activate
)

func (s selector) machine(v ir.Value) {
	switch in, args := *s.At(v), s.Args(v); in.Sub {
	case gpu.WideLoad, gpu.WideStore, pairLoad:
		s.access(v)
	case gpu.Active:
		s.move(s.result(v), physical(exec, 2))
	case gpu.Activate:
		if mask := args[0]; s.Folds(mask, ir.And) || s.Folds(mask, ir.Or) {
			s.logic(physical(exec, 2), mask)
		} else {
			s.move(physical(exec, 2), s.source(mask))
		}
		s.Last().Disp = firstChange + int32(in.Aux)
	case gpu.Merge:
		s.merge(v, args[0], args[1])
	case instruction:
		s.instruction(v, mach.Opcode(in.Aux))
	case readFirstLane:
		if x := s.source(args[0]); x.vector {
			s.vector(vReadFirstLane, s.result(v), x)
		} else {
			s.define(v, x)
		}
	case ballot:
		s.scalar(sAnd64, s.result(v), s.source(args[0]), physical(exec, 2))
	case aperture:
		base := map[uint64]mach.Reg{gpu.Shared: sharedBase, gpu.Private: privateBase}[in.Aux]
		s.move(s.result(v), s.compute(mov64, s.temp(false, 2), physical(base, 2)).half(1))
	case symbolAddress:
		ref := mach.Ref{Kind: mach.GlobalRef, Via: lowEntry, Index: uint32(in.Aux)}
		if s.Module.Globals[in.Aux].IsDirect() {
			ref.Via = lowDistance
		}
		s.emit(mach.Inst{Op: takeAddress, Ref: ref}, s.result(v).def())
	case reserveShared:
		if s.Out.Frame.SharedBytes = int64(in.Aux); s.IsOnes(args[0]) {
			s.Out.Frame.Inputs |= dynamicShared.bit()
		}
	}
}

func (s selector) merge(v, old, updated ir.Value) {
	dst := s.result(v)
	switch {
	case s.Op(updated) == ir.Undef:
		s.Emit(mach.Inst{Op: mach.Define}, dst.VReg.Def())
	case s.Op(old) == ir.Undef:
		s.define(v, s.source(updated))
	case s.Type(v) == ir.I1:
		kept := s.scalar(sAndNot64, s.inClass(s.TempIn(masks)), s.source(old), physical(exec, 2))
		s.scalar(sOr64, dst, kept, s.scalar(sAnd64, s.inClass(s.TempIn(masks)), s.source(updated), physical(exec, 2)))
	default:
		before := s.inClass(s.Reg(old))
		for i := range dst.words() {
			after := dst
			if i+1 < dst.words() {
				after = s.temp(true, 2)
			}
			written := after.half(i)
			written.Operand = after.VReg.Over(2)
			s.emit(mach.Inst{Op: mov32.vector, Scale: 1, Disp: keepsLanes}, written, s.wordOf(updated, i), before.half(i))
			before = after
		}
	}
}

func (s selector) instruction(v ir.Value, op mach.Opcode) {
	var sources []operand
	for i, arg := range s.Args(v) {
		switch {
		case s.Type(arg).IsFloat():
			sources = append(sources, s.real(arg))
		case rowOf(op).unit == sharedMemory || op == vReadLane && i == 0:
			sources = append(sources, s.inVector(s.source(arg)))
		case op == vReadLane && s.source(arg).isLiteral():
			sources = append(sources, word(s.source(arg).bits&63))
		default:
			sources = append(sources, s.source(arg))
		}
	}
	if s.Type(v) == ir.Void {
		s.emit(mach.Inst{Op: op}, sources...)
	} else {
		s.vector(op, s.result(v), sources...)
	}
}

// Materialize puts a constant, or the address of a slot, in a scalar register.
func (t *Target) Materialize(selection *mach.Selection, dst mach.VReg, v ir.Value) {
	s := selector{selection, t}
	if s.Op(v) == ir.Alloca {
		s.emit(mach.Inst{Op: mov32.scalar, Ref: s.Slot(v)}, s.inClass(dst).def(), operand{Operand: mach.Operand{Role: mach.Literal, Reg: inImm}})
	} else {
		s.move(s.inClass(dst), s.source(v))
	}
}

// Shares reports true: scalar registers are plentiful, and a constant in one is made again instead of spilled.
func (t *Target) Shares(*ir.Func, ir.Value) bool { return true }
