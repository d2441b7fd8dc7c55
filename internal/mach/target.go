package mach

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Arch is an instruction set, with all of its CPUs.
type Arch interface {
	// Names returns its spellings in a triple or after -march. The first is the usual one.
	Names() []string
	CPUs() []string
	Features() []string
	// Layout is the data layout of modules that state none.
	Layout() ir.Layout
	// HostCPU returns this machine's CPU and features. It reports false on another architecture.
	HostCPU() (cpu string, features []string, ok bool)
	// Target returns the code generator for a spec, or an error that names an unknown CPU or feature.
	Target(spec Spec) (Target, error)
}

// Spec chooses a Target. Features add up in this order, and each brings or takes along those that it must.
type Spec struct {
	Triple       Triple
	FunctionCPU  string   // "target-cpu", which may be unknown
	FunctionAttr string   // "target-features", of which unknown ones are ignored
	CPU          string   // -mcpu
	Host         []string // the host's features, when running
	Attr         string   // -mattr
	InGo         bool     // the code is part of a Go program, so it leaves Go's registers alone
	Tune         string   // the CPU to model if CPU is empty; may be unknown
	Vectors      ir.VectorWidths
}

// Target is an architecture with a choice of features and a CPU model. It does not change, so workers share it.
type Target interface {
	Info() *Info
	Lowerer
	Selector
	// Finish lays out the frame, adds the prologue and the epilogues, resolves every SlotRef and expands
	// what is left of the target's pseudo-instructions. The blocks are in their final order.
	Finish(f *Func)
	// Branch appends the jump to a block, if cond is nil, or else the jumps that the Branches instruction cond
	// stands for: to the block if its condition equals when, falling through otherwise.
	Branch(f *Func, out []*Inst, cond *Inst, when bool, to ir.Block) []*Inst
	// Format appends the instruction as assembly, without indent or newline.
	Format(out []byte, in *Inst, names Namer) []byte
	// Mnemonic names an instruction for Func.Dump. Its registers need not be allocated.
	Mnemonic(in *Inst) string
	// Timing returns what an allocated instruction takes on the modelled CPU.
	Timing(in *Inst) Timing
}

// Adapter is a Target that rewrites whole functions before they are lowered.
type Adapter interface {
	// Adapt sees f while its pointers still have types and address spaces.
	Adapt(f *ir.Func, optimize bool)
}

// GuardLoader is a Target that may keep the stack protector's guard elsewhere than in the variable __stack_chk_guard.
type GuardLoader interface {
	// LoadGuard builds lowered IR that reads the guard, or returns None if the guard is that variable.
	LoadGuard(b *ir.Builder) ir.Value
}

// PrologueDelayer is a Target whose Finish can put the prologue in another block than the entry.
type PrologueDelayer interface {
	// FrameRegisters returns the units that code without the frame must not name: those that the prologue saves or
	// overwrites, and the stack pointer. It reports false if the allocated function needs its prologue at the entry.
	FrameRegisters(f *Func) (RegSet, bool)
}

// Linearizer is a Target whose threads are the lanes of one instruction stream.
type Linearizer interface {
	// Linearize turns the control flow of a thread into that of all lanes together. It takes and leaves legal IR.
	Linearize(f *ir.Func)
	// ClassOfValue stands in for ClassOf where an instruction's or a parameter's type does not decide.
	ClassOfValue(f *ir.Func, v ir.Value) Class
}

// Info is what shared code knows of a target.
type Info struct {
	Spec        Spec
	CPU         string // the one that is modelled
	Features    []string
	PointerBits int
	Registers   Registers
	Model       *Model
	// VectorBits is the width of the widest fixed vector register, and ScalableBits that of a scalable one
	// at vscale 1. Either is 0 if there is none.
	VectorBits, ScalableBits int
	// LooksUpBytes says that one instruction picks bytes of a vector by the numbers in another, so Lower takes a Lookup.
	LooksUpBytes bool
	// IndexScales has the factors by which a vector access can scale an index register, beside an offset.
	IndexScales []int64
	// ProtectedBytes is the least memory that the hardware protects by itself: a page, or what one memory tag covers.
	// An aligned unit of that size is readable if one of its bytes is. 0 promises nothing.
	ProtectedBytes int
	// LoopAlign and FuncAlign are in bytes.
	LoopAlign uint8
	FuncAlign uint16
	// PrefersUnsigned says that a promoted fptoui or uitofp stays unsigned even where the signed one would do.
	PrefersUnsigned bool
	// ConvertBits is the width to which narrower integers are promoted for a float conversion; 0 means 32.
	ConvertBits int
	// FloatEnvironment is what constrained operations need to know.
	FloatEnvironment FloatEnvironment
	// AtomicBits is the width of the narrowest CmpXchg, where that is more than a byte.
	AtomicBits int
	// ThreadsAreLanes says that the hardware runs threads side by side in its lanes, which leaves none for a loop.
	ThreadsAreLanes bool
	// BranchesDiverge says that threads which disagree on a branch take turns to run both sides, so it is dear.
	BranchesDiverge bool
	// PrefersIndexing says that an address is better computed from a loop's counter than stepped in its own register.
	PrefersIndexing bool
	// NoJumpTables says that a switch cannot jump through a table.
	NoJumpTables bool
	// NoLibrary says that there is neither a C library nor the compiler's run-time library.
	NoLibrary bool
	// NoOperatingSystem says that a driver loads the code, so the triple need name no system that weft knows.
	NoOperatingSystem bool
	// OneCPUPerModule says that the output names a single processor for all of its functions.
	OneCPUPerModule bool
	// InlinesAll says that there are no calls, so only kernels are compiled.
	InlinesAll bool
	// VectorISAs are the letters of the vector function ABI whose variants it can call: on x86 b, c, d and e for
	// SSE2, AVX, AVX2 and AVX-512, and on AArch64 n and s for NEON and SVE.
	VectorISAs string
	// VaListBytes is the size of a va_list.
	VaListBytes int64
	// KeepsLoadsWhole says that a vector's halves are cheaper to take from its register than to load.
	KeepsLoadsWhole bool
	// VectorChainFactor, if it is not 0, says that the code is for a whole family of CPUs, on some of which a chain of
	// dependent operations on integer vectors takes that many times as long as the model has it.
	VectorChainFactor float64
	// SplitsUnaligned says that an access which is not aligned to its size is made of narrower ones.
	SplitsUnaligned bool
	// SoftVariadics says that a variadic function has the convention ir.ConvSoft.
	SoftVariadics bool
	// CarrierOf, if set, returns the type that carries a fixed vector to or from a call: a vector, whose first lanes
	// hold those of t, perhaps widened, or a scalar, of which there is one for each lane. It may return t itself.
	CarrierOf func(t ir.Type) ir.Type
	// NoSinCos says that the C library has no function that gives both a sine and a cosine.
	NoSinCos bool
	// Routines has the library functions that differ here, by their usual names.
	Routines map[string]Routine
}

// Routine is a library function under another name.
type Routine struct {
	Name string
	Conv ir.Conv
	// ReturnsBoth says that it returns the two results that the usual one stores.
	ReturnsBoth bool
}

// Lowerer tells the legalizer what a target can do. It sees lowered IR: pointers are integers.
type Lowerer interface {
	// Holds reports whether one register holds a value of type t. A narrow integer, or a vector of few
	// lanes, may be held in the low part of a register whose other bits are unknown. Where vectors of i1 are
	// not held, masks are integer lanes as wide as those they compare or choose.
	Holds(t ir.Type) bool
	// Selects reports whether Select takes v as it is. The types of v and its operands are held.
	Selects(f *ir.Func, v ir.Value) bool
	// Idiom sees each instruction before legalization, when patterns are still whole and types arbitrary.
	// It returns a better value for v, or None. What it builds is legalized afterwards.
	Idiom(b *ir.Builder, v ir.Value) ir.Value
	// Lower sees an instruction that the target does not select, whose types are held or are vectors that only
	// need splitting. It returns the value, or for a void instruction its replacement, or None for the generic rules.
	// What it builds is legalized at once, so it may use any operation on any type that does not lead back to v.
	Lower(b *ir.Builder, v ir.Value) ir.Value
	// ReturnsInRegisters reports whether results, split into parts, need no memory.
	ReturnsInRegisters(results []ir.Slot) bool
}

// HoldsMasks reports whether vectors of i1 have registers of their own: scalable ones if t is scalable, or else fixed ones.
func HoldsMasks(l Lowerer, t ir.Type) bool { return l.Holds(t.AsBool().WithLanes(2)) }

// Selector turns legal IR into machine instructions.
type Selector interface {
	// ClassOf returns the registers for a type that is held.
	ClassOf(t ir.Type) Class
	// Enter emits the code that defines the needed parameters. It runs last.
	Enter(s *Selection)
	// Select emits the code of the instruction v, which is neither a phi nor a copy.
	Select(s *Selection, v ir.Value)
	// Materialize emits code that puts a constant, or the address of an Alloca, in dst.
	Materialize(s *Selection, dst VReg, v ir.Value)
	// Shares reports whether such a value is worth keeping in a register between its uses.
	Shares(f *ir.Func, v ir.Value) bool
}

// Mover makes the instructions that the register allocator adds or changes. None may change condition flags.
// A Target that is no Mover keeps its virtual registers, and its Finish sees the Copy instructions.
type Mover interface {
	// Move copies a register of class c. Two registers of several units may overlap.
	Move(f *Func, c Class, to, from Reg) *Inst
	// Swap exchanges two registers of class c, or returns nil.
	Swap(f *Func, c Class, a, b Reg) *Inst
	// Spill, Reload and FoldLoad keep the slot in Inst.Ref, where the allocator renumbers it.
	Spill(f *Func, c Class, slot Ref, from Reg) *Inst
	Reload(f *Func, c Class, to Reg, slot Ref) *Inst
	// FoldLoad makes the untied Use number i read size bytes at a SlotRef or ConstantRef instead, and removes
	// the operand. The later operands move down. It reports false, with no change, if it cannot.
	FoldLoad(f *Func, in *Inst, i int, from Ref, size int) bool
	// Retie exchanges the Use number i with the one that the first operand is tied to, and keeps the meaning.
	// It reports false, with no change, if it cannot.
	Retie(in *Inst, i int) bool
	// Untie changes a two-address instruction into one without a tie, where that beats a copy.
	Untie(f *Func, in *Inst) bool
}

// Namer spells references in assembly.
type Namer interface {
	// AppendRef appends the symbol or label of r, quoted if need be, without what r.Via adds to it.
	AppendRef(out []byte, r Ref) []byte
}

// HasLibrary reports whether the code of a function may call the C and the compiler's run-time libraries.
func (i *Info) HasLibrary(f *ir.Func) bool {
	return !i.NoLibrary && (f.Sig == nil || f.Sig.Conv != ir.ConvGo)
}

// ScalesIndex reports whether an address can scale an index register by a factor.
func (i *Info) ScalesIndex(factor int64) bool { return slices.Contains(i.IndexScales, factor) }
