package slp

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/peephole"
)

// C computes on int what it loads and stores as bytes. A truncation of new vector code is pushed toward the loads.
// The wide operations are left, and die unless something else needs them.
//
//	byte((int(a) * 3 + int(b)) >> 2)     =>     byte((uint16(a) * 3 + uint16(b)) >> 2)

// narrowing is a vector, and the type that it is truncated to.
type narrowing struct {
	wide ir.Value
	t    ir.Type
}

func isExtension(op ir.Op) bool { return op == ir.ZExt || op == ir.SExt }

// truncate returns the low bits of x.
func (e *emitter) truncate(x ir.Value, t ir.Type) ir.Value {
	const reach = 8
	if t.ElemBits() < 8 || !e.comesFromNarrow(x, reach) {
		return e.Cast(ir.Trunc, t, x)
	}
	saturated := peephole.Idiom(&e.Builder, e.New(ir.Inst{Op: ir.Trunc, Type: t}, x))
	if saturated != ir.None {
		return saturated
	}
	// An earlier narrowing may stand later in the block, so each truncation starts afresh.
	e.narrowed = map[narrowing]ir.Value{}
	return e.lowBits(x, t)
}

// comesFromNarrow reports whether narrower lanes would spare an extension.
func (e *emitter) comesFromNarrow(x ir.Value, depth int) bool {
	op := e.Op(x)
	if isExtension(op) {
		return true
	}
	if depth == 0 || x < e.edit.first || !op.IsIntArithmetic() && op != ir.Select && op != ir.Shuffle {
		return false
	}
	for _, arg := range e.Args(x) {
		if e.comesFromNarrow(arg, depth-1) {
			return true
		}
	}
	return false
}

func (e *emitter) lowBits(x ir.Value, t ir.Type) ir.Value {
	t = e.Type(x).WithElem(t.Elem())
	if e.Type(x) == t {
		return x
	}
	key := narrowing{x, t}
	if e.narrowed[key] == ir.None {
		e.narrowed[key] = e.recompute(x, t)
	}
	return e.narrowed[key]
}

// recompute is lowBits without its memory. What it makes may wrap, so it has no flags.
func (e *emitter) recompute(x ir.Value, t ir.Type) ir.Value {
	const reach = 6
	op := e.Op(x)
	low := func(i int) ir.Value { return e.lowBits(e.Arg(x, i), t) }
	switch {
	case x < e.edit.first || !e.comesFromNarrow(x, reach):
	case isExtension(op):
		return e.Resize(op, t, e.Arg(x, 0))
	case op.IsOneOf(ir.Add, ir.Sub, ir.Mul) || op.IsLogic():
		return e.Apply(op, low(0), low(1))
	case op == ir.Select:
		return e.Select(e.Arg(x, 0), low(1), low(2))
	case op == ir.Shuffle:
		return e.Shuffle(low(0), low(1), e.Mask(x))
	default:
		bits := max(t.ElemBits(), e.bitsNeeded(x, t.ElemBits()))
		if lanes := t.WithBits(ir.CeilPow2(bits)); lanes.ElemBits() < e.Type(x).ElemBits() {
			var args []ir.Value
			for i := range e.Args(x) {
				args = append(args, e.lowBits(e.Arg(x, i), lanes))
			}
			return e.Cast(ir.Trunc, t, e.Apply(op, args...))
		}
	}
	return e.Cast(ir.Trunc, t, x)
}

// bitsNeeded returns the fewest bits in which the operation of x gives some low bits of its result.
func (e *emitter) bitsNeeded(x ir.Value, demanded int) int {
	op, all := e.Op(x), e.Type(x).ElemBits()
	first, last := e.Arg(x, 0), e.Arg(x, len(e.Args(x))-1)
	unsigned := func(v ir.Value) int { return analysis.KnownBits(e.Func, v).ActiveBits() }
	signed := func(v ir.Value) int { return all + 1 - analysis.SignBits(e.Func, v) }
	// The lanes must be wider than the count of a shift, and a right shift brings higher bits down.
	count := int(min(analysis.KnownBits(e.Func, last).Max(), uint64(all)))
	switch op {
	case ir.Shl:
		return count + 1
	case ir.LShr:
		return max(count+1, min(unsigned(first), demanded+count))
	case ir.AShr:
		return max(count+1, min(signed(first), demanded+count))
	case ir.UMin, ir.UMax, ir.UDiv, ir.URem:
		return max(unsigned(first), unsigned(last))
	case ir.SMin, ir.SMax, ir.Abs:
		return max(signed(first), signed(last))
	}
	return all
}
