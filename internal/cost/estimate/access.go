package estimate

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// accesses lists the loads and stores of a loop, and where each is. It reads the legal IR that the instructions were
// selected from, in which an access has the size of the machine's, and addresses are sums on every target.
type accesses struct {
	code   *mach.Func
	header ir.Block
	all    []access

	streams []stream
	stores  []int // indices into all
	waits   []wait
	depths  []int32
}

// access is a load or a store.
type access struct {
	address
	bytes    int64
	element  int64   // the bytes of one lane
	weight   float32 // its runs in an iteration
	lanes    int     // of a gather or a scatter, each of which has its own address; otherwise 1
	isStore  bool
	isMasked bool
}

// address is origin + offset + step*iteration.
type address struct {
	// origin stands for a sum of unknown values. Each has a number that looks random, and the numbers are added and
	// scaled as the values are, so that equal sums get equal origins in whatever order they were made.
	origin       uint64
	offset, step int64
	// jumps says that the origin changes from one iteration to the next.
	jumps bool
}

func (a address) plus(b address, scale int64) address {
	return address{
		a.origin + b.origin*uint64(scale), a.offset + b.offset*scale, a.step + b.step*scale, a.jumps || b.jumps,
	}
}

// maxTerms bounds the instructions that are followed for one address.
const maxTerms = 48

func (a *accesses) start(code *mach.Func, header ir.Block) {
	a.code, a.header, a.all = code, header, a.all[:0]
}

// add lists the accesses of one of the loop's blocks.
func (a *accesses) add(b ir.Block, weight float32) {
	f := a.code.IR
	if int(b) >= len(f.Blocks) { // the allocator made it
		return
	}
	for _, v := range f.Blocks[b].Insts {
		in := f.At(v)
		if !in.Op.IsLoadOrStore() {
			continue
		}
		data, budget := f.DataType(v), maxTerms
		own := access{address: a.addressOf(f.Arg(v, 0), &budget), weight: weight, lanes: 1}
		own.bytes, own.element = int64(data.Bytes()), int64(data.Elem().Bytes())
		own.isStore = in.Op.IsOneOf(ir.Store, ir.MaskedStore, ir.CompressStore, ir.Scatter)
		own.isMasked = !in.Op.IsOneOf(ir.Load, ir.Store)
		if in.Op.IsOneOf(ir.Gather, ir.Scatter) {
			own.address, own.bytes, own.lanes = a.unknown(v), own.element, data.Lanes()
		}
		a.all = append(a.all, own)
	}
}

// addressOf takes v apart. An extension is taken not to wrap, which can only make a price wrong.
func (a *accesses) addressOf(v ir.Value, budget *int) address {
	f := a.code.IR
	v = f.Resolve(v)
	if n, ok := f.Sint(v); ok {
		return address{offset: n}
	}
	*budget--
	if *budget < 0 {
		return a.unknown(v)
	}
	term := func(i int) address { return a.addressOf(f.Arg(v, i), budget) }
	switch in := f.At(v); {
	case in.Op == ir.Add || in.Op == ir.Or && in.Has(ir.Disjoint):
		return term(0).plus(term(1), 1)
	case in.Op == ir.Sub:
		return term(0).plus(term(1), -1)
	case in.Op == ir.PtrAdd:
		return term(0).plus(term(1), int64(in.Aux))
	case in.Op == ir.ZExt || in.Op == ir.SExt:
		return term(0)
	case in.Op == ir.Mul || in.Op == ir.Shl:
		n, ok := f.Sint(f.Arg(v, 1))
		if in.Op == ir.Shl {
			n = 1 << (n & 63)
		}
		if ok {
			return address{}.plus(term(0), n)
		}
	case in.Op == ir.Phi && in.Block == a.header:
		return a.counter(v, budget)
	}
	return a.unknown(v)
}

// counter takes apart a phi of the header, if each iteration adds a constant to it.
func (a *accesses) counter(phi ir.Value, budget *int) address {
	f := a.code.IR
	if len(f.Args(phi)) != 2 {
		return a.unknown(phi)
	}
	first, next := f.Args2(phi)
	if a.isInLoop(f.Pred(a.header, 0)) {
		first, next = next, first
	}
	step := int64(0)
	for next = f.Resolve(next); next != phi; next = f.Resolve(f.Arg(next, 0)) {
		in := f.At(next)
		*budget--
		if !in.Op.IsOneOf(ir.Add, ir.PtrAdd) || *budget < 0 {
			return a.unknown(phi)
		}
		n, ok := f.Sint(f.Arg(next, 1))
		if !ok {
			return a.unknown(phi)
		}
		if in.Op == ir.PtrAdd {
			n *= int64(in.Aux)
		}
		step += n
	}
	return a.addressOf(first, budget).plus(address{step: step}, 1)
}

func (a *accesses) unknown(v ir.Value) address {
	const odd = 0x9e3779b97f4a7c15
	origin := uint64(v) * odd
	return address{origin: (origin ^ origin>>31) * odd, jumps: a.isInLoop(a.code.IR.At(v).Block)}
}

func (a *accesses) isInLoop(b ir.Block) bool {
	if b == ir.NoBlock {
		return false
	}
	block := &a.code.Blocks[b]
	return block.Loop == a.header || block.Depth > a.code.Blocks[a.header].Depth
}
