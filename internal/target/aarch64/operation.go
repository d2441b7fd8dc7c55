package aarch64

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// This file selects the operations that are one row: those that package neon matches, and those that are directed.

// directions are the Aux of a Machine operation that names its form, as those of most intrinsics do. Its operands are
// the sources of an operation.
type directions struct {
	form
	results uint8
	imm     uint16
}

const directed = 1 << 63

func (d directions) pack() uint64 {
	shape := uint64(d.size) | uint64(bit(d.isFull, 7))
	return directed | uint64(d.op) | shape<<16 | uint64(d.results)<<24 | uint64(d.imm)<<32
}

func directionsOf(in *ir.Inst) directions {
	f := form{op: mach.Opcode(in.Aux), size: uint8(in.Aux>>16) & 31, isFull: in.Aux>>23&1 != 0}
	return directions{form: f, results: uint8(in.Aux >> 24), imm: uint16(in.Aux >> 32)}
}

func isDirected(in *ir.Inst) bool { return in.Op == ir.Machine && in.Aux&directed != 0 }

// operationOf returns the instruction for v, which is directed or which package neon matches.
func (s selector) operationOf(v ir.Value) operation {
	if in := s.At(v); isDirected(in) {
		d := directionsOf(in)
		return operation{d.form, int64(d.imm), s.Args(v)}
	}
	fm := s.t.unit.Match(s.Selection, v)
	f := form{neonRow(fm.Op, fm.Lanes), laneSize(fm.Lanes), fm.Lanes.Bytes() > 8}
	return operation{f, fm.Imm, fm.Sources()}
}

// emitOperation emits an instruction that has one result, and no list of registers.
func (s selector) emitOperation(v ir.Value, o operation) {
	in := o.inst()
	in.Imm = o.imm
	emitted := s.AddOn(in, s.Result(v), o.sources...)
	if parts := o.row().Parts; o.size == 2 && slices.ContainsFunc(parts, isFactorPart) {
		emitted.Operands[len(o.sources)].Limit = vecLow
	}
}

func isFactorPart(p fixed.Part) bool { return p.Name == "EFm" }

func (s selector) selectDirected(v ir.Value) {
	d := directionsOf(s.At(v))
	switch slots := d.slots(); {
	case d.op == CASPAL || d.op == CMPXCHGPAIR:
		s.selectWideExchange(v, d.op)
	case d.results == 1 && !s.At(v).HasEffect() && !d.row().Is(accessing) && !slices.ContainsFunc(slots, slot.isList):
		s.emitOperation(v, s.improved(v))
	default:
		s.emitInFull(v, d, slots)
	}
}

func (s slot) isList() bool { return s.count > 1 }

func tupleClass(registers uint8) mach.Class { return pair + mach.Class(registers-2) }

// emitInFull emits a directed operation that may have any number of results, lists of registers, and an address.
func (s selector) emitInFull(v ir.Value, d directions, slots []slot) {
	in, sources := d.inst(), s.Args(v)
	in.Imm = int64(d.imm)
	if slices.ContainsFunc(slots, slot.isList) {
		in.Traits = mach.Tuples
	}
	operands := s.resultsOf(v, d, slots)
	for _, place := range slots[len(operands):] {
		var operand mach.Operand
		if place.isList() {
			operand = s.TempIn(tupleClass(place.count)).Use()
			s.JoinInto(operand.VReg, sources[:place.count])
		} else {
			operand = s.Use(sources[0])
		}
		operand.Limit = place.limit()
		operands, sources = append(operands, operand), sources[place.count:]
	}
	if len(sources) > 0 {
		operands = append(operands, s.baseAt(sources[0]))
	}
	s.Add(in, operands...)
	if d.results > 0 && slots[0].isList() {
		s.SplitResults(v, operands[0].VReg, int(d.results), ir.Vector(2, ir.I64))
	}
}

// resultsOf returns the operands that a directed operation writes.
func (s selector) resultsOf(v ir.Value, d directions, slots []slot) (operands []mach.Operand) {
	switch {
	case d.results == 0:
		return nil
	case slots[0].isList():
		return []mach.Operand{s.TempIn(tupleClass(d.results)).Def()}
	case d.results == 1 && d.row().Is(fixed.Stores): // the status of an exclusive store needs a register of its own
		return []mach.Operand{s.Result(v).Early()}
	case d.results == 1:
		return []mach.Operand{s.Result(v).Def()}
	}
	for _, r := range s.wordResults(v) {
		operands = append(operands, r.Def())
	}
	return operands
}

// wordResults returns the registers for the two results of v, which are integers.
func (s selector) wordResults(v ir.Value) (results [2]mach.VReg) {
	s.Results(v, results[:])
	for i, r := range results {
		if r == 0 {
			results[i] = s.word()
		}
	}
	return results
}
