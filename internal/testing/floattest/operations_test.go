package floattest

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// operation is a constrained intrinsic on scalar types.
type operation struct {
	name     string
	result   ir.Type
	operands []ir.Type
	metadata string // before that of the exceptions
	inputs   [][]number
	// expect gives the right outcome. If it is nil, a call of the C function named library does.
	expect  func(e environment, x []number) (number, flags)
	library string
}

const rounds = `metadata !"round.dynamic", `

// anyFlags stands for the outcome of a case that IEEE 754 or LLVM leaves open.
const anyFlags flags = 0x80

func singles(values []number) (inputs [][]number) {
	for _, x := range values {
		inputs = append(inputs, []number{x})
	}
	return inputs
}

func pairs(xs, ys []number) (inputs [][]number) {
	for _, x := range xs {
		for _, y := range ys {
			inputs = append(inputs, []number{x, y})
		}
	}
	return inputs
}

func triples(values []number) (inputs [][]number) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, pair := range pairs(values, values) {
		inputs = append(inputs, append(pair, values[random.IntN(len(values))]))
	}
	return inputs
}

// operations returns every constrained intrinsic, on every combination of the types.
func operations(floats []ir.Type) (all []operation) {
	for _, t := range floats {
		all = slices.Concat(all, arithmetic(t), extrema(t), comparisons(t), roundings(t), integerConversions(t))
		for _, to := range floats {
			op := operation{name: "fpext", result: to, operands: []ir.Type{t}, inputs: singles(conversionEdges(t))}
			op.expect = func(e environment, x []number) (number, flags) {
				return e.arithmetic(to, x, func(z *big.Float) { z.Set(x[0].Float) })
			}
			if to.Bits() < t.Bits() {
				op.name, op.metadata = "fptrunc", rounds
			}
			if to.Bits() != t.Bits() {
				all = append(all, op)
			}
		}
	}
	return slices.Concat(all, libraryCalls(ir.Float, "f"), libraryCalls(ir.Double, ""))
}

func arithmetic(t ir.Type) (all []operation) {
	values := edges(t)
	add := func(name string, inputs [][]number, expect func(e environment, x []number) (number, flags)) {
		all = append(all, operation{name, t, slices.Repeat([]ir.Type{t}, len(inputs[0])), rounds, inputs, expect, ""})
	}
	for _, name := range []string{"fadd", "fsub", "fmul"} {
		compute := map[string]func(z, x, y *big.Float) *big.Float{
			"fadd": (*big.Float).Add, "fsub": (*big.Float).Sub, "fmul": (*big.Float).Mul,
		}[name]
		add(name, pairs(values, values), func(e environment, x []number) (number, flags) {
			n, raised := e.arithmetic(t, x, func(z *big.Float) { compute(z, x[0].Float, x[1].Float) })
			if name != "fmul" && !n.isNaN() && n.Sign() == 0 {
				n = e.zeroSum(x[0].Signbit(), x[1].Signbit() != (name == "fsub"))
			}
			return n, raised
		})
	}
	add("fdiv", pairs(values, values), func(e environment, x []number) (number, flags) {
		n, raised := e.arithmetic(t, x, func(z *big.Float) { z.Quo(x[0].Float, x[1].Float) })
		if !n.isNaN() && x[1].Sign() == 0 && !x[0].IsInf() {
			raised = divideByZero
		}
		return n, raised
	})
	add("sqrt", singles(values), func(e environment, x []number) (number, flags) {
		// A root is exact, or far from every number of the type.
		return e.arithmetic(t, x, func(z *big.Float) {
			z.Set(new(big.Float).SetPrec(workingBits / 2).Set(exact().Sqrt(x[0].Float)))
		})
	})
	if t != ir.BFloat {
		add("fma", triples(values), func(e environment, x []number) (number, flags) { return e.fuse(t, x) })
	}
	small := []number{{Float: big.NewFloat(2)}, {Float: big.NewFloat(3)}, {signaling: true}}
	add("fmuladd", triples(small), func(e environment, x []number) (number, flags) { return e.fuse(t, x) })
	return all
}

// zeroSum returns the sum of two numbers with these signs, where it is exactly zero.
func (e environment) zeroSum(x, y bool) number {
	if x && y || x != y && e.mode == big.ToNegativeInf {
		return number{Float: exact().Neg(exact())}
	}
	return number{Float: exact()}
}

func (e environment) fuse(t ir.Type, x []number) (number, flags) {
	if x[2].isNaN() && !x[2].signaling {
		return number{}, anyFlags // 0 * inf may be invalid or not
	}
	var product *big.Float
	n, raised := e.arithmetic(t, x, func(z *big.Float) {
		product = exact().Mul(x[0].Float, x[1].Float)
		z.Add(product, x[2].Float)
	})
	if raised == 0 && !n.isNaN() && n.Sign() == 0 {
		n = e.zeroSum(product.Signbit(), x[2].Signbit())
	}
	return n, raised
}

func extrema(t ir.Type) (all []operation) {
	for _, name := range []string{"minnum", "maxnum", "minimum", "maximum"} {
		skipsNaN, greater := name[3:] == "num", name[:3] == "max"
		expect := func(_ environment, x []number) (number, flags) {
			raised, found := ofNaNs(x)
			switch {
			case found && skipsNaN && raised == 0 && x[0].isNaN():
				return x[1], 0
			case found && skipsNaN && raised == 0:
				return x[0], 0
			case found:
				return number{}, raised
			case skipsNaN && x[0].Sign() == 0 && x[1].Sign() == 0:
				return number{}, anyFlags
			}
			firstIsLess := x[0].Cmp(x[1].Float) < 0 || x[0].Cmp(x[1].Float) == 0 && x[0].Signbit()
			if firstIsLess == greater {
				return x[1], 0
			}
			return x[0], 0
		}
		all = append(all, operation{name, t, []ir.Type{t, t}, "", pairs(edges(t)[:8], edges(t)[:8]), expect, ""})
	}
	return all
}

func comparisons(t ir.Type) (all []operation) {
	values := append(edges(t)[:6], edges(t)[10], edges(t)[14], edges(t)[22])
	for _, name := range []string{"fcmp", "fcmps"} {
		for p := ir.FOEQ; p < ir.FTrue; p++ {
			expect := func(_ environment, x []number) (number, flags) {
				raised, found := ofNaNs(x)
				outcome := ir.IfUnordered
				if !found {
					outcome = [...]ir.Pred{ir.IfLess, ir.IfEqual, ir.IfGreater}[1+x[0].Cmp(x[1].Float)]
				} else if name == "fcmps" {
					raised = invalid
				}
				return number{Float: big.NewFloat(float64(min(p&outcome, 1)))}, raised
			}
			metadata := fmt.Sprintf(`metadata !"%s", `, p)
			all = append(all, operation{name, ir.I1, []ir.Type{t, t}, metadata, pairs(values, values), expect, ""})
		}
	}
	return all
}

func roundings(t ir.Type) (all []operation) {
	fixed := map[string]big.RoundingMode{
		"floor": big.ToNegativeInf, "ceil": big.ToPositiveInf, "trunc": big.ToZero, "round": big.ToNearestAway,
		"roundeven": big.ToNearestEven,
	}
	inputs := singles(conversionEdges(t))
	for _, name := range []string{"floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint"} {
		op := operation{name: name, result: t, operands: []ir.Type{t}, inputs: inputs}
		mode, isFixed := fixed[name]
		if !isFixed {
			op.metadata = rounds
		}
		op.expect = func(e environment, x []number) (number, flags) {
			if raised, found := ofNaNs(x); found || x[0].IsInf() {
				return number{Float: x[0].Float}, raised
			}
			if isFixed {
				e.mode = mode
			}
			whole := toMultiple(x[0].Float, 0, e.mode)
			if name == "rint" && whole.Cmp(x[0].Float) != 0 {
				return number{Float: whole}, inexact
			}
			return number{Float: whole}, 0
		}
		all = append(all, op)
	}
	return all
}

func integerConversions(t ir.Type) (all []operation) {
	inputs := singles(conversionEdges(t))
	add := func(name string, to ir.Type, metadata string, expect func(e environment, x []number) (number, flags)) {
		all = append(all, operation{name, to, []ir.Type{t}, metadata, inputs, expect, ""})
	}
	for _, integer := range []ir.Type{ir.I1, ir.I8, ir.I16, ir.I32, ir.Int(40), ir.I64, ir.I128, ir.Int(200)} {
		for _, sign := range []string{"s", "u"} {
			add("fpto"+sign+"i", integer, "", func(_ environment, x []number) (number, flags) {
				return toInteger(integer, sign == "s", x[0], big.ToZero)
			})
			fromInt := func(e environment, x []number) (number, flags) {
				if sign == "u" {
					return e.round(t, exact().SetInt(encode(integer, x[0])))
				}
				return e.round(t, x[0].Float)
			}
			integers := singles(edges(integer))
			all = append(all, operation{sign + "itofp", t, []ir.Type{integer}, rounds, integers, fromInt, ""})
		}
	}
	for i, integer := range []ir.Type{ir.I32, ir.I64} {
		prefix := "ll"[:i+1]
		add(prefix+"rint", integer, rounds, func(e environment, x []number) (number, flags) {
			return toInteger(integer, true, x[0], e.mode)
		})
		add(prefix+"round", integer, "", func(_ environment, x []number) (number, flags) {
			n, raised := toInteger(integer, true, x[0], big.ToNearestAway)
			return n, raised &^ inexact
		})
	}
	return all
}

func libraryCalls(t ir.Type, suffix string) (all []operation) {
	values := edges(t)
	for _, name := range []string{
		"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "exp2", "log", "log2", "log10",
	} {
		all = append(all, operation{name, t, []ir.Type{t}, rounds, singles(values), nil, name + suffix})
	}
	two, few := []ir.Type{t, t}, pairs(values[:10], values[:18])
	return append(all,
		operation{"pow", t, two, rounds, few, nil, "pow" + suffix},
		operation{"atan2", t, two, rounds, few, nil, "atan2" + suffix},
		operation{"frem", t, two, rounds, few, nil, "fmod" + suffix},
		operation{"ldexp", t, []ir.Type{t, ir.I32}, rounds, pairs(values, edges(ir.I32)[:12]), nil, "ldexp" + suffix})
}
