package x86

import (
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/internal/codegen/asm"
	"github.com/weft/weft/internal/mach"
)

// namedRegister is a register by the name of one of its sizes.
type namedRegister struct {
	reg   mach.Reg
	bytes int // 0 for a mask register
}

var registersByName = sync.OnceValue(func() map[string]namedRegister {
	all := map[string]namedRegister{}
	for r := rax; r <= bh; r++ {
		sizes := []int{0}
		switch {
		case isHighByte(r):
			sizes = []int{1}
		case isGPR(r):
			sizes = []int{1, 2, 4, 8}
		case isXMM(r):
			sizes = []int{16, 32, 64}
		}
		for _, size := range sizes {
			all[string(appendRegName(nil, r, size))] = namedRegister{r, size}
		}
	}
	return all
})

type operandKind uint8

const (
	registerOperand operandKind = iota
	immediateOperand
	memoryOperand
)

// written is an operand as assembly has it.
type written struct {
	kind operandKind
	at   asm.Mark
	// Of memory, bytes is the size that Intel's syntax states, or 0.
	namedRegister
	value asm.Value // the immediate, or the displacement

	base, index namedRegister
	scale       uint8
	form        uint16 // a segment, and how the address is made
	copies      int    // that a broadcast makes
	// isBare says that it is only a displacement, as the target of a jump is.
	isBare bool
}

// operands is all that follows a mnemonic.
type operands struct {
	list     []written // the result first
	mask     mach.Reg
	form     uint16
	rounding uint8
}

// reader reads the operands of one instruction.
type reader struct {
	*asm.Assembler
	operands
}

// maxOperands counts the rounding mode too.
const maxOperands = 5

func readOperands(a *asm.Assembler) operands {
	r := reader{Assembler: a}
	for more := !r.AtEnd(); more; more = r.Accept(",") {
		if len(r.list) == maxOperands {
			r.Fail("no instruction has so many operands")
		}
		if r.Peek() == '{' {
			r.decorations(&written{})
			continue
		}
		o := written{at: r.Here()}
		if r.Intel {
			r.intelOperand(&o)
			r.decorations(&o)
			r.list = append(r.list, o)
		} else {
			r.attOperand(&o)
			r.decorations(&o)
			r.list = append([]written{o}, r.list...)
		}
	}
	return r.operands
}

var roundingNames = [...]string{onlyQuiet: "sae", toNearest: "rn-sae", "rd-sae", "ru-sae", "rz-sae"}

// decorations reads what stands in braces: a mask, zeroing, a broadcast or a rounding mode.
func (r *reader) decorations(o *written) {
	for r.Accept("{") {
		start := r.Here()
		r.Accept("%")
		word := strings.ToLower(r.Word())
		if r.Accept("-") {
			word += "-" + r.Word()
		}
		copies, err := strconv.Atoi(strings.TrimPrefix(word, "1to"))
		switch mask := registersByName()[word].reg; {
		case word == "z":
			r.form |= zeroing
		case mask > k0 && mask < numUnits:
			r.mask, r.form = mask, r.form|masked
		case err == nil && strings.HasPrefix(word, "1to") && o.kind == memoryOperand:
			o.copies, o.form = copies, o.form|broadcast
		default:
			r.readRounding(start, word)
		}
		r.Expect("}")
	}
}

func (r *reader) readRounding(at asm.Mark, word string) {
	for mode, name := range roundingNames {
		if name == word && name != "" {
			r.rounding, r.form = uint8(mode), r.form|quiet
			return
		}
	}
	r.FailAt(at, "expected a mask, z, a broadcast or a rounding mode")
}

// instructionPointer stands for %rip as the base of an address.
var instructionPointer = namedRegister{rip, 8}

// register reads one if it comes next. Intel's syntax may leave out its percent sign.
func (r *reader) register() (named namedRegister, found bool) {
	start := r.Here()
	hasSign := r.Accept("%")
	name := strings.ToLower(r.Word())
	named, found = registersByName()[name]
	switch {
	case !hasSign && !r.Intel:
	case name == "rip":
		return instructionPointer, true
	case name == "st":
		named.reg = st0
		if r.Accept("(") {
			named.reg += mach.Reg(r.NumberWithin(0, 7))
			r.Expect(")")
		}
		return named, true
	case found:
		return named, true
	case hasSign:
		r.FailAt(start, "the register %%%.20s is unknown or not supported", name)
	}
	r.Rewind(start)
	return namedRegister{}, false
}

// All but two of the segments have no effect in 64-bit code.
var segments = map[string]uint16{"fs": threadSegment, "gs": otherSegment, "cs": 0, "ds": 0, "es": 0, "ss": 0}

// segment reads one with its colon, if it comes next.
func (r *reader) segment(o *written) bool {
	start := r.Here()
	hasSign := r.Accept("%")
	form, known := segments[strings.ToLower(r.Word())]
	if found := known && (hasSign || r.Intel) && r.Peek() == ':'; !found {
		r.Rewind(start)
		return false
	}
	r.Expect(":")
	o.form |= form
	return true
}

// attOperand reads $immediate, %register or segment:displacement(base,index,scale), perhaps after a star.
func (r *reader) attOperand(o *written) {
	if r.Accept("$") {
		o.kind, o.value = immediateOperand, r.Expression()
		return
	}
	isIndirect, hasSegment := r.Accept("*"), r.segment(o)
	if !hasSegment && r.Peek() == '%' {
		o.namedRegister, _ = r.register()
		return
	}
	o.kind, o.value = memoryOperand, r.Expression()
	if hasRegisters := r.Accept("("); !hasRegisters {
		o.isBare = !isIndirect && !hasSegment
		return
	}
	o.base, _ = r.register()
	if r.Accept(",") {
		o.index, _ = r.register()
		o.scale = 1
	}
	if r.Accept(",") {
		o.scale = uint8(r.NumberWithin(1, 8))
	}
	r.Expect(")")
}

var intelSizes = map[string]int{
	"byte": 1, "word": 2, "dword": 4, "qword": 8, "tbyte": 10, "xmmword": 16, "oword": 16, "ymmword": 32, "zmmword": 64,
}

// intelOperand reads a register, an immediate, or size ptr segment:displacement[terms].
func (r *reader) intelOperand(o *written) {
	start := r.Here()
	o.bytes = intelSizes[strings.ToLower(r.Word())]
	if isSized := o.bytes != 0 && r.Peek() != ','; !isSized || !r.AcceptWord("ptr") {
		o.bytes = 0
		r.Rewind(start)
	}
	isMemory := r.segment(o) || o.bytes != 0
	if !isMemory && r.AcceptWord("offset") {
		o.kind, o.value, o.isBare = immediateOperand, r.Expression(), true
		return
	}
	if named, found := r.register(); found && !isMemory {
		o.namedRegister = named
		return
	} else if found {
		r.FailAt(start, "expected an address")
	}
	if r.Peek() != '[' {
		o.value = r.Expression()
	}
	o.kind = memoryOperand
	switch {
	case r.Accept("["):
		r.intelTerms(o)
	case !isMemory && o.value.IsNumber():
		o.kind = immediateOperand
	default:
		o.isBare = !isMemory
	}
}

// intelTerms reads a sum of registers, perhaps times a scale, and of other values, and the bracket after it.
func (r *reader) intelTerms(o *written) {
	for sign := "+"; sign != ""; {
		start := r.Here()
		named, product := namedRegister{}, asm.Value{Number: 1}
		for factors, more := 0, true; more; more = r.Accept("*") {
			if reg, found := r.register(); found && named.reg == mach.NoReg {
				named = reg
			} else if found {
				r.FailAt(start, "an address cannot multiply two registers")
			} else if factors++; factors == 1 {
				product = r.Factor()
			} else {
				product = r.Apply(start, "*", product, r.Factor())
			}
		}
		isScaled := product != asm.Value{Number: 1}
		switch {
		case named.reg == mach.NoReg:
			o.value = r.Apply(start, sign, o.value, product)
		case sign == "-" || !product.IsNumber() || !isScale(product.Number):
			r.FailAt(start, "an address can add a register times 1, 2, 4 or 8")
		case o.base.reg == mach.NoReg && !isScaled && !isXMM(named.reg):
			o.base = named
		case o.index.reg == mach.NoReg:
			o.index, o.scale = named, uint8(product.Number)
		default:
			r.FailAt(start, "an address has at most a base and an index")
		}
		sign = either(r.Peek() == '+' || r.Peek() == '-', string(r.Peek()), "")
		r.Accept(sign)
	}
	r.Expect("]")
}

// viaVariants has the ways in which an address relative to the instruction may reach its symbol.
var viaVariants = map[string]uint8{
	"": viaRIP, "PLT": viaRIP, "GOTPCREL": viaGOT, "GOTTPOFF": viaGOTTPOff, "TLSGD": viaTLSGD,
}

// setAddress makes an operand the address of an instruction, and returns the registers that it needs.
func (o *written) setAddress(a *asm.Assembler, in *mach.Inst) (registers []mach.Operand) {
	v, isRelative := o.value, o.base == instructionPointer
	base, index := either(isRelative, namedRegister{}, o.base), o.index
	isAddressPart := func(r namedRegister) bool { return r.reg == mach.NoReg || r.reg <= r15 && r.bytes >= 4 }
	via, known := viaVariants[v.Variant]
	if !isRelative {
		via, known = either(v.Variant == "TPOFF", viaTPOff, viaAbsolute), v.Variant == "" || v.Variant == "TPOFF"
	}
	isShort := base.bytes == 4 || index.bytes == 4
	wraps := isShort || in.Op == LEA && in.Size <= 4 // so a displacement may be unsigned
	switch {
	case !isAddressPart(base) || !isAddressPart(index) && !isXMM(index.reg) || index.reg == rsp,
		isRelative && index.reg != mach.NoReg, isShort && (base.bytes == 8 || index.bytes == 8):
		a.FailAt(o.at, "these registers make no address")
	case index.reg != mach.NoReg && !isScale(int64(o.scale)):
		a.FailAt(o.at, "a scale must be 1, 2, 4 or 8")
	case v.Base.Kind != mach.NoRef || !known:
		a.FailAt(o.at, "this kind of displacement is not supported")
	case !fitsInt32(v.Number) && (!wraps || !asm.Fits(v.Number, 32)):
		a.FailAt(o.at, "a displacement must fit in 32 bits")
	}
	in.Form |= inMemory | o.form | either(isShort, shortAddress, 0) | either(isRelative && v.IsNumber(), fromNext, 0)
	in.Disp, in.Scale = int32(v.Number), o.scale
	if !v.IsNumber() {
		in.Ref, in.Ref.Via = v.Symbol, via
	}
	if base.reg != mach.NoReg {
		registers = append(registers, mach.Operand{Reg: base.reg, Role: mach.Base})
	}
	if index.reg != mach.NoReg {
		registers = append(registers, mach.Operand{Reg: index.reg, Role: mach.Index})
	}
	return registers
}
