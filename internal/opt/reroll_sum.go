package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// sum is a phi that each iteration combines with some terms, by an operation whose order does not matter.
type sum struct {
	phi, next ir.Value
	op        ir.Op
	flags     ir.Flags
	terms     []ir.Value

	firstTerms []ir.Value // of the first copy
	isMerged   bool       // another sum takes its terms
}

// mayReorder reports whether an instruction combines two values so that neither order nor grouping matters.
func mayReorder(in *ir.Inst) bool {
	switch op := in.Op; op {
	case ir.FAdd, ir.FMul:
		return in.Has(ir.Reassoc)
	case ir.MinNum, ir.MaxNum:
		return in.Flags&(ir.Reassoc|ir.NoSignedZeros) != 0
	default:
		return op == ir.Add || op == ir.Mul || op.IsLogic() || op.IsIntMinMax()
	}
}

// sumOf returns the sum that a phi is, or nil. If a term depends on a phi that is no counter, no copy will match it.
func (u *unrolled) sumOf(phi ir.Value) *sum {
	s := &sum{phi: phi, next: u.Incoming(phi, u.loop.Latch), flags: ir.FastMath}
	s.op = u.Op(s.next)
	links := 0
	for work := []ir.Value{s.next}; len(work) > 0 && links < maxRerolledSize; links++ {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if in := u.At(v); in.Op == s.op && mayReorder(in) && u.loop.Defines(u.Func, v) {
			s.flags &= in.Flags
			work = append(work, u.Arg(v, 1), u.Arg(v, 0))
		} else {
			s.terms = append(s.terms, v)
		}
	}
	own := slices.Index(s.terms, phi)
	if own < 0 || links == maxRerolledSize || s.next == phi {
		return nil
	}
	s.terms = slices.Delete(s.terms, own, own+1)
	return s
}

// matchSums deals out the terms of each sum. Sums that cannot be dealt alone may be as one.
func (u *unrolled) matchSums() (all []match, ok bool) {
	var partial []*sum
	for _, s := range u.sums {
		matches, dealt := u.deal(s.terms)
		s.firstTerms, s.isMerged, all = firstsOf(matches), false, append(all, matches...)
		if !dealt {
			partial = append(partial, s)
		}
	}
	for len(partial) > 0 {
		matches, merged := u.mergeSums(partial)
		if len(merged) == 0 {
			return nil, false
		}
		all = append(all, matches...)
		partial = slices.DeleteFunc(partial, func(s *sum) bool { return slices.Contains(merged, s) })
	}
	return all, true
}

func firstsOf(matches []match) (firsts []ir.Value) {
	for _, m := range matches {
		if m.copy == 0 {
			firsts = append(firsts, m.first)
		}
	}
	return firsts
}

// mergeSums finds some sums whose terms are copies of one another, and gives all those terms to the first.
func (u *unrolled) mergeSums(partial []*sum) (matches []match, merged []*sum) {
	var terms []ir.Value
	for _, s := range partial {
		terms = append(terms, s.terms...)
	}
	var twins []match
	for i := 0; twins == nil && i < len(terms); i++ {
		twins = u.findTwins(terms[i], terms)
	}
	terms = terms[:0]
	for _, s := range partial {
		hasTwin := slices.ContainsFunc(twins, func(m match) bool { return slices.Contains(s.terms, m.other) })
		if hasTwin && (merged == nil || s.op == merged[0].op) {
			merged, terms = append(merged, s), append(terms, s.terms...)
		}
	}
	matches, dealt := u.deal(terms)
	if !dealt || len(merged) < 2 || !u.onlyTotalIsUsed(merged) {
		return nil, nil
	}
	merged[0].firstTerms = firstsOf(matches)
	for _, s := range merged[1:] {
		s.isMerged, merged[0].flags = true, merged[0].flags&s.flags
	}
	return matches, merged
}

// onlyTotalIsUsed reports whether nothing after the loop can tell which of some sums a term went to. They may pass
// through phis and take further terms, but must then be combined, each once, before anything else sees them.
// It takes from that code the flags that speak of the old partial sums.
//
//	for ; i < n; i++ { s += x[i] }
//	return (s + t) + (u + v)
func (u *unrolled) onlyTotalIsUsed(sums []*sum) bool {
	if len(sums) > maxCopies || slices.ContainsFunc(sums, func(s *sum) bool { return !u.staysInChain(s) }) {
		return false
	}
	parts, reached := u.followParts(sums)
	var seeing []ir.Value // the instructions after the loop that use less than the total
	for _, v := range reached {
		if parts[v] != ir.LowBits(len(sums)) {
			seeing = append(seeing, u.usersAfter(v)...)
		}
	}
	isFaulty := func(v ir.Value) bool { return !u.keepsParts(v, sums[0].op, parts) }
	if reached == nil || slices.ContainsFunc(seeing, isFaulty) {
		return false
	}
	for _, v := range seeing {
		u.At(v).Flags &^= ir.Assumptions
	}
	for _, s := range sums {
		for _, link := range u.chainOf(s) {
			u.At(link).Flags &^= ir.Assumptions
		}
	}
	return true
}

// followParts returns the values that some sums flow into, through phis and their own operation, and for each the set
// of the sums that it holds. It returns nil if there are too many.
func (u *unrolled) followParts(sums []*sum) (parts map[ir.Value]uint64, reached []ir.Value) {
	const mostValues = 8 * maxCopies
	parts = map[ir.Value]uint64{}
	for i, s := range sums {
		parts[s.next], reached = 1<<i, append(reached, s.next)
	}
	for i := 0; i < len(reached); i++ {
		for _, user := range u.usersAfter(reached[i]) {
			held := parts[user] | parts[reached[i]]
			if u.Op(user).IsOneOf(ir.Phi, sums[0].op) && held != parts[user] {
				parts[user], reached = held, append(reached, user)
			}
		}
		if len(reached) > mostValues {
			return nil, nil
		}
	}
	return parts, reached
}

// usersAfter returns the users of a value that are outside the loop.
func (u *unrolled) usersAfter(v ir.Value) []ir.Value {
	return slices.DeleteFunc(slices.Clone(u.usersOf(v)), func(user ir.Value) bool { return u.loop.Defines(u.Func, user) })
}

// chainOf returns the instructions that lead from a sum's phi to its next value, or nil if one has another user.
func (u *unrolled) chainOf(s *sum) (chain []ir.Value) {
	for v := s.phi; v != s.next; chain = append(chain, v) {
		users := u.usersOf(v)
		if len(users) != 1 {
			return nil
		}
		v = users[0]
	}
	return chain
}

// staysInChain reports whether only its next value is seen of a sum, and only after the loop.
func (u *unrolled) staysInChain(s *sum) bool {
	isOtherInside := func(user ir.Value) bool { return user != s.phi && u.loop.Defines(u.Func, user) }
	return u.chainOf(s) != nil && !slices.ContainsFunc(u.usersOf(s.next), isOtherInside)
}

// keepsParts reports whether v holds each of its sums exactly once, on every way from the loop.
func (u *unrolled) keepsParts(v ir.Value, op ir.Op, parts map[ir.Value]uint64) bool {
	in, header := u.At(v), u.cfg.Number(u.loop.Header)
	if in.Op != ir.Phi {
		return in.Op == op && mayReorder(in) && parts[u.Arg(v, 0)]&parts[u.Arg(v, 1)] == 0
	}
	for i, arg := range u.Args(v) {
		from := u.cfg.Number(u.Pred(in.Block, i))
		skipsLoop := from >= 0 && from < header && parts[arg] == 0
		if parts[arg] != parts[v] && !skipsLoop {
			return false
		}
	}
	return u.cfg.Number(in.Block) > header // or it would lead back to the loop
}
