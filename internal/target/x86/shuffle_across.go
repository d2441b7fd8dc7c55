package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// splitAcrossBlocks takes apart a shuffle in which bytes leave their blocks. Only wide lanes can cross in one
// instruction, so it looks for a step that moves such lanes, with a step within blocks after or before it.
func (l lowering) splitAcrossBlocks(sh *shuffle) ir.Value {
	laneSize := sh.laneSize()
	for size := blockBytes; size > laneSize; size /= 2 {
		if with := l.regroupThenPermute(sh, size, blockBytes); with != ir.None {
			return with
		}
	}
	for size := 8; size > laneSize && size >= 4 && l.t.has(avx2); size /= 2 {
		if with := l.withinThenAcross(sh, size); with != ir.None {
			return with
		}
	}
	switch with := l.firstOf(sh, lowering.mixThenChooseBlocks, lowering.lineUpBlocks); {
	case with != ir.None:
		return with
	case sh.size == 64:
		return l.bytesByWords(sh)
	case len(sh.sources) == 1:
		panic("x86: the two blocks of one source can always be lined up")
	}
	return l.permuteThenBlend(sh)
}

// withinThenAcross first builds each of the result's lanes, of some size, in the block that has its bytes, and then
// moves those lanes. It returns None if a lane needs two blocks, or a block has no room for all that it must build.
//
//	x0 x2 x4 x6 | ? ? ? ?   =>   a = x0 x2 ? ? | x4 x6 ? ?;   a0 a1 a4 a5 | ? ? ? ?
func (l lowering) withinThenAcross(sh *shuffle, size int) ir.Value {
	first, second := blankShuffle(sh.size, sh.sources...), blankShuffle(sh.size)
	var filled [4]int // bytes of each block
	for start := 0; start < sh.size; start += size {
		lane := sh.mask[start:][:size]
		block, ok := commonGroup(lane, blockBytes)
		switch {
		case block < 0:
			continue
		case !ok || filled[block] == blockBytes:
			return ir.None
		}
		place := block*blockBytes + filled[block]
		for i, b := range lane {
			first.mask[place+i], second.mask[start+i] = b, indexOf(0, place+i)
		}
		filled[block] += size
	}
	return l.permuteResult(first, second)
}

// commonGroup returns the number of the group, of some size, that holds some bytes in whichever source, and reports
// whether it holds them all. The number is -1 if none of them has a source.
func commonGroup(bytes []byteIndex, size int) (group int, ok bool) {
	last := slices.Max(bytes)
	if !last.hasSource() {
		return -1, true
	}
	group = last.offset() / size
	isElsewhere := func(b byteIndex) bool { return b.hasSource() && b.offset()/size != group }
	return group, !slices.ContainsFunc(bytes, isElsewhere)
}

// mixThenChooseBlocks serves a shuffle whose every block mixes the same block of both sources, or returns None.
// It mixes all blocks alike and then chooses one, so the two halves of an interleaving share the mixing.
//
//	x0 y0 x1 y1 | x2 y2 x3 y3   =>   a = x0 y0 x1 y1 | x4 y4 x5 y5;   b = x2 y2 x3 y3 | x6 y6 x7 y7;   a.low | b.low
func (l lowering) mixThenChooseBlocks(sh *shuffle) ir.Value {
	if sh.size != 32 || len(sh.sources) != 2 || sh.hasZeros() || slices.Contains(sh.bytes(), anyByte) {
		return ir.None
	}
	for start := 0; start < sh.size; start += blockBytes {
		if _, ok := commonGroup(sh.mask[start:][:blockBytes], blockBytes); !ok {
			return ir.None
		}
	}
	mixedLike := func(start int) ir.Value {
		return l.permute(newShuffle(sh.size, func(i int) byteIndex {
			b := sh.mask[start+i%blockBytes]
			return indexOf(b.source(), blockStart(i)+b.offset()%blockBytes)
		}, sh.sources...))
	}
	return l.permute(newShuffle(sh.size, func(i int) byteIndex {
		return indexOf(i/blockBytes, blockStart(sh.mask[i].offset())+i%blockBytes)
	}, mixedLike(0), mixedLike(blockBytes)))
}

// lineUpBlocks brings to each block of the result the one or two blocks that it needs, or returns None.
//
//	x0 x5 x1 x6 | x7 x2 x4 x3   =>   a = x.high | x.low;   x0 a1 x1 a2 | x7 a6 x4 a7
func (l lowering) lineUpBlocks(sh *shuffle) ir.Value {
	parts := [2]*shuffle{blankShuffle(sh.size, sh.sources...), blankShuffle(sh.size, sh.sources...)}
	rest := *sh
	for start := 0; start < sh.size; start += blockBytes {
		blocks := distinctLanes(sh.mask[start:][:blockBytes], blockBytes) // one for each part
		if len(blocks) > len(parts) {
			return ir.None
		}
		// With one source, a block that must move goes to the second part, so that the first may take no instruction.
		if len(sh.sources) == 1 && len(blocks) > 0 && blocks[0] != indexOf(0, start) {
			blocks = append(blocks, anyByte)[:2]
			slices.Reverse(blocks)
		}
		for i := start; i < start+blockBytes; i++ {
			for part, block := range blocks {
				if block.hasSource() {
					parts[part].mask[i] = block.plus(i - start)
				}
			}
			if b := sh.mask[i]; b.hasSource() {
				rest.mask[i] = indexOf(slices.Index(blocks, b.laneStart(blockBytes)), start+b.offset()%blockBytes)
			}
		}
	}
	rest.sources = []ir.Value{l.permute(parts[0]), l.permute(parts[1])}
	return l.permute(&rest)
}
