package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// directions are the Aux of a Machine operation that says all about its instruction, as those of most intrinsics must.
//
// Its operands are the address, the sources, the registers that its row implies, the mask, what that merges into, and
// the carry, as far as it has them. Its results are its row's own, those that the row implies, and the condition.
// One whose only result is an i1 is the condition alone.
type directions struct {
	op       mach.Opcode
	size     uint8
	rounding uint8 // 0, or as in mach.Inst.Cond
	cond     uint8

	hasResult, givesCond, hasAddress, masked, merges, takesCarry, isLocked, inThread bool
}

const isDirected = 1 << 63

func (d *directions) switches() []*bool {
	return []*bool{
		&d.hasResult, &d.givesCond, &d.hasAddress, &d.masked, &d.merges, &d.takesCarry, &d.isLocked, &d.inThread,
	}
}

const firstSwitch = 40

func (d directions) pack() uint64 {
	aux := isDirected | uint64(d.op) | uint64(d.size)<<16 | uint64(d.rounding)<<24 | uint64(d.cond)<<32
	for i, on := range d.switches() {
		aux |= either[uint64](*on, 1, 0) << (firstSwitch + i)
	}
	return aux
}

func directionsOf(in *ir.Inst) directions {
	d := directions{op: mach.Opcode(in.Aux), size: uint8(in.Aux >> 16)}
	d.rounding, d.cond = uint8(in.Aux>>24), uint8(in.Aux>>32)
	for i, on := range d.switches() {
		*on = in.Aux>>(firstSwitch+i)&1 != 0
	}
	return d
}

func hasDirections(in *ir.Inst) bool { return in.Op == ir.Machine && in.Aux&isDirected != 0 }

// isFlagTest reports whether an instruction is an intrinsic's test, which a user of its condition may repeat.
func isFlagTest(in *ir.Inst) bool { return hasDirections(in) && in.Type == ir.I1 && !in.HasEffect() }

func (s selector) selectDirected(v ir.Value) {
	var results [4]mach.VReg
	s.Results(v, results[:])
	if s.Type(v) == ir.I1 {
		cond := s.emitDirected(v, nil)
		if results[0] != 0 {
			s.set(results[0], cond)
		}
		return
	}
	cond := s.emitDirected(v, results[:])
	if d := directionsOf(s.At(v)); d.givesCond && results[1] != 0 {
		s.set(results[1], cond)
	}
}

// emitDirected emits the instruction, and returns its condition. It finds a register for each result that lacks one.
func (s selector) emitDirected(v ir.Value, results []mach.VReg) uint8 {
	d, values := directionsOf(s.At(v)), s.Args(v)
	r, more := &rows[d.op], impliedBy[d.op]
	in := mach.Inst{Op: d.op, Size: d.size, Imm: int64(s.At(v).Sub), Clobbers: more.clobbers}
	in.Form, in.Cond = d.form(), d.rounding
	take := func() (x ir.Value) {
		x, values = values[0], values[1:]
		return x
	}
	result := func(class mach.Class) (dst mach.VReg) {
		if len(results) > 0 {
			dst, results = results[0], results[1:]
		}
		if dst == 0 {
			dst = s.TempIn(class)
		}
		return dst
	}
	var args []arg
	var pointer ir.Value
	if d.hasAddress {
		pointer = take()
	}
	for i, f := range r.layout[:r.layout.count()] {
		switch {
		case i == 0 && d.hasResult:
			args = append(args, def(result(either(r.is(simd) && bankOf(d.op, 0) == vec128, vec512, bankOf(d.op, 0)))))
		case f == rmField && d.hasAddress:
			args = append(args, at(s.addressOf(pointer)))
		case f == rmField && canReadMemory(&in, int(either(r.is(simd), 64, max(16, d.size)))):
			args = append(args, s.vectorSource(d.op, d.size, take()))
		default:
			args = append(args, use(s.Reg(take())))
		}
	}
	for _, reg := range more.uses {
		s.Demand(reg)
		args = append(args, useIn(s.Reg(take()), reg))
	}
	for _, reg := range more.defs {
		args = append(args, defIn(result(either(isGPR(reg), gpr, vec128)), reg))
	}
	var m masking
	if d.masked {
		m.mask = s.Reg(take())
	}
	if d.merges {
		m.rest = s.Reg(take())
	}
	if d.takesCarry { // last, so that no code comes between the flag and its use
		s.aluImm(&ADD, 1, s.TempIn(gpr), s.Reg(take()), -1)
	}
	if d.masked && !d.hasResult {
		in.Form, args, m = in.Form|masked, append(args, use(m.mask)), masking{}
	}
	s.emitMasked(in, m, args...)
	return d.cond
}

func (d *directions) form() uint16 {
	// The other lanes of a scalar instruction's result are those of its first source.
	return either(rows[d.op].is(only128), keepsOrder, 0) | either(d.rounding != 0, quiet, 0) |
		either(d.isLocked, locked, 0) | either(d.inThread, threadSegment, 0)
}
