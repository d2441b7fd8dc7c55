package prepare

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// A stack protector keeps a copy of a secret word, the guard, between a frame's variables and its return address.
// A write that runs past the end of a variable changes the copy first.
//
//	                        copy = guard
//	...                     ...
//	return x        =>      if copy != guard { __stack_chk_fail() }
//	                        return x
//
// mach.Frame.Layout puts the copy at the top of the slots, and the arrays right below it.

// needsProtector reports whether the function's frame holds what its level of protection covers.
func (p *Preparer) needsProtector() bool {
	inGo := p.Sig != nil && p.Sig.Conv == ir.ConvGo
	if inGo {
		p.refuseProtectedArrays()
	}
	switch {
	case p.Protector == ir.NoProtector || !p.target.Info().HasLibrary(p.Func):
		return false
	case p.Protector == ir.ProtectAlways:
		return true
	}
	for _, b := range p.order {
		for _, v := range p.Blocks[b].Insts {
			in := p.At(v)
			mayOverflow := in.Op == ir.DynAlloca || in.Has(ir.HoldsArray)
			if mayOverflow || p.Protector == ir.ProtectStrong && p.takesSlotAddress(v) {
				return true
			}
		}
	}
	return false
}

// refuseProtectedArrays keeps an array that was inlined into Go's assembly from losing its protector in silence.
func (p *Preparer) refuseProtectedArrays() {
	for _, b := range p.order {
		for _, v := range p.Blocks[b].Insts {
			if in := p.At(v); in.Has(ir.HoldsArray) {
				ir.Refuse(in.Pos, "a stack protector is not supported in Go's assembly: "+
					"give clang -fno-stack-protector")
			}
		}
	}
}

// takesSlotAddress reports whether v uses a stack slot other than by a load or a store that stays within it.
func (p *Preparer) takesSlotAddress(v ir.Value) bool {
	op := p.Op(v)
	if op == ir.LifetimeStart || op == ir.LifetimeEnd {
		return false
	}
	for i, arg := range p.Args(v) {
		if p.Op(arg) != ir.Alloca {
			continue
		}
		isAddress := i == 0 && (op == ir.Load || op == ir.Store)
		if !isAddress || p.Module.Size(p.DataType(v)) > p.At(arg).Aux {
			return true
		}
	}
	return false
}

// addProtector stores the guard on entry, and checks it wherever the frame is left.
func (p *Preparer) addProtector() {
	exits := p.findExits()
	if len(exits) == 0 {
		return
	}
	p.Pos, p.changed = 0, true
	slot := p.storeGuard()
	failure := p.NewBlock()
	p.Block = failure
	abort := ir.NewSignature(ir.Void)
	abort.Attrs = ir.NoReturn | ir.NoUnwind
	p.Call(abort, p.Extern(p.word(), "__stack_chk_fail"))
	p.Make(ir.Unreachable, ir.Void)
	// Going backward, each split moves only the instructions since the last one.
	for _, exit := range slices.Backward(exits) {
		b := p.At(exit).Block
		at := len(p.Blocks[b].Insts) - 1
		for p.Blocks[b].Insts[at] != exit {
			at--
		}
		rest := p.SplitBlock(b, at)
		p.Block = b
		intact := p.Cmp(ir.EQ, p.loadGuard(), p.accessWord(ir.Load, p.word(), slot))
		p.Branch(intact, ir.Certain-1, rest, failure)
	}
}

// findExits returns the instructions after which the function's code may never run again.
func (p *Preparer) findExits() (exits []ir.Value) {
	for b := range ir.Block(len(p.Blocks)) {
		for _, v := range p.Blocks[b].Insts {
			switch p.Op(v) {
			case ir.Ret:
				exits = append(exits, p.tailCallOr(v))
			case ir.Resume:
				exits = append(exits, v)
			case ir.Call:
				// One that throws hands the saved registers to the unwinder, as a return does to the caller.
				if attrs := p.Signature(v).Attrs; attrs&ir.NoReturn != 0 && attrs&ir.NoUnwind == 0 {
					exits = append(exits, v)
				}
			}
		}
	}
	return exits
}

// tailCallOr returns the tail call before a return, or else the return. Such a call cannot reach this frame,
// so the check may come before it, where it does not keep the call from becoming a jump.
func (p *Preparer) tailCallOr(ret ir.Value) ir.Value {
	last := p.lastWork(p.At(ret).Block)
	if p.Op(last) == ir.Call && p.At(last).Flags&(ir.Tail|ir.MustTail) != 0 {
		return last
	}
	return ret
}

// storeGuard starts the function with a copy of the guard, and returns the slot that holds it.
func (p *Preparer) storeGuard() ir.Value {
	var start []ir.Value
	p.Place = func(v ir.Value) ir.Value {
		start = append(start, v)
		return v
	}
	size := p.word().Bytes()
	slot := ir.Inst{Op: ir.Alloca, Sub: uint8(ir.Log2(size)), Flags: ir.HoldsGuard, Type: p.word(), Aux: uint64(size)}
	// Scalable slots lie above all others, so where there is one, the copy must be among them.
	if slices.ContainsFunc(p.Insts, func(in ir.Inst) bool { return in.Op == ir.Alloca && in.Has(ir.PerVScale) }) {
		const scalableUnit = 16
		slot.Flags, slot.Sub, slot.Aux = slot.Flags|ir.PerVScale, uint8(ir.Log2(scalableUnit)), scalableUnit
	}
	address := p.Emit(slot)
	p.accessWord(ir.Store, ir.Void, address, p.loadGuard())
	p.Place = nil
	p.Insert(ir.Entry, 0, start...)
	return address
}

// loadGuard reads the guard anew. An earlier read might have been spilled, where an overflow could change it too.
func (p *Preparer) loadGuard() ir.Value {
	if loader, ok := p.target.(mach.GuardLoader); ok {
		if guard := loader.LoadGuard(&p.Builder); guard != ir.None {
			return guard
		}
	}
	return p.accessWord(ir.Load, p.word(), p.Extern(p.word(), "__stack_chk_guard"))
}

func (p *Preparer) accessWord(op ir.Op, result ir.Type, args ...ir.Value) ir.Value {
	return p.Emit(ir.Inst{Op: op, Sub: uint8(ir.Log2(p.word().Bytes())), Flags: ir.Volatile, Type: result}, args...)
}

// word returns the type that pointers have become.
func (p *Preparer) word() ir.Type { return ir.Int(p.target.Info().PointerBits) }
