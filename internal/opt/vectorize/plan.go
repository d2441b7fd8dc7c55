package vectorize

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/peephole"
	"github.com/weft/weft/internal/ir/simplify"
)

// Limits that keep the time for one loop bounded.
const (
	maxBody     = 600
	maxAccesses = 96
	maxCarried  = 32
	maxChecks   = 24
)

// plan is all that is known about a loop. Its builder makes values of the loop's function that stand in no block.
type plan struct {
	ir.Builder
	*Vectorizer
	loop  *analysis.Loop
	hint  ir.LoopHint
	index ir.Type // the integer that counts iterations

	first     ir.Value
	nodes     []*node    // by value, from first on; nil for one that is not in the body
	body      []ir.Value // one iteration
	setup     []ir.Value // invariants, to be computed ahead of the loop
	settingUp bool       // what is being made is safe to compute there, even if its operation can trap

	total     ir.Value // how many iterations the stages may run
	mostTrips int      // a bound on that
	finishes  bool     // the total is all of them, and the stages know every value that is used afterwards
	counted   map[ir.Block]bool
	exits     []ir.Value    // those that depend on data
	bounds    []boundsCheck // among those

	derived  []derived
	carried  []*carried
	picks    []*pick
	inners   []*innerLoop
	accesses []*access // in the order of the source
	streams  []*stream
	isSearch bool      // some load reads ahead of an exit on data
	confined []*access // those among them that must stay in one unit of memory protection

	checks    []ir.Value // conditions for running the stages
	distances []*distance
	maxLanes  int  // that the dependences allow
	reuse     int  // the fewest iterations from a store to a load of it, or 0
	repeats   bool // running an iteration twice does no harm
	notes     []string
}

// role is what a value of the body is, where its operation does not tell.
type role uint8

const (
	computed   role = iota
	induction       // start + step*iteration
	incoming        // a carried value at the start of the iteration
	scanned         // a carried value combined with its operand in this and all earlier lanes
	outgoing        // hands its operand to the next iteration
	loaded          // address, mask
	stored          // address, mask, value
	leaving         // leaves the loop if its operand holds
	innerEnter      // starts an inner loop, whose phis follow
	innerPhi        // start, next
	innerAgain      // ends it, and repeats it while its operand holds
)

type node struct {
	role        role
	varies      bool // from lane to lane
	start, step ir.Value
	access      *access
	carried     *carried
	inner       *innerLoop
	at          int // in the body
}

// derived is a phi of the header whose value follows from the number of the iteration.
type derived struct{ source, value ir.Value }

// obstacle is why a loop stays scalar. It ends the planning as a panic.
type obstacle struct {
	at     ir.Pos
	reason Reason
	remedy Remedy
}

func (p *plan) stop(at ir.Value, reason Reason) { p.stopWithRemedy(at, reason, NoRemedy) }

func (p *plan) stopWithRemedy(at ir.Value, reason Reason, remedy Remedy) {
	panic(&obstacle{p.At(at).Pos, reason, remedy})
}

func (z *Vectorizer) plan(loop *analysis.Loop) (p *plan, stop *obstacle) {
	if stop = z.screen(loop); stop != nil {
		return nil, stop
	}
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if stop, ok = r.(*obstacle); !ok {
				panic(r)
			}
		}
	}()
	p = &plan{
		Builder: ir.Builder{Func: z.f}, Vectorizer: z, loop: loop, hint: z.f.Blocks[loop.Latch].Hint,
		index: ir.Int(z.target.Info().PointerBits), first: ir.Value(len(z.f.Insts)), mostTrips: math.MaxInt32, maxLanes: math.MaxInt32,
	}
	p.Place = p.place
	z.made.Reset()
	z.scev.Enter(z.f, &z.loops, loop)
	z.scev.Assume = true
	p.countExits()
	p.flatten()
	p.mergeStores()
	p.classifyCarried()
	p.classifyAccesses()
	p.schedule()
	p.rewrite(p.idiom)
	p.narrow()
	p.guardSpeculation()
	p.checkDependences()
	p.checkAssumptions()
	return p, nil
}

// screen refuses a loop for what can be seen at a glance.
func (z *Vectorizer) screen(loop *analysis.Loop) *obstacle {
	f := z.f
	for _, edge := range f.Blocks[loop.Header].Preds {
		if loop.Entering != ir.NoBlock && !loop.Contains(edge.Block) {
			loop.Entering = edge.Block // an earlier loop's vector code may have come between
		}
	}
	if loop.Latch == ir.NoBlock || loop.Entering == ir.NoBlock || !isBranch(f.Op(f.Terminator(loop.Entering))) {
		return &obstacle{reason: SeveralEntries}
	}
	switch hint, info := f.Blocks[loop.Latch].Hint, z.target.Info(); {
	case z.opts.Width == 1:
		return &obstacle{reason: TurnedOff}
	case info.VectorBits == 0:
		return &obstacle{reason: NoVectorUnit}
	case hint.IsVectorized:
		return &obstacle{reason: AlreadyVectorized}
	case hint.Disable || hint.Width == 1 && !hint.Scalable:
		return &obstacle{reason: MetadataForbids}
	case f.Sig.Attrs&(ir.OptNone|ir.StrictFP) != 0 || f.Sig.Attrs&ir.OptSize != 0 && !hint.Enable:
		return &obstacle{reason: AttributesForbid}
	}
	size := 0
	for _, b := range loop.Blocks {
		if size += len(f.Blocks[b].Insts); size > maxBody {
			return &obstacle{reason: TooLarge}
		} else if z.loops.Depth(b) > loop.Depth+1 {
			return &obstacle{reason: DeepNest}
		}
		for _, v := range f.Blocks[b].Insts {
			if reason, remedy := unfit(f, v); reason != NoReason {
				return &obstacle{f.At(v).Pos, reason, remedy}
			}
		}
	}
	return nil
}

func isBranch(op ir.Op) bool { return op == ir.Br || op == ir.CondBr || op == ir.Switch }

func fitsLane(t ir.Type) bool { return !t.IsVector() && !t.IsAggregate() && t.ElemBits() <= 64 }

// unfit says why an instruction has no vector form, if it has none.
func unfit(f *ir.Func, v ir.Value) (Reason, Remedy) {
	in := f.At(v)
	switch {
	case in.Op == ir.Call || in.Op == ir.Invoke:
		if g := f.Callee(v); g != nil && isMathName(g.Name) {
			return CallsMathWithErrno, DropErrno
		}
		return Calls, InlineCallee
	case in.Has(ir.Volatile):
		return VolatileAccess, NoRemedy
	case in.Op == ir.Load || in.Op == ir.Store:
		if t := accessed(f, v); t.IsAggregate() || t.ElemBits() < 8 || !ir.IsPow2(t.ElemBits()) {
			return AccessedType, NoRemedy
		}
	case in.Op == ir.Nop || in.Op == ir.Prefetch || isBranch(in.Op):
		return NoReason, NoRemedy
	case !in.Op.IsLanewise() && in.Op != ir.Phi && in.Op != ir.Bitcast:
		return NoVectorForm, NoRemedy
	}
	fits := fitsLane(in.Type)
	for _, arg := range f.Args(v) {
		fits = fits && fitsLane(f.Type(arg))
	}
	if !fits {
		return ComputedType, NoRemedy
	}
	return NoReason, NoRemedy
}

func isMathName(name string) bool {
	for fn := range ir.NumMathFuncs {
		if fn.String() == name || fn.String()+"f" == name {
			return true
		}
	}
	return name == "sqrt" || name == "sqrtf"
}

func accessed(f *ir.Func, v ir.Value) ir.Type {
	if f.Op(v) == ir.Store {
		return f.Type(f.Arg(v, 1))
	}
	return f.Type(v)
}

// node returns what the plan knows of a value of the body, and nil for an invariant.
func (p *plan) node(v ir.Value) *node {
	if i := int(v) - int(p.first); i >= 0 && i < len(p.nodes) {
		return p.nodes[i]
	}
	return nil
}

func (p *plan) isInvariant(v ir.Value) bool { return p.node(v) == nil }

func (p *plan) is(v ir.Value, r role) bool { return p.node(v) != nil && p.node(v).role == r }

func (p *plan) varies(v ir.Value) bool { return p.node(v) != nil && p.node(v).varies }

func (p *plan) add(v ir.Value, n node) ir.Value {
	if missing := int(v-p.first) + 1 - len(p.nodes); missing > 0 {
		p.nodes = append(p.nodes, make([]*node, missing)...)
	}
	p.nodes[v-p.first], p.body = &n, append(p.body, v)
	return v
}

// special adds a value that has a role. Analyses see a value of which nothing is known.
func (p *plan) special(n node, t ir.Type, args ...ir.Value) ir.Value {
	return p.add(p.New(ir.Inst{Op: ir.Opaque, Type: t, Pos: p.Pos}, args...), n)
}

func (p *plan) induction(start, step ir.Value) ir.Value {
	for _, v := range p.body {
		if n := p.node(v); n.role == induction && n.start == start && n.step == step {
			return v
		}
	}
	return p.special(node{role: induction, varies: true, start: start, step: step}, p.Type(start))
}

// place files a new value under the setup or the body, unless there is one like it.
func (p *plan) place(v ir.Value) ir.Value {
	if same := simplify.Fold(p.Func, v); same != ir.None {
		return same
	}
	if better := peephole.Rewrite(&p.Builder, v); better != ir.None {
		return better
	}
	if twin := p.made.Intern(p.Func, v); twin != v {
		flags := p.At(v).Flags
		twin = p.Resolve(twin)
		p.At(twin).Flags &= flags
		return twin
	}
	invariant := p.settingUp || !mayTrap(p.Func, v)
	for _, arg := range p.Args(v) {
		invariant = invariant && p.isInvariant(arg)
	}
	if invariant {
		p.setup = append(p.setup, v)
		return v
	}
	return p.add(v, node{})
}

func mayTrap(f *ir.Func, v ir.Value) bool { return !analysis.CanSpeculate(f, v) }

// ahead builds invariants that are safe to compute before the loop.
func (p *plan) ahead(build func() ir.Value) ir.Value {
	p.settingUp = true
	defer func() { p.settingUp = false }()
	return build()
}

// require makes the stages run only if a condition holds.
func (p *plan) require(cond ir.Value) {
	if !p.IsOnes(cond) && !slices.Contains(p.checks, cond) {
		p.checks = append(p.checks, cond)
	}
}

// requireBelow makes the stages run only if a count is below 2^bits.
func (p *plan) requireBelow(count ir.Value, bits int) {
	if analysis.KnownBits(p.Func, count).ActiveBits() > bits {
		p.require(p.CmpInt(ir.EQ, p.ApplyInt(ir.LShr, count, int64(bits)), 0))
	}
}

func (p *plan) note(text string) {
	for _, earlier := range p.notes {
		if earlier == text {
			return
		}
	}
	p.notes = append(p.notes, text)
}
