package gofront_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/golang/gofront"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/oracle"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func write(t *testing.T, dir, name string, content []byte) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
		t.Fatal(err)
	}
}

// newModule returns the folder of an empty module that has weft's own requirements.
func newModule(t *testing.T) string {
	dir := t.TempDir()
	_, requirements, _ := strings.Cut(string(must(os.ReadFile("../../../go.mod"))), "\n")
	write(t, dir, "go.mod", []byte("module kernels\n"+requirements))
	write(t, dir, "go.sum", must(os.ReadFile("../../../go.sum")))
	return dir
}

func goTool(t *testing.T, dir, environment string, args ...string) {
	t.Helper()
	command := exec.Command("go", args...)
	command.Dir, command.Env = dir, append(os.Environ(), strings.Fields("CGO_ENABLED=0 "+environment)...)
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s go %s: %v\n%s", environment, strings.Join(args, " "), err, out)
	}
}

// check writes a package, vets it for each system, and runs its tests at each level.
func check(t *testing.T, dir string, p *goasm.Package) {
	opts := compile.Optimized()
	opts.Trace = &compile.Trace{Verify: true}
	files, err := p.Files(opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		write(t, dir, file.Name, file.Text)
	}
	t.Run("vet", func(t *testing.T) {
		for _, system := range []string{"GOOS=windows GOARCH=amd64", "GOOS=darwin GOARCH=arm64"} {
			goTool(t, dir, system, "vet")
			goTool(t, dir, system, "build")
		}
	})
	t.Run("host", func(t *testing.T) {
		if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
			t.Skip("there is no assembly for ", runtime.GOARCH)
		}
		goTool(t, dir, "", "test", "-c", "-o", "host.exe")
		for _, without := range []string{"", "avx512vnni", "avx512f", "avx2"} {
			command := exec.Command(filepath.Join(dir, "host.exe"))
			command.Env = append(os.Environ(), "GODEBUG=cpu."+without+"=off")
			if out, err := command.CombinedOutput(); err != nil {
				t.Errorf("without %q: %v\n%s", without, err, out)
			}
		}
	})
	t.Run("arm64", func(t *testing.T) {
		goTool(t, dir, "GOOS=linux GOARCH=arm64", "test", "-c", "-o", "arm64")
		for _, cpu := range []string{"cortex-a53", "neoverse-n1"} {
			oracle.Run(t, "", oracle.AArch64.Emulating(cpu).Command(t, filepath.Join(dir, "arm64"))...)
		}
	})
}

func TestKernelsAgreeWithGo(t *testing.T) {
	t.Parallel()
	dir := newModule(t)
	if err := os.CopyFS(dir, os.DirFS("testdata/kernels")); err != nil {
		t.Fatal(err)
	}
	p, err := gofront.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	check(t, dir, p)
	t.Run("purego", func(t *testing.T) { goTool(t, dir, "", "test", "-tags=purego", "-run=Twins") })
	t.Run("race", func(t *testing.T) {
		oracle.Tool(t, "gcc")
		goTool(t, dir, "CGO_ENABLED=1", "test", "-race", "-run=Profiler")
	})
}

func TestBoundsChecksLeaveLoopsVectorized(t *testing.T) {
	t.Parallel()
	dir := newModule(t)
	write(t, dir, "checked.go", must(os.ReadFile("testdata/kernels/checked.go")))
	opts := compile.Optimized()
	opts.Target = target.Choice{Triple: "x86_64-linux-gnu", CPU: "znver5"}
	for _, kernel := range must(gofront.Load(dir)).Functions {
		if explained := must(compile.Explain(kernel.Code.Module, opts))[0]; !explained.Loops[0].Vectorized {
			t.Errorf("%s stays scalar: %s", explained.Func.Name(), explained.Loops[0].Reason)
		}
	}
}

func TestPackageFromC(t *testing.T) {
	t.Parallel()
	dir := newModule(t)
	write(t, dir, "foreign_test.go", must(os.ReadFile("testdata/foreign/foreign_test.go")))
	source := oracle.Run(t, "", oracle.LLVM(t, "clang"), "--target=x86_64-linux-gnu", "-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops",
		"-fno-math-errno", "-S", "-emit-llvm", "-o", "-", "testdata/foreign/foreign.c")
	check(t, dir, goasm.FromIR(must(text.Parse("foreign.ll", source, text.Options{})), "foreign"))
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	dir := newModule(t)
	write(t, dir, "limited_linux.go", []byte("package p\n\nconst page = 4096\n"))
	for body, want := range map[string]string{
		"x = make([]int, len(x))":          "p.go:7:9: allocation is not supported",
		"x = append(x, 1)":                 "allocation, which append may need",
		"x[0] = m[1]":                      "p.go:7:8: the type map[int]int is not supported",
		"var v any = x[0]; x[0] = v.(int)": "an interface is not supported",
		"kept = x":                         "p.go:7:1: storing a pointer",
		"v := x[0]; return &v":             "p.go:7:1: allocation, which this variable needs",
		"f(x[1:])":                         "p.go:7:2: recursion, here of f",
		"x[0] = int(math.Gamma(2))":        "p.go:7:22: a call of math.Gamma is not supported",
		"x[0] = int(math.Exp(2))":          "math.Exp needs reassociate",
		"defer f(x)":                       "defer is not supported",
		"x[0] = page":                      "p.go:7:8: page depends on the platform",
		"x[0] = missing":                   "p.go:7:8: undefined: missing",
	} {
		write(t, dir, "p.go", []byte("package p\nimport \"math\"\nvar m, kept, _ = map[int]int{}, []int{}, math.Pi\n\n//weft:kernel F\nfunc f(x []int) *int {\n"+body+"\nreturn nil\n}\n"))
		if _, err := gofront.Load(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}
