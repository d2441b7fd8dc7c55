//go:build linux && amd64

package main

import (
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/x86"
)

// host runs loops of machine instructions on this CPU.
//
// In a loop, %r10 is the address of the data and %r8 counts. The vector registers and the data start with a pattern
// that is an ordinary number as a float and as a double, %xmm7 with indices, and %k1 with all ones.
type host struct {
	*x86.Target
	samples      []*mach.Inst
	opcodes      map[string]mach.Opcode
	enter, leave []byte // of every function
	text         []byte // executable, or else writable
	used         int
	data         []byte
	clock        probe
}

const (
	textBytes = 1 << 18
	dataBytes = 1 << 14
	// indicesAt is where the data has the indices of a gather.
	indicesAt = dataBytes - 64
	pattern   = 0x3FF00000_3F800000
)

func newHost(target *x86.Target) *host {
	h := &host{
		Target: target, samples: slices.Collect(target.Samples()), opcodes: map[string]mach.Opcode{},
		text: mapMemory(textBytes), data: mapMemory(dataBytes),
	}
	h.fillData(false)
	h.enter, h.leave = h.frame()
	h.startClock()
	return h
}

func mapMemory(size int) []byte {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	check(err)
	return memory
}

func addressOf(memory []byte) uintptr { return uintptr(unsafe.Pointer(&memory[0])) }

func (h *host) fillData(wideIndices bool) {
	for at := 0; at < indicesAt; at += 8 {
		binary.LittleEndian.PutUint64(h.data[at:], pattern)
	}
	for lane := range 16 {
		index := 5 * lane
		if wideIndices && lane%2 == 1 {
			index = 0 // the upper half of the one before
		}
		binary.LittleEndian.PutUint32(h.data[indicesAt+4*lane:], uint32(index))
	}
}

// reg returns a register by its name.
func (h *host) reg(name string) mach.Reg {
	return mach.Reg(slices.Index(h.Info().Registers.Names, name))
}

func (h *host) regs(names string) (regs []mach.Reg) {
	for name := range strings.FieldsSeq(names) {
		regs = append(regs, h.reg(name))
	}
	return regs
}

// bank is a kind of register, by the first letter of their names.
type bank byte

const (
	general bank = 'r'
	vector  bank = 'x'
	mask    bank = 'k'
)

func (h *host) bankOf(r mach.Reg) bank { return bank(h.Info().Registers.Names[r][0]) }

func (h *host) hasMasks() bool { return slices.Contains(h.Info().Features, "avx512f") }

// widest returns the bytes of the widest vector.
func (h *host) widest() uint8 { return uint8(h.Info().VectorBits / 8) }

// inst returns an instruction on the named registers.
func (h *host) inst(op mach.Opcode, size uint8, imm int64, names string) *mach.Inst {
	in := &mach.Inst{Op: op, Size: size, Imm: imm}
	for _, r := range h.regs(names) {
		in.Operands = append(in.Operands, r.Use())
	}
	return in
}

// at returns an instruction that accesses the data at an offset. It is masked if it names %k1.
func (h *host) at(op mach.Opcode, size uint8, offset int, names string) *mach.Inst {
	in := h.inst(op, size, 0, names)
	like := h.sampleOf(op, func(s *mach.Inst) bool { return isInMemory(s) && h.isMasked(s) == h.isMasked(in) })
	in.Form, in.Disp, in.Operands = like.Form, int32(offset), append(in.Operands, *like.Operand(mach.Base))
	return in
}

// sampleOf returns the first sample of a row that fits.
func (h *host) sampleOf(op mach.Opcode, fits func(*mach.Inst) bool) *mach.Inst {
	return h.samples[slices.IndexFunc(h.samples, func(s *mach.Inst) bool { return s.Op == op && fits(s) })]
}

func isInMemory(in *mach.Inst) bool { return in.Operand(mach.Base) != nil }

func (h *host) isMasked(in *mach.Inst) bool { return slices.Contains(in.Operands, h.reg("k1").Use()) }

func (h *host) encode(insts ...*mach.Inst) []byte {
	var code mach.Code
	for _, in := range insts {
		h.Encode(&code, in)
	}
	return code.Bytes
}

// The conditions of jumps.
const (
	ifEqual    = 4
	ifNotEqual = 5
)

// jump appends a conditional jump to an offset in the code.
func (h *host) jump(code []byte, condition uint8, to int) []byte {
	return h.EncodeJump(code, &mach.Inst{Op: x86.JCC, Cond: condition}, int64(to-len(code)), 0)
}

// frame returns the code before and after a loop.
func (h *host) frame() (before, after []byte) {
	saved := strings.Fields("rbx rbp r12 r13 r14 r15")
	var enter, leave []*mach.Inst
	for i := range saved {
		enter = append(enter, h.inst(x86.PUSH, 8, 0, saved[i]))
		leave = append(leave, h.inst(x86.POP, 8, 0, saved[len(saved)-1-i]))
	}
	enter = append(enter, h.inst(x86.MOV, 8, 0, "r10 rdi"), h.inst(x86.MOV, 8, 0, "r8 rsi"))
	for name := range strings.FieldsSeq("rax rcx rdx rbx rbp rsi rdi r9 r11 r12 r13 r14 r15") {
		enter = append(enter, h.inst(x86.MOVI32, 4, 3, name))
	}
	for _, name := range h.Info().Registers.Names[h.reg("xmm0") : h.reg("xmm15")+1] {
		enter = append(enter, h.at(x86.MOVUPS, h.widest(), 0, name))
	}
	enter = append(enter, h.at(x86.MOVUPS, h.widest(), indicesAt, "xmm7"))
	for name := range strings.FieldsSeq("k1 k2 k3 k4") {
		if h.hasMasks() {
			enter = append(enter, h.inst(x86.ONESK, 8, 0, name))
		}
	}
	before = h.encode(enter...)
	leave = append(leave, h.inst(x86.VZEROUPPER, 4, 0, ""), h.inst(x86.RET, 4, 0, ""))
	return h.Pad(before, -len(before)&63), h.encode(leave...)
}

// function returns the code of func(data, count), which runs a body count times.
func (h *host) function(body []byte) []byte {
	code := slices.Concat(h.enter, body, h.encode(h.inst(h.opcode("sub.81"), 8, 1, "r8 r8")))
	return append(h.jump(code, ifNotEqual, len(h.enter)), h.leave...)
}

// opcode returns the first row of a family.
func (h *host) opcode(family string) mach.Opcode {
	if _, known := h.opcodes[family]; !known {
		i := slices.IndexFunc(h.samples, func(in *mach.Inst) bool { return keyOf(in).Family == family })
		h.opcodes[family] = h.samples[i].Op
	}
	return h.opcodes[family]
}
