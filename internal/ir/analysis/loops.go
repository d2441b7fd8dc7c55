package analysis

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Loops is the forest of a function's natural loops.
type Loops struct {
	// All is in the order of the headers, so a loop stands before those inside it.
	All []Loop

	innermost []*Loop // indexed by Block
	latches   []ir.Block
}

// Loop is a header with the blocks that it dominates and that lead back to it.
type Loop struct {
	Header ir.Block
	// Blocks is a part of CFG.Order. It includes those of inner loops.
	Blocks []ir.Block
	// Latches has the source of each back edge, and Latch that of the only one, or NoBlock.
	Latches []ir.Block
	Latch   ir.Block
	// Entering is the source of the only edge into the loop, or NoBlock. It is also the Preheader if it has
	// no other successor.
	Entering, Preheader ir.Block
	Parent              *Loop
	Index               int // in Loops.All
	Depth               int // 1 for an outermost loop
	Height              int // 0 for an innermost loop, else one more than the highest loop inside it
	Innermost           bool

	cfg   *CFG
	first int // the header's number
}

// Exit is an edge that leaves a loop: successor Index of From, which is To.
type Exit struct {
	From, To ir.Block
	Index    int
}

// Compute finds the loops of f. They refer to cfg, which must be current and stay so.
func (ls *Loops) Compute(f *ir.Func, cfg *CFG) {
	ls.All, ls.innermost, ls.latches = ls.All[:0], ls.innermost[:0], ls.latches[:0]
	if !cfg.hasLoops {
		return
	}
	count := 0
	for _, b := range cfg.Order {
		count += int(min(1, cfg.nodes[b].loopSize))
	}
	ls.All, ls.innermost = slices.Grow(ls.All, count), ir.Resize(ls.innermost, len(f.Blocks))
	for i, b := range cfg.Order {
		n := &cfg.nodes[b]
		around := ls.Of(n.header)
		ls.innermost[b] = around
		if n.loopSize == 0 {
			continue
		}
		ls.All = append(ls.All, Loop{
			Header: b, Blocks: cfg.Order[i:][:n.loopSize:n.loopSize], Parent: around, Index: len(ls.All),
			Depth: 1, Innermost: true, cfg: cfg, first: i,
		})
		l := &ls.All[len(ls.All)-1]
		if around != nil {
			l.Depth, around.Innermost = around.Depth+1, false
		}
		ls.innermost[b] = l
		ls.findLatches(f, l)
		l.FindEntering(f)
	}
	for i := len(ls.All) - 1; i >= 0; i-- {
		if l := &ls.All[i]; l.Parent != nil {
			l.Parent.Height = max(l.Parent.Height, l.Height+1)
		}
	}
}

func (ls *Loops) findLatches(f *ir.Func, l *Loop) {
	start := len(ls.latches)
	for _, e := range f.Blocks[l.Header].Preds {
		if l.Contains(e.Block) {
			ls.latches = append(ls.latches, e.Block)
		}
	}
	l.Latches, l.Latch = slices.Clip(ls.latches[start:]), ir.NoBlock
	if len(l.Latches) == 1 {
		l.Latch = l.Latches[0]
	}
}

// FindEntering sets Entering and Preheader from the header's present predecessors.
func (l *Loop) FindEntering(f *ir.Func) {
	l.Entering, l.Preheader = ir.NoBlock, ir.NoBlock
	preds := f.Blocks[l.Header].Preds
	if len(preds) != len(l.Latches)+1 {
		return
	}
	for _, e := range preds {
		if !l.Contains(e.Block) {
			l.Entering = e.Block
		}
	}
	if f.Op(f.Terminator(l.Entering)) == ir.Br {
		l.Preheader = l.Entering
	}
}

// Of returns the innermost loop that holds b, or nil.
func (ls *Loops) Of(b ir.Block) *Loop {
	if uint(b) >= uint(len(ls.innermost)) {
		return nil
	}
	return ls.innermost[b]
}

// Depth returns how many loops hold b.
func (ls *Loops) Depth(b ir.Block) int {
	if l := ls.Of(b); l != nil {
		return l.Depth
	}
	return 0
}

// IsHeader reports whether b heads a loop.
func (ls *Loops) IsHeader(b ir.Block) bool {
	l := ls.Of(b)
	return l != nil && l.Header == b
}

// Contains reports whether b is in l or a loop inside it. NoBlock is in no loop.
func (l *Loop) Contains(b ir.Block) bool { return uint(l.cfg.Number(b)-l.first) < uint(len(l.Blocks)) }

// Defines reports whether v is an instruction of l.
func (l *Loop) Defines(f *ir.Func, v ir.Value) bool { return l.Contains(f.Insts[v].Block) }

// Exits appends the edges that leave l, in the order of its blocks. It takes time in step with l's size.
func (l *Loop) Exits(f *ir.Func, into []Exit) []Exit {
	for _, b := range l.Blocks {
		for i, e := range f.Blocks[b].Succs {
			if !l.Contains(e.Block) {
				into = append(into, Exit{b, e.Block, i})
			}
		}
	}
	return into
}
