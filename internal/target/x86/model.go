package x86

import (
	"embed"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/mach/cpumodel"
)

//go:generate go run ../../tools/genx86models

//go:embed models/*.txt
var modelTables embed.FS

// model is a CPU's timings, which are read on first use.
type model struct {
	CPU cpumodel.CPU
	mach.Model
	corrections []correction
	once        sync.Once
	families    []*cpumodel.Family // indexed by opcode
}

func modelOf(name string) *model {
	for _, m := range models {
		if m.CPU.Name == name {
			m.once.Do(m.load)
			return m
		}
	}
	panic("x86: no model of " + name)
}

func (m *model) load() {
	text, err := modelTables.ReadFile("models/" + m.CPU.Name + ".txt")
	if err != nil {
		panic(err)
	}
	table, err := cpumodel.Parse(string(text))
	if err != nil {
		panic(err)
	}
	m.Ports = table.Ports
	m.families = make([]*cpumodel.Family, len(rows))
	var name []byte
	for op := range rows {
		name = rows[op].appendFamily(name[:0])
		m.families[op] = table.Families[string(name)]
	}
	m.correct()
	m.Model = m.CPU.Model(table.IssueWidth, m.Ports)
}

// appendFamily appends the row's name in the timing tables, which outlasts a change in the order of the rows.
func (r *row) appendFamily(out []byte) []byte {
	name, _, _ := strings.Cut(r.name, " ")
	return strconv.AppendUint(append(append(out, name...), '.'), uint64(r.code&(w1|ew1|0xFF)), 16)
}

// The bits of a variant below those that hold the logarithm of its size.
const (
	memoryVariant = 1 << iota
	maskedVariant
	sizeVariant

	threePartVariant = maskedVariant // of LEA, which has no mask
)

func variantOf(size uint8, form uint16) int {
	variant := sizeVariant * ir.Log2(int(max(1, size)))
	if form&inMemory != 0 {
		variant |= memoryVariant
	}
	if form&masked != 0 {
		variant |= maskedVariant
	}
	return variant
}

func variantOfInst(in *mach.Inst) int {
	variant := variantOf(in.Size, in.Form)
	if in.Op == LEA && in.Disp != 0 && in.Operand(mach.Base) != nil && in.Operand(mach.Index) != nil {
		variant |= threePartVariant
	}
	return variant
}

// TimingKey returns where the timing tables list an instruction.
func TimingKey(in *mach.Inst) (family string, variant int) {
	return string(rows[in.Op].appendFamily(nil)), variantOfInst(in)
}

// AccessBytes returns the size of an instruction's operand in memory.
func AccessBytes(in *mach.Inst) int { return rows[in.Op].rmBytes(in.Size) }

// unlisted stands for an instruction that the modelled CPU lacks, though the target's features have it.
var unlisted = mach.Timing{Latency: 4, MicroOps: 2}

// find returns the timing of a variant, or else of the nearest size: some rows ignore theirs.
func (m *model) find(op mach.Opcode, variant int) *mach.Timing {
	family := m.families[op]
	for distance := 0; family != nil && distance < cpumodel.MaxVariants; distance += sizeVariant {
		for _, v := range [...]int{variant - distance, variant + distance} {
			if uint(v) < cpumodel.MaxVariants && family[v] != nil {
				return family[v]
			}
		}
	}
	if variant&maskedVariant != 0 {
		return m.find(op, variant&^maskedVariant)
	}
	return &unlisted
}

// Timing returns what an allocated instruction takes on the modelled CPU.
func (t *Target) Timing(in *mach.Inst) mach.Timing {
	if in.Op == INC || in.Op == DEC {
		addition := *in
		addition.Op = either(in.Form&inMemory != 0, ADD.memImm, ADD.imm)
		return t.Timing(&addition)
	}
	r, variant := &rows[in.Op], variantOfInst(in)
	if in.Op == VZEROUPPER || in.Op == ENDBR64 {
		return mach.Timing{} // it belongs to a call or a return, which have their own price
	}
	timing := *t.model.find(in.Op, variant)
	if in.Traits&mach.Loads != 0 && !r.is(memOnly) {
		timing.LoadLatency = max(0, timing.Latency-t.model.find(in.Op, variant&^memoryVariant).Latency)
	}
	if isZeroIdiom(in) {
		timing.Latency, timing.Uses = 0, nil
	}
	timing.SetsFlags, timing.ReadsFlags = r.is(setsFlags), r.is(readsFlags)
	timing.Merges = in.Op == SET || r.is(sized) && in.Size < 4
	timing.Fuses = timing.SetsFlags && fusesWithBranch(in)
	return timing
}

// isZeroIdiom reports whether an instruction clears a register in a way that takes no unit.
func isZeroIdiom(in *mach.Inst) bool {
	return in.Op == ZEROV || in.Op == XOR.reg && in.Operand(mach.Def) != nil && in.Operand(mach.Use) == nil
}

// fusesWithBranch reports whether an instruction that sets the flags is one that every modelled CPU can join with a
// branch. The encoding of the pair has no room for both an address and a constant.
func fusesWithBranch(in *mach.Inst) bool {
	switch in.Op {
	case CMP, CMPM, TEST:
		return true
	case CMPI, TESTI, ADD.imm, SUB.imm, AND.imm, ADD.reg, SUB.reg, AND.reg:
		return in.Form&inMemory == 0
	}
	return false
}
