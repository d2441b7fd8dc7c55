package amdgpu

import (
	"strconv"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// comparison is a predicate on operands of some bits.
type comparison struct {
	pred ir.Pred
	bits int
}

var comparisons = func() map[comparison]twins {
	all := map[comparison]twins{}
	for p, name := range map[ir.Pred]string{
		ir.EQ: "eq_u", ir.NE: "ne_u", ir.ULT: "lt_u", ir.ULE: "le_u", ir.UGT: "gt_u", ir.UGE: "ge_u", ir.SLT: "lt_i", ir.SLE: "le_i", ir.SGT: "gt_i", ir.SGE: "ge_i",
	} {
		scalar := name
		if p == ir.NE {
			scalar = "lg_u"
		}
		for _, bits := range [...]int{32, 64} {
			all[comparison{p, bits}] = twins{define("s_cmp_" + scalar + strconv.Itoa(bits)), define("v_cmp_" + name + strconv.Itoa(bits))}
		}
	}
	for p, name := range [...]string{"f", "eq", "gt", "ge", "lt", "le", "lg", "o", "u", "nlg", "nle", "nlt", "nge", "ngt", "neq", "tru"} {
		for _, bits := range [...]int{16, 32, 64} {
			all[comparison{ir.Pred(p), bits}] = twins{vector: define("v_cmp_" + name + "_f" + strconv.Itoa(bits))}
		}
	}
	return all
}()

var (
	sSelect32 = define("s_cselect_b32")
	sTestBit  = define("s_bitcmp1_b32")
	// The operations on masks: plain, and with the second operand inverted.
	maskOps = map[ir.Op][2]mach.Opcode{
		ir.And: {sAnd64, sAndNot64}, ir.Or: {sOr64, define("s_orn2_b64")}, ir.Xor: {define("s_xor_b64"), define("s_xnor_b64")},
	}
)

// compare emits an ICmp, an FCmp, or a Trunc to i1.
func (s selector) compare(v ir.Value) {
	dst, x := s.result(v), s.Arg(v, 0)
	if !s.isVector(v) {
		s.compareScalars(v)
		s.scalar(sSelect64, dst, constant(-1, twoWords), constant(0, twoWords))
		return
	}
	p, bits := ir.NE, 32
	var left, right operand
	switch s.Op(v) {
	case ir.Trunc:
		left, right = s.compute(and32, s.temp(true, 1), s.wordOf(x, 0), word(1)), word(0)
	case ir.FCmp:
		p, bits, left, right = s.At(v).Pred(), s.Type(x).Bits(), s.real(x), s.real(s.Arg(v, 1))
	default:
		p, bits, left, right = s.At(v).Pred(), s.Type(x).Bits(), s.source(x), s.source(s.Arg(v, 1))
	}
	if !right.vector { // the short encoding has a vector second
		p, left, right = p.Swapped(), right, left
	}
	s.vector(comparisons[comparison{p, bits}].vector, dst, left, right)
}

func (s selector) compareScalars(v ir.Value) {
	x := s.Arg(v, 0)
	if s.Op(v) == ir.Trunc {
		s.emit(mach.Inst{Op: sTestBit}, s.wordOf(x, 0), word(0))
		return
	}
	s.emit(mach.Inst{Op: comparisons[comparison{s.At(v).Pred(), s.Type(x).Bits()}].scalar}, s.fitScalar(s.source(x), s.source(s.Arg(v, 1)))...)
}

// setCondition puts an i1 that is the same in all the lanes that run in the scalar condition code.
func (s selector) setCondition(cond ir.Value) {
	if op := s.Op(cond); (op == ir.ICmp || op == ir.Trunc) && !s.isVector(cond) && s.IsNear(cond) {
		s.compareScalars(cond)
	} else {
		s.scalar(sAnd64, s.inClass(s.TempIn(masks)), s.source(cond), physical(exec, 2))
	}
}

func (s selector) choose(dst operand, cond, x, y ir.Value) {
	if inverse := s.Inverted(cond); inverse != ir.None {
		cond, x, y = inverse, y, x
	}
	if !dst.vector {
		then, otherwise := s.source(x), s.source(y)
		s.setCondition(cond)
		s.scalar([...]mach.Opcode{sSelect32, sSelect64}[dst.extent], dst, then, otherwise)
		return
	}
	mask := s.inClass(s.Reg(cond))
	if dst.extent == oneWord {
		s.vector(vCndMask, dst, s.source(y), s.source(x), mask)
		return
	}
	var words [2]operand
	for i := range words {
		if words[i] = s.wordOf(y, i); words[i] != s.wordOf(x, i) {
			words[i] = s.vector(vCndMask, s.temp(true, 1), words[i], s.wordOf(x, i), mask)
		}
	}
	s.join(dst, words[:]...)
}

// logic emits an And, an Or or an Xor of masks.
func (s selector) logic(dst operand, v ir.Value) {
	x, y := s.Args2(v)
	ops := maskOps[s.Op(v)]
	if s.Inverted(x) != ir.None {
		x, y = y, x
	}
	if inverse := s.Inverted(y); inverse != ir.None {
		s.scalar(ops[1], dst, s.source(x), s.source(inverse))
	} else {
		s.scalar(ops[0], dst, s.source(x), s.source(y))
	}
}
