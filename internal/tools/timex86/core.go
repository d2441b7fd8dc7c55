//go:build linux && amd64

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/x86"
)

// timeCore prints what no table of instructions shows, beside the model's figures where it has any.
func (h *host) timeCore() {
	fmt.Printf("%s, modelled as %s\n", describeCPU(), h.Info().Model.Name)
	h.timeFrontEnd()
	h.timeMixes()
	h.timeCrossings()
	h.timeForwarding()
	h.timeLevels()
}

func report(what string, figure float64, modelled ...int) {
	fmt.Printf("%-64s %6.2f", what, figure)
	for _, n := range modelled {
		fmt.Printf("   (the model has %d)", n)
	}
	fmt.Println()
}

// repeated returns the cycles of one in a run of some instructions, which differ by their number.
func (h *host) repeated(insts func(i int) []*mach.Inst) float64 {
	var body []byte
	for i := range copies {
		body = append(body, h.encode(insts(i)...)...)
	}
	return h.time(h.loop(body, copies))
}

func (h *host) timeFrontEnd() {
	model, nop := h.Info().Model, h.Pad(nil, 4)
	report("no-ops a cycle", 1/h.time(h.loop(slices.Repeat(nop, 4*copies), 4*copies)), model.IssueWidth)
	for n := 0; n <= 32; n += 4 {
		cycles := h.time(h.loop(slices.Repeat(nop, n), 1))
		report(fmt.Sprintf("cycles of a loop of %d no-ops and its counting", n), cycles)
	}
	report("cycles of a mispredicted branch", 2*(h.timeBranches(2)-h.timeBranches(1)), model.Mispredict)
}

// timeBranches returns the cycles of a branch on bytes that have some values at random, more than any predictor holds.
func (h *host) timeBranches(values int) float64 {
	data := mapMemory(1 << 20)
	for i := range data {
		data[i] = byte(rand.IntN(values))
	}
	test := h.encode(h.at(x86.CMPI, 1, 0, ""))
	step := h.encode(h.inst(h.opcode("add.81"), 8, 1, "r10 r10"))
	const shortJump, skipped = 2, 20
	body := slices.Concat(h.jump(test, ifEqual, len(test)+shortJump+skipped), h.Pad(nil, skipped), step)
	p := h.loopOver(data, body, 1)
	p.count = len(data) / 4
	return h.cycles(p)[0]
}

// timeMixes times instructions that have units of their own, to show whether they share ports of the registers.
func (h *host) timeMixes() {
	size := h.widest()
	product := func(i int) *mach.Inst {
		result := h.Info().Registers.Names[h.regs(results[vector])[i%10]]
		return h.inst(h.opcode("fmadd213ps.a8"), size, 0, result+" "+result+" xmm2 xmm3")
	}
	report("cycles of 4 fused multiply-adds and a store", h.repeated(func(i int) []*mach.Inst {
		store := h.at(x86.MOVUPSM, size, i*int(size), "xmm4")
		return []*mach.Inst{product(4 * i), product(4*i + 1), product(4*i + 2), product(4*i + 3), store}
	}))
	if h.hasMasks() {
		report("cycles of a comparison into a mask and an or of masks", h.repeated(func(int) []*mach.Inst {
			return []*mach.Inst{h.inst(x86.PCMPK[2], size, 0, "k2 xmm2 xmm3"), h.inst(x86.KOR, 2, 0, "k5 k3 k4")}
		}))
		underMask := h.sampleOf(x86.PCMPK[2], func(s *mach.Inst) bool { return s.Size == size && h.isMasked(s) })
		report("cycles of a comparison and another under its mask", h.repeated(func(int) []*mach.Inst {
			return []*mach.Inst{h.inst(x86.PCMPK[2], size, 0, "k1 xmm2 xmm3"), underMask}
		}))
	}
}

func (h *host) timeCrossings() {
	line := h.Info().Model.LineBytes
	for size := uint8(16); size <= h.widest(); size *= 2 {
		for _, op := range [...]mach.Opcode{x86.MOVUPS, x86.MOVUPSM} {
			from := func(start int) float64 {
				return h.repeated(func(i int) []*mach.Inst {
					return []*mach.Inst{h.at(op, size, start+i*int(size), "xmm1")}
				})
			}
			what := map[mach.Opcode]string{x86.MOVUPS: "load", x86.MOVUPSM: "store"}[op]
			aligned := from(0)
			report(fmt.Sprintf("cycles of a %s of %d bytes", what, size), aligned)
			report("  more if it crosses a line", (from(4)-aligned)*float64(line)/float64(size))
		}
	}
}

// timeForwarding times a store and then a load of its bytes, by themselves and in a chain.
func (h *host) timeForwarding() {
	model, size := h.Info().Model, h.widest()
	masked := func(at int) *mach.Inst { return h.at(x86.MASKMOVM[2], 32, at, "xmm6 xmm1") }
	if h.hasMasks() {
		masked = func(at int) *mach.Inst { return h.at(x86.MOVDQUM[2], size, at, "xmm1 k1") }
	}
	type pair struct {
		what     string
		store    func(at int) *mach.Inst
		modelled int
	}
	for _, p := range [...]pair{
		{"a store", func(at int) *mach.Inst { return h.at(x86.MOVUPSM, size, at, "xmm1") }, model.Forward},
		{"a narrower store", func(at int) *mach.Inst { return h.at(x86.MOVUPSM, 16, at, "xmm1") }, model.Stall},
		{"a masked store", masked, model.Stall},
	} {
		into := func(result string) float64 {
			return h.repeated(func(i int) []*mach.Inst {
				return []*mach.Inst{p.store(i * 64), h.at(x86.MOVUPS, size, i*64, result)}
			})
		}
		report("cycles of "+p.what+" and a load of it, in a chain", into("xmm1"), p.modelled)
		report("  and independent of each other", into("xmm2"))
	}
}

// timeLevels goes through a quarter of each cache, and through much more than the last holds.
func (h *host) timeLevels() {
	levels, size := h.Info().Model.Levels, int(h.widest())
	for i, level := range levels {
		bytes := int(level.Bytes / 4)
		if bytes == 0 {
			bytes = int(8 * levels[i-1].Bytes)
		}
		data := mapMemory(max(bytes, dataBytes))
		for at := range data {
			data[at] = 1
		}
		for _, op := range [...]mach.Opcode{x86.MOVUPS, x86.MOVUPSM} {
			const stretch = 1024
			var insts []*mach.Inst
			for at := 0; at < stretch; at += size {
				insts = append(insts, h.at(op, uint8(size), at, "xmm1"))
			}
			start := h.encode(h.inst(x86.MOVI32, 4, int64(bytes/stretch), "r9"), h.inst(x86.MOV, 8, 0, "r11 r10"))
			insts = append(insts, h.inst(h.opcode("add.81"), 8, stretch, "r10 r10"))
			insts = append(insts, h.inst(h.opcode("sub.81"), 8, 1, "r9 r9"))
			body := h.jump(slices.Concat(start, h.encode(insts...)), ifNotEqual, len(start))
			p := h.loopOver(data, append(body, h.encode(h.inst(x86.MOV, 8, 0, "r10 r11"))...), bytes)
			what, modelled := "loaded from", level.Loads
			if op == x86.MOVUPSM {
				what, modelled = "stored to", level.Stores
			}
			report(fmt.Sprintf("bytes a cycle %s %s", what, level.Name), 1/h.cycles(p)[0], int(modelled))
		}
	}
}
