// Package shadow finds the functions of a module that take the place of a library's.
//
// The back end turns some instructions into calls by name: a logarithm calls log, and a long fill calls memset. As in
// C, a function of the module with that name then gets the call, though no instruction refers to it.
package shadow

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// Math returns the functions that a module defines under a name which its own math may call.
func Math(m *ir.Module) (found []*ir.Global) {
	for _, stem := range mathStems(m) {
		for _, suffix := range [...]string{"", "f", "l", "f128"} {
			if g := m.Lookup(stem + suffix); g != nil && g.Func != nil {
				found = append(found, g)
			}
		}
	}
	return found
}

// All is [Math], and the functions that may stand for any other routine of a library.
func All(m *ir.Module) []*ir.Global {
	found := Math(m)
	for _, g := range m.Globals {
		isTransfer := g.Name == "memcpy" || g.Name == "memmove" || g.Name == "memset"
		// The compiler's run-time library and those of vector math have such names.
		isReserved := strings.HasPrefix(g.Name, "__") || strings.HasPrefix(g.Name, "_ZGV")
		if g.Func != nil && (isTransfer || isReserved) {
			found = append(found, g)
		}
	}
	return found
}

// mathStems returns the names, for doubles, of the functions that a module's instructions may become.
func mathStems(m *ir.Module) (stems []string) {
	for _, g := range m.Globals {
		if g.Func == nil {
			continue
		}
		for i := range g.Func.Insts {
			for _, stem := range stemsOf(&g.Func.Insts[i]) {
				if !slices.Contains(stems, stem) {
					stems = append(stems, stem)
				}
			}
		}
	}
	return stems
}

func stemsOf(in *ir.Inst) []string {
	switch in.Op {
	case ir.Math:
		return stemsOfMath(ir.MathFunc(in.Sub))
	case ir.FRem:
		return []string{"fmod"}
	case ir.FMA:
		return []string{"fma"}
	case ir.Sqrt, ir.Floor, ir.Ceil, ir.FTrunc, ir.Round, ir.RoundEven, ir.Rint:
		if in.Type.ElemBits() > 64 { // narrower ones need no library
			return []string{in.Op.String()}
		}
	}
	return nil
}

func stemsOfMath(fn ir.MathFunc) []string {
	switch fn {
	case ir.Sin, ir.Cos:
		return []string{fn.String(), "sincos"}
	case ir.SinPi, ir.CosPi:
		return []string{fn.String(), "sin"}
	case ir.LRint, ir.LRound:
		return []string{fn.String(), "l" + fn.String()}
	}
	return []string{fn.String()}
}
