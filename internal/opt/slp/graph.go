package slp

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// graph is the vectors that some seeds need. It stays within the seeds' loop, and outside any inner one: scalars from
// elsewhere are gathered.
type graph struct {
	*Vectorizer
	loop     *analysis.Loop // nil outside all loops
	isFresh  bool           // neither it nor its seeds nor the function have changed since it was planned
	gathered int            // the scalars that are inserted each time that its code runs
	roots    []*root
	nodes    []*node
	phis     []*node              // whose operands are yet to be packed
	known    map[ir.Value][]*node // by their first lane
	owners   map[ir.Value]pick    // for each scalar that a node computes, the first such node
}

// root is a seed with the vector of its lanes.
type root struct {
	*seed
	vector *node
	at     point // where that is stored or reduced
}

type nodeKind uint8

const (
	computed  nodeKind = iota // by an operation, or by two that alternate
	merged                    // by a phi
	loaded                    // from adjacent memory
	given                     // it is a vector that the function has already
	assembled                 // from scalars and lanes of other nodes
)

// node is a vector.
type node struct {
	kind  nodeKind
	t     ir.Type
	lanes []ir.Value // the scalars that it stands for; none if it is loaded or given
	at    point      // where it is to be made
	user  ir.Block   // for which it was assembled
	value ir.Value   // once it is made
	open  bool       // its operands are being packed

	recipe             // of a computed node
	operands []*node   // of a computed or a merged one
	picks    []pick    // of an assembled one, for each lane
	loads    []*access // that a loaded one serves
	offset   int64     // of its first lane, from their base
	align    int       // see seed
}

// pick is a lane of a node. Without a node, it stands for a scalar that is inserted.
type pick struct {
	from *node
	lane int
}

// maxPreds bounds the operands of a vector phi.
const maxPreds = 4

// plan returns the graph of some seeds of one block. It is good until the next call.
func (z *Vectorizer) plan(seeds ...*seed) *graph {
	g, b := &z.graph, z.blockOf(seeds[0])
	if g.isFresh && len(seeds) == 1 && len(g.roots) == 1 && g.roots[0].seed == seeds[0] {
		return g
	}
	if g.owners == nil || len(g.owners) > maxLanes { // clearing a map takes time in step with the most that it held
		g.known, g.owners = map[ir.Value][]*node{}, map[ir.Value]pick{}
	}
	clear(g.known)
	clear(g.owners)
	*g = graph{
		Vectorizer: z, loop: z.loops.Of(b), roots: g.roots[:0], nodes: g.nodes[:0], known: g.known, owners: g.owners,
	}
	for _, s := range seeds {
		g.roots = append(g.roots, g.newRoot(s, b))
	}
	for len(g.phis) > 0 {
		n := g.phis[0]
		g.phis = g.phis[1:]
		g.packIncoming(n)
	}
	g.isFresh = true
	return g
}

func (g *graph) newRoot(s *seed, b ir.Block) *root {
	r := &root{seed: s, at: g.startOf(b)}
	switch s.kind {
	case Stores:
		r.vector = g.pack(g.column(s.lanes, 1), b)
		r.at = r.at.atLeast(r.vector.at)
		for _, store := range s.lanes {
			r.at = g.past(r.at, store)
		}
	case Loads:
		r.vector = g.loadWhole(s)
	default:
		for i, v := range s.lanes {
			s.lanes[i] = g.Resolve(v)
		}
		r.vector = g.pack(s.lanes, b)
		if s.result != ir.None {
			r.at = g.before(s.result)
		}
	}
	return r
}

// isInScope reports whether v is an instruction that the graph may take in.
func (g *graph) isInScope(v ir.Value) bool {
	b := g.At(v).Block
	return b != ir.NoBlock && g.loops.Of(b) == g.loop
}

// ownerOf returns the lane of a finished node that holds v, if there is one.
func (g *graph) ownerOf(v ir.Value) (p pick, ok bool) {
	p = g.owners[v]
	return p, p.from != nil && !p.from.open
}

// pack returns the node for some scalars of one type, which are all available at the end of the block user.
func (g *graph) pack(lanes []ir.Value, user ir.Block) *node {
	for _, n := range g.known[lanes[0]] {
		if !n.open && slices.Equal(n.lanes, lanes) && (n.kind != assembled || n.user == user) {
			return n
		}
	}
	g.fuel -= len(lanes)
	// A scalar that repeats is computed once.
	unique := distinct(lanes)
	if g.canCompute(unique) {
		n := g.compute(unique)
		if n != nil && len(unique) == len(lanes) {
			return n
		}
	}
	return g.assemble(lanes, user)
}

// canCompute reports whether distinct scalars call for a new operation. They do not if nodes hold them all, and cannot
// have one if they are operands of their own.
func (g *graph) canCompute(lanes []ir.Value) bool {
	hasRoom := len(g.nodes) < maxNodes && g.fuel > 0 && !g.isAstray()
	if len(lanes) < 2 || !hasRoom || !isComputable(g.Type(lanes[0])) || g.target.Info().ThreadsAreLanes {
		return false
	}
	owned := 0
	for _, v := range lanes {
		if owner := g.owners[v].from; owner != nil && owner.open {
			return false
		} else if owner != nil {
			owned++
		}
	}
	return owned < len(lanes)
}

// isAstray reports whether the graph has gathered so much that growing it further is a waste of time.
func (g *graph) isAstray() bool {
	const slack, scalarsPerGathered = 8, 4
	return g.gathered > slack+len(g.owners)/scalarsPerGathered && !g.opts.Force
}

func (g *graph) add(n *node) *node {
	g.nodes = append(g.nodes, n)
	if len(n.lanes) > 0 {
		n.t = ir.Vector(len(n.lanes), g.Type(n.lanes[0]))
		g.known[n.lanes[0]] = append(g.known[n.lanes[0]], n)
	}
	return n
}

// own records that a node holds the scalar of one of its lanes.
func (g *graph) own(n *node, lane int) {
	if v := n.lanes[lane]; g.owners[v].from == nil {
		g.owners[v] = pick{n, lane}
	}
}

// compute returns a node that computes distinct scalars, or nil if they are not alike.
func (g *graph) compute(lanes []ir.Value) *node {
	if g.arePhis(lanes) {
		n := g.add(&node{kind: merged, lanes: lanes, at: g.startOf(g.At(lanes[0]).Block)})
		for i := range lanes {
			g.own(n, i)
		}
		g.phis = append(g.phis, n)
		return n
	}
	r, columns := g.recipeFor(lanes)
	if columns == nil {
		return nil
	}
	n := g.add(&node{kind: computed, lanes: lanes, at: g.startOf(r.block), recipe: r, open: true})
	for i, v := range lanes {
		n.at = g.past(n.at, v)
		if r.ways[i] != unchanged {
			g.own(n, i)
		}
	}
	for _, column := range columns {
		operand := g.pack(column, r.block)
		n.operands, n.at = append(n.operands, operand), n.at.atLeast(operand.at)
	}
	n.open = false
	return n
}

// arePhis reports whether some scalars are phis of one block that no node holds yet.
func (g *graph) arePhis(lanes []ir.Value) bool {
	b := g.At(lanes[0]).Block
	for _, v := range lanes {
		if g.Op(v) != ir.Phi || g.At(v).Block != b || g.owners[v].from != nil {
			return false
		}
	}
	return g.isInScope(lanes[0]) && len(g.Blocks[b].Preds) <= maxPreds && g.Type(lanes[0]) != ir.I1
}

// packIncoming packs the operands of a vector phi. The back edge comes first, since its loads matter most.
func (g *graph) packIncoming(n *node) {
	preds := g.Blocks[n.at.block].Preds
	n.operands = make([]*node, len(preds))
	for _, wantsBackEdge := range [...]bool{true, false} {
		for i, edge := range preds {
			if g.cfg.Dominates(n.at.block, edge.Block) == wantsBackEdge {
				n.operands[i] = g.pack(g.column(n.lanes, i), edge.Block)
			}
		}
	}
}

// covered returns the scalars that the graph computes.
func (g *graph) covered() (scalars []ir.Value) {
	for _, n := range g.nodes {
		for i, v := range n.lanes {
			if g.owners[v] == (pick{n, i}) {
				scalars = append(scalars, v)
			}
		}
	}
	return scalars
}

// isLegal reports whether each vector is ready where its root needs it, and memory keeps its order.
func (g *graph) isLegal() bool {
	for _, n := range g.nodes {
		// The result of an invoke is not yet defined at the end of its block.
		if n.kind != given && n.at.index > g.endOf(n.at.block).index {
			return false
		}
	}
	for _, r := range g.roots {
		isLate := r.result != ir.None && r.at.atLeast(r.vector.at) != r.at
		if isLate || r.kind == Stores && !g.canSink(r) {
			return false
		}
	}
	return true
}

// saved returns about how many fewer operations of the IR the graph takes than its scalars.
func (g *graph) saved() int {
	saved := len(g.owners)
	for _, n := range g.nodes {
		switch {
		case n.kind == given || g.loops.Of(n.at.block) != g.loop:
		case n.kind == merged:
			saved -= len(n.lanes)
		case n.kind == loaded:
			saved += len(n.loads) - 1
		case n.kind == computed && n.alternate.Op != ir.Invalid:
			saved -= 3
		case n.kind == computed:
			saved--
		default:
			saved -= g.movesOf(n)
		}
	}
	for _, r := range g.roots {
		switch r.kind {
		case Stores:
			saved += len(r.lanes) - 1
		case Built:
			saved += len(r.links) + 1
		case Reduction:
			saved += len(r.lanes) - 1 - ir.Log2(len(r.lanes))
		}
	}
	return saved
}

// isWorthPricing spares the estimator the graphs that hardly save an operation, which are the most. Some of their
// scalars may have to be extracted again.
func (g *graph) isWorthPricing(extracted int) bool {
	const least, leastInLoop, shareOfLoop, shareOfScalars = 4, 2, 12, 4
	switch {
	case g.target.Info().ThreadsAreLanes:
		return g.roots[0].vector != nil
	case g.roots[0].kind == Built && g.roots[0].vector.isGathered():
		return false
	case g.opts.Force:
		return true
	}
	needed := least
	if g.loop != nil && len(g.loop.Blocks) == 1 {
		needed = max(leastInLoop, min(2*least, len(g.Blocks[g.loop.Header].Insts)/shareOfLoop))
	} else if g.roots[0].kind == Built { // its scalars have to reach a vector in any case
		needed = leastInLoop
	}
	return g.saved()-extracted >= max(needed, len(g.owners)/shareOfScalars)
}

// hasOddParts reports whether fewer lanes might do without something that this graph pays for: lanes that differ from
// the others, or a vector that is no power of two.
func (g *graph) hasOddParts() bool {
	for _, n := range g.nodes {
		isPatched := n.kind == assembled && len(n.sources()) > 1
		isGathered := n.kind == assembled && len(n.sources()) == 0 && g.movesOf(n) > 1
		if g.loops.Of(n.at.block) == g.loop && (isPatched || isGathered) {
			return true
		}
	}
	return !ir.IsPow2(len(g.roots[0].lanes))
}
