package ir

// MathFunc is a function of the C math library, without its effect on errno.
type MathFunc uint8

// The functions. Those of LLVM's intrinsics with two results are listed once for each result.
const (
	Sin MathFunc = iota
	Cos
	SinPi
	CosPi
	ModfFraction
	ModfWhole
	FrexpFraction
	FrexpExponent // an integer result
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Exp
	Exp2
	Exp10
	Log
	Log2f // the logarithm to base 2
	Log10
	Log1p
	Erf
	LRint  // an integer result
	LRound // an integer result
	Pow
	Atan2
	PowI  // an integer second operand
	Ldexp // an integer second operand
	NumMathFuncs
)

var mathNames = [NumMathFuncs]string{
	"sin", "cos", "sinpi", "cospi", "modf", "modf", "frexp", "frexp", "tan", "asin", "acos", "atan", "sinh", "cosh",
	"tanh", "exp", "exp2", "exp10", "log", "log2", "log10", "log1p", "erf", "lrint", "lround", "pow", "atan2", "powi",
	"ldexp",
}

// String returns the name of the function on doubles.
func (fn MathFunc) String() string { return mathNames[fn] }

// Arity returns the number of operands.
func (fn MathFunc) Arity() int {
	if fn == Pow || fn == Atan2 || fn == PowI || fn == Ldexp {
		return 2
	}
	return 1
}

// HasIntrinsic reports whether LLVM has an intrinsic for fn. In its text, the others are calls of the C library.
func (fn MathFunc) HasIntrinsic() bool { return fn != Log1p && fn != Erf }

// IsSinOrCos reports whether fn is Sin or Cos.
func (fn MathFunc) IsSinOrCos() bool { return fn == Sin || fn == Cos }

// SplitsNumber reports whether fn is a result of modf or frexp.
func (fn MathFunc) SplitsNumber() bool {
	first := fn.Pair()[0]
	return first == ModfFraction || first == FrexpFraction
}

// Pair returns, in order, the two results of the library call that computes fn along with another function.
// If there is no such call, both are fn.
func (fn MathFunc) Pair() [2]MathFunc {
	switch fn {
	case Sin, Cos:
		return [2]MathFunc{Sin, Cos}
	case SinPi, CosPi:
		return [2]MathFunc{SinPi, CosPi}
	case ModfFraction, ModfWhole:
		return [2]MathFunc{ModfFraction, ModfWhole}
	case FrexpFraction, FrexpExponent:
		return [2]MathFunc{FrexpFraction, FrexpExponent}
	}
	return [2]MathFunc{fn, fn}
}

// IndexInPair returns which of the two results of its Pair fn is.
func (fn MathFunc) IndexInPair() int {
	if fn == fn.Pair()[0] {
		return 0
	}
	return 1
}

// Twin returns the other function of fn's Pair, if there is one.
func (fn MathFunc) Twin() (MathFunc, bool) {
	other := fn.Pair()[1-fn.IndexInPair()]
	return other, other != fn
}
