package amdgpu

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Enter defines the inputs that are needed, and keeps the allocator to the registers that a whole workgroup can have.
func (t *Target) Enter(selection *mach.Selection) {
	s, frame := selector{selection, t}, &selection.Out.Frame
	budget := t.vectorBudget(s.Func)
	frame.Reserved.AddRange(v0+mach.Reg(budget-spillVectors), allVectors-budget+spillVectors)
	var values [packedItems + 1]ir.Value
	for _, v := range s.Blocks[ir.Entry].Insts {
		if in := s.At(v); in.Op == ir.Machine && in.Sub == readInput && s.IsNeeded(v) {
			values[in.Aux], frame.Inputs = v, frame.Inputs|input(in.Aux).bit()
		}
	}
	frame.Inputs |= groupX.bit()
	var defined []mach.Operand
	for in, v := range values {
		if v != ir.None {
			defined = append(defined, s.Result(v).Def().In(registerOf(input(in), frame.Inputs)))
		}
	}
	s.Emit(mach.Inst{Op: mach.Define}, defined...)
	for _, v := range s.Params { // which only the cost model leaves
		if s.IsNeeded(v) {
			s.Emit(mach.Inst{Op: mach.Define}, s.Result(v).Def())
		}
	}
}

// registerOf returns where an input is, or would be, if a kernel has a set of them.
func registerOf(in input, set uint32) mach.Reg {
	if in > itemX {
		return v0 + mach.Reg(in-itemX)%3
	} else if in == itemX {
		return v0
	}
	return s0 + scalarsBefore(in, set)
}

func scalarsBefore(in input, set uint32) (n mach.Reg) {
	for earlier := range in {
		if set&earlier.bit() != 0 {
			if n++; earlier <= dispatchID {
				n++
			}
		}
	}
	return n
}

// vectorBudget returns how many vector registers each wave can have, when the largest workgroup shares four SIMDs.
func (t *Target) vectorBudget(f *ir.Func) int {
	file, granule := 256, 4
	if t.generation >= gfx90a {
		file, granule = 512, 8
	}
	return min(allVectors, file/((maxGroupSize(f)+255)/256)/granule*granule)
}

// spillVectors are kept from the allocator. The lanes of all but the last hold spilled scalars, and through
// that one the scalars that find no room there go to memory.
const spillVectors = 3

// maxScratch is the private memory of one lane, in bytes.
const maxScratch = (1<<13 - 1) * 1024 / 64

// branchReach is how many words a branch can cross.
const branchReach = 1<<15 - 1

// finisher expands what selection and allocation have left.
type finisher struct {
	t   *Target
	f   *mach.Func
	out []*mach.Inst
	pos ir.Pos

	savedExec, base mach.Reg // scalars that the allocator did not use
	carrier         mach.Reg // the first such vector
	lanes           map[uint32]int
	allLanes        bool // the mask is set aside
}

// Finish lays out private memory, expands the pseudo-instructions, and adds the waits and no-ops.
func (t *Target) Finish(f *mach.Func) {
	for _, b := range f.Order {
		for _, in := range f.Blocks[b].Insts {
			for i := range in.Operands {
				if extentAt(in, i) == secondWord {
					in.Operands[i].Reg, in.Form = in.Operands[i].Reg+1, in.Form&^(3<<(2*i))
				}
			}
		}
	}
	scalars, vectors := registersInUse(f)
	e := finisher{t: t, f: f, savedExec: s0 + scalars + scalars%2, carrier: v0 + vectors}
	e.base = e.savedExec + 2
	e.placeScalarSpills()
	if scratchBytes(f) > maxScratch {
		ir.Refuse(f.IR.Global.Pos, "@%s needs more than the %d bytes of private memory", f.IR.Name(), maxScratch)
	}
	whole := findWholeMoves(f)
	for _, b := range f.Order {
		if e.out, e.pos = nil, 0; b == ir.Entry && scratchBytes(f) > 0 && t.generation < gfx942 {
			e.setUpScratch()
		}
		for _, in := range f.Blocks[b].Insts {
			e.pos = in.Pos
			e.cover(whole[in])
			e.expand(in)
		}
		e.cover(false)
		f.Blocks[b].Insts = e.out
	}
	insertWaits(f)
	t.insertNops(f)
	words := 0
	for _, b := range f.Order {
		words += 2 * len(f.Blocks[b].Insts) // at most, the second jump of a block included
	}
	if words > branchReach && len(f.Order) > 1 {
		f.Frame.Inputs |= longJumps.bit()
	}
}

// registersInUse returns how many registers of each bank there are up to the last that f names, or starts with.
func registersInUse(f *mach.Func) (scalars, vectors mach.Reg) {
	scalars, vectors = scalarsBefore(itemX, f.Frame.Inputs), 1+itemDimensions(f.Frame.Inputs&^packedItems.bit())
	for _, b := range f.Order {
		for _, in := range f.Blocks[b].Insts {
			for r := range unitsOf(in) {
				if isVector(r) {
					vectors = max(vectors, r-v0+1)
				} else if r < flatScratch {
					scalars = max(scalars, r-s0+1)
				}
			}
		}
	}
	return scalars, vectors
}

func itemDimensions(inputs uint32) mach.Reg {
	if inputs&(itemZ.bit()|packedItems.bit()) != 0 {
		return 2
	}
	return mach.Reg(inputs >> itemY & 1)
}

func scratchBytes(f *mach.Func) int64 {
	size, _ := f.Frame.Layout(maxScratch)
	return ir.AlignUp(size, 4)
}

// placeScalarSpills moves the slots that only scalars use from memory to the lanes of vector registers.
func (e *finisher) placeScalarSpills() {
	holdsVector := make([]bool, len(e.f.Frame.Slots))
	for _, b := range e.f.Order {
		for _, in := range e.f.Blocks[b].Insts {
			if in.Ref.Kind == mach.SlotRef && (in.Op != spillWords && in.Op != reloadWords || isVector(in.Operands[0].Reg)) {
				holdsVector[in.Ref.Index] = true
			}
		}
	}
	e.lanes = map[uint32]int{}
	next := 0
	for i := range e.f.Frame.Slots {
		if slot := &e.f.Frame.Slots[i]; !holdsVector[i] && next+int(slot.Size/4) <= 64*(spillVectors-1) {
			e.lanes[uint32(i)], next, slot.Size = next, next+int(slot.Size/4), 0
		}
	}
}

func (e *finisher) emit(in mach.Inst, operands ...operand) {
	in.Pos = e.pos
	e.out = append(e.out, newInst(e.f, in, operands...))
}

func (e *finisher) plain(op mach.Opcode, dst operand, sources ...operand) {
	e.emit(mach.Inst{Op: op}, append([]operand{dst.def()}, sources...)...)
}

// setUpScratch points the scratch instructions at the wave's memory. The base of that arrives before the
// workgroup's numbers and the wave's offset after them, so they are moved to where the code expects them.
func (e *finisher) setUpScratch() {
	first, end := s0+scalarsBefore(groupX, e.f.Frame.Inputs), s0+scalarsBefore(itemX, e.f.Frame.Inputs)
	e.plain(sAddLow, physical(flatScratch, 1), physical(first, 1), physical(end+2, 1))
	e.plain(sAddHigh, physical(flatScratch+1, 1), physical(first+1, 1), word(0))
	for r := first; r < end; r++ {
		e.plain(mov32.scalar, physical(r, 1), physical(r+2, 1))
	}
}

// cover makes all lanes run, or again those that should.
func (e *finisher) cover(all bool) {
	mask, saved := physical(exec, 2), physical(e.savedExec, 2)
	if all && !e.allLanes {
		e.plain(mov64.scalar, saved, mask)
		e.plain(mov64.scalar, mask, constant(-1, twoWords))
	} else if e.allLanes && !all {
		e.plain(mov64.scalar, mask, saved)
	}
	e.allLanes = all
}

func (e *finisher) expand(in *mach.Inst) {
	switch {
	case in.Op == moveWords || in.Op == swapWords:
		e.move(in.Op, in.Operands[0].Reg, in.Operands[1].Reg, extentAt(in, 0).words())
	case in.Op == spillWords || in.Op == reloadWords:
		e.spill(in)
	case in.Op == takeAddress:
		e.takeAddress(in.Operands[0].Reg, in.Ref)
	case in.Op == mov32.scalar && in.Ref.Kind == mach.SlotRef:
		e.plain(in.Op, physical(in.Operands[0].Reg, 1), word(e.f.Frame.Slots[in.Ref.Index].Offset))
	case in.Ref.Kind == mach.SlotRef:
		e.reach(in)
	case activates(in) && e.savesMask(in):
	default:
		if in.Traits&(mach.Loads|mach.Stores) == 0 {
			in.Disp = 0
		}
		e.out = append(e.out, in)
	}
}

// savesMask makes one instruction of a copy of the mask and its narrowing.
func (e *finisher) savesMask(in *mach.Inst) bool {
	if len(e.out) == 0 || in.Op != sAnd64 || in.Operands[1].Reg != exec {
		return false
	}
	last, cond := e.out[len(e.out)-1], in.Operands[2]
	if last.Op != mov64.scalar || last.Operands[1] != exec.Use() || cond.Role == mach.Literal {
		return false
	}
	e.out = e.out[:len(e.out)-1]
	e.plain(sAndSaveExec, physical(last.Operands[0].Reg, 2), physical(cond.Reg, 2))
	return true
}

func (e *finisher) move(op mach.Opcode, to, from mach.Reg, words int) {
	with, step := mov32, 1
	if op == moveWords && words > 1 && (!isVector(to) || e.t.generation == gfx942) && (to^from)&1 == 0 {
		with, step = mov64, 2
	}
	var offsets []mach.Reg
	for i := 0; i < words; i += step {
		offsets = append(offsets, mach.Reg(i))
	}
	if to > from {
		slices.Reverse(offsets)
	}
	for _, i := range offsets {
		in, source := mach.Inst{Op: with.scalar, Traits: mach.Copies}, physical(from+i, step)
		if op == swapWords {
			in.Op, source = vSwap, source.def()
		} else if isVector(to) {
			in.Op = with.vector
		}
		e.emit(in, physical(to+i, step).def(), source)
	}
}

func (e *finisher) spill(in *mach.Inst) {
	r, words, stores := in.Operands[0].Reg, extentAt(in, 0).words(), in.Op == spillWords
	if isVector(r) {
		e.accessSlot(stores, physical(r, words), in.Ref, 0)
		return
	}
	lane, inLanes := e.lanes[in.Ref.Index]
	for i := range words {
		scalar, carrier, at := physical(r+mach.Reg(i), 1), physical(e.carrier+spillVectors-1, 1), word(0)
		if inLanes {
			carrier, at = physical(e.carrier+mach.Reg((lane+i)/64), 1), word(int64((lane+i)%64))
		}
		if stores {
			e.plain(vWriteLane, carrier, scalar, at)
		}
		if !inLanes {
			e.cover(true)
			e.accessSlot(stores, carrier, in.Ref, 4*int32(i))
		}
		if !stores {
			e.plain(vReadLane, scalar, carrier, at)
		}
	}
}

func (e *finisher) accessSlot(stores bool, data operand, slot mach.Ref, offset int32) {
	size := 2 + data.extent
	in, operands := mach.Inst{Op: scratchFamily.loads[size], Traits: mach.Loads, Ref: slot, Disp: offset, Pos: e.pos}, []operand{data.def(), off, off}
	if stores {
		in.Op, in.Traits, operands = scratchFamily.stores[size], mach.Stores, []operand{off, data, off}
	}
	e.reach(newInst(e.f, in, operands...))
}

// reach gives an access of a slot its address. Before gfx942 that must have a register.
func (e *finisher) reach(in *mach.Inst) {
	offset := int64(in.Disp) + e.f.Frame.Slots[in.Ref.Index].Offset
	if in.Disp = int32(offset); offset > scratchFamily.most || e.t.generation < gfx942 {
		e.plain(mov32.scalar, physical(e.base, 1), word(offset))
		in.Operands[2], in.Disp = e.base.Use(), 0
	}
	e.out = append(e.out, in)
}

func (e *finisher) takeAddress(to mach.Reg, ref mach.Ref) {
	e.plain(sGetPC, physical(to, 2))
	for i, op := range [...]mach.Opcode{sAddLow, sAddHigh} {
		e.emit(mach.Inst{Op: op, Ref: ref}, physical(to+mach.Reg(i), 1).def(), physical(to+mach.Reg(i), 1))
		ref.Via++
	}
}

// Branch appends a jump to a block.
func (t *Target) Branch(f *mach.Func, out []*mach.Inst, cond *mach.Inst, when bool, to ir.Block) []*mach.Inst {
	ref := mach.Ref{Kind: mach.BlockRef, Index: uint32(to)}
	taken, skipped := sBranch, sBranch
	if cond != nil {
		pair := map[mach.Opcode][2]mach.Opcode{branchOnSCC[1]: branchOnSCC, branchOnExec[1]: branchOnExec}[cond.Op]
		if skipped, taken = pair[0], pair[1]; !when {
			skipped, taken = taken, skipped
		}
	}
	if f.Frame.Inputs&longJumps.bit() == 0 {
		return append(out, f.NewInst(mach.Inst{Op: taken, Ref: ref}))
	}
	const jumpWords = 6
	e := finisher{t: t, f: f, out: out}
	if cond != nil {
		e.emit(mach.Inst{Op: skipped, Traits: mach.Skips}, word(jumpWords))
	}
	ref.Via = lowDistance
	e.takeAddress(jumpPair, ref)
	e.emit(mach.Inst{Op: sSetPC}, physical(jumpPair, 2))
	return e.out
}
