package x86

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/codegen/asm"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

var syntax = asm.Syntax{
	Comment: "#", WordBytes: 2, Growers: []string{"call", "callq", "push", "pushq", "pushf", "pushfq"},
}

// Syntax returns what sets the assembly of x86-64 apart.
func (t *Target) Syntax() *asm.Syntax { return &syntax }

// The constraints that name one register, and those that take the constants of a range.
var (
	fixedConstraints = map[string]mach.Reg{
		"a": rax, "A": rax, "b": rbx, "c": rcx, "d": rdx, "S": rsi, "D": rdi, "Yz": xmm0,
	}
	rangeConstraints = map[string][2]int64{
		"n": {math.MinInt64, math.MaxInt64}, "e": {math.MinInt32, math.MaxInt32}, "Z": {0, math.MaxUint32},
		"I": {0, 31}, "J": {0, 63}, "K": {-128, 127}, "M": {0, 3}, "N": {0, 255}, "O": {0, 127},
	}
)

func anyNumber(int64) bool { return true }

// Constraint returns the places that a code of inline assembly offers to a value.
func (t *Target) Constraint(code string, ty ir.Type) asm.Constraint {
	if limits, ok := rangeConstraints[code]; ok {
		return asm.Constraint{Number: func(n int64) bool { return n >= limits[0] && n <= limits[1] }}
	}
	name := strings.ToLower(strings.Trim(code, "{}"))
	switch cond, isCondition := conditionNamed(strings.TrimPrefix(name, "@cc")); {
	case strings.HasPrefix(name, "@cc") && isCondition && ty.IsInt() && !ty.IsVector():
		return asm.Constraint{InFlags: true, Cond: cond, Type: ir.I8}
	case stackCodes[code] != mach.NoReg:
		return asm.Constraint{Type: either(ty.IsFloat() && FLD[ty] != 0, ty, ir.Void)}
	case code[0] == '{':
		return t.inRegister(registersByName()[name].reg, ty)
	case fixedConstraints[code] != mach.NoReg:
		return t.inRegister(fixedConstraints[code], ty)
	}
	switch code {
	case "r", "q", "l", "p":
		return asm.Constraint{Type: inGeneral(ty)}
	case "Q":
		return asm.Constraint{Type: inGeneral(ty), Limit: gprHalved}
	case "R":
		return asm.Constraint{Type: inGeneral(ty), Limit: gprLow}
	case "x":
		return asm.Constraint{Type: t.inVectorRegister(ty), Limit: vecLow}
	case "v":
		return asm.Constraint{Type: t.inVectorRegister(ty)}
	case "k", "Yk":
		return asm.Constraint{Type: t.inMaskRegister(ty)}
	case "m", "o", "V":
		return asm.Constraint{Memory: true}
	case "i":
		return asm.Constraint{Number: anyNumber, Symbol: true}
	case "s", "Ws":
		return asm.Constraint{Symbol: true}
	case "L":
		return asm.Constraint{Number: func(n int64) bool { return n == 0xFF || n == 0xFFFF || n == 0xFFFFFFFF }}
	case "g":
		return asm.Constraint{Type: inGeneral(ty), Memory: true, Number: fitsInt32}
	case "X":
		c := asm.Constraint{Type: inGeneral(ty), Memory: true, Number: anyNumber, Symbol: true}
		if ty.IsVector() || ty.IsFloat() {
			c.Type, c.Limit = t.inVectorRegister(ty), vecLow
		}
		return c
	}
	return asm.Constraint{}
}

func (t *Target) inRegister(r mach.Reg, ty ir.Type) asm.Constraint {
	switch {
	case r == mach.NoReg || isHighByte(r):
		return asm.Constraint{}
	case isGPR(r):
		return asm.Constraint{Type: inGeneral(ty), Reg: r}
	case isXMM(r):
		return asm.Constraint{Type: t.inVectorRegister(ty), Reg: r}
	}
	return asm.Constraint{Type: t.inMaskRegister(ty), Reg: r}
}

func hasWordSize(ty ir.Type) bool {
	return !ty.IsScalable() && slices.Contains([]int{8, 16, 32, 64}, ty.Bits())
}

// inGeneral, inVectorRegister and inMaskRegister return the type as which such a register holds a value, or Void.
func inGeneral(ty ir.Type) ir.Type {
	if ty == ir.I1 || hasWordSize(ty) {
		return ir.Int(ty.Bits())
	}
	return ir.Void
}

func (t *Target) inVectorRegister(ty ir.Type) ir.Type {
	switch {
	case ty == ir.I32:
		return ir.Float
	case ty == ir.I64:
		return ir.Double
	case ty == ir.I128:
		return ir.Vector(2, ir.I64)
	case t.Holds(ty) && isVectorClass(t.ClassOf(ty)) && ty != ir.FP80:
		return ty
	}
	return ir.Void
}

func (t *Target) inMaskRegister(ty ir.Type) ir.Type {
	if t.has(avx512) && hasWordSize(ty) {
		return ir.Vector(ty.Bits(), ir.I1)
	}
	return ir.Void
}

// idleRegisters never hold a value of weft's from one operation to the next. Each may have a number after it.
var idleRegisters = strings.Fields("dirflag flags eflags fpsr fpcr fpsw fpcw mxcsr st st() mm tmm redzone")

// Clobber returns the register of a name in the list of clobbers.
func (t *Target) Clobber(name string) (r mach.Reg, known bool) {
	name = strings.ToLower(name)
	if named, ok := registersByName()[name]; ok {
		return either(isHighByte(named.reg), rax+named.reg-ah, named.reg), true
	}
	withoutDigits := strings.Map(func(c rune) rune { return either(c >= '0' && c <= '9', -1, c) }, name)
	return mach.NoReg, slices.Contains(idleRegisters, withoutDigits)
}

// AddressOf returns an instruction whose address is v.
func (t *Target) AddressOf(s *mach.Selection, v ir.Value, _ string) *mach.Inst {
	a, in := selector{s, t}.addressOf(v), mach.Inst{Op: LEA, Size: 8}
	operands := a.apply(&in, nil)
	return s.Out.NewInst(in, operands...)
}

// ReadCondition sets a byte by the flags.
func (t *Target) ReadCondition(s *mach.Selection, dst mach.VReg, cond uint8) {
	selector{s, t}.set(dst, cond)
}

func (s selector) selectAssembly(v ir.Value) {
	s.prepareStack(v)
	in := asm.Select(s.Selection, s.t, v, ASM)
	for _, o := range s.Assembly(v).Operands {
		in.Size = max(in.Size, uint8(o.Type.Bytes())) // which tells whether it dirties the upper halves
	}
}

// keepAssembly appends a statement, and resolves the slots among its operands.
func (fr *framer) keepAssembly(in *mach.Inst) {
	statement := &fr.Assembled.Statements[in.Imm]
	for _, argument := range statement.Arguments {
		if a := argument.Address; a != nil && a.Ref.Kind == mach.SlotRef {
			fr.resolveSlot(a)
		}
	}
	fr.pushInputs(in, statement)
	fr.keep(in)
	fr.popOutputs(in, statement)
}

// modifierBytes has the size by which a modifier names a register. The first letters are for general ones.
var modifierBytes = map[string]int{"b": 1, "h": 1, "w": 2, "k": 4, "q": 8, "x": 16, "t": 32, "g": 64}

// AppendOperand spells an operand of inline assembly.
func (t *Target) AppendOperand(out []byte, o *asm.Operand, modifier string) (text []byte, ok bool) {
	_, isSize := modifierBytes[modifier]
	switch {
	case o.Place == ir.InRegister:
		return appendRegisterOperand(out, o, modifier)
	case o.Place == ir.InMemory:
		address := *o.Address
		if modifier == "H" {
			address.Disp += 8
		}
		return appendMemoryOperand(out, o, &address), modifier == "" || modifier == "H" || modifier == "P" || isSize
	case modifier == "a" && o.IsSymbol:
		return append(out, either(o.Intel, "[rip+"+o.Text+"]", o.Text+"(%rip)")...), true
	case modifier == "a" || modifier == "p" || modifier == "P":
		return append(out, o.Text...), true
	case o.Intel:
		return append(out, either(o.IsSymbol, "offset ", "")+o.Text...), modifier == "" || isSize
	}
	return append(out, "$"+o.Text...), modifier == "" || isSize
}

func appendRegisterOperand(out []byte, o *asm.Operand, modifier string) (text []byte, ok bool) {
	reg, size := cmp.Or(stackCodes[o.Code], o.Reg), o.Type.Bytes()
	before, after := either(o.Intel, "", "%"), ""
	switch bytes := modifierBytes[modifier]; {
	case modifier == "":
	case modifier == "V":
		before = ""
	case modifier == "A" && isGPR(reg):
		before, size = either(o.Intel, "", "*%"), 8
	case modifier == "a" && isGPR(reg):
		before, after, size = either(o.Intel, "[", "(%"), either(o.Intel, "]", ")"), 8
	case modifier == "h" && reg <= rbx:
		reg += ah - rax
	case modifier != "h" && (isGPR(reg) && bytes > 0 && bytes <= 8 || isXMM(reg) && bytes >= 16):
		size = bytes
	default:
		return out, false
	}
	return append(appendRegName(append(out, before...), reg, size), after...), true
}

func appendMemoryOperand(out []byte, o *asm.Operand, in *mach.Inst) []byte {
	var fs fields
	if base := in.Operand(mach.Base); base != nil {
		fs.base = base.Reg
	}
	if index := in.Operand(mach.Index); index != nil {
		fs.index = index.Reg
	}
	if !o.Intel {
		return rows[LEA].appendAddress(out, in, &fs, o.Names)
	}
	out = strconv.AppendInt(append(out, '['), int64(in.Disp), 10)
	if in.Ref.Kind != mach.NoRef {
		out = o.Names.AppendRef(append(out, "+rip+"...), in.Ref)
	}
	if fs.base != mach.NoReg {
		out = appendRegName(append(out, '+'), fs.base, 8)
	}
	if fs.index != mach.NoReg {
		out = append(appendRegName(append(out, '+'), fs.index, 8), '*', '0'+max(1, in.Scale))
	}
	return append(out, ']')
}

// FrameRegister reads the name of a register, and returns its number in DWARF.
func (t *Target) FrameRegister(a *asm.Assembler) int32 {
	start := a.Here()
	a.Accept("%")
	const order = "rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 rip"
	number := slices.Index(strings.Fields(order), strings.ToLower(a.Word()))
	if number < 0 {
		a.FailAt(start, "expected a general register of 64 bits")
	}
	return int32(number)
}
