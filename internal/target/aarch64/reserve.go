package aarch64

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/feature"
)

// reservable are the registers that -ffixed-xN can keep from the code, each by a feature of its own.
// It can name x18 too, which weft never uses.
var reservable = slices.Concat(mach.Range(x1, 7), mach.Range(x8+1, 7), mach.Range(x19+1, 9))

func reservingFeatures() (list []feature.Feature[uint64]) {
	for i, r := range reservable {
		list = append(list, feature.Feature[uint64]{Name: fmt.Sprint("reserve-x", number(r)), Is: firstReserving << i})
	}
	return list
}

func reservedBy(features uint64) (set mach.RegSet) {
	for i, r := range reservable {
		if features&(firstReserving<<i) != 0 {
			set.Add(r)
		}
	}
	return set
}

// need refuses a function whose convention puts a value in a reserved register.
func (s selector) need(r mach.Reg) {
	if s.t.reserved.Has(r) && s.Global != nil {
		ir.Refuse(s.Global.Pos, "@%s passes a value in x%d, which +reserve-x%[2]d keeps from it", s.Name(), number(r))
	}
}

func (s selector) needAll(operands []mach.Operand) {
	for _, o := range operands {
		s.need(o.Reg)
	}
}

// leastIntegers is how many integer registers must be left to allocate: those of any one instruction, and x19.
const leastIntegers = 6

// checkReserved refuses a function that the reserved registers leave no way to compile. It runs after selection.
func (s selector) checkReserved() {
	if s.t.reserved == (mach.RegSet{}) || s.Global == nil {
		return
	}
	if left := len(s.t.info.Registers.Classes[gpr].Regs); left < leastIntegers {
		ir.Refuse(s.Global.Pos, "+reserve-x leaves @%s %d registers, and it needs %d", s.Name(), left, leastIntegers)
	}
	for _, place := range s.t.convention.Params(s.Selection).Places {
		s.need(place.Reg)
	}
	if s.Out.Frame.Unnamed.Kind != mach.NoRef {
		s.needAll(s.t.convention.UnnamedRegisters(s.Selection))
	}
	if s.Out.Frame.HasCalls {
		s.need(x1) // for landing pads and thread-local variables
	}
}

// tailRegister returns the register for the callee of an indirect tail call: one that the epilogue leaves alone, and
// that has no argument.
func (s selector) tailRegister(arguments []mach.Operand) mach.Reg {
	for _, r := range slices.Concat(mach.Range(x8+1, 7), mach.Range(x0, 9)) {
		isArgument := slices.ContainsFunc(arguments, func(o mach.Operand) bool { return o.Reg == r })
		if !isArgument && !s.t.reserved.Has(r) {
			return r
		}
	}
	return x8 + 1 // which need refuses
}
