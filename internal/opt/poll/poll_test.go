package poll_test

import (
	"slices"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/opt/poll"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/irgen"
)

var choices = []target.Choice{
	{Triple: "x86_64-linux-gnu", CPU: "skylake-avx512", InGo: true},
	{Triple: "aarch64-linux-gnu", CPU: "neoverse-v2", InGo: true},
}

func withPolls(m *ir.Module, choice target.Choice) compile.Options {
	opts := compile.Optimized()
	opts.Target, opts.Polls = choice, poll.NewPlan(m, func(*ir.Global) bool { return false })
	return opts
}

// Package jit runs such code. This test reaches the instruction sets that its machine may lack.
func TestRandomProgramsStayValid(t *testing.T) {
	for seed := range uint64(30) {
		for _, p := range []*irgen.Program{
			irgen.GenerateLoop(seed), irgen.GenerateNest(seed), irgen.Generate(seed, irgen.Options{Control: true, Calls: true}),
		} {
			opts := withPolls(p.Module, choices[seed%2])
			opts.Trace = &compile.Trace{Verify: true}
			if _, _, err := compile.Link(p.Module, opts); err != nil {
				t.Errorf("seed %d: %v", seed, err)
			}
		}
	}
}

const scale = `
define void @scale(ptr %out, ptr %in, i64 %n) {
  br label %loop
loop:
  %i = phi i64 [0, %0], [%next, %loop]
  %from = getelementptr inbounds i32, ptr %in, i64 %i
  %to = getelementptr inbounds i32, ptr %out, i64 %i
  %x = load i32, ptr %from
  %y = mul i32 %x, 77
  store i32 %y, ptr %to
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}`

// vectorLoops returns the operations of each innermost loop that has vectors.
func vectorLoops(t *testing.T, m *ir.Module, opts compile.Options) (all [][]ir.Op) {
	bodies, err := compile.Optimize(m, opts)
	if err != nil {
		t.Fatal(err)
	}
	f := bodies[0]
	f.Sweep()
	var cfg analysis.CFG
	var loops analysis.Loops
	cfg.Compute(f)
	loops.Compute(f, &cfg)
	for _, loop := range loops.All {
		var ops []ir.Op
		hasVectors := false
		for _, b := range loop.Blocks {
			for _, v := range f.Blocks[b].Insts {
				ops, hasVectors = append(ops, f.Op(v)), hasVectors || f.Type(v).IsVector()
			}
		}
		if loop.Innermost && hasVectors {
			all = append(all, ops)
		}
	}
	return all
}

func TestVectorLoopsGainNoInstruction(t *testing.T) {
	for _, cpu := range []string{"x86-64", "haswell", "skylake-avx512"} {
		choice := target.Choice{Triple: "x86_64-linux-gnu", CPU: cpu}
		m, err := compile.Parse("scale.ll", scale, compile.Options{Target: choice})
		if err != nil {
			t.Fatal(err)
		}
		opts := withPolls(m, choice)
		with := vectorLoops(t, m, opts)
		opts.Polls = nil
		without := vectorLoops(t, m, opts)
		if len(without) == 0 || !slices.EqualFunc(with, without, slices.Equal) {
			t.Errorf("on %s the loops are\n%v, and with polls\n%v", cpu, without, with)
		}
	}
}
