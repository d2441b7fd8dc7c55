//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package jit_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/weft/weft"
	"github.com/weft/weft/builder"
	"github.com/weft/weft/jit"
)

func build(t testing.TB, functions func(m *builder.Module)) *jit.Code {
	var m builder.Module
	functions(&m)
	code := must(jit.Compile(must(m.Finish(weft.Target{})), jit.Options{}))
	t.Cleanup(func() { _ = code.Close() })
	return code
}

// stack is one of the two that a function can run on.
type stack struct {
	name   string
	choose func(m *builder.Module, f *builder.Func)
}

var stacks = []stack{
	{"coroutine", func(*builder.Module, *builder.Func) {}},
	{"thread", func(m *builder.Module, f *builder.Func) { builder.Call[int32](f, m.Extern("rand")) }},
}

func onEachStack(t *testing.T, test func(t *testing.T, s stack)) {
	for _, s := range stacks {
		t.Run(s.name, func(t *testing.T) { test(t, s) })
	}
}

func recovered(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func TestCallbackTypes(t *testing.T) {
	type key struct{}
	onEachStack(t, func(t *testing.T, s stack) {
		describe := func(ctx context.Context, a int8, b float32, c bool, d string, e []uint16, f *int, g builder.Int128) (
			string, builder.Int128, bool, float64, int16,
		) {
			return fmt.Sprintln(ctx.Value(key{}), a, b, c, d, e, *f, g.Big()), builder.Int128{Lo: 5, Hi: -6}, true, 0.25, -9
		}
		code := build(t, func(m *builder.Module) {
			callback := m.Callback("describe", describe)
			m.Func("pass", func(f *builder.Func) {
				s.choose(m, f)
				var text builder.String
				var wide builder.Value[builder.Int128]
				var flag builder.Bool
				var float builder.Value[float64]
				var small builder.Value[int16]
				f.CallInto([]builder.Result{&text, &wide, &flag, &float, &small}, callback,
					builder.Const[int8](f, -3), builder.Const[float32](f, 1.5), builder.ConstBool(f, true),
					builder.StringParam(f), builder.SliceParam[uint16](f), builder.PointerParam[int](f),
					builder.Param[builder.Int128](f))
				f.Return(text, wide, flag, float, small)
			})
		})
		type pass = func(context.Context, string, []uint16, *int, builder.Int128) (
			string, builder.Int128, bool, float64, int16, error)
		ctx := context.WithValue(t.Context(), key{}, "value")
		got := fmt.Sprint(must(jit.Func[pass](code, "pass"))(ctx, "weft", []uint16{1, 2}, new(7), builder.Int128{Hi: 1}))
		want := fmt.Sprint("value -3 1.5 true weft [1 2] 7 18446744073709551616\n",
			builder.Int128{Lo: 5, Hi: -6}, true, 0.25, -9, nil)
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// These fit Go's registers, where those above do not on amd64.
func TestCallbackTypesInRegisters(t *testing.T) {
	type key struct{}
	onEachStack(t, func(t *testing.T, s stack) {
		describe := func(ctx context.Context, a int8, b float32, c bool, d []uint16) (string, bool, float32, int16, error) {
			return fmt.Sprintln(ctx.Value(key{}), a, b, c, d, cap(d)), false, 0.25, -9, nil
		}
		code := build(t, func(m *builder.Module) {
			callback := m.Callback("describe", describe)
			m.Func("pass", func(f *builder.Func) {
				s.choose(m, f)
				var text builder.String
				var flag builder.Bool
				var float builder.Value[float32]
				var small builder.Value[int16]
				f.CallInto([]builder.Result{&text, &flag, &float, &small}, callback, builder.Const[int8](f, -3),
					builder.Const[float32](f, 1.5), builder.ConstBool(f, true), builder.SliceParam[uint16](f))
				f.Return(text, flag, float, builder.Convert[int](small))
			})
		})
		pass := must(jit.Func[func(context.Context, []uint16) (string, bool, float32, int, error)](code, "pass"))
		got := fmt.Sprint(pass(context.WithValue(t.Context(), key{}, "value"), []uint16{1, 2, 3}[:2]))
		if want := fmt.Sprint("value -3 1.5 true [1 2] 2\n", false, 0.25, -9, nil); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// sumOf returns a function that adds what a callback makes of each number below its argument.
func sumOf(t *testing.T, s stack, callback func(int) (int, error)) (*jit.Code, func(int) (int, error)) {
	code := build(t, func(m *builder.Module) {
		each := m.Callback("each", callback)
		m.Func("sum", func(f *builder.Func) {
			s.choose(m, f)
			sum := builder.NewVar(builder.Const(f, 0))
			f.For(builder.Const(f, 0), builder.Param[int](f), func(i builder.Value[int]) {
				sum.Set(sum.Get().Add(builder.Call[int](f, each, i)))
			})
			f.Return(sum.Get())
		})
	})
	return code, must(jit.Func[func(int) (int, error)](code, "sum"))
}

func TestCallbackFailures(t *testing.T) {
	onEachStack(t, func(t *testing.T, s stack) {
		var fail func() error
		code, sum := sumOf(t, s, func(i int) (int, error) {
			if i == 5 {
				return 1, fail()
			}
			return i, nil
		})
		for range 300 { // more than there are calls in the table, so none may stay taken
			fail = func() error { return io.EOF }
			if got, err := sum(9); got != 0 || !errors.Is(err, io.EOF) {
				t.Fatalf("an error gives %d and %v", got, err)
			}
			fail = func() error { panic("weft") }
			if got := recovered(func() { _, _ = sum(9) }); got != "weft" {
				t.Fatalf("a panic gives %v", got)
			}
		}
		var group sync.WaitGroup
		fail = func() error { runtime.Goexit(); return nil }
		group.Go(func() {
			_, _ = sum(9)
			t.Error("the goroutine has not exited")
		})
		group.Wait()
		if got, err := sum(5); got != 10 || err != nil {
			t.Errorf("afterwards it gives %d and %v", got, err)
		}
		if err := failure[func(int) int](code, "sum"); !strings.Contains(fmt.Sprint(err), "callback can fail") {
			t.Errorf("without an error result: %v", err)
		}
	})
}

// Nesting takes more calls than the table has, and moves the goroutine's stack under each of them.
func TestCallbacksNest(t *testing.T) {
	onEachStack(t, func(t *testing.T, s stack) {
		var sum func(int) (int, error)
		depth := 0
		_, sum = sumOf(t, s, func(int) (int, error) {
			if depth++; depth == 300 {
				runtime.GC()
				return 0, nil
			}
			below, err := sum(1)
			return below + 1, err
		})
		if got, err := sum(1); got != 299 || err != nil {
			t.Errorf("got %d and %v", got, err)
		}
	})
}

func TestCloseDuringACall(t *testing.T) {
	onEachStack(t, func(t *testing.T, s stack) {
		var code *jit.Code
		code, sum := sumOf(t, s, func(i int) (int, error) {
			for range 3 * (i % 2) { // enough to give the closed code's page back, if nothing kept it
				_ = must(jit.Compile(polynomial(), jit.Options{})).Close()
			}
			return i, code.Close()
		})
		if got, err := sum(10); got != 45 || err != nil {
			t.Errorf("got %d and %v", got, err)
		}
		if got := recovered(func() { _, _ = sum(1) }); !strings.Contains(fmt.Sprint(got), "closed") {
			t.Errorf("the next call gives %v", got)
		}
	})
}

// The end of an array may be the start of a free object, which the collector must not be shown.
func TestCallbacksGetNoPointerPastTheEnd(t *testing.T) {
	code := build(t, func(m *builder.Module) {
		isNil := m.Callback("isNil", func(b []byte, s string) bool { return b == nil && unsafe.StringData(s) == nil })
		m.Func("rest", func(f *builder.Func) {
			all := builder.SliceParam[byte](f)
			rest := all.From(all.Len())
			var result builder.Bool
			f.CallInto([]builder.Result{&result}, isNil, rest, builder.AsString(rest))
			f.Return(result)
		})
	})
	if !must(must(jit.Func[func([]byte) (bool, error)](code, "rest"))(make([]byte, 1024))) {
		t.Error("an empty slice or string has an address")
	}
}

func TestManyCallbacks(t *testing.T) {
	const count = 2100 // more than C functions could be made for
	code := build(t, func(m *builder.Module) {
		m.Func("all", func(f *builder.Func) {
			sum := builder.Const(f, 0)
			for i := range count {
				sum = sum.Add(builder.Call[int](f, m.Callback(fmt.Sprint("get", i), func() int { return i })))
			}
			f.Return(sum)
		})
	})
	if got := must(jit.Func[func() int](code, "all"))(); got != count*(count-1)/2 {
		t.Errorf("got %d", got)
	}
}

func TestCallbackMistakes(t *testing.T) {
	for want, use := range map[string]func(m *builder.Module, f *builder.Func){
		"no function": func(m *builder.Module, _ *builder.Func) { m.Callback("c", 1) },
		"has a map":   func(m *builder.Module, _ *builder.Func) { m.Callback("c", func(map[int]int) {}) },
		"f calls c with": func(m *builder.Module, f *builder.Func) {
			f.Call(m.Callback("c", func([]int64) {}), builder.SliceParam[int32](f))
		},
		"f calls d with": func(m *builder.Module, f *builder.Func) {
			f.Call(m.Callback("d", func([]byte) {}), builder.StringParam(f))
		},
	} {
		var m builder.Module
		m.Func("f", func(f *builder.Func) { use(&m, f) })
		_, err := m.Finish(weft.Target{})
		if got := fmt.Sprint(err); !strings.Contains(got, want) || !strings.Contains(got, "callback_test.go:") {
			t.Errorf("got %v, want %q and its line", err, want)
		}
	}
}

// growStack uses some kilobytes for each level.
func growStack(levels int) byte {
	var room [2000]byte
	if levels > 0 {
		room[levels] = growStack(levels - 1)
	}
	return room[levels/2]
}

// Nothing but the call refers to its arguments, or to what the callback returns, while the collector reuses memory.
func TestPointersSurvivePauses(t *testing.T) {
	if err := errors.Join(pprof.StartCPUProfile(io.Discard), trace.Start(io.Discard)); err != nil {
		t.Skip("the test itself is being watched:", err)
	}
	defer pprof.StopCPUProfile()
	defer trace.Stop()
	filled := func(n int) []int { return slices.Repeat([]int{n}, 500) }
	onEachStack(t, func(t *testing.T, s stack) {
		code := build(t, func(m *builder.Module) {
			fresh := m.Callback("fresh", filled)
			churn := m.Callback("churn", func() {
				growStack(20)
				runtime.GC()
				for range 50 {
					runtime.KeepAlive(filled(-1))
				}
			})
			m.Func("hold", func(f *builder.Func) {
				s.choose(m, f)
				var given []builder.Slice[int]
				for range 7 { // the last are passed on the stack
					given = append(given, builder.SliceParam[int](f))
				}
				var made builder.Slice[int]
				f.CallInto([]builder.Result{&made}, fresh, builder.Const(f, 100))
				f.Call(churn)
				sum := builder.NewVar(builder.Const(f, 0))
				f.For(builder.Const(f, 0), builder.Const(f, 500*2000), func(i builder.Value[int]) {
					at := builder.Rem(i, made.Len())
					sum.Set(sum.Get().Add(given[0].At(at)).Add(given[6].At(at)).Add(made.At(at)))
				})
				f.Return(sum.Get(), made)
			})
		})
		hold := must(jit.Func[func(a, b, c, d, e, f, g []int) (int, []int, error)](code, "hold"))
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				for range 3 {
					sum, made, err := hold(filled(1), nil, nil, nil, nil, nil, filled(10))
					if sum != 111*500*2000 || !slices.Equal(made, filled(100)) || err != nil {
						t.Errorf("got %d and %v", sum, err)
					}
				}
			})
		}
		group.Wait()
	})
}

// The profiler may stop a thread at any instruction, also while one stack is being left for the other.
func TestSwitchesUnderTheProfiler(t *testing.T) {
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		t.Skip("the test itself is being watched:", err)
	}
	defer pprof.StopCPUProfile()
	_, sum := sumOf(t, stacks[0], func(i int) (int, error) { return i, nil })
	for start := time.Now(); time.Since(start) < 600*time.Millisecond; {
		for i := range 10000 {
			n := 3 * (i % 8 / 7) // most calls end without a pause
			if got, err := sum(n); got != n || err != nil {
				t.Fatalf("got %d and %v", got, err)
			}
		}
	}
}
