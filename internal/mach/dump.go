package mach

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// Dump lists the function for people, at any stage:
//
//	b1: <- b0 b1
//	  %3 = phi %2, %5
//	  %5 = add %3, [%1 + %4*4 + 8]      before allocation
//	  %5:rax = add %3:rax, $1           after it, or where an operand's register is fixed
func (f *Func) Dump() string {
	var out strings.Builder
	fmt.Fprintf(&out, "func @%s\n", f.IR.Name())
	for _, b := range f.Order {
		block := &f.Blocks[b]
		fmt.Fprintf(&out, "b%d:%s", b, edgeList(" <-", block.Preds))
		for _, phi := range block.Phis {
			var args []string
			for _, arg := range phi.Args {
				args = append(args, f.operandText(arg.Use()))
			}
			fmt.Fprintf(&out, "\n  %s = phi %s", f.operandText(phi.Def.Def()), strings.Join(args, ", "))
		}
		for _, in := range block.Insts {
			out.WriteString("\n  " + f.instText(in))
		}
		out.WriteString(edgeList(" ->", block.Succs) + "\n")
	}
	return out.String()
}

func edgeList(arrow string, edges []ir.Edge) string {
	if len(edges) == 0 {
		return ""
	}
	for _, e := range edges {
		arrow += fmt.Sprintf(" b%d", e.Block)
	}
	return arrow
}

var sharedOpcodeNames = [FirstOpcode]string{
	Copy: "copy", Define: "define", Keep: "keep", Jump: "jump", Join: "join", Split: "split", Insert: "insert",
	CFADefine: "cfa.define", CFASaved: "cfa.saved", CFASigned: "cfa.signed",
	Label: "label", Align: "align", Bytes: "bytes", Word: "word",
	CFARule: "cfa.rule", CFAStart: "cfa.start", CFAEnd: "cfa.end",
	CFARemember: "cfa.remember", CFARestore: "cfa.restore",
}

func (f *Func) instText(in *Inst) string {
	var defs, uses []string
	for _, o := range in.Operands {
		switch {
		case o.IsDef():
			defs = append(defs, f.operandText(o))
		case o.Role == Use || o.Role == Literal:
			uses = append(uses, f.operandText(o))
		}
	}
	if address := f.addressText(in); address != "" {
		uses = append(uses, "["+address+"]")
	}
	if in.Imm != 0 {
		uses = append(uses, fmt.Sprintf("$%d", in.Imm))
	}
	text := strings.TrimSpace(f.opcodeName(in) + " " + strings.Join(uses, ", "))
	if len(defs) == 0 {
		return text
	}
	return strings.Join(defs, ", ") + " = " + text
}

func (f *Func) opcodeName(in *Inst) string {
	if in.Op < FirstOpcode {
		return sharedOpcodeNames[in.Op]
	}
	return f.Target.Mnemonic(in)
}

func (f *Func) operandText(o Operand) string {
	if o.Role == Literal {
		return fmt.Sprintf("literal(%d)", o.Reg)
	}
	var parts []string
	if o.VReg != 0 {
		parts = append(parts, fmt.Sprintf("%%%d", o.VReg))
	}
	if o.Reg != NoReg {
		parts = append(parts, f.registerName(o.Reg))
	}
	if parts == nil {
		return "undef"
	}
	return strings.Join(parts, ":")
}

func (f *Func) registerName(r Reg) string {
	if names := f.Target.Info().Registers.Names; int(r) < len(names) && names[r] != "" {
		return names[r]
	}
	return fmt.Sprintf("unit%d", r)
}

// addressText returns the sum of the terms of an instruction's address, which is empty if it has none.
func (f *Func) addressText(in *Inst) string {
	var terms []string
	if in.Ref.Kind != NoRef {
		terms = append(terms, f.refText(in.Ref))
	}
	if base := in.Operand(Base); base != nil {
		terms = append(terms, f.operandText(*base))
	}
	if index := in.Operand(Index); index != nil {
		terms = append(terms, fmt.Sprintf("%s*%d", f.operandText(*index), in.Scale))
	}
	if in.Disp != 0 {
		terms = append(terms, fmt.Sprint(in.Disp))
	}
	return strings.Join(terms, " + ")
}

func (f *Func) refText(r Ref) string {
	if r.IsSymbol() {
		return "@" + f.SymbolName(r)
	}
	prefixes := map[RefKind]string{ConstantRef: "constant", TableRef: "table", BlockRef: "b", SlotRef: "slot"}
	return fmt.Sprintf("%s%d", prefixes[r.Kind], r.Index)
}
