package slp

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Seed is a kind of place at which a graph starts.
type Seed uint8

// The kinds of seed.
const (
	Stores    Seed = iota // adjacent ones
	Phis                  // of a loop, which stay in one register
	Built                 // the lanes of a vector that is built one by one
	Reduction             // terms that may be combined in any order
	Terms                 // of a floating-point sum or product, which keeps its order
	Loads                 // adjacent ones, on a GPU
)

// seed is some scalars that could be the lanes of a vector.
type seed struct {
	kind  Seed
	lanes []ir.Value // the stores themselves, for Stores
	align int        // that its access is known to have, if that is more than its lanes tell
	// A Built or a Reduction replaces its result, and leaves no use of the links that lead to that.
	result ir.Value
	links  []ir.Value
	others []ir.Value // the terms of a Reduction that are in no lane
}

// isSpent reports whether an edit has taken away a part of a seed.
func (z *Vectorizer) isSpent(s *seed) bool {
	isGone := func(v ir.Value) bool {
		in := z.At(v)
		return in.Op == ir.Copy || in.Op == ir.Nop || in.Block == ir.NoBlock
	}
	if s.result != ir.None {
		return isGone(s.result) || slices.ContainsFunc(s.links, isGone)
	}
	return slices.ContainsFunc(s.lanes, isGone)
}

// blockOf returns the block that a seed is in.
func (z *Vectorizer) blockOf(s *seed) ir.Block {
	if s.result != ir.None {
		return z.At(s.result).Block
	}
	return z.At(s.lanes[0]).Block
}

// positionOf returns where a seed is in the source.
func (z *Vectorizer) positionOf(s *seed) ir.Pos {
	switch {
	case s.result != ir.None:
		return z.At(s.result).Pos
	case s.kind == Phis:
		return z.At(z.nextOf(s.lanes[0])).Pos
	}
	return z.At(s.lanes[0]).Pos
}

// registerLanes returns how many values of a type the widest vector register holds.
func (z *Vectorizer) registerLanes(t ir.Type) int {
	return min(maxLanes, max(2, z.target.Info().VectorBits/t.Bits()))
}

// storesComputed reports whether a store's own block computes its value.
func (z *Vectorizer) storesComputed(store ir.Value) bool {
	value := z.At(z.operand(store, 1))
	isArithmetic := value.Op.IsLanewise() && value.Op != ir.PtrAdd || value.Op == ir.Phi
	return isArithmetic && value.Block == z.At(store).Block || value.Op == ir.ExtractLane
}

// fewestCopied returns how many adjacent stores of a block are worth a look if they only copy or fill.
func (z *Vectorizer) fewestCopied(b ir.Block) int {
	if loop := z.loops.Of(b); z.opts.Force || loop != nil && len(loop.Blocks) == 1 {
		return 2
	}
	return fewLanes
}

// storeSeeds cuts each run of adjacent stores into registers.
func (z *Vectorizer) storeSeeds(b ir.Block) (seeds []*seed) {
	for _, run := range z.runs(b, ir.Store) {
		for lanes := range slices.Chunk(valuesOf(run), z.registerLanes(z.DataType(run[0].value))) {
			if len(lanes) >= z.fewestCopied(b) || len(lanes) > 1 && slices.ContainsFunc(lanes, z.storesComputed) {
				seeds = append(seeds, &seed{kind: Stores, lanes: lanes})
			}
		}
	}
	return seeds
}

// parts returns the smaller seeds to try where a whole one has failed.
func (z *Vectorizer) parts(s *seed) (parts []*seed) {
	if z.isSpent(s) || z.fuel <= 0 {
		return nil
	}
	if s.kind == Phis {
		if groups := z.groupsOfPhis(s.lanes); len(groups) != 1 || len(groups[0].lanes) < len(s.lanes) {
			return groups
		}
	}
	half := ir.CeilPow2(len(s.lanes)) / 2
	for _, lanes := range [...][]ir.Value{s.lanes[:half], s.lanes[half:]} {
		if len(lanes) > 1 {
			parts = append(parts, &seed{kind: s.kind, lanes: lanes})
		}
	}
	return parts
}

// builtSeeds finds the vectors of a block that are put together from scalars.
func (z *Vectorizer) builtSeeds(b ir.Block) (seeds []*seed) {
	var taken []ir.Value
	for _, v := range slices.Backward(z.Blocks[b].Insts) {
		in := z.At(v)
		if in.Op != ir.InsertLane && in.Op != ir.Concat || slices.Contains(taken, v) {
			continue
		}
		if in.Type.IsScalable() || in.Type.Lanes() < 2 || in.Type.Lanes() > maxLanes || !isComputable(in.Type.Elem()) {
			continue
		}
		s := &seed{kind: Built, result: v, lanes: make([]ir.Value, in.Type.Lanes())}
		isWhole := z.findLanes(s, v, s.lanes)
		if isWhole {
			seeds, taken = append(seeds, s), s.links
		}
	}
	return seeds
}

// findLanes fills in those lanes of a vector that are still None, and reports whether it knows them all.
func (z *Vectorizer) findLanes(s *seed, v ir.Value, lanes []ir.Value) bool {
	if !slices.Contains(lanes, ir.None) {
		return true
	}
	if z.Op(v).IsConst() {
		for i := range lanes {
			if lanes[i] == ir.None {
				lanes[i] = z.ConstLane(v, i)
			}
		}
		return !slices.Contains(lanes, ir.None)
	}
	if v != s.result {
		if z.At(v).Block != z.blockOf(s) || z.useCount(v) != 1 || len(s.links) > 2*maxLanes {
			return false
		}
		s.links = append(s.links, v)
	}
	switch z.Op(v) {
	case ir.Concat:
		half := len(lanes) / 2
		knowsLow := z.findLanes(s, z.operand(v, 0), lanes[:half])
		return knowsLow && z.findLanes(s, z.operand(v, 1), lanes[half:])
	case ir.InsertLane:
		i, constant := z.Uint(z.operand(v, 2))
		if !constant || i >= uint64(len(lanes)) || lanes[i] != ir.None {
			return false
		}
		lanes[i] = z.operand(v, 1)
		return z.findLanes(s, z.operand(v, 0), lanes)
	}
	return false
}

// likeness is equal for values that are probably computed alike. None of those depends on another.
type likeness struct {
	op     ir.Op
	block  ir.Block
	height int32
}

func (z *Vectorizer) likenessOf(v ir.Value) likeness {
	in := z.At(v)
	if in.Block == ir.NoBlock {
		return likeness{block: ir.NoBlock}
	}
	op := in.Op
	if op == ir.Sub || op == ir.FSub {
		op = opposites[op]
	}
	return likeness{op, in.Block, z.spotOf(v).height}
}

// groupBy returns the lists of values that have one key, in the order of their first members.
func groupBy[K comparable](values []ir.Value, key func(ir.Value) K) (groups [][]ir.Value) {
	numbers := map[K]int{}
	for _, v := range values {
		k := key(v)
		if _, known := numbers[k]; !known {
			numbers[k], groups = len(groups), append(groups, nil)
		}
		groups[numbers[k]] = append(groups[numbers[k]], v)
	}
	return groups
}

// orderByLoads sorts the lanes of a seed whose order is free, so that the first loads of its graph need no shuffle.
func (z *Vectorizer) orderByLoads(s *seed) {
	for _, n := range z.plan(s).nodes {
		isOther := func(v ir.Value) bool { return z.Op(v) != ir.Load || !isPlainAccess(z.At(v)) }
		if n.kind != assembled || len(n.lanes) != len(s.lanes) || slices.ContainsFunc(n.lanes, isOther) {
			continue
		}
		loads := map[ir.Value]*access{}
		for i, v := range s.lanes {
			loads[v] = z.accessOf(n.lanes[i])
		}
		compare := func(a, b ir.Value) int { return z.compareAddresses(loads[a], loads[b]) }
		sorted := slices.SortedStableFunc(slices.Values(s.lanes), compare)
		places := slices.CompactFunc(slices.Clone(sorted), func(a, b ir.Value) bool { return compare(a, b) == 0 })
		if len(places) == len(sorted) {
			z.graph.isFresh = slices.Equal(s.lanes, sorted)
			s.lanes = sorted
			return
		}
	}
}
