package nest

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/simplify"
)

// writer builds structured code: loops and branches that nest. It makes no value twice, and puts each ahead of the
// loops in which it does not change.
type writer struct {
	ir.Builder
	scope   *scope
	scopeOf map[ir.Value]*scope
	made    map[operation]ir.Value
	// isUnchanging says that the load being made may move and merge like arithmetic.
	isUnchanging bool
}

// scope is the body of a loop, or an arm of a branch.
type scope struct {
	parent *scope
	// ahead is the block of the parent from which it is entered.
	ahead    ir.Block
	loop     *loop // nil unless values may be moved out of it
	isClosed bool
}

// loop is one that is being written. It runs at least once.
type loop struct {
	header ir.Block
	// phis have their first operand, and nexts gives the second.
	phis  []ir.Value
	nexts []func() ir.Value
	// steppers has the phis that grow by a fixed amount, by their start and step.
	steppers map[[2]ir.Value]ir.Value
}

type operation struct {
	op    ir.Op
	sub   uint8
	flags ir.Flags
	t     ir.Type
	aux   uint64
	args  [3]ir.Value
}

func newWriter(b ir.Builder) *writer {
	w := &writer{Builder: b, scope: new(scope), scopeOf: map[ir.Value]*scope{}, made: map[operation]ir.Value{}}
	w.Place = w.place
	return w
}

func (w *writer) place(v ir.Value) ir.Value {
	if same := simplify.Fold(w.Func, v); same != ir.None {
		return same
	}
	in, at, block := *w.At(v), w.scope, w.Block
	isMovable := analysis.CanSpeculate(w.Func, v) || w.isUnchanging && in.Reads()
	key := operation{op: in.Op, sub: in.Sub, flags: in.Flags, t: in.Type, aux: in.Aux}
	if isMovable && len(w.Args(v)) <= len(key.args) {
		copy(key.args[:], w.Args(v))
		if earlier := w.made[key]; earlier != ir.None && !w.scopeOf[earlier].isClosed {
			return earlier
		}
		w.made[key] = v
		for at.loop != nil && !w.uses(v, at) {
			at, block = at.parent, at.ahead
		}
	}
	w.scopeOf[v] = at
	w.Append(block, v)
	return v
}

// uses reports whether an operand of v was made in a scope, or in one that has ended within it.
func (w *writer) uses(v ir.Value, s *scope) bool {
	for _, arg := range w.Args(v) {
		at := w.scopeOf[arg]
		for at != nil && at.isClosed {
			at = at.parent
		}
		if at == s {
			return true
		}
	}
	return false
}

// within runs body in a scope of its own, which keeps the values that it makes.
func (w *writer) within(body func()) { w.enter(&scope{}, body) }

func (w *writer) enter(s *scope, body func()) {
	s.parent, w.scope = w.scope, s
	body()
	s.isClosed, w.scope = true, s.parent
}

func (w *writer) newBlock() ir.Block {
	b := w.NewBlock()
	w.Blocks[b].Pos = w.Pos
	return b
}

// repeat writes a loop that goes on while body's result holds. It is priced for some trips.
func (w *writer) repeat(trips int, body func(l *loop) (again ir.Value)) {
	l := &loop{header: w.newBlock(), steppers: map[[2]ir.Value]ir.Value{}}
	s := &scope{ahead: w.Block, loop: l}
	w.Jump(l.header)
	w.Block = l.header
	w.enter(s, func() {
		again := body(l)
		for i, phi := range l.phis {
			w.AppendArg(phi, l.nexts[i]())
		}
		after := w.newBlock()
		w.Blocks[w.Block].Hint = ir.LoopHint{IsVectorized: true, Trips: uint32(trips)}
		w.Branch(again, 0, l.header, after)
		w.Block = after
	})
}

// carry adds a phi to the loop of the present scope.
func (w *writer) carry(start ir.Value, next func() ir.Value) ir.Value {
	l := w.scope.loop
	phi := w.NewPhi(l.header, w.Type(start), start)
	w.scopeOf[phi], l.phis, l.nexts = w.scope, append(l.phis, phi), append(l.nexts, next)
	return phi
}

// stepping returns an integer or a pointer to which each iteration of the present scope's loop adds an invariant.
func (w *writer) stepping(start, step ir.Value) ir.Value {
	l, key := w.scope.loop, [2]ir.Value{start, step}
	if l.steppers[key] == ir.None {
		l.steppers[key] = w.carry(start, func() ir.Value { return w.advance(l.steppers[key], step) })
	}
	return l.steppers[key]
}

func (w *writer) advance(x, by ir.Value) ir.Value {
	if w.Type(x).IsPtr() {
		return w.PtrAdd(x, by, 1, 0)
	}
	return w.Apply(ir.Add, x, by)
}

// count runs body for from, from+step and so on below a limit that is greater than from.
func (w *writer) count(from, limit, step ir.Value, trips int, body func(i ir.Value)) {
	w.repeat(trips, func(*loop) ir.Value {
		i := w.stepping(from, step)
		body(i)
		return w.Cmp(ir.SLT, w.Apply(ir.Add, i, step), limit)
	})
}

// either writes a branch whose arms give the same types of values, and returns those of the arm that ran.
func (w *writer) either(cond ir.Value, then, otherwise func() []ir.Value) (values []ir.Value) {
	if holds, isConstant := w.Uint(cond); isConstant {
		if holds == 0 {
			then = otherwise
		}
		w.within(func() { values = then() })
		return values
	}
	starts, join := [2]ir.Block{w.newBlock(), w.newBlock()}, w.newBlock()
	w.Branch(cond, 0, starts[0], starts[1])
	var results [2][]ir.Value
	for i, arm := range [...]func() []ir.Value{then, otherwise} {
		w.Block = starts[i]
		w.within(func() { results[i] = arm() })
		w.Jump(join)
	}
	w.Block = join
	for i, x := range results[0] {
		phi := w.NewPhi(join, w.Type(x), x, results[1][i])
		w.scopeOf[phi], values = w.scope, append(values, phi)
	}
	return values
}

// branch is either for arms that give no values.
func (w *writer) branch(cond ir.Value, then, otherwise func()) {
	w.either(cond, func() []ir.Value { then(); return nil }, func() []ir.Value { otherwise(); return nil })
}

func (w *writer) when(cond ir.Value, then func()) { w.branch(cond, then, func() {}) }

// both returns the conjunction of two masks, either of which may be None.
func (w *writer) both(x, y ir.Value) ir.Value {
	if x == ir.None || y == ir.None {
		return max(x, y)
	}
	return w.Apply(ir.And, x, y)
}
