package asm

import (
	"debug/elf"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// fragment is what a text puts in one section.
type fragment struct {
	section    mach.Section
	subsection int64
	number     int // as in mach.Symbol
	insts      []*mach.Inst
	align      uint64
	frame      *frameState // nil outside a function and outside .cfi_startproc

	// A run is a stretch whose size is known, and offset counts the bytes of the current one.
	run    int
	offset int64
}

// sections is where a text is putting its bytes.
type sections struct {
	own           *fragment // the code of the function; nil for a module's own assembly
	others        []*fragment
	current, last *fragment
	pushed        [][2]*fragment // current and last
}

// maxSections bounds the search among those of one text.
const maxSections = 4096

func (a *Assembler) startRun() {
	a.current.run++
	a.current.offset = 0
}

func (a *Assembler) fragmentFor(s mach.Section, subsection int64) *fragment {
	for _, fr := range a.others {
		if fr.section.Name == s.Name && fr.section.Group == s.Group && fr.subsection == subsection {
			return fr
		}
	}
	if len(a.others) == maxSections {
		a.Fail("this text has more than the limit of %d sections", maxSections)
	}
	fr := &fragment{section: s, subsection: subsection, number: 1 + len(a.f.Assembled.Fragments) + len(a.others)}
	a.others = append(a.others, fr)
	return fr
}

// enter goes to a section. In a function, a switch to .text is how a text comes back from another.
func (a *Assembler) enter(s mach.Section, subsection int64) {
	if a.own != nil && s.Name == ".text" && subsection == 0 {
		a.current, a.last = a.own, a.current
		return
	}
	a.current, a.last = a.fragmentFor(s, subsection), a.current
}

func usual(name string) func(*Assembler) {
	return func(a *Assembler) {
		var subsection int64
		if !a.AtEnd() {
			subsection = a.Number()
		}
		a.enter(mach.Section{Name: name, SharesGroup: subsection != 0}, subsection)
	}
}

func (a *Assembler) section() { a.enter(a.readSection(), 0) }

func (a *Assembler) subsection() {
	s := a.current.section
	if a.current == a.own {
		s = mach.Section{Name: ".text", SharesGroup: true}
	}
	a.enter(s, a.Number())
}

func (a *Assembler) previous() {
	if a.last == nil {
		a.Fail("there is no previous section")
	}
	a.current, a.last = a.last, a.current
}

func (a *Assembler) pushSection() {
	a.pushed = append(a.pushed, [2]*fragment{a.current, a.last})
	a.current, a.last = a.fragmentFor(a.readSection(), 0), a.current
}

func (a *Assembler) popSection() {
	top := len(a.pushed) - 1
	if top < 0 {
		a.Fail("no section is pushed")
	}
	a.current, a.last, a.pushed = a.pushed[top][0], a.pushed[top][1], a.pushed[:top]
}

// The flags of sections that package elf lacks.
const (
	retained elf.SectionFlag = 1 << 21
	excluded elf.SectionFlag = 1 << 31
)

var (
	// sectionFlags leaves out M and S, which only permit a linker to merge equal bytes.
	sectionFlags = map[rune]elf.SectionFlag{
		'a': elf.SHF_ALLOC, 'w': elf.SHF_WRITE, 'x': elf.SHF_EXECINSTR, 'T': elf.SHF_TLS, 'R': retained, 'e': excluded,
		'M': 0, 'S': 0, 'G': 0, '?': 0,
	}
	sectionTypes = map[string]elf.SectionType{
		"progbits": elf.SHT_PROGBITS, "nobits": elf.SHT_NOBITS, "note": elf.SHT_NOTE, "init_array": elf.SHT_INIT_ARRAY,
		"fini_array": elf.SHT_FINI_ARRAY, "preinit_array": elf.SHT_PREINIT_ARRAY,
	}
)

// readSection reads: name, "flags", @type, size of an entry, group, comdat.
func (a *Assembler) readSection() mach.Section {
	s := mach.Section{Name: a.sectionName()}
	if more := a.Accept(","); !more {
		return s
	}
	start, letters := a.Here(), string(a.quoted())
	for _, letter := range letters {
		flag, known := sectionFlags[letter]
		if !known {
			a.FailAt(start, "the section flag %q is not supported", letter)
		}
		s.Flags |= flag
	}
	s.SharesGroup = strings.Contains(letters, "?")
	if more := a.Accept(","); !more {
		return s
	}
	start = a.Here()
	s.Type = sectionTypes[a.typeName()]
	if s.Type == 0 {
		a.FailAt(start, "this type of section is not supported")
	}
	if strings.Contains(letters, "M") {
		a.Expect(",")
		a.Number()
	}
	if strings.Contains(letters, "G") {
		a.Expect(",")
		s.Group = a.name()
		a.Expect(",")
		a.Expect("comdat")
	}
	return s
}

func (a *Assembler) sectionName() string {
	if a.Peek() == '"' {
		return a.name()
	}
	rest := a.Rest()
	name := rest[:strings.IndexAny(rest+",", ", \t\r")]
	if name == "" {
		a.Fail("expected the name of a section")
	}
	a.at += len(name)
	return name
}

// typeName reads the type of a section or of a symbol: @name, %name, "name" or name.
func (a *Assembler) typeName() string {
	if c := a.Peek(); c == '@' || c == '%' {
		a.at++
	}
	return a.name()
}

func (a *Assembler) finishSections() {
	if a.own != nil && a.current != a.own {
		a.FailAt(0, "this text does not come back from the section %q", a.current.section.Name)
	}
	isGo := a.f.IR.Sig != nil && a.f.IR.Sig.Conv == ir.ConvGo
	for _, fr := range a.others {
		switch {
		case fr.frame != nil:
			a.FailAt(0, "a .cfi_startproc lacks its .cfi_endproc")
		case isGo:
			a.FailAt(0, "a section such as %q is not supported in Go's assembly", fr.section.Name)
		}
		block := a.f.NewBlock()
		a.f.Blocks[block].Insts = fr.insts
		a.f.Assembled.Fragments = append(a.f.Assembled.Fragments,
			mach.Fragment{Section: fr.section, Block: block, Align: max(1, fr.align), Pos: a.pos})
	}
}
