package ir

import "slices"

// String returns the name of the LLVM instruction or intrinsic, where there is one.
func (op Op) String() string { return ops[op].name }

// Arity returns the number of operands, or Variadic.
func (op Op) Arity() int { return int(ops[op].arity) }

// Family returns the group that op is in.
func (op Op) Family() Family { return ops[op].family }

// IsOneOf reports whether op is in a list. It serves sets that only one place needs.
func (op Op) IsOneOf(list ...Op) bool { return slices.Contains(list, op) }

func (op Op) has(t traits) bool { return ops[op].traits&t != 0 }

// Floats reports whether values of this operation stand in no block.
func (op Op) Floats() bool { return op.Family() == Leaves }

// IsIntArithmetic reports whether op computes integers, lane by lane, from integers of the same type.
func (op Op) IsIntArithmetic() bool { return op.Family() == IntArithmetic }

// IsFloatArithmetic reports whether op computes on floating-point numbers lane by lane, as FAdd and Math do.
func (op Op) IsFloatArithmetic() bool { return op.Family() == FloatArithmetic }

// IsCast reports whether op converts its one operand to another type.
func (op Op) IsCast() bool { return op.Family() == Casts }

// IsCrossLane reports whether op moves, combines or counts the lanes of vectors.
func (op Op) IsCrossLane() bool { return op.Family() == CrossLane }

// IsAccess reports whether op accesses memory at its first operand.
func (op Op) IsAccess() bool { return op.Family() == Accesses }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op.Family() == Terminators }

// IsConst reports whether op makes a constant: a number, an undefined value or a symbol's address.
func (op Op) IsConst() bool { return op.has(constant) }

// IsLanewise reports whether each lane of the result depends on that lane of the operands alone.
func (op Op) IsLanewise() bool { return op.has(lanewise) }

// Commutes reports whether the first two operands may trade places.
func (op Op) Commutes() bool { return op.has(commutes) }

// IsBinaryOperator reports whether op is one of LLVM's binary instructions, such as add, xor or frem.
func (op Op) IsBinaryOperator() bool { return op.has(operator) }

// IsDivision reports whether op is an integer division or remainder.
func (op Op) IsDivision() bool { return op.has(divides) }

// IsShift reports whether op is Shl, LShr or AShr.
func (op Op) IsShift() bool { return op.has(shifts) }

// IsLogic reports whether op is And, Or or Xor.
func (op Op) IsLogic() bool { return op.has(logic) }

// IsIntMinMax reports whether op is the minimum or the maximum of two integers.
func (op Op) IsIntMinMax() bool { return op.has(extremum) && op.IsIntArithmetic() }

// IsFloatMinMax reports whether op is a minimum or a maximum of two floating-point numbers.
func (op Op) IsFloatMinMax() bool { return op.has(extremum) && op.IsFloatArithmetic() }

// Saturates reports whether op clamps the exact result on integers to the range of the result's type.
func (op Op) Saturates() bool { return op.has(saturates) }

// IsOverflowTest reports whether op tells if an addition, a subtraction or a multiplication overflows.
func (op Op) IsOverflowTest() bool { return op.has(overflows) }

// IsRounding reports whether op rounds a floating-point number to a whole one of the same type.
func (op Op) IsRounding() bool { return op.has(rounds) }

// IsIntResize reports whether op is Trunc, ZExt or SExt.
func (op Op) IsIntResize() bool { return op.has(resizes) }

// IsFloatConversion reports whether op converts a number to or from floating point, without saturation.
func (op Op) IsFloatConversion() bool { return op.has(convertsFloat) }

// IsLoadOrStore reports whether op loads or stores one value: plain, masked, packed or scattered.
func (op Op) IsLoadOrStore() bool { return op.has(loadsOrStores) }

// Quotient returns the division whose remainder op is, or Invalid.
func (op Op) Quotient() Op {
	switch op {
	case URem:
		return UDiv
	case SRem:
		return SDiv
	}
	return Invalid
}

// unsignedOf maps each operation that reads integers as signed to the one that reads them as unsigned.
var unsignedOf = [NumOps]Op{
	SDiv: UDiv, SRem: URem, AShr: LShr, SMin: UMin, SMax: UMax, SAddSat: UAddSat, SSubSat: USubSat, SShlSat: UShlSat,
	SMulHi: UMulHi, SAvg: UAvg, SAbsDiff: UAbsDiff, SCmp: UCmp, SAddOverflow: UAddOverflow, SSubOverflow: USubOverflow,
	SMulOverflow: UMulOverflow, SExt: ZExt, TruncSSat: TruncUSat, SIToFP: UIToFP,
}

// Unsigned returns the operation that does on unsigned integers what op does on signed ones, or else op itself.
func (op Op) Unsigned() Op {
	if unsigned := unsignedOf[op]; unsigned != Invalid {
		return unsigned
	}
	return op
}

// Extension returns the cast that widens an operand of op and keeps its value: SExt if op has an unsigned
// counterpart, and otherwise ZExt.
func (op Op) Extension() Op {
	if unsignedOf[op] != Invalid {
		return SExt
	}
	return ZExt
}

// traits adds what the instruction's flags say to what its operation does.
func (in *Inst) traits() traits {
	t := ops[in.Op].traits
	if in.Flags&(Volatile|ReadsMemory|WritesMemory|KnownEffects) == 0 {
		return t
	}
	if in.Flags&KnownEffects != 0 {
		t &^= reads | writes
	}
	if in.Flags&(Volatile|ReadsMemory) != 0 {
		t |= reads | traps
	}
	if in.Flags&(Volatile|WritesMemory) != 0 {
		t |= writes
	}
	return t
}

// Reads reports whether the instruction may read memory.
func (in *Inst) Reads() bool { return in.traits()&reads != 0 }

// Writes reports whether the instruction may write memory, or has an effect that orders it like a write.
func (in *Inst) Writes() bool { return in.traits()&writes != 0 }

// HasEffect reports whether the instruction must stay even if its value is unused.
func (in *Inst) HasEffect() bool { return in.traits()&(writes|ends) != 0 }

// IsPure reports whether the value depends on the operands alone, so that it may merge with an equal
// instruction that dominates it. It may still trap.
func (in *Inst) IsPure() bool { return in.traits()&(reads|writes|pinned) == 0 }

// IsSpeculable reports whether the instruction may run anywhere that its operands are defined.
func (in *Inst) IsSpeculable() bool { return in.traits()&(reads|writes|pinned|traps) == 0 }
