package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// The module flags with which -fcf-protection asks for Intel's control-flow enforcement (CET).
const (
	branchProtection = "cf-protection-branch"
	returnProtection = "cf-protection-return"
)

// Property returns the protections of CET that a module's code is fit for. A shadow stack asks nothing of the code
// but that it returns to where it was called from.
func (t *Target) Property(m *ir.Module) mach.Property {
	const x86Features, branchTracking, shadowStack = 0xC0000002, 1, 2
	property := mach.Property{Type: x86Features}
	if m.HasFlag(branchProtection) {
		property.Bits |= branchTracking
	}
	if m.HasFlag(returnProtection) {
		property.Bits |= shadowStack
	}
	return property
}

// tracksBranches reports whether an indirect jump or call must land on an endbr64, unless it is marked notrack.
func tracksBranches(f *ir.Func) bool { return !isGo(f) && f.Module.HasFlag(branchProtection) }

// isIndirectTarget reports whether a tracked branch may lead to the start of a block: a call through a pointer,
// a computed goto, or the unwinder. The jumps of a switch are not tracked, since their tables are read-only.
func isIndirectTarget(f *mach.Func, b ir.Block) bool {
	if b == f.Order[0] {
		return f.IR.Sig.Attrs&ir.NoBranchCheck == 0
	}
	return f.Blocks[b].Label != 0 || f.Blocks[b].Pad != nil
}

// LoadGuard reads the stack protector's guard from the thread's control block, where Linux's C libraries keep it.
func (t *Target) LoadGuard(b *ir.Builder) ir.Value {
	place, stated := b.Module.Flag("stack-protector-guard")
	if place.Text == "global" || !stated && t.info.Spec.Triple.OS != mach.Linux {
		return ir.None
	}
	const usualOffset = 0x28
	offset := int64(usualOffset)
	if flag, ok := b.Module.Flag("stack-protector-guard-offset"); ok {
		offset = flag.Number
	}
	// It counts as a write, so that two reads are neither merged nor moved.
	load := ir.Inst{Op: ir.Machine, Flags: ir.ReadsMemory | ir.WritesMemory, Type: ir.I64, Aux: uint64(LOADGUARD)}
	return b.Emit(load, b.Int(ir.I64, offset))
}

func isGuardLoad(in *ir.Inst) bool { return in.Op == ir.Machine && mach.Opcode(in.Aux) == LOADGUARD }

func (s selector) selectGuardLoad(v ir.Value) {
	offset, _ := s.Sint(s.Arg(v, 0))
	guard := address{form: threadSegment, disp: int32(offset)}
	if segment, _ := s.Module.Flag("stack-protector-guard-reg"); segment.Text == "gs" {
		guard.form = otherSegment
	}
	s.emit(mach.Inst{Op: MOV, Size: 8}, def(s.Result(v)), at(guard))
}
