package opt

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// maxFlattened bounds the instructions of a function with all of its calls inlined.
const maxFlattened = 1 << 21

// InlineAll puts every callee that has a body in place of its calls. It refuses recursion.
func (o *Optimizer) InlineAll() {
	graph := callGraph{sizes: map[*ir.Global]int{}, path: []*ir.Global{o.Global}}
	if graph.sizeOf(o.Func) == len(o.Insts) {
		return
	}
	for b := ir.Entry; int(b) < len(o.Blocks); b++ {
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
	g, sig, pos := o.Callee(call), o.Signature(call), o.At(call).Pos
	alike := func(a, b ir.Slot) bool { return a.Type == b.Type }
	if g.Sig.Variadic || !slices.EqualFunc(g.Sig.Params, sig.Params, alike) || !slices.EqualFunc(g.Sig.Results, sig.Results, alike) {
		ir.Refuse(pos, "this target inlines every call, which it cannot do for @%s: it is variadic, or called with other types than its own", g.Name)
	}
	for i, param := range g.Sig.Params {
		if param.Attrs&ir.ByVal == 0 {
			continue
		}
		size, align := o.Module.Size(param.Pointee), uint8(ir.Log2(max(uint64(param.Align), 1)))
		space := uint8(param.Type.AddrSpace())
		slot := o.New(ir.Inst{Op: ir.Alloca, Sub: max(align, uint8(ir.Log2(o.Module.Align(param.Pointee)))), Type: param.Type, Aux: size, Pos: pos})
		fill := ir.Inst{Op: ir.MemCopy, Sub: align, Aux: ir.Access{Space: space, From: space}.Pack(), Pos: pos}
		copies = append(copies, slot, o.New(fill, slot, o.Arg(call, i+1), o.Const(param.Type.AsInt(), size)))
		o.SetArg(call, i+1, slot)
	}
	return copies
}

// callGraph measures functions as they are with their calls inlined.
type callGraph struct {
	sizes map[*ir.Global]int // -1 for those on the path
	path  []*ir.Global
}

func (c *callGraph) sizeOf(f *ir.Func) int {
	size := len(f.Insts)
	c.sizes[f.Global] = -1
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Insts {
			callee := bodyOf(f, v)
			if callee == nil {
				continue
			}
			switch g := callee.Global; c.sizes[g] {
			case -1:
				var names []string
				for _, caller := range append(c.path[slices.Index(c.path, g):], g) {
					names = append(names, "@"+caller.Name)
				}
				ir.Refuse(f.At(v).Pos, "recursion is not supported on this target: %s", strings.Join(names, " calls "))
			case 0:
				c.path = append(c.path, g)
				c.sizes[g] = c.sizeOf(callee)
				c.path = c.path[:len(c.path)-1]
			}
			if size += c.sizes[callee.Global]; size > maxFlattened {
				ir.Refuse(f.At(v).Pos, "this target inlines every call, which makes more than %d instructions here", maxFlattened)
			}
		}
	}
	return size
}
