package explain

import (
	"bytes"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
)

func TestTheListedLoopIsEmittedAndIsThePricedOne(t *testing.T) {
	names := regexp.MustCompile(`\.L\w+|\s+`)
	const examples = "../../../examples/"
	for _, path := range []string{examples + "similarity.ll", examples + "pixels.ll", "testdata/useless-remedies.ll"} {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		opts := compile.Optimized()
		opts.Target.Triple, opts.Target.CPU = "x86_64-linux-gnu", "haswell"
		m, err := compile.Parse(path, string(source), opts)
		if err != nil {
			t.Fatal(err)
		}
		functions, err := Module(m, Options{Options: opts, Code: true})
		var assembly bytes.Buffer
		if err != nil || compile.Write(&assembly, m, compile.Assembly, opts) != nil {
			t.Fatal(path, err)
		}
		emitted, listed := names.ReplaceAllString(assembly.String(), ""), 0
		for _, f := range functions {
			for _, loop := range f.Loops {
				if loop.Code == nil || len(loop.Code.Instructions) == 0 {
					continue
				}
				listed++
				checkPrice(t, f.Function, loop)
				for _, in := range loop.Code.Instructions {
					if !strings.Contains(emitted, names.ReplaceAllString(in.Text, "")) {
						t.Errorf("@%s: build does not emit %s", f.Function, in.Text)
					}
				}
			}
		}
		if listed == 0 {
			t.Errorf("%s has no listing", path)
		}
	}
}

func checkPrice(t *testing.T, function string, loop Loop) {
	shares, isNest := 0.0, false
	for _, in := range loop.Code.Instructions {
		isNest = isNest || in.Inner
		if !in.Inner {
			shares += in.Cycles
		}
	}
	if math.Abs(shares-loop.Code.Cycles) > 0.05 {
		t.Errorf("@%s: the shares add up to %.2f of %.2f cycles", function, shares, loop.Code.Cycles)
	}
	for _, c := range loop.Candidates {
		ratio := loop.Code.Cycles / (c.CyclesPerElement * float64(c.Width*c.Interleave))
		if c.Chosen && loop.Vectorized && loop.Trips == 0 && !isNest && (ratio < 0.7 || ratio > 1.4) {
			t.Errorf("@%s: the listed loop takes %.1f times the price of %s", function, ratio, c.Name())
		}
	}
}
