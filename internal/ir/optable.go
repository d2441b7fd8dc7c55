package ir

// Variadic is the arity of an operation with any number of operands.
const Variadic = -1

// Family is a group of operations that passes dispatch on. Every operation is in exactly one.
type Family uint8

// The families.
const (
	Leaves          Family = iota + 1 // parameters and constants, which stand in no block
	IntArithmetic                     // lane by lane, with operands of the result's type
	Choices                           // comparisons, tests, Select and Freeze
	FloatArithmetic                   // lane by lane, Math included
	Casts                             // Bitcast included
	OtherValues                       // phis, addresses and members of aggregates
	CrossLane                         // those that move, combine or count the lanes of vectors
	Accesses                          // of the memory at the first operand
	Effects                           // the stack, calls, fences and traps
	LoweredOnly                       // those that no source can hold
	Terminators
)

// traits is a set of facts about an operation. The methods in traits.go explain and test them.
type traits uint32

const (
	lanewise traits = 1 << iota // lane i of the result depends on lane i of the operands alone
	commutes                    // in its first two operands
	reads
	writes // or has another effect that must stay
	traps  // so it must not run where the source would not
	pinned // is neither merged with an equal instruction nor moved
	ends   // its block

	constant
	operator
	divides
	shifts
	logic
	extremum
	saturates
	overflows
	rounds
	resizes
	convertsFloat
	loadsOrStores
)

type opInfo struct {
	name   string
	arity  int8
	family Family
	traits traits
}

// ops has a row for each operation. The numbers of operations mean nothing: passes ask this table, so that a new
// operation changes no pass by where it is declared.
var ops = [NumOps]opInfo{
	Invalid:   {"invalid", 0, Leaves, 0},
	Param:     {"param", 0, Leaves, 0},
	Const:     {"const", 0, Leaves, constant},
	WideConst: {"const", 0, Leaves, constant},
	ConstList: {"const", Variadic, Leaves, constant},
	Undef:     {"poison", 0, Leaves, constant},
	Symbol:    {"symbol", 0, Leaves, constant},
	Extern:    {"extern", 0, Leaves, constant},

	Add:        {"add", 2, IntArithmetic, lanewise | commutes | operator},
	Sub:        {"sub", 2, IntArithmetic, lanewise | operator},
	Mul:        {"mul", 2, IntArithmetic, lanewise | commutes | operator},
	UDiv:       {"udiv", 2, IntArithmetic, lanewise | traps | operator | divides},
	SDiv:       {"sdiv", 2, IntArithmetic, lanewise | traps | operator | divides},
	URem:       {"urem", 2, IntArithmetic, lanewise | traps | operator | divides},
	SRem:       {"srem", 2, IntArithmetic, lanewise | traps | operator | divides},
	Shl:        {"shl", 2, IntArithmetic, lanewise | operator | shifts},
	LShr:       {"lshr", 2, IntArithmetic, lanewise | operator | shifts},
	AShr:       {"ashr", 2, IntArithmetic, lanewise | operator | shifts},
	And:        {"and", 2, IntArithmetic, lanewise | commutes | operator | logic},
	Or:         {"or", 2, IntArithmetic, lanewise | commutes | operator | logic},
	Xor:        {"xor", 2, IntArithmetic, lanewise | commutes | operator | logic},
	SMin:       {"smin", 2, IntArithmetic, lanewise | commutes | extremum},
	SMax:       {"smax", 2, IntArithmetic, lanewise | commutes | extremum},
	UMin:       {"umin", 2, IntArithmetic, lanewise | commutes | extremum},
	UMax:       {"umax", 2, IntArithmetic, lanewise | commutes | extremum},
	SAddSat:    {"sadd.sat", 2, IntArithmetic, lanewise | commutes | saturates},
	UAddSat:    {"uadd.sat", 2, IntArithmetic, lanewise | commutes | saturates},
	SSubSat:    {"ssub.sat", 2, IntArithmetic, lanewise | saturates},
	USubSat:    {"usub.sat", 2, IntArithmetic, lanewise | saturates},
	SShlSat:    {"sshl.sat", 2, IntArithmetic, lanewise | saturates},
	UShlSat:    {"ushl.sat", 2, IntArithmetic, lanewise | saturates},
	SMulHi:     {"smulhi", 2, IntArithmetic, lanewise | commutes},
	UMulHi:     {"umulhi", 2, IntArithmetic, lanewise | commutes},
	SAvg:       {"savg", 2, IntArithmetic, lanewise | commutes},
	UAvg:       {"uavg", 2, IntArithmetic, lanewise | commutes},
	SAbsDiff:   {"sabsdiff", 2, IntArithmetic, lanewise | commutes},
	UAbsDiff:   {"uabsdiff", 2, IntArithmetic, lanewise | commutes},
	Abs:        {"abs", 1, IntArithmetic, lanewise},
	CtPop:      {"ctpop", 1, IntArithmetic, lanewise},
	Ctlz:       {"ctlz", 1, IntArithmetic, lanewise},
	Cttz:       {"cttz", 1, IntArithmetic, lanewise},
	BSwap:      {"bswap", 1, IntArithmetic, lanewise},
	BitReverse: {"bitreverse", 1, IntArithmetic, lanewise},
	FShl:       {"fshl", 3, IntArithmetic, lanewise},
	FShr:       {"fshr", 3, IntArithmetic, lanewise},

	ICmp:         {"icmp", 2, Choices, lanewise},
	FCmp:         {"fcmp", 2, Choices, lanewise},
	SCmp:         {"scmp", 2, Choices, lanewise},
	UCmp:         {"ucmp", 2, Choices, lanewise},
	SAddOverflow: {"sadd.with.overflow", 2, Choices, lanewise | commutes | overflows},
	UAddOverflow: {"uadd.with.overflow", 2, Choices, lanewise | commutes | overflows},
	SSubOverflow: {"ssub.with.overflow", 2, Choices, lanewise | overflows},
	USubOverflow: {"usub.with.overflow", 2, Choices, lanewise | overflows},
	SMulOverflow: {"smul.with.overflow", 2, Choices, lanewise | commutes | overflows},
	UMulOverflow: {"umul.with.overflow", 2, Choices, lanewise | commutes | overflows},
	IsFPClass:    {"is.fpclass", 1, Choices, lanewise},
	Select:       {"select", 3, Choices, lanewise},
	Freeze:       {"freeze", 1, Choices, lanewise},

	FAdd:         {"fadd", 2, FloatArithmetic, lanewise | commutes | operator},
	FSub:         {"fsub", 2, FloatArithmetic, lanewise | operator},
	FMul:         {"fmul", 2, FloatArithmetic, lanewise | commutes | operator},
	FDiv:         {"fdiv", 2, FloatArithmetic, lanewise | operator},
	FRem:         {"frem", 2, FloatArithmetic, lanewise | operator},
	CopySign:     {"copysign", 2, FloatArithmetic, lanewise},
	MinNum:       {"minnum", 2, FloatArithmetic, lanewise | commutes | extremum},
	MaxNum:       {"maxnum", 2, FloatArithmetic, lanewise | commutes | extremum},
	Minimum:      {"minimum", 2, FloatArithmetic, lanewise | commutes | extremum},
	Maximum:      {"maximum", 2, FloatArithmetic, lanewise | commutes | extremum},
	MinimumNum:   {"minimumnum", 2, FloatArithmetic, lanewise | commutes | extremum},
	MaximumNum:   {"maximumnum", 2, FloatArithmetic, lanewise | commutes | extremum},
	FMA:          {"fma", 3, FloatArithmetic, lanewise | commutes},
	FMulAdd:      {"fmuladd", 3, FloatArithmetic, lanewise | commutes},
	FNeg:         {"fneg", 1, FloatArithmetic, lanewise},
	FAbs:         {"fabs", 1, FloatArithmetic, lanewise},
	Sqrt:         {"sqrt", 1, FloatArithmetic, lanewise},
	Floor:        {"floor", 1, FloatArithmetic, lanewise | rounds},
	Ceil:         {"ceil", 1, FloatArithmetic, lanewise | rounds},
	FTrunc:       {"trunc", 1, FloatArithmetic, lanewise | rounds},
	Round:        {"round", 1, FloatArithmetic, lanewise | rounds},
	RoundEven:    {"roundeven", 1, FloatArithmetic, lanewise | rounds},
	Rint:         {"rint", 1, FloatArithmetic, lanewise | rounds},
	Canonicalize: {"canonicalize", 1, FloatArithmetic, lanewise},
	Math:         {"math", Variadic, FloatArithmetic, lanewise},

	Trunc:         {"trunc", 1, Casts, lanewise | resizes},
	ZExt:          {"zext", 1, Casts, lanewise | resizes},
	SExt:          {"sext", 1, Casts, lanewise | resizes},
	TruncSSat:     {"trunc.ssat", 1, Casts, lanewise | saturates},
	TruncUSat:     {"trunc.usat", 1, Casts, lanewise | saturates},
	TruncSUSat:    {"trunc.susat", 1, Casts, lanewise | saturates},
	FPTrunc:       {"fptrunc", 1, Casts, lanewise | convertsFloat},
	FPExt:         {"fpext", 1, Casts, lanewise | convertsFloat},
	FPToUI:        {"fptoui", 1, Casts, lanewise | convertsFloat},
	FPToSI:        {"fptosi", 1, Casts, lanewise | convertsFloat},
	UIToFP:        {"uitofp", 1, Casts, lanewise | convertsFloat},
	SIToFP:        {"sitofp", 1, Casts, lanewise | convertsFloat},
	FPToUISat:     {"fptoui.sat", 1, Casts, lanewise},
	FPToSISat:     {"fptosi.sat", 1, Casts, lanewise},
	PtrToInt:      {"ptrtoint", 1, Casts, lanewise},
	IntToPtr:      {"inttoptr", 1, Casts, lanewise},
	AddrSpaceCast: {"addrspacecast", 1, Casts, lanewise},
	Bitcast:       {"bitcast", 1, Casts, 0},

	PtrAdd:        {"ptradd", 2, OtherValues, lanewise},
	Copy:          {"copy", 1, OtherValues, 0},
	Phi:           {"phi", Variadic, OtherValues, pinned},
	ExtractValue:  {"extractvalue", 1, OtherValues, 0},
	InsertValue:   {"insertvalue", 2, OtherValues, 0},
	BlockAddress:  {"blockaddress", 0, OtherValues, 0},
	ThreadLocal:   {"threadlocal.address", 1, OtherValues, 0},
	TypeID:        {"eh.typeid.for", 1, OtherValues, 0},
	ReturnAddress: {"returnaddress", 0, OtherValues, 0},
	FrameAddress:  {"frameaddress", 0, OtherValues, 0},

	ExtractLane:     {"extractelement", 2, CrossLane, 0},
	InsertLane:      {"insertelement", 3, CrossLane, 0},
	Shuffle:         {"shufflevector", 2, CrossLane, 0},
	Splat:           {"splat", 1, CrossLane, 0},
	Concat:          {"concat", 2, CrossLane, 0},
	Subvector:       {"vector.extract", 1, CrossLane, 0},
	InsertSubvector: {"vector.insert", 2, CrossLane, 0},
	Reverse:         {"vector.reverse", 1, CrossLane, 0},
	Splice:          {"vector.splice", 2, CrossLane, 0},
	Interleave:      {"vector.interleave", Variadic, CrossLane, 0},
	Deinterleave:    {"vector.deinterleave", 1, CrossLane, 0},
	Compress:        {"experimental.vector.compress", 3, CrossLane, 0},
	Lookup:          {"lookup", 2, CrossLane, 0},
	Reduce:          {"vector.reduce", 1, CrossLane, 0},
	ReduceOrdered:   {"vector.reduce", 2, CrossLane, 0},
	PartialAdd:      {"vector.partial.reduce.add", 2, CrossLane, 0},
	LaneMask:        {"get.active.lane.mask", 2, CrossLane, 0},
	FirstSet:        {"experimental.cttz.elts", 1, CrossLane, 0},
	CountSet:        {"countset", 1, CrossLane, 0},
	StepVector:      {"stepvector", 0, CrossLane, 0},
	VScale:          {"vscale", 0, CrossLane, 0},

	Load:          {"load", 1, Accesses, reads | traps | loadsOrStores},
	Store:         {"store", 2, Accesses, writes | loadsOrStores},
	MaskedLoad:    {"masked.load", 3, Accesses, reads | traps | loadsOrStores},
	MaskedStore:   {"masked.store", 3, Accesses, writes | loadsOrStores},
	ExpandLoad:    {"masked.expandload", 3, Accesses, reads | traps | loadsOrStores},
	CompressStore: {"masked.compressstore", 3, Accesses, writes | loadsOrStores},
	Gather:        {"masked.gather", 4, Accesses, reads | traps | loadsOrStores},
	Scatter:       {"masked.scatter", 4, Accesses, writes | loadsOrStores},
	AtomicRMW:     {"atomicrmw", 2, Accesses, reads | writes},
	CmpXchg:       {"cmpxchg", 3, Accesses, reads | writes},
	MemCopy:       {"memcpy", 3, Accesses, reads | writes},
	MemMove:       {"memmove", 3, Accesses, reads | writes},
	MemSet:        {"memset", 3, Accesses, writes},

	Alloca:        {"alloca", 0, Effects, pinned},
	DynAlloca:     {"alloca", 1, Effects, pinned | writes},
	LifetimeStart: {"lifetime.start", 1, Effects, pinned | writes},
	LifetimeEnd:   {"lifetime.end", 1, Effects, pinned | writes},
	StackSave:     {"stacksave", 0, Effects, pinned | writes},
	StackRestore:  {"stackrestore", 1, Effects, pinned | writes},
	VaStart:       {"va_start", 1, Effects, pinned | reads | writes},
	VaCopy:        {"va_copy", 2, Effects, pinned | reads | writes},
	VaArg:         {"va_arg", 1, Effects, pinned | reads | writes},
	Call:          {"call", Variadic, Effects, pinned | reads | writes | traps},
	Asm:           {"asm", Variadic, Effects, pinned | reads | writes | traps},
	LandingPad:    {"landingpad", Variadic, Effects, pinned | writes},
	Fence:         {"fence", 0, Effects, pinned | reads | writes},
	Opaque:        {"opaque", 1, Effects, pinned},
	Barrier:       {"barrier", Variadic, Effects, pinned | reads | writes},
	Constrained:   {"constrained", Variadic, Effects, pinned | writes},
	Prefetch:      {"prefetch", 1, Effects, pinned | writes},
	Trap:          {"trap", 0, Effects, pinned | reads | writes},
	DebugTrap:     {"debugtrap", 0, Effects, pinned | reads | writes},
	Nop:           {"donothing", 0, Effects, pinned},

	Machine:  {"machine", Variadic, LoweredOnly, 0},
	Result:   {"result", 1, LoweredOnly, pinned},
	Pair:     {"pair", 2, LoweredOnly, 0},
	SignMask: {"signmask", 1, LoweredOnly, 0},

	Br:          {"br", 0, Terminators, ends | pinned},
	CondBr:      {"br", 1, Terminators, ends | pinned},
	Switch:      {"switch", Variadic, Terminators, ends | pinned},
	JumpTable:   {"jumptable", 1, Terminators, ends | pinned},
	IndirectBr:  {"indirectbr", 1, Terminators, ends | pinned},
	Invoke:      {"invoke", Variadic, Terminators, ends | pinned | reads | writes | traps},
	Ret:         {"ret", Variadic, Terminators, ends | pinned},
	Resume:      {"resume", 1, Terminators, ends | pinned},
	Unreachable: {"unreachable", 0, Terminators, ends | pinned},
}
