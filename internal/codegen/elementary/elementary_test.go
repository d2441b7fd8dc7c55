package elementary_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/oracle"
)

const kernel = `define void @weft_%[1]s_%[2]s(ptr %%p) {
  %%x = load <8 x %[2]s>, ptr %%p, align 1
  %%y = call afn <8 x %[2]s> @llvm.%[1]s.v8%[3]s(<8 x %[2]s> %%x)
  store <8 x %[2]s> %%y, ptr %%p, align 1
  ret void
}
declare <8 x %[2]s> @llvm.%[1]s.v8%[3]s(<8 x %[2]s>)
`

// The C library's functions on long double are the reference. Both CPUs matter, since only one fuses.
func TestAccuracy(t *testing.T) {
	var source strings.Builder
	for _, fn := range []string{"exp", "log", "sin", "cos"} {
		fmt.Fprintf(&source, kernel, fn, "float", "f32")
		fmt.Fprintf(&source, kernel, fn, "double", "f64")
	}
	for _, cpu := range []string{"x86-64", "haswell"} {
		t.Run(cpu, func(t *testing.T) {
			opts := compile.Optimized()
			if opts.Target = (target.Choice{Triple: oracle.X86.Triple, CPU: cpu}); oracle.X86.IsNative() && !opts.Target.RunsHere() {
				t.Skipf("this CPU lacks features of %s", cpu)
			}
			m, err := compile.Parse("math.ll", source.String(), opts)
			if err != nil {
				t.Fatal(err)
			}
			var object strings.Builder
			if err := compile.Write(&object, m, compile.Object, opts); err != nil {
				t.Fatal(err)
			}
			if strings.Contains(object.String(), "\x00expf\x00") || strings.Contains(object.String(), "\x00log\x00") {
				t.Fatal("the code calls the C library")
			}
			path := filepath.Join(t.TempDir(), "math.o")
			if err := os.WriteFile(path, []byte(object.String()), 0o666); err != nil {
				t.Fatal(err)
			}
			report := oracle.Run(t, "", oracle.X86.Command(t, oracle.X86.Link(t, "-O1", "testdata/accuracy.c", path))...)
			for line := range strings.Lines(report) {
				var name, at string
				var ulps float64
				if _, err := fmt.Sscan(line, &name, &ulps, &at); err != nil || !(ulps <= 4) {
					t.Errorf("%s", line)
				}
			}
			if t.Log(report); strings.Count(report, "\n") != 8 {
				t.Error("some function was not measured")
			}
		})
	}
}
