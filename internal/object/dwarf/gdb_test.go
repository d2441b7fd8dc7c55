package dwarf_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/testing/oracle"
)

// debug links an object, runs it under gdb up to a breakpoint, and returns what some commands then print.
func debug(t *testing.T, p oracle.Platform, object, breakpoint, commands string) string {
	t.Helper()
	dir := t.TempDir()
	program := p.Link(t, "-static", "-Wl,--unresolved-symbols=ignore-all", object) // only C++'s type names are missing
	gdb, start := "gdb", "break "+breakpoint+"\nrun\n"
	if !p.IsNative() {
		gdb, start = "gdb-multiarch", "target remote "+emulate(t, p, program)+"\nbreak "+breakpoint+"\ncontinue\n"
	}
	script := filepath.Join(dir, "script")
	commands = "set print frame-arguments all\n" + start + commands + "\nkill\n"
	if err := os.WriteFile(script, []byte(commands), 0o666); err != nil {
		t.Fatal(err)
	}
	return oracle.Run(t, "", oracle.Tool(t, gdb), "-batch", "-nx", "-iex", "set auto-load off", "-x", script, program)
}

// emulate starts a program under qemu, and returns the socket at which that waits for gdb.
func emulate(t *testing.T, p oracle.Platform, program string) string {
	dir, err := os.MkdirTemp("", "gdb") // the name of a test's own folder is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	socket, command := filepath.Join(dir, "socket"), p.Command(t, program)
	qemu := exec.CommandContext(t.Context(), command[0], append([]string{"-g", socket}, command[1:]...)...)
	if err := qemu.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = qemu.Wait(), os.RemoveAll(dir) })
	for range 1000 {
		if _, err := os.Stat(socket); err == nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return socket
}

func expect(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("gdb does not say %q", part)
		}
	}
	if t.Failed() {
		t.Log(output)
	}
}

func TestUnoptimizedC(t *testing.T) {
	for _, p := range platforms {
		t.Run(p.Triple, func(t *testing.T) {
			t.Parallel()
			object := build(t, front(t, p, "kinds.c", "-O0"), compile.Object, compile.Options{})
			commands := "backtrace -full\nprint global\nprint names[1]\nframe 3\nprint shadowed + 100"
			expect(t, debug(t, p, object, "stop", commands),
				"in aligned (depth=1) at testdata/kinds.c:21", "wide = 65", "extra = 30",
				"in dynamic (count=2, copy={fields = {0, 0, 0, 0, 0, 0, 0, 0, 9}}, ratio=0.25, a=1,",
				"last=77)", "varying = {8, 9}",
				"in main () at testdata/kinds.c:40", "calls = 11", "level = LOW", "<twice>", "grid = {{1, 2}, {3, 4.5}}",
				`packed = {low = 5, high = -100, {word = 16706, bytes = "BA"}}`, "$1 = 5", `"two"`, "$3 = 102")
		})
	}
}

func TestUnoptimizedCPlusPlus(t *testing.T) {
	object := build(t, front(t, oracle.X86, "classes.cpp", "-O0"), compile.Object, compile.Options{})
	commands := "backtrace -full\nup\nprint *this\nprint Shape::ratio\n" +
		"whatis &Box::area\nup\ninfo address local\nwhatis row"
	expect(t, debug(t, oracle.X86, object, "stop", commands),
		"in shapes::Box::area (this=", "in measure (owner={held = 6}, shape=", "colour = shapes::Colour::Green",
		"row = {cells = {1, -2}}", "side = &shapes::Box::h", "static count = 3", "<shapes::Tag> = {tag = 9}, w = 2, h = 3",
		"$2 = 1.5", "type = int (shapes::Box::*)(const shapes::Box * const)", "is a thread-local variable at offset",
		"type = shapes::Row<short, 2>")
}

func TestUnoptimizedRust(t *testing.T) {
	object := build(t, read(t, "testdata/shapes.ir"), compile.Object, compile.Options{})
	expect(t, debug(t, oracle.X86, object, "shapes::stop", "backtrace -full"),
		"shapes::area (shape=shapes::Shape::Rect{w: 2, h: -3}, "+
			"big=shapes::Big {a: 0, b: (1.5, true), c: 3, d: 4}, name=\"hi\")",
		"first = 0", "none = core::option::Option<&u8>::None", "shapes::main () at ./shapes.rs:13")
}

// stepThrough has gdb step through every instruction of values.c, and look at every variable of every frame. It fails
// on a wrong value, and on a variable among some that is never shown.
func stepThrough(t *testing.T, p oracle.Platform, frontLevel, variables string) (output string) {
	const steps = "while $pc != stop\nstepi\nbacktrace -full\necho END\\n\nend"
	shown := regexp.MustCompile(`(?:\(|, |\n +)v(\d+) ?= ?(<optimized out>|[^ ,)\n]+)`)
	object := build(t, front(t, p, "values.c", frontLevel), compile.Object, compile.Optimized())
	output = debug(t, p, object, "main", steps)
	seen := map[string]bool{}
	for stop := range strings.SplitSeq(output[:strings.LastIndex(output, "END\n")], "END\n") {
		if !strings.Contains(stop, "main () at") || strings.Contains(stop, "??") {
			t.Fatalf("the frames do not lead to main:\n%s", stop)
		}
		if strings.Contains(stop, "probe () at") && strings.Contains(stop, "changing=30") {
			t.Fatalf("a parameter has its old value:\n%s", stop)
		}
		for _, match := range shown.FindAllStringSubmatch(stop, -1) {
			if match[2] != match[1] && match[2] != "<optimized out>" {
				t.Fatalf("%s is wrong:\n%s", match[0], stop)
			}
			seen["v"+match[1]] = seen["v"+match[1]] || match[2] == match[1]
		}
	}
	for name := range strings.FieldsSeq(variables) {
		if !seen[name] {
			t.Errorf("%s is never shown", name)
		}
	}
	return output
}

const parameters = "v1 v11 v12 v13 v14 v15 v16 v17 v18 v19 v20 v21 v22"

func TestOptimizedCodeShowsNoWrongValue(t *testing.T) {
	inlinedFrame := regexp.MustCompile(`in inlined \(v5=5, v12=.*\n\s+v9 = .*\n#\d+ +many \(`)
	for _, p := range platforms {
		t.Run(p.Triple, func(t *testing.T) {
			t.Parallel()
			output := stepThrough(t, p, "-O2", parameters+" v3 v5")
			if !inlinedFrame.MatchString(output) || !strings.Contains(output, "changing=30") {
				t.Error("the inlined call has no frame, or the parameter that is assigned to is never shown")
			}
		})
	}
}

func TestParametersOutliveTheirSlots(t *testing.T) {
	t.Parallel()
	stepThrough(t, oracle.X86, "-O0", parameters)
}
