package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// promotion is the state of putting slots into SSA form, by dominance frontiers.
type promotion struct {
	slots     []slot
	places    []place // by value
	variables []variable
	frontiers [][]ir.Block // by block
	phis      [][]placedPhi
	marks     []int32 // by block: the last variable that got a phi there, plus one
	undo      []binding
}

// variable is a field that becomes values.
type variable struct {
	t       ir.Type
	stores  []ir.Block
	crosses bool // some block loads it before it stores it
	value   ir.Value
}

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

// variableOf returns the variable that an instruction loads or stores, or -1.
func (o *Optimizer) variableOf(v ir.Value) int32 {
	p := &o.promotion
	if op := o.Op(v); op != ir.Load && op != ir.Store || int(o.Arg(v, 0)) >= len(p.places) {
		return -1
	}
	if at := p.places[o.Arg(v, 0)]; !p.slots[at.slot].escapes {
		fields := p.slots[at.slot].fields
		return fields[slices.IndexFunc(fields, func(f field) bool { return f.offset == int64(at.offset) })].variable
	}
	return -1
}

// promoteFields reports whether it promoted any.
func (o *Optimizer) promoteFields() bool {
	p := &o.promotion
	p.variables = p.variables[:0]
	for n := range p.slots {
		s := &p.slots[n]
		if s.escapes = s.escapes || len(s.transfers) > 0; !s.escapes {
			for i := range s.fields {
				s.fields[i].variable = int32(len(p.variables))
				p.variables = append(p.variables, variable{t: s.fields[i].t, value: o.Undef(s.fields[i].t)})
			}
		}
	}
	if len(p.variables) == 0 {
		return false
	}
	for _, b := range o.cfg.Order {
		for _, v := range o.Blocks[b].Insts {
			if n := o.variableOf(v); n >= 0 {
				own := &p.variables[n]
				if stored := len(own.stores) > 0 && own.stores[len(own.stores)-1] == b; !stored && o.Op(v) == ir.Store {
					own.stores = append(own.stores, b)
				} else if !stored {
					own.crosses = true
				}
			}
		}
	}
	o.placePhis()
	o.rename()
	o.Sweep()
	return true
}

func (o *Optimizer) placePhis() {
	p := &o.promotion
	p.frontiers, p.phis, p.marks = ir.Resize(p.frontiers, len(o.Blocks)), ir.Resize(p.phis, len(o.Blocks)), ir.Resize(p.marks, len(o.Blocks))
	for _, b := range o.cfg.Order {
		for _, edge := range o.Blocks[b].Preds {
			for up := edge.Block; up != o.cfg.Idom(b); up = o.cfg.Idom(up) {
				if own := p.frontiers[up]; len(own) > 0 && own[len(own)-1] == b {
					break
				}
				p.frontiers[up] = append(p.frontiers[up], b)
			}
		}
	}
	for n, own := range p.variables {
		for work := own.stores; own.crosses && len(work) > 0; {
			from := work[len(work)-1]
			work = work[:len(work)-1]
			for _, b := range p.frontiers[from] {
				if p.marks[b] != int32(n)+1 {
					phi := o.New(ir.Inst{Op: ir.Phi, Type: own.t}, slices.Repeat([]ir.Value{own.value}, len(o.Blocks[b].Preds))...)
					p.marks[b], p.phis[b], work = int32(n)+1, append(p.phis[b], placedPhi{phi, int32(n)}), append(work, b)
				}
			}
		}
	}
}

// rename walks the dominator tree with the current value of each variable.
func (o *Optimizer) rename() {
	p := &o.promotion
	p.undo = p.undo[:0]
	bind := func(n int32, value ir.Value) {
		p.undo, p.variables[n].value = append(p.undo, binding{o.Block, n, p.variables[n].value}), value
	}
	for _, o.Block = range o.cfg.Dominated(ir.Entry) {
		for last := len(p.undo) - 1; last >= 0 && !o.cfg.Dominates(p.undo[last].block, o.Block); last-- {
			p.variables[p.undo[last].variable].value, p.undo = p.undo[last].value, p.undo[:last]
		}
		o.taken = o.Take(o.Block, o.taken)
		for _, placed := range p.phis[o.Block] {
			o.Append(o.Block, placed.phi)
			bind(placed.variable, placed.phi)
		}
		for _, v := range o.taken {
			o.Pos = o.At(v).Pos
			switch n, op := o.variableOf(v), o.Op(v); {
			case n >= 0 && op == ir.Load:
				o.Replace(v, o.convert(o.Type(v), p.variables[n].value))
			case n >= 0:
				bind(n, o.convert(p.variables[n].t, o.Arg(v, 1)))
				o.Remove(v)
			case (op == ir.LifetimeStart || op == ir.LifetimeEnd) && !p.slots[p.places[o.Arg(v, 0)].slot].escapes:
				o.Remove(v)
			}
			o.Append(o.Block, v)
		}
		for _, edge := range o.Blocks[o.Block].Succs {
			for _, placed := range p.phis[edge.Block] {
				o.SetArg(placed.phi, int(edge.Index), p.variables[placed.variable].value)
			}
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
