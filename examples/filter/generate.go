package main

import (
	"math/rand/v2"
	"strings"
)

// Some days, counted from 1970.
const (
	firstOrder = 8035  // 1992-01-01
	lastOrder  = 10440 // 1998-08-02
	today      = 9298  // 1995-06-17
)

// maxRows keeps the offsets of the comments within 32 bits.
const maxRows = 1 << 25

// nullsEvery is how many rows of each column there are to a null, on average.
const nullsEvery = 50

var words = strings.Fields(`blithely carefully furiously quickly slyly bold even express final ironic pending regular
	silent special unusual accounts deposits foxes ideas instructions packages requests theodolites about above across
	after against among cajole haggle nag sleep wake the`)

// generate returns a table like TPC-H's lineitem, with its distributions, and nulls in every column.
// Each decimal has the narrowest integers that hold its digits.
func generate(rows int) *table {
	r := rand.New(rand.NewPCG(1, 2))
	small := func(name string) column { return column{name: name, scale: 2, int16s: make([]int16, rows)} }
	codes := func(name string, dictionary ...string) column {
		return column{name: name, kind: text, int8s: make([]int8, rows), dictionary: dictionary}
	}
	var (
		order    = column{name: "orderkey", int64s: make([]int64, rows)}
		supplier = column{name: "suppkey", int32s: make([]int32, rows)}
		price    = column{name: "extendedprice", scale: 2, int32s: make([]int32, rows)}
		shipped  = column{name: "shipdate", kind: date, int32s: make([]int32, rows)}
		comment  = column{name: "comment", kind: text, offsets: []int32{0}}

		quantity, discount, tax = small("quantity"), small("discount"), small("tax")
		returned, status        = codes("returnflag", "A", "N", "R"), codes("linestatus", "F", "O")
	)
	for i := range rows {
		count := 1 + r.Int32N(50)
		order.int64s[i], supplier.int32s[i] = int64(1+i/4), 1+r.Int32N(10_000)
		quantity.int16s[i], price.int32s[i] = int16(100*count), count*(90_100+r.Int32N(119_800))
		discount.int16s[i], tax.int16s[i] = int16(r.IntN(11)), int16(r.IntN(9))
		day := firstOrder + r.Int32N(lastOrder-firstOrder+1) + 1 + r.Int32N(121)
		shipped.int32s[i], returned.int8s[i] = day, 1
		if received := day + 1 + r.Int32N(30); received <= today {
			returned.int8s[i] = int8(2 * r.IntN(2))
		}
		if day > today {
			status.int8s[i] = 1
		}
		comment.bytes = appendComment(comment.bytes, r)
		comment.offsets = append(comment.offsets, int32(len(comment.bytes)))
	}
	t := &table{rows, []column{order, supplier, quantity, price, discount, tax, returned, status, shipped, comment}}
	for i := range t.columns {
		t.columns[i].valid = randomBitmap(rows, r)
	}
	return t
}

// appendComment appends 10 to 43 bytes of words.
func appendComment(bytes []byte, r *rand.Rand) []byte {
	end := len(bytes) + 10 + r.IntN(34)
	for len(bytes) < end {
		bytes = append(append(bytes, words[r.IntN(len(words))]...), ' ')
	}
	return bytes[:end]
}

func randomBitmap(rows int, r *rand.Rand) []byte {
	bitmap := make([]byte, (rows+63)/64*8)
	for i := range rows {
		if r.IntN(nullsEvery) != 0 {
			bitmap[i>>3] |= 1 << (i & 7)
		}
	}
	return bitmap
}
