package aarch64

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/neon"
)

// laneOf returns where the constant lane of an ExtractLane or an InsertLane is in its register.
func (s selector) laneOf(v ir.Value) int64 {
	t := s.Type(s.Arg(v, 0))
	lane := s.ConstantLane(v)
	if t.IsScalable() {
		lane *= int64(containerOf(t) / laneSize(t))
	}
	return lane
}

func shaped(op mach.Opcode, t ir.Type, imm int64) mach.Inst {
	return mach.Inst{Op: op, Size: laneSize(t), Form: uint16(bit(t.Bytes() > 8, 0)), Imm: imm}
}

func (s selector) selectVector(v ir.Value) {
	t, x := s.Type(v), s.Arg(v, 0)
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
	case op == neon.View || s.Op(v) == ir.Subvector && s.At(v).Aux == 0:
		s.Alias(v, s.Reg(x))
	case s.Op(v) == ir.Subvector:
		s.AddOn(shaped(neonRows[neon.Ext], s.Type(x), int64(s.At(v).Aux)*int64(laneSize(t))), s.Result(v), x, x)
	case op.Fields() > 0:
		s.selectFields(v, op)
	default:
		s.emitOperation(v, s.improved(v))
	}
}

func (s selector) selectConcat(v ir.Value) {
	low, high := s.Args2(v)
	half := s.Type(low).Bytes()
	if s.Op(high) == ir.Undef {
		s.Alias(v, s.Reg(low))
		return
	}
	if half == 8 && s.isFoldable(high) {
		if o := s.improved(high); o.narrows() {
			s.narrowIntoUpperHalf(v, low, o)
			return
		}
	}
	s.AddOn(shaped(neonRows[neon.Zip1], ir.Vector(2, ir.Int(8*half)), 0), s.Result(v), low, high)
}

func (s selector) selectExtract(v ir.Value) {
	x, size, lane := s.Arg(v, 0), laneSize(s.Type(v)), s.laneOf(v)
	switch float := s.Type(v).IsFloat(); {
	case float && lane == 0:
		s.Alias(v, s.Reg(x))
	case float:
		s.Put(DUPELEM, size, lane, s.Result(v), s.Use(x))
	case lane == 0 && size >= 4:
		s.Put(FMOVOUT, size, 0, s.Result(v), s.Use(x))
	default:
		s.Put(UMOV, size, lane, s.Result(v), s.Use(x))
	}
}

// laneSource returns the vector register and the lane in which a scalar is found, or None if it is an integer by itself.
func (s selector) laneSource(v ir.Value) (ir.Value, int64) {
	switch {
	case s.Op(v) == ir.ExtractLane && s.IsNear(v):
		return s.Arg(v, 0), s.laneOf(v)
	case s.Type(v).IsFloat():
		return v, 0
	}
	return ir.None, 0
}

func (s selector) selectInsert(v ir.Value) {
	x, elem := s.Arg(v, 0), s.Arg(v, 1)
	t, dst, lane := s.Type(v), s.Result(v), s.laneOf(v)
	from, at := s.laneSource(elem)
	switch first := lane == 0 && (s.Op(x) == ir.Undef || s.IsZero(x) && from == ir.None && t.ElemBits() >= 32); {
	case first && s.FoldsLoad(elem):
		s.load(dst, ir.Vector(t.Elem().Bytes(), ir.I8), s.Arg(elem, 0))
	case first && from == ir.None:
		s.Put(FMOVIN, wordSize(t.Elem()), 0, dst, s.Use(elem))
	case first && at == 0:
		s.Alias(v, s.Reg(from))
	case s.FoldsLoad(elem):
		s.Add(mach.Inst{Op: LD1, Size: laneSize(t), Imm: lane}, dst.Def(), s.Use(x), s.baseAt(s.Arg(elem, 0)))
	case from == ir.None:
		s.Put(INS, laneSize(t), lane, dst, s.Use(x), s.source(elem))
	default:
		s.AddOn(shaped(neonRows[neon.InsLane], t, lane<<4|at), dst, x, from)
	}
}

func (s selector) selectSplat(v ir.Value) {
	t, x := s.Type(v), s.Arg(v, 0)
	switch from, at := s.laneSource(x); {
	case s.FoldsLoad(x):
		s.Add(shaped(LD1R, t, 0), s.Result(v).Def(), s.baseAt(s.Arg(x, 0)))
	case from == ir.None:
		s.AddOn(shaped(DUP, t, 0), s.Result(v), x)
	default:
		s.AddOn(shaped(neonRows[neon.DupLane], t, at), s.Result(v), from)
	}
}

// selectFields accesses interleaved fields, which are in consecutive registers.
func (s selector) selectFields(v ir.Value, op neon.Op) {
	in, tuple := shaped(neonRows[op], s.Type(s.Arg(v, 1)), 0), s.TempIn(tupleClass(uint8(op.Fields())))
	in.Traits = mach.Tuples
	if op.Stores() {
		s.JoinInto(tuple, s.Args(v)[1:])
		s.Add(in, tuple.Use(), s.baseAt(s.Arg(v, 0)))
		return
	}
	s.Add(in, tuple.Def(), s.baseAt(s.Arg(v, 0)))
	s.SplitResults(v, tuple, op.Fields(), s.Type(s.Arg(v, 1)))
}
