// Package text reads and writes LLVM's textual IR. docs/ir-support.md lists what it takes.
//
// LLVM's text may use a type, an attribute group, a global or a metadata node before defining it, so Parse
// works in three sweeps. The first finds where each top-level entity starts and jumps over whatever is in
// brackets. The second reads the heads of globals, and the third their initializers and bodies. Named types
// and metadata nodes are read on first use, so a module without debug information pays nothing for it.
//
// Each body is parsed into one reused ir.Func, verified, and copied to its exact size. A value that is used
// before its definition gets a placeholder, and edges and phis are filled in at the closing brace, so
// blocks keep their source order. Every source instruction leaves at least one instruction with its Pos.
//
// The printer writes operations that LLVM lacks by their generic expansion.
package text
