package x86

import (
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// spelling is a row as one mnemonic names it.
type spelling struct {
	op    mach.Opcode
	sizes []uint8
	forms []uint16 // see assembledForms
	// encoding is asLegacy, asVEX or asEVEX. The second becomes the third if its operands need that, unless onlyVEX.
	encoding uint16
	onlyVEX  bool
	cond     uint8
	// hasImm says that the mnemonic stands for the immediate imm too, as cmpltps does.
	hasImm bool
	imm    uint8
}

// everything is a target with all features: inline assembly may use any instruction.
var everything = &Target{features: ^features(0), vectorBytes: 64}

// mnemonics has what each one may stand for.
type mnemonics map[string][]spelling

var spellings = sync.OnceValue(func() mnemonics {
	all := mnemonics{}
	for op := mach.FirstOpcode; int(op) < len(rows); op++ {
		isPseudo := slices.Contains([]mach.Opcode{ASM, GROWSTACK, TLSCALL, LOADGUARD, JBACK, REPMOVSB}, op)
		if !isPseudo && !rows[op].is(selfSourced) {
			all.addRow(op)
		}
	}
	all.addAliases()
	all.addComparisons()
	return all
})

// assembledSizes is sizesOf with those that the selector never uses.
func assembledSizes(op mach.Opcode) []uint8 {
	sizes := everything.sizesOf(op)
	switch {
	case op == MOVZXB || op == MOVSXB:
		return append(sizes, 2)
	case len(sizes) == 0:
		return []uint8{4}
	}
	return sizes
}

// assembledForms is formsOf with the masks that only intrinsics and inline assembly use.
func assembledForms(op mach.Opcode) []uint16 {
	r, forms := &rows[op], everything.formsOf(op)
	if r.is(noEVEX) || !r.is(takesMask|blends) {
		return forms
	}
	for _, form := range forms {
		forms = append(forms, form|masked)
		if clears := bankOf(op, 0) != masks && (form&inMemory == 0 || !r.is(stores)); clears {
			forms = append(forms, form|masked|zeroing)
		}
	}
	return forms
}

func (all mnemonics) add(name string, s spelling) { all[name] = append(all[name], s) }

// conditionNames has the other names of the conditions, in the order of their encodings.
var conditionNames = [...]string{
	"", "", "c nae", "nb nc", "z", "nz", "na", "nbe", "", "", "pe", "po", "nge", "nl", "ng", "nle",
}

func namesOfCondition(cond uint8) []string {
	return append(strings.Fields(conditionNames[cond]), condNames[cond])
}

func conditionNamed(name string) (cond uint8, ok bool) {
	for cond := range uint8(len(condNames)) {
		if slices.Contains(namesOfCondition(cond), name) {
			return cond, true
		}
	}
	return 0, false
}

func (all mnemonics) addRow(op mach.Opcode) {
	r, s := &rows[op], spelling{op: op, sizes: assembledSizes(op), forms: assembledForms(op)}
	switch {
	case r.is(simd):
		all.addVector(s)
	case r.is(conditional):
		for s.cond = range uint8(len(condNames)) {
			for _, name := range namesOfCondition(s.cond) {
				all.addSized(r.name+name, s)
			}
		}
	default:
		all.addSized(r.name, s)
	}
}

// addSized adds a name, and the name with the suffix of each size.
func (all mnemonics) addSized(name string, s spelling) {
	r := &rows[s.op]
	if !r.is(maskSized) {
		all.add(name, s)
	}
	if !r.is(sized | maskSized) {
		return
	}
	for _, size := range s.sizes {
		one, suffixes := s, either(r.is(sized), "bwlq", "bwdq")
		one.sizes = []uint8{size}
		all.add(name+suffixes[ir.Log2(size):][:1], one)
	}
}

func (all mnemonics) addVector(s spelling) {
	r := &rows[s.op]
	name, evexName, differs := strings.Cut(r.name, " ")
	if hasLegacy := !r.is(evexOnly|atLeast256) && r.needs&(avx|avx2|fma|f16c) == 0; hasLegacy {
		legacy := s
		legacy.encoding, legacy.sizes = asLegacy, []uint8{16}
		all.add(name, legacy)
	}
	if differs {
		evex := s
		evex.encoding = asEVEX
		all.add(evexName, evex)
	}
	s.encoding, s.onlyVEX = asVEX, differs
	all.add("v"+name, s)
	if r.is(halfReg) && !r.is(vectorIndex) {
		for i, suffix := range []string{"x", "y"} {
			s.sizes = []uint8{16 << i}
			all.add("v"+name+suffix, s)
		}
	}
}

// aliases has, before each equals sign, a name that may stand for those after it. Those in the last lines are Intel's.
const aliases = `
	push=pushq pop=popq call=callq jmp=jmpq jmpq=jmp ret=retq leaveq=leave pushf=pushfq popf=popfq iret=iretq
	mov=movl,movabs,movb,movw movq=movabsq sal=shl salb=shlb salw=shlw sall=shll salq=shlq
	movzx=movzb,movzw movsx=movsb,movsw,movslq movzxb=movzb movzxw=movzw movsxb=movsb movsxw=movsw movsxd=movslq
	repe=rep repz=rep repnz=repne xrelease=rep xacquire=repne loopz=loope loopnz=loopne ud2a=ud2 fwait=wait xlat=xlatb
	int=int3 fucompi=fucomip fcompi=fcomip fisttpq=fisttpll
	fildq=fildll fistpq=fistpll fxsaveq=fxsave64 fxrstorq=fxrstor64 xsaveq=xsave64 xrstorq=xrstor64
	cbw=cbtw cwde=cwtl cdqe=cltq cwd=cwtd cdq=cltd cqo=cqto movsd=movsl cmpsd=cmpsl stosd=stosl lodsd=lodsl scasd=scasl
	fld=flds,fldl,fldt fstp=fstps,fstpl,fstpt fild=fildl,fildll fistp=fistpl,fistpll`

func (all mnemonics) addAliases() {
	for alias := range strings.FieldsSeq(aliases) {
		name, meanings, _ := strings.Cut(alias, "=")
		for meaning := range strings.SplitSeq(meanings, ",") {
			all[name] = slices.Concat(all[name], all[meaning])
		}
	}
	// movd takes a general register of 64 bits too.
	for _, v := range []string{"", "v"} {
		all.copyRow(v+"movq", v+"movd", func(s *spelling) bool {
			s.forms = []uint16{0}
			return s.op == MOVIN[3] || s.op == MOVOUT[3]
		})
	}
	// The size of the integer in a conversion follows from its register, so the name may have it or not.
	for _, ops := range [...]convertOps{CVTS2F, CVTU2F, CVTF2S, CVTF2U, RINTF2S, RINTF2U} {
		for _, op := range slices.Concat(ops[0][:], ops[1][:]) {
			name, suffix := rows[op].name, either(rows[op].code&w1 != 0, "q", "l")
			other := either(strings.HasSuffix(name, suffix), strings.TrimSuffix(name, suffix), name+suffix)
			for _, v := range []string{"", "v"} {
				all.copyRow(v+name, v+other, func(s *spelling) bool { return s.op == op })
			}
		}
	}
}

// copyRow gives another name to the spellings of a name that change accepts.
func (all mnemonics) copyRow(name, other string, change func(*spelling) bool) {
	for _, s := range all[name] {
		if accepted := change(&s); accepted {
			all.add(other, s)
		}
	}
}

const (
	floatComparisons = "eq lt le unord neq nlt nle ord eq_uq nge ngt false neq_oq ge gt true eq_os lt_oq le_oq " +
		"unord_s neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us"
	integerComparisons = "eq lt le false neq nlt nle true"
)

// addComparisons adds the names that hold an immediate.
func (all mnemonics) addComparisons() {
	withImm := func(name, other string, imm int) {
		all.copyRow(name, other, func(s *spelling) bool {
			s.hasImm, s.imm = true, uint8(imm)
			return rows[s.op].is(imm8)
		})
	}
	for imm, predicate := range strings.Fields(floatComparisons) {
		for _, suffix := range []string{"ps", "pd", "ss", "sd"} {
			withImm("vcmp"+suffix, "vcmp"+predicate+suffix, imm)
			if imm < 8 {
				withImm("cmp"+suffix, "cmp"+predicate+suffix, imm)
			}
		}
	}
	for _, suffix := range strings.Fields("b w d q ub uw ud uq") {
		for imm, predicate := range strings.Fields(integerComparisons) {
			withImm("vpcmp"+suffix, "vpcmp"+predicate+suffix, imm)
		}
		withImm("vpcmp"+suffix, "vpcmpgt"+suffix, int(intPredicates[ir.SGT]))
	}
	for i, halves := range []string{"lqlq", "hqlq", "lqhq", "hqhq"} {
		withImm("pclmulqdq", "pclmul"+halves+"dq", i&1|i&2<<3)
		withImm("vpclmulqdq", "vpclmul"+halves+"dq", i&1|i&2<<3)
	}
}
