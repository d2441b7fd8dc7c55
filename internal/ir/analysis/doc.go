// Package analysis answers questions about a function without changing it: block order, dominators, loops,
// frequencies, known bits and aliasing.
//
// Each analysis is a struct whose Compute reuses its memory and takes near-linear time without recursion. Compute does
// all of the looking: nothing is left for a later query, which might find the function half rebuilt.
//
// # What keeps an answer true
//
//	CFG, Loops, Frequencies  until an edge or a block is added or removed, which ir.Func.Edition counts
//	one Loop                 until its own blocks, back edges or way in change; work on a loop beside it is harmless
//	Aliases                  until a local object is stored, passed or made an integer anew
//	known bits, Location     they are computed from the instructions at each call, and never kept
//
// No analysis is updated in place. Whoever keeps one across a change calls its Check under -verify-each, which computes
// it anew and panics if the two differ (check.go).
package analysis
