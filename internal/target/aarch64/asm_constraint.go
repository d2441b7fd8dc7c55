package aarch64

import (
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/internal/codegen/asm"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// ASM stands for a statement of inline assembly until that is expanded.
var ASM = pseudo("asm", fixed.SetsFlags)

var (
	calling      = []string{"bl", "blr"}
	syntax       = asm.Syntax{Comment: "//", WordBytes: 4, AlignIsPower: true, Growers: calling}
	darwinSyntax = asm.Syntax{Comment: ";", WordBytes: 4, AlignIsPower: true, Growers: calling, OnlyLabels: true}
)

// Syntax returns what sets the assembly of AArch64 apart.
func (t *Target) Syntax() *asm.Syntax {
	if t.darwin {
		return &darwinSyntax
	}
	return &syntax
}

// numberConstraints take the constants that one instruction does: of add, sub, and, and mov.
var numberConstraints = map[string]func(n int64) bool{
	"I": isImm12, "J": func(n int64) bool { return n != math.MinInt64 && isImm12(-n) },
	"K": func(n int64) bool { return isBitmask(n, &mach.Inst{Size: 4}) },
	"L": func(n int64) bool { return isBitmask(n, &mach.Inst{Size: 8}) },
	"M": func(n int64) bool { return isMovable(n, &mach.Inst{Size: 4}) },
	"N": func(n int64) bool { return isMovable(n, &mach.Inst{Size: 8}) },
	"Z": isZero, "z": isZero, "n": anyNumber,
}

func isZero(n int64) bool { return n == 0 }

func anyNumber(int64) bool { return true }

func isMovable(n int64, in *mach.Inst) bool {
	return isOnePart(n, in) || isOnePart(inverted(n, in), in) || isBitmask(n, in)
}

// Constraint returns the places that a code of inline assembly offers to a value.
func (t *Target) Constraint(code string, ty ir.Type) asm.Constraint {
	if accepts := numberConstraints[code]; accepts != nil {
		return asm.Constraint{Number: accepts}
	}
	switch code {
	case "r", "p":
		return asm.Constraint{Type: inGeneral(ty)}
	case "w":
		return asm.Constraint{Type: t.inVectorRegister(ty)}
	case "x":
		return asm.Constraint{Type: t.inVectorRegister(ty), Limit: vecLow}
	case "y":
		return asm.Constraint{Type: t.inVectorRegister(ty), Limit: vecLowest}
	case "Upa", "Upl":
		return asm.Constraint{Type: t.inPredicate(ty)}
	case "m", "o", "Q":
		return asm.Constraint{Memory: true}
	case "i":
		return asm.Constraint{Number: anyNumber, Symbol: true}
	case "s", "S":
		return asm.Constraint{Symbol: true}
	case "g":
		return asm.Constraint{Type: inGeneral(ty), Memory: true, Number: anyNumber}
	case "X":
		c := asm.Constraint{Type: inGeneral(ty), Memory: true, Number: anyNumber, Symbol: true}
		if ty.IsVector() || ty.IsFloat() {
			c.Type = t.inVectorRegister(ty)
		}
		return c
	}
	return t.namedConstraint(code, ty)
}

// namedConstraint is Constraint for a code in braces: a register, or a condition.
func (t *Target) namedConstraint(code string, ty ir.Type) asm.Constraint {
	name, isCondition := strings.CutPrefix(strings.Trim(code, "{}"), "@cc")
	if cond, known := conditionNamed(name); known && isCondition && ty.IsInt() && !ty.IsVector() {
		return asm.Constraint{InFlags: true, Cond: cond, Type: ir.I32}
	}
	switch r := registerOfCode(code); {
	case r == mach.NoReg:
		return asm.Constraint{}
	case isBorrowed(r):
		return asm.Constraint{Type: inGeneral(ty)}
	case isGPR(r):
		return asm.Constraint{Type: inGeneral(ty), Reg: r}
	case r < p0:
		return asm.Constraint{Type: t.inVectorRegister(ty), Reg: r}
	default:
		return asm.Constraint{Type: t.inPredicate(ty), Reg: r}
	}
}

// registerOfCode returns the register that a code such as {x8} names, or NoReg.
func registerOfCode(code string) mach.Reg {
	name, hasBraces := strings.CutPrefix(strings.TrimSuffix(code, "}"), "{")
	if !hasBraces {
		return mach.NoReg
	}
	return registerOfList(name)
}

// registerOfList returns the register of a name in constraints, where r may stand for x.
func registerOfList(name string) mach.Reg {
	if rest, isGeneral := strings.CutPrefix(name, "r"); isGeneral {
		name = "x" + rest
	}
	r, _ := registerNamed(strings.ToLower(name))
	return r
}

// isBorrowed reports whether the allocator never uses a register, though an operand may ask for it. That operand gets
// any other, and is moved around the statement.
func isBorrowed(r mach.Reg) bool { return r == x16 || r == x17 || r == lr }

// inGeneral, inVectorRegister and inPredicate return the type as which such a register holds a value, or Void.
func inGeneral(ty ir.Type) ir.Type {
	if ty == ir.I1 || !ty.IsScalable() && slices.Contains([]int{8, 16, 32, 64}, ty.Bits()) {
		return ir.Int(ty.Bits())
	}
	return ir.Void
}

func (t *Target) inVectorRegister(ty ir.Type) ir.Type {
	switch bits := ty.Bits(); {
	case t.Holds(ty) && classOf(ty) != gpr && classOf(ty) != predicate:
		return ty
	case ty.IsScalable():
	case bits == 16 || bits == 32 || bits == 64:
		return floatOfBytes[bits/8]
	case bits == 128:
		return ir.Vector(2, ir.I64)
	}
	return ir.Void
}

func (t *Target) inPredicate(ty ir.Type) ir.Type {
	if t.Holds(ty) && classOf(ty) == predicate {
		return ty
	}
	return ir.Void
}

// idleRegisters never hold a value of weft's from one operation to the next.
var idleRegisters = strings.Fields("nzcv fpcr fpsr fpmr ffr")

// Clobber returns the register of a name in the list of clobbers.
func (t *Target) Clobber(name string) (r mach.Reg, known bool) {
	r = registerOfList(name)
	return r, r != mach.NoReg || slices.Contains(idleRegisters, strings.ToLower(name))
}

// AddressOf returns an instruction whose address is v. That is always a bare register, which any access takes.
func (t *Target) AddressOf(s *mach.Selection, v ir.Value, _ string) *mach.Inst {
	return s.Out.NewInst(mach.Inst{Op: PRFM, Size: 8}, t.selector(s).baseAt(v))
}

// ReadCondition sets a word by the flags.
func (t *Target) ReadCondition(s *mach.Selection, dst mach.VReg, cond uint8) {
	t.selector(s).choose(CSINC, 4, cond^1, dst, zr.Use(), zr.Use())
}

// namedRegisters returns those that a statement has among its clobbers, or as the place of an operand.
func namedRegisters(source *ir.Assembly) (named []mach.Reg) {
	for _, name := range source.Clobbers {
		named = append(named, registerOfList(name))
	}
	for _, o := range source.Operands {
		named = append(named, registerOfCode(o.Code))
	}
	return named
}

// selectAssembly emits a statement, and sees to the registers of it that the allocator knows nothing of.
func (s selector) selectAssembly(v ir.Value) {
	asm.Select(s.Selection, s.t, v, ASM)
	if s.Sig == nil || s.Sig.Attrs&ir.Naked != 0 {
		return
	}
	for _, r := range namedRegisters(s.Assembly(v)) {
		isGos := r == x18 || r >= fp-goRegisters && r <= lr
		switch {
		case isGos && s.Sig.Conv == ir.ConvGo:
			ir.Refuse(s.At(v).Pos, "inline assembly cannot change x%d in Go's assembly", number(r))
		case r == fp || r == lr, r >= p0+8 && usesSVE(nil, s.Sig): // a function that calls saves these
			s.Out.Frame.HasCalls = true
		}
	}
}

// keepAssembly adds a statement, and the moves to and from the registers that it borrows.
func (fr *framer) keepAssembly(in *mach.Inst) {
	statement := &fr.Assembled.Statements[in.Imm]
	if fr.pointer && slices.Contains(namedRegisters(statement.Source), fp) {
		ir.Refuse(in.Pos, "this needs the register x29, which the function reserves for its frame")
	}
	var after []*mach.Inst
	for i, o := range statement.Source.Operands {
		borrowed := registerOfCode(o.Code)
		if o.Place != ir.InRegister || !isBorrowed(borrowed) {
			continue
		}
		if own := in.Operands[statement.Arguments[i].First].Reg; o.Output {
			after = append(after, fr.t.Move(fr.Func, gpr, own, borrowed))
		} else {
			fr.Keep(fr.t.Move(fr.Func, gpr, borrowed, own))
		}
	}
	fr.Keep(in)
	for _, move := range after {
		fr.Keep(move)
	}
}

// AppendOperand spells an operand of inline assembly. Without a modifier a register is an x or a v, whatever it holds.
func (t *Target) AppendOperand(out []byte, o *asm.Operand, modifier string) (text []byte, ok bool) {
	isWordSize := modifier == "w" || modifier == "x"
	switch wantsZero := o.Code == "Z" || o.Code == "z"; {
	case o.Place == ir.InMemory:
		return append(appendBase(out, o.Address), ']'), modifier == "" || modifier == "a"
	case o.Place == ir.InRegister && isBorrowed(registerOfCode(o.Code)):
		return appendRegisterOperand(out, registerOfCode(o.Code), o.Type, modifier)
	case o.Place == ir.InRegister:
		return appendRegisterOperand(out, o.Reg, o.Type, modifier)
	case !o.IsSymbol && o.Number == 0 && (isWordSize || wantsZero):
		return appendRegisterOperand(out, zr, ir.I64, modifier)
	}
	return append(out, o.Text...), modifier == "" || isWordSize
}

func appendRegisterOperand(out []byte, r mach.Reg, t ir.Type, modifier string) (text []byte, ok bool) {
	letters := "vbhsdqz" // the first is the usual one
	switch {
	case isGPR(r) && modifier == "a":
		return append(appendReg(append(out, '['), 'x', r), ']'), true
	case isGPR(r):
		letters = "xw"
	case r >= p0:
		letters = "p"
	case t.IsScalable():
		letters = "zbhsdq"
	}
	if modifier == "" {
		modifier = letters[:1]
	}
	return appendReg(out, modifier[0], r), len(modifier) == 1 && strings.Contains(letters, modifier)
}

// FrameRegister reads the name of a register, and returns its number in DWARF.
func (t *Target) FrameRegister(a *asm.Assembler) int32 {
	start := a.Here()
	r, _ := registerNamed(strings.ToLower(a.Word()))
	if r == mach.NoReg || r == zr || r >= p0 {
		a.FailAt(start, "expected a general or a vector register")
	}
	return dwarfNumber(r)
}
