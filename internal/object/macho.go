package object

import (
	"debug/elf"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// machODialect is Apple's assembly. It knows ELF's sections by their flags, and has no types or sizes of symbols.
type machODialect struct {
	*assemblyWriter
	current string
}

func machOSection(p *Placed, a *Atom) string {
	switch {
	case strings.Contains(p.Name, ","):
		if strings.Trim(strings.ToLower(p.Name), "abcdefghijklmnopqrstuvwxyz0123456789_,+. ") == "" {
			return p.Name
		}
	case !strings.HasPrefix(p.Name, "."):
	case p.Flags&elf.SHF_EXECINSTR != 0:
		return "__TEXT,__text,regular,pure_instructions"
	case p.Flags&elf.SHF_TLS != 0:
		return "__DATA,__thread_data,thread_local_regular"
	case p.Type == elf.SHT_INIT_ARRAY:
		return "__DATA,__mod_init_func,mod_init_funcs"
	case p.Type == elf.SHT_FINI_ARRAY:
		return "__DATA,__mod_term_func,mod_term_funcs"
	case p.Name == ".gcc_except_table":
		return "__TEXT,__gcc_except_tab"
	case p.Name == ".data.rel.ro":
		return "__DATA,__const"
	case p.Flags&elf.SHF_WRITE == 0:
		return "__TEXT,__const"
	default:
		return "__DATA,__data"
	}
	ir.Refuse(a.Pos, "the section %q is no Mach-O section, which has the form SEGMENT,section", p.Name)
	return ""
}

func (d *machODialect) enter(p *Placed, a *Atom) { d.switchTo(machOSection(p, a)) }

func (d *machODialect) switchTo(section string) {
	if section != d.current {
		d.current = section
		d.printf("\t.section\t%s\n", section)
	}
}

func (d *machODialect) declare(s *Symbol) {
	name := spell(s.Name)
	if s.Retained {
		d.printf("\t.no_dead_strip\t%s\n", name)
	}
	switch {
	case s.Type == elf.STT_GNU_IFUNC:
		ir.Refuse(s.Atom.Pos, "the ifunc %q is not supported on Darwin", s.Name)
	case s.Binding == Common:
		d.printf("\t.comm\t%s,%d,%d\n", name, s.Size, ir.Log2(max(1, s.Offset)))
	case s.Binding == Weak && s.Atom == nil:
		d.printf("\t.weak_reference\t%s\n", name)
	case s.Binding == Weak:
		d.printf("\t.globl\t%s\n\t.weak_definition\t%[1]s\n", name)
	case s.Binding == Global && s.Atom != nil:
		d.printf("\t.globl\t%s\n", name)
	}
	if s.Visibility == ir.Hidden && s.Binding >= Global && s.Atom != nil {
		d.printf("\t.private_extern\t%s\n", name)
	}
}

func (d *machODialect) define(p *Placed, a *Atom) {
	switch only := len(a.Symbols) == 1 && a.Symbols[0].Binding != Weak; {
	case p.Flags&elf.SHF_TLS != 0:
		d.defineThreadLocal(a)
	case p.Type == elf.SHT_NOBITS && only:
		d.declare(a.Symbols[0])
		d.printf("\t.zerofill\t__DATA,__bss,%s,%d,%d\n", spell(a.Symbols[0].Name), max(1, a.Size), ir.Log2(max(1, a.Align)))
	default:
		d.labelled(d, a)
	}
}

// defineThreadLocal writes the initial value, and under the variable's name the descriptor that leads to it.
func (d *machODialect) defineThreadLocal(a *Atom) {
	initial := spell(a.Symbols[0].Name + "$tlv$init")
	d.align(a)
	d.printf("%s:\n", initial)
	d.contents(a)
	d.switchTo("__DATA,__thread_vars,thread_local_variables")
	for _, s := range a.Symbols {
		d.declare(s)
		d.printf("%s:\n\t.quad\t__tlv_bootstrap\n\t.quad\t0\n\t.quad\t%s%+d\n", spell(s.Name), initial, s.Offset)
	}
}

func (d *machODialect) finish() {}
