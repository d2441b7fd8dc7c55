package regalloc

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

type liveness struct {
	uses    []use
	liveIns []liveIn
	globals []mach.VReg // the values that are used outside their blocks
	found   []liveBlock
}

// use is a use of a value outside the block that defines it.
type use struct {
	pos   position
	block ir.Block
	upTo  float64 // the frequency of this use and of the earlier ones
}

// liveIn is a value that is live into a block, and its first use there.
type liveIn struct {
	value mach.VReg
	next  position
}

type liveBlock struct {
	value mach.VReg
	block ir.Block
}

// Tracing follows so many edges for each position, and after that only so many for each use of a value.
// That keeps it linear where thousands of values are live through thousands of blocks.
const (
	traceBudget    = 24
	minTraceBudget = 1 << 18
	traceAllowance = 16
)

// findLiveIns traces each value back from its uses to its definition.
func (a *Allocator) findLiveIns() {
	a.sortUses()
	a.found = a.found[:0]
	budget := max(traceBudget*int(a.length), minTraceBudget)
	for _, r := range a.globals {
		v, from := &a.values[r], len(a.found)
		limit := max(budget, traceAllowance*int(v.useCount))
		if v.ending {
			limit = int(liveOut) // there is no place to store it once for all successors
		}
		steps := a.trace(r, limit)
		if budget -= steps; steps > limit {
			a.found, v.pinned, v.last = a.found[:from], true, a.length
		}
	}
	for _, live := range a.found {
		a.blocks[live.block].liveIn.to++
	}
	total := int32(0)
	for _, b := range a.order {
		s := &a.blocks[b].liveIn
		*s, total = span{total, total}, total+s.to
	}
	a.liveIns = slices.Grow(a.liveIns[:0], int(total))[:total]
	for _, live := range a.found {
		s := &a.blocks[live.block].liveIn
		a.liveIns[s.to].value = live.value
		s.to++
	}
}

// sortUses groups the crossings by value.
func (a *Allocator) sortUses() {
	a.uses = slices.Grow(a.uses[:0], len(a.crossings))[:len(a.crossings)]
	a.globals = a.globals[:0]
	mark, total := a.newMark(), int32(0)
	for _, c := range a.crossings {
		v, upTo := &a.values[c.value], float64(a.blocks[c.block].frequency)
		if v.mark != mark {
			v.mark, v.firstUse, v.scratch = mark, total, total
			total += v.useCount
			a.globals = append(a.globals, c.value)
		} else {
			upTo += a.uses[v.scratch-1].upTo
		}
		a.uses[v.scratch] = use{c.pos, c.block, upTo}
		v.scratch++
	}
}

// trace appends to found the blocks that r is live into, and marks with a.stamp those and the ones that it is
// live out of. It returns how many edges it followed, and gives up beyond limit.
func (a *Allocator) trace(r mach.VReg, limit int) (steps int) {
	v, mark, next := &a.values[r], a.newMark(), len(a.found)
	a.blocks[v.block].mark = mark
	for _, u := range a.usesOf(v) {
		if info := &a.blocks[u.block]; info.mark != mark {
			info.mark = mark
			a.found = append(a.found, liveBlock{r, u.block})
		}
	}
	for ; next < len(a.found) && steps <= limit; next++ {
		preds := a.f.Blocks[a.found[next].block].Preds
		steps += len(preds)
		for _, e := range preds {
			info := &a.blocks[e.Block]
			info.outMark, v.last = mark, max(v.last, info.end)
			if info.mark != mark && info.start != 0 {
				info.mark = mark
				a.found = append(a.found, liveBlock{r, e.Block})
			}
		}
	}
	return steps
}

func (a *Allocator) usesOf(v *value) []use { return a.uses[v.firstUse:][:v.useCount] }

func (a *Allocator) liveInto(b ir.Block) []liveIn {
	s := a.blocks[b].liveIn
	return a.liveIns[s.from:s.to]
}

// usesBefore returns how many of the uses lie before pos.
func usesBefore(uses []use, pos position) int {
	low, high := 0, len(uses)
	for low < high {
		if middle := (low + high) / 2; uses[middle].pos < pos {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// weightAround returns the frequency of v's uses outside its block, from one position to another and after that.
func (a *Allocator) weightAround(v *value, from, to position) (within, later float32) {
	uses := a.usesOf(v)
	sum := func(n int) float64 {
		if n == 0 {
			return 0
		}
		return uses[n-1].upTo
	}
	middle := sum(usesBefore(uses, to+1))
	return float32(middle - sum(usesBefore(uses, from))), float32(sum(len(uses)) - middle)
}
