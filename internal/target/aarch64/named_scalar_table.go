package aarch64

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// The rows of the files named_*_table.go have no variables: intrinsics and inline assembly find them by their
// mnemonics. An alias, such as mul for madd with the zero register, is a row like any other.

// encodings has the bits of some mnemonics.
type encodings map[string]uint32

// family is what some rows have in common: all but their mnemonics and their bits.
type family struct {
	operands string
	shapes   fixed.Shapes
	traits   fixed.Traits
	needs    uint64
}

func like(operands string, shapes fixed.Shapes) family {
	return family{operands: operands, shapes: shapes}
}

func (f family) that(traits fixed.Traits) family {
	f.traits |= traits
	return f
}

func (f family) with(needs uint64) family {
	f.needs |= needs
	return f
}

func (f family) add(members encodings) (rows []mach.Opcode) {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		text := strings.TrimSpace(name + " " + f.operands)
		rows = append(rows, rowWith(f.needs, text, members[name], f.shapes, f.traits))
	}
	return rows
}

func onWords(operands string) family { return like(operands+"<sf>", words) }

const (
	accessing = fixed.Loads | fixed.Stores
	onlyTests = fixed.NoResult | fixed.SetsFlags
)

func addIntegerRows() {
	addSumRows()
	addBitRows()
	onWords("<Rd>, <Rm><shift>").add(encodings{"mvn": 0x2A2003E0})
	onWords("<Rd>, <Rn>, <Rm><shift>").that(fixed.SetsFlags).add(encodings{"ands": 0x6A000000, "bics": 0x6A200000})
	onWords("<Rd>, <Rn>, #<bitmask>").that(fixed.SetsFlags).add(encodings{"ands": 0x72000000})
	onWords("<RPd>, <Rn>, #<notmask>").add(encodings{"bic": 0x12000000})

	onWords("<Rd>, #<movz>").add(encodings{"mov": 0x52800000})
	onWords("<Rd>, #<movn>").add(encodings{"mov": 0x12800000})
	onWords("<RPd>, #<bitmask>").that(fixed.Shadowed).add(encodings{"mov": 0x320003E0})
	onWords("<RPd>, <RPn>").that(fixed.Shadowed).add(encodings{"mov": 0x11000000})

	onWords("<Rd>, <Rn>, <Rm>").add(encodings{"mul": 0x1B007C00, "mneg": 0x1B00FC00})
	like("<Xd>, <Wn>, <Wm>, <Xa>", size8).add(encodings{"smsubl": 0x9B208000, "umsubl": 0x9BA08000})
	like("<Xd>, <Wn>, <Wm>", size8).add(encodings{
		"smull": 0x9B207C00, "umull": 0x9BA07C00, "smnegl": 0x9B20FC00, "umnegl": 0x9BA0FC00,
	})

	onWords("<Rd>, <notcond>").that(fixed.ReadsFlags).add(encodings{"cset": 0x1A9F07E0, "csetm": 0x5A9F03E0})
	onWords("<Rd>, <Rnm>, <notcond>").that(fixed.ReadsFlags).add(encodings{
		"cinc": 0x1A800400, "cinv": 0x5A800000, "cneg": 0x5A800400,
	})
	onWords("<Rn>, <Rm>, #<flags>, <cond>").that(onlyTests | fixed.ReadsFlags).add(encodings{
		"ccmn": 0x3A400000, "ccmp": 0x7A400000,
	})
	onWords("<Rn>, #<imm5>, #<flags>, <cond>").that(onlyTests | fixed.ReadsFlags).add(encodings{
		"ccmn": 0x3A400800, "ccmp": 0x7A400800,
	})

	like("<Wd>, <Wn>, <Wm>", size4).with(crc).add(encodings{
		"crc32b": 0x1AC04000, "crc32h": 0x1AC04400, "crc32w": 0x1AC04800,
		"crc32cb": 0x1AC05000, "crc32ch": 0x1AC05400, "crc32cw": 0x1AC05800,
	})
	like("<Wd>, <Wn>, <Xm>", size8).with(crc).add(encodings{"crc32x": 0x9AC04C00, "crc32cx": 0x9AC05C00})

	like("<Xd>, <place>", size8).add(encodings{"adr": 0x10000000})
	like("<Xn>", size8).that(fixed.NoResult).add(encodings{"ret": 0xD65F0000})
}

func addSumRows() {
	const subtracts = 1 << 30
	sums := encodings{"add": 0, "sub": subtracts}
	flagged := encodings{"adds": 1 << 29, "subs": subtracts | 1<<29}
	comparisons := encodings{"cmn": 1<<29 | 31, "cmp": subtracts | 1<<29 | 31}
	in := func(bits uint32, members encodings) encodings {
		all := encodings{}
		for name, own := range members {
			all[name] = bits ^ own
		}
		return all
	}
	onWords("<RPd>, <RPn>, #<negated12>").add(in(0x51000000, sums))
	like("<XPd>, <XPn>, <Xm><xextend>", size8).add(in(0x8B200000, sums))

	onWords("<Rd>, <Rn>, <Rm><shift>").that(fixed.SetsFlags).add(in(0x0B000000, flagged))
	onWords("<Rd>, <RPn>, #<imm12>").that(fixed.SetsFlags).add(in(0x11000000, flagged))
	onWords("<Rd>, <RPn>, #<negated12>").that(fixed.SetsFlags).add(in(0x51000000, flagged))
	onWords("<Rd>, <RPn>, <Wm>, <extend>").that(fixed.SetsFlags).add(in(0x0B200000, flagged))
	like("<Xd>, <XPn>, <Xm><xextend>", size8).that(fixed.SetsFlags).add(in(0x8B200000, flagged))

	onWords("<RPn>, #<negated12>").that(onlyTests).add(in(0x51000000, comparisons))
	onWords("<RPn>, <Wm>, <extend>").that(onlyTests).add(encodings{"cmn": 0x2B20001F})
	like("<XPn>, <Xm><xextend>", size8).that(onlyTests).add(in(0x8B200000, comparisons))

	onWords("<Rd>, <Rm><shift>").add(encodings{"neg": 0x4B0003E0})
	onWords("<Rd>, <Rm><shift>").that(fixed.SetsFlags).add(encodings{"negs": 0x6B0003E0})
	carrying := onWords("<Rd>, <Rn>, <Rm>").that(fixed.ReadsFlags)
	negating := onWords("<Rd>, <Rm>").that(fixed.ReadsFlags)
	carrying.add(encodings{"adc": 0x1A000000, "sbc": 0x5A000000})
	carrying.that(fixed.SetsFlags).add(encodings{"adcs": 0x3A000000, "sbcs": 0x7A000000})
	negating.add(encodings{"ngc": 0x5A0003E0})
	negating.that(fixed.SetsFlags).add(encodings{"ngcs": 0x7A0003E0})
}

func addBitRows() {
	like("<Rd>, <Rn>, <rotated><sfN>", words).add(encodings{"sbfm": 0x13000000, "bfm": 0x33000000, "ubfm": 0x53000000})
	like("<Rd><U=>, <Rn>, <inserted><sfN>", words).add(encodings{"bfi": 0x33000000})
	like("<Rd><U=>, <Rn>, <extracted><sfN>", words).add(encodings{"bfxil": 0x33000000})
	like("<Rd><U=>, <inserted><sfN>", words).add(encodings{"bfc": 0x330003E0})
	like("<Rd>, <Wn><sfN>", words).add(encodings{"sxtb": 0x13001C00, "sxth": 0x13003C00})
	like("<Xd>, <Wn>", size8).add(encodings{"sxtw": 0x93407C00, "uxtw": 0xD3407C00})
	like("<Wd>, <Wn>", size4).add(encodings{"uxtb": 0x53001C00, "uxth": 0x53003C00})
	like("<Rd>, <Rnm>, #<imms><sfN>", words).add(encodings{"ror": 0x13800000})
	onWords("<Rd>, <Rn>, <Rm>").add(encodings{
		"lslv": 0x1AC02000, "lsrv": 0x1AC02400, "asrv": 0x1AC02800, "rorv": 0x1AC02C00,
	})
	onWords("<Rd>, <Rn>").add(encodings{"cls": 0x5AC01400, "rev16": 0x5AC00400})
	like("<Xd>, <Xn>", size8).add(encodings{"rev32": 0xDAC00800, "rev64": 0xDAC00C00})
}

func addAccessRows() {
	loading := func(operands string, shapes fixed.Shapes) family { return like(operands, shapes).that(fixed.Loads) }
	writing := func(operands string, shapes fixed.Shapes) family { return like(operands, shapes).that(storing) }

	loading("<Rd>, <unscaled>", integers).add(encodings{"ldur<bh>": 0x38400000})
	writing("<Rd>, <unscaled>", integers).add(encodings{"stur<bh>": 0x38000000})
	loading("<Xd>, <unscaled>", size1|size2|size4).add(encodings{"ldurs<bhw>": 0x38800000})
	loading("<Wd>, <unscaled>", size1|size2).add(encodings{"ldurs<bhw>": 0x38C00000})
	loading("<Fd>, <unscaled><fsize>", integers|size16).add(encodings{"ldur": 0x3C400000})
	writing("<Fd>, <unscaled><fsize>", integers|size16).add(encodings{"stur": 0x3C000000})

	loading("<Rd>, <literal><Qd>", words).add(encodings{"ldr": 0x18000000})
	loading("<Fd>, <literal><psize>", words|size16).add(encodings{"ldr": 0x1C000000})
	loading("<Xd>, <literal>", size4).add(encodings{"ldrsw": 0x98000000})

	loading("<Xd>, <Xa>, <pair>", size4).add(encodings{"ldpsw": 0x68400000})
	loading("<Rd>, <Ra>, <unindexedpair><sf>", words).add(encodings{"ldnp": 0x28400000})
	writing("<Rd>, <Ra>, <unindexedpair><sf>", words).add(encodings{"stnp": 0x28000000})
	loading("<Fd>, <Fa>, <unindexedpair><psize>", words|size16).add(encodings{"ldnp": 0x2C400000})
	writing("<Fd>, <Fa>, <unindexedpair><psize>", words|size16).add(encodings{"stnp": 0x2C000000})

	like("<prefetch>, <unscaled>", size8).add(encodings{"prfum": 0xF8800000})
	addAtomicRows()
}

func addAtomicRows() {
	like("<Rd>, <base>", integers).that(fixed.Loads).add(encodings{"ldxr<bh>": 0x085F7C00})
	like("<Rd>, <base>", integers).that(fixed.Loads | fixed.Untimed).add(encodings{"ldapr<bh>": 0x38BFC000})
	like("<Wm>, <Rd>, <base>", integers).that(fixed.Stores).add(encodings{"stxr<bh>": 0x08007C00})
	like("<Rd>, <Ra>, <base><Qd>", words).that(fixed.Loads).add(encodings{"ldxp": 0x887F0000})
	like("<Wm>, <Rd>, <Ra>, <base><Qd>", words).that(fixed.Stores).add(encodings{"stxp": 0x88200000})

	like("<Rm><U=>, <Rd>, <base>", integers).that(accessing).with(lse).add(encodings{
		"cas<bh>": 0x08A07C00, "casa<bh>": 0x08E07C00, "casl<bh>": 0x08A0FC00,
	})
	like("<2Rm>, <2Rd>, <base><Qd>", words).that(accessing).with(lse).add(encodings{
		"casp": 0x08207C00, "caspa": 0x08607C00, "caspl": 0x0820FC00,
	})

	// Each update that both acquires and releases has weaker forms, and all but swp have forms without a result.
	const acquires, releases = 1 << 23, 1 << 22
	for update, op := range updates {
		if op == 0 {
			continue
		}
		name, bits := strings.TrimSuffix(table.Row(op).Name(), "al"), table.Row(op).Bits&^(acquires|releases)
		like("<Rm>, <Rd>, <base>", integers).that(accessing).with(lse).add(encodings{
			name + "<bh>": bits, name + "a<bh>": bits | acquires, name + "l<bh>": bits | releases,
		})
		if ir.Update(update) != ir.UpdateXchg {
			name = "st" + strings.TrimPrefix(name, "ld")
			like("<Rm>, <base>", integers).that(accessing | fixed.NoResult).with(lse).add(encodings{
				name + "<bh>": bits | number(zr), name + "l<bh>": bits | releases | number(zr),
			})
		}
	}
}

func withHalves(rows ...mach.Opcode) {
	for _, op := range rows {
		addHalfRow(op)
	}
}

func addFloatRows() {
	onFloats := func(operands string) family { return like(operands+"<sz>", words) }
	withHalves(FCMP, FCMPE, FCMPZ, FCSEL, FCVTZS, FCVTZU, floatRows[ir.SIToFP], floatRows[ir.UIToFP])
	withHalves(onFloats("<Fd>, <Fn>").add(encodings{"fmov": 0x1E204000, "frinti": 0x1E27C000})...)
	withHalves(onFloats("<Fd>, <Fn>, <Fm>").add(encodings{"fnmul": 0x1E208800})...)
	withHalves(onFloats("<Fd>, #<sfloat>").add(encodings{"fmov": 0x1E201000})...)
	withHalves(onFloats("<Fn>, #0.0").that(onlyTests).add(encodings{"fcmpe": 0x1E202018})...)
	withHalves(onFloats("<Fn>, <Fm>, #<flags>, <cond>").that(onlyTests | fixed.ReadsFlags).add(encodings{
		"fccmp": 0x1E200400, "fccmpe": 0x1E200410,
	})...)
	onFloats("<Fd>, <zero><sf>").add(encodings{"fmov": 0x1E2703E0})
	onFloats("<Fd>, <Fn>").with(roundsToInt).add(encodings{
		"frint32z": 0x1E284000, "frint32x": 0x1E28C000, "frint64z": 0x1E294000, "frint64x": 0x1E29C000,
	})

	besideInteger := func(operands string) family { return like(operands+"<sz><isf>", both(words)) }
	withHalves(besideInteger("<Id>, <Fn>").add(encodings{
		"fcvtns": 0x1E200000, "fcvtnu": 0x1E210000, "fcvtps": 0x1E280000, "fcvtpu": 0x1E290000,
		"fcvtms": 0x1E300000, "fcvtmu": 0x1E310000, "fcvtas": 0x1E240000, "fcvtau": 0x1E250000,
	})...)
	withHalves(besideInteger("<Id>, <Fn>, #<fraction>").add(encodings{"fcvtzs": 0x1E180000, "fcvtzu": 0x1E190000})...)
	withHalves(besideInteger("<Fd>, <In>, #<fraction>").add(encodings{"scvtf": 0x1E020000, "ucvtf": 0x1E030000})...)

	like("<Hd>, <In><isf>", both(size2)).with(fullFP16).add(encodings{"fmov": 0x1EE70000})
	like("<Id>, <Hn><isf>", both(size2)).with(fullFP16).add(encodings{"fmov": 0x1EE60000})
	like("<Ed><U=>[1], <Xn>", size8).add(encodings{"fmov": 0x9EAF0000})
	like("<Xd>, <En>[1]", size8).add(encodings{"fmov": 0x9EAE0000})
	like("<Wd>, <Dn>", size8).that(fixed.SetsFlags).with(jsConversion).add(encodings{"fjcvtzs": 0x1E7E0000})
	like("<Hd>, <Sn>", size2).with(bf16).add(encodings{"bfcvt": 0x1E634000})
}
