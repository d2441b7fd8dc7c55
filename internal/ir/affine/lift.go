package affine

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// Limits on a nest.
const (
	maxInsts    = 600
	maxAccesses = 48
)

// Function is a function with its analyses.
type Function struct {
	Func    *ir.Func
	CFG     *analysis.CFG
	Loops   *analysis.Loops
	Aliases *analysis.Aliases
}

// lifter builds the description of one nest.
type lifter struct {
	*Nest
	f       *ir.Func
	cfg     *analysis.CFG
	loops   *analysis.Loops
	aliases *analysis.Aliases
	root    *analysis.Loop

	// What shape.go finds.
	flows       []flow
	order       []ir.Block // those that may run
	described   map[*analysis.Loop]*Loop
	assumed     []outcome
	presumed    []ir.Block // those of them that are not plainly invariant
	varying     map[ir.Block]bool
	stores      []ir.Value
	mayHaveLeft bool              // a check of an index comes before the block at hand
	certain     map[ir.Value]bool // loads that run in every iteration
	early       map[ir.Value]bool // those of them that may run before the nest, once its guards hold
	invariant   map[ir.Value]bool

	// What form.go finds.
	forms   map[ir.Value]form
	solving int // phis that have a placeholder
	steps   int
	claims  []claim
	relied  []Poly

	nodes    []*Node
	byValue  map[ir.Value]*Node
	finals   map[ending]*Node
	masks    map[ir.Block]*Node
	unclosed []unclosed
}

// ending is a value as it is when a loop has ended.
type ending struct {
	value ir.Value
	loop  *analysis.Loop
}

// unclosed is a Carried node whose next value is still to be described.
type unclosed struct {
	node *Node
	next ending
}

// Lift describes the nest of a loop, some of whose values are used after it. The error says what stands in the way.
// It adds no more than constants to the function.
func Lift(fn Function, root *analysis.Loop, usedAfter []ir.Value) (*Nest, error) {
	if fn.CFG.Irreducible || !IsPlain(fn.Func, root) {
		return nil, errors.New("it is too large, or has more than arithmetic, loads and stores")
	}
	var l *lifter
	refusal := ir.Catch(func() {
		varying := map[ir.Block]bool{}
		for l == nil || l.findVarying() {
			l = newLifter(fn, root, varying)
			l.survey(root, nil)
		}
		l.run(usedAfter)
	})
	if refusal != nil {
		return nil, errors.New(refusal.Message)
	}
	return l.Nest, nil
}

func newLifter(fn Function, root *analysis.Loop, varying map[ir.Block]bool) *lifter {
	return &lifter{
		Nest: &Nest{Results: map[ir.Value]Address{}},
		f:    fn.Func, cfg: fn.CFG, loops: fn.Loops, aliases: fn.Aliases, root: root,
		flows: make([]flow, len(root.Blocks)), described: map[*analysis.Loop]*Loop{}, varying: varying,
		certain: map[ir.Value]bool{}, early: map[ir.Value]bool{}, invariant: map[ir.Value]bool{},
		forms: map[ir.Value]form{}, byValue: map[ir.Value]*Node{}, finals: map[ending]*Node{},
		masks: map[ir.Block]*Node{},
	}
}

func giveUp(reason string) { ir.Refuse(0, "%s", reason) }

// IsPlain reports whether a loop is small, stores something, and has only operations that a nest may have.
func IsPlain(f *ir.Func, loop *analysis.Loop) bool {
	size, stores := 0, false
	for _, b := range loop.Blocks {
		if size += len(f.Blocks[b].Insts); size > maxInsts {
			return false
		}
		for _, v := range f.Blocks[b].Insts {
			in := f.At(v)
			isKnown := in.Op.IsLanewise() || in.Op.IsOneOf(ir.Phi, ir.Load, ir.Store, ir.PtrAdd, ir.Bitcast, ir.Br,
				ir.CondBr, ir.MemSet, ir.MemCopy, ir.Nop, ir.Prefetch)
			if !isKnown || in.Has(ir.Volatile) || in.Type.IsAggregate() || in.Type.IsVector() || in.Type.Bits() > 64 {
				return false
			}
			stores = stores || in.Op == ir.Store
		}
	}
	return stores
}

func (l *lifter) run(usedAfter []ir.Value) {
	l.Root = l.Loops[0]
	for _, b := range l.order {
		l.liftBlock(b)
	}
	for _, o := range l.assumed {
		l.expect(l.f.Arg(l.f.Terminator(o.block), 0), o.holds, l.loops.Of(o.block))
	}
	for _, v := range usedAfter {
		l.Results[v] = l.addressOf(l.formAt(v, l.root.Parent), l.f.Type(v))
	}
	l.close()
	l.Propagate(l.nodes)
	l.findConditions()
	l.findDependences()
}

func (l *lifter) liftBlock(b ir.Block) {
	source := l.loops.Of(b)
	loop := l.described[source]
	if b == source.Header {
		l.count(source)
		l.repeat(loop)
	}
	for _, v := range l.f.Blocks[b].Insts {
		switch op := l.f.Op(v); {
		case op == ir.Load:
			l.addAccess(l.nodeOf(v))
		case op == ir.Store:
			store := l.access(Store, v)
			store.Args = []*Node{l.nodeAt(l.f.Arg(v, 1), source)}
			l.addAccess(store)
		case l.isTransfer(v):
			l.liftTransfer(v)
		}
	}
}

func (l *lifter) repeat(loop *Loop) {
	if loop.Parent != nil {
		loop.Parent.Body = append(loop.Parent.Body, &Node{Kind: Repeat, Loop: loop})
	}
}

func (l *lifter) addAccess(n *Node) {
	t := n.Type
	isNumber := !t.IsAggregate() && !t.IsVector() && t.Bits() >= 8 && t.Bits() <= 64 && ir.IsPow2(t.Bits())
	if !isNumber || n.Kind == Store && t.IsPtr() || len(l.Accesses) == maxAccesses {
		giveUp("it has too many accesses, or one of a type that cannot be a lane")
	}
	n.Loop.Body, l.Accesses = append(n.Loop.Body, n), append(l.Accesses, n)
}

// close describes what has been put off: the symbols that are in use, and the next values of carried ones.
// Each may bring more of both.
func (l *lifter) close() {
	for done := 0; done < len(l.relied) || len(l.unclosed) > 0; {
		if done < len(l.relied) {
			for v := range l.relied[done].Vars() {
				if v.IsSymbol() && l.Symbol(v) == nil {
					node := l.nodeOf(l.symbols[v-firstSymbol].value)
					l.symbols[v-firstSymbol].node = node
				}
			}
			done++
			continue
		}
		u := l.unclosed[0]
		l.unclosed = l.unclosed[1:]
		u.node.Args = append(u.node.Args, l.nodeAt(u.next.value, u.next.loop))
	}
}

// rely returns the polynomial of a form, and takes on its claims.
func (l *lifter) rely(x form, otherwise string) Poly {
	if !x.ok {
		giveUp(otherwise)
	}
	l.relied = append(l.relied, x.Poly)
	for _, c := range x.claims {
		l.claims, l.relied = appendClaim(l.claims, c), append(l.relied, c.Poly)
	}
	return x.Poly
}

// addressOf relies on the form of a value, and takes the base out of that of a pointer.
func (l *lifter) addressOf(x form, t ir.Type) Address {
	p := l.rely(x, "an address, or a value that is used after it, is not affine")
	if !t.IsPtr() {
		return Address{Offset: p}
	}
	for v := range p.Vars() {
		if v.IsSymbol() && l.f.Type(l.symbols[v-firstSymbol].value) == t && p.Stride(v).Is(1) && t.AddrSpace() == 0 {
			return Address{v, p.Minus(Of(v))}
		}
	}
	giveUp("an address has no base")
	return Address{}
}

func (l *lifter) add(n Node) *Node {
	l.nodes = append(l.nodes, &n)
	return &n
}

func (l *lifter) access(kind Kind, v ir.Value) *Node {
	in, pointer := *l.f.At(v), l.f.Arg(v, 0)
	source := l.loops.Of(in.Block)
	return l.add(Node{
		Kind: kind, Type: l.f.DataType(v), Value: v, Inst: in, Loop: l.described[source],
		Address: l.addressOf(l.formAt(pointer, source), l.f.Type(pointer)), Mask: l.maskOf(in.Block),
	})
}

func (l *lifter) index(t ir.Type, p Poly) *Node {
	if t.IsPtr() {
		giveUp("it computes with a pointer that steps")
	}
	l.relied = append(l.relied, p)
	return l.add(Node{Kind: Index, Type: t, Poly: p})
}

func (l *lifter) outside(v ir.Value) *Node {
	return l.add(Node{Kind: Outside, Type: l.f.Type(v), Value: v})
}

// Operation returns a node for an operation whose type is that of its last operand.
func Operation(op ir.Op, args ...*Node) Node {
	t := args[len(args)-1].Type
	return Node{Kind: Compute, Type: t, Inst: ir.Inst{Op: op, Type: t}, Args: args}
}

func (l *lifter) compute(op ir.Op, args ...*Node) *Node { return l.add(Operation(op, args...)) }

func (l *lifter) not(x *Node) *Node { return l.compute(ir.Xor, x, l.outside(l.f.Bool(true))) }

// nodeAt returns the node of a value as code in some loop sees it.
func (l *lifter) nodeAt(v ir.Value, user *analysis.Loop) *Node {
	v = l.resolve(v)
	ended := l.loops.Of(l.f.At(v).Block)
	if l.isInvariant(v) || encloses(ended, user) {
		return l.nodeOf(v)
	}
	for !encloses(ended.Parent, user) {
		ended = ended.Parent
	}
	key := ending{v, ended}
	if l.finals[key] == nil {
		l.finals[key] = l.final(key, user)
	}
	return l.finals[key]
}

// final returns the node of a value after its loop.
func (l *lifter) final(e ending, user *analysis.Loop) *Node {
	f, t := l.f, l.f.Type(e.value)
	if x := l.formAt(e.value, user); x.ok {
		return l.index(t, l.rely(x, ""))
	}
	var carried *Node
	for _, phi := range f.Phis(e.loop.Header) {
		if l.resolve(f.Incoming(phi, e.loop.Latch)) == e.value && l.nodeOf(phi).Kind == Carried {
			carried = l.nodeOf(phi)
		}
	}
	if carried == nil {
		carried = l.carry(l.outside(f.Undef(t)), e)
	}
	return l.add(Node{Kind: Final, Type: t, Args: []*Node{carried}, Loop: carried.Loop})
}

func (l *lifter) carry(start *Node, next ending) *Node {
	loop := l.described[next.loop]
	n := l.add(Node{Kind: Carried, Type: start.Type, Args: []*Node{start}, Value: next.value, Loop: loop})
	loop.Carried, l.unclosed = append(loop.Carried, n), append(l.unclosed, unclosed{n, next})
	return n
}

// nodeOf returns the node of a value in its own loop.
func (l *lifter) nodeOf(v ir.Value) *Node {
	if l.byValue[v] == nil {
		node := l.describe(v)
		l.byValue[v] = node
	}
	return l.byValue[v]
}

func (l *lifter) describe(v ir.Value) *Node {
	f, in := l.f, *l.f.At(v)
	source := l.loops.Of(in.Block)
	switch {
	case !l.root.Defines(f, v):
		return l.outside(v)
	case in.Op == ir.Load:
		return l.access(Load, v)
	case in.Op == ir.Phi && in.Block != source.Header:
		return l.choice(v)
	case in.Op == ir.Phi:
		if x := l.formOf(v); x.ok {
			return l.index(in.Type, l.rely(x, ""))
		}
		start := l.nodeAt(f.Incoming(v, source.Entering), source.Parent)
		return l.carry(start, ending{f.Incoming(v, source.Latch), source})
	}
	n := Node{Kind: Compute, Type: in.Type, Value: v, Inst: in}
	for _, arg := range slices.Clone(f.Args(v)) {
		n.Args = append(n.Args, l.nodeAt(arg, source))
	}
	if !analysis.CanSpeculate(f, v) && l.isConditional(in.Block) { // a division must not trap where it is skipped
		n.Args[1] = l.compute(ir.Select, l.maskOf(in.Block), n.Args[1], l.outside(f.Int(in.Type, 1)))
	}
	return l.add(n)
}

// choice restates a phi at which branches join as selects.
func (l *lifter) choice(phi ir.Value) (chosen *Node) {
	b := l.f.At(phi).Block
	for i, pred := range l.f.Blocks[b].Preds {
		if !l.isTaken(pred) {
			continue
		}
		x := l.nodeAt(l.f.Arg(phi, i), l.loops.Of(b))
		if chosen != nil {
			x = l.compute(ir.Select, l.maskAlong(pred), x, chosen)
		}
		chosen = x
	}
	return chosen
}
