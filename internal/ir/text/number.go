package text

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// maxDigits is more than the widest integer has.
const maxDigits = ir.MaxIntBits

// smallInt returns the current integer if 64 bits hold all that type t keeps of it.
func (p *parser) smallInt(t ir.Type) (n uint64, ok bool) {
	if p.kind != tokInt || p.number == noNumber || !t.IsInt() || t.IsVector() || t.ElemBits() > 64 {
		return 0, false
	}
	if p.text[0] == '-' {
		return -p.number, true
	}
	return p.number, true
}

// numeral reads an integer or a float of the scalar type t, and returns its words, lowest first.
// They are good until the next numeral.
func (p *parser) numeral(t ir.Type) []uint64 {
	p.words = p.words[:0]
	switch {
	case t.IsVector() || !t.IsInt() && !t.IsFloat():
		p.expected("a value of type " + p.typeName(t))
	case t.IsInt():
		p.bigInt(t)
	case p.kind != tokNumber:
		p.expected("a floating-point number such as 1.0")
	default:
		p.float(t)
	}
	p.next()
	return p.words
}

func (p *parser) bigInt(t ir.Type) {
	digits, base := p.text, 10
	if p.kind == tokWord {
		digits, base = p.text[3:], 16
	}
	if len(digits) > maxDigits {
		p.fail("the number is too long")
	}
	n, ok := new(big.Int).SetString(digits, base)
	if !ok || p.kind == tokNumber {
		p.expected("an integer")
	}
	one := big.NewInt(1)
	if p.text[0] == 's' && n.Sign() > 0 { // its highest set bit is its sign
		n.Sub(n, new(big.Int).Lsh(one, uint(n.BitLen())))
	}
	count := (t.ElemBits() + 63) / 64
	bytes := n.Mod(n, one.Lsh(one, uint(t.ElemBits()))).FillBytes(make([]byte, 8*count))
	for i := count - 1; i >= 0; i-- {
		p.words = append(p.words, binary.BigEndian.Uint64(bytes[8*i:]))
	}
}

func (p *parser) hexWord(digits string) uint64 {
	n, err := strconv.ParseUint(digits, 16, 64)
	if err != nil {
		p.fail("malformed number %s", excerpt(p.text))
	}
	return n
}

func (p *parser) float(t ir.Type) {
	digits, isHex := strings.CutPrefix(p.text, "0x")
	switch {
	case !isHex:
		x, err := strconv.ParseFloat(p.text, 64)
		if err != nil && !math.IsInf(x, 0) || !strings.Contains(p.text, ".") {
			p.fail("malformed number %s", excerpt(p.text))
		}
		p.fromDouble(t, math.Float64bits(x))
	case digits == "" || hexDigit(digits[0]) < 16:
		p.fromDouble(t, p.hexWord(digits))
	case digits[0] == 'H' && t == ir.Half && len(digits) <= 5, digits[0] == 'R' && t == ir.BFloat && len(digits) <= 5:
		p.words = append(p.words, p.hexWord(digits[1:]))
	case digits[0] == 'K' && t == ir.FP80 && len(digits) == 21:
		p.words = append(p.words, p.hexWord(digits[5:]), p.hexWord(digits[1:5]))
	case digits[0] == 'L' && t == ir.FP128 && len(digits) > 17:
		p.words = append(p.words, p.hexWord(digits[1:17]), p.hexWord(digits[17:]))
	case digits[0] == 'L' && t == ir.FP128:
		p.words = append(p.words, 0, p.hexWord(digits[1:]))
	default:
		p.fail("%s is not a number of type %s", excerpt(p.text), t)
	}
}

// Sizes of the fields of a double.
const (
	doubleFraction = 52
	doubleMaxExp   = 0x7ff
	doubleBias     = 1023
)

// fromDouble converts the bits of a double, which is how LLVM spells narrower floats too.
func (p *parser) fromDouble(t ir.Type, x uint64) {
	narrowed, exact := x, true
	switch t {
	case ir.Float:
		narrowed, exact = narrowDouble(x, 8, 23)
	case ir.Half:
		narrowed, exact = narrowDouble(x, 5, 10)
	case ir.BFloat:
		narrowed, exact = narrowDouble(x, 8, 7)
	case ir.FP80, ir.FP128:
		low, high := widenDouble(t, x)
		p.words = append(p.words, low, high)
		return
	}
	if !exact {
		p.fail("%s is not exactly a %s; write the nearest one in hexadecimal", excerpt(p.text), t)
	}
	p.words = append(p.words, narrowed)
}

// narrowDouble returns x in a format with fewer bits of exponent and fraction, and whether nothing was lost.
func narrowDouble(x uint64, expBits, fractionBits int) (uint64, bool) {
	sign := x >> 63 << (expBits + fractionBits)
	exp, fraction := int(x>>doubleFraction&doubleMaxExp), x&ir.LowBits(doubleFraction)
	shift, maxExp := doubleFraction-fractionBits, 1<<expBits-1
	switch {
	case exp == 0:
		return sign, fraction == 0
	case exp == doubleMaxExp:
		exp = maxExp
	default:
		if exp += maxExp/2 - doubleBias; exp >= maxExp {
			return 0, false
		}
		if exp <= 0 {
			fraction, shift, exp = fraction|1<<doubleFraction, shift+1-exp, 0
		}
	}
	return sign | uint64(exp)<<fractionBits | fraction>>shift, fraction&ir.LowBits(shift) == 0
}

// widenDouble returns x as an x86_fp80 or an fp128.
func widenDouble(t ir.Type, x uint64) (low, high uint64) {
	const wideMaxExp, wideBias = 0x7fff, 0x3fff
	exp, significand := x>>doubleFraction&doubleMaxExp, x<<12>>1
	switch {
	case exp == doubleMaxExp:
		exp, significand = wideMaxExp, significand|1<<63
	case exp != 0:
		exp, significand = exp+wideBias-doubleBias, significand|1<<63
	case significand != 0:
		shift := bits.LeadingZeros64(significand)
		exp, significand = wideBias-doubleBias+1-uint64(shift), significand<<shift
	}
	top := x>>63<<15 | exp
	if t == ir.FP80 {
		return significand, top
	}
	return significand << 49, top<<48 | significand<<1>>16
}
