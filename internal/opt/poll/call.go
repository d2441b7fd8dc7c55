package poll

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// calleeKind says whose code a call runs.
type calleeKind uint8

const (
	intrinsic calleeKind = iota // the target's instructions
	own                         // the module's, or whatever a pointer leads to
	foreign                     // a library's
	callback                    // Go's
)

func (in *inserter) kindOf(call ir.Value) calleeKind {
	switch g := in.Callee(call); {
	case in.Op(in.Arg(call, 0)) == ir.Extern:
		return foreign
	case g == nil || g.IsDefined():
		return own
	case g.IsIntrinsic():
		return intrinsic
	case in.isCallback(g):
		return callback
	}
	return foreign
}

// callList has the instructions of a function that go deeper into the stack: calls, and allocations on it.
type callList struct {
	all      []ir.Value
	mayRecur bool
}

func (in *inserter) findCalls(blocks []ir.Block) (calls callList) {
	for _, b := range blocks {
		// Going backward, each change moves only the instructions since the last one.
		for _, v := range slices.Backward(in.Blocks[b].Insts) {
			isCall := in.Op(v).IsOneOf(ir.Call, ir.Invoke) && in.kindOf(v) != intrinsic
			if isCall || in.Op(v) == ir.DynAlloca {
				calls.all = append(calls.all, v)
			}
			if isCall && in.kindOf(v) == own {
				calls.mayRecur = true
			}
		}
	}
	return calls
}

func (in *inserter) rewriteCall(v ir.Value) {
	in.Pos = in.At(v).Pos
	if in.Op(v) == ir.DynAlloca {
		in.insertBefore(v, func() { in.checkStack(in.Resize(ir.ZExt, ir.I64, in.Arg(v, 0))) })
		return
	}
	in.insertAt(in.At(v).Block, in.indexOf(v), in.saveFuel)
	switch in.kindOf(v) {
	case own:
		in.passState(v, in.state)
		in.At(v).Flags &^= ir.KnownEffects // it now changes the fuel
		in.fetchFuelAfter(v)
	case callback:
		in.insertAt(in.At(v).Block, in.indexOf(v), func() { in.callGo(v) })
	case foreign:
		if len(in.exposed) > 0 { // if it calls back, no pause may cut it short
			in.passState(v, in.Zero(in.pointer))
		}
	}
}

func isChain(slot ir.Slot) bool { return slot.Attrs&ir.Nest != 0 }

// WithState returns a signature that also takes the state, after its fixed parameters. It returns nil for one that has
// a static chain of its own.
func WithState(sig *ir.Signature) *ir.Signature {
	if slices.ContainsFunc(sig.Params, isChain) {
		return nil
	}
	more := *sig
	more.Params = slices.Insert(slices.Clone(sig.Params), sig.Fixed, ir.Slot{Type: ir.Ptr(0, 64), Attrs: ir.Nest})
	more.Fixed++
	return &more
}

func (in *inserter) passState(call, state ir.Value) {
	sig := WithState(in.Signature(call))
	if sig == nil {
		return
	}
	// The state may be a stand-in in this frame. An exposed callee ignores one, but any other needs it to last.
	if g := in.Callee(call); in.Op(state) == ir.Select && g != nil && !in.exposed[g] {
		in.At(call).Flags &^= ir.Tail
	}
	in.SetArgs(call, slices.Insert(slices.Clone(in.Args(call)), sig.Fixed, state)...)
	in.At(call).Aux = in.AddSignature(sig)
}

func (in *inserter) fetchFuelAfter(call ir.Value) {
	b := in.At(call).Block
	switch {
	case !in.keepsFuel():
	case in.Op(call) == ir.Invoke:
		in.insertAt(in.SplitEdge(b, 0), 0, in.fetchFuel)
	default:
		in.insertAt(b, in.indexOf(call)+1, in.fetchFuel)
	}
}

// callGo turns a call into a pause.
//
//	                       words = {x, y}
//	r = g(x, y)     =>     pause(state, FirstCallback + g, &words)
//	                       r = words[0]
func (in *inserter) callGo(call ir.Value) {
	const wordBytes = 8
	t, args := in.Type(call), slices.Clone(in.Args(call)[1:])
	members := []ir.Type{t}
	if t.IsAggregate() {
		members = in.Module.Aggregate(t).Fields
	}
	words := in.Alloca(in.pointer, wordBytes*uint64(max(len(args), len(members))), wordBytes)
	word := func(i int) ir.Value { return in.Offset(words, wordBytes*int64(i)) }
	for i, arg := range args {
		if in.Type(arg) == ir.I1 {
			arg = in.Cast(ir.ZExt, ir.I8, arg)
		}
		in.Store(word(i), arg, wordBytes)
	}
	in.pause(FirstCallback+Request(in.Callee(call).ID), words)
	switch {
	case t == ir.Void:
		in.Remove(call)
	case t.IsAggregate():
		result := in.Undef(t)
		for i, member := range members {
			result = in.Emit(ir.Inst{Op: ir.InsertValue, Type: t, Aux: uint64(i)}, result, in.Load(member, word(i), wordBytes))
		}
		in.Replace(call, result)
	default:
		in.Replace(call, in.Load(t, words, wordBytes))
	}
}
