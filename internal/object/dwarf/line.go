package dwarf

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"path"
	"slices"

	"github.com/weft/weft/internal/ir/debuginfo"
	"github.com/weft/weft/internal/object"
)

// row is a row of the line table.
type row struct {
	index              int
	file, line, column uint32
	// isStatement marks where a debugger stops for a line: where code of another line or another call has gone before.
	isStatement  bool
	endsPrologue bool
}

// numberFiles lists each file once. The unit's own is both number 0, as DWARF 5 asks, and number 1,
// as older tools expect.
func (m *Module) numberFiles(own *debuginfo.File) {
	m.files, m.fileNumbers = []*debuginfo.File{own, own}, make([]uint32, len(m.source.Files)+1)
	numbers := map[string]uint32{own.Path(): 1}
	for _, file := range m.source.Files {
		if numbers[file.Path()] == 0 {
			numbers[file.Path()], m.files = uint32(len(m.files)), append(m.files, file)
		}
		m.fileNumbers[file.Number] = numbers[file.Path()]
	}
	if !m.assembly {
		return
	}
	for number := range m.files {
		if number < 2 {
			number = 1 - number // once LLVM's assembler knows file 0, it gives that file no other number
		}
		m.file.Header = m.appendFileDirective(m.file.Header, number)
	}
}

func (m *Module) appendFileDirective(out []byte, number int) []byte {
	file := m.files[number]
	out = fmt.Appendf(out, "\t.file\t%d ", number)
	if directory := m.directoryOf(file); directory != m.files[0].Directory || number == 0 {
		out = append(object.AppendString(out, []byte(cmp.Or(directory, "."))), ' ')
	}
	return append(object.AppendString(out, []byte(nameOf(file))), '\n')
}

func (m *Module) fileNumber(file *debuginfo.File) uint32 {
	if file == nil {
		return 1
	}
	return m.fileNumbers[file.Number]
}

func (m *Module) directoryOf(file *debuginfo.File) string {
	if path.IsAbs(file.Name) || file.Directory == "" {
		return m.files[0].Directory
	}
	return file.Directory
}

func nameOf(file *debuginfo.File) string {
	name := appendString(nil, file.Name)
	return cmp.Or(string(name[:len(name)-1]), "unknown")
}

func (d *describer) findRows(bodyStart int) {
	const mostColumns, mostLines = 1<<16 - 1, 1<<31 - 1 // that assemblers take
	var last, lastStatement row
	var call *debuginfo.Location
	for i, in := range d.code {
		r := row{index: i, file: d.module.fileNumber(in.at.File()), line: min(in.at.Line, mostLines)}
		r.endsPrologue = i == bodyStart
		if in.at.Column <= mostColumns {
			r.column = in.at.Column
		}
		isNewLine := r.file != lastStatement.file || r.line != lastStatement.line || in.at.InlinedAt != call
		r.isStatement = r.line != 0 && (isNewLine || r.endsPrologue || d.isEnteredFromElsewhere(i))
		if r.isStatement {
			lastStatement, call = r, in.at.InlinedAt
		}
		if i == 0 || r.isStatement || r.file != last.file || r.line != last.line || r.column != last.column {
			d.rows, last = append(d.rows, r), r
		}
	}
}

// isEnteredFromElsewhere reports whether an instruction starts a block that a jump on another line leads to.
func (d *describer) isEnteredFromElsewhere(i int) bool {
	in := &d.code[i]
	if i > 0 && d.code[i-1].block == in.block {
		return false
	}
	for _, edge := range d.f.Blocks[in.block].Preds {
		if from := d.blocks[edge.Block]; from.to > from.from && d.code[from.to-1].at.Line != in.at.Line {
			return true
		}
	}
	return false
}

func (r row) appendDirective(out []byte) []byte {
	out = fmt.Appendf(out, "\t.loc\t%d %d %d", r.file, r.line, r.column)
	if r.endsPrologue {
		out = append(out, " prologue_end"...)
	}
	if r.isStatement {
		return append(out, " is_stmt 1\n"...)
	}
	return append(out, " is_stmt 0\n"...)
}

// The instructions of a line program. A special one, from firstSpecial on, advances both the address and the line.
const (
	lineExtended       = 0
	lineAdvanceAddress = 2
	lineAdvanceLine    = 3
	lineSetFile        = 4
	lineSetColumn      = 5
	lineNegateStmt     = 6
	lineEndPrologue    = 10
	firstSpecial       = 13

	extendedEndSequence = 1
	extendedSetAddress  = 2

	leastLineStep = -5
	lineSteps     = 14
)

// encodeRows writes the function's sequence, but for its address.
func (f *Function) encodeRows(offsetOf func(index int) int) {
	var d object.Data
	state, at := row{file: 1, line: 1, isStatement: true}, 0
	for _, r := range f.rows {
		if r.file != state.file {
			d.Byte(lineSetFile)
			d.Unsigned(uint64(r.file))
		}
		if r.column != state.column {
			d.Byte(lineSetColumn)
			d.Unsigned(uint64(r.column))
		}
		if r.isStatement != state.isStatement {
			d.Byte(lineNegateStmt)
		}
		if r.endsPrologue {
			d.Byte(lineEndPrologue)
		}
		advance(&d, offsetOf(r.index)-at, int64(r.line)-int64(state.line))
		state, at = r, offsetOf(r.index)
	}
	d.Byte(lineAdvanceAddress)
	d.Unsigned(uint64(offsetOf(f.size) - at))
	d.Byte(lineExtended, 1, extendedEndSequence)
	f.program, f.rows = d.Bytes, nil
}

// advance adds a row some bytes and lines further on.
func advance(d *object.Data, bytes int, lines int64) {
	if lines < leastLineStep || lines >= leastLineStep+lineSteps {
		d.Bytes, lines = debuginfo.AppendSigned(append(d.Bytes, lineAdvanceLine), lines), 0
	}
	special := firstSpecial + int(lines-leastLineStep)
	if special+lineSteps*bytes > 0xff {
		d.Bytes, bytes = binary.AppendUvarint(append(d.Bytes, lineAdvanceAddress), uint64(bytes)), 0
	}
	d.Byte(byte(special + lineSteps*bytes))
}

// writeLines writes the line table. An assembler writes its own.
func (w *writer) writeLines(functions []*Function) {
	if w.assembly {
		return
	}
	const leastInstruction, operationsInEach, startsAsStatement = 1, 1, 1
	s := w.lines
	w.startTable(s)
	header := len(s.Bytes)
	s.Word(0)
	s.Byte(leastInstruction, operationsInEach, startsAsStatement, 0x100+leastLineStep, lineSteps, firstSpecial)
	s.Byte(0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1) // the operands of each standard instruction
	w.writeFileNames()
	s.SetLength(header)
	for _, f := range functions {
		s.Byte(lineExtended, byte(1+w.file.PointerSize), extendedSetAddress)
		w.address(&s.Data, f.label(0))
		s.Byte(f.program...)
	}
	s.SetLength(0)
}

func (w *writer) writeFileNames() {
	const contentPath, contentDirectory, formInlineString = 1, 2, 0x08
	var directories []string
	for _, file := range w.files {
		if !slices.Contains(directories, w.directoryOf(file)) {
			directories = append(directories, w.directoryOf(file))
		}
	}
	s := w.lines
	s.Byte(1, contentPath, formInlineString)
	s.Unsigned(uint64(len(directories)))
	for _, directory := range directories {
		s.Bytes = appendString(s.Bytes, directory)
	}
	s.Byte(2, contentPath, formInlineString, contentDirectory, formUnsigned)
	s.Unsigned(uint64(len(w.files)))
	for _, file := range w.files {
		s.Bytes = appendString(s.Bytes, nameOf(file))
		s.Unsigned(uint64(slices.Index(directories, w.directoryOf(file))))
	}
}
