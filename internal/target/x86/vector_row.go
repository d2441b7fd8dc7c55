package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// The functions here define families of rows for vector_table.go.

// laneOps is an instruction for lanes of 8, 16, 32 and 64 bits. 0 stands for one that does not exist.
type laneOps [4]mach.Opcode

func (ops *laneOps) of(t ir.Type) mach.Opcode { return ops.at(t.ElemBits() / 8) }

func (ops *laneOps) at(laneBytes int) mach.Opcode { return ops[ir.Log2(laneBytes)] }

// floatOps is an instruction for vectors of float and of double, and for their scalars.
type floatOps struct{ ps, pd, ss, sd mach.Opcode }

func (ops *floatOps) of(t ir.Type) mach.Opcode {
	switch {
	case t == ir.Float:
		return ops.ss
	case t == ir.Double:
		return ops.sd
	case t.Elem() == ir.Float:
		return ops.ps
	case t.Elem() == ir.Double:
		return ops.pd
	}
	return 0
}

// packed returns the instruction for whole registers of lanes as wide as t's.
func (ops *floatOps) packed(t ir.Type) mach.Opcode {
	if t.ElemBits() == 64 {
		return ops.pd
	}
	return ops.ps
}

// vec defines a vector instruction.
func vec(name string, l layout, code encoding, lane uint8, a attrs, e extent, needs features) mach.Opcode {
	return define(row{name, l, code, a | simd, lane, e, needs})
}

// lanewise defines an integer instruction that works lane by lane on whole vectors.
func lanewise(name string, l layout, code encoding, lane uint8, a attrs, needs features) mach.Opcode {
	a |= integer
	if a&noEVEX == 0 {
		a |= maskable
		if lane >= 4 {
			a |= broadcasts
		}
	}
	if lane == 8 {
		code |= ew1
	}
	if code.prefix() == 0 {
		code |= p66
	}
	return vec(name, l, code, lane, a, whole, needs)
}

// intOp is lanewise for two sources.
func intOp(name string, code encoding, lane uint8, a attrs, needs features) mach.Opcode {
	return lanewise(name, layRVM, code, lane, a, needs)
}

// evexLanes defines the AVX-512 family whose byte and word forms share one opcode, and whose doubleword and
// quadword forms share another. An opcode of 0 leaves a pair out.
func evexLanes(name string, l layout, small, large encoding, a attrs, smallNeeds, largeNeeds features) (ops laneOps) {
	if small != 0 {
		ops[0] = lanewise(name+"b", l, small, 1, a|evexOnly, smallNeeds)
		ops[1] = lanewise(name+"w", l, small|w1, 2, a|evexOnly, smallNeeds)
	}
	ops[2] = lanewise(name+"d", l, large, 4, a|evexOnly, largeNeeds)
	ops[3] = lanewise(name+"q", l, large, 8, a|evexOnly, largeNeeds)
	return ops
}

// unmaskable marks instructions whose mask, if they take one, is not a choice between lanes of the result.
func unmaskable(ops laneOps) laneOps {
	for _, op := range ops {
		rows[op].attrs &^= maskable
		if rows[op].is(regOnly | stores) {
			rows[op].attrs &^= broadcasts
		}
	}
	return ops
}

// perLane marks instructions that read or write as many single lanes of memory as their mask has bits.
func perLane(ops laneOps) laneOps {
	for _, op := range ops {
		rows[op].attrs = rows[op].attrs&^(maskable|broadcasts) | regOnly
	}
	return ops
}

func bitwise(name string, code encoding, a attrs) laneOps {
	d := intOp(name+" v"+name+"d", m0F|code, 4, a, sse2)
	return laneOps{d, d, d, intOp(name+" v"+name+"q", m0F|code, 8, a, sse2)}
}

func packedOp(name string, l layout, code encoding, a attrs, needs features) floatOps {
	if a&noEVEX == 0 {
		a |= maskable | broadcasts
	}
	return floatOps{
		ps: vec(name+"ps", l, code, 4, a, whole, needs),
		pd: vec(name+"pd", l, code|p66|ew1, 8, a, whole, needs),
	}
}

func floatOp(name string, packed layout, code encoding, a attrs, needs features) floatOps {
	ops := packedOp(name, packed, m0F|code, a, needs)
	ops.ss = vec(name+"ss", layRVM, pF3|m0F|code, 4, a|only128, 4, needs)
	ops.sd = vec(name+"sd", layRVM, pF2|m0F|code|ew1, 8, a|only128, 8, needs)
	return ops
}

// fusedOps is a fused multiply-add in its three operand orders: 132, 213 and 231.
type fusedOps [3]floatOps

// The digits of an order number the sources: the two factors, and then the addend.
const (
	order132 = iota
	order213
	order231
)

func fusedOp(name string, code encoding) (ops fusedOps) {
	for i, order := range [...]string{"132", "213", "231"} {
		c := p66 | m38 | code + encoding(i)<<4
		ops[i] = floatOps{
			vec(name+order+"ps", layRTVM, c, 4, maskable|broadcasts, whole, fma),
			vec(name+order+"pd", layRTVM, c|w1, 8, maskable|broadcasts, whole, fma),
			vec(name+order+"ss", layRTVM, c+1, 4, only128, 4, fma),
			vec(name+order+"sd", layRTVM, c+1|w1, 8, only128, 8, fma),
		}
	}
	return ops
}

// resizeOps is an instruction for each pair of lane sizes, indexed by the narrow size and then the wide one.
type resizeOps [3]laneOps

func (ops *resizeOps) of(narrow, wide ir.Type) mach.Opcode {
	return ops[ir.Log2(narrow.ElemBits()/8)].of(wide)
}

func resizeOp(name string, code encoding, narrows bool) (ops resizeOps) {
	const letters = "bwdq"
	for from := range 3 {
		for to := from + 1; to < 4; to++ {
			small, large := letters[from:from+1], letters[to:to+1]
			if narrows {
				ops[from][to] = vec(name+large+small, layMR, pF3|m38|code, 1<<from, evexOnly|stores, extent(from-to), 0)
			} else {
				ops[from][to] = vec(name+small+large, layRM, p66|m38|code, 1<<to, integer|maskable, extent(from-to), sse41)
			}
			code++
		}
	}
	return ops
}

func shiftByImm(name string, n encoding, quad encoding, quadAttrs attrs) laneOps {
	return laneOps{0,
		lanewise(name+"w", layVM, m0F|0x71|digit(n), 2, imm8|regOnly, sse2),
		lanewise(name+"d", layVM, m0F|0x72|digit(n), 4, imm8|regOnly, sse2),
		lanewise(name+"q", layVM, m0F|quad|digit(n), 8, imm8|regOnly|quadAttrs, sse2),
	}
}

// shiftByCount shifts every lane by the low quadword of its second source.
func shiftByCount(name string, word, quad encoding, quadAttrs attrs) laneOps {
	return laneOps{0,
		vec(name+"w", layRVM, p66|m0F|word, 2, integer|maskable, 16, sse2),
		vec(name+"d", layRVM, p66|m0F|word+1, 4, integer|maskable, 16, sse2),
		vec(name+"q", layRVM, p66|m0F|quad|ew1, 8, integer|maskable|quadAttrs, 16, sse2),
	}
}

func shiftByLanes(name string, word, code encoding, quadAttrs attrs) laneOps {
	return laneOps{
		1: intOp(name+"w", m38|word|w1, 2, evexOnly, 0),
		2: intOp(name+"d", m38|code, 4, 0, avx2),
		3: intOp(name+"q", m38|code|w1, 8, quadAttrs, avx2),
	}
}

func maskOp(name string, l layout, code encoding, a attrs) mach.Opcode {
	return define(row{name: name, layout: l, code: code, attrs: a | vexOnly, needs: avx512})
}

func permuteTwo(name string, code encoding) laneOps {
	ops := evexLanes(name, layRTVM, m38|code, m38|code+1, 0, 0, 0)
	rows[ops[0]].needs = avx512VBMI
	return ops
}

// convert defines a conversion between lanes of from and of to bytes. Its vector length is that of the wider side.
func convert(name string, code encoding, from, to uint8, a attrs) mach.Opcode {
	e := whole
	switch {
	case from < to:
		e = half
	case from > to:
		a |= halfReg
	}
	if from == 8 {
		code |= ew1
	}
	return vec(name, layRM, m0F|code, to, a|maskable, e, sse2)
}

// convertOps is a conversion, indexed by whether the float has 64 bits and then by whether the integer has.
type convertOps [2][2]mach.Opcode

func (ops *convertOps) of(float, integer ir.Type) mach.Opcode {
	return ops[float.ElemBits()/64][integer.ElemBits()/64]
}

func fromGPR(name string, code encoding, a attrs) convertOps {
	return convertOps{
		{
			vec(name+"ssl", layRVM, pF3|m0F|code, 4, a|only128, 4, sse2),
			vec(name+"ssq", layRVM, pF3|m0F|w1|code, 4, a|only128, 8, sse2),
		},
		{
			vec(name+"sdl", layRVM, pF2|m0F|code, 8, a|only128, 4, sse2),
			vec(name+"sdq", layRVM, pF2|m0F|w1|code, 8, a|only128, 8, sse2),
		},
	}
}

func toGPR(before, after string, code encoding, a attrs) convertOps {
	ss, sd := before+"ss"+after, before+"sd"+after
	return convertOps{
		{vec(ss, layRM, pF3|m0F|code, 4, a|only128, 4, sse2), vec(ss, layRM, pF3|m0F|w1|code, 4, a|only128, 4, sse2)},
		{vec(sd, layRM, pF2|m0F|code, 8, a|only128, 8, sse2), vec(sd, layRM, pF2|m0F|w1|code, 8, a|only128, 8, sse2)},
	}
}
