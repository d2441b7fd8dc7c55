package gofront

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/ir"
)

// callInOrder translates a call, and hands back if the order of operands could matter.
//
// In s.a[s.n-1] = s.pop(), the language does not say whether s.n is read before the call or after it. go/ssa reads it
// before, and the Go compiler after. Such a statement is left to the compiler.
func (t *translator) callInOrder(call *ssa.Call) value {
	firstValue, firstWrite := ir.Value(len(t.Insts)), len(t.writes)
	result := t.call(call)
	writesNumbers, writesHeaders := false, false
	for _, write := range t.writes[firstWrite:] {
		if root := t.rootOf(t.Arg(write, 0)); t.Op(root) == ir.Alloca && root >= firstValue {
			continue // a variable of the callee's own
		}
		tag := t.At(write).Access().Tag
		writesNumbers = true
		writesHeaders = writesHeaders || tag != numberTag || t.Unsafe
	}
	if !writesNumbers {
		return result
	}
	for _, load := range loadsAcross(call) {
		if writesHeaders || !isHeader(load.Type()) {
			t.leaveWith("give the call a statement of its own", "a call that may change an operand beside it")
		}
	}
	return result
}

func isHeader(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Slice, *types.Pointer:
		return true
	}
	return is(types.IsString, t)
}

// loadsAcross returns the loads before a call that are used after it, of memory that the callee may reach.
func loadsAcross(call *ssa.Call) (loads []*ssa.UnOp) {
	for b := call.Block(); b != nil; b = b.Idom() {
		var after map[*ssa.BasicBlock]bool
		for _, in := range b.Instrs {
			load, ok := isLoad(in)
			if !ok || !precedes(load, call) || isOutOfReach(load.X) {
				continue
			}
			if after == nil {
				after = blocksAfter(call.Block(), b)
			}
			if isUsedAfter(load, call, after) {
				loads = append(loads, load)
			}
		}
	}
	return loads
}

func isOutOfReach(address ssa.Value) bool {
	switch v := address.(type) {
	case *ssa.FieldAddr:
		return isOutOfReach(v.X)
	case *ssa.IndexAddr:
		return isOutOfReach(v.X)
	}
	declared := declarationOf(address)
	return declared != nil && (!declared.Heap || soleStore(declared) != nil)
}

// blocksAfter returns the blocks that can follow one before another runs again.
func blocksAfter(start, avoided *ssa.BasicBlock) map[*ssa.BasicBlock]bool {
	after := map[*ssa.BasicBlock]bool{}
	for work := []*ssa.BasicBlock{start}; len(work) > 0; work = work[1:] {
		for _, next := range work[0].Succs {
			if next != avoided && !after[next] {
				after[next], work = true, append(work, next)
			}
		}
	}
	return after
}

// isUsedAfter reports whether a value, or one that is computed from it, is used after a call. What another call has
// made of it does not count, since calls happen in order.
func isUsedAfter(v ssa.Value, call *ssa.Call, after map[*ssa.BasicBlock]bool) bool {
	return slices.ContainsFunc(*v.Referrers(), func(user ssa.Instruction) bool {
		if after[user.Block()] || user.Block() == call.Block() && precedes(call, user) {
			return true
		}
		switch in := user.(type) {
		case *ssa.Phi:
			return false
		case *ssa.Call:
			_, isBuiltin := in.Call.Value.(*ssa.Builtin)
			return isBuiltin && in != call && isUsedAfter(in, call, after)
		case ssa.Value:
			return isUsedAfter(in, call, after)
		}
		return false
	})
}
