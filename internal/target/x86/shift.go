package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// shiftBy shifts or rotates by a constant.
func (s selector) shiftBy(ops *shiftOps, size uint8, dst, x mach.VReg, n int64) {
	if ops == &SHL && n == 1 {
		s.lea(dst, size, address{base: x, index: x, scale: 1}) // which keeps its source
		return
	}
	s.emit(mach.Inst{Op: ops.imm, Size: size, Imm: n}, def(dst), use(x))
}

// shiftCount returns a register with the count of a shift of a size. The instruction looks at its low five or six bits
// only, so whatever leaves those as they are is skipped.
//
//	x << (n & 63)   =>   shl n, x
func (s selector) shiftCount(count ir.Value, size uint8) mach.VReg {
	for s.keepsLowBits(count, 8*uint64(size)-1) && s.IsNear(count) {
		count = s.Arg(count, 0)
	}
	return s.Reg(count)
}

// keepsLowBits reports whether v has the same bits as its first operand's register, among some in the low byte.
func (s selector) keepsLowBits(v ir.Value, bits uint64) bool {
	switch s.Op(v) {
	case ir.And:
		mask, constant := s.Uint(s.Arg(v, 1))
		return constant && mask&bits == bits
	case ir.ZExt, ir.Trunc:
		return s.Type(s.Arg(v, 0)) != ir.I1
	}
	return false
}

// scalarShifts has the instructions for each shift: with a constant or %cl, and BMI2's with any register.
var scalarShifts = [ir.NumOps]struct {
	plain  *shiftOps
	anyReg mach.Opcode
}{ir.Shl: {&SHL, SHLX}, ir.LShr: {&SHR, SHRX}, ir.AShr: {&SAR, SARX}}

func (s selector) selectShift(v ir.Value) {
	x, count := s.Args2(v)
	op, dst, size := s.Op(v), s.Result(v), wordSize(s.Type(v))
	n, constant := s.Uint(count)
	usesBMI2 := !constant && s.t.has(bmi2)
	// A shift to the right brings down the bits above a narrow integer, so those must be its extension.
	var value arg
	switch isNarrow := s.Type(v).Bits() < 32; {
	case isNarrow && op == ir.LShr:
		value = use(s.zeroExtended(x))
	case isNarrow && op == ir.AShr:
		value = use(s.signExtended(x, 4))
	case usesBMI2:
		value = s.wordSource(x)
	default:
		value = use(s.Reg(x))
	}
	switch ops := scalarShifts[op]; {
	case constant:
		s.shiftBy(ops.plain, size, dst, value.VReg, int64(n&63))
	case usesBMI2:
		s.emit(mach.Inst{Op: ops.anyReg, Size: size}, def(dst), value, use(s.shiftCount(count, size)))
	default:
		s.emit(mach.Inst{Op: ops.plain.cl, Size: size}, def(dst), value, useIn(s.shiftCount(count, size), rcx))
	}
}

// selectFunnel selects FShl or FShr, which is a rotation if both operands are the same.
func (s selector) selectFunnel(v ir.Value) {
	high, low, count := s.Args3(v)
	dst, size := s.Result(v), uint8(s.Type(v).Bytes())
	width, left, rotates := 8*uint64(size), s.Op(v) == ir.FShl, high == low
	n, constant := s.Uint(count)
	toLeft, toRight := int64(n%width), int64(-n%width)
	if !left {
		toLeft, toRight = toRight, toLeft
	}
	inCL := func() arg { return useIn(s.shiftCount(count, max(4, size)), rcx) }
	switch {
	case rotates && constant && size >= 4 && s.t.has(bmi2):
		s.emit(mach.Inst{Op: RORX, Size: size, Imm: toRight}, def(dst), use(s.Reg(high)))
	case rotates && constant:
		s.shiftBy(&ROL, size, dst, s.Reg(high), toLeft)
	case rotates:
		s.emit(mach.Inst{Op: either(left, ROL.cl, ROR.cl), Size: size}, def(dst), use(s.Reg(high)), inCL())
	case constant && toLeft != 0: // by nothing, the two directions give different operands
		s.emit(mach.Inst{Op: SHLDI, Size: size, Imm: toLeft}, def(dst), use(s.Reg(high)), use(s.Reg(low)))
	case left:
		s.emit(mach.Inst{Op: SHLD, Size: size}, def(dst), use(s.Reg(high)), use(s.Reg(low)), inCL())
	default:
		s.emit(mach.Inst{Op: SHRD, Size: size}, def(dst), use(s.Reg(low)), use(s.Reg(high)), inCL())
	}
}
