package x86

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/feature"
)

// Arch is x86-64.
type Arch struct{}

// Names returns the spellings of x86-64.
func (Arch) Names() []string { return []string{"x86_64", "x86-64", "amd64", "x86_64h"} }

// Layout returns the data layout of the System V ABI.
func (Arch) Layout() ir.Layout { return ir.Layout{} }

// Features returns the extensions that weft uses.
func (Arch) Features() []string { return extensions.Names(^features(0)) }

// CPUs returns the names that -mcpu takes.
func (Arch) CPUs() []string { return cpus.Names() }

// Target is x86-64 with a choice of features and a CPU model.
type Target struct {
	info        mach.Info
	features    features
	model       *model
	vectorBytes int // of the widest vector register in use
}

// Target returns the code generator for a spec.
func (a Arch) Target(spec mach.Spec) (mach.Target, error) {
	fs, named, err := extensions.Resolve(a, cpus, spec)
	if err != nil {
		return nil, err
	}
	model := modelFor(named, fs)
	if fs&avx512 != avx512 { // weft uses it only where all four parts are there
		fs = extensions.Without(fs, avx512F)
	}
	if fs&sse42 != 0 {
		fs |= crc32
	}
	t := &Target{features: fs, model: modelOf(model)}
	t.vectorBytes = t.widestVector(spec.Vectors)
	t.info = mach.Info{
		Spec: spec, CPU: model, Features: extensions.Names(fs), PointerBits: 64,
		Registers: t.registers(spec.FunctionAttr), Model: &t.model.Model,
		VectorBits: min(8*t.vectorBytes, cmp.Or(spec.Vectors.Preferred, 512)), VectorISAs: t.vectorISAs(),
		LoopAlign: 16, FuncAlign: 16, IndexScales: []int64{1, 2, 4, 8}, VaListBytes: vaListSize,
		FloatEnvironment: mach.FloatEnvironment{
			Exists: true, InVectors: true, ConvertsHalvesInLanes: true, TinyAfterRounding: true,
		},
		ProtectedBytes: 4096, // a page
		LooksUpBytes:   t.has(ssse3),
	}
	if strings.HasPrefix(named.Names, "x86-64") { // a level, whose code runs on any later CPU
		t.info.VectorChainFactor = 2 // Zen 5 adds integer vectors in two cycles, and the others in one
	}
	switch spec.Triple.OS {
	case mach.Windows:
		t.info.Routines, t.info.NoSinCos = windowsRoutines, true
	case mach.Darwin:
		t.info.Routines, t.info.NoSinCos = darwinRoutines, true
	}
	return t, nil
}

var darwinRoutines = map[string]mach.Routine{"exp10f": {Name: "__exp10f"}, "exp10": {Name: "__exp10"}}

// modelFor returns the model of a CPU that has been given some features.
func modelFor(c *feature.CPU[features], fs features) string {
	exceedsCPU := fs&(avx2|avx512F)&^c.Features != 0
	modelHasAll := slices.Contains([]string{"skylake-avx512", "sapphirerapids", "znver4", "znver5"}, c.Model)
	if exceedsCPU && !modelHasAll {
		c = cpus.Named(nearestCPU(fs, c.Model == "znver3")) // an older model knows nothing of these instructions
	}
	return c.Model
}

// Info returns what shared code knows of the target.
func (t *Target) Info() *mach.Info { return &t.info }

var objectInfo = mach.ObjectInfo{
	Machine: elf.EM_X86_64,
	Abs32:   mach.Reloc(elf.R_X86_64_32), Abs64: mach.Reloc(elf.R_X86_64_64),
	Rel32: mach.Reloc(elf.R_X86_64_PC32), Rel64: mach.Reloc(elf.R_X86_64_PC64),
	StackPointer: 7, ReturnAddress: 16, ReturnAddressPushed: true, Comment: "#", Debug: &debugInfo,
}

// Object returns what object files need to know of x86-64.
func (t *Target) Object() *mach.ObjectInfo { return &objectInfo }

func (t *Target) has(fs features) bool { return t.features&fs == fs }

// widestVector returns the size of the widest vector register that a function uses. One that prefers narrow vectors
// does without the 512-bit registers, which slow some CPUs down, unless it passes such vectors in calls.
func (t *Target) widestVector(widths ir.VectorWidths) int {
	avoids512 := widths.Preferred != 0 && widths.Required <= 256
	switch {
	case t.has(avx512) && !avoids512:
		return 64
	case t.has(avx):
		return 32
	}
	return 16
}

func (t *Target) vectorISAs() string {
	switch {
	case t.vectorBytes == 64:
		return "bcde"
	case t.has(avx2):
		return "bcd"
	case t.has(avx):
		return "bc"
	}
	return "b"
}

// Holds reports whether one register holds a value of type ty.
func (t *Target) Holds(ty ir.Type) bool {
	bits := ty.ElemBits()
	sized := bits >= 8 && bits <= 64 && ir.IsPow2(bits)
	switch {
	case !ty.IsVector():
		return ty.IsFloat() || ty.IsInt() && (sized || bits == 1)
	case ty.IsScalable() || ty.Lanes() == 1 || !ir.IsPow2(ty.Lanes()):
		return false
	case ty.IsBool():
		return t.has(avx512) && ty.Lanes() <= 64
	}
	return sized && ty.Bytes() <= t.vectorBytes
}

// Selects reports whether Select takes v as it is.
func (t *Target) Selects(f *ir.Func, v ir.Value) bool {
	if hasDirections(f.At(v)) {
		return true
	}
	if isVectorWork(f, v) {
		return t.selectsVector(f, v)
	}
	return t.selectsScalar(f, v)
}

// Lower rewrites an instruction that the target does not select.
func (t *Target) Lower(b *ir.Builder, v ir.Value) ir.Value {
	if isVectorWork(b.Func, v) {
		return lowering{b, t}.lower(v)
	}
	return t.lowerScalar(b, v)
}

// Select emits the code of v.
func (t *Target) Select(s *mach.Selection, v ir.Value) {
	switch in := s.At(v); {
	case in.Op == ir.Asm:
		selector{s, t}.selectAssembly(v)
	case hasDirections(in):
		selector{s, t}.selectDirected(v)
	case isVectorWork(s.Func, v):
		selector{s, t}.selectVector(v)
	default:
		selector{s, t}.selectScalar(v)
	}
}

// Materialize emits code that puts a constant, or the address of an Alloca, in dst.
func (t *Target) Materialize(s *mach.Selection, dst mach.VReg, v ir.Value) {
	if t.ClassOf(s.Type(v)) == gpr {
		selector{s, t}.scalarConstant(dst, v)
	} else {
		selector{s, t}.vectorConstant(dst, v)
	}
}

// Shares reports whether a constant is worth keeping in a register between its uses.
func (t *Target) Shares(f *ir.Func, v ir.Value) bool {
	return t.ClassOf(f.Type(v)) != gpr || t.sharesScalar(f, v)
}

// isVectorWork reports whether v computes in vector or mask registers. Calls, returns, atomics, x87
// arithmetic and the comparison of two scalar floats count as scalar work.
func isVectorWork(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	t := in.Type
	switch in.Op {
	case ir.Machine:
		return !isGuardLoad(in)
	case ir.Gather, ir.Scatter, ir.MaskedStore, ir.CompressStore:
		return true
	case ir.Call, ir.Invoke, ir.Ret, ir.Result, ir.VaArg, ir.AtomicRMW, ir.CmpXchg, ir.Barrier, ir.Opaque, ir.Asm:
		return false
	case ir.FCmp:
		return t.IsVector()
	case ir.Store:
		t = f.Type(f.Arg(v, 1))
	}
	from := t
	if args := f.Args(v); len(args) > 0 {
		from = f.Type(args[0])
	}
	if isX87 := from == ir.FP80 || t == ir.FP80 && in.Op != ir.Select; isX87 {
		return false
	}
	return t.IsVector() || t.IsFloat() || from.IsVector() || from.IsFloat()
}
