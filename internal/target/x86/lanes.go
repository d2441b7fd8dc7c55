package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

func (t *Target) selectsLanes(f *ir.Func, v ir.Value) bool {
	ty, args := f.Type(v), f.Args(v)
	from := f.Type(args[0])
	lane, constant := f.Uint(args[len(args)-1])
	switch f.Op(v) {
	case ir.Bitcast:
		to, source := t.ClassOf(ty), t.ClassOf(from)
		return to != masks && source != masks || min(to, source) == gpr && ty.Bits() >= 8
	case ir.Concat:
		return !ty.IsBool() || ty.Lanes() >= 16
	case ir.Subvector:
		return ty.IsBool() || int(f.At(v).Aux)%ty.Lanes() == 0
	case ir.SignMask:
		return from.IsBool() && from.Lanes() >= 8 || !from.IsBool() && from.Bytes() >= 16 && t.offers(MOVMSK.of(from), from.Bytes())
	case ir.Splat:
		return !ty.IsBool() && (t.has(avx2) || t.has(avx) && ty.ElemBits() >= 32)
	case ir.ExtractLane:
		return constant && !from.IsBool() && lane < uint64(128/from.ElemBits())
	}
	switch {
	case !constant || ty.IsBool() || lane >= uint64(ty.Lanes()):
		return false
	case lane == 0 && f.Op(args[0]) == ir.Undef:
		return true
	}
	return ty.Bytes() <= 16 && (ty.Elem() == ir.Double || ty.Elem() == ir.I16 || t.has(sse41) && (ty.IsInt() || ty.Elem() == ir.Float))
}

func (s selector) selectLanes(v ir.Value) {
	t, x, dst := s.Type(v), s.Arg(v, 0), s.Result(v)
	from := s.Type(x)
	switch s.Op(v) {
	case ir.Bitcast:
		s.selectBitcast(v)
	case ir.Concat:
		s.selectConcat(v)
	case ir.Subvector:
		if first := int(s.At(v).Aux); !t.IsBool() {
			s.Alias(v, s.shiftedDown(x, first*t.Elem().Bytes(), t.Bytes()))
		} else if first > 0 {
			s.emit(mach.Inst{Op: KSHIFTR.at(from.Bytes()), Size: maskSize(from), Imm: int64(first)}, def(dst), use(s.Reg(x)))
		} else {
			s.Alias(v, s.Reg(x))
		}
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
		s.apply(dst, form{op: [...]mach.Opcode{INSERT128, INSERT256}[size/64], size: uint8(size), imm: 1}, masking{}, low, high)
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
		step([...]mach.Opcode{EXTRACT128, EXTRACT256}[piece/32], s.Type(x).Bytes(), offset/piece, piece)
	}
	switch offset %= 16; {
	case offset == 0:
	case offset%8+size <= 8 && offset < 8 && s.t.has(avx):
		step(PSRLI.at(8), 16, 8*offset, size) // which leaves the shuffle unit free
	case offset%4 == 0:
		step(PSHUFD, 16, offset/4|min(3, offset/4+1)<<2, size)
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
	default:
		word := dst
		if lane*size%2 == 1 {
			word = s.TempIn(gpr)
		}
		if s.emit(mach.Inst{Op: PEXTRW, Size: 16, Imm: int64(lane * size / 2)}, def(word), use(s.Reg(x))); word != dst {
			s.shiftBy(&SHR, 4, dst, word, 8)
		}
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
		if fm.op = BROADCASTM.of(t); !s.t.offers(fm.op, int(fm.size)) {
			fm.op = MOVDDUP
		}
	}
	switch {
	case s.FoldsLoad(x):
		s.apply(dst, fm, masking{}, x)
	case t.IsInt() && s.t.has(avx512):
		s.emit(mach.Inst{Op: BROADCASTR.of(t), Size: fm.size}, def(dst), use(s.Reg(x)))
	case s.t.has(avx2):
		s.emit(mach.Inst{Op: fm.op, Size: fm.size}, def(dst), use(s.inVector(x)))
	default:
		half := dst
		if fm.size > 16 {
			half = s.TempIn(vec128)
		}
		s.emit(mach.Inst{Op: PSHUFD, Size: 16, Imm: 0x44 * int64(t.ElemBits()/64)}, def(half), use(s.inVector(x)))
		if half != dst {
			s.emit(mach.Inst{Op: INSERT128, Size: 32, Imm: 1}, def(dst), use(half), use(half))
		}
	}
}

// lowerLanes rewrites the operations on single lanes that no instruction does.
func (l lowering) lowerLanes(v ir.Value) ir.Value {
	t, args := l.Type(v), l.Args(v)
	x := args[0]
	from := l.Type(x)
	if l.Op(v) == ir.SignMask {
		return l.signMask(t, x)
	}
	n, constant := l.Uint(args[len(args)-1])
	lane, half := int(n), from.Lanes()/2
	switch {
	case !constant || from.IsBool() || n >= uint64(from.Lanes()):
		return ir.None
	case l.Op(v) == ir.ExtractLane:
		lanes := 128 / from.ElemBits()
		return l.Extract(l.Subvector(x, lane/lanes*lanes, lanes), lane%lanes)
	case t.Bytes() > 16:
		var halves [2]ir.Value
		halves[0], halves[1] = l.Halves(x)
		halves[lane/half] = l.InsertAt(halves[lane/half], args[1], lane%half)
		return l.Concat(halves[0], halves[1])
	case t.IsFloat() && t.ElemBits() == 16:
		return l.Bitcast(t, l.InsertAt(l.Bitcast(t.AsInt(), x), l.Bitcast(ir.I16, args[1]), lane))
	}
	// Where only the first lane is set yet, the others may take any value.
	alone := l.Op(x) == ir.InsertLane && l.Op(l.Arg(x, 0)) == ir.Undef && l.IsZero(l.Arg(x, 2))
	return l.ShuffleBy(x, l.InsertAt(l.Undef(t), args[1], 0), t.Lanes(), func(i int) int {
		switch {
		case i == lane:
			return t.Lanes()
		case alone && i > 0:
			return -1
		}
		return i
	})
}

func (l lowering) signMask(t ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	switch {
	case from.IsBool():
		return l.ApplyInt(ir.And, l.Make(ir.SignMask, t, l.machine(viewOp, from.WithLanes(8), 0, x)), 1<<from.Lanes()-1)
	case from.ElemBits() == 16:
		return l.Make(ir.SignMask, t, l.Cast(ir.TruncSSat, from.WithElem(ir.I8), x))
	case from.Bytes() < 16:
		return l.ApplyInt(ir.And, l.Make(ir.SignMask, t, l.view(from.WithLanes(128/from.ElemBits()), x)), 1<<from.Lanes()-1)
	case l.t.has(avx512):
		return l.Make(ir.SignMask, t, l.CmpInt(ir.SLT, x, 0))
	}
	low, high := l.Halves(x)
	return l.Apply(ir.Or, l.Make(ir.SignMask, t, low), l.ApplyInt(ir.Shl, l.Make(ir.SignMask, t, high), int64(from.Lanes()/2)))
}
