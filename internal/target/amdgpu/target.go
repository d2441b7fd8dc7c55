// Package amdgpu writes assembly for AMD's GFX9 GPUs, with what the HSA run time needs to launch each kernel.
//
// All calls are inlined, and arguments and intrinsics become loads and Machine operations (adapt.go). Once the IR is
// legal (legal.go, expand.go), loads are grouped (cluster.go), divergent branches become masks, and each value is
// given to the scalar or the vector unit (bank.go). An i1 is always a mask in a pair of scalar registers; one that
// the scalar unit computed has all its bits alike. Narrow values lie in the low bits of a word whose others are unknown.
//
// After allocation, moves and spills are made to cover the lanes that need them (move.go), and waits (wait.go) and
// no-ops (hazard.go) are added.
package amdgpu

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/gpu"
)

// Arch is AMDGCN.
type Arch struct{}

// Names returns the spellings of the architecture.
func (Arch) Names() []string { return []string{"amdgcn"} }

// Layout returns the data layout of HSA.
func (Arch) Layout() ir.Layout {
	return ir.Layout{NarrowSpaces: 1<<2 | 1<<gpu.Shared | 1<<gpu.Private | 1<<6}
}

// Features returns none: the processor decides everything.
func (Arch) Features() []string { return nil }

// HostCPU reports false.
func (Arch) HostCPU() (string, []string, bool) { return "", nil, false }

// CPUs returns the names that -mcpu takes, in the order of the generations.
func (Arch) CPUs() []string { return []string{"gfx900", "gfx90a", "gfx942"} }

type generation int

const (
	gfx900 generation = iota
	gfx90a
	gfx942
)

// Target is AMDGCN for one processor.
type Target struct {
	generation
	info   mach.Info
	object mach.ObjectInfo
}

// Target returns the code generator for a spec.
func (a Arch) Target(spec mach.Spec) (mach.Target, error) {
	name := cmp.Or(spec.CPU, a.CPUs()[0])
	i := slices.Index(a.CPUs(), name)
	switch text := spec.Triple.Text; {
	case i < 0:
		return nil, fmt.Errorf("the AMD processor %q is not supported; -mcpu takes %s", name, strings.Join(a.CPUs(), ", "))
	case strings.Contains(text, "mesa") || strings.Contains(text, "amdpal"):
		return nil, fmt.Errorf("the ABI of %q is not supported: use amdgcn-amd-amdhsa", text)
	case spec.Attr != "":
		return nil, fmt.Errorf("AMDGCN has no features to choose, such as %q", spec.Attr)
	}
	t := &Target{generation: generation(i), info: gpu.NewInfo(spec, name)}
	t.info.Registers, t.info.Model = registers, mach.ModelOfUnits(name, 5, unitNames[:])
	t.info.FuncAlign, t.info.InlinesAll = 256, true
	t.object = mach.ObjectInfo{
		NoUnwinding: true, Comment: ";",
		Preamble: fmt.Sprintf("\t.amdgcn_target \"%s\"\n\t.amdhsa_code_object_version 6\n", t.name()),
	}
	return t, nil
}

func (t *Target) name() string { return "amdgcn-amd-amdhsa--" + t.info.CPU }

// Info returns what shared code knows of the target.
func (t *Target) Info() *mach.Info { return &t.info }

// Object returns what the assembly needs.
func (t *Target) Object() *mach.ObjectInfo { return &t.object }

// Holds reports whether one register, or a pair, holds a value of type ty.
func (t *Target) Holds(ty ir.Type) bool { return gpu.Holds(ty) }

// Omits reports whether g is a function that is only inlined, or shared memory, which each kernel lays out itself.
func (t *Target) Omits(g *ir.Global) bool {
	return g.Kind == ir.Function && g.Sig.Conv != ir.ConvKernel || g.AddrSpace == gpu.Shared
}

// The units of the registers. A scalar one is 1 more than its number in an instruction.
const (
	s0          mach.Reg = 1
	flatScratch          = s0 + 102
	vcc                  = s0 + 106
	sharedBase           = s0 + 110 // this and the next stand for read-only sources
	privateBase          = s0 + 112
	exec                 = s0 + 124
	v0          mach.Reg = 128
)

// The allocator has the scalar registers below freeScalars. Finish takes two pairs above those in use, and a
// long jump the last pair.
const (
	freeScalars = 96
	jumpPair    = s0 + 100
	allVectors  = 256
)

func isVector(r mach.Reg) bool { return r >= v0 }

// The register classes, of one, two and four words.
const (
	scalar32 mach.Class = iota + 1
	scalar64
	scalar128
	vector32
	vector64
	vector128
	masks
)

func classFor(vector bool, words int) mach.Class {
	if vector {
		return vector32 + mach.Class(ir.Log2(words))
	}
	return scalar32 + mach.Class(ir.Log2(words))
}

var registers = func() (file mach.Registers) {
	class := func(name string, first mach.Reg, count, words, align int) mach.ClassInfo {
		c := mach.ClassInfo{Name: name, Units: words, Bytes: 4 * words}
		for i := 0; i+words <= count; i += align {
			c.Regs = append(c.Regs, first+mach.Reg(i))
		}
		return c
	}
	file.Classes = []mach.ClassInfo{
		scalar32: class("s", s0, freeScalars, 1, 1), scalar64: class("s2", s0, freeScalars, 2, 2), scalar128: class("s4", s0, freeScalars, 4, 4),
		vector32: class("v", v0, allVectors, 1, 1), vector64: class("v2", v0, allVectors, 2, 2), vector128: class("v4", v0, allVectors, 4, 2),
		masks: class("mask", s0, freeScalars, 2, 2),
	}
	file.Classes[masks].Regs = slices.Insert(file.Classes[masks].Regs, 0, vcc) // which has the short encodings
	for r := range mach.Reg(mach.MaxUnits) {
		file.Names = append(file.Names, string(appendRegister(nil, r, 1)))
	}
	return file
}()

func wordsOf(t ir.Type) int {
	if t == ir.I1 {
		return 2
	}
	return max(1, t.Bits()/32)
}

// ClassOf returns the registers for a constant.
func (t *Target) ClassOf(ty ir.Type) mach.Class {
	if ty == ir.I1 {
		return masks
	}
	return classFor(false, wordsOf(ty))
}

// ClassOfValue returns the registers for an instruction or a parameter.
func (t *Target) ClassOfValue(f *ir.Func, v ir.Value) mach.Class {
	switch ty := f.Type(v); ty {
	case ir.Tuple:
		return 0
	case ir.I1:
		return masks
	default:
		return classFor(f.At(v).Has(ir.PerLane), wordsOf(ty))
	}
}
