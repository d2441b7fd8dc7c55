package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// These rules move bytes and words where no instruction takes a table of their indices: with SSE2 alone, and across
// 64 bytes without AVX-512 VBMI.

// bytesByWords brings to each word the one that holds its even byte, and then the one that holds its odd byte.
// A byte that arrives in the wrong half of its word is shifted to the other.
//
//	x3 x4 ...   =>   a = x2 x3 ...;   b = x4 x5 ...;   (a >> 8) & 0x00FF | (b << 8) & 0xFF00
func (l lowering) bytesByWords(sh *shuffle) ir.Value {
	if with := l.byDoubling(sh); with != ir.None {
		return with
	}
	t := sh.typeOf(2)
	result := l.Zero(t)
	for parity, shift := range [...]ir.Op{ir.LShr, ir.Shl} {
		words := l.permute(newShuffle(sh.size, func(i int) byteIndex {
			if b := sh.mask[i&^1+parity]; b.hasSource() {
				return b.laneStart(2).plus(i % 2)
			}
			return anyByte
		}, sh.sources...))
		for _, changesHalf := range [...]bool{false, true} {
			keep := l.ConstLanes(t, func(word int) uint64 {
				b := sh.mask[2*word+parity]
				wanted := b.hasSource() && (b.offset()%2 != parity) == changesHalf
				return byteMask(wanted) << (8 * parity)
			})
			part := l.ApplyInt(shift, l.view(t, words), either[int64](changesHalf, 8, 0))
			result = l.Apply(ir.Or, result, l.Apply(ir.And, part, keep))
		}
	}
	return result
}

// byDoubling does a shuffle whose bytes come in equal pairs as one of words, or returns None.
//
//	x5 x5 x1 x1 ...   =>   a = x0 x0 x1 x1 x2 x2 ...;   words 5, 1 ... of a
func (l lowering) byDoubling(sh *shuffle) ir.Value {
	if sh.size > blockBytes || len(sh.sources) > 1 {
		return ir.None
	}
	for i := 0; i < blockBytes; i += 2 {
		if even, odd := sh.mask[i], sh.mask[i+1]; even != odd && even.hasSource() && odd.hasSource() {
			return ir.None
		}
	}
	x, t := sh.sources[0], sh.typeOf(2)
	low, high := l.machine(PUNPCKL.at(1), t, 0, x, x), l.machine(PUNPCKH.at(1), t, 0, x, x)
	return l.permute(newShuffle(blockBytes, func(i int) byteIndex {
		b := max(sh.mask[i&^1], sh.mask[i|1])
		if !b.hasSource() {
			return anyByte
		}
		return indexOf(halfOfBlock(b.offset()), b.offset()%8*2+i%2)
	}, low, high))
}

// wordsByHalves shuffles the words of one register. pshuflw and pshufhw move them only within its halves, so they
// cross as parts of doublewords, by pshufd.
func (l lowering) wordsByHalves(sh *shuffle) ir.Value {
	if sh.staysWithin(8) {
		onlyHalf := func(half int) func(i int) byteIndex {
			return func(i int) byteIndex { return either(halfOfBlock(i) == half, sh.mask[i], indexOf(0, i)) }
		}
		return l.permuteResult(newShuffle(blockBytes, onlyHalf(0), sh.sources...), newShuffle(blockBytes, onlyHalf(1)))
	}
	with := l.firstOf(sh, lowering.pairThenMove, lowering.moveThenPair, lowering.compactHalves)
	if with != ir.None {
		return with
	}
	return l.inTwoParts(sh, func(b byteIndex) int { return halfOfBlock(b.offset()) })
}

// pairThenMove builds within the halves the doublewords that the result is made of, or returns None.
//
//	w5 w4 w0 w3 | ...   =>   a = w0 w3 ? ? | w5 w4 ? ?;   doublewords 2, 0 ... of a
func (l lowering) pairThenMove(sh *shuffle) ir.Value {
	first, second := blankShuffle(blockBytes, sh.sources...), blankShuffle(blockBytes)
	var pairs [2][][4]byteIndex // that each half builds
	for start := 0; start < blockBytes; start += 4 {
		pair := [4]byteIndex(sh.mask[start:])
		half, ok := commonGroup(pair[:], 8)
		if half < 0 {
			continue
		}
		if !slices.Contains(pairs[half], pair) {
			pairs[half] = append(pairs[half], pair)
		}
		if !ok || len(pairs[half]) > 2 {
			return ir.None
		}
		place := 8*half + 4*slices.Index(pairs[half], pair)
		for i, b := range pair {
			first.mask[place+i], second.mask[start+i] = b, indexOf(0, place+i)
		}
	}
	return l.permuteResult(first, second)
}

// moveThenPair brings to each half the doublewords that hold its words, or returns None if they are more than two.
func (l lowering) moveThenPair(sh *shuffle) ir.Value { return l.regroupThenPermute(sh, 4, 8) }

// compactHalves pairs up, in each half of the source, the words that each half of the result needs, so that
// moveThenPair can do the rest. It returns None if those are more than two.
//
//	w0 w3 w4 w7 | w1 w2 w5 w6   =>   a = w0 w3 w1 w2 | w4 w7 w5 w6;   a0 a1 a4 a5 | a2 a3 a6 a7
func (l lowering) compactHalves(sh *shuffle) ir.Value {
	first, rest := blankShuffle(blockBytes, sh.sources...), *sh
	var needed [4][]byteIndex // for each doubleword of the first step
	for i, b := range sh.bytes() {
		if !b.hasSource() {
			continue
		}
		pair, word := 2*halfOfBlock(b.offset())+halfOfBlock(i), b.laneStart(2)
		if !slices.Contains(needed[pair], word) {
			needed[pair] = append(needed[pair], word)
		}
		if len(needed[pair]) > 2 {
			return ir.None
		}
		place := 4*pair + 2*slices.Index(needed[pair], word) + i%2
		first.mask[place], rest.mask[i] = b, indexOf(0, place)
	}
	return l.permuteResult(first, &rest)
}
