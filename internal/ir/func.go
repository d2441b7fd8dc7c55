package ir

import (
	"slices"

	"github.com/weft/weft/internal/ir/debuginfo"
)

// Func is a function's body. Reset and CopyFrom keep its memory, so a warm Func allocates nothing.
type Func struct {
	Header
	Insts  []Inst      // indexed by Value
	Blocks []BlockData // indexed by Block; Entry has no predecessor
	Params []Value

	// Debug information; see debug.go.
	Bindings  []Binding
	Inlinings []Inlining

	edits     Edition
	pool      []Value  // operands that do not fit in their Inst
	lanes     []int32  // shuffle masks and jump tables
	words     []uint64 // wide constants
	externs   []string
	sigs      []*Signature
	constants Table
	marks     []bool
	stack     []Value
}

// Header is what a Func says beside its code.
type Header struct {
	Module      *Module
	Global      *Global    // nil for a scratch function
	Sig         *Signature // the global's, until lowering splits it into parts
	Personality *Global
	Subprogram  *debuginfo.Node   // what it is in the source, or nil
	CPU         string            // "target-cpu"
	TuneCPU     string            // "tune-cpu"
	Features    string            // "target-features"
	Options     map[string]string // the other string attributes; shared, so never changed
	Protector   Protector
	StackAlign  int // "alignstack": the bytes to which the prologue must align the stack; 0 if not stated
	Vectors     VectorWidths
}

// Reset empties f, and gives it an entry block and the parameters of h.Sig.
func (f *Func) Reset(h Header) {
	f.Header = h
	f.Insts = append(f.Insts[:0], Inst{Block: NoBlock})
	f.Blocks, f.Params = f.Blocks[:0], f.Params[:0]
	f.pool, f.lanes, f.words, f.externs, f.sigs = f.pool[:0], f.lanes[:0], f.words[:0], f.externs[:0], f.sigs[:0]
	f.Bindings, f.Inlinings = f.Bindings[:0], f.Inlinings[:0]
	f.constants.Reset()
	f.NewBlock()
	if h.Sig != nil {
		for _, p := range h.Sig.Params {
			f.NewParam(p.Type)
		}
	}
}

// CopyFrom makes f a copy of src in which every Value and Block keeps its number.
func (f *Func) CopyFrom(src *Func) {
	f.Header = src.Header
	f.edits++
	f.Insts = append(f.Insts[:0], src.Insts...)
	f.Params = append(f.Params[:0], src.Params...)
	f.Bindings = append(f.Bindings[:0], src.Bindings...)
	f.Inlinings = append(f.Inlinings[:0], src.Inlinings...)
	f.pool = append(f.pool[:0], src.pool...)
	f.lanes = append(f.lanes[:0], src.lanes...)
	f.words = append(f.words[:0], src.words...)
	f.externs = append(f.externs[:0], src.externs...)
	f.sigs = append(f.sigs[:0], src.sigs...)
	f.constants.copyFrom(&src.constants)
	f.copyBlocks(src.Blocks)
}

// copyBlocks carves the blocks' lists out of one allocation each, unless f has room from an earlier use.
func (f *Func) copyBlocks(blocks []BlockData) {
	f.Blocks = slices.Grow(f.Blocks[:0], len(blocks))[:len(blocks)]
	values, edges := 0, 0
	for i := range blocks {
		from, to := &blocks[i], &f.Blocks[i]
		values += shortfall(to.Insts, from.Insts)
		edges += shortfall(to.Succs, from.Succs) + shortfall(to.Preds, from.Preds)
	}
	valueRoom, edgeRoom := make([]Value, values), make([]Edge, edges)
	for i := range blocks {
		from, to := blocks[i], &f.Blocks[i]
		from.Insts = copyInto(to.Insts, from.Insts, &valueRoom)
		from.Succs = copyInto(to.Succs, from.Succs, &edgeRoom)
		from.Preds = copyInto(to.Preds, from.Preds, &edgeRoom)
		*to = from
	}
}

func shortfall[T any](to, from []T) int {
	if cap(to) >= len(from) {
		return 0
	}
	return len(from)
}

func copyInto[T any](to, from []T, room *[]T) []T {
	if n := shortfall(to, from); n > 0 {
		to, *room = (*room)[:n:n], (*room)[n:]
	}
	return append(to[:0], from...)
}

// Name returns the function's name, which is empty for a scratch function.
func (f *Func) Name() string {
	if f.Global == nil {
		return ""
	}
	return f.Global.Name
}

// NewParam adds a parameter. The caller keeps Sig in step.
func (f *Func) NewParam(t Type) Value {
	v := f.New(Inst{Op: Param, Type: t, Aux: uint64(len(f.Params))})
	f.Params = append(f.Params, v)
	return v
}

// New adds an instruction that is in no block yet. It takes its operands from args, never from in.
func (f *Func) New(in Inst, args ...Value) Value {
	in.Block, in.nargs = NoBlock, 0
	f.setArgs(&in, args)
	f.Insts = Extend(f.Insts)
	f.Insts[len(f.Insts)-1] = in
	return Value(len(f.Insts) - 1)
}

// At returns v's definition. The pointer is good until the next value is made.
func (f *Func) At(v Value) *Inst { return &f.Insts[v] }

// Op returns v's operation.
func (f *Func) Op(v Value) Op { return f.Insts[v].Op }

// Type returns v's type.
func (f *Func) Type(v Value) Type { return f.Insts[v].Type }

// Args returns v's operands. They may be assigned to until the next value is made, and read after that.
func (f *Func) Args(v Value) []Value {
	in := &f.Insts[v]
	if in.nargs == pooled {
		return f.pool[in.args[0] : in.args[0]+in.args[1] : in.args[0]+in.args[1]]
	}
	return in.args[:in.nargs:in.nargs]
}

// Arg returns v's operand i.
func (f *Func) Arg(v Value, i int) Value {
	in := &f.Insts[v]
	if in.nargs == pooled {
		return f.pool[int(in.args[0])+i]
	}
	return in.args[i]
}

// Args2 returns v's first two operands.
func (f *Func) Args2(v Value) (x, y Value) { return f.Arg(v, 0), f.Arg(v, 1) }

// Args3 returns v's first three operands.
func (f *Func) Args3(v Value) (x, y, z Value) { return f.Arg(v, 0), f.Arg(v, 1), f.Arg(v, 2) }

// SetArg changes v's operand i.
func (f *Func) SetArg(v Value, i int, arg Value) { f.Args(v)[i] = arg }

// SetArgs changes all of v's operands.
func (f *Func) SetArgs(v Value, args ...Value) { f.setArgs(&f.Insts[v], args) }

func (f *Func) setArgs(in *Inst, args []Value) {
	if len(args) <= len(in.args) {
		var inline [3]Value
		for i, arg := range args { //nolint:staticcheck // copy would be a call
			inline[i] = arg
		}
		in.args, in.nargs = inline, uint8(len(args))
		return
	}
	in.args, in.nargs = [3]Value{Value(len(f.pool)), Value(len(args)), Value(len(args))}, pooled
	f.pool = append(f.pool, args...)
}

// AppendArg adds an operand to v, in constant amortized time.
func (f *Func) AppendArg(v, arg Value) {
	in := &f.Insts[v]
	if int(in.nargs) < len(in.args) {
		in.args[in.nargs] = arg
		in.nargs++
		return
	}
	if in.nargs != pooled || in.args[1] == in.args[2] {
		args, start := f.Args(v), len(f.pool)
		f.pool = append(append(f.pool, args...), args...)
		in.args, in.nargs = [3]Value{Value(start), Value(len(args)), Value(2 * len(args))}, pooled
	}
	f.pool[in.args[0]+in.args[1]] = arg
	in.args[1]++
}

// removeArg moves v's last operand into the place of operand i.
func (f *Func) removeArg(v Value, i int) {
	args := f.Args(v)
	args[i], args[len(args)-1] = args[len(args)-1], None
	if in := &f.Insts[v]; in.nargs != pooled {
		in.nargs--
	} else if in.args[1]--; int(in.args[1]) <= len(in.args) {
		f.setArgs(in, args[:len(args)-1])
	}
}

// Redefine changes what v computes, and keeps its type, block and position.
func (f *Func) Redefine(v Value, op Op, args ...Value) {
	in := &f.Insts[v]
	f.setArgs(in, args)
	in.Op, in.Sub, in.Flags, in.Aux = op, 0, 0, 0
}

// Replace makes the instruction v a Copy of with. Its users see through it by Resolve, or after Sweep.
func (f *Func) Replace(v, with Value) { f.Redefine(v, Copy, with) }

// Remove makes the unused instruction v a Nop, which Sweep drops.
func (f *Func) Remove(v Value) {
	f.Redefine(v, Nop)
	f.Insts[v].Type = Void
}

// Resolve returns the value that v is a copy of, or v.
func (f *Func) Resolve(v Value) Value {
	if f.Insts[v].Op != Copy {
		return v
	}
	return f.resolveChain(v)
}

func (f *Func) resolveChain(v Value) Value {
	root := v
	for f.Insts[root].Op == Copy {
		root = f.Insts[root].args[0]
	}
	for v != root {
		v, f.Insts[v].args[0] = f.Insts[v].args[0], root
	}
	return root
}

// ResolveArgs makes v's operands skip copies, and returns them.
func (f *Func) ResolveArgs(v Value) []Value {
	args := f.Args(v)
	for i, arg := range args {
		args[i] = f.Resolve(arg)
	}
	return args
}

// Sweep resolves every copy, and takes out of their blocks the instructions that no effect depends on.
func (f *Func) Sweep() {
	live, stack := Resize(f.marks, len(f.Insts)), f.stack[:0]
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Insts {
			if f.Insts[v].HasEffect() {
				live[v] = true
				stack = append(stack, v)
			}
		}
	}
	for len(stack) > 0 {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		args := f.Args(v)
		for i, arg := range args {
			if live[arg] { // and so is no copy
				continue
			}
			arg = f.Resolve(arg)
			args[i] = arg
			if !live[arg] {
				live[arg] = true
				stack = append(stack, arg)
			}
		}
	}
	for b := range f.Blocks {
		kept := f.Blocks[b].Insts[:0]
		for _, v := range f.Blocks[b].Insts {
			if live[v] {
				kept = append(kept, v)
			} else {
				f.Insts[v].Block = NoBlock
			}
		}
		f.Blocks[b].Insts = kept
	}
	f.marks, f.stack = live, stack
}

// CountUses returns how often each value is an operand of a placed instruction. It reuses the memory of uses.
func (f *Func) CountUses(uses []int32) []int32 {
	uses = Resize(uses, len(f.Insts))
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Insts {
			for _, arg := range f.Args(v) {
				uses[arg]++
			}
		}
	}
	return uses
}

// Signature returns the signature of a Call, an Invoke or an Asm.
func (f *Func) Signature(call Value) *Signature { return f.sigs[f.Insts[call].Aux] }

// AddSignature returns the Aux of a call with the signature s.
func (f *Func) AddSignature(s *Signature) uint64 {
	f.sigs = append(f.sigs, s)
	return uint64(len(f.sigs) - 1)
}

// Callee returns the global that a Call or Invoke names, or nil.
func (f *Func) Callee(call Value) *Global { return f.GlobalOf(f.Arg(call, 0)) }

// Mask returns the lanes that a Shuffle picks, with -1 for an undefined one. It must not be changed.
func (f *Func) Mask(shuffle Value) []int32 { return f.list(f.Insts[shuffle].Aux) }

// Table returns which successor each index of a JumpTable leads to. It must not be changed.
func (f *Func) Table(jump Value) []int32 { return f.list(f.Insts[jump].Aux) }

// AddList returns the Aux of a Shuffle with that mask, or of a JumpTable with that table.
func (f *Func) AddList(list []int32) uint64 {
	f.lanes = append(f.lanes, list...)
	return uint64(len(f.lanes)-len(list))<<32 | uint64(len(list))
}

func (f *Func) list(aux uint64) []int32 { return f.lanes[aux>>32:][:uint32(aux):uint32(aux)] }

// ImportInst returns the definition of src's value v as f must spell it. The operands are left to the caller.
func (f *Func) ImportInst(src *Func, v Value) Inst {
	in := src.Insts[v]
	if src == f {
		return in
	}
	switch in.Op {
	case Shuffle, JumpTable:
		in.Aux = f.AddList(src.list(in.Aux))
	case Call, Invoke, Asm:
		in.Aux = f.AddSignature(src.Signature(v))
	}
	return in
}

// Resize returns n zero elements, in the memory of s if that is large enough.
func Resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/4)
	}
	s = s[:n]
	clear(s)
	return s
}

// DataType returns the type that an access reads or writes.
func (f *Func) DataType(v Value) Type {
	switch {
	case f.Type(v) != Void:
		return f.Type(v)
	case f.Op(v) == Scatter:
		return f.Type(f.Arg(v, 2))
	}
	return f.Type(f.Arg(v, 1))
}

// Extend lengthens s by one element, which keeps what it last held. It doubles a full slice,
// where append would copy a large one five times over as it grows.
func Extend[T any](s []T) []T {
	if len(s) == cap(s) {
		s = slices.Grow(s, len(s)+1)
	}
	return s[:len(s)+1]
}
