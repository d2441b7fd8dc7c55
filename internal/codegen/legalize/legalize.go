// Package legalize rewrites a function until its target selects every instruction.
//
// It makes one pass, in reverse postorder. An instruction that the target selects stays. Any other goes to one
// rule, which builds what replaces it. The builder hands each new instruction straight back to the legalizer, so
// a rule may use any operation on any type, as long as that brings it nearer to legal code.
//
// A type is held if one register of the target holds a value of it. A value of any other type stays unplaced: it is an
// instruction in no block, which only names the parts (shape.go). Asking for a part gives the part itself, so splitting
// leaves nothing to clean up. With 16-byte vectors:
//
//	                                x0 = load <4 x i32> p
//	x = load <8 x i32> p            x1 = load <4 x i32> p+16
//	                          =>    (x = concat x0, x1)          unplaced
//	y = add <8 x i32> x, x          y0 = add x0, x0
//	                                y1 = add x1, x1
//	                                (y = concat y0, y1)          unplaced
//
// No unplaced value is ever an operand of placed code. Parts that nothing needs, such as the padding of an odd
// vector, are swept away at the end.
//
// An instruction with a type that is not held is taken by the rule of that type's shape: aggregate.go, widen.go,
// promote.go, split.go or pair.go. One whose types are held is offered to the target, and then expanded (expand.go)
// into other operations, library calls, or as a last resort one operation for each lane.
package legalize

import (
	"github.com/weft/weft/internal/codegen/budget"
	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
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
	pointer ir.Type                 // the integer that stands for one
	hook    func(ir.Value) ir.Value // place, kept so that a run allocates no closure

	meter    budget.Meter
	depth    int        // of the rules that are at work
	made     ir.Table   // what rules placed in this block
	epoch    int32      // counts blocks and writes, so a load is stale once it has changed
	readAt   []int32    // by value: the epoch of a load
	source   []ir.Value // the instructions that this block had
	phis     []splitPhi
	scratch  ir.Value // takes the accesses of lanes that a mask leaves out
	pairs    map[pairedResult]ir.Value
	callPlan callPlan
}

// Run legalizes f, whose pointers are erased and whose blocks are all in order, which is reverse postorder.
// It leaves no Copy and no dead instruction. It refuses with ir.Refuse.
func (l *Legalizer) Run(f *ir.Func, t Target, cfg *analysis.CFG, opts Options) {
	l.start(f, t, opts)
	for _, b := range cfg.Order {
		l.findIdioms(b)
	}
	clear(l.pairs)
	l.Place = l.hook // from here on, what is built is legalized at once
	for _, b := range cfg.Order {
		l.legalizeBlock(b)
	}
	l.feedPhis()
	l.meter.Finish(l.Pos)
	f.Sweep()
}

func (l *Legalizer) start(f *ir.Func, t Target, opts Options) {
	if l.hook == nil {
		l.hook, l.pairs = l.place, map[pairedResult]ir.Value{}
	}
	l.Builder, l.target, l.opts = ir.Builder{Func: f}, t, opts
	l.pointer = ir.Int(t.Info().PointerBits)
	l.depth, l.epoch, l.scratch = 0, 0, ir.None
	l.phis, l.readAt = l.phis[:0], l.readAt[:0]
	l.meter.Start(opts.Budget, f)
	l.callPlan.reset()
	clear(l.pairs)
}

// enter makes b the block that is built in. Nothing that another block made or loaded may be reused there.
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
		case ir.Phi:
			l.phi(v)
		default:
			l.legalizeInst(v)
		}
	}
}

// legalizeInst keeps a source instruction, or makes it a copy of what replaces it.
func (l *Legalizer) legalizeInst(v ir.Value) {
	allHeld := l.takeOperands(v)
	if allHeld && !l.needsRule(v) && l.target.Selects(l.Func, v) {
		l.append(v)
		return
	}
	l.At(v).Block = ir.NoBlock
	with := l.place(l.New(*l.At(v), l.Args(v)...))
	if with != v && with != ir.None && l.Type(v) != ir.Void {
		l.Replace(v, with)
	}
}

// takeOperands resolves the operands of a source instruction, and reports whether all of its types are held.
func (l *Legalizer) takeOperands(v ir.Value) (allHeld bool) {
	allHeld = l.holds(l.Type(v))
	for i, arg := range l.ResolveArgs(v) {
		if l.Op(arg) == ir.ConstList && l.Type(arg).IsVector() {
			arg = l.withoutAddresses(arg)
			l.SetArg(v, i, arg)
		}
		allHeld = allHeld && l.holds(l.Type(arg))
	}
	return allHeld
}

// needsRule reports whether a source instruction goes through the rules even if the target could select it,
// because one of them may do better, or must see it.
func (l *Legalizer) needsRule(v ir.Value) bool {
	switch l.Op(v) {
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.Freeze, ir.ExtractLane, ir.Subvector, ir.Bitcast, ir.Constrained:
		return true
	case ir.Lookup:
		return true
	case ir.And:
		return l.joinsMaskParts(v)
	case ir.Store:
		return l.Op(l.Arg(v, 1)) == ir.Concat
	case ir.Call, ir.Invoke:
		return !l.isLowered(l.Signature(v))
	case ir.Ret:
		return l.callPlan.own != nil
	}
	return false
}
