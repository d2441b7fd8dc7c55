package price_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cost/price"
	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/irgen"
)

var choices = []target.Choice{
	{Triple: "x86_64-linux-gnu"}, {Triple: "x86_64-linux-gnu", CPU: "sandybridge"}, {Triple: "x86_64-linux-gnu", CPU: "haswell"},
	{Triple: "x86_64-linux-gnu", CPU: "skylake-avx512"}, {Triple: "aarch64-linux-gnu"}, {Triple: "aarch64-linux-gnu", CPU: "neoverse-v2"},
	{Triple: "armv7-linux-gnueabihf"},
}

// mnemonics counts the instructions in some assembly.
func mnemonics(lines []string) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(strings.Join(lines, "\n")) {
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(words[0], ".") && !strings.HasSuffix(words[0], ":") {
			counts[words[0]]++
		}
	}
	return counts
}

func TestPricedInstructionsAreEmitted(t *testing.T) {
	for _, choice := range choices {
		t.Run(choice.Triple+"/"+choice.CPU, func(t *testing.T) {
			t.Parallel()
			targets, err := choice.Resolve("")
			if err != nil {
				t.Fatal(err)
			}
			for _, op := range irgen.AllOps() {
				for i, elem := range irgen.OrdinaryElems {
					for _, lanes := range []int{0, 2, 3, 4, 16, 32} {
						p := irgen.Generate(uint64(i), irgen.Options{Ops: []ir.Op{op}, Elems: []ir.Type{elem, ir.I32}, Lanes: []int{lanes}, Size: 1, KeepAll: true})
						if err := compare(p.Text(), choice, targets); err != nil {
							t.Fatalf("%s on %d of %s: %v", op, lanes, elem, err)
						}
					}
				}
			}
		})
	}
}

func compare(source string, choice target.Choice, targets *target.Set) error {
	opts := compile.Options{Target: choice, Optimize: true}
	m, err := compile.Parse("test.ll", source, opts)
	if err != nil {
		return err
	}
	f := m.Lookup("f").Func
	f.Sweep() // a dead value has a price, but no code
	if hasOnlyUndefinedOperands(f) {
		return nil
	}
	var assembly bytes.Buffer
	if err := compile.Write(&assembly, m, compile.Assembly, opts); err != nil {
		return err
	}
	var priced []string
	for _, block := range new(price.Pricer).Func(f, targets.Base) {
		priced = append(priced, block.Overhead...)
		for _, in := range block.Instructions {
			priced = append(priced, in.Machine...)
		}
	}
	if got, want := mnemonics(priced), mnemonics([]string{assembly.String()}); !maps.Equal(got, want) {
		return fmt.Errorf("priced %v, emitted %v\n%s", got, want, source)
	}
	return nil
}

// hasOnlyUndefinedOperands reports whether an instruction takes undef and constants alone. The pricer reads
// that as a question about unknown values, where the compiler folds it.
func hasOnlyUndefinedOperands(f *ir.Func) bool {
	for _, block := range f.Blocks {
		for _, v := range block.Insts {
			args := f.Args(v)
			if slices.ContainsFunc(args, func(arg ir.Value) bool { return f.Op(arg) == ir.Undef }) &&
				!slices.ContainsFunc(args, func(arg ir.Value) bool { return !f.Op(arg).IsConst() }) {
				return true
			}
		}
	}
	return false
}
