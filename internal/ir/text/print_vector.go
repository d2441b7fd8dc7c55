package text

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

func (b *bodyPrinter) extract(x operand, lane int) spelled {
	return spell(x.t.Elem(), "extractelement %s, i32 %d", b.typed(x), lane)
}

// shuffle spells the vector whose lane i is lane pick(i) of x and y, or undefined if that is negative.
func (b *bodyPrinter) shuffle(x, y operand, lanes int, pick func(i int) int) spelled {
	mask := make([]string, lanes)
	for i := range mask {
		if mask[i] = "i32 poison"; pick(i) >= 0 {
			mask[i] = "i32 " + strconv.Itoa(pick(i))
		}
	}
	return spell(x.t.WithLanes(lanes), "shufflevector %s, <%d x i32> <%s>", b.typed(x, y), lanes, strings.Join(mask, ", "))
}

func (b *bodyPrinter) acrossLanes(v ir.Value, args []operand) spelled {
	in := b.f.At(v)
	t, name := in.Type, in.Op.String()
	switch in.Op {
	case ir.ExtractLane, ir.InsertLane:
		return spell(t, "%s %s", name, b.typed(args...))
	case ir.Shuffle:
		return b.shuffle(args[0], args[1], t.Lanes(), func(i int) int { return int(b.f.Mask(v)[i]) })
	case ir.Splat:
		first := b.temporary(spell(t, "insertelement %s, i32 0", b.typed(undefined(t), args[0])))
		return spell(t, "shufflevector %s, %s zeroinitializer", b.typed(first, undefined(t)), t.WithBits(32))
	case ir.Concat, ir.Subvector, ir.InsertSubvector, ir.Splice, ir.Deinterleave:
		if args[0].t.IsScalable() {
			return b.scalablePermutation(in, args)
		}
		return b.permutation(in, args)
	case ir.Interleave:
		name += strconv.Itoa(len(args))
	case ir.Lookup:
		return b.lookup(args[0], args[1])
	case ir.Reduce, ir.ReduceOrdered:
		return b.reduction(*in, args)
	case ir.PartialAdd:
		return b.intrinsic(in, mangled("vector.partial.reduce."+when(t.IsFloat(), "f")+"add", t, args[1].t), args...)
	case ir.LaneMask:
		return b.intrinsic(in, mangled(name, t, args[0].t), args...)
	case ir.FirstSet:
		return b.intrinsic(in, mangled(name, t, args[0].t), args[0], flag(in.Has(ir.EdgePoison)))
	case ir.CountSet:
		if t != ir.I1 {
			args[0] = b.temporary(b.convert(ir.ZExt, args[0], args[0].t.WithElem(t)))
		}
		return b.reduction(ir.Inst{Op: ir.Reduce, Sub: uint8(ir.Add), Type: t}, args)
	case ir.StepVector:
		if bytes := t.WithBits(8); t.ElemBits() < 8 {
			return b.convert(ir.Trunc, b.temporary(b.intrinsic(&ir.Inst{Type: bytes}, mangled(name, bytes))), t)
		}
	}
	return b.intrinsic(in, mangled(name, t), args...)
}

// lookup spells a Lookup lane by lane, which is the form that LLVM makes a shuffle of.
func (b *bodyPrinter) lookup(table, indices operand) spelled {
	t, result := indices.t, undefined(indices.t)
	lastEntry := integer(t.Elem(), int64(table.t.Lanes()-1))
	withLane := func(i int) spelled {
		index := b.temporary(b.extract(indices, i))
		index = b.temporary(spell(t.Elem(), "and %s, %s", b.typed(index), lastEntry.text))
		entry := b.temporary(spell(t.Elem(), "extractelement %s", b.typed(table, index)))
		return spell(t, "insertelement %s, i32 %d", b.typed(result, entry), i)
	}
	for i := range t.Lanes() - 1 {
		result = b.temporary(withLane(i))
	}
	return withLane(t.Lanes() - 1)
}

// permutation spells an operation on fixed vectors as shuffles.
func (b *bodyPrinter) permutation(in *ir.Inst, args []operand) spelled {
	x, lanes, first := args[0], in.Type.Lanes(), int(in.Aux)
	switch in.Op {
	case ir.Subvector:
		args = append(args, undefined(x.t))
	case ir.Deinterleave:
		return b.shuffle(x, undefined(x.t), lanes, func(i int) int { return int(in.Sub) + i*int(in.Aux) })
	case ir.InsertSubvector:
		part := args[1]
		widened := b.temporary(b.shuffle(part, undefined(part.t), lanes, func(i int) int { return i % part.t.Lanes() }))
		return b.shuffle(x, widened, lanes, func(i int) int {
			if i >= first && i < first+part.t.Lanes() {
				return lanes + i - first
			}
			return i
		})
	}
	if first < 0 {
		first += lanes
	}
	return b.shuffle(x, args[1], lanes, func(i int) int { return first + i })
}

func (b *bodyPrinter) scalablePermutation(in *ir.Inst, args []operand) spelled {
	t, x, first := in.Type, args[0], integer(ir.I64, int64(in.Aux))
	switch in.Op {
	case ir.Concat:
		insert := mangled("vector.insert", t, x.t)
		low := b.temporary(b.intrinsic(in, insert, undefined(t), x, first))
		return b.intrinsic(in, insert, low, args[1], integer(ir.I64, int64(x.t.Lanes())))
	case ir.Subvector:
		return b.intrinsic(in, mangled("vector.extract", t, x.t), x, first)
	case ir.InsertSubvector:
		return b.intrinsic(in, mangled("vector.insert", t, args[1].t), x, args[1], first)
	case ir.Splice:
		name, by := "vector.splice.left", int64(in.Aux)
		if by < 0 {
			name, by = "vector.splice.right", -by
		}
		return b.intrinsic(in, mangled(name, t), x, args[1], integer(ir.I32, by))
	}
	return b.oneResult(slices.Repeat([]ir.Type{t}, int(in.Aux)), int(in.Sub), mangled(fmt.Sprint(in.Op, in.Aux), x.t), x)
}

func (b *bodyPrinter) reduction(in ir.Inst, args []operand) spelled {
	op, x := ir.Op(in.Sub), args[len(args)-1]
	switch {
	case in.Op == ir.ReduceOrdered:
		in.Flags &^= ir.Reassoc
	case op == ir.FAdd:
		in.Flags, args = in.Flags|ir.Reassoc, []operand{{in.Type, number(in.Type, powerOfTwo(in.Type.Bits()-1))}, x}
	case op == ir.FMul:
		in.Flags, args = in.Flags|ir.Reassoc, []operand{{in.Type, number(in.Type, floatOne(in.Type))}, x}
	case op == ir.MinimumNum: // LLVM has no reduction by this or the next
		op = ir.MinNum
	case op == ir.MaximumNum:
		op = ir.MaxNum
	}
	name := "vector.reduce."
	for _, r := range reductions {
		name += when(r.op == op, r.name)
	}
	return b.intrinsic(&in, mangled(name, x.t), args...)
}

func floatOne(t ir.Type) *big.Int {
	var p parser
	p.fromDouble(t, doubleBias<<doubleFraction)
	return fromWords(p.words)
}
