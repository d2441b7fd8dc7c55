package object

import (
	"bufio"
	"bytes"
	"debug/elf"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// dialect is what the assembly for ELF and that for Mach-O spell differently.
type dialect interface {
	// enter switches to the section of an atom.
	enter(p *Placed, a *Atom)
	// declare states a symbol's binding, visibility and type.
	declare(s *Symbol)
	// define writes an atom.
	define(p *Placed, a *Atom)
	finish()
}

// assemblyWriter writes what the dialects share.
type assemblyWriter struct {
	*File
	out *bufio.Writer
}

// WriteAssembly writes f, whose functions have Text, as assembly. Errors show when out is flushed.
func (f *File) WriteAssembly(out *bufio.Writer) {
	w := &assemblyWriter{f, out}
	var d dialect = &gnuDialect{assemblyWriter: w}
	if f.MachO {
		d = &machODialect{assemblyWriter: w}
	}
	sections := f.gather()
	w.printf("%s", f.Info.Preamble)
	if f.SourceName != "" && !f.MachO {
		w.printf("\t.file\t%s\n", AppendString(nil, []byte(f.SourceName)))
	}
	w.write(f.Header)
	for _, a := range f.Atoms {
		w.printf("\n")
		d.enter(&sections[a.Home], a)
		d.define(&sections[a.Home], a)
	}
	w.printf("\n")
	for _, s := range f.Unplaced {
		if s.isListed() {
			d.declare(s)
		}
	}
	w.write(f.Trailer)
	d.finish()
}

// A bufio.Writer keeps its first error, so these two drop it.

func (w *assemblyWriter) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(w.out, format, args...)
}

func (w *assemblyWriter) write(b []byte) { _, _ = w.out.Write(b) }

// AppendName appends the name of a symbol or a section, in quotes unless it is an identifier.
func AppendName(out []byte, name string) []byte {
	plain := name != "" && name != "."
	for i := 0; i < len(name) && plain; i++ {
		c := name[i]
		plain = c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '.' || i > 0 && (c >= '0' && c <= '9' || c == '$')
	}
	if plain && (name[0] != '.' || name[1] < '0' || name[1] > '9') {
		return append(out, name...)
	}
	return append(append(append(out, '"'), name...), '"')
}

// CanSpell reports whether assembly can hold a name. Assemblers disagree on escapes in names, so there are none.
func CanSpell(name string) bool { return !strings.ContainsAny(name, "\x00\n\r\"\\") }

func spell(name string) []byte { return AppendName(nil, name) }

// AppendString appends text as a string of assembly.
func AppendString(out, text []byte) []byte {
	out = append(out, '"')
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c == '\n':
			out = append(out, `\n`...)
		case c >= ' ' && c <= '~':
			out = append(out, c)
		default:
			out = append(out, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		}
	}
	return append(out, '"')
}

func (w *assemblyWriter) align(a *Atom) {
	if a.Align > 1 {
		w.printf("\t.p2align\t%d\n", ir.Log2(a.Align))
	}
}

func (w *assemblyWriter) label(s *Symbol) {
	if s.Offset == 0 {
		w.printf("%s:\n", spell(s.Name))
	} else {
		w.printf("\t.set\t%s, .%+d\n", spell(s.Name), int64(s.Offset))
	}
}

// labelled writes an atom after its symbols.
func (w *assemblyWriter) labelled(d dialect, a *Atom) {
	w.align(a)
	for _, s := range a.Symbols {
		if s.isListed() {
			d.declare(s)
			w.label(s)
		}
	}
	w.contents(a)
}

// contents writes an atom's code or data.
func (w *assemblyWriter) contents(a *Atom) {
	w.write(a.Text)
	chunks, refs, at := a.Chunks, a.Refs, uint64(0)
	for len(chunks) > 0 || len(refs) > 0 {
		if len(refs) == 0 || len(chunks) > 0 && chunks[0].Offset < refs[0].Offset {
			w.zeros(chunks[0].Offset - at)
			w.bytes(chunks[0].Bytes)
			at, chunks = chunks[0].Offset+uint64(len(chunks[0].Bytes)), chunks[1:]
		} else {
			w.zeros(refs[0].Offset - at)
			w.ref(a, &refs[0])
			at, refs = refs[0].Offset+uint64(refs[0].Size), refs[1:]
		}
	}
	w.zeros(a.Size - at)
}

func (w *assemblyWriter) zeros(n uint64) {
	if n > 0 {
		w.printf("\t.zero\t%d\n", n)
	}
}

const (
	charsPerLine = 64
	bytesPerLine = 16
)

func (w *assemblyWriter) bytes(data []byte) {
	for line := range dataLines(data) {
		w.write(line)
	}
}

// AppendBytes appends the directives for some data.
func AppendBytes(out, data []byte) []byte {
	if len(data) > bytesPerLine && len(bytes.TrimLeft(data, "\x00")) == 0 {
		return fmt.Appendf(out, "\t.zero\t%d\n", len(data))
	}
	for line := range dataLines(data) {
		out = append(out, line...)
	}
	return out
}

// dataLines yields the directives for some data. Each is good until the next.
func dataLines(data []byte) iter.Seq[[]byte] {
	text := bytes.TrimSuffix(data, []byte{0})
	isText := len(text) > 1 && !bytes.ContainsFunc(text, func(c rune) bool { return c > '~' || c < ' ' && c != '\n' && c != '\t' })
	return func(yield func([]byte) bool) {
		var line []byte
		for rest := data; len(rest) > 0; {
			n := min(len(rest), bytesPerLine)
			if isText {
				n = min(len(rest), charsPerLine)
				line = append(AppendString(append(line[:0], "\t.ascii\t"...), rest[:n]), '\n')
			} else {
				line = append(line[:0], "\t.byte\t"...)
				for _, c := range rest[:n] {
					line = append(strconv.AppendUint(line, uint64(c), 10), ',')
				}
				line[len(line)-1] = '\n'
			}
			if more := yield(line); !more {
				return
			}
			rest = rest[n:]
		}
	}
}

var dataDirectives = [...]string{1: ".byte", 2: ".short", 4: ".long", 8: ".quad"}

func (w *assemblyWriter) ref(a *Atom, r *Ref) {
	if int(r.Size) >= len(dataDirectives) || dataDirectives[r.Size] == "" {
		ir.Refuse(a.Pos, "the address of %q in %d bytes is not supported", r.Target.Name, r.Size)
	}
	if debug := w.Info.Debug; debug != nil && r.Type != 0 && r.Type == debug.ThreadOffset {
		w.printf("\t%s\t%s%s\n", dataDirectives[r.Size], spell(r.Target.Name), debug.ThreadSuffix)
		return
	}
	w.write(AppendRef(w.out.AvailableBuffer(), r))
}

// AppendRef appends the directive for a reference in data, of 1, 2, 4 or 8 bytes.
func AppendRef(out []byte, r *Ref) []byte {
	out = AppendName(fmt.Appendf(out, "\t%s\t", dataDirectives[r.Size]), r.Target.Name)
	if r.Base != nil {
		out = AppendName(append(out, '-'), r.Base.Name)
	} else if r.Relative {
		out = append(out, "-."...)
	}
	if r.Addend != 0 {
		out = fmt.Appendf(out, "%+d", r.Addend)
	}
	return append(out, '\n')
}

// gnuDialect is GNU assembly for ELF.
type gnuDialect struct {
	*assemblyWriter
	current *Placed
}

// mark returns the character before a type's name, which must not start a comment.
func (d *gnuDialect) mark() byte {
	if d.Info.Comment == "@" {
		return '%'
	}
	return '@'
}

var (
	sectionLetters = []struct {
		flag   elf.SectionFlag
		letter byte
	}{
		{elf.SHF_ALLOC, 'a'}, {elf.SHF_WRITE, 'w'}, {elf.SHF_EXECINSTR, 'x'}, {elf.SHF_MERGE, 'M'}, {elf.SHF_STRINGS, 'S'},
		{elf.SHF_TLS, 'T'}, {Retain, 'R'}, {Exclude, 'e'},
	}
	sectionTypes = [...]string{
		elf.SHT_PROGBITS: "progbits", elf.SHT_NOBITS: "nobits", elf.SHT_NOTE: "note", elf.SHT_INIT_ARRAY: "init_array",
		elf.SHT_FINI_ARRAY: "fini_array", elf.SHT_PREINIT_ARRAY: "preinit_array",
	}
	symbolTypes = [...]string{elf.STT_OBJECT: "object", elf.STT_FUNC: "function", elf.STT_TLS: "tls_object", elf.STT_GNU_IFUNC: "gnu_indirect_function"}
)

// HasOwnDirective reports whether assemblers know a section by its name, and so take no flags for it.
func HasOwnDirective(section string) bool {
	return section == ".text" || section == ".data" || section == ".bss"
}

func (d *gnuDialect) enter(p *Placed, _ *Atom) {
	if p == d.current {
		return
	}
	d.current = p
	if p.Group == nil && HasOwnDirective(p.Name) {
		d.printf("\t%s\n", p.Name)
		return
	}
	var letters []byte
	for _, l := range sectionLetters {
		if p.Flags&l.flag != 0 {
			letters = append(letters, l.letter)
		}
	}
	if p.Group != nil {
		letters = append(letters, 'G')
	}
	d.printf("\t.section\t%s,\"%s\",%c%s", spell(p.Name), letters, d.mark(), sectionTypes[p.Type])
	if p.Flags&elf.SHF_MERGE != 0 {
		d.printf(",%d", p.EntSize)
	}
	if p.Group != nil {
		d.printf(",%s", spell(p.Group.Name))
		if !p.Group.NoDeduplicate {
			d.printf(",comdat")
		}
	}
	d.printf("\n")
}

func (d *gnuDialect) declare(s *Symbol) {
	name := spell(s.Name)
	switch {
	case s.Binding == Weak:
		d.printf("\t.weak\t%s\n", name)
	case s.Binding == Global && s.Atom != nil:
		d.printf("\t.globl\t%s\n", name)
	case s.Binding == Common:
		d.printf("\t.comm\t%s,%d,%d\n", name, s.Size, s.Offset)
	}
	switch s.Visibility {
	case ir.Hidden:
		d.printf("\t.hidden\t%s\n", name)
	case ir.Protected:
		d.printf("\t.protected\t%s\n", name)
	}
	if s.Variant.Load() {
		d.printf("\t.variant_pcs\t%s\n", name)
	}
	if s.Type != elf.STT_NOTYPE {
		d.printf("\t.type\t%s,%c%s\n", name, d.mark(), symbolTypes[s.Type])
	}
}

func (d *gnuDialect) define(_ *Placed, a *Atom) {
	d.labelled(d, a)
	for _, s := range a.Symbols {
		switch name := spell(s.Name); {
		case !s.isListed() || s.Type == elf.STT_NOTYPE:
		case a.Text != nil:
			d.printf("\t.size\t%s, .-%s\n", name, name)
		default:
			d.printf("\t.size\t%s, %d\n", name, s.Size)
		}
	}
	if len(a.After) > 0 {
		d.write(a.After)
		d.current = nil
	}
}

func (d *gnuDialect) finish() {
	d.printf("\t.section\t\".note.GNU-stack\",\"\",%cprogbits\n", d.mark())
}
