package mach

// Reg is a physical register, named by the first of the consecutive units that it covers. Registers that
// overlap, such as ARM's S, D and Q or AMD's tuples, share units. Unit 0 does not exist.
type Reg uint16

// NoReg is no register.
const NoReg Reg = 0

// MaxUnits bounds the units of any target.
const MaxUnits = 384

// RegSet is a set of units.
type RegSet [MaxUnits / 64]uint64

// SetOf returns the set of some units.
func SetOf(regs ...Reg) RegSet {
	var s RegSet
	for _, r := range regs {
		s.Add(r)
	}
	return s
}

// Add adds a unit.
func (s *RegSet) Add(r Reg) { s[r/64] |= 1 << (r % 64) }

// Has reports whether the unit is in the set.
func (s *RegSet) Has(r Reg) bool { return s[r/64]>>(r%64)&1 != 0 }

// AddRange adds the n units from r on.
func (s *RegSet) AddRange(r Reg, n int) {
	for ; n > 0; n, r = n-1, r+1 {
		s.Add(r)
	}
}

// HasAny reports whether one of the n units from r on is in the set.
func (s *RegSet) HasAny(r Reg, n int) bool {
	for ; n > 0; n, r = n-1, r+1 {
		if s.Has(r) {
			return true
		}
	}
	return false
}

// AddAll adds the units of another set.
func (s *RegSet) AddAll(other *RegSet) {
	for i, word := range other {
		s[i] |= word
	}
}

// Overlaps reports whether the set has a unit of another.
func (s *RegSet) Overlaps(other *RegSet) bool {
	for i, word := range other {
		if s[i]&word != 0 {
			return true
		}
	}
	return false
}

// Class is an index into Registers.Classes. 0 is no class.
type Class uint8

// ClassInfo describes the registers that can hold some values.
type ClassInfo struct {
	Name     string
	Regs     []Reg // allocatable, the preferred first
	Units    int   // that each register covers
	Bytes    int   // that a spill saves
	Scalable bool  // Bytes is per vscale
}

// Registers describes a target's registers. Classes that share a unit form a bank. A value may be an operand
// where the instruction reads or writes more or less of its register than its class saves.
type Registers struct {
	Classes []ClassInfo // indexed by Class
	Names   []string    // indexed by unit, for dumps
	Saved   RegSet      // units that a function must restore if it changes them, so they cost more to use
	// HalfSaved is the part of Saved of which a call keeps only the low HalfBytes of each unit.
	HalfSaved RegSet
	HalfBytes int
}

// VReg is a virtual register: an index into Func.VRegs. 0 is none.
type VReg uint32

// VRegInfo describes a virtual register.
type VRegInfo struct {
	Class Class
	// Remat, if set, computes the value from no register, so the allocator may repeat it instead of spilling.
	// Its first operand is the Def. One that Loads a ConstantRef with no Disp must leave those bytes, as they
	// are, in the low part of the register: the load may be folded into a user.
	// A register that only phis use may have it as its sole definition, standing in no block.
	Remat *Inst
}

// Role says how an instruction treats an operand.
type Role uint8

// The roles.
const (
	Use      Role = iota // read before any Def is written
	Def                  // may share a register with a Use that dies here
	EarlyDef             // shares a register with no Use, other than one that it is tied to; also for scratch registers
	Base                 // a Use that is the base of the address
	Index                // a Use that is the index of the address
	Literal              // no register, but a constant whose code, which is the target's own, is in Reg
)

// Operand is a register operand. One with no VReg names the reserved register Reg, which the allocator ignores.
type Operand struct {
	VReg  VReg
	Reg   Reg // set before allocation, it fixes the register
	Role  Role
	Tie   uint8 // of a definition: 1 + the index of the Use whose register it overwrites
	Limit Class // if set, the register must also be of this class
}

// IsDef reports whether the instruction writes the operand.
func (o Operand) IsDef() bool { return o.Role == Def || o.Role == EarlyDef }

// Use returns an operand that reads r.
func (r VReg) Use() Operand { return Operand{VReg: r} }

// Def returns an operand that writes r.
func (r VReg) Def() Operand { return Operand{VReg: r, Role: Def} }

// Over returns an operand that writes r into the register of the instruction's operand i.
func (r VReg) Over(i int) Operand { return Operand{VReg: r, Role: Def, Tie: uint8(i + 1)} }

// Early returns an operand that writes r before the instruction has read its uses.
func (r VReg) Early() Operand { return Operand{VReg: r, Role: EarlyDef} }

// In returns the operand fixed to a register.
func (o Operand) In(r Reg) Operand {
	o.Reg = r
	return o
}

// Use returns an operand that reads the physical register r.
func (r Reg) Use() Operand { return Operand{Reg: r} }

// Def returns an operand that writes the physical register r.
func (r Reg) Def() Operand { return Operand{Reg: r, Role: Def} }

// Range returns n consecutive registers.
func Range(first Reg, n int) []Reg {
	regs := make([]Reg, n)
	for i := range regs {
		regs[i] = first + Reg(i)
	}
	return regs
}
