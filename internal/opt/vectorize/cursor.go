package vectorize

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// A cursor is a carried value that steps by a constant under a mask, and only serves to append or to consume records
// under that mask. It stays a scalar, and those accesses are packed.
//
//	for i := range x {          for each vector of x {
//		if x[i] > 0 {               mask := x[i:] > 0
//			out[n] = x[i]    =>     compress(out[n:], x[i:], mask)
//			n++                     n += count(mask)
//	}}                          }
//
// An append may also store in every iteration, and keep only what it steps past. Of the other records just the last
// is not overwritten, so the vector code stores its last lane too.

// packing is how an access follows a cursor.
type packing struct {
	advance     int64 // the bytes of a record, negative if the addresses fall
	storesEvery bool  // iteration, whether the cursor steps or not
}

func (k packing) recordBytes() int64 { return max(k.advance, -k.advance) }

// cursorWalk finds out how a carried value steps, and which accesses it gives the addresses of.
type cursorWalk struct {
	usage
	cursor *carried
	step   int64
	flags  ir.Flags // that every step has
	seen   map[ir.Value]bool
	found  []*access
}

// findCursor takes a carried value if it is a cursor.
func (u usage) findCursor(c *carried) {
	const depth = 4
	if t := u.Type(c.phi); len(u.inners) > 0 || t.IsFloat() || t.Bits() < 8 {
		return
	}
	w := cursorWalk{usage: u, cursor: c, flags: ir.NSW | ir.NUW, seen: map[ir.Value]bool{}}
	mask := w.whenStepped(c.next, depth)
	if mask == ir.None || w.step == 0 || !isNear(w.step) {
		return
	}
	onlyAddresses := w.leadsOnlyToAddresses(c.phi)
	if !onlyAddresses || len(w.found) == 0 {
		return
	}
	records := w.records(mask)
	if records == nil {
		return
	}
	for _, g := range records {
		w.pack(g, mask)
	}
	c.step, u.node(c.phi).varies = w.step, false
	u.carry(c, cursor, mask)
}

// whenStepped returns the mask under which v is the cursor plus its step, and else the cursor itself. Or it returns None.
func (w *cursorWalk) whenStepped(v ir.Value, depth int) ir.Value {
	if v == w.cursor.phi {
		return w.Bool(false)
	}
	if depth == 0 || !w.is(v, computed) {
		return ir.None
	}
	switch in, args := *w.At(v), w.Args(v); {
	case in.Op == ir.Select && !w.dependsOn(args[0], w.cursor):
		cond, then, otherwise := w.Args3(v)
		then, otherwise = w.whenStepped(then, depth-1), w.whenStepped(otherwise, depth-1)
		if then == ir.None || otherwise == ir.None {
			return ir.None
		}
		return w.either(w.both(cond, then), w.both(w.Not(cond), otherwise))
	case in.Op == ir.Add && args[1] == w.cursor.phi:
		return w.whenAdded(args[0], 1, in.Flags)
	case len(args) != 2 || args[0] != w.cursor.phi:
	case in.Op == ir.Add:
		return w.whenAdded(args[1], 1, in.Flags)
	case in.Op == ir.Sub:
		return w.whenAdded(args[1], -1, 0)
	case in.Op == ir.PtrAdd:
		return w.whenAdded(args[1], int64(in.Aux), 0)
	}
	return ir.None
}

// both joins two masks, of which the second may be poison unless the first holds.
func (p *plan) both(first, second ir.Value) ir.Value {
	if !p.Op(second).IsConst() {
		second = p.Apply(ir.Freeze, second)
	}
	return p.Apply(ir.And, first, second)
}

// whenAdded returns the mask under which an amount, times a scale, is the step, and else zero. Or it returns None.
func (w *cursorWalk) whenAdded(amount ir.Value, scale int64, flags ir.Flags) ir.Value {
	if w.dependsOn(amount, w.cursor) {
		return ir.None
	}
	mask, nonZero := w.condition(amount)
	switch most := analysis.KnownBits(w.Func, amount).Max(); {
	case w.Op(amount) == ir.Const:
		mask, nonZero = w.Bool(true), amount
	case mask == ir.None && w.Op(amount) == ir.Select && w.IsZero(w.Arg(amount, 1)):
		mask, nonZero = w.Not(w.Arg(amount, 0)), w.Arg(amount, 2)
	case mask == ir.None && w.signedIn(amount) != ir.None:
		mask, nonZero = w.CmpInt(ir.SLT, w.signedIn(amount), 0), w.Const(w.Type(amount), most)
	case mask == ir.None && ir.IsPow2(most): // it has one bit
		mask, nonZero = w.CmpInt(ir.NE, amount, 0), w.Const(w.Type(amount), most)
	}
	step, isConstant := w.Sint(nonZero)
	if !isConstant || !isNear(step) || !isNear(scale) || w.step != 0 && w.step != step*scale {
		return ir.None
	}
	w.step, w.flags = step*scale, w.flags&flags
	return mask
}

// signedIn returns the number whose sign v is, as 1 or as all ones, or None.
func (p *plan) signedIn(v ir.Value) ir.Value {
	if p.Op(v) == ir.SExt || p.Op(v) == ir.ZExt && p.Op(p.Arg(v, 0)) == ir.LShr {
		v = p.Arg(v, 0)
	}
	x, count := p.withConstant(v)
	if !p.Op(v).IsOneOf(ir.LShr, ir.AShr) || count != uint64(p.Type(v).Bits()-1) {
		return ir.None
	}
	return x
}

// leadsOnlyToAddresses collects the accesses whose addresses depend on v, and reports whether nothing else does.
func (w *cursorWalk) leadsOnlyToAddresses(v ir.Value) bool {
	for _, user := range w.users[v] {
		a := w.node(user).access
		switch {
		case a != nil && slices.Contains(w.Args(user)[1:], v):
			return false
		case w.seen[user] || user == w.cursor.phi:
			continue
		}
		w.seen[user] = true
		if a != nil {
			w.found = append(w.found, a)
			continue
		}
		fits := w.is(user, computed) && w.leadsOnlyToAddresses(user)
		if !fits {
			return false
		}
	}
	return true
}

// split takes the address of an access apart into a multiple of the cursor and an invariant, if it is their sum.
func (w *cursorWalk) split(a *access) (moving scev.Term, rest scev.Expr, ok bool) {
	isCursor := func(t scev.Term) bool {
		return t.Factors[0].Value == w.cursor.source && t.Factors[1].Value == ir.None && t.Loop == scev.NoLoop
	}
	i := slices.IndexFunc(a.expr.Terms, isCursor)
	if i < 0 {
		return moving, rest, false
	}
	moving = a.expr.Terms[i]
	rest = w.scev.Filter(a.expr, func(t scev.Term) bool { return t != moving }).Plus(a.expr.Const)
	isScalable := isNear(moving.Scale) && (moving.Scale == 1 || !w.Type(w.cursor.phi).IsPtr())
	return moving, rest, isScalable && w.isFixed(rest)
}

// isFixed reports whether an expression is the same in every iteration.
func (p *plan) isFixed(e scev.Expr) bool {
	return !slices.ContainsFunc(e.Terms, func(t scev.Term) bool { return t.Loop != scev.NoLoop || p.scev.Varies(t) })
}

// records groups the accesses into records that each fill one step, or returns nil.
func (w *cursorWalk) records(mask ir.Value) (all []*group) {
	left := slices.Clone(w.found)
	slices.SortStableFunc(left, func(a, b *access) int { return cmp.Compare(a.expr.Const, b.expr.Const) })
	for len(left) > 0 {
		first := left[0]
		moving, _, isLinear := w.split(first)
		bytes := packing{advance: moving.Scale * w.step}.recordBytes()
		runsInStep := w.areSameLanes(w.accessMask(first), mask) || first.isStore && w.isUnmasked(first)
		if !isLinear || !runsInStep || bytes%first.size != 0 || bytes > maxFields*first.size {
			return nil
		}
		g := &group{}
		for offset := int64(0); offset < bytes; offset += first.size {
			i := slices.IndexFunc(left, func(a *access) bool { return w.isFieldAt(a, first, offset) })
			if i < 0 {
				return nil
			}
			g.fields, left = append(g.fields, left[i]), slices.Delete(left, i, i+1)
		}
		g.all, all = slices.Clone(g.fields), append(all, g)
	}
	return all
}

// isFieldAt reports whether an access is like another, and lies some bytes after it.
func (p *plan) isFieldAt(a, first *access, offset int64) bool {
	sameKind := a.isStore == first.isStore && a.size == first.size && a.exitsBefore == first.exitsBefore
	return sameKind && a.expr.Equal(first.expr.Plus(offset)) && p.areSameLanes(p.accessMask(a), p.accessMask(first))
}

// areSameLanes reports whether two masks are sure to be equal.
func (p *plan) areSameLanes(x, y ir.Value) bool {
	t := truthTable{plan: p}
	differ := t.of(x) ^ t.of(y)
	return x == y || differ == 0 && !t.overflows
}

// pack gives the fields of a record the address of that record, and the mask of the cursor.
func (w *cursorWalk) pack(g *group, mask ir.Value) {
	first, c := g.fields[0], w.cursor
	moving, rest, _ := w.split(first)
	var address ir.Value
	if w.Type(c.phi).IsPtr() {
		address = w.PtrAdd(c.phi, scev.Expand(&w.Builder, rest, rest.Type), 1, 0)
	} else {
		index := w.Resize(moving.Factors[0].Extension(), rest.Type, c.phi)
		if moving.Scale < 0 {
			index = w.Neg(index)
		}
		base := scev.Expand(&w.Builder, rest, w.Type(w.Arg(first.source, 0)))
		address = w.PtrAdd(base, index, uint64(max(moving.Scale, -moving.Scale)), 0)
		w.keepInRange(moving.Factors[0].Signed, rest.Type)
	}
	k := packing{moving.Scale * w.step, w.isUnmasked(first)}
	for _, a := range g.fields {
		a.pattern, a.group, a.packing = packed, g, k
		w.SetArg(a.value, 0, address)
		w.SetArg(a.value, 1, mask)
	}
	if len(g.fields) > 1 {
		w.note("records of several fields at a position that advances by a condition")
	}
	if k.storesEvery {
		w.note("an append that always stores")
	}
}

// keepInRange makes sure that a narrow cursor does not wrap before it is extended to type t.
func (w *cursorWalk) keepInRange(isSigned bool, t ir.Type) {
	bits := w.Type(w.cursor.phi).Bits()
	cannotWrap := isSigned && w.flags&ir.NSW != 0 || !isSigned && w.flags&ir.NUW != 0 && w.step > 0
	if bits < t.Bits() && !cannotWrap {
		start := w.scev.Extension(w.cursor.start, isSigned, ir.I64)
		w.scev.Assumptions = append(w.scev.Assumptions, scev.Assumption{Start: start, Step: w.step, Bits: bits, Signed: isSigned})
	}
}

// closeInOn returns whether two appends that fill one array from both ends never meet, given their extents.
// Each iteration makes at most one of them, so room for the total is enough.
func (p *plan) closeInOn(a, b *access, x, y extent) ir.Value {
	if a.advance < 0 {
		a, b, x, y = b, a, y, x
	}
	areOpposite := a.pattern == packed && b.pattern == packed && a.advance == -b.advance
	if !areOpposite || a.storesEvery || b.storesEvery || !p.shareNoLane(p.accessMask(a), p.accessMask(b)) {
		return p.Bool(false)
	}
	return p.Cmp(ir.ULE, x.high, y.high)
}
