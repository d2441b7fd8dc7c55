package analysis

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// vertex is a block's state in Lengauer and Tarjan's algorithm. All fields are depth-first numbers, or 0.
type vertex struct {
	parent, semi, idom int32
	ancestor, label    int32 // the compressed path, and its vertex of least semi
	bucket, next       int32 // the list of vertices whose semidominator this is
}

// findDominators is Lengauer and Tarjan's algorithm, with path compression. A vertex's semidominator is the earliest
// vertex from which a path of later vertices leads to it.
func (c *CFG) findDominators(f *ir.Func) {
	vs := c.vertices
	for i := range vs {
		vs[i].semi, vs[i].label = int32(i), int32(i)
	}
	for w := int32(len(vs) - 1); w > 1; w-- {
		v := &vs[w]
		for _, e := range f.Blocks[c.preorder[w]].Preds {
			if from := c.nodes[e.Block].visit; from != 0 {
				v.semi = min(v.semi, vs[c.leastOnPath(from)].semi)
			}
		}
		v.next, vs[v.semi].bucket = vs[v.semi].bucket, w
		v.ancestor = v.parent
		// Each vertex whose semidominator is the parent has that as its dominator, or else the same one as least.
		for u := vs[v.parent].bucket; u != 0; u = vs[u].next {
			vs[u].idom = v.parent
			if least := c.leastOnPath(u); vs[least].semi < vs[u].semi {
				vs[u].idom = least
			}
		}
		vs[v.parent].bucket = 0
	}
	for w := 2; w < len(vs); w++ { // in rising order, so the dominator of least is known
		v := &vs[w]
		if v.idom != v.semi {
			v.idom = vs[v.idom].idom
		}
		c.nodes[c.preorder[w]].idom = c.preorder[v.idom]
	}
}

// leastOnPath returns the vertex of least semi between w and the root of its tree, and shortens that path.
func (c *CFG) leastOnPath(w int32) int32 {
	vs, path := c.vertices, c.path[:0]
	for u := w; vs[vs[u].ancestor].ancestor != 0; u = vs[u].ancestor {
		path = append(path, u)
	}
	for _, u := range slices.Backward(path) {
		v, above := &vs[u], &vs[vs[u].ancestor]
		if vs[above.label].semi < vs[v.label].semi {
			v.label = above.label
		}
		v.ancestor = above.ancestor
	}
	c.path = path
	return vs[w].label
}

// numberTree gives each subtree an interval. Until the second loop, end is a subtree's size.
func (c *CFG) numberTree() {
	for _, b := range slices.Backward(c.Order) {
		n := &c.nodes[b]
		n.end++
		if b != ir.Entry {
			c.nodes[n.idom].end += n.end
		}
	}
	c.treeOrder = ir.Resize(c.treeOrder, len(c.Order))
	for _, b := range c.Order {
		n := &c.nodes[b]
		if b != ir.Entry {
			parent := &c.nodes[n.idom]
			n.enter = parent.cursor
			parent.cursor += n.end
		}
		n.end += n.enter
		n.cursor = n.enter + 1
		c.treeOrder[n.enter] = b
	}
}

// Idom returns the immediate dominator of b, or NoBlock for the entry and for an unreachable block.
func (c *CFG) Idom(b ir.Block) ir.Block {
	if !c.Reachable(b) {
		return ir.NoBlock
	}
	return c.nodes[b].idom
}

// Dominates reports whether b is reachable, and only through a. A block dominates itself, and NoBlock, where
// constants and parameters stand, dominates all.
func (c *CFG) Dominates(a, b ir.Block) bool {
	if a == ir.NoBlock {
		return true
	}
	if !c.Reachable(a) || !c.Reachable(b) {
		return false
	}
	return c.nodes[a].enter <= c.nodes[b].enter && c.nodes[b].enter < c.nodes[a].end
}

// Dominated returns the reachable block b and all that it dominates, in a preorder of the dominator tree.
func (c *CFG) Dominated(b ir.Block) []ir.Block { return c.treeOrder[c.nodes[b].enter:c.nodes[b].end] }

// CommonDominator returns the nearest block that dominates two reachable blocks. It climbs from a.
func (c *CFG) CommonDominator(a, b ir.Block) ir.Block {
	for !c.Dominates(a, b) {
		a = c.nodes[a].idom
	}
	return a
}
