package object

import (
	"encoding/binary"

	"github.com/weft/weft/internal/ir"
)

// Data collects the bytes and references of an atom.
type Data struct {
	Bytes []byte
	Refs  []Ref
}

// Byte appends some bytes.
func (d *Data) Byte(bytes ...byte) { d.Bytes = append(d.Bytes, bytes...) }

// Word appends a number in 32 bits.
func (d *Data) Word(n int) { d.Bytes = binary.LittleEndian.AppendUint32(d.Bytes, uint32(n)) }

// Unsigned appends a number as LEB128.
func (d *Data) Unsigned(n uint64) { d.Bytes = binary.AppendUvarint(d.Bytes, n) }

// Ref appends room for a reference, whose Offset it fills in.
func (d *Data) Ref(r Ref) {
	r.Offset = uint64(len(d.Bytes))
	d.Bytes, d.Refs = append(d.Bytes, make([]byte, r.Size)...), append(d.Refs, r)
}

// Distance appends the 32-bit distance to target from base, or from the place itself if base is nil.
func (d *Data) Distance(target, base *Symbol) {
	d.Ref(Ref{Size: 4, Relative: base == nil, Target: target, Base: base})
}

// Append appends other data.
func (d *Data) Append(other Data) {
	for _, r := range other.Refs {
		r.Offset += uint64(len(d.Bytes))
		d.Refs = append(d.Refs, r)
	}
	d.Bytes = append(d.Bytes, other.Bytes...)
}

// SetLength fills in the word at start with the number of bytes that follow it.
func (d *Data) SetLength(start int) {
	binary.LittleEndian.PutUint32(d.Bytes[start:], uint32(len(d.Bytes)-start-4))
}

// Fill hands the data to an atom.
func (d *Data) Fill(a *Atom) {
	a.Size, a.Refs, a.Chunks = uint64(len(d.Bytes)), d.Refs, make([]ir.Chunk, 0, len(d.Refs)+1)
	at := uint64(0)
	add := func(end uint64) {
		if at < end {
			a.Chunks = append(a.Chunks, ir.Chunk{Offset: at, Bytes: d.Bytes[at:end]})
		}
	}
	for _, r := range d.Refs {
		add(r.Offset)
		at = r.Offset + uint64(r.Size)
	}
	add(a.Size)
}
