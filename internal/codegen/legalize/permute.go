package legalize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// pick is a lane of a vector, a scalar, or with no value an undefined lane.
type pick struct {
	from ir.Value
	lane int
}

// rearrange does any operation that only moves the lanes of fixed vectors.
func (l *Legalizer) rearrange(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	x, y := args[0], args[len(args)-1]
	if in.Type.IsScalable() || l.Type(x).IsScalable() {
		return l.rearrangeScalable(v)
	}
	n := l.Type(x).Lanes()
	return l.permute(in.Type, func(i int) (ir.Value, int) {
		switch in.Op {
		case ir.Shuffle:
			if i = int(l.Mask(v)[i]); i < 0 {
				return ir.None, 0
			}
		case ir.Subvector:
			i += int(in.Aux)
		case ir.InsertSubvector:
			if part := i - int(in.Aux); part >= 0 && part < l.Type(y).Lanes() {
				return y, part
			}
		case ir.Reverse:
			i = n - 1 - i
		case ir.Splice:
			if i += int(in.Aux); int64(in.Aux) < 0 {
				i += n
			}
		case ir.Interleave:
			return args[i%len(args)], i / len(args)
		case ir.Deinterleave:
			i = int(in.Sub) + i*int(in.Aux)
		}
		if i >= n {
			return y, i - n
		}
		return x, i
	})
}

// permute returns the vector of type t whose lane i is the given lane of the given value.
func (l *Legalizer) permute(t ir.Type, lane func(i int) (ir.Value, int)) ir.Value {
	l.meter.Spend(l.Pos, t.Lanes())
	picks := make([]pick, t.Lanes(), paddedType(t).Lanes())
	for i := range picks {
		picks[i] = l.origin(lane(i))
	}
	return l.collect(t, picks)
}

// origin looks through glue for the place of a lane.
func (l *Legalizer) origin(x ir.Value, lane int) pick {
	for {
		switch in := l.At(x); {
		case x == ir.None || in.Op == ir.Undef:
			return pick{}
		case !in.Type.IsVector():
			return pick{x, 0}
		case in.Op.IsConst():
			x = l.ConstLane(x, lane)
		case in.Block != ir.NoBlock && (in.Op != ir.Concat || !l.isPadded(x)):
			return pick{x, lane}
		case in.Op == ir.Concat:
			half := in.Type.Lanes() / 2
			x, lane = l.Arg(x, lane/half), lane%half
		case in.Op == ir.Subvector || in.Op == ir.Splat:
			x = l.Arg(x, 0)
		default:
			return pick{x, lane}
		}
	}
}

// isPadded reports whether a Concat ends in the undefined lane of an odd vector. Its pieces are the better sources.
func (l *Legalizer) isPadded(concat ir.Value) bool {
	high := l.Arg(concat, 1)
	return l.Op(high) == ir.InsertLane && l.Op(l.Arg(high, 0)) == ir.Undef
}

func (l *Legalizer) scalarAt(x ir.Value, lane int) ir.Value {
	return l.scalarOf(l.Type(x).Elem(), l.origin(x, lane))
}

func (l *Legalizer) scalarOf(t ir.Type, p pick) ir.Value {
	switch {
	case p.from == ir.None:
		return l.Undef(t)
	case l.Type(p.from).IsVector():
		return l.Extract(p.from, p.lane)
	}
	return p.from
}

func (l *Legalizer) collect(t ir.Type, picks []pick) ir.Value {
	if !slices.ContainsFunc(picks, func(p pick) bool { return p.from != ir.None }) {
		return l.Undef(t)
	}
	switch s := l.shapeOf(t); {
	case s == single:
		return l.Splat(t, l.scalarOf(t.Elem(), picks[0]))
	case s == padded:
		wide := paddedType(t)
		return l.unpad(t, l.collect(wide, append(picks, make([]pick, wide.Lanes()-len(picks))...)))
	case l.allConstant(picks):
		lanes := make([]ir.Value, len(picks))
		for i, p := range picks {
			lanes[i] = l.scalarOf(t.Elem(), p)
		}
		return l.ConstList(t, lanes)
	case s == promoted || t.IsBool() && l.target.Info().VectorBits != 0 && !l.isWhole(t, picks):
		return l.collectPromoted(t, picks)
	case s == halved:
		half := len(picks) / 2
		return l.Concat(l.collect(t.Halved(), picks[:half:half]), l.collect(t.Halved(), picks[half:]))
	}
	return l.collectHeld(t, picks)
}

func (l *Legalizer) allConstant(picks []pick) bool {
	return !slices.ContainsFunc(picks, func(p pick) bool { return p.from != ir.None && !l.isNumber(p.from) })
}

func (l *Legalizer) isNumber(v ir.Value) bool { return l.Op(v) == ir.Const || l.Op(v) == ir.WideConst }

// isWhole reports whether the picks are one vector as it is.
func (l *Legalizer) isWhole(t ir.Type, picks []pick) bool {
	for i, p := range picks {
		if p.from != ir.None && (p.from != picks[0].from || p.lane != i) {
			return false
		}
	}
	return l.Type(picks[0].from) == t
}

// collectPromoted moves odd integers and masks as their sign extensions.
func (l *Legalizer) collectPromoted(t ir.Type, picks []pick) ir.Value {
	first := picks[slices.IndexFunc(picks, func(p pick) bool { return p.from != ir.None })].from
	elem := l.workingType(t, first).Elem()
	if l.shapeOf(t) != promoted {
		elem = ir.I8
	}
	wider := map[ir.Value]ir.Value{ir.None: ir.None}
	for i, p := range picks {
		if _, ok := wider[p.from]; !ok {
			wider[p.from] = l.extended(p.from, ir.SExt, l.Type(p.from).WithElem(elem))
		}
		picks[i] = l.origin(wider[p.from], p.lane)
	}
	return l.CastFlags(ir.Trunc, ir.NSW, t, l.collect(t.WithElem(elem), picks))
}

// collectHeld shuffles the vectors among the picks, two at a time, and then inserts the scalars.
func (l *Legalizer) collectHeld(t ir.Type, picks []pick) ir.Value {
	if l.isWhole(t, picks) {
		return picks[0].from
	}
	var space [8]ir.Value
	sources, constants := space[:0], false
	for _, p := range picks {
		if l.Type(p.from).IsVector() && !slices.Contains(sources, p.from) {
			sources = append(sources, p.from)
		}
		constants = constants || l.isNumber(p.from)
	}
	if len(sources) == 0 {
		return l.build(t, func(i int) ir.Value { return l.scalarOf(t.Elem(), picks[i]) })
	}
	if constants {
		sources = append(sources, l.gatherConstants(t, picks))
	}
	x := l.shuffleAll(t, sources, picks)
	for i, p := range picks {
		if p.from != ir.None && !l.Type(p.from).IsVector() {
			x = l.InsertAt(x, p.from, i)
		}
	}
	return x
}

// gatherConstants makes one vector the source of all constant picks.
func (l *Legalizer) gatherConstants(t ir.Type, picks []pick) ir.Value {
	filler := picks[slices.IndexFunc(picks, func(p pick) bool { return l.isNumber(p.from) })].from
	lanes := slices.Repeat([]ir.Value{filler}, len(picks))
	for i, p := range picks {
		if l.isNumber(p.from) {
			lanes[i] = p.from
		}
	}
	all := l.ConstList(t, lanes)
	for i, p := range picks {
		if l.isNumber(p.from) {
			picks[i] = pick{all, i}
		}
	}
	return all
}

// shuffleAll returns a vector with the picks of some sources in their places. It leaves the other lanes undefined.
func (l *Legalizer) shuffleAll(t ir.Type, sources []ir.Value, picks []pick) ir.Value {
	groups := [2][]ir.Value{sources[:(len(sources)+1)/2], sources[(len(sources)+1)/2:]}
	var operands [2]ir.Value
	lanes := 0
	for i, group := range groups {
		if len(group) == 1 {
			operands[i] = group[0]
		} else if len(group) > 1 {
			operands[i] = l.shuffleAll(t, group, picks)
		}
		lanes = max(lanes, l.Type(operands[i]).Lanes())
	}
	for i, x := range operands {
		if n := l.Type(x).Lanes(); x != ir.None && n < lanes {
			operands[i] = l.ShuffleBy(x, ir.None, lanes, func(i int) int {
				if i >= n {
					return -1
				}
				return i
			})
		}
	}
	return l.ShuffleBy(operands[0], operands[1], t.Lanes(), func(i int) int {
		for side, group := range groups {
			if !slices.Contains(group, picks[i].from) {
				continue
			}
			if len(group) == 1 {
				i = picks[i].lane
			}
			return side*lanes + i
		}
		return -1
	})
}

// build returns the vector of the scalars that lane gives.
func (l *Legalizer) build(t ir.Type, lane func(i int) ir.Value) ir.Value {
	if l.shapeOf(t) != held || t.IsBool() {
		return l.permute(t, func(i int) (ir.Value, int) { return lane(i), 0 })
	}
	x := l.Undef(t)
	if n := t.Lanes() / 2; n > 1 && !l.target.Selects(l.Func, l.glue(ir.InsertLane, 0, t, l.Zero(t), l.Zero(t.Elem()), l.Const(ir.I32, uint64(2*n-1)))) {
		low := l.build(t.Halved(), lane)
		return l.Concat(low, l.build(t.Halved(), func(i int) ir.Value { return lane(n + i) }))
	}
	for i := range t.Lanes() {
		if elem := lane(i); l.Op(elem) != ir.Undef {
			x = l.InsertAt(x, elem, i)
		}
	}
	return x
}
