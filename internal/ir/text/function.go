package text

import (
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/verify"
)

// body is the state of the function being read. Its memory is reused.
type body struct {
	localTable
	f            ir.Func
	verifier     verify.Verifier
	block        ir.Block // NoBlock while reading a phi, whose constant expressions belong in its predecessors
	instPos      ir.Pos
	nextNumber   uint64
	inConstant   int
	placeholders []ir.Value
	edges        []pendingEdge
	phis         []pendingPhi
	incoming     []incoming
	fromBlock    []phiSource // indexed by Block
	stack        []ir.Value
	words        []uint64
	mask         []int32
	paramNames   []int // where each parameter's name stands or would stand, for all functions
}

// blockUse is a block's name where it is used.
type blockUse struct {
	id  localID
	pos ir.Pos
}

type pendingEdge struct {
	from ir.Block
	to   blockUse
}

type pendingPhi struct {
	phi        ir.Value
	start, end int // in incoming
}

type incoming struct {
	value ir.Value
	first ir.Value // of the instructions up to value that its constant expression needs; None if it is none
	from  blockUse
}

type phiSource struct {
	phi, value ir.Value
}

func (p *parser) function(e *entity) {
	g, header := e.global, e.header
	header.Sig = g.Sig
	if p.seek(e.contents); p.acceptWord("personality") {
		header.Personality = p.m.Globals[p.address().Target.Global]
	}
	for p.kind == tokMeta {
		p.globalAttachment(g)
	}
	if p.debug != nil {
		header.Subprogram = p.debug.subprograms[g]
	}
	open := p.start
	p.f.Reset(header)
	p.reset(e.end - e.start)
	p.placeholders, p.edges, p.phis, p.incoming, p.nextNumber = p.placeholders[:0], p.edges[:0], p.phis[:0], p.incoming[:0], 0
	for i, v := range p.f.Params {
		p.seek(p.paramNames[e.params+i])
		p.f.At(v).Pos = p.pos()
		p.define(p.pos(), p.declare(p.kind == tokLocal), v)
	}
	p.seek(open)
	p.expect('{')
	for p.basicBlock(ir.Entry); p.text != "uselistorder" && p.kind != '}'; {
		p.basicBlock(p.f.NewBlock())
	}
	for p.text == "uselistorder" {
		p.skipIgnored()
	}
	p.expect('}')
	p.expectEnd(e)
	p.resolvePlaceholders()
	p.connect()
	p.claimLabels(g)
	p.verifier.Func(&p.f)
	g.Func = new(ir.Func)
	g.Func.CopyFrom(&p.f)
	if p.debug != nil {
		p.debug.bindVariables(g.Func)
	}
}

func (p *parser) basicBlock(b ir.Block) {
	labelled := p.kind == tokLabel
	l := &p.locals[p.declare(labelled)]
	if l.value != ir.None {
		p.fail("this block's name is used earlier as a value")
	}
	*l = local{block: b, defined: true, isBlock: true}
	if labelled {
		p.f.Blocks[b].Pos = p.pos()
		p.next()
	}
	for p.block = b; !p.statement(); {
	}
}

// statement reads an instruction, and reports whether it ends its block.
func (p *parser) statement() (ends bool) {
	for p.kind == tokHash && p.number == noNumber { // a debug record
		kind, pos := strings.TrimPrefix(p.text, "#dbg_"), p.pos()
		p.next()
		p.skipDebugOperands(kind, pos)
	}
	p.instPos = p.pos()
	id, first := localID(0), ir.Value(len(p.f.Insts))
	if p.kind == tokLocal {
		id = p.declare(true)
		p.next()
		p.expect('=')
	}
	placed := len(p.f.Blocks[p.block].Insts)
	v := p.instruction()
	if p.kind == ',' {
		p.attachments(v, first)
	}
	if v != ir.None && p.f.Op(v) == ir.Invalid {
		v = p.apply(ir.Freeze, v) // a name never stands for a placeholder, and copies could form a cycle
	}
	switch hasValue := v != ir.None && p.f.Type(v) != ir.Void; {
	case hasValue && id == 0:
		p.define(p.instPos, p.declare(false), v)
	case hasValue:
		p.define(p.instPos, id, v)
	case id != 0:
		ir.Refuse(p.instPos, "an instruction without a value cannot have a name")
	}
	insts := p.f.Blocks[p.block].Insts
	if len(insts) == placed {
		if v != ir.None {
			p.emit(ir.Inst{Op: ir.Nop})
		}
		return false
	}
	return p.f.Op(insts[len(insts)-1]).IsTerminator()
}

// emit adds an instruction to the current block.
func (p *parser) emit(in ir.Inst, args ...ir.Value) ir.Value {
	in.Pos = p.instPos
	p.countBulk(&in, args)
	v := p.f.New(in, args...)
	if b := p.block; b != ir.NoBlock {
		p.f.Insts[v].Block = b
		p.f.Blocks[b].Insts = append(p.f.Blocks[b].Insts, v)
	}
	return v
}

// make emits an instruction that has nothing but a type and operands.
func (p *parser) make(op ir.Op, t ir.Type, args ...ir.Value) ir.Value {
	return p.emit(ir.Inst{Op: op, Type: t}, args...)
}

// apply emits an instruction whose type is that of its first operand.
func (p *parser) apply(op ir.Op, args ...ir.Value) ir.Value {
	return p.make(op, p.f.Type(args[0]), args...)
}

// splat returns x in every lane of type t, or x itself if it has that type.
func (p *parser) splat(t ir.Type, x ir.Value) ir.Value {
	if p.f.Type(x) == t {
		return x
	}
	if c := p.f.Retype(x, t); c != ir.None {
		return c
	}
	return p.make(ir.Splat, t, x)
}

// resize truncates or extends an integer to lanes of some width.
func (p *parser) resize(extend ir.Op, bits int, x ir.Value) ir.Value {
	from := p.f.Type(x)
	to := from.WithBits(bits)
	if !from.IsInt() {
		ir.Refuse(p.instPos, "expected an integer operand, found %s", p.typeName(from))
	}
	if from == to {
		return x
	}
	if n, ok := p.f.Sint(x); ok && extend == ir.SExt {
		return p.f.Int(to, n)
	}
	if n, ok := p.f.Uint(x); ok && extend == ir.ZExt {
		return p.f.Const(to, n)
	}
	return p.make(ir.ResizeOp(from, to, extend), to, x)
}

func (p *parser) blockName() blockUse {
	if p.kind != tokLocal {
		p.expected("a block's name")
	}
	use := blockUse{p.current(), p.pos()}
	p.next()
	return use
}

// successor reads the next target of the current block.
func (p *parser) successor() {
	p.expectWord("label")
	p.edges = append(p.edges, pendingEdge{p.block, p.blockName()})
}

func (p *parser) blockOf(use blockUse) ir.Block {
	l := p.locals[use.id]
	if !l.isBlock {
		p.seek(int(use.pos) - 1)
		p.fail("there is no block %s", excerpt(p.text))
	}
	return l.block
}

func (p *parser) phi() ir.Value {
	block, flags := p.block, p.flags(ir.Phi)
	t, start := p.valueType(), len(p.incoming)
	p.block = ir.NoBlock
	for more := p.kind == '['; more; more = p.kind == ',' && p.peek() == '[' && p.accept(',') {
		p.expect('[')
		var in incoming
		first, isLocal := ir.Value(len(p.f.Insts)), p.kind == tokLocal
		if in.value = p.value(t); !isLocal && !p.f.Op(in.value).IsConst() {
			in.first = first
		}
		p.expect(',')
		in.from = p.blockName()
		p.expect(']')
		p.incoming = append(p.incoming, in)
	}
	p.block = block
	if insts := p.f.Blocks[block].Insts; len(insts) > 0 && p.f.Op(insts[len(insts)-1]) != ir.Phi {
		ir.Refuse(p.instPos, "a phi must come before the other instructions of its block")
	}
	phi := p.emit(ir.Inst{Op: ir.Phi, Type: t, Flags: flags})
	p.phis = append(p.phis, pendingPhi{phi, start, len(p.incoming)})
	return phi
}

// connect adds the edges, and gives each phi its operands in the order of its block's predecessors.
func (p *parser) connect() {
	for _, e := range p.edges {
		to := p.blockOf(e.to)
		if to == ir.Entry {
			ir.Refuse(e.to.pos, "the entry block cannot be branched to")
		}
		p.f.AddEdge(e.from, to)
	}
	if len(p.phis) > 0 {
		p.fromBlock = ir.Resize(p.fromBlock, len(p.f.Blocks))
	}
	for _, pending := range p.phis {
		p.fillPhi(pending.phi, p.incoming[pending.start:pending.end])
	}
}

func (p *parser) fillPhi(phi ir.Value, sources []incoming) {
	pos, preds := p.f.At(phi).Pos, p.f.Blocks[p.f.At(phi).Block].Preds
	if len(sources) != len(preds) {
		ir.Refuse(pos, "the phi has %d values, but %d edges lead to its block", len(sources), len(preds))
	}
	for _, e := range preds {
		p.fromBlock[e.Block] = phiSource{phi: phi}
	}
	for _, in := range sources {
		from, v := p.blockOf(in.from), p.resolved(in.value)
		switch source := &p.fromBlock[from]; {
		case source.phi != phi:
			ir.Refuse(in.from.pos, "this block does not branch to the phi's block")
		case source.value == ir.None:
			source.value = v
			for w := in.first; w != ir.None && w <= v; w++ {
				if !p.f.Op(w).Floats() {
					p.f.Append(from, w)
				}
			}
		case source.value != v && in.first == ir.None:
			ir.Refuse(in.from.pos, "the phi has two different values for this block")
		}
	}
	args := p.stack[:0]
	for _, e := range preds {
		if args = append(args, p.fromBlock[e.Block].value); args[len(args)-1] == ir.None {
			ir.Refuse(pos, "the phi lacks a value for one of its block's predecessors")
		}
	}
	p.f.SetArgs(phi, args...)
	p.stack = args[:0]
}

// claimLabels marks the blocks whose address is taken.
func (p *parser) claimLabels(g *ir.Global) {
	for name, taken := range p.labels[g.ID] {
		if l := p.locals[p.find(name)]; l.isBlock && l.block != ir.Entry {
			p.f.Blocks[l.block].Label = taken.label
			delete(p.labels[g.ID], name)
		}
	}
	if len(p.labels[g.ID]) > 0 {
		p.labels = map[ir.GlobalID]map[localName]takenLabel{g.ID: p.labels[g.ID]}
		p.checkLabelsFound()
	}
}
