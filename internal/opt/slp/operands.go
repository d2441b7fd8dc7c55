package slp

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// recipe is how one vector operation, or two, compute some scalars.
//
//	a + b, c - d          =>     blend({a, c} + {b, d}, {a, c} - {b, d})
//	a * 3, b << 1, c      =>     {a, b, c} * {3, 2, 1}
type recipe struct {
	main, alternate ir.Inst
	block           ir.Block
	ways            []way // by lane
	exchanges       bool  // some lane has its operands the other way round
}

// way is how a lane gets its value.
type way uint8

const (
	byMain way = iota
	byAlternate
	unchanged // it is the first operand
)

// opposites are the operations that alternate.
var opposites = [ir.NumOps]ir.Op{
	ir.Add: ir.Sub, ir.Sub: ir.Add, ir.FAdd: ir.FSub, ir.FSub: ir.FAdd, ir.Shl: ir.LShr, ir.LShr: ir.Shl,
	ir.SMin: ir.SMax, ir.SMax: ir.SMin, ir.UMin: ir.UMax, ir.UMax: ir.UMin, ir.MinNum: ir.MaxNum, ir.MaxNum: ir.MinNum,
}

// isPackable reports whether v is an operation that vectors have too.
func (g *graph) isPackable(v ir.Value) bool {
	in := g.At(v)
	if !in.Op.IsLanewise() && in.Op != ir.Bitcast || !g.isInScope(v) {
		return false
	}
	return !slices.ContainsFunc(g.Args(v), func(arg ir.Value) bool { return !isComputable(g.Type(arg)) })
}

// recipeFor returns the recipe for some scalars and the lanes of each operand, or no operands if it finds none.
func (g *graph) recipeFor(lanes []ir.Value) (r recipe, columns [][]ir.Value) {
	var tried []ir.Op
	for _, leader := range lanes {
		if !g.isPackable(leader) || slices.Contains(tried, g.Op(leader)) {
			continue
		}
		tried = append(tried, g.Op(leader))
		if !g.mayLead(leader, lanes) {
			continue
		}
		r, rows := g.follow(leader, lanes)
		if rows == nil {
			continue
		}
		g.align(&r, rows)
		for i := range g.Args(leader) {
			column := make([]ir.Value, len(lanes))
			for lane, row := range rows {
				column[lane] = row[i]
			}
			columns = append(columns, column)
		}
		return r, columns
	}
	return recipe{}, nil
}

// mayLead is a quick test that follow could succeed.
func (g *graph) mayLead(leader ir.Value, lanes []ir.Value) bool {
	op, args := g.Op(leader), g.Args(leader)
	mayBeLacking := op == ir.FNeg || g.Op(g.Resolve(args[len(args)-1])) == ir.Const
	isUnlike := func(v ir.Value) bool { return g.Op(v) != op && !g.Op(v).IsOneOf(opposites[op], ir.Or, ir.Shl) }
	return mayBeLacking || !slices.ContainsFunc(lanes, isUnlike)
}

// row is the operands of one lane.
type row [3]ir.Value

// follow returns the recipe in which a lane's operation is the main one, or no rows if some lane does not fit.
func (g *graph) follow(leader ir.Value, lanes []ir.Value) (r recipe, rows []row) {
	r = recipe{main: *g.At(leader), block: g.At(leader).Block, ways: make([]way, len(lanes))}
	if r.main.Op == ir.Select {
		r.main.Aux = 0
	}
	rows = make([]row, len(lanes))
	skipped, allByConstants := 0, true
	for i, v := range lanes {
		in := *g.At(v)
		operands, flags, fits := g.asOperation(leader, v)
		switch {
		case fits:
			r.main.Flags &= flags
			allByConstants = allByConstants && (r.main.Op == ir.FNeg || g.Op(operands[1]) == ir.Const)
		case in.Block == r.block && in.Op == opposites[r.main.Op]:
			if r.alternate.Op == ir.Invalid {
				r.alternate = in
			}
			r.alternate.Flags &= in.Flags
			r.ways[i], operands = byAlternate, row{g.operand(v, 0), g.operand(v, 1)}
		default:
			neutral, canSkip := g.neutralOf(&r.main)
			if !canSkip || in.Block != ir.NoBlock && !g.cfg.Dominates(in.Block, r.block) {
				return r, nil
			}
			r.ways[i], operands = unchanged, row{v, neutral}
			skipped++
		}
		rows[i] = operands
	}
	// An operation that a lane lacks was most likely folded away, since its constant was neutral.
	if skipped > 0 && (!allByConstants || 2*skipped > len(lanes) || r.alternate.Op != ir.Invalid) {
		return r, nil
	}
	return r, rows
}

// asOperation returns the operands and the flags with which the leader's operation gives v, if it can.
func (g *graph) asOperation(leader, v ir.Value) (operands row, flags ir.Flags, ok bool) {
	want, in := *g.At(leader), *g.At(v)
	if in.Block != want.Block || len(g.Args(v)) != len(g.Args(leader)) {
		return row{}, 0, false
	}
	copy(operands[:], g.ResolveArgs(v))
	if g.Type(operands[0]) != g.Type(g.Arg(leader, 0)) {
		return row{}, 0, false
	}
	count, isConstant := g.Uint(operands[1])
	switch {
	case in.Op == want.Op && in.Sub == want.Sub && (in.Aux == want.Aux || in.Op == ir.Select):
		return operands, in.Flags, true
	case in.Op == want.Op && in.Op.IsOneOf(ir.ICmp, ir.FCmp) && in.Pred().Swapped() == want.Pred():
		return row{operands[1], operands[0]}, in.Flags, true
	case want.Op == ir.Add && in.Op == ir.Or && in.Has(ir.Disjoint):
		return operands, 0, true
	case want.Op == ir.Mul && in.Op == ir.Shl && isConstant && count < uint64(in.Type.Bits()):
		return row{operands[0], g.Const(in.Type, 1<<count)}, 0, true
	}
	return row{}, 0, false
}

// neutralOf returns the second operand for a lane that an operation is to leave as it is. No floating-point
// arithmetic keeps the bits of every NaN, so such a lane is blended in afterwards.
func (g *graph) neutralOf(in *ir.Inst) (operand ir.Value, ok bool) {
	switch op := in.Op; {
	case op == ir.FNeg:
		return ir.None, true
	case op == ir.Mul:
		return g.Int(in.Type, 1), true
	case op == ir.And:
		return g.Int(in.Type, -1), true
	case op.IsShift() || op.IsOneOf(ir.Add, ir.Or, ir.Xor, ir.FAdd, ir.FMul):
		return g.Zero(in.Type), true
	}
	return ir.None, false
}

// align exchanges the operands of commutative lanes where that makes them more like those of the lanes nearby.
//
//	x[0] * a, b * x[1]     =>     {x[0], x[1]} * {a, b}
func (g *graph) align(r *recipe, rows []row) {
	const reach, depth = 2, 2
	commutes := func(i int) bool {
		return r.ways[i] == byMain && r.main.Op.Commutes() || r.ways[i] == byAlternate && r.alternate.Op.Commutes()
	}
	for i := range rows {
		if !commutes(i) || g.Op(rows[i][1]).IsConst() {
			continue
		}
		x, y := rows[i][0], rows[i][1]
		gain := 0 // of an exchange
		for j := max(0, i-reach); j < min(len(rows), i+reach+1); j++ {
			if isSettled := j < i || !commutes(j); isSettled {
				p, q := rows[j][0], rows[j][1]
				gain += g.affinity(y, p, i-j, depth) + g.affinity(x, q, i-j, depth)
				gain -= g.affinity(x, p, i-j, depth) + g.affinity(y, q, i-j, depth)
			}
		}
		if gain > 0 {
			rows[i][0], rows[i][1], r.exchanges = y, x, true
		}
	}
}

// How well two scalars go into one vector.
const (
	unrelated = iota
	related
	alike
	together // they come from one vector, or are one value
	inOrder  // and lie in it as they do in their lanes
)

// affinity says how well x goes some lanes after y, looking some levels into their operands.
func (g *graph) affinity(x, y ir.Value, distance, depth int) int {
	a, b := g.At(x), g.At(y)
	sameOp := a.Op == b.Op || opposites[a.Op] == b.Op
	switch {
	case x == y || a.Op.IsConst() && b.Op.IsConst():
		return together
	case !g.isInScope(x) && !g.isInScope(y):
		return alike
	case !sameOp || a.Block != b.Block || a.Type != b.Type:
		return unrelated
	case g.owners[x].from != nil && g.owners[x].from == g.owners[y].from:
		return inOrder
	case a.Op == ir.Load:
		return g.affinityOfLoads(g.accessOf(x), g.accessOf(y), distance)
	case a.Op == ir.ExtractLane && g.operand(x, 0) == g.operand(y, 0):
		return together
	case g.spotOf(x).height != g.spotOf(y).height:
		return related
	case depth == 0 || !a.Op.IsLanewise():
		return alike
	}
	pair := func(i, j int) int { return g.affinity(g.operand(x, i), g.operand(y, j), distance, depth-1) }
	switch {
	case a.Op.Arity() < 2:
		return alike + pair(0, 0)
	case a.Op.Commutes() || b.Op.Commutes():
		return alike + max(pair(0, 0)+pair(1, 1), pair(0, 1)+pair(1, 0))
	}
	return alike + pair(0, 0) + pair(1, 1)
}

func (g *graph) affinityOfLoads(a, b *access, distance int) int {
	switch gap := a.offset - b.offset; {
	case a.isWall || b.isWall || a.origin != b.origin:
		return related
	case gap == int64(distance)*a.size:
		return inOrder
	case max(gap, -gap) <= int64(max(distance, -distance))*a.size:
		return together
	}
	return alike
}
