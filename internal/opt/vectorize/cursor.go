package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// findCursor takes a carried value that steps by a constant under a mask, and only serves to append or to consume
// elements under that mask. It then stays a scalar, and those accesses are packed.
//
//	for i := range x {          for each vector of x {
//		if x[i] > 0 {               mask := x[i:] > 0
//			out[n] = x[i]    =>     compress(out[n:], x[i:], mask)
//			n++                     n += count(mask)
//	}}                          }
func (u usage) findCursor(c *carried) {
	staysUnlessTaken := u.Op(c.next) == ir.Select && u.Arg(c.next, 2) == c.phi
	if !staysUnlessTaken || len(u.inners) > 0 || !u.usedOnlyBy(c.next, c.phi) {
		return
	}
	mask, stepped := u.Args2(c.next)
	step, isConstant := u.offsetFrom(stepped, c.phi)
	if !isConstant || step <= 0 || u.dependsOn(mask, c) {
		return
	}
	walk := cursorWalk{usage: u, cursor: c, mask: mask, stepped: stepped}
	onlyAddresses := walk.usersAdvanceBy(c.phi, step)
	if !onlyAddresses || len(walk.found) == 0 {
		return
	}
	for _, a := range walk.found {
		a.pattern = packed
	}
	c.step, u.node(c.phi).varies = step, false
	u.carry(c, cursor, mask)
}

// cursorWalk follows a cursor to the accesses whose addresses it gives.
type cursorWalk struct {
	usage
	cursor        *carried
	mask, stepped ir.Value // when the cursor steps, and to what
	found         []*access
}

// usersAdvanceBy reports whether v, which changes by some amount with each step, leads only to addresses that
// advance by one element.
func (w *cursorWalk) usersAdvanceBy(v ir.Value, amount int64) bool {
	for _, user := range w.users[v] {
		fits := user == w.cursor.next || w.userAdvancesBy(user, v, amount)
		if !fits {
			return false
		}
	}
	return true
}

func (w *cursorWalk) userAdvancesBy(user, v ir.Value, amount int64) bool {
	in, args := w.At(user), w.Args(user)
	switch a := w.node(user).access; {
	case a != nil:
		w.found = append(w.found, a)
		isOnlyTheAddress := !slices.Contains(args[1:], v)
		return isOnlyTheAddress && w.accessMask(a) == w.mask && amount == a.size
	case isExtension(in.Op):
		// Extending the cursor keeps its step only if it cannot wrap first.
		isCursor := v == w.cursor.phi || v == w.stepped
		return isCursor && cannotWrap(w.At(w.stepped), in) && w.usersAdvanceBy(user, amount)
	case in.Op == ir.PtrAdd && w.isInvariant(args[0]):
		return w.usersAdvanceBy(user, amount*int64(in.Aux))
	case in.Op.IsOneOf(ir.PtrAdd, ir.Add):
		return w.isInvariant(args[1]) && w.usersAdvanceBy(user, amount)
	}
	return false
}

// cannotWrap reports whether the flags of a step keep it in the range that an extension reads it in.
func cannotWrap(step, extension *ir.Inst) bool {
	if extension.Op == ir.SExt || extension.Has(ir.NonNeg) {
		return step.Has(ir.NSW)
	}
	return step.Has(ir.NUW)
}
