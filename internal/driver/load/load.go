// Package load puts an object into this process's memory, ready to run.
//
// One mapping holds the code, then the read-only data, then the rest, so that all of it is within reach of a
// relative address. Symbols of other libraries are reached through a table of addresses and, for calls, a stub
// each. The code becomes executable only once it is no longer writable.
package load

import (
	"debug/elf"
	"encoding/binary"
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
	memory   []byte
	sections []object.Placed
	starts   []uint64 // of each section in memory
	symbols  map[string]*object.Symbol
	commons  map[*object.Symbol]uint64
}

// The parts of the mapping, in order.
const (
	codePart = iota
	readOnlyPart
	writablePart
	numParts
)

func partOf(s *object.Section) int {
	switch {
	case s.Flags&elf.SHF_EXECINSTR != 0:
		return codePart
	case s.Flags&elf.SHF_WRITE == 0:
		return readOnlyPart
	}
	return writablePart
}

// loader is an Image in the making.
type loader struct {
	*Image
	linker       mach.Linker
	slots        map[*object.Symbol]uint64 // the number of each symbol's table entry and stub
	outside      map[*object.Symbol]uint64
	stubs, table uint64
	ends         [numParts]uint64
}

// Load maps a file. It may refuse, as File.Layout does.
func Load(file *object.File, linker mach.Linker, resolve Resolver) (*Image, error) {
	l := loader{Image: &Image{sections: file.Layout(), symbols: map[string]*object.Symbol{}}, linker: linker}
	if err := l.findSymbols(resolve); err != nil {
		return nil, err
	}
	if l.layOut(file); l.ends[writablePart] > maxImageSize {
		return nil, fmt.Errorf("the program needs %d bytes of code and data, which is more than the limit of %d", l.ends[writablePart], maxImageSize)
	}
	var err error
	if l.memory, err = mapMemory(max(int(l.ends[writablePart]), 1)); err != nil {
		return nil, err
	}
	if err = l.fill(); err == nil {
		flushCode(uintptr(l.base()), uintptr(l.base()+l.ends[codePart]))
		err = protect(l.memory[:l.ends[codePart]], l.memory[l.ends[codePart]:l.ends[readOnlyPart]])
	}
	if err != nil {
		_ = l.Close()
		return nil, err
	}
	return l.Image, nil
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

func (l *loader) layOut(file *object.File) {
	page, end := uint64(os.Getpagesize()), uint64(0)
	take := func(size, align uint64) uint64 {
		end = ir.AlignUp(end, max(align, 1)) + size
		return end - size
	}
	l.starts, l.commons = make([]uint64, len(l.sections)), map[*object.Symbol]uint64{}
	for part := range numParts {
		for i := range l.sections {
			if s := &l.sections[i]; partOf(&s.Section) == part {
				const terminator = 4 // which .eh_frame needs
				l.starts[i] = take(s.Size+terminator, s.Align)
			}
		}
		switch n := uint64(len(l.slots)); part {
		case codePart:
			l.stubs = take(n*mach.StubSize, mach.StubSize)
		case readOnlyPart:
			l.table = take(n*8, 8)
		default:
			for _, s := range file.Unplaced {
				if s.Binding == object.Common {
					l.commons[s] = take(s.Size, s.Offset)
				}
			}
		}
		l.ends[part] = take(0, page)
	}
}

func (im *Image) base() uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(im.memory)))) }

func (im *Image) addressOf(s *object.Symbol) uint64 {
	if s.Atom == nil {
		return im.base() + im.commons[s]
	}
	return im.base() + im.starts[s.Atom.Home] + s.SectionOffset()
}

func (l *loader) fill() error {
	address := func(s *object.Symbol) uint64 {
		if outside, ok := l.outside[s]; ok {
			return outside
		}
		return l.addressOf(s)
	}
	for s, n := range l.slots {
		binary.LittleEndian.PutUint64(l.memory[l.table+8*n:], address(s))
		stub := l.stubs + mach.StubSize*n
		l.linker.WriteStub(l.memory[stub:][:mach.StubSize], int64(l.table+8*n-stub))
	}
	return l.eachAtom(func(a *object.Atom) error {
		start := l.starts[a.Home] + a.Offset
		if (l.base()+start)%max(a.Align, 1) != 0 {
			return fmt.Errorf("an alignment of %d bytes is more than weft can load into memory", a.Align)
		}
		for _, c := range a.Chunks {
			copy(l.memory[start+c.Offset:], c.Bytes)
		}
		for _, r := range a.Refs {
			place := l.memory[start+r.Offset:]
			if r.Target == nil {
				copy(place[:r.Size], binary.LittleEndian.AppendUint64(nil, uint64(r.Addend)))
				continue
			}
			n := l.slots[r.Target]
			link := mach.Link{Type: r.Type, Place: l.base() + start + r.Offset, Symbol: address(r.Target), Addend: r.Addend, Entry: l.base() + l.table + 8*n}
			if link.Callee = link.Symbol; r.Target.Atom == nil {
				link.Callee = l.base() + l.stubs + mach.StubSize*n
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

// Stack returns the most bytes of stack that a function and its callees use. That is object.Unbounded or more
// if they may recur, or reach another library.
func (im *Image) Stack(name string) int64 {
	known := map[*object.Atom]int64{}
	var depth func(a *object.Atom) int64
	depth = func(a *object.Atom) int64 {
		if _, seen := known[a]; !seen {
			known[a] = object.Unbounded
			deepest := int64(0)
			for _, r := range a.Refs {
				if r.Target != nil && r.Target.Atom == nil {
					deepest = object.Unbounded
				} else if r.Target != nil && r.Target.Type == elf.STT_FUNC {
					deepest = max(deepest, depth(r.Target.Atom))
				}
			}
			known[a] = min(a.Stack+deepest, object.Unbounded)
		}
		return known[a]
	}
	return depth(im.symbols[name].Atom)
}

// Close frees the memory. Nothing may run in it afterwards.
func (im *Image) Close() error {
	memory := im.memory
	if im.memory = nil; memory == nil {
		return nil
	}
	return unmap(memory)
}
