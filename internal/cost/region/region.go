// Package region prices a part of a function by itself: straight code, a loop, or a nest.
//
// The part is copied or built into a scratch function, which the real back end compiles. A transform can so try a
// form of the code without changing anything that runs:
//
//	pricer.Start(f)
//	pricer.CopyLoop(loop, 100)       // or CopyValues, or any use of its builder
//	pricer.Finish()
//	...                              // any passes on pricer.Func
//	price, ok := pricer.Price(target, library)
//
// Values from outside the part are unknown there, and in registers when it starts.
package region

import (
	"slices"

	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// Pricer holds the scratch function, and a builder at its end. Its zero value is ready for Start.
type Pricer struct {
	ir.Builder
	source     *ir.Func
	scratch    ir.Func
	cloner     ir.Cloner
	firstBlock ir.Block // the copy of the header of the last loop
	estimator  estimate.Estimator
	cfg        analysis.CFG
	loops      analysis.Loops
	memo       memo
}

var scratchSignature = ir.NewSignature(ir.Void)

// Start empties the scratch function, for a part of f.
func (p *Pricer) Start(f *ir.Func) {
	header := f.Header
	header.Sig, header.Protector = scratchSignature, ir.NoProtector
	p.scratch.Reset(header)
	p.source, p.Builder = f, ir.Builder{Func: &p.scratch}
	p.cloner.Start(f, &p.scratch, p.importOutside)
}

// Value returns what stands for a value of the source: its copy, or else an input of the part.
func (p *Pricer) Value(v ir.Value) ir.Value { return p.cloner.Value(v) }

// importOutside makes an input. Nothing is known of it, but for an extension or a constant offset that it ends with,
// since the instructions that use it depend on those.
func (p *Pricer) importOutside(v ir.Value) ir.Value {
	in := p.source.At(v)
	if in.Op == ir.Copy {
		return p.Value(p.source.Arg(v, 0))
	}
	isOffset := in.Op == ir.PtrAdd && p.source.Op(p.source.Arg(v, 1)) == ir.Const
	if isOffset && p.source.Op(p.source.Arg(v, 0)) != ir.PtrAdd || in.Op.IsOneOf(ir.ZExt, ir.SExt) {
		return p.cloner.Emit(&ir.Builder{Func: p.Func}, v)
	}
	input := p.unknownLike(v)
	p.cloner.Map(v, input)
	return input
}

// unknownLike returns an input for a value of the source. A pointer into a local object stays one, so that passes on
// the copy know as much of aliasing as they would in the source.
func (p *Pricer) unknownLike(v ir.Value) ir.Value {
	t := p.source.Type(v)
	if !t.IsPtr() || !isWord(t) {
		return p.Unknown(t)
	}
	entry, object := ir.Builder{Func: p.Func}, analysis.Object(p.source, v)
	switch {
	case t != p.source.Type(object) || !analysis.IsLocalObject(p.source, object):
		return p.Unknown(t)
	case object != v:
		return entry.PtrAdd(p.Value(object), p.Unknown(t.AsInt()), 1, 0)
	}
	return entry.Emit(ir.Inst{Op: ir.Opaque, Sub: analysis.OwnObject, Type: t}, p.Undef(t))
}

// isWord reports whether every target keeps a type in one or two plain registers.
func isWord(t ir.Type) bool { return !t.IsVector() && !t.IsAggregate() && t.Bits() <= 64 }

// Unknown returns a new input of some type.
func (p *Pricer) Unknown(t ir.Type) ir.Value {
	entry := ir.Builder{Func: p.Func}
	if isWord(t) {
		return entry.Make(ir.Opaque, t, p.Undef(t))
	}
	return entry.Load(t, p.Unknown(p.Module.Ptr(0)), 1)
}

// Keep uses some values where a builder stands, as the code after the part would. It skips None.
func (p *Pricer) Keep(b *ir.Builder, values ...ir.Value) {
	for _, v := range values {
		switch {
		case v == ir.None || p.Op(v).IsConst():
		case isWord(p.Type(v)):
			b.Make(ir.Barrier, ir.Void, v)
		default:
			b.Store(p.Unknown(p.Module.Ptr(0)), v, 1)
		}
	}
}

// CopyValues copies straight code, each instruction after its operands. Only what has an effect or is kept counts.
func (p *Pricer) CopyValues(values []ir.Value) {
	for _, v := range values {
		p.cloner.Emit(&p.Builder, v)
	}
}

// CopyLoop copies a loop that has one latch and ends its blocks in plain branches, and the loops inside it. It is to be
// priced for some trips, and they for AssumedTrips unless SetTrips says otherwise. What each iteration hands to the
// next counts as used after it.
func (p *Pricer) CopyLoop(loop *analysis.Loop, trips int) {
	entry, exit := p.Block, p.NewBlock()
	p.Make(ir.Br, ir.Void)
	p.firstBlock = p.cloner.Blocks(loop.Blocks, entry, exit)
	// Blocks that are never reached may have had edges into the loop too.
	for len(p.Blocks[entry].Succs) > 1 {
		stray := slices.IndexFunc(p.Blocks[entry].Succs, func(e ir.Edge) bool { return e.Block != p.firstBlock })
		p.RemoveEdge(entry, max(stray, 0))
	}
	for i := range loop.Blocks {
		p.Blocks[p.firstBlock+ir.Block(i)].Hint.Trips = AssumedTrips
	}
	p.SetTrips(loop, loop.Latch, trips)

	p.Block = exit
	latch, phis := p.copyOf(loop, loop.Latch), slices.Clone(p.Phis(p.firstBlock))
	wayOut := slices.IndexFunc(p.Blocks[latch].Succs, func(e ir.Edge) bool { return e.Block == exit })
	if wayOut < 0 {
		p.Keep(&p.Builder, phis...)
		return
	}
	after := ir.Builder{Func: p.Func, Block: p.SplitEdge(latch, wayOut)}
	for _, phi := range phis {
		p.Keep(&after, p.Incoming(phi, latch))
	}
}

// SetTrips says how many iterations the loop with some latch runs, in the nest that was copied last.
func (p *Pricer) SetTrips(nest *analysis.Loop, latch ir.Block, trips int) {
	p.Blocks[p.copyOf(nest, latch)].Hint.Trips = uint32(trips)
}

func (p *Pricer) copyOf(nest *analysis.Loop, b ir.Block) ir.Block {
	return p.firstBlock + ir.Block(slices.Index(nest.Blocks, b))
}

// Finish ends the scratch function, with some results that count as used.
func (p *Pricer) Finish(results ...ir.Value) {
	p.Keep(&p.Builder, results...)
	p.Return()
}
