package ptx

import (
	"cmp"
	"math"
	"math/bits"
	"strings"

	"github.com/weft/weft/internal/testing/gputest"
)

func (k kind) extend(x uint64) uint64 {
	if k.family == 's' {
		return uint64(k.Sign(x))
	}
	return k.Zero(x)
}

func (t *thread) compute(in *instruction) {
	dst := in.operands[0]
	if in.name == "isspacep" {
		t.write(dst, gputest.Bit(t.read(in.operands[1])>>60 == windows[in.suffixes[0]]>>60))
		return
	}
	k := in.kinds[0]
	var x [4]uint64
	for i, o := range in.operands[1:] {
		x[i] = t.read(o)
		for j, part := range o.list {
			each := k.Width / gputest.Width(len(o.list))
			x[i] |= each.Zero(t.read(part)) << (j * int(each))
		}
	}
	switch {
	case dst.list != nil:
		for j, part := range dst.list {
			t.write(part, x[0]>>(j*int(k.Width)/len(dst.list)))
		}
	case in.name == "mov":
		t.write(dst, k.Zero(x[0]))
	case in.name == "selp":
		t.write(dst, x[1-x[2]&1])
	case in.name == "cvt":
		t.write(dst, convert(in, k, in.kinds[1], x[0]))
	case in.name == "setp":
		t.write(dst, gputest.Bit(k.holds(in.suffixes[0], x[0], x[1])))
	case k.family == 'f':
		t.write(dst, k.float(in, x[0], x[1], x[2]))
	default:
		t.write(dst, k.integer(in, k.extend(x[0]), x[1], x[2], x[3]))
	}
}

func convert(in *instruction, to, from kind, x uint64) uint64 {
	if from.family != 'f' {
		switch x = from.extend(x); {
		case to.family != 'f':
			return to.extend(x)
		case to.Width == 32 && from.family == 's':
			return to.Bits(float64(float32(int64(x))))
		case to.Width == 32:
			return to.Bits(float64(float32(x)))
		case from.family == 's':
			return to.Bits(float64(int64(x)))
		}
		return to.Bits(float64(x))
	}
	real := from.Float(x)
	if round := map[string]func(float64) float64{"rzi": math.Trunc, "rni": math.RoundToEven, "rmi": math.Floor, "rpi": math.Ceil}[in.suffixes[0]]; round != nil {
		real = round(real)
	}
	if to.family == 'f' {
		return to.Bits(real)
	}
	return to.Clamp(real, to.family == 's')
}

func (k kind) holds(relation string, x, y uint64) bool {
	order := cmp.Compare(k.Zero(x), k.Zero(y))
	switch k.family {
	case 's':
		order = cmp.Compare(k.Sign(x), k.Sign(y))
	case 'f':
		if order = cmp.Compare(k.Float(x), k.Float(y)); math.IsNaN(k.Float(x)) || math.IsNaN(k.Float(y)) {
			return relation == "nan" || len(relation) == 3 && relation[2] == 'u'
		}
	}
	return strings.Contains([...]string{"lt le ne nu", "eq le ge nu", "gt ge ne nu"}[order+1], relation[:2])
}

func (k kind) float(in *instruction, a, b, c uint64) uint64 {
	x, y, sign := k.Float(a), k.Float(b), uint64(1)<<(k.Width-1)
	switch in.name {
	case "neg":
		return a ^ sign
	case "abs":
		return a &^ sign
	case "copysign":
		return a&sign | b&^sign
	case "add":
		return k.Bits(x + y)
	case "sub":
		return k.Bits(x - y)
	case "mul":
		return k.Bits(x * y)
	case "div":
		return k.Bits(x / y)
	case "rcp":
		return k.Bits(1 / x)
	case "sqrt":
		return k.Bits(math.Sqrt(x))
	case "fma":
		return k.Bits(k.FMA(x, y, k.Float(c)))
	case "min", "max":
		if in.has("NaN") && (math.IsNaN(x) || math.IsNaN(y)) {
			return k.Bits(math.NaN())
		}
		return k.Bits(gputest.Extreme(x, y, in.name == "max"))
	}
	gputest.Fail("this instruction is not supplied")
	return 0
}

// integer takes x extended. The bits of a result above its type are left to chance.
func (k kind) integer(in *instruction, x, b, c, d uint64) uint64 {
	y, signed := k.extend(b), k.family == 's'
	switch in.name {
	case "add", "sub", "and", "or", "xor", "min", "max":
		return k.Update(in.name, signed, x, y)
	case "mul", "mad":
		if in.has("hi") {
			return k.High(x, y, signed) + c
		}
		return x*y + c
	case "neg":
		return -x
	case "abs":
		return uint64(max(int64(x), -int64(x)))
	case "not":
		return ^x
	case "div", "rem":
		quotient := x / max(y, 1)
		if signed && y != 0 {
			quotient = uint64(int64(x) / int64(y))
		}
		if in.name == "rem" {
			return x - quotient*y
		}
		return quotient
	case "shl":
		return x << uint32(b)
	case "shr":
		if signed {
			return uint64(int64(x) >> uint32(b))
		}
		return x >> uint32(b)
	case "popc":
		return uint64(bits.OnesCount64(x))
	case "clz":
		return uint64(int(k.Width) - bits.Len64(x))
	case "brev":
		return bits.Reverse64(x) >> (64 - k.Width)
	}
	return k.rearrange(in, x, y, c, d)
}

func (k kind) rearrange(in *instruction, x, y, c, d uint64) (result uint64) {
	switch both := y<<32 | x; in.name {
	case "shf":
		count := c & 31
		if in.has("clamp") {
			count = min(uint64(uint32(c)), 32)
		}
		if in.has("l") {
			count = 32 - count
		}
		return both >> count
	case "prmt":
		for i := range 4 {
			picked := byte(both >> (8 * (c >> (4 * i) & 7)))
			if c>>(4*i)&8 != 0 {
				picked = byte(int8(picked) >> 7)
			}
			result |= uint64(picked) << (8 * i)
		}
		return result
	case "bfe":
		return kind{k.family, gputest.Width(c & 255)}.extend(x >> (y & 255))
	case "bfi":
		mask := (uint64(1)<<(d&255) - 1) << (c & 255)
		return y&^mask | x<<(c&255)&mask
	}
	gputest.Fail("this instruction is not supplied")
	return 0
}
