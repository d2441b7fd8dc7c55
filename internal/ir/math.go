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
	LRint  // an integer result
	LRound // an integer result
	Pow
	Atan2
	PowI  // an integer second operand
	Ldexp // an integer second operand
	NumMathFuncs
)

var mathNames = [NumMathFuncs]string{
	"sin", "cos", "sinpi", "cospi", "modf", "modf", "frexp", "frexp", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh",
	"exp", "exp2", "exp10", "log", "log2", "log10", "lrint", "lround", "pow", "atan2", "powi", "ldexp",
}

// String returns the name of the function on doubles.
func (fn MathFunc) String() string { return mathNames[fn] }

// Arity returns the number of operands.
func (fn MathFunc) Arity() int {
	if fn >= Pow {
		return 2
	}
	return 1
}

// Twin returns the function that one library call computes along with fn, if there is one.
func (fn MathFunc) Twin() (MathFunc, bool) { return fn ^ 1, fn <= FrexpExponent }
