package dwarf

import (
	"cmp"
	"debug/dwarf"
	"math/big"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/debuginfo"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
)

// variable is a local variable in one scope. It has an expression for each span in which it can be found.
type variable struct {
	node        *debuginfo.Node
	spans       []span
	expressions []object.Data
}

// DWARF's operations.
const (
	opAddress         = 0x03
	opConst4          = 0x0c
	opConst8          = 0x0e
	opConstUnsigned   = 0x10
	opDup             = 0x12
	opMinus           = 0x1c
	opPlus            = 0x22
	opRegister        = 0x90
	opFromFrame       = 0x91
	opFromRegister    = 0x92
	opPiece           = 0x93
	opThreadAddress   = 0x9b
	opCallFrame       = 0x9c
	opImplicitValue   = 0x9e
	opStackValue      = 0x9f
	mostImplicitBytes = 64
)

// part is a fragment of a variable, with an expression for each of some spans.
type part struct {
	fragment debuginfo.Fragment
	variable
}

// findVariables gives each scope its variables. The bindings of one variable stand together, lowest fragment first.
func (d *describer) findVariables() {
	bindings, stays := d.f.IR.Bindings, d.follow(d.f.Homes)
	for i := 0; i < len(bindings); {
		first, parts := &bindings[i], []part(nil)
		s := d.scopeOfBinding(first)
		for ; i < len(bindings) && bindings[i].Variable == first.Variable && d.scopeOfBinding(&bindings[i]) == s; i++ {
			parts = append(parts, d.partOf(&bindings[i], d.f.Homes[i], stays))
		}
		if s != nil && s.spans != nil {
			s.variables = append(s.variables, d.join(first.Variable, parts))
		}
	}
	d.addLost(d.root)
}

func (d *describer) scopeOfBinding(b *ir.Binding) *scope {
	at := d.locator.Inlined(b.Pos, b.Location)
	if at == nil {
		return nil
	}
	return d.scopeOf(b.Variable.Scope, at.InlinedAt)
}

// addLost lists the variables of which nothing is left, so that no other of the same name is shown in their place.
// It also puts the parameters first.
func (d *describer) addLost(s *scope) {
	for _, node := range s.node.Elements {
		if node == nil || node.Tag != dwarf.TagVariable || node.Has(debuginfo.Definition) {
			continue
		}
		home := d.scopes[scopeKey{node.Scope.Block(), s.call}]
		if home != nil && !slices.ContainsFunc(home.variables, func(v *variable) bool { return v.node == node }) {
			home.variables = append(home.variables, &variable{node: node})
		}
	}
	// Less one, the 0 of a variable that is no parameter is the largest number.
	slices.SortStableFunc(s.variables, func(a, b *variable) int { return cmp.Compare(a.node.Number-1, b.node.Number-1) })
	for _, child := range s.children {
		d.addLost(child)
	}
}

func (d *describer) partOf(b *ir.Binding, home mach.Home, stays map[mach.Home][]stay) part {
	p, end := part{fragment: b.Fragment}, d.endOf(b)
	add := func(s span, e object.Data) {
		if s.to = min(s.to, end); s.from < s.to && len(e.Bytes) > 0 {
			p.spans, p.expressions = append(p.spans, s), append(p.expressions, e)
		}
	}
	bits := b.Fragment.Size
	if t := b.Variable.Type.Underlying(); bits == 0 && t != nil {
		bits = cmp.Or(t.Size, uint64(8*d.module.file.PointerSize))
	}
	if c := d.constantOf(b); c != nil {
		add(span{0, end}, implicitValue(c, bits))
		return p
	}
	// The bits of a register above a narrow value are unknown.
	if !b.InMemory && b.Value != ir.None && uint64(b.Type.Bits()) < bits {
		return p
	}
	add(span{0, end}, d.fixedPlace(b, home))
	for _, s := range stays[home] {
		add(s.span, d.inRegister(b, s.reg))
	}
	return p
}

// endOf returns the index up to which a binding holds.
func (d *describer) endOf(b *ir.Binding) int {
	if b.Until == 0 {
		return d.size
	}
	entry := d.blocks[d.f.Order[0]]
	for i := entry.from; i < entry.to; i++ {
		if d.code[i].Pos >= b.Until {
			return i
		}
	}
	return entry.to
}

func (d *describer) constantOf(b *ir.Binding) *debuginfo.Constant {
	f := d.f.IR
	v := f.Resolve(b.Value)
	if bits, ok := f.Uint(v); ok && !b.InMemory && !b.Type.IsVector() && f.Type(v).Bits() == b.Type.Bits() {
		return &debuginfo.Constant{Number: new(big.Int).SetUint64(bits), Width: b.Type.Bits()}
	}
	return b.Constant
}

// implicitValue returns the expression for a constant that fills some bits.
func implicitValue(c *debuginfo.Constant, bits uint64) (e object.Data) {
	if size := (bits + 7) / 8; size > 0 && size <= mostImplicitBytes {
		e.Byte(opImplicitValue, byte(size))
		e.Byte(littleEndian(c.Number, int(size))...)
	}
	return e
}

// littleEndian returns the low bytes of a number in two's complement.
func littleEndian(n *big.Int, size int) []byte {
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(8*size))
	bytes := new(big.Int).Mod(n, modulus).FillBytes(make([]byte, size))
	slices.Reverse(bytes)
	return bytes
}

// fixedPlace returns the expression for a binding that needs no register. It is empty for any other.
func (d *describer) fixedPlace(b *ir.Binding, home mach.Home) (e object.Data) {
	frame := &d.f.Frame
	global := cmp.Or(b.Global, d.f.IR.GlobalOf(d.f.IR.Resolve(b.Value)))
	switch {
	case global != nil && global.TLS == ir.NotThreadLocal:
		e = d.module.addressOf(global)
	case home.Kind == mach.AddressOfSlot:
		e = d.fromRegister(frame.Origin.Register, frame.Origin.Offset+frame.Slots[home.Slot].Offset)
	case home.Kind == mach.AddressOfArgument:
		e = d.fromRegister(mach.NoReg, home.Offset)
	case home.Kind == mach.AmongArguments && !b.InMemory:
		return d.fromRegister(mach.NoReg, home.Offset)
	case home.Kind == mach.AmongArguments:
		e = d.fromRegister(mach.NoReg, home.Offset)
		e.Byte(debuginfo.OpDeref)
	}
	switch {
	case len(e.Bytes) == 0:
	case b.InMemory:
		e.Byte(b.Path...)
	default:
		e.Byte(opStackValue)
	}
	return e
}

// fromRegister returns the expression for an offset from a register, or for NoReg from the caller's stack pointer.
func (d *describer) fromRegister(r mach.Reg, offset int64) (e object.Data) {
	if r == mach.NoReg {
		e.Byte(opFromFrame)
	} else {
		number, _ := d.module.target.Register(r)
		e.Byte(opFromRegister)
		e.Unsigned(uint64(number))
	}
	e.Bytes = debuginfo.AppendSigned(e.Bytes, offset)
	return e
}

func (d *describer) inRegister(b *ir.Binding, r mach.Reg) (e object.Data) {
	const mostBits = 64 // that every move keeps
	switch {
	case b.InMemory:
		e = d.fromRegister(r, 0)
		e.Byte(b.Path...)
	case b.Type.Bits() <= mostBits:
		number, _ := d.module.target.Register(r)
		e.Byte(opRegister)
		e.Unsigned(uint64(number))
	}
	return e
}

// addressOf returns the expression for the address of a global. It is empty if that cannot be had.
func (m *Module) addressOf(g *ir.Global) (e object.Data) {
	isThreadLocal := g.TLS != ir.NotThreadLocal
	if isThreadLocal && m.target.ThreadOffset == 0 {
		return e
	}
	switch symbol, size := m.symbolOf(g), uint8(m.file.PointerSize); {
	case symbol == nil:
	case isThreadLocal:
		e.Byte([...]byte{4: opConst4, 8: opConst8}[size])
		e.Ref(object.Ref{Size: size, Type: m.target.ThreadOffset, Target: symbol})
		e.Byte(opThreadAddress)
	default:
		e.Byte(opAddress)
		m.address(&e, symbol)
	}
	return e
}

// join makes a variable of its parts. Each of its spans ends where any part changes its place.
func (d *describer) join(node *debuginfo.Node, parts []part) *variable {
	var bounds []int
	for _, p := range parts {
		for _, s := range p.spans {
			bounds = append(bounds, s.from, s.to)
		}
	}
	slices.Sort(bounds)
	bounds = slices.Compact(bounds)
	v := &variable{node: node}
	for i := 1; i < len(bounds); i++ {
		var pieces []piece
		for j := range parts {
			p := &parts[j]
			if len(p.spans) > 0 && p.spans[0].to < bounds[i] {
				p.spans, p.expressions = p.spans[1:], p.expressions[1:]
			}
			if len(p.spans) > 0 && p.spans[0].from < bounds[i] {
				pieces = append(pieces, piece{p.fragment, p.expressions[0]})
			}
		}
		if e := joinPieces(pieces, node.Type.Underlying()); len(e.Bytes) > 0 {
			v.spans, v.expressions = append(v.spans, span{bounds[i-1], bounds[i]}), append(v.expressions, e)
			d.labelSpan(v.spans[len(v.spans)-1])
		}
	}
	return v
}

// piece is where a fragment of a variable is.
type piece struct {
	debuginfo.Fragment
	expression object.Data
}

// joinPieces returns the expression for a variable of some type, from pieces in rising order. The bytes that none of
// them covers are stated to be missing.
func joinPieces(pieces []piece, t *debuginfo.Node) (e object.Data) {
	done := uint64(0)
	reach := func(bit uint64) {
		if bit > done {
			e.Byte(opPiece)
			e.Unsigned((bit - done) / 8)
			done = bit
		}
	}
	for _, p := range pieces {
		if p.Size == 0 {
			return p.expression
		}
		if p.Offset%8 == 0 && p.Size%8 == 0 && p.Offset >= done {
			reach(p.Offset)
			e.Append(p.expression)
			reach(p.Offset + p.Size)
		}
	}
	if done > 0 && t != nil {
		reach(t.Size &^ 7)
	}
	return e
}
