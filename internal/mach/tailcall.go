package mach

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// TailCallOf returns the call that may take the place of the Ret being selected, or None.
func (c *Convention) TailCallOf(s *Selection, ret ir.Value) ir.Value {
	call := s.callBefore()
	switch {
	case call == ir.None || c.Straddles != nil && hasByVal(s.Signature(call)):
		return ir.None
	case s.At(call).Has(ir.MustTail):
		return call
	case !s.Optimize || !s.At(call).Has(ir.Tail) || s.Options["disable-tail-calls"] == "true":
		return ir.None
	case s.RealignsStack(): // a jump would hand on the caller's stack, and not the one that this function has aligned
		return ir.None
	}
	sig, other := s.Signature(call), &s.calls.other
	if sig.Conv != s.Sig.Conv || sig.Attrs&(ir.ReturnsTwice|ir.NoMerge) != 0 || !c.returnsResultsOf(s, ret, call) {
		return ir.None
	}
	if mine := structRetOf(s.Sig); mine >= 0 && c.ReturnsStructRet {
		if theirs := structRetOf(sig); theirs < 0 || s.Arg(call, theirs+1) != s.Params[mine] {
			return ir.None
		}
	}
	c.AssignParams(s.types(), sig, other)
	own := c.Params(s)
	if other.StackBytes > 0 && (other.StackBytes > own.StackBytes || other.StackAlign > c.StackAlign || hasByVal(sig) || hasByVal(s.Sig)) {
		return ir.None
	}
	return call
}

// callBefore returns the call that is the last effect of the current block, or None.
func (s *Selection) callBefore() ir.Value {
	insts := s.Blocks[s.Block].Insts
	for _, v := range slices.Backward(insts[:len(insts)-1]) {
		if in := s.At(v); in.Op == ir.Call {
			return v
		} else if in.HasEffect() || in.Reads() {
			break
		}
	}
	return ir.None
}

// returnsResultsOf reports whether the call leaves in the result registers all that ret promises.
func (c *Convention) returnsResultsOf(s *Selection, ret, call ir.Value) bool {
	const extensions = ir.ZeroExt | ir.SignExt
	mine, theirs := s.Sig.Results, s.Signature(call).Results
	if len(mine) == 0 { // a result on a register stack must still be popped
		return !slices.ContainsFunc(theirs, func(r ir.Slot) bool { return c.BankOf(r.Type).IsStack })
	}
	if len(mine) != len(theirs) {
		return false
	}
	for i, v := range s.Args(ret) {
		same := v == call || s.Op(v) == ir.Result && s.Arg(v, 0) == call && s.At(v).Aux == uint64(i)
		if !same || mine[i].Attrs&extensions&^theirs[i].Attrs != 0 {
			return false
		}
	}
	return true
}

// TailCall is Call for the result of TailCallOf. The arguments take the place of this function's own.
func (c *Convention) TailCall(s *Selection, p Passer, call ir.Value) ([]Operand, *Assignment) {
	sig, cs := s.Signature(call), &s.calls
	s.Covered(call)
	cs.operands = cs.operands[:0]
	c.AssignParams(s.types(), sig, &cs.other)
	if cs.other.StackBytes > 0 {
		c.replaceStackParams(s, p, call)
	}
	c.useRegisters(s, p, s.Args(call)[1:], sig.Params)
	if s.Sig.Variadic && s.At(call).Has(ir.MustTail) {
		for _, o := range c.UnnamedRegisters(s) {
			if !cs.other.Taken.Has(o.Reg) {
				cs.other.Taken.Add(o.Reg)
				cs.operands = append(cs.operands, o)
			}
		}
	}
	return cs.operands, &cs.other
}

// replaceStackParams writes the stack arguments of a tail call. Scalar parameters were read on entry; a byval
// argument may lie in the area itself, so all of those are set aside before the first write.
func (c *Convention) replaceStackParams(s *Selection, p Passer, call ir.Value) {
	sig, cs, own, frame := s.Signature(call), &s.calls, c.Params(s), &s.Out.Frame
	moves := func(i int) bool {
		place, arg := cs.other.Places[i], s.At(s.Arg(call, i+1))
		stays := arg.Op == ir.Param && own.Places[arg.Aux] == place && s.Sig.Params[arg.Aux].Attrs&(ir.ByVal|ir.ZeroExt|ir.SignExt) == sig.Params[i].Attrs&(ir.ByVal|ir.ZeroExt|ir.SignExt)
		return place.Reg == NoReg && !stays
	}
	cs.staged = ir.Resize(cs.staged, len(sig.Params))
	for i := range sig.Params {
		if slot := &sig.Params[i]; slot.Attrs&ir.ByVal != 0 && moves(i) {
			size, align := byValShape(s.types(), slot)
			aside := frame.NewSlot(Slot{Size: size, Align: min(align, c.StackAlign)})
			p.CopyToSlot(s, aside, 0, s.Reg(s.Arg(call, i+1)), size)
			cs.staged[i] = s.Temp(slot.Type)
			p.SlotAddress(s, cs.staged[i], aside)
		}
	}
	area := frame.NewSlot(Slot{Size: cs.other.StackBytes, Align: 1, Incoming: true})
	for i, place := range cs.other.Places {
		if !moves(i) {
			continue
		}
		cs.overwrites = true
		if slot := &sig.Params[i]; cs.staged[i] != 0 {
			size, _ := byValShape(s.types(), slot)
			p.CopyToSlot(s, area, place.Offset, cs.staged[i], size)
		} else {
			c.storeArgument(s, p, area, place.Offset, s.Arg(call, i+1), slot)
		}
	}
}
