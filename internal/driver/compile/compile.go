// Package compile drives a module through the passes (pipeline.go), one function to a worker.
//
// A worker copies each body before it changes it, so the module stays as it is and the result does not depend
// on which worker took which function.
package compile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/codegen/asm"
	"github.com/weft/weft/internal/codegen/budget"
	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/request"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
	"github.com/weft/weft/internal/object/emit"
	"github.com/weft/weft/internal/opt/nest"
	"github.com/weft/weft/internal/opt/poll"
	"github.com/weft/weft/internal/target"
)

// Options steer a compilation. The zero value compiles quickly, without optimizing.
type Options struct {
	Target target.Choice
	// Passes are the groups of the pipeline that run on IR, and Then single passes that run after those.
	Passes Passes
	Then   []Pass
	// Optimize asks the back end for good code.
	Optimize bool
	Library  *veclib.Library
	// Width and Interleave are the vectorizer's; 0 leaves them free.
	Width, Interleave int
	// ForceStraight vectorizes all straight-line code that can be, whatever its price. Tests use it.
	ForceStraight bool
	// Trips and WorkingSet are what it assumes of loops when it prices them: their iterations, and the bytes of their
	// data. 0 stands for a long loop, and for data in the first cache.
	Trips      int
	WorkingSet int64
	// NeverTile leaves nests as they are. AlwaysTile and Pauses are the options of package nest.
	NeverTile, AlwaysTile bool
	Pauses                nest.Pauses
	// Portable keeps the IR defined by LLVM's rules, and not only on the target. IR that is printed always is.
	Portable bool
	// Jobs bounds the functions in work at once; 0 means one for each processor.
	Jobs int
	// Lists asks Link for the text of each instruction too.
	Lists bool
	// FunctionSections and DataSections give each function, or each variable, a section that a linker can drop.
	FunctionSections, DataSections bool
	// FramePointer has every function keep a frame pointer, whatever its attributes say.
	FramePointer bool
	// Polls, if it is not nil, has the code pause for Go.
	Polls *poll.Plan
	// Trace, if it is not nil, watches the passes.
	Trace *Trace
}

// Optimized returns the options of -O2.
func Optimized() Options { return Options{Passes: AllPasses, Optimize: true} }

// Parse reads a module.
func Parse(name, source string, opts Options) (m *ir.Module, err error) {
	defer catchBug(&err)
	return text.Parse(name, source, text.Options{Layout: opts.Target.Layout})
}

// Bug is a fault of weft's own.
type Bug struct {
	Message string
	Stack   []byte
}

func (b *Bug) Error() string { return "internal error, please report it: " + b.Message }

func catchBug(err *error) {
	if r := recover(); r != nil {
		*err = &Bug{fmt.Sprint(r), debug.Stack()}
	}
}

// Guard runs work on a module, and turns a refusal or a panic into an error.
func Guard(m *ir.Module, work func()) error { return guard(m, new(ir.Func), work) }

// guard is Guard for work on a function, into which others may be inlined.
func guard(m *ir.Module, f *ir.Func, work func()) (err error) {
	defer catchBug(&err)
	if refusal := ir.Catch(work); refusal != nil {
		return m.Source.Errorf(f.Origin(refusal.Pos), "%s", refusal.Message)
	}
	return nil
}

// job is one module on its way.
type job struct {
	Options
	module  *ir.Module
	targets *target.Set
	budget  *budget.Budget
	explain bool
	emits   bool
}

func newJob(m *ir.Module, opts Options) (*job, error) {
	targets, err := opts.Target.ResolveFor(m)
	return &job{Options: opts, module: m, targets: targets, budget: budget.For(m)}, err
}

var idleWorkers = sync.Pool{New: func() any { return new(worker) }}

// each runs the passes and then finish on every defined function. It returns the error of the first that has one.
func (j *job) each(finish func(w *worker)) error {
	if !j.explain {
		if err := j.targets.Check(j.module, request.Output); err != nil {
			return err
		}
	}
	globals := j.module.Globals
	errs := make([]error, len(globals))
	var next atomic.Int64
	var failed atomic.Bool
	work := func() {
		w := idleWorkers.Get().(*worker)
		for !failed.Load() {
			i := int(next.Add(1) - 1)
			if i >= len(globals) {
				idleWorkers.Put(w)
				return
			}
			if g := globals[i]; g.Func != nil && g.IsDefined() && (!j.emits || !emit.Omits(j.targets.Base, g)) {
				if errs[i] = guard(j.module, &w.f, func() { w.run(j, g.Func, finish) }); errs[i] != nil {
					failed.Store(true)
				}
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(cmp.Or(j.Jobs, runtime.GOMAXPROCS(0)), j.workersWorthWaking()) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	for i, err := range errs {
		if bug, ok := errors.AsType[*Bug](err); ok {
			bug.Message += ", in @" + globals[i].Name
		}
	}
	return cmp.Or(errs...)
}

// workersWorthWaking is one for each function, but for tiny ones, which take less than waking a thread.
func (j *job) workersWorthWaking() int {
	const enough = 200 // instructions
	functions, size := 0, 0
	for _, g := range j.module.Globals {
		if g.Func != nil {
			functions, size = functions+1, size+len(g.Func.Insts)
		}
	}
	return min(functions, 1+size/enough)
}

// Form is a kind of output.
type Form uint8

// The forms.
const (
	Object Form = iota
	Assembly
	IR
)

// Write compiles a module and writes it. It writes nothing unless the compilation succeeds.
func Write(out io.Writer, m *ir.Module, form Form, opts Options) error {
	if form == IR {
		return writeIR(out, m, opts)
	}
	j, err := newJob(m, opts)
	if err != nil {
		return err
	}
	if _, encodes := j.targets.Base.(mach.Encoder); form == Object && !encodes {
		return fmt.Errorf("objects are not supported for %s: name an output that ends in %s", j.targets.Base.Info().Spec.Triple.Text, Extension(m, form, opts))
	}
	if writer, ok := j.targets.Base.(mach.ModuleWriter); ok {
		return j.writeText(out, writer)
	}
	file, err := j.object(emit.Options{
		Assembly: form == Assembly, FunctionSections: opts.FunctionSections, DataSections: opts.DataSections,
	})
	if err != nil {
		return err
	}
	buffered, write := bufio.NewWriterSize(out, 1<<16), file.WriteELF
	if form == Assembly {
		write = file.WriteAssembly
	}
	if err := Guard(m, func() { write(buffered) }); err != nil {
		return err
	}
	return buffered.Flush()
}

// Extension returns how the name of a file of machine code or assembly ends. A GPU has only the latter.
func Extension(m *ir.Module, form Form, opts Options) string {
	if targets, err := opts.Target.ResolveFor(m); err == nil {
		if writer, ok := targets.Base.(mach.ModuleWriter); ok {
			return writer.Extension()
		} else if _, encodes := targets.Base.(mach.Encoder); !encodes {
			form = Assembly
		}
	}
	return [...]string{Object: ".o", Assembly: ".s", IR: ".ll"}[form]
}

func (j *job) writeText(out io.Writer, writer mach.ModuleWriter) error {
	if err := j.assemble(nil); err != nil {
		return err
	}
	funcs := make([][]byte, len(j.module.Globals))
	err := j.each(func(w *worker) {
		w.generate(func(code *mach.Func) { funcs[code.IR.Global.ID] = writer.AppendFunc(nil, code) })
	})
	if err != nil {
		return err
	}
	var whole []byte
	if err := Guard(j.module, func() { whole = writer.AppendModule(nil, j.module, funcs) }); err != nil {
		return err
	}
	_, err = out.Write(whole)
	return err
}

// Optimize returns what the passes on IR make of each defined function, by the ID of its global.
func Optimize(m *ir.Module, opts Options) ([]*ir.Func, error) {
	j, err := newJob(m, opts)
	if err != nil {
		return nil, err
	}
	bodies := make([]*ir.Func, len(m.Globals))
	return bodies, j.each(func(w *worker) {
		body := new(ir.Func)
		body.CopyFrom(&w.f)
		bodies[w.f.Global.ID] = body
	})
}

func writeIR(out io.Writer, m *ir.Module, opts Options) error {
	opts.Portable = true
	bodies, err := Optimize(m, opts)
	if err != nil {
		return err
	}
	targets, err := opts.Target.ResolveFor(m)
	if err != nil {
		return err
	}
	var printed []byte
	if err := Guard(m, func() { printed = text.Print(m, bodies, targets.Dialect()) }); err != nil {
		return err
	}
	_, err = out.Write(printed)
	return err
}

// Link compiles a module to machine code, for a loader.
func Link(m *ir.Module, opts Options) (*object.File, mach.Target, error) {
	j, err := newJob(m, opts)
	if err != nil {
		return nil, nil, err
	}
	file, err := j.object(emit.Options{ForLoader: true, Lists: opts.Lists})
	return file, j.targets.Base, err
}

func (j *job) object(opts emit.Options) (file *object.File, err error) {
	assembler := j.targets.Base.(mach.Assembler)
	switch triple := assembler.Info().Spec.Triple; {
	case triple.OS == mach.Linux, assembler.Info().NoOperatingSystem, opts.ForLoader:
	case triple.OS != mach.Darwin || !assembler.Object().MachO:
		return nil, fmt.Errorf("code for %s is not supported: weft writes ELF for Linux", triple.Text)
	case !opts.Assembly:
		return nil, fmt.Errorf("Mach-O objects are not supported: for %s weft writes only assembly", triple.Text)
	}
	j.emits = true
	var out *emit.Module
	if err := Guard(j.module, func() { out = emit.NewModule(j.module, assembler, opts) }); err != nil {
		return nil, err
	}
	if err := j.assemble(out); err != nil {
		return nil, err
	}
	if err := j.each(func(w *worker) { w.generate(func(code *mach.Func) { w.emitter.Emit(out, code) }) }); err != nil {
		return nil, err
	}
	err = Guard(j.module, func() { file = out.Finish() })
	return file, err
}

// assemble adds the module's own assembly to an object. A target without objects refuses any.
func (j *job) assemble(out *emit.Module) error {
	if len(j.module.Assembly) == 0 {
		return nil
	}
	return Guard(j.module, func() { out.Assemble(asm.Module(j.module, j.targets.Base)) })
}
