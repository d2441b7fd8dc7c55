package gputest_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/gputest"
	"github.com/weft/weft/internal/testing/gputest/cuda"
	"github.com/weft/weft/internal/testing/gputest/gcn"
	"github.com/weft/weft/internal/testing/gputest/ptx"
	"github.com/weft/weft/internal/testing/oracle"
)

// device is a processor that code is made for, and where it runs.
type device struct {
	cpu   string
	real  bool
	byLLC bool // the code is llc's
}

var (
	sm70, sm80, sm90 = device{cpu: "sm_70"}, device{cpu: "sm_80"}, device{cpu: "sm_90"}
	gfx900, gfx90a   = device{cpu: "gfx900"}, device{cpu: "gfx90a"}
	gfx942           = device{cpu: "gfx942"}
	hardware         = device{cpu: "sm_70", real: true} // the driver compiles its PTX for any later GPU

	devices = []device{sm70, sm80, sm90, gfx900, gfx90a, gfx942, hardware}
)

func (d device) isNVIDIA() bool { return strings.HasPrefix(d.cpu, "sm_") }

func (d device) triple() string {
	if d.isNVIDIA() {
		return "nvptx64-nvidia-cuda"
	}
	return "amdgcn-amd-amdhsa"
}

// kernel returns the start of a kernel's definition.
func (d device) kernel() string {
	if d.isNVIDIA() {
		return "define ptx_kernel void"
	}
	return "define amdgpu_kernel void"
}

// thread returns the call that gives a thread's number.
func (d device) thread() string {
	if d.isNVIDIA() {
		return "call i32 @llvm.nvvm.read.ptx.sreg.tid.x()"
	}
	return "call i32 @llvm.amdgcn.workitem.id.x()"
}

// on runs a test on some devices. The real one is skipped where there is none.
func on(t *testing.T, some []device, test func(t *testing.T, d device)) {
	for _, d := range some {
		name := d.cpu
		if d.real {
			name = "hardware"
		}
		t.Run(name, func(t *testing.T) {
			if t.Parallel(); d.real {
				needGPU(t)
			}
			test(t, d)
		})
	}
}

func needGPU(t testing.TB) *cuda.Device {
	gpu, err := cuda.Open()
	if err != nil {
		t.Skip("there is no NVIDIA GPU: ", err)
	}
	return gpu
}

func (d device) tryCompile(source string, optimize bool) (string, error) {
	var opts compile.Options
	if optimize {
		opts = compile.Optimized()
	}
	opts.Target = target.Choice{Triple: d.triple(), CPU: d.cpu}
	var out strings.Builder
	m, err := compile.Parse("kernels.ll", source, opts)
	if err == nil {
		err = compile.Write(&out, m, compile.Assembly, opts)
	}
	return out.String(), err
}

func (d device) compile(t testing.TB, source string, optimize bool) string {
	t.Helper()
	assembly, err := d.tryCompile(source, optimize)
	if err != nil {
		t.Fatal(err)
	}
	return assembly
}

func (d device) llc(t testing.TB, source string, flags ...string) string {
	t.Helper()
	return oracle.Run(t, source, append([]string{oracle.LLVM(t, "llc"), "-O2", "-mtriple=" + d.triple(), "-mcpu=" + d.cpu}, flags...)...)
}

// clang turns a file of testdata into IR. Nothing is fused, so that every result has one right value.
func clang(t testing.TB, file string, flags ...string) string {
	t.Helper()
	command := []string{oracle.LLVM(t, "clang"), "-ffreestanding", "-ffp-contract=off", "-w", "-S", "-emit-llvm", "-o", "-", filepath.Join("testdata", file)}
	return oracle.Run(t, "", append(command, flags...)...)
}

func (d device) clang(t testing.TB, file, level string) string {
	t.Helper()
	if d.isNVIDIA() {
		return clang(t, file, level, "--target="+d.triple(), "-nogpulib", "-march="+d.cpu, "--cuda-feature=+ptx78")
	}
	return clang(t, file, level, "--target="+d.triple(), "-nogpulib", "-mcpu="+d.cpu)
}

// load has the vendor's assembler accept some assembly, and returns what runs its kernels.
func (d device) load(t testing.TB, assembly string) func(gputest.Launch) error {
	t.Helper()
	switch {
	case d.real:
		return func(launch gputest.Launch) error {
			_, err := needGPU(t).Run(launch, assembly, 0)
			return err
		}
	case d.isNVIDIA():
		d.assemble(t, assembly)
		return func(launch gputest.Launch) error { return ptx.Run(launch, assembly) }
	}
	code := gcn.Link(t, d.cpu, assembly)
	code.Lenient = d.byLLC
	return code.Run
}

func (d device) assemble(t testing.TB, text string) {
	t.Helper()
	oracle.Run(t, text, oracle.Tool(t, "ptxas"), "-O0", "-c", "-arch="+d.cpu, "-", "-o", filepath.Join(t.TempDir(), "kernels.cubin"))
}
