package irgen

import "github.com/weft/weft/internal/ir"

// checker writes comparisons that often follow from earlier ones, or nearly do.
type checker struct {
	*generator
	t       ir.Type
	numbers []ir.Value
	path    variable // mixes in each way that is taken
}

// GenerateChecks returns a program of nested tests and loops on a few integers near the ends of their ranges, as bounds
// checks are. Its result is the way that it took. It runs on many inputs, so that a wrong proof meets its exception.
func GenerateChecks(seed uint64) *Program {
	const inputs, numbersEach = 48, 3
	c := checker{generator: newGenerator(seed, Options{Lanes: ScalarLanes})}
	p, b := c.program, &c.b
	c.t = pick(c.generator, ir.I8, ir.I8, ir.I32, ir.I64)
	for range inputs * numbersEach {
		n := c.nearEdge()
		for i := range c.t.Bytes() {
			p.In = append(p.In, byte(n>>(8*i)))
		}
	}
	p.Func = c.start("f", ir.Void, nil)
	c.path = c.newVariable(b.Zero(ir.I32))
	c.countedLoop(inputs, b.NewBlock(), func(i ir.Value) {
		record := b.PtrAdd(c.in, i, uint64(numbersEach*c.t.Bytes()), ir.InBounds)
		for n := range numbersEach {
			c.numbers = append(c.numbers, b.Load(c.t, b.Offset(record, int64(n*c.t.Bytes())), 1))
		}
		c.nested()
	})
	c.keep(c.get(c.path))
	b.Return()
	return p
}

// nearEdge returns a number near zero or near the sign's change.
func (c *checker) nearEdge() int64 {
	return int64(c.IntN(9)-3) + pick[int64](c.generator, 0, 0, 0, 1<<(c.t.Bits()-1))
}

// number is mostly one that has been used before.
func (c *checker) number() ir.Value {
	b, x := &c.b, pick(c.generator, c.numbers...)
	switch c.IntN(12) {
	case 0, 1:
		return b.Int(c.t, c.nearEdge())
	case 2, 3:
		x = b.ApplyInt(ir.Add, x, int64(c.IntN(7)-3))
	case 4:
		x = b.Apply(pick(c.generator, ir.Add, ir.Sub, ir.SMin, ir.UMin, ir.SMax, ir.And), x, pick(c.generator, c.numbers...))
	case 5:
		x = b.ApplyInt(pick(c.generator, ir.LShr, ir.URem, ir.UDiv), x, int64(1+c.IntN(3)))
	default:
		return x
	}
	c.numbers = append(c.numbers, x)
	return x
}

func (c *checker) predicate() ir.Pred {
	return pick(c.generator, ir.ULT, ir.ULT, ir.ULE, ir.UGT, ir.SLT, ir.SLT, ir.SLE, ir.SGE, ir.NE, ir.NE, ir.EQ)
}

func (c *checker) test() ir.Value {
	cond := c.b.Cmp(c.predicate(), pick(c.generator, c.numbers...), c.number())
	if c.oneIn(6) {
		return c.b.Apply(pick(c.generator, ir.And, ir.Or), cond, c.test())
	}
	return cond
}

// nested notes that it was reached, and goes on with further tests and loops.
func (c *checker) nested() {
	const deepest, oddFactor = 5, 31
	b, known := &c.b, len(c.numbers)
	c.set(c.path, b.ApplyInt(ir.Add, b.ApplyInt(ir.Mul, c.get(c.path), oddFactor), int64(b.Block)))
	c.depth++
	switch {
	case c.depth > deepest:
	case c.depth <= 2 && c.oneIn(2):
		c.loop()
	default:
		cond, from := c.test(), b.Block
		c.when(cond, c.nested, pick(c.generator, nil, c.nested))
		b.At(b.Terminator(from)).Aux = uint64(pick(c.generator, 1, ir.Certain-1)) // a chance marks it as a check
	}
	c.depth--
	c.numbers = c.numbers[:known]
}

// loop steps a counter that may wrap, and tests it at the top or at both ends. It ends after a few rounds in any case.
func (c *checker) loop() {
	const mostRounds = 5
	b, first, limit, pred := &c.b, c.number(), c.number(), c.predicate()
	step, testsAtTop := pick[int64](c.generator, 1, 1, 2, 3, -1, -2), c.oneIn(2)
	header, body, latch, exit := b.NewBlock(), b.NewBlock(), b.NewBlock(), b.NewBlock()
	continueIf := func(i ir.Value, tests bool, next ir.Block) {
		if tests {
			b.Branch(b.Cmp(pred, i, limit), 0, next, exit)
		} else {
			b.Jump(next)
		}
	}
	continueIf(first, !testsAtTop, header)
	b.Block = header
	i, round := b.NewPhi(header, c.t, first), b.NewPhi(header, ir.I32, b.Zero(ir.I32))
	continueIf(i, testsAtTop, body)
	b.Block = body
	c.numbers = append(c.numbers, i, i, limit)
	c.nested()
	b.Branch(b.CmpInt(ir.NE, round, mostRounds), 0, latch, exit)
	b.Block = latch
	next := b.ApplyInt(ir.Add, i, step)
	b.AppendArg(i, next)
	b.AppendArg(round, b.ApplyInt(ir.Add, round, 1))
	continueIf(next, !testsAtTop, header)
	b.Block = exit
}
