package goasm

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// A module with a CPU's own intrinsics or with inline assembly is bound to its architecture. Each of its functions gets
// code from the first tier that has its intrinsics on, and Go code that checks for that tier before it calls.

// extension is a feature that only intrinsics use, and that no tier promises.
type extension struct {
	name string
	tier int    // the first that it can join
	test string // Go's expression for whether this processor has it
}

var extensions = map[string][]extension{
	"amd64": {
		{"avx512ifma", 2, "weftHasBit(7, 1, 21)"}, {"gfni", 0, "weftHasBit(7, 2, 8)"},
		{"vaes", 1, "weftHasBit(7, 2, 9)"}, {"vpclmulqdq", 1, "weftHasBit(7, 2, 10)"},
		{"aes", 0, "weftHasBit(1, 2, 25)"}, {"pclmul", 0, "weftHasBit(1, 2, 1)"},
		{"sha", 0, "weftHasBit(7, 1, 29)"}, {"crc32", 0, "weftHasBit(1, 2, 20)"},
	},
	"arm64": {
		{"sha3", 0, onAppleOr(hwcap, "1<<17 | 1<<21")}, {"fp16fml", 0, onAppleOr(hwcap, "1 << 23")},
		{"aes", 0, onAppleOr(hwcap, "1<<3 | 1<<4")}, {"sha2", 0, onAppleOr(hwcap, "1<<5 | 1<<6")},
		{"crc", 0, onAppleOr(hwcap, "1 << 7")}, {"fullfp16", 0, onAppleOr(hwcap, "1<<9 | 1<<10")},
		{"rdm", 0, onAppleOr(hwcap, "1 << 12")}, {"jsconv", 0, onAppleOr(hwcap, "1 << 13")},
		{"complxnum", 0, onAppleOr(hwcap, "1 << 14")}, {"fptoint", 0, onAppleOr(hwcap2, "1 << 8")},
		{"sm4", 0, hasCaps(hwcap, "1<<18 | 1<<19")},
		{"i8mm", 0, hasCaps(hwcap2, "1 << 13")}, {"bf16", 0, hasCaps(hwcap2, "1 << 14")},
	},
}

// The entries of Linux's auxiliary vector that list the features of an Arm processor: AT_HWCAP and AT_HWCAP2.
const hwcap, hwcap2 = 16, 26

func hasCaps(entry int, bits string) string { return fmt.Sprintf("weftHasCaps(%d, %s)", entry, bits) }

// onAppleOr is hasCaps for a feature that each of Apple's computers has.
func onAppleOr(entry int, bits string) string {
	return fmt.Sprintf(`(runtime.GOOS == "darwin" || %s)`, hasCaps(entry, bits))
}

const extensionTests = `
// weftHasBit reports whether a bit is set in EAX, EBX or ECX of a leaf of CPUID.
func weftHasBit(leaf uint32, register, bit int) bool {
	if runtime.GOARCH != "amd64" {
		return false
	}
	leaves, _, _ := weftCPUID(0)
	a, b, c := weftCPUID(leaf)
	return leaf <= leaves && [...]uint32{a, b, c}[register]>>bit&1 != 0
}

// weftHasCaps reports whether some bits of an entry of Linux's auxiliary vector are set.
func weftHasCaps(entry byte, bits uint32) bool {
	auxv, _ := os.ReadFile("/proc/self/auxv")
	for ; len(auxv) >= 16; auxv = auxv[16:] {
		if auxv[0] == entry {
			return (uint32(auxv[8])|uint32(auxv[9])<<8|uint32(auxv[10])<<16)&bits == bits
		}
	}
	return false
}
`

// archOf returns the architecture that a module's triple names, or nil.
func archOf(m *ir.Module) *arch {
	named := map[string]string{"x86_64": "amd64", "amd64": "amd64", "aarch64": "arm64", "arm64": "arm64"}
	for i := range arches {
		if arches[i].name == named[mach.ParseTriple(m.Triple).Arch] {
			return &arches[i]
		}
	}
	return nil
}

// firstBound returns the place of an instruction that only one architecture has, or 0.
func firstBound(f *ir.Func) ir.Pos {
	for _, block := range f.Blocks {
		for _, v := range block.Insts {
			name := ""
			if f.Op(v) == ir.Call && f.Callee(v) != nil {
				name = f.Callee(v).Name
			}
			if f.Op(v) == ir.Asm || strings.HasPrefix(name, "llvm.x86.") || strings.HasPrefix(name, "llvm.aarch64.") {
				return f.At(v).Pos
			}
		}
	}
	return 0
}

func (p *Package) bind(pos ir.Pos) {
	if p.arch == nil {
		ir.Refuse(pos, "this belongs to one architecture, so the module needs a target triple for amd64 or for arm64")
	}
	p.isBound = true
}

// Join makes one package of two, of which each serves the architecture that its triple names. It may refuse, at a place
// in the other's module.
func (p *Package) Join(other *Package) {
	if p.arch == nil || other.arch == nil || p.arch == other.arch {
		ir.Refuse(0, "of two files, one must have a target triple for amd64 and the other one for arm64")
	}
	for _, theirs := range other.functions {
		ours := p.functionNamed(theirs.name)
		switch pos := theirs.code.Global.Pos; {
		case ours == nil:
			ir.Refuse(pos, "the file for %s does not export %s", p.arch.name, theirs.name)
		case typesOf(ours.params) != typesOf(theirs.params) || typesOf(ours.results) != typesOf(theirs.results):
			ir.Refuse(pos, "%s is func(%s) (%s) here, but func(%s) (%s) for %s", theirs.name, typesOf(theirs.params),
				typesOf(theirs.results), typesOf(ours.params), typesOf(ours.results), p.arch.name)
		}
		ours.keeps = ours.keeps || theirs.keeps
	}
	for _, ours := range p.functions {
		if other.functionNamed(ours.name) == nil {
			ir.Refuse(0, "this file does not export %s, as the one for %s does", ours.name, p.arch.name)
		}
	}
	p.twin = other
}

func typesOf(fields []field) string { return join(fields, func(f field) string { return f.goType }) }

func (p *Package) functionNamed(name string) *function {
	if i := slices.IndexFunc(p.functions, func(f *function) bool { return f.name == name }); i >= 0 {
		return p.functions[i]
	}
	return nil
}

// partFor returns the package whose code an architecture gets, or nil if it gets none.
func (p *Package) partFor(a *arch) *Package {
	switch {
	case p.twin != nil && p.twin.arch == a:
		return p.twin
	case p.arch == a || p.twin == nil && !p.isBound:
		return p
	}
	return nil
}

// needs is what a processor must have for a function: a tier, and some extensions.
type needs struct {
	tier       int
	extensions []extension
}

// with returns a tier that has just the extensions that are needed, beside those that it promises.
func (n needs) with(a *arch, t tier) tier {
	for _, e := range extensions[a.name] {
		if e.name != "gfni" && !slices.Contains(n.extensions, e) {
			t.attrs += ",-" + e.name
		}
	}
	for _, e := range n.extensions {
		t.attrs += ",+" + e.name
	}
	return t
}

// compileBound returns the versions of each function of a bound module, and notes what each needs.
func (p *Package) compileBound(a *arch, opts compile.Options) ([][]version, error) {
	all := make([][]version, len(p.functions))
	for _, f := range p.functions {
		f.code.Global.Func = nil // so that each compiles alone
	}
	for i, f := range p.functions {
		f.code.Global.Func = f.code
		build := func(n needs, t tier) (*body, error) {
			bodies, err := a.compile(f.code.Module, n.with(a, t), opts)
			return bodies[f.code.Name()], err
		}
		var err error
		if f.needs, err = leastNeeds(a, build); err != nil {
			return nil, err
		}
		for _, t := range a.tiers[f.needs.tier:] {
			code, err := build(f.needs, t)
			if err != nil {
				return nil, err
			}
			all[i] = appendVersion(all[i], version{t, code})
		}
		f.code.Global.Func = nil
	}
	return all, nil
}

// leastNeeds finds the first tier at which a function compiles, and then the extensions that it cannot do without.
func leastNeeds(a *arch, build func(needs, tier) (*body, error)) (n needs, err error) {
	for n.tier = range a.tiers {
		t := a.tiers[n.tier]
		isLater := func(e extension) bool { return e.tier > n.tier }
		n.extensions = slices.DeleteFunc(slices.Clone(extensions[a.name]), isLater)
		if _, err = build(n, t); err != nil {
			continue
		}
		if _, without := build(needs{tier: n.tier}, t); without == nil {
			return needs{tier: n.tier}, nil
		}
		for _, e := range slices.Clone(n.extensions) {
			i := slices.Index(n.extensions, e)
			fewer := needs{n.tier, slices.Delete(slices.Clone(n.extensions), i, i+1)}
			if _, without := build(fewer, t); without == nil {
				n = fewer
			}
		}
		return n, nil
	}
	return n, err
}

func (p *Package) needsExtensions() bool {
	needs := func(f *function) bool { return len(f.needs.extensions) > 0 }
	return slices.ContainsFunc(p.functions, needs) || p.twin != nil && p.twin.needsExtensions()
}

// check is a condition, in Go, under which this processor lacks what a function needs.
type check struct{ lacks, what string }

// checksOf returns those that must come before a call of a function.
func (p *Package) checksOf(name string) (checks []check) {
	for i := range arches {
		a := &arches[i]
		part := p.partFor(a)
		if part == nil {
			continue
		}
		var tests, names []string
		n := part.functionNamed(name).needs
		if t := a.tiers[n.tier]; n.tier > 0 {
			tests, names = append(tests, "weftLevel&"+t.constant+" != 0"), append(names, t.label)
		}
		for _, e := range n.extensions {
			tests, names = append(tests, e.test), append(names, e.name)
		}
		if len(tests) > 0 {
			lacks := fmt.Sprintf("runtime.GOARCH == %q && !(%s)", a.name, strings.Join(tests, " && "))
			checks = append(checks, check{lacks, strings.Join(names, ", ")})
		}
	}
	return checks
}

// writeChecks writes the variables that hold their outcomes, and returns the statements that read those.
func (f *function) writeChecks(out *bytes.Buffer, checks []check) (statements string) {
	for i, c := range checks {
		variable := fmt.Sprintf("weft%sLacks%d", f.name, i)
		fmt.Fprintf(out, "\nvar %s = %s\n", variable, c.lacks)
		statements += fmt.Sprintf("if %s {\npanic(%q)\n}\n", variable, f.name+" needs a processor with "+c.what)
	}
	return statements
}
