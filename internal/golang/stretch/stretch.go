// Package stretch turns a Go loop's IR into code that runs a stretch of its ordinary iterations, and then hands back.
//
//	entry:   read the loop's variables
//	header:  note the variables that change; if the stretch is over, go to back
//	         ... one iteration, whose checks and other ways out all go to back ...
//	         go to header
//	back:    undo the stores of the unfinished iteration; write what was noted, and how many iterations are done
//
// So an iteration happens whole or not at all, and Go runs whichever one the code does not finish. Handing back is
// always right, and at worst slow. That lets checks move ahead of their loops freely (hoist.go, ranges.go), and a
// stretch end wherever its budget does (meter.go). undo.go keeps the promise.
package stretch

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/opt"
)

// More is what the code stores for the number of iterations if it stopped only because its budget was spent.
const More = -1

// Loop is a function that is being made into a stretch. Its first parameter points at the number of iterations done.
type Loop struct {
	ir.Builder
	// Guards has an entry for each PtrAdd that is a valid address only after some checks.
	Guards map[ir.Value]Guard
	// Unsafe says that the code uses package unsafe, so that an address may be invalid with no check to tell.
	Unsafe bool
	// Work is that of a typical iteration, in about the time of a simple instruction. Finish sets it.
	Work int64
	// Whole is the loop as one nest to be tiled (whole.go), or nil. Finish sets it, even if it refuses the stretch.
	Whole *ir.Func

	// anchor stands in the header. It is a barrier, which keeps the optimizer from moving code across iterations, until
	// the stores have their undoing.
	anchor ir.Value
	done   ir.Value // the store in back of the number of iterations
	// fitsRows compares the count of the longest inner loop with a limit, if that count is known ahead.
	fitsRows ir.Value
	obstacle string // why the loop would never repeat

	target mach.Target
	cfg    analysis.CFG
	loops  analysis.Loops
	moved  map[ir.Value]ir.Value // the branch of a check, by the one that it was before it was hoisted
}

// Guard is what makes the address of an element, or the start of a part of a slice, valid.
type Guard struct {
	// Checks has branches.
	Checks []ir.Value
	// Limits has numbers of elements from the base on. All that is reached through the address lies within the first
	// that the code has a use for.
	Limits []ir.Value
}

// New lays out an empty function as above, and leaves the builder where an iteration starts.
// The target says only which accesses may be unaligned.
func New(f *ir.Func, pos ir.Pos, target mach.Target) *Loop {
	l := &Loop{Builder: ir.Builder{Func: f, Pos: pos}, target: target}
	l.Guards, l.moved = map[ir.Value]Guard{}, map[ir.Value]ir.Value{}
	header, back, body := l.NewLabel(), l.NewLabel(), l.NewLabel()
	goesOn := l.Make(ir.Opaque, ir.I1, l.Bool(true))
	l.Jump(header)
	l.Block = back
	l.done = l.Store(f.Params[0], l.Zero(ir.I64), 8)
	l.Return()
	l.Block = header
	l.anchor = l.Make(ir.Barrier, ir.Void, l.Zero(ir.I64))
	l.Branch(goesOn, 0, body, back)
	l.Block = body
	return l
}

// NewLabel adds a block at the builder's position.
func (l *Loop) NewLabel() ir.Block {
	b := l.NewBlock()
	l.Blocks[b].Pos = l.Pos
	return b
}

// Head returns the block that each iteration starts at.
func (l *Loop) Head() ir.Block { return l.At(l.anchor).Block }

// Back returns the block that hands back.
func (l *Loop) Back() ir.Block { return l.At(l.done).Block }

// Check ends the builder's block with a branch that hands back unless a condition holds, and returns that branch.
func (l *Loop) Check(holds ir.Value) ir.Value {
	from, next := l.Block, l.NewLabel()
	l.Branch(holds, ir.Certain-1, next, l.Back())
	l.Block = next
	return l.Terminator(from)
}

// splitAt moves the instructions of a block from one on to a new block. It runs build in between, and joins them.
func (l *Loop) splitAt(v ir.Value, build func()) {
	b := l.At(v).Block
	rest := l.SplitBlock(b, slices.Index(l.Blocks[b].Insts, v))
	l.Block, l.Pos, l.Blocks[rest].Pos = b, l.At(v).Pos, l.At(v).Pos
	build()
	l.Jump(rest)
}

// analyze finds the loops, and returns the outermost. It returns nil if no iteration can end.
func (l *Loop) analyze() *analysis.Loop {
	l.cfg.Compute(l.Func)
	l.loops.Compute(l.Func, &l.cfg)
	if !l.loops.IsHeader(l.Head()) {
		return nil
	}
	return l.loops.Of(l.Head())
}

// outermost is analyze for a function that must have its loop.
func (l *Loop) outermost() *analysis.Loop {
	loop := l.analyze()
	if loop == nil {
		ir.Refuse(l.At(l.anchor).Pos, "%s", cmp.Or(l.obstacle, "it never repeats"))
	}
	return loop
}

// Trim makes each way out of the loop go straight back, since nothing that lies on it counts.
// It reports whether any iteration can end.
func (l *Loop) Trim() bool {
	loop := l.analyze()
	if loop == nil {
		return false
	}
	for _, exit := range loop.Exits(l.Func, nil) {
		if exit.To != l.Back() {
			l.Redirect(exit.From, exit.Index, l.Back())
		}
	}
	l.cfg.Compute(l.Func)
	for b := range ir.Block(len(l.Blocks)) {
		if !l.cfg.Reachable(b) {
			l.DeleteBlock(b)
		}
	}
	return true
}

// optimizer returns one that works on the function as it is now.
func (l *Loop) optimizer() *opt.Optimizer {
	o := new(opt.Optimizer)
	o.Start(l.Func, l.target)
	return o
}

// Promote keeps variables in values.
func (l *Loop) Promote() {
	// Testing the address of a variable for nil would keep that in memory.
	testsSlot := func(v ir.Value) bool {
		return l.Op(v) == ir.ICmp && l.At(v).Pred() == ir.NE && l.IsZero(l.Arg(v, 1)) &&
			l.Op(analysis.Object(l.Func, l.Arg(v, 0))) == ir.Alloca
	}
	for {
		l.optimizer().PromoteSlots()
		l.Sweep()
		tests := l.instructions(testsSlot)
		if len(tests) == 0 {
			return
		}
		for _, test := range tests {
			l.Replace(test, l.Bool(true))
		}
		l.Sweep()
	}
}

func (l *Loop) simplify() {
	const rounds = 4
	o := l.optimizer()
	o.Simplify()
	for i := 0; i < rounds && o.SimplifyBranches(); i++ {
		o.Simplify()
	}
	l.Trim()
}

// unrolled is the most iterations of an inner loop that becomes straight code: enough for the channels of a pixel.
const unrolled = 4

// Finish completes a function whose variables are in values and which has not been simplified, since that would part
// addresses from their checks. It refuses a loop that cannot be run in stretches.
func (l *Loop) Finish() {
	l.keepPointers()
	l.hoist(withLoads)
	l.hoist(withLoads) // a count in a field can move only after the slices that are stored to have
	if promoted := l.promoteCells(); promoted {
		l.Promote()
		l.hoist(withLoads)
	}
	l.simplify()
	l.optimizer().PromoteSlots()
	l.spellOutTransfers()
	l.tidyChecks()
	if !l.outermost().Innermost {
		l.shapeInnerLoops()
		l.tidyChecks()
	}
	l.markSliceLoads()
	l.meter()
	l.addUndoing()
	l.Remove(l.anchor)
	l.Sweep()
}

// tidyChecks leaves as few checks and stores as it can, since each store before a check needs its undoing.
func (l *Loop) tidyChecks() {
	l.hoist(withoutLoads)
	l.optimizer().RemoveImpliedChecks()
	l.simplify()
	l.optimizer().MergeAccesses()
	l.simplify()
}

// shapeInnerLoops unrolls the shortest, and gives the others a count and, where it can, no checks.
func (l *Loop) shapeInnerLoops() {
	l.optimizer().RotateLoops()
	l.simplify()
	l.optimizer().UnrollFully(unrolled)
	l.simplify()
	l.optimizer().PromoteSlots()
	l.optimizer().HoistInvariants()
	l.Trim() // a store that has sunk to the way back is not needed
	l.Whole = l.wholeNest()
	l.hoistRanges()
	l.simplify()
}

// markSliceLoads lets a search read ahead. That is safe as far as the checks of the indices allow, if no other check
// guards the loads: an invariant one, such as that for nil, could not be told from the search's own exit.
func (l *Loop) markSliceLoads() {
	if l.Unsafe { // a slice may be longer than its memory
		return
	}
	for _, header := range l.headers() {
		h := l.newHoister(header)
		if h == nil || slices.ContainsFunc(h.loop.Blocks, h.leavesInvariantly) {
			continue
		}
		for _, b := range h.loop.Blocks {
			for _, v := range l.Blocks[b].Insts {
				if l.Op(v) == ir.Load && l.loops.Of(b) == h.loop {
					l.At(v).Flags |= ir.InSlice
				}
			}
		}
	}
}

// headers returns those of all loops, inner ones first.
func (l *Loop) headers() (headers []ir.Block) {
	l.outermost()
	for _, loop := range slices.Backward(l.loops.All) {
		headers = append(headers, loop.Header)
	}
	return headers
}

// instructions returns those of the loop that satisfy a condition, each after those that can run before it in an
// iteration.
func (l *Loop) instructions(wanted func(v ir.Value) bool) (found []ir.Value) {
	for _, b := range l.outermost().Blocks {
		for _, v := range l.Blocks[b].Insts {
			if wanted(v) {
				found = append(found, v)
			}
		}
	}
	return found
}
