package text

import (
	"math"
	"math/big"
	"strings"

	"github.com/weft/weft/internal/ir/debuginfo"
)

// debugValue is the value of a field.
type debugValue struct {
	node   *node
	text   string // of a string or a word
	flags  debuginfo.Flags
	number uint64
	digits string              // of that number, which may be negative or too large for it
	typed  *debuginfo.Constant // if it is written with a type
}

func (v debugValue) small() uint32 { return uint32(min(v.number, math.MaxUint32)) }

func (v debugValue) constant() *debuginfo.Constant {
	if len(v.digits) > maxDigits {
		return nil
	}
	if n, ok := new(big.Int).SetString(v.digits, 10); ok {
		return &debuginfo.Constant{Number: n}
	}
	return v.typed
}

// eachField reads the fields of the specialized node at an offset, and then returns to the current token.
func (d *debugReader) eachField(start int32, visit func(name string, value debugValue)) {
	back := d.lexer
	d.seek(int(start))
	d.next()
	d.expect('(')
	for i := 0; d.more(i, ')'); i++ {
		if d.kind != tokLabel {
			d.expected("the name of a field")
		}
		name := d.name()
		d.next()
		visit(name, d.fieldValue())
	}
	d.lexer = back
}

func (d *debugReader) fieldValue() (v debugValue) {
	switch {
	case d.kind == tokMeta && strings.HasPrefix(d.text, `!"`):
		d.next()
	case d.kind == tokMeta, d.text == "distinct":
		v.node = d.nodeUse()
	case d.kind == tokString:
		v.text = d.quoted()
	case d.kind == tokInt:
		if v.digits = d.text; d.text[0] != '-' && d.number != noNumber {
			v.number = d.number
		}
		d.next()
	case d.kind == tokWord && strings.IndexByte(",)|", d.peek()) >= 0:
		v.text, v.flags = d.text, debuginfo.FlagsByName[d.text]
		d.next()
	default:
		v.typed = d.typedConstant()
	}
	for d.accept('|') {
		v.flags |= debuginfo.FlagsByName[d.text]
		d.next()
	}
	return v
}

// typedConstant reads a type and a value. It returns nil for any but a number.
func (d *debugReader) typedConstant() (c *debuginfo.Constant) {
	t := d.anyType()
	isScalar := !t.IsVector() && (t.IsInt() || t.IsFloat())
	switch {
	case isScalar && (d.kind == tokInt || d.kind == tokNumber):
		return &debuginfo.Constant{Number: fromWords(d.numeral(t)), Width: t.Bits()}
	case d.text == "true":
		c = &debuginfo.Constant{Number: big.NewInt(1), Width: 1}
	case d.text == "false", d.text == "null":
		c = &debuginfo.Constant{Number: new(big.Int), Width: 1}
	}
	d.skipOperand()
	return c
}

// skipOperand moves to the comma or the parenthesis that ends an operand.
func (d *debugReader) skipOperand() {
	for angles := 0; d.kind != tokEOF && (angles > 0 || d.kind != ',' && d.kind != ')'); {
		switch d.kind {
		case '(', '[', '{':
			d.skipGroup()
			continue
		case '<':
			angles++
		case '>':
			angles--
		}
		d.next()
	}
}

func (d *debugReader) expression(n *node) (e debuginfo.Expression) {
	if d.kindOf(n) != "DIExpression" {
		return debuginfo.Expression{Unknown: true}
	}
	back := d.lexer
	d.seek(int(n.start))
	d.next()
	d.expect('(')
	const mostOperations = 16 // which bounds the work for each use
	for i := 0; !e.Unknown && d.kind != ')'; i++ {
		name, operands := d.text, []uint64(nil)
		for d.next(); d.accept(',') && d.kind == tokInt && d.text[0] != '-'; {
			operands = append(operands, d.unsigned())
		}
		e.Add(name, operands)
		e.Unknown = e.Unknown || i == mostOperations
	}
	d.lexer = back
	return e
}
