package opt

import "github.com/weft/weft/internal/ir"

// mergeStores looks for runs of stores in a block that each write a piece of one number. Nothing else in a run touches
// memory, so the wide store may stand where the last of them does.
func (m *merger) mergeStores(b ir.Block) {
	var run []piece
	number := ir.None
	for _, v := range m.Blocks[b].Insts {
		if in := m.At(v); !in.Reads() && !in.Writes() {
			continue
		}
		whole, shift := m.storedPart(v)
		if whole != number || len(run) == maxMergedBits/8 {
			m.storeWhole(number, run)
			run, number = run[:0], whole
		}
		if whole != ir.None {
			run = append(run, m.pieceOf(v, shift))
		}
	}
	m.storeWhole(number, run)
}

// storedPart returns the number from whose bit shift on a store takes its value, or None.
func (m *merger) storedPart(v ir.Value) (number ir.Value, shift int) {
	if m.Op(v) != ir.Store || m.Op(m.Arg(v, 1)) != ir.Trunc || !m.isMergeable(v) {
		return ir.None, 0
	}
	number = m.Resolve(m.Arg(m.Arg(v, 1), 0))
	if op := m.Op(number); op == ir.LShr || op == ir.AShr {
		// If the piece lies within the number, the bits that were shifted in do not matter.
		count, constant := m.Uint(m.Arg(number, 1))
		if constant && count <= uint64(m.Type(number).Bits()-m.DataType(v).Bits()) {
			return m.Resolve(m.Arg(number, 0)), int(count)
		}
	}
	return number, 0
}

// storeWhole replaces a run by one store, if its pieces fit together.
func (m *merger) storeWhole(number ir.Value, run []piece) {
	if len(run) < 2 {
		return
	}
	last := run[len(run)-1].access
	w, adjacent := m.join(run)
	if !adjacent {
		return
	}
	b, x := m.inserting(last), number
	if w.shift > 0 {
		x = b.ApplyInt(ir.LShr, x, int64(w.shift))
	}
	x = b.Cast(ir.Trunc, w.t, x)
	if w.swapped {
		x = b.Apply(ir.BSwap, x)
	}
	b.Memory(ir.Store, ir.Void, m.At(w.lowest.access).Align(), w.access, m.Arg(w.lowest.access, 0), x)
	for _, p := range run {
		m.Remove(p.access)
	}
}
