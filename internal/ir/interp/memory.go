package interp

import (
	"sort"

	"github.com/weft/weft/internal/ir"
)

// All address spaces share one map, which fits 32-bit pointers. The stack has its own region, so that variables
// and buffers lie at the same addresses however a pass changes a frame.
const (
	codeStart     = 0x0010_0000
	heapStart     = 0x1000_0000
	stackStart    = 0xc000_0000
	stackEnd      = 0xffff_0000
	gap           = 1 << 14 // unmapped bytes after each allocation
	maxAllocation = 1 << 28
)

type allocation struct {
	Image
	address  uint64
	constant bool
	dead     bool
}

func (a *allocation) end() uint64 { return a.address + uint64(len(a.Bytes)) }

// region is a list of allocations at rising addresses.
type region struct {
	list      []*allocation
	next, end uint64
}

// target is what a code address stands for: a function by name, or its block with a label.
type target struct {
	name  string
	label uint32
}

// allocate returns zeroed memory that is aligned to align, but to no more.
func (m *Machine) allocate(r *region, size, align uint64) *allocation {
	address := ir.AlignUp(r.next, 2*align) + align
	if size > maxAllocation || address+size > r.end {
		m.fault(TooLong, "no room for %d bytes", size)
	}
	a := &allocation{Image: newImage(size), address: address}
	r.list, r.next = append(r.list, a), a.end()+gap
	return a
}

// release frees the allocations at or above an address.
func (r *region) release(address uint64) {
	for n := len(r.list); n > 0 && r.list[n-1].address >= address; n-- {
		r.list = r.list[:n-1]
	}
	r.next = address
}

// find returns the allocation that holds an address or ends there, or nil.
func (m *Machine) find(address uint64) *allocation {
	list := m.heap.list
	if address >= stackStart {
		list = m.stack.list
	}
	i := sort.Search(len(list), func(i int) bool { return list[i].end() >= address })
	if i == len(list) || list[i].address > address {
		return nil
	}
	return list[i]
}

// Alloc returns the address of a copy of data that is aligned to align, a power of two, but to no more.
func (m *Machine) Alloc(data []byte, align int) uint64 {
	a := m.allocate(&m.heap, uint64(len(data)), uint64(align))
	copy(a.Bytes, data)
	return a.address
}

// Memory returns a view of memory for a hook, or for a test that knows the range to be allocated.
func (m *Machine) Memory(address, size uint64) Image { return m.access(address, size, 1, false) }

// Load reads a value, as a hook may.
func (m *Machine) Load(t ir.Type, address uint64) Value { return m.load(t, address, 1) }

// Store writes a value, as a hook may.
func (m *Machine) Store(address uint64, v Value) { m.store(address, v, 1) }

func (m *Machine) load(t ir.Type, address uint64, align int) Value {
	return m.unpack(m.access(address, m.size(t), align, false), t)
}

func (m *Machine) store(address uint64, v Value, align int) {
	m.pack(m.access(address, m.size(v.Type), align, true), v)
}

func (m *Machine) access(address, size uint64, align int, writes bool) Image {
	if size == 0 {
		return Image{}
	}
	a := m.find(address)
	switch {
	case a == nil:
		m.fault(Undefined, "access of %d bytes at %#x, outside any allocation", size, address)
	case size > a.end()-address:
		m.fault(Undefined, "access of %d bytes at offset %d of an allocation of %d", size, address-a.address, len(a.Bytes))
	case a.dead:
		m.fault(Undefined, "access at %#x, whose lifetime has ended", address)
	case address%uint64(align) != 0:
		m.fault(Undefined, "access at %#x, which is not aligned to %d", address, align)
	case writes && a.constant:
		m.fault(Undefined, "store to a constant at %#x", address)
	}
	return a.slice(address-a.address, size)
}

func (m *Machine) placeGlobals() {
	m.globals = make([]*allocation, len(m.module.Globals))
	for _, g := range m.module.Globals {
		if g.Kind == ir.Variable && g.Init != nil && m.module.Size(g.Type) <= maxAllocation {
			align := g.Align
			if align == 0 {
				align = m.module.Align(g.Type)
			}
			m.globals[g.ID] = m.allocate(&m.heap, m.module.Size(g.Type), align)
		} else if g.Kind == ir.Function {
			m.codeAddress(target{name: g.Name})
		}
	}
	for id, a := range m.globals {
		if a != nil {
			m.initialize(a, m.module.Globals[id].Init)
			a.constant = m.module.Globals[id].Constant
		}
	}
}

func (m *Machine) initialize(a *allocation, data *ir.Data) {
	if data.Undef {
		m.scramble(a.Image)
	}
	for _, chunk := range data.Chunks {
		copy(a.Bytes[chunk.Offset:], chunk.Bytes)
	}
	for _, ref := range data.Refs {
		value := m.addressOf(ref.Target) + uint64(ref.Addend)
		if ref.Relative {
			value -= m.addressOf(ref.Base)
		}
		m.Store(a.address+ref.Offset, Of(ir.Int(8*int(ref.Size)), value))
	}
}

// Address returns the address of a global. That of a variable which is only declared cannot be accessed.
func (m *Machine) Address(g *ir.Global) uint64 { return m.addressOf(ir.Address{Global: g.ID}) }

func (m *Machine) addressOf(at ir.Address) uint64 {
	switch g := m.module.Globals[at.Global]; {
	case g.Kind == ir.Alias:
		return m.addressOf(ir.Address{Global: g.Target}) + uint64(g.Offset)
	case int(g.ID) < len(m.globals) && m.globals[g.ID] != nil:
		return m.globals[g.ID].address
	case g.Linkage == ir.ExternWeak && m.opts.Externals[g.Name] == nil:
		return 0
	default:
		return m.codeAddress(target{g.Name, at.Label})
	}
}

func (m *Machine) codeAddress(t target) uint64 {
	address, ok := m.externs[t]
	if !ok {
		address = codeStart + 16*uint64(len(m.code))
		m.externs[t], m.code[address] = address, t
	}
	return address
}
