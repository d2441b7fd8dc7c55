package builder

import "github.com/weft/weft/internal/ir"

// Cases collects the arms of a [Switch].
type Cases[T Integer] struct {
	f         *Func
	isOpen    bool
	arms      []arm[T]
	otherwise func()
	taken     map[T]bool
}

type arm[T Integer] struct {
	values []T
	body   func()
}

// Switch runs the one arm that x selects, of those that list names. No arm falls through to the next.
// Many arms become a jump table or a binary search.
func Switch[T Integer](x Value[T], list func(c *Cases[T])) {
	f := x.f
	if !f.single(x.term) {
		return
	}
	c := &Cases[T]{f: f, isOpen: true, taken: map[T]bool{}}
	list(c)
	c.isOpen = false
	if f.usable() {
		c.build(x)
	}
}

// Case adds an arm for one value.
func (c *Cases[T]) Case(value T, body func()) { c.AnyOf([]T{value}, body) }

// AnyOf adds an arm for several values.
func (c *Cases[T]) AnyOf(values []T, body func()) {
	if !c.takesArms() {
		return
	}
	for _, value := range values {
		c.f.require(!c.taken[value], "a Switch has the case %d twice", value)
		c.taken[value] = true
	}
	c.arms = append(c.arms, arm[T]{append([]T(nil), values...), body})
}

// Default adds the arm for all other values.
func (c *Cases[T]) Default(body func()) {
	if c.takesArms() && c.f.require(c.otherwise == nil, "a Switch has two defaults") {
		c.otherwise = body
	}
}

func (c *Cases[T]) takesArms() bool {
	return c.f.usable() && c.f.require(c.isOpen, "an arm is added to a Switch whose list has ended")
}

func (c *Cases[T]) build(x Value[T]) {
	f := c.f
	otherwise, next := f.b.NewBlock(), f.b.NewBlock()
	args, starts := []ir.Value{x.v}, make([]ir.Block, len(c.arms))
	f.b.AddEdge(f.b.Block, otherwise)
	for i, a := range c.arms {
		starts[i] = f.b.NewBlock()
		for _, value := range a.values {
			args = append(args, Const(f, value).v)
			f.b.AddEdge(f.b.Block, starts[i])
		}
	}
	f.b.Make(ir.Switch, ir.Void, args...)

	var arrives bool
	for i, a := range c.arms {
		armArrives := f.within(starts[i], next, a.body)
		arrives = arrives || armArrives
	}
	if c.otherwise == nil {
		c.otherwise = func() {}
	}
	defaultArrives := f.within(otherwise, next, c.otherwise)
	f.b.Block, f.reached = next, arrives || defaultArrives
}
