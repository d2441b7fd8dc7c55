// Package gogen writes packages of random Go kernels, and the test that compares each with its plain function.
//
// A kernel is a function, a method or a generic function around a loop of some form (loop.go), with random statements
// (statement.go) over random expressions (expression.go). Nothing keeps it from panicking: slices may be too short or
// overlap, and pointers may be nil. Build it with -gcflags=-N, since Go 1.26's optimizer drops some stores through a
// pointer to one of two variables.
package gogen

import (
	_ "embed" // for the driver
	"fmt"
	"math/rand/v2"
	"strings"
)

// Driver is a test file of package kernels. It calls each of the package's twins on random arguments, after filling
// each of its globals.
//
//go:embed driver.go.txt
var Driver string

const prelude = `package kernels

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

var _, _, _, _, _, _ = binary.Size, fmt.Sprint, math.Abs, bits.Len, slices.Max[[]int], unsafe.Pointer(nil)

type (
	number interface{ ~int16 | ~uint32 | ~float32 }
	level  int16
	pixel  struct{ R, G, B uint8 }
	record struct {
		A int8
		B int32
		D float64
	}
	sheet struct {
		cells  []int32
		bytes  []uint8
		rows   [][]float32
		stride uint8
		gain   float32
		count  int
	}
)

var (
	table  [256]int32
	total  int64
	errOdd = errors.New("odd")
)

const digits = "0123456789abcdef"

func choose[T any](c bool, a, b T) T {
	if c {
		return a
	}
	return b
}

func size[T any](x []T) int { return len(x) }

func tick() bool {
	total++
	return true
}

func (s *sheet) next() int32 {
	s.count++
	return int32(s.count)
}

func sumOf(x []int32) (sum int32) {
	for _, v := range x {
		sum += v
	}
	return sum
}

func checked(x int32) (int32, error) {
	if x%64 == 63 {
		return 0, fmt.Errorf("%d is no good", x)
	}
	return x >> 1, nil
}

func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}
`

// Package returns the source of some kernels, and a test file that lists them for the Driver.
func Package(seed uint64, count int) (kernels, list string) {
	kernels = prelude
	list = "package kernels\n\nvar globals = []any{&table, &total}\n\nvar twins = []twin{\n"
	for number := range count {
		k := newKernel(rand.New(rand.NewPCG(seed, uint64(number))), number)
		kernels += "\n" + k.source()
		for _, pattern := range k.mentions() {
			list += fmt.Sprintf("\t{%q, %s, %s},\n", fmt.Sprintf(pattern, k.name()), fmt.Sprintf(pattern, k.name()),
				fmt.Sprintf(pattern, strings.ToLower(k.name())))
		}
	}
	return kernels, list + "}\n"
}

// form is a kind of declaration.
type form uint8

const (
	function form = iota
	method
	generic
)

// operand is an expression with its type.
type operand struct{ text, of string }

// kernel is one that is being written.
type kernel struct {
	*rand.Rand
	number int
	form   form
	types  []string // of its numbers
	// wildness is how often an index is not the plain one.
	wildness float64

	params, results []operand
	sequences       []operand // the slices that it reads and writes, with the types of their elements
	visible         []operand // variables that expressions may use
	opening, lines  []string
	names           int
	isNested        bool // an inner loop with the counter j is being written
	isLabelled      bool
}

var numbers = []string{
	"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "int", "float32", "float64",
}

func newKernel(r *rand.Rand, number int) *kernel {
	k := &kernel{Rand: r, number: number}
	k.form, k.wildness = pick(k, function, function, function, method, generic), pick(k, 0, 0, 0.1, 0.3)
	for range 1 + k.IntN(2) {
		k.types = append(k.types, pick(k, numbers...))
	}
	k.results = []operand{{"err", "error"}}
	switch k.form {
	case method:
		k.types = []string{"int32", "uint8", "float32"}
		k.sequences = []operand{{"s.cells", "int32"}, {"s.bytes", "uint8"}, {"s.rows[1]", "float32"}}[:2+k.IntN(2)]
	case generic:
		k.types[0] = "T"
	}
	for range 2 + k.IntN(2) - len(k.sequences) {
		element := k.numberType()
		if k.chance(0.15) {
			element = pick(k, "pixel", "record")
		}
		k.sequences = append(k.sequences, operand{k.param("[]" + element), element})
	}
	if k.chance(0.1) { // the results then show what the variables held at a panic
		k.opening = append(k.opening, "defer func() { _ = recover() }()")
	}
	k.loop()
	return k
}

func pick[T any](k *kernel, choices ...T) T { return choices[k.IntN(len(choices))] }

func (k *kernel) chance(p float64) bool { return k.Float64() < p }

func (k *kernel) numberType() string { return pick(k, k.types...) }

func (k *kernel) name() string { return fmt.Sprint("K", k.number) }

func (k *kernel) fresh(prefix string) string {
	k.names++
	return fmt.Sprint(prefix, k.names)
}

func (k *kernel) param(of string) string {
	k.params = append(k.params, operand{k.fresh("a"), of})
	return k.params[len(k.params)-1].text
}

// variable adds a result, which lives outside the loop.
func (k *kernel) variable(of string) string {
	k.results = append(k.results, operand{k.fresh("v"), of})
	return k.results[len(k.results)-1].text
}

func (k *kernel) line(format string, args ...any) {
	k.lines = append(k.lines, fmt.Sprintf(format, args...))
}

// let declares a variable within the iteration.
func (k *kernel) let(format string, args ...any) string {
	name := k.fresh("t")
	k.line("%s := %s\n_ = %[1]s", name, fmt.Sprintf(format, args...))
	return name
}

func (k *kernel) source() string {
	declare := func(list []operand) (text string) {
		for _, o := range list {
			text += o.text + " " + o.of + ", "
		}
		return text
	}
	heading := strings.ToLower(k.name())
	switch k.form {
	case method:
		heading = "(s *sheet) " + heading
	case generic:
		heading += "[T number]"
	}
	return fmt.Sprintf("//weft:kernel %s\nfunc %s(%s) (%s) {\n%s\n%s\nreturn\n}\n", k.name(), heading,
		declare(k.params), declare(k.results), strings.Join(k.opening, "\n"), strings.Join(k.lines, "\n"))
}

// mentions returns formats that turn the name of the kernel, or of its plain function, into a function value.
func (k *kernel) mentions() []string {
	instances := []string{"%s[level]", "%s[uint32]", "%s[float32]"}
	return [...][]string{function: {"%s"}, method: {"(*sheet).%s"}, generic: instances}[k.form]
}
