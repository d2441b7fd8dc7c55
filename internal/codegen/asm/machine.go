package asm

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Machine is a target that takes inline assembly. Its Selects accepts an ir.Asm, and its Select hands that to Select.
type Machine interface {
	mach.Encoder
	Syntax() *Syntax

	// Constraint returns the places that a code, such as "r" or "{ax}", offers to a value of type t. That is Void for a
	// struct or an array. A code that it does not know offers none.
	Constraint(code string, t ir.Type) Constraint
	// Clobber returns the register of a name in the list of clobbers: NoReg for one that never holds a value.
	Clobber(name string) (r mach.Reg, known bool)
	// AddressOf returns an instruction, in no block, whose operands and other fields give the address v.
	AddressOf(s *mach.Selection, v ir.Value, code string) *mach.Inst
	// ReadCondition emits code that sets dst to 1 if a condition holds, and else to 0. It must keep the flags.
	ReadCondition(s *mach.Selection, dst mach.VReg, cond uint8)

	// AppendOperand spells an operand under a modifier, which may be empty. It reports whether the two suit each other.
	AppendOperand(out []byte, o *Operand, modifier string) (text []byte, ok bool)
	// Instruction reads the rest of a statement that starts with a word in lower case, and emits its instructions. It
	// also sees the directives that this package lacks. It reports false if it does not know the word.
	// An instruction that names a label keeps the addend in Disp, and must be one that IsJump can be asked about.
	Instruction(a *Assembler, word string) (known bool)
	// FrameRegister reads the name of a register, and returns its number in DWARF.
	FrameRegister(a *Assembler) int32
}

// Syntax is what GNU's assemblers for different machines disagree on.
type Syntax struct {
	// Comment starts one anywhere in a line. Both // and a # that starts a statement do so on every machine.
	Comment string
	// WordBytes is the size of .word.
	WordBytes int
	// AlignIsPower says that .align takes a power of two, and not a number of bytes.
	AlignIsPower bool
	// OnlyLabels says that a text may name only its own labels, since the system spells symbols in its own way.
	OnlyLabels bool
	// Growers are the mnemonics that write below the stack pointer, or that need it aligned.
	Growers []string
}

// Constraint is the places that a code offers to a value.
type Constraint struct {
	// Type, unless it is Void, is that of a register for the value: a held type of as many bits.
	// Limit and Reg narrow the choice, as in a mach.Operand.
	Type  ir.Type
	Limit mach.Class
	Reg   mach.Reg

	Memory bool
	// Number, if set, reports whether a constant may stand in the text. Symbol says that an address may.
	Number func(n int64) bool
	Symbol bool
	// InFlags says that an output is whether the condition Cond holds.
	InFlags bool
	Cond    uint8
}

// Operand is an operand whose registers are allocated.
type Operand struct {
	Place   ir.AsmPlace
	Code    string     // the constraint that it meets
	Type    ir.Type    // of a register
	Reg     mach.Reg   // InRegister
	Address *mach.Inst // InMemory
	// Text is the number or the symbol, without a sign such as $ or #, that is InText. A number is in Number too.
	Text     string
	Number   int64
	IsSymbol bool

	Intel bool       // the template is in Intel's syntax
	Names mach.Namer // spells the symbol of Address
}
