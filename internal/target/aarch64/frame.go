package aarch64

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// framer lays out a frame and rewrites a function's blocks around it. From the top down a frame has the saved
// registers with the frame record last, the scalable slots, and the others.
type framer struct {
	fixed.Rewriter
	protection
	t        *Target
	saved    [][2]mach.Reg // each pair takes 16 bytes; the second may be missing
	kept     []keptVector
	size     int64
	scalable int64 // bytes per vscale
	align    int
	realigns bool // the prologue rounds the stack pointer down to align
	pointer  bool // x29 is the frame pointer
}

// keptVector is a register that a convention for vectors has a function restore.
type keptVector struct {
	reg   mach.Reg
	class mach.Class
	slot  mach.Ref
}

// Finish lays out the frame, adds the prologue and the epilogues, and expands the pseudo-instructions.
func (t *Target) Finish(f *mach.Func) {
	fr := framer{Rewriter: fixed.Rewriter{Func: f, Table: &table}, protection: protectionOf(f.IR), t: t}
	if fr.marksTargets {
		fr.markJumpTargets()
	}
	fr.keepVectors()
	if f.IR.Sig.Conv == ir.ConvGo {
		fr.layOutForGo()
	} else {
		fr.layOut()
	}
	fr.Rewrite(fixed.Steps{
		Prologue: fr.prologue, Expand: fr.expand, Epilogue: fr.epilogue, Tidy: tidy,
		Enter: fr.markEntry, Leave: fr.routeTailCall,
	})
}

// FrameRegisters returns the registers that code without the frame must not name.
func (t *Target) FrameRegisters(f *mach.Func) (mach.RegSet, bool) {
	guarded := t.info.Registers.Saved
	guarded.AddRange(v0+5, 3) // a tuple may reach into v8 from there
	guarded.AddRange(fp, 2)
	guarded.Add(sp)
	p := protectionOf(f.IR)
	signsOnEveryPath := p.signs && p.signsLeaves
	return guarded, !usesSVE(nil, f.IR.Sig) && !signsOnEveryPath
}

func (fr *framer) keepVectors() {
	class, regs := vec128, []mach.Reg(nil)
	if usesSVE(nil, fr.IR.Sig) {
		if !fr.t.Has(sve) {
			ir.Refuse(fr.IR.Global.Pos, "@%s has the convention aarch64_sve_vector_pcs, which needs +sve", fr.IR.Name())
		}
		class, regs = scalable, append(mach.Range(v0+8, 16), mach.Range(p0+4, 12)...)
	} else if fr.IR.Sig.Conv == ir.ConvVector {
		regs = mach.Range(v0+8, 16)
	}
	for _, r := range regs {
		if r >= p0 {
			class = predicate
		}
		if info := &fr.t.info.Registers.Classes[class]; fr.Frame.Used.Has(r) || fr.Frame.HasCalls {
			fr.kept = append(fr.kept, keptVector{r, class, fr.Frame.NewSlot(mach.Slot{Size: int64(info.Bytes), Align: info.Bytes, Scalable: info.Scalable})})
		}
	}
}

func (fr *framer) layOut() {
	frame := &fr.Frame
	fr.align = max(stackAlign, fr.IR.StackAlign)
	if frame.Realigned {
		fr.align = max(fr.align, frame.Align())
	}
	fr.realigns = fr.align > stackAlign || fr.IR.RealignsStack()
	fr.size, fr.scalable = fr.LayOut(fr.align, stackAlign)
	keeps := fr.KeepsFramePointer() || fr.t.darwin && frame.HasCalls
	fr.pointer = keeps || frame.Reserved.Has(fp) || fr.hasUnknownSize()
	if fr.pointer || frame.HasCalls {
		fr.saved = append(fr.saved, [2]mach.Reg{fp, lr})
	}
	for _, r := range calleeSaved {
		last := len(fr.saved) - 1
		switch {
		case !frame.Used.Has(r) && !frame.Reserved.Has(r):
		case last >= 0 && fr.saved[last][1] == mach.NoReg && isGPR(fr.saved[last][0]) == isGPR(r):
			fr.saved[last][1] = r
		default:
			fr.saved = append(fr.saved, [2]mach.Reg{r})
		}
	}
	frame.Size = fr.pushed() + fr.size + fr.scalable*ir.MaxVScale + int64(fr.align-stackAlign)
	switch {
	case frame.Dynamic:
		frame.Origin = mach.Origin{Register: x19}
	case fr.hasUnknownSize():
		frame.Origin = mach.Origin{Register: sp}
	default:
		frame.Origin = mach.Origin{Offset: -fr.pushed() - fr.size}
	}
}

// layOutForGo puts the slots above the return address, which Go keeps at the stack pointer.
func (fr *framer) layOutForGo() {
	const returnAddress = 8
	if fr.align = stackAlign; len(fr.Frame.Slots) > 0 {
		size, _ := fr.LayOut(stackAlign, stackAlign)
		fr.Frame.Size = size + stackAlign - returnAddress
	}
	for i := range fr.Frame.Slots {
		fr.Frame.Slots[i].Offset += stackAlign
	}
}

// isSmall reports whether the stack pointer can move down in one step.
func (fr *framer) isSmall() bool {
	return fr.size+fr.scalable*ir.MaxVScale+int64(fr.align-stackAlign) <= fr.MaxUnprobed()
}

// hasUnknownSize reports whether only the frame pointer can tell how far the prologue has moved the stack pointer.
func (fr *framer) hasUnknownSize() bool { return fr.scalable > 0 || fr.realigns || !fr.isSmall() }

func (fr *framer) pushed() int64 { return 16 * int64(len(fr.saved)) }

var debugInfo = mach.DebugInfo{Register: func(r mach.Reg) (int32, bool) { return dwarfNumber(r), r < p0 }}

func dwarfNumber(r mach.Reg) int32 {
	if r >= v0 {
		return 64 + int32(number(r))
	}
	return int32(number(r))
}

// track tells unwinders that the frame starts at an offset from a register.
func (fr *framer) track(r mach.Reg, offset int64) {
	fr.Add(mach.Inst{Op: mach.CFADefine, Disp: dwarfNumber(r), Imm: offset})
}

// transferSaved stores or loads the ith pair. The first moves the stack pointer too.
func (fr *framer) transferSaved(i int, loads bool) {
	regs := fr.saved[i]
	in, operands := mach.Inst{Size: 8, Disp: 16 * int32(i)}, []mach.Operand{regs[0].Use(), regs[1].Use()}
	in.Op = [...]mach.Opcode{STP, LDP, STPF, LDPF, STR, LDR, STRF, LDRF}[bit(loads, 0)|bit(!isGPR(regs[0]), 1)|bit(regs[1] == mach.NoReg, 2)]
	if loads {
		operands = []mach.Operand{regs[0].Def(), regs[1].Def()}
	}
	if i == 0 && loads {
		in.Form, in.Disp = postIndexed, int32(fr.pushed())
	} else if i == 0 {
		in.Form, in.Disp = preIndexed, -int32(fr.pushed())
	}
	fr.Add(in, append(operands[:1+min(regs[1], 1)], mach.Operand{Reg: sp, Role: mach.Base})...)
}

func (fr *framer) prologue() {
	fr.protectEntry()
	for i, regs := range fr.saved {
		if fr.transferSaved(i, false); i == 0 {
			fr.track(sp, fr.pushed())
		}
		for j, r := range regs[:1+min(regs[1], 1)] {
			fr.Add(mach.Inst{Op: mach.CFASaved, Disp: dwarfNumber(r), Imm: int64(16*i+8*j) - fr.pushed()})
		}
	}
	if fr.pointer {
		fr.offsetOf(fp, sp, 0)
		fr.track(fp, fr.pushed())
	}
	fr.makeRoom()
	if fr.Frame.Dynamic {
		fr.offsetOf(x19, sp, 0)
	}
	for _, k := range fr.kept {
		fr.expand(fr.t.Spill(fr.Func, k.class, k.slot, k.reg))
	}
}

// makeRoom moves the stack pointer below the slots.
func (fr *framer) makeRoom() {
	if fr.isSmall() && !fr.realigns {
		fr.offsetOf(sp, fr.scalableOffset(sp, sp, -fr.scalable), -fr.size)
		if fr.size > 0 && !fr.pointer {
			fr.track(sp, fr.pushed()+fr.size)
		}
		return
	}
	fr.offsetOf(x16, fr.scalableOffset(x16, sp, -fr.scalable), -fr.size)
	if fr.isSmall() {
		fr.Add(mach.Inst{Op: ANDI, Size: 8, Imm: -int64(fr.align)}, sp.Def(), x16.Use())
	} else {
		fr.probeDownTo(x16)
	}
}

// probeDownTo aligns r and moves the stack pointer there. It touches each page on the way, so that it cannot jump
// over the stack's guard.
func (fr *framer) probeDownTo(r mach.Reg) {
	fr.Add(mach.Inst{Op: ANDI, Size: 8, Imm: -int64(fr.align)}, x16.Def(), r.Use())
	fr.Add(mach.Inst{Op: LDR, Size: 8}, x17.Def(), mach.Operand{Reg: sp, Role: mach.Base})
	fr.offsetOf(sp, sp, -fixed.PageSize)
	fr.Add(mach.Inst{Op: CMPSP, Size: 8}, x16.Use())
	fr.Add(mach.Inst{Op: BCOND, Size: 8, Cond: fixed.HI, Disp: -12, Traits: mach.Skips})
	fr.offsetOf(sp, x16, 0)
	if fr.AsksForProbes() { // it may lie a whole page below the last probe
		fr.Add(mach.Inst{Op: LDR, Size: 8}, x17.Def(), baseIn(sp))
	}
}

func (fr *framer) epilogue(exit *mach.Inst) {
	for _, k := range fr.kept {
		fr.expand(fr.t.Reload(fr.Func, k.class, k.reg, k.slot))
	}
	if fr.Frame.Dynamic || fr.hasUnknownSize() {
		fr.offsetOf(sp, fp, 0)
	} else if fr.size > 0 {
		fr.offsetOf(sp, sp, fr.size)
	}
	if fr.pointer || fr.size > 0 {
		fr.track(sp, fr.pushed())
	}
	for i := range slices.Backward(fr.saved) {
		if fr.transferSaved(i, true); i == 0 {
			fr.track(sp, 0)
		}
	}
	fr.protectExit(exit)
}

// locate returns the register and the offset that reach a slot of fixed size.
func (fr *framer) locate(ref mach.Ref) (mach.Reg, int64) {
	switch slot := &fr.Frame.Slots[ref.Index]; {
	case slot.Incoming && fr.pointer:
		return fp, slot.Offset + fr.pushed()
	case slot.Incoming:
		return sp, slot.Offset + fr.pushed() + fr.size
	case fr.Frame.Dynamic && ref != fr.Frame.Outgoing:
		return x19, slot.Offset
	default:
		return sp, slot.Offset
	}
}
