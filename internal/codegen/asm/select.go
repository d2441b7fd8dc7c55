package asm

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// selection collects the registers of one statement.
type selection struct {
	*mach.Selection
	machine   Machine
	pos       ir.Pos
	source    *ir.Assembly
	arguments []mach.Argument
	operands  []mach.Operand
}

// Select emits a lowered Asm as one instruction, and returns it. The opcode is a pseudo-instruction of the target that
// sets the flags, and that the allocator can neither retie nor untie.
func Select(base *mach.Selection, machine Machine, v ir.Value, op mach.Opcode) *mach.Inst {
	s := selection{Selection: base, machine: machine, pos: base.At(v).Pos, source: base.Assembly(v)}
	results := make([]mach.VReg, len(s.source.Operands))
	s.Results(v, results)
	args, conditions := s.Args(v), []func(){}
	for i := range s.source.Operands {
		o, argument := &s.source.Operands[i], mach.Argument{First: len(s.operands)}
		switch {
		case o.Place == ir.InFlags:
			if dst := results[0]; dst != 0 {
				cond := machine.Constraint(o.Code, o.Type).Cond
				conditions = append(conditions, func() { machine.ReadCondition(base, dst, cond) })
			}
			results = results[1:]
		case o.Output && o.Place == ir.InRegister:
			s.addOutput(o, results[0])
			results = results[1:]
		default:
			s.addArgument(o, args[0], &argument)
			args = args[1:]
		}
		s.arguments = append(s.arguments, argument)
	}
	s.checkFixed()
	s.addClobbers()
	s.noteStackUse()

	statements := &s.Out.Assembled.Statements
	in := mach.Inst{Op: op, Traits: mach.Assembles | mach.Loads | mach.Stores, Imm: int64(len(*statements))}
	*statements = append(*statements, mach.Statement{Source: s.source, Arguments: s.arguments})
	emitted := s.Emit(in, s.operands...)
	for _, read := range conditions {
		read()
	}
	return emitted
}

// addRegister adds an operand under the limits of its constraint.
func (s *selection) addRegister(o *ir.AsmOperand, operand mach.Operand) {
	c := s.machine.Constraint(o.Code, o.Type)
	operand.Reg, operand.Limit = c.Reg, c.Limit
	if c.Reg != mach.NoReg && s.classWith(c.Reg) == 0 {
		ir.Refuse(s.pos, "the register %s cannot be an operand of inline assembly in this function", o.Code)
	}
	s.operands = append(s.operands, operand)
}

func (s *selection) addOutput(o *ir.AsmOperand, dst mach.VReg) {
	if dst == 0 {
		dst = s.Temp(o.Type)
	}
	if o.Early {
		s.addRegister(o, dst.Early())
	} else {
		s.addRegister(o, dst.Def())
	}
}

func (s *selection) addArgument(o *ir.AsmOperand, v ir.Value, argument *mach.Argument) {
	switch {
	case o.Place == ir.InMemory:
		argument.Address = s.machine.AddressOf(s.Selection, v, o.Code)
		for _, part := range argument.Address.Operands {
			s.operands = append(s.operands, mach.Operand{VReg: part.VReg, Reg: part.Reg})
		}
	case o.Place == ir.InText && s.Op(v) == ir.Symbol:
		argument.Ref, _ = s.SymbolRef(v)
		argument.Number = o.Offset
	case o.Place == ir.InText:
		argument.Number, _ = s.Sint(v)
	default:
		s.addRegister(o, s.Reg(v).Use())
		if o.TiedTo != 0 {
			s.tie(&s.operands[s.arguments[o.TiedTo-1].First], len(s.operands)-1)
		}
	}
}

func (s *selection) tie(output *mach.Operand, input int) {
	if output.Tie != 0 {
		ir.Refuse(s.pos, "two inputs of this inline assembly are tied to one output")
	}
	output.Tie = uint8(input + 1)
}

// checkFixed refuses two values in one register. An early output may only overwrite the input that is in its own.
func (s *selection) checkFixed() {
	for i := range s.operands {
		o := &s.operands[i]
		if o.Reg == mach.NoReg || o.VReg == 0 {
			continue
		}
		s.Demand(o.Reg)
		for j, other := range s.operands {
			switch {
			case j == i || other.Reg != o.Reg:
			case o.IsDef() == other.IsDef() && o.VReg != other.VReg:
				ir.Refuse(s.pos, "two operands of this inline assembly are in the register %s", s.nameOf(o.Reg))
			case o.Role == mach.EarlyDef && o.Tie == 0:
				s.tie(o, j)
			}
		}
	}
}

func (s *selection) nameOf(r mach.Reg) string { return s.machine.Info().Registers.Names[r] }

// classWith returns the first class that has a register, or 0 if the allocator never uses it.
func (s *selection) classWith(r mach.Reg) mach.Class {
	has := func(c mach.ClassInfo) bool { return slices.Contains(c.Regs, r) }
	return mach.Class(max(0, slices.IndexFunc(s.machine.Info().Registers.Classes, has)))
}

// addClobbers makes each clobbered register an early result that nothing reads. That keeps every operand out of it, and
// has the function save it if it must. A naked function saves nothing.
func (s *selection) addClobbers() {
	for _, name := range s.source.Clobbers {
		r, known := s.machine.Clobber(name)
		if !known && name != "memory" && name != "cc" {
			ir.Refuse(s.pos, "inline assembly clobbers %q, which is no register of this target", name)
		}
		isWritten := slices.ContainsFunc(s.operands, func(o mach.Operand) bool { return o.Reg == r && o.IsDef() })
		isRead := slices.ContainsFunc(s.operands, func(o mach.Operand) bool { return o.Reg == r })
		class := s.classWith(r)
		if class == 0 || isWritten || s.Sig != nil && s.Sig.Attrs&ir.Naked != 0 {
			continue
		}
		s.Demand(r)
		clobber := s.TempIn(class).Early().In(r)
		if isRead {
			clobber.Role = mach.Def
		}
		s.operands = append(s.operands, clobber)
	}
}

// noteStackUse gives a statement that calls or pushes what a call gets: an aligned stack with nothing below it.
func (s *selection) noteStackUse() {
	text := strings.ToLower(s.source.Template.Text)
	words := strings.FieldsFunc(text, func(c rune) bool { return c < 'a' || c > 'z' })
	growers := s.machine.Syntax().Growers
	grows := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(growers, word) })
	switch {
	case s.Sig == nil || s.Sig.Attrs&ir.Naked != 0:
	case s.Sig.Conv == ir.ConvGo && grows:
		ir.Refuse(s.pos, "inline assembly that calls or pushes is not supported in Go's assembly")
	case s.Sig.Conv != ir.ConvGo && (grows || s.source.AlignsStack):
		s.Out.Frame.HasCalls = true
	}
}
