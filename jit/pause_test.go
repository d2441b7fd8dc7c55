//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package jit_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/jit"
)

// endless has bodies for i64 @f(ptr %p, i64 %n) that do not end for an n of -1. They can use what common declares.
var endless = map[string]string{
	"a loop without a count": `
  br label %loop
loop:
  %x = load volatile i64, ptr %p
  %done = icmp eq i64 %x, %n
  br i1 %done, label %end, label %loop
end:
  ret i64 0`,
	"a vector loop": `
  br label %loop
loop:
  %i = phi i64 [0, %0], [%next, %loop]
  %sum = phi i64 [0, %0], [%more, %loop]
  %third = lshr i64 %i, 3
  %term = xor i64 %third, %i
  %more = add i64 %sum, %term
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret i64 %more`,
	"a counter that steps over its end": `
  br label %loop
loop:
  %i = phi i32 [0, %0], [%next, %loop]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 2
  %short = trunc i64 %n to i32
  %done = icmp eq i32 %next, %short
  br i1 %done, label %end, label %loop
end:
  ret i64 0`,
	"a cycle with two ways in": `
  %odd = trunc i64 %n to i1
  br i1 %odd, label %a, label %b
a:
  store volatile i64 1, ptr %p
  br label %b
b:
  store volatile i64 2, ptr %p
  br label %a`,
	"a computed goto": `
  %odd = trunc i64 %n to i1
  %to = select i1 %odd, ptr blockaddress(@f, %again), ptr blockaddress(@f, %end)
  br label %again
again:
  store volatile i64 1, ptr %p
  indirectbr ptr %to, [label %again, label %end]
end:
  ret i64 0`,
	"a tree of calls": `
  %r = call i64 @tree(ptr %p, i64 100)
  ret i64 %r`,
	"tail calls": `
  store volatile i64 1, ptr %p
  %r = musttail call i64 @f(ptr %p, i64 %n)
  ret i64 %r`,
	"a call through a pointer": `
  %callee = load volatile ptr, ptr @pointer
  %r = call i64 %callee(ptr %p, i64 100)
  ret i64 %r`,
	"a loop of short loops in a callee": `
  br label %loop
loop:
  call void @short(ptr %p, i64 3)
  br label %loop`,
	"a loop of library calls": `
  br label %loop
loop:
  call i32 @rand()
  br label %loop`,
}

const common = `
@pointer = global ptr @tree
declare i32 @rand()
define i64 @tree(ptr %p, i64 %depth) noinline {
  %is.leaf = icmp eq i64 %depth, 0
  br i1 %is.leaf, label %leaf, label %fork
fork:
  %less = sub i64 %depth, 1
  %left = call i64 @tree(ptr %p, i64 %less)
  %right = call i64 @tree(ptr %p, i64 %less)
  %sum = add i64 %left, %right
  ret i64 %sum
leaf:
  %x = load volatile i64, ptr %p
  ret i64 %x
}
define void @short(ptr %p, i64 %n) noinline {
  br label %loop
loop:
  %i = phi i64 [0, %0], [%next, %loop]
  store volatile i64 %i, ptr %p
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret void
}`

// collecting is a context that ends at its third look, after a collection that another goroutine has started.
// So a call under it ends only if it pauses again and again, and lets the world stop.
type collecting struct {
	context.Context
	looks     int
	collected chan struct{}
}

func (c *collecting) Done() <-chan struct{} { return c.collected }

func (c *collecting) Err() error {
	if c.looks++; c.looks == 3 {
		go func() {
			runtime.GC()
			close(c.collected)
		}()
	}
	select {
	case <-c.collected:
		return context.Canceled
	default:
		return nil
	}
}

func TestEndlessCallsPause(t *testing.T) {
	for name, body := range endless {
		for _, unoptimized := range []bool{false, true} {
			source := fmt.Sprintf("define i64 @f(ptr %%p, i64 %%n) {%s\n}%s", body, common)
			code := compileText(t, source, jit.Options{Options: weft.Options{Unoptimized: unoptimized}})
			f := must(jit.Func[func(context.Context, *int64, int) (int, error)](code, "f"))
			got, err := f(&collecting{Context: t.Context(), collected: make(chan struct{})}, new(int64), -1)
			if got != 0 || !errors.Is(err, context.Canceled) {
				t.Errorf("%s gives %d and %v", name, got, err)
			}
		}
	}
}

// counted folds each value of a counter into a hash. It runs once before it tests.
const counted = `
define i64 @f(TYPE %start, TYPE %end) {
  br label %loop
loop:
  %i = phi TYPE [%start, %0], [%next, %loop]
  %hash = phi i64 [0, %0], [%mixed, %loop]
  %low = trunc TYPE %i to i16
  %wide = zext i16 %low to i64
  %scaled = mul i64 %hash, 31
  %mixed = add i64 %scaled, %wide
  %next = add TYPE %i, STEP
  %more = icmp TEST TYPE %next, %end
  br i1 %more, label %loop, label %done
done:
  ret i64 %mixed
}`

func stripsKeepTheCount[T int32 | int64](t *testing.T, name string, top T) {
	unsigned := func(x T) uint64 { return uint64(x) & (2*uint64(top) + 1) }
	for _, c := range []struct {
		test  string
		steps []T
		holds func(next, end T) bool
	}{
		{"ne", []T{1, -1, 4, -3}, func(next, end T) bool { return next != end }},
		{"slt", []T{1, 3}, func(next, end T) bool { return next < end }},
		{"sle", []T{2}, func(next, end T) bool { return next <= end }},
		{"sgt", []T{-1, -8}, func(next, end T) bool { return next > end }},
		{"ult", []T{5}, func(next, end T) bool { return unsigned(next) < unsigned(end) }},
		{"uge", []T{-2}, func(next, end T) bool { return unsigned(next) >= unsigned(end) }},
	} {
		for _, step := range c.steps {
			source := strings.NewReplacer("TYPE", name, "STEP", fmt.Sprint(step), "TEST", c.test).Replace(counted)
			f := must(jit.Func[func(start, end T) int64](compileText(t, source, jit.Options{}), "f"))
			for _, start := range []T{0, -7, 40000, top - 30000, -top + 30000} {
				for _, trips := range []T{-5, 0, 1, 2, 6552, 6553, 6554, 20001} {
					for _, slack := range []T{0, 1, 2} {
						end, want, left := start+trips*step+slack, int64(0), 30000
						for i, more := start, true; more && left > 0; left-- {
							want, i = want*31+int64(uint16(i)), i+step
							more = c.holds(i, end)
						}
						if left > 0 && f(start, end) != want {
							t.Errorf("%s from %d by %d while %s %d is wrong", name, start, step, c.test, end)
						}
					}
				}
			}
		}
	}
}

func TestStripsKeepTheCount(t *testing.T) {
	stripsKeepTheCount[int32](t, "i32", 1<<31-1)
	stripsKeepTheCount[int64](t, "i64", 1<<63-1)
}

const greedy = `
@pointer = global ptr @indirect
define i64 @direct(i64 %n) {
  %room = alloca [SIZE x i8]
  store volatile i8 0, ptr %room
  %done = icmp eq i64 %n, 0
  br i1 %done, label %end, label %more
more:
  %less = sub i64 %n, 1
  %below = call i64 @direct(i64 %less)
  %r = add i64 %below, 1
  ret i64 %r
end:
  ret i64 0
}
define i64 @indirect(i64 %n) {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %end, label %more
more:
  %less = sub i64 %n, 1
  %callee = load volatile ptr, ptr @pointer
  %below = call i64 %callee(i64 %less)
  %r = add i64 %below, 1
  ret i64 %r
end:
  ret i64 0
}
define i64 @dynamic(i64 %n) {
  %room = alloca i8, i64 %n
  store volatile i8 0, ptr %room
  ret i64 %n
}`

func TestRunningOutOfStackIsAnError(t *testing.T) {
	for _, size := range []string{"1", "200000"} {
		code := compileText(t, strings.ReplaceAll(greedy, "SIZE", size), jit.Options{})
		for _, name := range []string{"direct", "indirect", "dynamic"} {
			f := must(jit.Func[func(int) (int, error)](code, name))
			if got, err := f(1 << 40); got != 0 || !errors.Is(err, jit.ErrStack) {
				t.Errorf("%s with frames of %s gives %d and %v", name, size, got, err)
			}
			if got, err := f(2); got != 2 || err != nil {
				t.Errorf("afterwards %s gives %d and %v", name, got, err)
			}
		}
		bare := must(jit.Func[func(int) int](code, "direct"))
		if got := recovered(func() { bare(-1) }); got != any(jit.ErrStack) {
			t.Errorf("without an error result it panics with %v", got)
		}
	}
	code := compileText(t, `define void @huge() {
  %room = alloca [1500000000 x i8]
  store volatile i8 0, ptr %room
  ret void
}`, jit.Options{})
	if err := must(jit.Func[func() error](code, "huge"))(); !errors.Is(err, jit.ErrStack) {
		t.Errorf("one huge frame gives %v", err)
	}
}

// The comparison has a loop, so it needs a state, and C gives it none.
func TestCCallsBack(t *testing.T) {
	code, err := jit.Compile(must(weft.Parse("sort.ll", `
declare void @qsort(ptr, i64, i64, ptr)
define internal i32 @compare(ptr %p, ptr %q) {
  br label %loop
loop:
  %i = phi i64 [0, %0], [%next, %loop]
  %x = load volatile i32, ptr %p
  %y = load volatile i32, ptr %q
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 100000
  br i1 %done, label %end, label %loop
end:
  %difference = sub i32 %x, %y
  ret i32 %difference
}
define void @sort(ptr %p, i64 %n) {
  call void @qsort(ptr %p, i64 %n, i64 4, ptr @compare)
  ret void
}`, weft.Target{})), jit.Options{})
	if runtime.GOOS == "windows" {
		if !strings.Contains(fmt.Sprint(err), "not supported on Windows") {
			t.Errorf("got %v", err)
		}
		return
	}
	numbers := []int32{5, 2, 4, 1, 3}
	err = must(jit.Func[func(context.Context, []int32) error](must(code, err), "sort"))(t.Context(), numbers)
	if got := fmt.Sprint(numbers, err); got != "[1 2 3 4 5] <nil>" {
		t.Errorf("got %s", got)
	}
}

// The back end calls the module's memset and log by name, and so without a state.
func TestOwnLibraryFunctions(t *testing.T) {
	code, err := jit.Compile(must(weft.Parse("own.ll", `
define ptr @memset(ptr %p, i32 %c, i64 %n) {
  br label %loop
loop:
  %i = phi i64 [0, %0], [%next, %loop]
  %at = getelementptr i8, ptr %p, i64 %i
  store volatile i8 7, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret ptr %p
}
define double @log(double %x) {
  br label %loop
loop:
  %count = phi double [0.0, %0], [%more, %loop]
  %more = fadd double %count, 1.0
  %done = fcmp ogt double %more, %x
  br i1 %done, label %end, label %loop
end:
  ret double %count
}
define double @f(ptr %p, i64 %n) {
  call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 %n, i1 false)
  %x = uitofp i64 %n to double
  %r = call double @llvm.log.f64(double %x)
  ret double %r
}`, weft.Target{})), jit.Options{})
	if runtime.GOOS == "windows" {
		if !strings.Contains(fmt.Sprint(err), "not supported on Windows") {
			t.Errorf("got %v", err)
		}
		return
	}
	data := make([]byte, 1<<18)
	got := must(jit.Func[func([]byte) float64](must(code, err), "f"))(data)
	if got != 1<<18 || data[len(data)-1] != 7 {
		t.Errorf("got %g and %d", got, data[len(data)-1])
	}
}

// nearest is a context that notes whether floats round as usual whenever a call looks at it.
type nearest struct {
	context.Context
	one    float64
	looks  int
	rounds bool // in some other way
}

func (c *nearest) Err() error {
	c.looks++
	c.rounds = c.rounds || c.one+0x1p-80 != c.one
	return nil
}

func TestPausesKeepTheRoundingApart(t *testing.T) {
	for _, call := range []string{"", "call i32 @rand()"} {
		code := compileText(t, `declare i32 @rand()
define void @upward(ptr %p, i64 %n) strictfp {
  `+call+`
  call void @llvm.set.rounding(i32 2)
  br label %loop
loop:
  %i = phi i64 [0, %0], [%next, %loop]
  %x = load volatile double, ptr %p
  %y = call double @llvm.experimental.constrained.fadd.f64(double %x, double 0x3AF0000000000000,
    metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  store volatile double %y, ptr %p
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %end, label %loop
end:
  call void @llvm.set.rounding(i32 1)
  ret void
}`, jit.Options{})
		const steps = 1 << 18
		x, ctx := 1.0, &nearest{Context: t.Context(), one: 1}
		err := must(jit.Func[func(context.Context, *float64, int) error](code, "upward"))(ctx, &x, steps)
		if err != nil || x != 1+steps*0x1p-52 || ctx.looks < 3 || ctx.rounds {
			t.Errorf("with %q: got %x and %v after %d looks; Go rounds upward: %t", call, x, err, ctx.looks, ctx.rounds)
		}
	}
}

func TestModulesKeepTheirOwnData(t *testing.T) {
	module := must(weft.Parse("count.ll", `@count = global i64 10
define i64 @next() {
  %old = load i64, ptr @count
  %new = add i64 %old, 1
  store i64 %new, ptr @count
  ret i64 %new
}`, weft.Target{}))
	var kept []func() int
	for i := range 2500 { // which fills more than a chunk
		code := must(jit.Compile(module, jit.Options{}))
		if i%100 != 0 {
			must(0, code.Close())
			continue
		}
		kept = append(kept, must(jit.Func[func() int](code, "next")))
		kept[len(kept)-1]()
	}
	for i, next := range kept {
		if got := next(); got != 12 {
			t.Errorf("module %d counts to %d", i, got)
		}
	}
}
