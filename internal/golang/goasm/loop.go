package goasm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt/vectorize"
)

// The least speedups, by price, for which code is kept: over the scalar loop, which stands for Go's code, and over the
// version for the tier before.
const (
	beatsGo    = 1.5
	beatsLower = 1.15
	// A gather is several times slower on some processors than on the one that prices its tier.
	gatherBeatsGo = 4
)

// Loop is the code of a kernel's loop, for the tiers on which that gains.
type Loop struct {
	// Name is that of its function, which takes the addresses of its state and of its results.
	Name string
	// Report is on the vector code that gains most. If there is none, it says why, and Refusal may too.
	Report  vectorize.LoopReport
	Refusal string
	// Outermost is the reason for what became of the outermost loop, on the first tier.
	Outermost vectorize.Reason

	versions [len(arches)][]version
}

// Options steer the compilation of loops.
type Options struct {
	compile.Options
	// Everywhere runs each loop in assembly that can be, whatever that gains. It lets tests reach all of the code.
	Everywhere bool
}

// CompileLoop compiles a function of package stretch for each tier.
func CompileLoop(code *ir.Func, opts Options) (*Loop, error) {
	l := new(Loop)
	opts.NeverTile = true // a stretch is too short for tiles
	for i := range arches {
		a := &arches[i]
		module, least := a.withGoArithmetic(code.Module), beatsGo
		for _, t := range a.loopTiers {
			if opts.Everywhere {
				least = 0
			}
			reports, body, err := a.tryTier(module, t, least, opts.Options)
			if refusal, ok := errors.AsType[*ir.Error](err); ok {
				l.Refusal = refusal.Message
				continue
			} else if err != nil {
				return nil, err
			}
			report := decisive(reports)
			if l.Report.Depth == 0 && len(reports) > 0 {
				l.Outermost = reports[0].Reason
			}
			if l.Report.Depth == 0 || body != nil && (!l.Report.Vectorized || i == 0) {
				l.Report = report
			}
			if body != nil {
				l.versions[i], least = append(l.versions[i], version{t, body}), report.Speedup*beatsLower
			}
		}
	}
	return l, nil
}

// nest is the reports on a loop and on those inside it.
type nest = []vectorize.LoopReport

// tryTier returns the body for a tier if that has some speedup, and otherwise nil.
func (a *arch) tryTier(m *ir.Module, t tier, least float64, opts compile.Options) (nest, *body, error) {
	explained, err := compile.Explain(m, a.options(t, opts))
	if err != nil {
		return nil, nil, err
	}
	reports := explained[0].Loops
	report := decisive(reports)
	if report.Gathers && least > 0 {
		least = max(least, gatherBeatsGo)
	}
	if report.Speedup < least {
		return reports, nil, nil
	}
	bodies, err := a.compile(m, t, opts)
	return reports, bodies[explained[0].Func.Name()], err
}

// decisive returns the report on the loop of a nest that gains most, or else on the outermost.
func decisive(reports nest) vectorize.LoopReport {
	best := vectorize.LoopReport{Depth: 1, Reason: vectorize.TooFewIterations}
	for i, r := range reports {
		if i == 0 || r.Vectorized && r.Speedup > best.Speedup {
			best = r
		}
	}
	return best
}

func (l *Loop) allVersions() []version { return slices.Concat(l.versions[:]...) }

// Gains reports whether there is code for any tier.
func (l *Loop) Gains() bool { return len(l.Tiers()) > 0 }

// Tiers returns the names of those that have a version of their own.
func (l *Loop) Tiers() (names []string) {
	for _, v := range l.allVersions() {
		names = append(names, v.label)
	}
	return names
}

// LacksCode returns the Go condition that none of some loops has code for the processor at hand.
func LacksCode(loops []*Loop) string {
	var constants []string
	for i, a := range arches {
		first := slices.IndexFunc(a.loopTiers, func(t tier) bool {
			startsHere := func(l *Loop) bool { return len(l.versions[i]) > 0 && l.versions[i][0].tier == t }
			return slices.ContainsFunc(loops, startsHere)
		})
		if first >= 0 {
			constants = append(constants, a.loopTiers[first].constant)
		}
	}
	return "weftLevel&(" + strings.Join(constants, "|") + ") == 0"
}

// HasCodeOf reports whether two loops are the same in every tier.
func (l *Loop) HasCodeOf(other *Loop) bool {
	return slices.EqualFunc(l.allVersions(), other.allVersions(), func(v, w version) bool {
		return v.tier == w.tier && bytes.Equal(v.bytes, w.bytes)
	})
}

// LoopFiles returns the files of assembly for some loops.
func LoopFiles(loops []*Loop, constraint string) (files []File) {
	const argumentBytes = 16
	for i := range arches {
		a := &arches[i]
		out := a.startFile(constraint)
		for _, l := range loops {
			writeText(out, l.Name, argumentBytes, l.versions[i])
			line(out, "%s", a.pointAtState)
			line(out, "%s", a.pointAtResults)
			line(out, a.loadTiers, "·weftLevel")
			a.writeChoice(out, l.versions[i])
			line(out, "RET")
			for _, v := range l.versions[i] {
				a.writeBody(out, v)
				line(out, "%s", a.pointAtState)
				line(out, "%s", a.jumpIfMore)
				line(out, "RET")
			}
			if len(l.versions[i]) > 0 { // each stretch starts anew, with the check of the stack
				fmt.Fprintf(out, "\nmore:\n\tRET ·%s(SB)\n", l.Name)
			}
		}
		files = append(files, File{AssemblyFiles[i], out.Bytes()})
	}
	return files
}

// LoopSupport returns the Go code that the assembly of some loops needs. If a condition holds, none of them runs.
// The function imports a package of Go's library, and returns its name.
func LoopSupport(loops []*Loop, disabledIf string, imports func(path string) string) string {
	usesDotProd := slices.ContainsFunc(loops, func(l *Loop) bool { return hasDotProd(l.allVersions()) })
	return detectionText(usesDotProd, disabledIf, imports) + `
// weftLevel has the tiers that can run here. A kernel may be called before init is.
var weftLevel uint8 = weftUnknown

const weftUnknown = 0xff

func init() { weftPrepare() }

func weftPrepare() {
	if weftLevel == weftUnknown {
		weftLevel = weftDetect()
	}
}
`
}

// Prelude is the Go statement that must precede a call of a loop.
const Prelude = "weftPrepare()"
