package poll

import (
	"unsafe"

	"github.com/weft/weft/internal/ir"
)

// rarely is the chance of a pause.
const rarely ir.Chance = 1

// charge takes some work from the fuel, and returns what is left.
func (in *inserter) charge(work ir.Value) ir.Value {
	left := in.Apply(ir.Sub, in.Load(ir.I64, in.fuel, 8), work)
	in.Store(in.fuel, left, 8)
	return left
}

// poll charges some work, and pauses if the fuel is spent.
func (in *inserter) poll(work ir.Value) {
	isSpent := in.CmpInt(ir.SLT, in.charge(work), 0)
	spent, next := in.NewBlock(), in.NewBlock()
	in.Branch(isSpent, rarely, spent, next)
	in.Block = spent
	in.pause(Refuel, in.Zero(in.pointer))
	in.fetchFuel()
	if in.Op(work) != ir.Const { // a strip, which may take as long as the new fuel lasts
		in.charge(work)
	}
	in.Jump(next)
	in.Block = next
}

// checkStack gives up unless the stack has room for some more bytes, and then for a call.
func (in *inserter) checkStack(bytes ir.Value) {
	here := in.Cast(ir.PtrToInt, ir.I64, in.Make(ir.StackSave, in.pointer))
	limit := in.Load(ir.I64, in.field(unsafe.Offsetof(State{}.Limit)), 8)
	if !in.IsZero(bytes) {
		limit = in.Apply(ir.UAddSat, limit, bytes)
	}
	full, next := in.NewBlock(), in.NewBlock()
	in.Branch(in.Cmp(ir.ULT, here, limit), rarely, full, next)
	in.Block = full
	in.pause(OutOfStack, in.Zero(in.pointer))
	in.Make(ir.Unreachable, ir.Void)
	in.Block = next
}

var pauseSignature = ir.NewSignature(ir.Void, ir.Ptr(0, 64), ir.I64, ir.Ptr(0, 64))

func (in *inserter) pause(request Request, words ir.Value) {
	in.Call(pauseSignature, in.Extern(in.pointer, PauseSymbol), in.state, in.Const(ir.I64, uint64(request)), words)
}

// keepsFuel reports whether the function has a copy of the fuel, which the state lags behind.
func (in *inserter) keepsFuel() bool { return in.Op(in.fuel) == ir.Alloca }

// fetchFuel brings the function's copy up to date, after other code has run.
func (in *inserter) fetchFuel() {
	if in.keepsFuel() {
		in.Store(in.fuel, in.Load(ir.I64, in.field(unsafe.Offsetof(State{}.Fuel)), 8), 8)
	}
}

// saveFuel brings the state up to date, before other code runs.
func (in *inserter) saveFuel() {
	if in.keepsFuel() {
		in.Store(in.field(unsafe.Offsetof(State{}.Fuel)), in.Load(ir.I64, in.fuel, 8), 8)
	}
}

func (in *inserter) saveFuelAtReturns() {
	for b := range ir.Block(len(in.Blocks)) {
		insts := in.Blocks[b].Insts
		last := len(insts) - 1
		if last < 0 || in.Op(insts[last]) != ir.Ret {
			continue
		}
		// A tail call has the fuel saved before it, and nothing may follow it.
		if last == 0 || !in.isTailCall(insts[last-1]) {
			in.Pos = in.At(insts[last]).Pos
			in.insertAt(b, last, in.saveFuel)
		}
	}
}

func (in *inserter) isTailCall(v ir.Value) bool {
	return in.Op(v) == ir.Call && in.At(v).Flags&(ir.Tail|ir.MustTail) != 0 && in.kindOf(v) != intrinsic
}
