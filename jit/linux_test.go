//go:build linux && (amd64 || arm64)

package jit_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/driver/load"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/oracle"
	"github.com/weft/weft/jit"
)

// mapping is a line of /proc/self/maps.
type mapping struct {
	start, end uint64
	rights     string
}

func mappings() (all []mapping) {
	for line := range strings.Lines(string(must(os.ReadFile("/proc/self/maps")))) {
		var m mapping
		must(fmt.Sscanf(line, "%x-%x %s", &m.start, &m.end, &m.rights))
		all = append(all, m)
	}
	return all
}

func TestPerfMap(t *testing.T) {
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	t.Cleanup(func() { _ = os.Remove(path) })
	code := must(jit.Compile(polynomial(), jit.Options{PerfMap: true}))
	defer func() { _ = code.Close() }()
	var address, size uint64
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		if strings.HasSuffix(line, " polynomial\n") {
			must(fmt.Sscanf(line, "%x %x", &address, &size))
		}
	}
	rights := ""
	for _, m := range mappings() {
		if m.start <= address && address+size <= m.end {
			rights = m.rights
		}
	}
	if rights != "r-xp" || size == 0 {
		t.Errorf("the %d bytes of code have the rights %q", size, rights)
	}
}

func TestSmallFunctionsShareMappings(t *testing.T) {
	const count, bytesEach = 3000, 128
	module := must(weft.Parse("one.ll", "define i64 @one() { ret i64 1 }", weft.Target{}))
	executable := func() (count int, bytes uint64) {
		for _, m := range mappings() {
			if strings.HasPrefix(m.rights, "rwx") {
				t.Errorf("%x is both writable and executable", m.start)
			}
			if strings.Contains(m.rights, "x") {
				count, bytes = count+1, bytes+m.end-m.start
			}
		}
		return count, bytes
	}
	countBefore, bytesBefore := executable()
	var codes []*jit.Code
	for range count {
		codes = append(codes, must(jit.Compile(module, jit.Options{})))
	}
	countLive, bytesLive := executable()
	if countLive-countBefore > count/50 {
		t.Errorf("%d functions take %d mappings", count, countLive-countBefore)
	}
	for _, code := range codes {
		if got := must(jit.Func[func() int](code, "one"))(); got != 1 || code.Close() != nil {
			t.Fatalf("got %d", got)
		}
	}
	for range count { // which pushes those out of the chunk that is being filled
		must(0, must(jit.Compile(module, jit.Options{})).Close())
	}
	if _, bytesAfter := executable(); bytesAfter > bytesBefore+count*bytesEach {
		t.Errorf("the code takes %d bytes before, %d while live, and %d after", bytesBefore, bytesLive, bytesAfter)
	}
}

// macOS cannot run here, but code for it can: it packs arguments on the stack, and must leave x18 alone.
func TestCodeForMacOS(t *testing.T) {
	choice := target.Choice{Arch: runtime.GOARCH, Triple: runtime.GOARCH + "-apple-macosx", InGo: true}
	opts := compile.Optimized()
	opts.Target, opts.Lists = choice, true
	module := must(compile.Parse("mac.ll", `@scale = global i64 3
define i64 @last(i64, i64, i64, i64, i64, i64, i64, i64, i8 signext %a, i16 signext %b, i32 %c) noinline {
  %x = sext i8 %a to i32
  %y = sext i16 %b to i32
  %xy = mul i32 %x, %y
  %sum = add i32 %xy, %c
  %wide = sext i32 %sum to i64
  ret i64 %wide
}
define i64 @first(i32 %c) {
  %r = call i64 @last(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i8 signext -2, i16 signext -300, i32 %c)
  %scale = load i64, ptr @scale
  %scaled = mul i64 %r, %scale
  ret i64 %scaled
}`, opts))
	file, linker, err := compile.Link(module, opts)
	image := must(load.Load(must(file, err), linker.(mach.Linker), load.System, load.OwnPages))
	defer func() { _ = image.Close() }()
	if got := load.Call(image.Lookup("first"), 7); got != 3*607 {
		t.Errorf("got %d", got)
	}
	registers := linker.Info().Registers
	for _, class := range registers.Classes {
		for _, r := range class.Regs {
			if name := registers.Names[r]; name == "x18" || name == "x28" {
				t.Errorf("the code may use %s", name)
			}
		}
	}
}

// buildTests compiles this package's tests for another system.
func buildTests(t *testing.T, program string, env ...string) {
	build := exec.Command("go", "test", "-c", "-o", program)
	build.Env = append(append(os.Environ(), "CGO_ENABLED=0"), env...)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func runTests(t *testing.T, command []string) {
	if out, err := oracle.Output("", command...); err != nil || !strings.Contains(out, "PASS") {
		t.Errorf("%v\n%s", err, out)
	}
}

// TestOnARM64 runs the other tests under qemu.
func TestOnARM64(t *testing.T) {
	if oracle.AArch64.IsNative() {
		t.Skip("the other tests run on it")
	}
	program := filepath.Join(t.TempDir(), "jit.test")
	command := oracle.AArch64.Command(t, program, "-test.skip=TestOn|ShareMappings|KeepTheirOwnData")
	buildTests(t, program, "GOARCH=arm64")
	runTests(t, command)
}

// TestOnWindows runs them under Wine.
func TestOnWindows(t *testing.T) {
	if !oracle.X86.IsNative() {
		t.Skip("Wine runs programs for amd64 only there")
	}
	wine, program := oracle.Wine(t), filepath.Join(t.TempDir(), "jit.test.exe")
	buildTests(t, program, "GOOS=windows")
	runTests(t, append(wine, program))
}
