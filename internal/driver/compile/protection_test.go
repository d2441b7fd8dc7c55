package compile_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/testing/oracle"
)

var protectedPlatforms = map[string]oracle.Platform{
	"--target=x86_64-linux-gnu":                       oracle.X86,
	"--target=aarch64-linux-gnu -march=armv8.2-a+sve": oracle.AArch64,
	"--target=armv7-linux-gnueabihf -mfpu=neon":       oracle.ARM,
}

// buildC compiles C by clang and weft, and returns the path of the object or the assembly.
func buildC(t *testing.T, source, flags string, form compile.Form, opts compile.Options) string {
	t.Helper()
	clang := append([]string{oracle.LLVM(t, "clang"), "-w", "-O2", "-S", "-emit-llvm"}, strings.Fields(flags)...)
	m, err := compile.Parse("test.ll", oracle.Run(t, source, append(clang, "-xc", "-o", "-", "-")...), opts)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := compile.Write(&out, m, form, opts); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "test"+compile.Extension(m, form, opts))
	if err := os.WriteFile(path, out.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// inBothForms runs a check on an optimized object, and on assembly that is not optimized.
func inBothForms(t *testing.T, source, flags string, check func(path string)) {
	t.Helper()
	check(buildC(t, source, flags, compile.Object, compile.Optimized()))
	check(buildC(t, source, flags, compile.Assembly, compile.Options{}))
}

// Each function hands fill a variable. The program runs each in a child, once within bounds and once past the end,
// and prints whether the protector ended the child.
const smashing = `
int printf(const char *, ...), fork(void), wait(int *);
void _exit(int);
void __stack_chk_fail(void) { _exit(42); }
#define APART __attribute__((noinline))
static volatile int excess, sixteen = 16;
APART void fill(void *p, int size) { for (int i = 0; i < size + excess; i++) ((volatile char *)p)[i] = 'x'; }
APART int next(void) { return sixteen; }

APART int text(void) { char a[32]; fill(a, sizeof a); return 0; }
APART int numbers(void) { int a[8]; fill(a, sizeof a); return 0; }
APART int scalar(void) { long long a; fill(&a, sizeof a); return 0; }
APART int tail(void) { char a[32]; fill(a, sizeof a); __attribute__((musttail)) return next(); }
APART int huge(void) { _Alignas(64) char a[64 * 200]; fill(a, sizeof a); return 0; }
APART int varying(void) { char a[sixteen]; if (excess) excess = 256; fill(a, sixteen); return 0; }
// A small array lies above a larger variable that is no array, so it cannot overflow into it.
APART int ordered(void) {
	struct { long long a, b, c, d; } other; char a[8];
	fill(&other, -excess); fill(a, sizeof a);
	if ((char *)&other > a) _exit(1);
	return 0;
}
#ifdef __ARM_FEATURE_SVE
APART int scalable(void) { __SVInt8_t a; fill(&a, 16); return 0; }
#else
#define scalable scalar
#endif

int main(void) {
	int (*all[])(void) = {text, numbers, scalar, tail, huge, varying, ordered, scalable};
	for (int i = 0; i < 8; i++) {
		int status[2];
		for (int n = 0; n < 2; n++) {
			if (!fork()) { excess = 64 * n; all[i](); _exit(0); }
			wait(&status[n]);
		}
		printf(status[0] ? "?" : status[1] == 42 << 8 ? "y" : "n");
	}
}`

func TestSmashedStackIsCaught(t *testing.T) {
	for target, platform := range protectedPlatforms {
		for level, want := range map[string]string{"": "ynnyyyyn", "-strong": "yyyyyyyy"} {
			inBothForms(t, smashing, target+" -fstack-protector"+level, func(path string) {
				command := platform.Emulating(sveCPU(platform)).Command(t, platform.Link(t, path))
				if got := oracle.Run(t, "", command...); got != want {
					t.Errorf("%s%s, from %s: caught %s, want %s", target, level, filepath.Ext(path), got, want)
				}
			})
		}
	}
}

// sveCPU makes scalable vectors 16 bytes long.
func sveCPU(p oracle.Platform) string {
	if p == oracle.AArch64 {
		return "max,sve-default-vector-length=16"
	}
	return ""
}

func TestInlineTransfersCallNothing(t *testing.T) {
	source := `int printf(const char *, ...); unsigned char from[2000], to[2000];
		__attribute__((noinline)) int count(void) {
			int n = 0;
			for (int i = 0; i < 2000; i++) n += to[i] == from[i];
			return n;
		}
		int main(void) { for (int i = 0; i < 2000; i++) from[i] = i % 251 + 1;`
	want := ""
	for _, n := range []int{33, 256, 257, 1024, 1999} {
		source += fmt.Sprintf(`__builtin_memcpy_inline(to + 1, from + 1, %d); printf("%%d ", count());
			__builtin_memset_inline(to + 1, 0, %[1]d); printf("%%d ", count());`, n)
		want += fmt.Sprint(n, " 0 ")
	}
	for target, platform := range protectedPlatforms {
		inBothForms(t, source+"}", target, func(path string) {
			contents, err := os.ReadFile(path)
			if err != nil || bytes.Contains(contents, []byte("memcpy")) || bytes.Contains(contents, []byte("memset")) {
				t.Errorf("%s: the code names memcpy or memset, or cannot be read: %v", target, err)
			}
			if got := oracle.Run(t, "", platform.Command(t, platform.Link(t, path))...); got != want {
				t.Errorf("%s: got %s, want %s", target, got, want)
			}
		})
	}
}

func TestLinkerKeepsWhatIsRetained(t *testing.T) {
	const source = `
		#define KEPT __attribute__((used, retain))
		KEPT static const char kept_text[] = "text";
		KEPT int kept_zero;
		KEPT static void kept_code(void) {}
		KEPT __attribute__((section("plugins"))) static int kept_plugin = 1;
		int dropped_zero;
		int main(void) {}`
	for target, platform := range protectedPlatforms {
		inBothForms(t, source, target, func(path string) {
			symbols := oracle.Run(t, "", oracle.LLVM(t, "llvm-nm"), platform.Link(t, "-Wl,--gc-sections", path))
			if strings.Count(symbols, "kept_") != 4 || strings.Contains(symbols, "dropped_") {
				t.Errorf("%s, from %s: the program has\n%s", target, filepath.Ext(path), symbols)
			}
		})
	}
}

func TestX86StatesItsControlFlowProtection(t *testing.T) {
	for kind, want := range map[string]string{"full": "IBT, SHSTK\n", "branch": "IBT\n", "return": "feature: SHSTK\n"} {
		inBothForms(t, "void f(void) {}", "--target=x86_64-linux-gnu -fcf-protection="+kind, func(path string) {
			library := oracle.X86.Link(t, "-shared", "-nostdlib", path)
			notes := oracle.Run(t, "", oracle.LLVM(t, "llvm-readelf"), "-n", library)
			if !strings.Contains(notes, want) {
				t.Errorf("-fcf-protection=%s, from %s: the notes are\n%s", kind, filepath.Ext(path), notes)
			}
		})
	}
}

func TestCallOfWrongTypeIsCaught(t *testing.T) {
	const source = `
		int printf(const char *, ...);
		void __ubsan_handle_function_type_mismatch(void *data, void *f) { printf("caught "); }
		__attribute__((aligned(64))) void takes_int(int n) { printf("called "); }
		void (*volatile right)(int) = takes_int;
		void (*volatile wrong)(long) = (void (*)(long))takes_int;
		int main(void) { right(1); wrong(1); }`
	for target, platform := range protectedPlatforms {
		inBothForms(t, source, target+" -fsanitize=function", func(path string) {
			got := oracle.Run(t, "", platform.Command(t, platform.Link(t, path))...)
			if got != "called caught called " {
				t.Errorf("%s, from %s: got %q", target, filepath.Ext(path), got)
			}
		})
	}
}
