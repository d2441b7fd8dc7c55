package x86

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/codegen/asm"
	"github.com/weft/weft/internal/mach"
)

// Instruction assembles a statement of inline assembly. It tries each row that the mnemonic may stand for, at each
// size, and takes the shortest whose operands would be printed as they are written.
func (t *Target) Instruction(a *asm.Assembler, word string) (known bool) {
	var form uint16
	for !a.AtEnd() && (word == "notrack" || isPrefix(word)) {
		switch word {
		case "lock":
			form |= locked
		case "notrack":
			form |= untracked
		default:
			a.Emit(mach.Inst{Op: spellings()[word][0].op})
		}
		start := a.Here()
		word = strings.ToLower(a.Word())
		if spellings()[word] == nil && word != "notrack" {
			a.FailAt(start, "the instruction %.60q is unknown or not supported", word)
		}
	}
	if waited, waits := waitingOps[word]; waits {
		a.Emit(mach.Inst{Op: spellings()["wait"][0].op})
		word = waited
	}
	if spellings()[word] == nil {
		return switchSyntax(a, word)
	}
	m := rowFinder{Assembler: a, at: a.Here(), word: word, operands: readOperands(a)}
	m.form |= form
	best := m.shortest()
	a.Emit(best, best.Operands...)
	return true
}

func isPrefix(word string) bool {
	all := spellings()[word]
	return all != nil && slices.Contains(prefixes, all[0].op)
}

// waitingOps are the x87 instructions that are a wait and then another.
var waitingOps = map[string]string{
	"fstcw": "fnstcw", "fstsw": "fnstsw", "fstenv": "fnstenv", "fsave": "fnsave", "fclex": "fnclex", "finit": "fninit",
}

// switchSyntax reads the directives that only x86 has, and reports whether word is one.
func switchSyntax(a *asm.Assembler, word string) bool {
	switch word {
	case ".intel_syntax":
		a.Intel = true
		a.AcceptWord("noprefix")
	case ".att_syntax":
		a.Intel = false
		a.AcceptWord("prefix")
	default:
		return word == ".code64"
	}
	return true
}

// rowFinder finds the row for a mnemonic and its operands.
type rowFinder struct {
	*asm.Assembler
	operands
	at   asm.Mark
	word string
}

func (m *rowFinder) shortest() mach.Inst {
	var best mach.Inst
	var code mach.Code
	least := 0
	for _, s := range spellings()[m.word] {
		for _, list := range m.readings(&s) {
			for _, size := range s.sizes {
				in, ok := m.match(&s, size, list)
				switch {
				case !ok:
					continue
				case rows[in.Op].is(relative):
					return in
				case least > 0 && accessedBytes(&in) != accessedBytes(&best):
					m.FailAt(m.at, "%q needs a suffix or a size, since its operands do not tell theirs", m.word)
				}
				code.Bytes = code.Bytes[:0]
				everything.Encode(&code, &in)
				if least == 0 || len(code.Bytes) < least {
					best, least = in, len(code.Bytes)
				}
			}
		}
	}
	if least == 0 {
		m.FailAt(m.at, "%q is not supported with these operands", m.word)
	}
	return best
}

// accessedBytes returns how much memory an instruction works on.
func accessedBytes(in *mach.Inst) int {
	if in.Form&inMemory == 0 && !slices.Contains(stringOps, in.Op) {
		return 0
	}
	return rows[in.Op].rmBytes(in.Size)
}

// readings returns the operands as they stand, and as a row would have them where assembly may leave some out or
// state more.
func (m *rowFinder) readings(s *spelling) [][]written {
	r, list, n := &rows[s.op], m.list, len(m.list)
	if s.op == INT3 && m.word == "int" && n == 0 {
		return nil
	}
	immediate := func(n int64) written { return written{kind: immediateOperand, value: asm.Value{Number: n}} }
	isShift := slices.Contains([]string{"rol", "ror", "rcl", "rcr", "shl", "shr", "sar"}, r.name)
	var other []written
	switch {
	case s.hasImm:
		return [][]written{append(slices.Clip(list), immediate(int64(s.imm)))}
	case n == 2 && (r.name == "xchg" || r.name == "test"):
		other = []written{list[1], list[0]}
	case n == 2 && isShift && list[1].kind == immediateOperand && list[1].value == asm.Value{Number: 1}:
		other = list[:1]
	case n == 2 && (r.name == "shld" || r.name == "shrd"):
		other = append(slices.Clip(list), written{namedRegister: namedRegister{rcx, 1}})
	case n == 2 && s.op == IMULI:
		other = []written{list[0], list[0], list[1]}
	case n == 3 && (isLegacyBlend(s.op) || s.op == SHA256RNDS2) && list[2].namedRegister == namedRegister{xmm0, 16}:
		other = list[:2]
	case n > 0 && slices.Contains(stringOps, s.op) && !slices.ContainsFunc(list, isNoStringOperand):
		other = []written{}
	case n == 1 && s.op == INT3 && m.word == "int" && list[0].kind == immediateOperand && list[0].value.Number == 3:
		other = []written{}
	default:
		return [][]written{list}
	}
	return [][]written{list, other}
}

func isNoStringOperand(o written) bool {
	if o.kind == registerOperand {
		return o.reg != rax
	}
	isPlain := o.kind == memoryOperand && o.value == asm.Value{} && o.index.reg == mach.NoReg && o.form == 0
	return !isPlain || o.base != namedRegister{rsi, 8} && o.base != namedRegister{rdi, 8}
}

func (m *rowFinder) match(s *spelling, size uint8, list []written) (in mach.Inst, ok bool) {
	r := &rows[s.op]
	in = mach.Inst{Op: s.op, Size: size, Form: m.form | s.encoding, Cond: s.cond | m.rounding}
	if m.Intel && isReversible(r) {
		return in, false
	}
	if r.is(relative) {
		return in, len(list) == 1 && m.form&^untracked == 0 && setTarget(&in, &list[0])
	}
	hasOtherSize := func(o written) bool { return o.bytes != 0 && o.bytes != int(size) }
	if slices.Contains(stringOps, s.op) && slices.ContainsFunc(m.list, hasOtherSize) {
		return in, false
	}
	var immediate *written
	if n := len(list); r.is(anyImmediate) && n > 0 {
		immediate, list = &list[n-1], list[:n-1]
	}
	memory, ok := m.setRegisters(&in, list)
	if !ok {
		return in, false
	}
	if m.form&masked != 0 {
		in.Operands = append(in.Operands, m.mask.Use())
	}
	if memory != nil {
		if !fitsMemory(&in, memory) {
			return in, false
		}
		in.Operands, in.Traits = append(in.Operands, memory.setAddress(m.Assembler, &in)...), r.memoryTraits()
	}
	if r.is(anyImmediate) && (immediate == nil || !setImmediate(&in, immediate)) {
		return in, false
	}
	return in, slices.Contains(s.forms, in.Form&(inMemory|broadcast|masked|zeroing)) && isEncodable(s, &in)
}

func setTarget(in *mach.Inst, o *written) bool {
	v := o.value
	in.Ref, in.Disp, in.Ref.Via = v.Symbol, int32(v.Number), either(v.Variant == "PLT", viaPLT, viaRIP)
	isAddress := v.Symbol.Kind != mach.NoRef && v.Base.Kind == mach.NoRef && (v.Variant == "" || v.Variant == "PLT")
	return o.isBare && isAddress && fitsInt32(v.Number)
}

// setRegisters gives an instruction the operands of its layout, and returns the one that is in memory.
func (m *rowFinder) setRegisters(in *mach.Inst, list []written) (memory *written, ok bool) {
	r, next := &rows[in.Op], 0
	for i, f := range r.layout[:r.layout.count()] {
		isUnwritten := f == tiedField || f == vexField && in.Form&asLegacy != 0
		if len(list) == 0 || !isUnwritten && next == len(list) {
			return nil, false
		}
		o := &list[either(isUnwritten, 0, next)]
		next += either(isUnwritten, 0, 1)
		switch {
		case f == rmField && o.kind == memoryOperand:
			memory = o
		case o.kind != registerOperand || !isUnwritten && !fitsRegister(in, i, o.namedRegister):
			return nil, false
		case i == 0 && !slices.Contains(comparisons, in.Op):
			in.Operands = append(in.Operands, o.reg.Def())
		default:
			in.Operands = append(in.Operands, o.reg.Use())
		}
	}
	return memory, next == len(list)
}

// takesEitherSize has the rows whose general register may be named by 32 bits or by 64, to the same effect.
var takesEitherSize = []mach.Opcode{
	MOVMSK[0], MOVMSK[2], MOVMSK[3], PEXTR[0], PEXTR[1], PEXTRW, PINSR[0], PINSR[1], EXTRACTPS,
}

// fitsRegister reports whether a register is of the kind and the size that operand i of an instruction has.
func fitsRegister(in *mach.Inst, i int, named namedRegister) bool {
	r, reg := &rows[in.Op], named.reg
	f := r.layout[i]
	switch bank := bankOf(in.Op, i); {
	case f == stackField || f == topField:
		return reg == st0 || f == stackField && reg > st0 && reg < rip
	case f == countField && reg != rcx, f == accumulatorField && reg != rax:
		return false
	case bank == masks:
		return reg >= k0 && reg < numUnits
	case bank == vec128:
		return isXMM(reg) && named.bytes == max(16, r.operandBytes(in, f, reg))
	case named.bytes == 8 && slices.Contains(takesEitherSize, in.Op):
		return isGPR(reg)
	}
	return isGPR(reg) && named.bytes == r.operandBytes(in, f, reg)
}

func fitsMemory(in *mach.Inst, o *written) bool {
	r := &rows[in.Op]
	size := r.rmBytes(in.Size)
	if o.form&broadcast != 0 {
		if o.copies*int(r.lane) != size {
			return false
		}
		size = int(r.lane)
	}
	if r.is(vectorIndex) != isXMM(o.index.reg) || r.is(vectorIndex) && o.index.bytes != max(16, r.indexBytes(in)) {
		return false
	}
	isDirectTarget := r.is(indirect) && o.isBare
	return (o.bytes == 0 || o.bytes == size || in.Op == LEA) && !isDirectTarget
}

func setImmediate(in *mach.Inst, o *written) bool {
	r, v := &rows[in.Op], o.value
	in.Imm = v.Number
	if o.kind != immediateOperand {
		return false
	}
	if !v.IsNumber() {
		isPlain := v.Base.Kind == mach.NoRef && v.Variant == "" && in.Ref.Kind == mach.NoRef
		in.Ref, in.Ref.Via = v.Symbol, viaImmediate
		return isPlain && r.immBytes(in) >= 4
	}
	switch isExtended := r.is(immSized) && (in.Size == 8 || r.is(immShort) && !r.is(sized)); {
	case isExtended:
		return fitsInt32(v.Number)
	case r.is(immSized) && r.is(sized):
		return asm.Fits(v.Number, 8*int(in.Size))
	}
	return asm.Fits(v.Number, 8*r.immBytes(in))
}

// isEncodable reports whether the prefix that a spelling asks for can express an instruction.
func isEncodable(s *spelling, in *mach.Inst) bool {
	r := &rows[in.Op]
	has := func(is func(mach.Reg) bool) bool {
		return slices.ContainsFunc(in.Operands, func(o mach.Operand) bool { return is(o.Reg) })
	}
	switch {
	case has(needsEVEX) && !r.is(simd), isEVEX(r, in) && (s.onlyVEX || s.encoding == asLegacy || r.is(noEVEX)):
		return false
	case in.Form&untracked != 0 && !r.is(indirect), in.Form&locked != 0 && (in.Form&inMemory == 0 || !r.is(updates)):
		return false
	case in.Form&quiet != 0:
		isWholeRegister := in.Form&inMemory == 0 && (in.Size == 64 || r.is(only128))
		return isWholeRegister && r.is(either(in.Cond == onlyQuiet, quiets, rounds))
	case in.Op == EXCHANGEA: // that of %eax with itself would be nop, which does not clear the upper half
		return in.Size != 4 || in.Operands[0].Reg != rax
	case has(isHighByte): // with a REX prefix, its number would be that of another register
		e := encoded{fields: r.fields(in), code: r.opcode(in)}
		e.number()
		return !e.needsREX(r, in)
	}
	return true
}
