package legalize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/peephole"
)

// findIdioms lets the shared rules and the target rewrite the vector instructions of a block. It runs before
// anything is split, while patterns are whole. What it builds is legalized later, like the source.
func (l *Legalizer) findIdioms(b ir.Block) {
	l.Block, l.source = b, l.Take(b, l.source)
	for _, v := range l.source {
		if l.Op(v) == ir.Math {
			l.markPair(v)
		}
		if l.Op(v).IsOneOf(ir.Call, ir.Asm) {
			l.replaceForeign(v)
		} else if l.isVectorWork(v) {
			l.replaceIdiom(v)
		}
		l.Blocks[b].Insts = append(l.Blocks[b].Insts, v)
	}
}

func (l *Legalizer) isVectorWork(v ir.Value) bool {
	storesVector := l.Op(v) == ir.Store && l.Type(l.Arg(v, 1)).IsVector()
	return l.Type(v).IsVector() || l.Op(v) == ir.Reduce || storesVector
}

func (l *Legalizer) replaceIdiom(v ir.Value) {
	l.Pos = l.At(v).Pos
	l.ResolveArgs(v)
	block, narrow := l.Block, ir.None
	first := len(l.Blocks[block].Insts)
	if l.opts.Optimize {
		narrow = peephole.Idiom(&l.Builder, v)
	}
	if narrow == ir.None {
		l.offerIdiom(v)
		return
	}
	// The target sees what the shared rule built in v's stead, each instruction in its turn.
	l.Replace(v, narrow)
	built := slices.Clone(l.Blocks[block].Insts[first:])
	l.Blocks[block].Insts = l.Blocks[block].Insts[:first]
	for _, part := range built {
		l.offerIdiom(part)
		l.Blocks[block].Insts = append(l.Blocks[block].Insts, part)
	}
}

// offerIdiom lets the target rewrite v.
func (l *Legalizer) offerIdiom(v ir.Value) {
	l.ResolveArgs(v)
	with := l.target.Idiom(&l.Builder, v)
	if with != ir.None {
		l.note(Custom, l.Type(v))
	} else {
		with = l.asSplat(v)
	}
	if with != ir.None {
		l.Replace(v, with)
	}
}

// asSplat returns the Splat that v spells in LLVM's way, or None.
//
//	y = insertelement any, x, 0
//	v = shufflevector y, any, <0, 0, 0, 0>    =>    v = splat x
func (l *Legalizer) asSplat(v ir.Value) ir.Value {
	if l.Op(v) != ir.Shuffle || l.Op(l.Arg(v, 0)) != ir.InsertLane {
		return ir.None
	}
	insertion := l.Arg(v, 0)
	at, isConstant := l.Uint(l.Resolve(l.Arg(insertion, 2)))
	if !isConstant || at >= uint64(l.Type(insertion).Lanes()) {
		return ir.None
	}
	isAnotherLane := func(lane int32) bool { return lane >= 0 && uint64(lane) != at }
	if slices.ContainsFunc(l.Mask(v), isAnotherLane) {
		return ir.None
	}
	return l.Splat(l.Type(v), l.Resolve(l.Arg(insertion, 1)))
}
