package difftest

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/testing/oracle"
)

// The attacks must end the program, which shows that qemu enforces the protections.
const protectedMain = `#include <stdio.h>
#include <stdlib.h>
void run(int *), overwriteReturnAddress(void (*)(void));
static void hijacked(void) { puts("hijacked"); exit(0); }
int main(int argc, char **argv) {
  int r[7];
  if (argc == 1) run(r), printf("%d %d %d %d %d %d %d\n", r[0], r[1], r[2], r[3], r[4], r[5], r[6]);
  else if (argv[1][0] == 'r') overwriteReturnAddress(hijacked);
  else ((void (*)(int *))((char *)run + 4))(r);
}
`

// withModuleFlagsOnly spells the protections as LLVM 18 and older do.
func withModuleFlagsOnly(source string) string {
	attributes := regexp.MustCompile(` "(branch-target-enforcement|guarded-control-stack|sign-return-[^ ]*)"`)
	flags := regexp.MustCompile(`(!"(branch-target|guarded-control|sign-return)[^"]*", i32) 2`)
	return flags.ReplaceAllString(attributes.ReplaceAllString(source, ""), "$1 1")
}

func TestBranchProtectionHolds(t *testing.T) {
	code, err := os.ReadFile("testdata/protected.cc")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		protection, note       string
		oldSpelling, assembled bool
	}{
		{"standard", "BTI, PAC, GCS", false, false},
		{"bti", "BTI", true, true},
		{"bti+pac-ret+leaf+b-key", "BTI, PAC", true, false},
		{"bti+pac-ret+b-key", "BTI, PAC", false, true},
	} {
		t.Run(c.protection, func(t *testing.T) {
			t.Parallel()
			platform := oracle.AArch64.Emulating("max,pauth-impdef=on")
			source := oracle.Run(t, string(code), oracle.LLVM(t, "clang"), "--target="+platform.Triple, "-O1", "-fPIC",
				"-mbranch-protection="+c.protection, "-S", "-emit-llvm", "-xc++", "-", "-o", "-")
			if c.oldSpelling {
				source = withModuleFlagsOnly(source)
			}
			object := Object(t, source, compile.Optimized())
			if c.assembled {
				oracle.Run(t, assemblyOf(t, source), oracle.Tool(t, platform.Triple+"-as"), "-o", object)
			}
			notes := oracle.Run(t, "", oracle.LLVM(t, "llvm-readelf"), "-n", object)
			if !strings.Contains(notes, "feature: "+c.note+"\n") {
				t.Errorf("the note does not say %s:\n%s", c.note, notes)
			}
			// The start files may lack the note, and the loader guards only a file that has it.
			library := filepath.Join(t.TempDir(), "libprotected.so")
			oracle.Run(t, "", platform.GCC(t), "-shared", "-nostartfiles", "-Wl,-z,now",
				object, "-lstdc++", "-o", library)
			program := platform.Link(t, Source(t, protectedMain), library)
			if got, want := oracle.Run(t, "", platform.Command(t, program)...), "5 11 214 5 7 20 1\n"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			mustCrash(t, platform.Command(t, program, "call"), "Illegal instruction")
			if strings.Contains(c.note, "PAC") {
				mustCrash(t, platform.Command(t, program, "return"), "")
			}
		})
	}
}

func mustCrash(t *testing.T, command []string, signal string) {
	t.Helper()
	withoutCore := append([]string{"sh", "-c", `ulimit -c 0; exec "$@"`, "sh"}, command...)
	if out, err := oracle.Output("", withoutCore...); err == nil || !strings.Contains(err.Error(), signal) {
		t.Errorf("%s: got %q and %v, want a crash", command[len(command)-1], out, err)
	}
}

func assemblyOf(t *testing.T, source string) string {
	t.Helper()
	var out bytes.Buffer
	m, err := compile.Parse("test.ll", source, compile.Optimized())
	if err == nil {
		err = compile.Write(&out, m, compile.Assembly, compile.Optimized())
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// busy needs every register, and calls a function that changes the reserved one.
const busy = `void bump(void);
long busy(volatile long *p) {
  long a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5], g = p[6], h = p[7], i = p[8], j = p[9], k = p[10];
  bump();
  return a ^ b * 2 ^ c * 3 ^ d * 4 ^ e * 5 ^ f * 6 ^ g * 7 ^ h * 8 ^ i * 9 ^ j * 10 ^ k * 11;
}`

const busyMain = `#include <stdio.h>
register long own asm(REGISTER);
long busy(long *), numbers[11] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2};
void bump(void) { own++; }
int main(void) {
  long callers = own;
  own = 41;
  long result = busy(numbers), seen = own;
  own = callers;
  printf("%ld %ld\n", result, seen);
}`

func TestReservedRegistersKeepTheirValues(t *testing.T) {
	for _, c := range []struct {
		platform oracle.Platform
		register string
	}{{oracle.AArch64, "x20"}, {oracle.AArch64, "x9"}, {oracle.ARM, "r9"}} {
		t.Run(c.register, func(t *testing.T) {
			t.Parallel()
			object := Object(t, FromC(t, c.platform, busy, "-O2", "-ffixed-"+c.register), compile.Optimized())
			program := c.platform.Link(t, "-w", "-Wl,-z,now", `-DREGISTER="`+c.register+`"`, Source(t, busyMain), object)
			if got := oracle.Run(t, "", c.platform.Command(t, program)...); got != "29 42\n" {
				t.Errorf("got %q", got)
			}
		})
	}
}

// On ARMv7 code can really be called with a stack that is 4 bytes off.
func TestStackIsRealigned(t *testing.T) {
	const callee = `long misalignment(void *);
long tail(void) { return misalignment(0); }
long slot(void) { long long x; return misalignment(&x); }
long dynamic(void) { volatile int n = 3; return misalignment(__builtin_alloca(n)); }`
	const main = `#include <stdio.h>
long tail(void), slot(void), dynamic(void);
__attribute__((naked)) long misalignment(void *p) { asm("mov r1, sp; orr r0, r0, r1; and r0, r0, #7; bx lr"); }
__attribute__((naked)) long askew(long (*f)(void)) { asm("push {lr}; blx r0; pop {pc}"); }
int main(void) { printf("%ld %ld %ld\n", askew(tail), askew(slot), askew(dynamic)); }`
	object := Object(t, FromC(t, oracle.ARM, callee, "-O2", "-mstackrealign"), compile.Optimized())
	program := oracle.ARM.Link(t, Source(t, main), object)
	if got := oracle.Run(t, "", oracle.ARM.Command(t, program)...); got != "0 0 0\n" {
		t.Errorf("got %q", got)
	}
}

func TestVariantConventionsAreMarked(t *testing.T) {
	const source = `target triple = "aarch64-linux-gnu"
declare aarch64_vector_pcs void @variant_declared()
declare {<vscale x 4 x i32>, <vscale x 4 x i32>} @variant_tuple()
declare void @plain_declared()
define aarch64_sve_vector_pcs void @variant_named() "target-features"="+sve" { ret void }
define void @variant_typed(<vscale x 16 x i1> %p) "target-features"="+sve" { ret void }
define <2 x double> @plain(<2 x double> %x) "target-features"="+sve" {
  call aarch64_vector_pcs void @variant_declared()
  call {<vscale x 4 x i32>, <vscale x 4 x i32>} @variant_tuple()
  call void @plain_declared()
  ret <2 x double> %x
}`
	direct, assembled := Object(t, source, compile.Optimized()), filepath.Join(t.TempDir(), "assembled.o")
	oracle.Run(t, assemblyOf(t, source), oracle.Tool(t, oracle.AArch64.Triple+"-as"), "-o", assembled)
	for _, object := range []string{direct, assembled} {
		symbols := oracle.Run(t, "", oracle.LLVM(t, "llvm-readelf"), "-s", object)
		right := regexp.MustCompile(`VARIANT_PCS\] +\w+ variant_`).FindAllString(symbols, -1)
		if len(right) != 4 || strings.Count(symbols, "VARIANT_PCS") != 4 {
			t.Errorf("not just the four variant functions are marked:\n%s", symbols)
		}
	}
}
