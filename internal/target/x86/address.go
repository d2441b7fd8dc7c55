package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// addressSum is a value taken apart into what an address mode adds up. Finding one asks for no register.
//
//	(p + 4*(i + 2)) + 16   =>   24(p,i,4)
type addressSum struct {
	base, index ir.Value
	scale       int64
	disp        int64
	folded      int // instructions that it does the work of
}

// maxFolded bounds the instructions that one address looks through.
const maxFolded = 6

// folding says which instructions an address may do the work of.
type folding uint8

const (
	foldAny      folding = iota // an access does its sum for nothing, so it may repeat what others need too
	foldUnshared                // a lea gains only if the instructions go away
)

// isScale reports whether an address can multiply its index by n.
func isScale(n int64) bool { return n == 1 || n == 2 || n == 4 || n == 8 }

// isScalePlusOne reports whether an address gives n times a register that is both its base and its index.
func isScalePlusOne(n int64) bool { return n == 3 || n == 5 || n == 9 }

// addressOf returns the address mode that computes the pointer v.
func (s selector) addressOf(v ir.Value) address {
	mode, fits := s.with(addressSum{}, v, 1, foldAny)
	if !fits {
		mode = addressSum{base: v}
	}
	return s.realize(mode)
}

// with returns m + v*scale, and reports whether an address mode has room for that.
func (s selector) with(m addressSum, v ir.Value, scale int64, how folding) (addressSum, bool) {
	if n, constant := s.imm(v); constant && fitsInt32(m.disp+n*scale) {
		m.disp += n * scale
		return m, true
	}
	mayFold := how == foldAny || m.folded == 0 || s.Uses(v) == 1
	if mayFold && m.folded < maxFolded {
		if apart, fits := s.withParts(m, v, scale, how); fits {
			return apart, true
		}
	}
	switch {
	case scale == 1 && m.base == ir.None:
		m.base = v
	case m.index != ir.None:
		return m, false
	case isScale(scale):
		m.index, m.scale = v, scale
	case isScalePlusOne(scale) && m.base == ir.None:
		m.base, m.index, m.scale = v, v, scale-1
	default:
		return m, false
	}
	return m, true
}

// withParts is with for the operands of v, in the place of v itself.
func (s selector) withParts(m addressSum, v ir.Value, scale int64, how folding) (addressSum, bool) {
	in := s.At(v)
	switch {
	case in.Op == ir.Shl || in.Op == ir.Mul:
		factor, ok := s.smallFactor(v)
		if !ok || !s.IsNear(v) {
			return m, false
		}
		m.folded++
		return s.with(m, s.Arg(v, 0), scale*factor, how)
	case in.Op == ir.PtrAdd:
		return s.withTerms(m, v, scale, int64(in.Aux), how)
	case in.Op == ir.Add, in.Op == ir.Or && in.Has(ir.Disjoint):
		return s.withTerms(m, v, scale, 1, how)
	}
	return m, false
}

// smallFactor returns the constant by which a Shl or a Mul multiplies, if it is small enough for an address.
func (s selector) smallFactor(v ir.Value) (int64, bool) {
	n, constant := s.Sint(s.Arg(v, 1))
	switch {
	case !constant || n < 0:
		return 0, false
	case s.Op(v) == ir.Shl:
		return 1 << n, n <= 3
	}
	return n, n > 0 && n <= 9
}

// withTerms is withParts for a v that is x + y*factor.
func (s selector) withTerms(m addressSum, v ir.Value, scale, factor int64, how folding) (addressSum, bool) {
	const maxFactor = 1 << 30 // which keeps the products from overflowing
	x, y := s.Args2(v)
	if factor < 0 || factor > maxFactor || scale > 8 || v != s.Root && s.staysWhole(v) {
		return m, false
	}
	m.folded++
	if withY, fits := s.with(m, y, scale*factor, how); fits {
		if both, fits := s.with(withY, x, scale, how); fits {
			return both, true
		}
	}
	// Taking y apart left no room for x, so take it whole, as if no more could be folded.
	folded := m.folded
	m.folded = maxFolded
	m, fits := s.with(m, y, scale*factor, how)
	if !fits {
		return m, false
	}
	m.folded = folded
	return s.with(m, x, scale, how)
}

// staysWhole reports whether an address does better to use the sum v than its terms, which would then live longer.
func (s selector) staysWhole(v ir.Value) bool {
	x, y := s.Args2(v)
	if _, constant := s.Sint(y); !constant {
		return !s.IsNear(v)
	}
	// A stepped counter that is needed anyway stands for itself, so that its old value can die.
	return s.Op(x) == ir.Phi && s.IsNeeded(v)
}

// realize asks for the registers of a sum.
func (s selector) realize(m addressSum) address {
	switch {
	case m.scale == 1 && (m.base == ir.None || s.Op(m.index) == ir.Alloca):
		m.base, m.index = m.index, m.base
	case m.scale == 2 && m.base == ir.None:
		m.base, m.scale = m.index, 1 // spares the displacement that an address without a base must have
	}
	a := address{disp: int32(m.disp), scale: uint8(m.scale)}
	// The linker adds the displacement to a distance, and the frame's layout to an offset. Both must still fit.
	isNear := m.disp > -1<<24 && m.disp < 1<<24
	g := s.GlobalOf(m.base)
	reachedFromCode := g != nil && g.IsDirect() && g.TLS == ir.NotThreadLocal
	switch {
	case m.base == ir.None:
	case isNear && s.Op(m.base) == ir.Alloca:
		a.ref = s.slot(m.base)
	case isNear && reachedFromCode && m.index == ir.None: // an address from %rip has no index
		a.ref = mach.Ref{Kind: mach.GlobalRef, Index: uint32(g.ID)}
	default:
		a.base = s.Reg(m.base)
	}
	if m.index != ir.None {
		a.index = s.Reg(m.index)
	}
	return a
}

// plus returns the address some bytes further on.
func (a address) plus(bytes int32) address {
	a.disp += bytes
	return a
}

// slot returns the frame slot of an Alloca.
func (s selector) slot(alloca ir.Value) mach.Ref {
	s.needAlign(s.At(alloca).Align())
	return s.Slot(alloca)
}

func (s selector) needAlign(align int) {
	if align > stackAlign {
		s.Out.Frame.Realigned = true
		s.reserveFramePointer()
	}
}

// reserveFramePointer keeps %rbp from the allocator, and %rbx where neither it nor %rsp can reach the slots.
func (s selector) reserveFramePointer() {
	frame := &s.Out.Frame
	frame.Reserved.Add(rbp)
	if frame.Realigned && frame.Dynamic {
		frame.Reserved.Add(rbx)
	}
}

func (s selector) lea(dst mach.VReg, size uint8, a address) {
	s.emit(mach.Inst{Op: LEA, Size: size}, def(dst), at(a))
}

func (s selector) scalarConstant(dst mach.VReg, v ir.Value) {
	switch in := s.At(v); in.Op {
	case ir.Const:
		s.moveImm(dst, int64(in.Aux))
	case ir.Alloca:
		s.lea(dst, 8, address{ref: s.slot(v)})
	default:
		if ref, direct := s.AddressRef(v); direct {
			s.lea(dst, 8, address{ref: ref})
		} else {
			ref.Via = viaGOT
			s.emit(mach.Inst{Op: MOV, Size: 8}, def(dst), at(address{ref: ref}))
		}
	}
}

// moveImm never uses xor, which would change the flags. Finish does where they are dead.
func (s selector) moveImm(dst mach.VReg, n int64) {
	in := mach.Inst{Op: MOVABS, Size: 8, Imm: n}
	switch {
	case n == int64(uint32(n)):
		in.Op, in.Size = MOVI32, 4
	case fitsInt32(n):
		in.Op = MOVI
	}
	s.emit(in, def(dst))
}

func (t *Target) sharesScalar(f *ir.Func, v ir.Value) bool {
	n, constant := f.Sint(v)
	return f.Op(v) != ir.Alloca && (!constant || !fitsInt16(n))
}

func fitsInt16(n int64) bool { return n == int64(int16(n)) }

// selectThreadLocal uses the sequences of the ELF TLS ABI, which linkers recognize and relax.
func (s selector) selectThreadLocal(v ir.Value) {
	g, dst := s.GlobalOf(s.Arg(v, 0)), s.Result(v)
	if g == nil || g.TLS == ir.NotThreadLocal {
		s.Alias(v, s.Reg(s.Arg(v, 0)))
		return
	}
	ref := mach.Ref{Kind: mach.GlobalRef, Index: uint32(g.ID)}
	if g.TLS != ir.InitialExec && g.TLS != ir.LocalExec {
		ref.Via, s.Out.Frame.HasCalls = viaTLSGD, true
		s.Emit(mach.Inst{Op: TLSCALL, Traits: mach.Calls, Ref: ref, Clobbers: &sysV.Clobbers}, dst.Def().In(rax))
		return
	}
	thread := s.TempIn(gpr)
	s.emit(mach.Inst{Op: MOV, Size: 8}, def(thread), at(address{form: threadSegment}))
	if g.TLS == ir.LocalExec {
		ref.Via = viaTPOff
		s.lea(dst, 8, address{base: thread, ref: ref})
		return
	}
	ref.Via = viaGOTTPOff
	s.emit(mach.Inst{Op: ADD.reg, Size: 8}, def(dst), use(thread), at(address{ref: ref}))
}
