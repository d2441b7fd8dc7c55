package builder

import (
	"slices"

	"github.com/weft/weft/internal/driver/handle"
	"github.com/weft/weft/internal/ir"
)

// prototype is what is known of a function's type.
type prototype struct {
	stage           stage
	params, results []part
	earlyCalls      []callSite // those that were built before its type was known
}

// stage is how far a function has got.
type stage uint8

const (
	untyped  stage = iota // it is outside the module, and has not been called
	declared              // its body is yet to come
	building              // its body is running
	typed
)

// callSite is what a call passes, and what it expects.
type callSite struct {
	pos             ir.Pos
	caller          string
	params, results []part
}

// Call calls a function that has no result. A Slice or a String is passed as a pointer and a length.
func (f *Func) Call(callee Callee, args ...Operand) { f.CallInto(nil, callee, args...) }

// Call calls a function whose result is a T.
func Call[T AnyNumber](f *Func, callee Callee, args ...Operand) (result Value[T]) {
	f.CallInto([]Result{&result}, callee, args...)
	return result
}

// CallInto calls a function with any results, and assigns those to some operands.
//
//	var quotient builder.Value[int]
//	var isExact builder.Bool
//	f.CallInto([]builder.Result{&quotient, &isExact}, divide, x, y)
func (f *Func) CallInto(results []Result, callee Callee, args ...Operand) {
	values, params := f.flatten(args)
	isSound := f.usable() &&
		f.require(callee.module == f.module, "a function of another module, or the zero Callee, is called") &&
		f.require(!slices.Contains(results, nil), "a Result is nil")
	if !isSound {
		return
	}
	f.mark()
	site := callSite{pos: f.b.Pos, caller: f.b.Name(), params: params}
	for _, result := range results {
		site.results = append(site.results, passedAs(result.parts())...)
	}
	callee.admit(site)
	if !f.usable() {
		return
	}
	if callee.isGo() {
		f.makeEmptyNil(values, callee.params)
	}
	all, member := f.call(callee, site, values), 0
	next := func(p part) ir.Value {
		if len(site.results) == 1 {
			return all
		}
		member++
		return f.b.Emit(ir.Inst{Op: ir.ExtractValue, Type: p.Type, Aux: uint64(member - 1)}, all)
	}
	for _, result := range results {
		result.assign(f.receive(result.parts(), next))
	}
}

// admit checks a call against the function's type, now or once that is known.
func (c Callee) admit(site callSite) {
	switch c.stage {
	case untyped:
		if len(site.results) > 1 {
			c.module.fail("%s expects several results of %s, but a C function has one at most",
				site.caller, c.global.Name)
		}
		c.stage, c.params, c.results = typed, site.params, site.results
		c.global.Sig = c.module.signature(site)
	case declared, building:
		c.earlyCalls = append(c.earlyCalls, site)
	case typed:
		c.check(site)
	}
}

func (c Callee) check(site callSite) {
	// C has void pointers, so only the module's own functions and Go's have types of elements.
	isOwn := c.global.Func != nil || len(c.earlyCalls) > 0 || c.isGo()
	serves := func(given, wanted part) bool {
		sameElements := !isOwn || given.element == nil || wanted.element == nil ||
			handle.CanPointAt(wanted.element, given.element)
		unprotectsText := c.isGo() && given.isText && !wanted.isText
		return given.Slot == wanted.Slot && sameElements && !unprotectsText
	}
	if !slices.EqualFunc(site.params, c.params, serves) || !slices.EqualFunc(c.results, site.results, serves) {
		c.module.failAt(site.pos, "%s calls %s with arguments or results of other types than it has",
			site.caller, c.global.Name)
	}
}

// call returns the result of a call, which is a struct if there are several. A failure passes on to the caller.
func (f *Func) call(callee Callee, site callSite, args []ir.Value) ir.Value {
	g, sig := callee.global, f.module.signature(site)
	if !f.module.checks.Fails[g.ID] && len(callee.earlyCalls) == 0 {
		return f.b.Call(sig, f.b.Symbol(g), args...)
	}
	status := f.b.Alloca(pointer, 4, 4)
	f.b.Store(status, f.b.Zero(ir.I32), 4)
	sig.Params, sig.Fixed = append(sig.Params, statusSlot), sig.Fixed+1
	result := f.b.Call(sig, f.b.Symbol(g), append(args, status)...)
	number := f.b.Load(ir.I32, status, 4)
	f.leaveUnless(f.b.CmpInt(ir.EQ, number, 0), number)
	return result
}

func (m *Module) signature(site callSite) *ir.Signature {
	sig := &ir.Signature{Attrs: ir.NoUnwind, Fixed: len(site.params), Results: m.resultSlots(site.results)}
	for _, p := range site.params {
		sig.Params = append(sig.Params, p.Slot)
	}
	return sig
}

// resultSlots returns the IR's result of a function: none, its one part, or a struct of its parts.
func (m *Module) resultSlots(parts []part) []ir.Slot {
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return []ir.Slot{parts[0].Slot}
	}
	members := make([]ir.Type, len(parts))
	for i, p := range parts {
		members[i] = p.Type
	}
	return []ir.Slot{{Type: m.ir.Struct("", members, false)}}
}

// word is a half of an integer of 128 bits. Those are passed as two, the low one first, since Go has no wider integer.
var word = part{Slot: ir.Slot{Type: ir.I64}}

// passedAs returns the parts that the parts of an operand are passed as.
func passedAs(parts []part) []part {
	if parts[0].Type == ir.I128 {
		return []part{word, word}
	}
	return parts
}

// flatten returns the values that some operands are passed as, and what each is.
func (f *Func) flatten(operands []Operand) (values []ir.Value, parts []part) {
	for _, o := range operands {
		terms := termsOf(o)
		if !f.single(terms...) {
			return nil, nil
		}
		parts = append(parts, passedAs(o.parts())...)
		for _, x := range terms {
			switch t := x.irType(); {
			case t.IsAggregate():
				f.require(false, "a struct or an array is passed or returned: use a Pointer to it")
			case t == ir.I128:
				high := f.b.ApplyInt(ir.LShr, x.v, 64)
				values = append(values, f.b.Cast(ir.Trunc, ir.I64, x.v), f.b.Cast(ir.Trunc, ir.I64, high))
			default:
				values = append(values, x.v)
			}
		}
	}
	return values, parts
}

// receive undoes flatten for one operand. It calls next for each value that this was passed as.
func (f *Func) receive(parts []part, next func(part) ir.Value) (terms []term) {
	for _, p := range parts {
		var v ir.Value
		if p.Type == ir.I128 {
			low := f.b.Cast(ir.ZExt, ir.I128, next(word))
			high := f.b.Cast(ir.ZExt, ir.I128, next(word))
			v = f.b.Apply(ir.Or, low, f.b.ApplyInt(ir.Shl, high, 64))
		} else {
			v = next(p)
		}
		if p.isText {
			f.protect(v)
		}
		terms = append(terms, f.term(v))
	}
	return terms
}
