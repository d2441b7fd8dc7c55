package slp

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// Lanes of state that a loop carries stay in one register.
//
//	for i := 0; i < n; i += 2 {         for i := 0; i < n; i += 2 {
//		a = a*3 + x[i]           =>         ab = ab*3 + x[i:i+2]
//		b = b*3 + x[i+1]                }
//	}

// phiSeeds returns the groups of like phis, if b heads a small innermost loop. Those of a loop around it follow from
// the vector that the inner one starts with.
func (z *Vectorizer) phiSeeds(b ir.Block) (seeds []*seed) {
	loop := z.loops.Of(b)
	if loop == nil || loop.Header != b || !z.canPriceWhole(loop) {
		return nil
	}
	var state []ir.Value
	for _, phi := range z.Phis(b) {
		if isComputable(z.Type(phi)) && z.Type(phi) != ir.I1 && z.isState(loop, phi) {
			state = append(state, phi)
		}
	}
	if len(state) < 2 {
		return nil
	}
	for _, phis := range groupBy(state, z.Type) {
		if len(phis) < 2 {
			continue
		}
		groups := z.groupsOfPhis(phis)
		// A lane or two may lack an operation, as that whose factor is 1 does.
		isNearlyAll := len(groups) == 1 && len(groups[0].lanes) < len(phis) && 2*len(groups[0].lanes) > len(phis)
		if isNearlyAll && len(phis) <= maxLanes && ir.IsPow2(len(phis)) {
			groups[0] = z.seedOfPhis(phis)
		}
		seeds = append(seeds, groups...)
	}
	return seeds
}

// nextOf returns the value that a phi of a loop's header has in the next iteration.
func (z *Vectorizer) nextOf(phi ir.Value) ir.Value {
	return z.Resolve(z.Incoming(phi, z.loops.Of(z.At(phi).Block).Latch))
}

// isState reports whether the loop computes the next value of a phi, and does more for that than count.
func (z *Vectorizer) isState(loop *analysis.Loop, phi ir.Value) bool {
	next := z.nextOf(phi)
	if !loop.Defines(z.Func, next) || z.Op(next) == ir.Phi && z.At(next).Block == loop.Header {
		return false
	}
	counts := z.Op(next) == ir.Add && z.operand(next, 0) == phi && !loop.Defines(z.Func, z.operand(next, 1))
	return !counts
}

// groupsOfPhis sorts phis of one type by how their next values are computed.
func (z *Vectorizer) groupsOfPhis(phis []ir.Value) (seeds []*seed) {
	for _, group := range groupBy(phis, func(phi ir.Value) likeness { return z.likenessOf(z.nextOf(phi)) }) {
		for lanes := range slices.Chunk(group, maxLanes) {
			if len(lanes) > 1 {
				seeds = append(seeds, z.seedOfPhis(lanes))
			}
		}
	}
	return seeds
}

func (z *Vectorizer) seedOfPhis(phis []ir.Value) *seed {
	inSourceOrder := func(a, b ir.Value) int {
		return cmp.Compare(z.spotOf(z.nextOf(a)).index, z.spotOf(z.nextOf(b)).index)
	}
	s := &seed{kind: Phis, lanes: slices.SortedStableFunc(slices.Values(phis), inSourceOrder)}
	z.orderByLoads(s)
	return s
}

// sinkExtracts takes the lanes that are used after a loop out of their vector there, and not in each iteration.
func (z *Vectorizer) sinkExtracts() {
	isInLoop := func(in ir.Inst) bool { return in.Op == ir.ExtractLane && z.loops.Of(in.Block) != nil }
	if !slices.ContainsFunc(z.Insts[z.first:], isInLoop) {
		return
	}
	z.Untidy = true
	var insts []ir.Value
	for _, b := range z.order {
		insts = z.Take(b, insts)
		for _, user := range insts {
			if z.Op(user) != ir.Phi {
				z.extractAgain(user, b)
			}
			z.Append(b, user)
		}
	}
	for _, b := range z.order {
		for i := range z.Blocks[b].Preds {
			z.extractOnEdge(b, i)
		}
	}
	z.Sweep()
}

// isExtractedInLoop reports whether this run has put v, a lane of a vector, in a loop that b is outside.
func (z *Vectorizer) isExtractedInLoop(v ir.Value, b ir.Block) bool {
	if v < z.first || z.Op(v) != ir.ExtractLane {
		return false
	}
	loop := z.loops.Of(z.At(v).Block)
	return loop != nil && !loop.Contains(b)
}

// extractAgain gives an instruction its own extracts, at the end of b.
func (z *Vectorizer) extractAgain(user ir.Value, b ir.Block) {
	for i := range z.Args(user) {
		if z.isExtractedInLoop(z.Arg(user, i), b) {
			z.copyOperand(user, i, b)
		}
	}
}

// extractOnEdge does the same for the phis of b, in a new block on the way from its predecessor i.
func (z *Vectorizer) extractOnEdge(b ir.Block, i int) {
	edge, middle := z.Blocks[b].Preds[i], ir.NoBlock
	for _, phi := range z.Phis(b) {
		if !z.isExtractedInLoop(z.Arg(phi, i), b) || z.Op(z.Terminator(edge.Block)).IsOneOf(ir.Invoke, ir.IndirectBr) {
			continue
		}
		if middle == ir.NoBlock {
			middle = z.SplitEdge(edge.Block, int(edge.Index))
		}
		z.copyOperand(phi, i, middle)
	}
}

func (z *Vectorizer) copyOperand(user ir.Value, i int, b ir.Block) {
	operand := z.Arg(user, i)
	own := z.New(*z.At(operand), z.Args(operand)...)
	z.Append(b, own)
	z.SetArg(user, i, own)
}
