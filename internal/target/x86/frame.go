package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// framer lays out a frame and rewrites a function's blocks around it. From the top down a frame has:
//
//	the caller's stack arguments
//	the return address
//	the saved registers            %rbp first if it is the frame pointer, and it then points there
//	the slots                      at %rbx where the frame is both realigned and dynamic
//	dynamic allocas
//	the arguments of calls         at %rsp
//
// A function without calls may keep its slots below %rsp, in the red zone, which signals leave alone.
type framer struct {
	*mach.Func
	t        *Target
	saved    []mach.Reg
	size     int64 // by which the prologue moves %rsp below the saved registers
	below    int64 // bytes of slots in the red zone
	align    int
	realigns bool // the prologue rounds %rsp down to align
	tracked  bool // see tracksBranches
	pointer  bool // %rbp is the frame pointer
	inGo     bool // Go makes the frame, in which %rbx points at the slots
	code     []*mach.Inst
	pos      ir.Pos
}

const pageSize = 4096

// frameRecord is the bytes from the frame pointer to the caller's arguments: the old %rbp and the return address.
const frameRecord = 16

var calleeSaved = [...]mach.Reg{rbp, r15, r14, r13, r12, rbx}

// Finish lays out the frame, and adds the prologue and the epilogues.
func (t *Target) Finish(f *mach.Func) {
	var saved [len(calleeSaved)]mach.Reg
	fr := framer{Func: f, t: t, saved: saved[:0], code: f.Spare, tracked: tracksBranches(f.IR), inGo: isGo(f.IR)}
	if fr.inGo {
		fr.layOutForGo()
	} else {
		fr.layOut()
	}
	dirty := dirtyOnEntry(f)
	for i, id := range f.Order {
		fr.code, fr.pos = fr.code[:0], 0
		if fr.tracked && isIndirectTarget(f, id) {
			fr.add(mach.Inst{Op: ENDBR64})
		}
		if id == f.Frame.Prologue {
			if f.EndsFrameless() {
				fr.add(mach.Inst{Op: mach.CFARemember})
			}
			fr.prologue()
		} else if f.FollowsFrame(i) {
			fr.add(mach.Inst{Op: mach.CFARestore})
		}
		block := &f.Blocks[id]
		fr.rewrite(block, dirty != nil && dirty[id], i == len(f.Order)-1)
		block.Insts = append(block.Insts[:0], tidyFlags(f, fr.code, flagsReadAfter(f, block))...)
	}
	f.Spare = fr.code
}

// FrameRegisters returns the registers that code without the frame must not name.
func (t *Target) FrameRegisters(f *mach.Func) (mach.RegSet, bool) {
	guarded := t.info.Registers.Saved
	guarded.Add(rsp)
	// A large frame is made with the help of %r11.
	if slices.ContainsFunc(f.Frame.Slots, func(s mach.Slot) bool { return !s.Incoming }) {
		guarded.Add(r11)
	}
	return guarded, true
}

func (fr *framer) layOut() {
	frame := &fr.Frame
	// Wide spills are faster if aligned, and take the frame pointer for that if nothing else has.
	fr.align = stackAlign
	alignsSpills := frame.Align() > stackAlign && !frame.Used.Has(rbp) && !frame.Dynamic
	if frame.Realigned || alignsSpills {
		fr.align = max(stackAlign, frame.Align(), fr.IR.StackAlign)
	}
	fr.realigns = fr.align > stackAlign || fr.IR.RealignsStack()
	fr.pointer = frame.Reserved.Has(rbp) || fr.realigns
	for _, r := range calleeSaved {
		if frame.Used.Has(r) || frame.Reserved.Has(r) || r == rbp && fr.pointer {
			fr.saved = append(fr.saved, r)
		}
	}
	if frame.Outgoing.Kind != mach.NoRef {
		frame.OutgoingArea(ir.AlignUp(frame.Slots[frame.Outgoing.Index].Size, stackAlign), 1)
	}
	size := fr.placeSlots(fr.align)
	if size > 0 || frame.HasCalls || frame.Dynamic {
		fr.size = ir.AlignUp(size+fr.pushed(), stackAlign) - fr.pushed()
	}
	movesStack := frame.HasCalls || frame.Dynamic || fr.realigns
	if !movesStack && fr.IR.Sig.Attrs&ir.NoRedZone == 0 && !fr.t.isWindows() {
		fr.below = min(fr.size, int64(sysV.RedZone))
		fr.size -= fr.below
	}
	frame.Size = fr.pushed() + fr.size + fr.below + int64(fr.align-stackAlign)
	switch {
	case frame.Dynamic && frame.Realigned:
		frame.Origin = mach.Origin{Register: rbx}
	case fr.realigns && !frame.Dynamic:
		frame.Origin = mach.Origin{Register: rsp}
	default:
		frame.Origin = mach.Origin{Offset: -fr.pushed() - fr.size - fr.below}
	}
}

func (fr *framer) placeSlots(align int) int64 {
	size, _ := fr.Frame.Layout(align)
	if size > mach.MaxFrameSize {
		ir.Refuse(fr.IR.Global.Pos, "the stack frame of %q is larger than the limit of %d bytes",
			fr.IR.Name(), mach.MaxFrameSize)
	}
	return size
}

func isGo(f *ir.Func) bool { return f.Sig.Conv == ir.ConvGo }

// layOutForGo leaves room to align the slots, since Go aligns %rsp to a word only.
func (fr *framer) layOutForGo() {
	fr.align = stackAlign
	if size := fr.placeSlots(fr.Frame.Align()); size > 0 {
		fr.Frame.Size = ir.AlignUp(size+int64(fr.Frame.Align()), 8)
	}
}

// pushed returns the bytes of the return address and the saved registers.
func (fr *framer) pushed() int64 { return 8 + 8*int64(len(fr.saved)) }

func (fr *framer) add(in mach.Inst, operands ...mach.Operand) { fr.keep(fr.NewInst(in, operands...)) }

func (fr *framer) keep(in *mach.Inst) {
	if in.Ref.Kind == mach.SlotRef {
		fr.resolveSlot(in)
	}
	if in.Pos == 0 {
		in.Pos = fr.pos
	}
	fr.code = append(fr.code, in)
}

func (fr *framer) resolveSlot(in *mach.Inst) {
	slot, frame := &fr.Frame.Slots[in.Ref.Index], &fr.Frame
	base, offset := rsp, slot.Offset-fr.below
	switch {
	case fr.inGo:
		base = rbx
	case slot.Incoming && fr.pointer:
		base, offset = rbp, slot.Offset+frameRecord
	case slot.Incoming:
		offset = slot.Offset + fr.size + fr.pushed()
	case !frame.Dynamic || in.Ref == frame.Outgoing:
	case frame.Realigned:
		base = rbx
	default:
		base, offset = rbp, slot.Offset+frameRecord-fr.pushed()-fr.size
	}
	var space [24]mach.Operand
	fr.SetOperands(in, append(append(space[:0], in.Operands...), mach.Operand{Reg: base, Role: mach.Base})...)
	in.Ref, in.Disp = mach.Ref{}, in.Disp+int32(offset)
}

func (fr *framer) move(to, from mach.Reg) { fr.keep(fr.t.Move(fr.Func, gpr, to, from)) }

func (fr *framer) adjust(ops *aluOps, r mach.Reg, n int64) {
	fr.add(mach.Inst{Op: ops.imm, Size: 8, Imm: n}, r.Def(), r.Use())
}

func (fr *framer) offsetOf(to, base mach.Reg, disp int64) {
	lea := mach.Inst{Op: LEA, Size: 8, Form: inMemory, Disp: int32(disp)}
	fr.add(lea, to.Def(), mach.Operand{Reg: base, Role: mach.Base})
}

// track tells unwinders that the frame starts at an offset from a register, unless the frame pointer does.
func (fr *framer) track(r mach.Reg, offset int64) {
	if !fr.pointer {
		fr.add(mach.Inst{Op: mach.CFADefine, Disp: dwarfNumbers[r], Imm: offset})
	}
}

func (fr *framer) prologue() {
	if fr.inGo {
		if align := int64(fr.Frame.Align()); fr.Frame.Size > 0 {
			fr.offsetOf(rbx, rsp, align-1)
			fr.adjust(&AND, rbx, -align)
		}
		return
	}
	fr.saveRegisters()
	fr.makeRoom()
	if fr.Frame.Reserved.Has(rbx) {
		fr.move(rbx, rsp)
	}
}

func (fr *framer) saveRegisters() {
	for i, r := range fr.saved {
		depth := 16 + 8*int64(i)
		fr.add(mach.Inst{Op: PUSH, Size: 8, Traits: mach.Stores}, r.Use())
		if i == 0 || !fr.pointer {
			fr.add(mach.Inst{Op: mach.CFADefine, Disp: dwarfNumbers[rsp], Imm: depth})
		}
		fr.add(mach.Inst{Op: mach.CFASaved, Disp: dwarfNumbers[r], Imm: -depth})
		if i == 0 && fr.pointer {
			fr.move(rbp, rsp)
			fr.add(mach.Inst{Op: mach.CFADefine, Disp: dwarfNumbers[rbp], Imm: depth})
		}
	}
}

// makeRoom moves %rsp below the slots.
func (fr *framer) makeRoom() {
	switch depth := fr.size + fr.pushed(); {
	case fr.size+int64(fr.align) > pageSize:
		fr.offsetOf(r11, rsp, -fr.size)
		fr.track(r11, depth)
		if fr.realigns {
			fr.adjust(&AND, r11, -int64(fr.align))
		}
		fr.probeDownTo(r11)
		fr.track(rsp, depth)
	default:
		if fr.size > 0 {
			fr.adjust(&SUB, rsp, fr.size)
			fr.track(rsp, depth)
		}
		if fr.realigns {
			fr.adjust(&AND, rsp, -int64(fr.align))
		}
	}
}

// probeDownTo moves %rsp to r and touches each page on the way, so that it cannot jump over the stack's guard.
func (fr *framer) probeDownTo(r mach.Reg) {
	start := len(fr.code)
	fr.touchStack()
	fr.adjust(&SUB, rsp, pageSize)
	fr.add(mach.Inst{Op: CMP, Size: 8}, rsp.Use(), r.Use())
	var loop mach.Code
	for _, in := range fr.code[start:] {
		fr.t.Encode(&loop, in)
	}
	fr.add(mach.Inst{Op: JBACK, Cond: condA, Imm: -int64(len(loop.Bytes)) - shortJumpSize})
	fr.move(rsp, r)
	fr.touchStack() // r may lie a whole page below the last probe, and a call would write below that
}

func (fr *framer) touchStack() {
	top := mach.Operand{Reg: rsp, Role: mach.Base}
	fr.add(mach.Inst{Op: TEST, Size: 8, Form: inMemory, Traits: mach.Loads}, rsp.Use(), top)
}

func (fr *framer) epilogue() {
	if fr.Frame.Dynamic || fr.realigns {
		fr.offsetOf(rsp, rbp, frameRecord-fr.pushed())
	} else if fr.size > 0 {
		fr.adjust(&ADD, rsp, fr.size)
		fr.track(rsp, fr.pushed())
	}
	for i, r := range slices.Backward(fr.saved) {
		fr.add(mach.Inst{Op: POP, Size: 8, Traits: mach.Loads}, r.Def())
		if i == 0 || !fr.pointer {
			fr.add(mach.Inst{Op: mach.CFADefine, Disp: dwarfNumbers[rsp], Imm: 8 + 8*int64(i)})
		}
	}
}

// rewrite appends the final code of a block. dirty says that the upper halves of vector registers may be in use.
func (fr *framer) rewrite(block *mach.Block, dirty, last bool) {
	for i, in := range block.Insts {
		fr.pos = in.Pos
		if dirty && in.Traits&(mach.Calls|mach.Returns) != 0 && !hasWideOperand(fr.Func, in) {
			fr.pos = 0 // it is the price of the function's boundary, not of an operation
			fr.add(mach.Inst{Op: VZEROUPPER})
			fr.pos = in.Pos
		}
		dirty = isDirtyAfter(fr.Func, in, dirty)
		switch {
		case in.Traits&mach.Returns != 0 && !block.Frameless:
			fr.leave(in, last)
		case in.Op == GROWSTACK:
			fr.growStack(in.Operands[0].Reg)
		case in.Op == ASM:
			fr.keepAssembly(in)
		case in.Op == TLSCALL:
			fr.callThreadLocal(in)
		case in.Traits&mach.Calls != 0:
			fr.call(in, i == len(block.Insts)-1 && len(block.Succs) > 0)
		default:
			fr.keep(in)
		}
	}
}

// call appends a call and what must follow it at once. One that ends its block has a landing pad.
func (fr *framer) call(in *mach.Inst, endsBlock bool) {
	fr.keep(in)
	end := len(fr.code)
	if fr.tracked && in.Traits&mach.ReturnsTwice != 0 {
		fr.add(mach.Inst{Op: ENDBR64}) // longjmp comes back by an indirect jump
	}
	if in.Imm > 0 {
		fr.popX87Results(in.Imm)
	}
	if endsBlock && len(fr.code) > end {
		fr.add(mach.Inst{Op: mach.Jump})
	}
}

// leave appends the epilogue, and a return or a tail call.
func (fr *framer) leave(in *mach.Inst, last bool) {
	fr.pushX87Results(in.Imm)
	resumes := !last && fr.size+fr.pushed() > 8 // code follows that still has the frame
	if resumes {
		fr.add(mach.Inst{Op: mach.CFARemember})
	}
	fr.pos = 0
	fr.epilogue()
	fr.keep(in)
	if resumes {
		fr.add(mach.Inst{Op: mach.CFARestore})
	}
}

// growStack leaves in r the address of the new room, which lies above the outgoing arguments.
func (fr *framer) growStack(r mach.Reg) {
	fr.adjust(&AND, r, -int64(fr.align))
	fr.probeDownTo(r)
	if area := fr.Frame.Outgoing; area.Kind != mach.NoRef {
		fr.adjust(&ADD, r, fr.Frame.Slots[area.Index].Size)
	}
}

// callThreadLocal spells the call exactly as the TLS ABI does, prefixes and all, so that a linker can replace it.
func (fr *framer) callThreadLocal(in *mach.Inst) {
	fr.add(mach.Inst{Op: DATA16})
	fr.add(mach.Inst{Op: LEA, Size: 8, Form: inMemory, Ref: in.Ref}, rdi.Def())
	for _, op := range [...]mach.Opcode{DATA16, DATA16, REX64} {
		fr.add(mach.Inst{Op: op})
	}
	callee := fr.IR.Extern(ir.I64, "__tls_get_addr")
	in.Op, in.Ref = CALL, mach.Ref{Kind: mach.ExternRef, Via: viaPLT, Index: uint32(callee)}
	fr.keep(in)
}
