package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// The vector code of a loop is a row of stages, each a loop over the body. The first does most of the work, and the
// others, its tail, take what that leaves. For 45 iterations:
//
//	phase of 8 lanes:     whole, 4 parts      0..31
//	                      whole, 1 part      32..39
//	then one of           masked             40..44, and three lanes off
//	                      overlapping        37..44
//	                      a phase of 4       40..43, and the scalar loop for 44

// stage is one loop over the body, which takes the iterations that the stages before it left.
type stage struct {
	kind  stageKind
	parts int // vectors in one run of its body
	body  price
	runs  int // of its body, for the total that was last priced
}

type stageKind uint8

const (
	whole       stageKind = iota // runs while it can fill its vectors
	masked                       // runs to the limit, with the lanes beyond it off
	overlapping                  // runs to the limit, and steps back so that its last vector ends there
)

// phase is the stages of one width. The carried values stay in vectors from one of them to the next.
type phase struct {
	lanes    int
	scalable bool
	stages   []stage
}

// layout is the vector code of a loop.
type layout struct {
	main    Shape // of its first stage
	phases  []phase
	variant variant
	least   int // the fewest iterations that are worth entering it for
}

// singleLane runs iterations one by one.
var singleLane = phase{lanes: 1, stages: []stage{{kind: whole, parts: 1}}}

func (ph phase) has(kind stageKind) bool {
	return slices.ContainsFunc(ph.stages, func(s stage) bool { return s.kind == kind })
}

func (ph phase) shape() ir.Type {
	if ph.scalable {
		return ir.Scalable(ph.lanes, ir.I1)
	}
	return ir.Vector(ph.lanes, ir.I1)
}

// when runs body if cond holds, and returns its results or else the values given. None stays None.
func (w *widener) when(cond ir.Value, values []ir.Value, body func() []ir.Value) []ir.Value {
	switch {
	case w.IsZero(cond):
		return values
	case w.IsOnes(cond):
		return body()
	}
	then, join := w.NewBlock(), w.NewBlock()
	w.Branch(cond, ir.Certain*3/4, then, join)
	w.Block = then
	results := slices.Clone(body())
	w.Jump(join)
	w.Block = join
	for i, result := range results {
		if result != values[i] {
			results[i] = w.NewPhi(join, w.Type(result), values[i], result)
		}
	}
	return results
}

// loopBody writes the body of a loop, given the values that it starts with.
type loopBody func(values []ir.Value) (results []ir.Value, again ir.Value)

// repeat runs body on the values, and then on its results for as long as it asks, which it does by some chance.
func (w *widener) repeat(values []ir.Value, chance ir.Chance, body loopBody) []ir.Value {
	header, phis := w.NewBlock(), slices.Clone(values)
	for i, v := range values {
		if v != ir.None {
			phis[i] = w.NewPhi(header, w.Type(v), v)
		}
	}
	w.Jump(header)
	w.Block = header
	results, again := body(slices.Clone(phis))
	for i, phi := range phis {
		if phi != ir.None {
			w.AppendArg(phi, results[i])
		}
	}
	after := w.NewBlock()
	w.Blocks[w.Block].Hint.IsVectorized = true
	w.Branch(again, chance, header, after)
	w.Block = after
	return results
}

// run writes all phases, and returns the iteration that they reach, and the carried values there.
// A search first runs peel iterations one by one.
func (w *widener) run(phases []phase, peel, total ir.Value) (i ir.Value, scalars []ir.Value) {
	values := []ir.Value{w.Zero(w.p.index)}
	for _, c := range w.p.carried {
		start := ir.None
		if !c.isStamp() {
			start = w.outside(c.start)
		}
		values = append(values, start)
	}
	upTo := func(values []ir.Value, limit ir.Value) []ir.Value {
		for n, ph := range phases {
			w.shape = ph.shape()
			// A phase that may have nothing to do is skipped, with the work of opening and closing its vectors.
			worthwhile := w.Bool(true)
			if n > 0 || w.p.runsByUnit() && len(phases) > 1 {
				worthwhile = w.hasWork(ph.stages[len(ph.stages)-1], values[0], limit)
			}
			values = w.when(worthwhile, values, func() []ir.Value { return w.phase(ph, values, limit, n > 0) })
		}
		return values
	}
	if w.p.isSearch {
		w.shape = singleLane.shape()
		values = w.phase(singleLane, values, peel, false)
	}
	stages := stagesTo(upTo)
	if w.p.runsByUnit() {
		stages = func(values []ir.Value, limit ir.Value) []ir.Value { return w.byUnit(values, limit, upTo) }
	}
	if w.p.runsInRounds() {
		values = w.inRounds(values, total, stages)
	} else {
		values = stages(values, total)
	}
	return values[0], values[1:]
}

// stagesTo writes stages that stay below a limit. It takes and returns an iteration followed by the carried values.
type stagesTo func(values []ir.Value, limit ir.Value) []ir.Value

// byUnit runs stages that leave no iteration once for each unit of protection, up to the total.
func (w *widener) byUnit(values []ir.Value, total ir.Value, stages stagesTo) []ir.Value {
	values = w.repeat(values, ir.Certain/2, func(values []ir.Value) ([]ir.Value, ir.Value) {
		limit := w.unitLimit(values[0], total)
		values = stages(values, limit)
		values[0] = limit
		return values, w.Cmp(ir.NE, limit, total)
	})
	values[0] = total
	return values
}

// phase takes and returns an iteration followed by the carried values. With isTail set, a wider phase has run.
func (w *widener) phase(ph phase, values []ir.Value, limit ir.Value, isTail bool) []ir.Value {
	i := values[0]
	w.phaseState = phaseState{i, values[1:], ph.has(masked)}
	state := w.open()
	for n, s := range ph.stages {
		end := w.end(s, i, limit)
		enter := w.hasWork(s, i, limit)
		if s.kind == overlapping && ph.lanes > w.least {
			// It must not step back beyond the first iteration.
			fillsVector := w.Cmp(ir.UGE, limit, w.lanes(w.p.index, 1))
			enter = w.Apply(ir.And, enter, fillsVector)
			end = w.Select(w.Cmp(ir.UGE, limit, w.lanes(w.p.index, 1)), end, i)
		}
		isLessThanVectorLeft := n > 0 && ph.stages[n-1].parts == 1 && !w.p.readsGaps()
		once := s.kind != whole && isLessThanVectorLeft
		state = w.when(enter, state, func() []ir.Value { return w.stage(s, state, i, end, once, isTail || n > 0) })
		i = end
	}
	return append([]ir.Value{i}, w.close(state, i)...)
}

// end returns the iteration that a stage reaches from i.
func (w *widener) end(s stage, i, limit ir.Value) ir.Value {
	if s.kind != whole {
		return limit
	}
	return w.Apply(ir.Add, i, w.filled(s, i, limit))
}

// hasWork returns whether a stage runs any iteration from i on.
func (w *widener) hasWork(s stage, i, limit ir.Value) ir.Value {
	if s.kind != whole {
		return w.Cmp(ir.NE, limit, i)
	}
	return w.CmpInt(ir.NE, w.filled(s, i, limit), 0)
}

// filled returns how many iterations from i on fill the vectors of a stage.
func (w *widener) filled(s stage, i, limit ir.Value) ir.Value {
	left := w.Apply(ir.Sub, limit, i)
	if w.p.readsGaps() {
		left = w.ApplyInt(ir.Add, left, -1) // at least one is left, since each stage before has left one
	}
	return w.Apply(ir.And, left, w.Neg(w.lanes(w.p.index, s.parts)))
}

// stage runs the iterations from start to end, of which there are some, and returns the state of the carried values.
// With once set, one run of its body is enough. With isTail set, an earlier stage has left it only a few.
func (w *widener) stage(s stage, state []ir.Value, start, end ir.Value, once, isTail bool) []ir.Value {
	step := w.lanes(w.p.index, s.parts)
	if !once {
		fitsOneRun := w.Cmp(ir.ULE, w.Apply(ir.Sub, end, start), step)
		once = w.IsOnes(fitsOneRun)
	}
	values := slices.Concat([]ir.Value{start}, state, w.furtherAccumulators(s.parts))
	body := func(values []ir.Value) ([]ir.Value, ir.Value) {
		next, again := w.stageBody(s, values, end)
		w.home = ir.NoBlock
		if isTail && !once {
			w.At(values[0]).Flags |= ir.FewTrips
		}
		return append([]ir.Value{next}, values[1:]...), again
	}
	w.p.numbering.Reset()
	w.home, w.inside, w.header, w.start, w.parts = w.Block, ir.Block(len(w.Blocks)), ir.NoBlock, start, s.parts
	if !once && s.kind != overlapping { // which steps back, so nothing else may step with it
		w.header = w.inside
	}
	switch mayRunLong := s.kind == whole && s.parts > 1 || w.opened == start; {
	case once:
		w.inside = ir.NoBlock // nothing moves
		values, _ = body(values)
	case mayRunLong:
		values = w.repeat(values, 0, body)
	default:
		values = w.repeat(values, ir.Certain/2, body)
	}
	if !once {
		w.setTrips(w.Pred(w.Block, 0), s.runs)
	}
	return w.mergeParts(values[1:], s.parts)
}

// furtherAccumulators returns the state of all parts but the first. Each has accumulators of its own, so that it need
// not wait for the others, and shares the other carried values.
func (w *widener) furtherAccumulators(parts int) (state []ir.Value) {
	for range parts - 1 {
		for _, c := range w.p.carried {
			own := ir.None
			if c.isSeparable() {
				own = w.accumulator(c)
			}
			state = append(state, own)
		}
	}
	return state
}

// mergeParts combines the accumulators of some parts, half with half, and returns the state of one.
func (w *widener) mergeParts(state []ir.Value, parts int) []ir.Value {
	n := len(w.p.carried)
	for ; parts > 1; parts /= 2 {
		half := parts / 2 * n
		for i := range half {
			if c := w.p.carried[i%n]; c.isSeparable() {
				state[i] = w.merge(c, state[i], state[half+i])
			}
		}
	}
	return state[:n]
}

// stageBody changes the values, which are an iteration and then the state of each part. It returns the next
// iteration, and whether the stage goes on.
func (w *widener) stageBody(s stage, values []ir.Value, end ir.Value) (next, again ir.Value) {
	p := w.p
	step := w.lanes(p.index, s.parts)
	w.i, w.limit, w.active, w.steppers, w.endTest = values[0], end, ir.None, w.steppers[:0], endTest{}
	w.stepsBack = s.kind == overlapping
	switch s.kind {
	case masked:
		w.remaining = w.Apply(ir.Sub, end, w.i)
		w.active = w.Make(ir.LaneMask, w.shape, w.Zero(p.index), w.remaining)
	case overlapping:
		w.i = w.Apply(ir.UMin, w.i, w.Apply(ir.Sub, end, step))
	}
	for part := range s.parts {
		w.widenPart(part, values[1:])
	}
	w.Pos = p.At(p.Terminator(p.loop.Latch)).Pos
	for _, s := range w.steppers {
		if w.Type(s.phi).IsPtr() {
			w.AppendArg(s.phi, w.PtrAdd(s.phi, s.step, 1, 0))
		} else {
			w.AppendArg(s.phi, w.Apply(ir.Add, s.phi, s.step))
		}
	}
	// A fresh addition stands last, so that no address shares it and it can fuse with the branch.
	next = w.New(ir.Inst{Op: ir.Add, Type: p.index, Pos: w.Pos}, values[0], step)
	w.Append(w.Block, next)
	switch {
	case s.kind != whole:
		return next, w.Cmp(ir.ULT, next, end)
	case w.endTest.phi != ir.None && len(p.target.Info().IndexScales) == 0:
		return next, w.Cmp(ir.NE, w.Arg(w.endTest.phi, 1), w.endTest.last)
	}
	return next, w.Cmp(ir.NE, next, end)
}

// widenPart writes the body once, and updates the state of all parts. The parts run one after another, each in full,
// so they need no greater distance between dependent accesses than one does.
func (w *widener) widenPart(part int, state []ir.Value) {
	own := func(c *carried) *ir.Value {
		if c.isSeparable() {
			return &state[part*len(w.p.carried)+c.number]
		}
		return &state[c.number]
	}
	w.part, w.state = part, w.state[:0]
	for _, c := range w.p.carried {
		w.state = append(w.state, *own(c))
	}
	w.values = ir.Resize(w.values, len(w.p.body))
	for at, v := range w.p.body {
		w.Pos = w.p.At(v).Pos
		w.values[at] = w.widen(v)
	}
	for _, c := range w.p.carried {
		*own(c) = w.state[c.number]
	}
}
