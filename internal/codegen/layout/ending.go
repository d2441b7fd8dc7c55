package layout

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// endings is a hash table of blocks, by how they end.
type endings struct{ slots []ending }

// ending is a slot of that table. Its hash is 0 if it is free.
type ending struct {
	hash  uint32
	block ir.Block
}

// maxProbes bounds a search. A block that finds no slot within it is left out.
const maxProbes = 16

// reset makes room for some blocks, and for one tail that is split off each.
func (t *endings) reset(blocks int) { t.slots = ir.Resize(t.slots, ir.CeilPow2(4*blocks)) }

func (t *endings) slot(hash, probe uint32) *ending {
	return &t.slots[(hash+probe)&uint32(len(t.slots)-1)]
}

func (t *endings) add(hash uint32, b ir.Block) {
	for probe := range uint32(maxProbes) {
		if s := t.slot(hash, probe); s.hash == 0 {
			*s = ending{hash, b}
			return
		}
	}
}

// find returns the first entry with a hash whose block suits, or nil.
func (t *endings) find(hash uint32, suits func(ir.Block) bool) *ending {
	for probe := range uint32(maxProbes) {
		switch s := t.slot(hash, probe); {
		case s.hash == 0:
			return nil
		case s.hash == hash && suits(s.block):
			return s
		}
	}
	return nil
}

// hashEnding returns a hash, which is not 0, of where b leads and of its last instructions.
func (p *Placer) hashEnding(b ir.Block) uint32 {
	const golden = 0x9E3779B97F4A7C15
	block, hash := &p.f.Blocks[b], uint64(1)
	mix := func(n uint64) { hash = (hash ^ hash>>32 ^ n) * golden }
	for _, e := range block.Succs {
		mix(uint64(p.destination(e.Block)))
	}
	for _, in := range block.Insts[len(block.Insts)-reach(block):] {
		mix(uint64(in.Op) | uint64(in.Cond)<<16 | uint64(in.Disp)<<32)
		mix(uint64(in.Imm))
		if in.Ref.Kind == mach.GlobalRef || in.Ref.Kind == mach.SlotRef {
			mix(uint64(in.Ref.Index))
		}
		for _, o := range in.Operands {
			mix(uint64(o.Reg))
		}
	}
	return max(1, uint32(hash>>32))
}
