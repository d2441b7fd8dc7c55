package ir

import "slices"

// Table is a hash set of one function's values, in which two are equal if they compute the same thing from
// the same operands. Flags are not compared. A value must not change while it is in the table.
type Table struct {
	slots []tableSlot
	used  int
}

type tableSlot struct {
	hash  uint32
	value Value
}

const minTableSize = 32

// Reset empties the table in a time that is in step with what it held.
func (t *Table) Reset() {
	t.slots = t.slots[:min(len(t.slots), CeilPow2(max(minTableSize, 2*t.used)))]
	clear(t.slots)
	t.used = 0
}

func (t *Table) copyFrom(src *Table) {
	t.slots, t.used = append(t.slots[:0], src.slots...), src.used
}

// Intern returns the table's twin of v. If it has none, it adds v and returns it.
func (t *Table) Intern(f *Func, v Value) Value {
	slot := t.find(f, v)
	if slot.value == None {
		slot.value = v
		t.used++
	}
	return slot.value
}

// Put makes v the table's value for its computation, in place of any twin.
func (t *Table) Put(f *Func, v Value) {
	slot := t.find(f, v)
	if slot.value == None {
		t.used++
	}
	slot.value = v
}

// Find returns the table's twin of v, or None.
func (t *Table) Find(f *Func, v Value) Value { return t.find(f, v).value }

func (t *Table) find(f *Func, v Value) *tableSlot {
	if 2*t.used >= len(t.slots) {
		t.grow()
	}
	hash := f.hash(v)
	for i := hash; ; i++ {
		slot := &t.slots[int(i)&(len(t.slots)-1)]
		if slot.value == None {
			slot.hash = hash
			return slot
		}
		if slot.hash == hash && f.Same(slot.value, v) {
			return slot
		}
	}
}

// grow doubles the table. The old slots move to the spare capacity behind the new ones, so a warm table
// allocates nothing.
func (t *Table) grow() {
	n, size := len(t.slots), max(minTableSize, 2*len(t.slots))
	all := slices.Grow(t.slots, size)[:size+n]
	copy(all[size:], t.slots)
	t.slots = all[:size]
	clear(t.slots)
	for _, slot := range all[size:] {
		if slot.value == None {
			continue
		}
		i := int(slot.hash)
		for t.slots[i&(size-1)].value != None {
			i++
		}
		t.slots[i&(size-1)] = slot
	}
}

func mix(h, x uint64) uint64 { return (h ^ h>>32 ^ x) * 0x9e3779b97f4a7c15 }

func (f *Func) hash(v Value) uint32 {
	in := &f.Insts[v]
	h := mix(0, uint64(in.Op)|uint64(in.Sub)<<8|uint64(in.Type)<<16)
	switch in.Op {
	case Shuffle:
		for _, lane := range f.Mask(v) {
			h = mix(h, uint64(lane))
		}
	case WideConst:
		for _, word := range f.Words(v) {
			h = mix(h, word)
		}
	default:
		h = mix(h, in.Aux)
	}
	for _, arg := range f.Args(v) {
		h = mix(h, uint64(arg))
	}
	return uint32(mix(h, 0) >> 32)
}

// Same reports whether v and w are the same operation on the same operands, flags aside.
func (f *Func) Same(v, w Value) bool {
	a, b := &f.Insts[v], &f.Insts[w]
	if a.Op != b.Op || a.Sub != b.Sub || a.Type != b.Type || !slices.Equal(f.Args(v), f.Args(w)) {
		return false
	}
	switch a.Op {
	case Shuffle:
		return slices.Equal(f.Mask(v), f.Mask(w))
	case WideConst:
		return slices.Equal(f.Words(v), f.Words(w))
	}
	return a.Aux == b.Aux
}
