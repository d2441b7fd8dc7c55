package slp

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// edit is a change of the function that can be undone. While it is applied and not yet committed, nothing may resolve
// a Copy, since that would change an operand for good.
type edit struct {
	*Vectorizer
	first      ir.Value // the first value made for it
	insertions []insertion
	changes    []change
	doomed     map[ir.Value]bool     // the instructions that it changes in any case
	offers     map[ir.Value]ir.Value // by scalar, the extract that could take its place
	blocks     []savedBlock
}

type insertion struct {
	point // whose index is -1 for a phi
	value ir.Value
}

// change replaces a value, or removes it if with is None.
type change struct {
	value, with ir.Value
	old         ir.Inst
	operands    []ir.Value
}

type savedBlock struct {
	block ir.Block
	insts []ir.Value
}

func (z *Vectorizer) newEdit() *edit {
	return &edit{
		Vectorizer: z, first: ir.Value(len(z.Insts)), doomed: map[ir.Value]bool{}, offers: map[ir.Value]ir.Value{},
	}
}

// insert adds an instruction at a point, after those that were added there before.
func (e *edit) insert(at point, v ir.Value) { e.insertions = append(e.insertions, insertion{at, v}) }

func (e *edit) replace(v, with ir.Value) {
	e.doomed[v] = true
	e.changes = append(e.changes, change{v, with, *e.At(v), slices.Clone(e.Args(v))})
}

func (e *edit) remove(values []ir.Value) {
	for _, v := range values {
		e.replace(v, ir.None)
	}
}

// offer replaces a scalar by an extract, unless something that stays needs it before that.
func (e *edit) offer(scalar, extract ir.Value) { e.offers[scalar] = extract }

func (e *edit) apply() {
	slices.SortStableFunc(e.insertions, func(a, b insertion) int {
		return cmp.Or(cmp.Compare(a.block, b.block), cmp.Compare(a.index, b.index))
	})
	for left := e.insertions; len(left) > 0; {
		left = e.insertInBlock(left)
	}
	for _, saved := range e.blocks {
		e.takeOffers(saved.block)
	}
	for _, c := range e.changes {
		if c.with == ir.None {
			e.Remove(c.value)
		} else {
			e.Replace(c.value, c.with)
		}
	}
}

// insertInBlock makes the sorted insertions of the first one's block, and returns the others.
func (e *edit) insertInBlock(left []insertion) []insertion {
	b := left[0].block
	old := e.Blocks[b].Insts
	insts := make([]ir.Value, 0, len(old)+len(left))
	for i, v := range old {
		for ; len(left) > 0 && left[0].block == b && left[0].index <= i; left = left[1:] {
			insts = append(insts, left[0].value)
			e.At(left[0].value).Block = b
		}
		insts = append(insts, v)
	}
	e.blocks, e.Blocks[b].Insts = append(e.blocks, savedBlock{b, old}), insts
	return left
}

// takeOffers goes backward, so it has seen all users of a scalar in its block when it comes to the scalar.
func (e *edit) takeOffers(b ir.Block) {
	passed, staying := map[ir.Value]bool{}, map[ir.Value]bool{}
	for _, v := range slices.Backward(e.Blocks[b].Insts) {
		extract, offered := e.offers[v]
		switch {
		case e.doomed[v]:
			continue
		case offered && !staying[v]:
			e.replace(v, extract)
			continue
		case e.Op(v) == ir.Phi: // it uses its operands at the ends of other blocks
			continue
		case v >= e.first:
			passed[v] = true
		}
		for _, arg := range e.ResolveArgs(v) {
			if extract, offered := e.offers[arg]; offered && passed[extract] {
				staying[arg] = true
			}
		}
	}
}

func (e *edit) undo() {
	for _, c := range e.changes {
		e.Insts[c.value] = c.old
	}
	for _, saved := range e.blocks {
		e.Blocks[saved.block].Insts = saved.insts
	}
	for _, m := range e.insertions {
		e.At(m.value).Block = ir.NoBlock
	}
}

// commit brings the counts of uses up to date, and takes what has died out of the blocks that were changed.
func (e *edit) commit() {
	e.useCount(ir.None) // which makes room for the new values
	var blocks []ir.Block
	for _, c := range e.changes {
		if c.with != ir.None {
			e.uses[e.Resolve(c.with)] += e.uses[c.value]
		}
		e.countUses(c.operands, -1)
		blocks = append(blocks, c.old.Block)
	}
	for _, m := range e.insertions {
		e.countUses(e.Args(m.value), 1)
		blocks = append(blocks, m.block)
	}
	slices.SortFunc(blocks, func(a, b ir.Block) int { return cmp.Compare(e.cfg.Number(b), e.cfg.Number(a)) })
	for _, b := range slices.Compact(blocks) {
		e.dropDead(b)
		e.surveys[b].current = false
	}
}

func (e *edit) countUses(operands []ir.Value, by int32) {
	for _, v := range operands {
		e.uses[e.Resolve(v)] += by
	}
}

func (e *edit) dropDead(b ir.Block) {
	for _, v := range slices.Backward(e.Blocks[b].Insts) {
		switch in := e.At(v); {
		case e.doomed[v]:
			in.Block = ir.NoBlock
		case e.uses[v] == 0 && !in.HasEffect():
			in.Block = ir.NoBlock
			e.countUses(e.Args(v), -1)
		}
	}
	e.Blocks[b].Insts = slices.DeleteFunc(e.Blocks[b].Insts, func(v ir.Value) bool { return e.At(v).Block == ir.NoBlock })
}
