package prepare

import "github.com/weft/weft/internal/ir"

// pieceBytes is the size of a MemCopy or MemSet that the legalizer spells out on every target.
const pieceBytes = 32

// maxStraightPieces is how many pieces stand in a row before they become a loop.
const maxStraightPieces = 8

// mayCallLibrary reports whether v is a transfer that must not become a call, and is too long to be sure of that.
func (p *Preparer) mayCallLibrary(v ir.Value) bool {
	if !p.At(v).Has(ir.NoLibrary) {
		return false
	}
	length, constant := p.Uint(p.Arg(v, 2))
	return !constant || length > pieceBytes
}

// expandInlineTransfer cuts llvm.memcpy.inline or llvm.memset.inline into pieces that need no call.
//
//	memcpy(to, from, n)   =>   for i := 0; i != n&^31; i += 32 { memcpy(to+i, from+i, 32) }
//	                           for i := n&^31; i != n; i++ { memcpy(to+i, from+i, 1) }
//
// Where n is a constant, the rest is one piece, and a short loop is unrolled.
func (p *Preparer) expandInlineTransfer(v ir.Value) ir.Value {
	length := p.Arg(v, 2)
	t := p.Type(length)
	n, constant := p.Uint(length)
	if !constant {
		whole := p.ApplyInt(ir.And, length, -pieceBytes)
		p.transferLoop(v, p.Zero(t), whole, pieceBytes)
		p.transferLoop(v, whole, length, 1)
		return ir.None
	}
	done := uint64(0)
	if n > maxStraightPieces*pieceBytes {
		done = n &^ (pieceBytes - 1)
		p.transferLoop(v, p.Zero(t), p.Const(t, done), pieceBytes)
	}
	for ; done < n; done += pieceBytes {
		p.transferPiece(v, p.Const(t, done), min(pieceBytes, n-done), pieceBytes)
	}
	return ir.None
}

func (p *Preparer) transferLoop(v, start, end ir.Value, step int) {
	body, after := p.NewBlock(), p.NewBlock()
	p.Branch(p.Cmp(ir.NE, start, end), 0, body, after)
	p.Block = body
	offset := p.NewPhi(body, p.Type(start), start)
	p.transferPiece(v, offset, uint64(step), step)
	next := p.ApplyInt(ir.Add, offset, int64(step))
	p.Branch(p.Cmp(ir.NE, next, end), 0, body, after)
	p.AppendArg(offset, next)
	p.Block = after
}

// transferPiece does size bytes of the transfer v, at an offset that is a multiple of align.
func (p *Preparer) transferPiece(v, offset ir.Value, size uint64, align int) {
	piece := *p.At(v)
	piece.Sub = min(piece.Sub, uint8(ir.Log2(align)))
	to, source := p.PtrAdd(p.Arg(v, 0), offset, 1, 0), p.Arg(v, 1)
	if piece.Op == ir.MemCopy {
		source = p.PtrAdd(source, offset, 1, 0)
	}
	p.Emit(piece, to, source, p.Const(p.Type(offset), size))
}
