package simplify

import "github.com/weft/weft/internal/ir"

func binaryIdentity(f *ir.Func, v, x, y ir.Value) ir.Value {
	op, t := f.Op(v), f.Type(v)
	if op.Commutes() && isNumber(f, x) {
		x, y = y, x
	}
	switch {
	case f.Op(y) == ir.Undef && leavesFree(op, 1):
		return y
	case f.Op(y) == ir.Const || f.Op(y) == ir.WideConst:
		if same := withConstant(f, v, x, y); same != ir.None {
			return same
		}
	case x == y:
		switch op {
		case ir.Sub, ir.Xor, ir.URem, ir.SRem, ir.SSubSat, ir.USubSat, ir.SAbsDiff, ir.UAbsDiff:
			return f.Zero(t)
		case ir.And, ir.Or, ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.SAvg, ir.UAvg:
			return x
		}
	case (op.IsDivision() || op.IsShift()) && f.IsZero(x):
		return x
	}
	if same := undoes(f, op, x, y); same != ir.None || !op.Commutes() {
		return same
	}
	return undoes(f, op, y, x)
}

// withConstant folds an operation whose second operand is neutral or decides the result.
func withConstant(f *ir.Func, v, x, c ir.Value) ir.Value {
	op, t := f.Op(v), f.Type(v)
	switch {
	case f.IsZero(c):
		switch op {
		case ir.Add, ir.Sub, ir.Or, ir.Xor, ir.Shl, ir.LShr, ir.AShr, ir.UMax, ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat,
			ir.SShlSat, ir.UShlSat, ir.UAbsDiff:
			return x
		case ir.Mul, ir.And, ir.UMin, ir.SMulHi, ir.UMulHi:
			return c
		}
	case (op == ir.And || op == ir.UMin) && f.IsOnes(c):
		return x
	case (op == ir.Or || op == ir.UMax || op == ir.UAddSat) && f.IsOnes(c):
		return c
	case f.IsUint(c, 1):
		switch op {
		case ir.Mul, ir.UDiv, ir.SDiv:
			return x
		case ir.URem, ir.SRem, ir.UMulHi:
			return f.Zero(t)
		}
	case op == ir.And && f.Op(x) == ir.ZExt && f.Op(c) == ir.Const:
		if low := ir.LowBits(f.Type(f.Arg(x, 0)).ElemBits()); f.At(c).Aux&low == low {
			return x
		}
	}
	return ir.None
}

// undoes folds op(x, y), where x is an operation on y that op reverses or absorbs.
func undoes(f *ir.Func, op ir.Op, x, y ir.Value) ir.Value {
	inner := f.At(x)
	if !inner.Op.IsIntArithmetic() || inner.Op.Arity() != 2 {
		return ir.None
	}
	other, second := operand(f, x, 0), operand(f, x, 1)
	if other == y && inner.Op.Commutes() {
		other, second = second, other
	}
	if second != y {
		return ir.None
	}
	type pair struct{ outer, inner ir.Op }
	switch (pair{op, inner.Op}) {
	case pair{ir.Sub, ir.Add}, pair{ir.Add, ir.Sub}, pair{ir.Xor, ir.Xor}:
		return other
	case pair{ir.And, ir.And}, pair{ir.Or, ir.Or}, pair{ir.SMin, ir.SMin}, pair{ir.SMax, ir.SMax}, pair{ir.UMin, ir.UMin},
		pair{ir.UMax, ir.UMax}, pair{ir.URem, ir.URem}, pair{ir.SRem, ir.SRem}:
		return x
	case pair{ir.And, ir.Or}, pair{ir.Or, ir.And}, pair{ir.SMin, ir.SMax}, pair{ir.SMax, ir.SMin}, pair{ir.UMin, ir.UMax},
		pair{ir.UMax, ir.UMin}:
		return y
	case pair{ir.LShr, ir.Shl}, pair{ir.UDiv, ir.Mul}:
		return ifFlagged(inner, ir.NUW, other)
	case pair{ir.AShr, ir.Shl}, pair{ir.SDiv, ir.Mul}:
		return ifFlagged(inner, ir.NSW, other)
	case pair{ir.Shl, ir.LShr}, pair{ir.Shl, ir.AShr}, pair{ir.Mul, ir.UDiv}, pair{ir.Mul, ir.SDiv}:
		return ifFlagged(inner, ir.Exact, other)
	}
	return ir.None
}

func ifFlagged(in *ir.Inst, flag ir.Flags, v ir.Value) ir.Value {
	if !in.Has(flag) {
		return ir.None
	}
	return v
}

func bitIdentity(f *ir.Func, v ir.Value, args []ir.Value) ir.Value {
	switch op, x := f.Op(v), args[0]; op {
	case ir.Abs:
		if f.Op(x) == ir.ZExt {
			return x
		}
	case ir.BSwap, ir.BitReverse:
		if f.Op(x) == op {
			return operand(f, x, 0)
		}
	case ir.FShl, ir.FShr:
		if n, ok := f.Uint(args[2]); ok && n%uint64(f.Type(v).ElemBits()) == 0 {
			if op == ir.FShl {
				return args[0]
			}
			return args[1]
		}
	}
	return ir.None
}

func choiceIdentity(f *ir.Func, v ir.Value, args []ir.Value) ir.Value {
	switch in := f.At(v); in.Op {
	case ir.ICmp:
		if isNumber(f, args[0]) {
			return compareIdentity(f, in.Type, in.Pred().Swapped(), args[1], args[0])
		}
		return compareIdentity(f, in.Type, in.Pred(), args[0], args[1])
	case ir.FCmp:
		if p := in.Pred(); p == ir.FTrue || p == ir.FFalse || in.Has(ir.NoNaNs) && (p == ir.FORD || p == ir.FUNO) {
			return truth(f, in.Type, p&ir.IfEqual != 0)
		}
	case ir.Select:
		return selectIdentity(f, args[0], args[1], args[2])
	case ir.Freeze:
		if op := f.Op(args[0]); op == ir.Freeze || op == ir.Symbol || op == ir.Alloca {
			return args[0]
		}
	case ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow, ir.SMulOverflow, ir.UMulOverflow:
		if f.IsZero(args[1]) || in.Op.Commutes() && f.IsZero(args[0]) {
			return f.Zero(in.Type)
		}
	}
	return ir.None
}

func compareIdentity(f *ir.Func, t ir.Type, p ir.Pred, x, y ir.Value) ir.Value {
	if x == y {
		return truth(f, t, p&ir.IfEqual != 0)
	}
	c := f.At(y)
	if c.Op != ir.Const {
		return ir.None
	}
	// Flipping the sign bit makes a signed order an unsigned one.
	possible, rank, width := ir.IfLess|ir.IfEqual|ir.IfGreater, c.Aux, c.Type.ElemBits()
	if p.IsSigned() {
		rank ^= 1 << (width - 1)
	}
	switch {
	case rank == 0 && !p.IsSigned() && isNonNull(f, x):
		possible = ir.IfGreater
	case rank == 0:
		possible &^= ir.IfLess
	case rank == ir.LowBits(width):
		possible &^= ir.IfGreater
	case !p.IsSigned() && width <= 64 && rank > largest(f, x):
		possible = ir.IfLess
	}
	if p&possible == 0 || p&possible == possible {
		return truth(f, t, p&possible != 0)
	}
	if p.IsEquality() && (p == ir.NE) == (c.Aux == 0) {
		if t.IsBool() && f.Op(x) == ir.ZExt && c.Aux <= 1 || t.IsBool() && f.Op(x) == ir.SExt && c.Aux == 0 {
			return ofType(f, operand(f, x, 0), t)
		} else if width == 1 {
			return ofType(f, x, t)
		}
	}
	return ir.None
}

// largest returns a bound on an unsigned value, from the last operation that made it, such as an index into a table.
func largest(f *ir.Func, x ir.Value) uint64 {
	all := ir.LowBits(f.Type(x).ElemBits())
	switch op := f.Op(x); op {
	case ir.ZExt:
		return largest(f, operand(f, x, 0))
	case ir.And, ir.LShr, ir.URem:
		switch n, ok := f.Uint(operand(f, x, 1)); {
		case !ok:
		case op == ir.And:
			return n
		case op == ir.LShr:
			return all >> n
		case n > 0:
			return n - 1
		}
	}
	return all
}

// isNonNull reports whether v is the address of an object. Outside address space 0, that may be zero.
func isNonNull(f *ir.Func, v ir.Value) bool {
	if t := f.Type(v); !t.IsPtr() || t.AddrSpace() != 0 {
		return false
	}
	g := f.GlobalOf(v)
	return f.Op(v) == ir.Alloca || g != nil && g.Linkage != ir.ExternWeak
}

func selectIdentity(f *ir.Func, cond, then, otherwise ir.Value) ir.Value {
	switch {
	case then == otherwise || f.IsOnes(cond) || f.Op(otherwise) == ir.Undef && f.Op(then).IsConst():
		return then
	case f.IsZero(cond) || f.Op(cond) == ir.Undef || f.Op(then) == ir.Undef && f.Op(otherwise).IsConst():
		return otherwise
	case f.Type(cond) == f.Type(then) && (f.IsOnes(then) || then == cond) && (f.IsZero(otherwise) || otherwise == cond):
		return cond
	case f.Op(then) == ir.MaskedLoad && operand(f, then, 1) == cond && operand(f, then, 2) == otherwise:
		return then
	case f.Op(cond) == ir.ICmp && f.At(cond).Pred().IsEquality() && f.Type(then).IsInt():
		x, y := operand(f, cond, 0), operand(f, cond, 1)
		if x != then || y != otherwise {
			x, y = y, x
		}
		if x == then && y == otherwise && f.At(cond).Pred() == ir.EQ {
			return otherwise
		} else if x == then && y == otherwise {
			return then
		}
	}
	return ir.None
}

func castIdentity(f *ir.Func, v, x ir.Value) ir.Value {
	op, t, inner := f.Op(v), f.Type(v), f.At(x)
	if op == ir.Bitcast && inner.Type == t {
		return x
	} else if op == ir.Bitcast && isNumber(f, x) {
		return foldBitcast(f, t, x)
	}
	undone := false
	switch op {
	case ir.Trunc:
		undone = inner.Op == ir.ZExt || inner.Op == ir.SExt || inner.Op == ir.Pair
	case ir.ZExt:
		undone = inner.Op == ir.Trunc && inner.Has(ir.NUW)
	case ir.SExt:
		undone = inner.Op == ir.Trunc && inner.Has(ir.NSW)
	case ir.TruncSSat:
		undone = inner.Op == ir.SExt
	case ir.TruncUSat, ir.TruncSUSat:
		undone = inner.Op == ir.ZExt
	case ir.FPTrunc:
		undone = inner.Op == ir.FPExt && !isStrict(f)
	case ir.PtrToInt:
		undone = inner.Op == ir.IntToPtr && inner.Type.ElemBits() >= t.ElemBits()
	case ir.Bitcast:
		undone = inner.Op == ir.Bitcast
	}
	if !undone {
		return ir.None
	}
	return ofType(f, operand(f, x, 0), t)
}
