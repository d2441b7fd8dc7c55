package amdgpu

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target/gpu"
)

// maxClustered bounds the words that are loaded ahead of their uses.
const maxClustered = 16

// role is what an instruction is to the cluster that is being formed.
type role uint8

const (
	outside role = iota
	unrelated
	feeds
	loads
	consumes
)

// clusterer issues independent loads together, so that their latencies overlap, and merges neighbours.
type clusterer struct {
	ir.Builder
	roles  []role // by value
	window []ir.Value
	words  int
}

func clusterLoads(f *ir.Func) {
	c := clusterer{Builder: ir.Builder{Func: f}, roles: make([]role, len(f.Insts))}
	var source []ir.Value
	for b := range ir.Block(len(f.Blocks)) {
		c.Block, source = b, f.Take(b, source)
		for _, v := range source {
			c.add(v)
		}
	}
	f.Sweep()
}

func (c *clusterer) add(v ir.Value) {
	in := *c.At(v)
	dependent := slices.ContainsFunc(c.Args(v), func(arg ir.Value) bool { return c.roles[arg] >= loads })
	switch {
	case in.HasEffect() || in.Op == ir.Phi:
		c.flush()
		c.Append(c.Block, v)
		return
	case in.Op == ir.Load || gpu.Is(c.Func, v, gpu.WideLoad):
		words := max(wordsOf(in.Type), len(c.Args(v))-1)
		if dependent || c.words+words > maxClustered {
			c.flush()
		}
		c.roles[v], c.words = loads, c.words+words
	case in.Op == ir.Result && !dependent: // of a volatile load, which it must follow at once
		c.Append(c.Block, v)
		return
	case in.Op == ir.Result:
		c.roles[v] = loads
	case dependent:
		c.roles[v] = consumes
	default:
		c.roles[v] = unrelated
	}
	c.window = append(c.window, v)
}

func (c *clusterer) flush() {
	for _, v := range slices.Backward(c.window) {
		for _, arg := range c.Args(v) {
			if c.roles[arg] == unrelated && (c.roles[v] == loads || c.roles[v] == feeds) {
				c.roles[arg] = feeds
			}
		}
	}
	var reads, rest []ir.Value
	for _, v := range c.window {
		switch c.roles[v] {
		case feeds:
			c.Append(c.Block, v)
		case loads:
			reads = append(reads, v)
		default:
			rest = append(rest, v)
		}
		c.roles[v] = outside
	}
	for _, v := range reads {
		if c.Op(v) == ir.Load {
			c.merge(v, reads)
		}
		c.Append(c.Block, v)
	}
	c.Insert(c.Block, len(c.Blocks[c.Block].Insts), rest...)
	c.window, c.words = c.window[:0], 0
}

// neighbour is a load of whole words at some offset.
type neighbour struct {
	value  ir.Value
	offset int64
}

// merge replaces the load v, and some of the others, by one wider load if it can.
func (c *clusterer) merge(v ir.Value, others []ir.Value) {
	base, start := peel(c.Func, c.Arg(v, 0))
	access := ir.Access{Space: c.At(v).Access().Space}
	var near []neighbour
	for _, w := range others[slices.Index(others, v):] {
		if in := c.At(w); in.Op == ir.Load && in.Access().Space == access.Space && in.Type.Bits() >= 32 && in.Align() >= 4 {
			if own, offset := peel(c.Func, c.Arg(w, 0)); own == base && offset >= start {
				near = append(near, neighbour{w, offset})
			}
		}
	}
	if len(near) < 2 || near[0].value != v {
		return
	}
	slices.SortStableFunc(near, func(a, b neighbour) int { return cmp.Compare(a.offset, b.offset) })
	c.Pos = c.At(v).Pos
	if access.Space == gpu.Shared {
		c.pair(base, near[0], near[1])
		return
	}
	count, size := 0, int64(0)
	for i, next := range near {
		bytes := int64(c.Type(next.value).Bytes())
		if next.offset != start+size || size%bytes != 0 {
			break
		}
		if size += bytes; size == 8 || size == 16 {
			count = i + 1
		}
	}
	if count > 1 {
		args := []ir.Value{c.Arg(v, 0)}
		for _, part := range near[:count] {
			args = append(args, c.Undef(c.Type(part.value)))
		}
		c.replace(near[:count], ir.Inst{Sub: gpu.WideLoad, Aux: access.Pack()}, args...)
	}
}

func (c *clusterer) pair(base ir.Value, first, second neighbour) {
	const reach = 4 * 255
	if first.offset < 0 || first.offset%4 != 0 || second.offset > reach {
		base, first.offset, second.offset = c.Arg(first.value, 0), 0, second.offset-first.offset
	}
	if second.offset <= reach && c.Type(first.value).Bits() == 32 && c.Type(second.value).Bits() == 32 {
		c.replace([]neighbour{first, second}, ir.Inst{Sub: pairLoad, Aux: uint64(first.offset/4 | second.offset/4<<8)}, base)
	}
}

func (c *clusterer) replace(parts []neighbour, in ir.Inst, args ...ir.Value) {
	in.Op, in.Flags, in.Type = ir.Machine, ir.ReadsMemory, ir.Tuple
	tuple := c.Emit(in, args...)
	for i, part := range parts {
		c.Replace(part.value, c.Result(c.Type(part.value), tuple, i))
	}
}
