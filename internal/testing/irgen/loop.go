package irgen

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// kernel is the loop that GenerateLoop is writing.
type kernel struct {
	trips   int
	i       ir.Value // the iteration, as an i64
	exit    ir.Block
	overlap bool // loads may read the output
	results []variable
}

// variable is a stack slot that is stored in the output after the loop, as a front end would have it.
type variable struct {
	address ir.Value
	t       ir.Type
}

// The buffers of a loop have a first area for the arrays, each of which touches one end of it or lies anywhere.
// The input has nothing else, so both of its ends are beside unmapped pages.
const (
	arrayBytes = 8192
	maxTrips   = 140
	maxStride  = 7
)

// GenerateLoop returns a program that is one loop over arrays, of the kinds that vectorizers look for.
func GenerateLoop(seed uint64) *Program {
	ops := slices.DeleteFunc(AllOps(), func(op ir.Op) bool { return !op.IsLanewise() })
	g := newGenerator(seed, Options{Lanes: ScalarLanes, Ops: ops})
	p, b := g.program, &g.b
	g.opts.Elems = []ir.Type{pick(g, OrdinaryElems...), pick(g, OrdinaryElems...), pick(g, ir.I8, ir.I16, ir.I32, ir.I64)}
	p.In, p.Out = g.noise(arrayBytes), g.noise(arrayBytes)
	p.Func = g.start("f", ir.Void, nil)
	if g.oneIn(2) {
		p.Func.Sig.Params[0].Attrs = ir.NoAlias
	}
	k := &kernel{trips: pick(g, g.IntN(4), g.IntN(40), g.IntN(maxTrips), g.IntN(maxTrips)), exit: b.NewBlock(), overlap: g.oneIn(4)}
	g.kernel = k
	if g.oneIn(4) {
		p.Func.Sig.Params[0].Deref = arrayBytes
	}
	loop := g.countedLoop
	if k.trips > 0 && g.oneIn(10) {
		loop = g.inclusiveLoop
	}
	loop(k.trips, k.exit, func(i ir.Value) {
		k.i = i
		for range 1 + g.IntN(3) {
			g.loopStatement()
		}
	})
	g.kernel, b.Block = nil, k.exit
	for _, v := range k.results {
		g.keep(b.Load(v.t, v.address, 1))
	}
	b.Return()
	return p
}

// noise returns bytes among which there are many small and equal numbers.
func (g *generator) noise(n int) []byte {
	data, mask := make([]byte, n), pick[byte](g, 0xFF, 0xFF, 0xC3, 0x41)
	for i := range data {
		data[i] = byte(g.Uint32()) & mask
	}
	return data
}

// inEntry builds something at the end of the entry block.
func (g *generator) inEntry(build func() ir.Value) ir.Value {
	defer func(b ir.Block) { g.b.Block = b }(g.b.Block)
	g.b.Block = ir.Entry
	return build()
}

// hidden returns an invariant that the compiler cannot know.
func (g *generator) hidden(t ir.Type, n int) ir.Value {
	return g.inEntry(func() ir.Value { return g.b.Make(ir.Opaque, t, g.b.Int(t, int64(n))) })
}

func (g *generator) maybeHidden(t ir.Type, n int) ir.Value {
	if g.oneIn(3) {
		return g.b.Int(t, int64(n))
	}
	return g.hidden(t, n)
}

func (g *generator) newVariable(start ir.Value) variable {
	b, t := &g.b, g.b.Type(start)
	v := variable{g.inEntry(func() ir.Value { return b.Alloca(b.Type(g.in), uint64(t.Bytes()), 1) }), t}
	g.inEntry(func() ir.Value { return b.Store(v.address, start, 1) })
	return v
}

// result returns a variable whose last value is part of the output.
func (g *generator) result(start ir.Value) variable {
	v := g.newVariable(start)
	g.kernel.results = append(g.kernel.results, v)
	return v
}

func (g *generator) get(v variable) ir.Value { return g.b.Load(v.t, v.address, 1) }

func (g *generator) set(v variable, x ir.Value) { g.b.Store(v.address, x, 1) }

// countedLoop runs body with the numbers below trips, counted up or down by a counter of some type.
func (g *generator) countedLoop(trips int, exit ir.Block, body func(i ir.Value)) {
	b, t, down := &g.b, pick(g, ir.I32, ir.I64, ir.I64), g.oneIn(5)
	first, step := pick(g, 0, 0, 3), pick(g, 1, 1, 1, 2)
	from, to := g.maybeHidden(t, first), g.maybeHidden(t, first+step*trips)
	pred, flags := pick(g, ir.SLT, ir.ULT, ir.NE), pick(g, ir.NSW, ir.NSW, 0)
	if down {
		from, to, step, pred = to, from, -step, pred.Swapped()
	}
	counter, count := g.newVariable(from), g.newVariable(b.Zero(ir.I64))
	g.set(counter, from)
	g.set(count, b.Zero(ir.I64))
	header, work := b.NewBlock(), b.NewBlock()
	b.Jump(header)
	b.Block = header
	b.Branch(b.Cmp(pred, g.get(counter), to), 0, work, exit)
	b.Block = work
	i := g.get(count)
	if step == 1 && g.oneIn(2) {
		i = b.Resize(pick(g, ir.SExt, ir.ZExt), ir.I64, b.ApplyFlags(ir.Sub, flags, g.get(counter), from))
	}
	g.scoped(func() { body(i) })
	g.set(counter, b.ApplyFlags(ir.Add, flags, g.get(counter), b.Int(t, int64(step))))
	g.set(count, b.ApplyInt(ir.Add, g.get(count), 1))
	b.Jump(header)
	b.Block = exit
}

// array returns the start of some elements in a buffer.
func (g *generator) array(buffer ir.Value, t ir.Type, length int) ir.Value {
	room := arrayBytes/t.Bytes() - length
	at := pick(g, 0, room, room, g.IntN(room+1), min(room, g.IntN(70)), max(0, min(room, arrayBytes/2/t.Bytes()-g.IntN(length+1))))
	offset := g.maybeHidden(ir.I64, at*t.Bytes())
	return g.inEntry(func() ir.Value { return g.b.PtrAdd(buffer, offset, 1, ir.InBounds) })
}

// records returns the addresses of some fields of this iteration's record in a new array.
func (g *generator) records(buffer ir.Value, t ir.Type) (fields []ir.Value) {
	b, k := &g.b, g.kernel
	stride := pick(g, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4, maxStride, 0)
	used := 1 + g.IntN(max(1, min(stride, 4)))
	last := max(0, k.trips-1) * stride
	base, step := g.array(buffer, t, last+used), b.Int(ir.I64, int64(stride))
	if g.oneIn(12) {
		step = g.hidden(ir.I64, stride)
	}
	index := b.Apply(ir.Mul, k.i, step)
	if g.oneIn(6) {
		index = b.Apply(ir.Sub, b.Int(ir.I64, int64(last)), index)
	}
	if g.oneIn(8) {
		g.maybeCheck(index, last+1)
	}
	for _, field := range g.Perm(used) {
		fields = append(fields, b.Offset(b.PtrAdd(base, index, uint64(t.Bytes()), ir.InBounds), int64(field*t.Bytes())))
	}
	return fields
}

func (g *generator) loadAt(t ir.Type, address ir.Value) ir.Value {
	return g.settled(g.b.Load(t, address, t.Bytes()))
}

// element returns a new value in a loop.
func (g *generator) element(t ir.Type) ir.Value {
	b, buffer := &g.b, g.in
	if g.kernel.overlap && g.oneIn(2) {
		buffer = g.out
	}
	switch {
	case t.IsBool():
		return g.compare(g.anyType())
	case !isAddressable(t):
		return b.Cast(ir.Trunc, t, g.element(ir.I64))
	case t.IsInt() && g.oneIn(10):
		return b.Resize(ir.ZExt, t, g.kernel.i)
	case g.oneIn(10):
		table := g.array(buffer, t, 1)
		return g.inEntry(func() ir.Value { return g.loadAt(t, table) })
	case g.oneIn(12):
		return g.loadAt(t, g.indexed(buffer, t))
	}
	fields := g.records(buffer, t)
	for _, address := range fields[1:] {
		g.pool = append(g.pool, g.loadAt(t, address))
	}
	return g.loadAt(t, fields[0])
}

func (g *generator) indexed(buffer ir.Value, t ir.Type) ir.Value {
	const entries = 64
	index := g.maybeCheck(g.b.Resize(ir.ZExt, ir.I64, g.below(pick(g, ir.I8, ir.I32), entries)), entries)
	return g.b.PtrAdd(g.array(buffer, t, entries), index, uint64(t.Bytes()), ir.InBounds)
}

// computed returns a value of type t after some operations.
func (g *generator) computed(t ir.Type) ir.Value {
	if t.IsInt() && g.oneIn(3) {
		return g.promoted(t)
	}
	for range g.IntN(4) {
		g.operation()
	}
	return g.settled(g.value(t))
}

// promoted returns narrow integers after arithmetic in a wider type, as C does it.
func (g *generator) promoted(t ir.Type) ir.Value {
	b, wide, from := &g.b, pick(g, ir.I32, ir.I32, ir.I64), pick(g, ir.I8, ir.I16)
	extension := pick(g, ir.ZExt, ir.SExt)
	var tree func(depth int) ir.Value
	tree = func(depth int) ir.Value {
		if depth == 0 {
			return b.Cast(pick(g, extension, extension, extension, ir.ZExt), wide, g.value(from))
		}
		x, y := tree(depth-1), tree(g.IntN(depth))
		half := int64(1) << (min(t.Bits(), 32) - 1)
		switch g.IntN(14) {
		case 0, 8:
			sum := b.ApplyInt(ir.Add, b.Apply(ir.Add, x, y), pick[int64](g, 0, 1))
			return pick(g, b.ApplyInt(ir.LShr, sum, 1), b.ApplyInt(ir.AShr, sum, 1), b.ApplyInt(ir.SDiv, sum, 2))
		case 9:
			fraction := b.ApplyInt(ir.AShr, b.ApplyInt(ir.Add, b.Apply(ir.Mul, x, y), pick[int64](g, 0, 1<<14)), 15)
			return pick(g, fraction, b.ApplyInt(ir.SMin, fraction, 1<<15-1))
		case 1:
			return b.Apply(ir.Abs, b.Apply(ir.Sub, x, y))
		case 2:
			return b.Select(b.Cmp(pick(g, ir.SGT, ir.ULT, ir.EQ), x, y), b.Apply(ir.Sub, x, y), b.Apply(ir.Sub, y, x))
		case 3:
			return b.ApplyInt(ir.SMax, b.ApplyInt(ir.SMin, b.Apply(pick(g, ir.Add, ir.Sub), x, y), half-1), -half)
		case 4:
			return b.ApplyInt(ir.SMin, b.ApplyInt(ir.SMax, b.Apply(pick(g, ir.Add, ir.Sub, ir.Mul), x, y), 0), 2*half-1)
		case 5:
			return b.ApplyInt(pick(g, ir.LShr, ir.AShr), b.Apply(ir.Mul, x, y), pick[int64](g, 7, 8, 15, 16, 17))
		case 6:
			return b.ApplyInt(pick(g, ir.Shl, ir.LShr, ir.AShr, ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.And, ir.Mul), x, int64(1+g.IntN(20)))
		case 7:
			return b.Apply(pick(g, ir.UDiv, ir.SDiv, ir.URem, ir.SRem), x, g.hidden(wide, pick(g, 1, 2, 7, -3, 255, 1<<20+1, -1<<31)))
		}
		return b.Apply(pick(g, ir.Add, ir.Sub, ir.Mul, ir.Mul, ir.And, ir.Or, ir.Xor, ir.SMin, ir.UMax), x, y)
	}
	return b.Resize(extension, t, tree(g.IntN(4)))
}
