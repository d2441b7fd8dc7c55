package cost

// Op is an operation, named as in LLVM.
type Op uint8

// The operations of Arithmetic. Those that may be reordered also serve Reduce.
const (
	Add Op = iota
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
	FAdd
	FSub
	FMul
	FDiv
	FRem
	FNeg
)

// The operations that only Reduce takes. Intrinsic prices them on two operands.
const (
	SMin Op = 32 + iota
	SMax
	UMin
	UMax
	FMin
	FMax
)

// The operations of Cast.
const (
	Trunc Op = 64 + iota
	ZExt
	SExt
	FPTrunc
	FPExt
	FPToUI
	FPToSI
	UIToFP
	SIToFP
	PtrToInt
	IntToPtr
	Bitcast
	AddrSpaceCast
)

var opNames = [256]string{
	Add: "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor", "fadd", "fsub", "fmul", "fdiv", "frem", "fneg",
	SMin: "smin", "smax", "umin", "umax", "fmin", "fmax",
	Trunc: "trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "ptrtoint", "inttoptr", "bitcast", "addrspacecast",
}

// String returns LLVM's name of the operation.
func (op Op) String() string { return opNames[op] }
