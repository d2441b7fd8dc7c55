// Package gputest checks the code for GPUs against the reference interpreter. It has what the devices that run
// that code share: the interpreter of PTX (ptx), the emulator of AMD's GPUs (gcn), and a real NVIDIA GPU (cuda).
// Only tests use any of them.
package gputest

import (
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
)

// Launch is one run of a kernel.
type Launch struct {
	Kernel      string
	Grid, Block Size
	Args        []Arg
}

// Size counts blocks or threads in three dimensions, of which a 0 counts as 1.
type Size [3]int

// Arg is the bytes of an argument or, if IsBuffer, of the global memory that it points to. A device changes those.
type Arg struct {
	Bytes    []byte
	IsBuffer bool
}

// Clone returns the launch with buffers of its own.
func (l Launch) Clone() Launch {
	l.Args = slices.Clone(l.Args)
	for i := range l.Args {
		l.Args[i].Bytes = slices.Clone(l.Args[i].Bytes)
	}
	return l
}

// Full returns the size with 1 for each 0.
func (s Size) Full() Size { return Size{max(s[0], 1), max(s[1], 1), max(s[2], 1)} }

// All yields each position, the first dimension fastest.
func (s Size) All() iter.Seq[Size] {
	s = s.Full()
	return func(yield func(Size) bool) {
		for i := 0; i < s[0]*s[1]*s[2] && yield(Size{i % s[0], i / s[0] % s[1], i / s[0] / s[1]}); {
			i++
		}
	}
}

// fault is what the emulated program did wrong.
type fault string

// Fail stops a run that Catch watches.
func Fail(format string, args ...any) { panic(fault(fmt.Sprintf(format, args...))) }

// Catch returns the fault of a run, with what where says of the place.
func Catch(run func(), where func() string) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case fault:
			err = fmt.Errorf("%s: %s", where(), r)
		default:
			err = fmt.Errorf("%s: %v\n%s", where(), r, debug.Stack())
		}
	}()
	run()
	return nil
}

// Memory is an address space with gaps between its regions.
type Memory struct{ regions []region }

type region struct {
	address uint64
	bytes   []byte
}

// Map adds a region, and returns its address. They lie far enough apart for a lost carry to show.
func (m *Memory) Map(bytes []byte) uint64 {
	address := uint64(len(m.regions)+1)<<33 - 4096
	m.regions = append(m.regions, region{address, bytes})
	return address
}

// At returns some bytes of one region.
func (m *Memory) At(address uint64, size int) []byte {
	for _, r := range m.regions {
		if address-r.address < 1<<32 {
			return Within(r.bytes, address-r.address, size)
		}
	}
	Fail("nothing is at %#x", address)
	return nil
}

// Within returns some bytes of memory.
func Within(memory []byte, offset uint64, size int) []byte {
	if offset > uint64(len(memory)) || offset+uint64(size) > uint64(len(memory)) {
		Fail("%d bytes at offset %#x lie outside %d", size, offset, len(memory))
	}
	return memory[offset:][:size]
}

// Get reads a little-endian number.
func Get(bytes []byte) (x uint64) {
	for i, b := range bytes {
		x |= uint64(b) << (8 * i)
	}
	return x
}

// Put writes a little-endian number.
func Put(bytes []byte, x uint64) {
	for i := range bytes {
		bytes[i] = byte(x >> (8 * i))
	}
}

// Garbage returns memory that nothing has written.
func Garbage(size int) []byte {
	bytes := make([]byte, size)
	for i := range bytes {
		bytes[i] = byte(0xA5 + 59*i)
	}
	return bytes
}
