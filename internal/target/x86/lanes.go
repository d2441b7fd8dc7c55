package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// selectsLanes is Selects for the operations that move lanes and compute nothing.
func (t *Target) selectsLanes(f *ir.Func, v ir.Value) bool {
	ty, from := f.Type(v), f.Type(f.Arg(v, 0))
	switch f.Op(v) {
	case ir.Bitcast:
		to, source := t.ClassOf(ty), t.ClassOf(from)
		if to == masks || source == masks { // kmov moves whole bytes, to or from a general register
			return (to == gpr || source == gpr) && ty.Bits() >= 8
		}
		return true
	case ir.Concat:
		return !ty.IsBool() || ty.Lanes() >= 16
	case ir.Subvector:
		return ty.IsBool() || int(f.At(v).Aux)%ty.Lanes() == 0
	case ir.SignMask:
		if from.IsBool() {
			return from.Lanes() >= 8
		}
		return from.Bytes() >= 16 && t.offers(MOVMSK.of(from), from.Bytes())
	case ir.Splat:
		return !ty.IsBool() && (t.has(avx2) || t.has(avx) && ty.ElemBits() >= 32)
	case ir.ExtractLane:
		lane, constant := f.Uint(f.Arg(v, 1))
		return constant && !from.IsBool() && lane < uint64(128/from.ElemBits())
	}
	return t.selectsInsert(f, v)
}

func (t *Target) selectsInsert(f *ir.Func, v ir.Value) bool {
	ty := f.Type(v)
	lane, constant := f.Uint(f.Arg(v, 2))
	switch {
	case !constant || ty.IsBool() || lane >= uint64(ty.Lanes()):
		return false
	case lane == 0 && f.Op(f.Arg(v, 0)) == ir.Undef:
		return true
	}
	inSSE2 := ty.Elem() == ir.Double || ty.Elem() == ir.I16
	inSSE41 := ty.IsInt() || ty.Elem() == ir.Float
	return ty.Bytes() <= 16 && (inSSE2 || inSSE41 && t.has(sse41))
}

func (s selector) selectLanes(v ir.Value) {
	x, dst := s.Arg(v, 0), s.Result(v)
	from := s.Type(x)
	switch s.Op(v) {
	case ir.Bitcast:
		s.selectBitcast(v)
	case ir.Concat:
		s.selectConcat(v)
	case ir.Subvector:
		s.selectSubvector(v)
	case ir.SignMask:
		if from.IsBool() {
			s.emit(mach.Inst{Op: KMOVOUT.at(from.Bytes()), Size: maskSize(from)}, def(dst), use(s.Reg(x)))
		} else {
			s.emit(mach.Inst{Op: MOVMSK.of(from), Size: uint8(from.Bytes())}, def(dst), use(s.Reg(x)))
		}
	case ir.Splat:
		s.selectSplat(v)
	case ir.ExtractLane:
		s.selectExtract(v)
	case ir.InsertLane:
		s.selectInsert(v)
	}
}

func (s selector) selectSubvector(v ir.Value) {
	t, x, first := s.Type(v), s.Arg(v, 0), int(s.At(v).Aux)
	switch from := s.Type(x); {
	case !t.IsBool():
		s.Alias(v, s.shiftedDown(x, first*t.Elem().Bytes(), t.Bytes()))
	case first > 0:
		shift := mach.Inst{Op: KSHIFTR.at(from.Bytes()), Size: maskSize(from), Imm: int64(first)}
		s.emit(shift, def(s.Result(v)), use(s.Reg(x)))
	default:
		s.Alias(v, s.Reg(x))
	}
}

// inVector returns a vector register with the scalar x in its low lane.
func (s selector) inVector(x ir.Value) mach.VReg {
	t := s.Type(x)
	if s.t.ClassOf(t) != gpr {
		return s.Reg(x)
	}
	dst := s.TempIn(vec64)
	s.emit(mach.Inst{Op: MOVIN.at(int(wordSize(t))), Size: 16}, def(dst), s.wordSource(x))
	return dst
}

func (s selector) selectBitcast(v ir.Value) {
	t, x := s.Type(v), s.Arg(v, 0)
	switch to, from := s.t.ClassOf(t), s.t.ClassOf(s.Type(x)); {
	case to == masks:
		s.emit(mach.Inst{Op: KMOVIN.at(t.Bytes()), Size: maskSize(t)}, def(s.Result(v)), use(s.Reg(x)))
	case from == masks:
		s.emit(mach.Inst{Op: KMOVOUT.at(t.Bytes()), Size: maskSize(t)}, def(s.Result(v)), use(s.Reg(x)))
	case to != gpr:
		s.Alias(v, s.inVector(x))
	case s.FoldsLoad(x):
		s.load(s.Result(v), t, s.addressOf(s.Arg(x, 0)))
	default:
		s.emit(mach.Inst{Op: MOVOUT.at(int(wordSize(t))), Size: 16}, def(s.Result(v)), use(s.Reg(x)))
	}
}

func (s selector) selectConcat(v ir.Value) {
	low, high := s.Args2(v)
	dst, t := s.Result(v), s.Type(v)
	switch size := t.Bytes(); {
	case s.Op(high) == ir.Undef:
		s.Alias(v, s.Reg(low))
	case t.IsBool():
		s.emit(mach.Inst{Op: KUNPCK.at(size), Size: uint8(size)}, def(dst), use(s.Reg(high)), use(s.Reg(low)))
	case size == 16 && s.IsZero(high):
		s.apply(dst, form{op: MOVQ, size: 16}, masking{}, low)
	case size == 16 && s.FoldsLoad(s.bitsOf(high)):
		s.apply(dst, form{op: MOVHPS, size: 16}, masking{}, low, high)
	case size <= 16:
		s.apply(dst, form{op: PUNPCKL.at(size / 2), size: 16}, masking{}, low, high)
	default:
		s.apply(dst, form{op: insertPart(size / 2), size: uint8(size), imm: 1}, masking{}, low, high)
	}
}

// shiftedDown returns a register that starts with some bytes of x, whose offset is a multiple of their number.
func (s selector) shiftedDown(x ir.Value, offset, size int) mach.VReg {
	r := s.Reg(x)
	step := func(op mach.Opcode, length, imm, bytes int) {
		next := s.TempIn(vectorClass(bytes))
		s.emit(mach.Inst{Op: op, Size: uint8(length), Imm: int64(imm)}, def(next), use(r))
		r = next
	}
	if piece := max(16, size); offset >= 16 {
		step(extractPart(piece), s.Type(x).Bytes(), offset/piece, piece)
	}
	offset %= 16
	switch {
	case offset == 0:
	case offset+size <= 8 && s.t.has(avx):
		step(PSRLI.at(8), 16, 8*offset, size) // which leaves the shuffle unit free
	case offset%4 == 0:
		first, second := offset/4, min(3, offset/4+1)
		step(PSHUFD, 16, first|second<<2, size)
	default:
		step(PSRLDQ, 16, offset, size)
	}
	return r
}

func (s selector) selectExtract(v ir.Value) {
	x, t, dst := s.Arg(v, 0), s.Type(v), s.Result(v)
	lane, size := int(s.At(s.Arg(v, 1)).Aux), t.Bytes()
	switch {
	case t.IsFloat():
		s.Alias(v, s.shiftedDown(x, lane*size, size))
	case lane > 0 && size != 2 && s.t.has(sse41):
		s.emit(mach.Inst{Op: PEXTR.of(t), Size: 16, Imm: int64(lane)}, def(dst), use(s.Reg(x)))
	case lane == 0 || size >= 4:
		s.emit(mach.Inst{Op: MOVOUT.at(max(4, size)), Size: 16}, def(dst), use(s.shiftedDown(x, lane*size, size)))
	case size == 1 && lane%2 == 1: // SSE2 extracts only words
		word := s.TempIn(gpr)
		s.emit(mach.Inst{Op: PEXTRW, Size: 16, Imm: int64(lane / 2)}, def(word), use(s.Reg(x)))
		s.shiftBy(&SHR, 4, dst, word, 8)
	default:
		s.emit(mach.Inst{Op: PEXTRW, Size: 16, Imm: int64(lane * size / 2)}, def(dst), use(s.Reg(x)))
	}
}

func (s selector) selectInsert(v ir.Value) {
	x, elem, index := s.Args3(v)
	t, dst, lane := s.Type(elem), s.Result(v), uint8(s.At(index).Aux)
	fm := form{op: PINSR.of(t), size: 16, imm: lane}
	switch {
	case s.Op(x) == ir.Undef && lane == 0:
		s.Alias(v, s.inVector(elem))
		return
	case t == ir.Float:
		fm.op, fm.imm = INSERTPS, lane<<4
	case t == ir.Double && lane == 0:
		fm.op = MERGELOW.of(t)
	case t == ir.Double && s.FoldsLoad(elem):
		fm.op = MOVHPS
	case t == ir.Double:
		fm.op = UNPCKL.pd
	}
	s.apply(dst, fm, masking{}, x, elem)
}

func (s selector) selectSplat(v ir.Value) {
	x, t, dst := s.Arg(v, 0), s.Type(v), s.Result(v)
	fm := form{op: PBROADCAST.of(t), size: uint8(max(16, t.Bytes()))}
	if !s.t.has(avx2) {
		fm.op = either(s.t.offers(BROADCASTM.of(t), int(fm.size)), BROADCASTM.of(t), MOVDDUP)
	}
	switch {
	case s.FoldsLoad(x):
		s.apply(dst, fm, masking{}, x)
	case t.IsInt() && s.t.has(avx512):
		s.emit(mach.Inst{Op: BROADCASTR.of(t), Size: fm.size}, def(dst), use(s.Reg(x)))
	case s.t.has(avx2):
		s.emit(mach.Inst{Op: fm.op, Size: fm.size}, def(dst), use(s.inVector(x)))
	default: // AVX broadcasts only from memory
		const firstDoubleword, firstQuadword = 0x00, 0x44
		half := dst
		if fm.size > 16 {
			half = s.TempIn(vec128)
		}
		order := either[int64](t.ElemBits() == 64, firstQuadword, firstDoubleword)
		s.emit(mach.Inst{Op: PSHUFD, Size: 16, Imm: order}, def(half), use(s.inVector(x)))
		if half != dst {
			s.emit(mach.Inst{Op: INSERT128, Size: 32, Imm: 1}, def(dst), use(half), use(half))
		}
	}
}
