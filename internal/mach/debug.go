package mach

import "github.com/weft/weft/internal/ir"

// DebugInfo is what debug information needs to know of a target.
type DebugInfo struct {
	// Register returns DWARF's number for a register that holds a scalar, or false if it cannot name it.
	Register func(Reg) (number int32, ok bool)
	// ThreadOffset, if it is not 0, is the relocation for a thread-local variable's offset in its module's block,
	// in the size of an address. ThreadSuffix follows a symbol to ask an assembler for it.
	ThreadOffset Reloc
	ThreadSuffix string
}

// Origin says how a debugger finds offset 0 of a frame's slots: at Offset from the caller's stack pointer or, where the
// distance from that varies, in a register.
type Origin struct {
	Register Reg
	Offset   int64
}

// Home is where selection has put the value of a Binding.
type Home struct {
	Kind   HomeKind
	Reg    Reg
	VReg   VReg
	Slot   uint32
	Offset int64
}

// HomeKind says which fields of a Home count.
type HomeKind uint8

// The kinds of home.
const (
	Nowhere           HomeKind = iota
	ArrivesIn                  // Reg has it when the function starts
	DefinedAs                  // the instruction that defines VReg leaves it there
	AddressOfSlot              // it is the address of Slot
	AmongArguments             // it lies at Offset from the first stack argument
	AddressOfArgument          // it is the address of that place
)

// findHomes fills in Out.Homes. It only looks, and so asks for no value to be computed.
func (s *Selection) findHomes() {
	for i := range s.Bindings {
		s.Out.Homes = append(s.Out.Homes, s.homeOf(&s.Bindings[i]))
	}
}

func (s *Selection) homeOf(b *ir.Binding) Home {
	v := s.Resolve(b.Value)
	switch in := s.At(v); {
	case v == ir.None || !isSameNumber(b.Type, in.Type):
	case in.Op == ir.Alloca:
		if s.slots[v].Kind == SlotRef && !in.Has(ir.PerVScale) {
			return Home{Kind: AddressOfSlot, Slot: s.slots[v].Index}
		}
	case in.Op == ir.Param:
		return s.homeOfParam(v)
	case s.regs[v] != 0:
		return Home{Kind: DefinedAs, VReg: s.resolve(s.regs[v])}
	}
	return Home{}
}

// isSameNumber reports whether the low bits of a lowered scalar are those of the value that it stands for.
func isSameNumber(source, lowered ir.Type) bool {
	if source.IsVector() || lowered.IsVector() || lowered.IsAggregate() {
		return false
	}
	return source == lowered || (source.IsInt() || source.IsPtr()) && lowered.IsInt() && lowered.Bits() >= source.Bits()
}

func (s *Selection) homeOfParam(v ir.Value) Home {
	i := int(s.At(v).Aux)
	if !s.calls.assigned || i >= len(s.Params) || s.Params[i] != v {
		return Home{}
	}
	switch place := s.calls.own.Places[i]; {
	case place.Reg != NoReg:
		return Home{Kind: ArrivesIn, Reg: place.Reg}
	case s.calls.overwrites:
		return Home{}
	case s.Sig.Params[i].Attrs&ir.ByVal == 0:
		return Home{Kind: AmongArguments, Offset: place.Offset}
	case place.Offset >= 0 || s.IsNeeded(v): // or else what came in registers is never stored
		return Home{Kind: AddressOfArgument, Offset: place.Offset}
	}
	return Home{}
}
