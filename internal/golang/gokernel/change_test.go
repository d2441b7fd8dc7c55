package gokernel_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const changing = `package kernels

import "kernels/other"

type record struct{ id, hits int64 }

const step = 3

func bumped(n int64) int64 { return n + step }

//weft:kernel Bump
func bump(r []record, by *other.Amount) {
	for i := range r {
		r[i].hits = bumped(r[i].hits) + by.Get()
		r[i].id++
	}
}
`

const other = `package other

type Amount struct{ unused, n int64 }

func New(n int64) *Amount { return &Amount{n: n} }

func (a *Amount) Get() int64 { return a.n }
`

const changingTest = `package kernels

import (
	"kernels/other"
	"testing"
)

func TestBump(t *testing.T) {
	r := make([]record, 200)
	Bump(r, other.New(4))
	if r[100] != (record{1, 7}) {
		t.Error("wrong result", r[100])
	}
}
`

// TestStaleCodeIsNoticed also shows that generated code needs no more than Go 1.21.
func TestStaleCodeIsNoticed(t *testing.T) {
	t.Parallel()
	dir := newModule(t, "1.21")
	if err := os.Mkdir(filepath.Join(dir, "other"), 0o777); err != nil {
		t.Fatal(err)
	}
	edit := func(old, changed string) {
		write(t, dir, "k.go", strings.Replace(changing, old, changed, 1))
		write(t, dir, "other/other.go", strings.Replace(other, old, changed, 1))
	}
	edit("", "")
	write(t, dir, "k_test.go", changingTest)
	generate(t, dir, true)
	for _, c := range []struct{ old, changed, want string }{
		{"r[i].id++", "r[i].id++ // with a comment", ""},
		{"unused, n int64", "n, unused int64", ""}, // the assembly no longer runs
		{"id, hits int64", "hits, id int64", "cannot convert"},
		{"step = 3", "step = 4", "duplicate key"},
		{"r[i].id++", "r[i].id += 1", "bump in k.go has changed"},
		{"return n + step", "return step + n", "bumped in k.go has changed"},
		{"return a.n", "return a.n + 0", "Get in other/other.go has changed"},
	} {
		edit(c.old, c.changed)
		err := tryGo(dir, "", "test", "-vet=off")
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.changed, err, c.want)
		}
	}
}

func TestWhatStaysGoIsSaid(t *testing.T) {
	t.Parallel()
	dir := newModule(t, "1.23")
	write(t, dir, "limited_amd64.go", "package kernels\n\nconst page = 4096\n\ntype word int32\n")
	source := `package kernels

import (
	"math"
	"runtime"
)

const onARM = runtime.GOARCH == "arm64"

var (
	m    map[int]int
	held []struct{ w word }
	a, b *t12
)

type t0 struct{ n int8 }
`
	for i := range 12 { // of thousands of leaves
		source += fmt.Sprintf("type t%d struct{ a, b t%d }\n", i+1, i)
	}
	cases := [][2]string{
		{"x[i] = len(make([]int, i))", "each iteration has an allocation; try: allocate before the loop"},
		{"x[i] = m[i]", "each iteration has the use of a map"},
		{"if x[i] == 9 { m[i]++ }; x[i]++", "Go runs each iteration that has the use of a map"},
		{"f0(x[1:])", "stays Go"},
		{"x[i] = int(math.Exp(float64(i)))", "math.Exp, whose last bits would differ from Go's; try: reassociate"},
		{"x[i] = int(math.Exp(float64(x[i-1])))", "would differ from Go's\n"}, // reassociate would not help
		{"x[i] = page", "page depends on the platform"},
		{"if onARM { x[i]++ }", "onARM depends on the platform"},
		{"x[i] = int(held[i].w)", "depends on the platform"},
		{"x[i] += x[i-1] * x[i]", "the loop stays Go: "},
		{"if *a == *b { x[i]++ }", "stays Go"},
	}
	for i, c := range cases {
		const kernel = "\n//weft:kernel F%d\nfunc f%[1]d(x []int) {\nfor i := range x {\n_ = i\n%s\n}\n}\n"
		source += fmt.Sprintf(kernel, i, c[0])
	}
	write(t, dir, "k.go", source)
	reports := strings.Split(generate(t, dir, false), ": F")[1:]
	for i, c := range cases {
		if !strings.Contains(reports[i], c[1]) {
			t.Errorf("%s: got F%s, want %s", c[0], reports[i], c[1])
		}
	}
}
