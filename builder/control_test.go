//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package builder_test

import (
	"errors"
	"slices"
	"testing"

	b "github.com/weft/weft/builder"
)

func scoreInGo(ops []int8, step int) (score int) {
	for i := max(0, -step*len(ops)-1); i >= 0 && i < len(ops); i += step {
		switch ops[i] {
		case -128, 0, 1, 2:
			score += i
		case 3:
			continue
		case 4:
			return score
		case 100:
		default:
			score *= 2
		}
		score++
	}
	return score
}

func TestSwitchContinueAndSteps(t *testing.T) {
	for _, step := range []int{1, 3, -1} {
		body := func(f *b.Func) {
			ops, score := b.SliceParam[int8](f), b.NewVar(b.Const(f, 0))
			low, high := b.Const(f, 0), ops.Len()
			if step < 0 {
				low, high = ops.Len().Sub(b.Const(f, 1)), b.Const(f, -1)
			}
			f.ForStep(low, high, step, func(i b.Value[int]) {
				b.Switch(ops.At(i), func(c *b.Cases[int8]) {
					c.Default(func() { score.Set(score.Get().Mul(b.Const(f, 2))) })
					c.AnyOf([]int8{-128, 0, 1, 2}, func() { score.Set(score.Get().Add(i)) })
					c.Case(3, f.Continue)
					c.Case(4, f.Break)
					c.Case(100, func() {})
				})
				score.Set(score.Get().Add(b.Const(f, 1)))
			})
			f.Return(score.Get())
		}
		ops := []int8{1, 9, 3, -128, 100, 2, 3, -1, 0, 7, 4, 1, 3, 9, 2}
		for score := range compiled[func([]int8) (int, error)](t, body) {
			for n := range len(ops) + 1 {
				want := scoreInGo(ops[:n], step)
				if got, err := score(ops[:n]); got != want || err != nil {
					t.Errorf("%d in steps of %d gives %d, %v, want %d", ops[:n], step, got, err, want)
				}
			}
		}
	}
}

func TestLoopNeedsNoReturnAfterIt(t *testing.T) {
	collatz := func(f *b.Func) {
		n, steps, one := b.NewVar(b.Param[int](f)), b.NewVar(b.Const(f, -1)), b.Const(f, 1)
		f.Loop(func() {
			steps.Set(steps.Get().Add(one))
			f.If(n.Get().Eq(one), func() { f.Return(steps.Get()) })
			f.If(b.And(n.Get(), one).Ne(one), func() {
				n.Set(b.Shr(n.Get(), one))
				f.Continue()
			})
			n.Set(n.Get().Mul(b.Const(f, 3)).Add(one))
		})
	}
	for steps := range compiled[func(int) int](t, collatz) {
		if got := steps(27); got != 111 {
			t.Errorf("got %d", got)
		}
	}
}

func TestShortCircuits(t *testing.T) {
	body := func(f *b.Func) {
		s, flip, zero := b.SliceParam[int](f), b.BoolParam(f), b.Const(f, 0)
		startsPositive := func() b.Bool { return s.At(zero).Gt(zero) }
		f.Return(s.Len().Gt(zero).AndThen(startsPositive).Xor(flip), s.Len().Eq(zero).OrElse(startsPositive))
	}
	for f := range compiled[func([]int, bool) (bool, bool, error)](t, body) {
		for i, s := range [][]int{nil, nil, {1}, {1}, {-1}, {-1}} {
			and, or, err := f(s, i%2 == 0)
			wantAnd := (len(s) > 0 && s[0] > 0) != (i%2 == 0)
			if and != wantAnd || or != (len(s) == 0 || s[0] > 0) || err != nil {
				t.Errorf("case %d gives %t, %t, %v", i, and, or, err)
			}
		}
	}
}

func TestSeveralResults(t *testing.T) {
	var m b.Module
	split := m.Func("split", func(f *b.Func) {
		s, name, n := b.SliceParam[int16](f), b.StringParam(f), b.Param[int](f)
		f.Return(name.From(n), s.At(n), s.To(n), b.Convert[float32](n), n.Eq(b.Const(f, 1)), s.Addr(n))
	})
	m.Func("f", func(f *b.Func) {
		var (
			name  b.String
			pivot b.Value[int16]
			head  b.Slice[int16]
			float b.Value[float32]
			isOne b.Bool
			place b.Pointer[int16]
		)
		results := []b.Result{&name, &pivot, &head, &float, &isOne, &place}
		f.CallInto(results, split, b.SliceParam[int16](f), b.StringParam(f), b.Param[int](f))
		place.Store(pivot.Neg()) // beside a string, it is still free to be stored to
		f.Return(isOne, float, head, pivot, name, place)
	})
	for f := range eachLevel[func([]int16, string, int) (bool, float32, []int16, int16, string, *int16, error)](t, &m) {
		for n := range 3 {
			s := []int16{5, -6, 7}
			isOne, float, head, pivot, name, place, err := f(s, "ab", n)
			rightNumbers := isOne == (n == 1) && float == float32(n) && pivot == -s[n]
			if !rightNumbers || !slices.Equal(head, s[:n]) || name != "ab"[n:] || place != &s[n] || err != nil {
				t.Error(n, "gives", isOne, float, head, pivot, name, place, err)
			}
		}
		isOne, _, head, _, name, place, err := f([]int16{1}, "ab", 1)
		if isOne || head != nil || name != "" || place != nil || !errors.Is(err, b.ErrIndex) {
			t.Error("a failure gives", isOne, head, name, place, err)
		}
	}
}

func TestRecursion(t *testing.T) {
	var m b.Module
	// alternate is n - alternate(n-1) through two functions, of which only the later has a check of its own.
	later := m.Declare("later")
	earlier := m.Func("earlier", func(f *b.Func) { f.Return(b.Call[int8](f, later, b.Param[int8](f)).Neg()) })
	m.Func("later", func(f *b.Func) {
		n := b.Param[int8](f)
		f.If(n.Eq(b.Const[int8](f, 0)), func() { f.Return(n) })
		f.Return(n.Add(b.Call[int8](f, earlier, b.SubChecked(n, b.Const[int8](f, 1)))))
	})
	m.Func("f", func(f *b.Func) {
		n, one := b.Param[int8](f), b.Const[int8](f, 1)
		f.If(n.Le(one), func() { f.Return(b.Convert[int](b.Call[int8](f, later, n))) })
		f.Return(b.Call[int](f, f.Self(), n.Sub(one)).Add(b.Call[int](f, f.Self(), n.Sub(one).Sub(one))))
	})
	for fibonacci := range eachLevel[func(int8) (int, error)](t, &m) {
		if got, err := fibonacci(15); got != 610 || err != nil {
			t.Errorf("got %d, %v", got, err)
		}
		if _, err := fibonacci(-100); !errors.Is(err, b.ErrOverflow) {
			t.Errorf("a failure 28 calls deep gives %v", err)
		}
	}
}
