package opt

import (
	"slices"

	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// UnfuseCarriedSums takes apart the multiply-adds of a sum that runs round a loop, where the price says that is faster.
//
//	s = fmuladd(x[i], y[i], s)     =>     s = s + x[i]*y[i]
//
// Each iteration waits for the sum of the one before. Fused, it waits for the multiplication too, and on many
// processors that takes twice as long. IR that allows fusing allows either result.
func (o *Optimizer) UnfuseCarriedSums() {
	if o.Sig.Attrs&(ir.OptSize|ir.OptNone) != 0 || o.target.Info().BranchesDiverge { // other threads fill a GPU's waits
		return
	}
	o.analyze()
	for i := range o.loops.All {
		loop := &o.loops.All[i]
		if !o.isPlainLoop(loop) || o.isInVectorLoop(loop) {
			continue
		}
		sums := o.fusedSumsOf(loop)
		if len(sums) > 0 && o.gainsByUnfusing(loop, sums) {
			for _, v := range sums {
				unfuse(o.Func, v)
			}
		}
	}
}

// isInVectorLoop reports whether a loop is inside one whose other iterations run in vectors. It must round as they do.
func (o *Optimizer) isInVectorLoop(loop *analysis.Loop) bool {
	around := loop.Parent
	return around != nil && around.Latch != ir.NoBlock && o.Blocks[around.Latch].Hint.IsVectorized
}

// fusedSumsOf returns the additions in a loop that may be fused with a product, and whose other term is carried.
func (o *Optimizer) fusedSumsOf(loop *analysis.Loop) (sums []ir.Value) {
	var carried map[ir.Value]bool // the values that depend on a floating-point phi of the header
	for _, phi := range o.Phis(loop.Header) {
		if o.Type(phi).IsFloat() {
			if carried == nil {
				carried = map[ir.Value]bool{}
			}
			carried[phi] = true
		}
	}
	if carried == nil || o.bulkIn(loop) > maxPricedBulk {
		return nil
	}
	isFreeProduct := func(v ir.Value) bool { return o.Op(v) == ir.FMul && o.At(v).Has(ir.Contract) && !carried[v] }
	for _, b := range loop.Blocks {
		for _, v := range o.Blocks[b].Insts {
			in, args := o.At(v), o.Args(v)
			if !in.Op.IsOneOf(ir.Phi, ir.Select) && !in.Op.IsFloatArithmetic() {
				continue
			}
			for _, arg := range args {
				carried[v] = carried[v] || carried[arg]
			}
			switch {
			case !carried[v]:
			case in.Op == ir.FMulAdd && !carried[args[0]] && !carried[args[1]]:
				sums = append(sums, v)
			case in.Op.IsOneOf(ir.FAdd, ir.FSub) && in.Has(ir.Contract):
				if isFreeProduct(args[0]) || isFreeProduct(args[1]) {
					sums = append(sums, v)
				}
			}
		}
	}
	return sums
}

// gainsByUnfusing prices a loop both ways.
func (o *Optimizer) gainsByUnfusing(loop *analysis.Loop, sums []ir.Value) bool {
	o.copyForPricing(loop)
	fused, ok := o.priceOfIteration()
	if !ok || fused.Bound != estimate.ByLatency {
		return false
	}
	o.copyForPricing(loop)
	for _, v := range sums {
		unfuse(o.pricer.Func, o.pricer.Value(v))
	}
	apart, ok := o.priceOfIteration()
	return ok && apart.Cycles < worthwhile*fused.Cycles
}

// unfuse keeps a sum from being fused with a product.
func unfuse(f *ir.Func, v ir.Value) {
	in := *f.At(v)
	flags := in.Flags &^ ir.Contract
	if in.Op == ir.FMulAdd {
		x, y, addend := f.Args3(v)
		product := f.New(ir.Inst{Op: ir.FMul, Type: in.Type, Flags: flags, Pos: in.Pos}, x, y)
		f.Insert(in.Block, slices.Index(f.Blocks[in.Block].Insts, v), product)
		f.Redefine(v, ir.FAdd, addend, product)
	}
	f.At(v).Flags = flags
}
