// Package verify checks that a function is well formed: its blocks and edges, the types of its instructions, and
// that every value is defined wherever it is used. It takes IR before lowering.
//
// The parser calls it on every body, so it is one pass over the instructions and its messages are for users.
package verify

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// Verifier keeps its memory from one function to the next. Its zero value is ready for use.
type Verifier struct {
	f     *ir.Func
	cfg   analysis.CFG
	place []int32 // of each value in its block, from 1
	cases []ir.Value

	// The instruction being checked.
	v    ir.Value
	in   *ir.Inst
	args []ir.Value
}

// Func refuses, with ir.Refuse, a function that is not well formed.
func Func(f *ir.Func) { new(Verifier).Func(f) }

// Func refuses, with ir.Refuse, a function that is not well formed.
func (c *Verifier) Func(f *ir.Func) {
	c.f, c.place = f, ir.Resize(c.place, len(f.Insts))
	if len(f.Blocks[ir.Entry].Insts) == 0 || len(f.Blocks[ir.Entry].Preds) > 0 {
		ir.Refuse(f.Blocks[ir.Entry].Pos, "the entry block is empty or is branched to")
	}
	for b := range ir.Block(len(f.Blocks)) {
		c.shape(b)
		c.edges(b)
	}
	if len(f.Blocks) > 1 {
		c.cfg.Compute(f)
	}
	for b := range f.Blocks {
		reachable := b == 0 || c.cfg.Reachable(ir.Block(b))
		for _, v := range f.Blocks[b].Insts {
			c.v, c.in, c.args = v, &f.Insts[v], f.Args(v)
			c.operands(reachable)
			c.types()
		}
	}
}

func (c *Verifier) fail(format string, args ...any) { ir.Refuse(c.in.Pos, format, args...) }

// shape checks the order of a block's instructions, and notes their places.
func (c *Verifier) shape(b ir.Block) {
	insts, amongPhis := c.f.Blocks[b].Insts, true
	for i, v := range insts {
		in := &c.f.Insts[v]
		switch c.in = in; {
		case in.Block != b || c.place[v] != 0 || in.Op.Floats():
			c.fail("v%d (%s) does not belong in block %d", v, in.Op, b)
		case in.Op.IsTerminator() != (i == len(insts)-1):
			c.fail("block %d must end with its only terminator", b)
		case in.Op == ir.Phi && !amongPhis:
			c.fail("a phi must come before the other instructions of its block")
		case in.Op == ir.LandingPad && !amongPhis:
			c.fail("a landingpad must be the first instruction of its block after the phis")
		}
		amongPhis = amongPhis && (in.Op == ir.Phi || in.Op == ir.Copy || in.Op == ir.Nop)
		c.place[v] = int32(i + 1)
	}
}

// edges checks that both ends of each edge agree.
func (c *Verifier) edges(b ir.Block) {
	blocks := c.f.Blocks
	block := &blocks[b]
	for i, e := range block.Succs {
		if preds := blocks[e.Block].Preds; int(e.Index) >= len(preds) || preds[e.Index] != (ir.Edge{Block: b, Index: int32(i)}) {
			ir.Refuse(block.Pos, "block %d does not know of the edge from block %d", e.Block, b)
		}
	}
	for i, e := range block.Preds {
		if succs := blocks[e.Block].Succs; int(e.Index) >= len(succs) || succs[e.Index] != (ir.Edge{Block: b, Index: int32(i)}) {
			ir.Refuse(block.Pos, "block %d does not know of the edge to block %d", e.Block, b)
		}
	}
	if len(block.Insts) == 0 && len(block.Succs)+len(block.Preds) > 0 {
		ir.Refuse(block.Pos, "block %d is empty but has edges", b)
	}
}

// operands checks that the operands exist, and are defined on every path to their use.
func (c *Verifier) operands(reachable bool) {
	f, in := c.f, c.in
	if n := in.Op.Arity(); n != ir.Variadic && n != len(c.args) {
		c.fail("%s takes %d operands, not %d", in.Op, n, len(c.args))
	}
	if preds := f.Blocks[in.Block].Preds; in.Op == ir.Phi && len(c.args) != len(preds) {
		c.fail("the phi has %d values, but %d edges lead to its block", len(c.args), len(preds))
	}
	for i, arg := range c.args {
		if int(arg) >= len(f.Insts) || f.Op(arg) == ir.Invalid {
			c.fail("operand %d of v%d (%s) is missing", i+1, c.v, in.Op)
		}
		arg = f.Resolve(arg)
		def := &f.Insts[arg]
		switch {
		case def.Op.Floats() || in.Op == ir.Copy:
		case def.Type == ir.Void:
			c.fail("operand %d of v%d (%s) has no value", i+1, c.v, in.Op)
		case !reachable:
		case c.place[arg] == 0:
			c.fail("operand %d of v%d (%s) is v%d, which is in no block", i+1, c.v, in.Op, arg)
		case in.Op == ir.Phi:
			from := f.Blocks[in.Block].Preds[i]
			if c.cfg.Reachable(from.Block) && !c.reachesEdge(def, from) {
				c.undefined(arg)
			}
		case def.Block == in.Block:
			if c.place[arg] >= c.place[c.v] {
				c.undefined(arg)
			}
		case !c.reachesBlock(def, in.Block):
			c.undefined(arg)
		}
	}
}

func (c *Verifier) undefined(arg ir.Value) {
	def := c.f.At(arg)
	if def.Pos == 0 || c.f.Module == nil {
		c.fail("v%d (%s) is not defined on every path to its use in v%d (%s)", arg, def.Op, c.v, c.in.Op)
	}
	c.fail("the value from line %d is not defined on every path to this use", c.f.Module.Source.Locate(def.Pos).Line)
}

// reachesEdge reports whether def has its value on the way from a phi's predecessor.
func (c *Verifier) reachesEdge(def *ir.Inst, from ir.Edge) bool {
	if def.Block == from.Block {
		return def.Op != ir.Invoke || from.Index == 0
	}
	return c.reachesBlock(def, from.Block)
}

// reachesBlock reports whether def has its value at the start of another block. An invoke has one only on its
// normal edge.
func (c *Verifier) reachesBlock(def *ir.Inst, b ir.Block) bool {
	if def.Op != ir.Invoke {
		return c.cfg.Dominates(def.Block, b)
	}
	if len(c.f.Blocks[def.Block].Succs) == 0 {
		return false
	}
	normal := c.f.Succ(def.Block, 0)
	for _, e := range c.f.Blocks[normal].Preds {
		if e != (ir.Edge{Block: def.Block}) && c.cfg.Reachable(e.Block) && !c.cfg.Dominates(normal, e.Block) {
			return false
		}
	}
	return c.cfg.Dominates(normal, b)
}
