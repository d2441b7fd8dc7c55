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
//
// The files follow the steps that an instruction takes:
//
//	idiom.go                  patterns that are found before vectors are split
//	lower*.go, shuffle*.go    vector operations, rewritten until each is one row
//	scalar.go, vector.go      which operations are one row, or a few
//	arithmetic.go, shift.go, condition.go, address.go, access.go, x87.go, abi.go, protection.go
//	                          selection of scalar work
//	vector_*.go, lanes.go     selection of vector work
//	intrinsic*.go             the CPU's own intrinsics: their table, their rules and their selection
//	asm_*.go                  inline assembly: constraints, and an assembler that reads the rows
//	move.go                   what the register allocator adds or changes
//	frame.go, peephole.go, upper_halves.go
//	                          the frame, and what is decided once registers are known
//	encode.go, format.go      bytes and text
//	model*.go                 cycles
package x86
