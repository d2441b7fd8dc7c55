package difftest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/interp"
	"github.com/weft/weft/internal/testing/irgen"
	"github.com/weft/weft/internal/testing/oracle"
)

// loopsPerSeed weighs loops against other programs, since they have many more ways to go wrong.
const loopsPerSeed = 4

// forced returns options that ask for some shape of vector loop.
func forced(seed uint64, opts compile.Options) compile.Options {
	opts.Width, opts.Interleave = 2<<(seed%5), 1<<(seed%3)
	return opts
}

// wideMachine picks a machine whose pointers are as wide as those of a generated program.
func wideMachine(seed uint64) machine {
	wide := slices.DeleteFunc(slices.Clone(machines), func(m machine) bool { return m.platform.Triple == oracle.ARM.Triple })
	return wide[seed%uint64(len(wide))]
}

func TestRandomLoops(t *testing.T) {
	onEachMachine(t, func(first uint64, opts compile.Options) (cases []Case) {
		for seed := first * loopsPerSeed; seed < (first+1)*loopsPerSeed; seed++ {
			p := irgen.GenerateLoop(seed)
			cases = append(cases, Case{fmt.Sprint(seed, "-free"), p, opts}, Case{fmt.Sprint(seed, "-forced"), p, forced(seed, opts)})
		}
		return cases
	})
}

// The interpreter is stricter than hardware: it knows poison, and faults on any byte outside a buffer.
func TestPassesKeepMeaning(t *testing.T) {
	for seed := *firstSeed * loopsPerSeed; seed < (*firstSeed+*seeds)*loopsPerSeed*2; seed++ {
		p := irgen.GenerateLoop(seed)
		if seed%4 == 0 {
			p = irgen.Generate(seed, irgen.Options{Control: true, Calls: true, Lanes: []int{0, 0, 0, 4}, Size: 40})
		}
		opts := compile.Optimized()
		opts.Target = wideMachine(seed).choice()
		opts.Portable = true // or a search would read on to the end of a page, which only hardware allows
		opts.Trace = &compile.Trace{Verify: true}
		opts.Trace.After = func(pass string, f *ir.Func) {
			if f.Name() != "f" {
				return
			}
			if err := interp.Run(f, interp.Options{}, interp.Buffer(p.In), interp.Buffer(p.Out)).Refines(p.Reference()); err != nil && !t.Failed() {
				t.Errorf("seed %d, after %s: %v", seed, pass, err)
				keep(t, Case{Name: fmt.Sprint(seed), Program: p})
			}
		}
		_, err := compile.Optimize(p.Module, forced(seed, opts))
		if bug, ok := errors.AsType[*compile.Bug](err); ok {
			t.Fatalf("seed %d: %v\n%s", seed, err, bug.Stack)
		}
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

// The random loops prove nothing of a capability that none of them reaches.
func TestRandomLoopsReachEveryCapability(t *testing.T) {
	var notes strings.Builder
	for seed := range uint64(1200) {
		opts := compile.Optimized()
		opts.Target = wideMachine(seed).choice()
		notes.WriteString(notesOn(t, irgen.GenerateLoop(seed), forced(seed, opts)))
	}
	for _, capability := range []string{
		"a sum", "a reduction", "a scan", "iteration before", "place of a minimum", "last iteration in which", "compressed",
		"exit that depends on data", "runs the inner loop", "do not overlap", "dependence through memory", "does not wrap",
		"interleaved", "strided", "gathers", "reciprocal", "masked tail", "tail that overlaps", "narrower vectors",
		"position that only grows", "bounds checks of its inner loop", "step is one element", "second version",
		"result in memory", "chosen address", "quotient of a counter", "starts over", "small table", "read as masks",
		"written from masks", "bits of a word", "always stores", "records of several fields", "each lane by itself",
		"scan of a linear", "scan by fadd", "reduction by minnum", "lane by lane", "differs by lane",
	} {
		if !strings.Contains(notes.String(), capability) {
			t.Errorf("no loop was vectorized with %q", capability)
		}
	}
}

func notesOn(t *testing.T, p *irgen.Program, opts compile.Options) (notes string) {
	explained, err := compile.Explain(p.Module, opts)
	if err != nil {
		t.Fatalf("%v\n%s", err, p.Text())
	}
	for _, loop := range explained[0].Loops {
		notes += fmt.Sprintln(loop.Notes)
	}
	return notes
}
