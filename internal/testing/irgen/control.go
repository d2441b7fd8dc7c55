package irgen

import (
	"strconv"

	"github.com/weft/weft/internal/ir"
)

// Statements and calls nest at most maxDepth deep, and a loop's counter stays below countLimit.
const (
	maxDepth   = 3
	countLimit = 16
)

// statements emits about size operations.
func (g *generator) statements(size int) {
	for size > 0 {
		inner := 0
		switch nests := g.depth < maxDepth && g.oneIn(5); {
		case nests && g.opts.Calls && (!g.opts.Control || g.oneIn(4)):
			inner = g.IntN(size)
			g.call(inner)
		case nests && g.opts.Control:
			inner = g.IntN(size)
			g.depth++
			pick(g, g.branch, g.branch, g.switchOn, g.loop, g.loop, g.loop, g.tangle)(inner)
			g.depth--
		case g.opts.Control && g.oneIn(6):
			g.useSlot()
		default:
			g.operation()
		}
		size -= 1 + inner
	}
}

// scoped runs emit, and forgets the values that it defines.
func (g *generator) scoped(emit func()) {
	values, slots, indices := len(g.pool), len(g.slots), len(g.indices)
	emit()
	g.pool, g.slots, g.indices = g.pool[:values], g.slots[:slots], g.indices[:indices]
}

// join is a block that starts with phis.
type join struct {
	block ir.Block
	phis  []ir.Value
}

// newJoin returns a block with phis of the given types, and then some of random ones.
func (g *generator) newJoin(types ...ir.Type) join {
	j := join{block: g.b.NewBlock()}
	for range g.IntN(4) {
		types = append(types, g.typeWhere(func(ir.Type) bool { return true }))
	}
	for _, t := range types {
		j.phis = append(j.phis, g.b.NewPhi(j.block, t))
	}
	return j
}

// prepare gives each phi its operand for the edge that is added next: first those given, then random ones.
func (g *generator) prepare(j join, first ...ir.Value) {
	for i, phi := range j.phis {
		if i >= len(first) {
			first = append(first, g.value(g.b.Type(phi)))
		}
		g.b.AppendArg(phi, first[i])
	}
}

func (g *generator) enter(j join) {
	g.b.Block = j.block
	for _, phi := range j.phis {
		g.add(phi)
	}
}

func (g *generator) condition() ir.Value { return g.mask(g.anyType().Elem()) }

// arm fills a block that leads to j.
func (g *generator) arm(block ir.Block, size int, j join) {
	g.scoped(func() {
		g.b.Block = block
		g.statements(size)
		g.prepare(j)
		g.b.Jump(j.block)
	})
}

func (g *generator) branch(size int) {
	then, end := g.b.NewBlock(), g.newJoin()
	if g.oneIn(2) {
		g.prepare(end)
		g.b.Branch(g.condition(), 0, then, end.block)
	} else {
		otherwise := g.b.NewBlock()
		g.b.Branch(g.condition(), 0, then, otherwise)
		size /= 2
		g.arm(otherwise, size, end)
	}
	g.arm(then, size, end)
	g.enter(end)
}

func (g *generator) switchOn(size int) {
	b, t, end := &g.b, pick(g, ir.I8, ir.I32, ir.I64), g.newJoin()
	arms := make([]ir.Block, 1+g.IntN(5))
	for i := range arms {
		arms[i] = b.NewBlock()
	}
	spacing, first := pick(g, 1, 1, 7), int64(g.IntN(9)-4)
	args := []ir.Value{b.ApplyInt(ir.Add, b.ApplyInt(ir.Mul, g.below(t, 16), int64(spacing)), first)}
	for _, n := range g.Perm(16)[:len(arms)-1+g.IntN(10)] {
		args = append(args, b.Int(t, first+int64(n*spacing)))
	}
	b.Make(ir.Switch, ir.Void, args...)
	for i := range args {
		b.AddEdge(b.Block, arms[i%len(arms)])
	}
	for _, block := range arms {
		g.arm(block, size/len(arms), end)
	}
	g.enter(end)
}

// counter describes a loop that runs while its counter compares with limit by pred.
type counter struct {
	start, limit ir.Value
	step         int64
	pred         ir.Pred
	flags        ir.Flags
}

func (g *generator) newCounter() counter {
	t := pick(g, ir.I8, ir.I32, ir.I32, ir.I64, ir.I64)
	c := counter{g.below(t, 3), g.below(t, countLimit/2), pick[int64](g, 1, 1, 1, 2, 3), pick(g, ir.SLT, ir.ULT, ir.SLE), pick(g, 0, ir.NSW)}
	switch g.IntN(4) {
	case 0:
		c.start, c.limit, c.step, c.pred = c.limit, c.start, -c.step, pick(g, ir.SGT, ir.SGE)
	case 1:
		c.start, c.limit, c.step, c.pred = g.b.Zero(t), g.b.ApplyInt(ir.Add, c.limit, 1), 1, ir.NE
	}
	return c
}

// loop emits a counted loop with its test at the top or the bottom, and perhaps a second exit.
func (g *generator) loop(size int) {
	b, c, atTop := &g.b, g.newCounter(), g.oneIn(2)
	header, end := g.newJoin(b.Type(c.start), b.Type(g.out)), g.newJoin()
	leaveUnless := func(cond ir.Value) {
		next := b.NewBlock()
		g.prepare(end)
		b.Branch(cond, 0, next, end.block)
		b.Block = next
	}
	g.prepare(header, c.start, g.out)
	b.Jump(header.block)
	i, cursor := header.phis[0], header.phis[1]
	g.enter(join{header.block, header.phis[2:]})
	g.scoped(func() {
		if atTop {
			leaveUnless(b.Cmp(c.pred, i, c.limit))
		}
		g.indices, g.pool = append(g.indices, i), append(g.pool, i)
		if g.statements(size / 2); g.oneIn(4) {
			leaveUnless(g.condition())
		}
		if g.statements(size - size/2); g.oneIn(3) {
			b.Store(cursor, g.value(ir.I16), 2)
		}
		next := b.ApplyFlags(ir.Add, c.flags, i, b.Int(b.Type(i), c.step))
		if g.prepare(header, next, b.Offset(cursor, 2)); atTop {
			b.Jump(header.block)
			return
		}
		g.prepare(end)
		b.Branch(b.Cmp(c.pred, next, c.limit), 0, header.block, end.block)
	})
	if g.enter(end); g.oneIn(2) {
		g.add(i)
	}
}

// tangle emits a cycle of two blocks that can be entered at both.
func (g *generator) tangle(size int) {
	b, end := &g.b, g.newJoin()
	halves, rounds := [2]join{g.newJoin(ir.I32), g.newJoin(ir.I32)}, g.below(ir.I32, 4)
	g.prepare(halves[0], rounds)
	g.prepare(halves[1], rounds)
	b.Branch(g.condition(), 0, halves[0].block, halves[1].block)
	for i, half := range halves {
		g.scoped(func() {
			g.enter(half)
			g.statements(size / 2)
			g.prepare(halves[1-i], b.ApplyInt(ir.Sub, half.phis[0], 1))
			g.prepare(end)
			b.Branch(b.CmpInt(ir.SGT, half.phis[0], 0), 0, halves[1-i].block, end.block)
		})
	}
	g.enter(end)
}

// affine returns an i64 from 0 to 5*countLimit that depends on the counters of the loops around.
func (g *generator) affine() ir.Value {
	b, i := &g.b, pick(g, g.indices...)
	if g.oneIn(3) {
		i = b.ApplyFlags(ir.Mul, ir.NSW, i, b.Int(b.Type(i), int64(2+g.IntN(2))))
	}
	if g.oneIn(3) {
		i = b.ApplyFlags(ir.Add, ir.NSW, i, g.below(b.Type(i), 4))
	}
	i = b.Resize(pick(g, ir.SExt, ir.ZExt), ir.I64, i)
	switch g.IntN(5) {
	case 0:
		return b.Apply(ir.Sub, b.Int(ir.I64, 4*countLimit), i)
	case 1:
		return b.Apply(ir.Add, i, b.Resize(ir.SExt, ir.I64, pick(g, g.indices...)))
	}
	return i
}

// call emits a new function and one or two calls of it.
func (g *generator) call(size int) {
	params := make([]ir.Type, g.IntN(pick(g, 4, 14)))
	for i := range params {
		params[i] = g.anyType()
	}
	callee, result := generator{Rand: g.Rand, opts: g.opts, program: g.program, depth: g.depth + 1}, g.anyType()
	f := callee.start("g"+strconv.Itoa(len(g.program.Module.Globals)), result, params)
	f.Global.Linkage, f.Sig.Attrs = ir.Internal, pick(g, 0, ir.NoInline)
	callee.statements(size)
	callee.b.Return(callee.value(result))
	for range 1 + g.IntN(2) {
		args := []ir.Value{g.in, g.out}
		for _, t := range params {
			args = append(args, g.value(t))
		}
		g.add(g.b.Call(f.Sig, g.b.Symbol(f.Global), args...))
	}
}
