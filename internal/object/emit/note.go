package emit

import (
	"debug/elf"
	"encoding/binary"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
)

var propertySection = object.Section{Name: ".note.gnu.property", Type: elf.SHT_NOTE, Flags: readable}

// addProperties adds the note that tells the linker which protections all the code of this object has.
func (m *Module) addProperties() {
	const owner, propertyNote, valueSize = "GNU\x00", 5, 4
	marker, ok := m.target.(mach.PropertyMarker)
	if !ok || m.file.MachO {
		return
	}
	property := marker.Property(m.source)
	if property.Bits == 0 {
		return
	}
	align := uint64(m.file.PointerSize)
	size := ir.AlignUp(8+valueSize, align)
	note := append(appendWords(nil, uint32(len(owner)), uint32(size), propertyNote), owner...)
	total := uint64(len(note)) + size
	note = appendWords(note, property.Type, valueSize, property.Bits)
	m.file.Atoms = append(m.file.Atoms, &object.Atom{
		Section: propertySection, Align: align, Size: total, Chunks: []ir.Chunk{{Bytes: note}},
	})
}

func appendWords(out []byte, words ...uint32) []byte {
	for _, word := range words {
		out = binary.LittleEndian.AppendUint32(out, word)
	}
	return out
}
