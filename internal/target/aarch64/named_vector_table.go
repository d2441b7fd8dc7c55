package aarch64

import (
	"strings"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
	"github.com/weft/weft/internal/target/neon"
)

// More shapes of vector rows.
var (
	middleLanes = both(size2 | size4)
	listLanes   = both(integers) // a list of registers may have one lane of 8 bytes
)

const unsignedBit = 1 << 29

// eitherSign returns the signed and the unsigned form of some mnemonics, which are given without their s or u.
func eitherSign(members encodings) encodings {
	all := encodings{}
	for name, bits := range members {
		all["s"+name], all["u"+name] = bits, bits|unsignedBit
	}
	return all
}

var toScalar = strings.NewReplacer("<V", "<F", "<Q>", "", "<2>", "")

// withScalars adds the rows that do on one lane, of some sizes, what others do on vectors.
func withScalars(shapes fixed.Shapes, rows ...mach.Opcode) (scalars []mach.Opcode) {
	const oneLane = 5 << 28
	for _, op := range rows {
		r := *table.Row(op)
		scalars = append(scalars, rowWith(r.Needs, toScalar.Replace(r.Text), r.Bits|oneLane, shapes, r.Traits))
	}
	return scalars
}

// withScalarsAndHalves adds all the other forms of some rows on vectors of floats.
func withScalarsAndHalves(rows ...mach.Opcode) {
	withHalves(rows...)
	withHalves(withScalars(words, rows...)...)
}

func rowsOf(ops ...neon.Op) (rows []mach.Opcode) {
	for _, op := range ops {
		rows = append(rows, neonRows[op])
	}
	return rows
}

func onLanes(operands string, shapes fixed.Shapes) family { return like(operands+"<Q><size>", shapes) }

// The operands of a row, and of one that adds to its result.
const (
	twoVectors, ontoOne   = "<Vd>, <Vn>", "<Vd><U=>, <Vn>"
	threeVectors, ontoTwo = "<Vd>, <Vn>, <Vm>", "<Vd><U=>, <Vn>, <Vm>"
)

func addVectorRows() {
	addLanewiseRows()
	addShiftRows()
	addLongAndNarrowRows()
	addFloatVectorRows()
	addElementRows()
	addVectorMoveRows()
	addListRows()
}

func addLanewiseRows() {
	withScalars(size8, rowsOf(neon.Add, neon.Sub, neon.Neg, neon.Abs, neon.SShl, neon.UShl, neon.CmEq, neon.CmTst)...)
	withScalars(size8, rowsOf(neon.CmGt, neon.CmHi, neon.CmGe, neon.CmHs)...)
	withScalars(size8, rowsOf(neon.CmEqZero, neon.CmGtZero, neon.CmGeZero, neon.CmLtZero, neon.CmLeZero)...)
	withScalars(integers, rowsOf(neon.SQAdd, neon.UQAdd, neon.SQSub, neon.UQSub)...)
	withScalars(size2|size4, rowsOf(neon.SQDMulH, neon.SQRDMulH)...)

	onLanes(threeVectors, narrowLanes).add(eitherSign(encodings{
		"hsub": 0x0E202400, "maxp": 0x0E20A400, "minp": 0x0E20AC00,
	}))
	onLanes(ontoTwo, narrowLanes).add(eitherSign(encodings{"aba": 0x0E207C00}))
	onLanes(threeVectors, byteLanes).add(encodings{"pmul": 0x2E209C00})
	withScalars(size8, onLanes(threeVectors, anyLanes).add(eitherSign(encodings{"rshl": 0x0E205400}))...)
	withScalars(integers, onLanes(threeVectors, anyLanes).add(eitherSign(encodings{
		"qshl": 0x0E204C00, "qrshl": 0x0E205C00,
	}))...)
	withScalars(size2|size4, onLanes(ontoTwo, middleLanes).with(rdm).add(encodings{
		"sqrdmlah": 0x2E008400, "sqrdmlsh": 0x2E008C00,
	})...)

	withScalars(integers, onLanes(twoVectors, anyLanes).add(encodings{"sqabs": 0x0E207800, "sqneg": 0x2E207800})...)
	withScalars(integers, onLanes(ontoOne, anyLanes).add(encodings{"suqadd": 0x0E203800, "usqadd": 0x2E203800})...)
	onLanes(twoVectors, narrowLanes).add(encodings{"cls": 0x0E204800})
	onLanes(twoVectors, byteLanes).add(encodings{"not": 0x2E205800})
	onLanes(twoVectors, both(size4)).add(encodings{"urecpe": 0x0E21C800, "ursqrte": 0x2E21C800})

	onLanes("<FLd>, <Vn>", acrossLanes).add(eitherSign(encodings{"addlv": 0x0E303800}))
	like("<Dd>, <VWn>", size8).add(encodings{"addp": 0x5EF1B800})
}

func addShiftRows() {
	const left, right = ", #<left><Q>", ", #<right><Q>"
	withScalars(size8, rowsOf(neon.ShlImm, neon.SShrImm, neon.UShrImm, neon.SSra, neon.USra)...)
	withScalars(size8, like(twoVectors+right, anyLanes).add(eitherSign(encodings{"rshr": 0x0F002400}))...)
	withScalars(size8, like(ontoOne+right, anyLanes).add(encodings{
		"srsra": 0x0F003400, "ursra": 0x2F003400, "sri": 0x2F004400,
	})...)
	withScalars(size8, like(ontoOne+left, anyLanes).add(encodings{"sli": 0x2F005400})...)
	withScalars(integers, like(twoVectors+left, anyLanes).add(encodings{
		"sqshl": 0x0F007400, "uqshl": 0x2F007400, "sqshlu": 0x2F006400,
	})...)

	// Numbers with a fixed point.
	conversions := encodings{"scvtf": 0x0F00E400, "ucvtf": 0x2F00E400, "fcvtzs": 0x0F00FC00, "fcvtzu": 0x2F00FC00}
	withScalars(words, like(twoVectors+right, realLanes).add(conversions)...)
	withScalars(size2, like(twoVectors+right, both(size2)).with(fullFP16).add(conversions)...)

	narrowing := like("<Vd>, <VLn>, #<right>", narrowLanes)
	narrowing.add(encodings{"rshrn<2>": 0x0F008C00})
	withScalars(size1|size2|size4, narrowing.add(encodings{
		"sqshrn<2>": 0x0F009400, "uqshrn<2>": 0x2F009400, "sqshrun<2>": 0x2F008400,
		"sqrshrn<2>": 0x0F009C00, "uqrshrn<2>": 0x2F009C00, "sqrshrun<2>": 0x2F008C00,
	})...)
	like("<VLd>, <Vn><left0>", narrowLanes).add(eitherSign(encodings{"xtl<2>": 0x0F00A400}))
	like("<VLd>, <Vn>, #<width><size>", narrowLanes).add(encodings{"shll<2>": 0x2E213800})
}

func addLongAndNarrowRows() {
	const long, ontoLong = "<VLd>, <Vn>, <Vm><size>", "<VLd><U=>, <Vn>, <Vm><size>"
	withScalars(size1|size2|size4, rowsOf(neon.SQXtn, neon.UQXtn, neon.SQXtUn)...)
	like("<Vd>, <VLn>, <VLm><size>", narrowLanes).add(encodings{
		"addhn<2>": 0x0E204000, "raddhn<2>": 0x2E204000, "subhn<2>": 0x0E206000, "rsubhn<2>": 0x2E206000,
	})
	like(long, narrowLanes).add(eitherSign(encodings{"abdl<2>": 0x0E207000}))
	like(ontoLong, narrowLanes).add(eitherSign(encodings{"abal<2>": 0x0E205000, "mlsl<2>": 0x0E20A000}))
	withScalars(size2|size4, like(long, middleLanes).add(encodings{"sqdmull<2>": 0x0E20D000})...)
	withScalars(size2|size4, like(ontoLong, middleLanes).add(encodings{
		"sqdmlal<2>": 0x0E209000, "sqdmlsl<2>": 0x0E20B000,
	})...)
	like(long, byteLanes).add(encodings{"pmull<2>": 0x0E20E000})
	like(long, both(size8)).with(aes).add(encodings{"pmull<2>": 0x0E20E000})
}

func onFloatLanes(operands string) family { return like(operands+"<Q><sz>", realLanes) }

func addFloatVectorRows() {
	withHalves(withScalars(words, rowsOf(neon.FCmEq, neon.FCmGt, neon.FCmGe)...)...)
	withHalves(withScalars(words, rowsOf(neon.SCvtF, neon.UCvtF, neon.FCvtZS, neon.FCvtZU)...)...)
	withScalarsAndHalves(onFloatLanes(threeVectors).add(encodings{
		"fmulx": 0x0E20DC00, "frecps": 0x0E20FC00, "frsqrts": 0x0EA0FC00,
		"fabd": 0x2EA0D400, "facge": 0x2E20EC00, "facgt": 0x2EA0EC00,
	})...)
	withScalarsAndHalves(onFloatLanes(twoVectors).add(encodings{
		"fcvtns": 0x0E21A800, "fcvtnu": 0x2E21A800, "fcvtms": 0x0E21B800, "fcvtmu": 0x2E21B800,
		"fcvtas": 0x0E21C800, "fcvtau": 0x2E21C800, "fcvtps": 0x0EA1A800, "fcvtpu": 0x2EA1A800,
		"frecpe": 0x0EA1D800, "frsqrte": 0x2EA1D800,
	})...)
	withScalarsAndHalves(onFloatLanes(twoVectors + ", #0.0").add(encodings{
		"fcmgt": 0x0EA0C800, "fcmeq": 0x0EA0D800, "fcmlt": 0x0EA0E800, "fcmge": 0x2EA0C800, "fcmle": 0x2EA0D800,
	})...)
	withHalves(like("<Fd>, <Fn><sz>", words).add(encodings{"frecpx": 0x5EA1F800})...)
	withHalves(onFloatLanes(twoVectors).add(encodings{"frinti": 0x2EA19800})...)
	onFloatLanes(twoVectors).with(roundsToInt).add(encodings{
		"frint32z": 0x0E21E800, "frint64z": 0x0E21F800, "frint32x": 0x2E21E800, "frint64x": 0x2E21F800,
	})
	withScalars(size4, like("<Vd>, <VLn>", both(size4)).add(encodings{"fcvtxn<2>": 0x2E616800})...)

	withHalves(onFloatLanes(threeVectors).add(encodings{
		"fmaxp": 0x2E20F400, "fminp": 0x2EA0F400, "fmaxnmp": 0x2E20C400, "fminnmp": 0x2EA0C400,
	})...)
	like("<Fd>, <VWn><sz>", words).add(encodings{
		"faddp": 0x7E30D800, "fmaxp": 0x7E30F800, "fminp": 0x7EB0F800, "fmaxnmp": 0x7E30C800, "fminnmp": 0x7EB0C800,
	})
	like("<Fd>, <VWn>", size2).with(fullFP16).add(encodings{
		"faddp": 0x5E30D800, "fmaxp": 0x5E30F800, "fminp": 0x5EB0F800, "fmaxnmp": 0x5E30C800, "fminnmp": 0x5EB0C800,
	})
	like("<Fd>, <Vn><Q>", both(size2)).with(fullFP16).add(encodings{
		"fmaxv": 0x0E30F800, "fminv": 0x0EB0F800, "fmaxnmv": 0x0E30C800, "fminnmv": 0x0EB0C800,
	})
}

// factor ends the operands of a multiplication by one lane.
const factor = ", <EFm>[<elem>]"

func addElementRows() {
	onLanes(twoVectors+factor, middleLanes).add(encodings{"mul": 0x0F008000})
	onLanes(ontoOne+factor, middleLanes).add(encodings{"mla": 0x2F000000, "mls": 0x2F004000})
	withScalars(size2|size4, onLanes(twoVectors+factor, middleLanes).add(encodings{
		"sqdmulh": 0x0F00C000, "sqrdmulh": 0x0F00D000,
	})...)
	withScalars(size2|size4, onLanes(ontoOne+factor, middleLanes).with(rdm).add(encodings{
		"sqrdmlah": 0x2F00D000, "sqrdmlsh": 0x2F00F000,
	})...)

	long := like("<VLd>, <Vn>"+factor+"<size>", middleLanes)
	ontoLong := like("<VLd><U=>, <Vn>"+factor+"<size>", middleLanes)
	long.add(eitherSign(encodings{"mull<2>": 0x0F00A000}))
	ontoLong.add(eitherSign(encodings{"mlal<2>": 0x0F002000, "mlsl<2>": 0x0F006000}))
	withScalars(size2|size4, long.add(encodings{"sqdmull<2>": 0x0F00B000})...)
	withScalars(size2|size4, ontoLong.add(encodings{"sqdmlal<2>": 0x0F003000, "sqdmlsl<2>": 0x0F007000})...)

	withScalarsAndHalves(onFloatLanes(twoVectors + factor).add(encodings{"fmul": 0x0F809000, "fmulx": 0x2F809000})...)
	withScalarsAndHalves(onFloatLanes(ontoOne + factor).add(encodings{"fmla": 0x0F801000, "fmls": 0x0F805000})...)
}

func addVectorMoveRows() {
	like("<VBd>, <VBnm><Q>", byteLanes).add(encodings{"mov": 0x0EA01C00})
	like("<Ed><U=>[<tolane>], <En>[<fromlane>]", integers).add(encodings{"ins": 0x6E000400})
	like("<Ed><U=>[<lane>], <Rn>", integers).add(encodings{"ins": 0x4E001C00})
	like("<Fd>, <En>[<lane>]", integers).add(encodings{"dup": 0x5E000400})
	like("<Rd>, <En>[<lane>]<Qd>", words).add(encodings{"mov": 0x0E003C00})
	like("<Wd>, <En>[<lane>]", size1|size2).add(encodings{"smov": 0x0E002C00})

	like("<Dd>, #<bytemask>", size8).add(encodings{"movi": 0x2F00E400})
	like("<Vd>, #<byte>", size1).add(encodings{"movi": 0x0F00E400})
	like("<Vd>, <shiftedbyte>", size2|size4).add(encodings{"movi": 0x0F000400, "mvni": 0x2F000400})
	like("<Vd>, <filledbyte><Q>", both(size4)).add(encodings{"movi": 0x0F00C400, "mvni": 0x2F00C400})
	like("<Vd><U=>, <shiftedbyte><Q>", middleLanes).add(encodings{"orr": 0x0F001400, "bic": 0x2F001400})
	like("<Vd>, #<vfloat>", size4).add(encodings{"fmov": 0x0F00F400})
	like("<Vd>, #<vfloat><Q>", both(size2)).with(fullFP16).add(encodings{"fmov": 0x0F00FC00})
}

// addListRows adds the accesses and the lookups that have a list of registers.
func addListRows() {
	const loads = 1 << 22
	const whole, oneLane = ", <stepped><Q><esize>", "[<memlane>], <stepped>"
	for i, bits := range [...]uint32{0x0C007000, 0x0C00A000, 0x0C006000, 0x0C002000} {
		list := [...]string{"{<Vd>}", "<2Vd>", "<3Vd>", "<4Vd>"}[i]
		like(list+whole, listLanes).that(fixed.Loads).add(encodings{"ld1": bits | loads})
		like(list+whole, listLanes).that(storing).add(encodings{"st1": bits})
	}
	like("{<Vd>}"+whole, size8).that(fixed.Loads).add(encodings{"ld1r": 0x0D40C000})
	for i, bits := range [...]uint32{0x0D200000, 0x0D002000, 0x0D202000} {
		const replicates = 0xC000
		n, length := "234"[i:i+1], uint32(i+1)<<13
		like("<"+n+"Vd>"+whole, listLanes).that(fixed.Loads).add(encodings{"ld" + n + "r": bits | loads | replicates})
		like("<"+n+"Ed><U=>"+oneLane, integers).that(fixed.Loads).add(encodings{"ld" + n: bits | loads})
		like("<"+n+"Ed>"+oneLane, integers).that(storing).add(encodings{"st" + n: bits})

		like("<VBd>, <"+n+"VTn>, <VBm><Q>", byteLanes).add(encodings{"tbl": 0x0E000000 | length})
		like("<VBd><U=>, <"+n+"VTn>, <VBm><Q>", byteLanes).add(encodings{"tbx": 0x0E001000 | length})
	}
}
