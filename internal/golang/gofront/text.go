package gofront

import (
	"fmt"
	"go/types"
	"unicode/utf8"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
)

// literal returns the address of the bytes of a constant string, which lie beside the code.
func (t *translator) literal(text string) ir.Value {
	if text == "" {
		return t.Zero(pointer)
	}
	if t.strings[text] == ir.None {
		t.strings[text] = t.Symbol(t.Module.AddGlobal(&ir.Global{
			Name: fmt.Sprint("text", len(t.strings)), Kind: ir.Variable, Linkage: ir.Private,
			Constant: true, DSOLocal: true, Align: 1,
			Type: t.Module.Array(uint64(len(text)), ir.I8), Init: &ir.Data{Chunks: []ir.Chunk{{Bytes: []byte(text)}}},
		}))
	}
	return t.strings[text]
}

// byteAt reads a byte of a string or a slice, whose first two parts are given.
func (t *translator) byteAt(text []ir.Value, i ir.Value) ir.Value {
	return t.read(types.Typ[types.Byte], t.elementAt(sequence{text[0], text[1], text[1]}, i, 1)).parts[0]
}

// asciiAt returns the rune at a position. It leaves one of several bytes to Go, so that a loop over text is counted.
func (t *translator) asciiAt(text []ir.Value, i ir.Value) ir.Value {
	first := t.byteAt(text, i)
	t.Check(t.CmpInt(ir.ULT, first, utf8.RuneSelf))
	return t.Cast(ir.ZExt, ir.I32, first)
}

// choose returns what then builds if a condition holds, and else another value.
func (t *translator) choose(holds ir.Value, then func() ir.Value, otherwise ir.Value) ir.Value {
	taken, done := t.NewLabel(), t.NewLabel()
	t.Branch(holds, 0, taken, done)
	t.Block = taken
	x := then()
	t.Jump(done)
	t.Block = done
	return t.NewPhi(done, t.Type(x), otherwise, x)
}

func (t *translator) compareStrings(r goarith.Relation, x, y []ir.Value) ir.Value {
	shared := t.Apply(ir.UMin, x[1], y[1])
	if r == goarith.Equal || r == goarith.Unequal {
		shared = t.Select(t.Cmp(ir.EQ, x[1], y[1]), shared, t.Zero(ir.I64))
	}
	alike := t.countWhile(shared, func(i ir.Value) ir.Value { return t.Cmp(ir.EQ, t.byteAt(x, i), t.byteAt(y, i)) })
	byBytes := func() ir.Value {
		return goarith.Compare(&t.Builder, r, goarith.Number{Value: t.byteAt(x, alike)}, t.byteAt(y, alike))
	}
	byLength := goarith.Compare(&t.Builder, r, goarith.Number{Value: x[1]}, y[1])
	return t.choose(t.Cmp(ir.NE, alike, shared), byBytes, byLength)
}

// startRange returns the parts of a string, and then the address of the position in it.
func (t *translator) startRange(v *ssa.Range) value {
	if !is(types.IsString, v.X.Type()) {
		t.leave("the use of a map or a channel")
	}
	position := t.newSlot(types.Typ[types.Int])
	t.Store(position, t.Zero(ir.I64), 8)
	text := t.valueOf(v.X).parts
	return scalar(text[0], text[1], position)
}

// nextRune returns whether a range over a string goes on, its index and its rune.
func (t *translator) nextRune(iterator value) value {
	text, position := iterator.parts[:2], iterator.parts[2]
	i := t.Load(ir.I64, position, 8)
	more := t.Cmp(ir.ULT, i, text[1])
	r := t.choose(more, func() ir.Value { return t.asciiAt(text, i) }, t.Zero(ir.I32))
	t.Store(position, t.ApplyInt(ir.Add, i, 1), 8)
	return value{members: []value{scalar(more), scalar(i), scalar(r)}}
}
