// Package cost says what an operation takes on a CPU, with no function at hand.
//
// It has no table of costs. To answer a query it compiles the operation, with its operands in registers, and
// prices the instructions that come out. Each answer is remembered.
package cost

import (
	"slices"
	"sync"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/codegen/legalize"
	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/cost/price"
	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target"
)

// Cost is the price of an operation.
type Cost struct {
	// Valid is false if the operation does not exist or the target cannot compile it. Reason then says why.
	Valid  bool
	Reason string
	// Throughput is the cycles that each of many independent runs takes, and Latency those from operands to result.
	Throughput, Latency float64
	Size                int // bytes of code
	Action              Action
}

// Action is the chief thing that was done to make an operation legal.
type Action uint8

// The actions.
const (
	Legal       Action = iota // the target has instructions for it as it is
	Custom                    // the target rewrote it in its own way
	Expanded                  // computed by other operations
	Promoted                  // computed in wider lanes, or in more of them
	Split                     // computed in parts
	Scalarized                // computed lane by lane
	LibraryCall               // computed by a library
)

// String returns the action in lower case.
func (a Action) String() string {
	return [...]string{"legal", "custom", "expanded", "promoted", "split", "scalarized", "library call"}[a]
}

var actions = [...]Action{
	legalize.Custom: Custom, legalize.Expand: Expanded, legalize.Promote: Promoted, legalize.Widen: Promoted,
	legalize.Split: Split, legalize.Scalarize: Scalarized, legalize.LibraryCall: LibraryCall,
}

// Model prices operations for one target. It is safe for concurrent use.
type Model struct {
	choice target.Choice
	target mach.Target

	mu      sync.RWMutex
	answers map[query]Cost
	pricer  price.Pricer
}

// New returns the model of a target. The vector library is named as for -vector-library, and may be empty.
func New(t weft.Target, vectorLibrary string) (*Model, error) {
	m := &Model{choice: target.Choice{Triple: t.Triple, CPU: t.CPU, Attr: t.Features}, answers: map[query]Cost{}}
	targets, err := m.choice.Resolve("")
	if err != nil {
		return nil, err
	}
	m.target = targets.Base
	if m.pricer.Library, err = veclib.Lookup(vectorLibrary); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Model) answer(q query) Cost {
	m.mu.RLock()
	c, ok := m.answers[q]
	m.mu.RUnlock()
	if !ok {
		m.mu.Lock()
		defer m.mu.Unlock()
		c = m.price(q)
		m.answers[q] = c
	}
	return c
}

// price compiles a query. What it asks about is the second block of its function, and the first sets that up.
func (m *Model) price(q query) Cost {
	source, err := q.source()
	var module *ir.Module
	if err == nil {
		module, err = compile.Parse("", source, compile.Options{Target: m.choice})
	}
	var blocks []price.Block
	if err == nil {
		err = compile.Guard(module, func() { blocks = m.pricer.Func(module.Lookup("query").Func, m.target) })
	}
	if err != nil {
		return Cost{Reason: reasonOf(err)}
	}
	c := Cost{Valid: true, Throughput: blocks[1].Cycles, Latency: blocks[1].Latency}
	for _, in := range blocks[1].Instructions {
		if in.Refusal != "" {
			return Cost{Reason: in.Refusal}
		}
		c.Size += in.Size
		for _, step := range in.Steps {
			// Of the two least actions, the outermost is noted last.
			if action := actions[step.Action]; action > c.Action || c.Action <= Expanded {
				c.Action = action
			}
		}
	}
	return c
}

// Legalization is how a target holds the values of a type.
type Legalization struct {
	// Legal is the type of each register that a value takes, and Parts how many it takes: 0 if it cannot be held.
	Legal Type
	Parts int
	// Split is the cost of taking a vector apart in two halves. That is free where they are in different registers.
	Split Cost
}

// Legalize returns how the target holds a type.
func (m *Model) Legalize(t Type) Legalization {
	l := Legalization{Split: m.answer(query{kind: halves, types: [maxTypes]Type{t}})}
	held := t.t
	if held.IsPtr() {
		held = held.WithBits(m.choice.Layout("").Ptr(held.AddrSpace()).Bits())
	}
	if held != ir.Void {
		_ = ir.Catch(func() { l.Legal.t, l.Parts = legalize.Parts(m.target, held) })
	}
	return l
}

// Operand says what is known of an operand. The zero Operand is any value.
type Operand struct {
	kind  operandKind
	value int64
}

type operandKind uint8

const (
	anyValue operandKind = iota
	uniform
	constant
)

// Uniform returns an operand that has one unknown value in every lane.
func Uniform() Operand { return Operand{kind: uniform} }

// Constant returns an operand that has the number n in every lane.
func Constant(n int64) Operand { return Operand{constant, n} }

// Arithmetic prices an operation on two operands of a type. FNeg ignores the second.
func (m *Model) Arithmetic(op Op, t Type, x, y Operand) Cost {
	return m.answer(query{kind: arithmetic, name: op.String(), types: [maxTypes]Type{t}, operands: [2]Operand{x, y}})
}

// Cast prices a conversion.
func (m *Model) Cast(op Op, to, from Type) Cost {
	return m.answer(query{kind: cast, name: op.String(), types: [maxTypes]Type{to, from}})
}

// Compare prices a comparison of two values of a type, by a predicate in LLVM's spelling: "slt", or for floats "olt".
func (m *Model) Compare(predicate string, t Type) Cost {
	return m.answer(query{kind: comparison, name: predicate, types: [maxTypes]Type{t}})
}

// Select prices a choice between values of a type, by a condition for each lane that compared such values.
func (m *Model) Select(t Type) Cost { return m.answer(query{kind: choice, types: [maxTypes]Type{t}}) }

// Broadcast prices filling a vector with one scalar.
func (m *Model) Broadcast(t Type) Cost {
	return m.answer(query{kind: broadcast, types: [maxTypes]Type{t}})
}

// Shuffle prices picking lanes of two vectors of a type, which are numbered on from one to the other. -1 is any lane.
func (m *Model) Shuffle(t Type, mask []int) Cost {
	q := query{kind: shuffle, types: [maxTypes]Type{t}}
	var space [128]byte
	packed := space[:0]
	for _, lane := range mask {
		n := min(max(lane+1, 0), 2*ir.MaxLanes+1)
		packed = append(packed, byte(n), byte(n>>8))
	}
	q.name = string(packed)
	return m.answer(q)
}

// AnyLane stands for a lane that is known only at run time.
const AnyLane = -1

// Insert prices putting a scalar in a lane of a vector.
func (m *Model) Insert(t Type, lane int) Cost {
	return m.answer(query{kind: insertion, types: [maxTypes]Type{t}, lane: lane})
}

// Extract prices taking a lane out of a vector.
func (m *Model) Extract(t Type, lane int) Cost {
	return m.answer(query{kind: extraction, types: [maxTypes]Type{t}, lane: lane})
}

// Build prices making a vector of scalars, which is the overhead after a scalarized operation.
func (m *Model) Build(t Type) Cost { return m.answer(query{kind: building, types: [maxTypes]Type{t}}) }

// Unpack prices taking every lane out of a vector, which is the overhead for each operand of a scalarized operation.
func (m *Model) Unpack(t Type) Cost {
	return m.answer(query{kind: unpacking, types: [maxTypes]Type{t}})
}

// Access describes a load or a store. The zero Access is a plain one that is aligned to its lanes.
type Access struct {
	Align     int // bytes
	AddrSpace int
	Masked    bool
	// Gathered gives each lane an address of its own.
	Gathered bool
	// Fields, if above 1, is how many vectors of the type lie interleaved in memory. The cost is that of them all.
	Fields int
}

// Load prices reading a value from memory.
func (m *Model) Load(t Type, a Access) Cost {
	return m.answer(query{kind: load, types: [maxTypes]Type{t}, access: a})
}

// Store prices writing a value to memory.
func (m *Model) Store(t Type, a Access) Cost {
	return m.answer(query{kind: store, types: [maxTypes]Type{t}, access: a})
}

// Reduce prices combining the lanes of a vector in any order.
func (m *Model) Reduce(op Op, t Type) Cost {
	return m.answer(query{kind: reduction, name: op.String(), types: [maxTypes]Type{t}})
}

// ReduceOrdered prices combining the lanes of a vector from first to last, by FAdd or FMul.
func (m *Model) ReduceOrdered(op Op, t Type) Cost {
	return m.answer(query{kind: orderedReduction, name: op.String(), types: [maxTypes]Type{t}})
}

// Branch prices a comparison of two integers with the branch on it, when that is predicted.
// Falling through, a phi and a return are free.
func (m *Model) Branch() Cost { return m.answer(query{kind: branch, types: [maxTypes]Type{Int(32)}}) }

// Call prices a call without arguments. A stated constant stands for the callee's body.
func (m *Model) Call() Cost { return m.answer(query{kind: call, types: [maxTypes]Type{Int(32)}}) }

// Intrinsic prices a call of one of LLVM's intrinsics, named without its types: "llvm.fma". It may have two results,
// as llvm.sincos does, and up to four operands. The flag operands of llvm.abs, llvm.ctlz and llvm.cttz are left out.
func (m *Model) Intrinsic(name string, results []Type, operands ...Type) Cost {
	q := query{kind: intrinsic, name: name, lane: len(results)}
	if len(results) < 1 || len(results) > 2 || len(operands) > maxTypes-2 || slices.Contains(operands, Type{}) {
		return Cost{Reason: "an intrinsic has one or two results, and up to four operands, all of valid types"}
	}
	copy(q.types[copy(q.types[:], results):], operands)
	return m.answer(q)
}
