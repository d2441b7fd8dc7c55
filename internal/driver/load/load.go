// Package load puts an object into this process's memory, ready to run.
//
// An image has a fixed part, which is its code and read-only data, and a writable part within reach of a relative
// address. Symbols of other libraries are reached through a table of addresses and, for calls, a stub each. Small
// images share mappings (arena.go), and no memory is ever both writable and executable.
package load

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"unsafe"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
)

// maxImageSize keeps every distance within what code can express.
const maxImageSize = 1<<31 - 1

// Resolver returns the address of a symbol that an object uses but does not define, or 0.
type Resolver func(name string) uintptr

// Image is an object in memory.
type Image struct {
	space    space
	sections []object.Placed
	starts   []uint64 // of each section, in its part
	symbols  map[string]*object.Symbol
	commons  map[*object.Symbol]uint64 // in the writable part
}

func isCode(s *object.Section) bool     { return s.Flags&elf.SHF_EXECINSTR != 0 }
func isWritable(s *object.Section) bool { return !isCode(s) && s.Flags&elf.SHF_WRITE != 0 }

// loader is an Image in the making.
type loader struct {
	*Image
	linker       mach.Linker
	slots        map[*object.Symbol]uint64 // the number of each symbol's table entry and stub
	outside      map[*object.Symbol]uint64
	stubs, table uint64
	fixed        []byte // what that part is to hold
}

// Load maps a file. It may refuse, as File.Layout does.
func Load(file *object.File, linker mach.Linker, resolve Resolver, sharing Sharing) (*Image, error) {
	l := loader{Image: &Image{sections: file.Layout(), symbols: map[string]*object.Symbol{}}, linker: linker}
	if err := l.findSymbols(resolve); err != nil {
		return nil, err
	}
	fixed, writable := l.layOut(file)
	if size := fixed.size + writable.size; size > maxImageSize {
		return nil, fmt.Errorf("the program needs %d bytes of code and data, which is more than the limit of %d",
			size, maxImageSize)
	}
	if align := max(fixed.align, writable.align); align > uint64(os.Getpagesize()) {
		return nil, fmt.Errorf("an alignment of %d bytes is more than weft can load into memory", align)
	}
	var err error
	l.space, err = allocate(fixed, writable, sharing)
	if err != nil {
		return nil, err
	}
	l.fixed = make([]byte, fixed.size)
	err = l.fill()
	if err == nil {
		err = l.space.install(l.fixed)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l.Image, nil
}

// Code makes a copy of some instructions that refer to nothing, and returns its address. It stays for good.
func Code(instructions []byte) (uintptr, error) {
	s, err := allocate(extent{size: uint64(len(instructions))}, extent{}, SharedPages)
	if err != nil {
		return 0, err
	}
	return uintptr(startOf(s.fixed)), s.install(instructions)
}

func (l *loader) eachAtom(visit func(a *object.Atom) error) error {
	for _, s := range l.sections {
		for _, a := range s.Atoms {
			if err := visit(a); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *loader) findSymbols(resolve Resolver) error {
	l.slots, l.outside = map[*object.Symbol]uint64{}, map[*object.Symbol]uint64{}
	return l.eachAtom(func(a *object.Atom) error {
		for _, s := range a.Symbols {
			if s.Type == elf.STT_GNU_IFUNC || s.Type == elf.STT_TLS {
				return fmt.Errorf("%q is an ifunc or a thread-local variable, which weft cannot load into memory", s.Name)
			}
			l.symbols[s.Name] = s
		}
		for _, r := range a.Refs {
			s := r.Target
			if _, seen := l.slots[s]; s == nil || seen || s.Atom != nil && !l.linker.UsesTable(r.Type) {
				continue
			}
			if l.slots[s] = uint64(len(l.slots)); s.Atom == nil && s.Binding != object.Common {
				if l.outside[s] = uint64(resolve(s.Name)); l.outside[s] == 0 && s.Binding != object.Weak {
					return fmt.Errorf("the symbol %q is not defined", s.Name)
				}
			}
		}
		return nil
	})
}

// extent is the size and the alignment of a part of an image.
type extent struct{ size, align uint64 }

// take returns the offset of some more bytes.
func (e *extent) take(size, align uint64) uint64 {
	offset := ir.AlignUp(e.size, max(align, 1))
	e.size, e.align = offset+size, max(e.align, align)
	return offset
}

// layOut puts the stubs after the code, and their table next to them.
func (l *loader) layOut(file *object.File) (fixed, writable extent) {
	l.starts = make([]uint64, len(l.sections))
	place := func(part *extent, belongs func(*object.Section) bool) {
		const terminator = 4 // which .eh_frame needs
		for i := range l.sections {
			if s := &l.sections[i]; belongs(&s.Section) {
				l.starts[i] = part.take(s.Size+terminator, s.Align)
			}
		}
	}
	place(&fixed, isCode)
	l.stubs = fixed.take(uint64(len(l.slots))*mach.StubSize, mach.StubSize)
	l.table = fixed.take(uint64(len(l.slots))*8, 8)
	place(&fixed, func(s *object.Section) bool { return !isCode(s) && !isWritable(s) })
	place(&writable, isWritable)
	l.commons = map[*object.Symbol]uint64{}
	for _, s := range file.Unplaced {
		if s.Binding == object.Common {
			l.commons[s] = writable.take(max(s.Size, 1), s.Offset)
		}
	}
	return fixed, writable
}

func startOf(memory []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(memory)))) }

// section returns the memory from the start of a section on.
func (im *Image) section(i int) []byte {
	if isWritable(&im.sections[i].Section) {
		return im.space.writable[im.starts[i]:]
	}
	return im.space.fixed[im.starts[i]:]
}

func (im *Image) addressOf(s *object.Symbol) uint64 {
	if s.Atom == nil {
		return startOf(im.space.writable) + im.commons[s]
	}
	return startOf(im.section(s.Atom.Home)) + s.SectionOffset()
}

func (l *loader) fill() error {
	address := func(s *object.Symbol) uint64 {
		if outside, ok := l.outside[s]; ok {
			return outside
		}
		return l.addressOf(s)
	}
	base := startOf(l.space.fixed)
	for s, n := range l.slots {
		binary.LittleEndian.PutUint64(l.fixed[l.table+8*n:], address(s))
		stub := l.stubs + mach.StubSize*n
		l.linker.WriteStub(l.fixed[stub:][:mach.StubSize], int64(l.table+8*n-stub))
	}
	return l.eachAtom(func(a *object.Atom) error {
		home := l.section(a.Home)[a.Offset:]
		draft := home
		if !isWritable(&l.sections[a.Home].Section) {
			draft = l.fixed[l.starts[a.Home]+a.Offset:]
		}
		for _, c := range a.Chunks {
			copy(draft[c.Offset:], c.Bytes)
		}
		a.Chunks = nil // which the image need not keep
		for _, r := range a.Refs {
			place := draft[r.Offset:]
			if r.Target == nil {
				copy(place[:r.Size], binary.LittleEndian.AppendUint64(nil, uint64(r.Addend)))
				continue
			}
			n := l.slots[r.Target]
			link := mach.Link{Type: r.Type, Place: startOf(home) + r.Offset, Symbol: address(r.Target), Addend: r.Addend}
			link.Entry, link.Callee = base+l.table+8*n, link.Symbol
			if r.Target.Atom == nil {
				link.Callee = base + l.stubs + mach.StubSize*n
			}
			if !l.linker.Relocate(place, link) {
				return fmt.Errorf("the reference to %q cannot reach it in memory", r.Target.Name)
			}
		}
		return nil
	})
}

// Lookup returns the address of a symbol that the object defines, or 0.
func (im *Image) Lookup(name string) uintptr {
	if s := im.symbols[name]; s != nil {
		return uintptr(im.addressOf(s))
	}
	return 0
}

// Functions yields the name, the address and the size of each function.
func (im *Image) Functions(yield func(name string, address uintptr, size uint64)) {
	for name, s := range im.symbols {
		if s.Type == elf.STT_FUNC {
			yield(name, uintptr(im.addressOf(s)), s.Size)
		}
	}
}

// Close frees the memory. Nothing may run in it afterwards.
func (im *Image) Close() error {
	freed := im.space
	im.space = space{}
	return freed.free()
}
