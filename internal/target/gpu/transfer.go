package gpu

import (
	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/ir"
)

// The widest access in bytes, and how many of them a transfer takes before it becomes a loop.
const (
	maxAccess        = 16
	maxStraightMoves = 16
)

// transfer builds the loads and stores of a MemCopy, MemMove or MemSet.
type transfer struct {
	ir.Builder
	in       ir.Inst
	to, from ir.Value
}

func expandTransfer(f *ir.Func, b ir.Block, i int) {
	v := f.Blocks[b].Insts[i]
	to, from, length := f.Args3(v)
	t := transfer{ir.Builder{Func: f, Block: b, Pos: f.At(v).Pos}, *f.At(v), to, from}
	rest := f.SplitBlock(b, i)
	unit := uint64(min(t.in.Align(), maxAccess))
	whole := uint64(1) << min(analysis.KnownBits(f, length).TrailingZeros(), ir.Log2(unit)) // divides the length
	switch n, constant := f.Uint(length); {
	case constant && n <= unit*maxStraightMoves:
		t.straight(n, unit)
	case t.in.Op == ir.MemMove:
		generic := f.Module.Ptr(Generic)
		t.loop(f.Zero(f.Type(length)), length, whole, t.Cmp(ir.UGT, t.Cast(ir.AddrSpaceCast, generic, to), t.Cast(ir.AddrSpaceCast, generic, from)))
	default:
		most := t.ApplyInt(ir.And, length, -int64(unit))
		t.loop(f.Zero(f.Type(length)), most, unit, ir.None)
		if whole < unit {
			t.loop(most, length, whole, ir.None)
		}
	}
	t.Jump(rest)
	f.Remove(v)
}

// straight reads all before it writes, so the two ranges may overlap.
func (t *transfer) straight(length, unit uint64) {
	var offsets, values []ir.Value
	for done := uint64(0); done < length; done += unit {
		unit = min(unit, 1<<ir.Log2(length-done))
		offsets = append(offsets, t.Const(ir.I32, done))
		values = append(values, t.read(t.Const(ir.I32, done), unit))
	}
	for i, x := range values {
		t.write(offsets[i], x)
	}
}

// loop moves the bytes from start to end. If backward is given and holds, it starts at the end.
func (t *transfer) loop(start, end ir.Value, unit uint64, backward ir.Value) {
	body, done := t.NewBlock(), t.NewBlock()
	t.Branch(t.Cmp(ir.NE, start, end), 0, body, done)
	t.Block = body
	offset := t.NewPhi(body, t.Type(start), start)
	next, at := t.ApplyInt(ir.Add, offset, int64(unit)), offset
	if backward != ir.None {
		at = t.Select(backward, t.Apply(ir.Sub, end, next), offset)
	}
	t.write(at, t.read(at, unit))
	t.Branch(t.Cmp(ir.NE, next, end), 0, body, done)
	t.AppendArg(offset, next)
	t.Block = done
}

func (t *transfer) read(offset ir.Value, size uint64) ir.Value {
	word := ir.Int(8 * int(min(size, 4)))
	whole := word
	if size > 4 {
		whole = ir.Vector(int(size/4), word)
	}
	if t.in.Op != ir.MemSet {
		return t.Emit(t.access(ir.Load, whole, whole, t.in.Access().From), t.at(t.from, offset))
	}
	x := t.Apply(ir.Mul, t.Cast(ir.ZExt, word, t.from), t.Const(word, 0x01010101))
	if size > 4 {
		return t.Splat(whole, x)
	}
	return x
}

func (t *transfer) write(offset, x ir.Value) {
	t.Emit(t.access(ir.Store, ir.Void, t.Type(x), t.in.Access().Space), t.at(t.to, offset), x)
}

func (t *transfer) access(op ir.Op, result, data ir.Type, space uint8) ir.Inst {
	return ir.Inst{Op: op, Sub: uint8(ir.Log2(data.Bytes())), Flags: t.in.Flags & ir.Volatile, Type: result, Aux: ir.Access{Space: space}.Pack()}
}

func (t *transfer) at(base, offset ir.Value) ir.Value {
	if n, constant := t.Sint(offset); constant {
		return t.Offset(base, n)
	}
	return t.PtrAdd(base, t.Resize(ir.ZExt, t.Type(base).AsInt(), offset), 1, 0)
}
