package gogen

import (
	"fmt"
	"slices"
	"strings"
)

func isNumber(of string) bool { return of == "T" || slices.Contains(numbers, of) }

func isInteger(of string) bool { return strings.Contains(of, "int") }

func (k *kernel) value(of string) string { return k.expression(of, pick(k, 0, 1, 1, 2, 3)) }

// convert takes a float to an integer whatever its range.
func convert(x operand, to string) string {
	if x.of == to {
		return x.text
	}
	return to + "(" + x.text + ")"
}

// leaf returns an operand that is not constant, so that no operation on it fails to compile.
func (k *kernel) leaf(of string) string {
	switch roll := k.Float64(); {
	case roll < 0.3 && len(k.visible) > 0:
		return convert(pick(k, k.visible...), of)
	case roll < 0.75:
		return convert(k.element(), of)
	case roll < 0.78:
		return "(*" + k.param("*"+of) + ")"
	case roll < 0.82:
		tables := []operand{{"table[uint8(i*7)]", "int32"}, {"digits[i&15]", "uint8"}, {"total", "int64"}}
		return convert(pick(k, tables...), of)
	case roll < 0.88 && k.form == method:
		fields := []operand{{"s.gain", "float32"}, {"s.stride", "uint8"}, {"len(s.cells)", "int"}}
		return convert(pick(k, fields...), of)
	case roll < 0.92:
		return convert(operand{"i", "int"}, of)
	}
	return k.param(of)
}

func (k *kernel) expression(of string, depth int) string {
	if depth <= 0 || k.chance(0.15) {
		return k.leaf(of)
	}
	if other := k.numberType(); other != of && k.chance(0.3) {
		return convert(operand{k.expression(other, depth-1), other}, of)
	}
	a, b := k.expression(of, depth-1), fmt.Sprint(pick(k, 1, 2, 3, 7, 16, 100))
	if k.chance(0.65) {
		b = k.expression(of, depth-1)
	}
	switch roll := k.Float64(); {
	case roll < 0.1:
		return fmt.Sprintf("choose(%s, %s, %s)", k.condition(depth-1), a, b)
	case roll < 0.25:
		return fmt.Sprintf("%s(%s, %s)", pick(k, "min", "max"), a, b)
	case isInteger(of):
		return k.integerOperation(of, a, b)
	case roll < 0.8 || of == "T": // the conversion keeps Go from fusing, on arm64, in the plain function
		return fmt.Sprintf("%s(%s %s %s)", of, a, pick(k, "+", "-", "*", "*", "/"), b)
	}
	name := pick(k, "Abs", "Ceil", "Floor", "Round", "RoundToEven", "Sqrt", "Trunc")
	return fmt.Sprintf("%s(math.%s(float64(%s)))", of, name, a)
}

func (k *kernel) integerOperation(of, a, b string) string {
	switch roll := k.Float64(); {
	case roll < 0.65:
		return fmt.Sprintf("(%s %s %s)", a, pick(k, "+", "+", "-", "*", "&", "|", "^", "&^"), b)
	case roll < 0.8:
		return fmt.Sprintf("(%s %s %s)", a, pick(k, "<<", ">>"), pick(k, "3", "7", b, "("+b+"&15)"))
	case roll < 0.9:
		return fmt.Sprintf("(%s %s %s)", a, pick(k, "/", "%"), pick(k, b, "("+b+"|1)"))
	}
	name := pick(k, "OnesCount", "LeadingZeros", "TrailingZeros", "ReverseBytes")
	return fmt.Sprintf("%s(bits.%s32(uint32(%s)))", of, name, a)
}

func (k *kernel) condition(depth int) string {
	switch of := k.numberType(); {
	case depth > 0 && k.chance(0.2):
		return fmt.Sprintf("(%s %s %s)", k.condition(depth-1), pick(k, "&&", "||"), k.condition(depth-1))
	case k.chance(0.15):
		return pick(k, "(i&1 == 0)", "(i > 0)", k.param("bool"))
	default:
		relation := pick(k, "<", "<=", ">", ">=", "==", "!=")
		return fmt.Sprintf("(%s %s %s)", k.expression(of, depth), relation, pick(k, "50", k.leaf(of)))
	}
}
