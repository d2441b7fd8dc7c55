package legalize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Every operation that only moves lanes is legalized in one way. First each lane of the result is traced to its origin,
// through whatever is unplaced. Then each held part of the result is collected from the registers that it needs:
//
//	x = concat x0, x1
//	shufflevector x, <0, 4, 1, 5, 6, 7, 6, 7>    =>    concat (shufflevector x0, x1, <0, 4, 1, 5>),
//	                                                          (shufflevector x1, <2, 3, 2, 3>)

// origin is where a lane comes from: a lane of a vector, a scalar, or with no value nowhere, as it is undefined.
type origin struct {
	from ir.Value
	lane int
}

func (o origin) isDefined() bool { return o.from != ir.None }

// rearrange does any operation that only moves lanes.
func (l *Legalizer) rearrange(v ir.Value) ir.Value {
	t := l.Type(v)
	if t.IsScalable() || l.Type(l.Arg(v, 0)).IsScalable() {
		return l.rearrangeScalable(v)
	}
	return l.permute(t, func(i int) (ir.Value, int) { return l.operandLane(v, i) })
}

// operandLane returns the operand, and its lane, that such an operation puts in lane i.
func (l *Legalizer) operandLane(v ir.Value, i int) (operand ir.Value, lane int) {
	in, args := l.At(v), l.Args(v)
	x, y := args[0], args[len(args)-1]
	n, first := l.Type(x).Lanes(), int(in.Aux)
	lane = i // among those of x and then y
	switch in.Op {
	case ir.Shuffle:
		lane = int(l.Mask(v)[i])
		if lane < 0 {
			return ir.None, 0
		}
	case ir.Subvector:
		lane = first + i
	case ir.InsertSubvector:
		if i >= first && i < first+l.Type(y).Lanes() {
			return y, i - first
		}
	case ir.Reverse:
		lane = n - 1 - i
	case ir.Splice:
		lane = first + i
		if first < 0 {
			lane += n
		}
	case ir.Interleave:
		return args[i%len(args)], i / len(args)
	case ir.Deinterleave:
		lane = int(in.Sub) + i*int(in.Aux)
	}
	if lane >= n {
		return y, lane - n
	}
	return x, lane
}

// permute returns the vector of type t whose lane i is the given lane of the given value.
func (l *Legalizer) permute(t ir.Type, lane func(i int) (ir.Value, int)) ir.Value {
	l.meter.Spend(l.Pos, t.Lanes())
	origins := make([]origin, t.Lanes(), paddedType(t).Lanes())
	for i := range origins {
		origins[i] = l.trace(lane(i))
	}
	return l.collect(t, origins)
}

// trace finds the origin of a lane. It looks through constants and unplaced values.
func (l *Legalizer) trace(x ir.Value, lane int) origin {
	for {
		switch in := l.At(x); {
		case x == ir.None || in.Op == ir.Undef:
			return origin{}
		case !in.Type.IsVector():
			return origin{x, 0}
		case in.Op.IsConst():
			x = l.ConstLane(x, lane)
		case in.Op == ir.Concat && (in.Block == ir.NoBlock || l.endsInPadding(x)):
			half := in.Type.Lanes() / 2
			x, lane = l.Arg(x, lane/half), lane%half
		case in.Op.IsOneOf(ir.Subvector, ir.Splat) && in.Block == ir.NoBlock: // the first lanes, or the only one
			x = l.Arg(x, 0)
		default:
			return origin{x, lane}
		}
	}
}

// endsInPadding reports whether a Concat ends in the undefined lane of an odd vector. Its pieces are better sources.
func (l *Legalizer) endsInPadding(concat ir.Value) bool {
	high := l.Arg(concat, 1)
	return l.Op(high) == ir.InsertLane && l.Op(l.Arg(high, 0)) == ir.Undef
}

// scalarAt returns a lane of a vector of any shape.
func (l *Legalizer) scalarAt(x ir.Value, lane int) ir.Value {
	return l.scalarOf(l.Type(x).Elem(), l.trace(x, lane))
}

func (l *Legalizer) scalarOf(t ir.Type, o origin) ir.Value {
	switch {
	case !o.isDefined():
		return l.Undef(t)
	case l.Type(o.from).IsVector():
		return l.Extract(o.from, o.lane)
	}
	return o.from
}

// collect returns the vector of type t whose lanes have these origins. It may change the list.
func (l *Legalizer) collect(t ir.Type, origins []origin) ir.Value {
	if !slices.ContainsFunc(origins, origin.isDefined) {
		return l.Undef(t)
	}
	switch s := l.shapeOf(t); {
	case s == single:
		return l.Splat(t, l.scalarOf(t.Elem(), origins[0]))
	case s == padded:
		wide := paddedType(t)
		return l.unpad(t, l.collect(wide, append(origins, make([]origin, wide.Lanes()-len(origins))...)))
	case l.allConstant(origins):
		lanes := make([]ir.Value, len(origins))
		for i, o := range origins {
			lanes[i] = l.scalarOf(t.Elem(), o)
		}
		return l.ConstList(t, lanes)
	case s == promoted:
		return l.collectPromoted(t, origins)
	case t.IsBool() && l.hasVectors() && !l.isWhole(t, origins): // mask registers have no shuffles
		return l.collectPromoted(t, origins)
	case s == halved:
		half := len(origins) / 2
		return l.Concat(l.collect(t.Halved(), origins[:half:half]), l.collect(t.Halved(), origins[half:]))
	}
	return l.collectHeld(t, origins)
}

func (l *Legalizer) allConstant(origins []origin) bool {
	return !slices.ContainsFunc(origins, func(o origin) bool { return o.isDefined() && !l.isNumber(o.from) })
}

func (l *Legalizer) isNumber(v ir.Value) bool { return l.Op(v) == ir.Const || l.Op(v) == ir.WideConst }

// isWhole reports whether the origins are one vector of type t as it is.
func (l *Legalizer) isWhole(t ir.Type, origins []origin) bool {
	for i, o := range origins {
		if o.isDefined() && o != (origin{origins[0].from, i}) {
			return false
		}
	}
	return l.Type(origins[0].from) == t
}

// collectPromoted moves odd integers and masks as their sign extensions.
func (l *Legalizer) collectPromoted(t ir.Type, origins []origin) ir.Value {
	first := origins[slices.IndexFunc(origins, origin.isDefined)].from
	elem := ir.I8
	if l.shapeOf(t) == promoted {
		elem = l.workingType(t, first).Elem()
	}
	wider := map[ir.Value]ir.Value{ir.None: ir.None}
	for i, o := range origins {
		if _, known := wider[o.from]; !known {
			wider[o.from] = l.extended(o.from, ir.SExt, l.Type(o.from).WithElem(elem))
		}
		origins[i] = l.trace(wider[o.from], o.lane)
	}
	return l.narrowed(t, ir.SExt, l.collect(t.WithElem(elem), origins))
}

// collectHeld shuffles the vectors among the origins, two at a time, and then inserts the scalars.
func (l *Legalizer) collectHeld(t ir.Type, origins []origin) ir.Value {
	if l.isWhole(t, origins) {
		return origins[0].from
	}
	var space [8]ir.Value
	sources, hasConstants := space[:0], false
	for _, o := range origins {
		if l.Type(o.from).IsVector() && !slices.Contains(sources, o.from) {
			sources = append(sources, o.from)
		}
		hasConstants = hasConstants || l.isNumber(o.from)
	}
	if len(sources) == 0 {
		return l.build(t, func(i int) ir.Value { return l.scalarOf(t.Elem(), origins[i]) })
	}
	if hasConstants {
		sources = append(sources, l.gatherConstants(t, origins))
	}
	x := l.shuffleAll(t, sources, origins)
	for i, o := range origins {
		if o.isDefined() && !l.Type(o.from).IsVector() {
			x = l.InsertAt(x, o.from, i)
		}
	}
	return x
}

// gatherConstants makes one vector the origin of all constant lanes. Its other lanes repeat the first constant,
// so that it is uniform if they are.
func (l *Legalizer) gatherConstants(t ir.Type, origins []origin) ir.Value {
	filler := origins[slices.IndexFunc(origins, func(o origin) bool { return l.isNumber(o.from) })].from
	lanes := slices.Repeat([]ir.Value{filler}, len(origins))
	for i, o := range origins {
		if l.isNumber(o.from) {
			lanes[i] = o.from
		}
	}
	all := l.ConstList(t, lanes)
	for i, o := range origins {
		if l.isNumber(o.from) {
			origins[i] = origin{all, i}
		}
	}
	return all
}

// shuffleAll returns a vector with the lanes that come from some sources in their places, and the others undefined.
// A shuffle has two operands, so more sources make a tree of them.
func (l *Legalizer) shuffleAll(t ir.Type, sources []ir.Value, origins []origin) ir.Value {
	middle := (len(sources) + 1) / 2
	groups := [2][]ir.Value{sources[:middle], sources[middle:]}
	var operands [2]ir.Value
	lanes := 0
	for i, group := range groups {
		if len(group) == 1 {
			operands[i] = group[0]
		} else if len(group) > 1 {
			operands[i] = l.shuffleAll(t, group, origins)
		}
		lanes = max(lanes, l.Type(operands[i]).Lanes())
	}
	for i, x := range operands {
		operands[i] = l.lengthened(x, lanes)
	}
	return l.ShuffleBy(operands[0], operands[1], t.Lanes(), func(i int) int {
		for side, group := range groups {
			switch {
			case !slices.Contains(group, origins[i].from):
			case len(group) == 1:
				return side*lanes + origins[i].lane
			default: // the group's own shuffle has put it in its place
				return side*lanes + i
			}
		}
		return -1
	})
}

// lengthened adds undefined lanes to a held vector, since the operands of a shuffle have one type. It passes on None.
func (l *Legalizer) lengthened(x ir.Value, lanes int) ir.Value {
	n := l.Type(x).Lanes()
	if x == ir.None || n == lanes {
		return x
	}
	return l.ShuffleBy(x, ir.None, lanes, func(i int) int {
		if i >= n {
			return -1
		}
		return i
	})
}

// build returns the vector of the scalars that lane gives. It asks for each once, in order.
func (l *Legalizer) build(t ir.Type, lane func(i int) ir.Value) ir.Value {
	if l.shapeOf(t) != held || t.IsBool() {
		return l.permute(t, func(i int) (ir.Value, int) { return lane(i), 0 })
	}
	x := l.Undef(t)
	if half := t.Lanes() / 2; half > 1 && !l.insertsInLastLane(t) {
		low := l.build(t.Halved(), lane)
		return l.Concat(low, l.build(t.Halved(), func(i int) ir.Value { return lane(half + i) }))
	}
	for i := range t.Lanes() {
		elem := lane(i)
		if l.Op(elem) != ir.Undef {
			x = l.InsertAt(x, elem, i)
		}
	}
	return x
}

// insertsInLastLane reports whether one instruction reaches every lane of a type, and not only those of its low half.
func (l *Legalizer) insertsInLastLane(t ir.Type) bool {
	return l.selects(ir.InsertLane, t, l.Zero(t), l.Zero(t.Elem()), l.Const(ir.I32, uint64(t.Lanes()-1)))
}
