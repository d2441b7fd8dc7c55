package slp

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// survey is what is known of a block, until an edit changes it.
type survey struct {
	current  bool
	start    int      // where the first ordinary instruction stands
	accesses []access // in order
}

// spot is where a value stands in its block.
type spot struct {
	index  int32 // among the instructions
	access int32 // among the accesses, if it is one
	height int32 // the length of the longest chain of the block's instructions that ends in it
}

// access is an instruction that reads or writes memory.
type access struct {
	origin        origin
	offset, size  int64
	value         ir.Value
	index, number int // among the block's instructions, and among its accesses
	isStore       bool
	// A wall is anything but a plain load or store, such as a call. No access moves past one. Those between two walls
	// are a stretch: if one of them runs, all do.
	isWall  bool
	stretch int
}

// point is the place before a block's instruction number index.
type point struct {
	block ir.Block
	index int
}

func (z *Vectorizer) forgetSurveys() {
	if missing := len(z.Blocks) - len(z.surveys); missing > 0 {
		z.surveys = append(z.surveys, make([]survey, missing)...)
	}
	for b := range z.Blocks {
		z.surveys[b].current = false
	}
}

// surveyOf returns the current survey of a block.
func (z *Vectorizer) surveyOf(b ir.Block) *survey {
	s := &z.surveys[b]
	if s.current {
		return s
	}
	if missing := len(z.Insts) - len(z.spots); missing > 0 {
		z.spots = append(z.spots, make([]spot, missing)...)
	}
	*s = survey{current: true, accesses: s.accesses[:0]}
	stretch := 0
	for i, v := range z.Blocks[b].Insts {
		z.spots[v] = spot{index: int32(i), access: int32(len(s.accesses)), height: z.heightOf(v)}
		in := z.At(v)
		if in.Op == ir.Phi || in.Op == ir.LandingPad {
			s.start = i + 1
		}
		if !in.Reads() && !in.Writes() {
			continue
		}
		a := access{value: v, index: i, number: len(s.accesses), isStore: in.Op == ir.Store, stretch: stretch}
		if isPlainAccess(in) {
			a.origin, a.offset = splitAddress(z.Func, z.Arg(v, 0))
			a.size = analysis.StoreSize(z.Func, z.DataType(v))
		} else {
			a.isWall = true
			stretch++
		}
		s.accesses = append(s.accesses, a)
	}
	return s
}

// heightOf needs the spots of what stands before v in its block. A load's address does not count.
func (z *Vectorizer) heightOf(v ir.Value) (height int32) {
	in := z.At(v)
	if in.Op == ir.Phi || in.Op == ir.Load {
		return 0
	}
	for _, arg := range z.ResolveArgs(v) {
		if z.At(arg).Block == in.Block {
			height = max(height, z.spots[arg].height)
		}
	}
	return height + 1
}

func isPlainAccess(in *ir.Inst) bool {
	return (in.Op == ir.Load || in.Op == ir.Store) && in.Flags&(ir.Volatile|ir.NonTemporal) == 0
}

// spotOf returns where an instruction stands.
func (z *Vectorizer) spotOf(v ir.Value) spot {
	z.surveyOf(z.At(v).Block)
	return z.spots[v]
}

// accessOf returns the access that a plain load or store is.
func (z *Vectorizer) accessOf(v ir.Value) *access {
	s := z.surveyOf(z.At(v).Block)
	return &s.accesses[z.spots[v].access]
}

func (z *Vectorizer) startOf(b ir.Block) point { return point{b, z.surveyOf(b).start} }

func (z *Vectorizer) endOf(b ir.Block) point { return point{b, len(z.Blocks[b].Insts) - 1} }

// before returns the point before an instruction.
func (z *Vectorizer) before(v ir.Value) point { return point{z.At(v).Block, int(z.spotOf(v).index)} }

// past returns the first point from p on at which a value is defined. Its definition must be in p's block, or
// dominate that.
func (z *Vectorizer) past(p point, v ir.Value) point {
	if z.At(v).Block == p.block {
		p.index = max(p.index, int(z.spotOf(v).index)+1)
	}
	return p
}

// atLeast is past for another point.
func (p point) atLeast(q point) point {
	if q.block == p.block {
		p.index = max(p.index, q.index)
	}
	return p
}

// useCount returns how many operands v is.
func (z *Vectorizer) useCount(v ir.Value) int32 {
	if len(z.uses) == 0 {
		z.uses = z.CountUses(z.uses)
	}
	if missing := len(z.Insts) - len(z.uses); missing > 0 {
		z.uses = append(z.uses, make([]int32, missing)...)
	}
	return z.uses[v]
}

// operand returns operand i of v, which an earlier edit may have replaced.
func (z *Vectorizer) operand(v ir.Value, i int) ir.Value { return z.Resolve(z.Arg(v, i)) }

// column returns operand i of each value.
func (z *Vectorizer) column(values []ir.Value, i int) []ir.Value {
	operands := make([]ir.Value, len(values))
	for lane, v := range values {
		operands[lane] = z.operand(v, i)
	}
	return operands
}

// distinct returns the values without their repetitions.
func distinct(values []ir.Value) []ir.Value {
	unique := make([]ir.Value, 0, len(values))
	for _, v := range values {
		if !slices.Contains(unique, v) {
			unique = append(unique, v)
		}
	}
	return unique
}

// isElement reports whether a vector of t lies in memory as an array of t does.
func isElement(t ir.Type) bool {
	if t.IsVector() || t.IsAggregate() || t.IsPtr() && t.AddrSpace() != 0 {
		return false
	}
	return t.Bits() >= 8 && t.Bits() <= 64 && ir.IsPow2(t.Bits())
}

// isComputable reports whether arithmetic on t may be done in lanes. Addresses stay where alias analysis sees them.
func isComputable(t ir.Type) bool { return t == ir.I1 || isElement(t) && !t.IsPtr() }
