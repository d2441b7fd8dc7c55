// Package feature reads lists of instruction set extensions, such as "+avx2,-fma", into sets.
package feature

import (
	"fmt"
	"slices"
	"strings"
)

// Feature is an extension. A name that only stands for others, such as that of a version, Is nothing.
type Feature[S ~uint32 | ~uint64] struct {
	Name      string
	Is, Needs S
}

// Table is the extensions of an architecture.
type Table[S ~uint32 | ~uint64] struct {
	Arch string
	// List has each feature after those that it needs.
	List []Feature[S]
	// Baseline names those that cannot be turned off, and Idle those that weft makes no use of.
	Baseline, Idle string
}

// With adds features and all that they need.
func (t *Table[S]) With(set, more S) S {
	set |= more
	for _, f := range slices.Backward(t.List) {
		if set&f.Is != 0 {
			set |= f.Needs
		}
	}
	return set
}

// Without removes features and all that need them.
func (t *Table[S]) Without(set, less S) S {
	set &^= less
	for _, f := range t.List {
		if set&f.Needs != f.Needs {
			set &^= f.Is
		}
	}
	return set
}

// Apply adds and removes what a list says. If strict, it refuses names that it does not know.
func (t *Table[S]) Apply(set S, list string, strict bool) (S, error) {
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		name, off := strings.CutPrefix(strings.TrimPrefix(item, "+"), "-")
		switch i := slices.IndexFunc(t.List, func(f Feature[S]) bool { return f.Name == name }); {
		case i >= 0 && off:
			set = t.Without(set, t.List[i].Is)
		case i >= 0:
			set = t.With(set, t.List[i].Is|t.List[i].Needs)
		case !strict:
		case slices.Contains(strings.Fields(t.Baseline), name):
			if off {
				return 0, fmt.Errorf("%s code without %q is not supported", t.Arch, name)
			}
		case !slices.Contains(strings.Fields(t.Idle), name):
			return 0, fmt.Errorf("unknown %s feature %q", t.Arch, name)
		}
	}
	return set, nil
}

// Names returns the names of a set.
func (t *Table[S]) Names(set S) []string {
	var names []string
	for _, f := range t.List {
		if set&f.Is != 0 {
			names = append(names, f.Name)
		}
	}
	return names
}
