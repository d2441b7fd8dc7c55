package irgen

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// table is an array of a nest, with a subscript for each of some ranges and a margin of one element around them.
type table struct {
	*nest
	t    ir.Type
	base ir.Value
	// subscripts has the one that varies fastest first.
	subscripts []subscript
	length     int
	// rows, if set, is an array of the addresses at which the last subscript starts each part.
	rows ir.Value
	// checked is the length that indices are checked against, if they are.
	checked ir.Value
}

type subscript struct {
	*dim
	stride     int
	strideUsed ir.Value
	isReversed bool
}

// newTable lays an array out in any order. Now and then its rows overlap, or its elements have gaps.
func (n *nest) newTable(buffer ir.Value, t ir.Type, dims []*dim) *table {
	a := &table{nest: n, t: t, length: 1}
	dims = slices.Clone(dims)
	n.Shuffle(len(dims), func(i, j int) { dims[i], dims[j] = dims[j], dims[i] })
	stride := pick(n.generator, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2)
	for i, d := range dims {
		if stride*(d.size+2)*t.Bytes() > nestBytes/2 {
			stride = 1
		}
		s := subscript{d, stride, n.maybeHidden(n.index, stride), n.oneIn(10)}
		if i == 0 {
			s.strideUsed = n.b.Int(n.index, int64(stride))
		}
		a.subscripts, a.length = append(a.subscripts, s), a.length+stride*(d.size-1)
		stride *= max(1, d.size+pick(n.generator, 0, 0, 0, 1, 2, 2, 2, 2, 3, -1))
	}
	a.place(buffer)
	if n.hasChecks {
		a.checked = n.hidden(n.index, a.length-pick(n.generator, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 9))
	}
	if buffer == n.in && len(dims) > 1 && n.oneIn(8) {
		a.listRows()
	}
	return a
}

// place chooses where the array lies. One in the output has room for the neighbours of its elements.
func (a *table) place(buffer ir.Value) {
	margin := 0
	for _, s := range a.subscripts {
		if buffer == a.out {
			margin += s.stride
		}
	}
	room := nestBytes/a.t.Bytes() - a.length - 2*margin
	at := margin + pick(a.generator, 0, room, room, a.IntN(room+1))
	offset := a.maybeHidden(ir.I64, at*a.t.Bytes())
	a.base = a.inEntry(func() ir.Value { return a.b.PtrAdd(buffer, offset, 1, ir.InBounds) })
}

// listRows makes an array of the addresses of the rows, in any order.
func (a *table) listRows() {
	const pointerBytes = 8
	b, last := &a.b, a.subscripts[len(a.subscripts)-1]
	a.rows = a.inEntry(func() ir.Value {
		rows := b.Alloca(b.Type(a.base), uint64(last.size*pointerBytes), pointerBytes)
		for i, row := range a.Perm(last.size) {
			start := b.Offset(a.base, int64(row*last.stride*a.t.Bytes()))
			b.Store(b.Offset(rows, int64(i*pointerBytes)), start, pointerBytes)
		}
		return rows
	})
}

// address returns that of the element at which each range has the counter that at gives.
func (a *table) address(at func(d *dim) ir.Value, isChecked bool) ir.Value {
	b, base := &a.b, a.base
	index, flags := b.Zero(a.index), pick(a.generator, ir.NSW, ir.NSW, 0)
	for n, s := range a.subscripts {
		i := at(s.dim)
		if s.isReversed {
			i = b.ApplyFlags(ir.Sub, flags, b.Int(a.index, int64(s.size-1)), i)
		}
		if a.rows != ir.None && n == len(a.subscripts)-1 {
			base = b.Load(b.Type(base), b.PtrAdd(a.rows, b.Cast(ir.SExt, ir.I64, i), 8, ir.InBounds), 8)
			break
		}
		index = b.ApplyFlags(ir.Add, flags, index, b.ApplyFlags(ir.Mul, flags, i, s.strideUsed))
	}
	if a.checked != ir.None && isChecked {
		passed := b.NewBlock()
		b.Branch(b.Cmp(ir.ULT, index, a.checked), 0, passed, a.exit)
		b.Block = passed
	}
	return b.PtrAdd(base, b.Cast(ir.SExt, ir.I64, index), uint64(a.t.Bytes()), ir.InBounds)
}

func counterOf(d *dim) ir.Value { return d.i }

func (a *table) load() ir.Value { return a.b.Load(a.t, a.address(counterOf, true), a.t.Bytes()) }

func (a *table) store(x ir.Value) { a.b.Store(a.address(counterOf, true), a.settled(x), a.t.Bytes()) }

// neighbour loads an element that is at most one away in each direction.
func (a *table) neighbour() ir.Value {
	near := func(d *dim) ir.Value {
		return a.b.ApplyFlags(ir.Add, ir.NSW, d.i, a.b.Int(a.index, pick[int64](a.generator, -1, 0, 0, 1)))
	}
	return a.b.Load(a.t, a.address(near, false), a.t.Bytes())
}

// pivot loads an element whose place in one range is fixed.
func (a *table) pivot(fixed *dim) ir.Value {
	at := func(d *dim) ir.Value {
		if d == fixed {
			return a.hidden(a.index, a.IntN(d.size))
		}
		return d.i
	}
	return a.b.Load(a.t, a.address(at, false), a.t.Bytes())
}
