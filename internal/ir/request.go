package ir

import "slices"

// Request is something that a module says beside its code, such as an attribute. Package request decides which of
// them a target may compile.
type Request struct {
	Kind        RequestKind
	Name, Value string
	// AtCall says that it stands on a call or a declaration, and so does not describe code that the module defines.
	AtCall bool
	Pos    Pos // of its first use
}

// RequestKind says how a Request is spelled.
type RequestKind uint8

// The kinds of request.
const (
	KeywordAttribute    RequestKind = iota // of a function, a call or a variable: nounwind
	StringAttribute                        // of those, or of a parameter: "probe-stack"="inline-asm"
	ParameterAttribute                     // of a parameter, an argument or a result: zeroext
	CallingConvention                      // fastcc
	TargetFeature                          // with its sign: +avx2
	ModuleFlag                             // an entry of !llvm.module.flags
	GlobalMetadata                         // attached to a function or a variable: !type
	InstructionMetadata                    // !tbaa
	NamedMetadata                          // a list that is not empty: !llvm.ident
	Annotation                             // a key in !nvvm.annotations
	SpecialVariable                        // @llvm.used

	NumRequestKinds
)

// Flag is an entry of !llvm.module.flags whose value is a number or a string.
type Flag struct {
	Name     string
	Merge    int64 // how LLVM's linker combines two values
	IsString bool
	Text     string
	Number   int64
}

// Flag returns the module flag of a name, or the zero Flag.
func (m *Module) Flag(name string) (flag Flag, stated bool) {
	i := slices.IndexFunc(m.Flags, func(f Flag) bool { return f.Name == name })
	if i < 0 {
		return Flag{}, false
	}
	return m.Flags[i], true
}

// HasFlag reports whether a module flag is a number other than 0.
func (m *Module) HasFlag(name string) bool {
	flag, _ := m.Flag(name)
	return flag.Number != 0
}

// Protector says which frames of a function get a stack protector. Each level includes those before it.
type Protector uint8

// The levels.
const (
	NoProtector    Protector = iota
	ProtectBuffers           // ssp: frames with a character buffer, or of a size that is not constant
	ProtectStrong            // sspstrong: also those with any array, or with a variable whose address is taken
	ProtectAlways            // sspreq
)

// VectorWidths are a function's wishes for the size of its vector registers, in bits.
type VectorWidths struct {
	// Preferred is the widest that the compiler should use by its own choice; 0 leaves that free.
	Preferred int
	// Required is the widest that the source passes to or from a function. It is stated only beside Preferred.
	Required int
}

// KeepsRequestsOf reports whether the body of callee still gets what its attributes ask for once it is part of h's.
func (h *Header) KeepsRequestsOf(callee *Header) bool {
	const noTables = "no-jump-tables"
	sameInstructions := callee.CPU == h.CPU && callee.Features == h.Features
	sameVectors := callee.Vectors.Preferred == h.Vectors.Preferred && callee.Vectors.Required <= h.Vectors.Required
	sameJumps := callee.Options[noTables] != "true" || h.Options[noTables] == "true"
	// The caller's level is never raised instead: a function may go without a protector because it sets the guard.
	return sameInstructions && sameVectors && sameJumps && callee.Protector <= h.Protector
}

// IsInterposable reports whether another definition than this module's may be the one that runs, and differ from it.
func (m *Module) IsInterposable(g *Global) bool {
	switch g.Linkage {
	case Weak, LinkOnce:
		return true
	case External:
		return !g.IsDirect() && m.HasFlag("SemanticInterposition")
	}
	return false
}

// RealignsStack reports whether a function must align the stack itself, whatever its callers have done.
func (h *Header) RealignsStack() bool {
	_, stated := h.Options["stackrealign"]
	return (stated || h.StackAlign != 0) && h.Sig.Conv != ConvGo && h.Sig.Attrs&Naked == 0
}
