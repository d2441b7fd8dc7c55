// Package page writes an explanation as one HTML file: the sources with each loop marked, and below each loop its
// candidates, its code and the pressure on the CPU's units.
//
// The page has no script and loads nothing. All text goes through html/template, so that of a source stays text.
package page

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/weft/weft/internal/driver/explain"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
)

// Write writes the page on the functions of an input, whose prices are for a working set of some bytes, or 0.
func Write(out io.Writer, input string, functions []explain.Function, workingSet int64) error {
	t, err := template.New("page").Funcs(template.FuncMap{"percent": percent}).Parse(layout)
	if err != nil {
		return err
	}
	p := page{Input: input, Style: template.CSS(style)}
	for _, f := range functions {
		for _, loop := range f.Loops {
			p.add(&card{Loop: loop, Function: f.Function, Prices: f.CPU + explain.Assumptions(loop.Trips, workingSet)})
		}
	}
	return t.Execute(out, p)
}

// percent returns the length of a bar.
func percent(part, whole float64) string {
	return fmt.Sprintf("%.1f", 100*min(1, part/max(whole, 1e-9)))
}

type page struct {
	Input      string
	Style      template.CSS
	Cards      []*card
	Vectorized int
	Sources    []*source
}

// card is the explanation of one loop.
type card struct {
	explain.Loop
	Number   int
	Function string
	Prices   string // what they are for
}

func (p *page) add(c *card) {
	if c.Source == nil {
		c.Source = (&explain.File{Name: p.Input, Missing: "it has no text"}).At(0, 0)
	}
	c.Function = cmp.Or(c.Source.Function, c.Function)
	p.Cards = append(p.Cards, c)
	c.Number = len(p.Cards)
	if c.Vectorized {
		p.Vectorized++
	}
	at := slices.IndexFunc(p.Sources, func(s *source) bool { return s.File == c.Source.In })
	if at < 0 {
		at, p.Sources = len(p.Sources), append(p.Sources, &source{File: c.Source.In})
	}
	p.Sources[at].cards = append(p.Sources[at].cards, c)
}

// Class is how a loop is coloured.
func (c *card) Class() string {
	if c.Vectorized {
		return "vector"
	}
	return "scalar"
}

// run is consecutive instructions that come from one line.
type run struct {
	Source       *explain.Place
	Instructions []explain.Instruction
}

// Runs returns the emitted code, cut where its line changes and at each label.
func (c *card) Runs() (runs []run) {
	for _, in := range c.Code.Instructions {
		last := len(runs) - 1
		if last < 0 || in.Label != "" || runs[last].Source.Quote() != in.Source.Quote() {
			runs, last = append(runs, run{Source: in.Source}), last+1
		}
		runs[last].Instructions = append(runs[last].Instructions, in)
	}
	return runs
}

// Dearest returns the largest share of an instruction.
func (c *card) Dearest() (cycles float64) {
	for _, in := range c.Code.Instructions {
		cycles = max(cycles, in.Cycles)
	}
	return cycles
}

// source is a file, and the loops that are in it.
type source struct {
	*explain.File
	cards []*card
}

// row is a line of a source, or with Skipped that many lines that are left out. The cards of the loops that end on it
// follow it.
type row struct {
	Number, Skipped int
	Text, Class     string
	Starts, Ends    []*card
	IsCulprit       bool
}

// A source of more lines than wholeFile shows only those within some lines of a loop.
const (
	wholeFile = 300
	margin    = 8
)

// Rows returns the lines to show. A source without text has one row, for its cards.
func (s *source) Rows() []row {
	if s.Lines() == 0 {
		return []row{{Ends: s.cards}}
	}
	rows, isShown := make([]row, s.Lines()), make([]bool, s.Lines())
	index := func(line int) int { return min(max(line, 1), len(rows)) - 1 }
	for _, c := range s.cards { // outer loops come first, so a line takes the colour of its innermost
		first, last := index(c.Source.Line), index(max(c.Source.Line, c.Source.LastLine))
		rows[first].Starts, rows[last].Ends = append(rows[first].Starts, c), slices.Insert(rows[last].Ends, 0, c)
		for i := first; i <= last; i++ {
			rows[i].Class = c.Class()
		}
		for i := max(0, first-margin); i <= min(len(rows)-1, last+margin); i++ {
			isShown[i] = true
		}
		for _, culprit := range c.Culprits {
			if culprit.Source != nil && culprit.Source.In == s.File {
				rows[index(culprit.Source.Line)].IsCulprit = true
			}
		}
	}
	var shown []row
	for i, r := range rows {
		switch last := len(shown) - 1; {
		case isShown[i] || len(rows) <= wholeFile:
			r.Number, r.Text = i+1, strings.ToValidUTF8(s.Line(i+1), "\uFFFD")
			shown = append(shown, r)
		case last >= 0 && shown[last].Skipped > 0:
			shown[last].Skipped++
		default:
			shown = append(shown, row{Skipped: 1})
		}
	}
	return shown
}
