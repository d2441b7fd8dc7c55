package builder_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	b "github.com/weft/weft/builder"
)

func here() int {
	_, _, line, _ := runtime.Caller(1)
	return line
}

func explain(t *testing.T, m *b.Module) []weft.Loop {
	t.Helper()
	module, err := m.Finish(weft.Target{Triple: "x86_64-linux-gnu", CPU: "haswell"})
	if err != nil {
		t.Fatal(err)
	}
	loops, err := module.Explain(weft.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return loops
}

func TestExplainNamesLoopsByTheirLines(t *testing.T) {
	var m b.Module
	var want []int
	note := func(line int) { want = append(want, line) }
	zero := m.Func("zero", func(f *b.Func) {
		s := b.SliceParam[int32](f)
		note(here() + 1)
		f.For(b.Const(f, 0), s.Len(), func(i b.Value[int]) { s.Data().Add(i).Store(b.Const[int32](f, 0)) })
	})
	m.Func("f", func(f *b.Func) {
		s, text, n := b.SliceParam[int32](f), b.StringParam(f), b.NewVar(b.Param[int](f))
		f.Call(zero, s)
		note(here() + 1)
		f.Loop(func() {
			f.If(s.At(n.Get()).Eq(b.Const[int32](f, 0)), f.Break)
			n.Set(b.Convert[int](s.At(n.Get())))
		})
		note(here() + 1)
		f.Return(text.From(n.Get()).Index(text))
	})
	var got []int
	for _, l := range explain(t, &m) {
		got = append(got, l.SourceLine)
		if l.Header != fmt.Sprint("line_test.go:", l.Line) || !strings.HasSuffix(l.SourceFile, "/line_test.go") {
			t.Errorf("a loop is %+v", l)
		}
	}
	slices.Sort(got)
	if !slices.Equal(slices.Compact(got), want) {
		t.Errorf("the loops are at the lines %d, want %d", got, want)
	}
}

type record struct {
	Count int32
	Name  string
	*Inner
}

type Inner struct{ Depth int }

// scene is what the mistakes are made with.
type scene struct {
	m    *b.Module
	f    *b.Func
	x    b.Value[int]
	yes  b.Bool
	ints b.Slice[int]
	text b.String
	p    b.Pointer[record]
	four b.Value[int]
	// clear stores to a slice of bytes, and table returns a constant one.
	clear, table b.Callee
}

type cases = *b.Cases[int]

func nothing() {}

// constant returns the result of the function table.
func (s scene) constant() (table b.Slice[byte]) {
	s.f.CallInto([]b.Result{&table}, s.table)
	return table
}

// mistakes each stand on one line, which the error must name.
var mistakes = []struct {
	line int
	want string
	make func(s scene)
}{
	{here(), "is the zero value", func(s scene) { b.Value[int]{}.Add(s.x) }},
	{here(), "is the zero value", func(s scene) { b.Slice[int]{}.At(s.x) }},
	{here(), "is the zero value", func(s scene) { b.VarOf[b.Bool]{}.Set(s.yes) }},
	{here(), "is the zero value", func(s scene) { b.String{}.Index(s.text) }},
	{here(), "is the zero value", func(s scene) { s.f.Return(nil) }},
	{here(), "belongs to f", func(s scene) { s.m.Func("g", func(g *b.Func) { g.Return(s.x) }) }},
	{here(), "keep it in a Var", func(s scene) { s.f.If(s.yes, func() { s.x = s.x.Neg() }); s.x.Neg() }},
	{here(), "keep it in a Var", func(s scene) { s.f.If(s.yes, func() { s.ints = s.ints.To(s.x) }); s.ints.At(s.x) }},
	{here(), "is empty, reserved or taken", func(s scene) { s.m.Extern("f") }},
	{here(), "is empty, reserved or taken", func(s scene) { s.m.Func("f", func(*b.Func) {}) }},
	{here(), "no Func defines it", func(s scene) { s.m.Declare("g") }},
	{here(), "Break is outside any loop", func(s scene) { s.f.If(s.yes, s.f.Break) }},
	{here(), "Continue is outside any loop", func(s scene) { s.f.Continue() }},
	{here(), "step of a loop is 0", func(s scene) { s.f.ForStep(s.x, s.x, 0, nil) }},
	{here(), "without a Return", func(s scene) { s.m.Func("g", func(g *b.Func) { g.If(b.BoolParam(g), returns(g)) }) }},
	{here(), "is nil", func(s scene) { s.f.Check(s.yes, nil) }},
	{here(), "the zero Callee", func(s scene) { s.f.Call(b.Callee{}) }},
	{here(), "of other types", func(s scene) { s.f.Call(s.clear, s.x) }},
	{here(), "of other types", func(s scene) { s.f.Call(s.clear, s.ints) }},
	{here(), "of other types", func(s scene) { s.f.CallInto([]b.Result{&s.ints}, s.table) }},
	{here(), "of other types", func(s scene) { s.f.Call(s.f.Self(), s.x) }},
	{here(), "one at most", func(s scene) { s.f.CallInto([]b.Result{&s.x, &s.yes}, s.m.Extern("div")) }},
	{here(), "results of the same types", func(s scene) { s.f.Return(s.x); s.f.Return(s.x, s.x) }},
	{here(), "case 1 twice", func(s scene) { b.Switch(s.x, func(c cases) { c.AnyOf([]int{1, 1}, nothing) }) }},
	{here(), "two defaults", func(s scene) { b.Switch(s.x, func(c cases) { c.Default(nothing); c.Default(nothing) }) }},
	{here(), "list has ended", func(s scene) { b.Switch(s.x, func(c cases) { c.Case(1, func() { c.Case(2, nil) }) }) }},
	{here(), "has no field size", func(s scene) { b.Field[int](s.p, "size") }},
	{here(), "has the type int32, not uint32", func(s scene) { b.Field[uint32](s.p, "Count") }},
	{here(), "behind an embedded", func(s scene) { b.Field[int](s.p, "Depth") }},
	{here(), "int is no struct", func(s scene) { b.Field[int](s.ints.Data(), "x") }},
	{here(), "is no array of int", func(s scene) { b.Elements[int](s.p) }},
	{here(), "use LoadString", func(s scene) { b.Field[string](s.p, "Name").Load() }},
	{here(), "holds pointers", func(s scene) { s.p.Load() }},
	{here(), "used as a number", func(s scene) { b.PointerParam[Inner](s.f).Load().Neg() }},
	{here(), "use a Pointer", func(s scene) { s.f.Return(b.PointerParam[Inner](s.f).Load()) }},
	{here(), "cannot hold a *", func(s scene) { b.ConstSlice(s.f, []record{{}}) }},
	{here(), "makes 32 bits of 64", func(s scene) { b.Bitcast[float32](s.x) }},
	{here(), "a string", func(s scene) { b.NewVarOf(s.text.From(s.x)).Get().Bytes().Set(s.x, s.text.At(s.x)) }},
	{here(), "may store to a string", func(s scene) { s.f.Call(s.clear, b.LoadString(b.Field[string](s.p, "Name"))) }},
	{here(), "constant table", func(s scene) { b.Choose(s.yes, s.ints, b.ConstSlice(s.f, []int{1})).Set(s.x, s.x) }},
	{here(), "constant table", func(s scene) { s.f.Call(s.clear, s.constant()) }},
	{here(), "vectors of 4 and 2 lanes", func(s scene) { s.four.Add(b.Splat(s.x, 2)) }},
	{here(), "where a single value must", func(s scene) { s.ints.At(s.four) }},
	{here(), "where a single value must", func(s scene) { s.ints.Set(s.x, s.four) }},
	{here(), "where a single value must", func(s scene) { s.f.If(s.four.Eq(s.x), nothing) }},
	{here(), "where a single value must", func(s scene) { b.NewVar(s.x).Set(s.four) }},
	{here(), "where a single value must", func(s scene) { s.f.Return(s.four) }},
	{here(), "has 0 lanes", func(s scene) { s.ints.VectorAt(s.x, 0) }},
	{here(), "has no lane 4", func(s scene) { s.four.Shuffle(0, 4) }},
	{here(), "does not fit in 64 bits", func(s scene) { b.FirstLanes(s.x, 65).Bits() }},
	{here(), "9 lanes is made of 8 bits", func(s scene) { b.MaskFromBits(s.text.At(s.x), 9) }},
	{here(), "no vectors of", func(s scene) { s.p.LoadVector(2) }},
	{here(), "is no Value, Bool", func(s scene) { b.Choose[b.Operand](s.yes, s.x, s.ints) }},
}

func returns(f *b.Func) func() { return func() { f.Return(b.Const(f, 1)) } }

func TestMistakesNameTheirLines(t *testing.T) {
	for _, mistake := range mistakes {
		s := scene{m: new(b.Module)}
		s.clear = s.m.Func("clear", func(f *b.Func) { b.SliceParam[byte](f).Set(b.Const(f, 0), b.Const[byte](f, 0)) })
		s.table = s.m.Func("table", func(f *b.Func) { f.Return(b.ConstSlice(f, []byte{1})) })
		s.m.Func("f", func(f *b.Func) {
			s.f, s.x, s.yes, s.ints, s.text = f, b.Param[int](f), b.BoolParam(f), b.SliceParam[int](f), b.StringParam(f)
			s.p, s.four = b.PointerParam[record](f), b.Iota[int](f, 4)
			mistake.make(s)
		})
		_, err := s.m.Finish(weft.Target{})
		place := fmt.Sprintf("/line_test.go:%d: ", mistake.line)
		if got := fmt.Sprint(err); !strings.Contains(got, mistake.want) || !strings.Contains(got, place) {
			t.Errorf("got %v, want %s%s", err, place, mistake.want)
		}
	}
}
