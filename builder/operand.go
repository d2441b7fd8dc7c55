package builder

import (
	"reflect"

	"github.com/weft/weft/internal/ir"
)

// term is a value of a function, which is good while the scope that made it is open.
type term struct {
	f     *Func
	v     ir.Value
	scope int
}

func (f *Func) term(v ir.Value) term { return term{f, v, f.scope} }

// everywhere returns the term of a constant or a parameter, which is good in every scope.
func (f *Func) everywhere(v ir.Value) term { return term{f, v, 0} }

func (x term) irType() ir.Type { return x.f.b.Type(x.v) }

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
			f.module.fail("an operand in %s is used after the branch or loop that made it: keep it in a Var",
				f.b.Name())
		}
	}
	return f.module.err == nil
}

// single is usable for operands that must not be vectors.
func (f *Func) single(operands ...term) bool {
	if !f.usable(operands...) {
		return false
	}
	for _, x := range operands {
		if t := x.irType(); t.IsVector() {
			return f.require(false, "a vector of %d lanes stands where a single value must", t.Lanes())
		}
	}
	return true
}

// owner returns the function of the first operand that has one. It is nil if all are zero values.
func owner(operands ...term) *Func {
	for _, x := range operands {
		if x.f != nil {
			return x.f
		}
	}
	return nil
}

// with returns what build makes of x, if it and some other operands can be used and are no vectors.
func (x term) with(build func(b *ir.Builder) ir.Value, others ...term) term {
	f := x.f
	if f == nil {
		f = owner(others...)
	}
	if !f.single(x) || !f.single(others...) {
		return term{}
	}
	v := build(&f.b)
	return f.term(v)
}

// lanewise returns what build makes of some numbers or conditions. Beside a vector, a single one fills every lane.
func lanewise(build func(b *ir.Builder, args []ir.Value) ir.Value, operands ...term) term {
	f := owner(operands...)
	if !f.usable(operands...) {
		return term{}
	}
	shape := ir.I1
	for _, x := range operands {
		switch t := x.irType(); {
		case t.IsAggregate():
			f.require(false, "a struct or an array is used as a number")
			return term{}
		case t.IsVector() && !shape.IsVector():
			shape = t
		}
	}
	args := make([]ir.Value, len(operands))
	for i, x := range operands {
		args[i] = f.spread(x, shape)
	}
	if !f.usable() {
		return term{}
	}
	v := build(&f.b, args)
	return f.term(v)
}

// spread returns x with the lanes of a type. It must have those already, or be a single value.
func (f *Func) spread(x term, shape ir.Type) ir.Value {
	switch t := x.irType(); {
	case t.IsVector() && !shape.IsVector():
		f.single(x)
	case t.IsVector() && t.Lanes() != shape.Lanes():
		f.require(false, "vectors of %d and %d lanes are used together", shape.Lanes(), t.Lanes())
	case shape.IsVector() && !t.IsVector():
		return f.b.Splat(shape.WithElem(t), x.v)
	}
	return x.v
}

// operation applies an operation whose operands and result have one type.
func operation(op ir.Op, operands ...term) term {
	return lanewise(func(b *ir.Builder, args []ir.Value) ir.Value { return b.Apply(op, args...) }, operands...)
}

// Operand is a [Value], a [Bool], a [Pointer], a [Slice] or a [String].
type Operand interface {
	// terms returns the values that it is made of, and parts what each of those is.
	terms() []term
	parts() []part
}

// Result is the address of an [Operand], in which a call leaves one of its results.
type Result interface {
	Operand
	assign(terms []term)
}

// part is one of the values that an operand is passed as.
type part struct {
	ir.Slot
	element   reflect.Type // that a pointer points at
	hasLength bool         // the next part is the length of this pointer
	isText    bool         // nothing may be stored through this pointer
}

// rebuilt returns the operand of some terms.
func rebuilt[O Operand](f *Func, terms []term) (o O) {
	result, ok := any(&o).(Result)
	if f.require(ok, "%s is no Value, Bool, Pointer, Slice or String", reflect.TypeFor[O]()) {
		result.assign(terms)
	}
	return o
}

// termsOf returns those of an operand. One that is nil counts as a zero value.
func termsOf(o Operand) []term {
	if o == nil {
		return []term{{}}
	}
	return o.terms()
}

// Choose returns x if a single condition holds, and else y. It is [Select] for operands of any kind.
func Choose[O Operand](cond Bool, x, y O) (chosen O) {
	xs, ys := termsOf(x), termsOf(y)
	f := owner(cond.term, xs[0], ys[0])
	if !f.single(cond.term) || !f.usable(xs...) || !f.usable(ys...) {
		return chosen
	}
	terms := make([]term, min(len(xs), len(ys)))
	for i := range terms {
		terms[i] = selection(cond.term, xs[i], ys[i])
	}
	return rebuilt[O](f, terms)
}

func selection(cond, x, y term) term {
	return lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		return b.Select(args[0], args[1], args[2])
	}, cond, x, y)
}
