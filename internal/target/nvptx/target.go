// Package nvptx writes PTX for NVIDIA's GPUs.
//
// PTX is itself compiled, so registers stay virtual, and scheduling and most peepholes are left to that compiler.
// Registers have only a size. An i8 lies in the low half of 16 bits, and the other half is unknown.
package nvptx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/gpu"
)

// Arch is PTX with 64-bit addresses.
type Arch struct{}

// Names returns the spellings of the architecture.
func (Arch) Names() []string { return []string{"nvptx64"} }

// Layout returns the data layout of CUDA.
func (Arch) Layout() ir.Layout { return ir.Layout{} }

// Features returns none: the processor decides everything.
func (Arch) Features() []string { return nil }

// HostCPU reports false.
func (Arch) HostCPU() (string, []string, bool) { return "", nil, false }

// processor is a compute capability. Its rates are results per cycle in one multiprocessor, from the table of
// arithmetic throughput in NVIDIA's CUDA C++ Programming Guide.
type processor struct {
	name, version                string // the latter is of PTX
	generation                   int
	floatRate, doubleRate, casts float32 // the last for conversions of 64-bit types
}

var processors = []processor{
	{"sm_70", "7.0", 70, 64, 32, 16},
	{"sm_75", "7.0", 75, 64, 2, 2},
	{"sm_80", "7.0", 80, 64, 32, 16},
	{"sm_86", "7.1", 86, 128, 2, 2},
	{"sm_89", "7.8", 89, 128, 2, 2},
	{"sm_90", "7.8", 90, 128, 64, 16},
}

// CPUs returns the names that -mcpu takes.
func (Arch) CPUs() (names []string) {
	for _, p := range processors {
		names = append(names, p.name)
	}
	return names
}

// Target is PTX for one processor.
type Target struct {
	processor
	info mach.Info
}

// Target returns the code generator for a spec.
func (a Arch) Target(spec mach.Spec) (mach.Target, error) {
	name := cmp.Or(spec.CPU, processors[0].name)
	i := slices.Index(a.CPUs(), name)
	if i < 0 {
		return nil, fmt.Errorf("the NVIDIA processor %q is not supported; -mcpu takes %s", name, strings.Join(a.CPUs(), ", "))
	}
	for feature := range strings.SplitSeq(spec.Attr, ",") {
		if feature != "" && !strings.HasPrefix(feature, "+ptx") && !strings.HasPrefix(feature, "+sm_") {
			return nil, fmt.Errorf("unknown NVPTX feature %q", feature)
		}
	}
	t := &Target{processor: processors[i], info: gpu.NewInfo(spec, name)}
	t.info.Registers, t.info.Model = registers, mach.ModelOfUnits(name, 1, unitNames[:])
	t.info.ConvertBits = 16
	return t, nil
}

// Info returns what shared code knows of the target.
func (t *Target) Info() *mach.Info { return &t.info }

// The register classes.
const (
	predicates mach.Class = iota + 1
	shorts
	words
	longs
)

// The name of a class is the prefix of its registers.
var registers = mach.Registers{Classes: []mach.ClassInfo{
	predicates: {Name: "%p"}, shorts: {Name: "%rs", Bytes: 2}, words: {Name: "%r", Bytes: 4}, longs: {Name: "%rd", Bytes: 8},
}}

var classKinds = [...]kind{predicates: pred, shorts: b16, words: b32, longs: b64}

// ClassOf returns the registers for a type that is held.
func (t *Target) ClassOf(ty ir.Type) mach.Class { return classOf(ty) }

func classOf(t ir.Type) mach.Class {
	switch t.Bits() {
	case 1:
		return predicates
	case 32:
		return words
	case 64:
		return longs
	}
	return shorts
}

// Holds reports whether one register holds a value of type ty.
func (t *Target) Holds(ty ir.Type) bool { return gpu.Holds(ty) }

// Finish numbers the registers in the order of the code, and gives each operand its class, which is part of its name.
func (t *Target) Finish(f *mach.Func) {
	numbers, classes := make([]mach.VReg, len(f.VRegs)), []mach.VRegInfo{{}}
	for _, b := range f.Order {
		for _, in := range f.Blocks[b].Insts {
			if in.Op == mach.Copy {
				in.Op, in.Size, in.Traits = mov, uint8(classKinds[f.VRegs[in.Operands[0].VReg].Class]), mach.Copies
			}
			for i := range in.Operands {
				o := &in.Operands[i]
				if o.VReg == 0 {
					continue
				}
				if o.Limit = f.VRegs[o.VReg].Class; numbers[o.VReg] == 0 {
					numbers[o.VReg], classes = mach.VReg(len(classes)), append(classes, mach.VRegInfo{Class: o.Limit})
				}
				o.VReg = numbers[o.VReg]
			}
		}
	}
	f.VRegs = classes
}

// Branch appends a jump to a block.
func (t *Target) Branch(f *mach.Func, out []*mach.Inst, cond *mach.Inst, when bool, to ir.Block) []*mach.Inst {
	jump := mach.Inst{Op: braUni, Ref: mach.Ref{Kind: mach.BlockRef, Index: uint32(to)}}
	if cond == nil {
		return append(out, f.NewInst(jump))
	}
	if jump.Op = bra; !when {
		jump.Cond = 1
	}
	return append(out, f.NewInst(jump, cond.Operands...))
}
