package opt

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// maxInlinedSize bounds the instructions of a function with all of its calls inlined.
const maxInlinedSize = 1 << 21

// InlineAll puts every callee that has a body in place of its calls, for code that can make none. It refuses recursion.
func (o *Optimizer) InlineAll() {
	graph := callGraph{sizes: map[*ir.Global]int{}, path: []*ir.Global{o.Global}}
	size := graph.sizeOf(o.Func)
	if size == len(o.Insts) {
		return
	}
	for b := ir.Entry; int(b) < len(o.Blocks); b++ { // which reaches the inlined blocks too
		for i := len(o.Blocks[b].Insts) - 1; i >= 0; i-- {
			if call := o.Blocks[b].Insts[i]; bodyOf(o.Func, call) != nil {
				copies := o.copyByValue(call)
				o.Insert(b, i, copies...)
				o.inlineCall(b, i+len(copies))
			}
		}
	}
	o.Sweep()
}

// bodyOf returns the function that v calls, if it is a call and the module has that function's body.
func bodyOf(f *ir.Func, v ir.Value) *ir.Func {
	if f.Op(v) != ir.Call {
		return nil
	}
	if g := f.GlobalOf(f.Resolve(f.Arg(v, 0))); g != nil {
		return g.Func
	}
	return nil
}

// copyByValue returns the instructions that give a callee its own copy of each byval argument.
func (o *Optimizer) copyByValue(call ir.Value) (copies []ir.Value) {
	o.ResolveArgs(call)
	g, pos := o.Callee(call), o.At(call).Pos
	if !matchesDefinition(o.Signature(call), g.Sig) {
		ir.Refuse(pos, "this target inlines every call, which it cannot do for @%s: "+
			"it is variadic, or called with other types than its own", g.Name)
	}
	for i, param := range g.Sig.Params {
		if !isByValue(param) {
			continue
		}
		size, space := o.Module.Size(param.Pointee), uint8(param.Type.AddrSpace())
		statedAlign := uint8(ir.Log2(max(uint64(param.Align), 1)))
		slotAlign := max(statedAlign, uint8(ir.Log2(o.Module.Align(param.Pointee))))
		slot := o.New(ir.Inst{Op: ir.Alloca, Sub: slotAlign, Type: param.Type, Aux: size, Pos: pos})
		fill := ir.Inst{Op: ir.MemCopy, Sub: statedAlign, Aux: ir.Access{Space: space, From: space}.Pack(), Pos: pos}
		copies = append(copies, slot, o.New(fill, slot, o.Arg(call, i+1), o.Const(param.Type.AsInt(), size)))
		o.SetArg(call, i+1, slot)
	}
	return copies
}

// callGraph measures functions as they are with their calls inlined.
type callGraph struct {
	sizes map[*ir.Global]int // or one of the marks below
	path  []*ir.Global       // the callers of the function that is being measured, and that function
}

const (
	unmeasured = 0
	onPath     = -1
)

func (c *callGraph) sizeOf(f *ir.Func) int {
	size := len(f.Insts)
	c.sizes[f.Global] = onPath
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Insts {
			callee := bodyOf(f, v)
			if callee == nil {
				continue
			}
			size += c.sizeOfCallee(callee.Global, f.At(v).Pos)
			if size > maxInlinedSize {
				ir.Refuse(f.At(v).Pos, "this target inlines every call, which makes more than %d instructions here",
					maxInlinedSize)
			}
		}
	}
	return size
}

func (c *callGraph) sizeOfCallee(g *ir.Global, call ir.Pos) int {
	switch c.sizes[g] {
	case onPath:
		var names []string
		for _, caller := range append(c.path[slices.Index(c.path, g):], g) {
			names = append(names, "@"+caller.Name)
		}
		ir.Refuse(call, "recursion is not supported on this target: %s", strings.Join(names, " calls "))
	case unmeasured:
		c.path = append(c.path, g)
		c.sizes[g] = c.sizeOf(g.Func)
		c.path = c.path[:len(c.path)-1]
	}
	return c.sizes[g]
}
