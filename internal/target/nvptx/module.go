package nvptx

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Extension is that of PTX files.
func (t *Target) Extension() string { return ".ptx" }

func linkageOf(g *ir.Global) string {
	switch {
	case !g.IsDefined():
		return ".extern "
	case g.Linkage.IsLocal():
		return ""
	case g.Linkage == ir.External:
		return ".visible "
	}
	return ".weak "
}

// declarations returns those of some slots, under the names that name gives.
func declarations(m *ir.Module, slots []ir.Slot, kernel bool, pos ir.Pos, name func(i int) string) (list []string) {
	_, shapes := placesOf(m, slots, kernel, pos)
	for i, sh := range shapes {
		list = append(list, sh.declare(name(i)))
	}
	return list
}

func always(name string) func(int) string { return func(int) string { return name } }

func heading(m *ir.Module, g *ir.Global) string {
	name, kernel := nameOf(m, g), g.Sig.Conv == ir.ConvKernel
	text := linkageOf(g) + ".func "
	if kernel {
		text = linkageOf(g) + ".entry "
	}
	for _, result := range declarations(m, g.Sig.Results, false, g.Pos, always(ownResultName)) {
		if text += "(" + result + ") "; kernel {
			ir.Refuse(g.Pos, "the kernel @%s must return void", g.Name)
		}
	}
	params := declarations(m, g.Sig.Params, kernel, g.Pos, func(i int) string { return paramName(name, i) })
	if len(params) == 0 {
		return text + name + "()"
	}
	return text + name + "(\n\t" + strings.Join(params, ",\n\t") + "\n)"
}

// AppendFunc appends the text of a function.
func (t *Target) AppendFunc(out []byte, f *mach.Func) []byte {
	m := f.IR.Module
	out = append(t.appendBounds(fmt.Appendf(out, "%s\n", heading(m, f.IR.Global)), f.IR), "{\n"...)
	var ends [longs + 1]int
	for r, info := range f.VRegs {
		ends[info.Class] = r + 1
	}
	for c := predicates; c <= longs; c++ {
		if ends[c] > 0 {
			out = fmt.Appendf(out, "\t.reg %s %s<%d>;\n", kindNames[classKinds[c]], registers.Classes[c].Name, ends[c])
		}
	}
	for i, slot := range f.Frame.Slots {
		out = fmt.Appendf(out, "\t.local .align %d .b8 %s[%d];\n", slot.Align, slotName(i), max(1, slot.Size))
	}
	for _, b := range f.Order {
		if b != ir.Entry {
			out = append(namer{m}.AppendRef(out, mach.Ref{Kind: mach.BlockRef, Index: uint32(b)}), ":\n"...)
		}
		for _, in := range f.Blocks[b].Insts {
			switch {
			case in.Op == openCall:
				out = appendCallFrame(out, f.IR, ir.Value(in.Imm))
			case in.Op == closeCall:
				out = append(out, "\t}\n"...)
			case in.Op >= mach.FirstOpcode:
				out = append(t.Format(append(out, '\t'), in, namer{m}), ";\n"...)
			}
		}
	}
	return append(out, "}\n"...)
}

// appendCallFrame opens the scope of a call.
func appendCallFrame(out []byte, f *ir.Func, v ir.Value) []byte {
	sig := f.Signature(v)
	list := func(slots []ir.Slot, name func(int) string) []string {
		return declarations(f.Module, slots, false, f.At(v).Pos, name)
	}
	out = append(out, "\t{\n"...)
	for _, line := range append(list(sig.Params, argumentName), list(sig.Results, always(resultName))...) {
		out = fmt.Appendf(out, "\t%s;\n", line)
	}
	if f.Callee(v) != nil {
		return out
	}
	return fmt.Appendf(out, "%s: .callprototype (%s) _ (%s);\n", prototypeName,
		strings.Join(list(sig.Results, always("_")), ""), strings.Join(list(sig.Params, always("_")), ", "))
}

// AppendModule appends the whole module. PTX needs each name declared before its use.
func (t *Target) AppendModule(out []byte, m *ir.Module, funcs [][]byte) []byte {
	w := moduleWriter{m, fmt.Appendf(out, ".version %s\n.target %s\n.address_size 64\n\n", t.version, t.name), make([]progress, len(m.Globals))}
	referenced := referencedFunctions(m)
	for _, g := range m.Globals {
		switch {
		case g.Kind.HasTarget():
			ir.Refuse(g.Pos, "aliases and ifuncs, such as @%s, are not supported on NVPTX", g.Name)
		case g.Name == "llvm.global_ctors" || g.Name == "llvm.global_dtors":
			ir.Refuse(g.Pos, "constructors and destructors of globals are not supported on NVPTX")
		case g.Kind == ir.Function && !g.IsIntrinsic() && referenced[g.ID]:
			w.out = fmt.Appendf(w.out, "%s;\n", heading(m, g))
		}
	}
	for _, g := range m.Globals {
		w.variable(g)
	}
	for _, text := range funcs {
		if text != nil {
			w.out = append(append(w.out, '\n'), text...)
		}
	}
	return w.out
}

// referencedFunctions says of each global whether code or data names it. A library function that the parser took
// for an operation stays declared, and must not be asked of the linker.
func referencedFunctions(m *ir.Module) []bool {
	referenced := make([]bool, len(m.Globals))
	for _, g := range m.Globals {
		if g.Init != nil {
			for _, ref := range g.Init.Refs {
				referenced[ref.Target.Global] = true
			}
		} else if g.Func != nil {
			for v, uses := range g.Func.CountUses(nil) {
				if symbol := g.Func.GlobalOf(ir.Value(v)); symbol != nil && (uses > 0 || symbol.IsDefined()) {
					referenced[symbol.ID] = true
				}
			}
		}
	}
	return referenced
}

type progress uint8

const (
	unwritten progress = iota
	waiting
	written
)

type moduleWriter struct {
	*ir.Module
	out    []byte
	states []progress
}

// maxInitialized bounds the bytes of a variable up to the last that is not zero, since PTX must spell them all.
const maxInitialized = 1 << 28

// variable appends a variable, after those that its initializer names.
func (w *moduleWriter) variable(g *ir.Global) {
	switch {
	case g.Kind != ir.Variable || g.IsIntrinsic() || w.states[g.ID] == written:
		return
	case w.states[g.ID] == waiting:
		ir.Refuse(g.Pos, "the initializer of @%s leads back to it, which PTX cannot express", g.Name)
	}
	w.states[g.ID] = waiting
	size, align, unit := w.Size(g.Type), max(g.Align, w.Align(g.Type)), uint64(1)
	var values []string
	if g.IsDefined() {
		if size = max(size, 1); len(g.Init.Refs) > 0 {
			unit = 8
		}
		values = w.initializer(g, unit)
	}
	w.out = fmt.Appendf(w.out, "%s%s .align %d %s %s[",
		linkageOf(g), placementOf(g), max(align, unit), kindNames[u8+kind(ir.Log2(unit))], nameOf(w.Module, g))
	if size > 0 {
		w.out = strconv.AppendUint(w.out, ir.AlignUp(size, unit)/unit, 10)
	}
	if w.out = append(w.out, ']'); len(values) > 0 {
		if homeOf(g) == sharedSpace {
			ir.Refuse(g.Pos, "@%s is in shared memory, which cannot have an initializer", g.Name)
		}
		w.out = fmt.Appendf(w.out, " = {%s}", strings.Join(values, ", "))
	}
	w.out, w.states[g.ID] = append(w.out, ";\n"...), written
}

// placementOf spells the memory that a variable lies in.
func placementOf(g *ir.Global) string {
	home := homeOf(g)
	if !g.Managed {
		return spaceNames[home]
	}
	if home != globalSpace {
		ir.Refuse(g.Pos, "@%s is managed, so it must be in global memory", g.Name)
	}
	return spaceNames[home] + " .attribute(.managed)"
}

// initializer spells a variable in bytes or in long words. It leaves out the zeros at the end.
func (w *moduleWriter) initializer(g *ir.Global, unit uint64) []string {
	end := uint64(0)
	for _, chunk := range g.Init.Chunks {
		if slices.ContainsFunc(chunk.Bytes, func(b byte) bool { return b != 0 }) {
			end = chunk.Offset + uint64(len(chunk.Bytes))
		}
	}
	for _, ref := range g.Init.Refs {
		end = max(end, ref.Offset+unit)
	}
	if end > maxInitialized {
		ir.Refuse(g.Pos, "the initializer of @%s has more than %d bytes", g.Name, maxInitialized)
	}
	bytes, values := make([]byte, ir.AlignUp(end, unit)+8), make([]string, ir.AlignUp(end, unit)/unit)
	for _, chunk := range g.Init.Chunks {
		copy(bytes[min(chunk.Offset, end):], chunk.Bytes)
	}
	for i := range values {
		values[i] = strconv.FormatUint(binary.LittleEndian.Uint64(bytes[uint64(i)*unit:])&ir.LowBits(8*int(unit)), 10)
	}
	for _, ref := range g.Init.Refs {
		if ref.Relative || ref.Target.Label != 0 || uint64(ref.Size) != unit || ref.Offset%unit != 0 {
			ir.Refuse(g.Pos, "an address in the initializer of @%s must be absolute, of 64 bits and aligned", g.Name)
		}
		target := w.Globals[ref.Target.Global]
		w.variable(target)
		text := nameOf(w.Module, target)
		if target.Kind == ir.Variable && (ref.Generic || target.AddrSpace == 0) {
			text = "generic(" + text + ")"
		}
		if ref.Addend != 0 {
			text += "+" + strconv.FormatInt(ref.Addend, 10)
		}
		values[ref.Offset/unit] = text
	}
	return values
}
