package arm

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
	"github.com/weft/weft/internal/target/neon"
)

// Arch is ARMv7.
type Arch struct{}

// Names returns the spellings of ARMv7.
func (Arch) Names() []string { return []string{"armv7", "arm", "armv7a", "armv7l"} }

// Layout returns the data layout of the AAPCS.
func (Arch) Layout() ir.Layout { return ir.Layout{NarrowSpaces: 1, MaxIntAlign: 8, MaxVectorAlign: 8} }

// Features returns the extensions that weft uses.
func (Arch) Features() []string { return extensions.Names(divides | vfp4) }

// CPUs returns the names that -mcpu takes.
func (Arch) CPUs() []string { return cpus.Names() }

// Target is ARMv7 with a choice of features and a CPU model.
type Target struct {
	fixed.Machine
	info mach.Info
	unit neon.Unit
}

// Target returns the code generator for a spec.
func (a Arch) Target(spec mach.Spec) (mach.Target, error) {
	if strings.HasSuffix(spec.Triple.Text, "eabi") {
		return nil, fmt.Errorf("the soft-float ABI of %q is not supported: use armv7-linux-gnueabihf", spec.Triple.Text)
	}
	features, cpu, err := extensions.Resolve(a, cpus, spec)
	if err != nil {
		return nil, err
	}
	table.Prepare(fieldNamed)
	t := &Target{}
	t.Machine = fixed.Machine{Table: &table, Features: features, Model: models[cpu.Model].Load(modelTables, &table), Spacing: 4, Nop: 0xE320F000}
	t.unit = neon.Unit{Has: t.hasVector, HalfRegisters: true}
	t.info = mach.Info{
		Spec: spec, CPU: cpu.Model, Features: extensions.Names(features), PointerBits: 32, Registers: registers(), Model: &t.Model.Model,
		VectorBits: 128, LoopAlign: 4, FuncAlign: 4, KeepsLoadsWhole: true, VaListBytes: 4, SoftVariadics: true, Routines: routines,
		FloatEnvironment: mach.FloatEnvironment{Exists: true}, // NEON always rounds to nearest
		ProtectedBytes:   4096,                                // a page
		LooksUpBytes:     true,
		CarrierOf:        vectorPassing.CarrierOf,
	}
	return t, nil
}

// routines are those of the run-time ABI, which take floats in core registers.
var routines = func() map[string]mach.Routine {
	all := map[string]mach.Routine{}
	for usual, own := range map[string]string{
		"divsi3": "idiv", "udivsi3": "uidiv", "divdi3": "ldivmod", "udivdi3": "uldivmod",
		"fixsfdi": "f2lz", "fixunssfdi": "f2ulz", "fixdfdi": "d2lz", "fixunsdfdi": "d2ulz",
		"floatdisf": "l2f", "floatundisf": "ul2f", "floatdidf": "l2d", "floatundidf": "ul2d",
	} {
		all["__"+usual] = mach.Routine{Name: "__aeabi_" + own, Conv: ir.ConvSoft}
	}
	return all
}()

// Info returns what shared code knows of the target.
func (t *Target) Info() *mach.Info { return &t.info }

// Holds reports whether one register holds a value of type ty.
func (t *Target) Holds(ty ir.Type) bool {
	if ty.IsVector() {
		return neon.Holds(ty)
	}
	return ty.IsFloat() && ty.Bits() <= 64 || ty == ir.I1 || ty == ir.I8 || ty == ir.I16 || ty == ir.I32
}

// Selects reports whether Select takes v as it is.
func (t *Target) Selects(f *ir.Func, v ir.Value) bool {
	if mach.WorkType(f, v).IsVector() {
		return !needsDenormals(f, v) && t.unit.Selects(f, v)
	}
	return t.selectsScalar(f, v)
}

// needsDenormals reports whether NEON, which flushes them to zero, would get v wrong.
func needsDenormals(f *ir.Func, v ir.Value) bool {
	switch in := f.At(v); in.Op {
	case ir.FAdd, ir.FSub, ir.FMul, ir.FCmp, ir.Minimum, ir.Maximum:
		return !in.Has(ir.ApproxFunc) || !in.Has(ir.Reassoc)
	}
	return false
}

// Idiom finds the patterns that splitting would destroy.
func (t *Target) Idiom(b *ir.Builder, v ir.Value) ir.Value { return t.unit.Idiom(b, v) }

// Lower rewrites an instruction that the target does not select.
func (t *Target) Lower(b *ir.Builder, v ir.Value) ir.Value {
	switch {
	case !mach.WorkType(b.Func, v).IsVector():
		return t.lowerScalar(b, v)
	case needsDenormals(b.Func, v):
		return ir.None
	}
	return t.unit.Lower(b, v)
}

// Select emits the code of v.
func (t *Target) Select(s *mach.Selection, v ir.Value) {
	if mach.WorkType(s.Func, v).IsVector() {
		t.selector(s).selectVector(v)
	} else {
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

func (s selector) word() mach.VReg { return s.TempIn(gpr) }

func laneSize(t ir.Type) uint8 { return uint8(t.Elem().Bytes()) }
