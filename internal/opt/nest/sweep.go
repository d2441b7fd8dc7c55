package nest

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
)

// The sweep has these loops. The second and third trade places where sums wait in scratch memory, which then holds
// only those of one strip, and where a transposed operand is best read along its rows.
//
//	for each band of rows
//		for each block of the hot loop
//			for each strip of columns
//				fill the panel
//				for each tile of the band

// strip is the columns from start up to end, in some rows.
type strip struct {
	start, end        ir.Value
	vectors           ir.Value // how many its tiles have
	firstRow, lastRow ir.Value // the latter is the first that is not in it
}

// block is some iterations of the blocked loop.
type block struct {
	firstIteration, iterations ir.Value
	isFirst, isLast            ir.Value
	// slots is where the sums of the present tile wait, if they do so in scratch memory.
	slots ir.Value
}

// rowCount returns the size of the rows' axis, or 1.
func (p *plan) rowCount() affine.Poly {
	if p.rows == nil {
		return affine.Constant(1)
	}
	return p.rows.trips()
}

// columnCount returns the number of columns in the widest row.
func (p *plan) columnCount() affine.Poly {
	switch p.outline {
	case lowerTriangle:
		return p.columns.trips().With(p.rows.counter(), p.rowCount().PlusInt(-1))
	case upperTriangle:
		return p.columns.trips().With(p.rows.counter(), nil)
	}
	return p.columns.trips()
}

// blocksGoOutside reports whether each block runs for all strips before the next does.
func (p *plan) blocksGoOutside() bool {
	return p.blocked != nil && p.homes != nil && (p.reuse == packedReuse || len(p.packs) == 0)
}

// isWhole reports whether the columns are known to fill their vectors.
func (p *plan) isWhole() bool {
	n, isConstant := p.columnCount().Int()
	return isConstant && n%int64(p.columnsPerVector()) == 0
}

// overlaps reports whether the last vector of a tile moves back so that it ends with the strip.
func (p *plan) overlaps() bool { return !p.hasMasks && p.sums == nil && !p.isWhole() }

func (e *emitter) isShifted(column int) bool { return e.overlaps() && column == len(e.columnAt)-1 }

// widths returns the numbers of vectors that tiles have, from the most to the fewest.
func (t *tiling) widths() []int {
	const manyVectors = 6
	widths, fewest := []int{t.shape.vectors}, 1
	if t.overlaps() {
		fewest = 2
	}
	n, isConstant := t.columnCount().Int()
	if isConstant && n%int64(t.shape.vectors*t.columnsPerVector()) == 0 {
		return widths
	}
	if t.shape.vectors >= manyVectors {
		widths = append(widths, t.shape.vectors/2)
	}
	if t.shape.vectors > fewest {
		widths = append(widths, fewest)
	}
	return widths
}

func (e *emitter) sweep() {
	rows, band := e.invariant(e.rowCount()), e.number(e.blocks.rows)
	if e.blocks.sums > 0 {
		isDeep := e.CmpInt(ir.SGT, e.invariant(e.blocked.Trips), int64(e.blocks.depth))
		band = e.Select(isDeep, e.number(e.blocks.rowsInScratch), band)
	}
	e.inPieces(bands, e.rows != nil, rows, band, func(first, count ir.Value) {
		last := e.Apply(ir.Add, first, count)
		if e.blocksGoOutside() {
			e.eachBlock(func() { e.eachStrip(first, last, e.fillAndRun) })
		} else {
			e.eachStrip(first, last, func() { e.eachBlock(e.fillAndRun) })
		}
	})
}

// inPieces runs body on each piece of some size that a total comes to. If no pieces are needed, it runs it once.
func (e *emitter) inPieces(level level, isNeeded bool, total, size ir.Value, body func(first, count ir.Value)) {
	if !isNeeded || e.IsOnes(e.Cmp(ir.SLE, total, size)) {
		body(e.number(0), total)
		return
	}
	e.count(e.resumeAt(level), total, size, 0, func(first ir.Value) {
		e.position[level] = first
		body(first, e.Apply(ir.SMin, size, e.Apply(ir.Sub, total, first)))
		e.position[level] = ir.None
	})
}

func (e *emitter) eachBlock(body func()) {
	if e.blocked == nil {
		body()
		return
	}
	trips, depth := e.invariant(e.blocked.Trips), e.number(e.blocks.depth)
	if len(e.packs) == 0 { // with one strip, blocks would change nothing of the order
		isNarrow := e.CmpInt(ir.SLE, e.invariant(e.columnCount()), int64(e.shape.vectors*e.lanes))
		depth = e.Select(isNarrow, e.number(narrowDepth), depth)
	}
	e.inPieces(blocksOfLoop, true, trips, depth, func(first, count ir.Value) {
		e.firstIteration, e.iterations = first, count
		e.isFirst, e.isLast = e.CmpInt(ir.EQ, first, 0), e.Cmp(ir.EQ, e.Apply(ir.Add, first, count), trips)
		body()
	})
}

// narrowDepth is the iterations in a block where blocks gain nothing but places to pause.
const narrowDepth = 1024

// eachStrip runs body on each strip that has cells in some rows.
func (e *emitter) eachStrip(firstRow, lastRow ir.Value, body func()) {
	columns, from := e.invariant(e.columnCount()), e.resumeAt(strips)
	e.repeat(0, func(*loop) ir.Value {
		var end ir.Value
		e.start = e.carry(from, func() ir.Value { return end })
		e.position[strips] = e.start
		e.cutStrip(e.Apply(ir.Sub, columns, e.start))
		end, e.firstRow, e.lastRow = e.end, firstRow, lastRow
		// A row takes part only if the strip has a cell of it, so that what it loads for itself is there.
		switch e.outline {
		case lowerTriangle:
			firstWidth := e.invariant(e.columns.trips().With(e.rows.counter(), nil))
			e.firstRow = e.Apply(ir.SMax, firstRow, e.Apply(ir.Sub, e.plus(e.start, 1), firstWidth))
		case upperTriangle:
			e.lastRow = e.Apply(ir.SMin, lastRow, end)
		}
		hasCells := e.Bool(true)
		if e.outline != rectangle {
			hasCells = e.Cmp(ir.SLT, e.firstRow, e.lastRow)
		}
		e.mayPause()
		e.when(hasCells, body)
		return e.Cmp(ir.SLT, end, columns)
	})
}

// cutStrip takes the widest tile of whose vectors only the last can be short, out of the columns that remain.
func (e *emitter) cutStrip(remaining ir.Value) {
	widths, lanes := e.widths(), e.columnsPerVector()
	e.vectors = e.number(widths[len(widths)-1])
	for i := len(widths) - 2; i >= 0; i-- {
		e.vectors = e.Select(e.CmpInt(ir.SGT, remaining, int64((widths[i]-1)*lanes)), e.number(widths[i]), e.vectors)
	}
	width := e.Apply(ir.SMin, remaining, e.ApplyInt(ir.Mul, e.vectors, int64(lanes)))
	if e.overlaps() { // a vector may overlap only one of its own tile, so the next strip needs a whole one
		isNextTooNarrow := e.CmpInt(ir.ULT, e.plus(e.Apply(ir.Sub, remaining, width), -1), int64(lanes-1))
		width = e.Select(isNextTooNarrow, e.plus(width, -lanes), width)
	}
	e.end = e.Apply(ir.Add, e.start, width)
}

// fillAndRun writes the work on one strip and one block.
func (e *emitter) fillAndRun() {
	e.packColumns()
	e.runWidths(e.widths())
}

func (e *emitter) runWidths(widths []int) {
	run := func() {
		e.placeColumns(widths[0])
		e.packRows()
		if e.blocks.rows == e.shape.rows {
			e.slots = e.Offset(e.scratch, int64(e.blocks.panel))
			e.tile(e.firstRow, e.lastRow)
			return
		}
		e.count(e.firstRow, e.lastRow, e.number(e.shape.rows), 0, func(row ir.Value) {
			if e.blocks.sums > 0 {
				e.slots = e.stepping(e.Offset(e.scratch, int64(e.blocks.panel)), e.number(e.blocks.tileBytes))
			}
			e.tile(row, e.lastRow)
		})
	}
	if len(widths) == 1 {
		run()
		return
	}
	e.branch(e.CmpInt(ir.EQ, e.vectors, int64(widths[0])), run, func() { e.runWidths(widths[1:]) })
}

func (e *emitter) placeColumns(vectors int) {
	e.rowAt, e.columnAt = []ir.Value{e.firstRow}, make([]ir.Value, vectors)
	for v := range e.columnAt {
		e.columnAt[v] = e.plus(e.start, v*e.columnsPerVector())
	}
	if e.overlaps() {
		e.columnAt[vectors-1] = e.plus(e.end, -e.lanes)
	}
}
