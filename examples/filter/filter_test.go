//go:build linux && (amd64 || arm64)

package main

import (
	"errors"
	"slices"
	"testing"

	"github.com/weft/weft"
)

func TestCompiledAgreesWithInterpreted(t *testing.T) {
	for _, condition := range []string{
		"price > 500", "price*(100-discount) > 50000 && day%7 < 2", "quantity == 7 || day >= 300 && day != 333", "price/(discount+1) <= quantity",
		"price/discount > 3", "1 < 2", "0-2147483647-1 == price*65536*65536/(0-1)",
	} {
		e, err := parse(condition)
		if err != nil {
			t.Fatal(err)
		}
		compiled, code, err := compile(e)
		if err != nil {
			t.Fatal(err)
		}
		for _, rows := range []int{0, 1, 17, 1000} {
			data, got, want := randomTable(rows), make([]int32, rows), make([]int32, rows)
			n, err := compiled(got, data[0], data[1], data[2], data[3])
			if m, wantErr := interpret(e, want, data); !errors.Is(err, wantErr) || !slices.Equal(got[:n], want[:m]) {
				t.Errorf("%s on %d rows: got %v, %v, want %v, %v", condition, rows, got[:n], err, want[:m], wantErr)
			}
		}
		if _, err := compiled(nil, []int32{1}, nil, nil, nil); !errors.Is(err, errShort) {
			t.Errorf("%s on short columns gives %v", condition, err)
		}
		_ = code.Close()
	}
}

func TestFilterIsVectorized(t *testing.T) {
	e, _ := parse("price*quantity > 9000 && day < 100")
	module, err := build(e)
	if err != nil {
		t.Fatal(err)
	}
	if loops, err := module.Explain(weft.Options{VectorWidth: 4}); err != nil || len(loops) != 1 || !loops[0].Vectorized {
		t.Errorf("the loops are %+v: %v", loops, err)
	}
}

func TestBadConditionsAreErrors(t *testing.T) {
	for _, condition := range []string{"", "price", "cost > 1", "price > 1.5", "price > 1 > 2", "price && day"} {
		if _, err := parse(condition); err == nil {
			t.Errorf("%q is taken", condition)
		}
	}
}
