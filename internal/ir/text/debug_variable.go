package text

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"encoding/binary"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/debuginfo"
)

// A function says where its variables are by debug records, or before LLVM 19 by calls of llvm.dbg.*. They are read
// once the body is copied out, so that the constants which they mention leave no trace in it.
//
// A variable gets a place if all of its records agree on one. A parameter that is assigned to later keeps the place in
// which it arrives, up to then.

// debugRecord is a record that is yet to be read.
type debugRecord struct {
	kind     string // declare, value or assign
	pos      ir.Pos
	operands int // where their list starts
	inEntry  bool
}

// statedPlace is what one record says.
type statedPlace struct {
	ir.Binding
	inEntry bool
	// isStored says that it reports a store to the variable's memory which the code still makes.
	isStored bool
}

// skipDebugOperands moves past the operands of a record, and notes them for later.
func (p *parser) skipDebugOperands(kind string, pos ir.Pos) {
	if p.debug != nil && kind != "label" && p.kind == '(' {
		p.debug.records = append(p.debug.records, debugRecord{kind, pos, p.start, p.block == ir.Entry})
	}
	p.skipArguments()
}

// instance is a variable in one inlined call.
type instance struct {
	variable *debuginfo.Node
	call     *debuginfo.Location
}

// bindVariables reads the records of the function that has just been read.
func (d *debugReader) bindVariables(f *ir.Func) {
	var stated []statedPlace
	for _, record := range d.records {
		stated = append(stated, d.readRecord(record))
	}
	d.readAll()
	var order []instance
	places := map[instance][]statedPlace{}
	for _, s := range stated {
		if s.Variable == nil || s.Variable.Tag != dwarf.TagVariable || s.Location == nil {
			continue
		}
		key := instance{s.Variable, s.Location.InlinedAt}
		if places[key] == nil {
			order = append(order, key)
		}
		places[key] = append(places[key], s)
	}
	entryEnd := f.At(f.Terminator(ir.Entry)).Pos + 1
	for _, key := range order {
		f.Bindings = append(f.Bindings, settlePlaces(f, places[key], entryEnd)...)
	}
	d.records = d.records[:0]
	clear(d.assignments)
}

func (d *debugReader) readRecord(record debugRecord) statedPlace {
	s := statedPlace{Binding: ir.Binding{Pos: record.pos}, inEntry: record.inEntry}
	d.seek(record.operands)
	d.expect('(')
	value := d.recordedValue()
	s.Variable = d.node(d.nextMetadata())
	e := d.expression(d.nextMetadata())
	s.Fragment = e.Fragment
	switch isDeref := bytes.Equal(e.Code, []byte{debuginfo.OpDeref}); {
	case record.kind == "assign":
		d.readAssignment(&s, e)
	case e.Unknown || e.IsValue:
	case record.kind == "declare":
		d.bindAddress(&s.Binding, value, e.Code)
	case record.kind == "value" && isDeref:
		d.bindAddress(&s.Binding, value, nil)
	case record.kind == "value" && len(e.Code) == 0:
		d.bindValue(&s.Binding, value)
	}
	if d.kind == ',' {
		s.Location = d.location(d.nextMetadata())
	} else {
		s.Location = d.At(record.pos)
	}
	return s
}

// readAssignment reads the rest of a record that is tied to a store, or to the slot itself. If that store is gone, the
// variable's memory does not follow its value.
func (d *debugReader) readAssignment(s *statedPlace, e debuginfo.Expression) {
	tied, exists := ir.None, false
	if id := d.nextMetadata(); id != nil {
		tied, exists = d.assignments[id.start]
	}
	d.expect(',')
	address := d.recordedValue()
	path := d.expression(d.nextMetadata())
	switch {
	case !exists || address == ir.None || d.f.Op(address) == ir.Undef || e.Unknown || path.Unknown:
	case tied != ir.None && d.f.Op(tied) == ir.Alloca:
		d.bindAddress(&s.Binding, address, path.Code)
	default:
		s.isStored = true
	}
}

// recordedValue reads a record's value. It returns None for a list of several, and for none.
func (d *debugReader) recordedValue() ir.Value {
	d.acceptWord("metadata")
	start, v := d.lexer, ir.None
	if d.kind != tokMeta {
		d.block = ir.NoBlock
		// A value that weft could not compile is only one that it cannot show.
		_ = ir.Catch(func() { v = d.typedValue() })
		d.depth, d.inConstant = 0, 0
	}
	if v == ir.None {
		d.lexer = start
		d.skipOperand()
	}
	return v
}

// nextMetadata reads a comma and a node.
func (d *debugReader) nextMetadata() *node {
	d.expect(',')
	d.acceptWord("metadata")
	return d.nodeUse()
}

// bindValue binds a variable to v, if that is steady or is loaded or returned once, in the entry block.
func (d *debugReader) bindValue(b *ir.Binding, v ir.Value) {
	f := &d.f
	switch in := f.At(v); {
	case v == ir.None || in.Type.IsAggregate() || in.Type.IsScalable():
	case in.Op == ir.Symbol:
		b.Global = f.GlobalOf(v)
	case (in.Op == ir.Const || in.Op == ir.WideConst) && !in.Type.IsVector():
		b.Constant = &debuginfo.Constant{Number: fromWords(f.Words(v)), Width: in.Type.Bits()}
	case in.Op == ir.Param || in.Op == ir.Alloca || in.Block == ir.Entry && in.Op.IsOneOf(ir.Load, ir.Call):
		b.Value, b.Type = v, in.Type
	}
}

// bindAddress binds a variable to the memory that a path leads to from v.
func (d *debugReader) bindAddress(b *ir.Binding, v ir.Value, path []byte) {
	f := &d.f
	if f.Op(v) == ir.PtrAdd {
		index, isConstant := f.Sint(f.Arg(v, 1))
		if !isConstant || index < 0 {
			return
		}
		offset := binary.AppendUvarint([]byte{debuginfo.OpPlusUconst}, uint64(index)*f.At(v).Aux)
		v, path = f.Arg(v, 0), append(offset, path...)
	}
	if f.Op(v) == ir.DynAlloca {
		b.Value, b.Type = v, f.Type(v)
	} else if !f.Op(v).IsOneOf(ir.Const, ir.WideConst) {
		d.bindValue(b, v)
	}
	b.InMemory, b.Path = true, path
}

// settlePlaces returns the bindings that follow from all records of a variable: one for each fragment.
func settlePlaces(f *ir.Func, stated []statedPlace, entryEnd ir.Pos) (bindings []ir.Binding) {
	first := stated[0]
	unknown := []ir.Binding{{Variable: first.Variable, Location: first.Location, Pos: first.Pos}}
	stated = slices.DeleteFunc(stated, func(s statedPlace) bool { return s.isStored })
	byOffset := func(a, b statedPlace) int { return cmp.Compare(a.Fragment.Offset, b.Fragment.Offset) }
	slices.SortStableFunc(stated, byOffset)
	for len(stated) > 0 {
		n, own := 1, stated[0].Fragment
		for n < len(stated) && stated[n].Fragment == own {
			n++
		}
		if n < len(stated) && (own.Size == 0 || stated[n].Fragment.Offset < own.Offset+own.Size) {
			return unknown // fragments overlap
		}
		bindings, stated = append(bindings, settleFragment(f, stated[:n], entryEnd)), stated[n:]
	}
	if bindings == nil {
		return unknown
	}
	return bindings
}

func settleFragment(f *ir.Func, stated []statedPlace, entryEnd ir.Pos) ir.Binding {
	b := stated[0].Binding
	other := slices.IndexFunc(stated, func(s statedPlace) bool { return !samePlace(&s.Binding, &b) })
	arrives := stated[0].inEntry && f.Op(b.Value) == ir.Param && b.Variable.Number > 0 && b.Location.InlinedAt == nil
	switch {
	case other < 0:
	case arrives:
		b.Until = min(stated[other].Pos, entryEnd)
	default:
		b.Value, b.Global, b.Constant = ir.None, nil, nil
	}
	return b
}

func samePlace(a, b *ir.Binding) bool {
	if a.Constant != nil || b.Constant != nil {
		return a.Constant != nil && b.Constant != nil && a.Constant.Number.Cmp(b.Constant.Number) == 0
	}
	return a.Value == b.Value && a.Global == b.Global && a.InMemory == b.InMemory && bytes.Equal(a.Path, b.Path)
}
