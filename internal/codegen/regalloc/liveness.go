package regalloc

import (
	"math"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// liveness finds where values are live, by tracing each one back from its uses to its definition. In SSA form that
// takes no iteration, and costs nothing for the many values that never leave their blocks.
//
// It needs the numbering. It leaves value.last at the end of the last block that the value is live out of, and
// answers the later phases' questions: liveInto, usesOf, weightAround and appendLife.
type liveness struct {
	function
	uses    []use    // grouped by value, and then by position
	liveIns []liveIn // grouped by block
	globals []mach.VReg
	found   []liveBlock // by trace
}

// use is a use of a value outside the block that defines it.
type use struct {
	pos   position
	block ir.Block
	upTo  float64 // the frequency of this use and of the earlier ones
}

// liveIn is a value that is live into a block.
type liveIn struct {
	value mach.VReg
	next  position // its first use there, or liveOut; the surveyor sets it
}

// liveBlock says that a value is live into a block.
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
	unlimited      = math.MaxInt32
)

func (l *liveness) compute(fn *function, numbers *numbering) {
	l.function, l.found = *fn, l.found[:0]
	l.groupUses(numbers.remoteUses)
	budget := max(traceBudget*int(numbers.length), minTraceBudget)
	for _, r := range l.globals {
		v, before := &l.values[r], len(l.found)
		limit := max(budget, traceAllowance*int(v.useCount))
		if v.byTerminator {
			limit = unlimited // it cannot go untracked: there is no place to store it once for all successors
		}
		steps := l.trace(r, l.marks.fresh(), limit)
		budget -= steps
		if steps > limit {
			l.found = l.found[:before]
			v.untracked, v.last = true, numbers.length
		}
	}
	l.groupLiveIns()
}

// groupUses sorts the uses by value, and lists in globals the values that have any.
func (l *liveness) groupUses(uses []remoteUse) {
	l.uses, l.globals = withLength(l.uses, len(uses)), l.globals[:0]
	seen, total := l.marks.fresh(), int32(0)
	for _, u := range uses {
		// A value's scratch is the index for its next use.
		v, upTo := &l.values[u.value], float64(l.blocks[u.block].frequency)
		if v.mark != seen {
			v.mark, v.firstUse, v.scratch = seen, total, total
			total += v.useCount
			l.globals = append(l.globals, u.value)
		} else {
			upTo += l.uses[v.scratch-1].upTo
		}
		l.uses[v.scratch] = use{u.pos, u.block, upTo}
		v.scratch++
	}
}

// groupLiveIns sorts found by block, with a counting sort.
func (l *liveness) groupLiveIns() {
	for _, live := range l.found {
		l.blocks[live.block].liveIn.to++
	}
	total := int32(0)
	for _, b := range l.order {
		count := l.blocks[b].liveIn.to
		l.blocks[b].liveIn = span{total, total}
		total += count
	}
	l.liveIns = withLength(l.liveIns, int(total))
	for _, live := range l.found {
		s := &l.blocks[live.block].liveIn
		l.liveIns[s.to].value = live.value
		s.to++
	}
}

// trace appends to found the blocks that r is live into, and gives mark to the outMark of those that it is live
// out of. It returns how many edges it followed, and gives up beyond limit.
func (l *liveness) trace(r mach.VReg, mark int32, limit int) (steps int) {
	v, next := &l.values[r], len(l.found)
	l.blocks[v.block].inMark = mark // so the search stops at the definition
	for _, u := range l.usesOf(v) {
		if info := &l.blocks[u.block]; info.inMark != mark {
			info.inMark = mark
			l.found = append(l.found, liveBlock{r, u.block})
		}
	}
	for ; next < len(l.found) && steps <= limit; next++ {
		preds := l.f.Blocks[l.found[next].block].Preds
		steps += len(preds)
		for _, e := range preds {
			info := &l.blocks[e.Block]
			info.outMark, v.last = mark, max(v.last, info.end)
			if info.inMark != mark && info.inOrder() {
				info.inMark = mark
				l.found = append(l.found, liveBlock{r, e.Block})
			}
		}
	}
	return steps
}

// segment is the part of a value's life that lies in one block.
type segment struct {
	block    ir.Block
	from, to position
}

// appendLife appends the life of r to list, block by block.
func (l *liveness) appendLife(list []segment, r mach.VReg) []segment {
	v, mark := &l.values[r], l.marks.fresh()
	l.found = l.found[:0]
	l.trace(r, mark, unlimited)

	own := segment{block: v.block, from: v.def, to: max(v.lastInBlock, v.def+1)}
	if info := &l.blocks[v.block]; info.outMark == mark {
		own.to = info.end
	}
	list = append(list, own)
	uses := l.usesOf(v)
	for _, live := range l.found {
		info := &l.blocks[live.block]
		s := segment{block: live.block, from: info.start, to: info.end}
		if info.outMark != mark { // it dies at its last use here
			s.to = uses[usesBefore(uses, info.end+1)-1].pos
		}
		list = append(list, s)
	}
	return list
}

// usesOf returns the uses of v outside its block.
func (l *liveness) usesOf(v *value) []use { return l.uses[v.firstUse:][:v.useCount] }

// liveInto returns the values that are live at the start of b, other than its phis and the untracked ones.
func (l *liveness) liveInto(b ir.Block) []liveIn {
	s := l.blocks[b].liveIn
	return l.liveIns[s.from:s.to]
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
func (l *liveness) weightAround(v *value, from, to position) (within, later float32) {
	uses := l.usesOf(v)
	weightOfFirst := func(n int) float64 {
		if n == 0 {
			return 0
		}
		return uses[n-1].upTo
	}
	before, through := weightOfFirst(usesBefore(uses, from)), weightOfFirst(usesBefore(uses, to+1))
	return float32(through - before), float32(weightOfFirst(len(uses)) - through)
}
