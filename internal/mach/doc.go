// Package mach is the machine IR, and the interface that a target implements.
//
// Selection produces a Func in SSA form over virtual registers. The allocator fills in each Operand.Reg and
// removes the phis. The target's Finish then lays out the frame, and what is left encodes one to one.
//
// Condition flags are not allocated. A target emits the instruction that sets them and those that read them
// in one run, and nothing that the allocator may put in between (a move, spill, reload or rematerialized
// constant) changes them. They are never live from one block to the next.
package mach
