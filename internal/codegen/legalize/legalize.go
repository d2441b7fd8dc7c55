// Package legalize rewrites a function until its target selects every instruction.
//
// It makes one pass, in reverse postorder. An instruction that the target selects stays. Any other goes to one
// rule, which builds what replaces it. The builder hands each new instruction straight back to the legalizer, so
// a rule may use any operation on any type, as long as that brings it nearer to legal code.
//
// A value of a type that no register holds is glue: an instruction in no block, which names the parts (shape.go).
// Rules take glue apart, so none is ever an operand of placed code. Parts that nothing needs, such as the padding
// of an odd vector, are swept away at the end.
//
// An instruction with such a type is taken by the rule of its shape: aggregate.go, widen.go, promote.go, split.go
// or pair.go. One whose types are held is offered to the target, and then expanded (expand.go) into other
// operations, library calls, or as a last resort one operation for each lane.
package legalize

import (
	"github.com/weft/weft/internal/codegen/budget"
	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/simplify"
	"github.com/weft/weft/internal/mach"
)

// Target is the part of a mach.Target that legalization consults.
type Target interface {
	Info() *mach.Info
	mach.Lowerer
}

// Options qualify a run.
type Options struct {
	// Optimize folds, merges and combines what the rules make.
	Optimize bool
	// Library has the vector math functions, if it is not nil.
	Library *veclib.Library
	// Budget is that of the module. If it is nil, the function has one of its own.
	Budget *budget.Budget
	// Steps, if it is not nil, is told of each action other than Legal, and of the type that it was taken on.
	Steps func(pos ir.Pos, action Action, t ir.Type)
}

// Legalizer holds the memory of the pass. Its zero value is ready for use.
type Legalizer struct {
	ir.Builder
	target  Target
	opts    Options
	pointer ir.Type
	hook    func(ir.Value) ir.Value

	meter    budget.Meter
	depth    int
	made     ir.Table // what rules placed in this block
	epoch    int32    // counts blocks and writes
	readAt   []int32  // by value: the epoch of a load
	source   []ir.Value
	phis     []splitPhi
	scratch  ir.Value // takes the accesses of lanes that a mask leaves out
	twins    map[twinKey]ir.Value
	callPlan callPlan
}

// maxDepth is far more rules than any instruction passes through.
const maxDepth = 400

// Run legalizes f, whose pointers are erased and whose blocks are all in order, which is reverse postorder.
// It leaves no Copy and no dead instruction. It refuses with ir.Refuse.
func (l *Legalizer) Run(f *ir.Func, t Target, cfg *analysis.CFG, opts Options) {
	if l.hook == nil {
		l.hook = l.place
	}
	l.Builder, l.target, l.opts, l.pointer = ir.Builder{Func: f}, t, opts, ir.Int(t.Info().PointerBits)
	l.depth, l.phis, l.scratch, l.readAt, l.epoch = 0, l.phis[:0], ir.None, l.readAt[:0], 0
	l.meter.Start(opts.Budget, f)
	l.callPlan.reset()
	clear(l.twins)
	for _, b := range cfg.Order {
		l.findIdioms(b)
	}
	clear(l.twins)
	l.Place = l.hook
	for _, b := range cfg.Order {
		l.legalizeBlock(b)
	}
	l.feedPhis()
	l.meter.Finish(l.Pos)
	f.Sweep()
}

func (l *Legalizer) enter(b ir.Block) {
	l.Block = b
	l.epoch++
	l.made.Reset()
}

func (l *Legalizer) legalizeBlock(b ir.Block) {
	l.enter(b)
	l.source = l.Take(b, l.source)
	if b == ir.Entry {
		l.splitParams()
	}
	l.finishInvoke(b)
	for _, v := range l.source {
		in := l.At(v)
		l.Pos = in.Pos
		switch in.Op {
		case ir.Copy, ir.Nop:
			in.Block = ir.NoBlock
			continue
		case ir.Phi:
			l.phi(v)
			continue
		}
		var with ir.Value
		if l.takeOperands(v) && l.isPlain(v) && l.target.Selects(l.Func, v) {
			with = l.append(v)
		} else {
			l.At(v).Block = ir.NoBlock
			with = l.place(l.New(*l.At(v), l.Args(v)...))
		}
		if with != v && with != ir.None && l.Type(v) != ir.Void {
			l.Replace(v, with)
		}
	}
}

// takeOperands resolves the operands of a source instruction, and reports whether all of its types are held.
func (l *Legalizer) takeOperands(v ir.Value) bool {
	held := l.holds(l.Type(v))
	for i, arg := range l.ResolveArgs(v) {
		if l.Op(arg) == ir.ConstList && l.Type(arg).IsVector() {
			arg = l.withoutAddresses(arg)
			l.SetArg(v, i, arg)
		}
		held = held && l.holds(l.Type(arg))
	}
	return held
}

// isPlain reports whether a source instruction needs no rule, even if the target could select it.
func (l *Legalizer) isPlain(v ir.Value) bool {
	switch in := l.At(v); in.Op {
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.Freeze, ir.ExtractLane, ir.Subvector, ir.Bitcast:
		return false
	case ir.Constrained:
		return false
	case ir.And:
		return !l.joinsMaskParts(v)
	case ir.Store:
		return l.Op(l.Arg(v, 1)) != ir.Concat
	case ir.Call, ir.Invoke:
		return l.isLowered(l.Signature(v))
	case ir.Ret:
		return l.callPlan.own == nil
	}
	return true
}

// place legalizes an instruction whose operands are legalized, and returns its value.
func (l *Legalizer) place(v ir.Value) ir.Value {
	l.meter.Spend(l.Pos, 1)
	if same := simplify.Fold(l.Func, v); same != ir.None {
		return l.withoutAddresses(same)
	}
	if l.depth++; l.depth > maxDepth {
		ir.Refuse(l.Pos, "weft found no way to compile %s on %s for this target", l.Op(v), l.Type(v))
	}
	with := l.combine(v)
	if with == ir.None {
		with = l.rewrite(v)
	}
	l.depth--
	return with
}

func (l *Legalizer) rewrite(v ir.Value) ir.Value {
	switch l.Op(v) {
	case ir.Call, ir.Invoke:
		if !l.isLowered(l.Signature(v)) {
			return l.splitCall(v)
		}
	case ir.Ret:
		return l.splitReturn(v)
	case ir.LandingPad:
		return l.landingPad(v)
	case ir.Barrier, ir.Opaque:
		return l.inParts(v)
	case ir.Constrained:
		return l.constrained(v)
	}
	shape, t := l.worstShape(v)
	if shape == held && l.target.Selects(l.Func, v) {
		return l.merge(v)
	}
	if shape == held || shape == halved {
		if with := l.target.Lower(&l.Builder, v); with != ir.None {
			l.note(Custom, t)
			return with
		}
	}
	switch shape {
	case members:
		return l.byMembers(v)
	case single:
		l.note(Scalarize, t)
		return l.unwrap(v)
	case padded:
		l.note(Widen, t)
		return l.widen(v)
	case promoted:
		l.note(Promote, t)
		return l.promote(v)
	case halved:
		l.note(Split, t)
		return l.split(v)
	case paired:
		l.note(Split, t)
		return l.splitInteger(v)
	}
	return l.expand(v)
}

func (l *Legalizer) note(action Action, t ir.Type) {
	if l.opts.Steps != nil {
		l.opts.Steps(l.Pos, action, t)
	}
}

// merge places a legal instruction, unless this block has its value already.
func (l *Legalizer) merge(v ir.Value) ir.Value {
	in := l.At(v)
	if !l.opts.Optimize || !in.IsPure() && (in.Op != ir.Load || in.Has(ir.Volatile)) {
		return l.append(v)
	}
	twin := l.made.Find(l.Func, v)
	if twin == ir.None || in.Op == ir.Load && !l.isFresh(twin) {
		l.made.Put(l.Func, v)
		return l.append(v)
	}
	l.At(twin).Flags &= in.Flags
	return twin
}

func (l *Legalizer) append(v ir.Value) ir.Value {
	l.Append(l.Block, v)
	switch in := l.At(v); {
	case in.Writes():
		l.epoch++
	case in.Op == ir.Load:
		if missing := int(v) + 1 - len(l.readAt); missing > 0 {
			l.readAt = append(l.readAt, make([]int32, missing)...)
		}
		l.readAt[v] = l.epoch
	}
	return v
}

// isFresh reports whether v is a load that would give the same if it were done now.
func (l *Legalizer) isFresh(v ir.Value) bool {
	return l.Op(v) == ir.Load && int(v) < len(l.readAt) && l.readAt[v] == l.epoch
}

// findIdioms lets the target, and then the shared rules, rewrite the vector instructions of a block.
func (l *Legalizer) findIdioms(b ir.Block) {
	l.Block, l.source = b, l.Take(b, l.source)
	for _, v := range l.source {
		if l.Op(v) == ir.Math {
			l.markTwins(v)
		}
		if in := l.At(v); in.Type.IsVector() || in.Op == ir.Reduce || in.Op == ir.Store && l.Type(l.Arg(v, 1)).IsVector() {
			l.Pos = in.Pos
			l.ResolveArgs(v)
			with := l.target.Idiom(&l.Builder, v)
			if with == ir.None {
				with = l.idiom(v)
			} else {
				l.note(Custom, l.Type(v))
			}
			if with != ir.None {
				l.Replace(v, with)
			}
		}
		l.Blocks[b].Insts = append(l.Blocks[b].Insts, v)
	}
}

func (l *Legalizer) refuse(v ir.Value) ir.Value {
	_, t := l.worstShape(v)
	if op := l.Op(v); t.IsScalable() && (op == ir.Math || op == ir.FRem) {
		ir.Refuse(l.Pos, "%s on the scalable type %s needs a -vector-library that has it, since its lanes cannot be taken one by one", l.nameOf(v), t)
	}
	if t.IsScalable() {
		ir.Refuse(l.Pos, "this target cannot do %s on the scalable type %s, whose lanes cannot be taken one by one", l.nameOf(v), t)
	}
	ir.Refuse(l.Pos, "%s on %s is not supported on this target", l.nameOf(v), t)
	return ir.None
}

func (l *Legalizer) nameOf(v ir.Value) string {
	in, prefix := *l.At(v), ""
	if in.Op == ir.Constrained {
		in, prefix = in.Unconstrained(), "constrained "
	}
	if in.Op == ir.Math {
		return prefix + ir.MathFunc(in.Sub).String()
	}
	return prefix + in.Op.String()
}
