package aarch64

import (
	"cmp"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// containerOf returns the bytes that each lane of a scalable vector takes in its register.
func containerOf(t ir.Type) uint8 { return uint8(16 / t.Lanes()) }

func isPacked(t ir.Type) bool { return t.Bits() == 128 }

// sveMachine is added to an opcode in the Aux of a Machine operation on scalable vectors. Its Sub is the size.
const sveMachine = 256

var saturatingCasts = map[ir.Op]ir.Op{ir.FPToSISat: ir.FPToSI, ir.FPToUISat: ir.FPToUI}

func conversionOf(op ir.Op, t, from ir.Type) mach.Opcode {
	if t.Kind() == ir.KindBFloat || from.Kind() == ir.KindBFloat {
		return 0
	}
	return conversionRows[conversion{cmp.Or(saturatingCasts[op], op), t.Elem().Bytes(), from.Elem().Bytes()}]
}

// testOf returns the comparison for a predicate, and whether its operands are exchanged.
func testOf(p ir.Pred) (op mach.Opcode, swapped bool) {
	return cmp.Or(testingRows[p], testingRows[p.Swapped()]), testingRows[p] == 0
}

func selectsScalable(f *ir.Func, v ir.Value) bool {
	in, args := f.At(v), f.Args(v)
	if in.Op == ir.StepVector || in.Op == ir.Machine {
		return true
	}
	t, from := in.Type, f.Type(args[0])
	takes := func(op mach.Opcode, t ir.Type) bool {
		return op != 0 && !t.IsBool() && t.Kind() != ir.KindBFloat && table.Row(op).Takes(laneSize(t), false)
	}
	switch in.Op {
	case ir.Load, ir.Store, ir.MaskedStore:
		return !f.DataType(v).IsBool() || in.Op != ir.MaskedStore && f.DataType(v).Lanes() == 16
	case ir.MaskedLoad:
		return !t.IsBool() && isBlank(f, args[2])
	case ir.Gather, ir.Scatter:
		data, scale := f.DataType(v), in.Access().Scale
		return data.Lanes() <= 4 && !data.IsBool() && isPacked(f.Type(args[1])) && (scale == 1 || scale == laneSize(data)) && (in.Op == ir.Scatter || isBlank(f, args[3]))
	case ir.Bitcast:
		return !t.IsBool() && !from.IsBool() && (t.Lanes() == from.Lanes() || isPacked(t))
	case ir.Trunc, ir.Splat:
		return !t.IsBool()
	case ir.ZExt, ir.SExt:
		return !from.IsBool()
	case ir.Select:
		return from.IsVector() && !t.IsBool()
	case ir.ICmp, ir.FCmp:
		op, _ := testOf(in.Pred())
		return takes(op, from)
	case ir.ExtractLane:
		lane, constant := f.Uint(args[1])
		return constant && lane < uint64(from.Lanes()) && !t.IsBool()
	case ir.Reduce:
		return takes(foldingRows[in.Sub], from) || from.IsBool() && ir.Op(in.Sub) == ir.Or
	case ir.ReduceOrdered:
		return ir.Op(in.Sub) == ir.FAdd && takes(FADDA, t)
	case ir.FirstSet, ir.CountSet:
		return t == ir.I64
	case ir.LaneMask:
		return true
	}
	switch {
	case in.Op.IsCast():
		return conversionOf(in.Op, t, from) != 0
	case t.IsBool():
		return maskRows[in.Op] != 0
	}
	return takes(cmp.Or(freeRows[in.Op], governedRows[in.Op]), t)
}

// isBlank reports whether zeros will do for the lanes that a load leaves out.
func isBlank(f *ir.Func, passthrough ir.Value) bool {
	return f.Op(passthrough) == ir.Undef || f.IsZero(passthrough)
}

// all returns the mask of all lanes of t.
func (s selector) all(t ir.Type) ir.Value { return s.Int(t.AsBool(), -1) }

func (s selector) selectScalable(v ir.Value) {
	in, args := *s.At(v), s.Args(v)
	t := in.Type
	on := func(op mach.Opcode, size uint8, values ...ir.Value) {
		s.AddOn(mach.Inst{Op: op, Size: size}, s.Result(v), values...)
	}
	switch in.Op {
	case ir.Machine:
		on(mach.Opcode(in.Aux-sveMachine), in.Sub, args...)
	case ir.Load, ir.MaskedLoad:
		s.loadScalable(s.Result(v), v, ZLD1)
	case ir.Store, ir.MaskedStore:
		s.accessScalable(ZST1, s.Use(args[1]), v)
	case ir.Gather, ir.Scatter:
		s.selectIndexed(v)
	case ir.Bitcast, ir.Trunc:
		s.Alias(v, s.Reg(args[0]))
	case ir.ZExt, ir.SExt:
		s.extendScalable(v)
	case ir.Splat:
		on([...]mach.Opcode{ZDUP, ZDUPF}[bit(t.IsFloat(), 0)], laneSize(t), args[0])
	case ir.StepVector:
		on(INDEX, containerOf(t))
	case ir.Select:
		if mask := s.Inverted(args[0]); mask != ir.None {
			args = []ir.Value{mask, args[2], args[1]}
		}
		on(SEL, containerOf(t), args...)
	case ir.ICmp, ir.FCmp:
		s.compareScalable(s.Result(v), s.all(t), v)
	case ir.ExtractLane:
		s.selectExtract(v)
	case ir.Reduce:
		s.reduceScalable(v)
	case ir.ReduceOrdered:
		on(FADDA, laneSize(t), s.all(s.Type(args[1])), args[0], args[1])
	case ir.FirstSet, ir.CountSet:
		mask, all := s.Reg(args[0]), s.Use(s.all(s.Type(args[0])))
		if in.Op == ir.FirstSet {
			mask = s.Put(BRKB, 1, 0, s.TempIn(predicate), all, mask.Use())
		}
		s.Put(CNTP, containerOf(s.Type(args[0])), 0, s.Result(v), all, mask.Use())
	case ir.LaneMask:
		s.Put(WHILELO, containerOf(t), 0, s.Result(v), s.zeroExtended(args[0]).Use(), s.zeroExtended(args[1]).Use())
	default:
		s.selectLanewise(v)
	}
}

func (s selector) selectLanewise(v ir.Value) {
	op, t, args := s.Op(v), s.Type(v), s.Args(v)
	x, y := args[0], args[len(args)-1]
	in, dst := mach.Inst{Size: laneSize(t)}, s.Result(v)
	governed := func(op mach.Opcode, values ...ir.Value) {
		in.Op = op
		s.AddOn(in, dst, append([]ir.Value{s.all(t)}, values...)...)
	}
	if op.Commutes() && len(args) == 2 && (s.Folds(x, ir.Mul) || t.IsBool() && s.Op(x) == ir.ICmp || s.Op(x) == ir.FCmp) {
		x, y = y, x
	}
	switch m, fuses := s.MultiplyAdd(v, mach.FoldingFNeg); {
	case op.IsCast():
		in.Size = 8
		governed(conversionOf(op, t, s.Type(x)), x)
	case op == ir.And && t.IsBool() && (s.Folds(y, ir.ICmp) || s.Folds(y, ir.FCmp)):
		s.compareScalable(dst, x, y)
	case t.IsBool():
		governed(maskRows[op], x, y)
	case fuses && !m.NegatesAddend:
		governed([...]mach.Opcode{ZFMLA, ZFMLS}[bit(m.NegatesProduct, 0)], m.Addend, m.X, m.Y)
	case len(args) == 3:
		governed(ZFMLA, args[2], args[0], args[1])
	case op == ir.Add && s.Folds(y, ir.Mul):
		governed(ZMLA, x, s.Arg(y, 0), s.Arg(y, 1))
	case shiftRows[op] != 0 && s.Op(y) == ir.Const && s.At(y).Aux-1 < uint64(t.ElemBits()-1):
		s.Put(shiftRows[op], in.Size, int64(s.At(y).Aux), dst, s.Use(x))
	case freeRows[op] != 0:
		in.Op = freeRows[op]
		s.AddOn(in, dst, x, y)
	default:
		governed(governedRows[op], args...)
	}
}

func (s selector) compareScalable(dst mach.VReg, mask, v ir.Value) {
	x, y := s.Args2(v)
	op, swapped := testOf(s.At(v).Pred())
	if swapped {
		x, y = y, x
	}
	s.AddOn(mach.Inst{Op: op, Size: laneSize(s.Type(x))}, dst, mask, x, y)
}

// testMask returns the condition under which any lane is set.
func (s selector) testMask(mask ir.Value) uint8 {
	r := s.Use(mask)
	s.Add(mach.Inst{Op: PTEST, Size: 1}, r, r)
	return fixed.NE
}

func (s selector) reduceScalable(v ir.Value) {
	t, x := s.Type(v), s.Arg(v, 0)
	in := mach.Inst{Op: foldingRows[s.At(v).Sub], Size: laneSize(t)}
	switch {
	case t.IsBool():
		s.choose(CSINC, 4, s.testMask(x)^1, s.Result(v), zr.Use(), zr.Use())
	case t.IsFloat():
		s.AddOn(in, s.Result(v), s.all(s.Type(x)), x)
	default:
		folded := s.TempIn(vec64)
		s.AddOn(in, folded, s.all(s.Type(x)), x)
		s.Put(FMOVOUT, wordSize(t), 0, s.Result(v), folded.Use())
	}
}

func (s selector) extendScalable(v ir.Value) {
	t, x, signed := s.Type(v), s.Arg(v, 0), s.Op(v) == ir.SExt
	rows, loads := zeroExtendRows, s.Op(x) == ir.Load || s.Op(x) == ir.MaskedLoad
	if signed {
		rows = signExtendRows
	}
	switch {
	case !signed && (loads || s.Op(x) == ir.Gather):
		s.Alias(v, s.Reg(x))
	case loads && s.Folds(x, s.Op(x)) && s.CanDelay(x):
		s.loadScalable(s.Result(v), x, ZLD1S)
	default:
		s.AddOn(mach.Inst{Op: rows[ir.Log2(s.Type(x).Elem().Bytes())], Size: laneSize(t)}, s.Result(v), s.all(t), x)
	}
}

func (s selector) loadScalable(dst mach.VReg, load ir.Value, rows [2]mach.Opcode) {
	s.accessScalable(rows, dst.Def(), load)
}

// accessScalable emits a contiguous access, by the rows that take an offset and an index.
func (s selector) accessScalable(rows [2]mach.Opcode, data mach.Operand, v ir.Value) {
	t, pointer := s.DataType(v), s.Arg(v, 0)
	if t.IsBool() {
		s.Add(mach.Inst{Op: [...]mach.Opcode{STRP, LDRP}[bit(data.IsDef(), 0)], Size: 2}, data, s.baseAt(pointer))
		return
	}
	in, mask := mach.Inst{Op: rows[0], Size: laneSize(t), Cond: uint8(ir.Log2(int(containerOf(t))))}, s.all(t)
	if op := s.Op(v); op == ir.MaskedLoad {
		mask = s.Arg(v, 1)
	} else if op == ir.MaskedStore {
		mask = s.Arg(v, 2)
	}
	base, vectors := s.peelVectors(pointer, int64(t.Bytes()))
	if start, index, scale := s.SplitIndex(pointer); vectors == 0 && scale == int64(in.Size) {
		in.Op, in.Scale = rows[1], in.Size
		s.Add(in, data, s.Use(mask), s.baseAt(start), mach.Operand{VReg: s.Reg(index), Role: mach.Index})
		return
	}
	in.Disp = int32(vectors)
	s.Add(in, data, s.Use(mask), s.baseAt(base))
}

// peelVectors takes off an address the whole vectors of some bytes that an access can add itself.
func (s selector) peelVectors(v ir.Value, bytes int64) (base ir.Value, vectors int64) {
	for s.Op(v) == ir.PtrAdd && s.At(v).Aux < 1<<16 {
		n := s.timesVScale(s.Arg(v, 1)) * int64(s.At(v).Aux)
		if sum := vectors + n/bytes; n == 0 || n%bytes != 0 || sum < -8 || sum > 7 {
			break
		}
		v, vectors = s.Arg(v, 0), vectors+n/bytes
	}
	return v, vectors
}

// timesVScale returns the small multiple of vscale that v is, or 0.
func (s selector) timesVScale(v ir.Value) int64 {
	const most = 1 << 10
	switch op := s.Op(v); op {
	case ir.VScale:
		return 1
	case ir.Mul, ir.Shl:
		if n, _ := s.Sint(s.Arg(v, 1)); op == ir.Mul && n > -most && n < most {
			return n * s.timesVScale(s.Arg(v, 0)) % (most * most)
		} else if op == ir.Shl && n > 0 && 1<<min(n, 16) < most {
			return s.timesVScale(s.Arg(v, 0)) << n % (most * most)
		}
	}
	return 0
}

// countsLanes selects v if it is the number of lanes in a scalable vector, and reports whether it is.
func (s selector) countsLanes(v ir.Value) bool {
	if s.Op(s.Arg(v, 0)) != ir.VScale {
		return false
	}
	lanes := s.timesVScale(v)
	ok := lanes >= 2 && lanes <= 16 && ir.IsPow2(lanes)
	if ok {
		s.Put(CNT, uint8(16/lanes), 0, s.Result(v))
	}
	return ok
}

func (s selector) selectIndexed(v ir.Value) {
	t, args := s.DataType(v), s.Args(v)
	in := mach.Inst{Op: GATHER[containerOf(t)/8], Size: laneSize(t), Scale: s.At(v).Access().Scale}
	base, index := s.baseAt(args[0]), mach.Operand{VReg: s.Reg(args[1]), Role: mach.Index}
	if s.Op(v) == ir.Gather {
		s.Add(in, s.Result(v).Def(), s.Use(args[2]), base, index)
		return
	}
	in.Op = SCATTER[containerOf(t)/8]
	s.Add(in, s.Use(args[2]), s.Use(args[3]), base, index)
}
