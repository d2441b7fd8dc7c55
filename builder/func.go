package builder

import (
	"slices"

	"github.com/weft/weft/internal/driver/handle"
	"github.com/weft/weft/internal/ir"
)

// Func is a function whose body is being built.
type Func struct {
	module *Module
	self   Callee
	b      ir.Builder
	floats ir.Flags

	scopes      []bool // whether each is still open
	scope       int
	reached     bool  // some path leads to the place that is being built
	loop        *loop // the innermost, or nil
	returned    bool
	isInRoutine bool // this package is building statements of its own
	exits       []exit
}

// exit is a block that fails with the number of an error. It gets its code last, when the result's type is known.
type exit struct {
	block  ir.Block
	number ir.Value
}

// Reassociate lets the floating-point arithmetic that follows be reordered and fused, which sums need to be vectorized.
// It also lets [Exp] and its like be approximated.
func (f *Func) Reassociate() { f.floats = ir.Reassoc | ir.Contract }

// Self returns the function that is being built, for it to call itself. It then counts as one with checked exits.
func (f *Func) Self() Callee { return f.self }

// param adds the parameters of an operand. Those of a function may be asked for anywhere in its body.
func param[O Operand](f *Func) (o O) {
	if !f.usable() {
		return o
	}
	// What is made of parameters stands first in the function, so that it too is good in every scope.
	block, scope := f.b.Block, f.scope
	f.b.Block, f.scope = ir.Entry, 0
	terms := f.receive(o.parts(), f.addParam)
	f.b.Block, f.scope = block, scope
	return rebuilt[O](f, terms)
}

func (f *Func) addParam(p part) ir.Value {
	sig := f.b.Sig
	if p.element != nil {
		f.module.checks.Elements[handle.Param{Func: f.b.Global.ID, Index: len(sig.Params)}] = p.element
	}
	f.self.params = append(f.self.params, p)
	sig.Params, sig.Fixed = append(sig.Params, p.Slot), sig.Fixed+1
	return f.b.NewParam(p.Type)
}

// Return leaves the function with any number of results. Every Return of a function must have the same types.
// Go gets an empty slice as nil, and any other with its length as its capacity.
func (f *Func) Return(results ...Operand) {
	values, parts := f.flatten(results)
	if f.returned && !slices.Equal(parts, f.self.results) {
		f.module.fail("each Return of %s must have results of the same types", f.b.Name())
	}
	if !f.usable() {
		return
	}
	f.self.results, f.returned = parts, true
	f.makeEmptyNil(values, parts)
	if len(values) > 1 {
		all := f.b.Undef(f.module.resultSlots(parts)[0].Type)
		for i, v := range values {
			all = f.b.Emit(ir.Inst{Op: ir.InsertValue, Type: f.b.Type(all), Aux: uint64(i)}, all, v)
		}
		values = []ir.Value{all}
	}
	f.b.Return(values...)
	f.abandon()
}

// makeEmptyNil prepares the slices and strings among some values for Go. An empty one may point past its array, where
// the collector would find another object, or a free one.
func (f *Func) makeEmptyNil(values []ir.Value, parts []part) {
	for i, p := range parts {
		if p.hasLength {
			values[i] = f.b.Select(f.b.CmpInt(ir.EQ, values[i+1], 0), f.b.Zero(pointer), values[i])
		}
	}
}

// Check leaves the function, and each that called it, unless a condition holds, in every lane if it is a mask.
// Go's caller then gets err. A loop with checks of its indices, or of overflow, is still vectorized.
func (f *Func) Check(holds Bool, err error) {
	if !f.usable(holds.term) {
		return
	}
	if err == nil {
		f.module.fail("the error of a Check in %s is nil", f.b.Name())
		return
	}
	checks := &f.module.checks
	checks.Errors = append(checks.Errors, err)
	f.leaveUnless(holds.All().v, f.b.Int(ir.I32, int64(len(checks.Errors))))
}

func (f *Func) leaveUnless(holds, number ir.Value) {
	next, out := f.b.NewBlock(), f.b.NewBlock()
	f.b.Branch(holds, ir.Certain-1, next, out)
	f.b.Block, f.exits = next, append(f.exits, exit{out, number})
}

// finish ends the body, and gives the function its signature.
func (f *Func) finish() {
	m, self := f.module, f.self
	if f.reached && len(self.results) > 0 {
		m.fail("%s can end without a Return", f.b.Name())
	}
	self.stage = typed
	for _, early := range self.earlyCalls {
		self.check(early)
	}
	if f.usable() {
		for i, p := range self.results {
			if p.element != nil {
				m.checks.ResultElements[handle.Param{Func: self.global.ID, Index: i}] = p.element
			}
		}
		f.b.Sig.Results = m.resultSlots(self.results)
		var zero []ir.Value
		for _, result := range f.b.Sig.Results {
			zero = append(zero, f.b.Zero(result.Type))
		}
		f.b.Return(zero...)
		f.finishExits(zero)
		self.global.Func = f.b.Func
	}
	f.scopes[0] = false
}

var statusSlot = ir.Slot{Type: pointer, Attrs: ir.NoAlias | ir.NoCapture}

func (f *Func) finishExits(result []ir.Value) {
	if len(f.exits) == 0 && len(f.self.earlyCalls) == 0 {
		return
	}
	f.module.checks.Fails[f.b.Global.ID] = true
	sig, status := f.b.Sig, f.b.NewParam(pointer)
	sig.Params, sig.Fixed = append(sig.Params, statusSlot), sig.Fixed+1
	for _, e := range f.exits {
		f.b.Block = e.block
		f.b.Store(status, e.number, 4)
		f.b.Return(result...)
	}
}
