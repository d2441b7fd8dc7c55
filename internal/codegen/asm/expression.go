package asm

import (
	"strconv"
	"strings"

	"github.com/weft/weft/internal/mach"
)

// Value is what an expression comes to: Number, plus the address of Symbol, less that of Base.
type Value struct {
	Number       int64
	Symbol, Base mach.Ref
	// Variant is the word after the symbol's @, in upper case.
	Variant string
}

// IsNumber reports whether the value is known.
func (v Value) IsNumber() bool { return v.Symbol.Kind == mach.NoRef && v.Base.Kind == mach.NoRef }

// levels has the binary operators, from those that bind least. A longer one comes before its prefix.
var levels = [...][]string{
	{"||"}, {"&&"}, {"==", "!=", "<>", "<=", ">=", "<", ">"}, {"+", "-"}, {"|", "&", "^"}, {"*", "/", "%", "<<", ">>"},
}

// maxNesting bounds the parentheses and the signs of an expression, and the blocks of .rept and .if.
const maxNesting = 64

// Expression reads one.
func (a *Assembler) Expression() Value { return a.binary(0) }

// AtNumber reports whether what comes next can only be an expression: it is no name, or that of a constant.
func (a *Assembler) AtNumber() bool {
	start := a.Here()
	_, isConstant := a.constants[a.Word()]
	a.Rewind(start)
	return isConstant || !a.AtEnd() && strings.IndexByte(digits+"+-~!('", a.Peek()) >= 0
}

// Number reads an expression that must be a constant.
func (a *Assembler) Number() int64 {
	start := a.Here()
	return a.number(start, a.Expression())
}

// NumberWithin is Number for one that must lie in a range.
func (a *Assembler) NumberWithin(least, most int64) int64 {
	start := a.Here()
	n := a.Number()
	if n < least || n > most {
		a.FailAt(start, "%d is not between %d and %d", n, least, most)
	}
	return n
}

func (a *Assembler) number(at Mark, v Value) int64 {
	if !v.IsNumber() {
		a.FailAt(at, "this must be a constant that is known here")
	}
	return v.Number
}

func (a *Assembler) binary(level int) Value {
	if level == len(levels) {
		return a.Factor()
	}
	x := a.binary(level + 1)
	for {
		at := a.Here()
		operator := a.operator(levels[level])
		if operator == "" {
			return x
		}
		x = a.Apply(at, operator, x, a.binary(level+1))
	}
}

// operator reads one of a list, unless the text has a longer one of another level.
func (a *Assembler) operator(list []string) string {
	rest := a.Rest()
	for _, operator := range list {
		isDoubled := strings.Contains("<>|&", operator) && strings.HasPrefix(rest, operator+operator)
		if strings.HasPrefix(rest, operator) && !isDoubled {
			a.at += len(operator)
			return operator
		}
	}
	return ""
}

// Apply returns the result of a binary operator, which stands at a place.
func (a *Assembler) Apply(at Mark, operator string, x, y Value) Value {
	switch operator {
	case "+":
		return a.sum(at, x, y)
	case "-":
		return a.sum(at, x, Value{Number: -y.Number, Symbol: y.Base, Base: y.Symbol, Variant: y.Variant})
	}
	m, n := a.number(at, x), a.number(at, y)
	if n == 0 && (operator == "/" || operator == "%") {
		a.FailAt(at, "this divides by zero")
	}
	return Value{Number: compute(operator, m, n)}
}

func compute(operator string, m, n int64) int64 {
	truth := func(holds bool, yes int64) int64 {
		if holds {
			return yes
		}
		return 0
	}
	switch operator {
	case "*":
		return m * n
	case "/":
		return m / n
	case "%":
		return m % n
	case "<<":
		return m << uint64(n)
	case ">>":
		return int64(uint64(m) >> uint64(n))
	case "|":
		return m | n
	case "&":
		return m & n
	case "^":
		return m ^ n
	case "||":
		return truth(m != 0 || n != 0, 1)
	case "&&":
		return truth(m != 0 && n != 0, 1)
	}
	// A comparison holds if its operator has the sign of the outcome, and then gives all ones.
	isLess, isGreater := m < n && strings.Contains(operator, "<"), m > n && strings.Contains(operator, ">")
	if operator == "!=" {
		return truth(m != n, -1)
	}
	return truth(isLess || isGreater || m == n && strings.Contains(operator, "="), -1)
}

func (a *Assembler) sum(at Mark, x, y Value) Value {
	either := func(r, s mach.Ref) mach.Ref {
		if r.Kind == mach.NoRef {
			return s
		}
		if s.Kind != mach.NoRef {
			a.FailAt(at, "an expression can add one address and subtract another, but no more")
		}
		return r
	}
	v := Value{x.Number + y.Number, either(x.Symbol, y.Symbol), either(x.Base, y.Base), x.Variant + y.Variant}
	if distance, known := a.distance(v.Base, v.Symbol); known && v.Variant == "" {
		return Value{Number: v.Number + distance}
	}
	return v
}

// Factor reads a number, a symbol or an expression in parentheses, with any signs before it.
func (a *Assembler) Factor() (v Value) {
	start := a.Here()
	a.nest()
	switch c := a.Peek(); {
	case c == '(' && strings.IndexAny(strings.TrimLeft(a.Rest()[1:], " \t"), "%,") == 0:
		// The registers of an address in AT&T's syntax start here, so its displacement, or the last term, is left out.
	case a.Accept("("):
		v = a.Expression()
		a.Expect(")")
	case a.Accept("+"):
		v = a.Factor()
	case a.Accept("-"):
		v = a.Apply(start, "-", Value{}, a.Factor())
	case a.Accept("~"):
		v.Number = ^a.number(start, a.Factor())
	case a.Accept("!"):
		v.Number = -compute("==", a.number(start, a.Factor()), 0)
	case c == '\'' && a.at+1 < a.end:
		a.at++
		v.Number = int64(a.character())
		a.Accept("'")
	case isDigit(c):
		v = a.numeral()
	case c == '"' || startsName(c):
		v = a.symbolValue()
	default:
		a.Fail("expected a number or a symbol")
	}
	a.depth--
	return v
}

// nest enters something nested. The caller lowers a.depth again.
func (a *Assembler) nest() {
	a.depth++
	if a.depth > maxNesting {
		a.Fail("nesting is deeper than the limit of %d", maxNesting)
	}
}

// numeral reads a number, or a reference to a numbered label such as 1f or 2b.
func (a *Assembler) numeral() Value {
	start := a.Here()
	word := strings.ToLower(a.Word())
	label, direction := word[:len(word)-1], word[len(word)-1]
	if strings.Trim(label, digits) == "" && (direction == 'f' || direction == 'b') {
		return Value{Symbol: a.numberedLabel(start, label, direction == 'f')}
	}
	n, err := strconv.ParseUint(strings.TrimRight(word, "ul"), 0, 64)
	if err != nil || strings.Contains(word, "_") {
		a.FailAt(start, "%.40q is no number of 64 bits", word)
	}
	return Value{Number: int64(n)}
}

func (a *Assembler) symbolValue() Value {
	start, isQuoted := a.Here(), a.Peek() == '"'
	name := a.name()
	if name == "." && !isQuoted {
		return Value{Symbol: a.labelHere(start)}
	}
	if n, isConstant := a.constants[name]; isConstant {
		return Value{Number: n}
	}
	v := Value{Symbol: a.symbolNamed(start, name)}
	if a.Accept("@") {
		v.Variant = strings.ToUpper(a.Word())
		a.NeedName(v.Symbol)
	}
	return v
}
