package elementary_test

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/difftest"
	"github.com/weft/weft/internal/testing/oracle"
)

var rounds = flag.Int("rounds", 20000, "vectors of operands for each function; a twentieth under an emulator")

var functions = []string{"exp", "exp2", "log", "log2", "log1p", "sin", "cos", "tanh", "erf", "pow", "atan2"}

// kernel is a loop of calls of the C library, as clang writes it with -fapprox-func -fno-math-errno.
const kernel = `define void @weft_NAME_TYPE(ptr noalias %p, ptr noalias %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %px = getelementptr TYPE, ptr %p, i64 %i
  %py = getelementptr TYPE, ptr %q, i64 %i
  %x = load TYPE, ptr %px
  %y = load TYPE, ptr %py
  %r = call afn TYPE @CALLEE(ARGUMENTS) nounwind willreturn memory(none)
  store TYPE %r, ptr %px
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
declare TYPE @CALLEE(ARGUMENTS)
`

func kernels() string {
	var source strings.Builder
	for _, name := range functions {
		for _, t := range [][2]string{{"float", "f"}, {"double", ""}} {
			arguments := t[0] + " %x"
			if name == "pow" || name == "atan2" {
				arguments += ", " + t[0] + " %y"
			}
			words := strings.NewReplacer("NAME", name, "TYPE", t[0], "CALLEE", name+t[1], "ARGUMENTS", arguments)
			source.WriteString(words.Replace(kernel))
		}
	}
	return source.String()
}

func output(t *testing.T, source string, form compile.Form, opts compile.Options) string {
	var out strings.Builder
	m, err := compile.Parse("math.ll", source, opts)
	if err == nil {
		err = compile.Write(&out, m, form, opts)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// Only sin and cos may call the library, for huge operands.
var libraryCall = regexp.MustCompile(`\t(callq|bl)\t[^sc].*`)

// The C library's functions on long double are the reference. The first CPU does not fuse, and the others do.
func TestAccuracy(t *testing.T) {
	for cpu, platform := range map[string]oracle.Platform{
		"x86-64": oracle.X86, "haswell": oracle.X86, "neoverse-n1": oracle.AArch64,
	} {
		t.Run(cpu, func(t *testing.T) {
			t.Parallel()
			opts := compile.Optimized()
			opts.Target, opts.Width = target.Choice{Triple: platform.Triple, CPU: cpu}, 4
			n := *rounds
			if !platform.IsNative() {
				n /= 20
			} else if !opts.Target.RunsHere() {
				t.Skipf("this CPU lacks features of %s", cpu)
			}
			if call := libraryCall.FindString(output(t, kernels(), compile.Assembly, opts)); call != "" {
				t.Fatalf("the code calls the C library: %s", call)
			}
			program := platform.Link(t, "-O1", "testdata/accuracy.c", difftest.Object(t, kernels(), opts))
			report := oracle.Run(t, "", platform.Command(t, program, fmt.Sprint(n))...)
			t.Log(report)
			for line := range strings.Lines(report) {
				var name, at string
				var ulps float64
				if _, err := fmt.Sscan(line, &name, &ulps, &at); err != nil || !(ulps <= 4) {
					t.Errorf("%s", line)
				}
			}
			if strings.Count(report, "\n") != 2*len(functions) {
				t.Error("some function was not measured")
			}
		})
	}
}

// LLVM has no intrinsics for log1p and erf, so vectors of them are printed as calls for each lane.
func TestPrintedIRIsValid(t *testing.T) {
	opts := compile.Optimized()
	opts.Target, opts.Width = target.Choice{Triple: oracle.X86.Triple, CPU: "haswell"}, 4
	printed := output(t, kernels(), compile.IR, opts)
	if calls := strings.Count(printed, "call afn float @erff("); calls < opts.Width {
		t.Errorf("erff is called %d times, want once for each lane:\n%s", calls, printed)
	}
	output(t, printed, compile.Assembly, opts)
	oracle.Run(t, printed, oracle.LLVM(t, "llvm-as"), "-disable-output")
}
