package gokernel_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/golang/gokernel"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/testing/gogen"
	"github.com/weft/weft/internal/testing/oracle"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed of random kernels")
	seeds     = flag.Uint64("seeds", 2, "how many packages of random kernels to try")
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// newModule returns the folder of an empty module. It lies in $WEFT_KEEP if that is set.
func newModule(t *testing.T, goVersion string) string {
	dir := t.TempDir()
	if keep := os.Getenv("WEFT_KEEP"); keep != "" {
		dir = must(os.MkdirTemp(keep, "kernels"))
		t.Log("the module is in", dir)
	}
	write(t, dir, "go.mod", "module kernels\n\ngo "+goVersion+"\n")
	return dir
}

func tryGo(dir, environment string, args ...string) error {
	command := exec.Command("go", args...)
	command.Dir, command.Env = dir, append(os.Environ(), strings.Fields("CGO_ENABLED=0 "+environment)...)
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s go %s: %w\n%s", environment, strings.Join(args, " "), err, out)
	}
	return nil
}

func goTool(t *testing.T, dir, environment string, args ...string) {
	t.Helper()
	if err := tryGo(dir, environment, args...); err != nil {
		t.Fatal(err)
	}
}

func verifying() compile.Options {
	opts := compile.Optimized()
	opts.Trace = &compile.Trace{Verify: true}
	return opts
}

// generate writes the kernels of a package, and returns the report on them.
func generate(t *testing.T, dir string, everywhere bool) string {
	t.Helper()
	p, err := gokernel.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	files, err := p.Generate(goasm.Options{Options: verifying(), Everywhere: everywhere})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		write(t, dir, file.Name, string(file.Text))
	}
	return p.Report()
}

// runAtEachTier runs the tests of a package here, and for arm64 under qemu, where they get some more flags.
func runAtEachTier(t *testing.T, dir, compilerFlags string, emulatedFlags ...string) {
	build := func(t *testing.T, environment, name string) (program string) {
		program = filepath.Join(dir, name)
		goTool(t, dir, environment, "test", "-vet=off", "-gcflags="+compilerFlags, "-ldflags=-w", "-c", "-o", program)
		return program
	}
	t.Run("host", func(t *testing.T) {
		if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
			t.Skip("there is no assembly for ", runtime.GOARCH)
		}
		program := build(t, "", "host.exe")
		for _, without := range []string{"", "avx512vnni", "avx512f", "avx2"} {
			command := exec.Command(program, "-test.timeout=2m")
			command.Dir, command.Env = dir, append(os.Environ(), "GODEBUG=cpu."+without+"=off")
			if out, err := command.CombinedOutput(); err != nil {
				t.Errorf("without %q: %v\n%s", without, err, out)
			}
		}
	})
	t.Run("arm64", func(t *testing.T) {
		oracle.AArch64.Emulating("cortex-a53").Command(t, "") // which skips before the build if there is no qemu
		program := build(t, "GOOS=linux GOARCH=arm64", "arm64")
		for _, cpu := range []string{"cortex-a53", "neoverse-n1"} {
			command := oracle.AArch64.Emulating(cpu).Command(t, program, emulatedFlags...)
			if out, err := oracle.Output("", command...); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		}
	})
}

// fewInputs is for the driver under qemu.
const fewInputs = "-inputs=12"

func vetForOtherSystems(t *testing.T, dir string) {
	t.Run("vet", func(t *testing.T) {
		for _, system := range []string{"GOOS=windows GOARCH=amd64", "GOOS=darwin GOARCH=arm64"} {
			goTool(t, dir, system, "vet")
			goTool(t, dir, system, "build")
		}
	})
}

func newKernels(t *testing.T) string {
	dir := newModule(t, "1.25")
	if err := os.CopyFS(dir, os.DirFS("testdata/kernels")); err != nil {
		t.Fatal(err)
	}
	write(t, dir, "driver_test.go", gogen.Driver)
	return dir
}

func TestKernelsAgreeWithGo(t *testing.T) {
	t.Parallel()
	dir := newKernels(t)
	for line := range strings.Lines(generate(t, dir, false)) {
		mustGain := slices.ContainsFunc([]string{"forms.go", "checked.go", "approximate.go"}, func(name string) bool {
			return strings.HasPrefix(line, filepath.Join(dir, name))
		})
		if mustGain && !strings.Contains(line, "avx512") && !strings.Contains(line, "avx2") {
			t.Errorf("this should be vectorized: %s", line)
		}
	}
	vetForOtherSystems(t, dir)
	runAtEachTier(t, dir, "", fewInputs)
	t.Run("purego", func(t *testing.T) { goTool(t, dir, "", "test", "-vet=off", "-tags=purego", "-run=Twins") })
	t.Run("appengine", func(t *testing.T) { goTool(t, dir, "", "build", "-tags=appengine") })
	t.Run("race", func(t *testing.T) {
		oracle.Tool(t, "gcc")
		write(t, dir, "race_test.go", racingTest)
		err := tryGo(dir, "CGO_ENABLED=1", "test", "-vet=off", "-race", "-run=Racing")
		if !strings.Contains(fmt.Sprint(err), "DATA RACE") {
			t.Errorf("the race is not seen: %v", err)
		}
	})
	t.Run("windows", func(t *testing.T) {
		wine := oracle.Wine(t)
		goTool(t, dir, "GOOS=windows GOARCH=amd64", "test", "-vet=off", "-c", "-o", "windows.exe")
		out, err := oracle.Output("", append(wine, filepath.Join(dir, "windows.exe"))...)
		if err != nil || !strings.Contains(out, "PASS") {
			t.Errorf("%v\n%s", err, out)
		}
	})
}

const racingTest = `//go:build race

package kernels

import "testing"

func TestRacing(*testing.T) {
	x, done := make([]int32, 1024), make(chan bool)
	go func() {
		x[500] = 1
		close(done)
	}()
	Sum(x...)
	<-done
}
`

func TestEveryLoopAgreesWithGo(t *testing.T) {
	t.Parallel()
	dir := newKernels(t)
	var staysGo []string
	report := generate(t, dir, true)
	for _, match := range regexp.MustCompile(`(?m)^\S.*: (\w+): stays Go`).FindAllStringSubmatch(report, -1) {
		staysGo = append(staysGo, match[1])
	}
	// One ranges over a function, and the other has no loop.
	if want := []string{"Iterate", "Nothing"}; !slices.Equal(staysGo, want) {
		t.Errorf("these have no assembly: %s, want %s", staysGo, want)
	}
	runAtEachTier(t, dir, "", fewInputs, "-test.run=Twins|Long")
}

func TestRandomKernels(t *testing.T) {
	const kernels = 40
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			dir := newModule(t, "1.23")
			source, list := gogen.Package(seed, kernels)
			write(t, dir, "kernels.go", source)
			write(t, dir, "twins_test.go", list)
			write(t, dir, "driver_test.go", gogen.Driver)
			everywhere := seed%4 != 2
			report := generate(t, dir, everywhere)
			if left := strings.Count(report, ": stays Go"); everywhere && left > kernels/4 {
				t.Errorf("%d kernels have no assembly:\n%s", left, report)
			}
			runAtEachTier(t, dir, "-N", fewInputs)
		})
	}
}

func TestPackageFromC(t *testing.T) {
	t.Parallel()
	dir := newModule(t, "1.21")
	write(t, dir, "foreign_test.go", string(must(os.ReadFile("testdata/foreign/foreign_test.go"))))
	source := oracle.Run(t, "", oracle.LLVM(t, "clang"), "--target=x86_64-linux-gnu", "-O2",
		"-fno-vectorize", "-fno-slp-vectorize",
		"-fno-unroll-loops", "-fno-math-errno", "-S", "-emit-llvm", "-o", "-", "testdata/foreign/foreign.c")
	p := goasm.FromIR(must(text.Parse("foreign.ll", source, text.Options{})), "foreign")
	for _, file := range must(p.Files(verifying())) {
		write(t, dir, file.Name, string(file.Text))
	}
	vetForOtherSystems(t, dir)
	runAtEachTier(t, dir, "")
}
