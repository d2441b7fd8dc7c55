// Package gpu is what the GPU targets share. Their registers hold scalars, one for each thread, so the legalizer
// splits every vector into lanes, and only loads and stores stay wide.
//
// Adapt runs before lowering: it finds the address space behind generic pointers (space.go) and spells out the
// block transfers for which a CPU has a library. Lower has the legalization rules (lower.go), and
// Linearize finds what all lanes agree on and turns the rest of control flow into masks (flow.go, linearize.go).
package gpu

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/opt"
)

// NewInfo returns what holds for every GPU. A target adds its registers, its model and its limits.
func NewInfo(spec mach.Spec, cpu string) mach.Info {
	return mach.Info{
		Spec: spec, CPU: cpu, PointerBits: 64, AtomicBits: 32, PrefersUnsigned: true,
		SplitsUnaligned: true,
		ThreadsAreLanes: true, BranchesDiverge: true, NoJumpTables: true,
		NoLibrary: true, NoOperatingSystem: true, OneCPUPerModule: true,
		PrefersIndexing: true, // scaling takes one instruction, and each further register costs threads
	}
}

// maxAccess is the bytes of the widest load or store.
const maxAccess = 16

// The address spaces, which both vendors number alike.
const (
	Generic  = 0
	Global   = 1
	Shared   = 3
	Constant = 4
	Private  = 5

	// Unchanging is global memory that nothing writes while the kernel runs. Only an ir.Access names it.
	Unchanging = 255
	// Parameter is where a kernel's parameters are, at addresses whose type is generic. The same goes for it.
	Parameter = 254
)

// The ir.Machine operations of every GPU. The accesses have an ir.Access in Aux.
const (
	WideLoad  uint8 = iota // address, an Undef for each lane; a Tuple of those 2 or 4 lanes, of 32 or 64 bits
	WideStore              // address, lanes...
	// The operations of Linearize, on masks of type i1 that have a bit for each lane.
	Active   // the lanes that run
	Activate // mask: those lanes run from here on. Aux is a Change. Its value is whether there are any
	Merge    // old, new: new in the lanes that run, and old in the others
	FirstOwn
)

// Adapt prepares a function, whose pointers have their types, for the rules of this package.
// byValue is the space that a kernel reads its byval parameters in. If that is Parameter, it must do nothing else with
// their addresses.
func Adapt(f *ir.Func, byValue int) {
	f.Sweep()
	inferSpaces(f, byValue)
	for b := range ir.Block(len(f.Blocks)) {
		// Going backward, each split moves only the instructions since the last one.
		for i := len(f.Blocks[b].Insts) - 1; i >= 0; i-- {
			switch v := f.Blocks[b].Insts[i]; f.Op(v) {
			case ir.MemCopy, ir.MemMove, ir.MemSet:
				opt.ExpandTransfer(f, b, i, maxAccess)
			case ir.MaskedLoad, ir.MaskedStore, ir.ExpandLoad, ir.CompressStore, ir.Gather, ir.Scatter:
				generalize(f, b, i)
			}
		}
	}
}

// MoveAllocas makes every Alloca an address in one space, and casts it for the users of another.
func MoveAllocas(f *ir.Func, space int) {
	var source []ir.Value
	for b := range ir.Block(len(f.Blocks)) {
		source = f.Take(b, source)
		for _, v := range source {
			if in := *f.At(v); in.Op == ir.Alloca && in.Type.AddrSpace() != space {
				in.Type = f.Module.Ptr(space)
				slot := f.New(in)
				f.Append(b, slot)
				f.Redefine(v, ir.AddrSpaceCast, slot)
				f.At(v).Aux = uint64(space)<<32 | uint64(f.Type(v).AddrSpace())
			}
			f.Append(b, v)
		}
	}
}

// generalize gives a masked access a generic address, since its idle lanes go to the stack.
func generalize(f *ir.Func, b ir.Block, i int) {
	v := f.Blocks[b].Insts[i]
	if address := f.Arg(v, 0); f.Type(address).AddrSpace() != Generic {
		cast := newCast(f, address, Generic, f.At(v).Pos)
		f.Insert(b, i, cast)
		f.SetArg(v, 0, cast)
		access := f.At(v).Access()
		access.Space = Generic
		f.At(v).Aux = access.Pack()
	}
}

// newCast returns an AddrSpaceCast that is in no block yet.
func newCast(f *ir.Func, x ir.Value, space int, pos ir.Pos) ir.Value {
	return f.New(ir.Inst{Op: ir.AddrSpaceCast, Type: f.Module.Ptr(space), Aux: uint64(f.Type(x).AddrSpace())<<32 | uint64(space), Pos: pos}, x)
}

// IsSpace reports whether both vendors have an address space.
func IsSpace(space int) bool {
	isImplied := space == Unchanging || space == Parameter
	return space == Generic || space == Global || space >= Shared && space <= Private || isImplied
}

// Holds reports whether t is a scalar that a register takes. A narrow one lies in the low bits.
func Holds(t ir.Type) bool {
	return !t.IsVector() && (t == ir.I1 || t.Bits() >= 8 && t.Bits() <= 64 && ir.IsPow2(t.Bits()))
}

// Is reports whether v is a Machine operation.
func Is(f *ir.Func, v ir.Value, op uint8) bool { return f.Op(v) == ir.Machine && f.At(v).Sub == op }
