package mach

import "github.com/weft/weft/internal/ir"

// Opcode is a shared pseudo-instruction or, from FirstOpcode on, a row of a target's table.
type Opcode uint16

// The shared opcodes. Targets are never asked to encode, print or time them.
const (
	Copy   Opcode = iota // a Def, then a Use in the same bank; the allocator drops it or makes it a Move
	Define               // its Defs get their values in no instructions: parameters, a landing pad's, or undefined ones
	Keep                 // its Uses must be in registers here
	Jump                 // ends a block with one successor; Target.Branch replaces it, unless the successor is next

	// The parts of a register of several units. The allocator drops these or makes them Moves.

	Join   // a Def, then the Uses that fill it from its first unit on
	Split  // Defs, then a Use: they are its consecutive parts, from its unit Imm on
	Insert // a Def tied to the first Use, with the second Use in place of the part at unit Imm

	// What inline assembly has beside instructions; see Assembled.

	Label // the block in Ref, which is in no order, starts here
	Align // pads to a multiple of Imm, unless that takes more than a Disp that is set: with the byte Cond if Size is 1
	Bytes // the data Assembled.Bytes[Imm]
	Word  // Size bytes that hold the address of Ref + Imm, less that of the NamedRef Disp-1 if Disp is set

	// Call frame information, in effect from the end of the instruction before. Disp is a DWARF register number.

	CFADefine   // the frame address is register Disp + Imm
	CFASaved    // register Disp is saved at the frame address + Imm
	CFASigned   // the return address is signed from here on, or is so no longer
	CFARule     // the Size low bytes of Imm, in DWARF's encoding
	CFAStart    // a function starts within a Fragment
	CFAEnd      // and ends
	CFARemember // pushes the state, ahead of an epilogue
	CFARestore  // pops it

	FirstOpcode
)

// Traits are what shared code needs to know of an instruction.
type Traits uint16

// The traits.
const (
	Loads Traits = 1 << iota
	Stores
	Calls
	ReturnsTwice // with Calls: no value or spill slot that is live across it may be reused
	Branches     // a conditional branch, to the first successor if Cond holds, else to the second
	Returns      // a return or a tail call, which needs the epilogue before it
	Copies       // a move between registers that the allocator added
	Skips        // a jump that Finish made within a block, which no instruction may move across
	Tuples       // an operand covers several registers
	Assembles    // it stands for Assembled.Statements[Imm] until that is expanded
	StaysApart   // it is not merged with an equal one, since its address tells a user where the program was
)

// RefKind says what a Ref names.
type RefKind uint8

// The things that an instruction can name.
const (
	NoRef       RefKind = iota
	GlobalRef           // Index is an ir.GlobalID
	ExternRef           // Index is the ir.Value of an Extern
	ConstantRef         // Index is into Func.Constants
	TableRef            // Index is into Func.Tables
	BlockRef            // Index is an ir.Block
	SlotRef             // Index is into Frame.Slots; Target.Finish turns it into an address
	NamedRef            // Index is into Assembled.Symbols
)

// Ref names something whose address is not known yet.
type Ref struct {
	Kind  RefKind
	Via   uint8 // the target's way to reach it: directly, through the GOT, as a thread's offset...
	Index uint32
}

// IsSymbol reports whether r has a name, which Func.SymbolName gives.
func (r Ref) IsSymbol() bool { return r.Kind == GlobalRef || r.Kind == ExternRef || r.Kind == NamedRef }

// Inst is a machine instruction. Its address, if it has one, is Ref + Disp + Base + Index*Scale.
// The target alone gives Size, Form, Cond and Imm their meaning.
type Inst struct {
	Op       Opcode
	Traits   Traits
	Form     uint16
	Size     uint8
	Cond     uint8
	Scale    uint8
	Disp     int32
	Pos      ir.Pos // of the IR instruction at the root of its pattern
	Ref      Ref
	Imm      int64
	Operands []Operand
	Clobbers *RegSet // units overwritten after the uses are read, which a Def may still take
}

// Operand returns the first operand with a role, or nil.
func (in *Inst) Operand(role Role) *Operand {
	for i := range in.Operands {
		if in.Operands[i].Role == role {
			return &in.Operands[i]
		}
	}
	return nil
}
