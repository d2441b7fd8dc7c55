package weft_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
)

// mapLoop stores a function of each element.
const mapLoop = `
define void @map(ptr noalias %%out, ptr noalias %%in, i64 %%n) {
entry:
  br label %%loop
loop:
  %%i = phi i64 [ 0, %%entry ], [ %%next, %%loop ]
  %%from = getelementptr inbounds float, ptr %%in, i64 %%i
  %%x = load float, ptr %%from
  %%y = call float @llvm.%s.f32(float %%x)
  %%to = getelementptr inbounds float, ptr %%out, i64 %%i
  store float %%y, ptr %%to
  %%next = add nuw nsw i64 %%i, 1
  %%done = icmp eq i64 %%next, %%n
  br i1 %%done, label %%exit, label %%loop
exit:
  ret void
}`

// vectorized returns the report on mapLoop, and its IR.
func vectorized(t *testing.T, cpu, function string, o weft.Options) (weft.Loop, string) {
	t.Helper()
	m, err := weft.Parse("map.ll", fmt.Sprintf(mapLoop, function), weft.Target{Triple: "x86_64-linux-gnu", CPU: cpu})
	if err != nil {
		t.Fatal(err)
	}
	loops, err := m.Explain(o)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := m.WriteIR(&text, o); err != nil {
		t.Fatal(err)
	}
	return loops[0], text.String()
}

func TestTheReportedInterleaveIsEmitted(t *testing.T) {
	for _, cpu := range []string{"haswell", "skylake-avx512", "znver4"} {
		for _, function := range []string{"fabs", "sqrt", "exp"} {
			for _, forced := range []int{0, 2} {
				loop, text := vectorized(t, cpu, function, weft.Options{VectorLibrary: "LIBMVEC", VectorInterleave: forced})
				copies := strings.Count(text, fmt.Sprintf("= call <%d x float> @llvm.%s.", loop.Width, function))
				if copies < loop.Interleave || forced != 0 && loop.Interleave != forced {
					t.Errorf("%s on %s, forced to %d: %d x %d is reported, and there are %d copies", function, cpu, forced, loop.Width, loop.Interleave, copies)
				}
			}
		}
	}
}

func TestExplainHasNotesAndBottlenecks(t *testing.T) {
	loop, _ := vectorized(t, "skylake-avx512", "sqrt", weft.Options{})
	chosen := slices.IndexFunc(loop.Candidates, func(c weft.Candidate) bool { return c.Chosen })
	if loop.CPU != "skylake-avx512" || !strings.Contains(strings.Join(loop.Notes, "\n"), "mask") {
		t.Errorf("the report is %+v", loop)
	}
	if c := loop.Candidates[max(chosen, 0)]; c.Shape != loop.Shape || !strings.Contains(c.Bottleneck, "divi") {
		t.Errorf("the candidates are %+v", loop.Candidates)
	}
}

// The divider's time hides a mask's on each of these, but AVX2 code also runs where a masked store is slow.
func TestOnlyMaskRegistersServeAWholeLoop(t *testing.T) {
	for cpu, want := range map[string]bool{"haswell": false, "skylake-avx512": true} {
		_, text := vectorized(t, cpu, "sqrt", weft.Options{})
		if masked := !strings.Contains(text, "store <"); masked != want {
			t.Errorf("on %s, every store is masked: %t\n%s", cpu, masked, text)
		}
	}
}
