package x86

import (
	"slices"

	"github.com/weft/weft/internal/mach"
)

// correction replaces the throughput that llvm-mca gives some instructions, where that is plainly wrong.
type correction struct {
	ops []mach.Opcode
	// The instructions take fixed + perLane*lanes cycles on a unit that they share. The lanes are those of a
	// vector instruction's widest operand.
	fixed, perLane float32
}

var (
	gathers  = slices.Concat(GATHER[0][2:], GATHER[1][2:], GATHERK[0][2:], GATHERK[1][2:])
	scatters = slices.Concat(SCATTER[0][2:], SCATTER[1][2:])
)

// zenCorrections were measured on a Zen 3 (EPYC, family 25 model 1), in runs of independent instructions.
// It has no scatter, which is taken to cost a gather and a masked store.
var zenCorrections = []correction{
	{gathers, 3.2, 1.3},
	{MASKMOVM[2:], 0, 2},
	{scatters, 3.2, 3.3},
	{[]mach.Opcode{DIV, IDIV}, 6.5, 0},
}

// skylakeCorrections were measured on an Ice Lake Xeon (family 6 model 106), in runs of independent instructions.
// The microcode against gather data sampling, which CPUs from Skylake to Tiger Lake have, adds the fixed part
// of a gather.
var skylakeCorrections = []correction{
	{gathers, 22, 0.65},
	{scatters, 2.4, 1},
}

// sapphireCorrections are llvm-mca's figures for skylake-avx512: those for sapphirerapids leave out the divider,
// and let a gather or scatter move its lanes faster than plain loads and stores of whole vectors can.
var sapphireCorrections = []correction{
	{[]mach.Opcode{DIVF.ps, SQRTF.ps}, 0.3, 0.67},
	{[]mach.Opcode{DIVF.pd, SQRTF.pd}, 0, 2},
	{[]mach.Opcode{DIVF.ss, SQRTF.ss}, 3, 0},
	{[]mach.Opcode{DIVF.sd, SQRTF.sd}, 4, 0},
	{gathers, 0, 0.5},
	{scatters, 0, 1},
}

// correctedPort is the unit that the corrected instructions share.
const correctedPort = "divider/microcode"

// amend changes copies of an instruction's timings, which the table shares with others.
func (m *model) amend(op mach.Opcode, change func(variant int, timing *mach.Timing)) {
	if m.families[op] == nil {
		return
	}
	family := *m.families[op]
	for variant, listed := range family {
		if listed != nil {
			family[variant] = new(*listed)
			change(variant, family[variant])
		}
	}
	m.families[op] = &family
}

func (m *model) correct() {
	if len(m.corrections) == 0 {
		return
	}
	unit := mach.PortSet(1) << len(m.Ports)
	m.Ports = append(m.Ports, correctedPort)
	for _, c := range m.corrections {
		for _, op := range c.ops {
			m.amend(op, func(variant int, timing *mach.Timing) {
				c.apply(timing, rows[op].lanesAt(1<<(variant/sizeVariant)), unit)
			})
		}
	}
}

func (c correction) apply(timing *mach.Timing, lanes int, unit mach.PortSet) {
	cycles := c.fixed + float32(c.perLane*float32(lanes))
	uses := []mach.PortUse{{Ports: unit, Cycles: cycles}}
	for _, use := range timing.Uses {
		use.Cycles = min(use.Cycles, cycles)
		uses = append(uses, use)
	}
	timing.Uses, timing.Latency = uses, max(timing.Latency, int(cycles))
}

func (r *row) lanesAt(size int) int {
	if r.is(halfReg) {
		return size / 8
	}
	return size / max(1, int(r.lane))
}
