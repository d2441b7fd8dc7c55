// Package x86 is the x86-64 target, from SSE2 to AVX-512.
//
// Each instruction is one row (scalar_table.go, vector_table.go), which the encoder, the printer and the
// selector all read. Vector length, mask and broadcast are fields of an instruction, and the encoder picks
// the legacy, VEX or EVEX form from them and from the target's features.
//
// Narrow integers and short vectors live in the low part of a register whose other bits are unknown. That goes
// for an i1 too. AVX-512 is used only where F, BW, DQ and VL are all present; masks are then in
// k1 to k7.
//
// Vector operations that are no single row are rewritten, before selection, into IR of simpler operations
// and of Machine operations, each of which is one row.
package x86
