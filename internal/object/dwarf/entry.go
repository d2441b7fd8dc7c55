package dwarf

import (
	"debug/dwarf"
	"encoding/binary"
	"strings"

	"github.com/weft/weft/internal/ir/debuginfo"
	"github.com/weft/weft/internal/object"
)

// entry is a debugging information entry.
type entry struct {
	tag      dwarf.Tag
	layout   []byte // its attributes and their forms, as an abbreviation lists them
	values   object.Data
	links    []link
	children []*entry
	at       int // its offset in the unit, once it is written
}

// link is a reference to another entry, at an offset in the values.
type link struct {
	at int
	to *entry
}

// The forms of attributes.
const (
	formAddress       = 0x01
	formWord          = 0x06
	formBlock         = 0x09
	formSigned        = 0x0d
	formString        = 0x0e
	formUnsigned      = 0x0f
	formReference     = 0x13
	formSectionOffset = 0x17
	formExpression    = 0x18
	formPresent       = 0x19
)

func (e *entry) child(tag dwarf.Tag) *entry {
	c := &entry{tag: tag}
	e.children = append(e.children, c)
	return c
}

// add starts an attribute, and returns where its value goes.
func (e *entry) add(attr dwarf.Attr, form byte) *object.Data {
	e.layout = append(binary.AppendUvarint(e.layout, uint64(attr)), form)
	return &e.values
}

func (e *entry) number(attr dwarf.Attr, n uint64) { e.add(attr, formUnsigned).Unsigned(n) }

func (e *entry) signed(attr dwarf.Attr, n int64) {
	d := e.add(attr, formSigned)
	d.Bytes = debuginfo.AppendSigned(d.Bytes, n)
}

func (e *entry) flag(attr dwarf.Attr, isSet bool) {
	if isSet {
		e.add(attr, formPresent)
	}
}

// refer adds a reference, unless there is nothing to refer to.
func (e *entry) refer(attr dwarf.Attr, to *entry) {
	if to != nil {
		e.links = append(e.links, link{len(e.values.Bytes), to})
		e.add(attr, formReference).Word(0)
	}
}

func (e *entry) offset(attr dwarf.Attr, form byte, at *object.Symbol) {
	e.add(attr, form).Ref(object.Ref{Size: 4, Target: at})
}

func (e *entry) expression(attr dwarf.Attr, code object.Data) {
	appendCounted(e.add(attr, formExpression), code)
}

func appendCounted(to *object.Data, block object.Data) {
	to.Unsigned(uint64(len(block.Bytes)))
	to.Append(block)
}

// text adds a string, unless it is empty.
func (w *writer) text(e *entry, attr dwarf.Attr, s string) {
	if s == "" {
		return
	}
	if w.stringAt[s] == nil {
		w.stringAt[s] = w.strings.here()
		w.strings.Bytes = appendString(w.strings.Bytes, s)
	}
	e.offset(attr, formString, w.stringAt[s])
}

// appendString appends a string and the zero that ends it, which it therefore cannot hold.
func appendString(out []byte, s string) []byte {
	return append(append(out, strings.ReplaceAll(s, "\x00", "")...), 0)
}

// writeUnit writes the tree of entries, and their abbreviations.
func (w *writer) writeUnit() {
	const compileUnit = 1
	w.info.Word(0)
	w.info.Byte(version, 0, compileUnit, byte(w.file.PointerSize))
	w.info.Ref(object.Ref{Size: 4, Target: w.abbreviations.here()})
	for _, l := range w.writeEntry(w.unit, nil) {
		binary.LittleEndian.PutUint32(w.info.Bytes[l.at:], uint32(l.to.at))
	}
	w.info.SetLength(0)
	w.abbreviations.Byte(0)
}

// writeEntry writes an entry and its children, and appends their links, with offsets in the unit.
func (w *writer) writeEntry(e *entry, links []link) []link {
	e.at = len(w.info.Bytes)
	w.info.Unsigned(w.abbreviate(e))
	for _, l := range e.links {
		links = append(links, link{len(w.info.Bytes) + l.at, l.to})
	}
	w.info.Append(e.values)
	for _, c := range e.children {
		links = w.writeEntry(c, links)
	}
	if len(e.children) > 0 {
		w.info.Byte(0)
	}
	return links
}

func (w *writer) abbreviate(e *entry) uint64 {
	var space [64]byte
	key := append(binary.AppendUvarint(space[:0], uint64(e.tag)), byte(min(len(e.children), 1)))
	key = append(key, e.layout...)
	code := w.codes[string(key)]
	if code == 0 {
		code = uint64(len(w.codes) + 1)
		w.codes[string(key)] = code
		w.abbreviations.Unsigned(code)
		w.abbreviations.Byte(append(key, 0, 0)...)
	}
	return code
}

// listKinds are the codes that start the entries of a list of ranges, or of locations.
type listKinds struct{ offsetPair, baseAddress, startEnd byte }

var (
	rangeKinds    = listKinds{4, 5, 6}
	locationKinds = listKinds{4, 6, 7}
)

const endOfList = 0

// startList returns the place of a new list.
func (w *writer) startList(s *section) *object.Symbol {
	if len(s.Bytes) == 0 {
		w.startTable(s)
		s.Word(0) // no offsets: lists are referred to directly
	}
	return s.here()
}

// writeList writes a list of parts of a function, with what after adds to each, and returns its place. In assembly the
// distances within a function are not known, so both ends are addresses.
func (w *writer) writeList(s *section, kinds listKinds, f *Function, spans []span, after func(i int)) *object.Symbol {
	start := w.startList(s)
	if !w.assembly {
		s.Byte(kinds.baseAddress)
		w.address(&s.Data, f.label(0))
	}
	for i, part := range spans {
		if w.assembly {
			s.Byte(kinds.startEnd)
			w.address(&s.Data, f.label(part.from))
			w.address(&s.Data, f.label(part.to))
		} else {
			s.Byte(kinds.offsetPair)
			s.Unsigned(f.label(part.from).Offset)
			s.Unsigned(f.label(part.to).Offset)
		}
		after(i)
	}
	s.Byte(endOfList)
	return start
}
