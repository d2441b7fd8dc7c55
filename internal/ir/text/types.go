package text

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Types that only the parser knows. No value has one.
const (
	metadataType = ir.Tuple + (iota+1)<<4
	labelType
	functionType // described by typeTables.lastFunction
	cyclicType   // contains a named type that is still being read; only a pointer to it is of use
)

func isValueType(t ir.Type) bool { return t != ir.Void && t.Kind() != ir.KindTuple }

type typeTables struct {
	named        map[localName]*namedType
	spelled      map[string]ir.Type // literal structs and arrays by their text
	shapes       map[ir.Type]shape
	lastFunction functionShape
	typeStack    []ir.Type
	attempt      int // counts the outermost readings of named types
	resolving    int
	anyScalable  bool                   // some aggregate holds a scalable vector
	oddSpaces    [MaxAddrSpace + 1]bool // whose pointers have neither 32 nor 64 bits
}

type namedType struct {
	start   int
	t       ir.Type
	attempt int // in which t was found to be cyclic
}

// shape is what the limits need to know of a type.
type shape struct {
	depth    int
	parts    uint64 // saturates
	words    uint64 // of a value of the type, if parts is within the limit
	scalable bool
	hasArray bool
	buffer   uint64 // the length of the longest array of bytes in it
}

type functionShape struct {
	result   ir.Type
	params   []ir.Type
	variadic bool
}

func (p *parser) indexType() {
	name := p.localName()
	if p.named[name] != nil {
		p.fail("the type %s is defined twice", excerpt(p.text))
	}
	p.next()
	p.expect('=')
	p.expectWord("type")
	p.named[name] = &namedType{start: p.start}
	p.skipEntity()
}

func (p *parser) typeName(t ir.Type) string {
	switch t {
	case metadataType:
		return "metadata"
	case labelType:
		return "label"
	case functionType:
		return "a function type"
	case cyclicType:
		return "a type that contains itself"
	}
	if t.IsAggregate() {
		return excerpt(p.m.String(t))
	}
	return t.String()
}

// sizedType reads the type of something in memory.
func (p *parser) sizedType() ir.Type {
	pos := p.pos()
	t := p.anyType()
	if !isValueType(t) {
		ir.Refuse(pos, "%s is not allowed here", p.typeName(t))
	}
	return t
}

// valueType reads the type of a value.
func (p *parser) valueType() ir.Type {
	pos := p.pos()
	t := p.anyType()
	if t == ir.Void || t.Kind() == ir.KindAggregate || t.Kind() == ir.KindTuple {
		p.checkValueType(pos, t)
	}
	return t
}

func (p *parser) checkValueType(pos ir.Pos, t ir.Type) {
	if !isValueType(t) {
		ir.Refuse(pos, "%s is not allowed here", p.typeName(t))
	}
	if t.IsAggregate() && p.shapes[t].parts > MaxValueParts {
		ir.Refuse(pos, "a struct or array held as a value may have at most %d members; keep it in memory", MaxValueParts)
	}
}

func (p *parser) anyType() ir.Type {
	var t ir.Type
	switch p.text {
	case "ptr":
		if p.next(); p.text == "addrspace" {
			t = p.m.Ptr(p.addrSpace())
		} else {
			t = p.m.Ptr(0)
		}
	case "i32":
		t = ir.I32
		p.next()
	case "i64":
		t = ir.I64
		p.next()
	default:
		t = p.baseType()
	}
	if p.kind == '*' || p.kind == '(' || p.text == "addrspace" {
		return p.typeSuffixes(t)
	}
	return t
}

// typeSuffixes reads what makes a function type or a typed pointer of t.
func (p *parser) typeSuffixes(t ir.Type) ir.Type {
	for {
		switch {
		case p.kind == '(':
			t = p.parameterTypes(t)
		case p.kind == '*', p.text == "addrspace":
			t = p.m.Ptr(p.addrSpace())
			p.expect('*')
		default:
			return t
		}
	}
}

// addrSpace reads an optional address space.
func (p *parser) addrSpace() int {
	pos := p.pos()
	if !p.acceptWord("addrspace") {
		return 0
	}
	space := p.parenthesized()
	if space > MaxAddrSpace || p.oddSpaces[space] {
		ir.Refuse(pos, "address space %d is not supported", space)
	}
	return int(space)
}

func (p *parser) parameterTypes(result ir.Type) ir.Type {
	p.nest()
	p.next()
	mark, variadic := len(p.typeStack), false
	for n := 0; p.more(n, ')'); n++ {
		if variadic = p.acceptWord("..."); variadic {
			p.expect(')')
			break
		}
		t := p.anyType()
		p.typeStack = append(p.typeStack, t)
	}
	p.lastFunction = functionShape{result, append(p.lastFunction.params[:0], p.typeStack[mark:]...), variadic}
	p.typeStack = p.typeStack[:mark]
	p.depth--
	return functionType
}

func (p *parser) baseType() ir.Type {
	switch p.kind {
	case tokWord:
		t := p.scalarType()
		p.next()
		return t
	case tokLocal:
		return p.namedType()
	case '[', '{':
		return p.literalType()
	case '<':
		if p.peek() == '{' {
			return p.structType("")
		}
		return p.vectorType()
	}
	p.expected("a type")
	return ir.Void
}

func (p *parser) scalarType() ir.Type {
	if word := p.text; word[0] == 'i' && len(word) > 1 && isDigit(word[1]) {
		bits := 0
		for i := 1; i < len(word); i++ {
			if !isDigit(word[i]) {
				p.expected("a type")
			}
			bits = min(bits*10+int(word[i]-'0'), ir.MaxIntBits+1)
		}
		if bits == 0 || bits > ir.MaxIntBits {
			p.fail("an integer must have from 1 to %d bits", ir.MaxIntBits)
		}
		return ir.Int(bits)
	}
	switch p.text {
	case "void":
		return ir.Void
	case "float":
		return ir.Float
	case "double":
		return ir.Double
	case "half":
		return ir.Half
	case "bfloat":
		return ir.BFloat
	case "x86_fp80":
		return ir.FP80
	case "fp128":
		return ir.FP128
	case "metadata":
		return metadataType
	case "label":
		return labelType
	case "token", "ppc_fp128", "x86_mmx", "x86_amx", "target":
		p.fail("the type %q is not supported", p.text)
	}
	p.expected("a type")
	return ir.Void
}

func (p *parser) vectorType() ir.Type {
	p.nest()
	p.next()
	scalable := p.acceptWord("vscale")
	if scalable {
		p.expectWord("x")
	}
	pos, lanes := p.pos(), p.unsigned()
	if p.expectWord("x"); lanes == 0 || lanes > ir.MaxLanes {
		ir.Refuse(pos, "a vector must have from 1 to %d lanes", ir.MaxLanes)
	}
	pos = p.pos()
	elem := p.sizedType()
	if elem.IsAggregate() || elem.IsVector() {
		ir.Refuse(pos, "a vector's lanes must be integers, floats or pointers")
	}
	p.expect('>')
	p.depth--
	if scalable {
		return ir.Scalable(int(lanes), elem)
	}
	return ir.Vector(int(lanes), elem)
}

// literalType reads an array or a struct, at once if it has met the same text before.
func (p *parser) literalType() ir.Type {
	spelling := ""
	if p.depth <= 1 {
		if end := p.groupEnd(p.start); end > 0 {
			spelling = p.src[p.start:end]
			if t, ok := p.spelled[spelling]; ok {
				p.seek(end)
				return t
			}
		}
	}
	var t ir.Type
	if p.kind == '[' {
		t = p.arrayType()
	} else {
		t = p.structType("")
	}
	if spelling != "" && t != cyclicType {
		p.spelled[spelling] = t
	}
	return t
}

func (p *parser) memberType() ir.Type {
	pos := p.pos()
	t := p.anyType()
	if !isValueType(t) && t != cyclicType {
		ir.Refuse(pos, "%s is not allowed here", p.typeName(t))
	}
	return t
}

func (p *parser) arrayType() ir.Type {
	p.nest()
	p.next()
	n := p.unsigned()
	p.expectWord("x")
	elem := p.memberType()
	p.expect(']')
	if p.depth--; elem == cyclicType {
		return cyclicType
	}
	return p.measured(p.m.Array(n, elem))
}

func (p *parser) structType(name string) ir.Type {
	p.nest()
	packed := p.accept('<')
	p.expect('{')
	mark := len(p.typeStack)
	for n := 0; p.more(n, '}'); n++ {
		t := p.memberType()
		p.typeStack = append(p.typeStack, t)
	}
	if packed {
		p.expect('>')
	}
	fields := slices.Clone(p.typeStack[mark:])
	p.typeStack = p.typeStack[:mark]
	if p.depth--; slices.Contains(fields, cyclicType) {
		return cyclicType
	}
	return p.measured(p.m.Struct(name, fields, packed))
}

// measured notes the shape of a new aggregate, and returns it.
func (p *parser) measured(t ir.Type) ir.Type {
	a, s := p.m.Aggregate(t), shape{}
	for _, field := range a.Fields {
		member := p.shapeOf(field)
		s.depth, s.scalable = max(s.depth, member.depth+1), s.scalable || member.scalable
		s.parts, s.words = s.parts+member.parts+1, s.words+max(1, p.wordsIn(field))
		s.hasArray = s.hasArray || member.hasArray
		s.buffer = max(s.buffer, member.buffer)
	}
	s.hasArray = s.hasArray || a.IsArray
	if a.IsArray && a.Fields[0] == ir.I8 {
		s.buffer = a.Len
	}
	if s.parts = min(s.parts, MaxValueParts+1); a.IsArray {
		s.parts = min(s.parts*min(a.Len, MaxValueParts+1), MaxValueParts+1)
		s.words *= a.Len
	}
	if s.depth > MaxNesting {
		p.fail("nesting is deeper than the limit of %d", MaxNesting)
	}
	p.shapes[t], p.anyScalable = s, p.anyScalable || s.scalable
	return t
}

func (p *parser) shapeOf(t ir.Type) shape {
	if t.IsAggregate() {
		return p.shapes[t]
	}
	return shape{scalable: t.IsScalable()}
}

func (p *parser) namedType() ir.Type {
	name := p.localName()
	def := p.named[name]
	if def == nil {
		p.fail("the type %s is not defined", excerpt(p.text))
	}
	spelling := p.name()
	p.next()
	if p.resolving == 0 {
		p.attempt++
	}
	switch {
	case isValueType(def.t), def.t == cyclicType && def.attempt == p.attempt:
		return def.t
	case p.kind == '*':
		return cyclicType // whatever it is, it need not be read
	}
	back := p.start
	def.t, def.attempt = cyclicType, p.attempt
	p.resolving++
	p.seek(def.start)
	switch {
	case p.text == "opaque":
		def.t = p.measured(p.m.Struct(spelling, nil, false))
	case p.kind == '{', p.kind == '<' && p.peek() == '{':
		def.t = p.structType(spelling)
	default:
		p.nest()
		def.t = p.memberType()
		p.depth--
	}
	p.resolving--
	p.seek(back)
	return def.t
}
