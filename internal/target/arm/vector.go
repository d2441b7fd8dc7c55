package arm

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/neon"
)

// hasVector reports whether selectVector has code for an operation on some lanes.
func (t *Target) hasVector(op neon.Op, lanes ir.Type) bool {
	size := laneSize(lanes)
	switch {
	case lanes.Bytes() > 16 || lanes.IsFloat() && lanes.Elem() != ir.Float && !op.IsBitwise():
		return false
	case op.IsWeave():
		return true
	case op == neon.InsLane:
		return size >= 4
	}
	return t.Takes(neonRows[op], size, lanes.Bytes() > 8)
}

func shaped(op mach.Opcode, t ir.Type, imm int64) mach.Inst {
	return mach.Inst{Op: op, Size: laneSize(t), Form: uint16(bit(t.Bytes() > 8, 0)), Imm: imm}
}

func unitsOf(t ir.Type) int { return classes[classOf(t)].Units }

// having returns the operand of a vector of type t, limited so that its parts of some units are registers.
func having(o mach.Operand, t ir.Type, units int) mach.Operand {
	if units == 1 {
		o.Limit = classOf(t) - double + lowDouble
	}
	return o
}

// take defines dst as the part of x that has some units and a number.
func (s selector) take(dst mach.VReg, x ir.Value, units int, number int64) mach.VReg {
	s.Emit(mach.Inst{Op: mach.Split, Imm: number * int64(units)}, dst.Def(), having(s.Use(x), s.Type(x), units))
	return dst
}

// replace defines v as x with another part.
func (s selector) replace(v, x ir.Value, part mach.VReg, units int, number int64) {
	t := s.Type(v)
	s.Emit(mach.Inst{Op: mach.Insert, Imm: number * int64(units)}, having(s.Result(v).Over(1), t, units), having(s.Use(x), t, units), part.Use())
}

// view defines v as the low bytes of x, which are in the float bank as well.
func (s selector) view(v, x ir.Value) {
	switch to, from := unitsOf(s.Type(v)), unitsOf(s.Type(x)); {
	case to == from:
		s.Alias(v, s.Reg(x))
	case to < from:
		s.take(s.Result(v), x, to, 0)
	default:
		s.Emit(mach.Inst{Op: mach.Join}, having(s.Result(v).Def(), s.Type(v), from), s.Use(x))
	}
}

func (s selector) selectBitcast(v ir.Value) {
	x := s.Arg(v, 0)
	switch from, to := classOf(s.Type(x)), classOf(s.Type(v)); {
	case from != gpr && to != gpr:
		s.view(v, x)
	case from == to:
		s.Alias(v, s.Reg(x))
	case from == gpr:
		s.Put([...]mach.Opcode{single: VMOVIN, double: VDUP}[to], 4, 0, s.Result(v), s.Use(x))
	default:
		s.Put([...]mach.Opcode{single: VMOVOUT, double: GETWORD}[from], 4, 0, s.Result(v), s.Use(x))
	}
}

func (s selector) selectVector(v ir.Value) {
	switch op := neon.OpOf(s.Func, v); {
	case s.Op(v) == ir.Load:
		s.selectLoad(v)
	case s.Op(v) == ir.Store:
		s.selectStore(v)
	case s.Op(v) == ir.Bitcast:
		s.selectBitcast(v)
	case s.Op(v) == ir.ExtractLane:
		s.selectExtract(v)
	case s.Op(v) == ir.InsertLane:
		s.selectInsert(v)
	case s.Op(v) == ir.Splat:
		s.selectSplat(v)
	case s.Op(v) == ir.Concat:
		s.selectConcat(v)
	case s.Op(v) == ir.Subvector:
		s.selectSubvector(v)
	case op == neon.View:
		s.view(v, s.Arg(v, 0))
	case op.Fields() > 0:
		s.selectFields(v, op)
	case op.IsWeave():
		s.permute(s.Result(v), op, s.Type(v), s.Arg(v, 0), s.Arg(v, 1))
	case op == neon.InsLane:
		units, lanes := s.Type(v).ElemBits()/32, int64(s.At(v).Sub)
		s.replace(v, s.Arg(v, 0), s.take(s.TempIn(classOfUnits[units]), s.Arg(v, 1), units, lanes&15), units, lanes>>4)
	default:
		s.selectForm(v, s.t.unit.Match(s.Selection, v))
	}
}

// selectForm puts short vectors in Q registers where an instruction that narrows or widens has no other form.
func (s selector) selectForm(v ir.Value, fm neon.Form) {
	in, sources := shaped(neonRows[fm.Op], fm.Lanes, fm.Imm), fm.Sources()
	if extendRows[fm.Op] != 0 && fm.Imm == 0 {
		in.Op = extendRows[fm.Op]
	}
	dst, shortResult := s.Result(v), fm.Op.Widens() && classOf(s.Type(v)) != quad
	if shortResult {
		dst = s.TempIn(quad)
	}
	operands := []mach.Operand{dst.Def()}
	for i, x := range sources {
		r := s.Reg(x)
		if wide := fm.Op.Narrows() || fm.Op.Widens() && i < len(sources)-fm.Op.NarrowSources(); wide && classOf(s.Type(x)) != quad {
			r = s.TempIn(quad)
			s.JoinInto(r, sources[i:i+1])
		}
		operands = append(operands, r.Use())
	}
	if s.Add(in, operands...); shortResult {
		s.Emit(mach.Inst{Op: mach.Split}, s.Result(v).Def(), dst.Use())
	}
}

// permute defines dst as one result of an instruction that gives two.
func (s selector) permute(dst mach.VReg, op neon.Op, t ir.Type, x, y ir.Value) {
	weave, result, _ := op.Weave()
	units, half := unitsOf(t), int64(result)
	if t.ElemBits() == 64 {
		s.Emit(mach.Inst{Op: mach.Join}, dst.Def(), s.take(s.TempIn(double), x, 2, half).Use(), s.take(s.TempIn(double), y, 2, half).Use())
		return
	}
	in := shaped([...]mach.Opcode{neon.Zip: VZIP, neon.Unzip: VUZP, neon.Transpose: VTRN}[weave], t, 0)
	in.Traits = mach.Tuples
	if !s.t.Takes(in.Op, in.Size, isFull(&in)) {
		in.Op = VTRN
	}
	before, after := s.TempIn(classOfUnits[2*units]), s.TempIn(classOfUnits[2*units])
	s.JoinInto(before, []ir.Value{x, y})
	s.Add(in, after.Def(), before.Use())
	s.Emit(mach.Inst{Op: mach.Split, Imm: half * int64(units)}, dst.Def(), after.Use())
}

func (s selector) selectConcat(v ir.Value) {
	switch low, high := s.Args2(v); {
	case s.Op(high) == ir.Undef:
		s.view(v, low)
	case s.Type(low).Bytes() == 8:
		s.JoinInto(s.Result(v), s.Args(v))
	default:
		s.permute(s.Result(v), neon.Zip1, ir.Vector(2, ir.Int(s.Type(low).Bits())), low, high)
	}
}

func (s selector) selectSubvector(v ir.Value) {
	x, start := s.Arg(v, 0), int64(s.At(v).Aux)*int64(laneSize(s.Type(v)))
	if start == 0 {
		s.view(v, x)
		return
	}
	half := s.Reg(x)
	if s.Type(x).Bytes() > 8 {
		half = s.take(s.TempIn(double), x, 2, start/8)
	}
	if start%8 == 0 {
		s.Alias(v, half)
	} else {
		s.Put(neonRows[neon.Ext], 1, start%8, s.Result(v), half.Use(), half.Use())
	}
}

func (s selector) selectExtract(v ir.Value) {
	t, x, lane := s.Type(v), s.Arg(v, 0), s.ConstantLane(v)
	switch {
	case isReal(t):
		s.take(s.Result(v), x, unitsOf(t), lane)
	case t == ir.I32:
		s.Put(GETWORD, 4, lane, s.Result(v), s.Use(x))
	case t.IsFloat():
		s.Put(VMOVIN, 4, 0, s.Result(v), s.Put(GETLANE, 2, lane, s.word(), s.Use(x)).Use())
	default:
		s.Put(GETLANE, laneSize(t), lane, s.Result(v), s.Use(x))
	}
}

// inCore returns a core register with the bits of a scalar.
func (s selector) inCore(v ir.Value) mach.Operand {
	if s.Type(v).IsFloat() {
		return s.Put(VMOVOUT, 4, 0, s.word(), s.Use(v)).Use()
	}
	return s.Use(v)
}

func (s selector) selectInsert(v ir.Value) {
	x, elem, lane := s.Arg(v, 0), s.Arg(v, 1), s.ConstantLane(v)
	switch t := s.Type(elem); {
	case isReal(t):
		s.replace(v, x, s.Reg(elem), unitsOf(t), lane)
	case s.FoldsLoad(elem):
		s.Add(mach.Inst{Op: LOADLANE, Size: laneSize(t), Imm: lane}, s.Result(v).Def(), s.Use(x), s.baseAt(s.Arg(elem, 0)))
	case s.Type(v) == ir.Vector(2, ir.I32) && lane == 1 && s.Folds(x, ir.InsertLane) && s.ConstantLane(x) == 0:
		s.Put(VMOVPAIR, 4, 0, s.Result(v), s.Use(s.Arg(x, 1)), s.Use(elem))
	default:
		s.Put(SETLANE, laneSize(t), lane, s.Result(v), s.Use(x), s.inCore(elem))
	}
}

func (s selector) selectSplat(v ir.Value) {
	switch t, x := s.Type(v), s.Arg(v, 0); {
	case t.ElemBits() == 64:
		s.JoinInto(s.Result(v), []ir.Value{x, x})
	case s.FoldsLoad(x):
		s.Add(shaped(LOADALL, t, 0), s.Result(v).Def(), s.baseAt(s.Arg(x, 0)))
	case s.Op(x) == ir.ExtractLane && s.IsNear(x):
		s.AddOn(shaped(neonRows[neon.DupLane], t, s.ConstantLane(x)), s.Result(v), s.Arg(x, 0))
	case t.IsFloat():
		whole := s.TempIn(lowDouble)
		s.JoinInto(whole, []ir.Value{x})
		s.Add(shaped(neonRows[neon.DupLane], t, 0), s.Result(v).Def(), whole.Use())
	default:
		s.AddOn(shaped(VDUP, t, 0), s.Result(v), x)
	}
}

// selectFields accesses interleaved fields, which are in consecutive registers.
func (s selector) selectFields(v ir.Value, op neon.Op) {
	t := s.Type(s.Arg(v, 1))
	in, tuple := shaped(neonRows[op], t, 0), s.TempIn(classOfUnits[op.Fields()*unitsOf(t)])
	in.Traits = mach.Tuples
	if op.Stores() {
		s.JoinInto(tuple, s.Args(v)[1:])
		s.Add(in, tuple.Use(), s.baseAt(s.Arg(v, 0)))
		return
	}
	s.Add(in, tuple.Def(), s.baseAt(s.Arg(v, 0)))
	s.SplitResults(v, tuple, op.Fields(), t)
}
