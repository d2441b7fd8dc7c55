package stretch

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// This file moves invariant checks ahead of their loop, and with them the loads that they guard.
//
//	for i := range n {                   check s != nil
//		check s != nil                   data, length := s.data
//		data, length := s.data     =>    for i := range n {
//		check i < length                     check i < length
//		data[i] = 0                          data[i] = 0
//	}                                    }

// hoisting says what is moved.
type hoisting bool

const (
	withLoads    hoisting = true
	withoutLoads hoisting = false
)

// hoister works on one loop. The blocks that it adds are in no loop, as the analysis has it.
type hoister struct {
	*Loop
	loop      *analysis.Loop
	ahead     ir.Value // the branch into the loop
	aliases   analysis.Aliases
	writes    []ir.Value
	invariant map[ir.Value]bool
	loaded    []ir.Value // what it has moved
}

// hoist works on each loop, inner ones first.
func (l *Loop) hoist(what hoisting) {
	for _, header := range l.headers() {
		// A stride can move only after the slice that is stored to has, which may come later in the loop.
		const rounds = 3
		for range rounds {
			h := l.newHoister(header)
			if h == nil {
				break
			}
			h.run(what == withLoads && !l.Unsafe)
			l.Sweep()
			if len(h.loaded) == 0 {
				break
			}
		}
	}
}

// newHoister returns nil for a loop with several ways in.
func (l *Loop) newHoister(header ir.Block) *hoister {
	l.outermost()
	loop := l.loops.Of(header)
	if loop.Entering == ir.NoBlock {
		return nil
	}
	h := &hoister{Loop: l, loop: loop, ahead: l.preheaderBranch(loop), invariant: map[ir.Value]bool{}}
	h.aliases.Compute(l.Func)
	for _, b := range loop.Blocks {
		for _, v := range l.Blocks[b].Insts {
			if l.Op(v).IsAccess() && l.At(v).Writes() {
				h.writes = append(h.writes, v)
			}
		}
	}
	return h
}

// preheaderBranch returns the branch of a block that leads only into a loop, which has one way in.
func (l *Loop) preheaderBranch(loop *analysis.Loop) ir.Value {
	if loop.Preheader == ir.NoBlock {
		way := slices.IndexFunc(l.Blocks[loop.Entering].Succs, func(e ir.Edge) bool { return e.Block == loop.Header })
		loop.Preheader = l.SplitEdge(loop.Entering, way)
		loop.Entering = loop.Preheader
	}
	return l.Terminator(loop.Preheader)
}

func (h *hoister) run(loads bool) {
	// What lies under an invariant condition is likely to be guarded by it, and would fail without it.
	guarded := map[ir.Block]bool{}
	for _, b := range h.loop.Blocks {
		alwaysRuns := h.loop.Latch != ir.NoBlock && h.cfg.Dominates(b, h.loop.Latch)
		if above := h.cfg.Idom(b); b != h.loop.Header {
			guarded[b] = guarded[above] || !alwaysRuns && h.choosesInvariantly(above)
		}
		if guarded[b] || h.loops.Of(b) != h.loop {
			continue
		}
		for _, v := range slices.Clone(h.Blocks[b].Insts) {
			if loads && h.Op(v) == ir.Load {
				h.hoistLoad(v)
			}
		}
		// A way out that the source has under a condition may well be open all along, unlike a check of weft's own.
		branch := h.Terminator(b)
		cond, passes, isCheck := h.checkAt(b)
		if isCheck && (alwaysRuns || h.At(branch).Chance() != 0) && h.Op(cond) != ir.Const && h.isInvariant(cond) {
			h.move(cond)
			h.moved[branch] = h.checkAhead(func() ir.Value { return h.Cmp(ir.EQ, cond, h.Bool(passes)) })
			h.SetArg(branch, 0, h.Bool(passes))
		}
	}
}

// checkAt returns the condition by which a block hands back, and the value with which it does not.
func (l *Loop) checkAt(b ir.Block) (cond ir.Value, passes, isCheck bool) {
	branch := l.Terminator(b)
	if l.Op(branch) != ir.CondBr || b == l.Head() || (l.Succ(b, 0) == l.Back()) == (l.Succ(b, 1) == l.Back()) {
		return ir.None, false, false
	}
	return l.Arg(branch, 0), l.Succ(b, 1) == l.Back(), true
}

func (h *hoister) choosesInvariantly(b ir.Block) bool {
	_, _, isCheck := h.checkAt(b)
	branch := h.Terminator(b)
	return h.Op(branch) == ir.CondBr && !isCheck && b != h.Head() && h.isInvariant(h.Arg(branch, 0))
}

// leavesInvariantly reports whether a block may leave the loop by an invariant condition.
func (h *hoister) leavesInvariantly(b ir.Block) bool {
	branch := h.Terminator(b)
	leaves := slices.ContainsFunc(h.Blocks[b].Succs, func(e ir.Edge) bool { return !h.loop.Contains(e.Block) })
	return leaves && h.Op(branch) == ir.CondBr && b != h.Head() && h.isInvariant(h.Arg(branch, 0))
}

// checkAhead adds a check just before the loop, and returns its branch.
func (h *hoister) checkAhead(build func() ir.Value) (branch ir.Value) {
	h.splitAt(h.ahead, func() {
		holds := build()
		if h.loop.Parent != nil {
			branch = h.Check(holds)
			return
		}
		// No iteration has begun, so there is nothing to write back.
		from, next, idle := h.Block, h.NewLabel(), h.NewLabel()
		h.Branch(holds, ir.Certain-1, next, idle)
		h.Block = idle
		h.Store(h.Params[0], h.Zero(ir.I64), 8)
		h.Return()
		h.Block, branch = next, h.Terminator(from)
	})
	return branch
}

// isInvariant reports whether a value is outside the loop, or can be computed there. A load counts once it has moved.
func (h *hoister) isInvariant(v ir.Value) bool {
	if !h.loop.Defines(h.Func, v) || h.invariant[v] {
		return true
	}
	if h.Op(v) == ir.Phi || h.Op(v) == ir.Alloca || !analysis.CanSpeculate(h.Func, v) {
		return false
	}
	if slices.ContainsFunc(h.Guards[v].Checks, h.staysInside) {
		return false
	}
	// The answer may turn to yes as loads move, so only that is kept. The first no ends the walk.
	for _, arg := range h.Args(v) {
		if !h.isInvariant(arg) {
			return false
		}
	}
	h.invariant[v] = true
	return true
}

func (h *hoister) staysInside(check ir.Value) bool {
	for h.moved[check] != ir.None {
		check = h.moved[check]
	}
	return h.loop.Defines(h.Func, check) && h.Op(check) == ir.CondBr && !h.IsOnes(h.Arg(check, 0))
}

// move puts an invariant ahead of the loop, after its operands.
func (h *hoister) move(v ir.Value) {
	if !h.loop.Defines(h.Func, v) {
		return
	}
	for _, arg := range h.Args(v) {
		h.move(arg)
	}
	from := &h.Blocks[h.At(v).Block]
	from.Insts = slices.DeleteFunc(from.Insts, func(other ir.Value) bool { return other == v })
	if h.Op(v) != ir.PtrAdd {
		h.At(v).Flags &^= ir.Assumptions // they may rest on a branch in the loop
	}
	h.Append(h.At(h.ahead).Block, v)
}

// hoistLoad moves a load whose address is invariant, and so has passed its checks ahead of the loop.
func (h *hoister) hoistLoad(load ir.Value) {
	address := h.Arg(load, 0)
	if !h.loop.Defines(h.Func, load) || !h.isInvariant(address) {
		return
	}
	at := analysis.Locate(h.Func, load)
	var avoided []extent
	for _, write := range h.writes {
		written := analysis.Locate(h.Func, write)
		if !h.aliases.MayAlias(&written, &at) {
			continue
		}
		// A count or a stride in a field is worth a check that no store reaches it.
		e, isKnown := h.extentOf(write)
		if !isKnown || !h.Type(load).IsInt() || h.isElement(address) {
			return
		}
		avoided = append(avoided, e)
	}
	// One value for each place lets later steps tell that two addresses are the same.
	for _, earlier := range h.loaded {
		if h.Type(earlier) == h.Type(load) && analysis.Decompose(h.Func, h.Arg(earlier, 0)) == at.Address {
			h.Replace(load, earlier)
			h.move(load)
			return
		}
	}
	h.avoid(address, at.Size, avoided)
	h.move(load)
	h.loaded = append(h.loaded, load)
}

// avoid moves an address ahead of the loop, and checks there that some bytes at it lie in none of some extents.
func (h *hoister) avoid(address ir.Value, size int64, extents []extent) {
	h.move(address)
	for i, e := range extents {
		if slices.Index(extents, e) == i {
			h.move(e.base)
			h.move(e.count)
			h.checkAhead(func() ir.Value { return h.liesOutside(address, size, e) })
		}
	}
}

// extent is some elements in a row.
type extent struct {
	base, count ir.Value
	size        int64
}

// extentOf returns an invariant slice that a store stays within.
func (h *hoister) extentOf(write ir.Value) (extent, bool) {
	isUsed := func(v ir.Value) bool { return h.At(h.Resolve(v)).Block != ir.NoBlock || h.Op(h.Resolve(v)).IsConst() }
	for address := h.Arg(write, 0); h.Op(address) == ir.PtrAdd; address = h.Arg(address, 0) {
		limits := h.Guards[address].Limits
		if i := slices.IndexFunc(limits, isUsed); i >= 0 {
			e := extent{h.Resolve(h.Arg(address, 0)), h.Resolve(limits[i]), int64(h.At(address).Aux)}
			if h.isInvariant(e.base) && h.isInvariant(e.count) {
				return e, true
			}
		}
	}
	return extent{}, false
}

// isElement reports whether an address lies in an element of a slice or an array.
func (h *hoister) isElement(address ir.Value) bool {
	for ; h.Op(address) == ir.PtrAdd; address = h.Arg(address, 0) {
		if h.Guards[address].Limits != nil {
			return true
		}
	}
	return false
}

func (h *hoister) liesOutside(address ir.Value, size int64, e extent) ir.Value {
	distance := h.Apply(ir.Sub, h.Cast(ir.PtrToInt, ir.I64, address), h.Cast(ir.PtrToInt, ir.I64, e.base))
	span := h.ApplyInt(ir.Add, h.ApplyInt(ir.Mul, e.count, e.size), size-1)
	return h.Cmp(ir.UGE, h.ApplyInt(ir.Add, distance, size-1), span)
}
