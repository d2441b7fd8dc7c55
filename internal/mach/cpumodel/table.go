// Package cpumodel reads the tables of instruction timings that package mca writes.
//
// A target names each family of instructions, and numbers the variants within a family, such as its sizes.
// A table is lines of text:
//
//	issue 4                  micro-ops a cycle
//	ports p0 p1 p5           the execution units, which the lines below call a, b, c...
//	class 3 2 ab:1 c:2       latency, micro-ops, and the cycles on any unit of each set; numbered from 1
//	family 16=1 17=2 | x y   the class of each variant, then the families that have these timings
package cpumodel

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/mach"
)

// MaxVariants bounds the numbers of variants.
const MaxVariants = 32

// PortLetters spells the execution units in a table.
const PortLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// Family holds the timing of each variant of an instruction, or nil where there is none.
type Family [MaxVariants]*mach.Timing

// Table is the timings of one CPU.
type Table struct {
	IssueWidth int
	Ports      []string
	Families   map[string]*Family

	classes []*mach.Timing
}

// Parse reads a table.
func Parse(text string) (*Table, error) {
	t := &Table{Families: make(map[string]*Family, len(text)/20)}
	for line := range strings.Lines(text) {
		if err := t.parseLine(strings.Fields(line)); err != nil {
			return nil, fmt.Errorf("timing table: %q: %w", line, err)
		}
	}
	return t, nil
}

func (t *Table) parseLine(fields []string) (err error) {
	if len(fields) == 0 || fields[0] == "#" {
		return nil
	}
	switch keyword, rest := fields[0], fields[1:]; {
	case keyword == "issue" && len(rest) == 1:
		t.IssueWidth, err = strconv.Atoi(rest[0])
	case keyword == "ports":
		t.Ports = rest
	case keyword == "class" && len(rest) >= 2:
		err = t.parseClass(rest)
	case keyword == "family":
		err = t.parseFamily(rest)
	default:
		err = strconv.ErrSyntax
	}
	return err
}

func (t *Table) parseClass(fields []string) (err error) {
	class := new(mach.Timing)
	if class.Latency, err = strconv.Atoi(fields[0]); err != nil {
		return err
	}
	if class.MicroOps, err = strconv.Atoi(fields[1]); err != nil {
		return err
	}
	for _, field := range fields[2:] {
		letters, count, _ := strings.Cut(field, ":")
		cycles, err := strconv.ParseFloat(count, 32)
		if err != nil {
			return err
		}
		use := mach.PortUse{Cycles: float32(cycles)}
		for _, letter := range letters {
			port := strings.IndexRune(PortLetters[:min(len(t.Ports), len(PortLetters))], letter)
			if port < 0 {
				return strconv.ErrRange
			}
			use.Ports |= 1 << port
		}
		class.Uses = append(class.Uses, use)
	}
	t.classes = append(t.classes, class)
	return nil
}

func (t *Table) parseFamily(fields []string) error {
	family := new(Family)
	for i, field := range fields {
		if field == "|" {
			for _, name := range fields[i+1:] {
				t.Families[name] = family
			}
			return nil
		}
		left, right, _ := strings.Cut(field, "=")
		variant, err := strconv.ParseUint(left, 10, 8)
		class, _ := strconv.Atoi(right)
		if err != nil || variant >= MaxVariants || class < 1 || class > len(t.classes) {
			return strconv.ErrRange
		}
		family[variant] = t.classes[class-1]
	}
	return strconv.ErrSyntax
}
