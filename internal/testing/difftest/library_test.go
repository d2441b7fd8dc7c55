package difftest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/testing/oracle"
)

// A kernel stores two functions of its input, one after the other.
const twoResults = `define void @%[1]s_%[2]s_%[3]d(ptr %%in, ptr %%out) {
  %%x = load %[4]s, ptr %%in, align 1
  %%both = call {%[4]s, %[4]s} @llvm.%[1]s.%[5]s(%[4]s %%x)
  %%a = extractvalue {%[4]s, %[4]s} %%both, 0
  %%b = extractvalue {%[4]s, %[4]s} %%both, 1
  store %[4]s %%a, ptr %%out, align 1
  %%second = getelementptr %[2]s, ptr %%out, i64 64
  store %[4]s %%b, ptr %%second, align 1
  ret void
}
declare {%[4]s, %[4]s} @llvm.%[1]s.%[5]s(%[4]s)
`

const twoCalls = `define void @%[6]s_%[7]s_%[2]s_%[3]d(ptr %%in, ptr %%out) {
  %%x = load %[4]s, ptr %%in, align 1
  %%a = call %[4]s @llvm.%[6]s.%[5]s(%[4]s %%x)
  %%b = call %[4]s @llvm.%[7]s.%[5]s(%[4]s %%x)
  store %[4]s %%a, ptr %%out, align 1
  %%second = getelementptr %[2]s, ptr %%out, i64 64
  store %[4]s %%b, ptr %%second, align 1
  ret void
}
declare %[4]s @llvm.%[6]s.%[5]s(%[4]s)
declare %[4]s @llvm.%[7]s.%[5]s(%[4]s)
`

const libraryChecker = `#include <math.h>
#include <stdio.h>
#define CHECK(kernel, type, lanes, first, second) { \
  void kernel(type *, type *); type in[64], out[128]; \
  for (int i = 0; i < 64; i++) in[i] = 0.3 + i * 0.17; \
  kernel(in, out); \
  for (int i = 0; i < lanes; i++) { double x = in[i]; \
    if (!(fabs(out[i] - (first)) + fabs(out[64 + i] - (second)) < 1e-5 * (1 + fabs(first)))) puts(#kernel); } }
int main(void) {
`

func libraryKernels() (module, checks string) {
	var text, calls strings.Builder
	for _, elem := range []string{"float", "double"} {
		for _, lanes := range []int{1, 2, 3, 4, 8, 16, 32} {
			t, suffix := fmt.Sprintf("<%d x %s>", lanes, elem), fmt.Sprint("v", lanes, map[string]string{"float": "f32", "double": "f64"}[elem])
			if lanes == 1 {
				t, suffix = elem, suffix[2:]
			}
			for name, want := range map[string]string{"sincos": "sin(x), cos(x)", "sincospi": "sin(M_PI * x), cos(M_PI * x)", "modf": "x - trunc(x), trunc(x)"} {
				fmt.Fprintf(&text, twoResults, name, elem, lanes, t, suffix)
				fmt.Fprintf(&calls, "CHECK(%s_%s_%d, %[2]s, %[3]d, %s)\n", name, elem, lanes, want)
			}
			for _, pair := range [][2]string{{"sin", "cos"}, {"exp", "log"}} {
				fmt.Fprintf(&text, twoCalls, "", elem, lanes, t, suffix, pair[0], pair[1])
				fmt.Fprintf(&calls, "CHECK(%s_%s_%s_%d, %[3]s, %[4]d, %[1]s(x), %[2]s(x))\n", pair[0], pair[1], elem, lanes)
			}
		}
	}
	return text.String(), libraryChecker + calls.String() + "}\n"
}

func TestVectorLibraries(t *testing.T) {
	module, checks := libraryKernels()
	for _, library := range []struct{ name, flag, symbol, archs string }{
		{"none", "-lm", "sincosf", oracle.X86.Triple + oracle.AArch64.Triple + oracle.ARM.Triple},
		{"LIBMVEC", "-lmvec", "vvv_sincosf", oracle.X86.Triple}, // Debian 12 has none for AArch64
		{"sleefgnuabi", "-lsleefgnuabi", "l8_modf", oracle.X86.Triple + oracle.AArch64.Triple},
	} {
		for _, m := range machines {
			t.Run(library.name+"/"+m.cpu, func(t *testing.T) {
				if t.Parallel(); !strings.Contains(library.archs, m.platform.Triple) || m.platform.IsNative() && !m.choice().RunsHere() {
					t.Skipf("this machine cannot run %s with that library", m.cpu)
				}
				needLibrary(t, m.platform, library.flag)
				opts := compile.Optimized()
				opts.Target = m.choice()
				opts.Library, _ = veclib.Lookup(library.name)
				object := Object(t, module, opts)
				if data, _ := os.ReadFile(object); !strings.Contains(string(data), library.symbol) {
					t.Errorf("the code never calls %s", library.symbol)
				}
				if wrong := oracle.Run(t, "", m.platform.Command(t, m.platform.Link(t, Source(t, checks), object, library.flag))...); wrong != "" {
					t.Errorf("wrong results from:\n%s", wrong)
				}
			})
		}
	}
}

// The loop's trip count is no multiple of any vector, and what follows its arrays must stay as it is.
const scalableLoop = `define void @both(ptr noalias %in, ptr noalias %sines, ptr noalias %cosines, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr inbounds float, ptr %in, i64 %i
  %x = load float, ptr %p
  %both = call {float, float} @llvm.sincos.f32(float %x)
  %sine = extractvalue {float, float} %both, 0
  %cosine = extractvalue {float, float} %both, 1
  %s = getelementptr inbounds float, ptr %sines, i64 %i
  store float %sine, ptr %s
  %c = getelementptr inbounds float, ptr %cosines, i64 %i
  store float %cosine, ptr %c
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
!2 = !{!"llvm.loop.vectorize.scalable.enable", i1 true}
`

const scalableChecker = `#include <math.h>
#include <stdio.h>
void both(float *, float *, float *, long);
int main(void) {
  static float in[256], sines[256], cosines[256];
  for (int i = 0; i < 256; i++) in[i] = 0.3 + i * 0.17;
  both(in, sines, cosines, 131);
  for (int i = 0; i < 256; i++)
    if (!(fabs(sines[i] - (i < 131) * sin(in[i])) + fabs(cosines[i] - (i < 131) * cos(in[i])) < 1e-5)) printf("%d ", i);
}
`

func TestScalableLibraryCalls(t *testing.T) {
	opts := compile.Optimized()
	opts.Target = machine{"neoverse-v2", oracle.AArch64}.choice()
	opts.Library, _ = veclib.Lookup("sleefgnuabi")
	object := Object(t, scalableLoop, opts)
	if data, _ := os.ReadFile(object); !strings.Contains(string(data), "_ZGVsMxvl4l4_sincosf") {
		t.Error("the code never calls the scalable function")
	}
	needLibrary(t, oracle.AArch64, "-lsleefgnuabi")
	program := oracle.AArch64.Link(t, Source(t, scalableChecker), object, "-lsleefgnuabi")
	for _, bytes := range []int{16, 32, 64, 256} {
		if wrong := oracle.Run(t, "", withSVE(bytes).Command(t, program)...); wrong != "" {
			t.Errorf("with vectors of %d bytes, these elements are wrong: %s", bytes, wrong)
		}
	}
}

func needLibrary(t *testing.T, p oracle.Platform, flag string) {
	t.Helper()
	if _, err := oracle.Output("int main(void) {}", p.GCC(t), "-xc", "-", "-o", os.DevNull, flag); err != nil {
		oracle.Missing(t, "gcc for %s cannot link with %s", p.Triple, flag)
	}
}
