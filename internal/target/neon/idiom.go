package neon

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/peephole"
)

// Idiom finds the patterns on fixed vectors that splitting would destroy.
func (u Unit) Idiom(b *ir.Builder, v ir.Value) ir.Value {
	l := lowering{b, u}
	switch b.Op(v) {
	case ir.PartialAdd:
		return l.partialAdd(b.Args2(v))
	case ir.Mul:
		return l.multiplyLong(v)
	case ir.Add:
		return l.halvingAdd(v)
	case ir.Trunc, ir.TruncSSat:
		return l.fixedProduct(v)
	case ir.Deinterleave:
		return l.loadField(v)
	case ir.Store:
		return l.storeFields(v)
	case ir.Reduce:
		return l.reduceMask(v)
	}
	return ir.None
}

// isWhole reports whether t is a fixed vector that splits into whole registers.
func isWhole(t ir.Type) bool {
	return Holds(t.WithLanes(2)) && ir.IsPow2(t.Lanes()) && t.Lanes() > 1 && t.Bytes() >= 8
}

// Narrowed returns what x extends, as lanes of some bits, and how. It returns None if they do not hold it.
func Narrowed(b *ir.Builder, x ir.Value, bits int) (ir.Value, ir.Op) {
	x = b.Resolve(x)
	op := b.Op(x)
	if op != ir.ZExt && op != ir.SExt || b.Type(b.Arg(x, 0)).ElemBits() > bits {
		return ir.None, ir.Invalid
	}
	return b.Cast(op, b.Type(x).WithBits(bits), b.Resolve(b.Arg(x, 0))), op
}

// halvingAdd takes an average that is rounded down.
func (l lowering) halvingAdd(v ir.Value) ir.Value {
	t := l.Type(v)
	a, b, extension := peephole.FloorAverage(l.Func, v)
	if extension == ir.Invalid || !isWhole(t) || t.ElemBits() > 32 {
		return ir.None
	}
	return l.machine(SHAdd.forExtension(extension), t, 0, a, b)
}

// fixedProduct takes a product of Q15 or Q31 fractions. The instructions saturate, and one more than the greatest
// number is the least.
func (l lowering) fixedProduct(v ir.Value) ir.Value {
	t := l.Type(v)
	if !isWhole(t) || t.Elem() != ir.I16 && t.Elem() != ir.I32 {
		return ir.None
	}
	p, isProduct := peephole.FindFixedProduct(l.Builder, v)
	if !isProduct {
		return ir.None
	}
	op := SQDMulH
	if p.Rounds {
		op = SQRDMulH
	}
	product := l.machine(op, t, 0, p.X, p.Y)
	if p.Saturates {
		return product
	}
	return l.Apply(ir.Sub, product, p.Overflows(l.Builder))
}

// multiplyLong spreads a narrow factor before it is extended, so that a widening multiplication can take it.
func (l lowering) multiplyLong(v ir.Value) ir.Value {
	t := l.Type(v)
	x, y := l.Args2(v)
	if l.Op(x) == ir.Splat {
		x, y = y, x
	}
	extension := l.Op(x)
	if l.Op(y) != ir.Splat || extension != ir.ZExt && extension != ir.SExt || t.ElemBits() < 16 || !isWhole(t) {
		return ir.None
	}
	half := t.WithBits(t.ElemBits() / 2)
	if factor, other := Narrowed(l.Builder, l.Arg(y, 0), half.ElemBits()); other == extension {
		return l.Like(v, t, x, l.Cast(extension, t, l.Splat(half, factor)))
	}
	return ir.None
}

func (l lowering) partialAdd(sum, x ir.Value) ir.Value {
	t, lanes := l.Type(sum), l.Type(x).Lanes()
	bits := t.Bits() / lanes
	if !isWhole(t) || !ir.IsPow2(lanes) || bits < 8 || lanes == t.Lanes() {
		return ir.None
	}
	dots := bits == 8 && t.ElemBits() == 32 && l.Has(SDot, ir.Vector(16, ir.I8))
	if l.Op(x) == ir.Mul {
		a, extension := Narrowed(l.Builder, l.Arg(x, 0), bits)
		b, other := Narrowed(l.Builder, l.Arg(x, 1), bits)
		switch wide := l.Type(x).WithBits(2 * bits); {
		case a == ir.None || b == ir.None || 2*bits == t.ElemBits():
			return ir.None
		case dots && extension == other:
			return l.machine(SDot.forExtension(extension), t, 0, sum, a, b)
		default:
			low, high := l.Halves(l.Apply(ir.Mul, l.Cast(extension, wide, a), l.Cast(other, wide, b)))
			if other == ir.SExt { // the product is signed if a factor is
				extension = ir.SExt
			}
			return l.accumulate(l.accumulate(sum, low, extension), high, extension)
		}
	}
	narrow, extension := Narrowed(l.Builder, x, bits)
	switch {
	case narrow == ir.None:
		return ir.None
	case dots:
		return l.machine(SDot.forExtension(extension), t, 0, sum, narrow, l.Int(l.Type(narrow), 1))
	}
	return l.accumulate(sum, narrow, extension)
}

// accumulate adds to a sum as many bytes of narrower lanes.
func (l lowering) accumulate(sum, x ir.Value, extension ir.Op) ir.Value {
	for 2*l.Type(x).ElemBits() < l.Type(sum).ElemBits() {
		x = l.pairwise(SAddLP.forExtension(extension), x)
	}
	return l.machine(SAdALP.forExtension(extension), l.Type(sum), 0, sum, x)
}

// reach bounds how far back the load of a field is looked for.
const reach = 64

// loadField takes a field from interleaved loads, which it makes unless those for another field are at hand.
func (l lowering) loadField(v ir.Value) ir.Value {
	t, fields, field, load := l.Type(v), int(l.At(v).Aux), int(l.At(v).Sub), l.Arg(v, 0)
	part := t.WithLanes(min(t.Lanes(), 128/t.ElemBits()))
	isPlainLoad := l.Op(load) == ir.Load && !l.At(load).Has(ir.Volatile)
	if !isPlainLoad || !isWhole(t) || fields > 4 || !l.Has(fieldLoads[fields], part) {
		return ir.None
	}
	insts := l.Blocks[l.Block].Insts
	since := insts[max(0, len(insts)-reach):]
	at := slices.Index(since, load)
	if at < 0 || slices.ContainsFunc(since[at:], func(w ir.Value) bool { return l.At(w).Writes() }) {
		return ir.None
	}
	since = slices.Clone(since[at:])
	var piece func(first, n int) ir.Value
	piece = func(first, n int) ir.Value {
		if n > 1 {
			return l.Concat(piece(first, n/2), piece(first+n/2, n/2))
		}
		op, address, offset := fieldLoads[fields], l.Resolve(l.Arg(load, 0)), int64(first*fields*part.Bytes())
		for i, w := range since {
			if OpOf(l.Func, w) == op && l.isOffset(l.Arg(w, 0), address, offset) && l.Type(l.Arg(w, 1)) == part {
				return since[i+1+field]
			}
		}
		in := ir.Inst{Op: ir.Machine, Type: ir.Tuple, Flags: ir.KnownEffects | ir.ReadsMemory, Aux: uint64(op)}
		tuple := l.Emit(in, l.Offset(address, offset), l.Undef(part))
		var results [4]ir.Value
		for i := range fields {
			results[i] = l.Result(part, tuple, i)
		}
		return results[field]
	}
	return piece(0, t.Lanes()/part.Lanes())
}

func (l lowering) isOffset(v, base ir.Value, offset int64) bool {
	return offset == 0 && v == base || l.Op(v) == ir.PtrAdd && l.At(v).Aux == 1 && l.Arg(v, 0) == base && l.IsUint(l.Arg(v, 1), uint64(offset))
}

func (l lowering) storeFields(store ir.Value) ir.Value {
	address, x := l.Args2(store)
	if l.Op(x) != ir.Interleave || l.At(store).Has(ir.Volatile) || len(l.Args(x)) > 4 {
		return ir.None
	}
	fields, t := slices.Clone(l.ResolveArgs(x)), l.Type(l.Arg(x, 0))
	op, part := fieldStores[len(fields)], t.WithLanes(min(t.Lanes(), 128/t.ElemBits()))
	if !isWhole(t) || !l.Has(op, part) {
		return ir.None
	}
	var last ir.Value
	for first := 0; first < t.Lanes(); first += part.Lanes() {
		args := []ir.Value{l.Offset(address, int64(first*len(fields)*t.Elem().Bytes()))}
		for _, field := range fields {
			args = append(args, l.Subvector(field, first, part.Lanes()))
		}
		last = l.Emit(ir.Inst{Op: ir.Machine, Flags: ir.KnownEffects | ir.WritesMemory, Aux: uint64(op)}, args...)
	}
	return last
}

// reduceMask asks whether any or all lanes are set in the lanes that were compared, without gathering their bits.
func (l lowering) reduceMask(v ir.Value) ir.Value {
	op, mask := ir.Op(l.At(v).Sub), l.Arg(v, 0)
	t, compared := l.Type(mask), mask
	if !t.IsBool() || t.IsScalable() || op != ir.Or && op != ir.And {
		return ir.None
	}
	for range 4 {
		if op := l.Op(compared); l.Type(compared).IsBool() && (op.IsLanewise() || op == ir.Copy) {
			compared = l.Arg(compared, 0)
		}
	}
	if t = l.Type(compared).AsInt(); !isWhole(t) {
		return ir.None
	}
	x := l.Cast(ir.SExt, t, mask)
	for l.Type(x).Bytes() > 16 || l.HalfRegisters && l.Type(x).Bytes() > 8 && l.Type(x).Lanes() > 2 {
		low, high := l.Halves(x)
		x = l.Apply(op, low, high)
	}
	x = l.Regroup(ir.I32, x)
	if op == ir.And {
		return l.CmpInt(ir.EQ, l.Reduce(ir.UMin, 0, x), -1)
	}
	return l.CmpInt(ir.NE, l.Reduce(ir.UMax, 0, x), 0)
}
