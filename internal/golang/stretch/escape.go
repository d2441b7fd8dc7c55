package stretch

import "github.com/weft/weft/internal/ir"

// CheckEscapes refuses the address of a variable that outlives it, since one slot serves all iterations.
func (l *Loop) CheckEscapes() {
	l.outermost()
	if l.cfg.Irreducible {
		ir.Refuse(l.At(l.anchor).Pos, "a goto in it leads into a cycle")
	}
	users := map[ir.Value][]ir.Value{}
	var slots []ir.Value
	for _, b := range l.cfg.Order {
		for _, v := range l.Blocks[b].Insts {
			if l.Op(v) == ir.Alloca {
				slots = append(slots, v)
			}
			for _, arg := range l.Args(v) {
				users[arg] = append(users[arg], v)
			}
		}
	}
	for _, slot := range slots {
		seen := map[ir.Value]bool{}
		for work := []ir.Value{slot}; len(work) > 0; work = work[1:] {
			for _, user := range users[work[0]] {
				if l.keeps(user, work[0], slot) {
					ir.Refuse(l.At(slot).Pos, "the address of a variable in it may outlive an iteration")
				}
				if op := l.Op(user); op != ir.Load && op != ir.ICmp && !seen[user] {
					seen[user], work = true, append(work, user)
				}
			}
		}
	}
}

// keeps reports whether an instruction may keep an address within a slot for longer than the slot's variable lives.
func (l *Loop) keeps(user, address, slot ir.Value) bool {
	in := l.At(user)
	if in.Op == ir.Phi {
		return l.loops.IsHeader(in.Block) && l.loops.Of(in.Block).Contains(l.At(slot).Block)
	}
	// A store of a pointer to memory outside hands back, and so keeps nothing.
	handsBack := in.Block != l.Back() && l.Type(address).IsPtr() && l.writesOutside(user)
	return in.Op == ir.Store && l.Arg(user, 1) == address && !handsBack
}
