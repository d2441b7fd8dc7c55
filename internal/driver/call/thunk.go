package call

import (
	"encoding/binary"
	"unsafe"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/driver/load"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt/poll"
)

// A thunk is the C function void(call, function, params). It loads the arguments, calls the function's target, and
// stores the results. It names no target itself, so all functions of one type share it.

// thunkKey is a layout, and what that leaves open of a signature.
type thunkKey struct {
	layout        *Layout
	convention    ir.Conv
	fails         bool
	returnsStruct bool
	attrs         string // of each parameter and result
}

var thunks cache[thunkKey, uintptr]

// thunkFor returns the thunk for a function whose signature matches a layout.
// If it fails, its last parameter points at the number of its error.
func thunkFor(l *Layout, sig *ir.Signature, fails bool) (uintptr, error) {
	var attrs []byte
	for _, slots := range [...][]ir.Slot{sig.Params, sig.Results} {
		for _, slot := range slots {
			attrs = binary.LittleEndian.AppendUint16(attrs, uint16(slot.Attrs&passingAttrs))
		}
	}
	key := thunkKey{l, sig.Conv, fails, sig.Result().IsAggregate(), string(attrs)}
	return thunks.get(key, func() (uintptr, error) {
		const name = "weft.thunk"
		m := new(ir.Module)
		own := ir.NewSignature(ir.Void, pointer, pointer, pointer)
		g := m.AddGlobal(&ir.Global{Name: name, Kind: ir.Function, Sig: own, Func: new(ir.Func)})
		g.Func.Reset(ir.Header{Module: m, Sig: own, Global: g})
		t := thunk{ir.Builder{Func: g.Func}, key, g.Func.Params[0], g.Func.Params[1], g.Func.Params[2]}
		t.build(t.importSignature(sig))
		image, err := loadOwn(m)
		if err != nil {
			return 0, err
		}
		return image.Lookup(name), nil
	})
}

// loadOwn loads code of this package's, which stays for good.
func loadOwn(m *ir.Module) (*load.Image, error) {
	opts := compile.Options{Optimize: true}
	opts.Target.InGo = true
	return load.Module(m, opts, load.System, load.SharedPages)
}

// passingAttrs are those that bear on how a scalar is passed.
const passingAttrs = ir.ZeroExt | ir.SignExt | ir.InReg | ir.StructRet | ir.Nest

type thunk struct {
	ir.Builder
	thunkKey
	call, function, params ir.Value
}

// importSignature returns a signature of another module in the types of the thunk's.
func (t *thunk) importSignature(theirs *ir.Signature) *ir.Signature {
	sig := &ir.Signature{Conv: theirs.Conv, Fixed: theirs.Fixed}
	for _, p := range theirs.Params {
		sig.Params = append(sig.Params, ir.Slot{Type: p.Type, Attrs: p.Attrs & passingAttrs})
	}
	for _, r := range theirs.Results {
		sig.Results = append(sig.Results, ir.Slot{Type: r.Type, Attrs: r.Attrs & passingAttrs})
	}
	if t.returnsStruct {
		var members []ir.Type
		for _, p := range t.layout.Results {
			members = append(members, p.Type)
		}
		sig.Results[0].Type = t.Module.Struct("", members, false)
	}
	return sig
}

func (t *thunk) pointerAt(base ir.Value, offset uintptr) ir.Value {
	return t.Load(pointer, t.Offset(base, int64(offset)), wordBytes)
}

func (t *thunk) build(sig *ir.Signature) {
	var args []ir.Value
	for _, p := range t.layout.Params {
		args = append(args, t.Load(p.Type, t.Offset(t.params, int64(p.offset)), 1))
	}
	status := ir.None
	if t.fails {
		status = t.Alloca(pointer, 4, 4)
		t.Store(status, t.Zero(ir.I32), 4)
		args = append(args, status)
	}
	if withState := poll.WithState(sig); withState != nil {
		sig, args = withState, append(args, t.call)
	}
	result := t.Call(sig, t.pointerAt(t.function, unsafe.Offsetof(Function{}.target)), args...)

	results := t.pointerAt(t.call, unsafe.Offsetof(call{}.results)) // only now, since a pause may move them
	for i, p := range t.layout.Results {
		member := result
		if t.returnsStruct {
			member = t.Emit(ir.Inst{Op: ir.ExtractValue, Type: p.Type, Aux: uint64(i)}, result)
		}
		t.storeResult(results, p, member)
	}
	if t.layout.HasError() {
		t.storeError(t.Offset(results, int64(t.layout.err)), status)
	}
	t.Return()
}

func (t *thunk) storeResult(results ir.Value, p Place, x ir.Value) {
	switch {
	case p.isRegister && p.Type.Bits() < 64: // the adapter loads the whole word, which would wait for a narrower store
		x = t.Cast(ir.ZExt, ir.I64, t.Bitcast(p.Type.AsInt(), x))
	case p.Type == ir.I1:
		x = t.Cast(ir.ZExt, ir.I8, x)
	}
	for word := range p.words() {
		t.Store(t.Offset(results, int64(p.offset+word*wordBytes)), x, 1)
	}
}

func (t *thunk) storeError(place, status ir.Value) {
	words := [2]ir.Value{t.Zero(pointer), t.Zero(pointer)}
	if status != ir.None {
		failures := t.pointerAt(t.function, unsafe.Offsetof(Function{}.failures))
		failure := t.PtrAdd(failures, t.Cast(ir.ZExt, ir.I64, t.Load(ir.I32, status, 4)), interfaceBytes, 0)
		words = [2]ir.Value{t.pointerAt(failure, 0), t.pointerAt(failure, wordBytes)}
	}
	for i, word := range words {
		t.Store(t.Offset(place, int64(i*wordBytes)), word, wordBytes)
	}
}
