package ir

// Variadic is the arity of an operation with any number of operands.
const Variadic = -1

type traits uint16

const (
	floats   traits = 1 << iota // stands in no block
	lanewise                    // lane i of the result depends on lane i of the operands alone
	commutes                    // in its first two operands
	casts
	accesses
	reads
	writes // or has another effect that must stay
	traps  // so it must not run where the source would not
	pinned // is neither merged with its twin nor moved
	ends
)

type opInfo struct {
	name   string
	arity  int8
	traits traits
}

// String returns the name of the LLVM instruction or intrinsic, where there is one.
func (op Op) String() string { return ops[op].name }

// Arity returns the number of operands, or Variadic.
func (op Op) Arity() int { return int(ops[op].arity) }

// Floats reports whether values of this operation stand in no block.
func (op Op) Floats() bool { return ops[op].traits&floats != 0 }

// IsConst reports whether op makes a constant: a number, an undefined value or a symbol's address.
func (op Op) IsConst() bool { return op >= Const && op <= Extern }

// IsLanewise reports whether each lane of the result depends on that lane of the operands alone.
func (op Op) IsLanewise() bool { return ops[op].traits&lanewise != 0 }

// Commutes reports whether the first two operands may trade places.
func (op Op) Commutes() bool { return ops[op].traits&commutes != 0 }

// IsCast reports whether op converts its one operand to another type.
func (op Op) IsCast() bool { return ops[op].traits&casts != 0 }

// IsAccess reports whether op accesses memory at its first operand.
func (op Op) IsAccess() bool { return ops[op].traits&accesses != 0 }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return ops[op].traits&ends != 0 }

// traits adds what the instruction's flags say to what its operation does.
func (in *Inst) traits() traits {
	t := ops[in.Op].traits
	if in.Flags&(Volatile|ReadsMemory|WritesMemory|KnownEffects) == 0 {
		return t
	}
	if in.Flags&KnownEffects != 0 {
		t &^= reads | writes
	}
	if in.Flags&(Volatile|ReadsMemory) != 0 {
		t |= reads | traps
	}
	if in.Flags&(Volatile|WritesMemory) != 0 {
		t |= writes
	}
	return t
}

// Reads reports whether the instruction may read memory.
func (in *Inst) Reads() bool { return in.traits()&reads != 0 }

// Writes reports whether the instruction may write memory, or has an effect that orders it like a write.
func (in *Inst) Writes() bool { return in.traits()&writes != 0 }

// HasEffect reports whether the instruction must stay even if its value is unused.
func (in *Inst) HasEffect() bool { return in.traits()&(writes|ends) != 0 }

// IsPure reports whether the value depends on the operands alone, so that it may merge with a twin that
// dominates it. It may still trap.
func (in *Inst) IsPure() bool { return in.traits()&(reads|writes|pinned) == 0 }

// IsSpeculable reports whether the instruction may run anywhere that its operands are defined.
func (in *Inst) IsSpeculable() bool { return in.traits()&(reads|writes|pinned|traps) == 0 }

var ops = [NumOps]opInfo{
	Invalid:         {"invalid", 0, floats},
	Param:           {"param", 0, floats},
	Const:           {"const", 0, floats},
	WideConst:       {"const", 0, floats},
	ConstList:       {"const", Variadic, floats},
	Undef:           {"poison", 0, floats},
	Symbol:          {"symbol", 0, floats},
	Extern:          {"extern", 0, floats},
	Add:             {"add", 2, lanewise | commutes},
	Sub:             {"sub", 2, lanewise},
	Mul:             {"mul", 2, lanewise | commutes},
	UDiv:            {"udiv", 2, lanewise | traps},
	SDiv:            {"sdiv", 2, lanewise | traps},
	URem:            {"urem", 2, lanewise | traps},
	SRem:            {"srem", 2, lanewise | traps},
	Shl:             {"shl", 2, lanewise},
	LShr:            {"lshr", 2, lanewise},
	AShr:            {"ashr", 2, lanewise},
	And:             {"and", 2, lanewise | commutes},
	Or:              {"or", 2, lanewise | commutes},
	Xor:             {"xor", 2, lanewise | commutes},
	SMin:            {"smin", 2, lanewise | commutes},
	SMax:            {"smax", 2, lanewise | commutes},
	UMin:            {"umin", 2, lanewise | commutes},
	UMax:            {"umax", 2, lanewise | commutes},
	SAddSat:         {"sadd.sat", 2, lanewise | commutes},
	UAddSat:         {"uadd.sat", 2, lanewise | commutes},
	SSubSat:         {"ssub.sat", 2, lanewise},
	USubSat:         {"usub.sat", 2, lanewise},
	SShlSat:         {"sshl.sat", 2, lanewise},
	UShlSat:         {"ushl.sat", 2, lanewise},
	SMulHi:          {"smulhi", 2, lanewise | commutes},
	UMulHi:          {"umulhi", 2, lanewise | commutes},
	SAvg:            {"savg", 2, lanewise | commutes},
	UAvg:            {"uavg", 2, lanewise | commutes},
	SAbsDiff:        {"sabsdiff", 2, lanewise | commutes},
	UAbsDiff:        {"uabsdiff", 2, lanewise | commutes},
	Abs:             {"abs", 1, lanewise},
	CtPop:           {"ctpop", 1, lanewise},
	Ctlz:            {"ctlz", 1, lanewise},
	Cttz:            {"cttz", 1, lanewise},
	BSwap:           {"bswap", 1, lanewise},
	BitReverse:      {"bitreverse", 1, lanewise},
	FShl:            {"fshl", 3, lanewise},
	FShr:            {"fshr", 3, lanewise},
	ICmp:            {"icmp", 2, lanewise},
	FCmp:            {"fcmp", 2, lanewise},
	SCmp:            {"scmp", 2, lanewise},
	UCmp:            {"ucmp", 2, lanewise},
	SAddOverflow:    {"sadd.with.overflow", 2, lanewise | commutes},
	UAddOverflow:    {"uadd.with.overflow", 2, lanewise | commutes},
	SSubOverflow:    {"ssub.with.overflow", 2, lanewise},
	USubOverflow:    {"usub.with.overflow", 2, lanewise},
	SMulOverflow:    {"smul.with.overflow", 2, lanewise | commutes},
	UMulOverflow:    {"umul.with.overflow", 2, lanewise | commutes},
	IsFPClass:       {"is.fpclass", 1, lanewise},
	Select:          {"select", 3, lanewise},
	Freeze:          {"freeze", 1, lanewise},
	FAdd:            {"fadd", 2, lanewise | commutes},
	FSub:            {"fsub", 2, lanewise},
	FMul:            {"fmul", 2, lanewise | commutes},
	FDiv:            {"fdiv", 2, lanewise},
	FRem:            {"frem", 2, lanewise},
	CopySign:        {"copysign", 2, lanewise},
	MinNum:          {"minnum", 2, lanewise | commutes},
	MaxNum:          {"maxnum", 2, lanewise | commutes},
	Minimum:         {"minimum", 2, lanewise | commutes},
	Maximum:         {"maximum", 2, lanewise | commutes},
	MinimumNum:      {"minimumnum", 2, lanewise | commutes},
	MaximumNum:      {"maximumnum", 2, lanewise | commutes},
	FMA:             {"fma", 3, lanewise | commutes},
	FMulAdd:         {"fmuladd", 3, lanewise | commutes},
	FNeg:            {"fneg", 1, lanewise},
	FAbs:            {"fabs", 1, lanewise},
	Sqrt:            {"sqrt", 1, lanewise},
	Floor:           {"floor", 1, lanewise},
	Ceil:            {"ceil", 1, lanewise},
	FTrunc:          {"trunc", 1, lanewise},
	Round:           {"round", 1, lanewise},
	RoundEven:       {"roundeven", 1, lanewise},
	Rint:            {"rint", 1, lanewise},
	Canonicalize:    {"canonicalize", 1, lanewise},
	Math:            {"math", Variadic, lanewise},
	Trunc:           {"trunc", 1, lanewise | casts},
	ZExt:            {"zext", 1, lanewise | casts},
	SExt:            {"sext", 1, lanewise | casts},
	TruncSSat:       {"trunc.ssat", 1, lanewise | casts},
	TruncUSat:       {"trunc.usat", 1, lanewise | casts},
	TruncSUSat:      {"trunc.susat", 1, lanewise | casts},
	FPTrunc:         {"fptrunc", 1, lanewise | casts},
	FPExt:           {"fpext", 1, lanewise | casts},
	FPToUI:          {"fptoui", 1, lanewise | casts},
	FPToSI:          {"fptosi", 1, lanewise | casts},
	UIToFP:          {"uitofp", 1, lanewise | casts},
	SIToFP:          {"sitofp", 1, lanewise | casts},
	FPToUISat:       {"fptoui.sat", 1, lanewise | casts},
	FPToSISat:       {"fptosi.sat", 1, lanewise | casts},
	PtrToInt:        {"ptrtoint", 1, lanewise | casts},
	IntToPtr:        {"inttoptr", 1, lanewise | casts},
	AddrSpaceCast:   {"addrspacecast", 1, lanewise | casts},
	Bitcast:         {"bitcast", 1, casts},
	PtrAdd:          {"ptradd", 2, lanewise},
	Copy:            {"copy", 1, 0},
	Phi:             {"phi", Variadic, pinned},
	ExtractValue:    {"extractvalue", 1, 0},
	InsertValue:     {"insertvalue", 2, 0},
	BlockAddress:    {"blockaddress", 0, 0},
	ThreadLocal:     {"threadlocal.address", 1, 0},
	TypeID:          {"eh.typeid.for", 1, 0},
	ReturnAddress:   {"returnaddress", 0, 0},
	FrameAddress:    {"frameaddress", 0, 0},
	ExtractLane:     {"extractelement", 2, 0},
	InsertLane:      {"insertelement", 3, 0},
	Shuffle:         {"shufflevector", 2, 0},
	Splat:           {"splat", 1, 0},
	Concat:          {"concat", 2, 0},
	Subvector:       {"vector.extract", 1, 0},
	InsertSubvector: {"vector.insert", 2, 0},
	Reverse:         {"vector.reverse", 1, 0},
	Splice:          {"vector.splice", 2, 0},
	Interleave:      {"vector.interleave", Variadic, 0},
	Deinterleave:    {"vector.deinterleave", 1, 0},
	Compress:        {"experimental.vector.compress", 3, 0},
	Reduce:          {"vector.reduce", 1, 0},
	ReduceOrdered:   {"vector.reduce", 2, 0},
	PartialAdd:      {"vector.partial.reduce.add", 2, 0},
	LaneMask:        {"get.active.lane.mask", 2, 0},
	FirstSet:        {"experimental.cttz.elts", 1, 0},
	CountSet:        {"countset", 1, 0},
	StepVector:      {"stepvector", 0, 0},
	VScale:          {"vscale", 0, 0},
	Load:            {"load", 1, accesses | reads | traps},
	Store:           {"store", 2, accesses | writes},
	MaskedLoad:      {"masked.load", 3, accesses | reads | traps},
	MaskedStore:     {"masked.store", 3, accesses | writes},
	ExpandLoad:      {"masked.expandload", 3, accesses | reads | traps},
	CompressStore:   {"masked.compressstore", 3, accesses | writes},
	Gather:          {"masked.gather", 4, accesses | reads | traps},
	Scatter:         {"masked.scatter", 4, accesses | writes},
	AtomicRMW:       {"atomicrmw", 2, accesses | reads | writes},
	CmpXchg:         {"cmpxchg", 3, accesses | reads | writes},
	MemCopy:         {"memcpy", 3, accesses | reads | writes},
	MemMove:         {"memmove", 3, accesses | reads | writes},
	MemSet:          {"memset", 3, accesses | writes},
	Alloca:          {"alloca", 0, pinned},
	DynAlloca:       {"alloca", 1, pinned | writes},
	LifetimeStart:   {"lifetime.start", 1, pinned | writes},
	LifetimeEnd:     {"lifetime.end", 1, pinned | writes},
	StackSave:       {"stacksave", 0, pinned | writes},
	StackRestore:    {"stackrestore", 1, pinned | writes},
	VaStart:         {"va_start", 1, pinned | reads | writes},
	VaCopy:          {"va_copy", 2, pinned | reads | writes},
	VaArg:           {"va_arg", 1, pinned | reads | writes},
	Call:            {"call", Variadic, pinned | reads | writes | traps},
	LandingPad:      {"landingpad", Variadic, pinned | writes},
	Fence:           {"fence", 0, pinned | reads | writes},
	Opaque:          {"opaque", 1, pinned},
	Barrier:         {"barrier", Variadic, pinned | reads | writes},
	Prefetch:        {"prefetch", 1, pinned | writes},
	Trap:            {"trap", 0, pinned | reads | writes},
	DebugTrap:       {"debugtrap", 0, pinned | reads | writes},
	Nop:             {"donothing", 0, pinned},
	Machine:         {"machine", Variadic, 0},
	Result:          {"result", 1, pinned},
	Pair:            {"pair", 2, 0},
	SignMask:        {"signmask", 1, 0},
	Br:              {"br", 0, ends | pinned},
	CondBr:          {"br", 1, ends | pinned},
	Switch:          {"switch", Variadic, ends | pinned},
	JumpTable:       {"jumptable", 1, ends | pinned},
	IndirectBr:      {"indirectbr", 1, ends | pinned},
	Invoke:          {"invoke", Variadic, ends | pinned | reads | writes | traps},
	Ret:             {"ret", Variadic, ends | pinned},
	Resume:          {"resume", 1, ends | pinned},
	Unreachable:     {"unreachable", 0, ends | pinned},
}
