package mach

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Passer is the few instructions that a target supplies to move arguments and results.
type Passer interface {
	// LoadSlot emits one instruction that reads a value of type t from the start of a slot.
	LoadSlot(s *Selection, dst VReg, t ir.Type, slot Ref)
	// StoreSlot writes a value of type t into a slot.
	StoreSlot(s *Selection, slot Ref, offset int64, t ir.Type, src VReg)
	// SlotAddress emits one instruction that computes the address of a slot.
	SlotAddress(s *Selection, dst VReg, slot Ref)
	// CopyToSlot copies bytes from an address into a slot, without a call.
	CopyToSlot(s *Selection, slot Ref, offset int64, from VReg, size int64)
	// Extended returns a register with the narrow integer v widened to the convention's ExtendsTo.
	Extended(s *Selection, v ir.Value, signed bool) VReg
}

// callState is what the calls, returns and entry of the function being selected share.
type callState struct {
	own, other Assignment
	assigned   bool      // own is this function's parameters
	unnamed    []Operand // the argument registers that the parameters leave, once something needs them
	overwrites bool      // a tail call writes over the stack parameters
	operands   []Operand
	results    []VReg
	staged     []VReg
}

func (cs *callState) reset() { cs.assigned, cs.overwrites, cs.unnamed = false, false, cs.unnamed[:0] }

// Params returns the places of the parameters of the function being selected.
func (c *Convention) Params(s *Selection) *Assignment {
	cs := &s.calls
	if !cs.assigned {
		cs.assigned = true
		c.AssignParams(s.types(), s.Sig, &cs.own)
	}
	return &cs.own
}

func (s *Selection) types() *ir.Types {
	if s.Module == nil {
		return nil
	}
	return &s.Module.Types
}

// UnnamedRegisters returns uses of the argument registers that the named parameters leave, as they were on entry.
func (c *Convention) UnnamedRegisters(s *Selection) []Operand {
	own, cs := c.Params(s), &s.calls
	if len(cs.unnamed) == 0 {
		for _, t := range c.Unnamed {
			for _, r := range c.BankOf(t).Args {
				if !own.Taken.Has(r) {
					cs.unnamed = append(cs.unnamed, s.Temp(t).Use().In(r))
				}
			}
		}
	}
	return cs.unnamed
}

// Enter emits the code that defines the needed parameters.
func (c *Convention) Enter(s *Selection, p Passer) {
	own, cs := c.Params(s), &s.calls
	defs := cs.operands[:0]
	for i, v := range s.Params {
		if r := own.Places[i].Reg; r != NoReg && s.IsNeeded(v) {
			defs = append(defs, s.Result(v).Def().In(r))
		}
	}
	for _, o := range cs.unnamed {
		defs = append(defs, o.VReg.Def().In(o.Reg))
	}
	if cs.operands = defs; len(defs) > 0 {
		s.Emit(Inst{Op: Define}, defs...)
	}
	for i, v := range s.Params {
		if place := own.Places[i]; place.Reg == NoReg && s.IsNeeded(v) {
			s.receive(p, v, &s.Sig.Params[i], place.Offset)
		}
	}
}

// receive defines a parameter that is on the stack. It stays there, so it never needs a spill slot.
func (s *Selection) receive(p Passer, v ir.Value, param *ir.Slot, offset int64) {
	dst := s.Result(v)
	slot := s.Out.Frame.NewSlot(Slot{Size: int64(param.Type.Bytes()), Align: 1, Incoming: true, Offset: offset})
	if param.Attrs&ir.ByVal != 0 {
		p.SlotAddress(s, dst, slot)
	} else {
		p.LoadSlot(s, dst, param.Type, slot)
	}
	if !s.calls.overwrites {
		s.Out.VRegs[dst].Remat = s.code[len(s.code)-1]
	}
}

// passed returns the register with v as its slot's attributes want it, and the type that it then has.
func (c *Convention) passed(s *Selection, p Passer, v ir.Value, slot *ir.Slot) (VReg, ir.Type) {
	t := s.Type(v)
	if slot.Attrs&(ir.ZeroExt|ir.SignExt) != 0 && t.IsInt() && !t.IsVector() && t.Bits() < c.ExtendsTo.Bits() {
		return p.Extended(s, v, slot.Attrs&ir.SignExt != 0), c.ExtendsTo
	}
	return s.Reg(v), t
}

// Call emits the code that puts the stack arguments of a Call or Invoke in place. It returns the operands of
// the call instruction, results first, and the arguments' places. Both are good until the next call.
func (c *Convention) Call(s *Selection, p Passer, call ir.Value) ([]Operand, *Assignment) {
	sig, cs, frame := s.Signature(call), &s.calls, &s.Out.Frame
	if s.At(call).Has(ir.MustTail) {
		ir.Refuse(s.At(call).Pos, "this musttail call cannot reuse its caller's frame")
	}
	frame.HasCalls = true
	cs.operands, cs.results = cs.operands[:0], ir.Resize(cs.results, len(sig.Results))
	s.Results(call, cs.results)
	c.AssignResults(sig.Results, &cs.other)
	for i, r := range cs.results {
		if r != 0 {
			cs.operands = append(cs.operands, r.Def().In(cs.other.Places[i].Reg))
		}
	}
	c.AssignParams(s.types(), sig, &cs.other)
	if cs.other.StackBytes > 0 || hasByVal(sig) {
		area := frame.OutgoingArea(cs.other.StackBytes, cs.other.StackAlign)
		for i, place := range cs.other.Places {
			if place.Reg == NoReg {
				c.storeArgument(s, p, area, place.Offset, s.Arg(call, i+1), &sig.Params[i])
			}
		}
	}
	c.useRegisters(s, p, s.Args(call)[1:], sig.Params)
	return cs.operands, &cs.other
}

func (c *Convention) storeArgument(s *Selection, p Passer, area Ref, offset int64, v ir.Value, slot *ir.Slot) {
	switch {
	case s.Op(v) == ir.Undef:
	case slot.Attrs&ir.ByVal != 0:
		size, _ := byValShape(s.types(), slot)
		p.CopyToSlot(s, area, offset, s.Reg(v), size)
	default:
		r, t := c.passed(s, p, v, slot)
		if c.SlotBytes < c.ExtendsTo.Bytes() {
			t = s.Type(v) // packed arguments leave no room
		}
		p.StoreSlot(s, area, offset, t, r)
	}
}

// useRegisters adds to the operands those of the values that travel in registers.
func (c *Convention) useRegisters(s *Selection, p Passer, values []ir.Value, slots []ir.Slot) {
	cs := &s.calls
	for i, place := range cs.other.Places {
		if place.Reg != NoReg && s.Op(values[i]) != ir.Undef {
			r, _ := c.passed(s, p, values[i], &slots[i])
			cs.operands = append(cs.operands, r.Use().In(place.Reg))
		}
	}
}

// Return returns the operands of the instruction for a Ret.
func (c *Convention) Return(s *Selection, p Passer, ret ir.Value) []Operand {
	cs := &s.calls
	cs.operands = cs.operands[:0]
	c.AssignResults(s.Sig.Results, &cs.other)
	c.useRegisters(s, p, s.Args(ret), s.Sig.Results)
	if i := structRetOf(s.Sig); i >= 0 && c.ReturnsStructRet && len(s.Sig.Results) == 0 {
		pointer := s.Params[i]
		cs.operands = append(cs.operands, s.Reg(pointer).Use().In(c.BankOf(s.Type(pointer)).Results[0]))
	}
	return cs.operands
}

func structRetOf(sig *ir.Signature) int {
	for i := range min(2, len(sig.Params)) {
		if sig.Params[i].Attrs&ir.StructRet != 0 {
			return i
		}
	}
	return -1
}

func hasByVal(sig *ir.Signature) bool {
	return slices.ContainsFunc(sig.Params, func(p ir.Slot) bool { return p.Attrs&ir.ByVal != 0 })
}

// SymbolRef returns the reference to a Symbol or an Extern, and whether it lies in the same binary.
func (s *Selection) SymbolRef(v ir.Value) (ref Ref, direct bool) {
	if g := s.GlobalOf(v); g != nil {
		return Ref{Kind: GlobalRef, Index: uint32(g.ID)}, g.IsDirect()
	}
	return Ref{Kind: ExternRef, Index: uint32(v)}, false
}

// AddressRef is SymbolRef for a symbol whose address is needed as a constant.
func (s *Selection) AddressRef(v ir.Value) (ref Ref, direct bool) {
	if g := s.GlobalOf(v); g != nil && g.TLS != ir.NotThreadLocal {
		ir.Refuse(g.Pos, "the address of the thread-local @%s is no constant", g.Name)
	}
	return s.SymbolRef(v)
}

// IncomingSlot returns a slot at an offset from the first stack argument.
func (s *Selection) IncomingSlot(offset int64) Ref {
	return s.Out.Frame.NewSlot(Slot{Size: 8, Align: 1, Incoming: true, Offset: offset})
}

// Land emits the definition of the results of a LandingPad, which arrive in two registers.
func (s *Selection) Land(pad ir.Value, regs []Reg) {
	var results [2]VReg
	var defs []Operand
	s.Results(pad, results[:])
	for i, r := range results {
		if r != 0 {
			defs = append(defs, r.Def().In(regs[i]))
		}
	}
	s.Emit(Inst{Op: Define}, defs...)
}

// NewTable returns the table of the JumpTable v.
func (s *Selection) NewTable(v ir.Value) Ref {
	s.Out.Tables = append(s.Out.Tables, Table{From: s.Block, Succs: s.Table(v)})
	return Ref{Kind: TableRef, Index: uint32(len(s.Out.Tables) - 1)}
}
