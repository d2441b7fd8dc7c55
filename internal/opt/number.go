package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/peephole"
	"github.com/weft/weft/internal/ir/simplify"
)

// numbering is the state of value numbering.
type numbering struct {
	table    ir.Table
	outcomes []outcome // by value
	contents []content // of memory, at this point
	saved    []content
	spans    [][2]int32 // by block: where in saved its last contents are
}

// outcome is what a condition is known to be in the blocks that one dominates. The entry block stands for none.
type outcome struct {
	below ir.Block
	holds bool
}

// Simplify folds and rewrites each instruction, merges it with a twin that dominates it, and replaces a load by
// what is known to be there. What memory holds is followed only into blocks with one predecessor.
func (o *Optimizer) Simplify() {
	n := &o.numbering
	o.analyze()
	o.dropUnreachable()
	o.aliases.Compute(o.Func)
	n.table.Reset()
	n.outcomes, n.spans, n.saved = ir.Resize(n.outcomes, len(o.Insts)), ir.Resize(n.spans, len(o.Blocks)), n.saved[:0]
	o.Place = o.number
	for _, b := range o.cfg.Dominated(ir.Entry) {
		o.enterBlock(b)
		o.taken = o.Take(b, o.taken)
		for _, v := range o.taken {
			o.Pos = o.At(v).Pos
			if with := o.number(v); with != v {
				o.Replace(v, with)
				o.At(v).Block = ir.NoBlock
			}
		}
		if slices.ContainsFunc(o.Blocks[b].Succs, func(e ir.Edge) bool { return len(o.Blocks[e.Block].Preds) == 1 }) {
			n.spans[b], n.saved = [2]int32{int32(len(n.saved)), int32(len(n.saved) + len(n.contents))}, append(n.saved, n.contents...)
		}
	}
	o.Place = nil
	o.Sweep()
	o.leaveAliases()
}

func (o *Optimizer) enterBlock(b ir.Block) {
	n := &o.numbering
	o.Block, n.contents = b, n.contents[:0]
	if preds := o.Blocks[b].Preds; len(preds) == 1 {
		from := preds[0].Block
		n.contents = append(n.contents, n.saved[n.spans[from][0]:n.spans[from][1]]...)
		if branch := o.Terminator(from); o.Op(branch) == ir.CondBr && int(o.Arg(branch, 0)) < len(n.outcomes) && !o.Op(o.Arg(branch, 0)).IsConst() {
			n.outcomes[o.Arg(branch, 0)] = outcome{b, preds[0].Index == 0}
		}
	}
}

// number places v, or returns a value that stands for it.
func (o *Optimizer) number(v ir.Value) ir.Value {
	n, args := &o.numbering, o.ResolveArgs(v)
	if op := o.Op(v); (op == ir.CondBr || op == ir.Select) && int(args[0]) < len(n.outcomes) {
		if known := n.outcomes[args[0]]; known.below != ir.Entry && o.cfg.Dominates(known.below, o.Block) {
			cond := o.Bool(known.holds)
			o.SetArg(v, 0, cond)
		}
	}
	with := simplify.Fold(o.Func, v)
	switch in := o.At(v); {
	case with != ir.None:
	case in.IsPure():
		if with = peephole.Rewrite(&o.Builder, v); with == ir.None {
			with = o.twinOf(v)
		}
	case in.Op == ir.Load && !in.Has(ir.Volatile):
		with = o.knownContent(v)
	case in.Writes():
		o.noteWrite(v)
	}
	if with != ir.None {
		return with
	}
	o.Append(o.Block, v)
	return v
}

func (o *Optimizer) dominatingTwin(v ir.Value) ir.Value {
	if twin := o.numbering.table.Find(o.Func, v); twin != ir.None && o.cfg.Dominates(o.At(twin).Block, o.Block) {
		return twin
	}
	return ir.None
}

func (o *Optimizer) twinOf(v ir.Value) ir.Value {
	if twin := o.dominatingTwin(v); twin != ir.None {
		o.At(twin).Flags &= o.At(v).Flags
		return twin
	}
	if op := o.Op(v); (op == ir.URem || op == ir.SRem) && !o.isPowerOfTwo(o.Arg(v, 1)) {
		x, y := o.Args2(v)
		if q := o.dominatingTwin(o.New(ir.Inst{Op: op.Quotient(), Type: o.Type(v)}, x, y)); q != ir.None && !o.At(q).Has(ir.Exact) {
			return o.Apply(ir.Sub, x, o.Apply(ir.Mul, q, y))
		}
	}
	o.numbering.table.Put(o.Func, v)
	return ir.None
}

func (o *Optimizer) isPowerOfTwo(v ir.Value) bool {
	n, constant := o.Uint(v)
	return constant && ir.IsPow2(n)
}
