package main

import (
	"slices"

	"github.com/weft/weft"
	b "github.com/weft/weft/builder"
)

// scanFunc adds the rows of a table, from some batch on, to their groups, and may start as many as it has room for.
// It stops before a batch that could need more. It returns the row that it got to, and the room that is left.
type scanFunc = func(t *table, groups []int64, from, room int) (row, left int, err error)

const batchRows = 64

// scanBuilder builds a scanFunc.
type scanBuilder struct {
	*plan
	f          *b.Func
	groups     groups
	from, rows index
	room       b.Var[int]
	readers    []reader
}

func (p *plan) buildScan(f *b.Func) {
	t := b.PointerParam[table](f)
	s := scanBuilder{plan: p, f: f, groups: p.groupsParam(f), from: b.Param[int](f), room: b.NewVar(b.Param[int](f))}
	s.rows, s.readers = b.Field[int](t, "rows").Load(), make([]reader, len(p.table.columns))
	columns := b.LoadSlice(b.Field[[]column](t, "columns"))
	for _, i := range p.columns() {
		s.readers[i] = newReader(f, columns.Addr(b.Const(f, i)), &p.table.columns[i], s.rows)
	}
	if len(p.keys) == 0 {
		s.oneGroup()
	} else {
		s.manyGroups()
	}
	f.Return(s.rows, s.room.Get())
}

func (s *scanBuilder) rowAt(row index, isComplete bool) *rowBuilder {
	return &rowBuilder{s.f, row, s.readers, map[int]cell{}, isComplete}
}

// ifChosen builds some statements for a row that meets the query's condition.
func (s *scanBuilder) ifChosen(r *rowBuilder, then func(r *rowBuilder)) {
	isChosen := b.ConstBool(s.f, true)
	if s.where != nil {
		r.read(s.where.columns())
		isChosen = r.is(s.where, true)
	}
	s.f.If(isChosen, func() {
		r.read(s.columns())
		then(r)
	})
}

// oneGroup builds a plain loop with its totals in variables, and leaves the rest to the vectorizer.
func (s *scanBuilder) oneGroup() {
	f, zero, one := s.f, b.Const[int64](s.f, 0), b.Const[int64](s.f, 1)
	rows := b.NewVar(zero)
	var sums, counts []b.Var[int64]
	for range s.terms {
		sums, counts = append(sums, b.NewVar(zero)), append(counts, b.NewVar(zero))
	}
	f.For(b.Const(f, 0), s.rows, func(row index) {
		r := s.rowAt(row, false)
		r.read(s.columns()) // ahead of the condition, so that vectors need no masks to load them
		s.ifChosen(r, func(r *rowBuilder) {
			if slices.Contains(s.outputs, output{function: "count"}) { // else only rows less nulls is ever read
				rows.Set(rows.Get().Add(one))
			}
			for i, term := range s.terms {
				c := r.number(term)
				f.If(c.isValid, func() {
					sums[i].Set(b.AddChecked(sums[i].Get(), c.value))
					counts[i].Set(counts[i].Get().Add(one))
				})
			}
		})
	})
	only := s.groups.at(b.Const(f, 0))
	only.word(rowsWord).Store(rows.Get())
	for i := range s.terms {
		only.word(sumWord(i)).Store(sums[i].Get())
		only.word(nullsWord(i)).Store(rows.Get().Sub(counts[i].Get()))
	}
}

// manyGroups builds a loop that updates a slot for each row, in batches of as many rows as a word has bits.
// Most rows have no null at all. Those of a batch go first, through code that tests for none.
func (s *scanBuilder) manyGroups() {
	f, one := s.f, b.Const[uint64](s.f, 1)
	f.ForStep(s.from, s.rows, batchRows, func(start index) {
		if s.isHashed() {
			f.If(s.room.Get().Lt(b.Const(f, batchRows)), func() { f.Return(start, s.room.Get()) })
		}
		all := b.Shl(one, b.Convert[uint64](s.rows.Sub(start))).Sub(one)
		complete := all
		for _, i := range s.columns() {
			complete = b.And(complete, b.LoadUnaligned[uint64](s.readers[i].valid, b.Shr(start, b.Const(f, 3))))
		}
		eachBit(f, complete, func(i index) { s.ifChosen(s.rowAt(start.Add(i), true), s.addRow) })
		eachBit(f, b.Xor(all, complete), func(i index) { s.ifChosen(s.rowAt(start.Add(i), false), s.addRow) })
	})
}

// eachBit builds a loop over the numbers of the bits that are set in a word.
func eachBit(f *b.Func, word b.Value[uint64], body func(i index)) {
	left := b.NewVar(word)
	f.While(func() b.Bool { return left.Get().Ne(b.Const[uint64](f, 0)) }, func() {
		bits := left.Get()
		left.Set(b.And(bits, bits.Sub(b.Const[uint64](f, 1))))
		body(b.Convert[int](b.TrailingZeros(bits)))
	})
}

// addRow has no branch on a null, which could not be predicted.
func (s *scanBuilder) addRow(r *rowBuilder) {
	group, zero, one := s.groupOf(r), b.Const[int64](s.f, 0), b.Const[int64](s.f, 1)
	group.count(rowsWord, one)
	for i, term := range s.terms {
		c, sum := r.number(term), group.word(sumWord(i))
		sum.Store(b.AddChecked(sum.Load(), b.Select(c.isValid, c.value, zero)))
		if !r.isComplete {
			group.count(nullsWord(i), b.Select(c.isValid, zero, one))
		}
	}
}

func (s *scanBuilder) groupOf(r *rowBuilder) slot {
	f, packed := s.f, s.packKeys(r)
	if !s.isHashed() {
		return s.groups.at(b.Convert[int](packed))
	}
	group := s.groups.find(packed)
	f.If(group.isFree(), func() {
		s.room.Set(s.room.Get().Sub(b.Const(f, 1)))
		group.word(keyWord).Store(packed)
	})
	return group
}

// module returns the code of a plan.
func (p *plan) module() (*weft.Module, error) {
	var m b.Module
	m.Func("scan", p.buildScan)
	if p.isHashed() {
		m.Func("move", p.buildMove)
	}
	return m.Finish(weft.Target{})
}
