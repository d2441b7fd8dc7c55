package text

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// elementAddress reads the operands of a getelementptr. The constant offsets are summed and added last,
// where an address mode can take them.
func (p *parser) elementAddress(flags ir.Flags) ir.Value {
	t := p.sizedType()
	p.expect(',')
	pos := p.pos()
	address, offset := p.typedValue(), uint64(0)
	if !p.f.Type(address).IsPtr() {
		ir.Refuse(pos, "expected a pointer, found %s", p.typeName(p.f.Type(address)))
	}
	result := p.f.Type(address)
	for first := true; p.kind == ',' && p.peek() != '!'; first = false {
		p.next()
		p.acceptWord("inrange")
		pos = p.pos()
		indexType, index := p.valueType(), ir.None
		n, isConst := p.smallInt(indexType)
		if isConst {
			p.next()
		} else {
			index = p.value(indexType)
			n, isConst = p.f.At(index).Aux, p.f.Op(index) == ir.Const
			result = p.indexedShape(pos, result, indexType)
		}
		n = uint64(ir.SignExtend(n, indexType.ElemBits()))
		if !first && t.IsAggregate() && !p.m.Aggregate(t).IsArray {
			if !isConst || n >= p.m.Aggregate(t).Len {
				ir.Refuse(pos, "the index is not the number of a field of %s", p.typeName(t))
			}
			field, at := p.m.Aggregate(t).Member(n)
			t, offset = field, offset+at
			continue
		}
		if !first {
			t = p.elementOf(pos, t)
		}
		switch scalable := t.IsScalable() || p.anyScalable && p.shapeOf(t).scalable; {
		case isConst && (!scalable || n == 0):
			offset += n * p.m.Size(t)
		case index == ir.None:
			index = p.f.Const(indexType, n)
			fallthrough
		default:
			address = p.addIndex(address, index, p.m.Size(t), scalable, flags)
		}
	}
	address = p.splat(result, address)
	if offset == 0 {
		return address
	}
	return p.emit(ir.Inst{Op: ir.PtrAdd, Flags: flags, Type: result, Aux: 1}, address, p.f.Const(result.AsInt(), offset))
}

// indexedShape returns the type of an address of type t after an index.
func (p *parser) indexedShape(pos ir.Pos, t, index ir.Type) ir.Type {
	if !index.IsInt() || index.IsVector() && t.IsVector() && index.AsBool() != t.AsBool() {
		ir.Refuse(pos, "an address of type %s cannot take an index of type %s", t, p.typeName(index))
	}
	if index.IsVector() {
		return index.WithElem(t.Elem())
	}
	return t
}

func (p *parser) elementOf(pos ir.Pos, t ir.Type) ir.Type {
	if t.IsAggregate() {
		return p.m.Aggregate(t).Fields[0]
	}
	if !t.IsVector() {
		ir.Refuse(pos, "type %s has no members to index", t)
	}
	return t.Elem()
}

func (p *parser) addIndex(address, index ir.Value, size uint64, scalable bool, flags ir.Flags) ir.Value {
	t := p.f.Type(address)
	index = p.resize(ir.SExt, t.ElemBits(), index)
	if indexType := p.f.Type(index); indexType.IsVector() {
		t = indexType.WithElem(t.Elem())
	}
	if scalable {
		indexType := p.f.Type(index)
		index = p.apply(ir.Mul, index, p.splat(indexType, p.make(ir.VScale, indexType.Elem())))
	}
	if size == 0 {
		return address
	}
	return p.emit(ir.Inst{Op: ir.PtrAdd, Flags: flags, Type: t, Aux: size}, p.splat(t, address), p.splat(t.AsInt(), index))
}

// alignment reads an optional ", align N", and returns its logarithm or that of the default.
func (p *parser) alignment(otherwise uint64) uint8 {
	if p.kind == ',' && p.peek() == 'a' {
		p.next()
		p.expectWord("align")
		otherwise = min(p.alignValue(), MaxAlign)
	}
	return uint8(ir.Log2(otherwise))
}

func (p *parser) pointer() ir.Value { return p.value(p.pointerType()) }

// access emits a memory operation whose address is args[0].
func (p *parser) access(in ir.Inst, access ir.Access, args ...ir.Value) ir.Value {
	access.Space = uint8(p.f.Type(args[0]).AddrSpace())
	if in.Aux = access.Pack(); access.Ordering != ir.NotAtomic {
		in.Flags |= ir.Volatile
	}
	return p.emit(in, args...)
}

// accessKind reads the words before the operands of a load or a store.
func (p *parser) accessKind() (atomic bool, flags ir.Flags) {
	if atomic = p.acceptWord("atomic"); p.acceptWord("volatile") {
		flags = ir.Volatile
	}
	return atomic, flags
}

func (p *parser) load() ir.Value {
	atomic, flags := p.accessKind()
	t := p.valueType()
	p.expect(',')
	address, access := p.pointer(), ir.Access{}
	if atomic {
		access = p.atomicity()
	}
	return p.access(ir.Inst{Op: ir.Load, Sub: p.alignment(p.m.Align(t)), Flags: flags, Type: t}, access, address)
}

func (p *parser) store() ir.Value {
	atomic, flags := p.accessKind()
	x := p.typedValue()
	p.expect(',')
	address, access := p.pointer(), ir.Access{}
	if atomic {
		access = p.atomicity()
	}
	return p.access(ir.Inst{Op: ir.Store, Sub: p.alignment(p.m.Align(p.f.Type(x))), Flags: flags}, access, address, x)
}

var orderingNames = [...]string{
	ir.Unordered: "unordered", ir.Monotonic: "monotonic", ir.Acquire: "acquire", ir.Release: "release",
	ir.AcqRel: "acq_rel", ir.SeqCst: "seq_cst",
}

func (p *parser) ordering() ir.Ordering {
	ordering, ok := p.oneOf(orderingNames[:])
	if !ok {
		p.expected("a memory order such as seq_cst")
	}
	return ir.Ordering(ordering)
}

// atomicity reads an optional scope and an ordering. A scope that weft does not know is taken as the widest.
func (p *parser) atomicity() (access ir.Access) {
	if p.acceptWord("syncscope") {
		p.expect('(')
		switch strings.TrimSuffix(p.quoted(), "-one-as") {
		case "singlethread":
			access.Scope = ir.SingleThread
		case "wavefront":
			access.Scope = ir.Wave
		case "workgroup", "block":
			access.Scope = ir.Workgroup
		case "agent", "device", "cluster":
			access.Scope = ir.Device
		}
		p.expect(')')
	}
	access.Ordering = p.ordering()
	return access
}

var updateNames = [...]string{
	ir.UpdateXchg: "xchg", ir.UpdateAdd: "add", ir.UpdateSub: "sub", ir.UpdateAnd: "and", ir.UpdateNand: "nand",
	ir.UpdateOr: "or", ir.UpdateXor: "xor", ir.UpdateSMax: "max", ir.UpdateSMin: "min", ir.UpdateUMax: "umax",
	ir.UpdateUMin: "umin", ir.UpdateFAdd: "fadd", ir.UpdateFSub: "fsub", ir.UpdateFMax: "fmax", ir.UpdateFMin: "fmin",
	ir.UpdateIncWrap: "uinc_wrap", ir.UpdateDecWrap: "udec_wrap",
}

func (p *parser) atomicRMW() ir.Value {
	p.acceptWord("volatile")
	update, ok := p.oneOf(updateNames[:])
	if !ok {
		p.fail("atomicrmw %s is not supported", excerpt(p.text))
	}
	address, x := p.pointer(), p.nextValue()
	t, access := p.f.Type(x), p.atomicity()
	access.Update = ir.Update(update)
	return p.access(ir.Inst{Op: ir.AtomicRMW, Sub: p.alignment(uint64(ir.CeilPow2(t.Bytes()))), Type: t}, access, address, x)
}

func (p *parser) cmpXchg() ir.Value {
	p.acceptWord("weak")
	p.acceptWord("volatile")
	address, expected, replacement := p.pointer(), p.nextValue(), p.nextValue()
	t, access := p.f.Type(expected), p.atomicity()
	access.Ordering = access.Ordering.Join(p.ordering()) // with the order on failure
	in := ir.Inst{Op: ir.CmpXchg, Sub: p.alignment(uint64(ir.CeilPow2(t.Bytes()))), Type: t}
	old := p.access(in, access, address, expected, replacement)
	return p.join(p.measured(p.m.Struct("", []ir.Type{t, ir.I1}, false)), old, p.compare(ir.EQ, old, expected))
}

func (p *parser) compare(pred ir.Pred, x, y ir.Value) ir.Value {
	if pred.IsFloat() {
		return p.binary(ir.Inst{Op: ir.FCmp, Sub: uint8(pred)}, x, y)
	}
	return p.binary(ir.Inst{Op: ir.ICmp, Sub: uint8(pred)}, x, y)
}

// join returns the struct of type t that has these members.
func (p *parser) join(t ir.Type, members ...ir.Value) ir.Value {
	v := p.f.Undef(t)
	for i, member := range members {
		v = p.emit(ir.Inst{Op: ir.InsertValue, Type: t, Aux: uint64(i)}, v, member)
	}
	return v
}

func (p *parser) fence() ir.Value {
	return p.emit(ir.Inst{Op: ir.Fence, Aux: p.atomicity().Pack()})
}

func (p *parser) alloca() ir.Value {
	if p.text == "inalloca" || p.text == "swifterror" {
		p.fail("%q is not supported", p.text)
	}
	pos, t := p.pos(), p.sizedType()
	size, align, count, space := p.m.Size(t), p.m.Align(t), ir.None, 0
	for p.kind == ',' && p.peek() != '!' {
		switch p.next(); {
		case p.acceptWord("align"):
			align = p.objectAlign()
		case p.text == "addrspace":
			space = p.addrSpace()
		default:
			count = p.typedValue()
		}
	}
	in := ir.Inst{Op: ir.Alloca, Sub: uint8(ir.Log2(align)), Type: p.m.Ptr(space)}
	n, isConst := uint64(1), true
	if count != ir.None {
		if countType := p.f.Type(count); !countType.IsInt() || countType.IsVector() {
			ir.Refuse(pos, "the number of elements must be an integer")
		}
		if n, isConst = p.f.Uint(count); !isConst {
			n = 1
		}
	}
	high, size := bits.Mul64(size, n)
	p.checkObjectSize(pos, size|min(high, 1)<<63)
	scalable := t.IsScalable() || p.anyScalable && p.shapeOf(t).scalable
	if isConst && p.block == ir.Entry {
		in.Aux = size
		if scalable {
			in.Flags = ir.PerVScale
		}
		if p.isProtectedArray(t, n) {
			in.Flags |= ir.HoldsArray
		}
		return p.emit(in)
	}
	bytes := p.f.Const(in.Type.AsInt(), size)
	if !isConst {
		bytes = p.apply(ir.Mul, p.resize(ir.ZExt, in.Type.ElemBits(), count), bytes)
	}
	if scalable {
		bytes = p.apply(ir.Mul, p.make(ir.VScale, in.Type.AsInt()), bytes)
	}
	in.Op = ir.DynAlloca
	return p.emit(in, bytes)
}

// isProtectedArray reports whether a slot for count values of type t holds an array that calls for a stack protector.
func (p *parser) isProtectedArray(t ir.Type, count uint64) bool {
	switch shape := p.shapeOf(t); p.f.Protector {
	case ir.NoProtector:
		return false
	case ir.ProtectBuffers:
		const usualLeast = 8
		least, err := strconv.ParseUint(p.f.Options["stack-protector-buffer-size"], 10, 64)
		if err != nil {
			least = usualLeast
		}
		// A count is what alloca() leaves, whatever the type.
		return shape.hasArray && shape.buffer >= least || count > 1 && count*p.m.Size(t) >= least
	default:
		return shape.hasArray || count > 1
	}
}
