package x86

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// An operand of inline assembly on the x87 stack is in a vector register, to the allocator. Finish moves it, through
// the scratch slot, as it does the result of a call.

// stackCodes has the constraints for the top of the stack, and for the register below it.
var stackCodes = map[string]mach.Reg{"t": st0, "{st}": st0, "{st(0)}": st0, "u": st0 + 1, "{st(1)}": st0 + 1}

// onStack returns the operands of a statement that are on the stack, from its top down.
func onStack(a *ir.Assembly, outputs bool) (numbers []int) {
	for _, reg := range [...]mach.Reg{st0, st0 + 1} {
		for i, o := range a.Operands {
			if o.Output == outputs && o.Place == ir.InRegister && stackCodes[o.Code] == reg {
				numbers = append(numbers, i)
			}
		}
	}
	return numbers
}

// prepareStack makes sure that the operands on the stack leave no gap in it.
func (s selector) prepareStack(v ir.Value) {
	a := s.Assembly(v)
	for _, outputs := range [...]bool{false, true} {
		for depth, i := range onStack(a, outputs) {
			if stackCodes[a.Operands[i].Code] != st0+mach.Reg(depth) {
				ir.Refuse(s.At(v).Pos, "inline assembly must fill the x87 stack from its top, with one operand each")
			}
			s.scratch()
		}
	}
}

func (fr *framer) onScratch(op mach.Opcode) {
	fr.add(mach.Inst{Op: op, Size: 4, Form: inMemory, Traits: rows[op].memoryTraits(), Ref: fr.Frame.Scratch})
}

func (fr *framer) pushInputs(in *mach.Inst, statement *mach.Statement) {
	for _, i := range slices.Backward(onStack(statement.Source, false)) {
		fr.keep(fr.t.Spill(fr.Func, vec128, fr.Frame.Scratch, in.Operands[statement.Arguments[i].First].Reg))
		fr.onScratch(FLD[statement.Source.Operands[i].Type])
	}
}

// popOutputs empties the stack. The statement has popped each input that is tied to an output or clobbered.
func (fr *framer) popOutputs(in *mach.Inst, statement *mach.Statement) {
	source := statement.Source
	for _, i := range onStack(source, true) {
		fr.onScratch(FSTP[source.Operands[i].Type])
		fr.keep(fr.t.Reload(fr.Func, vec128, in.Operands[statement.Arguments[i].First].Reg, fr.Frame.Scratch))
	}
	for _, i := range onStack(source, false) {
		o := &source.Operands[i]
		clobbers := func(name string) bool { return stackCodes["{"+name+"}"] == stackCodes[o.Code] }
		if o.TiedTo == 0 && !slices.ContainsFunc(source.Clobbers, clobbers) {
			fr.add(mach.Inst{Op: FDROP, Size: 4}, st0.Use())
		}
	}
}

// The layouts of the instructions that name a register of the stack, and perhaps its top too.
var (
	layS  = layout{stackField}
	layTS = layout{topField, stackField}
	layST = layout{stackField, topField}
)

// FDROP copies the top of the stack to one of its registers, and pops it.
var FDROP = system("fstp", layS, 0xDD|tail(0xD8), 0)

// isReversible reports whether a row's name stands for another instruction in Intel's syntax.
func isReversible(r *row) bool {
	isUneven := strings.HasPrefix(r.name, "fsub") || strings.HasPrefix(r.name, "fdiv")
	return isUneven && byte(r.code) != 0xD8 && r.code&hasTail != 0
}

// defineX87 defines the x87 instructions that weft does not use itself.
func defineX87() {
	for i, name := range strings.Fields("fld1 fldl2t fldl2e fldpi fldlg2 fldln2 fldz - f2xm1 fyl2x fptan fpatan " +
		"fxtract fprem1 fdecstp fincstp fprem fyl2xp1 - fsincos frndint fscale fsin fcos") {
		if name != "-" {
			plain(name, 0xD9|tail(0xE8+encoding(i)))
		}
	}
	for n, name := range strings.Fields("add mul com comp sub subr div divr") {
		digit, last := digit(encoding(n)), tail(0xC0+8*encoding(n))
		onMemory("f"+name+"s", 0xD8|digit, 0, 4)
		onMemory("f"+name+"l", 0xDC|digit, 0, 8)
		onMemory("fi"+name+"l", 0xDA|digit, 0, 4)
		system("f"+name, layS, 0xD8|last, 0)
		if !strings.HasPrefix(name, "com") {
			system("f"+name, layTS, 0xD8|last, 0)
			system("f"+name, layST, 0xDC|last, 0)
			system("f"+name+"p", layST, 0xDE|last, 0)
			system("f"+name+"p", layS, 0xDE|last, 0)
		}
	}
	for i, name := range strings.Fields("b e be u nb ne nbe nu") {
		system("fcmov"+name, layTS, 0xDA+encoding(i/4)|tail(0xC0+8*encoding(i%4)), readsFlags)
	}
	for i, name := range strings.Fields("fucomi fcomi fucomip fcomip") {
		code := 0xDB + 4*encoding(i/2) | tail(0xE8+8*encoding(i%2))
		system(name, layTS, code, setsFlags)
		system(name, layS, code, setsFlags)
	}
	system("fld", layS, 0xD9|tail(0xC0), 0)
	system("fxch", layS, 0xD9|tail(0xC8), 0)
	system("ffree", layS, 0xDD|tail(0xC0), 0)
	system("fst", layS, 0xDD|tail(0xD0), 0)
	system("fucom", layS, 0xDD|tail(0xE0), 0)
	system("fucomp", layS, 0xDD|tail(0xE8), 0)
	plain("fsubp", 0xDE|tail(0xE1))
	plain("fdivp", 0xDE|tail(0xF1))
	plain("fxch", 0xD9|tail(0xC9))
	plain("ftst", 0xD9|tail(0xE4))
	plain("fxam", 0xD9|tail(0xE5))
	plain("fucompp", 0xDA|tail(0xE9))
	plain("fcompp", 0xDE|tail(0xD9))
	defineX87Control()
}

func defineX87Control() {
	plain("wait", 0x9B)
	plain("fnclex", 0xDB|tail(0xE2))
	plain("fninit", 0xDB|tail(0xE3))
	narrow("fnstsw", layA, 0xDF|tail(0xE0), untimed, 2)
	onMemory("fnstsw", 0xDD|digit(7), stores, 2)
	onMemory("fldenv", 0xD9|digit(4), 0, 28)
	onMemory("fnstenv", 0xD9|digit(6), stores, 28)
	onMemory("frstor", 0xDD|digit(4), 0, 108)
	onMemory("fnsave", 0xDD|digit(6), stores, 108)
	onMemory("filds", 0xDF|digit(0), 0, 2)
	onMemory("fildl", 0xDB|digit(0), 0, 4)
	onMemory("fistl", 0xDB|digit(2), stores, 4)
	onMemory("fistpl", 0xDB|digit(3), stores, 4)
	onMemory("fisttpl", 0xDB|digit(1), stores, 4)
	onMemory("fisttpll", 0xDD|digit(1), stores, 8)
	onMemory("fsts", 0xD9|digit(2), stores, 4)
	onMemory("fstl", 0xDD|digit(2), stores, 8)
}
