package vectorize

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/simplify"
)

// variant is a set of the ways to widen that are each right, and that only their prices tell apart.
type variant uint8

const (
	byLanes   variant = 1 << iota // gathers and scatters are one access for each lane
	byCount                       // a sum of conditions counts the lanes of their mask
	byGathers                     // loads from small tables are gathers
)

func (v variant) String() string {
	if v == byLanes|byCount {
		return "lanes, counts"
	}
	var names []string
	for i, name := range [...]string{"lane by lane", "mask counts", "gathers"} {
		if v>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// widener writes vector code for a plan, into the loop's own function or a scratch one. Each value of the body that
// varies from lane to lane becomes the same operation on vectors, and any other stays a scalar.
//
//	v := load x[i]            v := load x[i:]
//	k := a + b         =>     k := a + b
//	w := v * k                w := v * splat(k)
type widener struct {
	ir.Builder
	p       *plan
	variant variant
	// outside returns an invariant of the plan as a value of the function that is being written.
	outside func(ir.Value) ir.Value
	// resume ends the block by going on with the scalar loop, at some iteration and with these carried values.
	resume func(i ir.Value, scalars []ir.Value)

	least int     // no limit is below it
	shape ir.Type // any vector with the lanes of this phase
	phaseState

	// The loop of the current stage.
	home, header ir.Block // home takes what is invariant; there is no header if the body runs once
	inside       ir.Block // the first block that repeats
	start, i     ir.Value // the first iteration of the loop, and of this run of its body
	parts, part  int
	stepsBack    bool     // its last vector overlaps the one before
	limit        ir.Value // the iteration at which the loop ends
	steppers     []stepper
	endTest      endTest
	innerHeader  ir.Block

	// The part of the body that is being widened.
	values            []ir.Value           // by place in the body: a vector, or a scalar for a value that does not vary
	state             []ir.Value           // by number of the carried value
	scanned           [maxCarried]ir.Value // likewise, the next state of a scan
	active, remaining ir.Value             // in a masked stage: the lanes below the limit, and the iterations left
}

// stepper is a phi of the stage's loop, which follows the iteration.
type stepper struct{ start, phi, step ir.Value }

// endTest is a stepping pointer, and its value at the limit. It can end the loop, which may then need no counter.
type endTest struct{ phi, last ir.Value }

func (p *plan) newWidener(f *ir.Func, v variant, outside func(ir.Value) ir.Value) *widener {
	w := &widener{Builder: ir.Builder{Func: f, Pos: p.Pos}, p: p, variant: v, outside: outside, home: ir.NoBlock}
	w.Place = w.place
	return w
}

// place appends a new value to the current block. Within a stage it makes no value twice, since each block of a stage
// dominates the next, and puts an invariant ahead of the stage's loop.
func (w *widener) place(v ir.Value) ir.Value {
	if same := simplify.Fold(w.Func, v); same != ir.None {
		return same
	}
	in, block := w.At(v), w.Block
	if w.home != ir.NoBlock && in.IsPure() {
		earlier := w.p.numbering.Intern(w.Func, v)
		if earlier != v {
			w.At(earlier).Flags &= in.Flags
			return earlier
		}
		isInLoop := func(arg ir.Value) bool { return w.At(arg).Block >= w.inside }
		if in.IsSpeculable() && !slices.ContainsFunc(w.Args(v), isInLoop) {
			block = w.home
		}
	}
	w.Append(block, v)
	return v
}

func (w *widener) typeOf(elem ir.Type) ir.Type { return w.shape.WithElem(elem) }

func (w *widener) splat(x ir.Value) ir.Value { return w.Splat(w.typeOf(w.Type(x)), x) }

// lanes returns the lanes of n vectors, as an integer of type t.
func (w *widener) lanes(t ir.Type, n int) ir.Value {
	count := w.Int(t, int64(n*w.shape.Lanes()))
	if w.shape.IsScalable() {
		return w.Apply(ir.Mul, w.Resize(ir.ZExt, t, w.Make(ir.VScale, w.p.index)), count)
	}
	return count
}

// valueOf returns a value of the plan as it is at hand, which is a scalar unless it varies.
func (w *widener) valueOf(v ir.Value) ir.Value {
	if n := w.p.node(v); n != nil {
		return w.values[n.at]
	}
	return w.outside(v)
}

// vector returns a value of the plan in every lane.
func (w *widener) vector(v ir.Value) ir.Value {
	if w.p.varies(v) {
		return w.valueOf(v)
	}
	return w.splat(w.valueOf(v))
}

// gated limits a mask of the plan to the active lanes.
func (w *widener) gated(mask ir.Value) ir.Value {
	switch {
	case w.active == ir.None:
		return w.vector(mask)
	case w.p.IsOnes(mask):
		return w.active
	}
	return w.Apply(ir.And, w.active, w.Apply(ir.Freeze, w.vector(mask))) // an idle lane of the mask may be poison
}

// ifActive returns x in the active lanes, and another vector in the rest.
func (w *widener) ifActive(x, otherwise ir.Value) ir.Value {
	if w.active == ir.None {
		return x
	}
	return w.Select(w.active, x, otherwise)
}

// widen writes the code of one value of the body.
func (w *widener) widen(v ir.Value) ir.Value {
	n := w.p.node(v)
	if n.isSerial {
		if v == w.p.serial[0] {
			w.runSerialPart()
		}
		return w.values[n.at]
	}
	switch n.role {
	case induction:
		return w.induction(n)
	case cycling:
		return w.cycling(v)
	case incoming:
		return w.incoming(v, n.carried)
	case scanned:
		return w.scan(n.carried, slices.Clone(w.p.Args(v)))
	case outgoing:
		w.state[n.carried.number] = w.outgoing(n.carried, w.p.Arg(v, 0))
	case loaded:
		return w.load(n.access)
	case stored:
		w.store(n.access)
	case leaving:
		w.leave(v)
	case innerEnter:
		w.enterInner(n.inner)
	case innerPhi:
		return w.values[n.at]
	case innerAgain:
		w.repeatInner(n.inner, w.p.Arg(v, 0))
	default:
		return w.compute(v, n.varies)
	}
	return ir.None
}

func (w *widener) compute(v ir.Value, varies bool) ir.Value {
	invariant := w.lowBitsOfCounter(v)
	if invariant != ir.None {
		return invariant
	}
	var space [4]ir.Value
	in, args := *w.p.At(v), append(space[:0], w.p.Args(v)...)
	for i, arg := range args {
		if varies {
			args[i] = w.vector(arg)
		} else {
			args[i] = w.valueOf(arg)
		}
	}
	if varies {
		in.Type = w.typeOf(in.Type)
	}
	if varies && mayTrap(w.p.Func, v) {
		args[1] = w.ifActive(args[1], w.Int(in.Type, 1)) // an idle lane may hold a zero
	}
	if in.Op == ir.Select {
		in.Aux = 0 // no branch is meant
	}
	if in.Op == ir.And && in.Type.IsBool() {
		joined := w.joinBits(args[0], args[1])
		if joined != ir.None {
			return joined
		}
	}
	return w.Emit(in, args...)
}

// stepping returns a value that grows by some amount with each run of the stage's body.
func (w *widener) stepping(start, step ir.Value) ir.Value {
	for _, s := range w.steppers {
		if s.start == start && s.step == step {
			return s.phi
		}
	}
	phi := w.NewPhi(w.header, w.Type(start), start)
	w.steppers = append(w.steppers, stepper{start, phi, step})
	return phi
}

// valueAt returns the scalar that an induction, or a value that follows from inductions alone, has in iteration i.
func (w *widener) valueAt(v, i ir.Value) ir.Value {
	v = w.p.Resolve(v)
	switch n := w.p.node(v); {
	case n == nil:
		return w.outside(v)
	case n.role == cycling:
		return w.cycleAt(v, i)
	case n.role == induction:
		moved := w.Apply(ir.Mul, w.Resize(ir.ZExt, w.p.Type(v), i), w.outside(n.step))
		return w.Apply(ir.Add, moved, w.outside(n.start))
	}
	var args []ir.Value
	for _, arg := range w.p.Args(v) {
		args = append(args, w.valueAt(arg, i))
	}
	return w.Emit(*w.p.At(v), args...)
}

// induction returns the lanes of an induction in this part: start + step*{i, i+1, i+2, ...}.
func (w *widener) induction(n *node) ir.Value {
	v, step := w.p.body[n.at], w.outside(n.step)
	t := w.Type(step)
	from := func(i ir.Value) ir.Value {
		first := w.splat(w.valueAt(v, i))
		return w.Apply(ir.Add, first, w.multiplesOf(step))
	}
	across := func(vectors int) ir.Value { return w.splat(w.Apply(ir.Mul, step, w.lanes(t, vectors))) }
	if w.header == ir.NoBlock {
		return w.Apply(ir.Add, from(w.i), across(w.part))
	}
	return w.Apply(ir.Add, w.stepping(from(w.start), across(w.parts)), across(w.part))
}

// multiplesOf returns the vector {0, step, 2*step, ...}.
func (w *widener) multiplesOf(step ir.Value) ir.Value {
	return w.Apply(ir.Mul, w.Make(ir.StepVector, w.typeOf(w.Type(step))), w.splat(step))
}

// leave hands over to the scalar loop if any lane exits. Nothing has been stored yet, so that can redo this vector.
func (w *widener) leave(exit ir.Value) {
	p, mask := w.p, w.gated(w.p.Arg(exit, 0))
	mask = w.Apply(ir.Freeze, mask) // a lane after one that exits may be poison
	out, on := w.NewBlock(), w.NewBlock()
	w.Branch(w.Reduce(ir.Or, 0, mask), ir.Certain/64, out, on)
	home, i := w.home, w.i
	w.Block, w.home = out, ir.NoBlock
	// The lanes before the first that leaves need not run again if they pass every exit and do nothing else.
	isLastExit := exit == p.exits[len(p.exits)-1]
	if isLastExit && w.shape.IsVector() && len(p.carried) == 0 && !p.hasStores() {
		i = w.Apply(ir.Add, i, w.Make(ir.FirstSet, p.index, mask))
	}
	w.resume(i, w.close(w.state, i))
	w.Block, w.home = on, home
}
