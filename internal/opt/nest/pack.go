package nest

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
)

// The panel holds what the packed loads read for one strip and one block. Each iteration has the vectors of each load
// in a row, so the tiles read aligned memory from start to end, whatever the strides of the source are.

// chunkBits is the part of a vector within which every target has cheap shuffles.
const chunkBits = 128

// panelOffset returns where in an iteration's part of the panel the vectors of a load start.
func (e *emitter) panelOffset(load *affine.Node) (bytes int) {
	for _, before := range e.packs[:slices.Index(e.packs, load)] {
		bytes += e.shape.vectors * e.lanes * before.Type.Bytes()
	}
	return bytes
}

// inPanel returns the address of a vector of a load in the running iteration.
func (e *emitter) inPanel(load *affine.Node, column int) ir.Value {
	row := e.stepping(e.scratch, e.number(e.blocks.pitch))
	return e.Offset(row, int64(e.panelOffset(load)+column*e.typeOf(load).Bytes()))
}

func (e *emitter) loadPacked(load *affine.Node, at point) ir.Value {
	return e.Load(e.typeOf(load), e.inPanel(load, at.column), load.Type.Bytes())
}

// isTransposed reports whether a load's neighbours in memory are those of its column in the next iterations.
func (p *plan) isTransposed(load *affine.Node) bool {
	return isStrided(load, p.columns.counter()) && stepOf(load, p.hot.Counter) != 0 && p.RowsOf(load.Address.Sum()) == 0
}

// packRows copies the loads that are not transposed, for the vectors of the present tile.
func (e *emitter) packRows() {
	loads := slices.DeleteFunc(slices.Clone(e.packs), e.isTransposed)
	if len(loads) == 0 {
		return
	}
	e.run(e.hot, e.firstIteration, e.iterations, 1, func() {
		for _, load := range loads {
			for _, at := range e.pointsOf(load) {
				e.Store(e.inPanel(load, at.column), e.load(load, at), load.Type.Bytes())
			}
		}
	})
}

// packColumns copies the loads that are transposed, one vector of columns after another. A lane past the end of the
// strip repeats its last column.
func (e *emitter) packColumns() {
	for _, load := range e.packs {
		if !e.isTransposed(load) {
			continue
		}
		e.count(e.number(0), e.vectors, e.number(1), e.shape.vectors, func(v ir.Value) {
			first := e.Apply(ir.Add, e.start, e.ApplyInt(ir.Mul, v, int64(e.lanes)))
			if !e.hasMasks {
				first = e.Apply(ir.SMin, first, e.plus(e.end, -e.lanes))
			}
			to := e.PtrAdd(e.Offset(e.scratch, int64(e.panelOffset(load))), v, uint64(e.typeOf(load).Bytes()), 0)
			isShort := e.CmpInt(ir.SLT, e.iterations, int64(e.chunkOf(load)))
			if e.isPriced {
				isShort = e.Bool(false)
			}
			e.branch(isShort, func() { e.copyElements(load, first, to) }, func() { e.copyChunks(load, first, to) })
		})
	}
}

// chunkOf returns how many iterations of a load are transposed at once.
func (e *emitter) chunkOf(load *affine.Node) int { return min(e.lanes, chunkBits/load.Type.Bits()) }

// columnStart returns the address that a load has in some column, in the first iteration of the block.
func (e *emitter) columnStart(load *affine.Node, column ir.Value) ir.Value {
	if e.hasMasks {
		column = e.Apply(ir.SMin, column, e.plus(e.end, -1))
	}
	stride, rest := load.Address.Offset.Split(e.columns.counter())
	e.counters[e.hot.Counter] = e.firstIteration
	start := e.PtrAdd(e.value(e.Nest.Symbol(load.Address.Base), point{}), e.invariant(rest), 1, 0)
	return e.PtrAdd(start, e.Apply(ir.Mul, column, e.invariant(stride)), 1, 0)
}

func (e *emitter) readSource(load *affine.Node, t ir.Type, address ir.Value) ir.Value {
	return e.Memory(ir.Load, t, min(load.Inst.Align(), load.Type.Bytes()), e.accessFor(ir.Load, load), address)
}

// copyElements transposes a block that is shorter than a chunk.
func (e *emitter) copyElements(load *affine.Node, first, to ir.Value) {
	size := load.Type.Bytes()
	e.count(e.number(0), e.number(e.lanes), e.number(1), e.lanes, func(lane ir.Value) {
		from, to := e.columnStart(load, e.Apply(ir.Add, first, lane)), e.PtrAdd(to, lane, uint64(size), 0)
		e.count(e.number(0), e.iterations, e.number(1), 1, func(ir.Value) {
			x := e.readSource(load, load.Type, e.stepping(from, e.number(size*stepOf(load, e.hot.Counter))))
			e.Store(e.stepping(to, e.number(e.blocks.pitch)), x, size)
		})
	})
}

// copyChunks transposes a block in registers. The loads already put each column's chunk in the right part of a vector,
// which leaves only shuffles within those parts. The last chunk overlaps the one before.
//
//	a0 a1 | c0 c1          a0 b0 | c0 d0
//	b0 b1 | d0 d1    =>    a1 b1 | c1 d1
func (e *emitter) copyChunks(load *affine.Node, first, to ir.Value) {
	chunk, size, step := e.chunkOf(load), load.Type.Bytes(), stepOf(load, e.hot.Counter)
	starts := make([]ir.Value, e.lanes)
	for lane := range starts {
		starts[lane] = e.Offset(e.columnStart(load, e.plus(first, lane)), int64(min(0, step)*(chunk-1)*size))
	}
	e.count(e.number(0), e.iterations, e.number(chunk), max(1, e.assumedTrips(e.hot)/chunk), func(i ir.Value) {
		i = e.Apply(ir.SMin, i, e.plus(e.iterations, -chunk))
		offset, vectors := e.ApplyInt(ir.Mul, i, int64(step*size)), make([]ir.Value, chunk)
		for v := range vectors {
			var parts []ir.Value
			for lane := v; lane < e.lanes; lane += chunk {
				address := e.PtrAdd(starts[lane], offset, 1, 0)
				parts = append(parts, e.readSource(load, ir.Vector(chunk, load.Type), address))
			}
			vectors[v] = e.joined(parts)
		}
		vectors = e.transposed(vectors)
		if step < 0 {
			slices.Reverse(vectors)
		}
		row := e.PtrAdd(to, i, uint64(e.blocks.pitch), 0)
		for n, x := range vectors {
			e.Store(e.Offset(row, int64(n*e.blocks.pitch)), x, size)
		}
	})
}

func (w *writer) joined(parts []ir.Value) ir.Value {
	if len(parts) == 1 {
		return parts[0]
	}
	return w.Concat(w.joined(parts[:len(parts)/2]), w.joined(parts[len(parts)/2:]))
}

// transposed transposes each square that n vectors have in the same n lanes. Interleaving the first half of them with
// the second rotates the bits of an element's number by one, so log n rounds exchange its row and its column.
func (w *writer) transposed(vectors []ir.Value) []ir.Value {
	n, lanes := len(vectors), w.Type(vectors[0]).Lanes()
	for range ir.Log2(n) {
		mixed := make([]ir.Value, n)
		for i := range mixed {
			mixed[i] = w.ShuffleBy(vectors[i/2], vectors[i/2+n/2], lanes, func(lane int) int {
				return lane%2*lanes + lane/n*n + i%2*(n/2) + lane%n/2
			})
		}
		vectors = mixed
	}
	return vectors
}
