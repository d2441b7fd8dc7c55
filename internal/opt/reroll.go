package opt

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// Bounds on a loop that is rerolled.
const (
	maxRerolledSize = 1200 // instructions
	maxCopies       = 64
)

// RerollLoops finds the loops that were unrolled by hand, so that the vectorizer can choose their width.
//
//	                                   total := the iterations that are sure to go round again
//	for i := 0; i+2 <= n; i += 2 {     for j := range 2*total {
//		s += x[i]                  =>      s += x[j]
//		t += x[i+1]                    }
//	}                                  the old loop, from iteration total on
//
// The old loop stays. It fails any bounds check, leaves the values that are used afterwards, and does all the work if
// arrays overlap so that the order of the copies matters (reroll_order.go). The vectorizer is to leave it alone.
// Abandon undoes all this where the new loop stays scalar.
func (o *Optimizer) RerollLoops() (rerolled []Version) {
	if o.Sig.Attrs&(ir.OptSize|ir.OptNone|ir.StrictFP) != 0 || o.target.Info().VectorBits == 0 {
		return nil
	}
	o.analyze()
	r := reroller{Optimizer: o}
	for i := range o.loops.All {
		loop := &o.loops.All[i]
		if !r.isCandidate(loop) {
			continue
		}
		o.enterLoop(loop)
		o.scev.Enter(o.Func, &o.loops, loop)
		o.scev.Assume = true
		u := unrolled{reroller: &r, loop: loop}
		recognized := u.recognize()
		if recognized {
			rerolled = append(rerolled, u.build())
		}
	}
	if len(rerolled) > 0 {
		o.Sweep()
	}
	return rerolled
}

// reroller is what the loops of a function share. Each part is computed when the first loop needs it.
type reroller struct {
	*Optimizer
	hasAliases bool
	users      map[ir.Value][]ir.Value
}

// isCandidate reports whether a loop is one straight way, with only exits beside it, and repeats some access.
func (r *reroller) isCandidate(loop *analysis.Loop) bool {
	if !loop.Innermost || loop.Latch == ir.NoBlock || !r.hasOneWayIn(loop) {
		return false
	}
	if hint := r.Blocks[loop.Latch].Hint; hint.IsVectorized || hint.Disable || hint.Width == 1 {
		return false
	}
	size, loads, stores := 0, 0, 0
	for _, b := range loop.Blocks {
		size += len(r.Blocks[b].Insts)
		if size > maxRerolledSize || b != loop.Header && len(r.Blocks[b].Preds) > 1 {
			return false
		}
		for _, v := range r.Blocks[b].Insts {
			switch in := r.At(v); {
			case in.Op == ir.Load && !in.Has(ir.Volatile):
				loads++
			case in.Op == ir.Store && !in.Has(ir.Volatile):
				stores++
			case in.Op == ir.Phi && b == loop.Header, in.Op.IsOneOf(ir.Br, ir.CondBr, ir.Prefetch):
			case !in.IsPure() || in.Type.IsVector():
				return false
			}
		}
	}
	return stores > 1 || stores == 0 && loads > 1
}

// unrolled is a loop that may consist of several copies of one body.
type unrolled struct {
	*reroller
	loop   *analysis.Loop
	counts []scev.Count // of its exits

	counters []counter
	sums     []*sum
	accesses []*copiedAccess // in the order of the source
	accessOf map[ir.Value]*copiedAccess

	copies  int64
	matches map[match]bool
	flags   map[ir.Value]ir.Flags // by instruction of the first copy: those that all copies have
	hazards []hazard
}

// counter is a phi to which each iteration adds a constant.
type counter struct {
	phi  ir.Value
	step int64
}

// recurrence returns the start of a value to which each iteration adds a constant, and that constant.
func (u *unrolled) recurrence(v ir.Value) (start scev.Expr, step int64, ok bool) {
	if !scev.Handles(u.Type(v)) {
		return scev.Expr{}, 0, false
	}
	start, stepExpr, isAffine := u.scev.Recurrence(v)
	step, isConstant := stepExpr.Int()
	return start, step, isAffine && isConstant && abs(step) < maxStride
}

// maxStride keeps all products of steps and offsets from overflowing.
const maxStride = 1 << 20

// recognize reports whether the loop is several copies of one body, which may run one after another.
func (u *unrolled) recognize() bool {
	most := u.findAccesses()
	if most < 2 {
		return false
	}
	isUnderstood := u.findExits() && u.findCarried()
	if !isUnderstood {
		return false
	}
	for copies := min(most, maxCopies); copies > 1; copies-- {
		if most%copies != 0 {
			continue
		}
		matched := u.matchCopies(copies)
		if matched {
			return u.findHazards()
		}
	}
	return false
}

func (u *unrolled) findExits() (counted bool) {
	u.exits = u.loop.Exits(u.Func, u.exits[:0])
	for _, exit := range u.exits {
		count, ok := u.scev.ExitCount(exit.From)
		if !ok || count.Type().Bits() > u.target.Info().PointerBits {
			return false
		}
		u.counts = append(u.counts, count)
	}
	return len(u.counts) > 0
}

// findCarried reports whether each phi is a counter or a sum.
func (u *unrolled) findCarried() bool {
	for _, phi := range u.Phis(u.loop.Header) {
		if _, step, ok := u.recurrence(phi); ok {
			u.counters = append(u.counters, counter{phi, step})
			continue
		}
		s := u.sumOf(phi)
		if s == nil {
			return false
		}
		u.sums = append(u.sums, s)
	}
	return true
}

// usersOf returns the instructions that used a value when the pass began. Rerolling a loop adds users only to values
// from before that loop, and earlier loops have had their turn.
func (r *reroller) usersOf(v ir.Value) []ir.Value {
	if r.users == nil {
		r.users = map[ir.Value][]ir.Value{}
		for b := range r.Blocks {
			for _, user := range r.Blocks[b].Insts {
				for _, arg := range r.Args(user) {
					r.users[arg] = append(r.users[arg], user)
				}
			}
		}
	}
	return r.users[v]
}

// finishes reports whether the new loop can run the last iteration too, since the old one leaves nothing behind.
func (u *unrolled) finishes() bool {
	exit := u.exits[0]
	if len(u.exits) > 1 || exit.From != u.loop.Latch || !u.counts[0].Exact {
		return false
	}
	for _, b := range u.loop.Blocks {
		for _, v := range u.Blocks[b].Insts {
			if len(u.usersAfter(v)) > 0 {
				return false
			}
		}
	}
	return true
}

// build makes these blocks. If the new loop finishes the work, it goes to the exit instead of rest.
//
//	entering -> guard -> body -> rest -> header
//	              |     ^    |    ^
//	              |     +----+    |
//	              +---------------+
func (u *unrolled) build() Version {
	header, latch, finishes := u.loop.Header, u.loop.Latch, u.finishes()
	way := u.wayIn(u.loop)
	rest := u.SplitEdge(u.loop.Entering, way)
	guard, body := u.SplitEdge(u.loop.Entering, way), u.NewBlock()
	u.Pos = u.At(u.Terminator(latch)).Pos
	u.reopen(guard)

	ahead, b := u.folding(guard), u.folding(body)
	total := u.expandTotal(ahead, finishes)
	t := u.Type(total)
	limit := ahead.ApplyInt(ir.Mul, total, u.copies)
	runs := ahead.Apply(ir.And, ahead.CmpInt(ir.NE, limit, 0), u.expandOrderChecks(ahead, total))

	c := firstCopy{unrolled: u, ahead: ahead, b: b, values: map[ir.Value]ir.Value{}}
	c.counter = u.NewPhi(body, t, u.Zero(t))
	results := c.emit(rest)
	for _, assumed := range u.scev.Assumptions { // last, since any step may have the analysis assume something
		runs = ahead.Apply(ir.And, runs, assumed.Expand(ahead, total))
	}
	ahead.Branch(runs, likely, body, rest)
	next := b.ApplyInt(ir.Add, c.counter, 1)
	u.AppendArg(c.counter, next)
	if finishes {
		b.Branch(b.Cmp(ir.NE, next, limit), 0, body, u.exits[0].To)
		for _, phi := range u.Phis(u.exits[0].To) {
			u.AppendArg(phi, u.Incoming(phi, latch))
		}
	} else {
		b.Branch(b.Cmp(ir.NE, next, limit), 0, body, rest)
		u.resume(ahead, rest, total, results)
	}

	r := Version{body, header, int(u.copies), u.Terminator(guard), latch, u.Blocks[latch].Hint}
	u.Blocks[body].Pos, u.Blocks[body].Hint = u.Blocks[header].Pos, r.hint
	u.Blocks[latch].Hint.IsVectorized = true
	return r
}

// likely is the chance that the new loop runs.
const likely = ir.Certain / 8 * 7

// expandTotal emits how many iterations of the old loop the new one takes over.
func (u *unrolled) expandTotal(b *ir.Builder, finishes bool) (total ir.Value) {
	t := ir.Int(u.target.Info().PointerBits)
	for i, count := range u.counts {
		n := b.Cast(ir.ZExt, t, count.Expand(b))
		if i == 0 {
			total = n
		} else {
			total = b.Apply(ir.UMin, total, b.Apply(ir.Freeze, n)) // its limit may be poison if its test never runs
		}
	}
	if finishes {
		return b.ApplyInt(ir.Add, total, 1) // if this wraps, the old loop does all the work
	}
	return total
}

// resume starts the old loop where the new one has stopped.
func (u *unrolled) resume(ahead *ir.Builder, rest ir.Block, total ir.Value, results map[ir.Value]ir.Value) {
	for _, c := range u.counters {
		t := u.Type(c.phi).AsInt()
		distance := ahead.ApplyInt(ir.Mul, ahead.Resize(ir.ZExt, t, total), c.step)
		results[c.phi] = advance(ahead, u.Incoming(c.phi, rest), distance)
	}
	way := int(u.Blocks[rest].Succs[0].Index)
	for _, phi := range u.Phis(u.loop.Header) {
		if result := results[phi]; result != ir.None {
			resumed := u.NewPhi(rest, u.Type(phi), u.Arg(phi, way), result)
			u.SetArg(phi, way, resumed)
		}
	}
}

// firstCopy emits the body of the new loop.
type firstCopy struct {
	*unrolled
	ahead, b *ir.Builder
	counter  ir.Value
	values   map[ir.Value]ir.Value
}

// emit returns, by the old phi, the sums that the new loop leaves.
func (c *firstCopy) emit(rest ir.Block) (results map[ir.Value]ir.Value) {
	for _, a := range c.accesses {
		if a.inFirstCopy {
			c.valueOf(a.value)
		}
	}
	results = map[ir.Value]ir.Value{}
	for _, s := range c.sums {
		if s.isMerged {
			continue
		}
		phi := c.NewPhi(c.b.Block, c.Type(s.phi), c.Incoming(s.phi, rest))
		next := phi
		for _, term := range s.firstTerms {
			value := c.valueOf(term)
			next = c.b.ApplyFlags(s.op, s.flags, next, value)
		}
		c.AppendArg(phi, next)
		results[s.phi] = next
	}
	return results
}

func (c *firstCopy) valueOf(v ir.Value) ir.Value {
	if !c.loop.Defines(c.Func, v) {
		return v
	}
	if c.values[v] == ir.None {
		c.values[v] = c.restate(v)
	}
	return c.values[v]
}

func (c *firstCopy) restate(v ir.Value) ir.Value {
	in := *c.At(v)
	if start, step, ok := c.recurrence(v); ok {
		first, n := scev.Expand(c.ahead, start, in.Type), c.b.Resize(ir.ZExt, in.Type.AsInt(), c.counter)
		if in.Type.IsPtr() && step > 0 {
			return c.b.PtrAdd(first, n, uint64(step/c.copies), 0)
		}
		return advance(c.b, first, c.b.ApplyInt(ir.Mul, n, step/c.copies))
	}
	var args []ir.Value
	for i := range c.Args(v) {
		args = append(args, c.valueOf(c.Arg(v, i)))
	}
	in.Flags, c.b.Pos = c.flags[v], in.Pos
	if a := c.accessOf[v]; a != nil {
		in.Sub, in.Aux = uint8(ir.Log2(a.align)), ir.Access{Tag: a.Tag, Space: in.Access().Space}.Pack()
	}
	return c.b.Emit(in, args...)
}
