package gputest_test

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/interp"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/testing/gputest"
)

type number interface {
	~int8 | ~uint8 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

func scalar[T number](x T) gputest.Arg {
	bytes, _ := binary.Append(nil, binary.LittleEndian, x)
	return gputest.Arg{Bytes: bytes}
}

func buffer[T number](n int, element func(i int) T) gputest.Arg {
	arg := gputest.Arg{IsBuffer: true}
	for i := range n {
		arg.Bytes, _ = binary.Append(arg.Bytes, binary.LittleEndian, element(i))
	}
	return arg
}

// launchesOf returns a launch for each kernel of a file of testdata. Those of kernels.c have some blocks.
func launchesOf(file string, blocks int) (launches []gputest.Launch) {
	r, n := rand.New(rand.NewPCG(1, 2)), 256*blocks
	noise := func(bytes int) gputest.Arg { return buffer(bytes, func(int) uint8 { return uint8(r.Uint32()) }) }
	floats := func(n int, scale float32) gputest.Arg {
		return buffer(n, func(int) float32 { return (r.Float32() - 0.4) * scale })
	}
	doubles := func(n int) gputest.Arg { return buffer(n, func(int) float64 { return r.NormFloat64() }) }
	grid, block := gputest.Size{blocks}, gputest.Size{256}
	add := func(kernel string, args ...gputest.Arg) {
		launches = append(launches, gputest.Launch{Kernel: kernel, Grid: grid, Block: block, Args: args})
	}
	if file == "kernels.c" {
		add("saxpy", scalar(uint32(n-100)), scalar(float32(1.7)), floats(n, 9), floats(n, 9))
		add("add_float4", floats(4*n, 9), floats(4*n, 9), noise(16*n))
		add("quantize", floats(n, 600), noise(n), noise(n))
		add("unpack_fields", scalar(r.Uint32()), noise(4*n), noise(4*n))
		add("escape_time", scalar(uint32(20)), floats(n, 2), floats(n, 2), noise(4*n))
		add("block_sum", noise(4*n), noise(4))
		starts := buffer(n+1, func(i int) uint32 { return uint32(4*i + r.IntN(5)) })
		add("sparse_rows", starts, buffer(4*n+4, func(int) uint32 { return r.Uint32N(uint32(n)) }), doubles(4*n+4), doubles(n), noise(8*n))
		add("buckets", scalar(uint32(1009)), noise(8*n), noise(4*n), noise(4*n))
		side := min(16*blocks, 1024)
		grid = gputest.Size{side / 16, side / 16}
		add("tiled_matmul", scalar(uint32(side)), floats(side*side, 2), floats(side*side, 2), noise(4*side*side))
		return launches
	}
	grid, block = gputest.Size{1}, gputest.Size{64}
	add("exchanges", noise(256), noise(256), noise(256))
	add("spaces", noise(256), noise(256))
	block = gputest.Size{80}
	add("arguments", scalar(int8(-7)), scalar(uint16(40000)), scalar(uint8(1)), scalar(2.5e9), scalar(uint8(200)), scalar(int64(-1<<40)), scalar(float32(3)), noise(8*80))
	for size := 1; size <= 8; size *= 2 {
		add(fmt.Sprint("atomics", 8*size), noise(80*size), noise(32*size))
	}
	add("float_atomics", buffer(1, func(int) float32 { return 1 }), buffer(1, func(int) float64 { return 2 }))
	add("transfers", noise(128), noise(128*80))
	add("calls", noise(24*80), noise(8*80))
	add("exits", scalar(uint32(9)), noise(4*80), noise(4*80))
	grid, block = gputest.Size{2, 3, 2}, gputest.Size{5, 7, 3}
	add("positions", noise(4*12*105))
	return launches
}

// interpret runs each thread of a launch on the reference interpreter, and returns what each buffer then holds.
func interpret(t testing.TB, m *ir.Module, launch gputest.Launch) map[int]interp.Image {
	type thread struct {
		id     gputest.Size
		pause  func(struct{}) bool
		resume func() (struct{}, bool)
	}
	var current *thread
	var block gputest.Size
	axis := func(of func() gputest.Size) interp.Hook {
		return func(_ *interp.Machine, _ *ir.Signature, args []interp.Value) (interp.Value, error) {
			return interp.Of(ir.I32, uint64(of()[args[0].Uint()])), nil
		}
	}
	machine := interp.New(m, interp.Options{Steps: 1 << 30, Externals: map[string]interp.Hook{
		"thread_id": axis(func() gputest.Size { return current.id }), "block_id": axis(func() gputest.Size { return block }),
		"block_size": axis(launch.Block.Full), "grid_size": axis(launch.Grid.Full),
		"sync_threads": func(m *interp.Machine, _ *ir.Signature, _ []interp.Value) (interp.Value, error) {
			m.Suspend(func() { current.pause(struct{}{}) })
			return interp.Value{}, nil
		},
	}})
	f := m.Lookup(launch.Kernel).Func
	var args []interp.Value
	for i, arg := range launch.Args {
		if arg.IsBuffer {
			args = append(args, interp.Of(f.Sig.Params[i].Type, machine.Alloc(arg.Bytes, interp.BufferAlign)))
		} else {
			args = append(args, interp.Of(f.Sig.Params[i].Type, gputest.Get(arg.Bytes)))
		}
	}
	for block = range launch.Grid.All() {
		var threads []*thread
		for id := range launch.Block.All() {
			own := &thread{id: id}
			own.resume, _ = iter.Pull(func(pause func(struct{}) bool) {
				own.pause = pause
				if _, err := machine.Call(f, args...); err != nil {
					t.Errorf("the reference of %s: %v", launch.Kernel, err)
				}
			})
			threads = append(threads, own)
		}
		for len(threads) > 0 {
			threads = slices.DeleteFunc(threads, func(next *thread) bool {
				current = next
				_, paused := next.resume()
				return !paused
			})
		}
	}
	images := map[int]interp.Image{}
	for i, arg := range launch.Args {
		if arg.IsBuffer {
			if images[i] = machine.Memory(args[i].Uint(), uint64(len(arg.Bytes))); !images[i].IsKnown() {
				t.Errorf("the reference of %s leaves buffer %d open", launch.Kernel, i)
			}
		}
	}
	return images
}

// suite is the launches of a file, with their right results.
type suite struct {
	launches []gputest.Launch
	results  []map[int]interp.Image
}

func suiteOf(t testing.TB, file string) suite {
	m, err := text.Parse(file, clang(t, file, "-O1", "--target=x86_64-linux-gnu", "-DREFERENCE"), text.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := suite{launches: launchesOf(file, 2)}
	for _, launch := range s.launches {
		s.results = append(s.results, interpret(t, m, launch))
	}
	return s
}

func (s suite) check(t *testing.T, run func(gputest.Launch) error) {
	t.Helper()
	for i, launch := range s.launches {
		launch = launch.Clone()
		err := run(launch)
		for arg, image := range s.results[i] {
			if err == nil {
				err = image.Allows(launch.Args[arg].Bytes)
			}
		}
		if err != nil {
			t.Errorf("%s: %v", launch.Kernel, err)
		}
	}
}

// TestKernels also runs llc's code, which holds the interpreter of PTX, the supplied instructions and the verifier honest.
func TestKernels(t *testing.T) {
	for _, file := range []string{"kernels.c", "features.c"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			s := suiteOf(t, file)
			on(t, devices, func(t *testing.T, d device) {
				source, plain := d.clang(t, file, "-O2"), d.clang(t, file, "-O0")
				t.Run("O2", func(t *testing.T) { s.check(t, d.load(t, d.compile(t, source, true))) })
				t.Run("O0", func(t *testing.T) { s.check(t, d.load(t, d.compile(t, plain, false))) })
				if d == sm80 || d == gfx942 || d == hardware {
					t.Run("llc", func(t *testing.T) {
						d := device{cpu: d.cpu, real: d.real, byLLC: true}
						s.check(t, d.load(t, d.llc(t, source, "-amdgpu-sdwa-peephole=0", "-amdgpu-atomic-optimizer-strategy=None")))
					})
				}
			})
		})
	}
}

func TestVerifierFindsWhatIsMissing(t *testing.T) {
	assembly := gfx942.compile(t, gfx942.clang(t, "kernels.c", "-O2"), true)
	buckets := launchesOf("kernels.c", 1)[7]
	for dropped, complaint := range map[string]string{`s_waitcnt vmcnt.*`: "nothing waits", `s_waitcnt lgkmcnt.*`: "nothing waits", `s_nop.*`: "a hazard needs"} {
		err := gfx942.load(t, regexp.MustCompile(dropped).ReplaceAllString(assembly, ""))(buckets.Clone())
		if err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("without %s: got %v, want %q", dropped, err, complaint)
		}
	}
}

func TestVerifierFindsWhatCannotBeReplayed(t *testing.T) {
	const kernel = "define amdgpu_kernel void @kernel(ptr %p) { store i32 1, ptr %p ret void }"
	assembly := gfx942.compile(t, kernel, true)
	first := regexp.MustCompile(`s_load_dwordx2 .*`)
	for _, loads := range []string{
		"s_load_dwordx2 s[0:1], s[0:1], 0",
		"s_load_dword s2, s[0:1], 0\ns_load_dword s1, s[0:1], 4",
		"v_mov_b32 v0, 0\nglobal_load_dword v0, v0, s[0:1]",
	} {
		launch := gputest.Launch{Kernel: "kernel", Args: []gputest.Arg{buffer(1, func(int) uint32 { return 0 })}}
		err := gfx942.load(t, first.ReplaceAllString(assembly, loads))(launch)
		if err == nil || !strings.Contains(err.Error(), "cannot be replayed") {
			t.Errorf("%s: got %v", loads, err)
		}
	}
}

// BenchmarkHardware times the typical kernels on a real GPU, as weft and llc compile them.
func BenchmarkHardware(b *testing.B) {
	gpu, source := needGPU(b), hardware.clang(b, "kernels.c", "-O2")
	for _, launch := range launchesOf("kernels.c", 1<<14) {
		for _, code := range [][2]string{{"weft", hardware.compile(b, source, true)}, {"llc", hardware.llc(b, source)}} {
			b.Run(launch.Kernel+"/"+code[0], func(b *testing.B) {
				each, err := gpu.Run(launch.Clone(), code[1], b.N)
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(each.Nanoseconds()), "ns/op")
			})
		}
	}
}
