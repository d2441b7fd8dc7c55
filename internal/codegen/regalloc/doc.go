// Package regalloc gives each virtual register of a mach.Func a place, and removes the phis.
//
// # The algorithm
//
// The allocator is greedy, and works on SSA form. It walks the blocks once, forward, and always knows which value
// is in which register. At each instruction it brings the operands into registers, frees those of the values
// that die, and finds registers for the results. When none is free, it evicts the value that costs least to do
// without. It never goes back on a choice, so its time grows in step with the function.
//
// A value has no register of its own: it may be in one before a call, in another after it, and in memory in the
// next loop. Each block decides where its values are when it starts, by what its finished predecessors left.
// Afterward, each edge gets the moves that turn the state at the end of one block into the state at the start of
// the next. The same moves carry out the phis.
//
// Four things make up for the greed:
//
//   - Hints. A backward pass tells each value where its users will want it, and whether it lives across calls.
//     A value that gets its hint needs no move, which is how copies and phis are coalesced.
//   - Loops are planned at their headers. Values that a loop has no room for leave their registers before it,
//     and those that it uses are loaded before it.
//   - An edge's few moves run ahead of its branch where the other way does not mind, which spares a jump (early.go).
//   - Stores are placed last, when it is known how often each value is evicted.
//
// # The phases
//
// Each phase is a type, whose comment says what it needs and what it leaves. Allocator.Run calls them in order.
//
//	numberer    number.go    orders the blocks, and numbers the instructions
//	liveness    liveness.go  finds the values that are live into each block
//	surveyor    survey.go    finds next uses, register pressure and hints, walking backward
//	assigner    assign.go    assigns registers, walking forward
//	slotJoiner  web.go       lets a phi in memory share a slot with its arguments
//	resolver    edges.go     finds the moves that each edge needs, and later emits them
//	storePlacer stores.go    decides where spilled values are stored
//	slotPacker  slots.go     lets values that are never live together share a place in the frame
//
// # Invariants
//
//   - Between two instructions, a live value is in one register, or in its spill slot, or both. It is clean if
//     its slot holds it, and dirty otherwise. A value that is in no register is clean.
//   - A value is defined once, so a slot that holds it stays right for the rest of its life. That is why one
//     store at the definition can replace all others.
//   - A value that can be rematerialized is always clean and has no slot. Its definition is dropped, and
//     repeated wherever another value would be reloaded.
//   - A block with one predecessor starts in the state in which that one ends, and has no phis. So its edge needs
//     no code, as the edges of a call with a landing pad require.
//   - Loops, frequencies and hints only steer choices. Wrong ones cost speed, and never correctness.
//
// The tests check the result on symbols, with a checker that knows nothing of all this.
//
// # Words
//
// A unit is the smallest part of a register; registers that overlap share units (see mach.Reg). A bank is a group
// of classes that compete for the same units. A result is tied to an operand if it must overwrite that operand's
// register. A parallel copy is a set of moves that act as if all read their sources before any writes. A
// frequency says how often something runs for each call of the function, and costs are in that measure too.
package regalloc
