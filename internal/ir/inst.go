package ir

// Value names an instruction, constant or parameter of one function.
type Value uint32

// None is no value.
const None Value = 0

// Inst is the definition of a Value. It holds no pointer, so the collector never scans a function's body.
type Inst struct {
	Op    Op
	Sub   uint8 // see the operation
	nargs uint8 // in args, or pooled
	Flags Flags
	Type  Type
	Block Block    // NoBlock until it is placed
	args  [3]Value // if pooled: the start, length and capacity in Func.pool
	Pos   Pos
	Aux   uint64 // see the operation
}

const pooled = 0xff

// Flags qualify an instruction.
type Flags uint32

// The flags. Those of LLVM keep their meaning.
const (
	NUW Flags = 1 << iota
	NSW
	Exact
	Disjoint
	NonNeg
	InBounds
	InSlice    // a Load from, or a PtrAdd to an element of Aux bytes of, readable memory whose index comparisons have checked
	EdgePoison // ctlz or cttz of zero, or abs of the least integer, is poison

	Reassoc
	NoNaNs
	NoInfs
	NoSignedZeros
	AllowRecip
	Contract
	ApproxFunc

	Volatile // set on atomic accesses too, which no pass may treat more freely
	NonTemporal
	DeviceMemory // a GPU's atomic update of memory that it does not reach over a bus such as PCIe
	PerVScale
	PerLane // in a GPU's lowered IR: its register has a value for each thread

	KnownEffects // a call that returns, and does no more than ReadsMemory and WritesMemory say
	ReadsMemory
	WritesMemory
	Tail     // a call that uses nothing in its caller's frame
	MustTail // a call that must reuse its caller's frame

	NoLibrary  // a MemCopy or MemSet that must not become a call
	HoldsArray // an Alloca with an array in it, of a kind that its function's Protector covers
	HoldsGuard // the Alloca for a stack protector's copy of the guard

	Signaling // of a constrained operation: an FCmp raises invalid for a quiet NaN too, and a Rint raises inexact

	FewTrips // a Phi at the head of a loop that runs only the few iterations which a wider one has left

	// FastMath is LLVM's `fast`.
	FastMath = Reassoc | NoNaNs | NoInfs | NoSignedZeros | AllowRecip | Contract | ApproxFunc
	// Assumptions are the flags that make a result poison when they do not hold.
	Assumptions = NUW | NSW | Exact | Disjoint | NonNeg | InBounds | InSlice | EdgePoison | NoNaNs | NoInfs
)

// Has reports whether all of the flags are set.
func (in *Inst) Has(flags Flags) bool { return in.Flags&flags == flags }

// Pred returns the predicate of an ICmp or FCmp.
func (in *Inst) Pred() Pred { return Pred(in.Sub) }

// Align returns the alignment in bytes of a memory access or a stack slot.
func (in *Inst) Align() int { return 1 << in.Sub }

// Spaces returns the address spaces that an AddrSpaceCast converts between.
func (in *Inst) Spaces() (from, to int) { return int(in.Aux >> 32), int(uint32(in.Aux)) }

// Chance is the probability that a CondBr's condition holds, in units of 1/Certain. 0 means unknown.
type Chance uint32

// Certain is the chance of a branch that is always taken.
const Certain Chance = 1 << 16

// Not returns the chance of the opposite outcome.
func (c Chance) Not() Chance {
	if c == 0 {
		return 0
	}
	return max(1, Certain-c)
}

// Chance returns the probability that a CondBr goes to its first successor, or that a Select takes its first value.
func (in *Inst) Chance() Chance { return Chance(in.Aux) }

// Ordering is an atomic access's memory order.
type Ordering uint8

// The orderings, from weakest to strongest.
const (
	NotAtomic Ordering = iota
	Unordered
	Monotonic
	Acquire
	Release
	AcqRel
	SeqCst
)

// Acquires reports whether later accesses must stay after an access of this order.
func (o Ordering) Acquires() bool { return o == Acquire || o == AcqRel || o == SeqCst }

// Releases reports whether earlier accesses must stay before an access of this order.
func (o Ordering) Releases() bool { return o == Release || o == AcqRel || o == SeqCst }

// Synchronizes reports whether an access of this order constrains those of other addresses.
func (o Ordering) Synchronizes() bool { return o.Acquires() || o.Releases() }

// Join returns the weakest order that promises all that o and other do.
func (o Ordering) Join(other Ordering) Ordering {
	if o == Acquire && other == Release || o == Release && other == Acquire {
		return AcqRel
	}
	return max(o, other)
}

// Scope is the set of threads that an atomic access synchronizes with.
type Scope uint8

// The scopes, from widest to narrowest.
const (
	System Scope = iota
	Device
	Workgroup
	Wave
	SingleThread
)

// IsWithinWave reports whether all the threads of s run in lockstep.
func (s Scope) IsWithinWave() bool { return s == Wave || s == SingleThread }

// Update is the operation of an AtomicRMW.
type Update uint8

// The updates.
const (
	UpdateXchg Update = iota
	UpdateAdd
	UpdateSub
	UpdateAnd
	UpdateNand
	UpdateOr
	UpdateXor
	UpdateSMax
	UpdateSMin
	UpdateUMax
	UpdateUMin
	UpdateFAdd
	UpdateFSub
	UpdateFMax
	UpdateFMin
	UpdateIncWrap
	UpdateDecWrap

	NumUpdates
)

// IsFloat reports whether u does floating-point arithmetic.
func (u Update) IsFloat() bool {
	return u == UpdateFAdd || u == UpdateFSub || u == UpdateFMax || u == UpdateFMin
}

// Wraps reports whether u counts up or down and starts over at a limit.
func (u Update) Wraps() bool { return u == UpdateIncWrap || u == UpdateDecWrap }

// Access is what a memory operation keeps in Aux.
type Access struct {
	Tag      AliasTag
	Scale    uint8 // bytes per index of a Gather or Scatter
	Space    uint8 // the address space of the first operand, which outlives pointer types
	From     uint8 // that of the source of a MemCopy or MemMove
	Update   Update
	Ordering Ordering
	Scope    Scope
}

// Pack returns a in the form of Inst.Aux.
func (a Access) Pack() uint64 {
	return uint64(a.Tag) | uint64(a.Scale)<<16 | uint64(a.Space)<<24 | uint64(a.From)<<32 |
		uint64(a.Update)<<40 | uint64(a.Ordering)<<48 | uint64(a.Scope)<<56
}

// Access unpacks the Aux of a memory operation.
func (in *Inst) Access() Access {
	x := in.Aux
	return Access{AliasTag(x), uint8(x >> 16), uint8(x >> 24), uint8(x >> 32), Update(x >> 40), Ordering(x >> 48), Scope(x >> 56)}
}
