package opt

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// maxStraightMoves is how many accesses a transfer takes before it becomes a loop.
const maxStraightMoves = 16

// transfer builds the loads and stores of a MemCopy, MemMove or MemSet.
type transfer struct {
	ir.Builder
	in       ir.Inst
	to, from ir.Value
}

// ExpandTransfer spells out b's instruction i, a MemCopy, MemMove or MemSet, for code that has no C library.
// Its accesses are aligned, and at most some bytes wide.
//
//	                             for i := 0; i < n&^15; i += 16 { to[i:i+16] = from[i:i+16] }
//	memcpy(to, from, n)    =>    for i := n&^15; i < n; i++ { to[i] = from[i] }
func ExpandTransfer(f *ir.Func, b ir.Block, i, widest int) {
	v := f.Blocks[b].Insts[i]
	to, from, length := f.Args3(v)
	t := transfer{ir.Builder{Func: f, Block: b, Pos: f.At(v).Pos}, *f.At(v), to, from}
	rest := f.SplitBlock(b, i)
	f.Blocks[rest].Pos = t.Pos
	unit := uint64(min(t.in.Align(), widest))
	// The widest access that is sure to divide the length.
	whole := uint64(1) << min(analysis.KnownBits(f, length).TrailingZeros(), ir.Log2(unit))
	switch n, constant := f.Uint(length); {
	case constant && n <= unit*maxStraightMoves:
		t.straight(n, unit)
	case t.in.Op == ir.MemMove:
		// A move to a higher address starts at the end, so that it reads each byte before it writes over it.
		generic, down, up := f.Module.Ptr(0), f.NewBlock(), f.NewBlock()
		movesUp := t.Cmp(ir.UGT, t.Cast(ir.AddrSpaceCast, generic, to), t.Cast(ir.AddrSpaceCast, generic, from))
		t.Branch(movesUp, 0, down, up)
		t.Block = down
		t.loop(length, f.Zero(f.Type(length)), -int64(whole))
		t.Jump(rest)
		t.Block = up
		t.loop(f.Zero(f.Type(length)), length, int64(whole))
	default:
		most := t.ApplyInt(ir.And, length, -int64(unit))
		t.loop(f.Zero(f.Type(length)), most, int64(unit))
		if whole < unit {
			t.loop(most, length, int64(whole))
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

// loop moves the bytes between start and end, a step at a time.
func (t *transfer) loop(start, end ir.Value, step int64) {
	body, done := t.NewBlock(), t.NewBlock()
	t.Branch(t.Cmp(ir.NE, start, end), 0, body, done)
	t.Block, t.Blocks[body].Pos = body, t.Pos
	offset := t.NewPhi(body, t.Type(start), start)
	next, at := t.ApplyInt(ir.Add, offset, step), offset
	if step < 0 {
		at = next
	}
	t.write(at, t.read(at, uint64(abs(step))))
	t.Branch(t.Cmp(ir.NE, next, end), 0, body, done)
	t.AppendArg(offset, next)
	t.Block = done
}

// read returns the bytes at an offset of the source, or for a MemSet its byte that many times.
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
	align, flags := uint8(ir.Log2(data.Bytes())), t.in.Flags&ir.Volatile
	return ir.Inst{Op: op, Sub: align, Flags: flags, Type: result, Aux: ir.Access{Space: space}.Pack()}
}

func (t *transfer) at(base, offset ir.Value) ir.Value {
	if n, constant := t.Sint(offset); constant {
		return t.Offset(base, n)
	}
	return t.PtrAdd(base, t.Resize(ir.ZExt, t.Type(base).AsInt(), offset), 1, 0)
}
