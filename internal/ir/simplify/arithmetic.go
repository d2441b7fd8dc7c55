package simplify

import "github.com/weft/weft/internal/ir"

// binaryIdentity folds an operation on two integers.
func binaryIdentity(f *ir.Func, v, x, y ir.Value) ir.Value {
	op := f.Op(v)
	if op.Commutes() && isNumber(f, x) {
		x, y = y, x
	}
	same := ir.None
	switch {
	case f.Op(y) == ir.Undef && passesOnUndef(op, 1): // x + undef => undef
		return y
	case f.Op(y) == ir.Const || f.Op(y) == ir.WideConst:
		same = withConstant(f, v, x, y)
	case x == y:
		same = withItself(f, op, x)
	case (op.IsDivision() || op.IsShift()) && f.IsZero(x):
		// 0 / y => 0, and 0 << y => 0. A divisor of zero, or too long a shift, leaves the result undefined.
		return x
	}
	if same == ir.None {
		same = cancel(f, op, x, y)
	}
	if same == ir.None && op.Commutes() {
		same = cancel(f, op, y, x)
	}
	return same
}

// withItself folds op(x, x).
func withItself(f *ir.Func, op ir.Op, x ir.Value) ir.Value {
	switch op {
	case ir.Sub, ir.Xor, ir.URem, ir.SRem, ir.SSubSat, ir.USubSat, ir.SAbsDiff, ir.UAbsDiff: // x - x => 0
		return f.Zero(f.Type(x))
	case ir.And, ir.Or, ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.SAvg, ir.UAvg: // x & x => x
		return x
	}
	return ir.None
}

// withConstant folds an operation whose second operand is neutral or decides the result.
func withConstant(f *ir.Func, v, x, c ir.Value) ir.Value {
	switch op := f.Op(v); {
	case f.IsZero(c):
		switch op {
		case ir.Add, ir.Sub, ir.Or, ir.Xor, ir.Shl, ir.LShr, ir.AShr, ir.UMax, ir.UAbsDiff,
			ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat, ir.SShlSat, ir.UShlSat: // x + 0 => x
			return x
		case ir.Mul, ir.And, ir.UMin, ir.SMulHi, ir.UMulHi: // x * 0 => 0
			return c
		}
	case (op == ir.And || op == ir.UMin) && f.IsOnes(c): // x & -1 => x
		return x
	case (op == ir.Or || op == ir.UMax || op == ir.UAddSat) && f.IsOnes(c): // x | -1 => -1
		return c
	case f.IsUint(c, 1):
		switch op {
		case ir.Mul, ir.UDiv, ir.SDiv: // x * 1 => x
			return x
		case ir.URem, ir.SRem, ir.UMulHi: // x % 1 => 0
			return f.Zero(f.Type(v))
		}
	case op == ir.And && f.Op(x) == ir.ZExt && f.Op(c) == ir.Const:
		// (zext y) & c => zext y, if c keeps every bit of y
		if kept := ir.LowBits(f.Type(f.Arg(x, 0)).ElemBits()); f.At(c).Aux&kept == kept {
			return x
		}
	case op == ir.And && f.Op(x) == ir.Trunc && f.Op(c) == ir.Const:
		// (trunc (y & 7)) & 7 => trunc (y & 7)
		if kept := f.At(c).Aux; ir.IsPow2(kept+1) && upperBound(f, x) <= kept {
			return x
		}
	}
	return ir.None
}

// cancel folds op(x, y), where x is an operation on z and y that op reverses, repeats or absorbs.
func cancel(f *ir.Func, op ir.Op, x, y ir.Value) ir.Value {
	inner := f.At(x)
	if !inner.Op.IsIntArithmetic() || inner.Op.Arity() != 2 {
		return ir.None
	}
	z, second := operand(f, x, 0), operand(f, x, 1)
	if z == y && inner.Op.Commutes() {
		z, second = second, z
	}
	if second != y {
		return ir.None
	}
	type pair struct{ outer, inner ir.Op }
	switch (pair{op, inner.Op}) {
	// (z + y) - y => z. Arithmetic wraps, so this needs no flag.
	case pair{ir.Sub, ir.Add}, pair{ir.Add, ir.Sub}, pair{ir.Xor, ir.Xor}:
		return z

	// (z & y) & y => z & y
	case pair{ir.And, ir.And}, pair{ir.Or, ir.Or}, pair{ir.URem, ir.URem}, pair{ir.SRem, ir.SRem},
		pair{ir.SMin, ir.SMin}, pair{ir.SMax, ir.SMax}, pair{ir.UMin, ir.UMin}, pair{ir.UMax, ir.UMax}:
		return x

	// (z | y) & y => y
	case pair{ir.And, ir.Or}, pair{ir.Or, ir.And},
		pair{ir.SMin, ir.SMax}, pair{ir.SMax, ir.SMin}, pair{ir.UMin, ir.UMax}, pair{ir.UMax, ir.UMin}:
		return y

	// (z * y) / y => z, if a flag says that the product lost no high bits, as the division reads them
	case pair{ir.LShr, ir.Shl}, pair{ir.UDiv, ir.Mul}:
		return ifFlagged(inner, ir.NUW, z)
	case pair{ir.AShr, ir.Shl}, pair{ir.SDiv, ir.Mul}:
		return ifFlagged(inner, ir.NSW, z)

	// (z / y) * y => z, if a flag says that there was no remainder
	case pair{ir.Shl, ir.LShr}, pair{ir.Shl, ir.AShr}, pair{ir.Mul, ir.UDiv}, pair{ir.Mul, ir.SDiv}:
		return ifFlagged(inner, ir.Exact, z)
	}
	return ir.None
}

func ifFlagged(in *ir.Inst, flag ir.Flags, v ir.Value) ir.Value {
	if !in.Has(flag) {
		return ir.None
	}
	return v
}

// bitIdentity folds an operation on one integer, or on three.
func bitIdentity(f *ir.Func, v ir.Value, args []ir.Value) ir.Value {
	switch op, x := f.Op(v), args[0]; op {
	case ir.Abs: // abs(zext y) => zext y, whose sign bit is clear
		if f.Op(x) == ir.ZExt {
			return x
		}
	case ir.BSwap, ir.BitReverse: // bswap(bswap y) => y
		if f.Op(x) == op {
			return operand(f, x, 0)
		}
	case ir.FShl, ir.FShr: // fshl(x, y, 0) => x, and fshr(x, y, 0) => y. The amount counts modulo the width.
		amount, ok := f.Uint(args[2])
		if !ok || amount%uint64(f.Type(v).ElemBits()) != 0 {
			return ir.None
		}
		if op == ir.FShl {
			return x
		}
		return args[1]
	}
	return ir.None
}
