package mach

// FloatEnvironment says how a target's instructions mind the rounding mode and the exception flags, which
// constrained operations depend on. Each scalar instruction that it selects must behave as IEEE 754 says.
type FloatEnvironment struct {
	// Exists says that a program can change the rounding mode and read the flags.
	Exists bool
	// InVectors says that instructions on whole vector registers mind it too.
	InVectors bool
	// ConvertsHalvesInLanes says that a conversion of a scalar half also converts its register's other lanes.
	ConvertsHalvesInLanes bool
	// RintSignals says that the instruction for ir.Rint raises inexact, as rint does and nearbyint does not.
	RintSignals bool
	// TinyAfterRounding says that a result which rounds up to the least normal number may escape underflow.
	TinyAfterRounding bool
}
