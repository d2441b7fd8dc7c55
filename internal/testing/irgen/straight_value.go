package irgen

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// varies is true once in n times, where lanes may differ.
func (w *laneWriter) varies(n int) bool { return !w.uniform && w.oneIn(n) }

// places returns the addresses of the lanes in a new array of records. The arrays of the output often overlap.
func (w *laneWriter) places(buffer ir.Value) laneValue {
	b, size, fields := &w.b, w.stored.Bytes(), w.Perm(w.lanes)
	if !w.varies(4) {
		slices.Sort(fields)
	}
	if w.varies(6) {
		fields[w.IntN(w.lanes)] = w.IntN(w.lanes)
	}
	spacing := 1
	if w.oneIn(8) {
		spacing = 2
	}
	length := (w.records*w.lanes-1)*spacing + 1
	room := straightBytes/size - length
	first := pick(w.generator, 0, room, min(room, w.IntN(w.lanes+2)), min(room, w.lanes), w.IntN(room+1))
	base := w.inEntry(func() ir.Value { return b.PtrAdd(buffer, w.maybeHidden(ir.I64, first), uint64(size), 0) })
	limit := ir.None
	if w.isLoop && w.oneIn(8) {
		limit = w.hidden(ir.I64, pick(w.generator, length, w.IntN(length)))
	}
	return func(lane int) ir.Value {
		index := b.ApplyInt(ir.Add, b.ApplyInt(ir.Mul, w.record, int64(w.lanes*spacing)), int64(fields[lane]*spacing))
		if limit != ir.None { // a bounds check
			next := b.NewBlock()
			b.Branch(b.Cmp(ir.ULT, index, limit), ir.Certain-1, next, w.exit)
			b.Block = next
		}
		return b.PtrAdd(base, index, uint64(size), 0)
	}
}

func (w *laneWriter) loadElement(address ir.Value) ir.Value {
	return w.b.Cast(w.extension, w.t, w.b.Load(w.stored, address, w.stored.Bytes()))
}

func (w *laneWriter) loads(buffer ir.Value) laneValue {
	address := w.places(buffer)
	return func(lane int) ir.Value { return w.loadElement(address(lane)) }
}

// number returns a small constant.
func (w *laneWriter) number() ir.Value {
	if w.t.IsFloat() {
		return w.b.Float(w.t, float64(1+w.IntN(8))/4)
	}
	return w.b.Int(w.t, int64(w.IntN(8)))
}

func (w *laneWriter) constants() laneValue {
	values := slices.Repeat([]ir.Value{w.number()}, w.lanes)
	if w.varies(2) {
		for lane := range values {
			values[lane] = w.number()
		}
	}
	return func(lane int) ir.Value { return values[lane] }
}

func (w *laneWriter) leaf() laneValue {
	switch n := w.IntN(10); {
	case n == 0:
		return w.constants()
	case n == 1:
		x := w.inEntry(func() ir.Value { return w.loadElement(w.in) })
		return func(int) ir.Value { return x }
	case n < 4:
		return w.loads(w.out)
	case n < 6 && w.state != nil:
		state, turn := w.state, pick(w.generator, 0, 0, 1)
		return func(lane int) ir.Value { return w.get(state[(lane+turn)%w.lanes]) }
	}
	return w.loads(w.in)
}

// expression returns a computation whose floats are finite. Now and then a lane has another.
func (w *laneWriter) expression(depth int) laneValue {
	value := w.bare(depth)
	return func(lane int) ir.Value { return w.bounded(value(lane)) }
}

func (w *laneWriter) bare(depth int) laneValue {
	usual := w.leaf()
	if depth > 0 && !w.oneIn(5) {
		usual = pick(w.generator, w.binary, w.binary, w.binary, w.byConstant, w.choice, w.butterfly)(depth - 1)
	}
	if !w.varies(12) {
		return usual
	}
	odd, other := w.IntN(w.lanes), w.leaf()
	return func(lane int) ir.Value {
		if lane == odd {
			return other(lane)
		}
		return usual(lane)
	}
}

func (w *laneWriter) add() ir.Op {
	if w.t.IsFloat() {
		return ir.FAdd
	}
	return ir.Add
}

func (w *laneWriter) subtract() ir.Op {
	if w.t.IsFloat() {
		return ir.FSub
	}
	return ir.Sub
}

// bounded keeps a float far from overflow, through any number of iterations.
func (w *laneWriter) bounded(x ir.Value) ir.Value {
	const bound = 64
	if w.t.IsInt() {
		return x
	}
	return w.b.Apply(ir.MaxNum, w.b.Apply(ir.MinNum, x, w.b.Float(w.t, bound)), w.b.Float(w.t, -bound))
}

func (w *laneWriter) binary(depth int) laneValue {
	op := pick(w.generator, ir.Add, ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.SMin, ir.UMax)
	if w.t.IsFloat() {
		op = pick(w.generator, ir.FAdd, ir.FSub, ir.FMul)
	}
	left, right, exchanged := w.bare(depth), w.bare(depth), w.Uint32()&w.Uint32()
	subtracts := uint32(0)
	if op == w.add() && w.varies(2) {
		subtracts = pick(w.generator, 0xAAAA, w.Uint32())
	}
	return func(lane int) ir.Value {
		x, y := left(lane), right(lane)
		switch {
		case subtracts>>lane&1 != 0:
			return w.b.Apply(w.subtract(), x, y)
		case exchanged>>lane&1 != 0 && op.Commutes():
			return w.b.Apply(op, y, x)
		}
		return w.b.Apply(op, x, y)
	}
}

// byConstant has lanes that simplification changes, or leaves without the operation.
func (w *laneWriter) byConstant(depth int) laneValue {
	op := pick(w.generator, ir.Mul, ir.Add, ir.Shl, ir.LShr, ir.AShr, ir.UDiv, ir.Abs)
	if w.t.IsFloat() {
		op = pick(w.generator, ir.FMul, ir.FDiv, ir.FNeg)
	}
	operand, constant, skipped := w.bare(depth), w.constants(), -1
	if w.varies(3) {
		skipped = w.IntN(w.lanes)
	}
	return func(lane int) ir.Value {
		switch x := operand(lane); {
		case lane == skipped || op == ir.UDiv && w.b.IsZero(constant(lane)):
			return x
		case op.Arity() == 1:
			return w.b.Apply(op, x)
		default:
			return w.b.Apply(op, x, constant(lane))
		}
	}
}

func (w *laneWriter) choice(depth int) laneValue {
	pred := pick(w.generator, ir.SLT, ir.UGT, ir.EQ)
	if w.t.IsFloat() {
		pred = pick(w.generator, ir.FOLT, ir.FOGE)
	}
	left, right, other, mirrored := w.bare(depth), w.leaf(), w.leaf(), -1
	if w.varies(2) {
		mirrored = w.IntN(w.lanes)
	}
	return func(lane int) ir.Value {
		x, y := left(lane), right(lane)
		cond := w.b.Cmp(pred, x, y)
		if lane == mirrored {
			cond = w.b.Cmp(pred.Swapped(), y, x)
		}
		return w.b.Select(cond, x, other(lane))
	}
}

// butterfly combines each lane with a neighbour, so that values are shared among lanes.
func (w *laneWriter) butterfly(depth int) laneValue {
	if w.uniform {
		return w.binary(depth)
	}
	operand := w.bare(min(depth, 1))
	return func(lane int) ir.Value {
		x, y := operand(lane&^1), operand(min(lane|1, w.lanes-1))
		if lane%2 == 0 {
			return w.b.Apply(w.add(), x, y)
		}
		return w.b.Apply(w.subtract(), x, y)
	}
}
