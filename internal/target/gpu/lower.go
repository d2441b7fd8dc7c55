package gpu

import "github.com/weft/weft/internal/ir"

// Rules are what the shared legalization needs to know of a GPU.
type Rules struct {
	// WordBits is the width of its narrowest arithmetic.
	WordBits int
	// Alignment returns what one access of some bytes in a space needs.
	Alignment func(space, bytes int) int
}

// Accesses reports whether one instruction does the scalar Load, Store, AtomicRMW or CmpXchg v.
func (r *Rules) Accesses(f *ir.Func, v ir.Value) bool {
	in, t := f.At(v), dataOf(f, v)
	space := int(in.Access().Space)
	if !IsSpace(space) {
		ir.Refuse(in.Pos, "the address space %d is not supported on this target", space)
	}
	if (space == Constant || space == Unchanging) && in.Op != ir.Load {
		ir.Refuse(in.Pos, "constant memory cannot be written")
	}
	switch {
	case in.Access().Ordering == ir.NotAtomic:
		return t != ir.I1 && in.Align() >= r.Alignment(space, t.Bytes())
	case in.Align() < t.Bytes():
		ir.Refuse(in.Pos, "an atomic access must be aligned to its size")
	}
	return space != Private
}

func dataOf(f *ir.Func, v ir.Value) ir.Type {
	if f.Op(v) == ir.Load {
		return f.Type(v)
	}
	return f.Type(f.Arg(v, 1))
}

// IgnoresHighBits reports whether an operation on a narrow integer may be done on its whole register.
func IgnoresHighBits(op ir.Op) bool {
	switch op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Select:
		return true
	}
	return false
}

// Lower rewrites what no GPU selects, or returns None.
func (r *Rules) Lower(b *ir.Builder, v ir.Value) ir.Value {
	switch b.Op(v) {
	case ir.Load, ir.Store:
		if dataOf(b.Func, v).IsVector() {
			return r.accessWide(b, v)
		}
		return r.accessScalar(b, v)
	case ir.CmpXchg:
		return exchangePrivately(b, v)
	case ir.ExtractLane:
		if x, index := b.Args2(v); !b.Op(index).IsConst() {
			return chooseLane(b, x, index)
		}
	case ir.AShr, ir.SMin, ir.SMax, ir.Abs:
		return r.inWord(b, v, ir.SExt)
	case ir.LShr, ir.UMin, ir.UMax:
		return r.inWord(b, v, ir.ZExt)
	case ir.ICmp:
		if b.At(v).Pred().IsSigned() {
			return r.inWord(b, v, ir.SExt)
		}
		return r.inWord(b, v, ir.ZExt)
	}
	return ir.None
}

// inWord does an operation on narrow integers in the narrowest that the machine has.
func (r *Rules) inWord(b *ir.Builder, v ir.Value, extension ir.Op) ir.Value {
	t, word := b.Type(b.Arg(v, 0)), ir.Int(r.WordBits)
	if t.IsVector() || t == ir.I1 || t.Bits() >= r.WordBits {
		return ir.None
	}
	var args []ir.Value
	for _, arg := range b.Args(v) {
		args = append(args, b.Cast(extension, word, arg))
	}
	switch op := b.Op(v); {
	case op == ir.ICmp:
		return b.Like(v, ir.I1, args...)
	case op == ir.Abs || extension == ir.ZExt:
		return b.CastFlags(ir.Trunc, ir.NUW, t, b.Apply(op, args...))
	}
	return b.CastFlags(ir.Trunc, ir.NSW, t, b.Apply(b.Op(v), args...))
}

func chooseLane(b *ir.Builder, x, index ir.Value) ir.Value {
	half := b.Type(x).Lanes() / 2
	if half == 0 {
		return b.Extract(x, 0)
	}
	index = b.Resize(ir.ZExt, ir.I32, index)
	low, high := b.Halves(x)
	return b.Select(b.CmpInt(ir.NE, b.ApplyInt(ir.And, index, int64(half)), 0), chooseLane(b, high, index), chooseLane(b, low, index))
}

// unordered returns an access to private memory, which no other thread can see, as a plain one.
func unordered(b *ir.Builder, v ir.Value, op ir.Op, t ir.Type) ir.Inst {
	return ir.Inst{Op: op, Sub: b.At(v).Sub, Flags: b.At(v).Flags, Type: t, Aux: ir.Access{Space: Private}.Pack()}
}

func exchangePrivately(b *ir.Builder, v ir.Value) ir.Value {
	if b.At(v).Access().Space != Private {
		return ir.None
	}
	address, expected, updated := b.Args3(v)
	old := b.Emit(unordered(b, v, ir.Load, b.Type(v)), address)
	b.Emit(unordered(b, v, ir.Store, ir.Void), address, b.Select(b.Cmp(ir.EQ, old, expected), updated, old))
	return old
}

// accessScalar does an access of an i1 on a byte, and one that is not aligned enough in halves.
func (r *Rules) accessScalar(b *ir.Builder, v ir.Value) ir.Value {
	in, t, address := *b.At(v), dataOf(b.Func, v), b.Arg(v, 0)
	switch {
	case in.Access().Ordering != ir.NotAtomic:
		return b.Emit(unordered(b, v, in.Op, in.Type), b.Args(v)...)
	case t == ir.I1 && in.Op == ir.Load:
		return b.Cast(ir.Trunc, t, b.Like(v, ir.I8, address))
	case t == ir.I1:
		return b.Like(v, ir.Void, address, b.Cast(ir.ZExt, ir.I8, b.Arg(v, 1)))
	}
	half := ir.Int(t.Bits() / 2)
	addresses := [...]ir.Value{address, b.Offset(address, int64(half.Bytes()))}
	if in.Op == ir.Load {
		return b.Bitcast(t, pack(b, t.AsInt(), func(i int) ir.Value { return b.Like(v, half, addresses[i]) }))
	}
	for i, at := range addresses {
		b.Like(v, ir.Void, at, field(b, half, b.Bitcast(t.AsInt(), b.Arg(v, 1)), i))
	}
	return v
}

// pack returns the integer of type t that part fills, from its low end on.
func pack(b *ir.Builder, t ir.Type, part func(i int) ir.Value) ir.Value {
	sum := b.Zero(t)
	for i, at := 0, 0; at < t.Bits(); i++ {
		x := part(i)
		bits := b.Type(x).AsInt()
		sum = b.ApplyFlags(ir.Or, ir.Disjoint, sum, b.ApplyInt(ir.Shl, b.Cast(ir.ZExt, t, b.Bitcast(bits, x)), int64(at)))
		at += bits.Bits()
	}
	return sum
}

// field undoes pack for part i, of type t.
func field(b *ir.Builder, t ir.Type, x ir.Value, i int) ir.Value {
	return b.Bitcast(t, b.Cast(ir.Trunc, t.AsInt(), b.ApplyInt(ir.LShr, x, int64(i*t.Bits()))))
}

// accessWide does the access of a vector in one instruction, if it is aligned for that. Narrow lanes travel in words.
func (r *Rules) accessWide(b *ir.Builder, v ir.Value) ir.Value {
	in, t, address := *b.At(v), dataOf(b.Func, v), b.Arg(v, 0)
	elem, space := t.Elem(), int(in.Access().Space)
	if !Holds(elem) || elem == ir.I1 || t.Bytes() > maxAccess || !IsSpace(space) || in.Align() < r.Alignment(space, t.Bytes()) ||
		in.Access().Ordering != ir.NotAtomic {
		return ir.None
	}
	word := elem
	if elem.Bits() < 32 {
		word = ir.Int(min(32, t.Bits()))
	}
	words, each := make([]ir.Value, t.Bits()/word.Bits()), word.Bits()/elem.Bits()
	if in.Op == ir.Store {
		for w := range words {
			if words[w] = b.Extract(b.Arg(v, 1), w); each > 1 {
				words[w] = pack(b, word, func(i int) ir.Value { return b.Extract(b.Arg(v, 1), w*each+i) })
			}
		}
		return storeWords(b, v, address, words)
	}
	loadWords(b, v, word, words)
	x := b.Undef(t)
	for i := range t.Lanes() {
		lane := words[i/each]
		if each > 1 {
			lane = field(b, elem, lane, i%each)
		}
		x = b.InsertAt(x, lane, i)
	}
	return x
}

func storeWords(b *ir.Builder, v, address ir.Value, words []ir.Value) ir.Value {
	if len(words) == 1 {
		return b.Like(v, ir.Void, address, words[0])
	}
	wide := ir.Inst{Op: ir.Machine, Sub: WideStore, Flags: b.At(v).Flags | ir.WritesMemory, Aux: b.At(v).Aux}
	return b.Emit(wide, append([]ir.Value{address}, words...)...)
}

func loadWords(b *ir.Builder, v ir.Value, word ir.Type, words []ir.Value) {
	if len(words) == 1 {
		words[0] = b.Like(v, word, b.Arg(v, 0))
		return
	}
	args := []ir.Value{b.Arg(v, 0)}
	for range words {
		args = append(args, b.Undef(word))
	}
	tuple := b.Emit(ir.Inst{Op: ir.Machine, Sub: WideLoad, Flags: b.At(v).Flags | ir.ReadsMemory, Type: ir.Tuple, Aux: b.At(v).Aux}, args...)
	for i := range words {
		words[i] = b.Result(word, tuple, i)
	}
}
