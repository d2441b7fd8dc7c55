package ir

// Op is an operation. Unless a comment says otherwise it means what its namesake in LLVM does.
type Op uint8

// The operations.
const (
	// Values that stand in no block.

	Invalid   Op = iota
	Param        // Aux is its index
	Const        // Aux is the bits of a scalar, or of every lane, of at most 64 bits; of an aggregate, zero
	WideConst    // like Const for wider lanes; see Words
	ConstList    // a vector's lanes, not all equal, or an aggregate's members
	Undef        // undef or poison: any value will do
	Symbol       // the address of the Global with ID Aux
	Extern       // the address of a run-time library's function; see ExternName

	// Integer arithmetic, lane by lane.

	Add
	Sub
	Mul
	UDiv
	SDiv
	URem
	SRem
	Shl
	LShr
	AShr
	And
	Or
	Xor
	SMin
	SMax
	UMin
	UMax
	SAddSat
	UAddSat
	SSubSat
	USubSat
	SShlSat
	UShlSat
	SMulHi // the high half of the product
	UMulHi
	SAvg // (x + y + 1) >> 1 without overflow
	UAvg
	SAbsDiff // max - min
	UAbsDiff
	Abs
	CtPop
	Ctlz
	Cttz
	BSwap
	BitReverse
	FShl
	FShr

	// Comparisons and choices, lane by lane.

	ICmp // Sub is a Pred
	FCmp // Sub is a Pred
	SCmp // -1, 0 or 1
	UCmp
	SAddOverflow // the i1 result alone
	UAddOverflow
	SSubOverflow
	USubOverflow
	SMulOverflow
	UMulOverflow
	IsFPClass // Aux is LLVM's mask of classes
	Select    // condition, then, else; one i1 may choose between vectors
	Freeze

	// Floating-point arithmetic, lane by lane.

	FAdd
	FSub
	FMul
	FDiv
	FRem
	CopySign
	MinNum
	MaxNum
	Minimum
	Maximum
	MinimumNum
	MaximumNum
	FMA
	FMulAdd // fused or not
	FNeg
	FAbs
	Sqrt
	Floor
	Ceil
	FTrunc
	Round
	RoundEven
	Rint // also nearbyint
	Canonicalize
	Math // Sub is a MathFunc; every operand has the result's shape

	// Casts, lane by lane.

	Trunc // NUW or NSW says that the dropped bits extend the rest
	ZExt
	SExt
	TruncSSat  // clamps a signed value to the narrow signed range
	TruncUSat  // unsigned to unsigned
	TruncSUSat // signed to unsigned
	FPTrunc
	FPExt
	FPToUI
	FPToSI
	UIToFP
	SIToFP
	FPToUISat
	FPToSISat
	PtrToInt
	IntToPtr
	AddrSpaceCast // see Spaces

	// Other values that touch no memory.

	Bitcast
	PtrAdd // base + index*Aux; both have the result's shape, and the index a pointer's width
	Copy   // its operand; see Replace
	Phi
	ExtractValue // member Aux of an aggregate
	InsertValue  // aggregate, member Aux
	BlockAddress // of the block of this function whose Label is Aux
	ThreadLocal  // this thread's address of a thread-local Symbol
	TypeID
	ReturnAddress
	FrameAddress

	// Operations across lanes. A lane number in Aux counts in units of vscale where both vectors are scalable.

	ExtractLane // vector, lane
	InsertLane  // vector, value, lane
	Shuffle     // fixed vectors only; see Mask
	Splat
	Concat          // two vectors of one type, low then high
	Subvector       // starts at lane Aux
	InsertSubvector // vector, part at lane Aux
	Reverse
	Splice        // lanes of x then y, from lane int64(Aux) of x, which counts from its end if negative and is never scaled
	Interleave    // lanes of each operand in turn
	Deinterleave  // lanes Sub, Sub+Aux, Sub+2*Aux...
	Compress      // vector, mask, passthrough
	Lookup        // table, indices: fixed integer vectors with one lane type; an index past the table gives any value
	Reduce        // combines the lanes in any order by Op(Sub)
	ReduceOrdered // start, vector: combines in lane order by Op(Sub), FAdd or FMul
	PartialAdd    // sum, vector of a multiple of its lanes: adds each lane to any lane of sum
	LaneMask      // base, n: lane i is set if base+i < n, unsigned and without overflow
	FirstSet      // the first set lane of a mask, or the number of lanes
	CountSet      // the number of set lanes in a mask
	StepVector    // 0, 1, 2...
	VScale

	// Memory accesses. Sub is the logarithm of the alignment, and Aux an Access.

	Load
	Store         // address, value
	MaskedLoad    // address, mask, passthrough
	MaskedStore   // address, value, mask
	ExpandLoad    // address, mask, passthrough
	CompressStore // address, value, mask
	Gather        // scalar base, signed indices of any width, mask, passthrough; see Access.Scale
	Scatter       // base, indices, value, mask
	AtomicRMW     // address, value; see Access.Update
	CmpXchg       // address, expected, new; returns the old value, and is never weak
	MemCopy       // to, from, length; the alignment holds for both
	MemMove
	MemSet // to, byte, length

	// The stack, calls and other effects.

	Alloca    // one slot in the frame, wherever it stands: Aux bytes (times vscale if PerVScale) aligned to 1<<Sub
	DynAlloca // that many fresh bytes, aligned to 1<<Sub
	LifetimeStart
	LifetimeEnd
	StackSave
	StackRestore
	VaStart
	VaCopy // to, from
	VaArg
	Call       // callee, arguments; see Signature. An intrinsic that is no Op stays a call, for its target to lower
	Asm        // inline assembly, whose effects are in Flags as those of a Call are; see Assembly
	LandingPad // first after the phis: the type infos that it catches, or a ConstList or Const array as a filter; Sub is 1 for cleanup
	Fence      // Aux is an Access
	Opaque     // its operand, which no pass may look through: empty inline assembly with a tied operand
	Barrier    // uses its operands and may touch any memory, in no instructions
	// Constrained is the floating-point operation Op(Aux), which follows the dynamic rounding mode and raises
	// exactly its exceptions, so it keeps its place among the calls. See Constrain.
	Constrained
	Prefetch // Sub is the locality, and Aux 1 for a write
	Trap
	DebugTrap
	Nop // stands for a source instruction without effect

	// Lowered IR only.

	Machine  // the target's own operation: it alone gives Sub and Aux a meaning, and declares effects in Flags
	Result   // result Aux of a Tuple
	Pair     // an integer from its low and high halves
	SignMask // the top bits of a vector's integer lanes, as an i32, or an i64 for 64 lanes, whose other bits are 0

	// Terminators. Their targets are their block's Succs.

	Br
	CondBr    // to the first successor if true; see Chance
	Switch    // value, then a constant for each successor but the first, which is the default
	JumpTable // lowered: an index that is in range; see Table
	IndirectBr
	Invoke // a Call whose successors are the normal one and the landing pad
	Ret
	Resume
	Unreachable

	NumOps
)
