package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

const stackAlign = 16

// The System V ABI has two result registers of each kind. LLVM uses more for what C cannot return,
// and Rust relies on that.
var (
	integerBank = mach.Bank{Args: []mach.Reg{rdi, rsi, rdx, rcx, r8, r9}, Results: []mach.Reg{rax, rdx, rcx}, Units: 1}
	vectorBank  = mach.Bank{Args: mach.Range(xmm0, 8), Results: mach.Range(xmm0, 4), Units: 1}
	x87Bank     = mach.Bank{Results: mach.Range(xmm0+14, 2), Units: 1, IsStack: true}
)

var sysV = mach.Convention{
	BankOf: func(t ir.Type) *mach.Bank {
		switch {
		case t == ir.FP80:
			return &x87Bank
		case t.IsVector() || t.IsFloat():
			return &vectorBank
		}
		return &integerBank
	},
	Unnamed:   []ir.Type{ir.I64, ir.FP128},
	Clobbers:  mach.SetOf(append(mach.Range(xmm0, int(numUnits-xmm0)), rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11)...),
	SlotBytes: 8, StackAlign: stackAlign, RedZone: 128, ExtendsTo: ir.I32, MaxUnnamedBytes: 16,
	ReturnsStructRet: true, Nest: r10,
}

// ReturnsInRegisters reports whether results need no memory.
func (t *Target) ReturnsInRegisters(results []ir.Slot) bool { return sysV.ReturnsInRegisters(results) }

// Enter emits the code that defines the parameters.
func (t *Target) Enter(selection *mach.Selection) {
	s := selector{selection, t}
	if s.Out.KeepsFramePointer() || s.Sig.Attrs&ir.ReservesFramePointer != 0 {
		s.reserveFramePointer()
	}
	if s.RealignsStack() {
		s.Out.Frame.Realigned = true
		s.reserveFramePointer()
	}
	if isGo(s.Func) { // Go's profiler and tracer follow %rbp
		s.Out.Frame.Reserved.Add(rbp)
		s.Out.Frame.Reserved.Add(rbx)
	}
	sysV.Enter(selection, passer{s})
	if area := s.Out.Frame.Unnamed; area.Kind != mach.NoRef {
		for _, o := range sysV.UnnamedRegisters(selection) {
			if i := slices.Index(integerBank.Args, o.Reg); i >= 0 {
				s.store(address{ref: area, disp: int32(8 * i)}, ir.I64, o.VReg)
			} else {
				s.store(address{ref: area, disp: savedIntegers + 16*int32(number(o.Reg))}, ir.FP128, o.VReg)
			}
		}
	}
}

// passer moves arguments and results.
type passer struct{ s selector }

func (p passer) LoadSlot(_ *mach.Selection, dst mach.VReg, t ir.Type, slot mach.Ref) {
	if t.IsPtr() {
		t = ir.I64
	} else if (t.IsVector() || t.IsFloat()) && t.Bytes() < 8 {
		t = ir.Double // a slot has at least 8 bytes
	}
	p.s.load(dst, inScratch(t), address{ref: slot})
}

func (p passer) StoreSlot(_ *mach.Selection, slot mach.Ref, offset int64, t ir.Type, src mach.VReg) {
	p.s.store(address{ref: slot, disp: int32(offset)}, inScratch(t), src)
}

func (p passer) SlotAddress(_ *mach.Selection, dst mach.VReg, slot mach.Ref) {
	p.s.lea(dst, 8, address{ref: slot})
}

func (p passer) CopyToSlot(_ *mach.Selection, slot mach.Ref, offset int64, from mach.VReg, size int64) {
	const maxMoves = 256
	s := p.s
	if size > maxMoves {
		to, count := s.TempIn(gpr), s.TempIn(gpr)
		s.lea(to, 8, address{ref: slot, disp: int32(offset)})
		s.moveImm(count, size)
		in := mach.Inst{Op: REPMOVSB, Traits: mach.Loads | mach.Stores, Clobbers: &copyClobbers}
		s.Emit(in, to.Use().In(rdi), from.Use().In(rsi), count.Use().In(rcx))
		return
	}
	for done := int64(0); done < size; {
		t := ir.FP128
		if size-done < 16 {
			t = ir.Int(8 << ir.Log2(size-done))
		}
		r := s.Temp(t)
		s.load(r, t, address{base: from, disp: int32(done)})
		s.store(address{ref: slot, disp: int32(offset + done)}, t, r)
		done += int64(t.Bytes())
	}
}

var copyClobbers = mach.SetOf(rdi, rsi, rcx)

func (p passer) Extended(_ *mach.Selection, v ir.Value, signed bool) mach.VReg {
	if signed {
		return p.s.signExtended(v, 4)
	}
	return p.s.zeroExtended(v)
}

func (s selector) selectCall(v ir.Value) {
	if s.callsWindows(v) {
		s.selectWindowsCall(v)
		return
	}
	operands, places := sysV.Call(s.Selection, passer{s}, v)
	sig := s.Signature(v)
	s.needAlign(places.StackAlign)
	in := mach.Inst{Op: CALL, Size: 8, Traits: mach.Calls, Clobbers: &sysV.Clobbers, Imm: s.x87Results(sig.Results)}
	if sig.Attrs&ir.ReturnsTwice != 0 {
		in.Traits |= mach.ReturnsTwice
	}
	s.transfer(in, v, operands, places)
}

// transfer emits a call or a tail call: by name where the callee has one, and else through its address.
func (s selector) transfer(in mach.Inst, call ir.Value, operands []mach.Operand, places *mach.Assignment) {
	indirect := either(in.Op == CALL, CALLR, JMPR)
	var space [24]mach.Operand
	all, callee := space[:0], s.Arg(call, 0)
	var memory *address
	switch op := s.Op(callee); {
	case op == ir.Symbol || op == ir.Extern:
		in.Ref, _ = s.SymbolRef(callee)
		in.Ref.Via = viaPLT
	case in.Traits&mach.Returns != 0:
		in.Op, all = indirect, append(all, s.Reg(callee).Use().In(r11)) // which the epilogue leaves alone
	case s.FoldsLoad(callee):
		a := s.addressOf(s.Arg(callee, 0))
		in.Op, memory = indirect, &a
	default:
		in.Op, all = indirect, append(all, s.Reg(callee).Use())
	}
	if in.Op == indirect && s.Signature(call).Attrs&ir.NoBranchCheck != 0 && tracksBranches(s.Func) {
		in.Form |= untracked
	}
	all = append(all, operands...)
	if s.Signature(call).Variadic { // %al tells the callee how many vector registers to save
		count := s.TempIn(gpr)
		s.moveImm(count, int64(places.Count(vectorBank.Args)))
		s.Out.VRegs[count].Remat = s.Last()
		all = append(all, count.Use().In(rax))
	}
	if memory != nil {
		all = memory.apply(&in, all)
	}
	s.Emit(in, all...)
}

func (s selector) selectReturn(v ir.Value) {
	if call := sysV.TailCallOf(s.Selection, v); call != ir.None && !s.callsWindows(call) {
		operands, places := sysV.TailCall(s.Selection, passer{s}, call)
		s.transfer(mach.Inst{Op: JMP, Size: 8, Traits: mach.Returns}, call, operands, places)
		return
	}
	ret := mach.Inst{Op: RET, Traits: mach.Returns, Imm: s.x87Results(s.Sig.Results)}
	s.Emit(ret, sysV.Return(s.Selection, passer{s}, v)...)
}

// The fields of a va_list, and the sizes of the area in which the argument registers are saved.
const (
	vaIntegerOffset, vaVectorOffset, vaStackArea, vaSavedArea, vaListSize = 0, 4, 8, 16, 24

	savedIntegers = 6 * 8
	savedAll      = savedIntegers + 8*16
)

func (s selector) selectVaStart(v ir.Value) {
	frame, own := &s.Out.Frame, sysV.Params(s.Selection)
	if frame.Unnamed.Kind == mach.NoRef {
		frame.Unnamed = frame.NewSlot(mach.Slot{Size: savedAll, Align: 16})
		sysV.UnnamedRegisters(s.Selection)
	}
	list, stack, saved := s.addressOf(s.Arg(v, 0)), s.TempIn(gpr), s.TempIn(gpr)
	s.storeImm(list.plus(vaIntegerOffset), 4, int64(8*own.Count(integerBank.Args)))
	s.storeImm(list.plus(vaVectorOffset), 4, int64(savedIntegers+16*own.Count(vectorBank.Args)))
	s.lea(stack, 8, address{ref: s.IncomingSlot(own.StackBytes)})
	s.store(list.plus(vaStackArea), ir.I64, stack)
	s.lea(saved, 8, address{ref: frame.Unnamed})
	s.store(list.plus(vaSavedArea), ir.I64, saved)
}

// lowerVaArg chooses between the saved registers and the stack without a branch.
func lowerVaArg(b *ir.Builder, t ir.Type, list ir.Value) ir.Value {
	field, step, limit := int64(vaIntegerOffset), int64(8), int64(savedIntegers)
	switch bank := sysV.BankOf(t); {
	case bank == &x87Bank || t.Bytes() > 16:
		limit = 0
	case bank == &vectorBank:
		field, step, limit = vaVectorOffset, 16, savedAll
	}
	size := int64(max(8, ir.CeilPow2(t.Bytes())))
	offset, stack := b.Load(ir.I32, b.Offset(list, field), 4), b.Load(ir.I64, b.Offset(list, vaStackArea), 8)
	saved := b.Apply(ir.Add, b.Load(ir.I64, b.Offset(list, vaSavedArea), 8), b.Cast(ir.ZExt, ir.I64, offset))
	onStack := b.ApplyInt(ir.And, b.ApplyInt(ir.Add, stack, size-1), -size)
	inRegister := b.CmpInt(ir.ULT, offset, limit)
	b.Store(b.Offset(list, field), b.Select(inRegister, b.ApplyInt(ir.Add, offset, step), offset), 4)
	b.Store(b.Offset(list, vaStackArea), b.Select(inRegister, stack, b.ApplyInt(ir.Add, onStack, size)), 8)
	return b.Load(t, b.Select(inRegister, saved, onStack), 8)
}
