package kernels

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
)

type nest func(c, a, b []int32, m, n, l int)

var twins = map[string][2]nest{
	"Naive": {Naive, naive}, "Resliced": {Resliced, resliced}, "Blended": {Blended, blended},
	"Triangle": {Triangle, triangle}, "InStructs": {InStructs, inStructs}, "ByRows": {ByRows, byRows},
	"Transpose": {Transpose, transpose},
}

// layout is where c, a and b lie in one array.
type layout struct {
	m, n, l int
	// short is an array that lacks its last element, and shared one that starts within c. 0 is none, and 1 is c.
	short, shared int
}

// run returns the whole array after a call, and the panic if there is one.
func (at layout) run(f nest) (memory []int32, failure string) {
	sizes := [...]int{at.m * at.n, at.m * at.l, at.l * at.n}
	memory = make([]int32, 2*(sizes[0]+sizes[1]+sizes[2]))
	for i := range memory {
		memory[i] = int32(uint32(i) * 2654435761 >> 20)
	}
	var arrays [3][]int32
	next := 0
	for i, size := range sizes {
		start := next
		next += size
		if i+1 == at.shared {
			start = sizes[0] - 1
		}
		if i+1 == at.short {
			size--
		}
		arrays[i] = memory[start : start+size : start+size]
	}
	defer func() { failure = fmt.Sprint(recover()) }()
	f(arrays[0], arrays[1], arrays[2], at.m, at.n, at.l)
	return memory, ""
}

func (at layout) check(t *testing.T) {
	for name, pair := range twins {
		got, failure := at.run(pair[0])
		want, wantedFailure := at.run(pair[1])
		if !slices.Equal(got, want) || failure != wantedFailure {
			t.Errorf("%s differs at %+v, and ends with %s for %s", name, at, failure, wantedFailure)
		}
	}
}

func TestPanicsAndOverlapsFollowThePlainOrder(t *testing.T) {
	for _, size := range [][3]int{{1, 1, 1}, {7, 16, 3}, {13, 70, 9}, {40, 37, 41}, {6, 9, 300}} {
		for variant := range 4 {
			layout{m: size[0], n: size[1], l: size[2], short: variant}.check(t)
			layout{m: size[0], n: size[1], l: size[2], shared: variant}.check(t)
		}
	}
}

// These are long enough to pause many times. A fresh goroutine's stack grows for the panel, and collections move it.
func TestNestsResumeWhereTheyPaused(t *testing.T) {
	sizes := []layout{{m: 130, n: 150, l: 270}}
	if runtime.GOARCH == "amd64" {
		sizes = append(sizes, layout{m: 1100, n: 70, l: 200}, layout{m: 9, n: 2000, l: 1100})
	}
	var group sync.WaitGroup
	for _, at := range sizes {
		group.Go(func() { at.check(t) })
	}
	for range 20 {
		runtime.GC()
	}
	group.Wait()
}
