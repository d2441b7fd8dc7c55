package interp

import (
	"math/big"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Image is a run of memory. Unknown and Poison mark bits of Bytes; a poison bit is unknown too.
type Image struct {
	Bytes, Unknown, Poison []byte
}

func newImage(size uint64) Image {
	all := make([]byte, 3*size)
	return Image{all[:size:size], all[size : 2*size : 2*size], all[2*size:]}
}

func (im Image) slice(offset, size uint64) Image {
	return Image{im.Bytes[offset:][:size], im.Unknown[offset:][:size], im.Poison[offset:][:size]}
}

func (im Image) copyFrom(src Image) {
	copy(im.Bytes, src.Bytes)
	copy(im.Unknown, src.Unknown)
	copy(im.Poison, src.Poison)
}

// IsKnown reports whether every bit is the same in all correct executions.
func (im Image) IsKnown() bool {
	return !slices.ContainsFunc(im.Unknown, func(b byte) bool { return b != 0 })
}

// scramble makes all of im unknown.
func (m *Machine) scramble(im Image) {
	for i := range im.Bytes {
		im.Bytes[i], im.Unknown[i], im.Poison[i] = byte(m.random.Uint32()), 0xff, 0
	}
}

// size returns how many bytes a load or store of t covers.
func (m *Machine) size(t ir.Type) uint64 {
	if t.IsAggregate() {
		return m.module.Size(t)
	}
	return uint64(t.ElemBits()*m.lanes(t)+7) / 8
}

// pack writes v over im, which has its size. The lanes of a vector have no gaps between them. Padding is unknown.
func (m *Machine) pack(im Image, v Value) {
	if v.Type.IsAggregate() {
		m.scramble(im)
		for i, member := range v.Members {
			_, offset := m.module.Aggregate(v.Type).Member(uint64(i))
			m.pack(im.slice(offset, m.size(member.Type)), member)
		}
		return
	}
	width, last := v.Type.ElemBits(), len(im.Bytes)-1
	im.Bytes[last], im.Unknown[last], im.Poison[last] = 0, 0xff, 0
	for i, l := range v.Lanes {
		unknown, poison := zero, zero
		if l.Unknown != nil {
			unknown = l.Unknown
		}
		if l.Poison {
			poison = unknown
		}
		putBits(im.Bytes, i*width, width, l.Bits)
		putBits(im.Unknown, i*width, width, unknown)
		putBits(im.Poison, i*width, width, poison)
	}
}

func (m *Machine) unpack(im Image, t ir.Type) Value {
	if t.IsAggregate() {
		a := m.module.Aggregate(t)
		members := make([]Value, a.Len)
		for i := range members {
			member, offset := a.Member(uint64(i))
			members[i] = m.unpack(im.slice(offset, m.size(member)), member)
		}
		return Value{Type: t, Members: members}
	}
	width, known := t.ElemBits(), im.IsKnown()
	return m.build(t, func(i int) Lane {
		l := Lane{Bits: getBits(im.Bytes, i*width, width)}
		switch {
		case known:
		case getBits(im.Poison, i*width, width).Sign() != 0:
			return m.poison(width)
		default:
			l.Unknown = nonzero(getBits(im.Unknown, i*width, width))
		}
		return l
	})
}

// bitcast gives the bits of v another type.
func (m *Machine) bitcast(v Value, t ir.Type) Value {
	if m.size(t) != m.size(v.Type) {
		m.fault(Unsupported, "bitcast of %s to %s", v.Type, t)
	}
	im := newImage(m.size(t))
	m.pack(im, v)
	return m.unpack(im, t)
}

func putBits(to []byte, at, width int, x *big.Int) {
	if width%8 == 0 {
		slices.Reverse(x.FillBytes(to[at/8:][:width/8]))
		return
	}
	for i := range width {
		b, shift := &to[(at+i)/8], (at+i)%8
		*b = *b&^(1<<shift) | byte(x.Bit(i))<<shift
	}
}

func getBits(from []byte, at, width int) *big.Int {
	var space [16]byte
	bytes := append(space[:0], from[at/8:(at+width+7)/8]...)
	slices.Reverse(bytes)
	x := new(big.Int).SetBytes(bytes)
	return wrap(x.Rsh(x, uint(at%8)), width)
}
