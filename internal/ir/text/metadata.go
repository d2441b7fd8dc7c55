package text

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// metadata finds nodes by number, and remembers what was read from them.
type metadata struct {
	dense       []node
	sparse      map[uint64]*node // for numbers that are large beside the file
	annotations int              // where !nvvm.annotations is
	moduleFlags int              // and !llvm.module.flags
	debugUnits  int              // and !llvm.dbg.cu
	aliasRoot   string
	hasRoot     bool
	fieldStack  []field
}

type node struct {
	start   int32
	tag     ir.AliasTag // of an access tag or a type
	tagRead bool
	foreign bool // a type under another root than the module's first
}

// field is an operand of a metadata tuple.
type field struct {
	kind   tokenKind // tokMeta for a tuple, tokString, tokInt, tokGlobal, or tokEOF for anything else
	text   string
	number int64
	node   *node
}

func (p *parser) indexMetadata() {
	id, name, pos := p.number, p.text, p.pos()
	p.next()
	p.expect('=')
	p.acceptWord("distinct")
	switch start := int32(p.start); {
	case id == noNumber:
		p.indexNamedMetadata(name[1:], pos)
	case id < uint64(len(p.src)/8):
		for uint64(len(p.dense)) <= id {
			p.dense = append(p.dense, node{})
		}
		p.dense[id].start = start
	default:
		if p.sparse == nil {
			p.sparse = map[uint64]*node{}
		}
		p.sparse[id] = &node{start: start}
	}
	p.skipNode()
}

func (p *parser) indexNamedMetadata(name string, pos ir.Pos) {
	switch name {
	case "nvvm.annotations":
		p.annotations = p.start
	case "llvm.module.flags":
		p.moduleFlags = p.start
	case "llvm.dbg.cu":
		p.debugUnits = p.start
	}
	list := p.lexer
	isEmpty := list.acceptWord("!") && list.accept('{') && list.kind == '}'
	if !isEmpty {
		p.note(ir.Request{Kind: ir.NamedMetadata, Name: name, Pos: pos})
	}
}

// skipNode moves past a node or a reference to one.
func (p *parser) skipNode() {
	p.acceptWord("distinct")
	if p.kind != tokMeta {
		p.expected("metadata")
	}
	isTuple, isReference := p.text == "!", p.number != noNumber
	p.next()
	switch {
	case isTuple && p.kind != '{':
		p.expected(`"{"`)
	case isTuple, !isReference && p.kind == '(':
		p.skipGroup()
	}
}

// nodeUse reads a node or a reference to one.
func (p *parser) nodeUse() *node {
	id := p.number
	if p.kind != tokMeta || id == noNumber {
		p.acceptWord("distinct")
		inline := &node{start: int32(p.start)}
		p.skipNode()
		return inline
	}
	n := p.sparse[id]
	if id < uint64(len(p.dense)) && p.dense[id].start != 0 {
		n = &p.dense[id]
	}
	if n == nil {
		p.fail("the metadata %s is not defined", p.text)
	}
	p.next()
	return n
}

// maxFields is how many operands of a tuple are looked at, which bounds the work for each use of it.
const maxFields = 32

// fields appends the operands of a tuple, and then returns to the current token.
func (p *parser) fields(n *node, out []field, limit int) []field {
	back := p.lexer
	if p.seek(int(n.start)); p.acceptWord("!") {
		p.expect('{')
		for i := 0; i < limit && p.more(i, '}'); i++ {
			out = append(out, p.field())
		}
	}
	p.lexer = back
	return out
}

func (p *parser) field() (f field) {
	switch {
	case p.kind == tokMeta && len(p.text) > 1 && p.text[1] == '"':
		f = field{kind: tokString, text: p.name()}
		p.next()
		return f
	case p.kind == tokMeta, p.text == "distinct":
		return field{kind: tokMeta, node: p.nodeUse()}
	}
	for p.kind != ',' && p.kind != '}' && p.kind != tokEOF {
		switch p.kind {
		case '(', '[', '{':
			p.skipGroup()
			continue
		case tokInt:
			if p.number <= math.MaxInt64 {
				f = field{kind: tokInt, number: int64(p.number)}
			}
			if p.text[0] == '-' {
				f.number = -f.number
			}
		case tokGlobal:
			f = field{kind: tokGlobal, text: p.globalName()}
		case tokWord:
			if p.text == "true" {
				f = field{kind: tokInt, number: 1}
			} else if p.text == "false" {
				f = field{kind: tokInt}
			}
		}
		p.next()
	}
	return f
}

// attachments reads the metadata after an instruction, whose value is v and whose own values start at first.
func (p *parser) attachments(v, first ir.Value) {
	for p.accept(',') {
		if p.kind != tokMeta {
			p.expected("metadata")
		}
		name := p.text
		p.noteWord(ir.InstructionMetadata)
		p.next()
		op := ir.Invalid
		if v >= first {
			op = p.f.Op(v)
		}
		switch {
		case name == "!dbg" && p.debug != nil:
			p.debug.locate()
		case name == "!DIAssignID" && p.debug != nil:
			p.debug.assignments[p.nodeUse().start] = v
		case name == "!tbaa" && op.IsLoadOrStore():
			p.f.At(v).Aux |= ir.Access{Tag: p.accessTag(p.nodeUse())}.Pack()
		case name == "!nontemporal" && (op == ir.Load || op == ir.Store):
			p.f.At(v).Flags |= ir.NonTemporal
			p.skipNode()
		case op == ir.AtomicRMW && (name == "!amdgpu.no.remote.memory" || name == "!amdgpu.no.fine.grained.memory"):
			p.f.At(v).Flags |= ir.DeviceMemory
			p.skipNode()
		case name == "!prof" && (op == ir.CondBr || op == ir.Select):
			if chance := p.chance(p.nodeUse()); chance != 0 {
				p.f.At(v).Aux = uint64(chance)
			}
		case name == "!llvm.loop" && op.IsTerminator():
			p.f.Blocks[p.block].Hint = p.loopHint(p.nodeUse())
		default:
			p.skipNode()
		}
	}
}

func (p *parser) chance(n *node) ir.Chance {
	var space [5]field
	fields := p.fields(n, space[:0], len(space))
	if len(fields) < 3 || fields[0].text != "branch_weights" {
		return 0
	}
	taken, other := float64(uint32(fields[len(fields)-2].number)), float64(uint32(fields[len(fields)-1].number))
	if taken+other == 0 {
		return 0
	}
	return chanceOf(taken / (taken + other))
}

func chanceOf(probability float64) ir.Chance {
	return min(max(1, ir.Chance(probability*float64(ir.Certain)+0.5)), ir.Certain-1)
}

func (p *parser) loopHint(n *node) (hint ir.LoopHint) {
	p.fieldStack = p.fields(n, p.fieldStack[:0], maxFields)
	if p.debug != nil {
		p.debug.locateLoop(p.fieldStack)
	}
	for _, option := range p.fieldStack {
		if option.kind != tokMeta || option.node == n {
			continue
		}
		var fields [2]field
		p.fields(option.node, fields[:0], len(fields))
		switch value := max(0, fields[1].number); fields[0].text {
		case "llvm.loop.mustprogress":
			hint.MustProgress = true
		case "llvm.loop.vectorize.enable":
			hint.Enable, hint.Disable = value != 0, value == 0
		case "llvm.loop.vectorize.width":
			hint.Width = uint16(min(value, ir.MaxLanes))
		case "llvm.loop.vectorize.scalable.enable":
			hint.Scalable = value != 0
		case "llvm.loop.interleave.count":
			hint.Interleave = uint8(min(value, math.MaxUint8))
		case "llvm.loop.isvectorized":
			hint.IsVectorized = value != 0 || fields[1].kind == tokEOF
		}
	}
	return hint
}

// accessTag returns the tag of the type that a !tbaa node says is accessed.
func (p *parser) accessTag(n *node) ir.AliasTag {
	if !n.tagRead {
		var fields [2]field
		p.fields(n, fields[:0], len(fields))
		if fields[0].kind != tokMeta {
			return p.typeTag(n, 0) // the old form, in which a tag is its type
		}
		if n.tagRead = true; fields[1].kind == tokMeta {
			n.tag = p.typeTag(fields[1].node, 0)
		}
	}
	return n.tag
}

// typeTag returns the tag of a scalar type. Types under different roots may alias, so only the first root's
// get tags of their own.
func (p *parser) typeTag(n *node, depth int) ir.AliasTag {
	if n.tagRead {
		return n.tag
	}
	n.tagRead, n.foreign = true, true
	var fields [2]field
	p.fields(n, fields[:0], len(fields))
	name, parent := fields[0], fields[1]
	switch {
	case name.kind != tokString || depth > MaxNesting:
	case parent.kind != tokMeta:
		if !p.hasRoot {
			p.aliasRoot, p.hasRoot = name.text, true
		}
		n.foreign = name.text != p.aliasRoot
	default:
		above := p.typeTag(parent.node, depth+1)
		if !parent.node.foreign && len(p.m.AliasTags) <= math.MaxUint16 {
			n.tag, n.foreign = ir.AliasTag(len(p.m.AliasTags)), false
			p.m.AliasTags = append(p.m.AliasTags, ir.AliasNode{Name: name.text, Parent: above})
		}
	}
	return n.tag
}
