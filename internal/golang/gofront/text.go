package gofront

import (
	"go/types"
	"unicode/utf8"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
)

func (t *translator) byteAt(text []ir.Value, i ir.Value) ir.Value {
	return t.read(types.Typ[types.Byte], t.PtrAdd(text[dataPart], i, 1, ir.InBounds)).parts[0]
}

// choose returns what then builds if a condition holds, and else another value.
func (t *translator) choose(holds ir.Value, then func() ir.Value, otherwise ir.Value) ir.Value {
	taken, done := t.newBlock(), t.newBlock()
	t.Branch(holds, 0, taken, done)
	t.Block = taken
	x := then()
	t.Jump(done)
	t.Block = done
	return t.NewPhi(done, t.Type(x), otherwise, x)
}

func (t *translator) compareStrings(r goarith.Relation, x, y []ir.Value) ir.Value {
	shared := t.Apply(ir.UMin, x[lengthPart], y[lengthPart])
	if r <= goarith.Unequal {
		shared = t.Select(t.Cmp(ir.EQ, x[lengthPart], y[lengthPart]), shared, t.Zero(ir.I64))
	}
	alike := t.countWhile(shared, func(i ir.Value) ir.Value { return t.Cmp(ir.EQ, t.byteAt(x, i), t.byteAt(y, i)) })
	return t.choose(t.Cmp(ir.NE, alike, shared), func() ir.Value {
		return goarith.Compare(&t.Builder, r, goarith.Number{Value: t.byteAt(x, alike)}, t.byteAt(y, alike))
	}, goarith.Compare(&t.Builder, r, goarith.Number{Value: x[lengthPart]}, y[lengthPart]))
}

// startRange returns the parts of a string, and then the address of the position in it.
func (t *translator) startRange(v *ssa.Range) value {
	if !is(types.IsString, v.X.Type()) {
		t.refuse("the use of a map or a channel")
	}
	position := t.newSlot(types.Typ[types.Int])
	t.Store(position, t.Zero(ir.I64), 8)
	text := t.valueOf(v.X).parts
	return scalar(text[dataPart], text[lengthPart], position)
}

// nextRune returns whether a range over a string goes on, its index and its rune.
func (t *translator) nextRune(iterator value) value {
	text, position := iterator.parts[:2], iterator.parts[2]
	i := t.Load(ir.I64, position, 8)
	more := t.Cmp(ir.SLT, i, text[lengthPart])
	decoded := t.choose(more, func() ir.Value {
		first := t.Cast(ir.ZExt, ir.I64, t.byteAt(text, i))
		return t.choose(t.CmpInt(ir.UGE, first, utf8.RuneSelf), func() ir.Value { return t.decode(text, i, first) }, t.ApplyInt(ir.Or, first, 1<<32))
	}, t.Zero(ir.I64))
	t.Store(position, t.Apply(ir.Add, i, t.ApplyInt(ir.LShr, decoded, 32)), 8)
	return value{members: []value{scalar(more), scalar(i), scalar(t.Cast(ir.Trunc, ir.I32, decoded))}}
}

// decode returns the rune that starts with a byte beyond ASCII, and above its 32 bits its length.
func (t *translator) decode(text []ir.Value, start, first ir.Value) ir.Value {
	length := t.Cast(ir.ZExt, ir.I64, t.Apply(ir.Ctlz, t.Cast(ir.Trunc, ir.I8, t.Not(first))))
	valid := t.Apply(ir.And, t.CmpInt(ir.ULE, t.ApplyInt(ir.Sub, length, 2), utf8.UTFMax-2), t.Cmp(ir.ULE, t.Apply(ir.Add, start, length), text[lengthPart]))
	r, least := t.Apply(ir.And, first, t.Apply(ir.LShr, t.Int(ir.I64, 0x7F), length)), t.Zero(ir.I64)
	for i, smallest := range [...]int64{0x80, 0x800, 0x10000} {
		belongs := t.Apply(ir.And, valid, t.CmpInt(ir.UGT, length, int64(i+1)))
		next := t.Cast(ir.ZExt, ir.I64, t.byteAt(text, t.Select(belongs, t.ApplyInt(ir.Add, start, int64(i+1)), start)))
		valid = t.Select(belongs, t.CmpInt(ir.EQ, t.ApplyInt(ir.And, next, 0xC0), 0x80), valid)
		r, least = t.Select(belongs, t.Apply(ir.Or, t.ApplyInt(ir.Shl, r, 6), t.ApplyInt(ir.And, next, 0x3F)), r), t.Select(belongs, t.Int(ir.I64, smallest), least)
	}
	const firstSurrogate, surrogates = 0xD800, 0x800
	inRange := t.Apply(ir.And, t.Apply(ir.And, t.Cmp(ir.UGE, r, least), t.CmpInt(ir.ULE, r, utf8.MaxRune)), t.CmpInt(ir.UGE, t.ApplyInt(ir.Sub, r, firstSurrogate), surrogates))
	return t.Select(t.Apply(ir.And, valid, inRange), t.Apply(ir.Or, r, t.ApplyInt(ir.Shl, length, 32)), t.Int(ir.I64, 1<<32|utf8.RuneError))
}
