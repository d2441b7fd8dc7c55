// Package poll makes code fit to run under Go for any length of time: it counts its work, pauses when a budget is
// spent, checks the depth of its stack, and calls Go's functions by pausing too.
//
//	func f(x) {                func f(x, state) {
//		for more() {               for more(state) {
//			g(x)          =>           if state.Fuel -= work; state.Fuel < 0 { pause(state, Refuel) }
//		}                              g(x, state)
//	}                          }}
//
// It runs after all other passes on IR, so it stands in the way of none. Every cycle of blocks and every function that
// calls passes a poll. The exceptions are loops of a few iterations, whose work counts where they stand (price.go), and
// small counted loops, which poll once for a strip of many iterations (strip.go).
//
// The state travels in the register for a static chain. That leaves every other argument in its place, so a call may
// pass it to a function that does not expect it. exposed.go deals with the opposite case.
package poll

import (
	"unsafe"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt"
)

// State is what the code shares with the Go that runs it.
type State struct {
	// Fuel is the work that may be done before the next pause.
	Fuel int64
	// Limit is the lowest stack pointer from which a function may call another.
	Limit uintptr
	// Top and Room describe the stack in use, if C may run on it: it is the Room bytes below Top. Otherwise they are 0.
	Top, Room uintptr
}

// Budget is the fuel for a stretch of some ten microseconds, and of under a millisecond if every access misses the
// caches. Its unit is that of package weight.
const Budget = 1 << 17

// CallWork is what a caller pays for a call. A callee that may do more pays for itself.
const CallWork = 64

// The symbols that the loader must supply.
const (
	// PauseSymbol is the C function void(state, request, words).
	PauseSymbol = "weft.pause"
	// TableSymbol is an array of TableLength records of RecordBytes, each of which starts with a State.
	TableSymbol = "weft.states"

	TableBits   = 8
	TableLength = 1 << TableBits
	RecordBytes = 512
)

// Request is why the code pauses.
type Request uintptr

// The requests.
const (
	// Refuel asks for more Fuel.
	Refuel Request = 1 + iota
	// OutOfStack says that the stack has reached its Limit. The code cannot go on.
	OutOfStack
	// FirstCallback plus the ID of a global calls that function. The words have one argument each, and take its results.
	FirstCallback
)

// Plan is what the functions of a module need to know of one another. It is safe for concurrent use.
type Plan struct {
	isCallback func(*ir.Global) bool
	exposed    map[*ir.Global]bool
}

// NewPlan returns the plan of a module, some of whose declared functions are Go's.
func NewPlan(m *ir.Module, isCallback func(*ir.Global) bool) *Plan {
	return &Plan{isCallback, findExposed(m)}
}

// inserter works on one function.
type inserter struct {
	ir.Builder
	*Plan
	pointer ir.Type
	state   ir.Value
	// fuel is the address of the count that polls use: that in the state, or a slot that becomes a register.
	fuel ir.Value
}

// Instrument changes the function that an optimizer works on, and leaves its copies and dead code to the back end.
// With optimize set, loops keep the fuel in a register.
func (p *Plan) Instrument(o *opt.Optimizer, optimize bool) {
	f := o.Func
	if f.Sig.Attrs&ir.Naked != 0 {
		return
	}
	cfg, loops := o.Analyze()
	prices := priceFunction(f, cfg, loops)
	in := &inserter{Builder: ir.Builder{Func: f, Pos: f.Global.Pos}, Plan: p, pointer: f.Module.Ptr(0)}
	calls := in.findCalls(cfg.Order)
	if len(prices.sites) == 0 && len(calls.all) == 0 && prices.straight <= CallWork {
		return
	}

	body := f.SplitBlock(ir.Entry, 0)
	in.Block = ir.Entry
	in.state = in.receiveState()
	in.fuel = in.field(unsafe.Offsetof(State{}.Fuel))
	if optimize && len(prices.sites) > 0 {
		in.fuel = in.Alloca(in.pointer, 8, 8)
		in.fetchFuel()
	}
	if calls.mayRecur {
		in.checkStack(in.Zero(ir.I64))
		in.poll(in.Int(ir.I64, prices.straight))
	} else {
		in.charge(in.Int(ir.I64, prices.straight))
	}
	in.Jump(body)

	in.pollLoops(prices.sites)
	in.saveFuelAtReturns()
	for _, v := range calls.all {
		in.rewriteCall(v)
	}
	if optimize && len(prices.sites) > 0 {
		o.PromoteSlots()
	}
}

func (in *inserter) field(offset uintptr) ir.Value { return in.Offset(in.state, int64(offset)) }

// pollLoops makes the strips first, since they need their loops' blocks as they were found.
func (in *inserter) pollLoops(sites []site) {
	for _, s := range sites {
		if s.counter != nil {
			in.pollInStrips(s)
		}
	}
	for _, s := range sites {
		if s.counter == nil {
			in.insertBefore(in.firstWork(s.block), func() { in.poll(in.Int(ir.I64, s.work)) })
		}
	}
}

// firstWork returns the first instruction of a block that need not stand at its start.
func (in *inserter) firstWork(b ir.Block) ir.Value {
	rest := in.Blocks[b].Insts[len(in.Phis(b)):]
	if in.Op(rest[0]) == ir.LandingPad {
		return rest[1]
	}
	return rest[0]
}

// indexOf returns the place of an instruction in its block.
func (in *inserter) indexOf(v ir.Value) int {
	insts := in.Blocks[in.At(v).Block].Insts
	i := len(insts) - 1
	for insts[i] != v {
		i--
	}
	return i
}

// insertBefore has build make code, in as many blocks as it likes, that runs just before an instruction.
func (in *inserter) insertBefore(v ir.Value, build func()) {
	in.Block, in.Pos = in.At(v).Block, in.At(v).Pos
	rest := in.SplitBlock(in.Block, in.indexOf(v))
	build()
	in.Jump(rest)
}

// insertAt has build make straight code that stands at some place in a block.
func (in *inserter) insertAt(b ir.Block, place int, build func()) {
	in.Place = func(v ir.Value) ir.Value {
		in.Insert(b, place, v)
		place++
		return v
	}
	build()
	in.Place = nil
}
