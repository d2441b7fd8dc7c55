package gputest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testing/gputest"
)

// chain returns a kernel that loads some values, keeps them across a divergent branch, and folds them into one.
// They are uniform if they are loaded at %common, and divergent at %own.
func chain(d device, base string, values int) string {
	var loads, uses strings.Builder
	for i := range values {
		fmt.Fprintf(&loads, "%%p%d = getelementptr i32, ptr %s, i32 %[1]d\n%%x%[1]d = load i32, ptr %%p%[1]d\n", i, base)
		fmt.Fprintf(&uses, "%%m%d = mul i32 %%s%[1]d, 3\n%%s%d = xor i32 %%m%[1]d, %%x%[1]d\n", i, i+1)
	}
	return fmt.Sprintf(`%s @kernel(ptr noalias readonly %%common, ptr %%out) {
start:
  %%s0 = %s
  %%own = getelementptr i32, ptr %%common, i32 %%s0
  %s
  %%odd = trunc i32 %%s0 to i1
  br i1 %%odd, label %%fold, label %%done
fold:
  %s
  br label %%done
done:
  %%r = phi i32 [%%s%d, %%fold], [%%x0, %%start]
  %%place = getelementptr i32, ptr %%out, i32 %%s0
  store i32 %%r, ptr %%place
  ret void
}`, d.kernel(), d.thread(), &loads, &uses, values)
}

func TestSpillsAndLongJumps(t *testing.T) {
	on(t, []device{gfx900, gfx942}, func(t *testing.T, d device) {
		for _, test := range []struct {
			base, shows string
			values      int
		}{{"%common", "v_writelane", 150}, {"%common", "scratch_store", 400}, {"%own", "scratch_store", 400}, {"%own", "s_setpc", 4000}} {
			assembly := d.compile(t, chain(d, test.base, test.values), true)
			if !strings.Contains(assembly, test.shows) {
				t.Errorf("%+v has no %s", test, test.shows)
			}
			input := func(i int) uint32 { return uint32(i*i) + 7 }
			out := buffer(4, func(int) uint32 { return 0 })
			if err := d.load(t, assembly)(gputest.Launch{Kernel: "kernel", Block: gputest.Size{4}, Args: []gputest.Arg{buffer(test.values+4, input), out}}); err != nil {
				t.Fatal(test, err)
			}
			for thread := range 4 {
				first := thread * int(gputest.Bit(test.base == "%own"))
				want := uint32(thread)
				for i := range test.values {
					want = want*3 ^ input(first+i)
				}
				if got := uint32(gputest.Get(out.Bytes[4*thread:][:4])); got != [...]uint32{input(first), want}[thread%2] {
					t.Errorf("%+v: thread %d has %#x", test, thread, got)
				}
			}
		}
	})
}
