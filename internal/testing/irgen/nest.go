package irgen

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// The arrays of a nest lie in buffers of nestBytes, each at one end or anywhere, so they sometimes overlap.
const (
	nestBytes  = 1 << 16
	nestPoints = 3000 // about the most iterations in all
)

// dim is one of the ranges that a nest's loops run over. Several loops may run over the same.
type dim struct {
	size  int
	limit ir.Value
	// bound, if set, is a range whose counter is the first or the last value of this one.
	bound   *dim
	isUpper bool
	i       ir.Value // the counter, in a loop over it
}

// nest is what GenerateNest is writing.
type nest struct {
	*generator
	elem, index ir.Type
	// flags are those of floating-point sums. With Reassoc, all numbers are small and whole.
	flags     ir.Flags
	exit      ir.Block
	hasChecks bool
}

// GenerateNest returns a program that is one nest of loops over arrays: products, reductions, transposes and
// stencils, in any order of their loops and with dependences in every direction.
func GenerateNest(seed uint64) *Program {
	g := newGenerator(seed, Options{Lanes: ScalarLanes})
	n := &nest{generator: g, elem: pick(g, ir.I16, ir.I32, ir.I32, ir.I64, ir.Float, ir.Float, ir.Double)}
	n.index, n.hasChecks = pick(g, ir.I64, ir.I64, ir.I32), g.oneIn(4)
	p, b := g.program, &g.b
	form := pick(g, n.sumInVariable, n.sumInVariable, n.sumInMemory, n.sumInMemory, n.stencil)
	if n.elem.IsFloat() && g.oneIn(3) {
		n.flags, form = ir.Reassoc, n.sumInVariable
	}
	p.In, p.Out = n.numbers(), n.numbers()
	p.Func = g.start("f", ir.Void, nil)
	if g.oneIn(2) {
		p.Func.Sig.Params[0].Attrs = ir.NoAlias
	}
	n.exit = b.NewBlock()
	form()
	b.Jump(n.exit)
	b.Block = n.exit
	b.Return()
	return p
}

// numbers returns a buffer of elements. Floats stay far from overflow, and their sums depend on the order.
func (n *nest) numbers() (data []byte) {
	if !n.elem.IsFloat() {
		return n.noise(nestBytes)
	}
	for len(data) < nestBytes {
		x := n.Float64() - 0.5
		if n.flags != 0 {
			x = float64(1 + n.IntN(3))
		}
		if n.elem == ir.Float {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(x)))
		} else {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x))
		}
	}
	return data
}

// dims returns some ranges, of which one is long enough for several vectors.
func (n *nest) dims(count int) (dims []*dim) {
	room := nestPoints
	for i := range count {
		size := 1 + n.IntN(min(room, pick(n.generator, 6, 20, 40)))
		if i == 0 {
			size = pick(n.generator, 1+n.IntN(40), 1+n.IntN(150), 16<<n.IntN(3))
		}
		dims, room = append(dims, &dim{size: size, limit: n.maybeHidden(n.index, size)}), max(1, room/size)
	}
	n.Shuffle(min(count, pick(n.generator, 2, 3)), func(i, j int) { dims[i], dims[j] = dims[j], dims[i] })
	return dims
}

// loops runs body in loops over some ranges, the first outermost. It runs around before and after each inner loop.
func (n *nest) loops(dims []*dim, around func(inner []*dim), body func()) {
	if len(dims) == 0 {
		body()
		return
	}
	b, d := &n.b, dims[0]
	from, to := b.Zero(n.index), d.limit
	switch {
	case d.bound != nil && d.isUpper:
		from = d.bound.i
	case d.bound != nil:
		to = b.ApplyFlags(ir.Add, ir.NSW, d.bound.i, b.Int(n.index, int64(d.size-d.bound.size)))
	}
	counter := n.newVariable(b.Zero(n.index))
	n.set(counter, from)
	header, work, done := b.NewBlock(), b.NewBlock(), b.NewBlock()
	b.Jump(header)
	b.Block = header
	b.Branch(b.Cmp(ir.SLT, n.get(counter), to), 0, work, done)
	b.Block, d.i = work, ir.None
	d.i = n.get(counter)
	around(dims[1:])
	n.loops(dims[1:], around, body)
	around(dims[1:])
	n.set(counter, b.ApplyFlags(ir.Add, ir.NSW, d.i, b.Int(n.index, 1)))
	b.Jump(header)
	b.Block, d.i = done, ir.None
}

func nothing([]*dim) {}

// maybeTriangle may bound a range by one whose loop is around it.
func (n *nest) maybeTriangle(outer, inner *dim) {
	if !n.oneIn(5) {
		return
	}
	inner.bound, inner.isUpper = outer, n.oneIn(2)
	outer.size = min(outer.size, 40)
	inner.size = outer.size + n.IntN(3)
	outer.limit, inner.limit = n.maybeHidden(n.index, outer.size), n.maybeHidden(n.index, inner.size)
}

// term returns a value of elements of new arrays, each over some of the ranges.
func (n *nest) term(shapes ...[]*dim) ir.Value {
	b := &n.b
	narrow, extension := n.elem, pick(n.generator, ir.SExt, ir.ZExt)
	if !n.elem.IsFloat() && n.oneIn(2) {
		narrow = pick(n.generator, ir.I8, ir.I16)
	}
	x := ir.None
	for _, shape := range shapes {
		source := n.in
		if n.flags == 0 && n.oneIn(6) {
			source = n.out
		}
		y := b.Cast(extension, n.elem, n.newTable(source, narrow, shape).load())
		switch {
		case x == ir.None:
			x = y
		case n.elem.IsFloat():
			x = b.Apply(pick(n.generator, ir.FMul, ir.FMul, ir.FSub), x, y)
		default:
			x = b.Apply(pick(n.generator, ir.Mul, ir.Mul, ir.Add, ir.Sub, ir.Xor), x, y)
		}
	}
	return n.varied(x, shapes[0])
}

// varied sometimes changes a value by a counter, a division or a count of bits.
func (n *nest) varied(x ir.Value, dims []*dim) ir.Value {
	b := &n.b
	if n.elem.IsFloat() || !n.oneIn(4) {
		return x
	}
	switch n.IntN(4) {
	case 0:
		return b.Cast(ir.Trunc, n.elem, b.Apply(ir.CtPop, b.Cast(ir.SExt, ir.I64, x)))
	case 1:
		return b.Apply(ir.Add, x, b.Resize(ir.SExt, n.elem, pick(n.generator, dims...).i))
	case 2:
		return b.Apply(ir.UDiv, b.Int(n.elem, 1000), b.ApplyInt(ir.UMax, x, 1))
	}
	return b.ApplyInt(ir.Add, x, 3)
}

// combined returns a sum or the like with one more term.
func (n *nest) combined(sum, term ir.Value) ir.Value {
	if n.elem.IsFloat() {
		return n.b.ApplyFlags(ir.FAdd, n.flags, sum, term)
	}
	return n.b.Apply(pick(n.generator, ir.Add, ir.Add, ir.Add, ir.SMin, ir.UMax, ir.Xor, ir.Sub), sum, term)
}

// maybeIf runs body, at times only if x is less than y.
func (n *nest) maybeIf(x, y ir.Value, body func()) {
	b, pred := &n.b, ir.SLT
	if !n.oneIn(6) {
		body()
		return
	}
	if n.elem.IsFloat() {
		pred = ir.FOLT
	}
	then, join := b.NewBlock(), b.NewBlock()
	b.Branch(b.Cmp(pred, x, y), 0, then, join)
	b.Block = then
	body()
	b.Jump(join)
	b.Block = join
}

// operandsOf returns the ranges of the operands of a product: each has those that are summed over, and one other.
func operandsOf(kept, summed []*dim) (shapes [][]*dim) {
	for _, d := range kept {
		shapes = append(shapes, append([]*dim{d}, summed...))
	}
	if len(kept) == 1 {
		shapes = append(shapes, summed)
	}
	return shapes
}

// sumInVariable writes: for i, j { s = ...; for k { s += a[i,k] * b[k,j] }; c[i,j] = ... s }.
func (n *nest) sumInVariable() {
	outer := pick(n.generator, 1, 2, 2, 2)
	dims := n.dims(outer + pick(n.generator, 1, 1, 1, 2))
	kept, summed := dims[:outer], dims[outer:]
	n.maybeTriangle(dims[0], dims[1])
	result, sum := n.newTable(n.out, n.elem, kept), n.newVariable(n.b.Zero(n.elem))
	n.loops(kept, nothing, func() {
		start := pick(n.generator, result.load, func() ir.Value { return n.b.Zero(n.elem) },
			func() ir.Value { return n.term(kept[len(kept)-1:]) })
		n.set(sum, start())
		n.loops(summed, nothing, func() {
			term := n.term(operandsOf(kept, summed)...)
			n.maybeIf(term, n.get(sum), func() { n.set(sum, n.combined(n.get(sum), term)) })
		})
		x := n.get(sum)
		if n.oneIn(2) {
			x = n.combined(x, pick(n.generator, result.load, func() ir.Value { return n.term(kept[:1]) })())
		}
		n.maybeIf(x, n.term(kept), func() { result.store(x) })
	})
}

// sumInMemory writes c[i,j] += a[i,k] * b[k,j] in any order of the loops, with others beside them that set or
// change the same elements of c.
func (n *nest) sumInMemory() {
	dims := n.dims(pick(n.generator, 2, 3, 3, 3, 4))
	kept, summed := slices.Clone(dims[:min(2, len(dims)-1)]), slices.Clone(dims[min(2, len(dims)-1):])
	n.Shuffle(len(dims), func(i, j int) { dims[i], dims[j] = dims[j], dims[i] })
	n.maybeTriangle(dims[0], dims[1+n.IntN(len(dims)-1)])
	result, isImperfect := n.newTable(n.out, n.elem, kept), n.oneIn(2)
	beside := func(inner []*dim) {
		missing := slices.DeleteFunc(slices.Clone(inner), func(d *dim) bool { return !slices.Contains(kept, d) })
		if isImperfect && len(inner) > 0 && slices.Contains(summed, inner[0]) && !n.oneIn(3) {
			n.loops(missing, nothing, func() { result.store(n.combined(result.load(), n.term(kept[:1]))) })
		}
	}
	n.loops(dims, beside, func() {
		old, term := result.load(), n.term(operandsOf(kept, summed)...)
		n.maybeIf(term, old, func() { result.store(n.combined(old, term)) })
	})
}

// stencil writes m[i,j] = m[i+a, j+b] + x[j,i], where a and b may have any sign, and m[i,k] may be a term too.
func (n *nest) stencil() {
	dims := n.dims(pick(n.generator, 2, 2, 3))
	n.maybeTriangle(dims[0], dims[1])
	m := n.newTable(n.out, n.elem, dims[:pick(n.generator, 2, len(dims))])
	n.loops(dims, nothing, func() {
		x := n.term(dims[len(dims)-2:])
		if n.oneIn(4) {
			x = n.combined(m.pivot(dims[len(dims)-1]), x)
		}
		for range n.IntN(3) {
			x = n.combined(m.neighbour(), x)
		}
		m.store(x)
	})
}
