package arm

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/neon"
)

const stackAlign = 8

func floatBank(units int) mach.Bank {
	regs := spaced(s0, 16/units, units)
	return mach.Bank{Args: regs, Results: regs, Units: units}
}

var banks = [...]mach.Bank{
	gpr: {Args: mach.Range(r0, 4), Results: mach.Range(r0, 4), Units: 1}, single: floatBank(1), double: floatBank(2), quad: floatBank(4),
}

var aapcs = mach.Convention{
	BankOf:    func(t ir.Type) *mach.Bank { return &banks[classOf(t)] },
	IsBlock:   func(whole *ir.Aggregate, part ir.Type) bool { return whole.IsArray || classOf(part) != gpr },
	Unnamed:   []ir.Type{ir.I32},
	Clobbers:  mach.SetOf(slices.Concat(mach.Range(r0, 4), []mach.Reg{ip, lr}, mach.Range(s0, 16), mach.Range(d16, 32))...),
	SlotBytes: 4, MaxArgAlign: stackAlign, StackAlign: stackAlign, ExtendsTo: ir.I32, EvenPairs: true, Exhausts: true, Straddles: &banks[gpr],
	Split: split,
}

var vectorPassing neon.Passing

// split keeps the parts of a vector of 8 or 16 bytes together, and has a value in core registers start at an even
// one, unless it is a small vector that goes lane by lane.
func split(whole, part ir.Type) (isBlock bool, align int) {
	isBlock = whole.IsVector() && (whole.Bits() == 64 || whole.Bits() == 128)
	isSmall := whole.IsVector() && whole.Bytes() <= 4 && !vectorPassing.CarrierOf(whole).IsVector()
	if isBlock || part.IsInt() && !isSmall {
		align = 8
	}
	return isBlock, align
}

// ReturnsInRegisters reports whether results need no memory.
func (t *Target) ReturnsInRegisters(results []ir.Slot) bool { return aapcs.ReturnsInRegisters(results) }

// Enter emits the code that defines the parameters.
func (t *Target) Enter(s *mach.Selection) {
	if s.Out.KeepsFramePointer() || s.Sig.Attrs&ir.ReservesFramePointer != 0 || s.RealignsStack() {
		s.Out.Frame.Reserved.Add(fp)
	}
	if t.Has(reservesR9) {
		s.Out.Frame.Reserved.Add(r9)
	}
	aapcs.Enter(s, &passer{s: t.selector(s)})
}

// passer moves arguments and results.
type passer struct {
	s selector
	// byVal has the words of byval arguments that travel in registers.
	byVal []mach.Operand
}

// inSlot returns the access of a value in a slot, which takes a whole S or D register.
func inSlot(t ir.Type) (load, store mach.Opcode, size uint8) {
	switch class := classOf(t); class {
	case single, double:
		return VLDR, VSTR, uint8(classes[class].Bytes)
	default:
		load, store = transferOf(t, 4)
		return load, store, uint8(t.Bytes())
	}
}

func (p *passer) LoadSlot(_ *mach.Selection, dst mach.VReg, t ir.Type, slot mach.Ref) {
	load, _, size := inSlot(t)
	p.s.access(load, size, dst.Def(), address{ref: slot})
}

func (p *passer) StoreSlot(_ *mach.Selection, slot mach.Ref, offset int64, t ir.Type, src mach.VReg) {
	_, store, size := inSlot(t)
	p.s.access(store, size, src.Use(), address{ref: slot, disp: int32(offset)})
}

func (p *passer) SlotAddress(_ *mach.Selection, dst mach.VReg, slot mach.Ref) {
	p.s.addressTo(dst, slot)
}

func (p *passer) CopyToSlot(_ *mach.Selection, slot mach.Ref, offset int64, from mach.VReg, size int64) {
	const reach = 1 << 11
	for done := int64(0); done < size; done += 4 {
		if done > 0 && done%reach == 0 {
			from = p.s.Put(ADD.immediate, 4, reach, p.s.word(), from.Use())
		}
		word := p.loadWord(from, int32(done%reach), int32(min(4, size-done)))
		if at := offset + done; at < 0 {
			p.byVal = append(p.byVal, word.Use().In(r0+mach.Reg(4+at/4)))
		} else {
			p.StoreSlot(nil, slot, at, ir.I32, word)
		}
	}
}

// loadWord reads 1 to 4 bytes, and no more.
func (p *passer) loadWord(base mach.VReg, disp, size int32) mach.VReg {
	word := p.s.word()
	if size == 4 {
		p.s.access(LDR, 4, word.Def(), address{base: base, disp: disp})
		return word
	}
	if p.s.access(LDRB, 1, word.Def(), address{base: base, disp: disp}); size == 1 {
		return word
	}
	whole := p.s.word()
	p.s.Add(shifted(ORR, lsl, 8), whole.Def(), word.Use(), p.loadWord(base, disp+1, size-1).Use())
	return whole
}

func (p *passer) Extended(_ *mach.Selection, v ir.Value, signed bool) mach.VReg {
	return p.s.widened(v, signed)
}

func (s selector) selectCall(v ir.Value) {
	p := passer{s: s}
	operands, _ := aapcs.Call(s.Selection, &p, v)
	in := mach.Inst{Op: BL, Size: 4, Traits: mach.Calls, Clobbers: &aapcs.Clobbers}
	if s.Signature(v).Attrs&ir.ReturnsTwice != 0 {
		in.Traits |= mach.ReturnsTwice
	}
	s.Transfer(in, v, append(operands, p.byVal...), BLX, mach.NoReg)
}

func (s selector) selectReturn(v ir.Value) {
	if call := aapcs.TailCallOf(s.Selection, v); call != ir.None {
		operands, _ := aapcs.TailCall(s.Selection, &passer{s: s}, call)
		s.Transfer(mach.Inst{Op: TAIL, Size: 4, Traits: mach.Returns}, call, operands, BX, mach.NoReg)
		return
	}
	s.Add(mach.Inst{Op: RET, Size: 4, Traits: mach.Returns}, aapcs.Return(s.Selection, &passer{s: s}, v)...)
}

// selectVaStart points at the first unnamed argument. Those in registers lie just below the stack's.
func (s selector) selectVaStart(v ir.Value) {
	own := aapcs.Params(s.Selection)
	first := s.IncomingSlot(own.StackBytes + 4*int64(own.Count(banks[gpr].Args)-4))
	s.access(STR, 4, s.addressTo(s.word(), first).Use(), s.addressOf(s.Arg(v, 0), wordMode))
}
