package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// promotion is the state of putting slots into SSA form, by Cytron's method of dominance frontiers.
type promotion struct {
	slots     []slot
	places    []place // by value
	variables []variable
	frontiers [][]ir.Block  // by block
	phis      [][]placedPhi // by block
	marks     []int32       // by block: the last variable that got a phi there, plus one
	undo      []binding
}

// variable is a field that becomes values.
type variable struct {
	t       ir.Type
	stores  []ir.Block
	crosses bool     // some block loads it before it stores it, so it may need phis
	value   ir.Value // while renaming, the one that it has here
}

const noVariable = -1

type placedPhi struct {
	phi      ir.Value
	variable int32
}

// binding is what a variable was before a block changed it.
type binding struct {
	block    ir.Block
	variable int32
	value    ir.Value
}

// variableOf returns the variable that an instruction loads or stores, or noVariable.
func (o *Optimizer) variableOf(v ir.Value) int32 {
	p := &o.promotion
	if op := o.Op(v); op != ir.Load && op != ir.Store {
		return noVariable
	}
	address := o.Arg(v, 0)
	if int(address) >= len(p.places) {
		return noVariable
	}
	at := p.places[address]
	if p.slots[at.slot].escapes {
		return noVariable
	}
	fields := p.slots[at.slot].fields
	return fields[slices.IndexFunc(fields, func(f field) bool { return f.offset == int64(at.offset) })].variable
}

// promoteFields reports whether it promoted any.
func (o *Optimizer) promoteFields() bool {
	p := &o.promotion
	p.variables = p.variables[:0]
	for n := range p.slots {
		s := &p.slots[n]
		s.escapes = s.escapes || len(s.transfers) > 0 // a copy that could not be expanded needs the memory
		if s.escapes {
			continue
		}
		for i := range s.fields {
			s.fields[i].variable = int32(len(p.variables))
			p.variables = append(p.variables, variable{t: s.fields[i].t, value: o.Undef(s.fields[i].t)})
		}
	}
	if len(p.variables) == 0 {
		return false
	}
	o.findStores()
	o.findFrontiers()
	o.placePhis()
	stored := o.onlyStores()
	o.rename()
	o.rebind(stored)
	o.Sweep()
	return true
}

// findStores lists the blocks that store each variable, and notes whether one takes its value from another block.
func (o *Optimizer) findStores() {
	for _, b := range o.cfg.Order {
		for _, v := range o.Blocks[b].Insts {
			n := o.variableOf(v)
			if n == noVariable {
				continue
			}
			own := &o.promotion.variables[n]
			switch {
			case endsWith(own.stores, b):
			case o.Op(v) == ir.Store:
				own.stores = append(own.stores, b)
			default:
				own.crosses = true
			}
		}
	}
}

func endsWith(blocks []ir.Block, b ir.Block) bool {
	return len(blocks) > 0 && blocks[len(blocks)-1] == b
}

// findFrontiers puts each block in the frontier of those that dominate one of its predecessors, but not itself.
func (o *Optimizer) findFrontiers() {
	p := &o.promotion
	p.frontiers = ir.Resize(p.frontiers, len(o.Blocks))
	for _, b := range o.cfg.Order {
		for _, edge := range o.Blocks[b].Preds {
			for up := edge.Block; up != o.cfg.Idom(b) && !endsWith(p.frontiers[up], b); up = o.cfg.Idom(up) {
				p.frontiers[up] = append(p.frontiers[up], b)
			}
		}
	}
}

// placePhis gives a variable a phi in the frontier of each of its stores, where a phi counts as a store.
func (o *Optimizer) placePhis() {
	p := &o.promotion
	p.phis, p.marks = ir.Resize(p.phis, len(o.Blocks)), ir.Resize(p.marks, len(o.Blocks))
	for n, own := range p.variables {
		if !own.crosses {
			continue
		}
		mark, work := int32(n)+1, own.stores
		for len(work) > 0 {
			from := work[len(work)-1]
			work = work[:len(work)-1]
			for _, b := range p.frontiers[from] {
				if p.marks[b] == mark {
					continue
				}
				undefined := slices.Repeat([]ir.Value{own.value}, len(o.Blocks[b].Preds))
				p.phis[b] = append(p.phis[b], placedPhi{o.New(ir.Inst{Op: ir.Phi, Type: own.t}, undefined...), int32(n)})
				p.marks[b], work = mark, append(work, b)
			}
		}
	}
}

// rename walks the dominator tree with the current value of each variable.
func (o *Optimizer) rename() {
	p := &o.promotion
	p.undo = p.undo[:0]
	for _, b := range o.cfg.Dominated(ir.Entry) {
		o.Block = b
		o.unbindSiblings()
		o.taken = o.Take(b, o.taken)
		for _, placed := range p.phis[b] {
			o.Append(b, placed.phi)
			o.bind(placed.variable, placed.phi)
		}
		for _, v := range o.taken {
			o.renameIn(v)
			o.Append(b, v)
		}
		for _, edge := range o.Blocks[b].Succs {
			for _, placed := range p.phis[edge.Block] {
				o.SetArg(placed.phi, int(edge.Index), p.variables[placed.variable].value)
			}
		}
	}
}

func (o *Optimizer) bind(n int32, value ir.Value) {
	p := &o.promotion
	p.undo = append(p.undo, binding{o.Block, n, p.variables[n].value})
	p.variables[n].value = value
}

// unbindSiblings takes back the bindings of the blocks that do not dominate this one.
func (o *Optimizer) unbindSiblings() {
	p := &o.promotion
	for len(p.undo) > 0 {
		last := p.undo[len(p.undo)-1]
		if o.cfg.Dominates(last.block, o.Block) {
			return
		}
		p.variables[last.variable].value = last.value
		p.undo = p.undo[:len(p.undo)-1]
	}
}

// renameIn takes away v, if it is an access or a lifetime marker of a promoted slot.
func (o *Optimizer) renameIn(v ir.Value) {
	p := &o.promotion
	o.Pos = o.At(v).Pos
	switch n, op := o.variableOf(v), o.Op(v); {
	case n != noVariable && op == ir.Load:
		o.Replace(v, o.convert(o.Type(v), p.variables[n].value))
	case n != noVariable:
		o.bind(n, o.convert(p.variables[n].t, o.Arg(v, 1)))
		o.Remove(v)
	case op == ir.LifetimeStart || op == ir.LifetimeEnd:
		if !p.slots[p.places[o.Arg(v, 0)].slot].escapes {
			o.Remove(v)
		}
	}
}

// convert gives x a type that it is convertible to.
func (o *Optimizer) convert(t ir.Type, x ir.Value) ir.Value {
	switch from := o.Type(x); {
	case from == t:
		return x
	case from.IsPtr():
		return o.Bitcast(t, o.Cast(ir.PtrToInt, from.AsInt(), x))
	case t.IsPtr():
		return o.Cast(ir.IntToPtr, t, o.Bitcast(t.AsInt(), x))
	}
	return o.Bitcast(t, x)
}
