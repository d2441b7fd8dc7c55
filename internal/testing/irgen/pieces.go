package irgen

import "github.com/weft/weft/internal/ir"

// GeneratePieces returns a program that loads and stores numbers piece by piece, in either byte order. Now and then a
// piece is out of place, or another access comes between them.
func GeneratePieces(seed uint64) *Program {
	g := newGenerator(seed, Options{Lanes: ScalarLanes})
	p, b := g.program, &g.b
	p.In, p.Out = g.noise(Align), g.noise(Align)
	p.Func = g.start("f", ir.Void, nil)
	for range 4 {
		whole, part := pick(g, ir.I32, ir.I64, ir.I64), pick(g, ir.I8, ir.I8, ir.I16)
		x := b.Zero(whole)
		g.eachPiece(whole, part, func(address ir.Value, shift int64) {
			wider := pick(g, whole, whole, whole, ir.I32)
			piece := b.Cast(pick(g, ir.ZExt, ir.ZExt, ir.ZExt, ir.ZExt, ir.ZExt, ir.SExt), wider, b.Load(part, address, 1))
			if shift >= int64(wider.Bits()) {
				piece = b.Cast(ir.ZExt, whole, piece)
			}
			x = b.Apply(pick(g, ir.Or, ir.Or, ir.Add, ir.Xor), x, b.Cast(ir.ZExt, whole, b.ApplyInt(ir.Shl, piece, shift)))
		})
		g.keep(x)
		x = b.Apply(ir.Xor, x, b.Load(whole, g.in, 1))
		g.eachPiece(whole, part, func(address ir.Value, shift int64) {
			b.Store(address, b.Cast(ir.Trunc, part, b.ApplyInt(pick(g, ir.LShr, ir.AShr), x, shift)), 1)
		})
	}
	b.Return()
	return p
}

// eachPiece gives the address in the output, and the place in a number, of some pieces in a random order.
func (g *generator) eachPiece(whole, part ir.Type, access func(address ir.Value, shift int64)) {
	b, room := &g.b, whole.Bits()/part.Bits()
	count := min(room, pick(g, 2, 2, 3, 4, 8))
	start, lowest, swapped := g.IntN(4), g.IntN(room-count+1), g.oneIn(2)
	for _, i := range g.Perm(count) {
		place := i
		if swapped {
			place = count - 1 - i
		}
		shift := (lowest + place) * part.Bits()
		switch g.IntN(40) {
		case 0:
			shift = g.IntN(whole.Bits())
		case 1:
			i++
		case 2:
			b.Store(b.Offset(g.out, int64(g.IntN(8))), b.Int(ir.I8, int64(g.IntN(100))), 1)
		case 3:
			g.keep(b.Load(ir.I64, g.out, 1))
		}
		access(b.Offset(g.out, int64(start+i*part.Bytes())), int64(shift))
	}
}
