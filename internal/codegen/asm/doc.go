// Package asm compiles inline assembly and a module's own, for any target that is a Machine.
//
// A statement of inline assembly takes three steps, each beside a step of the other code:
//
//	Lower    lower.go    chooses an alternative, and for each operand a register, memory, the flags or the text
//	Select   select.go   emits one instruction with all the registers, for the allocator to fill in
//	Expand   expand.go   puts the operands into the template, assembles it, and replaces that instruction by the result
//
// The assembler reads the syntax of GNU as: statements and labels (assemble.go, scan.go), expressions, and the
// directives for data, sections, symbols and call frames. It hands each instruction to the target, which answers with
// rows of its table. So the result is machine instructions like any others, which are priced, encoded and printed
// alike, and no text of the input is ever copied to the output. Labels are blocks that stand in no order, so the
// emitter sizes a jump to one as it does any other. What goes to another section is a mach.Fragment.
//
// Each statement, and all of a module's own assembly, is one text. Numbered labels, constants and the current section
// do not outlast their text. Named symbols do.
package asm
