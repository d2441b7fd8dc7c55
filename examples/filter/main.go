// Command filter is a small query engine, which compiles each query to machine code with packages builder and jit.
//
// Its table is generated like TPC-H's lineitem, in Arrow-style columns with null bitmaps. Decimals are checked for
// overflow. Without flags it runs TPC-H's Q1 and Q6, a hash group-by and a LIKE, each beside plain Go:
//
//	go run ./examples/filter
//	go run ./examples/filter -where 'like(comment, "%bold%")' -by linestatus -select 'avg(quantity), count()'
//
// query.go and expression.go check a query. row.go and like.go build the code for one row, group.go that of the hash
// table, and scan.go the loop. program.go runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/weft/weft/jit"
)

func main() {
	var own example
	flag.StringVar(&own.where, "where", "", "a `condition` in Go's syntax, with date(day) and like(text, pattern)")
	flag.StringVar(&own.by, "by", "", "the `columns` to group by")
	flag.StringVar(&own.aggregates, "select", "count()", "a `list` of sum(x), avg(x) and count()")
	rows := flag.Int("rows", 1<<20, "the length of the table")
	flag.Parse()
	if flag.NArg() > 0 || *rows < 0 || *rows > maxRows {
		fmt.Fprintf(os.Stderr, "filter: it takes only flags, and 0 to %d rows\n", maxRows)
		os.Exit(2)
	}
	chosen := examples
	flag.Visit(func(f *flag.Flag) {
		if f.Name != "rows" {
			own.name, chosen = "Query", nil
		}
	})
	if chosen == nil {
		chosen = []example{own}
	}
	t := generate(*rows)
	for _, e := range chosen {
		if err := e.show(os.Stdout, t); err != nil {
			fmt.Fprintln(os.Stderr, "filter:", err)
			os.Exit(1)
		}
	}
}

// show runs an example, and prints its times and its result.
func (e example) show(out io.Writer, t *table) error {
	start := time.Now()
	lap := func() time.Duration {
		before := start
		start = time.Now()
		return start.Sub(before).Round(time.Microsecond)
	}
	p, err := compile(e.query, t, jit.Options{})
	if err != nil {
		return err
	}
	defer func() { _ = p.code.Close() }()
	compiling := lap()
	result, err := p.run()
	if err != nil {
		return err
	}
	times := fmt.Sprintf("%s: compiled in %v, ran in %v", e.name, compiling, lap())
	if e.inGo != nil {
		want, err := e.inGo(t)
		times += fmt.Sprintf(", and in %v as plain Go", lap())
		if err != nil || !reflect.DeepEqual(sorted(result), sorted(want)) {
			return errors.Join(err, fmt.Errorf("plain Go disagrees on %s", e.name))
		}
	}
	_, err = fmt.Fprintf(out, "%s\n%s\n", times, format(p.header, sorted(result)))
	return err
}

// format returns the first rows of a result as a table.
func format(header []column, result [][]value) string {
	const mostRows = 12
	var cells strings.Builder
	for _, c := range header {
		cells.WriteString(c.name + "\t")
	}
	for _, row := range result[:min(len(result), mostRows)] {
		cells.WriteString("\n")
		for i, v := range row {
			cells.WriteString(header[i].format(v) + "\t")
		}
	}
	if len(result) > mostRows {
		fmt.Fprintf(&cells, "\n  and %d more rows", len(result)-mostRows)
	}
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintln(w, cells.String()) // a strings.Builder does not fail
	_ = w.Flush()
	return aligned.String()
}
