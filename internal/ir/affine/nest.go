// Package affine describes a nest of counted loops whose addresses are affine, and finds its dependences.
//
//	for i := range n {                   loop t1, n trips
//		p := a + i*lda                       loop t2, t1+1 trips
//		for j := 0; j <= i; j++ {    =>          store a + 4*lda*t1 + 4*t2, 0
//			*p++ = 0
//	}}
//
// Each loop gets a counter that starts at 0, and each address becomes a polynomial (poly.go) in the counters and in
// symbols, which are values that the nest does not change. A term has at most one counter, so a stride may be any
// product of symbols. Branches become masks, and the rest of the code a graph of nodes that stands in no block.
//
// The description need not hold for every input. It lists the conditions under which it does (condition.go): that
// each loop runs, that no narrow index wraps, that no bounds check fails, and that arrays lie apart. Who relies on
// it checks those before the nest, and otherwise runs the nest as it was.
package affine

import (
	"github.com/weft/weft/internal/ir"
)

// Nest is a loop with the loops inside it.
type Nest struct {
	Root *Loop
	// Loops has each loop before those inside it, and Accesses the loads and stores in the order of the source.
	Loops    []*Loop
	Accesses []*Node
	// Dependences has an entry for each store and each access, itself included, that may touch the same bytes.
	Dependences []Dependence
	// Results has what the values that are used after the nest come to.
	Results map[ir.Value]Address
	Conditions

	symbols []symbol
}

// Loop runs its body with its counter at 0, 1, 2 and so on.
type Loop struct {
	Counter Var
	Parent  *Loop
	// Trips is at least 1 unless MayBeEmpty is set. It may depend on the counters of the loops around this one.
	Trips      Poly
	MayBeEmpty bool
	// Body has the loads, stores and inner loops, in order.
	Body    []*Node
	Carried []*Node
	// Header is that of the loop in the function. It is NoBlock for one that stands for a memset or a memcpy.
	Header ir.Block
	Pos    ir.Pos
}

// Contains reports whether inner is l or lies inside it.
func (l *Loop) Contains(inner *Loop) bool {
	for inner != nil && inner != l {
		inner = inner.Parent
	}
	return inner != nil
}

// Depth returns 1 for an outermost loop.
func (l *Loop) Depth() int {
	if l.Parent == nil {
		return 1
	}
	return l.Parent.Depth() + 1
}

// Kind says what a node is.
type Kind uint8

// The kinds of node.
const (
	Outside Kind = iota // Value, which is defined before the nest
	Index               // the low bits of Poly
	Compute             // the operation of Inst on Args
	Load                // from Address, where Mask holds
	Store               // Args[0] to Address, where Mask holds
	Carried             // Args[0] in the first iteration of Loop, and later what Args[1] was in the one before
	Final               // what the Carried node Args[0] would be in the iteration after the last
	Repeat              // runs Loop
)

// Node is a value or a statement of a nest.
type Node struct {
	Kind Kind
	// Type is that of the value, or of what is stored.
	Type ir.Type
	Args []*Node
	// Value is what it stands for in the function, if there is such a value.
	Value ir.Value
	// Inst has the operation of a Compute node, and the alignment and the alias tag of an access.
	Inst    ir.Inst
	Poly    Poly
	Address Address
	// Mask is nil for an access that happens in every iteration of its loop.
	Mask *Node
	// Loop is the loop that it stands in, for an access, and else the one that its kind speaks of.
	Loop *Loop
	// Varies has the counters that its value, or the place and value of a store, may depend on.
	Varies Set
}

// Address is some bytes past a pointer, which is a symbol. For an integer, Base is 0.
type Address struct {
	Base   Var
	Offset Poly
}

// Equal reports whether two addresses are the same in every iteration.
func (a Address) Equal(b Address) bool { return a.Base == b.Base && a.Offset.Equal(b.Offset) }

// Sum returns the address as a number.
func (a Address) Sum() Poly { return Of(a.Base).Plus(a.Offset) }

// symbol is an integer, with its sign extended, or a pointer. Most are the same throughout the nest.
// One that is loaded anew in each iteration of one loop, like the start or the length of a row, has that loop in rows.
type symbol struct {
	node  *Node
	value ir.Value
	rows  Set
	// For one that the nest loads, these are the address and the type.
	from   Poly
	loaded ir.Type
}

// Symbol returns the node whose value a symbol is.
func (n *Nest) Symbol(v Var) *Node { return n.symbols[v-firstSymbol].node }

// LoopOf returns the loop of a counter.
func (n *Nest) LoopOf(counter Var) *Loop { return n.Loops[counter-firstCounter] }

// RowsOf returns the counters that the symbols of a polynomial depend on.
func (n *Nest) RowsOf(p Poly) (rows Set) {
	for v := range p.Vars() {
		if v.IsSymbol() {
			rows |= n.symbols[v-firstSymbol].rows
		}
	}
	return rows
}

// VariesOf returns all the counters that a polynomial depends on.
func (n *Nest) VariesOf(p Poly) Set { return p.Counters() | n.RowsOf(p) }

// Propagate sets Varies in some nodes, whose operands are among them or have theirs set already.
func (n *Nest) Propagate(nodes []*Node) {
	for _, node := range nodes {
		switch node.Kind {
		case Index:
			node.Varies = n.VariesOf(node.Poly)
		case Load, Store:
			node.Varies = n.VariesOf(node.Address.Sum())
		case Carried:
			node.Varies = node.Loop.Counter.Set() | n.VariesOf(node.Loop.Trips)
		}
	}
	for changed := true; changed; {
		changed = false
		for _, node := range nodes {
			varies := node.Varies | inherited(node)
			changed = changed || varies != node.Varies
			node.Varies = varies
		}
	}
}

func inherited(node *Node) (varies Set) {
	for _, arg := range node.Args {
		varies |= arg.Varies
	}
	if node.Mask != nil {
		varies |= node.Mask.Varies
	}
	if node.Kind == Final {
		varies &^= node.Loop.Counter.Set()
	}
	return varies
}
