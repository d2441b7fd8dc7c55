package aarch64

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

const stackAlign = 16

var (
	integerBank   = mach.Bank{Args: mach.Range(x0, 8), Results: mach.Range(x0, 8), Units: 1}
	vectorBank    = mach.Bank{Args: mach.Range(v0, 8), Results: mach.Range(v0, 8), Units: 1}
	predicateBank = mach.Bank{Args: mach.Range(p0, 4), Results: mach.Range(p0, 4), Units: 1}

	scratchIntegers = mach.Range(x0, 18)
	// A function of the vector or the SVE convention keeps v8 to v23 whole.
	vectorClobbers = mach.SetOf(slices.Concat(scratchIntegers, mach.Range(v0, 8), mach.Range(v0+24, 8), mach.Range(p0, 16))...)
)

var aapcs = mach.Convention{
	BankOf: func(t ir.Type) *mach.Bank {
		switch classOf(t) {
		case gpr:
			return &integerBank
		case predicate:
			return &predicateBank
		}
		return &vectorBank
	},
	IsBlock:   func(whole *ir.Aggregate, _ ir.Type) bool { return whole.IsArray },
	Unnamed:   []ir.Type{ir.I64, ir.FP128},
	Clobbers:  mach.SetOf(slices.Concat(scratchIntegers, mach.Range(v0, 8), mach.Range(v0+16, 16), mach.Range(p0, 16))...),
	SlotBytes: 8, MaxArgAlign: 16, StackAlign: stackAlign, ExtendsTo: ir.I32, EvenPairs: true, Exhausts: true, StructRet: x8, Nest: x0 + 15,
	Split: split,
}

// split has a value that takes several x registers start at an even one.
func split(_, part ir.Type) (isBlock bool, align int) {
	if part == ir.I64 {
		align = 16
	}
	return false, align
}

// darwinPCS packs the named arguments on the stack, and puts all others there.
var darwinPCS = func() mach.Convention {
	c := aapcs
	c.SlotBytes, c.UnnamedSlotBytes, c.EvenPairs, c.Unnamed = 1, 8, false, nil
	return c
}()

// usesSVE reports whether a function has the SVE convention: by name, or because it passes a scalable vector.
// A lowered signature has no aggregates, and so needs no types.
func usesSVE(types *ir.Types, sig *ir.Signature) bool {
	isScalable := func(slot ir.Slot) bool {
		t := slot.Type
		if t.IsAggregate() && types.Aggregate(t).Len > 0 {
			t, _ = types.Aggregate(t).Member(0) // a tuple's members are all scalable, or none is
		}
		return t.IsScalable()
	}
	return sig.Conv == ir.ConvSVE ||
		slices.ContainsFunc(sig.Params, isScalable) || slices.ContainsFunc(sig.Results, isScalable)
}

// IsVariant reports whether a function has the vector or the SVE convention.
func (t *Target) IsVariant(types *ir.Types, sig *ir.Signature) bool {
	return sig.Conv == ir.ConvVector || usesSVE(types, sig)
}

// ReturnsInRegisters reports whether results need no memory.
func (t *Target) ReturnsInRegisters(results []ir.Slot) bool {
	return t.convention.ReturnsInRegisters(results)
}

// Enter emits the code that defines the parameters.
func (t *Target) Enter(selection *mach.Selection) {
	s := t.selector(selection)
	s.checkReserved()
	t.convention.Enter(selection, passer{s})
	if area := s.Out.Frame.Unnamed; area.Kind != mach.NoRef {
		for _, o := range t.convention.UnnamedRegisters(selection) {
			if n := int32(number(o.Reg)); isGPR(o.Reg) {
				s.store(address{ref: area, disp: 8 * n}, ir.I64, o.VReg.Use())
			} else {
				s.store(address{ref: area, disp: savedIntegers + 16*n}, ir.FP128, o.VReg.Use())
			}
		}
	}
}

// passer moves arguments and results.
type passer struct{ s selector }

func (p passer) LoadSlot(_ *mach.Selection, dst mach.VReg, t ir.Type, slot mach.Ref) {
	load, _ := transferOf(t)
	p.s.access(load, dst.Def(), address{ref: slot})
}

func (p passer) StoreSlot(_ *mach.Selection, slot mach.Ref, offset int64, t ir.Type, src mach.VReg) {
	p.s.store(address{ref: slot, disp: int32(offset)}, t, src.Use())
}

func (p passer) SlotAddress(_ *mach.Selection, dst mach.VReg, slot mach.Ref) {
	p.s.addressTo(dst, slot)
}

func (p passer) CopyToSlot(_ *mach.Selection, slot mach.Ref, offset int64, from mach.VReg, size int64) {
	const reach = 1 << 11
	for done := int64(0); done < size; {
		if done > 0 && done%reach == 0 {
			from = p.s.Put(ADDI, 8, reach, p.s.word(), from.Use())
		}
		t := ir.Vector(1<<ir.Log2(min(16, size-done)), ir.I8)
		r := p.s.Temp(t)
		load, _ := transferOf(t)
		p.s.access(load, r.Def(), address{base: from, disp: int32(done % reach)})
		p.StoreSlot(nil, slot, offset+done, t, r)
		done += int64(t.Bytes())
	}
}

func (p passer) Extended(_ *mach.Selection, v ir.Value, signed bool) mach.VReg {
	return p.s.widened(v, signed)
}

func (s selector) selectCall(v ir.Value) {
	operands, _ := s.t.convention.Call(s.Selection, passer{s}, v)
	sig, in := s.Signature(v), mach.Inst{Op: BL, Size: 8, Traits: mach.Calls, Clobbers: &aapcs.Clobbers}
	if usesSVE(nil, sig) || sig.Conv == ir.ConvVector && !s.t.Has(sve) {
		in.Clobbers = &vectorClobbers
	}
	if sig.Attrs&ir.ReturnsTwice != 0 {
		in.Traits |= mach.ReturnsTwice
	}
	s.transfer(in, v, operands, BLR, mach.NoReg)
}

// transfer is Transfer, and has the symbol of a callee of a variant convention marked.
func (s selector) transfer(in mach.Inst, call ir.Value, operands []mach.Operand, indirect mach.Opcode, via mach.Reg) {
	if callee := s.Arg(call, 0); s.Op(callee) == ir.Extern && s.t.IsVariant(nil, s.Signature(call)) {
		ref, _ := s.SymbolRef(callee)
		s.Out.VariantCallees = append(s.Out.VariantCallees, ref)
	}
	s.needAll(operands)
	if !s.Op(s.Arg(call, 0)).IsConst() {
		s.need(via)
	}
	s.Transfer(in, call, operands, indirect, via)
}

// keepsEnough reports whether a callee keeps all the registers that this function must, so that it may return for it.
func (s selector) keepsEnough(call ir.Value) bool {
	return !usesSVE(nil, s.Sig) || usesSVE(nil, s.Signature(call))
}

func (s selector) selectReturn(v ir.Value) {
	c := s.t.convention
	if call := c.TailCallOf(s.Selection, v); call != ir.None && s.keepsEnough(call) {
		operands, _ := c.TailCall(s.Selection, passer{s}, call)
		s.transfer(mach.Inst{Op: B, Size: 8, Traits: mach.Returns}, call, operands, BR, s.tailRegister(operands))
		return
	}
	results := c.Return(s.Selection, passer{s}, v)
	s.needAll(results)
	s.Add(mach.Inst{Op: RET, Size: 8, Traits: mach.Returns}, results...)
}

// The fields of a va_list, of which Darwin has the first, and the sizes of the area for the argument registers.
const (
	vaStack, vaIntegerTop, vaVectorTop, vaIntegerOffset, vaVectorOffset, vaListSize = 0, 8, 16, 24, 28, 32

	savedIntegers = 8 * 8
	savedAll      = savedIntegers + 8*16
)

func (s selector) selectVaStart(v ir.Value) {
	frame, own, list := &s.Out.Frame, s.t.convention.Params(s.Selection), s.Reg(s.Arg(v, 0))
	point := func(field int32, slot mach.Ref, disp int32) {
		r := s.word()
		s.Add(mach.Inst{Op: ADDRESS, Ref: slot, Disp: disp}, r.Def())
		s.store(address{base: list, disp: field}, ir.I64, r.Use())
	}
	if point(vaStack, s.IncomingSlot(ir.AlignUp(own.StackBytes, 8)), 0); s.t.darwin {
		return
	}
	if frame.Unnamed.Kind == mach.NoRef {
		frame.Unnamed = frame.NewSlot(mach.Slot{Size: savedAll, Align: 16})
		aapcs.UnnamedRegisters(s.Selection)
	}
	point(vaIntegerTop, frame.Unnamed, savedIntegers)
	point(vaVectorTop, frame.Unnamed, savedAll)
	offsets := s.word()
	s.moveImm(offsets, int64(uint32(8*(own.Count(integerBank.Args)-8)))|int64(16*(own.Count(vectorBank.Args)-8))<<32)
	s.store(address{base: list, disp: vaIntegerOffset}, ir.I64, offsets.Use())
}

// lowerVaArg chooses between the saved registers and the stack without a branch.
func (t *Target) lowerVaArg(b *ir.Builder, ty ir.Type, list ir.Value) ir.Value {
	size, stack := int64(max(8, ty.Bytes())), b.Load(ir.I64, list, 8)
	place := b.ApplyInt(ir.And, b.ApplyInt(ir.Add, stack, size-1), -size)
	next := b.ApplyInt(ir.Add, place, size)
	if !t.darwin {
		top, field, step := int64(vaIntegerTop), b.Offset(list, vaIntegerOffset), int64(8)
		if classOf(ty) != gpr {
			top, field, step = vaVectorTop, b.Offset(list, vaVectorOffset), 16
		}
		offset := b.Load(ir.I32, field, 4)
		saved, inRegister := b.Apply(ir.Add, b.Load(ir.I64, b.Offset(list, top), 8), b.Cast(ir.SExt, ir.I64, offset)), b.CmpInt(ir.SLT, offset, 0)
		b.Store(field, b.Select(inRegister, b.ApplyInt(ir.Add, offset, step), offset), 4)
		place, next = b.Select(inRegister, saved, place), b.Select(inRegister, stack, next)
	}
	b.Store(list, next, 8)
	return b.Load(ty, place, 8)
}
