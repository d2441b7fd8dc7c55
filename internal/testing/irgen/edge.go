package irgen

import "github.com/weft/weft/internal/ir"

// GenerateExactLoop returns a loop of a constant count whose buffers hold just the bytes from the first that it touches
// to the last. So any access that is too wide meets an unmapped page, and the compiler can see all that it may assume.
func GenerateExactLoop(seed uint64) *Program {
	g := newGenerator(seed, Options{Lanes: ScalarLanes})
	p, b := g.program, &g.b
	t, trips := pick(g, ir.I8, ir.I8, ir.I16, ir.I32, ir.I64), pick(g, 2<<g.IntN(6), 2<<g.IntN(6), 1+g.IntN(70))
	p.Func, p.Align = g.start("f", ir.Void, nil), t.Bytes()
	p.Func.Sig.Params[0].Attrs = ir.NoAlias

	// fields returns the addresses of the first fields of a record, and fills the buffer that the records take.
	fields := func(buffer ir.Value, bytes *[]byte, i ir.Value) (addresses []ir.Value) {
		stride := pick(g, 1, 2, 2, 3, 4, maxStride)
		used, last := 1+g.IntN(min(stride, 4)), (trips-1)*stride
		*bytes = g.noise((last + used) * t.Bytes())
		index := b.ApplyFlags(ir.Mul, ir.NSW, i, b.Int(ir.I64, int64(stride)))
		if g.oneIn(5) {
			index = b.Apply(ir.Sub, b.Int(ir.I64, int64(last)), index)
		}
		for field := range used {
			addresses = append(addresses, b.Offset(b.PtrAdd(buffer, index, uint64(t.Bytes()), ir.InBounds), int64(field*t.Bytes())))
		}
		return addresses
	}

	loop, exit := b.NewBlock(), b.NewBlock()
	b.Jump(loop)
	b.Block = loop
	i, sum := b.NewPhi(loop, ir.I64, b.Zero(ir.I64)), b.Int(t, 1)
	for _, address := range fields(g.in, &p.In, i) {
		sum = b.Apply(ir.Add, sum, b.Load(t, address, t.Bytes()))
	}
	for _, address := range fields(g.out, &p.Out, i) {
		g.storeAt(address, sum)
	}
	next := b.ApplyFlags(ir.Add, ir.NSW|ir.NUW, i, b.Int(ir.I64, 1))
	b.Branch(b.CmpInt(ir.EQ, next, int64(trips)), 0, exit, loop)
	b.AppendArg(i, next)
	b.Block = exit
	b.Return()
	return p
}
