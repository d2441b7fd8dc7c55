package ir

// Cloner copies instructions and blocks, within a function or into another. It remembers the clone of each value,
// and gives a clone the clones of its operands. Its zero value is ready for Start.
type Cloner struct {
	from, to *Func
	outside  func(Value) Value
	clones   []Value // by value of from
	mapped   []Value // those that have an entry in clones
	blocks   []Block // by block of from: its clone, or Entry for none
}

// Start forgets all clones, in time in step with their number.
//
// An operand that has no clone stands for itself within one function. Across two, a constant is imported, and outside
// is asked for any other. It is asked each time, unless it calls Map.
func (c *Cloner) Start(from, to *Func, outside func(Value) Value) {
	for _, v := range c.mapped {
		c.clones[v] = None
	}
	c.from, c.to, c.outside, c.mapped = from, to, outside, c.mapped[:0]
}

// Map says that clone stands for v from now on.
func (c *Cloner) Map(v, clone Value) {
	if int(v) >= len(c.clones) {
		c.clones = append(c.clones, make([]Value, len(c.from.Insts)-len(c.clones))...)
	}
	if c.clones[v] == None {
		c.mapped = append(c.mapped, v)
	}
	c.clones[v] = clone
}

// Value returns what stands for v.
func (c *Cloner) Value(v Value) Value {
	switch {
	case int(v) < len(c.clones) && c.clones[v] != None:
		return c.clones[v]
	case c.from == c.to:
		return v
	case c.from.Op(v).IsConst():
		c.Map(v, c.to.ImportConst(c.from, v))
		return c.clones[v]
	}
	return c.outside(v)
}

// Emit has a builder make a clone of an instruction that is no phi. It moves the builder's Pos to that of v.
func (c *Cloner) Emit(b *Builder, v Value) Value {
	var space [4]Value
	args := space[:0]
	b.Pos = c.from.At(v).Pos
	for _, arg := range c.from.Args(v) {
		args = append(args, c.Value(arg))
	}
	clone := b.Emit(c.to.ImportInst(c.from, v), args...)
	c.Map(v, clone)
	return clone
}

// Blocks clones a region, and returns the first of its new blocks, which are numbered in the region's order.
//
// Each edge into the region becomes the next successor of entry, whose terminator is the caller's to make. Each edge
// out of it goes to exit, which must have no phi yet. Predecessors keep their order, and so phis their operands.
func (c *Cloner) Blocks(region []Block, entry, exit Block) (first Block) {
	first = Block(len(c.to.Blocks))
	if missing := len(c.from.Blocks) - len(c.blocks); missing > 0 {
		c.blocks = append(c.blocks, make([]Block, missing)...)
	}
	for _, b := range region {
		c.blocks[b] = c.cloneWithoutOperands(b)
	}
	for _, b := range region {
		c.cloneEdges(b, entry, exit)
		// A phi may use what a later block defines, so operands come once every instruction has its clone.
		for _, v := range c.from.Blocks[b].Insts {
			for i := range c.from.Args(v) {
				c.to.AppendArg(c.clones[v], c.Value(c.from.Arg(v, i)))
			}
		}
	}
	for _, b := range region {
		c.blocks[b] = Entry
	}
	return first
}

func (c *Cloner) cloneWithoutOperands(b Block) Block {
	clone := c.to.NewBlock()
	from, to := &c.from.Blocks[b], &c.to.Blocks[clone]
	to.Pos, to.Hint = from.Pos, from.Hint
	to.Succs = append(to.Succs, from.Succs...) // room, which cloneEdges fills
	for _, v := range from.Insts {
		c.Map(v, c.to.New(c.to.ImportInst(c.from, v)))
		c.to.Append(clone, c.clones[v])
	}
	return clone
}

func (c *Cloner) cloneEdges(b, entry, exit Block) {
	clone := c.blocks[b]
	for _, e := range c.from.Blocks[b].Preds {
		if from := c.blocks[e.Block]; from != Entry {
			c.to.attach(from, int(e.Index), clone)
		} else {
			c.to.AddEdge(entry, clone)
		}
	}
	for i, e := range c.from.Blocks[b].Succs {
		if c.blocks[e.Block] == Entry {
			c.to.attach(clone, i, exit)
		}
	}
}
