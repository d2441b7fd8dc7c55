package oracle

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

// Platform is a Linux architecture that programs can be linked for and run on, natively or under qemu.
type Platform struct {
	Triple string // as gcc's name has it
	goarch string
	qemu   string
	cpu    string // qemu's -cpu; empty to run natively where the host allows
}

// The platforms.
var (
	X86     = Platform{Triple: "x86_64-linux-gnu", goarch: "amd64", qemu: "qemu-x86_64"}
	AArch64 = Platform{Triple: "aarch64-linux-gnu", goarch: "arm64", qemu: "qemu-aarch64"}
	ARM     = Platform{Triple: "arm-linux-gnueabihf", goarch: "arm", qemu: "qemu-arm"}
)

// Emulating returns the platform run under qemu with this -cpu, such as "max,sve-default-vector-length=32".
func (p Platform) Emulating(cpu string) Platform {
	p.cpu = cpu
	return p
}

func (p Platform) isHost() bool { return runtime.GOOS == "linux" && runtime.GOARCH == p.goarch }

// IsNative reports whether programs run on this machine's own CPU.
func (p Platform) IsNative() bool { return p.isHost() && p.cpu == "" }

// GCC returns the path of the C compiler.
func (p Platform) GCC(t testing.TB) string {
	t.Helper()
	if p.isHost() {
		return Tool(t, "gcc")
	}
	return Tool(t, p.Triple+"-gcc")
}

// Link has gcc make a program of its arguments (sources, objects and flags) and libm, and returns its path.
func (p Platform) Link(t testing.TB, args ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	Run(t, "", slices.Concat([]string{p.GCC(t), "-o", program}, args, []string{"-lm"})...)
	return program
}

// Command returns the command line that runs a program, for Run or Output.
func (p Platform) Command(t testing.TB, program string, args ...string) []string {
	t.Helper()
	var command []string
	if !p.IsNative() {
		command = []string{Tool(t, p.qemu), "-L", "/usr/" + p.Triple, "-cpu", cmp.Or(p.cpu, "max")}
	}
	return append(append(command, program), args...)
}
