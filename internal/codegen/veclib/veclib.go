// Package veclib describes the vector math libraries: which functions each has, under what names, and how
// their results come back.
//
// A library is one table of variants. A variant is tied to a letter of the vector function ABI, which stands for
// an instruction set and a register width, and a target states the letters that it can call. The legalizer reads
// the table, so the cost model follows it.
package veclib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// Library is a vector math library. The nil Library has no functions.
type Library struct {
	Name     string
	variants []variant // the better of two for one type comes first
}

// variant is a set of functions for one register width.
type variant struct {
	isa       byte
	bits      int
	scalable  bool // and masked
	conv      ir.Conv
	functions string // their names in C, on doubles
	pointers  Pointers
	spell     func(v *variant, c call) string
}

// call is what a function's name is made from.
type call struct {
	name     string
	t        ir.Type
	operands int
	pointers int
}

// Pointers says how a function is told where to put the results that it does not return.
type Pointers uint8

// The kinds of pointer.
const (
	Linear  Pointers = iota // one address, of consecutive lanes
	PerLane                 // a vector of addresses, in registers as wide as the operand
)

// Function is a function of a library. It takes its operands, then a place for each of the results that it
// stores, then its mask.
type Function struct {
	Name     string
	Conv     ir.Conv
	Masked   bool
	Returns  bool // its first result, by value
	Stores   int  // how many results it stores
	Pointers Pointers
}

// Names returns what Lookup accepts.
func Names() []string {
	names := []string{"none"}
	for _, l := range libraries {
		names = append(names, l.Name)
	}
	return names
}

// Lookup returns the library that -vector-library names. For "none" and the empty name it is nil.
func Lookup(name string) (*Library, error) {
	if name == "" || name == "none" {
		return nil, nil
	}
	if strings.EqualFold(name, "LIBMVEC-X86") { // its name up to LLVM 20
		name = "LIBMVEC"
	}
	i := slices.IndexFunc(libraries, func(l *Library) bool { return strings.EqualFold(l.Name, name) })
	if i < 0 {
		return nil, fmt.Errorf("unknown vector library %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	return libraries[i], nil
}

// Find returns the function that computes a name of C's, such as "sin" or "sincos", on exactly the vector type t.
// The target can call the variants whose letters are in isas.
func (l *Library) Find(isas, name string, t ir.Type) (Function, bool) {
	v := l.variant(isas, name, t)
	if v == nil {
		return Function{}, false
	}
	f := Function{Conv: v.conv, Masked: v.scalable, Returns: true, Pointers: v.pointers}
	c := call{name: name, t: t, operands: 1}
	switch name {
	case "sincos", "sincospi":
		f.Returns, f.Stores = false, 2
	case "modf":
		f.Stores = 1
	case "pow", "atan2", "fmod":
		c.operands = 2
	}
	c.pointers = f.Stores
	f.Name = v.spell(v, c)
	return f, true
}

// Has reports whether Find finds a function. It allocates nothing.
func (l *Library) Has(isas, name string, t ir.Type) bool { return l.variant(isas, name, t) != nil }

func (l *Library) variant(isas, name string, t ir.Type) *variant {
	if l == nil || !t.IsVector() || t.Elem() != ir.Float && t.Elem() != ir.Double {
		return nil
	}
	for i := range l.variants {
		v := &l.variants[i]
		if v.bits == t.Bits() && v.scalable == t.IsScalable() && strings.IndexByte(isas, v.isa) >= 0 && v.has(name) {
			return v
		}
	}
	return nil
}

func (v *variant) has(name string) bool {
	for function := range strings.FieldsSeq(v.functions) {
		if function == name {
			return true
		}
	}
	return false
}
