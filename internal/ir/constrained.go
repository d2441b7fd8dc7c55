package ir

// Constrain returns the Constrained instruction that computes the floating-point instruction in. It keeps the flag
// Signaling, and drops the others, which would let the back end round or raise differently.
func Constrain(in Inst) Inst {
	in.Op, in.Aux = Constrained, uint64(in.Op)
	in.Flags &= Signaling
	return in
}

// Unconstrained returns what a Constrained instruction computes. Its operands are the same.
func (in *Inst) Unconstrained() Inst {
	plain := *in
	plain.Op, plain.Aux = Op(in.Aux), 0
	return plain
}

// HasConstrainedForm reports whether LLVM has a constrained intrinsic for the instruction's operation.
func (in *Inst) HasConstrainedForm() bool {
	switch in.Op {
	case FAdd, FSub, FMul, FDiv, FRem, FMA, FMulAdd, Sqrt, FCmp, MinNum, MaxNum, Minimum, Maximum,
		Floor, Ceil, FTrunc, Round, RoundEven, Rint, FPTrunc, FPExt, FPToUI, FPToSI, UIToFP, SIToFP:
		return true
	case Math:
		fn := MathFunc(in.Sub)
		_, hasTwoResults := fn.Twin()
		return fn.IsSinOrCos() || fn.HasIntrinsic() && !hasTwoResults && fn != Exp10
	}
	return false
}
