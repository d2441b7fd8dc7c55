package opt

import "github.com/weft/weft/internal/ir"

// onlyStores returns, for each slot that is about to become one variable, the value of its store if it has only one.
// It is nil without debug information.
func (o *Optimizer) onlyStores() map[ir.Value]ir.Value {
	if len(o.Bindings) == 0 {
		return nil
	}
	p, stored := &o.promotion, map[ir.Value]ir.Value{}
	for _, b := range o.cfg.Order {
		for _, v := range o.Blocks[b].Insts {
			if o.Op(v) != ir.Store || o.variableOf(v) == noVariable {
				continue
			}
			address, value := o.Args2(v)
			s := &p.slots[p.places[address].slot]
			isWhole := len(s.fields) == 1 && s.fields[0].size == s.size
			for o.Op(address) == ir.PtrAdd {
				address = o.Arg(address, 0)
			}
			if _, hasAnother := stored[address]; hasAnother || !isWhole {
				value = ir.None
			}
			stored[address] = value
		}
	}
	return stored
}

// rebind ties each variable of the source whose slot is gone to the one value that it was given, if that is steady.
// Unoptimized IR holds its parameters that way.
func (o *Optimizer) rebind(stored map[ir.Value]ir.Value) {
	for i := range o.Bindings {
		b := &o.Bindings[i]
		if value := o.Resolve(stored[b.Value]); b.InMemory && len(b.Path) == 0 && o.IsSteady(value) {
			b.Value, b.Type, b.InMemory = value, o.Type(value), false
		}
	}
}
