package x86

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// The registers, in the order of their encodings within each bank.
const (
	rax mach.Reg = 1 + iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15
	xmm0
	k0       = xmm0 + 32
	numUnits = k0 + 8

	// The second bytes of the first four registers, which only inline assembly names.
	ah = numUnits
	bh = ah + 3
	// So it does the registers of the x87 stack, and %rip.
	st0 = bh + 1
	rip = st0 + 8
)

// The register classes.
const (
	gpr    mach.Class = 1 + iota
	vec64             // a scalar float or a short vector
	vec128            // also x86_fp80 and fp128
	vec256
	vec512
	vecLow // what an instruction without an EVEX form can name; only ever a Limit
	masks  // not k0, which cannot mask
	// These are only ever a Limit, for inline assembly.
	gprHalved // those with a name for their second byte
	gprLow    // those that need no REX prefix
)

func isGPR(r mach.Reg) bool { return r < xmm0 || isHighByte(r) }

func isHighByte(r mach.Reg) bool { return r >= ah && r <= bh }

func isXMM(r mach.Reg) bool { return r >= xmm0 && r < k0 }

// needsEVEX reports whether r is one of the 16 vector registers that AVX-512 adds.
func needsEVEX(r mach.Reg) bool { return isXMM(r) && r >= xmm0+16 }

// number returns a register's encoding.
func number(r mach.Reg) byte {
	switch {
	case r >= st0:
		return byte(r - st0)
	case r >= ah:
		return byte(r - ah + 4)
	case r >= k0:
		return byte(r - k0)
	case r >= xmm0:
		return byte(r - xmm0)
	}
	return byte(r - rax)
}

var gprNames = [4][16]string{
	{"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"},
	{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"},
	{"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d"},
	{"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"},
}

// appendRegName appends the name of the part of r that has at least size bytes.
func appendRegName(out []byte, r mach.Reg, size int) []byte {
	switch {
	case r >= st0:
		return append(out, 's', 't', '(', '0'+number(r), ')')
	case isHighByte(r):
		return append(out, "acdb"[r-ah], 'h')
	case isGPR(r):
		return append(out, gprNames[ir.Log2(size)][number(r)]...)
	case !isXMM(r):
		out = append(out, 'k')
	default:
		out = append(out, "xyz"[size/32], 'm', 'm')
	}
	return strconv.AppendInt(out, int64(number(r)), 10)
}

// generalRegisters returns those that the allocator may use, the cheapest first. A feature such as +reserve-r15 takes
// one away.
func generalRegisters(features string) []mach.Reg {
	all := []mach.Reg{rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbx, r14, r15, r12, r13, rbp}
	stated := strings.Split(features, ",")
	return slices.DeleteFunc(all, func(r mach.Reg) bool {
		return slices.Contains(stated, "+reserve-"+string(appendRegName(nil, r, 8)))
	})
}

func (t *Target) registers(features string) mach.Registers {
	vectors := mach.Range(xmm0, 16)
	if t.has(avx512) {
		vectors = mach.Range(xmm0, 32)
	}
	generalUpTo := func(last mach.Reg) []mach.Reg {
		return slices.DeleteFunc(generalRegisters(features), func(r mach.Reg) bool { return r > last })
	}
	names := make([]string, numUnits)
	for r := rax; r < numUnits; r++ {
		names[r] = string(appendRegName(nil, r, 8))
	}
	return mach.Registers{
		Classes: []mach.ClassInfo{
			gpr:    {Name: "gpr", Units: 1, Bytes: 8, Regs: generalRegisters(features)},
			vec64:  {Name: "vec64", Units: 1, Bytes: 8, Regs: vectors},
			vec128: {Name: "vec128", Units: 1, Bytes: 16, Regs: vectors},
			vec256: {Name: "vec256", Units: 1, Bytes: 32, Regs: vectors},
			vec512: {Name: "vec512", Units: 1, Bytes: 64, Regs: vectors},
			vecLow: {Name: "veclow", Units: 1, Bytes: 32, Regs: vectors[:16]},
			masks:  {Name: "mask", Units: 1, Bytes: 8, Regs: mach.Range(k0+1, 7)},

			gprHalved: {Name: "abcd", Units: 1, Bytes: 8, Regs: generalUpTo(rbx)},
			gprLow:    {Name: "gprlow", Units: 1, Bytes: 8, Regs: generalUpTo(rdi)},
		},
		Names: names,
		Saved: mach.SetOf(rbx, rbp, r12, r13, r14, r15),
	}
}

// ClassOf returns the registers for a type that is held.
func (t *Target) ClassOf(ty ir.Type) mach.Class {
	switch {
	case !ty.IsVector() && !ty.IsFloat():
		return gpr
	case ty.IsBool():
		return masks
	}
	return vectorClass(ty.Bytes())
}

func isVectorClass(c mach.Class) bool { return c == vec64 || c == vec128 || isWideClass(c) }

func isWideClass(c mach.Class) bool { return c == vec256 || c == vec512 }

// vectorClass returns the narrowest class that holds some bytes.
func vectorClass(bytes int) mach.Class {
	switch {
	case bytes <= 8:
		return vec64
	case bytes <= 16:
		return vec128
	case bytes <= 32:
		return vec256
	}
	return vec512
}
