package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// Bounds on the loops that UnrollLanes takes: the instructions of all their iterations, and the iterations of one over
// a column.
const (
	maxLanesSize = 480
	maxColumn    = 8
)

// UnrollLanes is UnrollFully for the loops that are better vectorized as straight code. One that indexes a small local
// array lets that be kept in values, and one down a column of a small matrix meets its neighbours in the next columns.
//
//	for r := range 4 {
//		for c := range 4 { out[4*c+r] = x[4*r+c] }     =>     out[0:16] = shuffle(x[0:16])
//	}
func (o *Optimizer) UnrollLanes(most uint64) bool {
	hasAliases := false
	isInLocalArray := func(v ir.Value) bool {
		at := analysis.Locate(o.Func, v)
		if slot := o.At(at.Object); slot.Op != ir.Alloca || slot.Aux > maxTransfer || at.Index == ir.None {
			return false
		}
		if !hasAliases {
			o.aliases.Compute(o.Func)
			hasAliases = true
		}
		return !o.aliases.Escapes(at.Object)
	}
	return o.eachCountedLoop(func(loop countedLoop) {
		backedges, constant := loop.backedges.Uint()
		if !constant || backedges >= most || int(backedges+1)*o.bulkIn(loop.Loop) > maxLanesSize {
			return
		}
		accesses := o.accessesIn(loop.Header)
		walksColumn := backedges < maxColumn && slices.ContainsFunc(accesses, o.stepsOverRow)
		if walksColumn || slices.ContainsFunc(accesses, isInLocalArray) {
			o.peelAll(loop.Loop, int(backedges))
		}
	})
}

// accessesIn returns the loads and stores of a block.
func (o *Optimizer) accessesIn(b ir.Block) []ir.Value {
	isOther := func(v ir.Value) bool { return !o.Op(v).IsOneOf(ir.Load, ir.Store) }
	return slices.DeleteFunc(slices.Clone(o.Blocks[b].Insts), isOther)
}

// stepsOverRow reports whether each iteration moves an access on by a few elements.
func (o *Optimizer) stepsOverRow(access ir.Value) bool {
	_, step, _ := o.scev.Recurrence(o.Arg(access, 0))
	stride, constant := step.Int()
	size := analysis.StoreSize(o.Func, o.DataType(access))
	return constant && abs(stride) > size && abs(stride) <= maxColumn*size
}
