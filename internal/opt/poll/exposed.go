package poll

import (
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/weft/weft/internal/ir"
)

// A function is exposed if its address is taken, or assembly names it. C may then call it, as qsort does its
// comparison, and leave anything at all in the register of the state.

// IsExposed reports whether a function may be called in some other way than by its name in the IR.
func (p *Plan) IsExposed(g *ir.Global) bool { return p.exposed[g] }

// Expose adds functions that are called in a way which the IR does not show. It must come before any Instrument.
func (p *Plan) Expose(functions []*ir.Global) {
	for _, g := range functions {
		p.exposed[g] = true
	}
}

func findExposed(m *ir.Module) map[*ir.Global]bool {
	exposed := map[*ir.Global]bool{}
	expose := func(g *ir.Global) {
		if g != nil && g.Kind == ir.Function {
			exposed[g] = true
		}
	}
	assembly := slices.Clone(m.Assembly)
	for _, g := range m.Globals {
		switch {
		case g.Kind.HasTarget():
			expose(m.Globals[g.Target])
		case g.Init != nil && !g.IsIntrinsic():
			for _, ref := range g.Init.Refs {
				if ref.Target.Label == 0 {
					expose(m.Globals[ref.Target.Global])
				}
			}
		case g.Func != nil:
			assembly = append(assembly, scanBody(g.Func, expose)...)
		}
	}
	for _, text := range assembly {
		for _, g := range m.Globals {
			if g.Func != nil && strings.Contains(text.Text, g.Name) {
				expose(g)
			}
		}
	}
	return exposed
}

// scanBody yields each global that a function uses other than in a plain call, and returns its inline assembly.
func scanBody(f *ir.Func, yield func(*ir.Global)) (assembly []ir.AssemblyText) {
	for v := range ir.Value(len(f.Insts)) {
		args := f.Args(v)
		switch f.Op(v) {
		case ir.Call, ir.Invoke:
			if !f.At(v).Has(ir.MustTail) { // whose callee may get a stand-in that is gone
				args = args[1:]
			}
		case ir.Asm:
			assembly = append(assembly, f.Assembly(v).Template)
		}
		for _, arg := range args {
			if f.Op(arg) == ir.Symbol {
				yield(f.GlobalOf(arg))
			}
		}
	}
	return assembly
}

// receiveState adds the parameter, and returns the state that the function is to use.
func (in *inserter) receiveState() ir.Value {
	sig := WithState(in.Sig)
	if sig == nil {
		return in.stateOrStandIn(in.Zero(in.pointer))
	}
	in.Sig = sig
	given := in.NewParam(in.pointer)
	if in.exposed[in.Global] {
		return in.stateOrStandIn(given)
	}
	return given
}

// stateOrStandIn returns a pointer if it leads to the state of the call that runs on this stack. Otherwise it returns a
// state in this frame, under which the code never pauses. That holds up no goroutine: code that refers to the table has
// needs outside its module, so it runs on a thread's own stack.
func (in *inserter) stateOrStandIn(given ir.Value) ir.Value {
	asNumber := func(address ir.Value) ir.Value { return in.Cast(ir.PtrToInt, ir.I64, address) }
	standIn := in.Alloca(in.pointer, uint64(unsafe.Sizeof(State{})), 8)
	in.Store(standIn, in.Zero(ir.Vector(int(unsafe.Sizeof(State{})/8), ir.I64)), 8)
	in.Store(in.Offset(standIn, int64(unsafe.Offsetof(State{}.Fuel))), in.Int(ir.I64, math.MaxInt64), 8)

	// Only a record of the table is safe to read.
	const offsetsOfRecords = (TableLength - 1) * RecordBytes
	offset := in.Apply(ir.Sub, asNumber(given), asNumber(in.Extern(in.pointer, TableSymbol)))
	record := in.Select(in.CmpInt(ir.EQ, in.ApplyInt(ir.And, offset, ^offsetsOfRecords), 0), given, standIn)

	top := in.Load(ir.I64, in.Offset(record, int64(unsafe.Offsetof(State{}.Top))), 8)
	room := in.Load(ir.I64, in.Offset(record, int64(unsafe.Offsetof(State{}.Room))), 8)
	isOnThisStack := in.Cmp(ir.ULT, in.Apply(ir.Sub, top, asNumber(standIn)), room)
	return in.Select(isOnThisStack, record, standIn)
}
