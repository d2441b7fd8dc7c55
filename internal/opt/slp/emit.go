package slp

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/peephole"
	"github.com/weft/weft/internal/ir/simplify"
)

// emitter makes the instructions of a graph, for an edit to place.
type emitter struct {
	ir.Builder
	g        *graph
	edit     *edit
	at       point
	narrowed map[narrowing]ir.Value
}

// emit returns the edit that vectorizes a legal graph. It reports false if that would add work to some other loop.
func (g *graph) emit() (*edit, bool) {
	e := &emitter{Builder: ir.Builder{Func: g.Func}, g: g, edit: g.newEdit()}
	e.Place, g.isFresh = e.place, false
	for _, r := range g.roots {
		e.finish(r)
	}
	for _, n := range g.nodes {
		if n.kind == merged {
			e.valueOf(n)
		}
	}
	for _, n := range g.nodes {
		if n.kind != merged {
			continue
		}
		for _, operand := range n.operands {
			e.AppendArg(n.value, e.valueOf(operand))
		}
	}
	for _, v := range g.covered() {
		owner := g.owners[v]
		vector := e.valueOf(owner.from)
		e.at, e.Pos = owner.from.at, e.At(v).Pos
		e.edit.offer(v, e.extract(vector, owner.lane))
	}
	isForeign := func(m insertion) bool { return !g.isAround(m.block) }
	return e.edit, !slices.ContainsFunc(e.edit.insertions, isForeign)
}

func (e *emitter) place(v ir.Value) ir.Value {
	if same := simplify.Fold(e.Func, v); same != ir.None {
		return same
	}
	if e.Type(v).IsVector() {
		better := peephole.Rewrite(&e.Builder, v)
		if better == ir.None {
			better = peephole.Idiom(&e.Builder, v)
		}
		if better != ir.None {
			return better
		}
	}
	e.edit.insert(e.at, v)
	return v
}

// extract makes an instruction of its own, which marks the point from which the lane is there.
func (e *emitter) extract(vector ir.Value, lane int) ir.Value {
	v := e.New(ir.Inst{Op: ir.ExtractLane, Type: e.Type(vector).Elem(), Pos: e.Pos}, vector, e.Const(ir.I32, uint64(lane)))
	e.edit.insert(e.at, v)
	return v
}

// finish does with the vector of a root what its seed did with the scalars.
func (e *emitter) finish(r *root) {
	vector := e.valueOf(r.vector)
	e.at = r.at
	switch r.kind {
	case Stores:
		stores := e.g.accessesOf(r.lanes)
		align := max(r.align, e.g.alignmentAt(stores, stores[0].offset))
		e.Pos = e.At(r.lanes[0]).Pos
		e.Memory(ir.Store, ir.Void, align, ir.Access{Tag: e.g.commonTag(stores)}, e.g.operand(r.lanes[0], 0), vector)
		e.edit.remove(r.lanes)
	case Built:
		e.edit.replace(r.result, vector)
	case Reduction:
		e.Pos = e.At(r.result).Pos
		e.edit.replace(r.result, e.reduce(r.seed, vector))
	}
	e.edit.remove(r.links)
}

// valueOf makes a node after all that it needs. A phi gets its operands later.
func (e *emitter) valueOf(n *node) ir.Value {
	if n.value != ir.None {
		return n.value
	}
	needs := n.sources()
	if n.kind == computed {
		needs = n.operands
	}
	operands := make([]ir.Value, len(needs))
	for i, operand := range needs {
		operands[i] = e.valueOf(operand)
	}
	e.at = n.at
	switch n.kind {
	case computed:
		e.Pos = n.main.Pos
		n.value = e.compute(n, operands)
	case merged:
		n.value = e.New(ir.Inst{Op: ir.Phi, Type: n.t, Pos: e.At(n.lanes[0]).Pos})
		e.edit.insert(point{n.at.block, -1}, n.value)
	case loaded:
		n.value = e.load(n)
	case assembled:
		e.Pos = e.At(e.Blocks[n.at.block].Insts[n.at.index]).Pos
		n.value = e.assemble(n, needs, operands)
	}
	return n.value
}

// compute makes the operations of a recipe. A flag may not hold in a lane that is blended away, which harms no other.
func (e *emitter) compute(n *node, operands []ir.Value) ir.Value {
	in := n.main
	in.Type = n.t
	skips := slices.Contains(n.ways, unchanged)
	switch {
	case in.Op == ir.Trunc:
		return e.truncate(operands[0], n.t)
	case in.Op == ir.FNeg && skips:
		signs := e.ConstLanes(n.t.AsInt(), func(i int) uint64 {
			if n.ways[i] == unchanged {
				return 0
			}
			return 1 << (n.t.ElemBits() - 1)
		})
		return e.Bitcast(n.t, e.Apply(ir.Xor, e.Bitcast(n.t.AsInt(), operands[0]), signs))
	}
	main, other := e.Emit(in, operands...), operands[0]
	switch {
	case n.alternate.Op != ir.Invalid:
		other = e.ApplyFlags(n.alternate.Op, n.alternate.Flags, operands...)
	case !skips || n.t.IsInt():
		return main
	}
	return e.ShuffleBy(main, other, len(n.lanes), func(i int) int {
		if n.ways[i] == byMain {
			return i
		}
		return len(n.lanes) + i
	})
}

func (e *emitter) load(n *node) ir.Value {
	// The address comes from a load that stands before the node.
	from := n.loads[slices.IndexFunc(n.loads, func(a *access) bool { return a.index < n.at.index })]
	e.Pos = e.At(from.value).Pos
	address := e.Offset(e.g.operand(from.value, 0), n.offset-from.offset)
	access := ir.Access{Tag: e.g.commonTag(n.loads)} // the other lanes are never used, so it need not be true of them
	return e.Memory(ir.Load, n.t, max(n.align, e.g.alignmentAt(n.loads, n.offset)), access, address)
}

func (e *emitter) assemble(n *node, sources []*node, vectors []ir.Value) ir.Value {
	if len(sources) == 0 {
		return e.gather(n.lanes)
	}
	width := 0
	for _, source := range sources {
		width = max(width, source.t.Lanes())
	}
	mask := make([]int32, len(n.lanes))
	for i, p := range n.picks {
		mask[i] = -1
		if p.from != nil {
			mask[i] = int32(slices.Index(sources, p.from)*width + p.lane)
		}
	}
	x := e.shuffle(vectors, width, mask)
	for i, p := range n.picks {
		if p.from == nil {
			x = e.InsertAt(x, n.lanes[i], i)
		}
	}
	return x
}

// shuffle picks lanes of any number of vectors, each of which counts as that wide.
func (e *emitter) shuffle(vectors []ir.Value, width int, mask []int32) ir.Value {
	for i, x := range vectors {
		if lanes := e.Type(x).Lanes(); lanes < width {
			vectors[i] = e.ShuffleBy(x, ir.None, width, func(i int) int {
				if i >= lanes {
					return -1
				}
				return i
			})
		}
	}
	isInOrder := true
	for i, lane := range mask {
		isInOrder = isInOrder && (lane < 0 || int(lane) == i)
	}
	for len(vectors) > 2 || len(vectors) == 2 && isInOrder {
		if len(vectors)%2 == 1 {
			vectors = append(vectors, e.Undef(e.Type(vectors[0])))
		}
		for i := range len(vectors) / 2 {
			vectors[i] = e.Concat(vectors[2*i], vectors[2*i+1])
		}
		vectors = vectors[:len(vectors)/2]
	}
	switch {
	case len(vectors) == 2:
		return e.Shuffle(vectors[0], vectors[1], mask)
	case isInOrder && e.Type(vectors[0]).Lanes() == len(mask):
		return vectors[0]
	}
	return e.Shuffle(vectors[0], ir.None, mask)
}

// gather makes a vector of scalars, and inserts each only once.
func (e *emitter) gather(lanes []ir.Value) ir.Value {
	unique := distinct(lanes)
	isVariable := func(v ir.Value) bool { return e.Op(v) != ir.Const }
	switch {
	case len(unique) == 1:
		return e.Splat(ir.Vector(len(lanes), e.Type(lanes[0])), lanes[0])
	case 2*len(unique) <= len(lanes) && slices.ContainsFunc(lanes, isVariable):
		return e.ShuffleBy(e.insertAll(unique), ir.None, len(lanes), func(i int) int {
			return slices.Index(unique, lanes[i])
		})
	}
	return e.insertAll(lanes)
}

// insertAll builds a vector in pieces of a size that any target inserts into.
func (e *emitter) insertAll(lanes []ir.Value) ir.Value {
	const pieceBits = 128
	t := ir.Vector(len(lanes), e.Type(lanes[0]))
	constants, variables := slices.Clone(lanes), 0
	for i, v := range lanes {
		if e.Op(v) != ir.Const {
			constants[i] = e.Undef(t.Elem())
			variables++
		}
	}
	if half := len(lanes) / 2; t.Bits() > pieceBits && ir.IsPow2(len(lanes)) && variables > 1 {
		low := e.insertAll(lanes[:half])
		return e.Concat(low, e.insertAll(lanes[half:]))
	}
	x := e.ConstList(t, constants)
	for i, v := range lanes {
		if v != constants[i] {
			x = e.InsertAt(x, v, i)
		}
	}
	return x
}
