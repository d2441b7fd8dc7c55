//go:build linux && amd64

package main

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/mach/cpumodel"
	"github.com/weft/weft/internal/target/x86"
	"github.com/weft/weft/internal/tools/measured"
)

// untimed matches the families that cannot be repeated as they are: they jump, trap, use the stack or the x87 stack,
// or write a second register.
var untimed = regexp.MustCompile(`^(j|jmpq?|callq|retq|ud2|int3|pushq|popq|vzeroupper|mfence|movntps|prefetch\w*|` +
	`xchg|xadd|cmpxchg|mulx|cltd|cqto)\.|^i?mul\.f7|^f\w+\.d[9b-f]$`)

// copies is how many of an instruction a loop has.
const copies = 60

func keyOf(in *mach.Inst) measured.Key {
	family, variant := x86.TimingKey(in)
	return measured.Key{Family: family, Variant: variant}
}

// subject is an instruction, and its cycles in each pass: alone, in a chain, among simple instructions, and beside
// each rival.
type subject struct {
	*mach.Inst
	alone, chained, crowded []float64
	beside                  [len(rivals)][]float64
}

func (h *host) timeInstructions(path string) {
	var subjects []*subject
	all := map[measured.Key]measured.Figures{}
	for _, in := range h.samples {
		if _, seen := all[keyOf(in)]; !seen && !untimed.MatchString(keyOf(in).Family) {
			all[keyOf(in)], subjects = measured.Figures{}, append(subjects, &subject{Inst: in})
		}
	}
	for range *passes { // one after another, so that a busy moment spoils only one of a subject's figures
		for _, s := range subjects {
			h.timeOnce(s)
		}
	}
	backLatencies, simpleCycles := h.timeRoundTrips(), map[mach.Opcode]float64{}
	for _, s := range subjects {
		if simple := h.simple(s.Inst); s.Op == simple.Op && keyOf(s.Inst) == keyOf(simple) {
			simpleCycles[s.Op] = rounded(typical(s.alone))
		}
	}
	for _, s := range subjects {
		all[keyOf(s.Inst)] = h.figures(s, backLatencies, simpleCycles)
		h.printCorrection(s.Inst, all[keyOf(s.Inst)])
	}
	if path != "" {
		header := "# Measured by internal/tools/timex86 on " + describeCPU() +
			". Package measured explains the lines.\n"
		check(os.WriteFile(path, []byte(header+measured.Format(all)), 0o644))
	}
}

func (h *host) timeOnce(s *subject) {
	h.fillData(wideIndices.MatchString(keyOf(s.Inst).Family))
	var probes []probe
	var lists []*[]float64
	add := func(list *[]float64, body []byte) {
		probes, lists = append(probes, h.loop(body, copies)), append(lists, list)
	}
	add(&s.alone, h.independent(s.Inst, nil))
	add(&s.crowded, h.independent(s.Inst, slices.Repeat(h.encode(h.simple(s.Inst)), crowd)))
	if links := h.chain(s.Inst); links != nil {
		add(&s.chained, slices.Repeat(h.encode(links...), copies))
	}
	takesFewUnits := len(s.alone) == 0 || slices.Min(s.alone) > 0.4
	if h.isVectorWork(s.Inst) && !isInMemory(s.Inst) && takesFewUnits {
		for i, r := range rivals {
			rival := h.inst(h.opcode(r.family), 32, 0, "xmm15 xmm6 xmm6")
			add(&s.beside[i], h.independent(s.Inst, h.encode(rival, rival)))
		}
	}
	for i, cycles := range h.cycles(probes...) {
		*lists[i] = append(*lists[i], cycles)
	}
}

var wideIndices = regexp.MustCompile(`^p(gather|scatter)q`)

// rivals each run on two of the vector units, so two of them take a cycle.
var rivals = [...]struct {
	kind   measured.Rival
	family string
}{
	{measured.Multiply, "mulps.59"}, {measured.Add, "addps.58"},
	{measured.Shuffle, "permd.36"}, {measured.IntegerMultiply, "pmaddwd.f5"},
}

// simple returns an instruction that any unit of the same kind as in's can run.
func (h *host) simple(in *mach.Inst) *mach.Inst {
	if h.isVectorWork(in) {
		return h.inst(x86.PADD[2], 16, 0, "xmm15 xmm6 xmm6")
	}
	return h.inst(x86.CMP, 4, 0, "rdi rcx")
}

func (h *host) isVectorWork(in *mach.Inst) bool {
	return slices.ContainsFunc(in.Operands, func(o mach.Operand) bool { return h.bankOf(o.Reg) != general })
}

// results has the registers that copies of an instruction write in turn. The first of each is that of the samples.
var results = map[bank]string{
	general: "rbx rbp rax rdx r9 r11 r12 r13 r14 r15",
	vector:  "xmm1 xmm0 xmm5 xmm8 xmm9 xmm10 xmm11 xmm12 xmm13 xmm14",
	mask:    "k2 k0 k6 k7",
}

// crowd is how many simple instructions go with each copy, to keep every unit of their kind busy. Whatever the copy
// then adds to the time is its work on those units.
const crowd = 6

// independent returns copies of an instruction that do not wait for each other, each followed by some other code.
// They go through memory as a loop over an array would.
func (h *host) independent(sample *mach.Inst, filler []byte) (code []byte) {
	isDivision := sample.Op == x86.DIV || sample.Op == x86.IDIV
	var pool []mach.Reg
	if len(sample.Operands) > 0 {
		pool = h.regs(results[h.bankOf(sample.Operands[0].Reg)])
	}
	for i := range copies {
		in := *sample
		in.Disp, in.Operands = int32(i*max(8, x86.AccessBytes(&in))), slices.Clone(in.Operands)
		for j := range in.Operands {
			if in.Operands[j].Reg == pool[0] && !isDivision {
				in.Operands[j].Reg = pool[i%len(pool)]
			}
		}
		code = slices.Concat(code, h.encode(h.renewal(&in)...), h.encode(&in), filler)
	}
	return code
}

// renewal returns the instructions that restore the operands which an instruction uses up.
func (h *host) renewal(in *mach.Inst) []*mach.Inst {
	switch {
	case in.Op == x86.DIV || in.Op == x86.IDIV:
		// The quotient has about half the bits of its type, and memory holds the divisor too.
		dividend := int64(1)<<(4*in.Size+1) - 1
		h.data[in.Disp] = 3
		clear(h.data[in.Disp+1:][:in.Size-1])
		return []*mach.Inst{h.inst(x86.MOVABS, 8, dividend, "rax"), h.inst(x86.MOVI32, 4, 0, "rdx")}
	case in.Operand(mach.Index) == nil || in.Op == x86.LEA:
		return nil
	case h.isMasked(in):
		return []*mach.Inst{h.inst(x86.ONESK, 2, 0, "k1")}
	}
	return []*mach.Inst{{Op: x86.ONESV, Size: in.Size, Operands: in.Operands[2:3]}}
}

// source returns the number of the last operand that is neither a mask nor a count, or 0 if only the result is one.
func (h *host) source(in *mach.Inst) int {
	last := len(in.Operands) - 1
	for last > 0 && slices.Contains(h.regs("k1 rcx"), in.Operands[last].Reg) {
		last--
	}
	return last
}

// chain returns an instruction on registers whose result is its source, or else the instruction and a move that takes
// its result back to the bank of its source. If it reads the flags, a comparison takes its result back to those.
func (h *host) chain(sample *mach.Inst) []*mach.Inst {
	if len(sample.Operands) < 2 || isInMemory(sample) {
		return nil
	}
	in := *sample
	in.Operands = slices.Clone(in.Operands)
	result, source := in.Operands[0].Reg, &in.Operands[h.source(&in)].Reg
	switch {
	case h.bankOf(result) != h.bankOf(*source):
		return []*mach.Inst{&in, h.move(*source, result)}
	case h.Timing(&in).ReadsFlags:
		return []*mach.Inst{&in, {Op: x86.CMP, Size: 8, Operands: []mach.Operand{result.Use(), source.Use()}}}
	case in.Operands[1].Reg != result: // a result that overwrites an operand is a chain already
		*source = result
	}
	return []*mach.Inst{&in}
}

// crossing is a move from one bank of registers to another.
type crossing struct{ to, from bank }

var moves = map[crossing]mach.Opcode{
	{vector, general}: x86.MOVIN[2], {general, vector}: x86.MOVOUT[2],
	{mask, general}: x86.KMOVIN[1], {general, mask}: x86.KMOVOUT[1],
	{vector, mask}: x86.PMOVM2[2], {mask, vector}: x86.PMOV2M[2],
}

func (h *host) move(to, from mach.Reg) *mach.Inst {
	op := moves[crossing{h.bankOf(to), h.bankOf(from)}]
	return &mach.Inst{Op: op, Size: 16, Operands: []mach.Operand{to.Use(), from.Use()}}
}

// timeRoundTrips returns the latency of each move between banks, which is taken to be half that of going both ways.
func (h *host) timeRoundTrips() map[mach.Opcode]float64 {
	latencies := map[mach.Opcode]float64{x86.CMP: 1}
	for c, op := range moves {
		if h.hasMasks() || c.to != mask && c.from != mask {
			to, from := h.regs(results[c.to])[0], h.regs(results[c.from])[0]
			trip := h.encode(h.move(to, from), h.move(from, to))
			latencies[op] = math.Round(h.time(h.loop(slices.Repeat(trip, copies), copies))) / 2
		}
	}
	return latencies
}

func (h *host) figures(s *subject, backLatencies, simpleCycles map[mach.Opcode]float64) measured.Figures {
	alone, crowded := typical(s.alone), typical(s.crowded)
	f := measured.Figures{Latency: measured.Unknown, Throughput: rounded(alone), Ops: measured.Unknown}
	// A run that is no slower than one of the copies alone shows nothing. A comparison, say, makes no chain.
	const slower = 1.3
	if links := h.chain(s.Inst); links != nil && typical(s.chained) > slower*alone {
		f.Latency = typical(s.chained)
		if len(links) > 1 {
			f.Latency -= backLatencies[links[1].Op]
		}
		f.Latency = max(0, math.Round(f.Latency))
	}
	if crowded > slower*alone {
		f.Ops = max(0, math.Round(crowded/simpleCycles[h.simple(s.Inst).Op]-crowd))
	}
	// On the units of a rival, its time adds to the rival's cycle.
	most := max(1, alone) + 0.3
	for i, beside := range s.beside {
		if len(beside) == len(s.alone) && typical(beside) > most {
			most, f.Rival = typical(beside), rivals[i].kind
		}
	}
	return f
}

// rounded returns the nearest figure that some units can give. Hardly any run reaches that exactly, so a measurement
// is first taken down a little.
func rounded(cycles float64) float64 {
	cycles *= 0.97
	if cycles > 1.75 {
		return math.Round(2*cycles) / 2
	}
	distance := func(x float64) float64 { return max(x/cycles, cycles/x) }
	nearest := 1.5
	for _, x := range [...]float64{1. / 8, 1. / 6, 1. / 4, 1. / 3, 1. / 2, 2. / 3, 1} {
		if distance(x) < distance(nearest) {
			nearest = x
		}
	}
	return nearest
}

type anonymous struct{}

func (anonymous) AppendRef(out []byte, _ mach.Ref) []byte { return out }

// printCorrection prints an instruction if the model is wrong about it.
func (h *host) printCorrection(in *mach.Inst, f measured.Figures) {
	const tolerance = 1.2
	timing := h.Timing(in)
	throughput := cpumodel.Throughput(&timing, h.Info().Model.IssueWidth)
	wrongLatency := f.Latency != measured.Unknown && int(f.Latency) != timing.Latency
	if wrongLatency || max(throughput/f.Throughput, f.Throughput/throughput) > tolerance {
		text := strings.ReplaceAll(string(h.Format(nil, in, anonymous{})), "\t", " ")
		fmt.Printf("%-52s throughput %5.2f, not %5.2f", text, f.Throughput, throughput)
		if wrongLatency {
			fmt.Printf("; latency %g, not %d", f.Latency, timing.Latency)
		}
		fmt.Println()
	}
}
