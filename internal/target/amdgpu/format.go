package amdgpu

import (
	"fmt"
	"strconv"

	"github.com/weft/weft/internal/mach"
)

// What Ref.Via adds to a symbol: the halves of its distance, and of that of its entry in the global offset table.
const (
	lowDistance uint8 = iota + 1
	highDistance
	lowEntry
	highEntry
)

// The addends count from the end of s_getpc_b64 to the literals of the two additions after it.
var viaNames = [...]string{"", "@rel32@lo+4", "@rel32@hi+12", "@gotpcrel32@lo+4", "@gotpcrel32@hi+12"}

// The bits of Inst.Size, which say how an access uses the caches. gfx942 has other names for them.
const (
	firstScope uint8 = 1 << iota
	secondScope
)

var specialNames = map[mach.Reg]string{vcc: "vcc", exec: "exec", flatScratch: "flat_scratch", sharedBase: "src_shared_base", privateBase: "src_private_base"}

func appendRegister(out []byte, r mach.Reg, words int) []byte {
	bank, n := "s", int(r)-int(s0)
	switch {
	case isVector(r):
		bank, n = "v", int(r-v0)
	case r >= flatScratch && words == 2:
		return append(out, specialNames[r]...)
	case r >= flatScratch:
		return append(append(out, specialNames[r-mach.Reg(n%2)]...), [...]string{"_lo", "_hi"}[n%2]...)
	}
	if words == 1 {
		return strconv.AppendInt(append(out, bank...), int64(n), 10)
	}
	return fmt.Appendf(out, "%s[%d:%d]", bank, n, n+words-1)
}

func appendOperand(out []byte, in *mach.Inst, i int) []byte {
	switch o := in.Operands[i]; {
	case o.Role != mach.Literal:
		modifiers := modifiersAt(in, i)
		bar := [...]string{"", "|"}[modifiers/absolute]
		out = append(append(out, [...]string{"", "-"}[modifiers&negated]...), bar...)
		return append(appendRegister(out, o.Reg, extentAt(in, i).words()), bar...)
	case o.Reg == absent:
		return append(out, "off"...)
	case o.Reg == inImm:
		return fmt.Appendf(out, "%#x", uint32(in.Imm))
	case o.Reg >= firstFloat:
		return strconv.AppendFloat(out, inlineFloats[o.Reg-firstFloat], 'f', 1, 64)
	default:
		return strconv.AppendInt(out, int64(o.Reg)-int64(inlineZero), 10)
	}
}

// Format appends the instruction as assembly. Inst.Scale counts the last operands that it does not show.
func (t *Target) Format(out []byte, in *mach.Inst, names mach.Namer) []byte {
	out = append(out, rowOf(in.Op).name...)
	separator := " "
	for i := range len(in.Operands) - int(in.Scale) {
		out, separator = appendOperand(append(out, separator...), in, i), ", "
	}
	if in.Ref.Kind != mach.NoRef && in.Ref.Kind != mach.SlotRef {
		out = append(names.AppendRef(append(out, separator...), in.Ref), viaNames[in.Ref.Via]...)
	}
	switch {
	case in.Op == sWait:
		for c, count := range waitsOf(in) {
			if count < noWait {
				out = fmt.Appendf(out, " %s(%d)", counterNames[c], count)
			}
		}
	case in.Op == dsReadPair:
		out = fmt.Appendf(out, " offset0:%d offset1:%d", in.Disp&0xFF, in.Disp>>8)
	case runsOn(in, scalarMemory):
		out = fmt.Appendf(out, ", %#x", in.Disp)
	case in.Disp != 0:
		out = fmt.Appendf(out, " offset:%d", in.Disp)
	}
	if t.generation == gfx942 {
		return append(out, [...]string{"", " sc0", " sc1", " sc0 sc1"}[in.Size]...)
	}
	return append(out, [...]string{"", " glc"}[in.Size&firstScope]...)
}

// Mnemonic names an instruction whose registers need not be allocated.
func (t *Target) Mnemonic(in *mach.Inst) string { return rowOf(in.Op).name }
