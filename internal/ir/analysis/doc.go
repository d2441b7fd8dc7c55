// Package analysis answers questions about a function without changing it: block order, dominators, loops,
// frequencies, known bits and aliasing.
//
// Each analysis is a struct whose Compute reuses its memory and takes near-linear time without recursion.
// Its answers hold until the function's edges change. A block that was added since counts as unreachable.
package analysis
