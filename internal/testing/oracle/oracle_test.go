package oracle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// recorder notes how a test would have ended.
type recorder struct {
	testing.TB
	ending string
}

func (r *recorder) Fatalf(string, ...any) { r.end("failed") }
func (r *recorder) Skipf(string, ...any)  { r.end("skipped") }

func (r *recorder) end(how string) {
	if r.ending == "" {
		r.ending = how
	}
}

func TestMissingToolSkipsExceptInCI(t *testing.T) {
	for ci, want := range map[string]string{"": "skipped", "true": "failed"} {
		t.Setenv("CI", ci)
		r := &recorder{TB: t}
		LLVM(r, "no-such-tool")
		if r.ending != want {
			t.Errorf("with CI=%q the test %s, want %s", ci, r.ending, want)
		}
	}
}

func TestLLVMHasTheRightVersion(t *testing.T) {
	if out := Run(t, "", LLVM(t, "llvm-mc"), "--version"); !strings.Contains(out, "version "+LLVMVersion+".") {
		t.Errorf("llvm-mc --version printed %q", out)
	}
}

func TestPlatformsLinkAndRun(t *testing.T) {
	source := filepath.Join(t.TempDir(), "size.c")
	program := `int printf(const char *, ...); int main(int n, char **v) { printf("%s %d", v[1], (int)sizeof v); }`
	if err := os.WriteFile(source, []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	for p, want := range map[Platform]string{X86: "x 8", AArch64: "x 8", ARM.Emulating("cortex-a15"): "x 4"} {
		t.Run(p.Triple, func(t *testing.T) {
			if got := Run(t, "", p.Command(t, p.Link(t, source), "x")...); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
