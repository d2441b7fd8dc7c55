// Package target is the registry: the one place that names the architectures.
package target

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/request"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/aarch64"
	"github.com/weft/weft/internal/target/amdgpu"
	"github.com/weft/weft/internal/target/arm"
	"github.com/weft/weft/internal/target/nvptx"
	"github.com/weft/weft/internal/target/x86"
)

// Arches lists the architectures.
var Arches = []mach.Arch{x86.Arch{}, aarch64.Arch{}, arm.Arch{}, nvptx.Arch{}, amdgpu.Arch{}}

// HostTriple returns the triple of this machine.
func HostTriple() string {
	arch := runtime.GOARCH
	if a := archNamed(arch); a != nil {
		arch = a.Names()[0]
	}
	if runtime.GOOS == "linux" {
		return arch + "-unknown-linux-gnu"
	}
	return arch + "-unknown-" + runtime.GOOS
}

func archNamed(name string) mach.Arch {
	for _, a := range Arches {
		if slices.Contains(a.Names(), name) {
			return a
		}
	}
	return nil
}

// Choice is what the user says about the target. Its zero value leaves all to the module.
type Choice struct {
	Triple string
	Arch   string // replaces the first part of the triple
	CPU    string
	Attr   string
	// Host says that the code is to run here, so it may use what this machine has.
	Host bool
	// InGo says that it is part of a Go program.
	InGo bool
}

func (c Choice) triple(ofModule string) mach.Triple {
	text := cmp.Or(c.Triple, ofModule, HostTriple())
	if a := archNamed(c.Arch); c.Arch != "" && (a == nil || a != archNamed(mach.ParseTriple(text).Arch)) {
		text = c.Arch
	}
	return mach.ParseTriple(text)
}

// Layout returns the data layout for a module that states only this triple.
func (c Choice) Layout(ofModule string) ir.Layout {
	if a := archNamed(c.triple(ofModule).Arch); a != nil {
		return a.Layout()
	}
	return ir.Layout{}
}

// RunsHere reports whether this machine has every feature of the choice.
func (c Choice) RunsHere() bool {
	plain, err := c.Resolve("")
	c.Host = true
	if _, elsewhere := c.Resolve(""); err != nil || elsewhere != nil {
		return false
	}
	_, features, _ := plain.arch.HostCPU()
	return !slices.ContainsFunc(plain.Base.Info().Features, func(f string) bool { return !slices.Contains(features, f) })
}

// Set is the targets of one module's functions. It is safe for concurrent use.
type Set struct {
	// Base is the target of a function without attributes.
	Base mach.Target

	arch    mach.Arch
	spec    mach.Spec
	hostCPU string
	mu      sync.Mutex
	known   map[variant]mach.Target
}

// variant is what the attributes of a function add to a module's target.
type variant struct {
	cpu, features, tune string
	vectors             ir.VectorWidths
}

// resolved keeps each Set by its Choice and triple, since asking the processor and building targets take a JIT's time.
var resolved sync.Map

// Resolve returns the targets for a module with a triple, which may be empty.
func (c Choice) Resolve(ofModule string) (*Set, error) {
	key := struct {
		Choice
		ofModule string
	}{c, ofModule}
	if s, known := resolved.Load(key); known {
		return s.(*Set), nil
	}
	s, err := c.resolve(c.triple(ofModule))
	if err == nil {
		resolved.Store(key, s)
	}
	return s, err
}

func (c Choice) resolve(triple mach.Triple) (*Set, error) {
	s := &Set{arch: archNamed(triple.Arch), spec: mach.Spec{Triple: triple, CPU: c.CPU, Attr: c.Attr, InGo: c.InGo}, known: map[variant]mach.Target{}}
	if s.arch == nil {
		var names []string
		for _, a := range Arches {
			names = append(names, a.Names()[0])
		}
		return nil, fmt.Errorf("the architecture %q is not supported; weft has %s", triple.Arch, strings.Join(names, ", "))
	}
	if c.Host {
		cpu, features, ok := s.arch.HostCPU()
		// A triple that names no system counts as Linux, and what it says of data holds on the others too.
		system := mach.ParseTriple(HostTriple()).OS
		if !ok || triple.OS != system && triple.OS != mach.Linux {
			return nil, fmt.Errorf("code for %s cannot run on this machine, which is %s", triple.Text, HostTriple())
		}
		s.spec.Triple.OS = system
		s.hostCPU, s.spec.Host, s.spec.Tune = cpu, features, cpu
	}
	var err error
	s.Base, err = s.arch.Target(s.spec)
	return s, err
}

// ResolveFor returns the targets for a module, whose pointers must be as wide as theirs.
// It refuses only the requests that would make a report wrong: see Check.
func (c Choice) ResolveFor(m *ir.Module) (*Set, error) {
	s, err := c.Resolve(m.Triple)
	if err == nil && c.CPU == "" && s.Base.Info().OneCPUPerModule {
		// A GPU's module is for one processor, which its functions name.
		if i := slices.IndexFunc(m.Globals, func(g *ir.Global) bool { return g.Func != nil && g.Func.CPU != "" }); i >= 0 {
			c.CPU = m.Globals[i].Func.CPU
			s, err = c.Resolve(m.Triple)
		}
	}
	if err != nil {
		return nil, err
	}
	if has, wants := m.Types.Layout.Ptr(0).Bits(), s.Base.Info().PointerBits; has != wants {
		return nil, m.Source.Errorf(0, "the datalayout has pointers of %d bits, and %s of %d: generate the IR for that target", has, s.spec.Triple.Text, wants)
	}
	return s, s.Check(m, request.Report)
}

// For returns the target of a function.
func (s *Set) For(h *ir.Header) mach.Target {
	key := variant{h.CPU, h.Features, cmp.Or(s.hostCPU, h.TuneCPU), h.Vectors}
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.known[key]
	if t == nil {
		spec := s.spec
		spec.FunctionCPU, spec.FunctionAttr, spec.Tune, spec.Vectors = key.cpu, key.features, key.tune, key.vectors
		t, _ = s.arch.Target(spec) // it ignores unknown attributes, and took the rest for Base
		s.known[key] = t
	}
	return t
}
