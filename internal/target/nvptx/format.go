package nvptx

import (
	"fmt"
	"math"
	"strconv"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// inImm is the code of a Literal whose value is the instruction's Imm. Any other is its own value, as an int16.
const inImm mach.Reg = 0x8000

func literal(n int16) mach.Operand { return mach.Operand{Role: mach.Literal, Reg: mach.Reg(n)} }

// What Ref.Via makes of a reference.
const (
	ownParam  uint8 = iota + 1 // of the function that a GlobalRef names; Imm is its number
	ownResult                  // this and the next are SlotRefs
	argument                   // of the call that is being made; Index is its number
	result                     // of that call
)

var comparisons = map[ir.Pred]string{
	ir.EQ: "eq", ir.NE: "ne", ir.ULT: "lt", ir.ULE: "le", ir.UGT: "gt", ir.UGE: "ge", ir.SLT: "lt", ir.SLE: "le", ir.SGT: "gt", ir.SGE: "ge",
	ir.FOEQ: "eq", ir.FONE: "ne", ir.FOLT: "lt", ir.FOLE: "le", ir.FOGT: "gt", ir.FOGE: "ge", ir.FORD: "num",
	ir.FUEQ: "equ", ir.FUNE: "neu", ir.FULT: "ltu", ir.FULE: "leu", ir.FUGT: "gtu", ir.FUGE: "geu", ir.FUNO: "nan",
}

// Format appends the instruction as PTX, without its semicolon.
func (t *Target) Format(out []byte, in *mach.Inst, names mach.Namer) []byte {
	p := printer{out, in, names}
	operands := in.Operands
	if in.Op == bra {
		p.text([...]string{"@", "@!"}[in.Cond])
		p.operand(operands[0])
		p.text(" ")
		operands = nil
	}
	if in.Op == call {
		p.call()
		return p.out
	}
	p.mnemonic()
	if in.Operand(mach.Base) != nil || in.Traits&(mach.Loads|mach.Stores) != 0 {
		p.access()
		return p.out
	}
	separator := "\t"
	for _, o := range operands {
		p.text(separator)
		p.operand(o)
		separator = ", "
	}
	if in.Ref.Kind != mach.NoRef {
		p.text(separator)
		p.ref()
	}
	if in.Op >= firstIntrinsic && intrinsics[in.Op-firstIntrinsic].last != "" {
		p.text(separator, intrinsics[in.Op-firstIntrinsic].last)
	}
	return p.out
}

type printer struct {
	out   []byte
	in    *mach.Inst
	names mach.Namer
}

func (p *printer) text(parts ...string) {
	for _, part := range parts {
		p.out = append(p.out, part...)
	}
}

func (p *printer) number(n int64) { p.out = strconv.AppendInt(p.out, n, 10) }

func (p *printer) mnemonic() {
	in := p.in
	p.text(rowOf(in.Op).name, qualifiers(in.Form).String())
	switch in.Op {
	case setp:
		p.text(".", comparisons[ir.Pred(in.Cond)])
	case atom:
		p.text(".", updates[in.Cond].name)
		if kind(in.Size) == f16 {
			p.text(".noftz")
		}
	case atomCAS:
		p.text(".cas")
	case ld, st:
		if n := len(p.data()); n > 1 {
			p.text(".v", strconv.Itoa(n))
		}
	}
	p.text(kindNames[in.Size], kindNames[in.Scale])
}

// data returns the operands of an access other than its address, which is last.
func (p *printer) data() []mach.Operand {
	if p.in.Operand(mach.Base) != nil {
		return p.in.Operands[:len(p.in.Operands)-1]
	}
	return p.in.Operands
}

func (p *printer) access() {
	p.text("\t")
	switch data := p.data(); p.in.Op {
	case ld:
		p.vector(data)
		p.text(", ")
		p.address()
	case st:
		p.address()
		p.text(", ")
		p.vector(data)
	default:
		p.operand(data[0])
		p.text(", ")
		p.address()
		for _, o := range data[1:] {
			p.text(", ")
			p.operand(o)
		}
	}
}

func (p *printer) vector(lanes []mach.Operand) {
	if len(lanes) == 1 {
		p.operand(lanes[0])
		return
	}
	separator := "{"
	for _, o := range lanes {
		p.text(separator)
		p.operand(o)
		separator = ", "
	}
	p.text("}")
}

func (p *printer) address() {
	p.text("[")
	if base := p.in.Operand(mach.Base); base != nil {
		p.operand(*base)
	} else {
		p.ref()
	}
	if p.in.Disp != 0 {
		p.text("+")
		p.number(int64(p.in.Disp))
	}
	p.text("]")
}

func (p *printer) ref() {
	switch r := p.in.Ref; {
	case r.Via == ownResult:
		p.text(ownResultName)
	case r.Via == result:
		p.text(resultName)
	case r.Via == argument:
		p.text(argumentName(int(r.Index)))
	case r.Kind == mach.SlotRef:
		p.text(slotName(int(r.Index)))
	case r.Via == ownParam:
		p.text(paramName(string(p.names.AppendRef(nil, r)), int(p.in.Imm)))
	default:
		p.out = p.names.AppendRef(p.out, r)
	}
}

func (p *printer) operand(o mach.Operand) {
	if o.Role != mach.Literal {
		p.text(registers.Classes[o.Limit].Name)
		p.number(int64(o.VReg))
		return
	}
	value := int64(int16(o.Reg))
	if o.Reg == inImm {
		value = p.in.Imm
	}
	switch k := kind(p.in.Size); {
	case k == f32:
		p.out = fmt.Appendf(p.out, "0f%08X", uint32(value))
	case k == f64:
		p.out = fmt.Appendf(p.out, "0d%016X", uint64(value))
	case value == math.MinInt64: // its magnitude is no signed number
		p.text("0x8000000000000000")
	default:
		p.number(value)
	}
}

func (p *printer) call() {
	in, direct := p.in, len(p.in.Operands) == 0
	if p.text("call"); direct {
		p.text(".uni")
	}
	if p.text("\t"); in.Cond == 1 {
		p.text("(", resultName, "), ")
	}
	if direct {
		p.ref()
	} else {
		p.operand(in.Operands[0])
	}
	p.text(", (")
	for i := range int(in.Imm) {
		if i > 0 {
			p.text(", ")
		}
		p.text(argumentName(i))
	}
	if p.text(")"); !direct {
		p.text(", ", prototypeName)
	}
}

// Mnemonic names an instruction whose registers need not be allocated.
func (t *Target) Mnemonic(in *mach.Inst) string { return rowOf(in.Op).name }
