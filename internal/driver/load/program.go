package load

import (
	"cmp"
	"debug/elf"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Module compiles a module for this machine, and loads it.
func Module(m *ir.Module, opts compile.Options, resolve Resolver, sharing Sharing) (im *Image, err error) {
	opts.Target.Host = true
	file, target, err := compile.Link(m, opts)
	if err != nil {
		return nil, err
	}
	linker, ok := target.(mach.Linker)
	if !ok {
		return nil, fmt.Errorf("weft cannot run code for %s in memory", target.Info().Spec.Triple.Text)
	}
	refusal := compile.Guard(m, func() { im, err = Load(file, linker, resolve, sharing) })
	return im, cmp.Or(refusal, err)
}

//go:embed support.ll
var supportSource string

var support = sync.OnceValues(func() (*Image, error) {
	m, err := compile.Parse("support.ll", supportSource, compile.Options{})
	if err != nil {
		return nil, err
	}
	im, err := Module(m, compile.Options{}, System, OwnPages)
	if err == nil {
		Call(im.Lookup("weft.start"))
	}
	return im, err
})

// Run compiles a C program, which it changes, and runs it in the place of this one, after a call of compiled.
// It returns only if it cannot.
func Run(m *ir.Module, opts compile.Options, args []string, compiled func()) error {
	if runtime.GOOS != "linux" {
		return errors.New("running a program is supported only on Linux")
	}
	if main := m.Lookup("main"); main == nil || main.Func == nil {
		return errors.New(m.Source.Files[0].Name + ": there is no function @main to run")
	}
	supplied, err := support()
	if err != nil {
		return err
	}
	if err := emulateThreadLocals(m); err != nil {
		return err
	}
	im, err := Module(m, opts, func(name string) uintptr {
		if address := supplied.Lookup(name); address != 0 {
			return address
		}
		return System(name)
	}, OwnPages)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(m.Globals, func(g *ir.Global) bool { return g.Func != nil && g.Func.Personality != nil }) {
		im.registerFrames()
	}
	compiled()
	runtime.LockOSThread()
	yieldSignals()
	for _, destructor := range im.functions(elf.SHT_FINI_ARRAY) {
		Call(supplied.Lookup("atexit"), destructor)
	}
	argc, argv, environment := uintptr(len(args)), cStrings(args), cStrings(os.Environ())
	for _, constructor := range im.functions(elf.SHT_INIT_ARRAY) {
		Call(constructor, argc, argv, environment)
	}
	Call(System("exit"), Call(im.Lookup("main"), argc, argv, environment))
	panic("load: exit returned")
}

// cStrings returns a list in C's memory that ends with a null pointer.
func cStrings(list []string) uintptr {
	pointers := make([]uintptr, len(list)+1)
	for i, s := range list {
		pointers[i] = cCopy([]byte(s + "\x00"))
	}
	return cCopy(pointers)
}

func cCopy[T byte | uintptr](data []T) uintptr {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&data[0])
	size := uintptr(len(data)) * unsafe.Sizeof(data[0])
	return Call(System("memcpy"), Call(System("malloc"), size), uintptr(unsafe.Pointer(&data[0])), size)
}

// functions returns the constructors or the destructors by rising priority, which the names of their sections end with.
func (im *Image) functions(kind elf.SectionType) (list []uintptr) {
	var order []int
	for i, s := range im.sections {
		if s.Type == kind {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(im.sections[i].Name+"~", im.sections[j].Name+"~") })
	for _, i := range order {
		for word := range slices.Chunk(im.section(i)[:im.sections[i].Size], 8) {
			list = append(list, uintptr(binary.LittleEndian.Uint64(word)))
		}
	}
	return list
}

// registerFrames lets exceptions pass through the code.
func (im *Image) registerFrames() {
	for i, s := range im.sections {
		if register := System("__register_frame"); s.Name == ".eh_frame" && register != 0 {
			Call(register, uintptr(startOf(im.section(i))))
		}
	}
}

// emulateThreadLocals makes each thread-local variable a plain one, of which the support code gives each thread a copy.
func emulateThreadLocals(m *ir.Module) error {
	pointer := m.Ptr(0)
	sig := ir.NewSignature(pointer, pointer, ir.I64, ir.I64)
	for _, g := range m.Globals {
		if g.TLS != ir.NotThreadLocal && g.Init == nil {
			return m.Source.Errorf(g.Pos, "the thread-local @%s must be defined in the module that is run", g.Name)
		}
		f := g.Func
		for v := ir.Value(0); f != nil && int(v) < len(f.Insts); v++ {
			if f.Op(v) != ir.ThreadLocal {
				continue
			}
			if variable := f.GlobalOf(f.Arg(v, 0)); variable != nil {
				align := max(16, variable.Align, m.Align(variable.Type))
				f.Redefine(v, ir.Call, f.Extern(pointer, "weft.thread_local"), f.Arg(v, 0), f.Const(ir.I64, m.Size(variable.Type)), f.Const(ir.I64, align))
				f.At(v).Aux = f.AddSignature(sig)
			}
		}
	}
	for _, g := range m.Globals {
		g.TLS = ir.NotThreadLocal
	}
	return nil
}
