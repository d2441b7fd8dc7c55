package vectorize

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/target"
)

// The choice takes short cuts where compiling every candidate would take too long. These tests hold them to the price
// of the compiled code, on the loops of the file tests.

var pricedCPUs = []target.Choice{
	{Triple: "x86_64-linux-gnu", CPU: "x86-64"}, {Triple: "x86_64-linux-gnu", CPU: "haswell"},
	{Triple: "x86_64-linux-gnu", CPU: "znver5"}, {Triple: "aarch64-linux-gnu", CPU: "neoverse-n1"},
	{Triple: "aarch64-linux-gnu", CPU: "neoverse-v2"},
}

// eachChooser offers each loop that has a plan, but for searches, nests and those that reload their stores, with its
// best option of one part.
func eachChooser(t *testing.T, visit func(name string, c *chooser, single option)) {
	files, err := filepath.Glob("testdata/*.ll")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, cpu := range pricedCPUs {
			m, err := text.Parse(file, string(source), text.Options{Layout: cpu.Layout})
			if err != nil {
				t.Fatal(err)
			}
			targets, err := cpu.ResolveFor(m)
			if err != nil {
				t.Fatal(err)
			}
			z := Vectorizer{f: m.Lookup("f").Func, target: targets.Base}
			z.analyze()
			p, stop := z.plan(&z.loops.All[0], nil)
			if stop != nil || p.partsShareBranches() || p.reuse > 0 {
				continue
			}
			// Any count will do, and a constant one would leave no stages to compare.
			p.total, p.mostTrips = p.NewParam(p.index), 1<<30
			c := p.newChooser()
			if single := c.chooseWidth(0); single.valid {
				visit(fmt.Sprint(filepath.Base(file), " on ", cpu.CPU), c, single)
			}
		}
	}
}

// errorSample gathers how far short cuts are from compiled prices, as factors of at least 1.
type errorSample struct {
	factors []float64
	worst   string
}

func (s *errorSample) add(name string, shortCut, compiled float64) {
	factor := max(shortCut/compiled, compiled/shortCut)
	if len(s.factors) == 0 || factor > slices.Max(s.factors) {
		s.worst = fmt.Sprintf("%s, at %.2f cycles for a compiled %.2f", name, shortCut, compiled)
	}
	s.factors = append(s.factors, factor)
}

// check fails unless nine in ten of the errors are within one bound, and all within another.
func (s *errorSample) check(t *testing.T, usual, worst float64) {
	t.Helper()
	if len(s.factors) < 100 {
		t.Fatalf("only %d prices were compared", len(s.factors))
	}
	slices.Sort(s.factors)
	ninthDecile, largest := s.factors[len(s.factors)*9/10], slices.Max(s.factors)
	t.Logf("of %d, nine in ten are within %.2f; the worst is %s", len(s.factors), ninthDecile, s.worst)
	if ninthDecile > usual || largest > worst {
		t.Errorf("want nine in ten within %.2f, and all within %.2f", usual, worst)
	}
}

func TestInterleavingIsPricedAsCompiled(t *testing.T) {
	var errors errorSample
	eachChooser(t, func(name string, c *chooser, single option) {
		if main := c.chooseInterleave(single); main.Interleave > 1 && c.gainsAmply(main.perElement()) {
			errors.add(name, main.Cycles, c.try(main.Shape, main.variant).Cycles)
		}
	})
	errors.check(t, 1.35, 2)
}

func TestStagesArePricedAsCompiled(t *testing.T) {
	var errors errorSample
	eachChooser(t, func(name string, c *chooser, single option) {
		l := c.arrange(c.chooseMain(single))
		lanes := l.main.Width * l.main.Interleave
		for _, total := range []int{2*lanes - 1, 5*lanes - 1} { // at which every stage runs
			shortCut, _ := c.stageCycles(l, total)
			compiled, _, ok := c.priceStages(l, total)
			if !ok {
				t.Fatalf("%s: the target refuses the chosen layout", name)
			}
			errors.add(fmt.Sprint(name, " for ", total), shortCut, compiled)
		}
	})
	errors.check(t, 1.35, 2)
}

func TestPriceGrowsWithTheTripCount(t *testing.T) {
	eachChooser(t, func(name string, c *chooser, single option) {
		main := c.chooseInterleave(single)
		l := c.arrange(main)
		const long = 1 << 20
		perElement := func(total int) float64 { return c.stagedCycles(l, total) / float64(total) }
		if l.main == main.Shape && perElement(long) > 1.01*main.perElement() {
			t.Errorf("%s: a long loop takes %.3f, its body %.3f", name, perElement(long), main.perElement())
		}
		isFaster := main.perElement() < c.leftover.perElement()
		if isFaster && perElement(5) <= perElement(long) {
			t.Errorf("%s: a loop of 5 is priced as a long one", name)
		}
	})
}
