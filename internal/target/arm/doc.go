// Package arm is the ARMv7 target: A32 code with VFPv3 and NEON, in the hard-float ABI.
//
// The rows (*_table.go) are lines of assembly with named fields (field.go); see package fixed. Vectors are matched
// and lowered by package neon.
//
// A unit of the float bank is 32 bits, so a D register is two and a Q register four. Only the first 32 units have
// names of their own, and so an operand whose single floats are touched is limited to a low class.
//
// An integer of fewer than 32 bits has unknown upper bits. r12 belongs to Finish, which expands pseudo-instructions
// and reaches distant slots with it.
package arm
