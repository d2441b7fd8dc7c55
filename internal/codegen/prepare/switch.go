package prepare

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// A switch's cases are sorted and merged into ranges. Runs of ranges become one cluster where a word of bits
// or a table can decide among them, and a balanced tree of comparisons finds the cluster.
const (
	minTableRanges  = 4
	maxTableGap     = 10 // entries for each range, on average
	maxBitTestDests = 3
	maxChain        = 3 // clusters that are tried in turn, not halved
)

// caseRange is the values from low to high, as signed numbers.
type caseRange struct {
	low, high int64
	dest      ir.Block
}

type clusterKind uint8

const (
	oneRange clusterKind = iota
	bitTests
	jumpTable
)

type cluster struct {
	kind      clusterKind
	low, high int64
	ranges    []caseRange
}

type switchLowering struct {
	value     ir.Value
	otherwise ir.Block
	total     bool // the default cannot be reached
	ranges    []caseRange
	clusters  []cluster
	funnels   map[ir.Block]ir.Block
	succIndex map[ir.Block]int32
	table     []int32
}

func distance(low, high int64) uint64 { return uint64(high) - uint64(low) }

func (p *Preparer) lowerSwitch(b ir.Block) {
	sw, inst := &p.switches, p.Terminator(b)
	cases := p.Args(inst)
	sw.value, sw.total = cases[0], p.Op(p.Blocks[p.Succ(b, 0)].Insts[0]) == ir.Unreachable
	sw.ranges, sw.funnels = sw.ranges[:0], emptied(sw.funnels)
	sw.otherwise = p.funnel(b, 0)
	for i := 1; i < len(cases); i++ {
		n, _ := p.Sint(cases[i])
		sw.ranges = append(sw.ranges, caseRange{n, n, p.funnel(b, i)})
	}
	p.RemoveSuccs(b)
	p.reopen(b)
	bits := p.Type(sw.value).Bits()
	if bits > 64 {
		p.compareInTurn(cases[1:])
		return
	}
	sw.mergeRanges()
	sw.formClusters(p.target.Info(), p.mayUseTables())
	p.search(sw.clusters, math.MinInt64>>(64-bits), math.MaxInt64>>(64-bits))
}

// emptied returns an empty map. A large one is dropped, since clearing it would cost its size every time.
func emptied[V any](m map[ir.Block]V) map[ir.Block]V {
	if m == nil || len(m) > 64 {
		return map[ir.Block]V{}
	}
	clear(m)
	return m
}

// funnel returns the one block without phis through which the switch reaches its successor i.
func (p *Preparer) funnel(b ir.Block, i int) ir.Block {
	succ := p.Succ(b, i)
	funnel, ok := p.switches.funnels[succ]
	if !ok {
		funnel = p.phiFree(b, i)
		p.switches.funnels[succ] = funnel
	}
	return funnel
}

func (p *Preparer) compareInTurn(constants []ir.Value) {
	sw := &p.switches
	for i, c := range constants {
		p.leaveIf(p.Cmp(ir.EQ, sw.value, c), 0, sw.ranges[i].dest)
	}
	p.Jump(sw.otherwise)
}

// leaveIf branches to dest, and carries on in a new block.
func (p *Preparer) leaveIf(cond ir.Value, chance ir.Chance, dest ir.Block) {
	next := p.NewBlock()
	p.Branch(cond, chance, dest, next)
	p.Block = next
}

func (sw *switchLowering) mergeRanges() {
	slices.SortFunc(sw.ranges, func(a, b caseRange) int { return cmp.Compare(a.low, b.low) })
	merged := sw.ranges[:0]
	for _, r := range sw.ranges {
		switch last := len(merged) - 1; {
		case r.dest == sw.otherwise:
		case last >= 0 && merged[last].dest == r.dest && (sw.total || merged[last].high+1 == r.low):
			merged[last].high = r.high
		default:
			merged = append(merged, r)
		}
	}
	sw.ranges = merged
}

func (sw *switchLowering) formClusters(info *mach.Info, tables bool) {
	sw.clusters = sw.clusters[:0]
	for rest := sw.ranges; len(rest) > 0; {
		kind, n := oneRange, 1
		if run := bitTestRun(rest, info.PointerBits); run > 0 {
			kind, n = bitTests, run
		}
		if run := tableRun(rest); run > n && tables {
			kind, n = jumpTable, run
		}
		sw.clusters = append(sw.clusters, cluster{kind, rest[0].low, rest[n-1].high, rest[:n]})
		rest = rest[n:]
	}
}

func (p *Preparer) mayUseTables() bool {
	return !p.target.Info().NoJumpTables && p.Options["no-jump-tables"] != "true"
}

// tableRun returns how many of the first ranges are dense enough for a table, or 0. It looks past a sparse
// start, but not far, which keeps the search linear.
func tableRun(ranges []caseRange) int {
	const patience = 16
	best := 0
	for n := minTableRanges; n <= len(ranges) && n <= best+patience; n++ {
		if distance(ranges[0].low, ranges[n-1].high) < uint64(maxTableGap*n) {
			best = n
		}
	}
	return best
}

// bitTestRun returns how many of the first ranges a few bit masks decide in fewer steps than comparisons, or 0.
func bitTestRun(ranges []caseRange, wordBits int) int {
	dests := make([]ir.Block, 0, maxBitTestDests+1)
	best := 0
	for i, r := range ranges {
		if !slices.Contains(dests, r.dest) {
			dests = append(dests, r.dest)
		}
		if len(dests) > maxBitTestDests || distance(ranges[0].low, r.high) >= uint64(wordBits) {
			break
		}
		if i+1 > 2*len(dests) {
			best = i + 1
		}
	}
	return best
}

// search emits the code for a value known to lie between low and high. Its depth is logarithmic.
func (p *Preparer) search(clusters []cluster, low, high int64) {
	sw := &p.switches
	if len(clusters) > maxChain {
		half := len(clusters) / 2
		pivot, below, above := clusters[half].low, p.NewBlock(), p.NewBlock()
		p.Branch(p.CmpInt(ir.SLT, sw.value, pivot), ir.Certain/2, below, above)
		p.Block = below
		p.search(clusters[:half], low, pivot-1)
		p.Block = above
		p.search(clusters[half:], pivot, high)
		return
	}
	if len(clusters) == 0 {
		p.Jump(sw.otherwise)
	}
	for i := range clusters {
		c, miss := &clusters[i], sw.otherwise
		if i < len(clusters)-1 {
			miss = p.NewBlock()
		} else if sw.total {
			low, high = c.low, c.high
		}
		p.decide(c, low, high, p.chanceOf(clusters[i:]), miss)
		p.Block = miss
		if c.low == low {
			low = c.high + 1
		}
	}
}

// chanceOf guesses that each range is as likely as the default.
func (p *Preparer) chanceOf(left []cluster) ir.Chance {
	all := 1
	for i := range left {
		all += len(left[i].ranges)
	}
	return ir.Chance(max(1, int64(ir.Certain)*int64(len(left[0].ranges))/int64(all)))
}

// decide ends the current block with the branches for one cluster. Values outside of it go to miss.
func (p *Preparer) decide(c *cluster, low, high int64, chance ir.Chance, miss ir.Block) {
	value, certain := p.switches.value, c.low <= low && c.high >= high
	if c.kind == oneRange {
		if certain {
			p.Jump(c.ranges[0].dest)
		} else {
			p.Branch(p.inRange(c, low, high), chance, c.ranges[0].dest, miss)
		}
		return
	}
	word := ir.Int(p.target.Info().PointerBits)
	base, index := c.low, value
	isNearZero := base >= 0 && (base < 4 || c.kind == bitTests && c.high < int64(word.Bits()))
	lowerValuesAreDefault := certain || miss == p.switches.otherwise
	if isNearZero && lowerValuesAreDefault {
		base = 0 // a few more entries save the subtraction
	} else {
		index = p.ApplyInt(ir.Add, value, -base)
	}
	if !certain {
		p.leaveIf(p.Cmp(ir.UGT, index, p.Const(p.Type(value), distance(base, c.high))), chance.Not(), miss)
	}
	index = p.Resize(ir.ZExt, word, index)
	if c.kind == bitTests {
		p.testBits(c, base, index)
	} else {
		p.jumpByTable(c, base, index)
	}
}

func (p *Preparer) inRange(c *cluster, low, high int64) ir.Value {
	value := p.switches.value
	switch {
	case c.low == c.high:
		return p.CmpInt(ir.EQ, value, c.low)
	case c.low <= low:
		return p.CmpInt(ir.SLE, value, c.high)
	case c.high >= high:
		return p.CmpInt(ir.SGE, value, c.low)
	case c.low != 0:
		value = p.ApplyInt(ir.Add, value, -c.low)
	}
	return p.Cmp(ir.ULE, value, p.Const(p.Type(value), distance(c.low, c.high)))
}

func (p *Preparer) testBits(c *cluster, base int64, index ir.Value) {
	for i, first := range c.ranges {
		if slices.ContainsFunc(c.ranges[:i], func(r caseRange) bool { return r.dest == first.dest }) {
			continue
		}
		var mask uint64
		for _, r := range c.ranges[i:] {
			if r.dest == first.dest {
				mask |= ir.LowBits(int(r.high-r.low)+1) << (r.low - base)
			}
		}
		bit := p.ApplyInt(ir.And, p.Apply(ir.LShr, p.Const(p.Type(index), mask), index), 1)
		p.leaveIf(p.CmpInt(ir.NE, bit, 0), ir.Certain/2, first.dest)
	}
	p.Jump(p.switches.otherwise)
}

func (p *Preparer) jumpByTable(c *cluster, base int64, index ir.Value) {
	sw := &p.switches
	sw.table, sw.succIndex = sw.table[:0], emptied(sw.succIndex)
	fill := func(dest ir.Block, length uint64) {
		if uint64(len(sw.table)) == length {
			return
		}
		i, ok := sw.succIndex[dest]
		if !ok {
			i = int32(len(sw.succIndex))
			sw.succIndex[dest] = i
			p.AddEdge(p.Block, dest)
		}
		for uint64(len(sw.table)) < length {
			sw.table = append(sw.table, i)
		}
	}
	for _, r := range c.ranges {
		if !sw.total {
			fill(sw.otherwise, distance(base, r.low))
		}
		fill(r.dest, distance(base, r.high)+1)
	}
	p.Emit(ir.Inst{Op: ir.JumpTable, Aux: p.AddList(sw.table)}, index)
}
