package mach

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/ir"
)

// Func is a function in machine instructions. Reset keeps its memory, and ends the life of every Inst.
type Func struct {
	IR        *ir.Func
	Target    Target
	Blocks    []Block    // those of IR keep their numbers, and new ones follow
	Order     []ir.Block // the blocks in use: in reverse postorder until they are laid out
	VRegs     []VRegInfo
	Frame     Frame
	Constants []Constant
	Tables    []Table
	TypeInfos []*ir.Global // see TypeID
	// VariantCallees are the functions that it calls by a convention which a VariantMarker marks.
	VariantCallees []Ref
	Assembled      Assembled
	Demands        []Demand
	Homes          []Home  // of IR.Bindings
	Spare          []*Inst // memory for a pass that rewrites blocks

	insts         arena[Inst]
	operands      arena[Operand]
	vregs         arena[VReg]
	data          arena[byte]
	constantIndex map[uint64]int
}

// Block is a basic block. Its last instruction decides among its successors. That may be a call, whose
// successors are the normal one and the landing pad; each then has no other predecessor.
type Block struct {
	Phis      []Phi
	Insts     []*Inst
	Succs     []ir.Edge
	Preds     []ir.Edge
	Frequency float32   // runs per call of the function
	Chances   []float32 // of each successor
	Loop      ir.Block  // the header of the innermost loop around it, or NoBlock
	Depth     int32     // of loops
	Align     uint8     // bytes; 0 for none
	Label     uint32    // as in IR
	Pad       *Pad      // set for a landing pad
	// Frameless says that it runs before the prologue, or on a way that has none; see Frame.Prologue.
	Frameless bool
	// Continues says that its last instructions have been moved to its successor, which may so read its flags.
	Continues bool
}

// Phi chooses a value by the edge that was taken. Args is in the order of Preds; 0 is an undefined value.
type Phi struct {
	Def  VReg
	Args []VReg
	Pos  ir.Pos
}

// Pad describes a landing pad.
type Pad struct {
	Inst ir.Value // its LandingPad
}

// Constant is an entry of a function's read-only pool.
type Constant struct {
	Bytes []byte
	Align int
}

// Table is a jump table. Entry i is the 32-bit distance from the table to successor Succs[i] of From.
type Table struct {
	From  ir.Block
	Succs []int32
}

// Reset empties f for the code of another function.
func (f *Func) Reset(source *ir.Func, target Target) {
	f.IR, f.Target = source, target
	f.Blocks, f.Order, f.Constants, f.Tables = f.Blocks[:0], f.Order[:0], f.Constants[:0], f.Tables[:0]
	f.VRegs, f.TypeInfos = append(f.VRegs[:0], VRegInfo{}), f.TypeInfos[:0]
	f.VariantCallees, f.Demands, f.Assembled = f.VariantCallees[:0], f.Demands[:0], Assembled{}
	f.Homes = f.Homes[:0]
	f.Frame = Frame{Slots: f.Frame.Slots[:0]}
	f.insts.reset()
	f.operands.reset()
	f.vregs.reset()
	f.data.reset()
	clear(f.constantIndex)
}

// NewBlock adds an empty block, which the caller puts in Order.
func (f *Func) NewBlock() ir.Block {
	n := len(f.Blocks)
	f.Blocks = ir.Extend(f.Blocks)
	b := &f.Blocks[n]
	*b = Block{Phis: b.Phis[:0], Insts: b.Insts[:0], Succs: b.Succs[:0], Preds: b.Preds[:0], Chances: b.Chances[:0], Loop: ir.NoBlock}
	return ir.Block(n)
}

// SplitEdge puts a new block, which holds only a Jump, on the way from from to its successor i.
// The caller puts it in Order.
func (f *Func) SplitEdge(from ir.Block, i int) ir.Block {
	id := f.NewBlock()
	source, middle := &f.Blocks[from], &f.Blocks[id]
	edge := source.Succs[i]
	dest := &f.Blocks[edge.Block]
	source.Succs[i], dest.Preds[edge.Index] = ir.Edge{Block: id}, ir.Edge{Block: id}
	middle.Preds = append(middle.Preds, ir.Edge{Block: from, Index: int32(i)})
	middle.Succs, middle.Chances = append(middle.Succs, edge), append(middle.Chances, 1)
	middle.Insts = append(middle.Insts, f.NewInst(Inst{Op: Jump}))
	middle.Frequency = source.Frequency * source.Chances[i]
	outer := dest
	if source.Depth < dest.Depth {
		outer = source
	}
	middle.Loop, middle.Depth = outer.Loop, outer.Depth
	return id
}

// NewVReg adds a virtual register.
func (f *Func) NewVReg(c Class) VReg {
	f.VRegs = append(f.VRegs, VRegInfo{Class: c})
	return VReg(len(f.VRegs) - 1)
}

// NewInst returns a copy of in, with a copy of these operands, that is in no block yet.
func (f *Func) NewInst(in Inst, operands ...Operand) *Inst {
	p := &f.insts.take(1)[0]
	*p = in
	f.SetOperands(p, operands...)
	return p
}

// SetOperands gives an instruction a copy of the operands.
func (f *Func) SetOperands(in *Inst, operands ...Operand) {
	room := f.operands.take(len(operands))
	copy(room, operands)
	in.Operands = room
}

// NewVRegList returns room for the arguments of a phi.
func (f *Func) NewVRegList(n int) []VReg {
	list := f.vregs.take(n)
	clear(list)
	return list
}

var constantSeed = maphash.MakeSeed()

// Constant returns a reference to these bytes in the pool.
func (f *Func) Constant(data []byte, align int) Ref {
	hash := maphash.Bytes(constantSeed, data)
	i, ok := f.constantIndex[hash]
	if !ok || !bytes.Equal(f.Constants[i].Bytes, data) {
		if f.constantIndex == nil {
			f.constantIndex = map[uint64]int{}
		}
		i = len(f.Constants)
		f.constantIndex[hash] = i
		f.Constants = append(f.Constants, Constant{Bytes: append(f.data.take(len(data))[:0], data...)})
	}
	f.Constants[i].Align = max(f.Constants[i].Align, align)
	return Ref{Kind: ConstantRef, Index: uint32(i)}
}

// TypeID returns the selector that a landing pad receives when it catches the type info g, or anything if g is nil.
func (f *Func) TypeID(g *ir.Global) int {
	i := slices.Index(f.TypeInfos, g)
	if i < 0 {
		i, f.TypeInfos = len(f.TypeInfos), append(f.TypeInfos, g)
	}
	return i + 1
}

// SymbolName returns the name of a reference that IsSymbol. For a numbered label it makes one up.
func (f *Func) SymbolName(r Ref) string {
	switch r.Kind {
	case ExternRef:
		return f.IR.ExternName(ir.Value(r.Index))
	case NamedRef:
		return cmp.Or(f.Assembled.Symbols[r.Index].Name, ".Llabel"+strconv.Itoa(int(r.Index)))
	}
	return f.IR.Module.Globals[r.Index].Name
}

// arena hands out slices that never move, from chunks that it keeps across resets.
type arena[T any] struct {
	chunks [][]T
	next   int
	free   []T
}

const arenaChunk = 512

func (a *arena[T]) reset() { a.next, a.free = 0, nil }

func (a *arena[T]) take(n int) []T {
	for len(a.free) < n {
		if a.next == len(a.chunks) {
			a.chunks = append(a.chunks, make([]T, max(n, arenaChunk)))
		}
		a.free = a.chunks[a.next]
		a.next++
	}
	s := a.free[:n:n]
	a.free = a.free[n:]
	return s
}
