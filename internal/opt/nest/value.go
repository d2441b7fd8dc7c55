package nest

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
)

// emitter writes the code of a tiling, into its own function or a scratch one.
type emitter struct {
	*writer
	*tiling
	// outside returns a value from before the nest as one of the function that is being written.
	outside func(ir.Value) ir.Value
	index   ir.Type // an integer as wide as a pointer
	scratch ir.Value

	// width is the lanes of the vectors being written.
	width  int
	values map[valueKey]madeValue
	// counters has the value of each counter that is of no axis, and running the innermost loop of those.
	counters [affine.MaxLoops + 1]ir.Value
	running  running

	strip
	block
	progress
	// rowAt has the number of each row of the tile, and columnAt that of the first column of each of its vectors.
	rowAt, columnAt []ir.Value
	// terms, in the last step of a sum whose terms are in lanes, has the lanes that count.
	terms ir.Value
	// isPacked says that the loads in packs read the panel.
	isPacked bool
	// hottest is the header of the first hot loop of a tile.
	hottest ir.Block
	// isChecking says that the code is a check before the nest, which has no vectors.
	isChecking bool
	// isPriced says that the code is only for its price, and so leaves out what is rare.
	isPriced bool
}

// point is one row and one vector of columns of a tile.
type point struct{ row, column int }

type valueKey struct {
	node *affine.Node
	point
}

type madeValue struct {
	ir.Value
	scope *scope
}

func (t *tiling) newEmitter(b ir.Builder, outside func(ir.Value) ir.Value) *emitter {
	b.Pos = t.Root.Pos
	index := ir.Int(t.tiler.target.Info().PointerBits)
	return &emitter{
		writer: newWriter(b), tiling: t, outside: outside, index: index, width: t.lanes,
		values: map[valueKey]madeValue{},
	}
}

func (e *emitter) number(n int) ir.Value { return e.Int(e.index, int64(n)) }

func (e *emitter) plus(x ir.Value, n int) ir.Value { return e.ApplyInt(ir.Add, x, int64(n)) }

// pointsOf returns the points of the tile at which a node has different values.
func (e *emitter) pointsOf(n *affine.Node) (points []point) {
	for row := range e.rowAt {
		for column := range e.columnAt {
			if at := (point{row, column}); e.keyOf(n, at).point == at {
				points = append(points, at)
			}
		}
	}
	return points
}

func (e *emitter) keyOf(n *affine.Node, at point) valueKey {
	if n.Varies&e.rows.set() == 0 {
		at.row = 0
	}
	if n.Varies&e.columns.set() == 0 {
		at.column = 0
	}
	return valueKey{n, at}
}

func (e *emitter) bind(n *affine.Node, at point, v ir.Value) {
	e.values[e.keyOf(n, at)] = madeValue{v, e.scope}
}

func (e *emitter) isVector(n *affine.Node) bool { return !e.isChecking && e.isInLanes(n) }

func (e *emitter) typeOf(n *affine.Node) ir.Type {
	if e.isVector(n) {
		return ir.Vector(e.width, n.Type)
	}
	return n.Type
}

// value returns that of a node at a point, which is a scalar if all lanes have the same.
func (e *emitter) value(n *affine.Node, at point) ir.Value {
	key := e.keyOf(n, at)
	if made, ok := e.values[key]; ok && !made.scope.isClosed {
		return made.Value
	}
	var v ir.Value
	switch n.Kind {
	case affine.Outside:
		return e.outside(n.Value)
	case affine.Index:
		v = e.indexValue(n, key.point)
	case affine.Compute:
		v = e.compute(n, key.point)
	case affine.Load:
		v = e.load(n, key.point)
	default:
		panic("nest: a value of a loop is used outside it")
	}
	e.bind(n, at, v)
	return v
}

// valueAs returns the value of a node with the shape of another's.
func (e *emitter) valueAs(user, n *affine.Node, at point) ir.Value {
	if e.isVector(user) {
		return e.spread(e.value(n, at))
	}
	return e.value(n, at)
}

func (e *emitter) spread(x ir.Value) ir.Value {
	if e.Type(x).IsVector() {
		return x
	}
	return e.Splat(ir.Vector(e.width, e.Type(x)), x)
}

func (e *emitter) compute(n *affine.Node, at point) ir.Value {
	args := make([]ir.Value, len(n.Args))
	for i, arg := range n.Args {
		args[i] = e.valueAs(n, arg, at)
	}
	in := n.Inst
	in.Type = e.typeOf(n)
	if in.Op == ir.Select {
		in.Aux = 0 // no branch is meant
	}
	if in.Op.IsDivision() && !e.Op(args[1]).IsConst() || in.Op.IsDivision() && e.IsOnes(args[1]) {
		if active := e.active(n, at); active != ir.None { // an idle lane may hold a zero
			args[1] = e.Select(active, args[1], e.Int(in.Type, 1))
		}
	}
	defer e.at(in.Pos)()
	return e.Emit(in, args...)
}

// at moves the builder to a place in the source, until the result is called.
func (e *emitter) at(pos ir.Pos) (restore func()) {
	old := e.Pos
	if pos != 0 {
		e.Pos = pos
	}
	return func() { e.Pos = old }
}

func (e *emitter) indexValue(n *affine.Node, at point) ir.Value {
	t := ir.Int(max(n.Type.Bits(), e.index.Bits()))
	first := e.Cast(ir.Trunc, n.Type, e.poly(n.Poly, at, t))
	if !e.isVector(n) {
		return first
	}
	stride := e.Cast(ir.Trunc, n.Type, e.poly(n.Poly.Stride(e.columns.counter()), at, t))
	return e.Apply(ir.Add, e.spread(first), e.multiplesOf(stride))
}

// multiplesOf returns the vector {0, step, 2*step, ...}.
func (e *emitter) multiplesOf(step ir.Value) ir.Value {
	return e.Apply(ir.Mul, e.Make(ir.StepVector, ir.Vector(e.width, e.Type(step))), e.spread(step))
}

// poly evaluates a polynomial in integers of type t. It adds the counters of inner loops last, so that the rest
// can move out of them.
func (e *emitter) poly(p affine.Poly, at point, t ir.Type) ir.Value {
	counters := p.Counters()
	if inner := counters &^ e.axisSet(); inner != 0 {
		counters = inner
	}
	if counters != 0 {
		stride, rest := p.Split(counters.Last())
		moved := e.Apply(ir.Mul, e.Resize(ir.SExt, t, e.counter(counters.Last(), at)), e.poly(stride, at, t))
		return e.Apply(ir.Add, e.poly(rest, at, t), moved)
	}
	sum := e.Zero(t)
	for i := len(p) - 1; i >= 0; i-- {
		product := e.Int(t, 1)
		for _, v := range p[i].Factors() {
			product = e.Apply(ir.Mul, e.symbol(v, at, t), product)
		}
		sum = e.Apply(ir.Add, sum, e.ApplyInt(ir.Mul, product, p[i].Scale))
	}
	return sum
}

// invariant evaluates a polynomial that is the same at all points of a tile.
func (e *emitter) invariant(p affine.Poly) ir.Value { return e.poly(p, point{}, e.index) }

func (e *emitter) counter(v affine.Var, at point) ir.Value {
	switch {
	case e.rows.set().Has(v):
		return e.rowAt[at.row]
	case e.columns.set().Has(v):
		return e.columnAt[at.column]
	}
	return e.counters[v]
}

func (e *emitter) symbol(v affine.Var, at point, t ir.Type) ir.Value {
	x := e.value(e.Nest.Symbol(v), at)
	if from := e.Type(x); from.IsPtr() {
		return e.Resize(ir.ZExt, t, e.Cast(ir.PtrToInt, from.AsInt(), x))
	}
	return e.Resize(ir.SExt, t, x)
}
