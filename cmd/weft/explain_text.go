package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/driver/explain"
)

func printExplanations(out io.Writer, functions []explain.Function, workingSet int64) {
	count := 0
	for _, f := range functions {
		for _, loop := range f.Loops {
			if count > 0 {
				printf(out, "\n")
			}
			count++
			printVerdict(out, f.Function, loop)
			printCandidates(out, loop, f.CPU+explain.Assumptions(loop.Trips, workingSet))
			if loop.Code != nil {
				printCode(out, loop.Code)
			}
		}
		for _, s := range f.Straight {
			if s.InLoop { // its loop has a note
				continue
			}
			if count > 0 {
				printf(out, "\n")
			}
			count++
			printStraight(out, f.Function, s)
		}
	}
	if count == 0 {
		printf(out, "There are no loops.\n")
	}
}

// printLine prints a line that quotes the input, whose control characters must not reach a terminal.
func printLine(out io.Writer, format string, args ...any) {
	visible := func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}
	printf(out, "%s\n", strings.TrimRight(strings.Map(visible, fmt.Sprintf(format, args...)), " "))
}

func printVerdict(out io.Writer, function string, loop explain.Loop) {
	if at := loop.Source; at.IsInIR() {
		printLine(out, "@%s, loop %%%s at line %d: %s", function, loop.Header, loop.Line, loop.Verdict())
	} else {
		printLine(out, "%s:%d: loop in %s: %s", at.File, at.Line, cmp.Or(at.Function, function), loop.Verdict())
		if at.Text != "" {
			printLine(out, "  | %s", at.Text)
		}
	}
	printLine(out, "  %s", loop.Reason)
	for i, culprit := range loop.Culprits {
		printLine(out, "  %s %s", [...]string{"at: ", "and:"}[min(i, 1)], quoteCulprit(culprit))
	}
	if loop.Remedy != "" {
		printLine(out, "  try: %s", loop.Remedy)
	}
	for _, note := range loop.Notes {
		printLine(out, "  - %s", note)
	}
}

func printStraight(out io.Writer, function string, s explain.Straight) {
	verdict := "scalar"
	if s.Vectorized {
		verdict = "vectorized"
	}
	if at := s.Source; at.IsInIR() {
		printLine(out, "@%s, straight-line code at line %d: %s", function, s.Line, verdict)
	} else {
		printLine(out, "%s:%d: straight-line code in %s: %s", at.File, at.Line, cmp.Or(at.Function, function), verdict)
	}
	if s.VectorPrice == 0 {
		printLine(out, "  the target cannot compile it as %s", s.Type)
		return
	}
	printLine(out, "  as %s, from %s, its price is %.1f against %.1f", s.Type, s.From, s.VectorPrice, s.ScalarPrice)
	for _, note := range s.Notes {
		printLine(out, "  - %s", note)
	}
}

// quoteCulprit tells two accesses on one line apart by their columns and their kinds.
func quoteCulprit(c explain.Culprit) string {
	at := c.Source
	if at.IsInIR() {
		return c.Instruction
	}
	place, text := fmt.Sprintf("%s:%d", at.File, at.Line), cmp.Or(at.Text, c.Instruction)
	if at.Column > 0 {
		place += fmt.Sprintf(":%d", at.Column)
	}
	if c.Access != "" {
		return fmt.Sprintf("%s: the %s in: %s", place, c.Access, text)
	}
	return place + ": " + text
}

const barWidth = 24

func bar(part, whole float64) string {
	return strings.Repeat("#", int(math.Ceil(barWidth*min(1, part/max(whole, 1e-9)))))
}

func printCandidates(out io.Writer, loop explain.Loop, assumptions string) {
	if len(loop.Candidates) > 0 {
		printf(out, "    %-24s cycles per element on %s\n", "lanes x vectors", assumptions)
	}
	for _, c := range loop.Candidates {
		mark := " "
		if c.Chosen {
			mark = ">"
		}
		length := bar(c.CyclesPerElement, loop.Slowest())
		printLine(out, "  %s %-24s %7.3f %-*s %s", mark, c.Name(), c.CyclesPerElement, barWidth, length, c.Bottleneck)
	}
}

func printCode(out io.Writer, code *explain.Code) {
	if len(code.Instructions) == 0 {
		printf(out, "  no loop is emitted for it: it runs as straight code\n")
		return
	}
	width := 0
	for _, in := range code.Instructions {
		width = max(width, len(in.Text))
	}
	printf(out, "  emitted loop: %.2f cycles a run, bound by %s\n", code.Cycles, code.Bottleneck)
	printf(out, "    cycles latency\n")
	var last *explain.Place
	for _, in := range code.Instructions {
		if in.Label != "" && in.Inner {
			printf(out, "%19s%s: (an inner loop, with the cycles of each of its runs)\n", "", in.Label)
		} else if in.Label != "" {
			printf(out, "%19s%s:\n", "", in.Label)
		}
		printLine(out, "    %6.2f %7.0f   %-*s  %s", in.Cycles, in.Latency, width, in.Text, quoteLine(in.Source, last))
		last = cmp.Or(in.Source, last)
	}
	printf(out, "    %-36s cycles busy\n", "unit")
	for _, unit := range code.Units {
		printLine(out, "    %-36s %5.2f %s", unit.Name, unit.Cycles, bar(unit.Cycles, code.Cycles))
	}
}

// quoteLine returns an instruction's line, with its text unless that is the last one's too.
func quoteLine(at, last *explain.Place) string {
	if at != nil && at.Quote() == last.Quote() {
		return fmt.Sprintf("%s:%d", at.File, at.Line)
	}
	return at.Quote()
}
