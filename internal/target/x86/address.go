package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// sum is a value taken apart into what an address mode adds up. Finding one asks for no register.
type sum struct {
	base, index ir.Value
	scale       int64
	disp        int64
	folded      int // instructions that it does the work of
}

// maxFolded bounds the instructions that one address looks through.
const maxFolded = 6

// addressOf returns the address mode that computes the pointer v.
func (s selector) addressOf(v ir.Value) address {
	m := sum{}
	if !s.add(&m, v, 1, false) {
		m = sum{base: v}
	}
	return s.realize(m)
}

// add adds v*scale to m, and reports whether that fits. Unless exclusive, it repeats instructions that have other users.
func (s selector) add(m *sum, v ir.Value, scale int64, exclusive bool) bool {
	if n, ok := s.Sint(v); ok && fitsInt32(n) && fitsInt32(m.disp+n*scale) {
		m.disp += n * scale
		return true
	}
	if m.folded < maxFolded && (!exclusive || m.folded == 0 || s.Uses(v) == 1) {
		if tried := *m; s.addParts(&tried, v, scale, exclusive) {
			*m = tried
			return true
		}
	}
	switch {
	case scale == 1 && m.base == ir.None:
		m.base = v
	case m.index != ir.None:
		return false
	case scale == 1 || scale == 2 || scale == 4 || scale == 8:
		m.index, m.scale = v, scale
	case m.base == ir.None && (scale == 3 || scale == 5 || scale == 9):
		m.base, m.index, m.scale = v, v, scale-1
	default:
		return false
	}
	return true
}

func (s selector) addParts(m *sum, v ir.Value, scale int64, exclusive bool) bool {
	in := s.At(v)
	factor := int64(1)
	switch {
	case in.Op == ir.PtrAdd:
		factor = int64(in.Aux)
	case in.Op != ir.Add && in.Op != ir.Shl && in.Op != ir.Mul && (in.Op != ir.Or || !in.Has(ir.Disjoint)):
		return false
	}
	x, y := s.Args2(v)
	n, constant := s.Sint(y)
	// A stepped counter that is needed anyway stands for itself, so that its old value can die.
	if v != s.Root && (constant && s.Op(x) == ir.Phi && in.Op != ir.Shl && in.Op != ir.Mul && s.IsNeeded(v) || !constant && !s.IsNear(v)) {
		return false
	}
	m.folded++
	switch in.Op {
	case ir.Shl:
		return constant && n >= 0 && n <= 3 && s.IsNear(v) && s.add(m, x, scale<<n, exclusive)
	case ir.Mul:
		return constant && n > 0 && n <= 9 && s.IsNear(v) && s.add(m, x, scale*n, exclusive)
	}
	if factor < 0 || factor > 1<<30 || scale > 8 {
		return false
	}
	if tried := *m; s.add(&tried, y, scale*factor, exclusive) && s.add(&tried, x, scale, exclusive) {
		*m = tried
		return true
	}
	// Taking y apart left no room for x.
	m.folded += maxFolded
	ok := s.add(m, y, scale*factor, exclusive)
	m.folded -= maxFolded
	return ok && s.add(m, x, scale, exclusive)
}

// realize asks for the registers of a sum.
func (s selector) realize(m sum) address {
	if m.scale == 1 && (m.base == ir.None || s.Op(m.index) == ir.Alloca) {
		m.base, m.index = m.index, m.base
	} else if m.scale == 2 && m.base == ir.None {
		m.base, m.scale = m.index, 1 // spares the displacement that an address without a base must have
	}
	a := address{disp: int32(m.disp), scale: uint8(m.scale)}
	// The linker adds the displacement to a distance, and the frame's layout to an offset.
	near := m.disp > -1<<24 && m.disp < 1<<24
	switch g := s.GlobalOf(m.base); {
	case m.base == ir.None:
	case s.Op(m.base) == ir.Alloca && near:
		a.ref = s.slot(m.base)
	case g != nil && g.IsDirect() && g.TLS == ir.NotThreadLocal && m.index == ir.None && near:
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
	if ref.Via = viaTPOff; g.TLS == ir.LocalExec {
		s.lea(dst, 8, address{base: thread, ref: ref})
		return
	}
	ref.Via = viaGOTTPOff
	s.emit(mach.Inst{Op: ADD.reg, Size: 8}, def(dst), use(thread), at(address{ref: ref}))
}
