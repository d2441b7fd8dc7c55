package opt

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// Copy j of a body of k copies is the first one, with each counter and address moved on by j/k of its step.

// copiedAccess is a load or a store of an unrolled loop.
type copiedAccess struct {
	analysis.Location
	value   ir.Value
	number  int // in the order of the source
	isStore bool
	start   scev.Expr // of its address; no expression unless that moves by a constant
	step    int64

	// These are set for an access of the first copy. Its alignment and its tag then hold for all its twins.
	inFirstCopy bool
	align       int
	twins       []twin
}

// twin is what stands for an access of the first copy in some copy.
type twin struct {
	*copiedAccess
	copy int64
}

// match says that other is what first, a value of the first copy, is in some copy.
type match struct {
	first, other ir.Value
	copy         int64
}

// findAccesses returns the most copies that the addresses allow. The true number divides it.
func (u *unrolled) findAccesses() (most int64) {
	for _, b := range u.loop.Blocks {
		for _, v := range u.Blocks[b].Insts {
			if !u.Op(v).IsOneOf(ir.Load, ir.Store) {
				continue
			}
			start, step, moves := u.recurrence(u.Arg(v, 0))
			a := &copiedAccess{Location: analysis.Locate(u.Func, v), value: v, isStore: u.Op(v) == ir.Store}
			if a.Size <= 0 || a.isStore && (!moves || step == 0) || moves && abs(step) == a.Size {
				return 0
			}
			if moves {
				a.start, a.step, most = start, step, gcd(most, abs(step))
			}
			a.number, u.accesses = len(u.accesses), append(u.accesses, a)
		}
	}
	u.accessOf = make(map[ir.Value]*copiedAccess, len(u.accesses))
	for _, a := range u.accesses {
		u.accessOf[a.value] = a
	}
	return most
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// matchCopies reports whether all stores and all terms of sums fall into that many copies.
func (u *unrolled) matchCopies(copies int64) bool {
	stores := slices.DeleteFunc(slices.Clone(u.accesses), func(a *copiedAccess) bool { return !a.isStore })
	if int64(len(stores))%copies != 0 || int64(len(u.accesses)) < copies {
		return false
	}
	u.copies, u.matches, u.flags = copies, map[match]bool{}, map[ir.Value]ir.Flags{}
	slices.SortStableFunc(stores, func(a, b *copiedAccess) int { return cmp.Compare(a.lead(), b.lead()) })
	values := make([]ir.Value, len(stores))
	for i, a := range stores {
		values[i] = a.value
	}
	pairs, matched := u.deal(values)
	if !matched {
		return false
	}
	terms, matched := u.matchSums()
	if !matched {
		return false
	}
	seen := map[match]bool{}
	for _, m := range append(pairs, terms...) {
		u.record(m, seen)
	}
	return true
}

// lead orders the accesses of one array so that earlier copies come first.
func (a *copiedAccess) lead() int64 {
	if a.step < 0 {
		return -a.start.Const
	}
	return a.start.Const
}

// deal shares values out among the copies, and reports whether none is left over.
func (u *unrolled) deal(values []ir.Value) (matches []match, ok bool) {
	const mostTries = 8 // of a value that turns out not to be of the first copy
	left := slices.Clone(values)
	for tries := 0; len(left) > 0; {
		found := u.findTwins(left[0], left)
		if found == nil {
			tries++
			if tries >= len(left) || tries > mostTries*maxCopies {
				return nil, false
			}
			left = append(left[1:], left[0])
			continue
		}
		for _, m := range found {
			i := slices.Index(left, m.other)
			left = slices.Delete(left, i, i+1)
		}
		matches, tries = append(matches, found...), 0
	}
	return matches, true
}

// findTwins returns what a value is in each copy, each time another of the candidates, or nil.
func (u *unrolled) findTwins(first ir.Value, candidates []ir.Value) (found []match) {
	taken := make([]bool, len(candidates))
	for n := range u.copies {
		for i, other := range candidates {
			if m := (match{first, other, n}); !taken[i] && u.holds(m) {
				found, taken[i] = append(found, m), true
				break
			}
		}
		if int64(len(found)) <= n {
			return nil
		}
	}
	return found
}

// maxMatches bounds the time for one loop.
const maxMatches = 1 << 14

func (u *unrolled) holds(m match) bool {
	holds, known := u.matches[m]
	if !known && len(u.matches) < maxMatches {
		holds = u.compare(m)
		u.matches[m] = holds
	}
	return holds
}

func (u *unrolled) compare(m match) bool {
	if !u.loop.Defines(u.Func, m.first) || u.Type(m.first) != u.Type(m.other) {
		return m.first == m.other
	}
	if start, step, ok := u.recurrence(m.first); ok {
		otherStart, otherStep, ok := u.recurrence(m.other)
		return ok && step == otherStep && step%u.copies == 0 && otherStart.Equal(start.Plus(m.copy*step/u.copies))
	}
	x, y := u.At(m.first), u.At(m.other)
	sameDetails := x.Sub == y.Sub && (x.Aux == y.Aux || x.Op == ir.Select) || x.Op.IsAccess()
	isInLoop := u.loop.Defines(u.Func, m.other)
	return x.Op == y.Op && x.Op != ir.Phi && sameDetails && isInLoop && u.operandMatches(m) != nil
}

// operandMatches pairs off the operands of two like instructions, or returns nil.
func (u *unrolled) operandMatches(m match) []match {
	matches := []match{}
	for i, arg := range u.Args(m.first) {
		matches = append(matches, match{arg, u.Arg(m.other, i), m.copy})
	}
	fails := func(m match) bool { return !u.holds(m) }
	if u.Op(m.first).Commutes() && slices.ContainsFunc(matches[:2], fails) {
		matches[0].other, matches[1].other = matches[1].other, matches[0].other
	}
	if slices.ContainsFunc(matches, fails) {
		return nil
	}
	return matches
}

// record follows a match that holds. The first copy is to stand for all, so it may claim only what all do.
func (u *unrolled) record(m match, seen map[match]bool) {
	if _, _, counts := u.recurrence(m.first); counts || seen[m] || !u.loop.Defines(u.Func, m.first) {
		return
	}
	seen[m] = true
	if _, known := u.flags[m.first]; !known {
		u.flags[m.first] = u.At(m.first).Flags
	}
	u.flags[m.first] &= u.At(m.other).Flags
	if a, other := u.accessOf[m.first], u.accessOf[m.other]; a != nil {
		if !a.inFirstCopy {
			a.inFirstCopy, a.align = true, u.At(m.first).Align()
		}
		a.align, a.twins = min(a.align, u.At(m.other).Align()), append(a.twins, twin{other, m.copy})
		if a.Tag != u.At(m.other).Access().Tag {
			a.Tag = 0
		}
	}
	for _, operands := range u.operandMatches(m) {
		u.record(operands, seen)
	}
}
