// Package goasm writes functions as a Go package: assembly for amd64 and arm64, and the Go that calls it.
//
// Go's assembler makes each frame and each return, so the profiler, the tracer and the collector see nothing unusual.
// Between them lies the code of one tier as plain bytes, with its constants. It is a leaf in ir.ConvGo, whose first
// parameter points at the arguments and results on Go's stack, and whose second at the package's variables.
package goasm

import (
	"slices"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/target"
)

// Package is what is to be written.
type Package struct {
	Name      string
	Functions []*Function
	data      *data // of a package made from IR
}

// Function is one that the package exports.
type Function struct {
	Name string
	// Plain is the Go function that it was made from and that serves elsewhere, if there is one.
	Plain           string
	Params, Results []Field
	Variadic        bool
	// Extras are further arguments of the assembly, whose names are Go expressions.
	Extras []Field
	// Faults are the statements that repeat a failed operation, on the integers x and y. If there are any, three
	// words of zero come before the arguments. To fail, the code stores there the number of one from 1, x and y.
	Faults []string
	// ArgumentBytes is the size of all that on the stack.
	ArgumentBytes int64
	// Keeps says that a pointer that it is given may outlive the call.
	Keeps bool
	Code  *ir.Func
}

// FaultBytes is the size of the words in which a function leaves a fault.
const FaultBytes = 3 * 8

// Field is a parameter or a result, in Go's spelling.
type Field struct {
	Name, Type string
	Empty      bool // it has no size
}

// NewCode adds an empty function in ir.ConvGo to a module.
func NewCode(m *ir.Module, name string, pos ir.Pos) *ir.Func {
	sig, f := ir.NewSignature(ir.Void, m.Ptr(0), m.Ptr(0)), new(ir.Func)
	sig.Conv, sig.Attrs, sig.Params[0].Attrs = ir.ConvGo, ir.NoUnwind, ir.NoAlias
	f.Reset(ir.Header{Module: m, Sig: sig, Global: m.AddGlobal(&ir.Global{Name: name, Pos: pos, Kind: ir.Function, Sig: sig, Func: f})})
	return f
}

// What Go's stack and data are sure to be aligned to, and the most bytes that every tier moves without a loop.
const (
	maxAlign       = 16
	maxInlineBytes = 128
)

// Finish makes code, in which no call is left, fit for Go's assembly.
func Finish(f *ir.Func) {
	for b := range ir.Block(len(f.Blocks)) {
		for i := len(f.Blocks[b].Insts) - 1; i >= 0; i-- {
			v := f.Blocks[b].Insts[i]
			switch in := f.At(v); in.Op {
			case ir.DynAlloca, ir.StackSave, ir.ThreadLocal, ir.ReturnAddress, ir.FrameAddress, ir.Invoke, ir.Resume:
				ir.Refuse(in.Pos, "%s is not supported in Go's assembly, whose frames are fixed", in.Op)
			case ir.MemCopy, ir.MemMove, ir.MemSet:
				in.Sub = min(in.Sub, uint8(ir.Log2(maxAlign)))
				if n, constant := f.Uint(f.ResolveArgs(v)[2]); !constant || n > maxInlineBytes {
					opt.ExpandTransfer(f, b, i, 1) // which the vectorizer widens
				}
			default:
				if in.Op == ir.Alloca || in.Op.IsAccess() {
					in.Sub = min(in.Sub, uint8(ir.Log2(maxAlign)))
				}
			}
		}
	}
	f.Sweep()
}

// tier is a set of features that code is made for.
type tier struct {
	label string
	// level is the value of the package's variable from which on it runs, and needs the Go condition for that.
	level      int
	needs      string
	cpu, attrs string
}

// arch is an architecture, with its tiers in rising order and the instructions of Go's assembly that choose one.
type arch struct {
	name, triple string
	tiers        []tier
	// These take a name, a level, or a label.
	pointAtArguments, pointAtData, loadLevel, compareLevel, jumpIfAtLeast string
	// jumpIfFailed goes to the label "failed".
	jumpIfFailed string
}

// Every processor with AVX2 and BMI2 also has LZCNT, MOVBE and F16C, which package cpu does not report.
var arches = [...]arch{
	{
		"amd64", "x86_64-linux-gnu", []tier{
			{"sse2", 0, "", "x86-64", ""},
			{"avx2", 1, "x.HasAVX2 && x.HasFMA && x.HasBMI1 && x.HasBMI2 && x.HasPOPCNT", "x86-64-v3", ""},
			{"avx512", 2, "x.HasAVX512F && x.HasAVX512BW && x.HasAVX512CD && x.HasAVX512DQ && x.HasAVX512VL", "x86-64-v4", ""},
			{"vnni", 3, "x.HasAVX512VNNI && x.HasAVX512VPOPCNTDQ && x.HasAVX512VBMI && x.HasAVX512VBMI2 && x.HasAVX512BITALG && x.HasAVX512GFNI", "icelake-server", ""},
		},
		"LEAQ %s+0(FP), DI", "LEAQ %s(SB), SI", "MOVBLZX %s(SB), AX", "CMPL AX, $%d", "JGE %s", "CMPQ fault+0(FP), $0; JNE failed",
	},
	{
		"arm64", "aarch64-linux-gnu", []tier{{"neon", 4, "a.HasASIMD", "generic", ""}, {"dotprod", 5, "a.HasASIMDDP", "generic", "+dotprod"}},
		"MOVD $%s+0(FP), R0", "MOVD $%s(SB), R1", "MOVBU %s(SB), R2", "CMP $%d, R2", "BGE %s", "MOVD fault+0(FP), R0; CBNZ R0, failed",
	},
}

// version is the code of a function for a tier, and for the later ones up to the next version.
type version struct {
	tier
	*body
}

// compileAll returns the versions of each function. One that has a plain twin may lack that for the first tier of
// amd64, which has no fused multiply-add.
func (p *Package) compileAll(a *arch, opts compile.Options) (map[*Function][]version, error) {
	all := map[*Function][]version{}
	for _, t := range a.tiers {
		opts.Target, opts.Lists = target.Choice{Triple: a.triple, CPU: t.cpu, Attr: t.attrs, InGo: true}, true
		var compiled *ir.Module
		var bodies map[string]*body
		for _, f := range p.Functions {
			if m := f.Code.Module; m != compiled {
				file, generator, err := compile.Link(goarith.ForTarget(m, mach.ParseTriple(a.triple)), opts)
				if err == nil {
					err = compile.Guard(m, func() { bodies = link(file, generator.(mach.Linker)) })
				}
				if err != nil && t.level == 0 && f.Plain != "" && fuses(f.Code) {
					continue
				} else if err != nil {
					return nil, err
				}
				compiled = m
			}
			next := version{t, bodies[f.Code.Name()]}
			if earlier := all[f]; len(earlier) == 0 || !slices.Equal(earlier[len(earlier)-1].bytes, next.bytes) {
				all[f] = append(earlier, next)
			}
		}
	}
	return all, nil
}

func fuses(f *ir.Func) bool {
	return slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return in.Op == ir.FMA })
}

// File is a file of the package.
type File struct {
	Name string
	Text []byte
}

// Header starts every file.
const Header = "// Code generated by weft go. DO NOT EDIT.\n"

// The names of the files that are Go.
const (
	FastFile  = "weft_kernels.go"
	PlainFile = "weft_plain.go"
)

// Files compiles the package.
func (p *Package) Files(opts compile.Options) ([]File, error) {
	var files []File
	needsAVX2 := map[*Function]bool{}
	for i := range arches {
		a := &arches[i]
		versions, err := p.compileAll(a, opts)
		if err != nil {
			return nil, err
		}
		for f, some := range versions {
			needsAVX2[f] = needsAVX2[f] || some[0].tier != a.tiers[0]
		}
		files = append(files, File{"weft_" + a.name + ".s", p.assembly(a, versions)})
	}
	sources, err := p.sources(needsAVX2)
	return append(files, sources...), err
}
