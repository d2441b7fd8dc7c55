package slp

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// What no one operation computes is put together: from other nodes, from vectors that scalars were taken out of, from
// wide loads, and last from single scalars.
//
//	x[2], x[0], x[3], y     =>     insert(shuffle(x[0:4], {2, 0, 3, _}), y, 3)

func (g *graph) assemble(lanes []ir.Value, user ir.Block) *node {
	n := &node{kind: assembled, lanes: lanes, user: user, picks: make([]pick, len(lanes))}
	var loads []*access
	for i, v := range lanes {
		owner, isOwned := g.ownerOf(v)
		switch {
		case isOwned:
			n.picks[i] = owner
		case g.Op(v) == ir.ExtractLane:
			n.picks[i] = g.originOf(v)
		case g.isLoadable(v):
			loads = append(loads, g.accessOf(v))
		}
	}
	slices.SortStableFunc(loads, g.compareAddresses)
	for len(loads) > 0 {
		size := g.windowSize(loads)
		g.pickLoads(n, loads[:size])
		loads = loads[size:]
	}
	n.at = g.placeOf(n)
	if moves := g.movesOf(n); moves > 1 && n.isGathered() && g.loops.Of(n.at.block) == g.loop {
		g.gathered += moves
	}
	return g.add(n)
}

// originOf returns the lane that an ExtractLane takes, if that is a constant one.
func (g *graph) originOf(extract ir.Value) pick {
	vector := g.operand(extract, 0)
	lane, constant := g.Uint(g.operand(extract, 1))
	t := g.Type(vector)
	if !constant || t.IsScalable() || lane >= uint64(t.Lanes()) || t.Lanes() > maxLanes {
		return pick{}
	}
	if i := slices.IndexFunc(g.nodes, func(n *node) bool { return n.kind == given && n.value == vector }); i >= 0 {
		return pick{g.nodes[i], int(lane)}
	}
	n := &node{kind: given, t: t, value: vector, at: point{block: g.At(vector).Block}}
	if n.at.block != ir.NoBlock {
		n.at = g.past(n.at, vector)
	}
	return pick{g.add(n), int(lane)}
}

// placeOf returns where to assemble a node: ahead of the loop if it is invariant, and else in its user's block.
func (g *graph) placeOf(n *node) point {
	at, varies := g.startOf(n.user), false
	for i, p := range n.picks {
		b := g.At(n.lanes[i]).Block
		if p.from != nil {
			at, b = at.atLeast(p.from.at), p.from.at.block
		} else {
			at = g.past(at, n.lanes[i])
		}
		varies = varies || g.loop == nil || g.loop.Contains(b)
	}
	if varies || !g.loop.Contains(n.user) {
		return at
	}
	ahead := g.cfg.Idom(g.loop.Header)
	if !g.isAround(ahead) || g.Op(g.Terminator(ahead)) == ir.Invoke {
		return at
	}
	return g.endOf(ahead)
}

// isAround reports whether a block is in the graph's loop or one around it, and so runs no more often.
func (g *graph) isAround(b ir.Block) bool {
	loop := g.loops.Of(b)
	return loop == nil || g.loop != nil && loop.Contains(g.loop.Header)
}

// isGathered reports whether a node is made of single scalars alone.
func (n *node) isGathered() bool {
	return n.kind == assembled && !slices.ContainsFunc(n.picks, func(p pick) bool { return p.from != nil })
}

// sources returns the nodes that an assembled one takes lanes of.
func (n *node) sources() (sources []*node) {
	for _, p := range n.picks {
		if p.from != nil && !slices.Contains(sources, p.from) {
			sources = append(sources, p.from)
		}
	}
	return sources
}

// movesOf returns about how many shuffles and insertions an assembled node takes.
func (g *graph) movesOf(n *node) int {
	var inserted []ir.Value
	isInOrder := true
	for i, p := range n.picks {
		if p.from == nil && g.Op(n.lanes[i]) != ir.Const {
			inserted = append(inserted, n.lanes[i])
		}
		isInOrder = isInOrder && p.lane == i
	}
	shuffles := len(n.sources())
	if shuffles > 1 || shuffles == 1 && isInOrder {
		shuffles--
	}
	return shuffles + len(distinct(inserted))
}

func (g *graph) isLoadable(v ir.Value) bool {
	isPlain := g.Op(v) == ir.Load && isPlainAccess(g.At(v))
	return isPlain && isElement(g.Type(v)) && g.isInScope(v) && !g.target.Info().ThreadsAreLanes
}

// windowSize returns how many of some sorted loads, from the first, are near enough for one wide load.
//
// That may read elements between them. Those lie in the same object, and so are readable too.
func (g *graph) windowSize(loads []*access) int {
	maxStep := int64(4) // elements
	if g.Sig.Attrs&ir.Sanitized != 0 {
		maxStep = 1
	}
	first := loads[0]
	lanes := int64(max(len(loads), g.registerLanes(g.Type(first.value))))
	for i, a := range loads[1:] {
		span, step := a.offset-first.offset, a.offset-loads[i].offset
		isNear := span >= 0 && span < lanes*a.size && step <= maxStep*a.size
		if g.compareBases(first, a) != 0 || !isNear || span%a.size != 0 {
			return i + 1
		}
	}
	return len(loads)
}

// pickLoads takes the lanes that some sorted loads give from one wide load, if there can be one.
func (g *graph) pickLoads(n *node, loads []*access) {
	first, last := loads[0], loads[len(loads)-1]
	if first.offset == last.offset {
		return
	}
	offset, lanes := g.roundedWindow(first, int((last.offset-first.offset)/first.size)+1)
	// Lanes that need a shuffle anyway may as well come from a wider load that is there already.
	for _, other := range g.nodes {
		isWider := other.kind == loaded && other.t.Lanes() > lanes && g.compareBases(other.loads[0], first) == 0
		if !isWider || slices.Equal(valuesOf(loads), n.lanes) {
			continue
		}
		start := first.offset - other.offset
		if start >= 0 && start%first.size == 0 && last.offset-other.offset < int64(other.t.Bytes()) {
			offset, lanes = other.offset, other.t.Lanes()
		}
	}
	if half := len(loads) / 2; !ir.IsPow2(lanes) && lanes > len(loads) { // it would take several loads anyway
		g.pickLoads(n, loads[:half])
		g.pickLoads(n, loads[half:])
		return
	}
	wide := g.load(loads, offset, lanes)
	if wide == nil {
		return
	}
	for i, v := range n.lanes {
		if at := slices.IndexFunc(loads, func(a *access) bool { return a.value == v }); at >= 0 {
			n.picks[i] = pick{wide, int((loads[at].offset - offset) / first.size)}
		}
	}
}

// roundedWindow grows a window that starts at a load to a power of two, if the other loads of its stretch show that so
// much can be read. By choice it is one that those loads would get too.
func (g *graph) roundedWindow(first *access, lanes int) (offset int64, rounded int) {
	if ir.IsPow2(lanes) || g.Sig.Attrs&ir.Sanitized != 0 {
		return first.offset, lanes
	}
	rounded = ir.CeilPow2(lanes)
	size, used := int64(rounded)*first.size, int64(lanes)*first.size
	low, high := int64(0), used // from first on
	all := g.surveyOf(g.At(first.value).Block).accesses
	for i := max(0, first.number-maxPassed); i < min(len(all), first.number+maxPassed); i++ {
		a := &all[i]
		distance := a.offset - first.offset
		isNear := distance > -4*size && distance < size && distance%first.size == 0
		if isNear && !a.isWall && !a.isStore && g.compareBases(first, a) == 0 {
			low, high = min(low, distance), max(high, distance+a.size)
		}
	}
	for _, start := range [...]int64{low % size, 0, used - size} {
		if start >= low && start+size <= high && start+size >= used {
			return first.offset + start, rounded
		}
	}
	return first.offset, lanes
}

// load returns a node that loads some lanes from an offset and so serves some loads, or nil.
func (g *graph) load(loads []*access, offset int64, lanes int) *node {
	t := ir.Vector(lanes, g.Type(loads[0].value))
	start := g.startOf(g.At(loads[0].value).Block)
	early, late := g.endOf(start.block), start
	for _, a := range loads {
		early.index, late.index = min(early.index, a.index+1), max(late.index, a.index+1)
	}
	for _, n := range g.nodes {
		if n.kind != loaded || n.t != t || n.offset != offset || g.compareBases(n.loads[0], loads[0]) != 0 {
			continue
		}
		// It may move up for its new users, but not down past its old ones.
		at := point{start.block, min(n.at.index, early.index)}
		if g.canMoveAll(loads, at) && g.canMoveAll(n.loads, at) {
			n.at, n.loads = at, append(n.loads, slices.DeleteFunc(slices.Clone(loads), n.serves)...)
			return n
		}
	}
	for _, at := range [...]point{early, late} {
		if g.canMoveAll(loads, at) && !g.waitsForStores(loads[0], offset, t, at) {
			return g.add(&node{kind: loaded, t: t, at: at, loads: slices.Clone(loads), offset: offset})
		}
	}
	return nil
}

func (n *node) serves(load *access) bool { return slices.Contains(n.loads, load) }

// waitsForStores reports whether a wide load would take some of its bytes from a narrower store just before it.
// Processors cannot forward those, and the code that is priced does not show the store.
func (g *graph) waitsForStores(first *access, offset int64, t ir.Type, at point) bool {
	all := g.surveyOf(at.block).accesses
	for i := max(0, first.number-maxPassed); i < len(all) && all[i].index < at.index; i++ {
		a := &all[i]
		if !a.isStore || a.isWall || a.origin != first.origin {
			continue
		}
		start, end := offset-a.offset, offset-a.offset+int64(t.Bytes()) // from the store's first byte
		overlaps, liesWithin := start < a.size && end > 0, start >= 0 && end <= a.size
		if overlaps && !liesWithin {
			return true
		}
	}
	return false
}
