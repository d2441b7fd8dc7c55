package interp

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/weft/weft/internal/ir"
)

// callLibrary executes a function of libc, libm or the compiler's run-time library. In lowered IR a wide integer
// comes and goes in parts.
func (m *Machine) callLibrary(name string, sig *ir.Signature, args []Value) Value {
	result, ok := m.callLibc(name, sig.Result(), args)
	if !ok {
		result, ok = m.callRuntime(name, sig.Result(), args)
	}
	if !ok {
		result, ok = m.callLibm(name, sig.Result(), args)
	}
	if !ok {
		m.fault(Unsupported, "a call to %q, which has no body and no hook", name)
	}
	return m.split(result, sig)
}

// split returns a value as the results of a signature.
func (m *Machine) split(v Value, sig *ir.Signature) Value {
	if len(sig.Results) == 0 || sig.Result() == v.Type {
		return v
	}
	im := newImage(m.size(v.Type) + m.size(sig.Results[0].Type))
	m.scramble(im)
	m.pack(im.slice(0, m.size(v.Type)), v)
	var parts []Value
	var offset uint64
	for _, slot := range sig.Results {
		parts = append(parts, m.unpack(im.slice(offset, m.size(slot.Type)), slot.Type))
		offset += m.size(slot.Type)
	}
	return join(parts)
}

// take returns the value of type t that the first of the arguments make up, and the others.
func (m *Machine) take(t ir.Type, args []Value) (Value, []Value) {
	im := newImage(m.size(t) + m.size(args[0].Type))
	for offset := uint64(0); offset < m.size(t); args = args[1:] {
		m.pack(im.slice(offset, m.size(args[0].Type)), args[0])
		offset += m.size(args[0].Type)
	}
	return m.unpack(im.slice(0, m.size(t)), t), args
}

func (m *Machine) callLibc(name string, t ir.Type, args []Value) (Value, bool) {
	const mallocAlign = 16
	switch name {
	case "memcpy", "memmove", "memset":
		m.bulkOp(map[string]ir.Op{"memcpy": ir.MemCopy, "memmove": ir.MemMove, "memset": ir.MemSet}[name], 1, args)
		return args[0], true
	case "memcmp", "bcmp":
		size := m.address(args[2])
		a, b := m.Memory(m.address(args[0]), size), m.Memory(m.address(args[1]), size)
		m.guessed = m.guessed || !a.IsKnown() || !b.IsKnown()
		return Of(t, uint64(bytes.Compare(a.Bytes, b.Bytes))), true
	case "strlen":
		var n uint64
		for m.address(m.Load(ir.I8, m.address(args[0])+n)) != 0 {
			n++
		}
		return Of(t, n), true
	case "malloc":
		a := m.allocate(&m.heap, m.address(args[0]), mallocAlign)
		m.scramble(a.Image)
		return Of(t, a.address), true
	case "calloc":
		return Of(t, m.allocate(&m.heap, m.address(args[0])*m.address(args[1]), mallocAlign).address), true
	case "free":
		if address := m.address(args[0]); address != 0 {
			a := m.find(address)
			if a == nil || a.dead || a.address != address {
				m.fault(Undefined, "free of %#x, which is no live allocation", address)
			}
			a.dead = true
		}
		return Value{}, true
	case "abort":
		m.fault(Trapped, "abort")
	}
	return Value{}, false
}

var libmOps = map[string]ir.Op{
	"fmod": ir.FRem, "copysign": ir.CopySign, "fmin": ir.MinNum, "fmax": ir.MaxNum, "fminimum": ir.Minimum,
	"fmaximum": ir.Maximum, "fminimum_num": ir.MinimumNum, "fmaximum_num": ir.MaximumNum, "fma": ir.FMA,
	"fabs": ir.FAbs, "sqrt": ir.Sqrt, "floor": ir.Floor, "ceil": ir.Ceil, "trunc": ir.FTrunc, "round": ir.Round,
	"roundeven": ir.RoundEven, "rint": ir.Rint, "nearbyint": ir.Rint,
}

// libmFunc returns the operation that a function of libm on doubles is, or that gives its first result.
func libmFunc(name string) (ir.Inst, bool) {
	if op, ok := libmOps[name]; ok {
		return ir.Inst{Op: op}, true
	}
	name = strings.Replace(strings.Replace(name, "sincos", "sin", 1), "llr", "lr", 1)
	for fn := range ir.NumMathFuncs {
		if fn.String() == name {
			return ir.Inst{Op: ir.Math, Sub: uint8(fn)}, true
		}
	}
	return ir.Inst{}, false
}

func (m *Machine) callLibm(name string, result ir.Type, args []Value) (Value, bool) {
	for _, suffix := range [...]string{"", "f", "l", "f128"} {
		stem, found := strings.CutSuffix(name, suffix)
		in, ok := libmFunc(stem)
		if !found || !ok || len(args) == 0 {
			continue
		}
		t := args[0].Type
		if !t.IsFloat() {
			t = map[string]ir.Type{"": ir.Double, "f": ir.Float, "l": ir.FP128, "f128": ir.FP128}[suffix]
		}
		return m.applyLibm(in, t, result, args, strings.HasPrefix(name, "sincos")), true
	}
	return Value{}, false
}

func (m *Machine) applyLibm(in ir.Inst, t, result ir.Type, args []Value, storesBoth bool) Value {
	fn, floats := ir.MathFunc(in.Sub), in.Op.Arity()
	if in.Op == ir.Math {
		floats = fn.Arity()
	}
	operands := make([]Value, floats)
	for i := range operands {
		if i == 1 && in.Op == ir.Math && (fn == ir.PowI || fn == ir.Ldexp) {
			operands[i] = args[0]
		} else {
			operands[i], args = m.take(t, args)
		}
	}
	if in.Type = t; in.Op == ir.Math && (fn == ir.LRint || fn == ir.LRound) {
		in.Type = result
	}
	first := m.Apply(&in, operands...)
	if twin, ok := fn.Twin(); ok && in.Op == ir.Math && len(args) > 0 {
		if in.Sub = uint8(twin); twin == ir.FrexpExponent {
			in.Type = ir.I32
		}
		m.Store(m.address(args[len(args)-1]), m.Apply(&in, operands...))
		if storesBoth {
			m.Store(m.address(args[0]), first)
		}
	}
	return first
}

// runtimeName splits a name like __fixunssfti into its operation and the modes of its operand and result.
var runtimeName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^__([a-z]+?)([hbsdxt]f|[sdt]i)([hbsdxt]f|[sdt]i)?[23]?$`)
})

var runtimeModes = map[string]ir.Type{
	"hf": ir.Half, "bf": ir.BFloat, "sf": ir.Float, "df": ir.Double, "xf": ir.FP80, "tf": ir.FP128,
	"si": ir.I32, "di": ir.I64, "ti": ir.I128,
}

// runtimeOps holds the operation on floating-point numbers, then that on integers.
var runtimeOps = map[string][2]ir.Op{
	"add": {ir.FAdd}, "sub": {ir.FSub}, "mul": {ir.FMul, ir.Mul}, "div": {ir.FDiv, ir.SDiv}, "udiv": {1: ir.UDiv},
	"mod": {1: ir.SRem}, "umod": {1: ir.URem}, "extend": {ir.FPExt}, "trunc": {ir.FPTrunc}, "fix": {ir.FPToSI},
	"fixuns": {ir.FPToUI}, "float": {1: ir.SIToFP}, "floatun": {1: ir.UIToFP},
}

// unorderedResults holds what each comparison returns for a NaN.
var unorderedResults = map[string]int64{"eq": 1, "ne": 1, "lt": 1, "le": 1, "gt": -1, "ge": -1, "unord": 1}

func (m *Machine) callRuntime(name string, result ir.Type, args []Value) (Value, bool) {
	match := runtimeName().FindStringSubmatch(name)
	if match == nil || len(args) == 0 {
		return Value{}, false
	}
	verb, t := match[1], runtimeModes[match[2]]
	op := runtimeOps[verb][0]
	if t.IsInt() {
		op = runtimeOps[verb][1]
	}
	x, args := m.take(t, args)
	unordered, compares := unorderedResults[verb]
	switch {
	case op.IsCast():
		return freeze(m.apply(op, runtimeModes[match[3]], x)), true
	case verb == "powi":
		return m.Apply(&ir.Inst{Op: ir.Math, Sub: uint8(ir.PowI), Type: t}, x, args[0]), true
	case op == ir.Invalid && !compares:
		return Value{}, false
	}
	y, _ := m.take(t, args)
	if !compares {
		return m.apply(op, t, x, y), true
	}
	order := Of(result, 0)
	if verb != "unord" {
		greater, less := m.compare(ir.FOGT, x, y), m.compare(ir.FOLT, x, y)
		order = m.apply(ir.Sub, result, m.apply(ir.ZExt, result, greater), m.apply(ir.ZExt, result, less))
	}
	return m.apply(ir.Select, result, m.compare(ir.FUNO, x, y), Of(result, uint64(unordered)), order), true
}
