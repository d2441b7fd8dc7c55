package goasm

import (
	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target"
)

// tier is a set of features that code is made for. Each includes those before it in its architecture.
type tier struct {
	label string
	// bit stands for it in the set of tiers that a processor has, and constant is the name of that in Go.
	bit        uint8
	constant   string
	cpu, attrs string
}

// arch is an architecture, with its tiers in rising order and the instructions of Go's assembly around their code.
type arch struct {
	name, triple string
	tiers        []tier
	// loopTiers has those that the loop of a kernel is compiled for. Go's own code serves the oldest processors.
	loopTiers []tier
	// These take the name of an argument or a variable.
	pointAtArguments, pointAtData, loadTiers string
	// jumpIfTier takes a bit and a label.
	jumpIfTier string
	// The first two load the arguments of a loop. After the first, jumpIfMore goes to the label "more" if the loop's
	// budget was spent.
	pointAtState, pointAtResults, jumpIfMore string
	// directives has those for data, by size. If alignsData is set, the assembler pads before a misaligned one.
	directives map[int]string
	alignsData bool
	support    string
}

var (
	amd64Tiers = []tier{
		{"sse2", 1, "weftBase", "x86-64", ""},
		{"avx2", 2, "weftAVX2", "x86-64-v3", ""},
		{"avx512", 4, "weftAVX512", "x86-64-v4", ""},
		{"vnni", 8, "weftVNNI", "icelake-server", ""},
	}
	arm64Tiers = []tier{{"neon", 16, "weftNEON", "generic", ""}, {"dotprod", 32, "weftDotProd", "generic", "+dotprod"}}
)

var arches = [...]arch{
	{
		name: "amd64", triple: "x86_64-linux-gnu", tiers: amd64Tiers, loopTiers: amd64Tiers[1:],
		pointAtArguments: "LEAQ %s+0(FP), DI", pointAtData: "LEAQ %s(SB), SI", loadTiers: "MOVBLZX %s(SB), AX",
		jumpIfTier:   "TESTL $%d, AX; JNE %s",
		pointAtState: "MOVQ state+0(FP), DI", pointAtResults: "MOVQ results+8(FP), SI",
		jumpIfMore: "CMPQ (DI), $0; JLT more",
		directives: map[int]string{8: "QUAD", 4: "LONG", 2: "WORD", 1: "BYTE"},
		support:    amd64Support,
	},
	{
		name: "arm64", triple: "aarch64-linux-gnu", tiers: arm64Tiers, loopTiers: arm64Tiers,
		pointAtArguments: "MOVD $%s+0(FP), R0", pointAtData: "MOVD $%s(SB), R1", loadTiers: "MOVBU %s(SB), R2",
		jumpIfTier:   "TST $%d, R2; BNE %s",
		pointAtState: "MOVD state+0(FP), R0", pointAtResults: "MOVD results+8(FP), R1",
		jumpIfMore: "MOVD (R0), R0; TBNZ $63, R0, more",
		directives: map[int]string{8: "DWORD", 4: "WORD"}, alignsData: true,
	},
}

// BaseTarget returns one of the targets, for what they all have in common.
func BaseTarget() mach.Target {
	targets, err := target.Choice{Triple: arches[0].triple}.Resolve("")
	if err != nil {
		panic(err)
	}
	return targets.Base
}

// version is the code of a function for a tier, and for the later ones up to the next version.
type version struct {
	tier
	*body
}

func (a *arch) options(t tier, opts compile.Options) compile.Options {
	opts.Target, opts.Lists = target.Choice{Triple: a.triple, CPU: t.cpu, Attr: t.attrs, InGo: true}, true
	return opts
}

// compile returns the body of each function of a module, by its name.
func (a *arch) compile(m *ir.Module, t tier, opts compile.Options) (bodies map[string]*body, err error) {
	file, generator, err := compile.Link(m, a.options(t, opts))
	if err != nil {
		return nil, err
	}
	err = compile.Guard(m, func() { bodies = link(file, generator.(mach.Linker)) })
	return bodies, err
}

// withGoArithmetic returns a module from Go's source as the architecture needs it.
func (a *arch) withGoArithmetic(m *ir.Module) *ir.Module {
	return goarith.ForTarget(m, mach.ParseTriple(a.triple))
}
