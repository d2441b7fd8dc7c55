package regalloc

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Allocator holds the memory that allocation needs, for use on one function after another.
type Allocator struct {
	file   registerFile
	values []value
	blocks []blockInfo
	marks  marker
	slots  slotTable

	numberer    numberer
	liveness    liveness
	surveyor    surveyor
	assigner    assigner
	slotJoiner  slotJoiner
	resolver    resolver
	storePlacer storePlacer
	slotPacker  slotPacker
}

// Run allocates f, whose Order is a reverse postorder. It adds the blocks of the edges that it splits to Order.
// A target with virtual registers only loses its phis.
func (a *Allocator) Run(f *mach.Func) {
	mover, allocates := f.Target.(mach.Mover)
	if !allocates {
		removePhis(f)
		return
	}
	fn := a.begin(f, mover)
	live, slots := &a.liveness, &a.slots
	slots.reset(&fn)

	numbers := a.numberer.run(&fn)
	live.compute(&fn, numbers)
	nextUses := a.surveyor.run(&fn, live, numbers.operands)
	assigned := a.assigner.run(&fn, live, nextUses, slots)

	// When setjmp returns again, it finds the frame as later code left it. So no slot may serve a second value.
	sharesSlots := !numbers.returnsTwice
	if sharesSlots {
		a.slotJoiner.run(&fn, live, slots)
	}
	// Edges store values too. Those stores count when stores are placed, and are dropped if that covers them.
	a.resolver.collect(&fn, live, assigned.states, slots)
	a.storePlacer.run(&fn, assigned, slots)
	a.resolver.emit()
	a.slotPacker.run(slots, sharesSlots)
}

// begin returns empty tables for f.
func (a *Allocator) begin(f *mach.Func, mover mach.Mover) function {
	a.file.describe(&f.Target.Info().Registers, &f.Frame.Reserved)
	a.values = ir.Resize(a.values, len(f.VRegs))
	a.blocks = ir.Resize(a.blocks, len(f.Blocks))
	a.marks = 0
	return function{f: f, target: mover, file: &a.file, values: a.values, blocks: a.blocks, marks: &a.marks}
}
