package text

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// typedValue reads a type and a value.
func (p *parser) typedValue() ir.Value { return p.value(p.valueType()) }

// value reads an operand of type t. A constant expression becomes instructions.
func (p *parser) value(t ir.Type) ir.Value {
	if p.kind == tokLocal {
		return p.use(t)
	}
	if n, ok := p.smallInt(t); ok {
		p.next()
		return p.f.Const(t, n)
	}
	pos := p.pos()
	v := p.constant(t)
	if p.f.Type(v) != t {
		ir.Refuse(pos, "this constant has type %s, not %s", p.typeName(p.f.Type(v)), p.typeName(t))
	}
	return v
}

func (p *parser) constant(t ir.Type) ir.Value {
	switch p.kind {
	case tokGlobal:
		return p.symbol(p.globalUse())
	case tokInt, tokNumber:
		return p.f.WideConst(t, p.numeral(t))
	case '[', '{', '<':
		return p.constantList(t)
	case tokWord:
		return p.constantWord(t)
	}
	p.expected("a value")
	return ir.None
}

func (p *parser) globalUse() *ir.Global {
	if p.kind != tokGlobal {
		p.expected("a global")
	}
	g := p.m.Lookup(p.globalName())
	if g == nil || g.Kind == ir.Function && isIntrinsic(g.Name) {
		if isIntrinsic(p.name()) {
			p.fail("the intrinsic %s can only be called", excerpt(p.name()))
		}
		p.fail("%s is not defined", excerpt(p.text))
	}
	p.next()
	return g
}

// symbol returns the address of g, which for a thread-local variable is that of the running thread's.
func (p *parser) symbol(g *ir.Global) ir.Value {
	v := p.f.Symbol(g)
	if g.TLS != ir.NotThreadLocal && p.f.Global != nil {
		return p.apply(ir.ThreadLocal, v)
	}
	return v
}

func (p *parser) constantWord(t ir.Type) ir.Value {
	switch word := p.text; word {
	case "true", "false":
		p.next()
		return p.f.Bool(word == "true")
	case "null":
		if !t.IsPtr() || t.IsVector() {
			p.expected("a value of type " + p.typeName(t))
		}
		p.next()
		return p.f.Zero(t)
	case "zeroinitializer":
		p.next()
		return p.f.Zero(t)
	case "undef", "poison":
		p.next()
		return p.f.Undef(t)
	case "c":
		return p.stringValue(t)
	case "splat":
		if !t.IsVector() {
			p.expected("a value of type " + p.typeName(t))
		}
		p.next()
		p.expect('(')
		lane := p.member(t.Elem())
		p.expect(')')
		return p.splat(t, lane)
	case "blockaddress":
		return p.blockAddress()
	case "dso_local_equivalent", "no_cfi":
		p.next()
		return p.symbol(p.globalUse())
	case "ptrauth":
		p.fail("ptrauth constants are not supported")
	}
	if strings.HasPrefix(p.text, "u0x") || strings.HasPrefix(p.text, "s0x") {
		return p.f.WideConst(t, p.numeral(t))
	}
	return p.constantExpression()
}

// stringBytes reads c"...", which must be of type t, and appends its bytes.
func (p *parser) stringBytes(t ir.Type, out []byte) []byte {
	pos, start := p.pos(), len(out)
	if p.next(); p.kind != tokString {
		p.expected("a string")
	}
	out = appendUnescaped(out, p.text[1:len(p.text)-1])
	n := uint64(len(out) - start)
	if !t.IsAggregate() || !p.m.Aggregate(t).IsArray || p.m.Aggregate(t).Fields[0] != ir.I8 || p.m.Aggregate(t).Len != n {
		ir.Refuse(pos, "this string has type [%d x i8], not %s", n, p.typeName(t))
	}
	p.next()
	return out
}

func (p *parser) stringValue(t ir.Type) ir.Value {
	var members []ir.Value
	for _, c := range p.stringBytes(t, nil) {
		members = append(members, p.f.Const(ir.I8, uint64(c)))
	}
	return p.f.ConstList(t, members)
}

// expectType reads a type that must be t.
func (p *parser) expectType(t ir.Type) {
	pos := p.pos()
	if got := p.anyType(); got != t {
		ir.Refuse(pos, "expected type %s, found %s", p.typeName(t), p.typeName(got))
	}
}

// member reads a constant with its type, which must be t.
func (p *parser) member(t ir.Type) ir.Value {
	p.expectType(t)
	return p.constantOf(t)
}

func (p *parser) constantOf(t ir.Type) ir.Value {
	if p.kind == tokLocal {
		p.expected("a constant")
	}
	p.nest()
	v := p.value(t)
	p.depth--
	return v
}

// members steps through a constant vector, array or struct of type t, and calls each after a member's type.
func (p *parser) members(t ir.Type, each func(member ir.Type, offset uint64)) {
	opening, closing, count, packed := tokenKind('<'), tokenKind('>'), uint64(t.Lanes()), false
	if t.IsAggregate() {
		a := p.m.Aggregate(t)
		if opening, closing, count, packed = '{', '}', a.Len, a.Packed; a.IsArray {
			opening, closing = '[', ']'
		}
	}
	pos := p.pos()
	if !t.IsAggregate() && (!t.IsVector() || t.IsScalable()) || packed && !p.accept('<') || !p.accept(opening) {
		p.expected("a value of type " + p.typeName(t))
	}
	n := uint64(0)
	for ; p.more(int(min(n, 1)), closing); n++ {
		if n == count {
			p.fail("too many members for type %s", p.typeName(t))
		}
		member, offset := t.Elem(), n*uint64(t.ElemBits()/8)
		if t.IsAggregate() {
			member, offset = p.m.Aggregate(t).Member(n)
		}
		p.expectType(member)
		each(member, offset)
	}
	if n != count {
		ir.Refuse(pos, "too few members for type %s", p.typeName(t))
	}
	if packed {
		p.expect('>')
	}
}

func (p *parser) constantList(t ir.Type) ir.Value {
	mark := len(p.stack)
	p.members(t, func(member ir.Type, _ uint64) {
		v := p.constantOf(member)
		p.stack = append(p.stack, v)
	})
	members := p.stack[mark:]
	p.stack = p.stack[:mark]
	if len(members) == 0 {
		return p.f.Zero(t)
	}
	if !slices.ContainsFunc(members, func(v ir.Value) bool { return !p.f.Op(v).IsConst() }) {
		return p.f.ConstList(t, members)
	}
	list := p.f.Undef(t)
	for i, v := range members {
		if t.IsVector() {
			list = p.apply(ir.InsertLane, list, v, p.f.Const(ir.I32, uint64(i)))
		} else {
			list = p.emit(ir.Inst{Op: ir.InsertValue, Type: t, Aux: uint64(i)}, list, v)
		}
	}
	return list
}

// isConstantOp reports whether word starts an expression that an aliasee may be without a type before it.
func isConstantOp(word string) bool {
	return word == "getelementptr" || word == "bitcast" || word == "addrspacecast" || word == "inttoptr"
}

// constantExpression reads an operation on constants, in the syntax of any version of LLVM.
func (p *parser) constantExpression() ir.Value {
	op := opNamed(p.text)
	switch {
	case op == ir.Invalid, op == ir.Freeze:
		p.expected("a value")
	case op != ir.PtrAdd && op != ir.ICmp && op != ir.FCmp && op.Arity() != 2 && p.peek() != '(' && !op.IsCast():
		p.expected("a value")
	}
	p.nest()
	p.inConstant++
	p.next()
	in := ir.Inst{Op: op, Flags: p.flags(op)}
	if op == ir.ICmp || op == ir.FCmp {
		in.Sub = uint8(p.predicate(op))
	}
	if p.acceptWord("inrange") {
		p.skipArguments()
	}
	p.expect('(')
	var v ir.Value
	if op.IsBinaryOperator() || op == ir.ICmp || op == ir.FCmp {
		x := p.typedValue()
		p.expect(',')
		v = p.binary(in, x, p.member(p.f.Type(x)))
	} else {
		v = p.operation(in)
	}
	p.expect(')')
	p.inConstant--
	p.depth--
	return v
}

// takenLabel is a block whose address is taken.
type takenLabel struct {
	label uint32
	pos   ir.Pos
}

func (p *parser) blockAddress() ir.Value {
	pos := p.pos()
	p.next()
	p.expect('(')
	g := p.globalUse()
	if p.expect(','); p.kind != tokLocal {
		p.expected("a block's name")
	}
	if p.f.Global != nil && p.f.Global != g {
		ir.Refuse(pos, "the blockaddress of another function is not supported")
	}
	if p.labels == nil {
		p.labels = map[ir.GlobalID]map[localName]takenLabel{}
	}
	if p.labels[g.ID] == nil {
		p.labels[g.ID] = map[localName]takenLabel{}
	}
	taken, ok := p.labels[g.ID][p.localName()]
	if !ok {
		p.labelOwner = append(p.labelOwner, g.ID)
		taken = takenLabel{uint32(len(p.labelOwner)), p.pos()}
		p.labels[g.ID][p.localName()] = taken
	}
	p.next()
	p.expect(')')
	return p.emit(ir.Inst{Op: ir.BlockAddress, Type: p.m.Ptr(0), Aux: uint64(taken.label)})
}

// checkLabelsFound refuses the first blockaddress that no body has claimed.
func (p *parser) checkLabelsFound() {
	first := ir.Pos(0)
	for _, labels := range p.labels {
		for _, taken := range labels {
			if first == 0 || taken.pos < first {
				first = taken.pos
			}
		}
	}
	if first != 0 {
		ir.Refuse(first, "the function has no such block, or it is the entry block")
	}
}
