package debuginfo

import "encoding/binary"

// Expression leads from an address or a value to a variable.
type Expression struct {
	Code []byte // DWARF's operations
	// IsValue says that the code computes the variable's value, and not its address.
	IsValue bool
	// Unknown says that it has an operation which weft does not know, so that the variable cannot be shown.
	Unknown  bool
	Fragment Fragment
}

// Fragment is some bits of a variable. With a Size of 0 it is all of them.
type Fragment struct{ Offset, Size uint64 }

// DWARF's operations that other packages build on.
const (
	OpDeref      = 0x06
	OpPlusUconst = 0x23
)

type operandKind uint8

const (
	noOperand operandKind = iota
	byteOperand
	unsignedOperand
	signedOperand
)

var operations = map[string]struct {
	code    byte
	operand operandKind
}{
	"DW_OP_deref": {OpDeref, noOperand}, "DW_OP_deref_size": {0x94, byteOperand},
	"DW_OP_constu": {0x10, unsignedOperand}, "DW_OP_consts": {0x11, signedOperand},
	"DW_OP_plus_uconst": {OpPlusUconst, unsignedOperand},
	"DW_OP_and":         {0x1a, noOperand}, "DW_OP_minus": {0x1c, noOperand}, "DW_OP_mul": {0x1e, noOperand},
	"DW_OP_plus": {0x22, noOperand},
}

// Add appends an operation, named as LLVM does.
func (e *Expression) Add(name string, operands []uint64) {
	op, isPlain := operations[name]
	switch {
	case name == "DW_OP_stack_value":
		e.IsValue = true
	case name == "DW_OP_LLVM_fragment" && len(operands) == 2:
		e.Fragment = Fragment{operands[0], operands[1]}
	case !isPlain || len(operands) != min(1, int(op.operand)):
		e.Unknown = true
	case op.operand == noOperand:
		e.Code = append(e.Code, op.code)
	case op.operand == byteOperand:
		e.Code = append(e.Code, op.code, byte(operands[0]))
	case op.operand == unsignedOperand:
		e.Code = binary.AppendUvarint(append(e.Code, op.code), operands[0])
	default:
		e.Code = AppendSigned(append(e.Code, op.code), int64(operands[0]))
	}
}

// AppendSigned appends a signed LEB128 number.
func AppendSigned(out []byte, n int64) []byte {
	for ; n < -0x40 || n >= 0x40; n >>= 7 {
		out = append(out, byte(n)|0x80)
	}
	return append(out, byte(n)&0x7f)
}
