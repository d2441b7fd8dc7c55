// Package regalloc gives each virtual register of a mach.Func a place, and removes the phis.
//
// It works on SSA, in one forward walk that the passes before it inform:
//
//   - number (order.go) lines the blocks up so that each loop is contiguous, and finds definitions and uses.
//   - liveness (liveness.go) lists the values that are live into each block.
//   - survey (survey.go) walks backward. It finds each operand's next use, each block's pressure, the calls
//     that each value crosses, and the register that each would like: a phi's, a tied result's or a fixed one.
//   - The walk chooses what is in which register at the start of a block (entry.go, loop.go), then satisfies
//     each instruction (instruction.go). Whatever must move for one does so in a parallel copy (shuffle.go).
//     Registers and victims are chosen by costs in block frequencies (choose.go).
//   - Edges get the copies that turn one block's final state into the next one's first (edges.go).
//   - A spilled value is stored where it leaves its register, or once at its definition if that runs less
//     often (spill.go). Spill slots are shared (slots.go).
//
// During the walk a live value is in one register, or in its slot, or both, when it is called clean. A value
// that can be rematerialized is always clean: its definition is dropped, and repeated where it is needed.
// Loops and frequencies steer choices only, so wrong ones cost speed and never correctness.
package regalloc

import (
	"math"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Allocator holds the memory that allocation needs, for use on one function after another.
type Allocator struct {
	f      *mach.Func
	target mach.Mover
	file   registerFile
	values []value     // by VReg
	blocks []blockInfo // by ir.Block
	order  []ir.Block
	stamp  int32 // the last mark handed out

	numbering
	liveness
	surveyor
	walker
	entrance
	shuffler
	resolver
	spiller
	slotter
}

// position counts instructions through the order. A block has one more before them, for its phis, and one after.
type position = int32

// What value.next holds when the block has no further use.
const (
	dead    position = 0
	liveOut position = math.MaxInt32
)

// value is what is known of a virtual register.
type value struct {
	next  position // its next use in the current block
	mark  int32
	reg   mach.Reg // where it is now
	class mach.Class
	units uint8
	bank  uint8
	clean bool
	remat bool
	// A pinned value is live in too many blocks to track. It is stored at its definition, and in a register
	// only between its uses in one block.
	pinned bool

	touched bool     // the current instruction has moved it
	offset  int8     // of its units in those of goal
	origin  mach.Reg // where a touched value was
	home    mach.Reg // where it was defined, or is at the head of the current loop, or for a phi is expected
	fixed   mach.Reg // where a user wants it
	goal    mach.VReg
	pull    float32 // what it is worth to be in fixed, or in the home of goal
	calls   float32 // the frequency of the calls that it is live across
	weight  float32 // the frequency of its uses
	avoid   uint64  // units, modulo 64, that instructions in its life demand

	def, last   position // bound its life
	lastInBlock position // its last use in its own block
	wanted      position // of a loop's phi: the first definition in the loop that aims for its register
	block       ir.Block
	firstUse    int32 // its uses outside block are Allocator.uses[firstUse:][:useCount]
	useCount    int32
	scratch     int32 // belongs to whoever set mark
	slot        int32 // 1 + an index into Allocator.slots

	defReg mach.Reg
	isPhi  bool
	ending bool  // a terminator defines it
	defAt  int32 // the index in Allocator.code that follows its definition
}

// blockInfo is what is known of a block.
type blockInfo struct {
	start, end position // 0 if it is not in the order
	index      int32    // in the order
	frequency  float32
	loop       ir.Block // the innermost header, or NoBlock
	mark       int32
	outMark    int32
	firstAfter int32 // its first operand in Allocator.after
	calls      int32
	liveIn     span // of Allocator.liveIns
	entry      span // of Allocator.states, if it has several predecessors
	exit       span
	code       span
	// The most units that are live at once in each bank, anywhere and across a call, and those live into it.
	pressure, callPressure, through pressure

	// Of a loop's header.
	parent    ir.Block
	size      int32 // in blocks
	cursor    int32
	entryRate float32 // how often the loop is entered
}

// span is a part of a slice that many share.
type span struct{ from, to int32 }

// Run allocates f, whose Order is a reverse postorder. It adds the blocks of the edges that it splits to Order.
// A target with virtual registers only loses its phis.
func (a *Allocator) Run(f *mach.Func) {
	mover, allocates := f.Target.(mach.Mover)
	if !allocates {
		removePhis(f)
		return
	}
	a.f, a.target = f, mover
	a.file.describe(&f.Target.Info().Registers, &f.Frame.Reserved)
	a.values, a.blocks = ir.Resize(a.values, len(f.VRegs)), ir.Resize(a.blocks, len(f.Blocks))
	a.stamp = 0
	a.resetSpills()

	a.orderBlocks()
	a.number()
	a.findLiveIns()
	a.survey()
	a.walk()
	a.joinPhiSlots()
	a.collectEdges()
	a.placeStores()
	a.emitEdges()
	a.packSlots()
}

// newMark returns a number that no value or block is marked with.
func (a *Allocator) newMark() int32 {
	a.stamp++
	return a.stamp
}
