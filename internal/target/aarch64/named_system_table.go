package aarch64

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// PREFETCH is the row of any prefetch. Its address never moves on.
var PREFETCH = row("prfm <prefetch>, <offset>", 0xF8800000, size8, 0)

func addSystemRows() {
	system := func(operands string) family { return like(operands, size8).that(fixed.Untimed) }
	reading := func(operands string) family { return system(operands).that(fixed.NoResult) }

	hints := encodings{
		"nop": 0, "yield": 1, "wfe": 2, "wfi": 3, "sev": 4, "sevl": 5, "esb": 16, "csdb": 20, "bti": 32, "bti jc": 38,
		"pacia1716": 8, "pacib1716": 10, "autia1716": 12, "autib1716": 14,
		"paciaz": 24, "pacibz": 26, "autiaz": 28, "autibz": 30,
	}
	for _, name := range slices.Sorted(maps.Keys(hints)) {
		hint(name, hints[name])
	}
	system("#<imm7>").add(encodings{"hint": 0xD503201F})

	system("<barrier>").add(encodings{"dmb": 0xD50330BF, "dsb": 0xD503309F})
	system("#<imm4>").add(encodings{"isb": 0xD50330DF, "clrex": 0xD503305F})
	system("").add(encodings{
		"isb": 0xD5033FDF, "isb sy": 0xD5033FDF, "clrex": 0xD5033F5F, "sb": 0xD50330FF, "ssbb": 0xD503309F,
		"pssbb": 0xD503349F, "ic iallu": 0xD508751F, "ic ialluis": 0xD508711F, "eret": 0xD69F03E0,
		"retaa": 0xD65F0BFF, "retab": 0xD65F0FFF,
	})
	system("#<imm16>").add(encodings{"svc": 0xD4000001, "hvc": 0xD4000002, "hlt": 0xD4400000})
	system("#<low16>").add(encodings{"udf": 0})
	reading("<Xd>").add(encodings{
		"dc zva,": 0xD50B7420, "dc cvac,": 0xD50B7A20, "dc cvau,": 0xD50B7B20, "dc cvap,": 0xD50B7C20,
		"dc civac,": 0xD50B7E20, "dc ivac,": 0xD5087620, "ic ivau,": 0xD50B7520,
	})

	system("<Xd>, <readable>").add(encodings{"mrs": 0xD5200000})
	reading("<writable>, <Xd>").add(encodings{"msr": 0xD5000000})
	system("#<imm4>").add(encodings{"msr daifset,": 0xD50340DF, "msr daifclr,": 0xD50340FF})
	system("#<imm1>").add(encodings{"msr dit,": 0xD503405F, "msr ssbs,": 0xD503403F, "msr spsel,": 0xD50040BF})

	system("<Xd><U=>, <XPn>").add(encodings{
		"pacia": 0xDAC10000, "pacib": 0xDAC10400, "pacda": 0xDAC10800, "pacdb": 0xDAC10C00,
		"autia": 0xDAC11000, "autib": 0xDAC11400, "autda": 0xDAC11800, "autdb": 0xDAC11C00,
	})
	system("<Xd><U=>").add(encodings{"xpaci": 0xDAC143E0, "xpacd": 0xDAC147E0})
	system("<Xd>, #<simm6>").with(sve).add(encodings{"rdvl": 0x04BF5000})
}

// vocabulary has the numbers that the names of an operand stand for. No two have the same.
type vocabulary map[string]int64

func (v vocabulary) nameOf(n int64) string {
	for name, own := range v {
		if own == n {
			return name
		}
	}
	return ""
}

// field returns one that is a number of some bits at a place, and is written by its name if it has one.
func (v vocabulary) field(at, width int) fixed.Field {
	field := placed(at, width)
	field.Text = func(out []byte, s fixed.Site) []byte {
		if name := v.nameOf(s.Imm); name != "" {
			return append(out, name...)
		}
		return fmt.Appendf(out, "#%d", s.Imm)
	}
	field.Vary = fixed.Immediates(func(*mach.Inst) []int64 { return append(slices.Sorted(maps.Values(v)), 1<<width-4) })
	return field
}

var (
	barriers = vocabulary{
		"oshld": 1, "oshst": 2, "osh": 3, "nshld": 5, "nshst": 6, "nsh": 7,
		"ishld": 9, "ishst": 10, "ish": 11, "ld": 13, "st": 14, "sy": 15,
	}
	prefetches = vocabulary{
		"pldl1keep": 0, "pldl1strm": 1, "pldl2keep": 2, "pldl2strm": 3, "pldl3keep": 4, "pldl3strm": 5,
		"plil1keep": 8, "plil1strm": 9, "plil2keep": 10, "plil2strm": 11, "plil3keep": 12, "plil3strm": 13,
		"pstl1keep": 16, "pstl1strm": 17, "pstl2keep": 18, "pstl2strm": 19, "pstl3keep": 20, "pstl3strm": 21,
	}
)

// systemRegister returns the number of the one whose generic name is s<op0>_<op1>_c<n>_c<m>_<op2>.
func systemRegister(op0, op1, n, m, op2 int64) int64 { return op0<<14 | op1<<11 | n<<7 | m<<3 | op2 }

// The system registers that user code can name. Any other has its generic name.
var (
	writableRegisters = vocabulary{
		"nzcv": systemRegister(3, 3, 4, 2, 0), "daif": systemRegister(3, 3, 4, 2, 1),
		"dit": systemRegister(3, 3, 4, 2, 5), "ssbs": systemRegister(3, 3, 4, 2, 6),
		"fpcr": systemRegister(3, 3, 4, 4, 0), "fpsr": systemRegister(3, 3, 4, 4, 1),
		"tpidr_el0": systemRegister(3, 3, 13, 0, 2), "tpidrro_el0": systemRegister(3, 3, 13, 0, 3),
		"tpidr_el1": systemRegister(3, 0, 13, 0, 4), "sp_el0": systemRegister(3, 0, 4, 1, 0),
		"cntfrq_el0": systemRegister(3, 3, 14, 0, 0), "cntkctl_el1": systemRegister(3, 0, 14, 1, 0),
		"pmcr_el0": systemRegister(3, 3, 9, 12, 0), "pmcntenset_el0": systemRegister(3, 3, 9, 12, 1),
		"pmccntr_el0": systemRegister(3, 3, 9, 13, 0), "pmuserenr_el0": systemRegister(3, 3, 9, 14, 0),
	}
	readOnlyRegisters = vocabulary{
		"ctr_el0": systemRegister(3, 3, 0, 0, 1), "dczid_el0": systemRegister(3, 3, 0, 0, 7),
		"cntpct_el0": systemRegister(3, 3, 14, 0, 1), "cntvct_el0": systemRegister(3, 3, 14, 0, 2),
		"rndr": systemRegister(3, 3, 2, 4, 0), "rndrrs": systemRegister(3, 3, 2, 4, 1),
		"midr_el1": systemRegister(3, 0, 0, 0, 0), "mpidr_el1": systemRegister(3, 0, 0, 0, 5),
		"revidr_el1": systemRegister(3, 0, 0, 0, 6), "currentel": systemRegister(3, 0, 4, 2, 2),
		"id_aa64pfr0_el1": systemRegister(3, 0, 0, 4, 0), "id_aa64pfr1_el1": systemRegister(3, 0, 0, 4, 1),
		"id_aa64zfr0_el1": systemRegister(3, 0, 0, 4, 4), "id_aa64dfr0_el1": systemRegister(3, 0, 0, 5, 0),
		"id_aa64isar0_el1": systemRegister(3, 0, 0, 6, 0), "id_aa64isar1_el1": systemRegister(3, 0, 0, 6, 1),
		"id_aa64isar2_el1": systemRegister(3, 0, 0, 6, 2), "id_aa64mmfr0_el1": systemRegister(3, 0, 0, 7, 0),
		"id_aa64mmfr1_el1": systemRegister(3, 0, 0, 7, 1), "id_aa64mmfr2_el1": systemRegister(3, 0, 0, 7, 2),
	}
)

// systemRegisterNames returns those that an instruction can read, or those that it can write.
func systemRegisterNames(reads bool) vocabulary {
	names := maps.Clone(writableRegisters)
	if reads {
		maps.Copy(names, readOnlyRegisters)
	}
	return names
}

const genericSystemName = "s%d_%d_c%d_c%d_%d"

func systemRegisterField(reads bool) fixed.Field {
	first, names := systemRegister(2, 0, 0, 0, 0), systemRegisterNames(reads)
	field := immediate(func(n uint32, _ *mach.Inst) uint32 { return n << 5 }, between(first, 0xFFFF))
	field.Text = func(out []byte, s fixed.Site) []byte {
		if name := names.nameOf(s.Imm); name != "" {
			return append(out, name...)
		}
		return fmt.Appendf(out, genericSystemName, s.Imm>>14, s.Imm>>11&7, s.Imm>>7&15, s.Imm>>3&15, s.Imm&7)
	}
	field.Vary = fixed.Immediates(func(*mach.Inst) []int64 { return append(slices.Sorted(maps.Values(names)), 0xFFFF) })
	return field
}
