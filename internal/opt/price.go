package opt

import (
	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir/analysis"
)

const (
	// maxPricedBulk bounds the instructions of a loop that is compiled to learn its price.
	maxPricedBulk = 128
	// worthwhile is the share of its price that a loop must fall below for a change to be made. Less is within the
	// error of the prices.
	worthwhile = 0.95
)

// bulkIn returns the instructions of a loop, counted as bulkOf does.
func (o *Optimizer) bulkIn(loop *analysis.Loop) (bulk int) {
	for _, b := range loop.Blocks {
		for _, v := range o.Blocks[b].Insts {
			bulk += bulkOf(o.Type(v))
		}
	}
	return bulk
}

// copyForPricing puts a plain loop in the pricer's scratch function.
func (o *Optimizer) copyForPricing(loop *analysis.Loop) {
	o.pricer.Start(o.Func)
	o.pricer.CopyLoop(loop, region.AssumedTrips)
	o.pricer.Finish()
}

// priceOfIteration compiles that copy, and returns what one iteration of it takes.
func (o *Optimizer) priceOfIteration() (estimate.Cost, bool) {
	price, ok := o.pricer.Price(o.target, nil)
	if !ok {
		return estimate.Cost{}, false
	}
	return price.Loops[0].Own, true
}
