package x86

import "github.com/weft/weft/internal/ir"

// lowerMasked rewrites the masked loads and stores that are near to an instruction.
func (l lowering) lowerMasked(v ir.Value) ir.Value {
	data := l.DataType(v)
	switch {
	case !l.t.hasMasked(data):
		return ir.None
	case data.Bytes() < 16:
		return l.widenMasked(v)
	}
	// What is left is a load for AVX, which cannot keep the other lanes.
	pointer, mask, rest := l.Args3(v)
	return l.Select(mask, l.Like(v, data, pointer, mask, l.Undef(data)), rest)
}

// widenMasked makes a short access one of a whole register. The new lanes are off, so they touch no memory.
func (l lowering) widenMasked(v ir.Value) ir.Value {
	data := l.DataType(v)
	whole := data.WithLanes(128 / data.ElemBits())
	if l.Op(v) == ir.MaskedStore {
		pointer, x, mask := l.Args3(v)
		return l.Like(v, ir.Void, pointer, l.view(whole, x), l.padMask(mask, whole.Lanes()))
	}
	pointer, mask, rest := l.Args3(v)
	wideRest := l.Retype(rest, whole)
	if wideRest == ir.None {
		wideRest = l.view(whole, rest)
	}
	return l.view(data, l.Like(v, whole, pointer, l.padMask(mask, whole.Lanes()), wideRest))
}

// padMask adds lanes that are off.
func (l lowering) padMask(mask ir.Value, lanes int) ir.Value {
	t := l.Type(mask)
	if !t.IsBool() {
		return l.Concat(mask, l.Zero(t))
	}
	wide := t.WithLanes(lanes)
	padded := l.machine(viewOp, wide, 0, mask)
	ownLanes := l.ConstLanes(wide, func(i int) uint64 { return either[uint64](i < t.Lanes(), 1, 0) })
	return l.Apply(ir.And, padded, ownLanes)
}

// lowerPacked compresses or expands in registers, since the forms that access memory take hundreds of cycles on Zen 4.
//
//	compressstore(p, x, mask)   =>   masked.store(p, compress(x, mask), the first count(mask) lanes)
//	expandload(p, mask, rest)   =>   mask ? vpexpand(masked.load(p, the first count(mask) lanes), mask) : rest
func (l lowering) lowerPacked(v ir.Value) ir.Value {
	data, access, isStore := l.DataType(v), l.At(v).Access(), l.Op(v) == ir.CompressStore
	suitsVpermd := data.ElemBits() >= 32 && (data.Bytes() == 16 || data.Bytes() == 32)
	if isStore && suitsVpermd && l.t.has(avx2|bmi2) && !l.t.has(avx512) {
		return l.compressByPermute(v)
	}
	if !l.t.hasCompress(data) {
		return ir.None
	}
	leadingLanes := func(mask ir.Value) ir.Value {
		return l.Make(ir.LaneMask, l.Type(mask), l.Zero(ir.I32), l.Make(ir.CountSet, ir.I32, mask))
	}
	if isStore {
		pointer, x, mask := l.Args3(v)
		leading := leadingLanes(mask)
		packed := l.Make(ir.Compress, data, x, mask, l.Undef(data))
		return l.Memory(ir.MaskedStore, ir.Void, 1, access, pointer, packed, leading)
	}
	pointer, mask, rest := l.Args3(v)
	packed := l.Memory(ir.MaskedLoad, data, 1, access, pointer, leadingLanes(mask), l.Undef(data))
	return l.Select(mask, l.machine(PEXPAND.of(data), data, 0, packed, mask), rest)
}

// compressByPermute is a compressing store for AVX2. It works out the lanes' numbers as the bytes of an integer:
//
//	mask     1  0  1  1  0  1  1  0
//	spread   FF 00 FF FF 00 FF FF 00     pdep, times 255
//	first    0  2  3  5  6  .  .  .      pext of 0 1 2 3 4 5 6 7
//	last     .  .  .  0  2  3  5  6      the same, shifted to the end
//	order    0  2  3  5  2  3  5  6      the low half of first and the high half of last, for vpermd
func (l lowering) compressByPermute(store ir.Value) ir.Value {
	const lowBitOfEachByte, laneNumbers = 0x0101010101010101, 0x0706050403020100
	address, x, mask := l.Args3(store)
	x = l.as(ir.I32, x) // a quadword counts as two lanes
	t, lanes := ir.Vector(8, ir.I32), int64(l.Type(x).Lanes())
	bits := l.Cast(ir.ZExt, ir.I64, l.Make(ir.SignMask, ir.I32, l.as(ir.I32, mask)))
	count := l.Apply(ir.CtPop, bits)
	spread := l.ApplyInt(ir.Mul, l.machine(PDEP, ir.I64, 0, bits, l.Int(ir.I64, lowBitOfEachByte)), 0xFF)
	first := l.machine(PEXT, ir.I64, 0, l.Int(ir.I64, laneNumbers), spread)
	unusedBits := l.ApplyInt(ir.Shl, l.Apply(ir.Sub, l.Int(ir.I64, lanes), count), 3)
	last := l.Apply(ir.Shl, first, l.ApplyInt(ir.And, unusedBits, 63)) // with no lane set, any count will do
	lowHalf := int64(1)<<(4*lanes) - 1
	order := l.Apply(ir.Or, l.ApplyInt(ir.And, first, lowHalf), l.ApplyInt(ir.And, last, ^lowHalf))
	ends := l.machine(PERM.at(4), t, 0, l.Cast(ir.ZExt, t, l.Bitcast(t.WithElem(ir.I8), order)), l.view(t, x))
	return l.storeEnds(address, l.view(l.Type(x), ends), count)
}

// storeEnds stores count lanes, of which a vector holds the first and the last, as pieces that overlap. A piece that
// is longer than the count goes to the stack. AVX's masked store takes 2 cycles for each lane on Zen 3.
func (l lowering) storeEnds(address, ends, count ir.Value) ir.Value {
	t := l.Type(ends)
	half, size := t.Lanes()/2, t.Elem().Bytes()
	unused := l.Offset(l.Alloca(l.Type(address), uint64(t.Bytes()), size), int64(half*size))
	baseFor := func(lanes int) ir.Value { return l.Select(l.CmpInt(ir.UGE, count, int64(lanes)), address, unused) }
	for lanes := half; lanes > 1; lanes /= 2 {
		end := l.PtrAdd(baseFor(lanes), count, uint64(size), 0)
		l.Store(l.Offset(end, int64(-lanes*size)), l.Subvector(ends, t.Lanes()-lanes, lanes), 1)
	}
	l.Store(baseFor(half), l.Subvector(ends, 0, half), 1)
	return l.Store(baseFor(1), l.Extract(ends, 0), 1)
}

// lowerIndexed gives a gather or a scatter indices and a scale that an address mode can take.
func (l lowering) lowerIndexed(v ir.Value) ir.Value {
	in, data := *l.At(v), l.DataType(v)
	var space [4]ir.Value
	args, access := append(space[:0], l.Args(v)...), in.Access()
	switch index, scale := l.Type(args[1]), int64(access.Scale); {
	case !l.t.hasIndexed(in.Op, data):
		return ir.None
	case !isScale(scale): // in 64 bits, since the product may not fit in fewer
		args[1], access.Scale = l.ApplyInt(ir.Mul, l.Resize(ir.SExt, index.WithElem(ir.I64), args[1]), scale), 1
	case index.ElemBits() < 32:
		args[1] = l.Cast(ir.SExt, index.WithElem(ir.I32), args[1])
	default:
		return ir.None
	}
	in.Aux = access.Pack()
	return l.Emit(in, args...)
}
