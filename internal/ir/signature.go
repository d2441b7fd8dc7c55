package ir

// Conv is a calling convention. LLVM's fastcc, coldcc and their like are the C convention in weft.
type Conv uint8

// The conventions.
const (
	ConvC      Conv = iota
	ConvKernel      // a GPU's entry point
	ConvVector      // AArch64's vector calling convention
	ConvSoft        // Arm's base convention: floats and vectors travel as integers
	ConvGo          // the body of a function in Go's assembly: a leaf that takes C's registers, saves none, and ends by falling off
	ConvSVE         // AArch64's convention for scalable vectors, stated for a function that may have none as arguments
)

// Attrs are a parameter's or a result's attributes.
type Attrs uint16

// The attributes that weft acts on.
const (
	ZeroExt Attrs = 1 << iota
	SignExt
	InReg
	ByVal
	ByRef
	StructRet
	Nest
	NoAlias
	NoCapture
	NonNull
	ReadOnly
	ElementType
)

// Slot is a parameter or a result.
type Slot struct {
	Type    Type
	Attrs   Attrs
	Pointee Type   // of ByVal, ByRef, StructRet and ElementType
	Align   uint32 // of what a pointer points to, in bytes; 0 if not stated
	Deref   uint64 // bytes that are known to be readable there
	// StackAlign is the alignment in bytes of the argument itself, if it goes on the stack; 0 if not stated.
	StackAlign uint32

	// In lowered IR a slot is part Part of Parts of a source value of type Whole, at Offset in its memory form.
	Whole       Type
	Part, Parts int
	Offset      uint64
}

// FuncAttrs are a function's or a call's attributes.
type FuncAttrs uint32

// The attributes that weft acts on.
const (
	NoUnwind FuncAttrs = 1 << iota
	NoReturn
	WillReturn
	ReturnsTwice
	NoRead  // of memory that its caller can see
	NoWrite // likewise
	ArgMemOnly
	NoInline
	AlwaysInline
	InlineHint
	OptNone
	OptSize
	Cold
	Convergent
	NoBuiltin
	NoRedZone
	KeepFramePointer
	MustProgress
	StrictFP
	NoBranchCheck // nocf_check: a function needs no landing mark, or an indirect call does not ask for one
	Sanitized     // a tool watches its accesses, so it may read no byte beyond an object
	Naked         // it has no prologue and no epilogue, so it is only inline assembly
	NoMerge       // its calls keep their own addresses, so that a backtrace tells them apart
	// NonLeafFramePointer is KeepFramePointer if the function makes a call. With ReservesFramePointer, one that makes
	// none must still leave that register alone.
	NonLeafFramePointer
	ReservesFramePointer

	FramePointerAttrs = KeepFramePointer | NonLeafFramePointer | ReservesFramePointer
)

// Signature describes a function, or one call. It does not change once it is in use, so it may be shared.
type Signature struct {
	Conv     Conv
	Attrs    FuncAttrs // of a call, these include its callee's
	Variadic bool
	Fixed    int       // how many of Params are not variadic arguments
	Params   []Slot    // of a call, one for each argument
	Results  []Slot    // none or one, but any number in lowered IR
	Assembly *Assembly // of an Asm
}

// Result returns the type of a call: Void, that of the one result, or Tuple.
func (s *Signature) Result() Type {
	switch len(s.Results) {
	case 0:
		return Void
	case 1:
		return s.Results[0].Type
	}
	return Tuple
}

// NewSignature returns the signature of a C function without attributes.
func NewSignature(result Type, params ...Type) *Signature {
	s := &Signature{Fixed: len(params), Params: make([]Slot, len(params))}
	for i, t := range params {
		s.Params[i].Type = t
	}
	if result != Void {
		s.Results = []Slot{{Type: result}}
	}
	return s
}
