package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// explained is what `weft explain -json` says of a function.
type explained struct {
	Function string
	Loops    []struct {
		Candidates []struct {
			Width  int
			Cycles float64 `json:"cycles_per_element"`
			Chosen bool
		}
	}
}

// prediction is the cycles for each element of a loop. Vector is 0 if it stays scalar.
type prediction struct{ vector, scalar float64 }

// predict returns the prices of the kernels that are one loop, whose iterations their length counts.
func (b *bench) predict(irPath string) map[string]prediction {
	var functions []explained
	check(json.Unmarshal([]byte(run(b.weft, "explain", "-json", "-mcpu=native", irPath)), &functions))
	predictions := map[string]prediction{}
	for _, f := range functions {
		if len(f.Loops) != 1 || len(f.Loops[0].Candidates) == 0 {
			continue
		}
		var p prediction
		for _, c := range f.Loops[0].Candidates {
			if c.Width == 1 {
				p.scalar = c.Cycles
			} else if c.Chosen {
				p.vector = c.Cycles
			}
		}
		predictions[strings.TrimPrefix(f.Function, "vector_")] = p
	}
	return predictions
}

// buildClock compiles the C loops in a folder with and without vectors, and returns the program that times them.
func (b *bench) buildClock(dir string) (driver string, predictions map[string]prediction) {
	var declarations, timings strings.Builder
	var objects []string
	predictions = map[string]prediction{}
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.c"))) {
		source := string(must(os.ReadFile(path)))
		if strings.Contains(source, "// options: unclocked") { // their priced loops do not run once for each element
			continue
		}
		b.progress("pricing %s", filepath.Base(path))
		for _, build := range [...][2]string{{"vector", "0"}, {"scalar", "1"}} {
			stem := path + "." + build[0]
			scalarIR(stem+".ll", b.flagsFor(path, source, build[0]))
			run(b.weft, "build", "-mcpu=native", "-force-vector-width="+build[1], "-o", stem+".o", stem+".ll")
			objects = append(objects, stem+".o")
		}
		priced := b.predict(path + ".vector.ll")
		for _, k := range prototype.FindAllStringSubmatch(source, -1) {
			result, name, parameters := k[1], k[2], k[3]
			if p, ok := priced[name]; ok {
				predictions[name] = p
				fmt.Fprintf(&declarations, "%s vector_%s(%s), scalar_%[2]s(%[3]s);\n", result, name, parameters)
				timing := statements("CLOCK", name, parameters)
				fmt.Fprintf(&timings, "  { LENGTH(%s); %s }\n", footprint(parameters), timing)
			}
		}
	}
	driver = filepath.Join(dir, "clock")
	header := fmt.Appendf(nil, "%s\nstatic void clock_all(int prints) {\n%s}\n", &declarations, &timings)
	check(os.WriteFile(driver+".h", header, 0o666))
	link(driver, objects)
	return driver, predictions
}

// footprint returns a C expression for the bytes of a kernel's arrays.
func footprint(parameters string) string {
	var terms []string
	for spelled := range strings.SplitSeq(parameters, ", ") {
		if p := parameter.FindStringSubmatch(spelled); p[3] != "" {
			terms = append(terms, fmt.Sprintf("sizeof(%s) * (%s)", p[1], p[4]))
		}
	}
	return strings.Join(terms, " + ")
}

// costs holds the cycles that weft predicts for the C loops against this machine's clock, with no scale factor.
func (b *bench) costs(dir string, lists bool) {
	driver, predictions := b.buildClock(dir)
	b.progress("timing the priced loops")
	var vector, scalar []float64 // by what factor each price is off
	for line := range strings.Lines(run(driver)) {
		var name string
		var timed prediction
		must(fmt.Sscan(line, &name, &timed.vector, &timed.scalar))
		p := predictions[name]
		scalar = append(scalar, factor(p.scalar, timed.scalar))
		if p.vector != 0 {
			vector = append(vector, factor(p.vector, timed.vector))
		}
		if lists {
			fmt.Printf("%-24s scalar %7.3f, timed %7.3f; vector %7.3f, timed %7.3f\n",
				name, p.scalar, timed.scalar, p.vector, timed.vector)
		}
	}
	summarize("prices of loops", slices.Concat(vector, scalar))
	summarize("of them vector", vector)
	summarize("of them scalar", scalar)
}

// factor returns how far two figures are apart, as at least 1. A time that noise made negative is far from any price.
func factor(predicted, timed float64) float64 {
	timed = max(timed, 1e-9)
	return max(predicted/timed, timed/predicted)
}

func summarize(what string, factors []float64) {
	slices.Sort(factors)
	within := func(limit float64) float64 {
		count, _ := slices.BinarySearch(factors, limit)
		return 100 * float64(count) / float64(len(factors))
	}
	fmt.Printf("%d %s: %.0f%% are within 1.25 times of the clock, %.0f%% within 1.5; the median error is %.0f%%\n",
		len(factors), what, within(1.25), within(1.5), 100*(factors[len(factors)/2]-1))
}
