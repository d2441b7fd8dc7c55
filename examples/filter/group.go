package main

import (
	b "github.com/weft/weft/builder"
)

// The groups lie in one slice of words, in which each has a slot of these. One without rows is free.
const (
	keyWord   = iota // its packed keys
	rowsWord         // how many rows it has
	firstTerm        // then for each term: its sum, and how often it was null
)

func sumWord(term int) int   { return firstTerm + 2*term }
func nullsWord(term int) int { return sumWord(term) + 1 }

func (p *plan) slotWords() int { return sumWord(len(p.terms)) }

// isHashed reports whether there are too many possible keys to have a slot for each.
func (p *plan) isHashed() bool { return p.keyBits > 8 }

// packKeys builds the word of a row's keys.
func (p *plan) packKeys(r *rowBuilder) integer {
	constant := func(n int) integer { return b.Const(r.f, int64(n)) }
	packed := constant(0)
	for _, k := range p.keys {
		c, unsigned := r.cells[k.column], 1<<p.table.columns[k.column].bits()-1
		field := b.Select(c.isValid, b.And(c.value, constant(unsigned)).Add(constant(1)), constant(0))
		packed = b.Or(packed, b.Shl(field, constant(k.shift)))
	}
	return packed
}

// unpackKey returns one key from such a word.
func (p *plan) unpackKey(packed int64, k key) value {
	field, above := packed>>k.shift&(1<<k.bits-1), 64-p.table.columns[k.column].bits()
	if field == 0 {
		return value{}
	}
	return number((field - 1) << above >> above)
}

// slot is the words of one group.
type slot struct {
	f     *b.Func
	first b.Pointer[int64]
}

func (s slot) word(i int) b.Pointer[int64] { return s.first.Add(b.Const(s.f, i)) }

func (s slot) isFree() b.Bool { return s.word(rowsWord).Load().Eq(b.Const[int64](s.f, 0)) }

func (s slot) count(i int, n integer) { s.word(i).Store(s.word(i).Load().Add(n)) }

// groups builds the accesses to the slots. Their number is a power of two.
type groups struct {
	f         *b.Func
	words     b.Slice[int64]
	slotWords index
	slots     index
}

func (p *plan) groupsParam(f *b.Func) groups {
	words, slotWords := b.SliceParam[int64](f), b.Const(f, p.slotWords())
	slots := words.Len().Div(slotWords).Max(b.Const(f, 1))
	if !p.isHashed() {
		slots = b.Const(f, 1<<p.keyBits)
	}
	return groups{f, words.To(slots.Mul(slotWords)), slotWords, slots}
}

// at returns slot i, modulo their number. That is always in range, so it goes through a pointer and needs no check.
func (g groups) at(i index) slot {
	i = b.And(i, g.slots.Sub(b.Const(g.f, 1)))
	return slot{g.f, g.words.Data().Add(i.Mul(g.slotWords))}
}

// find builds the search for the slot of some keys, or else for a free one, of which there must be one.
// It starts at the top bits of a product with 2^64 over the golden ratio, and goes on slot by slot.
func (g groups) find(packed integer) slot {
	f := g.f
	hash := b.Convert[uint64](packed).Mul(b.Const[uint64](f, 0x9e3779b97f4a7c15))
	i := b.NewVar(b.Convert[int](b.MulHigh(hash, b.Convert[uint64](g.slots))))
	f.Loop(func() {
		s := g.at(i.Get())
		f.If(s.word(keyWord).Load().Eq(packed).OrElse(s.isFree), f.Break)
		i.Set(i.Get().Add(b.Const(f, 1)))
	})
	return g.at(i.Get())
}

// buildMove builds a function that moves all groups to a larger hash table.
func (p *plan) buildMove(f *b.Func) {
	to, from := p.groupsParam(f), p.groupsParam(f)
	f.For(b.Const(f, 0), from.slots, func(i index) {
		old := from.at(i)
		f.If(old.isFree(), f.Continue)
		to.find(old.word(keyWord).Load()).first.Store(old.first.LoadVector(p.slotWords()))
	})
}
