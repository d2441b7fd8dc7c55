package estimate_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/weft/weft/internal/codegen/lower"
	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target"
)

// In a body, %p and %q are the current places in two arrays, and %s is what the last iteration made its %t.
const loopText = `
declare float @expf(float)
declare double @tanh(double)
declare <16 x float> @_ZGVeN16v_powf(<16 x float>)
declare float @unknown(float)

define float @f(ptr %%x, ptr %%y, i64 %%n, <16 x float> %%v, <16 x i1> %%mask) {
entry:
  br label %%loop
loop:
  %%i = phi i64 [ 0, %%entry ], [ %%next, %%loop ]
  %%s = phi float [ 0.0, %%entry ], [ %s, %%loop ]
  %%p = getelementptr i8, ptr %%x, i64 %%i
  %%q = getelementptr i8, ptr %%y, i64 %%i
  %s
  %%next = add i64 %%i, %d
  %%more = icmp ult i64 %%next, %%n
  br i1 %%more, label %%loop, label %%exit
exit:
  ret float %%s
}`

var zen5 = target.Choice{Triple: "x86_64-linux-gnu", CPU: "znver5"}

// priceLoop prices a body, whose statements are separated by bars, in a loop that steps by some bytes.
func priceLoop(t *testing.T, e *estimate.Estimator, step int, body string) (estimate.Cost, *mach.Model) {
	t.Helper()
	carried := "%s"
	if strings.Contains(body, "%t =") {
		carried = "%t"
	}
	source := fmt.Sprintf(loopText, carried, strings.NewReplacer("|", "\n", "V ", "<16 x float> ").Replace(body), step)
	m, err := text.Parse("loop.ll", source, text.Options{Layout: zen5.Layout})
	if err != nil {
		t.Fatal(err)
	}
	targets, err := zen5.ResolveFor(m)
	if err != nil {
		t.Fatal(err)
	}
	code, refusal := e.Compile(m.Lookup("f").Func, targets.Base, lower.Options{Optimize: true})
	if refusal != nil {
		t.Fatal(refusal.Message)
	}
	return e.Loop(code, ir.Block(1)), targets.Base.Info().Model
}

func price(t *testing.T, step int, body string) estimate.Cost {
	t.Helper()
	c, _ := priceLoop(t, new(estimate.Estimator), step, body)
	return c
}

func offset(name, base string, bytes int) string {
	return fmt.Sprintf("%s = getelementptr i8, ptr %s, i64 %d |", name, base, bytes)
}

const (
	copyVector  = "%a = load V , ptr %p | store V %a, ptr %q"
	maskedStore = "call void @llvm.masked.store(V %v, ptr %p, <16 x i1> %mask) |"
)

func TestLoadsThatWaitForStores(t *testing.T) {
	for _, c := range []struct {
		name, body string
		waits      float64
	}{
		{"another array", copyVector, 0},
		{"before the store", "%a = load V , ptr %p |" + maskedStore + "store V %a, ptr %q", 0},
		{"after a masked store", maskedStore + copyVector, 1},
		{"twice", maskedStore + copyVector + "|" + maskedStore + "%b = load V , ptr %p | store V %b, ptr %q", 2},
		{"within a store", "store V %v, ptr %p | %t = load volatile float, ptr %p", 0},
		{"wider than the store", "store float %s, ptr %p |" + copyVector, 1},
		{"a whole iteration back", offset("%r", "%p", 64) + "%a = load V , ptr %p | store V %a, ptr %r", 0},
		{"across the last two stores", offset("%r", "%p", 68) + "%a = load V , ptr %p | store V %a, ptr %r", 1},
		{"across older stores", offset("%r", "%p", 4*64+4) + "%a = load V , ptr %p | store V %a, ptr %r", 0.25},
		{"stores long gone", offset("%r", "%p", 100*64+4) + "%a = load V , ptr %p | store V %a, ptr %r", 0},
	} {
		cost, model := priceLoop(t, new(estimate.Estimator), 64, c.body)
		want := c.waits * float64(model.Stall)
		if math.Abs(cost.Stalls-want) > 0.2*want || (cost.Bound == estimate.ByStalls) != (want > 0) {
			t.Errorf("%s: %g cycles of stalls, bound by %s; want %g", c.name, cost.Stalls, cost.Bottleneck(model), want)
		}
	}
}

func TestLoadsThatCrossLines(t *testing.T) {
	for _, c := range []struct {
		lanes, start int
		slots        float64 // that each load takes
	}{{16, 0, 1}, {16, 4, 2}, {16, -4, 2}, {8, 32, 1}, {8, 4, 1.5}, {4, 4, 1.25}} {
		const loads = 8
		body := ""
		for i := range loads {
			body += offset(fmt.Sprint("%r", i), "%p", 256*i+c.start)
			body += fmt.Sprintf("load volatile <%d x float>, ptr %%r%d, align 1 |", c.lanes, i)
		}
		if got, want := price(t, 4*c.lanes, body).Pressure, loads*c.slots/2; got != want {
			t.Errorf("%d lanes from byte %d: the load units work %g cycles, want %g", c.lanes, c.start, got, want)
		}
	}
}

func TestTraffic(t *testing.T) {
	for _, c := range []struct {
		name string
		step int
		body string
		want estimate.Traffic
	}{
		{"a copy", 64, copyVector, estimate.Traffic{Fetched: 128, Stored: 64}},
		{"in place", 4, "%a = load float, ptr %p | %b = fneg float %a | store float %b, ptr %p",
			estimate.Traffic{Fetched: 4, Stored: 4}},
		{"neighbours", 4, offset("%r", "%p", 8) + "load volatile float, ptr %p | load volatile float, ptr %r",
			estimate.Traffic{Fetched: 4}},
		{"a column", 4096, "%t = load float, ptr %p", estimate.Traffic{Fetched: 64}},
		{"one place", 4, "%t = load volatile float, ptr %x", estimate.Traffic{}},
		{"through pointers", 8, "%r = load ptr, ptr %p | %t = load float, ptr %r", estimate.Traffic{Fetched: 8 + 64}},
	} {
		if got := price(t, c.step, c.body).Traffic; got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestWorkingSet(t *testing.T) {
	last := 0.0
	for _, c := range []struct {
		bytes int64
		bound string
	}{
		{48 << 10, ""}, {1 << 20, "L2 cache bandwidth"}, {2 << 20, "L3 cache bandwidth"},
		{1 << 30, "main memory bandwidth"},
	} {
		cost, model := priceLoop(t, &estimate.Estimator{WorkingSet: c.bytes}, 64, copyVector)
		if isMemory := cost.Bound == estimate.ByMemory; isMemory != (c.bound != "") || cost.Cycles <= last ||
			isMemory && cost.Bottleneck(model) != c.bound {
			t.Errorf("%d bytes: %g cycles after %g, bound by %s", c.bytes, cost.Cycles, last, cost.Bottleneck(model))
		}
		last = cost.Cycles
	}
	const slow = "%a = load float, ptr %p | %t = fdiv float %s, %a"
	if cost, _ := priceLoop(t, &estimate.Estimator{WorkingSet: 1 << 30}, 4, slow); cost.Bound != estimate.ByLatency {
		t.Errorf("a chain of divisions has bound %d", cost.Bound)
	}
}

func TestCallsByFunction(t *testing.T) {
	exp := price(t, 4, "%t = call float @expf(float 1.0)").Calls
	tanh := price(t, 4, "%a = load double, ptr %p | %b = call double @tanh(double %a) | store double %b, ptr %q").Calls
	pow := price(t, 64, "%a = call V @_ZGVeN16v_powf(V %v) | store V %a, ptr %q").Calls
	unknown := price(t, 4, "%t = call float @unknown(float 1.0)").Calls
	if unknown != estimate.CallCycles || exp >= unknown/2 || tanh <= 2*exp || pow <= tanh {
		t.Errorf("expf takes %g, tanh %g, a vector of powf %g, and an unknown function %g", exp, tanh, pow, unknown)
	}
}

func TestALoopTakesACycleForItsBranch(t *testing.T) {
	c := price(t, 1, "")
	if c.Taken != 1 || c.MicroOps != 2 || c.Cycles < 1 || c.Cycles > 1.1 {
		t.Errorf("an empty loop has %+v; want an addition, a fused branch, and about a cycle", c)
	}
}

func TestSharesAddUp(t *testing.T) {
	for _, c := range []struct{ body, bound, dearest string }{
		{"%a = load float, ptr %p | %b = fmul float %a, %a | %t = fadd float %s, %b", "carried latency", "addss"},
		{"%a = load V , ptr %p | %b = fdiv V %v, %a | store V %b, ptr %q", "float divider", "divps"},
		{"%a = load float, ptr %p | %t = call float @unknown(float %a)", "calls", "call"},
	} {
		var e estimate.Estimator
		cost, model := priceLoop(t, &e, 64, c.body)
		breakdown := e.Breakdown()
		sum, dearest := 0.0, breakdown.Shares[0]
		for _, share := range breakdown.Shares {
			sum += share.Cycles
			if share.Cycles > dearest.Cycles {
				dearest = share
			}
		}
		targets, _ := zen5.Resolve("")
		name := targets.Base.Mnemonic(dearest.Inst)
		if math.Abs(sum-cost.Cycles) > 1e-6 || !strings.Contains(name, c.dearest) || cost.Bottleneck(model) != c.bound {
			t.Errorf("%s: shares of %g in %g, most for %s, bound by %s",
				c.body, sum, cost.Cycles, name, cost.Bottleneck(model))
		}
		busiest := breakdown.Units[0]
		if cost.Bound == estimate.ByPorts && (busiest.Name != c.bound || busiest.Cycles != cost.Pressure) {
			t.Errorf("%s: the busiest unit is %+v", c.body, busiest)
		}
	}
}

func TestEveryCPUNamesItsUnitsAndCaches(t *testing.T) {
	for triple, cpus := range map[string]string{
		"x86_64-linux-gnu":      "sandybridge haswell skylake-avx512 sapphirerapids znver3 znver4 znver5",
		"aarch64-linux-gnu":     "neoverse-n1 neoverse-v2 apple-m1",
		"armv7-linux-gnueabihf": "cortex-a9 cortex-a15",
	} {
		for cpu := range strings.FieldsSeq(cpus) {
			targets, err := target.Choice{Triple: triple, CPU: cpu}.Resolve("")
			if err != nil {
				t.Fatal(err)
			}
			m, named := targets.Base.Info().Model, mach.PortSet(0)
			for _, unit := range m.Units {
				named |= unit.Ports
			}
			if unnamed := (1<<len(m.Ports) - 1) &^ named; unnamed != 0 {
				t.Errorf("%s has no plain name for %s", cpu, m.PortNames(unnamed))
			}
			for i, level := range m.Levels[1:] {
				nearer, isLast := m.Levels[i], i+2 == len(m.Levels)
				isLarger := isLast && level.Bytes == 0 || !isLast && level.Bytes > nearer.Bytes
				if !isLarger || level.Loads >= nearer.Loads {
					t.Errorf("%s has %+v after %+v", cpu, level, nearer)
				}
			}
		}
	}
}
