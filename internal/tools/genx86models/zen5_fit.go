package main

import (
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/mach/cpumodel"
	"github.com/weft/weft/internal/target/x86"
	"github.com/weft/weft/internal/tools/measured"
)

// fit returns a timing on Zen 5's units that gives an instruction's measured figures.
func (f *fitter) fit(in *mach.Inst) mach.Timing {
	family, variant := x86.TimingKey(in)
	key := measured.Key{Family: family, Variant: variant}
	timing := f.inherited(key)
	own, isMeasured := f.figures[key]
	if !isMeasured {
		return timing
	}
	plainKey := onRegisters(key)
	plain, hasPlain := f.figures[plainKey]
	if !hasPlain {
		plain = own
	}
	if plain.Latency != measured.Unknown {
		timing.Latency = measuredLatency(key, own, plain, timing.Latency, f.inherited(plainKey).Latency)
	}

	var work []mach.PortUse
	timing.MicroOps = max(1, min(timing.MicroOps, int(own.Throughput*zen5Issue+0.5)))
	switch cycles := float32(own.Throughput); {
	case strings.HasPrefix(family, "pgather") || strings.HasPrefix(family, "pscatter"):
		// Microcode has the front end to itself while it runs.
		timing.MicroOps, timing.Latency = int(own.Throughput*zen5Issue), timing.Latency+2*int(own.Throughput)
		work = []mach.PortUse{{Ports: zen5("Microcode"), Cycles: cycles}}
	case in.Op == x86.DIV || in.Op == x86.IDIV:
		work = []mach.PortUse{{Ports: zen5("Divider"), Cycles: cycles}}
	case strings.HasPrefix(family, "div") || strings.HasPrefix(family, "sqrt"):
		work = []mach.PortUse{{Ports: zen5("FPDivider"), Cycles: cycles}, {Ports: zen5("FP0 FP1"), Cycles: 1}}
	case f.usesOnlyMasks(in):
		work = []mach.PortUse{{Ports: zen5("Mask"), Cycles: 1}, {Ports: vectorUnits, Cycles: 1}}
	case f.usesVectors(in):
		work = vectorWork(own, plain)
	default:
		work = integerWork(own, plain, timing.Uses, in.Traits&mach.Stores != 0)
	}
	timing.Uses = slices.Concat(work, f.transfers(in, own), f.registerPorts(in, own, plain))
	stretch(&timing, len(work), own.Throughput)
	return timing
}

// isGeneral reports whether an operand is a general register that holds data, not an address.
func (f *fitter) isGeneral(o mach.Operand) bool {
	return o.Role == mach.Use && f.registers[o.Reg][0] == 'r'
}

func (f *fitter) usesVectors(in *mach.Inst) bool {
	return slices.ContainsFunc(in.Operands, func(o mach.Operand) bool { return f.registers[o.Reg][0] != 'r' })
}

func (f *fitter) usesOnlyMasks(in *mach.Inst) bool {
	isOther := func(o mach.Operand) bool { return f.registers[o.Reg][0] != 'k' }
	return len(in.Operands) > 0 && !slices.ContainsFunc(in.Operands, isOther)
}

// vectorWork puts on a rival's units as many operations as make the throughput, and the others on any vector unit.
func vectorWork(own, plain measured.Figures) []mach.PortUse {
	ops := own.Ops
	if ops == measured.Unknown {
		ops = math.Round(2 * own.Throughput)
	}
	units, hasRival := unitsOfTheRival[plain.Rival]
	switch {
	case ops == 0:
		return nil
	case !hasRival:
		return []mach.PortUse{{Ports: vectorUnits, Cycles: float32(ops)}}
	}
	bound := max(1, min(ops, math.Floor(2*own.Throughput)))
	return []mach.PortUse{{Ports: units, Cycles: float32(bound)}, {Ports: vectorUnits, Cycles: float32(ops - bound)}}
}

// integerWork tells the units by the throughput on registers, and by Zen 4's units.
func integerWork(own, plain measured.Figures, inherited []mach.PortUse, stores bool) []mach.PortUse {
	on := func(units mach.PortSet) bool {
		return slices.ContainsFunc(inherited, func(use mach.PortUse) bool { return use.Ports == units })
	}
	units := integerUnits
	switch {
	case own.Ops == 0:
		return nil
	case plain.Throughput < 0.3 || stores:
	case on(multiplyUnits):
		units = multiplyUnits
	case on(conditionUnits):
		units = conditionUnits
	case on(shiftUnits):
		units = shiftUnits
	}
	if units == integerUnits {
		return []mach.PortUse{{Ports: units, Cycles: float32(max(1, own.Ops))}}
	}
	return []mach.PortUse{{Ports: units, Cycles: 1}, {Ports: integerUnits, Cycles: float32(max(0, own.Ops-1))}}
}

// transfers returns the work of moving an instruction's data to and from memory, and between banks of registers.
func (f *fitter) transfers(in *mach.Inst, own measured.Figures) (uses []mach.PortUse) {
	add := func(ports string, cycles float32) {
		uses = append(uses, mach.PortUse{Ports: zen5(ports), Cycles: cycles})
	}
	isVector, loads, stores := f.usesVectors(in), in.Traits&mach.Loads != 0, in.Traits&mach.Stores != 0
	if loads || stores {
		add("AGU", 1)
	}
	if loads {
		add("Load", 1)
	}
	if stores {
		add("Store", min(2, float32(math.Round(2*own.Throughput))))
	}
	if !isVector {
		return uses
	}
	if loads {
		add("FPLoad", 1)
	}
	setsFlags := f.target.Timing(in).SetsFlags
	if stores || setsFlags || f.isGeneral(in.Operands[0]) {
		add("FP45", 1)
	}
	if slices.ContainsFunc(in.Operands[1:], f.isGeneral) {
		add("FPIn", 1)
	}
	return uses
}

// registerPorts returns the work on two limits that only a mix of instructions shows, as `timex86 core` does. Two
// instructions a cycle can write a mask. Two can read a third vector, by ports that a store of 64 bytes needs too.
func (f *fitter) registerPorts(in *mach.Inst, own, plain measured.Figures) []mach.PortUse {
	if len(in.Operands) == 0 || f.usesOnlyMasks(in) {
		return nil
	}
	isMask := func(o mach.Operand) bool { return f.registers[o.Reg][0] == 'k' }
	sources := len(slices.DeleteFunc(slices.Clone(in.Operands[1:]), isMask)) // an address stands for its operand
	switch isStore := in.Traits&mach.Stores != 0; {
	case isStore && in.Size == 64 && own.Throughput == 1:
		return []mach.PortUse{{Ports: zen5("FPThird"), Cycles: 1.5}}
	case isStore || !f.usesVectors(in):
		return nil
	case isMask(in.Operands[0]) && slices.ContainsFunc(in.Operands[1:], isMask):
		return []mach.PortUse{{Ports: zen5("Mask"), Cycles: 1.5}}
	case isMask(in.Operands[0]):
		return []mach.PortUse{{Ports: zen5("Mask"), Cycles: 1}}
	case sources == 3 && plain.Throughput >= 0.5:
		return []mach.PortUse{{Ports: zen5("FPThird"), Cycles: 1}}
	}
	return nil
}

// stretch scales the first uses, which are the computing, so that the timing has the measured throughput.
func stretch(timing *mach.Timing, computing int, throughput float64) {
	const tolerance = 1.1
	if cpumodel.Throughput(timing, zen5Issue)*tolerance >= throughput {
		return
	}
	if computing == 0 {
		timing.Uses = append(timing.Uses, mach.PortUse{Ports: zen5("Microcode"), Cycles: float32(throughput)})
		return
	}
	first := &timing.Uses[0]
	first.Cycles = cyclesFor(throughput, first.Ports)
}

// cyclesFor returns the work on some units that takes them a reciprocal throughput.
func cyclesFor(throughput float64, units mach.PortSet) float32 {
	return float32(math.Round(100*throughput*float64(units.Len())) / 100)
}
