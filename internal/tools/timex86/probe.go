//go:build linux && amd64

package main

import (
	"math"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/weft/weft/internal/driver/load"
)

// probe is a function of some data and a count, which is to be timed.
type probe struct {
	entry, data uintptr
	count       int
	each        int // how many times a run of the body does what is timed
}

// loop makes a probe of a body that does something each times. It is good until the text has been filled once more.
func (h *host) loop(body []byte, each int) probe { return h.loopOver(h.data, body, each) }

func (h *host) loopOver(data, body []byte, each int) probe {
	code := h.function(body)
	if h.used+len(code) > len(h.text) {
		h.used = 0
	}
	check(unix.Mprotect(h.text, unix.PROT_READ|unix.PROT_WRITE))
	copy(h.text[h.used:], code)
	check(unix.Mprotect(h.text, unix.PROT_READ|unix.PROT_EXEC))
	p := probe{entry: addressOf(h.text[h.used:]), data: addressOf(data), count: 1, each: each}
	h.used += (len(code) + 63) &^ 63
	return p.lengthened()
}

// lengthened returns p with a count that makes its run long beside the error of the clock.
func (p probe) lengthened() probe {
	const enough = 3000 // nanoseconds
	for min(p.run(p.count), p.run(p.count)) < enough {
		p.count *= 2
	}
	return p
}

func (p probe) run(count int) (nanoseconds float64) {
	start := time.Now()
	load.Call(p.entry, p.data, uintptr(count))
	return float64(time.Since(start))
}

// nanoseconds returns what the probe's subject takes: the slope between two counts, each timed at its best.
func (p probe) nanoseconds() float64 {
	const tries = 5
	short, long := math.Inf(1), math.Inf(1)
	for range tries {
		short, long = min(short, p.run(p.count)), min(long, p.run(3*p.count))
	}
	return (long - short) / float64(2*p.count*p.each)
}

// startClock makes the probe that takes one cycle, a chain of additions, in text that is never used again.
func (h *host) startClock() {
	const additions = 100
	h.clock = h.loop(slices.Repeat(h.encode(h.inst(h.opcode("add.3"), 8, 0, "rbx rbx rsi")), additions), additions)
	h.text, h.used = mapMemory(textBytes), 0
}

// cycles times some probes against the clock.
func (h *host) cycles(probes ...probe) []float64 {
	cycle, cycles := h.clock.nanoseconds(), make([]float64, len(probes))
	for i, p := range probes {
		cycles[i] = p.nanoseconds()
	}
	cycle = min(cycle, h.clock.nanoseconds())
	for i := range cycles {
		cycles[i] /= cycle
	}
	return cycles
}

// typical picks a figure from those of the passes. Other work on the core adds time far more often than a change of
// frequency takes any away, so it is a low one, but not the lowest.
func typical(figures []float64) float64 {
	return slices.Sorted(slices.Values(figures))[(len(figures)+3)/8]
}

// time returns the cycles of one probe, from moments that are far enough apart for some to be quiet.
func (h *host) time(p probe) float64 { return h.timeEach([]probe{p})[0] }

func (h *host) timeEach(probes []probe) []float64 {
	figures, cycles := make([][]float64, len(probes)), make([]float64, len(probes))
	for range 4 * *passes {
		time.Sleep(3 * time.Millisecond)
		for i, p := range probes {
			figures[i] = append(figures[i], h.cycles(p)...)
		}
	}
	for i := range cycles {
		cycles[i] = typical(figures[i])
	}
	return cycles
}
