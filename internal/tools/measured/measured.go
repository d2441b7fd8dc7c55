// Package measured is the file in which timex86 records what each instruction took on a CPU, and from which
// genx86models makes that CPU's table. It has a line for the families that took the same:
//
//	16=3,0.5,1,mul 17=-,0.5,1,- | mulpd.2059 mulps.59
//
// Each variant has its Figures, in order. A dash is one that was not measured.
package measured

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Unknown is a figure that was not measured.
const Unknown = -1

// Key is a variant of a family of instructions, as in a table of timings.
type Key struct {
	Family  string
	Variant int
}

// Figures is what one instruction took.
type Figures struct {
	// Latency is its cycles in a chain, and Throughput in a run of independent copies.
	Latency, Throughput float64
	// Ops is the operations that it adds to a run that keeps all vector units busy, or else all integer units.
	Ops float64
	// Rival is the kind of vector instruction that it shares its units with, or empty.
	Rival Rival
}

// Rival is a kind of vector instruction that only some of the vector units take.
type Rival string

// The rivals.
const (
	Multiply        Rival = "mul"
	Add             Rival = "add"
	Shuffle         Rival = "shuffle"
	IntegerMultiply Rival = "imul"
)

// Format returns the lines of a file.
func Format(all map[Key]Figures) string {
	variants := map[string][]int{}
	for key := range all {
		variants[key.Family] = append(variants[key.Family], key.Variant)
	}
	alike := map[string][]string{}
	for _, family := range slices.Sorted(maps.Keys(variants)) {
		var line strings.Builder
		for _, variant := range slices.Sorted(slices.Values(variants[family])) {
			f := all[Key{family, variant}]
			fmt.Fprintf(&line, "%d=%s,%s,%s,%s ",
				variant, spell(f.Latency), spell(f.Throughput), spell(f.Ops), cmp.Or(f.Rival, "-"))
		}
		alike[line.String()] = append(alike[line.String()], family)
	}
	var out strings.Builder
	byFamily := func(a, b string) int { return strings.Compare(alike[a][0], alike[b][0]) }
	for _, line := range slices.SortedFunc(maps.Keys(alike), byFamily) {
		fmt.Fprintf(&out, "%s| %s\n", line, strings.Join(alike[line], " "))
	}
	return out.String()
}

func spell(figure float64) string {
	if figure == Unknown {
		return "-"
	}
	return strconv.FormatFloat(figure, 'g', 3, 64)
}

// Parse reads a file. A line that starts with # is a comment.
func Parse(text string) (map[Key]Figures, error) {
	all := map[Key]Figures{}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		variants, families, _ := strings.Cut(line, "|")
		for field := range strings.FieldsSeq(variants) {
			variant, f, err := parseVariant(field)
			if err != nil {
				return nil, fmt.Errorf("measurements: %q: %w", line, err)
			}
			for family := range strings.FieldsSeq(families) {
				all[Key{family, variant}] = f
			}
		}
	}
	return all, nil
}

func parseVariant(field string) (variant int, f Figures, err error) {
	unknown := strconv.Itoa(Unknown)
	field = strings.ReplaceAll(field, "-", unknown)
	_, err = fmt.Sscanf(field, "%d=%g,%g,%g,%s", &variant, &f.Latency, &f.Throughput, &f.Ops, &f.Rival)
	if f.Rival == Rival(unknown) {
		f.Rival = ""
	}
	return variant, f, err
}
