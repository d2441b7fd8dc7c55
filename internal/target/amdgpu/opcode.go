package amdgpu

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/mach"
)

// unit is what executes an instruction.
type unit uint8

const (
	scalarUnit unit = iota
	vectorUnit
	scalarMemory
	vectorMemory
	sharedMemory
	sequencer // branches, waits and barriers
)

var unitNames = [...]string{
	"scalar unit", "vector unit", "scalar memory unit", "vector memory unit", "shared memory", "branch unit",
}

type traits uint8

const (
	short          traits = 1 << iota // it has an encoding of 32 bits, whose first source may be a literal and whose second is a vector
	commutes                          // in its first two sources
	slow                              // it runs at a quarter of the rate
	transcendental                    // likewise, in a unit of its own
)

// row describes an opcode. The operands are in the order of the assembly, which the assembler finds an encoding for.
type row struct {
	name string
	unit unit
	traits
}

var rows []row

// define returns the opcode of a mnemonic. It serves only while the package's variables are initialized.
func define(name string, is ...traits) mach.Opcode {
	r := row{name: name, unit: vectorMemory}
	for _, t := range is {
		r.traits |= t
	}
	switch family, rest, _ := strings.Cut(name, "_"); {
	case family == "v":
		r.unit = vectorUnit
	case family == "ds":
		r.unit = sharedMemory
	case family == "s" && strings.HasPrefix(rest, "load"):
		r.unit = scalarMemory
	case family == "s" && (!strings.ContainsAny(rest, "2468") || rest == "setpc_b64"):
		r.unit = sequencer
	case family == "s":
		r.unit = scalarUnit
	}
	at := slices.IndexFunc(rows, func(other row) bool { return other.name == name })
	if at < 0 {
		at, rows = len(rows), append(rows, r)
	}
	return mach.FirstOpcode + mach.Opcode(at)
}

func rowOf(op mach.Opcode) *row { return &rows[op-mach.FirstOpcode] }

// runsOn reports whether in is a real instruction of a unit.
func runsOn(in *mach.Inst, u unit) bool { return in.Op >= mach.FirstOpcode && rowOf(in.Op).unit == u }

// twins are the forms of one operation for the scalar and the vector unit.
type twins struct{ scalar, vector mach.Opcode }

var (
	mov32    = twins{define("s_mov_b32"), define("v_mov_b32", short)}
	mov64    = twins{define("s_mov_b64"), define("v_mov_b64", short)}
	add32    = twins{define("s_add_i32"), define("v_add_u32", short|commutes)}
	sub32    = twins{define("s_sub_i32"), define("v_sub_u32", short)}
	and32    = twins{define("s_and_b32"), define("v_and_b32", short|commutes)}
	or32     = twins{define("s_or_b32"), define("v_or_b32", short|commutes)}
	xor32    = twins{define("s_xor_b32"), define("v_xor_b32", short|commutes)}
	umin32   = twins{define("s_min_u32"), define("v_min_u32", short|commutes)}
	shl32    = twins{define("s_lshl_b32"), define("v_lshlrev_b32", short)}
	lshr32   = twins{define("s_lshr_b32"), define("v_lshrrev_b32", short)}
	ashr32   = twins{define("s_ashr_i32"), define("v_ashrrev_i32", short)}
	lshr64   = twins{define("s_lshr_b64"), define("v_lshrrev_b64")}
	bfeU32   = twins{define("s_bfe_u32"), define("v_bfe_u32")}
	bfeI32   = twins{define("s_bfe_i32"), define("v_bfe_i32")}
	vSubRev  = define("v_subrev_u32", short)
	vSubF32  = define("v_sub_f32", short)
	vRevF32  = define("v_subrev_f32", short)
	vCndMask = define("v_cndmask_b32")
	vSwap    = define("v_swap_b32")

	vReadFirstLane = define("v_readfirstlane_b32")
	vReadLane      = define("v_readlane_b32")
	vWriteLane     = define("v_writelane_b32")

	sAnd64       = define("s_and_b64")
	sAndNot64    = define("s_andn2_b64")
	sOr64        = define("s_or_b64")
	sAndSaveExec = define("s_and_saveexec_b64")
	sSelect64    = define("s_cselect_b64")
	sAddLow      = define("s_add_u32")
	sAddHigh     = define("s_addc_u32")
	sGetPC       = define("s_getpc_b64")
	sSetPC       = define("s_setpc_b64")
	sBranch      = define("s_branch")
	sEndProgram  = define("s_endpgm")
	sWait        = define("s_waitcnt")
	sNop         = define("s_nop")
	sBarrier     = define("s_barrier")

	// The conditional branches, if false and if true.
	branchOnSCC  = [2]mach.Opcode{define("s_cbranch_scc0"), define("s_cbranch_scc1")}
	branchOnExec = [2]mach.Opcode{define("s_cbranch_execz"), define("s_cbranch_execnz")}

	// What Finish expands: those of the allocator, and the address of Ref.
	moveWords   = define("move")
	swapWords   = define("swap")
	spillWords  = define("spill")
	reloadWords = define("reload")
	takeAddress = define("address")
)

// reversed gives the opcode that takes the first two sources the other way round.
var reversed = map[mach.Opcode]mach.Opcode{sub32.vector: vSubRev, vSubF32: vRevF32}

// The latencies, in issue cycles of four clocks, are LLVM's for these processors. Memory is a hit in the second cache.
var latencies = [...]int{scalarUnit: 1, vectorUnit: 1, scalarMemory: 5, vectorMemory: 80, sharedMemory: 5, sequencer: 1}

// Timing returns what an instruction takes in one SIMD. A cycle is the four clocks in which it does 64 lanes.
func (t *Target) Timing(in *mach.Inst) mach.Timing {
	r, cycles := rowOf(in.Op), 1
	switch double := strings.Contains(r.name, "f64"); {
	case double && r.traits&transcendental != 0, double && t.generation == gfx900:
		cycles = 16
	case r.traits&(slow|transcendental) != 0:
		cycles = 4
	case r.unit == vectorUnit && strings.HasSuffix(r.name, "64") && t.generation == gfx900:
		cycles = 2
	case in.Op == sWait:
		return mach.Timing{}
	}
	return mach.Timing{Latency: cycles * latencies[r.unit], MicroOps: 1, Uses: []mach.PortUse{{Ports: 1 << r.unit, Cycles: float32(cycles)}}}
}
