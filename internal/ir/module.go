package ir

import (
	"maps"
	"slices"
	"strings"
)

// Module is a translation unit.
type Module struct {
	Types
	Source     Source
	SourceName string // source_filename
	Triple     string
	DataLayout string // as written; Types.Layout is what counts
	Globals    []*Global
	AliasTags  []AliasNode // indexed by AliasTag
	Flags      []Flag
	Requests   []Request      // those that some target may refuse
	Assembly   []AssemblyText // the lines of module asm
	Debug      *Debug         // nil if it has no debug information

	byName map[string]*Global
}

// Lookup returns the global of a name, or nil.
func (m *Module) Lookup(name string) *Global { return m.byName[name] }

// AddGlobal adds a global whose name is new, and gives it its ID.
func (m *Module) AddGlobal(g *Global) *Global {
	if m.byName == nil {
		m.byName = map[string]*Global{}
	}
	g.ID = GlobalID(len(m.Globals))
	m.Globals = append(m.Globals, g)
	m.byName[g.Name] = g
	return g
}

// Extended returns a module with the same globals, to which more can be added while m stays as it is.
func (m *Module) Extended() *Module {
	more := *m
	more.Globals, more.byName = slices.Clone(m.Globals), maps.Clone(m.byName)
	return &more
}

// AliasTag names a node in the tree of type-based alias information. 0 may alias everything.
type AliasTag uint16

// AliasNode is a type for alias analysis. Two accesses may alias only if one's tag is an ancestor of the other's.
type AliasNode struct {
	Name   string
	Parent AliasTag
}

// GlobalID is an index into Module.Globals.
type GlobalID uint32

// GlobalKind says what a Global names.
type GlobalKind uint8

// The kinds of global.
const (
	Variable GlobalKind = iota
	Function
	Alias
	IFunc
)

// HasTarget reports whether a global of this kind stands for another, its Target.
func (k GlobalKind) HasTarget() bool { return k == Alias || k == IFunc }

// Linkage is one of LLVM's linkages.
type Linkage uint8

// The linkages.
const (
	External Linkage = iota
	Private
	Internal
	AvailableExternally
	LinkOnce
	LinkOnceODR
	Weak
	WeakODR
	Common
	Appending
	ExternWeak
)

// IsLocal reports whether no other module can name the symbol.
func (l Linkage) IsLocal() bool { return l == Private || l == Internal }

// Visibility is an ELF symbol's visibility.
type Visibility uint8

// The visibilities.
const (
	Default Visibility = iota
	Hidden
	Protected
)

// TLSModel says how a thread-local variable is found.
type TLSModel uint8

// The models.
const (
	NotThreadLocal TLSModel = iota
	GeneralDynamic
	LocalDynamic
	InitialExec
	LocalExec
)

// Comdat is a group of sections that the linker keeps or drops together.
type Comdat struct {
	Name          string
	NoDeduplicate bool
}

// Global is a variable, function or alias, defined or only declared.
// The arrays llvm.global_ctors, llvm.global_dtors and llvm.used are variables like any other.
type Global struct {
	ID          GlobalID
	Name        string
	Pos         Pos
	Kind        GlobalKind
	Linkage     Linkage
	Visibility  Visibility
	TLS         TLSModel
	DSOLocal    bool
	UnnamedAddr bool
	Constant    bool
	Managed     bool // a variable that CUDA shares between the host and the device
	AddrSpace   int
	Align       uint64 // bytes; 0 if not stated
	Section     string
	Comdat      *Comdat

	Type Type  // of a variable's or alias's contents
	Init *Data // of a defined variable

	Sig  *Signature // of a function, or an alias of one
	Func *Func      // of a defined function
	// TypeCheck, if set, is the bytes just before a function, by which -fsanitize=function checks indirect calls.
	TypeCheck []byte

	Target GlobalID // of an alias, or an ifunc's resolver
	Offset int64    // of an alias from its target
}

// IsDefined reports whether this module emits the global.
func (g *Global) IsDefined() bool {
	return g.Linkage != AvailableExternally && (g.Init != nil || g.Func != nil || g.Kind.HasTarget())
}

// IsIntrinsic reports whether the name is one of those that LLVM keeps for itself.
func (g *Global) IsIntrinsic() bool { return strings.HasPrefix(g.Name, "llvm.") }

// IsDirect reports whether the symbol is sure to be in the same executable or library as this module's code.
func (g *Global) IsDirect() bool {
	return g.Linkage != ExternWeak && g.Kind != IFunc && (g.Linkage.IsLocal() || g.DSOLocal && g.IsDefined() || g.Visibility != Default)
}

// Data is a variable's initial bytes. Whatever no chunk or reference covers is zero, so zeros take no memory.
type Data struct {
	Undef  bool    // the whole initializer is undef or poison
	Chunks []Chunk // in rising order, and disjoint
	Refs   []Ref   // in rising order
}

// Chunk is a run of literal bytes.
type Chunk struct {
	Offset uint64
	Bytes  []byte
}

// Ref is an address in data: Target + Addend, less Base if it is Relative.
type Ref struct {
	Offset   uint64
	Size     uint8 // bytes
	Target   Address
	Addend   int64
	Generic  bool // it is cast to address space 0 from its target's
	Relative bool
	Base     Address
}

// Address is a global, or with a Label the block of a function that has that label.
type Address struct {
	Global GlobalID
	Label  uint32
}
