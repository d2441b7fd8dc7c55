package jit

import (
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/ir"
)

// A thunk is the C function void(words, places) through which Go calls one of the module's. Argument i lies at the
// byte offset places[i] from the words, so that one thunk serves every Go signature and both ways of calling.
// It leaves its results in the words: an integer or a pointer first, then an error, and a float at floatWord.
const (
	floatWord  = 16
	totalWords = floatWord + 8
	memberWord = 2 // the first of the members of a struct, which follow the error
)

func thunkName(name string) string { return "weft.thunk." + name }

func isScalar(slot ir.Slot) bool {
	t := slot.Type
	return !t.IsVector() && !t.IsAggregate() && slot.Attrs&ir.ByVal == 0 && (t == ir.I1 || t.Bits() <= 64 && t.Bits()%8 == 0)
}

func (c *Code) isCallable(sig *ir.Signature) bool {
	isOther := func(slot ir.Slot) bool { return !isScalar(slot) }
	return !sig.Variadic && !slices.ContainsFunc(slices.Concat(sig.Params, c.results(sig)), isOther)
}

// results returns those that Go gets from a function: the members of a struct, or else its one result or none.
func (c *Code) results(sig *ir.Signature) (slots []ir.Slot) {
	t := sig.Result()
	if !t.IsAggregate() || c.module.Aggregate(t).IsArray {
		return sig.Results
	}
	for _, field := range c.module.Aggregate(t).Fields {
		slots = append(slots, ir.Slot{Type: field})
	}
	return slots
}

// params returns those that Go passes to a function.
func (c *Code) params(g *ir.Global) []ir.Slot {
	if c.checks.Fails[g.ID] {
		return g.Sig.Params[:len(g.Sig.Params)-1]
	}
	return g.Sig.Params
}

// errorWord returns where a thunk leaves the two words of an error, which are Go's next two result registers.
func errorWord(sig *ir.Signature) int {
	if t := sig.Result(); t.IsAggregate() || t == ir.Void || t.IsFloat() {
		return 0
	}
	return 1
}

func (c *Code) addThunk(g *ir.Global) {
	pointer, f := c.module.Ptr(0), new(ir.Func)
	sig := ir.NewSignature(ir.Void, pointer, pointer)
	sig.Attrs = ir.NoUnwind | ir.OptSize // which keeps g from being inlined, and so compiled twice
	f.Reset(ir.Header{Module: c.module, Sig: sig, Global: c.module.AddGlobal(&ir.Global{Name: thunkName(g.Name), Pos: g.Pos, Kind: ir.Function, Sig: sig, Func: f})})
	b, words := ir.Builder{Func: f, Pos: g.Pos}, f.Params[0]
	var args []ir.Value
	for i, param := range c.params(g) {
		place := b.Cast(ir.ZExt, ir.I64, b.Load(ir.I32, b.Offset(f.Params[1], 4*int64(i)), 4))
		args = append(args, b.Load(param.Type, b.PtrAdd(words, place, 1, 0), 1))
	}
	status := ir.None
	if c.checks.Fails[g.ID] {
		status = b.Alloca(pointer, 4, 4)
		b.Store(status, b.Zero(ir.I32), 4)
		args = append(args, status)
	}
	switch result, t := b.Call(g.Sig, b.Symbol(g), args...), g.Sig.Result(); {
	case t.IsAggregate():
		for i, slot := range c.results(g.Sig) {
			member := b.Emit(ir.Inst{Op: ir.ExtractValue, Type: slot.Type, Aux: uint64(i)}, result)
			if slot.Type.IsInt() {
				member = b.Cast(ir.ZExt, ir.I64, member)
			}
			b.Store(b.Offset(words, 8*int64(memberWord+i)), member, 8)
		}
	case t.IsFloat():
		b.Store(b.Offset(words, 8*floatWord), result, 8)
	case t.IsInt():
		b.Store(words, b.Cast(ir.ZExt, ir.I64, result), 8)
	case t.IsPtr():
		b.Store(words, result, 8)
	}
	const interfaceBytes = 16
	failure := b.Zero(ir.Vector(2, ir.I64))
	if status != ir.None {
		table := b.Const(pointer, uint64(uintptr(unsafe.Pointer(&c.failures[0]))))
		failure = b.Load(b.Type(failure), b.PtrAdd(table, b.Cast(ir.ZExt, ir.I64, b.Load(ir.I32, status, 4)), interfaceBytes, 0), 8)
	}
	b.Store(b.Offset(words, 8*int64(errorWord(g.Sig))), failure, 8)
	b.Return()
}
