// Package debuginfo describes the program that IR was compiled from: its files, scopes, types and variables.
//
// It is LLVM's debug metadata as a graph of typed nodes, which ir/text reads and nothing changes afterwards.
// No instruction points into it. Package ir finds an instruction's Location by its Pos, so no pass has anything to
// keep up, and debug information cannot change the code.
package debuginfo

import (
	"debug/dwarf"
	"math/big"
	"path"
)

// File is a source file.
type File struct {
	Name, Directory string
	MD5             string // of its text in hexadecimal, if that is stated
	Text            string // if the compiler embedded it
	Number          int    // among the files of its module, from 1
}

// Path returns where the file was when it was compiled.
func (f *File) Path() string {
	if path.IsAbs(f.Name) {
		return f.Name
	}
	return path.Join(f.Directory, f.Name)
}

// Location is a place in the source. Line 0 stands for code that belongs to no one line of its scope.
type Location struct {
	Line, Column uint32
	Scope        *Node // never nil
	// InlinedAt is the call that the code has taken the place of. Each inlined call has a Location of its own.
	InlinedAt *Location
}

// File returns the file of a location, or nil.
func (l *Location) File() *File { return l.Scope.File }

// Node is anything that may become an entry of DWARF. Which fields it uses depends on its Tag.
type Node struct {
	Tag               dwarf.Tag
	Name, LinkageName string
	Flags             Flags
	File              *File
	Line              uint32
	Scope             *Node // what it is declared in; nil for the top level

	// Type is what it has, points to, or is made of.
	Type *Node
	// Size, Align and Offset are in bits.
	Size, Align, Offset uint64
	// Encoding is a base type's DW_ATE number, and Language a unit's DW_LANG number.
	Encoding, Language uint16
	// Elements are members, enumerators, dimensions, or a function type's result and parameters, where nil is
	// void or an ellipsis. For a function they are the variables that are listed even if no code is left of them,
	// and for a unit what is listed even if nothing refers to it.
	Elements       []*Node
	TemplateParams []*Node
	// Related is the declaration of a definition, what an import names, the class of a pointer to a member, the
	// member that chooses among variants, or the variable that holds the length of a dimension.
	Related *Node
	// VTableHolder is the class with the pointer to the virtual table, of a class or a virtual function.
	VTableHolder *Node
	// Value is that of a constant, the discriminant of a variant, or the length of a dimension.
	Value      *Constant
	LowerBound *Constant
	// Number is a parameter's place from 1, or a virtual function's index in its table.
	Number uint32
	// BodyLine is where a function's body starts.
	BodyLine uint32
	// Expression leads to the value of a TagGlobalValue.
	Expression Expression
}

// Tags for nodes that have no entry of their own.
const (
	// TagFileChange is the part of its Scope that lies in another File.
	TagFileChange dwarf.Tag = 1<<16 + iota
	// TagGlobalValue says how the value of the global variable Related is found.
	TagGlobalValue
)

// Flags qualify a Node.
type Flags uint32

// The flags. Private and Protected together mean public, as in LLVM.
const (
	Private Flags = 1 << iota
	Protected
	Declaration
	Definition
	Local // to its unit
	Virtual
	PureVirtual
	Artificial
	Explicit
	Prototyped
	ObjectPointer
	Vector
	StaticMember
	LValueReference
	RValueReference
	ExportsSymbols
	BitField
	NoReturn
	PassByValue
	PassByReference
	EnumClass
	Unsigned
	Deleted
	Main
	Defaulted
	LinesOnly // a unit without types and variables
	Silent    // a unit whose locations serve only the compiler's messages

	Public = Private | Protected
)

// Has reports whether all of the flags are set.
func (n *Node) Has(flags Flags) bool { return n.Flags&flags == flags }

// Constant is a number. With a Width it is that many bits, whose meaning depends on a type.
type Constant struct {
	Number *big.Int
	Width  int
}

// LanguageRust is DW_LANG_Rust.
const LanguageRust = 0x1c

// Block returns the function or the block that a scope is, or is a part of. It returns nil for nil.
func (n *Node) Block() *Node {
	for n != nil && n.Tag == TagFileChange {
		n = n.Scope
	}
	return n
}

// IsBlock reports whether n is a part of a function.
func (n *Node) IsBlock() bool { return n.Tag == dwarf.TagLexDwarfBlock || n.Tag == TagFileChange }

// Function returns the function that a scope lies in, or nil.
func (n *Node) Function() *Node {
	for n != nil && n.IsBlock() {
		n = n.Scope
	}
	if n == nil || n.Tag != dwarf.TagSubprogram {
		return nil
	}
	return n
}

// Underlying returns a type without its qualifiers and other names. It is nil for void.
func (n *Node) Underlying() *Node {
	const mostNames = 256 // so that a type which names itself ends the walk
	for range mostNames {
		if n == nil {
			break
		}
		switch n.Tag {
		case dwarf.TagTypedef, dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType, dwarf.TagAtomicType:
			n = n.Type
		default:
			return n
		}
	}
	return nil
}
