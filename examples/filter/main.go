// Command filter compiles a condition to a vectorized filter over columns, and runs it beside an interpreter.
//
//	go run ./examples/filter 'price * (100 - discount) > 50000 && day % 7 < 2'
package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"
)

// table has a slice for each of the columns.
type table [4][]int32

func randomTable(rows int) (t table) {
	r := rand.New(rand.NewPCG(1, 2))
	for column, limit := range [...]int32{1000, 50, 30, 365} {
		for range rows {
			t[column] = append(t[column], r.Int32N(limit))
		}
	}
	return t
}

func main() {
	condition := "price * (100 - discount) > 50000 && day % 7 < 2"
	if len(os.Args) > 1 {
		condition = os.Args[1]
	}
	if err := run(condition); err != nil {
		fmt.Fprintln(os.Stderr, "filter:", err)
		os.Exit(1)
	}
}

func run(condition string) error {
	const rows = 1 << 20
	e, err := parse(condition)
	if err != nil {
		return err
	}
	t, got, want := randomTable(rows), slices.Repeat([]int32{-1}, rows), slices.Repeat([]int32{-1}, rows)
	start := time.Now()
	lap := func(what string) {
		fmt.Printf("%-12s %v\n", what, time.Since(start).Round(time.Microsecond))
		start = time.Now()
	}
	compiled, code, err := compile(e)
	if err != nil {
		return err
	}
	defer func() { _ = code.Close() }()
	lap("compiling")
	n, err := compiled(got, t[0], t[1], t[2], t[3])
	if err != nil {
		return err
	}
	lap("compiled")
	if _, err := interpret(e, want, t); err != nil || !slices.Equal(got, want) {
		return errors.Join(err, errors.New("the interpreter disagrees"))
	}
	lap("interpreted")
	fmt.Printf("%d of %d rows have %s\n", n, rows, condition)
	return nil
}
