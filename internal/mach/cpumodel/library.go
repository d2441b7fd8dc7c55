package cpumodel

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/internal/mach"
)

//go:embed library/znver3.txt
var zen3LibraryText string

//go:embed library/znver5.txt
var zen5LibraryText string

// library has the cycles of each math function on a scalar, and then on vectors of 128, 256 and 512 bits if it has
// those. Under "issue" is the issue width of the CPU that they were measured on.
type library map[string][]float32

var (
	zen3Library = sync.OnceValue(func() library { return parseLibrary(zen3LibraryText) })
	zen5Library = sync.OnceValue(func() library { return parseLibrary(zen5LibraryText) })
)

func parseLibrary(text string) library {
	figures := library{}
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		for _, field := range fields[1:] {
			if cycles, err := strconv.ParseFloat(field, 32); err == nil && fields[0] != "#" {
				figures[fields[0]] = append(figures[fields[0]], float32(cycles))
			}
		}
	}
	return figures
}

// libraryOf returns the figures that were measured on a CPU. Those of Zen 5, which has every width, serve for the rest.
func libraryOf(m *mach.Model) library {
	if m.Name == "znver3" {
		return zen3Library()
	}
	return zen5Library()
}

// LibraryCycles returns what a function of the math library or of a vector math library takes, in a run of calls that
// do not wait for one another. Another CPU's figures are scaled by the issue width.
func LibraryCycles(symbol string, m *mach.Model) (cycles float32, known bool) {
	name, column := symbol, 0
	if strings.HasPrefix(symbol, "_ZGV") || strings.HasPrefix(symbol, "armpl_") {
		name, column = scalarOf(symbol)
	}
	measured := libraryOf(m)
	figures := measured[name]
	switch {
	case len(figures) == 0 || name == "issue":
		return 0, false
	case column < len(figures):
		cycles = figures[column]
	case strings.HasPrefix(name, "sincos"): // one reduction of the operand, and two polynomials
		sine := measured[strings.Replace(name, "cos", "", 1)]
		cycles = 1.5 * sine[min(column, len(sine)-1)]
	default:
		return 0, false
	}
	return cycles * measured["issue"][0] / float32(m.IssueWidth), true
}

var armPLName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^armpl_s?v(\w+?)q?_f(32|64)`) })

// scalarOf returns the C function that a vector function computes, and the column for its width.
func scalarOf(symbol string) (name string, column int) {
	if parts := armPLName().FindStringSubmatch(symbol); parts != nil {
		if parts[2] == "32" {
			return parts[1] + "f", 1
		}
		return parts[1], 1
	}
	signature, name, _ := strings.Cut(strings.TrimPrefix(symbol, "_ZGV"), "_")
	switch {
	case strings.HasPrefix(signature, "c"), strings.HasPrefix(signature, "d"):
		return name, 2
	case strings.HasPrefix(signature, "e"):
		return name, 3
	}
	return name, 1
}
