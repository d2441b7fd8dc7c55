package gpu

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// undecided is the space of a pointer of which nothing has been seen yet.
const undecided = -1

// inference finds the generic pointers that always lie in one space, and computes them again in that space.
type inference struct {
	*ir.Func
	byValue int        // the space of a kernel's byval parameters
	spaces  []int      // by value
	twins   []ir.Value // by value: the same address in its own space
	open    []ir.Value // values whose twins lack their operands
}

// inferSpaces moves each plain access, and each comparison, to the space that its pointers are known to lie in.
func inferSpaces(f *ir.Func, byValue int) {
	var cfg analysis.CFG
	cfg.Compute(f)
	n := inference{Func: f, byValue: byValue, spaces: make([]int, len(f.Insts)), twins: make([]ir.Value, len(f.Insts))}
	for v := range ir.Value(len(f.Insts)) {
		n.spaces[v] = n.origin(v)
	}
	for changed := true; changed; {
		changed = false
		for _, b := range cfg.Order {
			for _, v := range f.Blocks[b].Insts {
				before := n.spaces[v]
				for _, source := range n.sources(v) {
					n.spaces[v] = meet(n.spaces[v], n.spaces[source])
				}
				changed = changed || n.spaces[v] != before
			}
		}
	}
	for _, b := range cfg.Order {
		for _, v := range f.Blocks[b].Insts {
			n.rewrite(v)
		}
	}
	n.placeTwins()
	f.Sweep()
}

func (n *inference) isScalarPointer(v ir.Value) bool {
	return n.Type(v).IsPtr() && !n.Type(v).IsVector()
}

// sources returns the operands that a pointer may be derived from.
func (n *inference) sources(v ir.Value) []ir.Value {
	if !n.isScalarPointer(v) {
		return nil
	}
	switch args := n.Args(v); n.Op(v) {
	case ir.PtrAdd:
		return args[:1]
	case ir.Select:
		return args[1:]
	case ir.Phi:
		return args
	case ir.AddrSpaceCast:
		if from, to := n.At(v).Spaces(); to == Generic && IsSpace(from) {
			return args
		}
	}
	return nil
}

// origin returns the space of a pointer that is derived from no other.
func (n *inference) origin(v ir.Value) int {
	if !n.isScalarPointer(v) {
		return Generic
	}
	own := n.Type(v).AddrSpace()
	switch op := n.Op(v); {
	case op == ir.Param && n.Sig.Conv == ir.ConvKernel && (own == Generic || own == Global):
		// The host can name only global memory.
		switch attrs := n.Sig.Params[n.At(v).Aux].Attrs; {
		case attrs&ir.ByVal != 0 && own == Generic:
			return n.byValue
		case attrs&(ir.ByVal|ir.ByRef) != 0:
			return own
		case attrs&ir.NoAlias != 0 && attrs&ir.ReadOnly != 0:
			return Unchanging
		}
		return Global
	case own != Generic && own != Global:
		return own
	case op == ir.Undef || n.sources(v) != nil:
		return undecided
	case op == ir.Alloca:
		return Private
	case op == ir.Symbol && n.GlobalOf(v).Kind == ir.Variable && n.GlobalOf(v).Constant:
		return Unchanging
	case op == ir.Symbol && n.GlobalOf(v).Kind == ir.Variable:
		return Global
	}
	return own
}

func meet(a, b int) int {
	switch {
	case a == undecided || a == b:
		return b
	case b == undecided:
		return a
	case typedSpace(a) == typedSpace(b):
		return Global
	}
	return Generic
}

// typedSpace returns the space that a pointer's type names.
func typedSpace(space int) int {
	if space == Unchanging {
		return Global
	}
	return space
}

func (n *inference) rewrite(v ir.Value) {
	switch in := *n.At(v); in.Op {
	case ir.Load, ir.Store, ir.AtomicRMW, ir.CmpXchg, ir.MemCopy, ir.MemMove, ir.MemSet:
		access := in.Access()
		access.Space = n.specialize(v, 0, in.Op == ir.Load)
		if in.Op == ir.MemCopy || in.Op == ir.MemMove {
			access.From = n.specialize(v, 1, true)
		}
		n.At(v).Aux = access.Pack()
	case ir.ICmp:
		if x, y := n.Args2(v); n.spaces[x] > Generic && typedSpace(n.spaces[x]) == typedSpace(n.spaces[y]) {
			n.specialize(v, 0, false)
			n.specialize(v, 1, false)
		}
	}
}

// specialize replaces v's operand i by its twin, and returns the space that v then reads or writes there.
func (n *inference) specialize(v ir.Value, i int, reads bool) uint8 {
	address := n.Arg(v, i)
	space := n.spaces[address]
	if space <= Generic {
		return uint8(n.Type(address).AddrSpace())
	}
	if space == Parameter {
		return Parameter
	}
	twin := n.twin(address, typedSpace(space))
	n.SetArg(v, i, twin)
	if !reads || n.At(v).Has(ir.Volatile) {
		space = typedSpace(space)
	}
	return uint8(space)
}

func (n *inference) twin(v ir.Value, space int) ir.Value {
	in := *n.At(v)
	switch {
	case in.Type.AddrSpace() == space:
		return v
	case n.spaces[v] == undecided:
		return n.Undef(n.Module.Ptr(space))
	case n.twins[v] != ir.None:
	case n.sources(v) == nil:
		n.twins[v] = newCast(n.Func, v, space, in.Pos)
	case in.Op == ir.AddrSpaceCast:
		return n.Arg(v, 0)
	default:
		in.Type = n.Module.Ptr(space)
		n.twins[v], n.open = n.New(in, n.Args(v)...), append(n.open, v)
	}
	return n.twins[v]
}

// placeTwins completes the twins, and puts each after its original.
func (n *inference) placeTwins() {
	for len(n.open) > 0 {
		v := n.open[len(n.open)-1]
		n.open = n.open[:len(n.open)-1]
		for i, arg := range n.Args(v) {
			if n.isScalarPointer(arg) {
				twin := n.twin(arg, typedSpace(n.spaces[v]))
				n.SetArg(n.twins[v], i, twin)
			}
		}
	}
	var source []ir.Value
	for b := range ir.Block(len(n.Blocks)) {
		source = n.Take(b, source)
		if b == ir.Entry {
			for v, twin := range n.twins {
				if twin != ir.None && n.Op(ir.Value(v)).Floats() {
					n.Append(b, twin)
				}
			}
		}
		for _, v := range source {
			n.Append(b, v)
			if twin := n.twins[v]; twin != ir.None {
				n.placeTwin(b, twin)
			}
		}
	}
}

func (n *inference) placeTwin(b ir.Block, twin ir.Value) {
	if n.Op(twin) == ir.PtrAdd {
		builder := ir.Builder{Func: n.Func, Block: b, Pos: n.At(twin).Pos}
		index, t := n.Arg(twin, 1), n.Type(twin).AsInt()
		if offset, constant := n.Sint(index); constant {
			index = n.Int(t, offset)
		}
		index = builder.Resize(ir.SExt, t, index)
		n.SetArg(twin, 1, index)
	}
	n.Append(b, twin)
}
