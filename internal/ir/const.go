package ir

import (
	"encoding/binary"
	"math"
	"slices"
)

// LowBits returns a word whose n low bits are set.
func LowBits(n int) uint64 {
	if n >= 64 {
		return math.MaxUint64
	}
	return 1<<n - 1
}

// SignExtend returns the value of the n low bits of x as a signed number.
func SignExtend(x uint64, n int) int64 {
	shift := max(0, 64-n)
	return int64(x) << shift >> shift
}

// intern returns the function's one value for a constant, so equal constants are equal Values.
func (f *Func) intern(in Inst, args ...Value) Value {
	pool := len(f.pool)
	v := f.New(in, args...)
	twin := f.constants.Intern(f, v)
	if twin != v {
		f.Insts, f.pool = f.Insts[:v], f.pool[:pool]
	}
	return twin
}

// Const returns the scalar with these bits, cut or zero-extended to its width, or the vector of it.
func (f *Func) Const(t Type, bits uint64) Value {
	if t.ElemBits() > 64 {
		return f.WideConst(t, []uint64{bits})
	}
	return f.intern(Inst{Op: Const, Type: t, Aux: bits & LowBits(t.ElemBits())})
}

// Int returns the integer n, cut or sign-extended to its width, or the vector of it.
func (f *Func) Int(t Type, n int64) Value {
	if t.ElemBits() <= 64 {
		return f.Const(t, uint64(n))
	}
	words := slices.Repeat([]uint64{uint64(n >> 63)}, (t.ElemBits()+63)/64)
	words[0] = uint64(n)
	return f.WideConst(t, words)
}

// Float returns the float or double nearest to x, or the vector of it.
func (f *Func) Float(t Type, x float64) Value {
	if t.Kind() == KindFloat {
		return f.Const(t, uint64(math.Float32bits(float32(x))))
	}
	return f.Const(t, math.Float64bits(x))
}

// Bool returns true or false as an i1.
func (f *Func) Bool(b bool) Value {
	if b {
		return f.Const(I1, 1)
	}
	return f.Const(I1, 0)
}

// Zero returns the zero of any type.
func (f *Func) Zero(t Type) Value {
	if t.IsAggregate() {
		return f.intern(Inst{Op: Const, Type: t})
	}
	return f.Const(t, 0)
}

// Undef returns the undefined value of a type.
func (f *Func) Undef(t Type) Value { return f.intern(Inst{Op: Undef, Type: t}) }

// WideConst is Const for any width. The words start with the lowest.
func (f *Func) WideConst(t Type, words []uint64) Value {
	bits := t.ElemBits()
	if bits <= 64 {
		return f.Const(t, words[0])
	}
	start, n := len(f.words), (bits+63)/64
	f.words = append(f.words, words[:min(n, len(words))]...)
	f.words = append(f.words, make([]uint64, start+n-len(f.words))...)
	f.words[start+n-1] &= LowBits(bits - 64*(n-1))
	v := f.intern(Inst{Op: WideConst, Type: t, Aux: uint64(start)})
	if f.Insts[v].Aux != uint64(start) {
		f.words = f.words[:start]
	}
	return v
}

// Words returns the bits of a Const or WideConst, lowest word first. They must not be changed.
func (f *Func) Words(v Value) []uint64 {
	in := &f.Insts[v]
	if in.Op == Const {
		return []uint64{in.Aux}
	}
	n := (in.Type.ElemBits() + 63) / 64
	return f.words[in.Aux:][:n:n]
}

// ConstList returns the vector or aggregate of some constants. Undefined lanes are kept, unless all are.
func (f *Func) ConstList(t Type, members []Value) Value {
	if t.IsVector() && !slices.ContainsFunc(members, func(m Value) bool { return m != members[0] }) {
		if splat := f.Retype(members[0], t); splat != None {
			return splat
		}
	}
	return f.intern(Inst{Op: ConstList, Type: t}, members...)
}

// ConstLanes returns the vector whose lane i has the bits lane(i).
func (f *Func) ConstLanes(t Type, lane func(i int) uint64) Value {
	var space [64]Value
	members := space[:0]
	for i := range t.Lanes() {
		members = append(members, f.Const(t.Elem(), lane(i)))
	}
	if !t.IsVector() {
		return members[0]
	}
	return f.ConstList(t, members)
}

// Retype returns the constant of type t whose every lane has the bits of v's, or None unless v is a Const,
// WideConst or Undef.
func (f *Func) Retype(v Value, t Type) Value {
	switch in := &f.Insts[v]; in.Op {
	case Const:
		return f.Const(t, in.Aux)
	case WideConst:
		return f.WideConst(t, f.Words(v))
	case Undef:
		return f.Undef(t)
	}
	return None
}

// ConstLane returns lane i of a constant vector, or None if v is not constant.
func (f *Func) ConstLane(v Value, i int) Value {
	if f.Op(v) == ConstList {
		return f.Arg(v, i)
	}
	return f.Retype(v, f.Type(v).Elem())
}

// Uint returns the bits of a constant scalar, or of every lane of a constant vector, if they fit in a word.
func (f *Func) Uint(v Value) (bits uint64, ok bool) {
	in := &f.Insts[v]
	if in.Op == WideConst {
		return f.wideUint(v)
	}
	if in.Op != Const {
		return 0, false
	}
	return in.Aux, true
}

func (f *Func) wideUint(v Value) (uint64, bool) {
	words := f.Words(v)
	return words[0], slices.Max(words[1:]) == 0
}

// Sint is Uint for a signed number of at most 64 bits.
func (f *Func) Sint(v Value) (n int64, ok bool) {
	in := &f.Insts[v]
	if in.Op != Const {
		return 0, false
	}
	return SignExtend(in.Aux, in.Type.ElemBits()), true
}

// AppendBytes appends the memory form of a constant number or vector of numbers. Undefined lanes are zero.
func (f *Func) AppendBytes(out []byte, v Value) []byte {
	t, start := f.Type(v), len(out)
	if size := t.ElemBits() / 8; f.Op(v) == Const && t.ElemBits()%8 == 0 {
		lane := binary.LittleEndian.AppendUint64(make([]byte, 0, 8), f.Insts[v].Aux)[:size]
		for range t.Lanes() {
			out = append(out, lane...)
		}
		return out
	}
	out = append(out, make([]byte, t.Bytes())...)
	for i := range t.Lanes() {
		lane := v
		if f.Op(v) == ConstList {
			lane = f.Arg(v, i)
		}
		if f.Op(lane) == Undef {
			continue
		}
		words, width := f.Words(lane), t.ElemBits()
		step := min(width&-width, 8)
		for bit := 0; bit < width; bit += step {
			at := i*width + bit
			out[start+at/8] |= byte(words[bit/64]>>(bit%64)&LowBits(step)) << (at % 8)
		}
	}
	return out
}

// IsUint reports whether v, or each of its lanes, is the constant with these bits.
func (f *Func) IsUint(v Value, bits uint64) bool {
	got, ok := f.Uint(v)
	return ok && got == bits
}

// IsZero reports whether v is a constant with no bit set.
func (f *Func) IsZero(v Value) bool { return f.IsUint(v, 0) }

// IsOnes reports whether v is a constant with every bit set.
func (f *Func) IsOnes(v Value) bool {
	in := &f.Insts[v]
	if in.Op == WideConst {
		words := f.Words(v)
		top := len(words) - 1
		return slices.Min(words[:top]) == math.MaxUint64 && words[top] == LowBits(in.Type.ElemBits()-64*top)
	}
	return in.Op == Const && in.Aux == LowBits(in.Type.ElemBits())
}

// Symbol returns the address of a global.
func (f *Func) Symbol(g *Global) Value {
	return f.intern(Inst{Op: Symbol, Type: f.Module.Ptr(g.AddrSpace), Aux: uint64(g.ID)})
}

// GlobalOf returns the global that v is the address of, or nil.
func (f *Func) GlobalOf(v Value) *Global {
	if in := &f.Insts[v]; in.Op == Symbol {
		return f.Module.Globals[in.Aux]
	}
	return nil
}

// Extern returns the address, of type t, of a library function that the module need not declare.
func (f *Func) Extern(t Type, name string) Value {
	i := slices.Index(f.externs, name)
	if i < 0 {
		i, f.externs = len(f.externs), append(f.externs, name)
	}
	return f.intern(Inst{Op: Extern, Type: t, Aux: uint64(i)})
}

// ExternName returns the name of an Extern.
func (f *Func) ExternName(v Value) string { return f.externs[f.Insts[v].Aux] }

// ImportConst returns f's own value for a constant of src.
func (f *Func) ImportConst(src *Func, v Value) Value {
	switch in := src.Insts[v]; in.Op {
	case WideConst:
		return f.WideConst(in.Type, src.Words(v))
	case Extern:
		return f.Extern(in.Type, src.ExternName(v))
	case ConstList:
		members := slices.Clone(src.Args(v))
		for i, m := range members {
			members[i] = f.ImportConst(src, m)
		}
		return f.intern(in, members...)
	default:
		return f.intern(in)
	}
}

// ErasePointers gives every scalar or vector of pointers the integer type of its width, as lowered IR has it.
// Constants that become equal merge, and casts that become idle are left as copies.
func (f *Func) ErasePointers() {
	for i := range Value(len(f.Insts)) {
		in := &f.Insts[i]
		switch {
		case !in.Type.IsPtr():
		case in.Op.IsConst():
			in.Type = in.Type.AsInt()
			f.ResolveArgs(i)
			if twin := f.constants.Intern(f, i); twin != i {
				f.Replace(i, twin)
			}
		default:
			in.Type = in.Type.AsInt()
		}
	}
	for i := range Value(len(f.Insts)) {
		if in := &f.Insts[i]; in.Op == PtrToInt || in.Op == IntToPtr {
			f.Redefine(i, ResizeOp(f.Type(in.args[0]), in.Type, ZExt), in.args[0])
		}
	}
}

// ResizeOp returns what takes an integer from one type to another: Trunc, Copy, or the extension given.
func ResizeOp(from, to Type, extend Op) Op {
	switch {
	case from.ElemBits() > to.ElemBits():
		return Trunc
	case from.ElemBits() < to.ElemBits():
		return extend
	}
	return Copy
}
