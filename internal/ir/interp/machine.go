// Package interp is the reference interpreter of weft's IR, lowered or not. Tests run a function before and
// after a pass, or beside its machine code, and ask whether the second run refines the first: see Run and Check.
//
// It is written to be plainly right, and shares no arithmetic with the compiler. Every lane is a big integer,
// and floating-point results are computed exactly and rounded once.
//
// A lane always has concrete bits, and carries two marks. Poison is LLVM's. Unknown bits are those that another
// correct execution may have differently: an undefined value, a NaN's payload, the sign of a zero under nsz, the
// difference between a fused and an unfused fmuladd. Their concrete values are seeded garbage. A run that
// branches on an unknown bit goes on, but has guessed, and is no reference for another.
//
// Three freedoms are not tracked. Reduce combines in lane order, PartialAdd adds lane i to lane i modulo the
// width, and transcendental functions are Go's, in double precision.
package interp

import (
	"fmt"
	"math/big"
	"math/rand/v2"

	"github.com/weft/weft/internal/ir"
)

// Options adjust a run. The zero value serves most tests.
type Options struct {
	VScale int // 0 means 1
	Steps  int // the most instructions to execute; 0 means ten million
	Seed   uint64
	// Lowered says that the function is lowered IR, where what would be poison is only unknown bits.
	Lowered bool
	// Externals are the functions that the module only declares. Those of libm, the compiler's run-time
	// library and the likes of memcpy and malloc are built in.
	Externals map[string]Hook
}

// Hook stands in for an external function. It may return a *Thrown to unwind.
type Hook func(m *Machine, sig *ir.Signature, args []Value) (Value, error)

// Thrown is an exception on its way to a landing pad, whose result will be Value.
type Thrown struct{ Value Value }

func (*Thrown) Error() string { return "uncaught exception" }

// FaultKind says why a run stopped.
type FaultKind uint8

// The kinds of fault.
const (
	Undefined   FaultKind = iota // the program has undefined behaviour
	Trapped                      // it executed a trap, or called abort
	TooLong                      // it exceeded the limit on steps, call depth or memory
	Unsupported                  // it is malformed, or needs what the interpreter lacks
)

// Fault is the error of a run that did not return.
type Fault struct {
	Kind    FaultKind
	Message string
}

func (f *Fault) Error() string {
	return [...]string{"undefined behaviour", "trap", "limit exceeded", "cannot interpret"}[f.Kind] + ": " + f.Message
}

const (
	defaultSteps = 10_000_000
	maxDepth     = 10_000
)

// Machine is the state of one execution of a module: its memory and what is left of its limits.
type Machine struct {
	module  *ir.Module
	opts    Options
	random  *rand.Rand
	heap    region
	stack   region
	globals []*allocation // indexed by GlobalID
	code    map[uint64]target
	externs map[target]uint64
	frame   *frame
	depth   int
	guessed bool
}

// New returns a machine on which the module's variables have their initial values.
func New(module *ir.Module, opts Options) *Machine {
	opts.VScale = max(opts.VScale, 1)
	if opts.Steps == 0 {
		opts.Steps = defaultSteps
	}
	if module == nil {
		module = &ir.Module{}
	}
	m := &Machine{
		module: module, opts: opts, random: rand.New(rand.NewPCG(opts.Seed, 1)),
		heap: region{next: heapStart, end: stackStart}, stack: region{next: stackStart, end: stackEnd},
		code: map[uint64]target{}, externs: map[target]uint64{},
	}
	m.placeGlobals()
	return m
}

// Call runs a function. The error is a *Fault, a *Thrown or that of a hook.
func (m *Machine) Call(f *ir.Func, args ...Value) (result Value, err error) {
	caller, depth := m.frame, m.depth
	defer func() {
		m.frame, m.depth = caller, depth
		switch r := recover().(type) {
		case nil:
		case stop:
			err = r.error
		default:
			panic(r)
		}
	}()
	result, thrown := m.execute(f, args)
	if thrown != nil {
		return Value{}, thrown
	}
	return result, nil
}

// Suspend lets a hook wait while other threads run. Each has a stack that only it can reach.
func (m *Machine) Suspend(wait func()) {
	fr, depth, stack := m.frame, m.depth, m.stack
	m.frame, m.depth, m.stack = nil, 0, region{next: stackStart, end: stackEnd}
	wait()
	m.frame, m.depth, m.stack = fr, depth, stack
}

// stop is the panic that ends a run.
type stop struct{ error }

func (m *Machine) fault(kind FaultKind, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if fr := m.frame; fr != nil {
		in := fr.f.At(fr.at)
		message += fmt.Sprintf(", at value %d (%s %s) of %q", fr.at, in.Op, in.Type, fr.f.Name())
		if line := m.module.Source.Locate(in.Pos); line.Line != 0 {
			message += fmt.Sprintf(", line %d: %s", line.Line, line.Text)
		}
	}
	panic(stop{&Fault{kind, message}})
}

// garbage returns a lane whose every bit is unknown. Some are zero, so that dividing by them shows.
func (m *Machine) garbage(bits int) Lane {
	x := new(big.Int)
	if m.random.IntN(8) != 0 {
		for range (bits + 63) / 64 {
			x.Lsh(x, 64).Or(x, number(m.random.Uint64()))
		}
	}
	return Lane{Bits: wrap(x, bits), Unknown: ones(bits)}
}

func (m *Machine) poison(bits int) Lane {
	lane := m.garbage(bits)
	lane.Poison = !m.opts.Lowered
	return lane
}

// decide returns the bits of a lane on which control flow or an address depends.
func (m *Machine) decide(l Lane, what string) *big.Int {
	if l.Poison {
		m.fault(Undefined, "%s is poison", what)
	}
	if l.Unknown != nil {
		m.guessed = true
	}
	return l.Bits
}

// lanes returns the number of lanes in t at this machine's vscale.
func (m *Machine) lanes(t ir.Type) int {
	if t.IsScalable() {
		return t.Lanes() * m.opts.VScale
	}
	return t.Lanes()
}

// build returns the scalar or vector whose lane i is lane(i).
func (m *Machine) build(t ir.Type, lane func(i int) Lane) Value {
	lanes := make([]Lane, m.lanes(t))
	for i := range lanes {
		lanes[i] = lane(i)
	}
	return Value{Type: t, Lanes: lanes}
}

// fill returns the value of any type whose every lane is lane(its width).
func (m *Machine) fill(t ir.Type, lane func(bits int) Lane) Value {
	if !t.IsAggregate() {
		return m.build(t, func(int) Lane { return lane(t.ElemBits()) })
	}
	a := m.module.Aggregate(t)
	if a.Len > maxAllocation {
		m.fault(TooLong, "a value of %d members", a.Len)
	}
	members := make([]Value, a.Len)
	for i := range members {
		member, _ := a.Member(uint64(i))
		members[i] = m.fill(member, lane)
	}
	return Value{Type: t, Members: members}
}
