// Package ir is weft's intermediate representation: LLVM's semantics in dense, pointer-free tables.
//
// A Value is an index into Func.Insts. Constants, parameters and symbol addresses are values that stand
// in no block. There are no use lists: Replace turns a value into a Copy of another, and Sweep later
// resolves the copies and drops what is dead.
//
// It departs from LLVM where that spares every pass a case:
//   - A getelementptr is a chain of PtrAdd.
//   - An intrinsic with several results is one operation per result, joined by InsertValue.
//   - A constant expression is ordinary instructions.
//   - The address is the first operand of every memory operation.
//   - A phi's operands are in the order of its block's Preds.
//
// The instructions made from one source instruction share its Pos, which is how costs and debug
// information (debug.go) find their line.
//
// Lowered IR, which only the back end sees, has three more liberties. Pointers are integers. A vector
// mask may be integer lanes of all ones or all zeros in place of i1 lanes. Calls, returns and parameters
// carry the register-sized parts of their values.
package ir
