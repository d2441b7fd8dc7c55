package main

import (
	"bytes"
	"math/bits"

	"github.com/weft/weft/builder"
)

// example is a query, and the same as a function that was written by hand for it and for the table's types.
type example struct {
	name string
	query
	inGo func(t *table) ([][]value, error)
}

// The functions take the parameters of their queries as arguments, as TPC-H has them vary.
var examples = []example{
	{"Q1", query{
		where: `shipdate <= date("1998-09-02")`,
		by:    "returnflag, linestatus",
		aggregates: `sum(quantity), sum(extendedprice), sum(extendedprice * (1 - discount)),
			sum(extendedprice * (1 - discount) * (1 + tax)), avg(quantity), avg(extendedprice), avg(discount), count()`,
	}, func(t *table) ([][]value, error) { return pricingSummary(t, 10471) }},
	{"Q6", query{
		where: `shipdate >= date("1994-01-01") && shipdate < date("1995-01-01") &&
			discount >= 0.05 && discount <= 0.07 && quantity < 24`,
		aggregates: "sum(extendedprice * discount)",
	}, func(t *table) ([][]value, error) { return forecastRevenue(t, 8766, 9131, 6, 24_00) }},
	{"GroupBy", query{by: "suppkey", aggregates: "sum(extendedprice), count()"}, revenueBySupplier},
	{"Like", query{where: `!like(comment, "%special%requests%")`, aggregates: "count()"},
		func(t *table) ([][]value, error) { return countWithout(t, []byte("special"), []byte("requests")), nil }},
}

// add takes a number into a total, and reports whether the sum still fits.
func (t *total) add(x int64) bool {
	sum := t.sum + x
	fits := (sum > t.sum) == (x > 0)
	t.sum, t.count = sum, t.count+1
	return fits
}

// multiply returns a product, and whether it fits.
func multiply(x, y int64) (int64, bool) {
	high, low := bits.Mul64(uint64(x), uint64(y))
	return int64(low), int64(high)-x>>63&y-y>>63&x == int64(low)>>63
}

// pricingSummary is TPC-H's Q1. It has an array for its few groups, and checks only what could overflow.
func pricingSummary(t *table, lastDay int32) (result [][]value, err error) {
	shipped, returned, status := t.column("shipdate"), t.column("returnflag"), t.column("linestatus")
	quantity, price := t.column("quantity"), t.column("extendedprice")
	discount, tax := t.column("discount"), t.column("tax")
	type summary struct {
		quantity, price, discounted, charged, discount total
		rows                                           int64
	}
	var groups [4][3]summary // by one more than each key, or 0 for a null
	for i, day := range shipped.int32s {
		if !shipped.isValid(i) || day > lastDay {
			continue
		}
		var flag, state int8
		if returned.isValid(i) {
			flag = returned.int8s[i] + 1
		}
		if status.isValid(i) {
			state = status.int8s[i] + 1
		}
		g, hasPrice, hasDiscount := &groups[flag][state], price.isValid(i), discount.isValid(i)
		g.rows++
		if quantity.isValid(i) && !g.quantity.add(int64(quantity.int16s[i])) ||
			hasPrice && !g.price.add(int64(price.int32s[i])) ||
			hasDiscount && !g.discount.add(int64(discount.int16s[i])) {
			return nil, builder.ErrOverflow
		}
		if !hasPrice || !hasDiscount {
			continue
		}
		discounted := int64(price.int32s[i]) * (100 - int64(discount.int16s[i]))
		if !g.discounted.add(discounted) {
			return nil, builder.ErrOverflow
		}
		if tax.isValid(i) {
			charged, fits := multiply(discounted, 100+int64(tax.int16s[i]))
			if !fits || !g.charged.add(charged) {
				return nil, builder.ErrOverflow
			}
		}
	}
	keys := []value{{}, number(0), number(1), number(2)}
	for flag := range groups {
		for state, g := range groups[flag] {
			if g.rows > 0 {
				result = append(result, []value{
					keys[flag], keys[state],
					g.quantity.value(), g.price.value(), g.discounted.value(), g.charged.value(),
					g.quantity.average(), g.price.average(), g.discount.average(), number(g.rows),
				})
			}
		}
	}
	return result, nil
}

// forecastRevenue is TPC-H's Q6.
func forecastRevenue(t *table, firstDay, endDay int32, around, fewerThan int16) ([][]value, error) {
	shipped, quantity := t.column("shipdate"), t.column("quantity")
	price, discount := t.column("extendedprice"), t.column("discount")
	var revenue total
	for i, day := range shipped.int32s {
		if shipped.isValid(i) && day >= firstDay && day < endDay &&
			discount.isValid(i) && discount.int16s[i] >= around-1 && discount.int16s[i] <= around+1 &&
			quantity.isValid(i) && quantity.int16s[i] < fewerThan && price.isValid(i) {
			if !revenue.add(int64(price.int32s[i]) * int64(discount.int16s[i])) {
				return nil, builder.ErrOverflow
			}
		}
	}
	return [][]value{{revenue.value()}}, nil
}

func revenueBySupplier(t *table) (result [][]value, err error) {
	supplier, price := t.column("suppkey"), t.column("extendedprice")
	type summary struct {
		revenue total
		rows    int64
	}
	groups, ofNulls := map[int32]*summary{}, new(summary)
	for i, key := range supplier.int32s {
		g := ofNulls
		if supplier.isValid(i) {
			g = groups[key]
		}
		if g == nil {
			g = new(summary)
			groups[key] = g
		}
		g.rows++
		if price.isValid(i) && !g.revenue.add(int64(price.int32s[i])) {
			return nil, builder.ErrOverflow
		}
	}
	if ofNulls.rows > 0 {
		result = append(result, []value{{}, ofNulls.revenue.value(), number(ofNulls.rows)})
	}
	for key, g := range groups {
		result = append(result, []value{number(int64(key)), g.revenue.value(), number(g.rows)})
	}
	return result, nil
}

// countWithout counts the comments that do not have one word and then another, as the filter of TPC-H's Q13 does.
func countWithout(t *table, first, second []byte) [][]value {
	comment, n := t.column("comment"), int64(0)
	for i := range t.rows {
		if !comment.isValid(i) {
			continue
		}
		_, rest, found := bytes.Cut(comment.bytes[comment.offsets[i]:comment.offsets[i+1]], first)
		if !found || !bytes.Contains(rest, second) {
			n++
		}
	}
	return [][]value{{number(n)}}
}
