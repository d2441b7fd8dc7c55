package amdgpu

import (
	"strings"

	"github.com/weft/weft/internal/mach"
)

// counter counts the accesses that a wave has issued and that are not done.
type counter int

const (
	vectorCounter counter = iota // global and private memory, in order
	sharedCounter                // shared memory, in order, and scalar loads, in any
)

var counterNames = [...]string{"vmcnt", "lgkmcnt"}

var counterLimits = counts{63, 15}

// counts has, for each counter, a number of accesses that may still be under way.
type counts [2]uint8

const noWait = 255

func waitFor(c counts) mach.Inst { return mach.Inst{Op: sWait, Imm: int64(c[0]) | int64(c[1])<<8} }

func waitsOf(in *mach.Inst) counts { return counts{uint8(in.Imm), uint8(in.Imm >> 8)} }

// pending is what one counter may be waiting for.
type pending struct {
	ranks    [mach.MaxUnits]uint8 // by register: 1 + the accesses issued since the one that writes it, or 0
	busy     bool
	anyOrder bool
}

type waitState [2]pending

func (p *pending) meet(other *pending) {
	p.busy, p.anyOrder = p.busy || other.busy, p.anyOrder || other.anyOrder
	for r, rank := range other.ranks {
		if rank != 0 && (p.ranks[r] == 0 || rank < p.ranks[r]) {
			p.ranks[r] = rank
		}
	}
}

func (p *pending) wait(count uint8) {
	if count == 0 {
		*p = pending{}
	}
	for r, rank := range p.ranks {
		if rank > count {
			p.ranks[r] = 0
		}
	}
}

func (p *pending) issue(in *mach.Inst, anyOrder bool, limit uint8) {
	for r, rank := range p.ranks {
		if rank != 0 {
			p.ranks[r] = min(rank+1, limit)
		}
	}
	for r, written := range unitsOf(in) {
		if written {
			p.ranks[r] = 1
		}
	}
	p.busy, p.anyOrder = true, p.anyOrder || anyOrder
}

// step returns what must be waited for before an instruction, and passes both.
func (w *waitState) step(in *mach.Inst) (needed counts) {
	for c := range w {
		p := &w[c]
		if needed[c] = noWait; !p.busy {
			continue
		}
		for r := range unitsOf(in) {
			if p.ranks[r] != 0 {
				needed[c] = min(needed[c], p.ranks[r]-1)
			}
		}
		if in.Op == sWait || in.Op == sBarrier || p.anyOrder && needed[c] != noWait {
			needed[c] = 0
		}
		if needed[c] != noWait {
			p.wait(needed[c])
		}
	}
	flat := runsOn(in, vectorMemory) && strings.HasPrefix(rowOf(in.Op).name, "flat") // which may reach either memory
	if runsOn(in, vectorMemory) {
		w[vectorCounter].issue(in, flat, counterLimits[vectorCounter])
	}
	if flat || runsOn(in, sharedMemory) || runsOn(in, scalarMemory) {
		w[sharedCounter].issue(in, !runsOn(in, sharedMemory), counterLimits[sharedCounter])
	}
	return needed
}

// insertWaits puts a wait before each instruction that names a register which a load has yet to write. It cuts
// down those of fences to the counters that may be busy.
func insertWaits(f *mach.Func) {
	entering := make([]waitState, len(f.Blocks))
	for changed := true; changed; {
		changed = false
		for _, b := range f.Order {
			state := entering[b]
			for _, in := range f.Blocks[b].Insts {
				state.step(in)
			}
			for _, edge := range f.Blocks[b].Succs {
				next := &entering[edge.Block]
				before := *next
				next[vectorCounter].meet(&state[vectorCounter])
				next[sharedCounter].meet(&state[sharedCounter])
				changed = changed || before != *next
			}
		}
	}
	for _, b := range f.Order {
		var out []*mach.Inst
		for _, in := range f.Blocks[b].Insts {
			if needed := entering[b].step(in); needed != (counts{noWait, noWait}) {
				wait := f.NewInst(waitFor(needed))
				wait.Pos, out = in.Pos, append(out, wait)
			}
			if in.Op != sWait {
				out = append(out, in)
			}
		}
		f.Blocks[b].Insts = out
	}
}
