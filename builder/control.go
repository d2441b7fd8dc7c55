package builder

import "github.com/weft/weft/internal/ir"

// within builds a block of statements that ends by going to next, and reports whether it may get there.
func (f *Func) within(start, next ir.Block, statements func()) (arrives bool) {
	outer, reached, pos := f.scope, f.reached, f.b.Pos
	f.b.Block, f.scope, f.scopes = start, len(f.scopes), append(f.scopes, true)
	statements()
	f.b.Pos = pos
	f.b.Jump(next)
	arrives = f.reached
	f.scopes[f.scope], f.scope, f.reached = false, outer, reached
	return arrives
}

// abandon goes on in a block that nothing reaches.
func (f *Func) abandon() { f.b.Block, f.reached = f.b.NewBlock(), false }

func (f *Func) goTo(block ir.Block) {
	f.b.Jump(block)
	f.abandon()
}

// If runs then if a condition holds.
func (f *Func) If(cond Bool, then func()) { f.IfElse(cond, then, func() {}) }

// IfElse runs then if a condition holds, and else otherwise.
func (f *Func) IfElse(cond Bool, then, otherwise func()) {
	if !f.single(cond.term) {
		return
	}
	yes, no, next := f.b.NewBlock(), f.b.NewBlock(), f.b.NewBlock()
	f.b.Branch(cond.v, 0, yes, no)
	first, second := f.within(yes, next, then), f.within(no, next, otherwise)
	f.b.Block, f.reached = next, first || second
}

// loop is where Continue and Break lead.
type loop struct {
	latch, end ir.Block
	canEnd     bool
}

// repeat builds a loop. Without a condition only Break ends it. The step, if there is one, follows each iteration.
//
//	header:  if !cond() { goto end }
//	start:   body()
//	latch:   step(); goto header
//	end:
func (f *Func) repeat(cond func() Bool, body, step func()) {
	f.mark()
	header, start := f.b.NewBlock(), f.b.NewBlock()
	l := &loop{latch: f.b.NewBlock(), end: f.b.NewBlock(), canEnd: cond != nil}
	for _, block := range [...]ir.Block{header, start, l.latch} { // whichever comes to head the loop names it
		f.b.Blocks[block].Pos = f.b.Pos
	}
	f.b.Jump(header)
	f.b.Block = header
	if cond == nil {
		f.b.Jump(start)
	} else {
		holds := cond()
		if !f.single(holds.term) {
			return
		}
		f.b.Branch(holds.v, 0, start, l.end)
	}
	outer := f.loop
	f.loop = l
	f.within(start, l.latch, body)
	f.b.Block, f.loop = l.latch, outer
	if step != nil {
		step()
	}
	f.b.Jump(header)
	f.b.Blocks[l.latch].Hint.IsVectorized = f.isInRoutine // those have vectors of their own
	f.b.Block, f.reached = l.end, f.reached && l.canEnd
}

// While runs body for as long as what cond builds holds.
func (f *Func) While(cond func() Bool, body func()) {
	if f.usable() {
		f.repeat(cond, body, nil)
	}
}

// Loop runs body over and over, until Break, Return or a checked exit leaves it.
func (f *Func) Loop(body func()) { f.While(nil, body) }

// For runs body for each integer from low up to, but not including, high.
func (f *Func) For(low, high Value[int], body func(i Value[int])) { f.ForStep(low, high, 1, body) }

// ForStep runs body for low, low+step and so on: while that is below high, or above it if the step is negative.
func (f *Func) ForStep(low, high Value[int], step int, body func(i Value[int])) {
	if !f.single(low.term, high.term) || !f.require(step != 0, "the step of a loop is 0") {
		return
	}
	var i Value[int]
	counter := NewVar(low)
	goesOn := func() Bool {
		i = counter.Get()
		if step < 0 {
			return i.Gt(high)
		}
		return i.Lt(high)
	}
	var flags ir.Flags
	if step == 1 || step == -1 { // then the counter reaches high before it could wrap
		flags = ir.NSW
	}
	advance := func(b *ir.Builder) ir.Value { return b.ApplyFlags(ir.Add, flags, i.v, b.Int(ir.I64, int64(step))) }
	f.repeat(goesOn, func() { body(i) }, func() { counter.Set(Value[int]{i.with(advance)}) })
}

// Break leaves the innermost loop, also from within a Switch.
func (f *Func) Break() {
	if f.usable() && f.require(f.loop != nil, "Break is outside any loop") {
		f.loop.canEnd = f.loop.canEnd || f.reached
		f.goTo(f.loop.end)
	}
}

// Continue goes on with the next iteration of the innermost loop.
func (f *Func) Continue() {
	if f.usable() && f.require(f.loop != nil, "Continue is outside any loop") {
		f.goTo(f.loop.latch)
	}
}
