package gputest_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/interp"
	"github.com/weft/weft/internal/testing/gputest"
	"github.com/weft/weft/internal/testing/irgen"
	"github.com/weft/weft/internal/testing/oracle"
)

var (
	seeds     = flag.Uint64("seeds", 6, "random kernels of each kind")
	firstSeed = flag.Uint64("first", 0, "the seed of the first")
)

// A random kernel runs a wave and a bit, in which some inputs take turns.
const (
	threads = 70
	inputs  = 7
)

// program is a random function, which each thread calls with an input and an output of its own. It reads some of
// its operands from a buffer that all share instead, so that they are uniform.
type program struct {
	*irgen.Program
	name    string
	ins     [inputs][]byte
	results [inputs]interp.Image
}

func newProgram(t *testing.T, name string, seed uint64, opts irgen.Options) *program {
	p, r := &program{Program: irgen.Generate(seed, opts), name: name}, rand.New(rand.NewPCG(seed, 3))
	f, sig := p.Func, *p.Func.Sig
	sig.Params, sig.Fixed = append(slices.Clone(sig.Params), sig.Params[0]), 3
	f.Sig, f.Global.Sig = &sig, &sig
	common, share := f.NewParam(sig.Params[0].Type), [...]float64{0, 0.6, 0.9, 1}[seed%4]
	for v := range ir.Value(len(f.Insts)) {
		if op := f.Op(v); (op == ir.PtrAdd || op == ir.Load) && f.Arg(v, 0) == f.Params[0] && r.Float64() < share {
			f.SetArg(v, 0, common)
		}
	}
	f.Global.Linkage = ir.Internal
	for i := range p.ins {
		for attempt := 0; p.results[i].Bytes == nil; attempt++ {
			if p.ins[i] = slices.Clone(p.In); i > 0 && attempt < 3 {
				for at := range p.ins[i] {
					p.ins[i][at] ^= byte(r.Uint32() & r.Uint32() & -uint32(r.IntN(2)))
				}
			}
			outcome := interp.Run(f, interp.Options{}, interp.Buffer(p.ins[i]), interp.Buffer(p.Out), interp.Buffer(p.In))
			if outcome.Err == nil && !outcome.Guessed {
				p.results[i] = outcome.Buffers[1]
			} else if i == 0 {
				t.Fatalf("the reference of %s guesses, or fails: %v", name, outcome.Err)
			}
		}
	}
	return p
}

func stride(buffer []byte) int { return ir.AlignUp(len(buffer), irgen.Align) }

func (p *program) source(d device) string {
	return p.Text() + fmt.Sprintf(`
%s @kernel(ptr %%in, ptr %%out, ptr noalias readonly %%common) {
  %%thread = %s
  %%own.in = getelementptr [%d x i8], ptr %%in, i32 %%thread
  %%own.out = getelementptr [%d x i8], ptr %%out, i32 %%thread
  call void @f(ptr %%own.in, ptr %%own.out, ptr %%common) alwaysinline
  ret void
}
`, d.kernel(), d.thread(), stride(p.In), stride(p.Out))
}

func (p *program) check(run func(gputest.Launch) error) error {
	in, out := make([]byte, threads*stride(p.In)), make([]byte, threads*stride(p.Out))
	for i := range threads {
		copy(in[i*stride(p.In):], p.ins[i%inputs])
		copy(out[i*stride(p.Out):], p.Out)
	}
	err := run(gputest.Launch{Kernel: "kernel", Block: gputest.Size{threads}, Args: []gputest.Arg{{Bytes: in, IsBuffer: true}, {Bytes: out, IsBuffer: true}, {Bytes: p.In, IsBuffer: true}}})
	for i := 0; i < threads && err == nil; i++ {
		if mismatch, differs := errors.AsType[*interp.Mismatch](p.results[i%inputs].Allows(out[i*stride(p.Out):][:len(p.Out)])); differs {
			result := p.ResultAt(mismatch.Offset)
			err = fmt.Errorf("thread %d, in %s of %s: %w", i, result.Op, result.Type, mismatch)
		}
	}
	return err
}

// test compiles and runs p. With $WEFT_KEEP set, it leaves the IR of a failure in that folder.
func (p *program) test(t *testing.T, d device, optimize bool) {
	t.Helper()
	source := p.source(d)
	assembly, err := d.tryCompile(source, optimize)
	if err == nil {
		err = p.check(d.load(t, assembly))
	}
	if err != nil {
		t.Errorf("%s, optimized %t: %v", p.name, optimize, err)
		if folder := os.Getenv("WEFT_KEEP"); folder != "" {
			if err := os.WriteFile(filepath.Join(folder, p.name+"-"+d.cpu+".ll"), []byte(source), 0o666); err != nil {
				t.Error(err)
			}
		}
	}
}

// operations are all but those for which a CPU calls its library.
var operations = slices.DeleteFunc(irgen.AllOps(), func(op ir.Op) bool { return op == ir.Math || op == ir.FRem })

var usualElems = append([]ir.Type{ir.I1, ir.Half}, irgen.OrdinaryElems...)

// spread runs each program on a part of the devices, which changes from one to the next.
func spread(t *testing.T, programs []*program) {
	on(t, devices, func(t *testing.T, d device) {
		for i, p := range programs {
			if d.real || (i+i/3)%3 == slices.Index(devices, d)%3 {
				p.test(t, d, i%5 != 4)
			}
		}
	})
}

func TestEveryOperation(t *testing.T) {
	t.Parallel()
	var programs []*program
	for i, some := range slices.Collect(slices.Chunk(operations, 6)) {
		for j, lanes := range []int{0, 0, 4} {
			seed := *firstSeed<<16 + uint64(4*i+[...]int{0, 3, 1}[j]) // the second has uniform operands
			programs = append(programs, newProgram(t, fmt.Sprint(some[0], "-", j), seed, irgen.Options{Elems: usualElems, Lanes: []int{lanes}, Ops: some, Size: 60, KeepAll: true}))
		}
	}
	spread(t, programs)
}

func TestRandomKernels(t *testing.T) {
	for name, kind := range map[string]irgen.Options{
		"odd":      {Elems: slices.Concat(irgen.OrdinaryElems, irgen.OddElems), Lanes: []int{0, 0, 1, 2, 3, 4, 5, 8}, Size: 12},
		"control":  {Elems: usualElems, Lanes: []int{0, 0, 0, 2}, Control: true, Size: 80, Live: 6},
		"calls":    {Elems: usualElems, Lanes: []int{0, 0, 2, 3, 4}, Control: true, Calls: true, Size: 40},
		"pressure": {Lanes: []int{0, 0, 4}, Control: true, Size: 40, Live: 90},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var programs []*program
			kind.Ops = operations
			for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
				programs = append(programs, newProgram(t, fmt.Sprint(name, seed), seed, kind))
			}
			spread(t, programs)
		})
	}
}

// TestDevicesAgreeWithLLC holds the arithmetic of the emulators honest. llc has instructions that they lack.
func TestDevicesAgreeWithLLC(t *testing.T) {
	on(t, []device{sm80, gfx942}, func(t *testing.T, d device) {
		ops := []ir.Op{
			ir.Add, ir.Sub, ir.Mul, ir.UDiv, ir.SRem, ir.LShr, ir.AShr, ir.SMulHi, ir.CtPop, ir.Ctlz, ir.Cttz, ir.BSwap, ir.FShr, ir.ICmp, ir.FCmp, ir.FAdd, ir.FMul,
			ir.FDiv, ir.FMA, ir.Sqrt, ir.MinNum, ir.Floor, ir.FPTrunc, ir.FPExt, ir.FPToSI, ir.FPToUI, ir.SIToFP, ir.UIToFP,
		}
		ran := 0
		d.byLLC = true
		for i, op := range ops {
			p := newProgram(t, op.String(), 4*uint64(i), irgen.Options{Elems: []ir.Type{ir.I32, ir.I64, ir.Float, ir.Double}, Lanes: irgen.ScalarLanes, Ops: []ir.Op{op}, Size: 12, KeepAll: true})
			inlined := oracle.Run(t, p.source(d), oracle.LLVM(t, "opt"), "-S", "-passes=always-inline,globaldce")
			switch err := p.check(d.load(t, d.llc(t, inlined, "-amdgpu-sdwa-peephole=0"))); {
			case err == nil:
				ran++
			case strings.Contains(err.Error(), "is not supplied") || strings.Contains(err.Error(), "is not implemented"):
				t.Log(op, ": ", err)
			default:
				t.Errorf("%s: %v", op, err)
			}
		}
		if ran < len(ops)*3/4 {
			t.Errorf("only %d of %d kernels ran", ran, len(ops))
		}
	})
}
