package difftest

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/irgen"
	"github.com/weft/weft/internal/testing/oracle"
)

var (
	seeds     = flag.Uint64("seeds", 25, "random programs of each kind")
	firstSeed = flag.Uint64("first", 0, "the seed of the first")
)

// onEachMachine runs the cases that add gives for each seed. A CPU with features that this one lacks is skipped.
func onEachMachine(t *testing.T, add func(seed uint64, opts compile.Options) []Case) {
	for _, m := range machines {
		t.Run(m.cpu, func(t *testing.T) {
			t.Parallel()
			if !m.canRun() {
				t.Skipf("this CPU lacks features of %s", m.cpu)
			}
			var cases []Case
			for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
				opts := compile.Optimized()
				opts.Target = m.choice()
				cases = append(cases, add(seed, opts)...)
			}
			Run(t, m.platform, cases)
		})
	}
}

func TestRandomPrograms(t *testing.T) {
	everyElem := slices.Concat(irgen.OrdinaryElems, irgen.OddElems)
	for name, kind := range map[string]irgen.Options{
		"scalars":      {Lanes: irgen.ScalarLanes, Size: 40},
		"odd-scalars":  {Elems: slices.Concat(everyElem, irgen.LongElems), Lanes: irgen.ScalarLanes},
		"vectors":      {},
		"wide-vectors": {Lanes: []int{16, 32, 64}, Size: 8},
		"odd-vectors":  {Elems: everyElem, Lanes: []int{0, 1, 2, 3, 4, 5, 6, 8}, Size: 10},
		"shuffles":     {Lanes: []int{2, 4, 8, 16, 32, 64}, Ops: []ir.Op{ir.Shuffle}, Size: 10},
		"control":      {Control: true, Calls: true, Lanes: []int{0, 0, 4}, Size: 40, Live: 20},
	} {
		t.Run(name, func(t *testing.T) {
			onEachMachine(t, func(seed uint64, opts compile.Options) []Case {
				kind := kind
				kind.Elems = slices.DeleteFunc(slices.Clone(kind.Elems), func(t ir.Type) bool {
					return t == ir.FP80 && opts.Target.Triple != oracle.X86.Triple || t == ir.FP128 && opts.Target.Triple == oracle.ARM.Triple
				})
				p := irgen.Generate(seed, kind)
				return []Case{{fmt.Sprint(seed, "-O2"), p, opts}, {fmt.Sprint(seed, "-O0"), p, compile.Options{Target: opts.Target}}}
			})
		})
	}
}

func TestScalableVectors(t *testing.T) {
	for _, vscale := range []int{1, 2, 4, 16} {
		t.Run(fmt.Sprint("vscale=", vscale), func(t *testing.T) {
			t.Parallel()
			m, opts := machine{"neoverse-v2", withSVE(16 * vscale)}, compile.Optimized()
			opts.Target = m.choice()
			var cases []Case
			for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
				kind := irgen.Options{VScale: vscale, Size: 12, Live: 40 * int(seed%4/3), Elems: append([]ir.Type{ir.Half}, irgen.OrdinaryElems...)}
				p := irgen.Generate(seed+uint64(vscale)<<32, kind)
				cases = append(cases, Case{fmt.Sprint(seed, "-O2"), p, opts}, Case{fmt.Sprint(seed, "-O0"), p, compile.Options{Target: opts.Target}})
			}
			Run(t, m.platform, cases)
		})
	}
}
