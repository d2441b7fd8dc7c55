package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// findCursor reports whether c steps by a constant under a mask, and only serves to append or to consume elements
// under that mask. It then stays a scalar, and those accesses are packed.
func (u usage) findCursor(c *carried) bool {
	if u.Op(c.next) != ir.Select || u.Arg(c.next, 2) != c.phi || len(u.inners) > 0 || !u.usedOnlyBy(c.next, c.phi) {
		return false
	}
	mask, stepped := u.Args2(c.next)
	step, ok := u.offsetFrom(stepped, c.phi)
	if !ok || step <= 0 || u.dependsOn(mask, c) {
		return false
	}
	var found []*access
	// follow goes on to the users of a value that changes by some amount with each step.
	var follow func(v ir.Value, amount int64) bool
	follow = func(v ir.Value, amount int64) bool {
		return !slices.ContainsFunc(u.users[v], func(user ir.Value) bool {
			in, args := *u.At(user), u.Args(user)
			switch a := u.node(user).access; {
			case user == c.next:
				return false
			case a != nil:
				found = append(found, a)
				return slices.Contains(args[1:], v) || args[1] != mask || amount != a.size
			case in.Op == ir.SExt || in.Op == ir.ZExt:
				return v != c.phi && v != stepped || !cannotWrap(u.At(stepped), &in) || !follow(user, amount)
			case in.Op == ir.PtrAdd && u.isInvariant(args[0]):
				return !follow(user, amount*int64(in.Aux))
			case in.Op == ir.PtrAdd || in.Op == ir.Add:
				return !u.isInvariant(args[1]) || !follow(user, amount)
			}
			return true
		})
	}
	if !follow(c.phi, step) || len(found) == 0 {
		return false
	}
	for _, a := range found {
		a.pattern, a.cursor = packed, c
	}
	c.step, u.node(c.phi).varies = step, false
	u.hand(c, cursor, mask)
	return true
}

func cannotWrap(step, extension *ir.Inst) bool {
	if extension.Op == ir.SExt || extension.Has(ir.NonNeg) {
		return step.Has(ir.NSW)
	}
	return step.Has(ir.NUW)
}

// offsetFrom returns the constant that v adds to base.
func (p *plan) offsetFrom(v, base ir.Value) (int64, bool) {
	in := p.At(v)
	if in.Op != ir.Add && in.Op != ir.PtrAdd || p.Arg(v, 0) != base {
		return 0, false
	}
	n, ok := p.Sint(p.Arg(v, 1))
	if in.Op == ir.PtrAdd {
		n *= int64(in.Aux)
	}
	return n, ok
}
