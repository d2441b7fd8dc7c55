package builder

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Func is a function whose body is being built.
type Func struct {
	module *Module
	b      ir.Builder
	sig    *ir.Signature
	floats ir.Flags

	scopes   []bool // whether each is still open
	scope    int
	reached  bool     // some path leads to the place that is being built
	loop     ir.Block // where the innermost loop ends
	returned bool
	exits    []exit
}

// exit is a block that fails with the number of an error. It gets its code last, when the result's type is known.
type exit struct {
	block  ir.Block
	number ir.Value
}

// Reassociate lets the floating-point arithmetic that follows be reordered and fused, which sums need to be vectorized.
func (f *Func) Reassociate() { f.floats = ir.Reassoc | ir.Contract }

func (f *Func) param(slot ir.Slot) term {
	if !f.usable() {
		return term{}
	}
	f.sig.Params, f.sig.Fixed = append(f.sig.Params, slot), f.sig.Fixed+1
	return term{f, f.b.NewParam(slot.Type), 0}
}

// usable reports whether f may go on with some operands.
func (f *Func) usable(operands ...term) bool {
	if f == nil {
		return false
	}
	if !f.scopes[0] {
		f.module.fail("the body of %s has ended", f.b.Name())
	}
	for _, x := range operands {
		switch {
		case x.f == nil:
			f.module.fail("an operand in %s is the zero value, or was computed from one", f.b.Name())
		case x.f != f:
			f.module.fail("an operand in %s belongs to %s", f.b.Name(), x.f.b.Name())
		case !f.scopes[x.scope]:
			f.module.fail("an operand in %s is used after the branch or loop that made it: keep it in a Var", f.b.Name())
		}
	}
	return f.module.err == nil
}

func (f *Func) term(v ir.Value) term { return term{f, v, f.scope} }

// within builds a block of statements that ends by going to next, and reports whether it may get there.
func (f *Func) within(start, next ir.Block, statements func()) (arrives bool) {
	outer, reached := f.scope, f.reached
	f.b.Block, f.scope, f.scopes = start, len(f.scopes), append(f.scopes, true)
	statements()
	f.b.Jump(next)
	arrives = f.reached
	f.scopes[f.scope], f.scope, f.reached = false, outer, reached
	return arrives
}

// If runs then if a condition holds.
func (f *Func) If(cond Bool, then func()) { f.IfElse(cond, then, func() {}) }

// IfElse runs then if a condition holds, and else otherwise.
func (f *Func) IfElse(cond Bool, then, otherwise func()) {
	if !f.usable(cond.term) {
		return
	}
	yes, no, next := f.b.NewBlock(), f.b.NewBlock(), f.b.NewBlock()
	f.b.Branch(cond.v, 0, yes, no)
	first, second := f.within(yes, next, then), f.within(no, next, otherwise)
	f.b.Block, f.reached = next, first || second
}

// While runs body for as long as what cond builds holds.
func (f *Func) While(cond func() Bool, body func()) {
	if !f.usable() {
		return
	}
	header, start, end := f.b.NewBlock(), f.b.NewBlock(), f.b.NewBlock()
	f.b.Jump(header)
	f.b.Block = header
	holds := cond()
	if !f.usable(holds.term) {
		return
	}
	f.b.Branch(holds.v, 0, start, end)
	outer := f.loop
	f.loop = end
	f.within(start, header, body)
	f.b.Block, f.loop = end, outer
}

// For runs body for each integer from low up to, but not including, high.
func (f *Func) For(low, high Value[int], body func(i Value[int])) {
	if !f.usable(low.term, high.term) {
		return
	}
	var i Value[int]
	counter := NewVar(low)
	f.While(func() Bool {
		i = counter.Get()
		return i.Lt(high)
	}, func() {
		if body(i); f.usable() {
			counter.Set(Value[int]{f.term(f.b.ApplyFlags(ir.Add, ir.NSW, i.v, f.b.Int(ir.I64, 1)))})
		}
	})
}

// abandon goes on in a block that nothing reaches.
func (f *Func) abandon() { f.b.Block, f.reached = f.b.NewBlock(), false }

// Break leaves the innermost loop.
func (f *Func) Break() {
	if f.loop == ir.NoBlock {
		f.module.fail("Break is outside any loop of %s", f.b.Name())
	}
	if f.usable() {
		f.b.Jump(f.loop)
		f.abandon()
	}
}

// Return leaves the function with one result, a Value or a Bool, or with none.
func (f *Func) Return(result ...Operand) {
	values, slots := f.flatten(result)
	if len(values) > 1 || f.returned && !slices.Equal(slots, f.sig.Results) {
		f.module.fail("each Return of %s must have the same one result, or none", f.b.Name())
	}
	if f.usable() {
		f.sig.Results, f.returned = slots, true
		f.b.Return(values...)
		f.abandon()
	}
}

// Check leaves the function, and each that called it, unless a condition holds. Go's caller then gets err.
// A loop with checks of its indices is still vectorized.
func (f *Func) Check(holds Bool, err error) {
	if err == nil {
		f.module.fail("the error of a Check in %s is nil", f.b.Name())
	}
	if f.usable(holds.term) {
		checks := &f.module.checks
		checks.Errors = append(checks.Errors, err)
		f.leaveUnless(holds.v, f.b.Int(ir.I32, int64(len(checks.Errors))))
	}
}

func (f *Func) leaveUnless(holds, number ir.Value) {
	next, out := f.b.NewBlock(), f.b.NewBlock()
	f.b.Branch(holds, ir.Certain-1, next, out)
	f.b.Block, f.exits = next, append(f.exits, exit{out, number})
}

func (f *Func) flatten(operands []Operand) (values []ir.Value, slots []ir.Slot) {
	for _, o := range operands {
		terms, slot := Bool{}.parts()
		if o != nil {
			terms, slot = o.parts()
		}
		if f.usable(terms...) {
			for i, x := range terms {
				values, slots = append(values, x.v), append(slots, slot[i])
			}
		}
	}
	return values, slots
}

// Call calls a function that has no result. A Slice is passed as a pointer and a length.
func (f *Func) Call(callee Callee, args ...Operand) { f.call(callee, nil, args) }

// Call calls a function whose result is a T.
func Call[T Number](f *Func, callee Callee, args ...Operand) Value[T] {
	return Value[T]{f.call(callee, []ir.Slot{slotOf[T]()}, args)}
}

func (f *Func) call(callee Callee, results []ir.Slot, args []Operand) term {
	values, params := f.flatten(args)
	if callee.module != f.module {
		f.module.fail("%s calls a function of another module, or the zero Callee", f.b.Name())
	}
	if !f.usable() {
		return term{}
	}
	g, status := callee.global, ir.None
	if f.module.checks.Fails[g.ID] {
		status = f.b.Alloca(pointer, 4, 4)
		f.b.Store(status, f.b.Zero(ir.I32), 4)
		values, params = append(values, status), append(params, statusSlot)
	}
	if g.Sig == &untyped {
		g.Sig = &ir.Signature{Attrs: ir.NoUnwind, Fixed: len(params), Params: params, Results: results}
	}
	if !slices.Equal(params, g.Sig.Params) || !slices.Equal(results, g.Sig.Results) {
		f.module.fail("%s calls %s with arguments or a result of other types than it has", f.b.Name(), g.Name)
		return term{}
	}
	result := f.b.Call(g.Sig, f.b.Symbol(g), values...)
	if status != ir.None {
		number := f.b.Load(ir.I32, status, 4)
		f.leaveUnless(f.b.CmpInt(ir.EQ, number, 0), number)
	}
	return f.term(result)
}

var statusSlot = ir.Slot{Type: pointer, Attrs: ir.NoAlias | ir.NoCapture}

func (f *Func) finish() {
	if f.reached && len(f.sig.Results) > 0 {
		f.module.fail("%s can end without a Return", f.b.Name())
	}
	if f.usable() {
		var zero []ir.Value
		for _, result := range f.sig.Results {
			zero = append(zero, f.b.Zero(result.Type))
		}
		f.b.Return(zero...)
		f.finishExits(zero)
	}
	f.scopes[0] = false
}

func (f *Func) finishExits(result []ir.Value) {
	if len(f.exits) == 0 {
		return
	}
	checks, status := &f.module.checks, f.param(statusSlot)
	if checks.Fails == nil {
		checks.Fails = map[ir.GlobalID]bool{}
	}
	checks.Fails[f.b.Global.ID] = true
	for _, e := range f.exits {
		f.b.Block = e.block
		f.b.Store(status.v, e.number, 4)
		f.b.Return(result...)
	}
}
