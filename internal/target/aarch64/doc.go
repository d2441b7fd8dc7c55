// Package aarch64 is the AArch64 target, with NEON and SVE.
//
// The rows (*_table.go) are lines of assembly with named fields (field.go); see package fixed. Fixed vectors are
// selected and lowered by package neon, and scalable ones in sve*.go.
//
// Intrinsics (intrinsic*.go) and inline assembly (asm_*.go) look a mnemonic up among the forms of all rows (form.go).
// The first go by the types of their values, and the second by the text of its operands.
//
// An integer of fewer than 32 bits has unknown upper bits. A scalable vector of n lanes has containers of 128/n
// bits, and a narrower lane lies in the low bits of its container. An instruction on such lanes runs at their own
// size, under a predicate that has one bit for each container, which is also all that a mask ever has set.
//
// x16 and x17 belong to Finish, which expands pseudo-instructions and reaches distant slots with them.
package aarch64
