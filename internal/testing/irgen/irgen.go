// Package irgen makes random programs for tests. A seed and options give one module, whose function
//
//	void @f(ptr %in, ptr %out)
//
// reads its operands from one buffer and stores what it computes in the other.
//
// Every correct execution leaves the same bytes. Operands are tamed where an operation could trap or give poison,
// a NaN is replaced before its bits can be seen, and arithmetic that may be reordered or fused gets exact operands.
package irgen

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/interp"
	"github.com/weft/weft/internal/ir/text"
)

// Options choose what a program holds. The zero value gives straight code on ordinary types.
type Options struct {
	// Elems are the scalar types, and Lanes the lengths of vectors of them, where 0 is the scalar itself.
	// They default to OrdinaryElems and OrdinaryLanes.
	Elems []ir.Type
	Lanes []int
	// Ops are the operations to try; nil means all of AllOps. Others appear too, to tame operands and results.
	Ops []ir.Op
	// Size is about how many operations are tried; 0 means 20.
	Size int
	// Control adds branches, switches, loops and stack slots, and Calls adds calls of other random functions.
	Control, Calls bool
	// Live is the number of values that stay live from the start of the function to its end.
	Live int
	// KeepAll stores every result, so that none is dead.
	KeepAll bool
	// VScale, if not 0, makes the vectors scalable, for a machine of that vscale.
	VScale int
}

// Sets of types for Options.
var (
	OrdinaryElems = []ir.Type{ir.I8, ir.I16, ir.I32, ir.I64, ir.Float, ir.Double}
	OddElems      = []ir.Type{ir.I1, ir.Int(7), ir.Int(24), ir.Int(48), ir.I128, ir.Int(256), ir.Half, ir.BFloat}
	// LongElems are used as scalars only.
	LongElems     = []ir.Type{ir.FP80, ir.FP128}
	ScalarLanes   = []int{0}
	OrdinaryLanes = []int{0, 2, 4, 8, 16}
	OddLanes      = []int{1, 3, 5, 6, 32, 64}
)

// Program is a module with its input.
type Program struct {
	// Module holds weft's own operations as they are, and Text by their expansions.
	Module *ir.Module
	Func   *ir.Func // @f
	// In and Out are what the buffers hold before the call. Both must be aligned to Align.
	In, Out []byte
	Align   int
	// Results says what is stored where in Out, in rising order.
	Results []Result

	vscale    int
	once      sync.Once
	reference *interp.Outcome
}

// Align is the greatest alignment that a program asks of its buffers.
const Align = 64

// Result is a value that is stored at Offset in the output.
type Result struct {
	Offset int
	Op     ir.Op
	Type   ir.Type
}

// Text returns the module as LLVM IR.
func (p *Program) Text() string { return string(text.Print(p.Module, nil, text.Dialect{})) }

// For returns the module for a target. Where pointers are narrow, that is its text read anew.
func (p *Program) For(layout ir.Layout) (*ir.Module, error) {
	if layout.NarrowSpaces == 0 {
		return p.Module, nil
	}
	return text.Parse("program", p.Text(), text.Options{Layout: func(string) ir.Layout { return layout }})
}

// Reference returns the interpreter's run of the program. Its second buffer is the output.
func (p *Program) Reference() *interp.Outcome {
	p.once.Do(func() {
		p.reference = interp.Run(p.Func, interp.Options{VScale: p.vscale}, interp.Buffer(p.In), interp.Buffer(p.Out))
	})
	return p.reference
}

// ResultAt returns the result that a byte of the output belongs to. Its Op is Invalid for the area at the start,
// which accesses with computed addresses share.
func (p *Program) ResultAt(offset int) (at Result) {
	for _, r := range p.Results {
		if r.Offset <= offset {
			at = r
		}
	}
	return at
}

// generator writes one function.
type generator struct {
	*rand.Rand
	b       ir.Builder
	opts    Options
	program *Program
	in, out ir.Value
	pool    []ir.Value // the values that are defined here
	slots   []slot
	indices []ir.Value // the counters of the loops around here
	kernel  *kernel    // the loop over arrays around here
	depth   int        // of statements and calls
}

func newGenerator(seed uint64, opts Options) *generator {
	if opts.Elems == nil {
		opts.Elems = OrdinaryElems
	}
	if opts.Lanes == nil {
		opts.Lanes = OrdinaryLanes
	}
	if opts.Ops == nil {
		opts.Ops = AllOps()
	}
	if opts.Size == 0 {
		opts.Size = 20
	}
	p := &Program{Module: &ir.Module{AliasTags: []ir.AliasNode{{}}}, Align: Align, vscale: opts.VScale}
	return &generator{Rand: rand.New(rand.NewPCG(seed, 0)), opts: opts, program: p}
}

// Generate returns the program for a seed.
func Generate(seed uint64, opts Options) *Program {
	g := newGenerator(seed, opts)
	p := g.program
	for range sharedBytes {
		p.In, p.Out = append(p.In, byte(g.Uint32())), append(p.Out, byte(g.Uint32()))
	}
	p.Func = g.start("f", ir.Void, nil)
	var live []ir.Value
	for range opts.Live {
		live = append(live, g.input(g.anyType()))
	}
	g.pool = append(g.pool, live...)
	g.statements(g.opts.Size)
	for _, v := range live {
		g.keep(v)
	}
	g.b.Return()
	return p
}

// start adds a function that takes both buffers and then params.
func (g *generator) start(name string, result ir.Type, params []ir.Type) *ir.Func {
	m, f := g.program.Module, new(ir.Func)
	sig := ir.NewSignature(result, append([]ir.Type{m.Ptr(0), m.Ptr(0)}, params...)...)
	global := m.AddGlobal(&ir.Global{Name: name, Kind: ir.Function, Sig: sig, Func: f})
	f.Reset(ir.Header{Module: m, Global: global, Sig: sig})
	g.b, g.in, g.out, g.pool = ir.Builder{Func: f}, f.Params[0], f.Params[1], slices.Clone(f.Params[2:])
	return f
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// oneIn is true once in n times.
func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func isLong(t ir.Type) bool { return t.IsFloat() && t.ElemBits() > 64 }

func (g *generator) anyType() ir.Type {
	elem := pick(g, g.opts.Elems...)
	if isLong(elem) {
		return elem
	}
	return g.vector(pick(g, g.opts.Lanes...), elem)
}

func (g *generator) vector(lanes int, elem ir.Type) ir.Type {
	if g.opts.VScale != 0 && lanes > 1 {
		return ir.Scalable(lanes, elem)
	}
	return ir.Vector(lanes, elem)
}

// atRunTime returns the fixed type that t is when the program runs.
func (g *generator) atRunTime(t ir.Type) ir.Type {
	if t.IsScalable() {
		return ir.Vector(t.Lanes()*g.opts.VScale, t.Elem())
	}
	return t
}

// typeWhere returns a type that suits, by choice that of a recent value. It returns Void if it finds none.
func (g *generator) typeWhere(suits func(ir.Type) bool) ir.Type {
	const tries = 40
	for range tries {
		t := g.anyType()
		if len(g.pool) > 0 && !g.oneIn(3) {
			t = g.b.Type(g.recent())
		}
		if suits(t) {
			return t
		}
	}
	return ir.Void
}

// elemWhere returns a type with the shape of t and lanes that suit, or Void.
func (g *generator) elemWhere(t ir.Type, suits func(ir.Type) bool) ir.Type {
	for _, i := range g.Perm(len(g.opts.Elems)) {
		if elem := g.opts.Elems[i]; suits(elem) && (!isLong(elem) || !t.IsVector()) {
			return t.WithElem(elem)
		}
	}
	return ir.Void
}

func (g *generator) recent() ir.Value {
	const window = 6
	return g.pool[len(g.pool)-1-g.IntN(min(window, len(g.pool)))]
}

// value returns an operand of type t.
func (g *generator) value(t ir.Type) ir.Value {
	if g.oneIn(6) {
		return g.constant(t)
	}
	for _, v := range slices.Backward(g.pool) {
		if g.b.Type(v) == t && !g.oneIn(2) {
			return v
		}
	}
	v := g.input(t)
	g.pool = append(g.pool, v)
	return v
}

// add makes v an operand for later operations, and stores it more often than not.
func (g *generator) add(v ir.Value) {
	if g.pool = append(g.pool, v); g.kernel == nil && !g.oneIn(3) || g.opts.KeepAll {
		g.keep(v)
	}
}
