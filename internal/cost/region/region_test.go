package region_test

import (
	"testing"

	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target"
)

const rowSums = `
define void @f(ptr %in, ptr %out, i64 %n, double %scale) {
entry:
  %factor = fdiv double 1.0, %scale
  br label %row
row:
  %i = phi i64 [0, %entry], [%i.next, %done]
  br label %term
term:
  %k = phi i64 [0, %row], [%k.next, %term]
  %sum = phi double [0.0, %row], [%sum.next, %term]
  %at = getelementptr double, ptr %in, i64 %k
  %x = load double, ptr %at
  %sum.next = fadd double %sum, %x
  %k.next = add i64 %k, 1
  %more = icmp ne i64 %k.next, %n
  br i1 %more, label %term, label %done
done:
  %mean = fmul double %sum.next, %factor
  %to = getelementptr double, ptr %out, i64 %i
  store double %mean, ptr %to
  %i.next = add i64 %i, 1
  %again = icmp ne i64 %i.next, %n
  br i1 %again, label %row, label %exit
exit:
  ret void
}`

func parse(t *testing.T) (*ir.Func, mach.Target) {
	cpu := target.Choice{Triple: "x86_64-linux-gnu", CPU: "skylake"}
	m, err := text.Parse("test.ll", rowSums, text.Options{})
	if err != nil {
		t.Fatal(err)
	}
	targets, err := cpu.ResolveFor(m)
	if err != nil {
		t.Fatal(err)
	}
	return m.Lookup("f").Func, targets.Base
}

func TestStraightCodeCountsWhatIsKept(t *testing.T) {
	f, cpu := parse(t)
	division := f.Blocks[ir.Entry].Insts[0]
	cycles := func(isKept bool) float64 {
		var p region.Pricer
		p.Start(f)
		p.CopyValues([]ir.Value{division})
		if isKept {
			p.Keep(&p.Builder, p.Value(division))
		}
		p.Finish()
		price, ok := p.Price(cpu, nil)
		if !ok || len(price.Loops) > 0 {
			t.Fatalf("the price is %+v", price)
		}
		return price.Own.Cycles
	}
	if kept, dead := cycles(true), cycles(false); kept < 2 || dead != 0 {
		t.Errorf("a division takes %g cycles, and a dead one %g", kept, dead)
	}
}

func TestNestIsPricedForItsTripCounts(t *testing.T) {
	f, cpu := parse(t)
	var cfg analysis.CFG
	var loops analysis.Loops
	cfg.Compute(f)
	loops.Compute(f, &cfg)
	outer, inner := &loops.All[0], &loops.All[1]
	perTerm := func(rows, terms int) float64 {
		var p region.Pricer
		p.Start(f)
		p.CopyLoop(outer, rows)
		p.SetTrips(outer, inner.Latch, terms)
		p.Finish()
		price, ok := p.Price(cpu, nil)
		if !ok {
			t.Fatal("the target refuses the nest")
		}
		return price.Total(cpu.Info().Model).Cycles / float64(rows*terms)
	}
	const additionLatency = 4
	if long := perTerm(50, 1000); long < additionLatency || long > 1.2*additionLatency {
		t.Errorf("a term of a long sum takes %g cycles", long)
	}
	if short := perTerm(50, 6); short >= additionLatency {
		t.Errorf("a term of a short sum takes %g cycles, though the sums of several rows run at once", short)
	}
}
