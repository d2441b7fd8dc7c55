package opt

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// maxRecordsSize bounds the instructions of a loop that UnrollRecords makes.
const maxRecordsSize = 560

// UnrollRecords unrolls each loop that stores whole records, until they fill a vector register. The vectorizer of
// straight-line code can then compute several records at once, in the order that they have in memory.
//
//	for i := range n {             for i := 0; i+2 <= n; i += 2 {
//		p[i].x *= a          =>        p[i].x *= a; p[i].y *= b; p[i+1].x *= a; p[i+1].y *= b
//		p[i].y *= b                }
//	}                              the old loop, for the rest
func (o *Optimizer) UnrollRecords() (versions []Version) {
	hasAliases := false
	o.analyze()
	for i := range o.loops.All {
		loop := &o.loops.All[i]
		if len(loop.Blocks) != 1 || !o.isPlainLoop(loop) || !o.storesFields(loop.Header) {
			continue
		}
		if !hasAliases {
			o.aliases.Compute(o.Func)
			hasAliases = true
		}
		o.enterLoop(loop)
		o.scev.Enter(o.Func, &o.loops, loop)
		copies := min(o.recordsPerRegister(loop), maxRecordsSize/len(o.Blocks[loop.Header].Insts))
		backedges, counted := o.scev.Backedges()
		if copies > 1 && counted && o.scev.MaxBackedges() >= uint64(2*copies) {
			versions = append(versions, o.unroll(countedLoop{Loop: loop, backedges: backedges}, 1<<ir.Log2(copies)))
		}
	}
	if len(versions) > 0 {
		o.Sweep()
	}
	return versions
}

// storesFields reports whether a loop of one block has several plain stores, and carries nothing but counters.
func (o *Optimizer) storesFields(b ir.Block) bool {
	if hint := o.Blocks[b].Hint; hint.Disable || hint.Width != 0 || o.Sig.Attrs&(ir.OptSize|ir.OptNone|ir.StrictFP) != 0 {
		return false
	}
	stores := 0
	for _, v := range o.Blocks[b].Insts {
		switch in := o.At(v); {
		case in.Has(ir.Volatile) || in.Type.IsVector() || in.Op == ir.Store && o.DataType(v).IsVector():
			return false
		case in.Op == ir.Store:
			stores++
		case in.Op == ir.Phi:
			isFromBefore := o.Op(o.Incoming(v, b)) == ir.Phi
			if !isFromBefore && o.constantStep(v, o.Incoming(v, b)) == 0 {
				return false
			}
		case !in.IsPure() && in.Op != ir.Load && in.Op != ir.CondBr:
			return false
		}
	}
	return stores > 1
}

// recordsPerRegister returns how many iterations fill a register with their stores. It returns 0 unless each array that
// the loop stores to is stored without gaps, and is known to be apart from the others.
func (o *Optimizer) recordsPerRegister(loop *analysis.Loop) int {
	accesses := o.accessesIn(loop.Header)
	if len(accesses) > maxHoistAccesses {
		return 0
	}
	records := maxCopies
	for _, store := range accesses {
		if o.Op(store) != ir.Store {
			continue
		}
		written, stored, record := analysis.Locate(o.Func, store), int64(0), int64(0)
		written.Tag = 0
		for _, other := range accesses {
			at := analysis.Locate(o.Func, other)
			gap, stride, inStep := o.gapBetween(store, other)
			switch {
			case inStep && abs(gap) < abs(stride):
				record = abs(stride)
				if o.Op(other) == ir.Store {
					stored += at.Size
				}
			case !o.aliases.Distinct(&written, &at):
				return 0
			}
		}
		if record == 0 || stored != record {
			return 0
		}
		records = min(records, o.target.Info().VectorBits/8/int(record&-record))
	}
	return records
}
