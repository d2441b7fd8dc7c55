package mach

import (
	"debug/elf"

	"github.com/weft/weft/internal/ir"
)

// Assembled is a function's inline assembly, and what package asm has made of it beside the function's instructions.
type Assembled struct {
	Statements []Statement // by the Imm of an instruction that Assembles
	Symbols    []Symbol    // by the Index of a NamedRef
	Fragments  []Fragment
	Bytes      [][]byte // by the Imm of a Bytes
	Align      uint64   // that the function's code must have
}

// Statement is inline assembly that is selected. One instruction holds all of its registers, and stands for it until
// the frame is laid out.
type Statement struct {
	Source    *ir.Assembly // lowered
	Arguments []Argument   // one for each operand
}

// Argument is the value of an operand of inline assembly.
type Argument struct {
	// First is the index of its register among the operands of the statement's instruction, or of its address's first.
	First int
	// Address is an instruction in no block whose address is that of an operand in memory. Target.Finish resolves its
	// SlotRef, and may append operands to it.
	Address *Inst
	// An immediate is Number, plus the address of Ref if it has one.
	Number int64
	Ref    Ref
}

// Symbol is a name that assembly mentions, or a label without one.
type Symbol struct {
	Name string
	Pos  ir.Pos
	// A label is a block that is in no order. It lies in the function's code, or else in Fragments[Fragment-1].
	Label    ir.Block // or NoBlock
	Fragment int
	// Equals, if set, is the symbol that this one stands for, at an Offset from it.
	Equals Ref
	Offset int64
	// ByName says that a relocation needs the symbol itself, and not only its address.
	ByName bool

	Global, Weak bool
	Visibility   ir.Visibility
	Type         elf.SymType
	Size         uint64
	End          Ref      // if set, the label that its size reaches to
	Versions     []string // its names in versions of a shared library, such as f@V1
}

// IsDefined reports whether the assembly gives the symbol its address.
func (s *Symbol) IsDefined() bool { return s.Label != ir.NoBlock || s.Equals.Kind != NoRef }

// IsExported reports whether other objects can see the symbol, and so perhaps replace it.
func (s *Symbol) IsExported() bool { return s.Global || s.Weak }

// Fragment is code or data that assembly puts in a section. Its instructions are those of a block in no order.
type Fragment struct {
	Section
	Block ir.Block
	Align uint64
	Pos   ir.Pos
}

// Section is what assembly says of one. Its name implies the rest.
type Section struct {
	Name  string
	Type  elf.SectionType // or 0
	Flags elf.SectionFlag
	// Group names its COMDAT group. SharesGroup says that this is the function's own.
	Group       string
	SharesGroup bool
}

// Demand is a register that an instruction cannot do without.
type Demand struct {
	Reg Reg
	Pos ir.Pos
}

// Demand notes that the code of Root needs a register that some functions reserve.
func (s *Selection) Demand(r Reg) { s.Out.Demands = append(s.Out.Demands, Demand{r, s.pos}) }

// CheckDemands refuses a selected function that reserves a register which one of its instructions needs.
func (f *Func) CheckDemands() {
	for _, d := range f.Demands {
		if f.Frame.Reserved.Has(d.Reg) {
			ir.Refuse(d.Pos, "this needs the register %s, which the function reserves for its frame",
				f.registerName(d.Reg))
		}
	}
}

// IntrinsicLowerer is a Target with intrinsics of its own. Package intrinsic has what such targets share.
type IntrinsicLowerer interface {
	// LowerIntrinsic sees a call of an intrinsic before legalization. It returns the value, or for a void call anything
	// but None, which says that it does not know the name. What it builds is legalized afterwards.
	LowerIntrinsic(b *ir.Builder, call ir.Value) ir.Value
}

// WideAtomics is a Target that can access an i128 atomically, though no register holds one.
type WideAtomics interface {
	// StoresWide reports whether it has an atomic store. Otherwise that becomes a loop of CmpXchg.
	StoresWide() bool
	// LowerWideAtomic is Lowerer.Lower for an atomic Load, Store or CmpXchg of an i128.
	LowerWideAtomic(b *ir.Builder, v ir.Value) ir.Value
}
