package arm

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// framer lays out a frame and rewrites a function's blocks around it. From the top down a frame has the argument
// registers if they need an address, the saved core registers, the saved doubles, and the slots.
type framer struct {
	fixed.Rewriter
	t        *Target
	homed    int64 // bytes of argument registers
	saved    int64 // a bit for each core register
	doubles  int64 // from d8 on
	size     int64
	align    int
	realigns bool // the prologue rounds the stack pointer down to align
	pointer  bool // r11 points at its own saved value, which lr follows
}

// Finish lays out the frame, adds the prologue and the epilogues, and expands the pseudo-instructions.
func (t *Target) Finish(f *mach.Func) {
	fr := framer{Rewriter: fixed.Rewriter{Func: f, Table: &table}, t: t}
	fr.layOut()
	f.Frame.Origin = fr.origin()
	fr.keepTailCallees()
	fr.Rewrite(fixed.Steps{Prologue: fr.prologue, Expand: fr.expand, Epilogue: fr.epilogue, Tidy: tidy})
}

// FrameRegisters returns the registers that code without the frame must not name.
func (t *Target) FrameRegisters(f *mach.Func) (mach.RegSet, bool) {
	const widestTuple = 16 // which may reach into d8 from below
	guarded := mach.SetOf(mach.Range(d8-widestTuple+2, widestTuple+14)...)
	guarded.AddRange(r0+4, int(pc-r0)-4)
	return guarded, !homesArguments(f)
}

// homesArguments reports whether the prologue must push the argument registers, as they are on entry.
func homesArguments(f *mach.Func) bool {
	return slices.ContainsFunc(f.Frame.Slots, func(s mach.Slot) bool { return s.Incoming && s.Offset < 0 })
}

func maskOf(r mach.Reg) int64 { return 1 << (r - r0) }

func (fr *framer) layOut() {
	frame := &fr.Frame
	fr.align = max(stackAlign, fr.IR.StackAlign)
	if frame.Realigned {
		fr.align = max(fr.align, frame.Align())
	}
	fr.realigns = fr.align > stackAlign || fr.IR.RealignsStack()
	fr.size, _ = fr.LayOut(fr.align, stackAlign)
	if homesArguments(fr.Func) {
		fr.homed = 16
	}
	fr.pointer = frame.Reserved.Has(fp)
	for _, r := range savedIntegers {
		if fr.mayWrite(r) && (frame.Used.Has(r) || frame.Reserved.Has(r)) {
			fr.saved |= maskOf(r)
		}
	}
	if fr.saved != 0 || frame.HasCalls {
		fr.saved |= maskOf(lr)
	}
	if fr.coreBytes()%stackAlign != 0 {
		isSpare := func(r mach.Reg) bool { return fr.mayWrite(r) && fr.saved&maskOf(r) == 0 }
		if spare := slices.IndexFunc(savedIntegers, isSpare); spare >= 0 {
			fr.saved |= maskOf(savedIntegers[spare]) // pushing one more is the cheapest padding
		} else {
			fr.size += 4
		}
	}
	for i, r := range spaced(d8, 8, 2) {
		if frame.Used.HasAny(r, 2) {
			fr.doubles = int64(i + 1)
		}
	}
}

// mayWrite reports whether the user has left a register to the code. If not, even restoring it would undo what
// a callee has put there.
func (fr *framer) mayWrite(r mach.Reg) bool { return r != r9 || !fr.t.Has(reservesR9) }

func (fr *framer) coreBytes() int64 { return 4 * int64(bits.OnesCount64(uint64(fr.saved))) }

// pushed returns the bytes between the stack's arguments and the slots.
func (fr *framer) pushed() int64 { return fr.homed + fr.coreBytes() + 8*fr.doubles }

// belowPointer returns the bytes that are pushed after r11.
func (fr *framer) belowPointer() int64 { return fr.coreBytes() - 8 + 8*fr.doubles }

// keepTailCallees moves the address that a tail call jumps to where the epilogue leaves it alone.
func (fr *framer) keepTailCallees() {
	for _, id := range fr.Order {
		block := &fr.Blocks[id]
		if last := len(block.Insts) - 1; last >= 0 && block.Insts[last].Op == BX && block.Insts[last].Traits&mach.Returns != 0 {
			callee := &block.Insts[last].Operands[0]
			block.Insts = slices.Insert(block.Insts, last, fr.t.Move(fr.Func, gpr, ip, callee.Reg))
			callee.Reg = ip
		}
	}
}

func (fr *framer) transferList(op mach.Opcode, list int64) {
	if list != 0 {
		fr.Add(mach.Inst{Op: op, Size: 4, Imm: list})
	}
}

func (fr *framer) prologue() {
	depth := fr.push(PUSH, 1<<(fr.homed/4)-1, 0)
	depth = fr.push(PUSH, fr.saved, depth)
	depth = fr.push(VPUSH, fr.doubles, depth)
	if fr.pointer {
		fr.offsetOf(fp, sp, fr.belowPointer())
		fr.track(fp, depth-fr.belowPointer())
	}
	switch isSmall := fr.size+int64(fr.align-stackAlign) <= fr.MaxUnprobed(); {
	case !isSmall:
		fr.offsetOf(ip, sp, -fr.size)
		fr.probeDownTo(ip)
	case fr.realigns:
		fr.offsetOf(ip, sp, -fr.size)
		fr.alignDown(sp, ip)
	default:
		fr.offsetOf(sp, sp, -fr.size)
	}
	if fr.size > 0 && !fr.pointer {
		fr.track(sp, depth+fr.size)
	}
	if fr.Frame.Dynamic {
		fr.offsetOf(base, sp, 0)
	}
}

// alignDown rounds an address down to the frame's alignment. It overwrites ip.
func (fr *framer) alignDown(to, from mach.Reg) {
	fr.Add(shifted(MOV, lsr, int64(ir.Log2(fr.align))), ip.Def(), from.Use())
	fr.Add(shifted(MOV, lsl, int64(ir.Log2(fr.align))), to.Def(), ip.Use())
}

// probeDownTo aligns r and moves the stack pointer there. It touches each page on the way, so that it cannot jump
// over the stack's guard.
func (fr *framer) probeDownTo(r mach.Reg) {
	fr.alignDown(ip, r)
	fr.Add(mach.Inst{Op: STR, Size: 4, Disp: -4, Traits: mach.Skips}, ip.Use(), baseIn(sp))
	fr.offsetOf(sp, sp, -fixed.PageSize)
	fr.Add(shifted(CMP, lsl, 0), sp.Use(), ip.Use())
	fr.Add(mach.Inst{Op: BCOND, Size: 4, Cond: fixed.HI, Disp: -12, Traits: mach.Skips})
	fr.offsetOf(sp, ip, 0)
	if fr.AsksForProbes() { // it may lie a whole page below the last probe
		fr.Add(mach.Inst{Op: STR, Size: 4, Disp: -4, Traits: mach.Skips}, ip.Use(), baseIn(sp))
	}
}

func (fr *framer) epilogue(exit *mach.Inst) {
	if fr.pointer {
		fr.offsetOf(sp, fp, -fr.belowPointer())
	} else {
		fr.offsetOf(sp, sp, fr.size)
	}
	if fr.pointer || fr.size > 0 {
		fr.track(sp, fr.pushed())
	}
	if fr.doubles > 0 {
		fr.transferList(VPOP, fr.doubles)
		fr.track(sp, fr.homed+fr.coreBytes())
	}
	fr.transferList(POP, fr.saved)
	popReturns := fr.homed == 0 && exit.Op == RET // see tidy
	if fr.saved != 0 && !popReturns {
		fr.track(sp, fr.homed)
	}
	if fr.homed > 0 {
		fr.offsetOf(sp, sp, fr.homed)
		fr.track(sp, 0)
	}
}

// locate returns the register and the offset that reach a slot.
func (fr *framer) locate(ref mach.Ref) (mach.Reg, int64) {
	switch slot := &fr.Frame.Slots[ref.Index]; {
	case slot.Incoming && fr.pointer:
		return fp, slot.Offset + fr.pushed() - fr.belowPointer()
	case slot.Incoming:
		return sp, slot.Offset + fr.pushed() + fr.size
	case fr.Frame.Dynamic && ref != fr.Frame.Outgoing:
		return base, slot.Offset
	default:
		return sp, slot.Offset
	}
}
