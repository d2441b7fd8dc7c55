package nvptx

import (
	"fmt"
	"iter"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// shape is how a parameter or a result is declared: as a scalar of a kind, or else as an array of bytes.
type shape struct {
	kind        kind
	size, align uint64
	// laneBytes is the room for each lane of a vector whose lanes are not whole bytes, such as a mask.
	laneBytes uint64
}

// sourceType returns the type that the source has for a slot, which may be one of its parts.
func sourceType(slot *ir.Slot) ir.Type {
	if slot.Parts > 0 {
		return slot.Whole
	}
	return slot.Type
}

// shapeOf follows llc. A kernel takes scalars at their own size, and a function at 32 bits or more.
func shapeOf(m *ir.Module, slot *ir.Slot, kernel bool, pos ir.Pos) shape {
	t := sourceType(slot)
	switch {
	case slot.Attrs&ir.ByVal != 0:
		if m.Size(slot.Pointee) > maxByValue {
			ir.Refuse(pos, "a byval parameter of more than %d bytes is not supported on NVPTX", maxByValue)
		}
		return shape{size: max(1, m.Size(slot.Pointee)), align: max(uint64(slot.Align), m.Align(slot.Pointee))}
	case t.IsVector() && !kernel && (t.ElemBits() < 8 || !ir.IsPow2(t.ElemBits())):
		lane := uint64(ir.CeilPow2(t.Elem().Bytes()))
		return shape{size: lane * uint64(ir.CeilPow2(t.Lanes())), align: max(lane, m.Align(t)), laneBytes: lane}
	case t.IsAggregate() || t.IsVector() || t.Bits() > 64 || t.IsFloat() && t.Bits() == 16:
		return shape{size: m.Size(t), align: min(m.Align(t), 128)}
	}
	size, family := uint64(ir.CeilPow2(t.Bytes())), u8
	if !kernel {
		size, family = max(size, 4), b8
	} else if t.IsFloat() {
		family = f16 - 1
	}
	return shape{kind: family + kind(ir.Log2(size)), size: size, align: size}
}

func (sh shape) declare(name string) string {
	if sh.kind != noKind {
		return ".param " + kindNames[sh.kind] + " " + name
	}
	return fmt.Sprintf(".param .align %d .b8 %s[%d]", sh.align, name, sh.size)
}

// pieces yields the offsets and types of aligned integers, of at most some bytes, that cover the shape.
func (sh shape) pieces(most uint64) iter.Seq2[uint64, ir.Type] {
	return func(yield func(uint64, ir.Type) bool) {
		unit := min(most, sh.align)
		for offset := uint64(0); offset < sh.size; offset += unit {
			unit = min(unit, 1<<ir.Log2(sh.size-offset))
			if !yield(offset, ir.Int(8*int(unit))) {
				return
			}
		}
	}
}

// place is where one slot of a lowered signature lies.
type place struct {
	shape
	number int // of the parameter
	offset uint64
}

// placesOf returns the place of each slot, and the shape of each parameter. One without a size has no slot.
func placesOf(m *ir.Module, slots []ir.Slot, kernel bool, pos ir.Pos) (places []place, shapes []shape) {
	end := uint64(0)
	for i := range slots {
		slot := &slots[i]
		if slot.Part == 0 {
			if sh := shapeOf(m, slot, kernel, pos); sh.size > 0 {
				shapes, end = append(shapes, sh), 0
			} else {
				continue
			}
		}
		at := place{shapes[len(shapes)-1], len(shapes) - 1, slot.Offset}
		if slot.Parts > 0 && slot.Attrs&ir.ByVal == 0 {
			if at.laneBytes != 0 {
				at.offset = end
			}
			if at.offset < end || at.offset+uint64(slot.Type.Bytes()) > at.size {
				ir.Refuse(pos, "the type %s cannot be passed on NVPTX, since it has integers of an odd width", m.String(slot.Whole))
			}
			end = at.offset + uint64(slot.Type.Bytes())
		}
		places = append(places, at)
	}
	return places, shapes
}

// unit returns the integer in which a value of type t is moved. It is narrower than t only in a packed struct.
func (at place) unit(t ir.Type) ir.Type {
	alignment := at.align | at.offset
	return ir.Int(8 * int(min(uint64(t.Bytes()), alignment&-alignment)))
}

func paramAccess(op mach.Opcode, k kind, ref mach.Ref, offset uint64) mach.Inst {
	in := mach.Inst{Op: op, Size: uint8(k), Traits: mach.Loads, Form: uint16(qualify(paramSpace)), Ref: ref, Disp: int32(offset)}
	if op == st {
		in.Traits = mach.Stores
	}
	return in
}

func (s selector) receive(dst mach.VReg, t ir.Type, ref mach.Ref, at place) {
	read := func(dst mach.VReg, k kind, offset int) mach.VReg {
		s.Emit(paramAccess(ld, k, ref, at.offset+uint64(offset)), dst.Def()).Imm = int64(at.number)
		return dst
	}
	switch unit := at.unit(t); {
	case t == ir.I1:
		bit := s.TempIn(shorts)
		s.Emit(typed(and, b16), bit.Def(), read(s.TempIn(shorts), b8, 0).Use(), literal(1))
		s.Emit(mach.Inst{Op: setp, Size: uint8(b16), Cond: uint8(ir.NE)}, dst.Def(), bit.Use(), literal(0))
	case unit.Bits() == t.Bits():
		read(dst, sized(b8, t), 0)
	default:
		read(dst, sized(u8, unit), 0)
		for offset := unit.Bytes(); offset < t.Bytes(); offset += unit.Bytes() {
			piece := read(s.Temp(t), sized(u8, unit), offset)
			s.Emit(typed(shl, bitsOf(t)), piece.Def(), piece.Use(), literal(int16(8*offset)))
			s.Emit(typed(or, bitsOf(t)), dst.Def(), dst.Use(), piece.Use())
		}
	}
}

func (s selector) send(v ir.Value, slot *ir.Slot, ref mach.Ref, at place) {
	t, family := s.Type(v), u8
	if slot.Attrs&ir.SignExt != 0 {
		family = s8
	}
	if slot.Attrs&ir.ByVal != 0 {
		address := mach.Operand{VReg: s.Reg(v), Role: mach.Base}
		for offset, word := range (shape{size: at.size, align: max(1, uint64(slot.Align))}).pieces(8) {
			piece := s.Temp(word)
			s.Emit(mach.Inst{Op: ld, Size: uint8(sized(b8, word)), Traits: mach.Loads, Disp: int32(offset)}, piece.Def(), address)
			s.Emit(paramAccess(st, sized(b8, word), ref, offset), piece.Use())
		}
		return
	}
	var x mach.VReg
	switch {
	case t == ir.I1 && at.kind == noKind:
		t, x = ir.I8, s.fromPredicate(s.TempIn(shorts), ir.I8, s.Reg(v), u8)
	case t == ir.I1:
		t, x = ir.I32, s.fromPredicate(s.TempIn(words), ir.I32, s.Reg(v), family)
	case t.Bits() < 32 && at.kind != noKind:
		t, x = ir.I32, s.word(v, family)
	default:
		x = s.Reg(v)
	}
	unit := at.unit(t)
	for offset := 0; offset < t.Bytes(); offset += unit.Bytes() {
		piece := x
		if offset > 0 {
			piece = s.Temp(t)
			s.Emit(typed(shr, bitsOf(t)), piece.Def(), x.Use(), literal(int16(8*offset)))
		}
		s.Emit(paramAccess(st, sized(b8, unit), ref, at.offset+uint64(offset)), piece.Use())
	}
}

func (s selector) ownParams() (mach.Ref, []place) {
	if s.Sig.Variadic {
		ir.Refuse(s.Global.Pos, "variadic functions are not supported on NVPTX")
	}
	if len(s.Params) == 0 {
		return mach.Ref{}, nil
	}
	places, _ := placesOf(s.Module, s.Sig.Params, s.Sig.Conv == ir.ConvKernel, s.Global.Pos)
	return mach.Ref{Kind: mach.GlobalRef, Via: ownParam, Index: uint32(s.Global.ID)}, places
}

// Enter loads the parameters that are needed. A function's byval one is its own local memory.
func (t *Target) Enter(selection *mach.Selection) {
	s := selector{selection}
	ref, places := s.ownParams()
	for i, v := range s.Params {
		switch {
		case !s.IsNeeded(v):
		case s.Sig.Params[i].Attrs&ir.ByVal != 0 && s.Sig.Conv == ir.ConvKernel: // which is read in place
			s.Emit(mach.Inst{Op: mov, Size: uint8(b64), Ref: ref, Imm: int64(places[i].number)}, s.Result(v).Def())
		case s.Sig.Params[i].Attrs&ir.ByVal != 0:
			local := s.TempIn(longs)
			s.Emit(mach.Inst{Op: mov, Size: uint8(b64), Ref: ref, Imm: int64(places[i].number)}, local.Def())
			s.Emit(mach.Inst{Op: cvta, Size: uint8(u64), Form: uint16(qualify(localSpace))}, s.Result(v).Def(), local.Use())
		default:
			s.receive(s.Result(v), s.Type(v), ref, places[i])
		}
	}
}

func (s selector) readParamWord(v ir.Value) {
	ref, places := s.ownParams()
	at := places[s.At(s.Arg(v, 0)).Aux]
	at.offset = s.At(v).Aux
	s.receive(s.Result(v), s.Type(v), ref, at)
}

func (s selector) leave(v ir.Value) {
	places, _ := placesOf(s.Module, s.Sig.Results, false, s.At(v).Pos)
	for i, x := range s.Args(v) {
		s.send(x, &s.Sig.Results[i], mach.Ref{Kind: mach.SlotRef, Via: ownResult}, places[i])
	}
	s.Emit(mach.Inst{Op: ret, Traits: mach.Returns})
}

func (s selector) call(v ir.Value) {
	sig, pos := s.Signature(v), s.At(v).Pos
	params, shapes := placesOf(s.Module, sig.Params, false, pos)
	results, _ := placesOf(s.Module, sig.Results, false, pos)
	in := mach.Inst{Op: call, Traits: mach.Calls, Imm: int64(len(shapes)), Cond: uint8(min(1, len(results)))}
	var through []mach.Operand
	if g := s.Callee(v); g == nil {
		through = append(through, s.Reg(s.Arg(v, 0)).Use())
	} else if g.Kind != ir.Function || g.Sig.Conv == ir.ConvKernel {
		ir.Refuse(pos, "@%s cannot be called, since it is no device function", g.Name)
	} else {
		in.Ref, _ = s.SymbolRef(s.Arg(v, 0))
	}
	s.Emit(mach.Inst{Op: openCall, Imm: int64(v)})
	for i, x := range s.Args(v)[1:] {
		s.send(x, &sig.Params[i], mach.Ref{Kind: mach.SlotRef, Via: argument, Index: uint32(params[i].number)}, params[i])
	}
	s.Emit(in, through...)
	regs := make([]mach.VReg, len(results))
	s.Results(v, regs)
	for i, r := range regs {
		if r != 0 {
			s.receive(r, sig.Results[i].Type, mach.Ref{Kind: mach.SlotRef, Via: result}, results[i])
		}
	}
	s.Emit(mach.Inst{Op: closeCall})
}
