package jit

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/weft/weft/internal/driver/call"
	"github.com/weft/weft/internal/ir"
)

// Func returns a function of the module as the Go function type F, which must match its signature.
//
// An integer, a float or a bool matches the IR's type of the same width. A pointer or an unsafe.Pointer matches ptr.
// A slice or a string matches two values: a ptr, and its length as an i64. A struct matches its fields, one after
// another. A function that returns a struct of the IR has a result in Go for each of its members.
//
// F may have a first parameter of type context.Context, whose end stops the call. It may have a last result of type
// error, and must if it has a context, or the function has checked exits or a callback that can fail. The other results
// are zero after a failure.
//
// Where package builder made the function, a pointer or a slice must have the elements that it was declared with.
// A string is refused where the module's code may store to it.
//
// Func relies on the registers in which Go passes arguments, which no release promises to keep. It tries them first,
// and returns an error if they have changed. [Bind] does not rely on them.
func Func[F any](c *Code, name string) (f F, err error) {
	if err := checkConvention(); err != nil {
		return f, err
	}
	return uncheckedFunc[F](c, name)
}

func uncheckedFunc[F any](c *Code, name string) (f F, err error) {
	t := reflect.TypeFor[F]()
	layout, err := call.LayoutOfFunc(t)
	if err != nil {
		return f, mismatch(t, name, err)
	}
	function, err := c.function(name, t, layout)
	if err != nil {
		return f, err
	}
	return call.Value[F](function), nil
}

// Bind is [Func] for a function whose parameters are P, and whose results are R. Either may be a struct with a field
// for each, or struct{} for none. The first field of P may be a context.Context.
//
// A call rests only on Go's stable convention for assembly, so it is as quick with any release of Go.
func Bind[P, R any](c *Code, name string) (func(P) (R, error), error) {
	t := reflect.TypeFor[func(P) (R, error)]()
	layout, err := call.LayoutOfBound[P, R]()
	if err != nil {
		return nil, mismatch(t, name, err)
	}
	function, err := c.function(name, t, layout)
	if err != nil {
		return nil, err
	}
	return call.Bind[P, R](function), nil
}

func mismatch(t reflect.Type, name string, err error) error {
	return fmt.Errorf("jit: %s does not match %q: %w", t, name, err)
}

// function returns the one of a name, if it matches the layout of a Go type.
func (c *Code) function(name string, t reflect.Type, layout *call.Layout) (*call.Function, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	g := c.module.Lookup(name)
	switch {
	case c.loaded.IsClosed():
		return nil, call.ErrClosed
	case g == nil || g.Func == nil || !g.IsDefined() || g.Linkage.IsLocal():
		return nil, fmt.Errorf("jit: the module exports no function %q", name)
	case !c.isCallable(g.Sig):
		return nil, fmt.Errorf("jit: Go cannot call %q, whose parameters and results must be numbers or pointers", name)
	}
	if err := c.match(layout, g); err != nil {
		return nil, mismatch(t, name, err)
	}
	return c.loaded.Function(g, layout, c.checks.Fails[g.ID])
}

func isScalar(slot ir.Slot) bool {
	t := slot.Type
	isPlain := !t.IsVector() && !t.IsAggregate() && slot.Attrs&ir.ByVal == 0
	return isPlain && (t == ir.I1 || t.Bits() <= 64 && t.Bits()%8 == 0)
}

func (c *Code) isCallable(sig *ir.Signature) bool {
	isOther := func(slot ir.Slot) bool { return !isScalar(slot) }
	return !sig.Variadic && !slices.ContainsFunc(sig.Params, isOther) && !slices.ContainsFunc(c.results(sig), isOther)
}

// params returns those that Go passes to a function.
func (c *Code) params(g *ir.Global) []ir.Slot {
	if c.checks.Fails[g.ID] {
		return g.Sig.Params[:len(g.Sig.Params)-1]
	}
	return g.Sig.Params
}

// results returns those that Go gets from a function: the members of a plain struct, or else its one result or none.
func (c *Code) results(sig *ir.Signature) (slots []ir.Slot) {
	t := sig.Result()
	if !t.IsAggregate() || c.module.Aggregate(t).IsArray || c.module.Aggregate(t).Packed {
		return sig.Results
	}
	for _, field := range c.module.Aggregate(t).Fields {
		slots = append(slots, ir.Slot{Type: field})
	}
	return slots
}

func (c *Code) match(l *call.Layout, g *ir.Global) error {
	switch {
	case l.HasError():
	case c.checks.Fails[g.ID]:
		return errors.New("it has checked exits, so the last result must be an error")
	case l.HasContext():
		return errors.New("a context can stop it, so the last result must be an error")
	case len(c.checks.Callbacks) > 0 && c.hasFailingCallback(g, map[*ir.Global]bool{}):
		return errors.New("a callback can fail, so the last result must be an error")
	}
	if err := matchTypes("parameters", l.Params, c.params(g)); err != nil {
		return err
	}
	if err := matchTypes("results", l.Results, c.results(g.Sig)); err != nil {
		return err
	}
	return c.matchMemory(l, g)
}

func matchTypes(what string, places []call.Place, slots []ir.Slot) error {
	if slices.EqualFunc(places, slots, func(p call.Place, slot ir.Slot) bool { return p.Type == slot.Type }) {
		return nil
	}
	var got, want []ir.Type
	for _, p := range places {
		got = append(got, p.Type)
	}
	for _, slot := range slots {
		want = append(want, slot.Type)
	}
	return fmt.Errorf("its %s are %v, not %v", what, want, got)
}

// hasFailingCallback reports whether a function is, or leads to, a callback that returns an error.
func (c *Code) hasFailingCallback(g *ir.Global, seen map[*ir.Global]bool) bool {
	if callback, isCallback := c.checks.Callbacks[g.ID]; isCallback {
		return slices.Contains(slices.Collect(callback.Type().Outs()), reflect.TypeFor[error]())
	}
	if g.Func == nil || seen[g] {
		return false
	}
	seen[g] = true
	return slices.ContainsFunc(g.Func.Insts, func(in ir.Inst) bool {
		return in.Op == ir.Symbol && c.hasFailingCallback(c.module.Globals[in.Aux], seen)
	})
}
