package gofront

import (
	"go/constant"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/ir"
)

// maxInstructions bounds a kernel with all of its calls inlined.
const maxInstructions = 1 << 18

// activation is one call of a function, as it is being inlined.
type activation struct {
	callee *ssa.Function
	caller *activation
	values map[ssa.Value]value
	starts []ir.Block // by the index of an ssa block
	joins  map[*ssa.Phi]*join
	exit   ir.Block
	// returned has a join for each result.
	returned []*join
}

// join is a value that arrives by several edges: a phi for each scalar, or a slot that each edge fills.
type join struct {
	of types.Type
	value
}

func (t *translator) newJoin(b ir.Block, of types.Type) *join {
	j := &join{of: of}
	if _, isFunction := of.Underlying().(*types.Signature); isFunction {
		return j
	}
	if holdsArray(of) {
		j.value = scalar(t.newSlot(of))
		return j
	}
	for _, l := range t.leavesOf(of) {
		j.parts = append(j.parts, t.NewPhi(b, l.t))
		t.At(j.parts[len(j.parts)-1]).Pos = t.Pos
	}
	return j
}

func (t *translator) arrive(j *join, v value) {
	switch {
	case v.callee != nil && j.callee != nil:
		t.refuse("a function value that is chosen at run time")
	case v.callee != nil:
		j.value = v
	case holdsArray(j.of):
		t.store(j.of, j.parts[0], v)
	default:
		for i, phi := range j.parts {
			t.AppendArg(phi, v.parts[i])
		}
	}
}

func (t *translator) arrived(j *join) value {
	if holdsArray(j.of) {
		return t.load(j.of, j.parts[0])
	}
	return j.value
}

// inline translates a call of a function that has a body, and returns its results.
func (t *translator) inline(function value, args []value) (results []value) {
	f, call := function.callee, t.Pos
	for a := t.activation; a != nil; a = a.caller {
		if a.callee == f {
			t.refuse("recursion, here of %s,", f.Name())
		}
	}
	t.checkPortable(f)
	t.activation = &activation{callee: f, caller: t.activation, values: map[ssa.Value]value{}, joins: map[*ssa.Phi]*join{}, exit: t.newBlock()}
	for i, param := range f.Params {
		t.values[param] = args[i]
	}
	for i, free := range f.FreeVars {
		t.values[free] = function.members[i]
	}
	for result := range f.Signature.Results().Variables() {
		t.returned = append(t.returned, t.newJoin(t.exit, result.Type()))
	}
	t.declareBlocks(f)
	t.Jump(t.starts[0])
	for _, b := range f.DomPreorder() {
		t.Block = t.starts[b.Index]
		for _, in := range b.Instrs {
			if pos := t.pos(in.Pos()); pos != 0 {
				t.Pos = pos
			}
			if t.instruction(in); len(t.Insts) > maxInstructions {
				t.refuse("code of more than %d instructions, with its calls inlined,", maxInstructions)
			}
		}
	}
	t.Block, t.Pos = t.exit, call
	for _, j := range t.returned {
		results = append(results, t.arrived(j))
	}
	t.activation = t.caller
	return results
}

func (t *translator) declareBlocks(f *ssa.Function) {
	loops := loopPositions(f)
	for _, b := range f.Blocks {
		t.Pos = t.firstPos(b)
		start := t.newBlock()
		t.starts, t.Blocks[start].Pos = append(t.starts, start), t.pos(enclosing(loops, b))
		for _, in := range b.Instrs {
			if phi, ok := in.(*ssa.Phi); ok {
				t.joins[phi] = t.newJoin(start, phi.Type())
			}
		}
	}
	if pos := t.pos(f.Pos()); pos != 0 {
		t.Pos = pos
	}
}

func (t *translator) firstPos(b *ssa.BasicBlock) ir.Pos {
	if i := slices.IndexFunc(b.Instrs, func(in ssa.Instruction) bool { return t.pos(in.Pos()) != 0 }); i >= 0 {
		return t.pos(b.Instrs[i].Pos())
	}
	return t.Pos
}

// leaveFor gives the phis of a successor their values. The edge must be the next that is added to it.
func (t *translator) leaveFor(from, to *ssa.BasicBlock) ir.Block {
	for _, in := range to.Instrs {
		if phi, ok := in.(*ssa.Phi); ok {
			t.arrive(t.joins[phi], t.valueOf(phi.Edges[slices.Index(to.Preds, from)]))
		}
	}
	return t.starts[to.Index]
}

func (t *translator) instruction(in ssa.Instruction) {
	switch b := in.Block(); in := in.(type) {
	case *ssa.Jump:
		t.Jump(t.leaveFor(b, b.Succs[0]))
	case *ssa.If:
		t.Branch(t.valueOf(in.Cond).parts[0], 0, t.leaveFor(b, b.Succs[0]), t.leaveFor(b, b.Succs[1]))
	case *ssa.Return:
		for i, result := range in.Results {
			t.arrive(t.returned[i], t.valueOf(result))
		}
		t.Jump(t.exit)
	case *ssa.Panic:
		message := panicMessage(in.X)
		if message == nil {
			t.refuse("a panic with anything but a constant string")
		}
		t.fail("panic(" + strconv.Quote(constant.StringVal(message.Value)) + ")")
	case *ssa.Store:
		t.assign(in)
	case ssa.Value:
		t.values[in] = t.compute(in)
	case *ssa.Defer:
		t.refuse("defer")
	case *ssa.Go:
		t.refuse("starting a goroutine")
	default:
		t.refuse("the use of a map or a channel")
	}
}

func panicMessage(v ssa.Value) *ssa.Const {
	if boxed, ok := v.(*ssa.MakeInterface); ok {
		v = boxed.X
	}
	if c, ok := v.(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.String && (types.IsInterface(c.Type()) || types.Identical(types.Default(c.Type()), types.Typ[types.String])) {
		return c
	}
	return nil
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
		return t.field(v.X.Type().Underlying().(*types.Struct), t.valueOf(v.X), v.Field)
	case *ssa.Call:
		return t.call(v)
	case *ssa.MakeClosure:
		return value{callee: v.Fn.(*ssa.Function), members: t.valuesOf(v.Bindings)}
	case *ssa.Range:
		return t.startRange(v)
	case *ssa.Next:
		return t.nextRune(t.valueOf(v.Iter))
	case *ssa.MakeInterface:
		if !slices.ContainsFunc(*v.Referrers(), func(user ssa.Instruction) bool { _, panics := user.(*ssa.Panic); return !panics }) {
			return value{}
		}
		t.refuse("an interface")
	case *ssa.TypeAssert, *ssa.ChangeInterface:
		t.refuse("an interface")
	case *ssa.MakeSlice, *ssa.MakeMap, *ssa.MakeChan:
		t.refuse("allocation")
	}
	return t.address(v)
}

func (t *translator) valuesOf(vs []ssa.Value) (values []value) {
	for _, v := range vs {
		values = append(values, t.valueOf(v))
	}
	return values
}

func (t *translator) valueOf(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Const:
		return t.constant(v)
	case *ssa.Global:
		return scalar(t.global(v))
	case *ssa.Function:
		return value{callee: v}
	}
	return t.values[v]
}

func (t *translator) constant(c *ssa.Const) value {
	switch of := c.Type(); {
	case c.Value == nil:
		return t.zero(of)
	case is(types.IsBoolean, of):
		return scalar(t.Bool(constant.BoolVal(c.Value)))
	case is(types.IsString, of):
		text := constant.StringVal(c.Value)
		return scalar(t.extra(strconv.Quote(text), types.Typ[types.String], 0), t.Int(ir.I64, int64(len(text))))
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
	x, _ := constant.Float64Val(constant.ToFloat(c))
	if single, _ := constant.Float32Val(constant.ToFloat(c)); of == ir.Float {
		x = float64(single)
	}
	return t.Float(of, x)
}
