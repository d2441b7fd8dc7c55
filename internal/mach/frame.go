package mach

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
)

// Frame is a function's stack frame.
type Frame struct {
	Slots []Slot
	// Used is the units that the code writes, not counting what calls clobber. The allocator fills it in.
	Used RegSet
	// Reserved is the units that the allocator must leave alone in this function, such as a frame pointer.
	Reserved RegSet
	// Outgoing is the slot at the bottom of the frame that holds the arguments of calls, if any need it.
	Outgoing Ref
	// Unnamed is the slot in which a variadic function saves its argument registers, if it does.
	Unnamed Ref
	// Scratch is a slot that holds nothing from one instruction to the next, if any needs it.
	Scratch  Ref
	HasCalls bool
	// Prologue is the block that starts by making the frame. It is the entry unless the target is a PrologueDelayer. The
	// blocks that have the frame follow it without a gap, and all others are Frameless.
	Prologue ir.Block
	// Dynamic says that the stack pointer moves after the prologue.
	Dynamic bool
	// Realigned says that a slot needs more alignment than the stack has on entry.
	Realigned bool
	// SecondKey says that the return address is signed with the B key, which unwinders must know.
	SecondKey bool
	// Size is the bytes of stack that the function uses, or in ir.ConvGo those that Go must give it. Finish sets it.
	Size int64
	// Origin is where the slots of fixed size are, once the prologue has run. Finish sets it.
	Origin Origin
	// SharedBytes is the memory of a kernel's workgroup, and Inputs the target's set of what its launch must provide.
	SharedBytes int64
	Inputs      uint32
}

// KeepsFramePointer reports whether the function's attributes ask for a frame pointer, once its calls are selected.
func (f *Func) KeepsFramePointer() bool {
	attrs := f.IR.Sig.Attrs
	return attrs&ir.KeepFramePointer != 0 || attrs&ir.NonLeafFramePointer != 0 && f.Frame.HasCalls
}

// EndsFrameless reports whether Frameless blocks follow those that have the frame. Unwinders must then be told to
// remember their state ahead of the prologue.
func (f *Func) EndsFrameless() bool { return f.Blocks[f.Order[len(f.Order)-1]].Frameless }

// FollowsFrame reports whether the block at a place in the order is the first of those, where they go back to it.
func (f *Func) FollowsFrame(place int) bool {
	return place > 0 && f.Blocks[f.Order[place]].Frameless && !f.Blocks[f.Order[place-1]].Frameless
}

// Slot is a piece of the frame.
type Slot struct {
	Size     int64
	Align    int
	Scalable bool // Size is per vscale
	Spill    bool
	Layer    Layer
	// Incoming slots hold the caller's stack arguments, at Offset from the first of them.
	// The others get their Offset when the frame is laid out.
	Incoming bool
	Offset   int64
}

// Layer orders the slots of a frame that has a stack protector, from low addresses to high. A write that runs past
// the end of an array then reaches only other arrays before it reaches the guard.
type Layer uint8

// The layers.
const (
	BottomLayer Layer = iota // spills, and every slot of a function without a protector
	VariableLayer
	ArrayLayer
	GuardLayer
)

func layerOf(f *ir.Func, alloca *ir.Inst) Layer {
	switch {
	case f.Protector == ir.NoProtector:
		return BottomLayer
	case alloca.Has(ir.HoldsGuard):
		return GuardLayer
	case alloca.Has(ir.HoldsArray):
		return ArrayLayer
	}
	return VariableLayer
}

// NewSlot adds a slot.
func (fr *Frame) NewSlot(s Slot) Ref {
	fr.Slots = append(fr.Slots, s)
	return Ref{Kind: SlotRef, Index: uint32(len(fr.Slots) - 1)}
}

// OutgoingArea returns the slot for the arguments of calls, which it grows to a size and an alignment.
func (fr *Frame) OutgoingArea(size int64, align int) Ref { return fr.grow(&fr.Outgoing, size, align) }

// ScratchArea returns the scratch slot, which it grows to a size and an alignment.
func (fr *Frame) ScratchArea(size int64, align int) Ref { return fr.grow(&fr.Scratch, size, align) }

func (fr *Frame) grow(ref *Ref, size int64, align int) Ref {
	if ref.Kind == NoRef {
		*ref = fr.NewSlot(Slot{})
	}
	slot := &fr.Slots[ref.Index]
	slot.Size, slot.Align = max(slot.Size, size), max(slot.Align, align)
	return *ref
}

// Align returns the largest alignment that a slot of fixed size asks for.
func (fr *Frame) Align() int {
	align := 1
	for i := range fr.Slots {
		if slot := &fr.Slots[i]; !slot.Incoming && !slot.Scalable {
			align = max(align, slot.Align)
		}
	}
	return align
}

// Layout gives the slots their offsets, with no alignment above maxAlign. Those of fixed size lie in one area,
// from the outgoing arguments up, and the scalable ones in another, counted per vscale. It returns both sizes.
// Within a layer small slots come first, where short displacements reach them and little padding is needed.
func (fr *Frame) Layout(maxAlign int) (fixed, scalable int64) {
	outgoing := -1
	if fr.Outgoing.Kind != NoRef {
		outgoing = int(fr.Outgoing.Index)
		fixed = fr.Slots[outgoing].Size
	}
	var ranks uint64
	for i := range fr.Slots {
		ranks |= 1 << fr.Slots[i].rank()
	}
	for ; ranks != 0; ranks &= ranks - 1 {
		for i := range fr.Slots {
			slot, end := &fr.Slots[i], &fixed
			if slot.Incoming || i == outgoing || slot.rank() != bits.TrailingZeros64(ranks) {
				continue
			}
			if slot.Scalable {
				end = &scalable
			}
			slot.Offset = ir.AlignUp(*end, int64(max(1, min(slot.Align, maxAlign))))
			*end = min(slot.Offset+min(slot.Size, hugeFrame), hugeFrame)
		}
	}
	return fixed, scalable
}

// MaxFrameSize is the limit on a frame. It leaves room for a displacement within a slot.
const MaxFrameSize = 1<<31 - 1<<25

// hugeFrame is where the size of a frame saturates, far above what any target accepts.
const hugeFrame = 1 << 60

// rank orders slots by their layer, and then by their size class.
func (s *Slot) rank() int {
	const sizeClasses = 13
	return sizeClasses*int(s.Layer) + min(bits.Len64(uint64(max(s.Size, 1)-1)), sizeClasses-1)
}
