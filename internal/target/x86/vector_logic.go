package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// bothOrders lists the operands of an operation that commutes, as they stand and swapped.
func bothOrders(x, y ir.Value) [2]struct{ x, y ir.Value } {
	return [2]struct{ x, y ir.Value }{{x, y}, {y, x}}
}

// selectMaskLogic selects what computes a mask register from others, or from the signs of lanes.
//
//	^a & b        =>   kandn a, b
//	a & (x < y)   =>   vpcmp x, y {a}
func (s selector) selectMaskLogic(v ir.Value) {
	op, dst, size := s.Op(v), s.Result(v), maskSize(s.Type(v))
	if op == ir.Trunc { // of lanes that are all ones or all zeros
		x := s.Arg(v, 0)
		s.emit(mach.Inst{Op: PMOV2M.of(s.Type(x)), Size: uint8(vectorSize(s.Func, v))}, def(dst), use(s.Reg(x)))
		return
	}
	x, y := s.Args2(v)
	if op == ir.Xor && s.IsOnes(y) {
		s.emit(mach.Inst{Op: KNOT, Size: size}, def(dst), use(s.Reg(x)))
		return
	}
	if op == ir.And {
		for _, o := range bothOrders(x, y) {
			if inverse := s.complemented(o.x); inverse != ir.None {
				s.emit(mach.Inst{Op: KANDN, Size: size}, def(dst), use(s.Reg(inverse)), use(s.Reg(o.y)))
				return
			}
			if s.Folds(o.y, ir.ICmp) || s.Folds(o.y, ir.FCmp) {
				s.compareLanes(dst, o.y, masking{mask: s.Reg(o.x)})
				return
			}
		}
	}
	s.emit(mach.Inst{Op: maskRows[op], Size: size}, def(dst), use(s.Reg(x)), use(s.Reg(y)))
}

// selectLogic selects And, Or or Xor, together with the bitwise operations below it where one instruction does all.
//
//	(a & b) ^ c   =>   vpternlog a, b, c
//	^a & b        =>   pandn a, b
func (s selector) selectLogic(v ir.Value) {
	dst, t := s.Result(v), s.Type(v)
	size := uint8(vectorSize(s.Func, v))
	if s.t.has(avx512) {
		var inputs truthInputs
		table, _ := s.truthTable(&inputs, v, 0)
		if inputs[2] != ir.None {
			s.emitTernary(dst, form{op: PTERNLOG.at(max(4, t.ElemBits()/8)), size: size, imm: table}, inputs)
			return
		}
	}
	if s.Op(v) == ir.And {
		andNot := form{op: either(s.t.offers(PANDN.of(t), int(size)), PANDN.of(t), ANDNP.ps), size: size}
		for _, o := range bothOrders(s.Args2(v)) {
			if not := s.bitsOf(o.x); s.Op(not) == ir.Xor && s.IsOnes(s.Arg(not, 1)) && s.IsNear(not) {
				s.apply(dst, andNot, masking{}, s.Arg(not, 0), o.y)
				return
			}
		}
	}
	s.compute(dst, v, masking{})
}

// emitTernary moves the input that is best in memory to the last place, and changes the table to match.
func (s selector) emitTernary(dst mach.VReg, fm form, inputs truthInputs) {
	const last = 2
	for i := range last {
		if s.prefersMemory(fm, inputs[i], inputs[last]) {
			inputs[i], inputs[last] = inputs[last], inputs[i]
			fm.imm = swapTruthInputs(fm.imm, i, last)
		}
	}
	s.apply(dst, fm, masking{}, inputs[:]...)
}

// vpternlog's immediate is a truth table: bit 4a+2b+c of it is the result for the bits a, b and c of its inputs.
// So the table of an expression is that expression of its inputs' own tables.

// truthInputs are the values that a table is of. Those that are not needed are None.
type truthInputs [3]ir.Value

// inputTables are the truth tables of the three inputs themselves.
var inputTables = [3]uint8{0xF0, 0xCC, 0xAA}

const allTrue = 0xFF

// maxTruthDepth bounds the levels of operations below the first that one table takes in.
const maxTruthDepth = 3

// truthTable returns the table of v, adds the inputs that it needs, and reports whether three suffice.
func (s selector) truthTable(inputs *truthInputs, v ir.Value, depth int) (uint8, bool) {
	if s.IsOnes(v) {
		return allTrue, true
	}
	inner := s.bitsOf(v)
	op := s.Op(inner)
	mayTakeIn := depth == 0 || depth <= maxTruthDepth && s.Folds(inner, op)
	if op.IsLogic() && s.Type(inner).IsVector() && mayTakeIn {
		// Look into both operands, or if that needs too many inputs into one, or into none.
		below, tooDeep := depth+1, depth+maxTruthDepth+1
		for _, depths := range [...][2]int{{below, below}, {below, tooDeep}, {tooDeep, below}, {tooDeep, tooDeep}} {
			tried := *inputs
			x, fitsX := s.truthTable(&tried, s.Arg(inner, 0), depths[0])
			y, fitsY := s.truthTable(&tried, s.Arg(inner, 1), depths[1])
			if fitsX && fitsY {
				*inputs = tried
				return [...]uint8{ir.And: x & y, ir.Or: x | y, ir.Xor: x ^ y}[op], true
			}
		}
	}
	for i, input := range inputs {
		if input == ir.None || input == v {
			inputs[i] = v
			return inputTables[i], true
		}
	}
	return 0, false
}

// swapTruthInputs returns the table that gives the same results once two inputs have traded places.
func swapTruthInputs(table uint8, first, second int) (swapped uint8) {
	const firstInputBit = 4
	a, b := firstInputBit>>first, firstInputBit>>second
	for entry := range 8 {
		from := entry
		if (entry&a == 0) != (entry&b == 0) {
			from ^= a | b
		}
		swapped |= (table >> from & 1) << entry
	}
	return swapped
}
