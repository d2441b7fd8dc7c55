package gofront

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// translator makes the code of one kernel.
type translator struct {
	ir.Builder
	*source
	*activation
	out *goasm.Function
	// floats are the flags of floating-point arithmetic.
	floats ir.Flags
	// The addresses of the arguments and the results. Their offsets depend on the faults and the extras, so are set last.
	arguments, results ir.Value
	extras             map[string]ir.Value // the address of each, by its expression
	variables          []ir.Value          // the slots of those whose address is taken
}

func (t *translator) refuse(format string, args ...any) {
	ir.Refuse(t.Pos, format+" is not supported in a kernel", args...)
}

func (s *source) translateKernel(m *ir.Module, kernel mark) *goasm.Function {
	plain := s.ssa.Func(kernel.decl.Name.Name)
	pos, sig := s.pos(kernel.decl.Name.Pos()), plain.Signature
	m.AliasTags = aliasTags
	out := &goasm.Function{Name: kernel.name, Plain: plain.Name(), Variadic: sig.Variadic(), Code: goasm.NewCode(m, kernel.name, pos)}
	t := &translator{Builder: ir.Builder{Func: out.Code, Pos: pos}, source: s, out: out, extras: map[string]ir.Value{}}
	if kernel.reassociate {
		t.floats = ir.Reassoc | ir.Contract
	}
	t.arguments = t.PtrAdd(t.Params[0], t.Zero(ir.I64), 1, 0)
	t.results = t.PtrAdd(t.arguments, t.Zero(ir.I64), 1, 0)
	var args []value
	for param := range sig.Params().Variables() {
		out.Params, args = append(out.Params, t.describe(param)), append(args, t.read(param.Type(), t.argument(param.Type())))
	}
	var offsets []int64
	size := int64(0)
	for result := range sig.Results().Variables() {
		size = ir.AlignUp(size, sizes.Alignof(result.Type()))
		out.Results, offsets = append(out.Results, t.describe(result)), append(offsets, size)
		size, out.Keeps = size+sizes.Sizeof(result.Type()), out.Keeps || holdsPointer(result.Type())
	}
	results := t.inline(value{callee: plain}, args)
	t.Pos = pos
	for i, result := range results {
		t.store(sig.Results().At(i).Type(), t.Offset(t.results, offsets[i]), result)
	}
	if t.Return(); len(out.Results) > 0 {
		t.SetArg(t.results, 1, t.Int(ir.I64, ir.AlignUp(out.ArgumentBytes, 8)))
		out.ArgumentBytes = ir.AlignUp(out.ArgumentBytes, 8) + size
	}
	if len(out.Faults) > 0 {
		t.SetArg(t.arguments, 1, t.Int(ir.I64, goasm.FaultBytes))
		out.ArgumentBytes += goasm.FaultBytes
	}
	t.checkEscapes()
	goasm.Finish(out.Code)
	return out
}

func (t *translator) describe(v *types.Var) goasm.Field {
	spelled := types.TypeString(v.Type(), func(p *types.Package) string {
		if p != t.pkg.Types {
			ir.Refuse(t.pos(v.Pos()), "a type of package %s is not supported in a kernel's signature, since the generated code does not import it", p.Name())
		}
		return ""
	})
	return goasm.Field{Name: v.Name(), Type: spelled, Empty: sizes.Sizeof(v.Type()) == 0}
}

// argument returns the address of the next argument.
func (t *translator) argument(of types.Type) ir.Value {
	offset := ir.AlignUp(t.out.ArgumentBytes, sizes.Alignof(of))
	t.out.ArgumentBytes = offset + sizes.Sizeof(of)
	return t.Offset(t.arguments, offset)
}

// extra has the Go side pass an expression, and returns the pointer that is word i of it.
func (t *translator) extra(expression string, of types.Type, i int64) ir.Value {
	if t.extras[expression] == ir.None {
		here := t.Block
		t.Block, t.out.Extras = ir.Entry, append(t.out.Extras, goasm.Field{Name: expression, Type: of.String()})
		t.extras[expression] = t.Memory(ir.Load, pointer, 8, ir.Access{Tag: headerTag}, t.Offset(t.argument(of), 8*i))
		t.Block = here
	}
	return t.extras[expression]
}

// global returns the address of a variable of the package. It travels in an interface, which needs no name for its type.
func (t *translator) global(g *ssa.Global) ir.Value {
	if g.Pkg != t.ssa {
		t.refuse("the variable %s of another package", g.Name())
	}
	return t.extra("&"+g.Name(), types.NewInterfaceType(nil, nil), 1)
}

// fail ends the block with an exit to a Go statement, which may use up to two operands as x and y.
func (t *translator) fail(statement string, operands ...ir.Value) {
	if !slices.Contains(t.out.Faults, statement) {
		t.out.Faults = append(t.out.Faults, statement)
	}
	for i, x := range append([]ir.Value{t.Int(ir.I64, int64(slices.Index(t.out.Faults, statement)+1))}, operands...) {
		t.Store(t.Offset(t.Params[0], 8*int64(i)), x, 8)
	}
	t.Return()
}

// check fails unless a condition holds.
func (t *translator) check(holds ir.Value, statement string, operands ...ir.Value) {
	next, exit := t.newBlock(), t.newBlock()
	t.Branch(holds, ir.Certain-1, next, exit)
	t.Block = exit
	t.fail(statement, operands...)
	t.Block = next
}

func (t *translator) newBlock() ir.Block {
	b := t.NewBlock()
	t.Blocks[b].Pos = t.Pos
	return b
}

// checkEscapes refuses the address of a variable that outlives it: Go would allocate that variable.
func (t *translator) checkEscapes() {
	var cfg analysis.CFG
	var loops analysis.Loops
	cfg.Compute(t.Func)
	loops.Compute(t.Func, &cfg)
	users := map[ir.Value][]ir.Value{}
	for _, b := range cfg.Order {
		for _, v := range t.Blocks[b].Insts {
			for _, arg := range t.Args(v) {
				users[arg] = append(users[arg], v)
			}
		}
	}
	for _, variable := range t.variables {
		home, seen := t.At(variable).Block, map[ir.Value]bool{}
		for work := []ir.Value{variable}; len(work) > 0; work = work[1:] {
			for _, user := range users[work[0]] {
				in := t.At(user)
				repeats := in.Op == ir.Phi && (cfg.Irreducible || loops.IsHeader(in.Block) && loops.Of(in.Block).Contains(home))
				if t.Pos = t.At(variable).Pos; repeats || in.Op == ir.Store && t.Arg(user, 1) == work[0] {
					t.refuse("allocation, which this variable needs since its address outlives it,")
				}
				if in.Type == pointer && in.Op != ir.Load && !seen[user] {
					seen[user], work = true, append(work, user)
				}
			}
		}
	}
}
