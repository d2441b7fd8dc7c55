package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/peephole"
	"github.com/weft/weft/internal/ir/simplify"
)

// numbering is the state of value numbering.
type numbering struct {
	table    ir.Table  // the pure instructions so far, by what they compute
	outcomes []outcome // by value
	contents []content // of memory, at this point
	saved    []content
	atEnd    []span // by block: where in saved its last contents are
}

type span struct{ start, end int32 }

// outcome is what a condition is known to be in the blocks that one dominates. The entry block stands for none.
type outcome struct {
	below ir.Block
	holds bool
}

// Simplify folds and rewrites each instruction, merges it with an equal one that dominates it, and replaces a load by
// what is known to be there (contents.go). What memory holds is followed only into blocks with one predecessor.
//
//	a := x * y
//	b := y * x            =>     a := x * y
//	c := a - b + z               c := z
//
// It walks down the dominator tree and builds each block anew, so an instruction's operands are final when it is seen.
func (o *Optimizer) Simplify() {
	o.analyze()
	o.dropUnreachable()
	o.aliases.Compute(o.Func)

	n := &o.numbering
	n.table.Reset()
	n.outcomes = ir.Resize(n.outcomes, len(o.Insts))
	n.atEnd, n.saved = ir.Resize(n.atEnd, len(o.Blocks)), n.saved[:0]

	o.Place = o.number // so that what a rewrite builds is numbered too
	for _, b := range o.cfg.Dominated(ir.Entry) {
		o.enterBlock(b)
		o.taken = o.Take(b, o.taken)
		for _, v := range o.taken {
			o.Pos = o.At(v).Pos
			with := o.number(v)
			if with != v {
				o.Replace(v, with)
				o.At(v).Block = ir.NoBlock
			}
		}
		o.leaveBlock(b)
	}
	o.Place = nil
	o.Sweep()
	o.leaveAliases()
}

// enterBlock takes over what is known on the edge into b, if there is only one.
func (o *Optimizer) enterBlock(b ir.Block) {
	n := &o.numbering
	o.Block, n.contents = b, n.contents[:0]
	preds := o.Blocks[b].Preds
	if len(preds) != 1 {
		return
	}
	from := preds[0]
	n.contents = append(n.contents, n.saved[n.atEnd[from.Block].start:n.atEnd[from.Block].end]...)

	branch := o.Terminator(from.Block)
	if o.Op(branch) != ir.CondBr {
		return
	}
	if cond := o.Arg(branch, 0); int(cond) < len(n.outcomes) && !o.Op(cond).IsConst() {
		n.outcomes[cond] = outcome{below: b, holds: from.Index == 0}
	}
}

// leaveBlock saves the contents of memory, if a successor will take them over.
func (o *Optimizer) leaveBlock(b ir.Block) {
	n := &o.numbering
	followsOnlyThis := func(e ir.Edge) bool { return len(o.Blocks[e.Block].Preds) == 1 }
	if slices.ContainsFunc(o.Blocks[b].Succs, followsOnlyThis) {
		start := int32(len(n.saved))
		n.saved = append(n.saved, n.contents...)
		n.atEnd[b] = span{start, int32(len(n.saved))}
	}
}

// number places v, or returns a value that stands for it.
func (o *Optimizer) number(v ir.Value) ir.Value {
	o.ResolveArgs(v)
	o.useKnownOutcome(v)
	with := simplify.Fold(o.Func, v)
	switch in := o.At(v); {
	case with != ir.None:
	case in.IsPure():
		with = o.numberPure(v)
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

// useKnownOutcome gives a branch or a select a constant for a condition that a dominating branch has tested.
func (o *Optimizer) useKnownOutcome(v ir.Value) {
	if op := o.Op(v); op != ir.CondBr && op != ir.Select {
		return
	}
	cond := o.Arg(v, 0)
	if int(cond) >= len(o.numbering.outcomes) {
		return
	}
	if known := o.numbering.outcomes[cond]; known.below != ir.Entry && o.cfg.Dominates(known.below, o.Block) {
		constant := o.Bool(known.holds)
		o.SetArg(v, 0, constant)
	}
}

// numberPure returns a better or an earlier value for v, or else records v and returns None.
func (o *Optimizer) numberPure(v ir.Value) ir.Value {
	better := peephole.Rewrite(&o.Builder, v)
	if better != ir.None {
		return better
	}
	if earlier := o.dominatingEqual(v); earlier != ir.None {
		o.At(earlier).Flags &= o.At(v).Flags // it now serves both, so it may assume only what both did
		return earlier
	}
	remainder := o.remainderFromQuotient(v)
	if remainder == ir.None {
		o.numbering.table.Put(o.Func, v)
	}
	return remainder
}

// dominatingEqual returns an instruction that computes the same as v and is available here, or None.
func (o *Optimizer) dominatingEqual(v ir.Value) ir.Value {
	equal := o.numbering.table.Find(o.Func, v)
	if equal != ir.None && o.cfg.Dominates(o.At(equal).Block, o.Block) {
		return equal
	}
	return ir.None
}

// remainderFromQuotient saves the second of two divisions, or returns None.
//
//	q := x / y            q := x / y
//	r := x % y     =>     r := x - q*y
func (o *Optimizer) remainderFromQuotient(v ir.Value) ir.Value {
	division := o.Op(v).Quotient()
	if division == ir.Invalid {
		return ir.None
	}
	x, y := o.Args2(v)
	if n, constant := o.Uint(y); constant && ir.IsPow2(n) { // a mask is cheaper still
		return ir.None
	}
	quotient := o.dominatingEqual(o.New(ir.Inst{Op: division, Type: o.Type(v)}, x, y))
	if quotient == ir.None || o.At(quotient).Has(ir.Exact) { // an exact one is poison where there is a remainder
		return ir.None
	}
	return o.Apply(ir.Sub, x, o.Apply(ir.Mul, quotient, y))
}
