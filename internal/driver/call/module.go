package call

import (
	"fmt"
	"reflect"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/driver/load"
	"github.com/weft/weft/internal/driver/shadow"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt/poll"
)

// Module is loaded code that Go can call. It is safe for concurrent use, but for Function during Close.
type Module struct {
	closed     atomic.Uint32
	spareCalls atomic.Int64 // those that are running and are not in the table

	Image     *load.Image
	failures  []error     // nil, and then the errors of the checked exits
	callbacks []*callback // by the ID of its global
}

// Source is a module, and what ties it to Go.
type Source struct {
	Module *ir.Module
	// Errors are those of its checked exits, which are numbered from 1.
	Errors []error
	// Callbacks has the Go function for some of the functions that it declares.
	Callbacks map[ir.GlobalID]reflect.Value
	// KnowsRegisters says that this release of Go has the convention that adapter.go describes.
	KnowsRegisters bool
	// Symbols has addresses for others. The rest are the system's.
	Symbols map[string]uintptr
}

// Load compiles a module with polls, and loads it.
func Load(source Source, opts compile.Options, sharing load.Sharing) (*Module, error) {
	if err := movedRoutines(); err != nil {
		return nil, err
	}
	m := &Module{failures: append([]error{nil}, source.Errors...)}
	if len(source.Callbacks) > 0 {
		m.callbacks = make([]*callback, len(source.Module.Globals))
	}
	for id, function := range source.Callbacks {
		m.callbacks[id] = newCallback(function, source.KnowsRegisters)
	}
	opts.Polls = poll.NewPlan(source.Module, func(g *ir.Global) bool { return source.Callbacks[g.ID].IsValid() })
	if err := exposeShadows(source.Module, opts.Polls); err != nil {
		return nil, err
	}
	if err := checkSymbols(source.Module, opts.Polls); err != nil {
		return nil, err
	}
	var err error
	m.Image, err = load.Module(source.Module, opts, source.resolve, sharing)
	return m, err
}

func (s Source) resolve(name string) uintptr {
	switch name {
	case poll.PauseSymbol:
		return routines.pause
	case poll.TableSymbol:
		return uintptr(unsafe.Pointer(&table))
	}
	if address, isGiven := s.Symbols[name]; isGiven {
		return address
	}
	return load.System(name)
}

// exposeShadows prepares the functions that the back end may call as a library's: without a state, and on Windows with
// a convention that they do not have.
func exposeShadows(m *ir.Module, plan *poll.Plan) error {
	shadows := shadow.All(m)
	if runtime.GOOS == "windows" && len(shadows) > 0 {
		g := shadows[0]
		return m.Source.Errorf(g.Pos, "defining @%s, whose name is a library's, is not supported on Windows", g.Name)
	}
	plan.Expose(shadows)
	return nil
}

func checkSymbols(m *ir.Module, plan *poll.Plan) error {
	for _, g := range m.Globals {
		if g.Name == poll.PauseSymbol || g.Name == poll.TableSymbol {
			return m.Source.Errorf(g.Pos, "the name %q is reserved", g.Name)
		}
		// A call through a pointer has the convention of the module's own functions, which on Windows is not the system's.
		if runtime.GOOS == "windows" && !g.IsDefined() && plan.IsExposed(g) {
			return m.Source.Errorf(g.Pos, "taking the address of the library's @%s is not supported on Windows", g.Name)
		}
	}
	return nil
}

func (m *Module) address() uintptr { return uintptr(unsafe.Pointer(m)) }

// IsClosed reports whether Close has been called.
func (m *Module) IsClosed() bool { return m.closed.Load() != 0 }

// Close lets no more calls start. It frees the code at once, or else when the calls that are running have ended.
func (m *Module) Close() error {
	if wasClosed := m.closed.Swap(1) != 0; wasClosed {
		return nil
	}
	if !m.isRunning() {
		return m.Image.Close()
	}
	go func() { // try has no time to tell anyone that a call has ended
		for wait := time.Millisecond; m.isRunning(); wait = min(2*wait, time.Second) {
			time.Sleep(wait)
		}
		_ = m.Image.Close()
	}()
	return nil
}

func (m *Module) isRunning() bool {
	for i := range table {
		if table[i].user.Load() == m.address() {
			return true
		}
	}
	return m.spareCalls.Load() > 0
}

// Function is a function of a Module, with the layout of its callers' frames. It is the closure of a Go function value.
type Function struct {
	code uintptr // which must come first: the adapter

	// The IR in thread.ll knows the places of these three.
	thunk uintptr
	// stack is the bytes that the function needs to start, and frame those that it needs below any call that it makes.
	stack, frame uintptr

	target   uintptr
	failures *error
	module   *Module
	layout   *Layout

	needsThread bool
	isQuick     bool // try may run it
	hasFloats   bool
}

// Function returns one whose signature matches a layout.
// If it fails, it has a further parameter that points at the number of its error.
func (m *Module) Function(g *ir.Global, l *Layout, fails bool) (*Function, error) {
	thunk, err := thunkFor(l, g.Sig, fails)
	if err != nil {
		return nil, err
	}
	f := &Function{
		code: routines.adapter, thunk: thunk, target: m.Image.Lookup(g.Name), failures: &m.failures[0],
		module: m, layout: l, hasFloats: l.hasFloats(),
	}
	if f.target == 0 {
		return nil, fmt.Errorf("the function %q has no symbol", g.Name)
	}
	needs := m.Image.Needs(g.Name, poll.PauseSymbol)
	f.stack = uintptr(needs.Stack) + wordBytes*uintptr(len(l.Params)+len(l.Results))
	if needs.IsUnbounded {
		f.frame = uintptr(needs.Stack)
	}
	f.needsThread = needs.IsUnbounded || needs.LeavesImage || f.stack > mostOwnStack
	f.isQuick = !f.needsThread && !l.HasContext()
	if f.needsThread {
		_, err = threadSupport()
	}
	return f, err
}
