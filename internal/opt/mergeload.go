package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// mergeLoads looks for the numbers in a block that are made of nothing but loaded pieces.
func (m *merger) mergeLoads(b ir.Block) {
	// Going backward meets a whole number before the parts that it is built from.
	var merged []ir.Value
	for i := len(m.Blocks[b].Insts) - 1; i >= 0; i-- {
		root := m.Blocks[b].Insts[i]
		if !m.joinsPieces(root) || slices.Contains(merged, root) {
			continue
		}
		tree := loadTree{merger: m}
		allPieces := tree.collect(root, 0, m.Type(root).Bits())
		if !allPieces {
			continue
		}
		w, adjacent := m.join(tree.pieces)
		if adjacent && m.seeSameMemory(tree.pieces, b, i) {
			m.loadWhole(root, w)
			merged = tree.joins
		}
	}
}

// joinsPieces reports whether v may put two pieces together. Where no bit is in both, these operations are all alike.
func (m *merger) joinsPieces(v ir.Value) bool {
	in := m.At(v)
	if in.Op != ir.Or && in.Op != ir.Add && in.Op != ir.Xor {
		return false
	}
	return !in.Type.IsVector() && in.Type.Bits() <= maxMergedBits
}

// loadTree is the expression that assembles a number.
type loadTree struct {
	*merger
	pieces []piece
	joins  []ir.Value
	steps  int
}

// collect reports whether v, shifted left, is made of loads whose bits all stay below limit.
func (t *loadTree) collect(v ir.Value, shift, limit int) bool {
	const maxSteps = 40
	t.steps++
	v = t.Resolve(v)
	limit = min(limit, shift+t.Type(v).Bits()) // what is shifted beyond v's own width is lost
	switch {
	case t.steps > maxSteps:
		return false
	case t.Op(v) == ir.Load:
		if !t.isMergeable(v) || shift+t.Type(v).Bits() > limit {
			return false
		}
		t.pieces = append(t.pieces, t.pieceOf(v, shift))
		return true
	case t.Op(v) == ir.ZExt:
		return t.collect(t.Arg(v, 0), shift, limit)
	case t.Op(v) == ir.Shl:
		count, constant := t.Uint(t.Arg(v, 1))
		return constant && count < maxMergedBits && t.collect(t.Arg(v, 0), shift+int(count), limit)
	case t.joinsPieces(v):
		t.joins = append(t.joins, v)
		return t.collect(t.Arg(v, 1), shift, limit) && t.collect(t.Arg(v, 0), shift, limit)
	}
	return false
}

// seeSameMemory reports whether all pieces are loaded on the straight way to b's instruction i, with no write since.
// Each has then run, so the wide load can read nothing that they did not.
func (m *merger) seeSameMemory(pieces []piece, b ir.Block, i int) bool {
	left := len(pieces)
	for range maxMergeSpan {
		if i == 0 {
			if len(m.Blocks[b].Preds) != 1 {
				return false
			}
			b = m.Pred(b, 0)
			i = len(m.Blocks[b].Insts)
		}
		i--
		v := m.Blocks[b].Insts[i]
		if m.At(v).Writes() {
			return false
		}
		if slices.ContainsFunc(pieces, func(p piece) bool { return p.access == v }) {
			left--
		}
		if left == 0 {
			return true
		}
	}
	return false
}

func (m *merger) loadWhole(root ir.Value, w wideAccess) {
	b, narrow := m.inserting(root), w.lowest.access
	x := b.Memory(ir.Load, w.t, m.At(narrow).Align(), w.access, m.Arg(narrow, 0))
	if w.swapped {
		x = b.Apply(ir.BSwap, x)
	}
	x = b.Cast(ir.ZExt, m.Type(root), x)
	if w.shift > 0 {
		x = b.ApplyInt(ir.Shl, x, int64(w.shift))
	}
	m.Replace(root, x)
}
