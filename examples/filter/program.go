package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/weft/weft/jit"
)

// program is a compiled query. Its code is to be closed after its last run.
type program struct {
	*plan
	code *jit.Code
	scan scanFunc
	move func(to, from []int64) error
}

func compile(q query, t *table, o jit.Options) (*program, error) {
	p, err := q.plan(t)
	if err != nil {
		return nil, err
	}
	module, err := p.module()
	if err != nil {
		return nil, err
	}
	code, err := jit.Compile(module, o)
	if err != nil {
		return nil, err
	}
	compiled := &program{plan: p, code: code}
	compiled.scan, err = jit.Func[scanFunc](code, "scan")
	if err == nil && p.isHashed() {
		compiled.move, err = jit.Func[func(to, from []int64) error](code, "move")
	}
	if err != nil {
		return nil, errors.Join(err, code.Close())
	}
	return compiled, nil
}

// run returns a row for each group, in any order.
func (p *program) run() ([][]value, error) {
	const firstSlots, growth = 1 << 10, 4
	slots := 1 << p.keyBits
	if p.isHashed() {
		slots = firstSlots
	}
	groups := make([]int64, slots*p.slotWords())
	row, room := 0, slots/2 // a hash table that is half free keeps the searches short
	for {
		var err error
		row, room, err = p.scan(p.table, groups, row, room)
		if err != nil {
			return nil, err
		}
		if row == p.table.rows {
			return p.collect(groups), nil
		}
		larger := make([]int64, growth*len(groups))
		if err := p.move(larger, groups); err != nil {
			return nil, err
		}
		groups, slots, room = larger, growth*slots, room+(growth-1)*slots/2
	}
}

func (p *program) collect(groups []int64) (result [][]value) {
	for i := range len(groups) / p.slotWords() {
		words := groups[i*p.slotWords():]
		if words[rowsWord] == 0 && len(p.keys) > 0 {
			continue
		}
		packed := int64(i)
		if p.isHashed() {
			packed = words[keyWord]
		}
		row := make([]value, 0, len(p.header))
		for _, k := range p.keys {
			row = append(row, p.unpackKey(packed, k))
		}
		for _, o := range p.outputs {
			row = append(row, o.value(words))
		}
		result = append(result, row)
	}
	return result
}

func (o output) value(words []int64) value {
	if o.function == "count" {
		return number(words[rowsWord])
	}
	t := total{words[sumWord(o.term)], words[rowsWord] - words[nullsWord(o.term)]}
	if o.function == "avg" {
		return t.average()
	}
	return t.value()
}

// total is the sum of some numbers that are not null, and how many they are.
type total struct{ sum, count int64 }

func (t total) value() value   { return value{t.sum, min(t.count, 1)} }
func (t total) average() value { return value{t.sum, t.count} }

// sorted puts the rows of a result in the order of their keys, with nulls first.
func sorted(result [][]value) [][]value {
	compare := func(x, y value) int { return cmp.Or(cmp.Compare(x.divisor, y.divisor), cmp.Compare(x.n, y.n)) }
	slices.SortFunc(result, func(x, y []value) int { return slices.CompareFunc(x, y, compare) })
	return result
}
