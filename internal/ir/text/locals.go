package text

import (
	"hash/maphash"

	"github.com/weft/weft/internal/ir"
)

// localName is what follows a percent sign: a number, or else a name.
type localName struct {
	number uint64
	name   string
}

func (l *lexer) localName() localName {
	if l.number != noNumber && l.text[0] != '-' {
		return localName{number: l.number}
	}
	return localName{noNumber, l.name()}
}

// local is a value or a block of the function being read.
type local struct {
	value   ir.Value // a placeholder until it is defined
	block   ir.Block
	defined bool
	isBlock bool
}

// localID is an index into localTable.locals. 0 is none.
type localID int32

// localTable finds a function's locals: numbered ones in a slice, and named ones by open addressing.
type localTable struct {
	locals    []local
	numbered  []localID
	denseUpTo uint64 // larger numbers are hashed, so memory is in step with the text
	slots     []nameSlot
	names     []namedLocal
	seed      maphash.Seed
}

type nameSlot struct {
	hash  uint32
	index int32 // in names, plus one
}

type namedLocal struct {
	localName
	id localID
}

func (t *localTable) reset(textSize int) {
	if t.slots == nil {
		t.seed = maphash.MakeSeed()
	}
	t.locals, t.numbered, t.names = append(t.locals[:0], local{}), t.numbered[:0], t.names[:0]
	t.denseUpTo = uint64(textSize)
	t.slots = ir.Resize(t.slots, 64)
}

func (t *localTable) add() localID {
	t.locals = append(t.locals, local{})
	return localID(len(t.locals) - 1)
}

// find returns the local of a name, which it adds if need be.
func (t *localTable) find(name localName) localID {
	if name.number < t.denseUpTo {
		for uint64(len(t.numbered)) <= name.number {
			t.numbered = append(t.numbered, 0)
		}
		if t.numbered[name.number] == 0 {
			t.numbered[name.number] = t.add()
		}
		return t.numbered[name.number]
	}
	if 2*len(t.names) >= len(t.slots) {
		t.grow()
	}
	hash := t.hash(name)
	for i := int(hash); ; i++ {
		slot := &t.slots[i&(len(t.slots)-1)]
		if slot.index == 0 {
			t.names = append(t.names, namedLocal{name, t.add()})
			*slot = nameSlot{hash, int32(len(t.names))}
		}
		if slot.hash == hash && t.names[slot.index-1].localName == name {
			return t.names[slot.index-1].id
		}
	}
}

func (t *localTable) hash(name localName) uint32 {
	if name.number != noNumber {
		return uint32(maphash.Comparable(t.seed, name.number))
	}
	return uint32(maphash.String(t.seed, name.name))
}

func (t *localTable) grow() {
	t.slots = ir.Resize(t.slots, 4*len(t.slots))
	for index, named := range t.names {
		hash := t.hash(named.localName)
		i := int(hash)
		for t.slots[i&(len(t.slots)-1)].index != 0 {
			i++
		}
		t.slots[i&(len(t.slots)-1)] = nameSlot{hash, int32(index + 1)}
	}
}

// current returns the local that the current token names.
func (p *parser) current() localID {
	if n := p.number; n < uint64(len(p.numbered)) && p.numbered[n] != 0 && p.kind == tokLocal {
		return p.numbered[n]
	}
	return p.find(p.localName())
}

// use reads the name of a value of type t.
func (p *parser) use(t ir.Type) ir.Value {
	if p.inConstant > 0 || p.f.Global == nil {
		p.expected("a constant")
	}
	l := &p.locals[p.current()]
	switch {
	case l.isBlock:
		p.fail("%s is a block, not a value", excerpt(p.text))
	case l.value == ir.None:
		l.value = p.f.New(ir.Inst{Op: ir.Invalid, Type: t, Pos: p.pos()})
		p.placeholders = append(p.placeholders, l.value)
	case p.f.Type(l.value) != t:
		p.fail("%s has type %s, not %s", excerpt(p.text), p.typeName(p.f.Type(l.value)), p.typeName(t))
	}
	p.next()
	return l.value
}

// declare reads the name that a definition starts with, or takes the next number if there is none.
func (p *parser) declare(named bool) localID {
	name := localName{number: p.nextNumber}
	if named {
		name = p.localName()
	}
	if name.number != noNumber {
		p.nextNumber = name.number + 1
	}
	id := p.find(name)
	if p.locals[id].defined {
		if !named {
			p.fail("the unnamed value or block here would be %%%d, which is defined already", name.number)
		}
		p.fail("%s is defined twice", excerpt(p.text))
	}
	return id
}

// define gives a local its value.
func (p *parser) define(pos ir.Pos, id localID, v ir.Value) {
	l := &p.locals[id]
	if l.value != ir.None {
		placeholder := p.f.At(l.value)
		if t := p.f.Type(v); placeholder.Type != t {
			ir.Refuse(pos, "this value has type %s, but is used earlier as %s", p.typeName(t), p.typeName(placeholder.Type))
		}
		placeholder.Aux = uint64(v)
	}
	l.value, l.defined = v, true
}

// resolvePlaceholders puts each value in the place of its placeholder.
func (p *parser) resolvePlaceholders() {
	if len(p.placeholders) == 0 {
		return
	}
	for _, v := range p.placeholders {
		if in := p.f.At(v); in.Aux == 0 {
			p.seek(int(in.Pos) - 1)
			p.fail("the value %s is not defined", excerpt(p.text))
		}
	}
	for v := p.placeholders[0]; int(v) < len(p.f.Insts); v++ {
		args := p.f.Args(v)
		for i, arg := range args {
			args[i] = p.resolved(arg)
		}
	}
}

func (p *parser) resolved(v ir.Value) ir.Value {
	if in := p.f.At(v); in.Op == ir.Invalid {
		return ir.Value(in.Aux)
	}
	return v
}
