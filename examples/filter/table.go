package main

import (
	"fmt"
	"math/big"
	"slices"
	"time"
)

// kind is the type of a column or an expression.
type kind uint8

const (
	decimal kind = iota // an integer, of which the last digits are a fraction
	date                // days since 1970
	text
	condition
)

func (k kind) String() string { return [...]string{"a number", "a date", "a text", "a condition"}[k] }

// column is laid out as in Apache Arrow. Of its slices of integers, the one that is not nil holds its values.
type column struct {
	name  string
	kind  kind
	scale int // the digits of a decimal's fraction

	// valid has a bit for each row, the lowest first, which is clear for a null. The value of a null may be anything.
	// It is padded to whole words of 8 bytes.
	valid []byte

	int8s  []int8
	int16s []int16
	int32s []int32
	int64s []int64

	// A text is the entry of the dictionary that its integer names. Without one it is bytes[offsets[i]:offsets[i+1]].
	dictionary []string
	offsets    []int32
	bytes      []byte
}

func (c *column) isValid(row int) bool { return c.valid[row>>3]>>(row&7)&1 != 0 }

// bits returns the width of a column's integers, or 0 if it has none.
func (c *column) bits() int {
	switch {
	case c.int8s != nil:
		return 8
	case c.int16s != nil:
		return 16
	case c.int32s != nil:
		return 32
	case c.int64s != nil:
		return 64
	}
	return 0
}

// table is some columns of one length.
type table struct {
	rows    int
	columns []column
}

// index returns the number of a column, or -1.
func (t *table) index(name string) int {
	return slices.IndexFunc(t.columns, func(c column) bool { return c.name == name })
}

func (t *table) column(name string) *column { return &t.columns[t.index(name)] }

// value is a cell of a result: n / divisor, which keeps an average exact. The zero value is null.
type value struct{ n, divisor int64 }

func number(n int64) value { return value{n, 1} }

// format returns a value of some column as people write it.
func (c *column) format(v value) string {
	switch {
	case v.divisor == 0:
		return "null"
	case c.kind == text:
		return c.dictionary[v.n]
	case c.kind == date:
		return time.Unix(v.n*secondsPerDay, 0).UTC().Format(time.DateOnly)
	}
	exact := big.NewRat(v.n, v.divisor)
	return exact.Quo(exact, big.NewRat(powerOfTen(c.scale), 1)).FloatString(c.scale)
}

const secondsPerDay = 24 * 60 * 60

func parseDate(day string) (int64, error) {
	t, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return 0, fmt.Errorf("%q is no date like 1994-01-31", day)
	}
	return t.Unix() / secondsPerDay, nil
}

// maxScale is the most digits that an int64 always holds.
const maxScale = 18

func powerOfTen(n int) int64 {
	power := int64(1)
	for range n {
		power *= 10
	}
	return power
}
