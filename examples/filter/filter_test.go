//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package main

import (
	"errors"
	"math"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/builder"
	"github.com/weft/weft/jit"
)

func mustCompile(t testing.TB, q query, data *table, o weft.Options) *program {
	t.Helper()
	p, err := compile(q, data, jit.Options{Options: o})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.code.Close() })
	return p
}

func (e example) check(t *testing.T, data *table, o weft.Options) error {
	t.Helper()
	got, err := mustCompile(t, e.query, data, o).run()
	want, wantErr := e.inGo(data)
	if !errors.Is(err, wantErr) || !reflect.DeepEqual(sorted(got), sorted(want)) {
		t.Errorf("%+v on %d rows with %+v:\n got %v, %v\nwant %v, %v", e.query, data.rows, o,
			got[:min(len(got), 9)], err, want[:min(len(want), 9)], wantErr)
	}
	return err
}

func TestExamplesAgreeWithPlainGo(t *testing.T) {
	for _, rows := range []int{0, 1, 65, 1000, 100_003} {
		data := generate(rows)
		for _, e := range examples {
			_ = e.check(t, data, weft.Options{})
			_ = e.check(t, data, weft.Options{Unoptimized: true})
		}
	}
}

// counting returns the query that counts the rows with some condition.
func counting(where string, holds func(row int) bool) example {
	return example{query: query{where: where, aggregates: "count()"}, inGo: func(t *table) ([][]value, error) {
		var n int64
		for i := range t.rows {
			if holds(i) {
				n++
			}
		}
		return [][]value{{number(n)}}, nil
	}}
}

func TestConditionsOnNullsAreNeitherTrueNorFalse(t *testing.T) {
	data := generate(3000)
	tax, quantity, returned := data.column("tax"), data.column("quantity"), data.column("returnflag")
	taxBelow := func(i int, n int16) bool { return tax.isValid(i) && tax.int16s[i] < n }
	quantityIn := func(i int, low, high int16) bool {
		return quantity.isValid(i) && quantity.int16s[i] >= 100*low && quantity.int16s[i] <= 100*high
	}
	for where, holds := range map[string]func(i int) bool{
		"1 < 2.5":                       func(int) bool { return true },
		"!(tax >= 0.035)":               func(i int) bool { return taxBelow(i, 4) },
		"tax < 0.02 || quantity == 7":   func(i int) bool { return taxBelow(i, 2) || quantityIn(i, 7, 7) },
		"!(tax > 0.01 && quantity > 9)": func(i int) bool { return taxBelow(i, 2) || quantityIn(i, 0, 9) },
		"!(tax > 0 || -quantity > -9)":  func(i int) bool { return taxBelow(i, 1) && quantityIn(i, 9, 50) },
		"tax*quantity + 1 - tax != 1": func(i int) bool {
			return tax.isValid(i) && quantity.isValid(i) && tax.int16s[i] != 0 && quantity.int16s[i] != 100
		},
		`returnflag > "B"`: func(i int) bool { return returned.isValid(i) && returned.int8s[i] > 0 },
	} {
		_ = counting(where, holds).check(t, data, weft.Options{})
	}
}

func TestLikeAgreesWithRegexp(t *testing.T) {
	data := generate(3000)
	c := data.column("comment")
	for _, pattern := range []string{
		"", "%", "%%", "b%", "%s ", "the%the%", "%ly%ly%e", "%a_o%", "_l%__ ", "__________", "%s_%_s%", "furiously ",
	} {
		re := regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$")
		matches := func(i int) bool { return c.isValid(i) && re.Match(c.bytes[c.offsets[i]:c.offsets[i+1]]) }
		_ = counting(`like(comment, "`+pattern+`")`, matches).check(t, data, weft.Options{})
	}
}

func TestGroupsOfSeveralNegativeKeys(t *testing.T) {
	data := generate(5000)
	tax, supplier := data.column("tax"), data.column("suppkey")
	for i := range data.rows {
		tax.int16s[i], supplier.int32s[i] = tax.int16s[i]-4, supplier.int32s[i]%300*(math.MinInt32/299)
	}
	inGo := func(*table) (result [][]value, err error) {
		counts := map[[2]value]int64{}
		for i := range data.rows {
			var keys [2]value
			if tax.isValid(i) {
				keys[0] = number(int64(tax.int16s[i]))
			}
			if supplier.isValid(i) {
				keys[1] = number(int64(supplier.int32s[i]))
			}
			counts[keys]++
		}
		for keys, n := range counts {
			result = append(result, []value{keys[0], keys[1], number(n)})
		}
		return result, nil
	}
	_ = example{query: query{by: "tax, suppkey", aggregates: "count()"}, inGo: inGo}.check(t, data, weft.Options{})
}

func TestOverflowIsAnError(t *testing.T) {
	data := generate(200_000)
	order, price, discount := data.column("orderkey"), data.column("extendedprice"), data.column("discount")
	summing := func(term string, of func(i int) (x, y int64, isValid bool)) example {
		return example{query: query{aggregates: "sum(" + term + ")"}, inGo: func(t *table) ([][]value, error) {
			var sum total
			for i := range t.rows {
				x, y, isValid := of(i)
				if product, fits := multiply(x, y); isValid && (!fits || !sum.add(product)) {
					return nil, builder.ErrOverflow
				}
			}
			return [][]value{{sum.value()}}, nil
		}}
	}
	wide := summing("orderkey * orderkey", func(i int) (x, y int64, isValid bool) {
		return order.int64s[i], order.int64s[i], order.isValid(i)
	})
	narrow := summing("extendedprice * discount", func(i int) (x, y int64, isValid bool) {
		return int64(price.int32s[i]), int64(discount.int16s[i]), price.isValid(i) && discount.isValid(i)
	})
	expect := func(e example, want error) {
		t.Helper()
		if err := e.check(t, data, weft.Options{}); !errors.Is(err, want) {
			t.Errorf("%s gives %v, want %v", e.aggregates, err, want)
		}
	}
	for i := range data.rows {
		if !order.isValid(i) {
			order.int64s[i] = math.MinInt64
		}
	}
	expect(wide, nil)
	order.valid[100], order.int64s[801] = 2, 3e9 // whose square just fits
	expect(wide, nil)
	order.int64s[801] = 4e9
	expect(wide, builder.ErrOverflow)

	// 2^17 of these products overflow.
	for i := range data.rows {
		price.int32s[i], discount.int16s[i] = math.MinInt32, math.MinInt16
	}
	expect(narrow, builder.ErrOverflow)
	data.rows = 130_000
	expect(narrow, nil)
}

func TestSumsAreVectorized(t *testing.T) {
	for _, q := range []query{examples[1].query, {where: "tax > 0", aggregates: "sum(orderkey * discount), count()"}} {
		p, err := q.plan(generate(0))
		if err != nil {
			t.Fatal(err)
		}
		module, err := p.module()
		if err != nil {
			t.Fatal(err)
		}
		loops, err := module.Explain(weft.Options{VectorWidth: 8})
		if err != nil || len(loops) != 1 || !loops[0].Vectorized {
			t.Errorf("the loops of %v are %+v: %v", q, loops, err)
		}
	}
}

func TestBadQueriesAreErrors(t *testing.T) {
	for want, q := range map[string]query{
		"expected operand":        {where: "tax <"},
		"not a condition":         {where: "tax"},
		"no column cost":          {where: "cost > 1"},
		"is a number, not a date": {where: "shipdate > 1"},
		"is no date":              {where: `shipdate > date("May")`},
		"/ is not supported":      {where: "tax / 2 > 1"},
		"is no decimal":           {where: "tax > 1e3"},
		"a text in quotes":        {where: "like(comment, comment)"},
		"is neither":              {where: "like()"},
		"more than 18 digits":     {where: "0.000000001 * 0.0000000001 > 0"},
		"with a dictionary":       {by: "comment"},
		"more than 64 bits":       {by: "suppkey, shipdate"},
		"is none of":              {aggregates: "max(tax)"},
		"is no list":              {aggregates: "count()} + []x{"},
	} {
		if _, err := q.plan(generate(0)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %s", q, err, want)
		}
	}
}

func TestResultsArePrinted(t *testing.T) {
	var out strings.Builder
	e := example{query: query{where: "orderkey < 3", by: "linestatus, shipdate", aggregates: "avg(quantity), count()"}}
	err := e.show(&out, generate(100))
	row := regexp.MustCompile(`\n +[FO] +199\d-\d\d-\d\d +\d+\.00 +1\n`)
	if err != nil || !row.MatchString(out.String()) {
		t.Errorf("%v\n%s", err, &out)
	}
}

// BenchmarkQueries times each example as compiled code, as plain Go, and its compilation.
func BenchmarkQueries(b *testing.B) {
	data := generate(1 << 18)
	for _, e := range examples {
		measure := func(how string, run func() ([][]value, error)) {
			b.Run(e.name+"/"+how, func(b *testing.B) {
				for b.Loop() {
					if _, err := run(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*data.rows), "ns/row")
			})
		}
		measure("weft", mustCompile(b, e.query, data, weft.Options{}).run)
		measure("go", func() ([][]value, error) { return e.inGo(data) })
		b.Run(e.name+"/compiling", func(b *testing.B) {
			for b.Loop() {
				p, err := compile(e.query, data, jit.Options{})
				if err != nil {
					b.Fatal(err)
				}
				_ = p.code.Close()
			}
		})
	}
}
