package nest

import (
	"github.com/weft/weft/internal/ir"
)

// Pauses makes a function that is one nest return now and then, to be called again. Such a function has no plain
// nest: it does all of the work or, if a check fails, none.
type Pauses interface {
	// Position returns the address of PositionWords words, which are zero before the first call and kept between calls.
	Position(b *ir.Builder) ir.Value
	// Pause ends a block by returning with work left, and Decline by returning with none begun.
	Pause(b *ir.Builder)
	Decline(b *ir.Builder)
}

// level is a loop of the sweep that can be resumed.
type level int

const (
	bands level = iota
	blocksOfLoop
	strips

	// PositionWords is the size of what a nest keeps while it pauses.
	PositionWords = int(iota)
)

// pauseCycles is the priced work between pauses, and the most in one strip. Prices leave out the misses of the caches,
// which may take several times as long.
const pauseCycles = 300_000

// progress is what a sweep needs to pause.
type progress struct {
	position [PositionWords]ir.Value // by level: where its loop is, if there is one
	saved    ir.Value                // the address of the same, from the call before
	fuel     ir.Value                // the address of the cycles that remain
}

func (e *emitter) startProgress() {
	if e.tiler.opts.Pauses != nil {
		e.saved, e.fuel = e.tiler.opts.Pauses.Position(&e.Builder), e.frameSlot(8)
		e.Store(e.fuel, e.Int(ir.I64, pauseCycles), 8)
	}
}

// resumeAt returns where a loop of the sweep starts: the first time where it paused, and after that at 0.
func (e *emitter) resumeAt(l level) ir.Value {
	if e.saved == ir.None || l == blocksOfLoop && !e.blocksGoOutside() {
		return e.number(0)
	}
	address := e.Offset(e.saved, int64(int(l)*e.index.Bytes()))
	start := e.Load(e.index, address, e.index.Bytes())
	e.Store(address, e.number(0), e.index.Bytes())
	return start
}

// mayPause pauses before a strip if the fuel is spent. Scratch memory holds nothing of value at that point.
func (e *emitter) mayPause() {
	if e.saved == ir.None {
		return
	}
	fuel, pause, onward := e.Load(ir.I64, e.fuel, 8), e.newBlock(), e.newBlock()
	e.Branch(e.CmpInt(ir.SGT, fuel, 0), ir.Certain-1, onward, pause)
	e.Block = pause
	e.within(func() {
		for l, at := range e.position {
			if at != ir.None {
				e.Store(e.Offset(e.saved, int64(l*e.index.Bytes())), at, e.index.Bytes())
			}
		}
		e.tiler.opts.Pauses.Pause(&e.Builder)
	})
	e.Block = onward
	rows := e.Apply(ir.SMax, e.Apply(ir.Sub, e.lastRow, e.firstRow), e.number(0))
	e.Store(e.fuel, e.Apply(ir.Sub, fuel, e.cyclesOfStrip(rows)), 8)
}

// cyclesOfStrip returns about what a strip of some rows takes at most, with the blocks that run between two pauses.
func (e *emitter) cyclesOfStrip(rows ir.Value) ir.Value {
	const overhead = 40 // of a strip
	steps := e.iterations
	if !e.blocksGoOutside() {
		steps = e.Zero(ir.I64)
		for _, l := range e.loops {
			steps = e.Apply(ir.Add, steps, e.runsOf(l))
		}
	}
	tiles := e.ApplyInt(ir.UDiv, e.plus(rows, e.shape.rows-1), int64(e.shape.rows))
	perStep := e.plus(e.ApplyInt(ir.Mul, tiles, int64(e.stepCycles())), int(e.packCycles)+1)
	return e.plus(e.Apply(ir.Mul, steps, perStep), overhead)
}
