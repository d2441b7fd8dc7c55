// Package prepare is the first step of lowering, and the only one that changes control flow.
//
// It runs after Func.ErasePointers and leaves IR in which:
//   - every block that has instructions is reachable, and no Copy or dead instruction is left;
//   - there is no Switch, LifetimeStart or LifetimeEnd;
//   - each successor of an Invoke or IndirectBr has one predecessor and no phi;
//   - the Aux of a BlockAddress is its block, or Entry if no jump can lead there;
//   - the target selects every AtomicRMW, which is of type Void if its value is unused, and no CmpXchg is too narrow;
//   - no division or float conversion is wider than the run-time library's, which is two pointers;
//   - a function that asks for a stack protector has it, and no transfer that must be inline can become a call;
//   - math that may be approximated is arithmetic, unless there is a library for it.
//
// When optimizing it also merges stack slots whose lifetimes are disjoint, steps counters late, turns selects and
// compound conditions into branches where that pays, and gives each call that could be a tail call its own return.
package prepare

import (
	"slices"

	"github.com/weft/weft/internal/codegen/budget"
	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Preparer holds the memory that Run reuses.
type Preparer struct {
	ir.Builder
	target   mach.Target
	optimize bool
	library  *veclib.Library
	meter    budget.Meter

	order   []ir.Block // the reachable blocks, in reverse postorder
	visits  []visit
	marks   []bool // by block
	uses    []int32
	waiting []ir.Value // sines and cosines that wait for the expansion of an earlier one
	found   findings
	changed bool

	switches switchLowering
	slots    slotSharing
}

// findings is what one scan of the function says there is to do.
type findings struct {
	markers, blockAddresses []ir.Value
	expansions              []ir.Block // blocks with instructions that may need blocks of their own
	returnsTwice            bool
}

type visit struct {
	block ir.Block
	next  int
}

// Run prepares f for legalization.
func (p *Preparer) Run(f *ir.Func, target mach.Target, optimize bool, library *veclib.Library, b *budget.Budget) {
	p.Builder, p.target, p.optimize, p.library, p.changed = ir.Builder{Func: f}, target, optimize, library, false
	p.uses, p.waiting = p.uses[:0], p.waiting[:0]
	p.meter.Start(b, f)
	p.dropUnreachable()
	f.Sweep()
	p.scan()
	protects := p.needsProtector()
	if !optimize {
		p.keepAddresses()
	}
	p.shareSlots()
	p.isolateLabels()
	for _, b := range p.order {
		if optimize && !target.Info().BranchesDiverge {
			p.delaySteps(b)
		}
		p.prepareTerminator(b)
	}
	for _, b := range p.found.expansions {
		p.expandBlock(b)
	}
	if protects {
		p.addProtector()
	}
	p.resolveBlockAddresses()
	p.meter.Finish(p.Pos)
	if p.changed {
		p.dropUnreachable()
		f.Sweep()
	}
}

func (p *Preparer) dropUnreachable() {
	p.marks, p.order = ir.Resize(p.marks, len(p.Blocks)), p.order[:0]
	p.marks[ir.Entry] = true
	stack := append(p.visits[:0], visit{block: ir.Entry})
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.next == len(p.Blocks[top.block].Succs) {
			p.order, stack = append(p.order, top.block), stack[:len(stack)-1]
			continue
		}
		succ := p.Succ(top.block, top.next)
		top.next++
		if !p.marks[succ] {
			p.marks[succ], stack = true, append(stack, visit{block: succ})
		}
	}
	p.visits = stack
	slices.Reverse(p.order)
	for b, reached := range p.marks {
		if !reached {
			p.DeleteBlock(ir.Block(b))
		}
	}
}

func (p *Preparer) scan() {
	found := &p.found
	*found = findings{
		markers: found.markers[:0], blockAddresses: found.blockAddresses[:0], expansions: found.expansions[:0],
	}
	for _, b := range p.order {
		expands := false
		for _, v := range p.Blocks[b].Insts {
			switch p.Op(v) {
			case ir.LifetimeStart, ir.LifetimeEnd:
				found.markers = append(found.markers, v)
			case ir.BlockAddress:
				found.blockAddresses = append(found.blockAddresses, v)
			case ir.Call, ir.Invoke:
				found.returnsTwice = found.returnsTwice || p.Signature(v).Attrs&ir.ReturnsTwice != 0
			case ir.AtomicRMW:
				expands = true
			case ir.Store:
				expands = expands || p.storesByExchange(v)
			case ir.CmpXchg:
				expands = expands || p.isTooNarrow(p.Type(v))
			case ir.MemCopy, ir.MemSet:
				expands = expands || p.mayCallLibrary(v)
			case ir.Math:
				expands = expands || p.isInlineMath(v)
			case ir.Select:
				expands = expands || p.optimize && p.prefersBranch(v)
			default:
				expands = expands || p.isTooWide(v)
			}
		}
		if expands {
			found.expansions = append(found.expansions, b)
		}
	}
}

// usesOf returns how many uses v had when this was first asked. A newer value counts as having many.
func (p *Preparer) usesOf(v ir.Value) int {
	if len(p.uses) == 0 {
		p.uses = p.CountUses(p.uses)
	}
	if int(v) >= len(p.uses) {
		return 2
	}
	return int(p.uses[v])
}

func (p *Preparer) prepareTerminator(b ir.Block) {
	last := p.Terminator(b)
	if last == ir.None {
		return
	}
	p.Pos = p.At(last).Pos
	switch op := p.Op(last); {
	case op == ir.Switch:
		p.lowerSwitch(b)
	case op == ir.Invoke:
		p.isolateInvoke(b)
	case op == ir.CondBr && p.optimize && !p.target.Info().BranchesDiverge:
		p.splitCondition(b)
	case op == ir.Ret && p.optimize:
		p.duplicateReturn(b)
	}
}

// expandBlock goes backward, so that each split moves only the instructions since the last one.
func (p *Preparer) expandBlock(b ir.Block) {
	for i := len(p.Blocks[b].Insts) - 1; i >= 0; i-- {
		v := p.Blocks[b].Insts[i]
		switch op := p.Op(v); {
		case op == ir.AtomicRMW:
			p.expandAtomic(b, i)
		case op == ir.Store && p.storesByExchange(v):
			p.replaceWith(b, i, p.exchangeInPlaceOfStore)
		case op == ir.CmpXchg && p.isTooNarrow(p.Type(v)):
			p.replaceWith(b, i, func(v ir.Value) ir.Value {
				return p.exchangeInWord(*p.At(v), p.Arg(v, 0), p.Arg(v, 1), p.Arg(v, 2))
			})
		case op == ir.Select && p.optimize && p.prefersBranch(v):
			p.branchOnSelect(b, i)
		case p.mayCallLibrary(v):
			p.replaceWith(b, i, p.expandInlineTransfer)
		case p.isInlineMath(v):
			p.expandMath(b, i)
		case p.isTooWide(v):
			p.replaceWith(b, i, p.expandWide)
		}
	}
}

// replaceWith replaces b's instruction i by what build makes of it, in as many blocks as it likes.
// For an instruction without a value, build returns None.
func (p *Preparer) replaceWith(b ir.Block, i int, build func(v ir.Value) ir.Value) {
	v := p.Blocks[b].Insts[i]
	rest := p.SplitBlock(b, i)
	p.Block, p.Pos, p.changed = b, p.At(v).Pos, true
	with := build(v)
	p.Jump(rest)
	if with == ir.None {
		p.Remove(v)
	} else {
		p.Replace(v, with)
	}
}

// reopen takes away b's terminator, but not its edges, and points the builder at b.
func (p *Preparer) reopen(b ir.Block) {
	insts := p.Blocks[b].Insts
	p.At(insts[len(insts)-1]).Block = ir.NoBlock
	p.Blocks[b].Insts, p.Block, p.changed = insts[:len(insts)-1], b, true
}

// phiFree returns a block without phis that leads where b's successor i does, for new edges to use.
func (p *Preparer) phiFree(b ir.Block, i int) ir.Block {
	if len(p.Phis(p.Succ(b, i))) == 0 {
		return p.Succ(b, i)
	}
	return p.SplitEdge(b, i)
}
