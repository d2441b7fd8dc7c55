package cpumodel

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/internal/mach"
)

//go:embed library.txt
var libraryText string

// library has the cycles of each math function on a scalar, and then on vectors of 128, 256 and 512 bits if it has
// those. Under "issue" is the issue width of the CPU that they were measured on.
var library = sync.OnceValue(func() map[string][]float32 {
	figures := map[string][]float32{}
	for line := range strings.Lines(libraryText) {
		fields := strings.Fields(line)
		for _, field := range fields[1:] {
			if cycles, err := strconv.ParseFloat(field, 32); err == nil && fields[0] != "#" {
				figures[fields[0]] = append(figures[fields[0]], float32(cycles))
			}
		}
	}
	return figures
})

// LibraryCycles returns what a function of the math library or of a vector math library takes, in a run of calls that
// do not wait for one another. One CPU's figures serve for all, scaled by the issue width.
func LibraryCycles(symbol string, m *mach.Model) (cycles float32, known bool) {
	name, column := symbol, 0
	if strings.HasPrefix(symbol, "_ZGV") || strings.HasPrefix(symbol, "armpl_") {
		name, column = scalarOf(symbol)
	}
	figures := library()[name]
	switch {
	case len(figures) == 0 || name == "issue":
		return 0, false
	case column < len(figures):
		cycles = figures[column]
	case strings.HasPrefix(name, "sincos"): // one reduction of the operand, and two polynomials
		cycles = 1.5 * library()[strings.Replace(name, "cos", "", 1)][column]
	default:
		return 0, false
	}
	return cycles * library()["issue"][0] / float32(m.IssueWidth), true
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
