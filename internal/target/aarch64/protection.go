package aarch64

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// The names of the attributes, and of the module flags, that -mbranch-protection sets.
const (
	branchTargets = "branch-target-enforcement"
	returnSigning = "sign-return-address"
	guardedStack  = "guarded-control-stack"
)

// protection is what a function does against hijacked jumps and returns.
type protection struct {
	marksTargets bool // each place that an indirect branch may reach starts with a bti
	signs        bool // the return address is signed while it lies in memory
	signsLeaves  bool // even if it never does
	secondKey    bool
}

// protectionOf reads a function's attributes. Where it has none, a module flag of 1 stands in, which is how LLVM 18
// and older ask. A flag of 2 says that the attributes are complete.
func protectionOf(f *ir.Func) protection {
	if f.Global == nil || f.Sig.Conv == ir.ConvGo {
		return protection{}
	}
	byDefault := func(name string) bool {
		flag, _ := f.Module.Flag(name)
		return flag.Number == 1
	}
	p := protection{
		marksTargets: byDefault(branchTargets), signs: byDefault(returnSigning),
		signsLeaves: byDefault(returnSigning + "-all"), secondKey: byDefault(returnSigning + "-with-bkey"),
	}
	if value, stated := f.Options[branchTargets]; stated {
		p.marksTargets = value != "false"
	}
	if scope, stated := f.Options[returnSigning]; stated {
		p.signs, p.signsLeaves = scope != "none", scope == "all"
	}
	if key, stated := f.Options[returnSigning+"-key"]; stated {
		p.secondKey = key == "b_key"
	}
	p.signs = p.signs && f.Sig.Attrs&ir.Naked == 0 // it returns by itself, and would not check the signature
	return p
}

// Property returns the protections that a module asks for, or that each of its functions does. A guarded control
// stack asks nothing of the code but that it returns to where it was called from.
func (t *Target) Property(m *ir.Module) mach.Property {
	const aarch64Features = 0xC0000000
	property := mach.Property{Type: aarch64Features}
	for bit, name := range []string{branchTargets, returnSigning, guardedStack} {
		if m.HasFlag(name) || allFunctionsAskFor(m, name) {
			property.Bits |= 1 << bit
		}
	}
	return property
}

func allFunctionsAskFor(m *ir.Module, attribute string) bool {
	found := false
	for _, g := range m.Globals {
		if g.Func == nil || !g.IsDefined() {
			continue
		}
		value, stated := g.Func.Options[attribute]
		if !stated || value == "false" || value == "none" {
			return false
		}
		found = true
	}
	return found
}

// addHint adds an instruction of branch protection, which nothing may move across.
func (fr *framer) addHint(op mach.Opcode) { fr.Keep(fr.newHint(op)) }

func (fr *framer) newHint(op mach.Opcode) *mach.Inst {
	return fr.NewInst(mach.Inst{Op: op, Size: 8, Traits: mach.Skips})
}

// markJumpTargets starts with a bti each block that a jump table, a computed goto or the unwinder leads to.
func (fr *framer) markJumpTargets() {
	inTable := make([]bool, len(fr.Blocks))
	for _, table := range fr.Tables {
		for _, succ := range table.Succs {
			inTable[fr.Blocks[table.From].Succs[succ].Block] = true
		}
	}
	for _, b := range fr.Order {
		if block := &fr.Blocks[b]; inTable[b] || block.Label != 0 || block.Pad != nil {
			block.Insts = slices.Insert(block.Insts, 0, fr.newHint(BTIJ))
		}
	}
}

// isSigned reports whether the function signs its return address, once its frame is laid out.
func (fr *framer) isSigned() bool {
	savesReturnAddress := len(fr.saved) > 0 && fr.saved[0][1] == lr
	return fr.signs && (fr.signsLeaves || savesReturnAddress)
}

// protectEntry starts the prologue. Any function may be called indirectly, if only by a linker's stub, and
// an instruction that signs counts as a bti.
func (fr *framer) protectEntry() {
	switch {
	case fr.isSigned():
		fr.Frame.SecondKey = fr.secondKey
		fr.changeSignature(PACIASP, PACIBSP)
	case fr.Frame.Prologue == ir.Entry:
		fr.markEntry()
	}
}

func (fr *framer) markEntry() {
	if fr.marksTargets {
		fr.addHint(BTIC)
	}
}

// protectExit adds what comes between the epilogue and a return or a tail call.
func (fr *framer) protectExit(exit *mach.Inst) {
	if fr.isSigned() {
		fr.changeSignature(AUTIASP, AUTIBSP)
	}
	fr.routeTailCall(exit)
}

// routeTailCall moves the callee to x16. A function's entry takes a jump only through that or x17, and the epilogue
// needs those until it ends.
func (fr *framer) routeTailCall(exit *mach.Inst) {
	if fr.marksTargets && exit.Op == BR {
		callee := &exit.Operands[0]
		fr.Keep(fr.t.Move(fr.Func, gpr, x16, callee.Reg))
		callee.Reg = x16
	}
}

// changeSignature signs or authenticates the return address, and tells unwinders.
func (fr *framer) changeSignature(withFirstKey, withSecondKey mach.Opcode) {
	if fr.secondKey {
		fr.addHint(withSecondKey)
	} else {
		fr.addHint(withFirstKey)
	}
	fr.Add(mach.Inst{Op: mach.CFASigned})
}

// selectReturnAddress reads the return address from the frame record, without its signature.
func (s selector) selectReturnAddress(dst mach.VReg) {
	load := mach.Inst{Op: LDR, Size: 8, Disp: 8}
	if !protectionOf(s.Func).signs {
		s.Add(load, dst.Def(), baseIn(fp))
		return
	}
	s.Add(load, lr.Def(), baseIn(fp)) // the epilogue loads it again
	s.Add(mach.Inst{Op: XPACLRI, Size: 8, Traits: mach.Skips})
	s.Put(MOV, 8, 0, dst, lr.Use())
}
