package cost_test

import (
	"fmt"
	"log"

	"github.com/weft/weft"
	"github.com/weft/weft/cost"
)

func modelOf(cpu, library string) *cost.Model {
	m, err := cost.New(weft.Target{Triple: "x86_64-linux-gnu", CPU: cpu}, library)
	if err != nil {
		log.Fatal(err)
	}
	return m
}

func ExampleModel_Cast() {
	m := modelOf("skylake-avx512", "")
	c := m.Cast(cost.SExt, cost.Vector(16, cost.Int(64)), cost.Vector(16, cost.Int(32)))
	fmt.Println(c.Action, "in", c.Throughput, "cycles")
	// Output: split in 3 cycles
}

func ExampleModel_Arithmetic() {
	m, t := modelOf("haswell", ""), cost.Vector(8, cost.Int(32))
	for _, y := range []cost.Operand{{}, cost.Constant(8)} {
		fmt.Println(m.Arithmetic(cost.Mul, t, cost.Operand{}, y).Latency)
	}
	// Output:
	// 10
	// 1
}

// The number of parts and the cost of splitting are different things.
func ExampleModel_Legalize() {
	m := modelOf("haswell", "")
	for _, lanes := range []int{8, 32} {
		l := m.Legalize(cost.Vector(lanes, cost.Float(32)))
		fmt.Println(l.Parts, "of", l.Legal, "and", l.Split.Throughput, "cycles to halve")
	}
	// Output:
	// 1 of <8 x float> and 1 cycles to halve
	// 4 of <8 x float> and 0 cycles to halve
}

func ExampleModel_Intrinsic() {
	t := cost.Vector(4, cost.Float(64))
	alone := modelOf("haswell", "").Intrinsic("llvm.sincos", []cost.Type{t, t}, t)
	helped := modelOf("haswell", "sleefgnuabi").Intrinsic("llvm.sincos", []cost.Type{t, t}, t)
	fmt.Println(alone.Throughput > 3*helped.Throughput, helped.Action)
	// Output: true library call
}
