package ir

import "slices"

// Block names a basic block of one function.
type Block int32

// Entry is where a function starts, and NoBlock where unplaced values stand.
const (
	Entry   Block = 0
	NoBlock Block = -1
)

// Edge is one end of a control-flow edge: the block at its other end, and the edge's index in that block's list.
// Two edges may join the same blocks; a phi then has the same value for both.
type Edge struct {
	Block Block
	Index int32
}

// BlockData is a basic block. One without instructions is deleted, and has no edges.
type BlockData struct {
	Insts []Value // phis first, a terminator last
	Succs []Edge
	Preds []Edge
	Pos   Pos      // of its label in the source
	Label uint32   // not 0 if its address is taken, so it must stay
	Hint  LoopHint // of the loop whose back edge leaves this block
}

// LoopHint is a loop's metadata.
type LoopHint struct {
	Width        uint16 // 0 if not stated
	Interleave   uint8  // 0 if not stated
	Scalable     bool
	Enable       bool // vectorize.enable is true
	Disable      bool // vectorize.enable is false
	IsVectorized bool
	MustProgress bool
	// Trips is no metadata. In code that is being priced, it is how many iterations the loop runs.
	Trips uint32
}

// Edition names a state of a function's blocks and edges. It is never 0.
type Edition uint64

// Edition returns a number that changes whenever a block or an edge does. A cache of dominators or loops compares it.
func (f *Func) Edition() Edition { return f.edits + 1 }

// NewBlock adds an empty block.
func (f *Func) NewBlock() Block {
	f.edits++
	n := len(f.Blocks)
	f.Blocks = Extend(f.Blocks)
	old := &f.Blocks[n]
	*old = BlockData{Insts: old.Insts[:0], Succs: old.Succs[:0], Preds: old.Preds[:0]}
	return Block(n)
}

// Succ returns b's successor i.
func (f *Func) Succ(b Block, i int) Block { return f.Blocks[b].Succs[i].Block }

// Pred returns b's predecessor i.
func (f *Func) Pred(b Block, i int) Block { return f.Blocks[b].Preds[i].Block }

// Terminator returns b's last instruction, or None if b is still open.
func (f *Func) Terminator(b Block) Value {
	insts := f.Blocks[b].Insts
	if n := len(insts); n > 0 && f.Op(insts[n-1]).IsTerminator() {
		return insts[n-1]
	}
	return None
}

// Phis returns the instructions at the start of b, up to its last phi. A phi that was replaced or removed since
// the last Sweep is still among them, so check the operation.
func (f *Func) Phis(b Block) []Value {
	insts, n := f.Blocks[b].Insts, 0
	for i, v := range insts {
		if op := f.Op(v); op == Phi {
			n = i + 1
		} else if op != Copy && op != Nop {
			break
		}
	}
	return insts[:n:n]
}

// Append places v last in b, but before its terminator if it has one.
func (f *Func) Append(b Block, v Value) {
	f.Insts[v].Block = b
	last := f.Terminator(b)
	insts := append(f.Blocks[b].Insts, v)
	if last != None {
		insts[len(insts)-2], insts[len(insts)-1] = v, last
	}
	f.Blocks[b].Insts = insts
}

// Insert places values in b, before its instruction number at.
func (f *Func) Insert(b Block, at int, values ...Value) {
	for _, v := range values {
		f.Insts[v].Block = b
	}
	f.Blocks[b].Insts = slices.Insert(f.Blocks[b].Insts, at, values...)
}

// NewPhi places a phi first in b.
func (f *Func) NewPhi(b Block, t Type, args ...Value) Value {
	v := f.New(Inst{Op: Phi, Type: t}, args...)
	f.Insert(b, 0, v)
	return v
}

// Take moves b's instructions into the memory of into, for a pass that places them again one by one.
func (f *Func) Take(b Block, into []Value) []Value {
	into = append(into[:0], f.Blocks[b].Insts...)
	f.Blocks[b].Insts = f.Blocks[b].Insts[:0]
	return into
}

// AddEdge gives from its next successor. The caller appends an operand to each phi of to.
func (f *Func) AddEdge(from, to Block) {
	f.Blocks[from].Succs = append(f.Blocks[from].Succs, Edge{})
	f.attach(from, len(f.Blocks[from].Succs)-1, to)
}

func (f *Func) attach(from Block, i int, to Block) {
	f.edits++
	f.Blocks[from].Succs[i] = Edge{to, int32(len(f.Blocks[to].Preds))}
	f.Blocks[to].Preds = append(f.Blocks[to].Preds, Edge{from, int32(i)})
}

// detach takes an edge out of its target's Preds and phis. The last predecessor moves into its place.
func (f *Func) detach(from Block, i int) {
	f.edits++
	edge := f.Blocks[from].Succs[i]
	to := &f.Blocks[edge.Block]
	last := to.Preds[len(to.Preds)-1]
	to.Preds[edge.Index] = last
	to.Preds = to.Preds[:len(to.Preds)-1]
	f.Blocks[last.Block].Succs[last.Index].Index = edge.Index
	for _, phi := range f.Phis(edge.Block) {
		if f.Op(phi) == Phi {
			f.removeArg(phi, int(edge.Index))
		}
	}
}

// RemoveEdge removes from's successor i, and its operand of each phi. The last successor moves into its place.
func (f *Func) RemoveEdge(from Block, i int) {
	f.detach(from, i)
	succs := f.Blocks[from].Succs
	f.Blocks[from].Succs = succs[:len(succs)-1]
	if last := succs[len(succs)-1]; i < len(succs)-1 {
		succs[i] = last
		f.Blocks[last.Block].Preds[last.Index].Index = int32(i)
	}
}

// RemoveSuccs removes every edge that leaves b.
func (f *Func) RemoveSuccs(b Block) {
	for i := len(f.Blocks[b].Succs) - 1; i >= 0; i-- {
		f.RemoveEdge(b, i)
	}
}

// Redirect points from's successor i at to. The caller appends an operand to each phi of to.
func (f *Func) Redirect(from Block, i int, to Block) {
	f.detach(from, i)
	f.attach(from, i, to)
}

// SplitEdge puts a new block on the way from from to its successor i. Phis stay as they are.
func (f *Func) SplitEdge(from Block, i int) Block {
	middle, edge := f.NewBlock(), f.Blocks[from].Succs[i]
	f.Blocks[middle].Succs = append(f.Blocks[middle].Succs, edge)
	f.Blocks[edge.Block].Preds[edge.Index] = Edge{middle, 0}
	f.attach(from, i, middle)
	f.Append(middle, f.New(Inst{Op: Br, Pos: f.At(f.Terminator(from)).Pos}))
	return middle
}

// MoveSuccs hands from's outgoing edges, and its loop hint, to a block that has none.
func (f *Func) MoveSuccs(from, to Block) {
	f.edits++
	a, b := &f.Blocks[from], &f.Blocks[to]
	a.Succs, b.Succs = b.Succs, a.Succs
	a.Hint, b.Hint = LoopHint{}, a.Hint
	for _, e := range b.Succs {
		f.Blocks[e.Block].Preds[e.Index].Block = to
	}
}

// SplitBlock moves b's instructions from number at on, and its successors, to a new block. It leaves b open.
func (f *Func) SplitBlock(b Block, at int) Block {
	tail := f.NewBlock()
	f.Insert(tail, 0, f.Blocks[b].Insts[at:]...)
	f.Blocks[b].Insts = f.Blocks[b].Insts[:at]
	f.MoveSuccs(b, tail)
	return tail
}

// DeleteBlock empties a block that cannot be reached.
func (f *Func) DeleteBlock(b Block) {
	f.RemoveSuccs(b)
	for _, v := range f.Blocks[b].Insts {
		f.Insts[v].Block = NoBlock
	}
	f.Blocks[b].Insts = f.Blocks[b].Insts[:0]
}

// Incoming returns the value that phi takes on the way from the block from.
func (f *Func) Incoming(phi Value, from Block) Value {
	for _, e := range f.Blocks[from].Succs {
		if e.Block == f.Insts[phi].Block {
			return f.Arg(phi, int(e.Index))
		}
	}
	return None
}
