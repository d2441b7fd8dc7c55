package regalloc

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// function is the code being allocated, and the tables that the phases fill in about it. It holds only references,
// so each phase keeps a copy.
type function struct {
	f      *mach.Func
	target mach.Mover
	file   *registerFile
	values []value     // by VReg; the first, for no register, is never live
	blocks []blockInfo // by ir.Block
	order  []ir.Block  // set by the numberer
	marks  *marker
}

// marker hands out marks. Marking the members of a set with a fresh number spares clearing the last set.
type marker int32

// fresh returns a number that nothing is marked with.
func (m *marker) fresh() int32 {
	*m++
	return int32(*m)
}

// position counts instructions through the order. A block has one more before them, where its phis are defined,
// and one after, where the phis of its successors read their arguments.
type position = int32

// What stands for a next use when the block has no further one.
const (
	dead    position = 0
	liveOut position = math.MaxInt32 // a later block has one
)

// value is what is known of a virtual register. The fields are grouped by the phase that sets them, and are in one
// record because the assigner reads most of them together.
type value struct {
	// From the assigner. The surveyor keeps next in the same way as it walks, and the resolver reg and clean.

	next    position // its next use in the current block, or dead, or liveOut
	defAt   int32    // the index in assignment.code that follows its definition
	reg     mach.Reg // where it is now, or NoReg
	origin  mach.Reg // if touched: where it was before the current instruction
	home    mach.Reg // where it was defined, or is at the head of the current loop, or is expected to be defined
	defReg  mach.Reg // where it was defined; NoReg for a phi that starts in its slot
	clean   bool     // its slot holds it, or it needs none
	touched bool     // the current instruction moves or copies it

	// From the numberer.

	class        mach.Class
	units        uint8
	bank         uint8
	remat        bool // it can be rematerialized
	isPhi        bool
	byTerminator bool     // the last instruction of its block defines it, so no store can follow there
	def, last    position // bound its life; later phases extend last
	lastInBlock  position // its last use in its own block
	block        ir.Block // of its definition
	weight       float32  // the frequency of its uses
	useCount     int32    // of its uses outside block

	// From the surveyor. Its hint is the register fixed or, if it has a partner, that one's home plus offset.

	avoid     uint64    // units, modulo 64, that instructions in its life demand
	partner   mach.VReg // the phi or Join that it flows into, and is best coalesced with
	hintGain  float32   // the frequency of the move that its hint saves; 0 if it has none
	calls     float32   // the frequency of the calls that it is live across
	phiNext   position  // of a phi: next, at the start of its block
	redefined position  // of a loop's phi: the first definition in the loop whose partner it is
	fixed     mach.Reg
	offset    int8 // in units

	// From liveness.

	// An untracked value is live in too many blocks to list. It is stored at its definition, and is in a register
	// only between its uses in one block.
	untracked bool
	firstUse  int32 // its uses outside block are liveness.uses[firstUse:][:useCount]

	// For any phase.

	slot    slotID
	mark    int32
	scratch int32 // belongs to the phase that is running
}

// startsInSlot reports whether v is a phi that is used, and that got no register at the start of its block.
func (v *value) startsInSlot() bool {
	return v.isPhi && v.defReg == mach.NoReg && (v.phiNext != dead || v.untracked)
}

// blockInfo is what is known of a block, grouped by the phase that sets it.
type blockInfo struct {
	// From the numberer.

	start, end   position // 0 if it is not in the order
	index        int32    // in the order
	frequency    float32
	firstOperand int32    // how many operands the instructions of earlier blocks have
	loop         ir.Block // the header of the innermost loop around it, or NoBlock
	parent       ir.Block // of a header: that of the next loop out, or NoBlock
	size         int32    // of a header: the blocks in its loop; otherwise 1
	nextIndex    int32    // of a header, while the order is made: the index for the next block of its loop

	// From liveness.

	liveIn          span  // of liveness.liveIns
	inMark, outMark int32 // see liveness.trace

	// From the surveyor.

	calls          int32
	pressure       pressure // the most units that are live at once
	callPressure   pressure // the most that are live across a call
	liveInPressure pressure

	// From the assigner.

	entry, exit span    // of assignment.states; entry only if it has several predecessors
	code        span    // of assignment.code
	entryRate   float32 // of a header: how often the loop is entered

	// From the resolver.

	hasEarlyMoves bool
}

func (b *blockInfo) inOrder() bool { return b.start != 0 }

// loopEnd returns the last position of the loop of header.
func (fn *function) loopEnd(header ir.Block) position {
	info := &fn.blocks[header]
	return fn.blocks[fn.order[info.index+info.size-1]].end
}

// edgeFrequency returns how often a block's edge from a predecessor is taken.
func (fn *function) edgeFrequency(pred ir.Edge) float32 {
	return fn.blocks[pred.Block].frequency * chance(&fn.f.Blocks[pred.Block], int(pred.Index))
}

// chance returns how likely a block is to go to its successor i.
func chance(block *mach.Block, i int) float32 {
	if i < len(block.Chances) {
		return block.Chances[i]
	}
	return 1 / float32(len(block.Succs))
}

// isPseudo reports whether an instruction is one of the shared ones, such as Copy, that no target encodes.
func isPseudo(in *mach.Inst) bool { return in.Op < mach.FirstOpcode }

func isCall(in *mach.Inst) bool { return in.Traits&mach.Calls != 0 }

// span is a part of a slice that many share.
type span struct{ from, to int32 }

// withLength returns n elements, in the memory of s if that is large enough. Unlike ir.Resize it clears nothing.
func withLength[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
