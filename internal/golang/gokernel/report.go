package gokernel

import (
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/golang/gocopy"
	"github.com/weft/weft/internal/golang/gofront"
)

// Report returns, after Generate, a line for each kernel, and below it one for each loop or part of one that stays Go.
func (p *Package) Report() string {
	var out strings.Builder
	for _, kernel := range p.Kernels() {
		fmt.Fprintf(&out, "%s: %s: %s\n", p.placeOf(kernel.Decl.Pos()), kernel.Name, p.summaryOf(kernel))
		var remarks []string
		for _, l := range p.LoopsOf(kernel) {
			for _, remark := range p.remarksOn(l) {
				if !slices.Contains(remarks, remark) {
					remarks = append(remarks, remark)
					fmt.Fprintf(&out, "\t%s\n", remark)
				}
			}
		}
	}
	return out.String()
}

func (p *Package) placeOf(pos token.Pos) string {
	at := p.Model.Place(pos)
	return fmt.Sprintf("%s:%d", at.Filename, at.Line)
}

// LoopsOf returns those of a kernel and of the functions that it uses.
func (p *Package) LoopsOf(kernel *gocopy.Function) (loops []*Loop) {
	for _, f := range kernel.Reach() {
		for _, l := range f.Loops {
			loops = append(loops, p.Loops[l.Number])
		}
	}
	return loops
}

// runsInAssembly reports whether a loop has a hook, or is part of one that has.
func (p *Package) runsInAssembly(l *Loop) bool {
	return l.name != "" || l.isTiled() || l.Parent != nil && p.runsInAssembly(p.Loops[l.Parent.Number])
}

func (p *Package) summaryOf(kernel *gocopy.Function) string {
	loops := p.LoopsOf(kernel)
	var lines, tiers []string
	for _, l := range loops {
		if l.isTiled() {
			l = l.Whole
		}
		if l.name == "" {
			continue
		}
		lines = append(lines, filepath.Base(p.placeOf(l.Pos())))
		for _, in := range l.gaining() {
			tiers = append(tiers, in.compiled.Tiers()...)
		}
	}
	slices.Sort(tiers)
	lines = slices.Compact(lines)
	list := strings.Join(slices.Compact(tiers), ", ")
	switch {
	case kernel.Obstacle != "":
		return "stays Go: " + kernel.Obstacle
	case len(loops) == 0:
		return "stays Go: it has no loop of its own"
	case len(lines) == 0:
		return "stays Go"
	case len(lines) == 1:
		return "the loop at " + lines[0] + " is vectorized, for " + list
	}
	return "the loops at " + strings.Join(lines, ", ") + " are vectorized, for " + list
}

func (p *Package) remarksOn(l *Loop) (remarks []string) {
	if l.isTiled() {
		return []string{p.placeOf(l.Stmt.Pos()) + ": the nest is tiled"}
	}
	if l.name != "" {
		for _, note := range l.gaining()[0].translated.Notes {
			remark := fmt.Sprintf("%s: Go runs each iteration that has %s", p.placeOf(note.Pos), note.What)
			remarks = append(remarks, remark+p.Advice(l, note.Remedy))
		}
		return remarks
	}
	// What a nest gains, its inner loops may gain too.
	hasHookInside := slices.ContainsFunc(p.hooked(), func(inner *Loop) bool { return l.Runs(inner.Loop) })
	if p.runsInAssembly(l) || hasHookInside {
		return nil
	}
	reason, at := p.reasonOf(l)
	if at.IsValid() && p.placeOf(at) != p.placeOf(l.Pos()) {
		reason = "at " + p.placeOf(at) + ", " + reason
	}
	return []string{fmt.Sprintf("%s: the loop stays Go: %s", p.placeOf(l.Pos()), reason)}
}

func (p *Package) reasonOf(l *Loop) (reason string, at token.Pos) {
	if len(l.Instances) == 0 {
		return l.Obstacle + p.Advice(l, l.Remedy), l.At
	}
	compiled := l.Instances[0].compiled
	switch report := compiled.Report; {
	case compiled.Refusal != "":
		return compiled.Refusal, token.NoPos
	case compiled.Gains() && l.isTooShort():
		return "it is too short to repay a call", token.NoPos
	case compiled.Gains() && p.isInnerSearch(l):
		const remedy = "make it a kernel of its own, if it runs long"
		return "it is a search within another loop, which tends to end at once" + p.Advice(l, remedy), token.NoPos
	case report.Vectorized:
		return "vectors would gain too little", token.NoPos
	default:
		return report.Reason.String() + p.Advice(l, gofront.Remedy(report.Remedy)), token.Pos(report.At)
	}
}
