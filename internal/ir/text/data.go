package text

import (
	"encoding/binary"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// dataWriter collects one initializer. Its memory is reused.
type dataWriter struct {
	bytes  []byte
	chunks []ir.Chunk // whose Bytes are not cut yet
	starts []int      // of the chunks in bytes
	end    uint64     // the offset after the last chunk
	refs   []ir.Ref
	lanes  []byte
}

// longestGap is the most zeros that are cheaper to store than to start a new chunk after.
const longestGap = 32

func (w *dataWriter) write(offset uint64, bytes []byte) {
	if !slices.ContainsFunc(bytes, func(c byte) bool { return c != 0 }) {
		return
	}
	if len(w.chunks) == 0 || offset-w.end > longestGap || len(w.refs) > 0 && w.refs[len(w.refs)-1].Offset >= w.end {
		w.chunks, w.starts, w.end = append(w.chunks, ir.Chunk{Offset: offset}), append(w.starts, len(w.bytes)), offset
	}
	w.bytes = append(append(w.bytes, make([]byte, offset-w.end)...), bytes...)
	w.end = offset + uint64(len(bytes))
}

func (w *dataWriter) writeWord(offset uint64, t ir.Type, n uint64) {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], n&ir.LowBits(t.ElemBits()))
	w.write(offset, bytes[:t.Bytes()])
}

func (w *dataWriter) finish() *ir.Data {
	d := &ir.Data{Chunks: append([]ir.Chunk(nil), w.chunks...), Refs: append([]ir.Ref(nil), w.refs...)}
	bytes := slices.Clone(w.bytes)
	for i, start := range slices.Backward(w.starts) {
		d.Chunks[i].Bytes, bytes = slices.Clip(bytes[start:]), bytes[:start]
	}
	w.bytes, w.chunks, w.starts, w.refs = w.bytes[:0], w.chunks[:0], w.starts[:0], w.refs[:0]
	return d
}

func (p *parser) initializer(t ir.Type) *ir.Data {
	undef := p.text == "undef" || p.text == "poison"
	p.datum(t, 0)
	d := p.data.finish()
	d.Undef = undef
	return d
}

// datum reads the constant of type t that lies at an offset.
func (p *parser) datum(t ir.Type, offset uint64) {
	if n, ok := p.smallInt(t); ok {
		p.data.writeWord(offset, t, n)
		p.next()
		return
	}
	switch pos := p.pos(); {
	case p.text == "zeroinitializer", p.text == "undef", p.text == "poison", p.text == "null" && t.IsPtr() && !t.IsVector():
		p.next()
	case p.text == "c":
		p.data.lanes = p.stringBytes(t, p.data.lanes[:0])
		p.data.write(offset, p.data.lanes)
	case t.IsAggregate(), p.kind == '<' && t.ElemBits()%8 == 0:
		p.nest()
		p.members(t, func(member ir.Type, at uint64) { p.datum(member, offset+at) })
		p.depth--
	default:
		p.startScratch()
		p.writeValue(pos, p.value(t), offset)
	}
}

// startScratch prepares to read a constant outside any function.
func (p *parser) startScratch() {
	p.f.Reset(ir.Header{Module: p.m})
	p.block, p.instPos = ir.Entry, p.pos()
}

func (p *parser) writeValue(pos ir.Pos, v ir.Value, offset uint64) {
	t := p.f.Type(v)
	switch op := p.f.Op(v); {
	case t.IsVector() && op.IsConst():
		p.writeLanes(pos, v, offset)
	case op == ir.WideConst:
		bytes, _ := binary.Append(p.data.lanes[:0], binary.LittleEndian, p.f.Words(v)) // words always encode
		p.data.write(offset, bytes[:t.Bytes()])
	default:
		c := p.evaluate(pos, v)
		if !c.symbolic {
			p.data.writeWord(offset, t, uint64(c.Addend))
			return
		}
		if t.Bits() != 32 && t.Bits() != 64 {
			ir.Refuse(pos, "an address in an initializer must have 32 or 64 bits")
		}
		c.Offset, c.Size = offset, uint8(t.Bytes())
		p.data.refs = append(p.data.refs, c.Ref)
	}
}

// writeLanes writes a vector of numbers, whose lanes are packed bit to bit.
func (p *parser) writeLanes(pos ir.Pos, v ir.Value, offset uint64) {
	t := p.f.Type(v)
	bytes, width := ir.Resize(p.data.lanes, t.Bytes()), t.ElemBits()
	for i := range t.Lanes() {
		lane := p.f.ConstLane(v, i)
		if p.f.Op(lane) == ir.Undef {
			continue
		}
		if p.f.Op(lane) != ir.Const && p.f.Op(lane) != ir.WideConst {
			ir.Refuse(pos, "this constant expression is not supported in an initializer")
		}
		words := p.f.Words(lane)
		for bit := range width {
			at := i*width + bit
			bytes[at/8] |= byte(words[bit/64]>>(bit%64)&1) << (at % 8)
		}
	}
	p.data.write(offset, bytes)
	p.data.lanes = bytes
}

// linkValue is a number, which is Addend, or what a linker can compute.
type linkValue struct {
	ir.Ref
	symbolic bool
}

// linkTimeConstant reads a scalar constant outside a function. If t is Void it is an expression, of any type.
func (p *parser) linkTimeConstant(t ir.Type) linkValue {
	pos := p.pos()
	if p.startScratch(); t == ir.Void {
		return p.evaluate(pos, p.constantExpression())
	}
	return p.evaluate(pos, p.value(t))
}

// evaluate folds the instructions of a constant expression, whose depth is limited by that of its text.
func (p *parser) evaluate(pos ir.Pos, v ir.Value) (c linkValue) {
	in, ok := *p.f.At(v), true
	switch {
	case in.Type.IsVector() || in.Type.IsAggregate() || in.Type.Bits() > 64:
		ok = false
	case in.Op == ir.Const, in.Op == ir.Undef:
		c.Addend = int64(in.Aux)
	case in.Op == ir.Symbol:
		c.Target.Global, c.symbolic = ir.GlobalID(in.Aux), true
	case in.Op == ir.BlockAddress:
		c.Target, c.symbolic = ir.Address{Global: p.labelOwner[in.Aux-1], Label: uint32(in.Aux)}, true
	case in.Op.IsCast():
		c, ok = p.evaluateCast(pos, v)
	case in.Op.Arity() == 2:
		x, y := p.f.Args2(v)
		c, ok = combine(in, p.evaluate(pos, x), p.evaluate(pos, y))
	default:
		ok = false
	}
	if !ok {
		ir.Refuse(pos, "this constant expression (%s) is not supported in an initializer", in.Op)
	}
	c.Addend = ir.SignExtend(uint64(c.Addend), in.Type.Bits())
	return c
}

func (p *parser) evaluateCast(pos ir.Pos, v ir.Value) (c linkValue, ok bool) {
	x := p.f.Arg(v, 0)
	c = p.evaluate(pos, x)
	from, to := p.f.Type(x).Bits(), p.f.Type(v).Bits()
	switch p.f.Op(v) {
	case ir.ZExt, ir.PtrToInt, ir.IntToPtr:
		if !c.symbolic {
			c.Addend &= int64(ir.LowBits(from))
		}
		return c, !c.symbolic || to <= from
	case ir.SExt:
		return c, !c.symbolic
	case ir.AddrSpaceCast:
		c.Generic = c.symbolic && p.f.Type(v).AddrSpace() == 0
		return c, from == to
	case ir.Trunc, ir.Bitcast:
		return c, true
	}
	return c, false
}

func combine(in ir.Inst, x, y linkValue) (linkValue, bool) {
	if in.Op == ir.Add && y.symbolic {
		x, y = y, x
	}
	if in.Op == ir.Sub && x.symbolic && y.symbolic && !x.Relative && !y.Relative {
		x.Relative, x.Base, y.symbolic = true, y.Target, false
	}
	switch {
	case y.symbolic:
		return x, false
	case in.Op == ir.Add:
		x.Addend += y.Addend
	case in.Op == ir.Sub:
		x.Addend -= y.Addend
	case in.Op == ir.PtrAdd:
		x.Addend += y.Addend * int64(in.Aux)
	case x.symbolic:
		return x, false
	case in.Op == ir.Mul:
		x.Addend *= y.Addend
	case in.Op == ir.And:
		x.Addend &= y.Addend
	case in.Op == ir.Or:
		x.Addend |= y.Addend
	case in.Op == ir.Xor:
		x.Addend ^= y.Addend
	case in.Op == ir.Shl:
		x.Addend <<= uint64(y.Addend)
	default:
		return x, false
	}
	return x, true
}
