package gofront

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/stretch"
	"github.com/weft/weft/internal/ir"
)

// maxInstructions bounds a loop with all of its calls inlined.
const maxInstructions = 1 << 15

// translator makes the code of one loop.
type translator struct {
	*stretch.Loop
	*Program
	*activation
	out    *Loop
	marker *ssa.Call
	floats ir.Flags // of floating-point arithmetic

	variables   map[types.Object]*variable
	met         []*variable // in that order
	privateTags map[ir.Value]ir.AliasTag
	strings     map[string]ir.Value
	writes      []ir.Value
	stateBytes  int64
}

// activation is the function that has the loop, or one call of a function as it is being inlined.
type activation struct {
	function *ssa.Function
	caller   *activation
	values   map[ssa.Value]value
	// starts has the blocks that have been reached, and reached those of them that are yet to be translated.
	// A block is translated after those on a path to it, and so after its dominators.
	starts  map[*ssa.BasicBlock]ir.Block
	reached []*ssa.BasicBlock
	joins   map[*ssa.Phi]*join
	// region has the blocks of the loop. It is nil for a call.
	region map[*ssa.BasicBlock]bool

	exit    ir.Block
	results []*join
}

func (t *translator) newActivation(f *ssa.Function) *activation {
	return &activation{
		function: f, caller: t.activation,
		values: map[ssa.Value]value{}, starts: map[*ssa.BasicBlock]ir.Block{}, joins: map[*ssa.Phi]*join{},
	}
}

// join is a value that arrives by several edges, each of which fills a slot.
type join struct {
	of      types.Type
	slot    ir.Value
	closure *closure // if the only edge brings one
	edges   int
}

func (t *translator) newJoin(of types.Type) *join {
	defer t.in(ir.Entry)()
	return &join{of: of, slot: t.newSlot(of)}
}

// in moves the builder to the end of a block, and returns what moves it back.
func (t *translator) in(b ir.Block) (restore func()) {
	here := t.Block
	t.Block = b
	return func() { t.Block = here }
}

func (t *translator) arrive(j *join, v value) {
	if j.edges > 0 && (j.closure != nil || v.closure != nil) {
		t.leave("a function value that is chosen at run time")
	}
	j.edges++
	j.closure = v.closure
	if v.closure == nil {
		t.storeLocal(j.of, j.slot, v)
	}
}

func (t *translator) arrived(j *join) value {
	if j.closure != nil {
		return value{closure: j.closure}
	}
	return t.load(j.of, j.slot)
}

// handBack is the panic that ends the translation of a block at an instruction which is Go's to run.
type handBack struct{}

// leave hands back, and notes what for.
func (t *translator) leave(format string, args ...any) { t.leaveWith("", format, args...) }

func (t *translator) leaveWith(remedy, format string, args ...any) {
	t.out.Notes = append(t.out.Notes, Note{token.Pos(t.Pos), fmt.Sprintf(format, args...), remedy})
	panic(handBack{})
}

func (t *translator) translateReached() {
	for len(t.reached) > 0 {
		b := t.reached[0]
		t.reached = t.reached[1:]
		t.Block = t.starts[b]
		t.translateBlock(b)
	}
}

func (t *translator) translateBlock(b *ssa.BasicBlock) {
	defer func() {
		switch r := recover(); r {
		case nil:
		case handBack{}:
			t.Jump(t.Back())
		default:
			panic(r)
		}
	}()
	start := t.Block
	for _, in := range b.Instrs {
		// Code of another package counts as standing where it is called.
		if file := t.FileOf(in.Pos()); file != nil && file.IsOwn {
			t.Pos = ir.Pos(in.Pos())
		}
		if call, ok := in.(*ssa.Call); ok && t.isMarker(call) {
			t.Blocks[start].Pos = t.Pos
			continue
		}
		t.instruction(in)
		t.checkSize()
	}
}

func (t *translator) checkSize() {
	if len(t.Insts) > maxInstructions {
		ir.Refuse(t.Pos, "it is too large, with its calls inlined")
	}
}

// edgeTo gives the phis of a successor their values, and returns where it starts.
func (t *translator) edgeTo(from, to *ssa.BasicBlock) ir.Block {
	if t.region != nil && !t.region[to] {
		return t.Back()
	}
	for _, in := range to.Instrs {
		if phi, ok := in.(*ssa.Phi); ok {
			if t.joins[phi] == nil {
				t.joins[phi] = t.newJoin(phi.Type())
				t.joins[phi].edges++ // its block may be translated before all edges are known
			}
			t.arrive(t.joins[phi], t.valueOf(phi.Edges[slices.Index(to.Preds, from)]))
		}
	}
	return t.startOf(to)
}

func (t *translator) startOf(b *ssa.BasicBlock) ir.Block {
	if _, known := t.starts[b]; !known {
		t.starts[b], t.reached = t.NewLabel(), append(t.reached, b)
	}
	return t.starts[b]
}

func (t *translator) instruction(in ssa.Instruction) {
	t.Unsafe = t.Unsafe || isUnsafe(in)
	switch b := in.Block(); in := in.(type) {
	case *ssa.Jump:
		t.Jump(t.edgeTo(b, b.Succs[0]))
	case *ssa.If:
		t.Branch(t.valueOf(in.Cond).parts[0], 0, t.edgeTo(b, b.Succs[0]), t.edgeTo(b, b.Succs[1]))
	case *ssa.Return:
		for i, result := range in.Results {
			t.arrive(t.results[i], t.valueOf(result))
		}
		t.Jump(t.exit)
	case *ssa.Panic:
		panic(handBack{})
	case *ssa.Store:
		t.assign(in)
	case *ssa.RunDefers: // any way here that deferred something has handed back
	case ssa.Value:
		t.values[in] = t.compute(in)
	case *ssa.Defer:
		t.leave("a defer statement")
	case *ssa.Go:
		t.leave("a go statement")
	default:
		t.leave("the use of a map or a channel")
	}
}

func (t *translator) compute(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Phi:
		return t.arrived(t.joins[v])
	case *ssa.BinOp:
		return t.binary(v)
	case *ssa.UnOp:
		return t.unary(v)
	case *ssa.Convert:
		return t.convert(v)
	case *ssa.ChangeType:
		return t.valueOf(v.X)
	case *ssa.Extract:
		return t.valueOf(v.Tuple).members[v.Index]
	case *ssa.Field:
		return t.field(v.X.Type(), t.valueOf(v.X), v.Field)
	case *ssa.Call:
		return t.callInOrder(v)
	case *ssa.MakeClosure:
		return value{closure: &closure{v.Fn.(*ssa.Function), v.Bindings, t.activation}}
	case *ssa.Range:
		return t.startRange(v)
	case *ssa.Next:
		return t.nextRune(t.valueOf(v.Iter))
	case *ssa.MakeInterface:
		if onlyPanics(v) {
			panic(handBack{})
		}
		t.leave("the use of an interface")
	case *ssa.TypeAssert, *ssa.ChangeInterface:
		t.leave("the use of an interface")
	case *ssa.MakeSlice, *ssa.MakeMap, *ssa.MakeChan:
		t.leaveWith("allocate before the loop", "an allocation")
	}
	return t.address(v)
}

func onlyPanics(v ssa.Value) bool {
	instructions := v.(ssa.Instruction).Block().Instrs
	_, panics := instructions[len(instructions)-1].(*ssa.Panic)
	return panics
}

func (t *translator) valuesOf(vs []ssa.Value) (values []value) {
	for _, v := range vs {
		values = append(values, t.valueOf(v))
	}
	return values
}

func (t *translator) valueOf(v ssa.Value) value { return t.valueIn(t.activation, v) }

func (t *translator) valueIn(a *activation, v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Const:
		return t.constant(v)
	case *ssa.Global:
		return t.global(v)
	case *ssa.Function:
		return value{closure: &closure{function: v}}
	}
	known, ok := a.values[v]
	switch {
	case !ok:
		return t.outside(a, v)
	case known.alias != nil && known.alias.isAddress:
		return t.valueIn(known.alias.home, known.alias.value)
	}
	return known
}

func (t *translator) constant(c *ssa.Const) value {
	switch of := c.Type(); {
	case c.Value == nil:
		return t.zero(of)
	case is(types.IsBoolean, of):
		return scalar(t.Bool(constant.BoolVal(c.Value)))
	case is(types.IsString, of):
		text := constant.StringVal(c.Value)
		return scalar(t.literal(text), t.Int(ir.I64, int64(len(text))))
	case isSigned(of):
		return scalar(t.Int(t.typeOf(of), c.Int64()))
	case is(types.IsInteger, of):
		return scalar(t.Const(t.typeOf(of), c.Uint64()))
	case is(types.IsFloat, of):
		return scalar(t.float(t.typeOf(of), c.Value))
	default:
		return scalar(t.float(t.typeOf(of), constant.Real(c.Value)), t.float(t.typeOf(of), constant.Imag(c.Value)))
	}
}

func (t *translator) float(of ir.Type, c constant.Value) ir.Value {
	if of == ir.Float {
		single, _ := constant.Float32Val(constant.ToFloat(c))
		return t.Float(of, float64(single))
	}
	double, _ := constant.Float64Val(constant.ToFloat(c))
	return t.Float(of, double)
}
