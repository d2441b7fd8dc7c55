package slp

import (
	"encoding/binary"

	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// memo remembers prices, since inlining and macros repeat the same few statements all over a program. Its key is all
// that a price depends on, so the result is the same whatever was compiled before.
type memo struct {
	module  *ir.Module
	target  mach.Target
	library *veclib.Library
	prices  map[string]price
	key     []byte
}

// maxRemembered bounds the prices in a memo.
const maxRemembered = 4096

// enter forgets all prices, unless they are for the same module, target and library.
func (m *memo) enter(module *ir.Module, target mach.Target, library *veclib.Library) {
	if m.module != module || m.target != target || m.library != library || len(m.prices) > maxRemembered {
		m.module, m.target, m.library, m.prices = module, target, library, nil
	}
}

// lookUp returns the price of a sketch, if it is known. Otherwise record may follow.
func (m *memo) lookUp(sketch *ir.Func) (p price, known bool) {
	m.key = m.key[:0]
	for v := range ir.Value(len(sketch.Insts)) {
		in := sketch.At(v)
		if in.Op.IsOneOf(ir.Call, ir.WideConst, ir.Extern) { // these mean more than their Inst says
			m.key = m.key[:0]
			return price{}, false
		}
		m.add(uint64(in.Op)|uint64(in.Sub)<<8|uint64(in.Flags)<<16, uint64(in.Type), in.Aux, uint64(in.Block+1))
		addList(m, sketch.Args(v))
		if in.Op == ir.Shuffle {
			addList(m, sketch.Mask(v))
		}
	}
	for b := range sketch.Blocks {
		addList(m, sketch.Blocks[b].Insts)
		for _, edge := range sketch.Blocks[b].Succs {
			m.add(uint64(edge.Block), uint64(edge.Index))
		}
	}
	p, known = m.prices[string(m.key)]
	return p, known
}

func (m *memo) record(p price) {
	if len(m.key) == 0 {
		return
	}
	if m.prices == nil {
		m.prices = map[string]price{}
	}
	m.prices[string(m.key)] = p
}

func (m *memo) add(numbers ...uint64) {
	for _, n := range numbers {
		m.key = binary.AppendUvarint(m.key, n)
	}
}

func addList[T ir.Value | int32](m *memo, list []T) {
	m.add(uint64(len(list)))
	for _, x := range list {
		m.add(uint64(uint32(x)))
	}
}
