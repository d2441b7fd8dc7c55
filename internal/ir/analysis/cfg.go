package analysis

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// CFG is the order and the dominator tree of a function's reachable blocks.
type CFG struct {
	// Order is a reverse postorder in which the blocks of each natural loop stand together, header first.
	Order []ir.Block
	// Irreducible says that some cycle can be entered at more than one block. Such a cycle is no Loop.
	Irreducible bool

	nodes     []node // indexed by Block
	preorder  []ir.Block
	hasLoops  bool
	vertices  []vertex
	work      []ir.Block
	path      []int32
	treeOrder []ir.Block
}

type node struct {
	number     int32 // in Order, or -1
	visit      int32 // the depth-first number, from 1
	idom       ir.Block
	enter, end int32    // its subtree is treeOrder[enter:end]
	header     ir.Block // of the innermost loop around it, not counting one that it heads
	outermost  ir.Block // a shortcut to the header of a loop around it, or itself
	loopSize   int32    // in blocks, if it heads a loop
	cursor     int32    // scratch
}

// Compute analyzes f.
func (c *CFG) Compute(f *ir.Func) {
	c.nodes = ir.Resize(c.nodes, len(f.Blocks))
	for b := range c.nodes {
		c.nodes[b] = node{number: -1, idom: ir.NoBlock, header: ir.NoBlock, outermost: ir.Block(b)}
	}
	c.search(f)
	c.findDominators(f)
	c.numberTree()
	c.findLoops(f)
	if c.hasLoops {
		c.groupLoops()
	}
}

// search fills preorder, the spanning tree and a plain reverse postorder, in which first successors come first.
func (c *CFG) search(f *ir.Func) {
	c.Order, c.preorder = c.Order[:0], append(c.preorder[:0], ir.NoBlock, ir.Entry)
	c.vertices = append(c.vertices[:0], vertex{}, vertex{})
	c.nodes[ir.Entry].visit = 1
	stack := append(c.work[:0], ir.Entry)
	for len(stack) > 0 {
		b := stack[len(stack)-1]
		n, succs := &c.nodes[b], f.Blocks[b].Succs
		if int(n.cursor) == len(succs) {
			c.Order, stack = append(c.Order, b), stack[:len(stack)-1]
			continue
		}
		n.cursor++
		if next := succs[len(succs)-int(n.cursor)].Block; c.nodes[next].visit == 0 {
			c.nodes[next].visit = int32(len(c.preorder))
			c.preorder, stack = append(c.preorder, next), append(stack, next)
			c.vertices = append(c.vertices, vertex{parent: n.visit})
		}
	}
	c.work = stack
	slices.Reverse(c.Order)
	for i, b := range c.Order {
		c.nodes[b].number = int32(i)
	}
}

// findLoops walks back from each header's latches, inner loops first, and steps over a finished loop at once.
func (c *CFG) findLoops(f *ir.Func) {
	c.hasLoops, c.Irreducible = false, false
	for _, header := range slices.Backward(c.Order) {
		h, work := &c.nodes[header], c.work[:0]
		for _, e := range f.Blocks[header].Preds {
			switch {
			case c.nodes[e.Block].number < h.number: // a forward edge, or one from an unreachable block
			case c.Dominates(header, e.Block):
				work = append(work, e.Block)
				h.loopSize, c.hasLoops = 1, true
			default: // an edge backward, into a cycle that has another way in
				c.Irreducible = true
			}
		}
		for len(work) > 0 {
			b := c.outermost(work[len(work)-1])
			work = work[:len(work)-1]
			if n := &c.nodes[b]; b != header && n.number >= 0 {
				n.header, n.outermost = header, header
				h.loopSize += max(1, n.loopSize)
				for _, e := range f.Blocks[b].Preds {
					work = append(work, e.Block)
				}
			}
		}
		c.work = work
	}
}

// outermost returns the header of the largest loop found so far that holds b, or b. It shortens the path there.
func (c *CFG) outermost(b ir.Block) ir.Block {
	for n := &c.nodes[b]; n.outermost != b; n = &c.nodes[b] {
		n.outermost = c.nodes[n.outermost].outermost
		b = n.outermost
	}
	return b
}

// groupLoops moves each loop's blocks up behind its header. Only the header is entered from outside,
// so every forward edge stays forward.
func (c *CFG) groupLoops() {
	c.work = append(c.work[:0], c.Order...)
	var top int32
	for _, b := range c.work {
		n, next := &c.nodes[b], &top
		if n.header != ir.NoBlock {
			next = &c.nodes[n.header].cursor
		}
		n.number, n.cursor = *next, *next+1
		*next += max(1, n.loopSize)
		c.Order[n.number] = b
	}
}

// Number returns the place of b in Order, or -1 if it is unreachable.
func (c *CFG) Number(b ir.Block) int {
	if uint(b) >= uint(len(c.nodes)) {
		return -1
	}
	return int(c.nodes[b].number)
}

// Reachable reports whether a path leads from the entry to b.
func (c *CFG) Reachable(b ir.Block) bool { return c.Number(b) >= 0 }

// HasLoops reports whether the function has a natural loop.
func (c *CFG) HasLoops() bool { return c.hasLoops }
