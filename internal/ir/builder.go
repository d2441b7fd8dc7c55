package ir

// Builder makes instructions at the end of a block. Its methods return the value of what was asked for,
// which Place may have turned into something else.
type Builder struct {
	*Func
	Block Block
	Pos   Pos
	// Place, if set, receives each new instruction before it is in a block. It appends the instruction and
	// returns it, or returns another value for it. It may use the builder.
	Place func(Value) Value
}

// Emit makes an instruction. It takes the operands from args, never from in.
func (b *Builder) Emit(in Inst, args ...Value) Value {
	in.Pos = b.Pos
	v := b.New(in, args...)
	if b.Place != nil {
		return b.Place(v)
	}
	b.Append(b.Block, v)
	return v
}

// Make makes an instruction that has nothing but a type and operands.
func (b *Builder) Make(op Op, t Type, args ...Value) Value {
	return b.Emit(Inst{Op: op, Type: t}, args...)
}

// Apply makes an instruction whose type is that of its first operand.
func (b *Builder) Apply(op Op, args ...Value) Value { return b.Make(op, b.Type(args[0]), args...) }

// ApplyFlags is Apply with flags.
func (b *Builder) ApplyFlags(op Op, flags Flags, args ...Value) Value {
	return b.Emit(Inst{Op: op, Flags: flags, Type: b.Type(args[0])}, args...)
}

// ApplyInt is Apply with the constant n as second operand.
func (b *Builder) ApplyInt(op Op, x Value, n int64) Value { return b.Apply(op, x, b.Int(b.Type(x), n)) }

// Like makes the operation of v, with its flags, Sub and Aux, on other operands and of another type.
func (b *Builder) Like(v Value, t Type, args ...Value) Value {
	in := b.Insts[v]
	in.Type = t
	return b.Emit(in, args...)
}

// Not flips every bit of an integer.
func (b *Builder) Not(x Value) Value { return b.ApplyInt(Xor, x, -1) }

// Neg negates an integer.
func (b *Builder) Neg(x Value) Value { return b.Apply(Sub, b.Zero(b.Type(x)), x) }

// Cmp compares integers, pointers or floats, to i1 lanes.
func (b *Builder) Cmp(p Pred, x, y Value) Value { return b.CmpTo(b.Type(x).AsBool(), p, x, y) }

// CmpInt compares x with the constant n.
func (b *Builder) CmpInt(p Pred, x Value, n int64) Value { return b.Cmp(p, x, b.Int(b.Type(x), n)) }

// CmpTo is Cmp to a mask of type t.
func (b *Builder) CmpTo(t Type, p Pred, x, y Value) Value {
	op := ICmp
	if p.IsFloat() {
		op = FCmp
	}
	return b.Emit(Inst{Op: op, Sub: uint8(p), Type: t}, x, y)
}

// Select chooses between two values.
func (b *Builder) Select(cond, then, otherwise Value) Value {
	return b.Make(Select, b.Type(then), cond, then, otherwise)
}

// Cast converts x to t, unless it has that type already.
func (b *Builder) Cast(op Op, t Type, x Value) Value { return b.CastFlags(op, 0, t, x) }

// CastFlags is Cast with flags.
func (b *Builder) CastFlags(op Op, flags Flags, t Type, x Value) Value {
	from := b.Type(x)
	if from == t {
		return x
	}
	in := Inst{Op: op, Flags: flags, Type: t}
	if op == AddrSpaceCast {
		in.Aux = uint64(from.AddrSpace())<<32 | uint64(t.AddrSpace())
	}
	return b.Emit(in, x)
}

// Bitcast gives the bits of x another type.
func (b *Builder) Bitcast(t Type, x Value) Value { return b.Cast(Bitcast, t, x) }

// Resize truncates the integer x to t, or extends it by ZExt or SExt.
func (b *Builder) Resize(extend Op, t Type, x Value) Value {
	return b.Cast(ResizeOp(b.Type(x), t, extend), t, x)
}

// PtrAdd returns base + index*scale.
func (b *Builder) PtrAdd(base, index Value, scale uint64, flags Flags) Value {
	return b.Emit(Inst{Op: PtrAdd, Flags: flags, Type: b.Type(base), Aux: scale}, base, index)
}

// Offset returns the address that lies some bytes after base.
func (b *Builder) Offset(base Value, bytes int64) Value {
	if bytes == 0 {
		return base
	}
	return b.PtrAdd(base, b.Int(b.Type(base).AsInt(), bytes), 1, 0)
}

// Alloca returns the address, of type t, of a new slot in the frame.
func (b *Builder) Alloca(t Type, size uint64, align int) Value {
	return b.Emit(Inst{Op: Alloca, Sub: uint8(Log2(align)), Type: t, Aux: size})
}

// Memory makes a plain memory operation whose address is args[0].
func (b *Builder) Memory(op Op, t Type, align int, access Access, args ...Value) Value {
	if address := b.Type(args[0]); address.IsPtr() {
		access.Space = uint8(address.AddrSpace())
	}
	return b.Emit(Inst{Op: op, Sub: uint8(Log2(align)), Type: t, Aux: access.Pack()}, args...)
}

// Load reads a value of type t.
func (b *Builder) Load(t Type, address Value, align int) Value {
	return b.Memory(Load, t, align, Access{}, address)
}

// Store writes x.
func (b *Builder) Store(address, x Value, align int) Value {
	return b.Memory(Store, Void, align, Access{}, address, x)
}

// Splat returns the vector of type t with x in every lane.
func (b *Builder) Splat(t Type, x Value) Value {
	if c := b.Retype(x, t); c != None {
		return c
	}
	return b.Make(Splat, t, x)
}

// Extract returns a lane of a vector.
func (b *Builder) Extract(x Value, lane int) Value {
	return b.Make(ExtractLane, b.Type(x).Elem(), x, b.Const(I32, uint64(lane)))
}

// InsertAt returns the vector x with one lane changed.
func (b *Builder) InsertAt(x, elem Value, lane int) Value {
	return b.Apply(InsertLane, x, elem, b.Const(I32, uint64(lane)))
}

// Shuffle picks lanes of x and then y, where y may be None.
func (b *Builder) Shuffle(x, y Value, mask []int32) Value {
	if y == None {
		y = b.Undef(b.Type(x))
	}
	return b.Emit(Inst{Op: Shuffle, Type: b.Type(x).WithLanes(len(mask)), Aux: b.AddList(mask)}, x, y)
}

// ShuffleBy is Shuffle to that many lanes, of which lane i is pick(i).
func (b *Builder) ShuffleBy(x, y Value, lanes int, pick func(i int) int) Value {
	var space [64]int32
	mask := space[:0]
	for i := range lanes {
		mask = append(mask, int32(pick(i)))
	}
	return b.Shuffle(x, y, mask)
}

// Concat joins two vectors of one type.
func (b *Builder) Concat(low, high Value) Value {
	t := b.Type(low)
	return b.Make(Concat, t.WithLanes(2*t.Lanes()), low, high)
}

// Subvector returns some lanes of x, from lane first on.
func (b *Builder) Subvector(x Value, first, lanes int) Value {
	t := b.Type(x)
	if lanes == t.Lanes() {
		return x
	}
	return b.Emit(Inst{Op: Subvector, Type: t.WithLanes(lanes), Aux: uint64(first)}, x)
}

// Halves returns the low and the high lanes of x.
func (b *Builder) Halves(x Value) (low, high Value) {
	n := b.Type(x).Lanes() / 2
	return b.Subvector(x, 0, n), b.Subvector(x, n, n)
}

// Reduce combines the lanes of x by op, in any order.
func (b *Builder) Reduce(op Op, flags Flags, x Value) Value {
	return b.Emit(Inst{Op: Reduce, Sub: uint8(op), Flags: flags, Type: b.Type(x).Elem()}, x)
}

// Result returns result i, of type t, of a Tuple.
func (b *Builder) Result(t Type, tuple Value, i int) Value {
	return b.Emit(Inst{Op: Result, Type: t, Aux: uint64(i)}, tuple)
}

// Call calls a function.
func (b *Builder) Call(sig *Signature, callee Value, args ...Value) Value {
	var space [8]Value
	in := Inst{Op: Call, Flags: sig.Attrs.CallFlags(), Type: sig.Result(), Aux: b.AddSignature(sig)}
	return b.Emit(in, append(append(space[:0], callee), args...)...)
}

// CallFlags returns what the attributes say about a call's effects.
func (a FuncAttrs) CallFlags() Flags {
	const harmless = NoUnwind | WillReturn | NoWrite
	switch {
	case a&harmless != harmless || a&Convergent != 0:
		return 0
	case a&StrictFP != 0: // it reads the rounding mode and raises exceptions, even if it touches no memory
		return 0
	case a&NoRead != 0:
		return KnownEffects
	}
	return KnownEffects | ReadsMemory
}

// Jump ends the block with a branch. The caller appends an operand to each phi of to.
func (b *Builder) Jump(to Block) {
	b.Make(Br, Void)
	b.AddEdge(b.Block, to)
}

// Branch ends the block with a conditional branch. The caller appends an operand to each phi of its targets.
func (b *Builder) Branch(cond Value, chance Chance, then, otherwise Block) {
	b.Emit(Inst{Op: CondBr, Aux: uint64(chance)}, cond)
	b.AddEdge(b.Block, then)
	b.AddEdge(b.Block, otherwise)
}

// Return ends the block with a return.
func (b *Builder) Return(results ...Value) { b.Make(Ret, Void, results...) }

// InHalves computes v on the low halves of its vector operands and on the high ones, and joins the results.
func (b *Builder) InHalves(v Value) Value {
	var lowSpace, highSpace [4]Value
	lows, highs := append(lowSpace[:0], b.Args(v)...), append(highSpace[:0], b.Args(v)...)
	for i, arg := range lows {
		if b.Type(arg).IsVector() {
			lows[i], highs[i] = b.Halves(arg)
		}
	}
	t := b.Type(v).Halved()
	return b.Concat(b.Like(v, t, lows...), b.Like(v, t, highs...))
}

// Regroup gives the bits of the vector x lanes of another type.
func (b *Builder) Regroup(elem Type, x Value) Value {
	t := b.Type(x)
	return b.Bitcast(t.WithElem(elem).WithLanes(t.Bits()/elem.Bits()), x)
}
