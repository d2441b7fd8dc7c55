package gpu

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// update says how an assignment changes a variable.
type update uint8

const (
	replaces update = iota
	merges          // in the lanes that run
	gathers         // it adds lanes to a mask that starts empty
)

// variable is assigned at the ends of blocks and read at their starts, until it is put in SSA form.
type variable struct {
	t           ir.Type
	how         update
	assignments []placed
	readers     []ir.Block
	atStart     map[ir.Block]ir.Value
	atEnd       map[ir.Block]ir.Value
	open        []placed // the values of atStart that stand for nothing yet
}

type placed struct {
	block ir.Block
	value ir.Value
}

func (x *variable) assign(b ir.Block, v ir.Value) {
	x.assignments = append(x.assignments, placed{b, v})
}

// variables builds SSA form.
type variables struct {
	f    *ir.Func
	all  []*variable
	made []ir.Value // the phis and unions, which may turn out trivial
}

func (vs *variables) declare(t ir.Type, how update) *variable {
	x := &variable{t: t, how: how, atStart: map[ir.Block]ir.Value{}, atEnd: map[ir.Block]ir.Value{}}
	vs.all = append(vs.all, x)
	return x
}

func (vs *variables) read(x *variable, b ir.Block) ir.Value {
	x.readers = append(x.readers, b)
	return vs.entering(x, b)
}

func (vs *variables) entering(x *variable, b ir.Block) ir.Value {
	if x.atStart[b] == ir.None {
		x.atStart[b] = vs.f.New(ir.Inst{Type: x.t})
		x.open = append(x.open, placed{b, x.atStart[b]})
	}
	return x.atStart[b]
}

func (vs *variables) leaving(x *variable, b ir.Block) ir.Value {
	if v, ok := x.atEnd[b]; ok {
		return v
	}
	return vs.entering(x, b)
}

// resolve replaces the reads of all variables, now that the edges are final.
func (vs *variables) resolve(cfg *analysis.CFG, loops *analysis.Loops) {
	f := vs.f
	for _, x := range vs.all {
		vs.start(x, cfg, loops)
		for _, a := range x.assignments {
			b := ir.Builder{Func: f, Block: a.block, Pos: f.At(f.Terminator(a.block)).Pos}
			switch x.how {
			case merges:
				a.value = b.Emit(ir.Inst{Op: ir.Machine, Sub: Merge, Flags: ir.ReadsMemory, Type: x.t}, vs.leaving(x, a.block), a.value)
			case gathers:
				a.value = b.Apply(ir.Or, vs.leaving(x, a.block), a.value)
				vs.made = append(vs.made, a.value)
			}
			x.atEnd[a.block] = a.value
		}
		for len(x.open) > 0 {
			at := x.open[len(x.open)-1]
			x.open = x.open[:len(x.open)-1]
			vs.define(x, at)
		}
	}
	vs.prune()
	vs.all, vs.made = nil, nil
	f.Sweep()
}

// start gives x its first value as late as can be, so that it is not live around outer loops.
func (vs *variables) start(x *variable, cfg *analysis.CFG, loops *analysis.Loops) {
	top := x.readers[0]
	for _, b := range x.readers {
		top = cfg.CommonDominator(top, b)
	}
	for _, a := range x.assignments {
		top = cfg.CommonDominator(top, a.block)
	}
	for _, b := range x.readers {
		for loop := loops.Of(top); loop != nil && !loop.Contains(b); loop = loops.Of(top) {
			top = cfg.Idom(loop.Header)
		}
	}
	if x.atEnd[top] = vs.f.Undef(x.t); x.how == gathers {
		x.atEnd[top] = vs.f.Bool(false)
	}
}

func (vs *variables) define(x *variable, at placed) {
	var args []ir.Value
	for _, edge := range vs.f.Blocks[at.block].Preds {
		args = append(args, vs.leaving(x, edge.Block))
	}
	if len(args) <= 1 {
		vs.f.Replace(at.value, append(args, vs.f.Undef(x.t))[0])
		return
	}
	vs.f.Redefine(at.value, ir.Phi, args...)
	vs.f.Insert(at.block, 0, at.value)
	vs.made = append(vs.made, at.value)
}

func (vs *variables) prune() {
	for f, changed := vs.f, true; changed; {
		changed = false
		for _, v := range vs.made {
			if f.Op(v) == ir.Copy {
				continue
			}
			only, several := ir.None, false
			for _, arg := range f.ResolveArgs(v) {
				if arg != v && arg != only && (f.Op(v) == ir.Phi || !f.IsZero(arg)) {
					only, several = arg, only != ir.None
				}
				if several {
					break
				}
			}
			if !several && only != ir.None {
				f.Replace(v, only)
				changed = true
			}
		}
	}
}
