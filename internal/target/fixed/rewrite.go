package fixed

import (
	"cmp"
	"iter"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Rewriter gives the blocks of an allocated function their final code.
type Rewriter struct {
	*mach.Func
	Table *Table
	code  []*mach.Inst
	pos   ir.Pos
}

// Add adds an instruction to the block at hand.
func (r *Rewriter) Add(in mach.Inst, operands ...mach.Operand) {
	added := r.NewInst(in, operands...)
	if in.Op >= mach.FirstOpcode {
		added.Traits |= r.Table.Row(in.Op).accesses()
	}
	r.Keep(added)
}

// Keep is Add for an instruction that exists.
func (r *Rewriter) Keep(in *mach.Inst) {
	in.Pos = cmp.Or(in.Pos, r.pos)
	r.code = append(r.code, in)
}

// LayOut gives the slots their offsets, and returns the sizes of both areas as multiples of the stack's alignment.
func (r *Rewriter) LayOut(slotAlign int, stackAlign int64) (fixed, scalable int64) {
	if r.Frame.Outgoing.Kind != mach.NoRef {
		r.Frame.OutgoingArea(ir.AlignUp(r.OutgoingBytes(), stackAlign), 1)
	}
	fixed, scalable = r.Frame.Layout(slotAlign)
	if fixed > mach.MaxFrameSize || scalable > maxScalableSize {
		ir.Refuse(r.IR.Global.Pos, "the stack frame of %q is larger than the limit of %d bytes, or %d for each vscale", r.IR.Name(), mach.MaxFrameSize, maxScalableSize)
	}
	return ir.AlignUp(fixed, stackAlign), ir.AlignUp(scalable, stackAlign)
}

const maxScalableSize = 1 << 20

// PageSize is the size of the smallest guard below a stack.
const PageSize = 4096

// AsksForProbes reports whether the function must be unable to jump over the stack's guard, whatever its callers and
// callees have left untouched.
func (r *Rewriter) AsksForProbes() bool {
	if r.IR.Global == nil {
		return false
	}
	_, flagged := r.IR.Module.Flag("probe-stack")
	return flagged || r.IR.Options["probe-stack"] != ""
}

// MaxUnprobed returns how far the stack pointer may move down without touching memory.
func (r *Rewriter) MaxUnprobed() int64 {
	if r.AsksForProbes() {
		return PageSize / 4
	}
	return PageSize
}

// OutgoingBytes returns the size of the area for the arguments of calls.
func (r *Rewriter) OutgoingBytes() int64 {
	if r.Frame.Outgoing.Kind == mach.NoRef {
		return 0
	}
	return r.Frame.Slots[r.Frame.Outgoing.Index].Size
}

// Tidier merges neighbouring instructions of a finished block.
type Tidier func(*mach.Func, []*mach.Inst) []*mach.Inst

// Steps are what a target does to the blocks of a function.
type Steps struct {
	Prologue func()
	Expand   func(*mach.Inst) // adds the code of an instruction
	Epilogue func(*mach.Inst) // adds the code before a return or a tail call
	Tidy     Tidier
	// If they are set, Enter adds the code at the entry, and Leave stands in for Epilogue, where there is no frame.
	Enter func()
	Leave func(*mach.Inst)
}

// Rewrite gives each block its final code.
func (r *Rewriter) Rewrite(steps Steps) {
	r.code = r.Spare[:0]
	if r.Frame.Prologue != ir.Entry && steps.Enter != nil {
		steps.Enter()
	}
	framed := false
	for i, id := range r.Order {
		r.pos = 0
		if id == r.Frame.Prologue {
			if r.EndsFrameless() {
				r.Add(mach.Inst{Op: mach.CFARemember})
			}
			steps.Prologue()
			framed = len(r.code) > 0
		} else if r.FollowsFrame(i) {
			r.Add(mach.Inst{Op: mach.CFARestore})
		}
		block := &r.Blocks[id]
		for _, in := range block.Insts {
			r.pos = in.Pos
			switch {
			case in.Traits&mach.Returns == 0:
				steps.Expand(in)
			case block.Frameless:
				r.leave(in, steps.Leave, false)
			default:
				r.leave(in, steps.Epilogue, framed && i < len(r.Order)-1)
			}
		}
		block.Insts, r.code = append(block.Insts[:0], steps.Tidy(r.Func, r.code)...), r.code[:0]
	}
	r.Spare = r.code
}

// leave adds a return or a tail call, after what epilogue adds if it is not nil. resumes says that code follows which
// still has the frame.
func (r *Rewriter) leave(exit *mach.Inst, epilogue func(*mach.Inst), resumes bool) {
	r.pos = 0
	if resumes {
		r.Add(mach.Inst{Op: mach.CFARemember})
	}
	if epilogue != nil {
		epilogue(exit)
	}
	r.Keep(exit)
	if resumes {
		r.Add(mach.Inst{Op: mach.CFARestore})
	}
}

// UnitsInOrder yields the n parts of a tuple in an order in which moving one overwrites none that is yet to move.
func UnitsInOrder(to, from mach.Reg, n int) iter.Seq[mach.Reg] {
	units := mach.Range(0, n)
	if to > from {
		slices.Reverse(units)
	}
	return slices.Values(units)
}

// window bounds how far apart two instructions are that become one.
const window = 24

// isBarrier reports whether nothing moves across an instruction: a call, a jump, inline assembly, or a note for
// unwinders.
func isBarrier(in *mach.Inst) bool {
	const barriers = mach.Calls | mach.Returns | mach.Branches | mach.Skips | mach.Assembles
	return in.Op < mach.FirstOpcode && in.Op != mach.Keep && in.Op != mach.Define || in.Traits&barriers != 0
}

// Following yields the instructions after i that may be merged with it. Those that are nil are gone.
func Following(code []*mach.Inst, i int) iter.Seq2[int, *mach.Inst] {
	return func(yield func(int, *mach.Inst) bool) {
		for j := i + 1; j < min(len(code), i+window); j++ {
			if code[j] != nil && (isBarrier(code[j]) || !yield(j, code[j])) {
				return
			}
		}
	}
}

// LastToTouch returns the nearest instruction before i that reads or writes a register, or nil.
func LastToTouch(code []*mach.Inst, i int, r mach.Reg) *mach.Inst {
	for _, in := range slices.Backward(code[max(0, i-4*window):i]) {
		if in != nil && isBarrier(in) {
			break
		} else if in != nil && Touches(in, r) {
			return in
		}
	}
	return nil
}

// widestTuple is the most units that an operand covers on a machine whose accesses are paired.
const widestTuple = 4

func covers(o mach.Operand, in *mach.Inst, r mach.Reg) bool {
	return o.Reg == r || in.Traits&mach.Tuples != 0 && r > o.Reg && r < o.Reg+widestTuple
}

// Touches reports whether an instruction may read or write a register.
func Touches(in *mach.Inst, r mach.Reg) bool {
	return slices.ContainsFunc(in.Operands, func(o mach.Operand) bool { return covers(o, in, r) })
}

// Writes reports whether an instruction may write a register.
func Writes(in *mach.Inst, r mach.Reg) bool {
	return slices.ContainsFunc(in.Operands, func(o mach.Operand) bool { return o.IsDef() && covers(o, in, r) })
}

// OnlyAddresses reports whether in, which may be nil, uses a register as the base of its address and in no other way.
func OnlyAddresses(in *mach.Inst, r mach.Reg) bool {
	return in != nil && !slices.ContainsFunc(in.Operands, func(o mach.Operand) bool { return (o.Reg == r) != (o.Role == mach.Base) }) && in.Operand(mach.Base) != nil
}
