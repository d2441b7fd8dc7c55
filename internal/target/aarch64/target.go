package aarch64

import (
	"debug/elf"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
	"github.com/weft/weft/internal/target/neon"
)

// Arch is AArch64.
type Arch struct{}

// Names returns the spellings of AArch64.
func (Arch) Names() []string { return []string{"aarch64", "arm64"} }

// Layout returns the data layout of AAPCS64.
func (Arch) Layout() ir.Layout { return ir.Layout{MaxVectorAlign: 16} }

// Features returns the extensions that weft uses.
func (Arch) Features() []string { return extensions.Names(firstReserving - 1) }

// CPUs returns the names that -mcpu takes.
func (Arch) CPUs() []string { return cpus.Names() }

// Target is AArch64 with a choice of features and a CPU model.
type Target struct {
	fixed.Machine
	info       mach.Info
	object     mach.ObjectInfo
	convention *mach.Convention
	unit       neon.Unit
	darwin     bool
	reserved   mach.RegSet // by the user
}

// Target returns the code generator for a spec.
func (a Arch) Target(spec mach.Spec) (mach.Target, error) {
	features, cpu, err := extensions.Resolve(a, cpus, spec)
	if err != nil {
		return nil, err
	}
	prepareTable()
	t := &Target{convention: &aapcs, darwin: spec.Triple.OS == mach.Darwin, reserved: reservedBy(features)}
	t.Machine = fixed.Machine{Table: &table, Features: features, Model: models[cpu.Model].Load(modelTables, &table), Spacing: 1, Nop: 0xD503201F}
	t.unit.Has = func(op neon.Op, lanes ir.Type) bool {
		return t.Takes(neonRow(op, lanes), uint8(lanes.Elem().Bytes()), lanes.Bytes() > 8) && lanes.Bytes() <= 16
	}
	t.info = mach.Info{
		Spec: spec, CPU: cpu.Model, Features: extensions.Names(features), PointerBits: 64,
		Registers: registers(spec.InGo, t.reserved), Model: &t.Model.Model,
		VectorBits: 128, LoopAlign: 16, FuncAlign: 16, VectorISAs: "n", KeepsLoadsWhole: true, VaListBytes: vaListSize,
		FloatEnvironment: mach.FloatEnvironment{Exists: true, InVectors: true, RintSignals: true},
		ProtectedBytes:   16, // a memory tag's granule: any code may come to run in a process that checks tags
		LooksUpBytes:     true,
		CarrierOf:        neon.Passing{HalfLanes: true, PadsOneLane: true}.CarrierOf,
	}
	t.object = mach.ObjectInfo{
		Machine: elf.EM_AARCH64,
		Abs32:   mach.Reloc(elf.R_AARCH64_ABS32), Abs64: mach.Reloc(elf.R_AARCH64_ABS64),
		Rel32: mach.Reloc(elf.R_AARCH64_PREL32), Rel64: mach.Reloc(elf.R_AARCH64_PREL64),
		StackPointer: 31, ReturnAddress: 30, Comment: "//", CodeMarker: "$x", MachO: true, Debug: &debugInfo,
		Preamble: preamble,
	}
	if t.Has(sve) {
		t.info.ScalableBits, t.info.VectorISAs = 128, "ns"
	}
	if t.darwin {
		t.convention, t.info.VaListBytes, t.info.Routines, t.object.Comment = &darwinPCS, 8, darwinRoutines, ";"
	}
	return t, nil
}

// preamble turns on all that any row needs, since a function may have more features than its module.
const preamble = "\t.arch\tarmv8.5-a+aes+sha2+sha3+sm4+fp16+fp16fml+i8mm+bf16+rng+sve\n"

var darwinRoutines = map[string]mach.Routine{
	"sincosf": {Name: "__sincosf_stret", ReturnsBoth: true}, "sincos": {Name: "__sincos_stret", ReturnsBoth: true},
	"exp10f": {Name: "__exp10f"}, "exp10": {Name: "__exp10"},
}

// Info returns what shared code knows of the target.
func (t *Target) Info() *mach.Info { return &t.info }

// Object returns what object files need to know of AArch64.
func (t *Target) Object() *mach.ObjectInfo { return &t.object }

// Holds reports whether one register holds a value of type ty.
func (t *Target) Holds(ty ir.Type) bool {
	bits := ty.ElemBits()
	sized := bits == 1 || bits >= 8 && bits <= 64 && ir.IsPow2(bits)
	switch {
	case ty.IsScalable():
		return t.Has(sve) && sized && ty.Lanes() > 1 && ir.IsPow2(ty.Lanes()) && ty.Lanes()*max(bits, 8) <= 128
	case ty.IsVector():
		return neon.Holds(ty)
	}
	return ty.IsFloat() && ty != ir.FP80 || ty.IsInt() && sized
}

// Selects reports whether Select takes v as it is.
func (t *Target) Selects(f *ir.Func, v ir.Value) bool {
	switch ty := mach.WorkType(f, v); {
	case isDirected(f.At(v)):
		return true
	case ty.IsScalable():
		return selectsScalable(f, v)
	case ty.IsVector():
		return t.unit.Selects(f, v)
	}
	return t.selectsScalar(f, v)
}

// Idiom finds the patterns that splitting would destroy.
func (t *Target) Idiom(b *ir.Builder, v ir.Value) ir.Value {
	if mach.WorkType(b.Func, v).IsScalable() {
		return scalableLowering{b, t}.idiom(v)
	}
	return t.unit.Idiom(b, v)
}

// Lower rewrites an instruction that the target does not select.
func (t *Target) Lower(b *ir.Builder, v ir.Value) ir.Value {
	switch ty := mach.WorkType(b.Func, v); {
	case ty.IsScalable():
		return scalableLowering{b, t}.lower(v)
	case ty.IsVector():
		return t.unit.Lower(b, v)
	}
	return t.lowerScalar(b, v)
}

// Select emits the code of v.
func (t *Target) Select(s *mach.Selection, v ir.Value) {
	switch ty := mach.WorkType(s.Func, v); {
	case s.Op(v) == ir.Asm:
		t.selector(s).selectAssembly(v)
	case isDirected(s.At(v)):
		t.selector(s).selectDirected(v)
	case ty.IsScalable():
		t.selector(s).selectScalable(v)
	case ty.IsVector():
		t.selector(s).selectVector(v)
	default:
		t.selector(s).selectScalar(v)
	}
}

// selector emits the code of one function.
type selector struct {
	fixed.Selector
	t *Target
}

func (t *Target) selector(s *mach.Selection) selector {
	return selector{fixed.Selector{Selection: s, Table: &table}, t}
}

// source is Use where the zero register may stand.
func (s selector) source(v ir.Value) mach.Operand {
	if s.IsZero(v) {
		return zr.Use()
	}
	return s.Use(v)
}

func (s selector) word() mach.VReg { return s.TempIn(gpr) }

// wordSize returns the size of the instructions that compute an integer.
func wordSize(t ir.Type) uint8 { return uint8(max(4, t.Bytes())) }

func laneSize(t ir.Type) uint8 { return uint8(t.Elem().Bytes()) }
