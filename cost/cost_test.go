package cost_test

import (
	"sync"
	"testing"

	"github.com/weft/weft/cost"
)

var (
	i8, i32, i64, f32 = cost.Int(8), cost.Int(32), cost.Int(64), cost.Float(32)
	ints, floats      = cost.Vector(8, i32), cost.Vector(8, f32)
	anything          cost.Operand
)

func TestQueries(t *testing.T) {
	m := modelOf("haswell", "")
	for name, c := range map[string]struct {
		got        cost.Cost
		throughput float64
		action     cost.Action
	}{
		"add":           {m.Arithmetic(cost.Add, ints, anything, anything), 0.5, cost.Legal},
		"wide add":      {m.Arithmetic(cost.Add, cost.Vector(32, i32), anything, anything), 2, cost.Split},
		"odd add":       {m.Arithmetic(cost.Add, cost.Vector(3, i32), anything, anything), 0.5, cost.Promoted},
		"fneg":          {m.Arithmetic(cost.FNeg, floats, anything, anything), 1, cost.Custom},
		"fmul":          {m.Arithmetic(cost.FMul, floats, cost.Uniform(), cost.Constant(3)), 0.5, cost.Legal},
		"udiv":          {m.Arithmetic(cost.UDiv, ints, anything, cost.Constant(4)), 1, cost.Expanded},
		"compare":       {m.Compare("sgt", ints), 0.5, cost.Promoted},
		"select":        {m.Select(floats), 2, cost.Promoted},
		"broadcast":     {m.Broadcast(floats), 1, cost.Legal},
		"reverse":       {m.Shuffle(ints, []int{7, 6, 5, 4, 3, 2, 1, 0}), 1, cost.Custom},
		"first lane":    {m.Extract(floats, 0), 0, cost.Legal},
		"load":          {m.Load(floats, cost.Access{}), 0.5, cost.Legal},
		"store":         {m.Store(floats, cost.Access{Align: 32}), 1, cost.Legal},
		"masked load":   {m.Load(floats, cost.Access{Masked: true}), 2, cost.Promoted},
		"fma":           {m.Intrinsic("llvm.fma", []cost.Type{floats}, floats, floats, floats), 0.5, cost.Legal},
		"abs":           {m.Intrinsic("llvm.abs", []cost.Type{ints}, ints), 0.5, cost.Legal},
		"free truncate": {m.Cast(cost.Trunc, i32, i64), 0, cost.Legal},
	} {
		if !c.got.Valid || c.got.Throughput != c.throughput || c.got.Action != c.action {
			t.Errorf("%s: got %+v, want %v cycles and %v", name, c.got, c.throughput, c.action)
		}
	}
}

func TestOrderOfCosts(t *testing.T) {
	m := modelOf("haswell", "")
	for name, pair := range map[string][2]cost.Cost{
		"variable insert":  {m.Insert(cost.Vector(4, f32), 1), m.Insert(cost.Vector(4, f32), cost.AnyLane)},
		"variable extract": {m.Extract(floats, 0), m.Extract(floats, cost.AnyLane)},
		"gather":           {m.Load(floats, cost.Access{}), m.Load(floats, cost.Access{Gathered: true})},
		"scatter":          {m.Store(floats, cost.Access{Masked: true}), m.Store(floats, cost.Access{Gathered: true, Masked: true})},
		"loaded fields":    {m.Load(floats, cost.Access{Fields: 2}), m.Load(floats, cost.Access{Fields: 3})},
		"stored fields":    {m.Store(floats, cost.Access{}), m.Store(floats, cost.Access{Fields: 2})},
		"ordered sum":      {m.Reduce(cost.FAdd, floats), m.ReduceOrdered(cost.FAdd, floats)},
		"maximum":          {m.Reduce(cost.SMax, cost.Vector(4, i32)), m.Reduce(cost.SMax, ints)},
		"build":            {m.Broadcast(floats), m.Build(floats)},
		"unpack":           {m.Extract(ints, 1), m.Unpack(ints)},
		"call":             {m.Branch(), m.Call()},
		"uniform shift":    {m.Arithmetic(cost.Shl, cost.Vector(32, i8), anything, cost.Uniform()), m.Arithmetic(cost.Shl, cost.Vector(32, i8), anything, anything)},
	} {
		if !pair[0].Valid || !pair[1].Valid || pair[0].Throughput >= pair[1].Throughput {
			t.Errorf("%s: %+v is not below %+v", name, pair[0], pair[1])
		}
	}
}

func TestInvalidQueries(t *testing.T) {
	m := modelOf("haswell", "")
	for name, c := range map[string]cost.Cost{
		"zero type":        m.Arithmetic(cost.Add, cost.Type{}, anything, anything),
		"too wide":         m.Select(cost.Int(1 << 20)),
		"float add":        m.Arithmetic(cost.Add, f32, anything, anything),
		"narrowing zext":   m.Cast(cost.ZExt, i8, i32),
		"scalable":         m.Arithmetic(cost.Add, cost.Scalable(4, i32), anything, anything),
		"scalar shuffle":   m.Shuffle(i32, []int{0}),
		"lane beyond":      m.Shuffle(ints, []int{16}),
		"unknown name":     m.Intrinsic("llvm.nothing", []cost.Type{i32}, i32),
		"text as a name":   m.Compare("eq i32 0, 0\n", i32),
		"bad alignment":    m.Load(i32, cost.Access{Align: 3}),
		"unknown operator": m.Arithmetic(cost.Op(200), i32, anything, anything),
	} {
		if c.Valid || c.Reason == "" {
			t.Errorf("%s: got %+v", name, c)
		}
	}
}

func TestConcurrentQueriesAgree(t *testing.T) {
	shared := modelOf("x86-64", "")
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			own := modelOf("x86-64", "")
			for lanes := 1; lanes < 20; lanes++ {
				to, from := cost.Vector(lanes, f32), cost.Vector(lanes, i8)
				if got, want := shared.Cast(cost.SIToFP, to, from), own.Cast(cost.SIToFP, to, from); got != want {
					t.Errorf("%d lanes: got %+v, want %+v", lanes, got, want)
				}
			}
		})
	}
	wg.Wait()
}

func BenchmarkRepeatedQuery(b *testing.B) {
	m := modelOf("haswell", "")
	for b.Loop() {
		m.Cast(cost.SIToFP, floats, ints)
	}
}

func BenchmarkFirstQuery(b *testing.B) {
	m, n := modelOf("haswell", ""), int64(0)
	for b.Loop() {
		n++
		m.Arithmetic(cost.Mul, ints, anything, cost.Constant(n))
	}
}
