package aarch64

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/neon"
)

// This file has a vector instruction do the work of those that make its sources.

// isFoldable reports whether v is an operation on vectors that its only user may do, and that some user can.
func (s selector) isFoldable(v ir.Value) bool {
	in := s.At(v)
	if !s.Folds(v, in.Op) || !in.Type.IsVector() || in.HasEffect() {
		return false
	}
	if in.Op == ir.Machine {
		return neon.OpOf(s.Func, v) != neon.View
	}
	return in.Op.IsCast() && in.Op != ir.Bitcast || in.Op.IsOneOf(ir.Add, ir.Sub, ir.Mul, ir.SAbsDiff, ir.UAbsDiff)
}

// improved returns the instruction for v that does the most work of its operands too.
func (s selector) improved(v ir.Value) operation {
	return s.onUpperHalves(s.byElement(s.fused(s.Type(v), s.operationOf(v))))
}

// fusion is an instruction, and the mnemonic of another that makes its last source.
type fusion struct {
	outer mach.Opcode
	inner string
}

// fusions has the mnemonic that does both. It reads the other sources of the outer one, and then those of the inner.
var fusions = func() map[fusion]string {
	all := map[fusion]string{}
	for outer, byInner := range map[neon.Op]map[string]string{
		neon.Add: {
			"sabd": "saba", "uabd": "uaba", "saddlp": "sadalp", "uaddlp": "uadalp", "srshr": "srsra", "urshr": "ursra",
		},
		neon.Sub:   {"smull": "smlsl", "umull": "umlsl"},
		neon.SQAdd: {"sqdmull": "sqdmlal"},
		neon.SQSub: {"sqdmull": "sqdmlsl"},
		neon.UShll: {"sabd": "sabdl", "uabd": "uabdl"},
		neon.UAddW: {"sabd": "sabal", "uabd": "uabal"},
		neon.Shrn:  {"add": "addhn", "sub": "subhn"},
	} {
		for inner, both := range byInner {
			all[fusion{neonRows[outer], inner}] = both
		}
	}
	return all
}()

// canFuse reports whether an instruction may be the outer one of a fusion, and whether its sources may trade places.
func (o operation) canFuse() (fuses, commutes bool) {
	switch o.op {
	case neonRows[neon.Add], neonRows[neon.SQAdd]:
		return true, true
	case neonRows[neon.Sub], neonRows[neon.SQSub], neonRows[neon.UAddW]:
		return true, false
	case neonRows[neon.UShll]: // it must only extend
		return o.imm == 0, false
	case neonRows[neon.Shrn]: // it must take the upper half of each lane
		return o.imm == 8*int64(o.size), false
	}
	return false, false
}

// fused joins an instruction with the one that makes a source.
//
//	t = uabd x, y
//	r = add sum, t    =>    r = uaba sum, x, y
func (s selector) fused(result ir.Type, o operation) operation {
	fuses, commutes := o.canFuse()
	for i, x := range slices.Backward(o.sources) {
		if !fuses || i < len(o.sources)-1 && !commutes {
			break
		}
		if !s.isFoldable(x) {
			continue
		}
		inner := s.operationOf(x)
		mnemonic := fusions[fusion{o.op, inner.row().Name()}]
		if mnemonic == "" {
			continue
		}
		sources := slices.Concat(o.sources[:i], o.sources[i+1:], inner.sources)
		if inner.imm != 0 {
			sources = append(sources, s.Int(ir.I32, inner.imm))
		}
		if both, found := operationFor(s.Func, mnemonic, signature{[]ir.Type{result}, sources}); found {
			return both
		}
	}
	return o
}

// factorsCommute has the multiplications that can take one lane of their last source, and says whether the two
// factors may trade places for that.
var factorsCommute = map[string]bool{
	"mul": true, "mla": true, "mls": true, "fmul": true, "fmla": true, "fmls": true, "fmulx": true,
	"smull": true, "umull": true, "smlal": true, "umlal": true, "smlsl": true, "umlsl": true,
	"sqdmulh": true, "sqrdmulh": true, "sqrdmlah": true, "sqrdmlsh": true,
	"sqdmull": true, "sqdmlal": true, "sqdmlsl": true, "sdot": true, "udot": true, "usdot": false,
	"fmlal": true, "fmlsl": true, "fmlal2": true, "fmlsl2": true, "bfdot": true, "bfmlalb": true, "bfmlalt": true,
}

// byElement has a multiplication read a factor from the lane that it is spread from.
//
//	t = dup y[3]
//	r = fmla sum, x, t    =>    r = fmla sum, x, y[3]
func (s selector) byElement(o operation) operation {
	last := len(o.sources) - 1
	commutes, multiplies := factorsCommute[o.row().Name()]
	if !multiplies {
		return o
	}
	for i := last; i == last || i == last-1 && commutes; i-- {
		from, lane, bytes := s.spreadFrom(o.sources[i])
		if from == ir.None {
			continue
		}
		if f, found := o.withElementOf(bytes); found {
			return operation{f, lane, slices.Concat(o.sources[:i], o.sources[i+1:], []ir.Value{from})}
		}
	}
	return o
}

// withElementOf returns the form that is like f, but whose last source is an element of some bytes.
func (f form) withElementOf(bytes uint8) (other form, found bool) {
	own := f.slots()
	for _, other := range formsByMnemonic()[f.mnemonic()] {
		slots := other.slots()
		last := slots[len(slots)-1]
		isAlike := other.size == f.size && other.isFull == f.isFull && slots[0].view == own[0].view
		if isAlike && last.isElement && !own[len(own)-1].isElement && max(1, last.lanes)*last.laneBytes == bytes {
			return other, true
		}
	}
	return f, false
}

// spreadFrom returns the register of which v repeats one lane, the number of that, and its bytes. It may return None.
func (s selector) spreadFrom(v ir.Value) (from ir.Value, lane int64, bytes uint8) {
	isHalf := func(v ir.Value) bool { return s.Op(v) == ir.Subvector && s.Type(v).Bytes() == 8 }
	for s.Op(v) == ir.Bitcast || neon.OpOf(s.Func, v) == neon.View || isHalf(v) {
		v = s.Arg(v, 0)
	}
	switch isDup := neon.OpOf(s.Func, v) == neon.DupLane; {
	case !isDup && s.Op(v) != ir.Splat || !s.IsNear(v) || s.Type(v).IsScalable():
	case isDup:
		return s.Arg(v, 0), int64(s.At(v).Sub), laneSize(s.Type(v))
	default:
		from, lane = s.laneSource(s.Arg(v, 0))
		return from, lane, laneSize(s.Type(v))
	}
	return ir.None, 0, 0
}

// onUpperHalves has an instruction that widens take its narrow sources from upper halves, where all are such.
func (s selector) onUpperHalves(o operation) operation {
	if !o.hasHalves() || o.narrows() {
		return o
	}
	upper := operation{form{o.op, o.size, true}, o.imm, slices.Clone(o.sources)}
	lower := o.slots()[1:]
	for i, place := range upper.slots()[1:] {
		if place.view == lower[i].view {
			continue
		}
		upper.sources[i] = s.wholeOf(o.sources[i])
		if upper.sources[i] == ir.None {
			return o
		}
	}
	return upper
}

// wholeOf returns a vector of 16 bytes whose upper half is v, or None.
func (s selector) wholeOf(v ir.Value) ir.Value {
	switch in := s.At(v); {
	case in.Type.Bytes() != 8:
	case in.Op == ir.Bitcast && s.Type(s.Arg(v, 0)).IsVector():
		return s.wholeOf(s.Arg(v, 0))
	case in.Op == ir.Subvector && in.Aux != 0 && s.IsNear(v):
		return s.Arg(v, 0)
	case in.Op == ir.ExtractLane && s.IsNear(v) && s.laneOf(v) == 1:
		return s.Arg(v, 0)
	case in.Op == ir.Const && in.Type.IsVector():
		return s.Const(in.Type.WithLanes(2*in.Type.Lanes()), in.Aux)
	}
	return ir.None
}

// narrowIntoUpperHalf emits an instruction that narrows, so that v is low followed by its result.
func (s selector) narrowIntoUpperHalf(v, low ir.Value, o operation) {
	in := mach.Inst{Op: o.op, Size: o.size, Form: full, Imm: o.imm}
	emitted := s.AddOn(in, s.Result(v), append(slices.Clone(o.sources), low)...)
	emitted.Operands[0] = s.Result(v).Over(1 + len(o.sources))
}
