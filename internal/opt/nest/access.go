package nest

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
)

// running is a loop of the cell whose body is being written.
type running struct {
	counter affine.Var
	scope   *scope
	// first is the counter in its first iteration. Each adds step to done, which starts at 0.
	first, done ir.Value
	step        int
}

// address returns that of the first lane of an access at a point.
func (e *emitter) address(n *affine.Node, at point) ir.Value {
	bytes := n.Address.Offset.ConstantTerm()
	offset := n.Address.Offset.PlusInt(-bytes)
	// Vectors that lie a constant apart share a register for their address.
	stride, isConstant := offset.Stride(e.columns.counter()).Int()
	if isConstant && e.RowsOf(n.Address.Sum())&e.columns.set() == 0 && !e.isShifted(at.column) {
		bytes, at.column = bytes+stride*int64(at.column*e.columnsPerVector()), 0
	}
	base, loop := e.value(e.Nest.Symbol(n.Address.Base), at), e.running
	if loop.scope != e.scope || !offset.Counters().Has(loop.counter) || e.RowsOf(n.Address.Sum()).Has(loop.counter) {
		return e.Offset(e.PtrAdd(base, e.poly(offset, at, e.index), 1, 0), bytes)
	}
	step, rest := offset.Split(loop.counter)
	skipped := e.Apply(ir.Mul, loop.first, e.invariant(step))
	start := e.PtrAdd(base, e.Apply(ir.Add, skipped, e.poly(rest, at, e.index)), 1, 0)
	return e.Offset(e.walk(start, step, e.hasManyStarts(n)), bytes)
}

// hasManyStarts reports whether the points of a tile need several registers for the addresses of an access.
func (e *emitter) hasManyStarts(n *affine.Node) bool {
	_, isConstant := n.Address.Offset.Stride(e.columns.counter()).Int()
	return n.Varies&e.rows.set() != 0 && len(e.rowAt) > 1 || !isConstant && len(e.columnAt) > 1
}

// walk returns an address that moves by a stride with the running loop's counter. Where there are many, they share
// one offset, since stepping each would take an instruction each.
func (e *emitter) walk(start ir.Value, stride affine.Poly, isOneOfMany bool) ir.Value {
	step := e.ApplyInt(ir.Mul, e.invariant(stride), int64(e.running.step))
	if !isOneOfMany {
		return e.stepping(start, step)
	}
	if scale, isConstant := stride.Int(); isConstant && e.tiler.target.Info().ScalesIndex(scale) {
		return e.PtrAdd(start, e.running.done, uint64(scale), 0)
	}
	return e.PtrAdd(start, e.stepping(e.number(0), step), 1, 0)
}

// active returns the lanes of a node at a point that stand for cells of the nest, or None if all do.
func (e *emitter) active(n *affine.Node, at point) (mask ir.Value) {
	if !e.isVector(n) {
		return ir.None
	}
	if e.sums != nil {
		return e.terms
	}
	below := func(limit ir.Value) ir.Value {
		return e.Make(ir.LaneMask, ir.Vector(e.width, ir.I1), e.columnAt[at.column], limit)
	}
	if e.outline == lowerTriangle && n.Varies&e.rows.set() != 0 {
		return below(e.poly(e.columns.trips(), at, e.index))
	}
	if e.hasMasks && at.column == len(e.columnAt)-1 && !e.isWhole() {
		mask = below(e.end)
	}
	if e.outline == upperTriangle && n.Varies&e.rows.set() != 0 {
		mask = e.both(mask, e.Not(below(e.rowAt[at.row])))
	}
	return mask
}

// maskOf returns the lanes in which an access happens, or None for all.
func (e *emitter) maskOf(n *affine.Node, at point) ir.Value {
	if n.Mask == nil {
		return e.active(n, at)
	}
	return e.both(e.active(n, at), e.Apply(ir.Freeze, e.valueAs(n, n.Mask, at))) // an idle lane may be poison
}

func (e *emitter) laneCounter() affine.Var {
	if e.sums != nil {
		return e.hot.Counter
	}
	return e.columns.counter()
}

// load writes one. Its idle lanes are zero.
func (e *emitter) load(n *affine.Node, at point) ir.Value {
	if e.isPacked && slices.Contains(e.packs, n) {
		return e.loadPacked(n, at)
	}
	address, mask, t := e.address(n, at), e.maskOf(n, at), e.typeOf(n)
	defer e.at(n.Inst.Pos)()
	read := func(op ir.Op, t ir.Type, args ...ir.Value) ir.Value {
		e.isUnchanging = !e.ordered[n]
		defer func() { e.isUnchanging = false }()
		return e.Memory(op, t, min(n.Inst.Align(), n.Type.Bytes()), e.accessFor(op, n), args...)
	}
	if !e.isVector(n) || !n.Address.Offset.Counters().Has(e.laneCounter()) {
		if n.Mask != nil {
			address = e.Select(e.anyOf(mask), address, e.spare())
		}
		if e.isVector(n) {
			return e.spread(read(ir.Load, n.Type, address))
		}
		return read(ir.Load, t, address)
	}
	step := stepOf(n, e.laneCounter())
	switch {
	case step == 0:
		return read(ir.Gather, t, address, e.laneOffsets(n), e.orAll(mask), e.Zero(t))
	case mask == ir.None:
		return e.inOrder(step, read(ir.Load, t, e.lowest(address, n, step)))
	case e.sums != nil && !e.hasMasks: // the last step of a sum overlaps the one before, so all lanes can be read
		return e.Select(mask, e.inOrder(step, read(ir.Load, t, e.lowest(address, n, step))), e.Zero(t))
	}
	return e.inOrder(step, read(ir.MaskedLoad, t, e.lowest(address, n, step), e.inOrder(step, mask), e.Zero(t)))
}

// store writes x to the place of an access.
func (e *emitter) store(n *affine.Node, at point, x, mask ir.Value) {
	address := e.address(n, at)
	defer e.at(n.Inst.Pos)()
	write := func(op ir.Op, args ...ir.Value) {
		e.Memory(op, ir.Void, min(n.Inst.Align(), n.Type.Bytes()), e.accessFor(op, n), args...)
	}
	step := stepOf(n, e.laneCounter())
	switch {
	case !e.isVector(n) && mask != ir.None:
		e.when(mask, func() { write(ir.Store, address, x) })
	case !e.isVector(n):
		write(ir.Store, address, x)
	case step == 0:
		write(ir.Scatter, address, e.laneOffsets(n), x, e.orAll(mask))
	case mask == ir.None:
		write(ir.Store, e.lowest(address, n, step), e.inOrder(step, x))
	default:
		write(ir.MaskedStore, e.lowest(address, n, step), e.inOrder(step, x), e.inOrder(step, mask))
	}
}

func (e *emitter) accessFor(op ir.Op, n *affine.Node) ir.Access {
	access := ir.Access{Tag: n.Inst.Access().Tag}
	if op == ir.Gather || op == ir.Scatter {
		access.Scale = 1
	}
	return access
}

// lowest returns the address of a vector whose first lane lies at some address, and whose lanes go up or down.
func (e *emitter) lowest(address ir.Value, n *affine.Node, step int) ir.Value {
	return e.Offset(address, int64(min(0, step)*(e.width-1)*n.Type.Bytes()))
}

func (e *emitter) inOrder(step int, x ir.Value) ir.Value {
	if step < 0 {
		return e.Apply(ir.Reverse, x)
	}
	return x
}

func (e *emitter) laneOffsets(n *affine.Node) ir.Value {
	return e.multiplesOf(e.invariant(n.Address.Offset.Stride(e.laneCounter())))
}

func (e *emitter) orAll(mask ir.Value) ir.Value {
	if mask == ir.None {
		return e.Int(ir.Vector(e.width, ir.I1), -1)
	}
	return mask
}

func (e *emitter) anyOf(mask ir.Value) ir.Value {
	if e.Type(mask).IsVector() {
		return e.Reduce(ir.Or, 0, mask)
	}
	return mask
}

// spare returns an address from which a load that is masked off can read instead.
func (e *emitter) spare() ir.Value { return e.scratch }

// needsSpare reports whether a plan has a load of one value under a mask.
func (p *plan) needsSpare() bool {
	return slices.ContainsFunc(p.nodes, func(n *affine.Node) bool { return n.Kind == affine.Load && n.Mask != nil })
}
