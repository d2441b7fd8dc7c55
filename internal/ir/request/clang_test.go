package request_test

import (
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/oracle"
)

const (
	x86     = "--target=x86_64-linux-gnu "
	aarch64 = "--target=aarch64-linux-gnu "
	armv7   = "--target=armv7-linux-gnueabihf -mfpu=neon "
	// What Debian, Fedora and Ubuntu build their packages with, less the flags for one architecture.
	hardened = "-g -fstack-protector-strong -fstack-clash-protection -fexceptions -fasynchronous-unwind-tables " +
		"-fno-omit-frame-pointer -fno-plt -fPIC -flto=thin "
)

const cProgram = `
void fill(char *);
void *malloc(__SIZE_TYPE__);
_Noreturn void stop(void) __attribute__((cold));
extern int count;
#pragma omp declare simd
float square(float x) { return x * x; }
long f(long n, int (*g)(int), float *x) {
	char text[64];
	fill(text);
#pragma omp parallel for simd
	for (long i = 0; i < n; i++) x[i] += 1;
	if (!n) stop();
	return g(count) + (long)malloc(8);
}`

const cppProgram = `
struct A { virtual int f(); virtual ~A(); };
struct B { virtual int g(); };
struct C : A, B { int g() override; };
int C::g() { return 1; }
thread_local A a;
int h(A *p) { try { return p->f(); } catch (...) { return a.f(); } }`

const gpuProgram = `
#define A(x) __attribute__((x))
A(device) int place;
A(device) A(noinline) float twice(float x) { return 2 * x; }
A(global) A(launch_bounds(128, 2)) void k(float *p) { A(shared) float s[8]; s[place] = 1; *p = twice(s[2]); }`

func clang(t *testing.T, source, flags string) *ir.Module {
	t.Helper()
	args := strings.Fields("-w -O1 -S -emit-llvm -xc " + flags + " -o - -")
	return parse(t, oracle.Run(t, source, append([]string{oracle.LLVM(t, "clang")}, args...)...))
}

func parse(t *testing.T, source string) *ir.Module {
	t.Helper()
	m, err := compile.Parse("test.ll", source, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func build(m *ir.Module) error {
	return compile.Write(io.Discard, m, compile.Assembly, compile.Options{})
}

func TestOrdinaryBuildsAreAccepted(t *testing.T) {
	for source, builds := range map[string][]string{
		cProgram: {
			x86 + hardened + "-fcf-protection",
			aarch64 + hardened + "-mbranch-protection=standard",
			armv7 + hardened,
			x86 + "-O0 -gdwarf-4 -fno-pic",
			x86 + "-Oz -flto -ffast-math -fopenmp",
			x86 + "-march=sapphirerapids -mprefer-vector-width=256 -fveclib=libmvec -mno-gather -mno-vzeroupper",
			x86 + "-ffreestanding -fno-delete-null-pointer-checks -fno-jump-tables -mno-red-zone -mno-avx -mno-mmx",
			x86 + "-fPIC -fsemantic-interposition -ffunction-sections -fdenormal-fp-math=preserve-sign",
			x86 + "-fsanitize=address,undefined,fuzzer-no-link",
			x86 + "-fsanitize=thread",
			x86 + "-fsanitize=memory",
			x86 + "-fprofile-instr-generate -fcoverage-mapping",
			x86 + "-fprofile-generate -finstrument-functions -frecord-command-line",
			aarch64 + "-mcpu=neoverse-v2 -msve-vector-bits=128 -ffast-math -fopenmp",
			"--target=arm64-apple-macos -g",
		},
		cppProgram: {
			"-xc++ " + x86 + hardened + "-fcf-protection",
			"-xc++ " + aarch64 + "-O0 -fsanitize=address,undefined",
		},
		gpuProgram: {
			"-xcuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_80 --cuda-feature=+ptx78 -ffast-math",
			"-xhip --cuda-device-only -nogpuinc -nogpulib --offload-arch=gfx90a -ffast-math -munsafe-fp-atomics",
		},
	} {
		for _, flags := range builds {
			if err := build(clang(t, source, flags)); err != nil {
				t.Errorf("%s: %v", flags, err)
			}
		}
	}
}

func TestEveryCPUIsAccepted(t *testing.T) {
	for flags, attribute := range map[string]string{x86: "arch", aarch64: "cpu"} {
		var source strings.Builder
		for i, cpu := range cpusOf(t, flags) {
			fmt.Fprintf(&source, "__attribute__((target(\"%s=%s\"))) void f%d(void) {}\n", attribute, cpu, i)
		}
		if err := build(clang(t, source.String(), flags)); err != nil {
			t.Error(err)
		}
	}
	for _, cpu := range strings.Fields("cortex-a5 cortex-a7 cortex-a8 cortex-a9 cortex-a15 cortex-a17 krait") {
		if err := build(clang(t, "void f(void) {}", "--target=armv7-linux-gnueabihf -mcpu="+cpu)); err != nil {
			t.Errorf("%s: %v", cpu, err)
		}
	}
}

// cpusOf returns the CPUs that clang offers when it is given one that it does not know.
func cpusOf(t *testing.T, target string) []string {
	command := exec.Command(oracle.LLVM(t, "clang"), strings.TrimSpace(target),
		"-Xclang", "-target-cpu", "-Xclang", "?", "-xc", "-fsyntax-only", "-")
	message, _ := command.CombinedOutput() // it is meant to fail
	_, list, _ := strings.Cut(string(message), "values are: ")
	list, _, _ = strings.Cut(list, "\n")
	cpus := strings.Split(list, ", ")
	if len(cpus) < 50 {
		t.Fatalf("clang lists too few CPUs: %s", message)
	}
	return cpus
}

func TestDemandsAreRefusedByName(t *testing.T) {
	for _, c := range []struct {
		flags, name string
		inReports   bool
	}{
		{x86 + "-fsanitize=safe-stack", "safestack", false},
		{x86 + "-mgeneral-regs-only", "-sse", true},
		{x86 + "-mretpoline", "+retpoline-indirect", false},
		{x86 + "-pg", "instrument-function-entry-inlined", false},
		{x86 + "-fpatchable-function-entry=5", "patchable-function-entry", false},
		{x86 + "-fzero-call-used-regs=used-gpr", "zero-call-used-regs", false},
		{x86 + "-mcmodel=large", "Code Model", false},
		{x86 + "-mstack-alignment=8", "override-stack-alignment", false},
		{x86 + "-mspeculative-load-hardening", "speculative_load_hardening", true},
		{x86 + "-fsplit-stack", "split-stack", false},
		{aarch64 + "-mgeneral-regs-only", "-fp-armv8", true},
		{aarch64 + "-mstrict-align", "+strict-align", true},
		{aarch64 + "-mharden-sls=all", "+harden-sls", false},
		{aarch64 + "-mstack-protector-guard=sysreg -mstack-protector-guard-reg=sp_el0 -mstack-protector-guard-offset=0",
			`stack-protector-guard"="sysreg`, false},
		{armv7 + "-mlong-calls", "+long-calls", false},
		{armv7 + "-mno-unaligned-access", "+strict-align", true},
		{"--target=armv7-linux-gnueabihf -mfpu=vfpv3-d16", "-neon", false},
	} {
		m := clang(t, "void e(char *); int g(void) { char text[64]; e(text); return 1; }", c.flags)
		located := regexp.MustCompile(`^test\.ll:\d+:\d+: the [a-z ]+ "` + regexp.QuoteMeta(c.name))
		if err := build(m); err == nil || !located.MatchString(err.Error()) {
			t.Errorf("%s: got %v, want a refusal of %s", c.flags, err, c.name)
		}
		if _, err := compile.Explain(m, compile.Optimized()); (err != nil) != c.inReports {
			t.Errorf("%s: explain gives the error %v", c.flags, err)
		}
	}
}

// Printing IR and compiling that gives the same code, protections and all.
func TestPrintedIRKeepsWhatBinds(t *testing.T) {
	const source = `
void e(char *, int *);
__attribute__((used, retain)) static int kept = 1;
__attribute__((nocf_check)) void unmarked(void) {}
__attribute__((force_align_arg_pointer)) int f(char *from) {
	int n; char text[300];
	__builtin_memcpy_inline(text, from, sizeof text);
	e(text, &n);
	return n;
}`
	labels := regexp.MustCompile(`\.L\w+`)
	for _, flags := range []string{
		x86 + "-fstack-protector-strong -fcf-protection -mstack-protector-guard-offset=64 -fsanitize=function",
		aarch64 + "-fstack-protector -mbranch-protection=pac-ret+b-key+bti -ffixed-x20",
	} {
		write := func(m *ir.Module, form compile.Form) string {
			var out bytes.Buffer
			if err := compile.Write(&out, m, form, compile.Options{}); err != nil {
				t.Fatal(err)
			}
			return out.String()
		}
		m := clang(t, source, flags)
		printed := write(m, compile.IR)
		oracle.Run(t, printed, oracle.LLVM(t, "llvm-as"), "--disable-output")
		direct, again := write(m, compile.Assembly), write(parse(t, printed), compile.Assembly)
		if labels.ReplaceAllString(direct, "") != labels.ReplaceAllString(again, "") {
			t.Errorf("%s: the code was\n%s\nand from the printed IR is\n%s", flags, direct, again)
		}
	}
}
