package aarch64

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// view is how an instruction names a register: as w3, as d3, with lanes as v3.4s, or with only their size as v3.s.
type view struct {
	letter           byte
	lanes, laneBytes uint8
}

func (v view) append(out []byte, r mach.Reg) []byte {
	out = appendReg(out, v.letter, r)
	if v.laneBytes == 0 {
		return out
	}
	out = append(out, '.')
	if v.lanes != 0 {
		out = strconv.AppendUint(out, uint64(v.lanes), 10)
	}
	return append(out, letterOf(v.laneBytes))
}

func (v view) isGeneral() bool { return v.letter == 'w' || v.letter == 'x' }

// registerKind is what the capitals in the name of a field say of its register.
type registerKind struct {
	first mach.Reg // in a sample
	// viewIn is nil for a register that is not written down.
	viewIn    func(in *mach.Inst) view
	takesSP   bool // in the place of the zero register
	isElement bool // a number in brackets picks a lane of it
	isFactor  bool // an element of 2 bytes leaves only four bits for the register
	isHalved  bool // the instruction reads half of the lanes that the value has
}

func always(v view) func(*mach.Inst) view { return func(*mach.Inst) view { return v } }

func bySize(in *mach.Inst) view { return view{letter: "wx"[in.Size/8]} }

// arranged is a vector of 8 or 16 bytes. Its lanes have some bytes, or if that is 0, the instruction's Size.
func arranged(laneBytes uint8) func(*mach.Inst) view {
	return func(in *mach.Inst) view {
		lane := cmp.Or(laneBytes, in.Size)
		return view{'v', vectorBytes(in) / lane, lane}
	}
}

// ofLanes is a register whose lanes are not counted, and have some times the instruction's Size.
func ofLanes(letter byte, times uint8) func(*mach.Inst) view {
	return func(in *mach.Inst) view { return view{letter, 0, times * in.Size} }
}

func general(viewIn func(*mach.Inst) view) registerKind {
	return registerKind{first: x1, viewIn: viewIn}
}

func vector(viewIn func(*mach.Inst) view) registerKind {
	return registerKind{first: v0, viewIn: viewIn}
}

var registerKinds = map[string]registerKind{
	"R": general(bySize), "W": general(always(view{letter: 'w'})), "X": general(always(view{letter: 'x'})),
	"I":  general(func(in *mach.Inst) view { return view{letter: "wx"[in.Form&full]} }), // beside a float
	"RP": {first: x1, viewIn: bySize, takesSP: true},
	"XP": {first: x1, viewIn: always(view{letter: 'x'}), takesSP: true},

	"F":  vector(func(in *mach.Inst) view { return view{letter: letterOf(in.Size)} }),
	"FL": vector(func(in *mach.Inst) view { return view{letter: letterOf(2 * in.Size)} }), // long
	"H":  vector(always(view{letter: 'h'})), "S": vector(always(view{letter: 's'})),
	"D": vector(always(view{letter: 'd'})), "FQ": vector(always(view{letter: 'q'})),

	"V": vector(arranged(0)), "VB": vector(arranged(1)), "VS": vector(arranged(4)),
	"VP": vector(func(in *mach.Inst) view { return arranged(2 * in.Size)(in) }),           // sums of pairs
	"VL": vector(func(in *mach.Inst) view { return view{'v', 8 / in.Size, 2 * in.Size} }), // long
	"VT": vector(always(view{'v', 16, 1})),                                                // a table
	"VW": vector(func(in *mach.Inst) view { return view{'v', 2, in.Size} }),               // two lanes
	"VH": {first: v0, viewIn: func(in *mach.Inst) view { return view{'v', vectorBytes(in) / 4, 2} }, isHalved: true},

	"E":  {first: v0, viewIn: ofLanes('v', 1), isElement: true},
	"EF": {first: v0, viewIn: ofLanes('v', 1), isElement: true, isFactor: true},
	// Four bytes of lanes count as one element.
	"EG": {first: v0, viewIn: func(in *mach.Inst) view { return view{'v', 4 / in.Size, in.Size} }, isElement: true},

	"Z": vector(ofLanes('z', 1)), "ZL": vector(ofLanes('z', 2)), "ZW": vector(always(view{letter: 'z'})),
	"ZB": vector(always(view{'z', 0, 1})), "ZH": vector(always(view{'z', 0, 2})),
	"ZS": vector(always(view{'z', 0, 4})), "ZD": vector(always(view{'z', 0, 8})),
	"ZC": vector(func(in *mach.Inst) view { return view{'z', 0, 1 << in.Cond} }), // containers

	"P": {first: p0, viewIn: ofLanes('p', 1)}, "G": {first: p0, viewIn: always(view{letter: 'p'})},
	"PB": {first: p0, viewIn: always(view{'p', 0, 1})}, "PH": {first: p0, viewIn: always(view{'p', 0, 2})},

	"U": {first: v0}, // unwritten
}

// registerPlaces has what a register's number is multiplied by, to put it in one place of the word or in two.
var registerPlaces = map[string]uint32{"d": 1, "n": 1 << 5, "a": 1 << 10, "g": 1 << 10, "m": 1 << 16, "nm": 1<<5 | 1<<16}

// registerField is a field such as <Rd>, <3Vn> or <Z=>. Its name has the number of consecutive registers if there are
// several, the capitals of their kind, small letters for the place of the first one's number, and = for a source that
// the result overwrites.
type registerField struct {
	registerKind
	count  uint8
	place  uint32
	isTied bool
}

func registerFieldNamed(name string) registerField {
	f := registerField{count: 1}
	if name[0] >= '2' && name[0] <= '4' {
		f.count, name = name[0]-'0', name[1:]
	}
	name, f.isTied = strings.CutSuffix(name, "=")
	capitals := strings.TrimRight(name, "dnagm")
	kind, ok := registerKinds[capitals]
	if !ok {
		panic("aarch64: no field is named " + name)
	}
	f.registerKind, f.place = kind, registerPlaces[name[len(capitals):]]
	return f
}

func (f registerField) field() fixed.Field {
	field := fixed.Field{Register: f.first, Tied: f.isTied}
	if f.viewIn != nil {
		field.Text = f.append
	}
	if place := f.place; place != 0 {
		field.Bits = func(s fixed.Site) uint32 { return number(s.Reg) * place }
	}
	if f.count > 1 && isGPR(f.first) { // a pair starts at an even register
		field = varied(field, func(in *mach.Inst) { in.Operands[0].Reg, in.Operands[1].Reg = x0+2, x0+4 })
	}
	return field
}

func (f registerField) append(out []byte, s fixed.Site) []byte {
	v := f.viewIn(s.Inst)
	hasBraces := f.count > 1 && !v.isGeneral()
	if hasBraces {
		out = append(out, '{')
	}
	for i := range f.count {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = v.append(out, following(s.Reg, i))
	}
	if hasBraces {
		out = append(out, '}')
	}
	return out
}

// following returns the register that stands n places after r in a list. That after v31 is v0.
func following(r mach.Reg, n uint8) mach.Reg {
	if r >= v0 && r < p0 {
		return v0 + (r-v0+mach.Reg(n))%32
	}
	return r + mach.Reg(n)
}
