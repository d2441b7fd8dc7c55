package mach

// Frame is a function's stack frame.
type Frame struct {
	Slots []Slot
	// Used is the units that the code writes, not counting what calls clobber. The allocator fills it in.
	Used RegSet
	// Reserved is the units that the allocator must leave alone in this function, such as a frame pointer.
	Reserved RegSet
	// Outgoing is the bytes that calls need for their arguments, at the bottom of the frame.
	Outgoing int64
	HasCalls bool
	// Dynamic says that the stack pointer moves after the prologue.
	Dynamic bool
}

// Slot is a piece of the frame.
type Slot struct {
	Size     int64
	Align    int
	Scalable bool // Size is per vscale
	Spill    bool
	// Incoming slots hold the caller's stack arguments, at Offset from the first of them.
	// The others get their Offset when the frame is laid out.
	Incoming bool
	Offset   int64
}

// NewSlot adds a slot.
func (fr *Frame) NewSlot(s Slot) Ref {
	fr.Slots = append(fr.Slots, s)
	return Ref{Kind: SlotRef, Index: uint32(len(fr.Slots) - 1)}
}
