package gcn

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/weft/weft/internal/testing/gputest"
)

type operation func(x, y, z uint64) uint64

var integerOperations = map[string]operation{
	"v_mov_b64":        func(x, _, _ uint64) uint64 { return x },
	"v_mul_hi_i32":     func(x, y, _ uint64) uint64 { return w32.High(x, y, true) },
	"v_mul_u32_u24":    func(x, y, _ uint64) uint64 { return w24.Zero(x) * w24.Zero(y) },
	"v_mul_i32_i24":    func(x, y, _ uint64) uint64 { return uint64(w24.Sign(x) * w24.Sign(y)) },
	"v_mul_hi_u32_u24": func(x, y, _ uint64) uint64 { return w24.Zero(x) * w24.Zero(y) >> 32 },
	"v_mul_hi_i32_i24": func(x, y, _ uint64) uint64 { return uint64(w24.Sign(x) * w24.Sign(y) >> 32) },
	"v_mad_u32_u24":    func(x, y, z uint64) uint64 { return w24.Zero(x)*w24.Zero(y) + z },
	"v_lshlrev_b64":    func(n, x, _ uint64) uint64 { return x << (n & 63) },
	"v_ashrrev_i64":    func(n, x, _ uint64) uint64 { return uint64(int64(x) >> (n & 63)) },
	"v_lshrrev_b64":    func(n, x, _ uint64) uint64 { return x >> (n & 63) },
	"v_bfe_i32":        func(x, offset, width uint64) uint64 { return field(x, offset, width&31, true) },
	"v_bfi_b32":        func(mask, x, y uint64) uint64 { return mask&x | ^mask&y },
	"v_or3_b32":        func(x, y, z uint64) uint64 { return x | y | z },
	"v_and_or_b32":     func(x, y, z uint64) uint64 { return x&y | z },
	"v_xad_u32":        func(x, y, z uint64) uint64 { return x ^ y + z },
	"v_bcnt_u32_b32":   func(x, y, _ uint64) uint64 { return uint64(bits.OnesCount32(uint32(x))) + y },
	"v_ffbl_b32":       func(x, _, _ uint64) uint64 { return trailingZeros(x) },
	"v_alignbit_b32":   func(high, low, n uint64) uint64 { return (high<<32 | w32.Zero(low)) >> (n & 31) },
	"v_perm_b32": func(high, low, picks uint64) (x uint64) {
		for i := 0; i < 32; i += 8 {
			x |= (high<<32 | w32.Zero(low)) >> (8 * (picks >> i & 255)) & 255 << i
		}
		return x
	},
}

// simpleOperation returns one that the emulator has only for words, and only in the short encoding.
func simpleOperation(name string, w gputest.Width, signed bool) operation {
	op := map[string]operation{
		"subrev":     func(x, y, _ uint64) uint64 { return y - x },
		"mul_lo":     func(x, y, _ uint64) uint64 { return x * y },
		"mad_legacy": func(x, y, z uint64) uint64 { return x*y + z },
		"lshlrev":    func(n, x, _ uint64) uint64 { return x << (n % uint64(w)) },
		"lshrrev":    func(n, x, _ uint64) uint64 { return w.Zero(x) >> (n % uint64(w)) },
		"ashrrev":    func(n, x, _ uint64) uint64 { return uint64(w.Sign(x) >> (n % uint64(w))) },
	}[name]
	if slices.Contains([]string{"add", "sub", "and", "or", "xor", "min", "max"}, name) {
		op = func(x, y, _ uint64) uint64 { return w.Update(name, signed, x, y) }
	} else if op == nil {
		return nil
	}
	return func(x, y, z uint64) uint64 { return w.Zero(op(x, y, z)) }
}

// carrying has the operations that also write a bit of a mask. The last operand of some is such a bit.
var carrying = map[string]func(x, y, z uint64) (result, carry uint64){
	"v_add_co_u32":     addWords,
	"v_addc_co_u32":    addWords,
	"v_sub_co_u32":     subtractWords,
	"v_subb_co_u32":    subtractWords,
	"v_subrev_co_u32":  func(x, y, z uint64) (uint64, uint64) { return subtractWords(y, x, z) },
	"v_subbrev_co_u32": func(x, y, z uint64) (uint64, uint64) { return subtractWords(y, x, z) },
	"v_mad_u64_u32":    func(x, y, z uint64) (uint64, uint64) { return bits.Add64(w32.Zero(x)*w32.Zero(y), z, 0) },
	"v_mad_i64_i32":    func(x, y, z uint64) (uint64, uint64) { return uint64(w32.Sign(x)*w32.Sign(y)) + z, 0 },
	"v_div_scale_f32":  func(x, y, z uint64) (uint64, uint64) { return scaleForDivision(w32, x, y, z) },
	"v_div_scale_f64":  func(x, y, z uint64) (uint64, uint64) { return scaleForDivision(w64, x, y, z) },
}

func addWords(x, y, carry uint64) (uint64, uint64) {
	sum := w32.Zero(x) + w32.Zero(y) + carry
	return sum, sum >> 32
}

func subtractWords(x, y, borrow uint64) (uint64, uint64) {
	difference := w32.Zero(x) - w32.Zero(y) - borrow
	return difference, difference >> 63
}

func supplyVector(in *instruction) func(*wave, *instruction) {
	switch name := in.name; {
	case carrying[name] != nil:
		takesCarry := strings.HasPrefix(name, "v_addc") || strings.HasPrefix(name, "v_subb")
		return masking(in.operands[1], func(w *wave, lane int, x, y, z uint64) uint64 {
			if takesCarry {
				z = z >> lane & 1
			}
			result, carry := carrying[name](x, y, z)
			w.write(in.operands[0], lane, result)
			return carry
		})
	case strings.HasPrefix(name, "v_cmp_"):
		return masking(in.operands[0], func(_ *wave, _ int, x, y, _ uint64) uint64 { return gputest.Bit(in.holds(x, y)) })
	case name == "v_cndmask_b32":
		return lanewise(func(_ *wave, lane int, x, y, mask uint64) uint64 { return [...]uint64{x, y}[mask>>lane&1] })
	case strings.HasPrefix(name, "v_mbcnt"):
		return lanewise(func(_ *wave, lane int, mask, x, _ uint64) uint64 {
			return x + uint64(bits.OnesCount64(w32.Zero(mask)<<(32*gputest.Bit(strings.Contains(name, "hi")))&(1<<lane-1)))
		})
	case strings.HasPrefix(name, "v_div_fmas"):
		return lanewise(func(w *wave, lane int, x, y, z uint64) uint64 {
			return rescaleQuotient(in.source, x, y, z, w.VCC()>>lane&1 != 0)
		})
	case strings.HasPrefix(name, "v_fmac"):
		return lanewise(func(w *wave, lane int, x, y, _ uint64) uint64 {
			return floatOperation("fma", in.source)(x, y, w.read(in.operands[0], lane))
		})
	case strings.HasPrefix(name, "v_pk_") && in.source == w32:
		return lanewise(packed(in, floatOperation(strings.Split(name, "_")[2], w32)))
	case strings.HasSuffix(name, "lane_b32") || name == "v_swap_b32":
		return moveAcross
	}
	op := integerOperations[in.name]
	switch parts := strings.Split(in.name, "_"); {
	case op != nil || parts[0] != "v":
	case parts[1] == "cvt":
		op = conversion(parts[2], parts[3], in.source)
	case parts[len(parts)-1][0] == 'f':
		op = floatOperation(strings.Join(parts[1:len(parts)-1], "_"), in.source)
	case in.source == w16 || strings.Contains(in.text, "_e64"):
		op = simpleOperation(strings.Join(parts[1:len(parts)-1], "_"), in.source, parts[len(parts)-1][0] == 'i')
	}
	if op == nil {
		return nil
	}
	return lanewise(func(_ *wave, _ int, x, y, z uint64) uint64 { return op(x, y, z) })
}

// packed does an operation on two floats, for which options pick and negate a word of each source.
func packed(in *instruction, op operation) laneOperation {
	high, stated := in.options["op_sel_hi"]
	if !stated {
		high = 7
	}
	return func(_ *wave, _ int, x, y, z uint64) uint64 {
		half := func(picks, negates int64) uint64 {
			take := func(i int, source uint64) uint64 { return source>>(32*(picks>>i&1)) ^ uint64(negates>>i&1)<<31 }
			return op(take(0, x), take(1, y), take(2, z))
		}
		return half(in.options["op_sel"], in.options["neg_lo"]) | half(high, in.options["neg_hi"])<<32
	}
}

type laneOperation func(w *wave, lane int, x, y, z uint64) uint64

func (w *wave) apply(op laneOperation, in *instruction, lane int) uint64 {
	var x [3]uint64
	for i, o := range in.operands[in.results:] {
		x[i] = w.read(o, lane)
	}
	return op(w, lane, x[0], x[1], x[2])
}

func lanewise(op laneOperation) func(*wave, *instruction) {
	return func(w *wave, in *instruction) {
		for lane := range w.lanes() {
			w.write(in.operands[0], lane, w.apply(op, in, lane))
		}
	}
}

// masking collects a bit from each lane that runs. Those of the others are 0.
func masking(dst operand, op laneOperation) func(*wave, *instruction) {
	return func(w *wave, in *instruction) {
		mask := uint64(0)
		for lane := range w.lanes() {
			mask |= w.apply(op, in, lane) << lane
		}
		w.write(dst, 0, mask)
	}
}

func moveAcross(w *wave, in *instruction) {
	switch dst, src := in.operands[0], in.operands[1]; in.name {
	case "v_readfirstlane_b32":
		w.write(dst, 0, w.read(src, bits.TrailingZeros64(w.EXEC())%waveSize))
	case "v_readlane_b32":
		w.write(dst, 0, w.read(src, int(w.read(in.operands[2], 0)%waveSize)))
	case "v_writelane_b32":
		w.write(dst, int(w.read(in.operands[2], 0)%waveSize), w.read(src, 0))
	default:
		for lane := range w.lanes() {
			x, y := w.read(dst, lane), w.read(src, lane)
			w.write(dst, lane, y)
			w.write(src, lane, x)
		}
	}
}

func (in *instruction) holds(x, y uint64) bool {
	parts, w := strings.Split(in.name, "_"), in.source
	relation, order := parts[2], cmp.Compare(w.Zero(x), w.Zero(y))
	switch {
	case relation == "class":
		return y>>classOf(w, x)&1 != 0
	case parts[3][0] == 'i':
		order = cmp.Compare(w.Sign(x), w.Sign(y))
	case parts[3][0] == 'f' && (math.IsNaN(w.Float(x)) || math.IsNaN(w.Float(y))):
		order = 2
	case parts[3][0] == 'f':
		order = cmp.Compare(w.Float(x), w.Float(y))
	}
	return strings.Contains([...]string{
		" lt le ne lg o nge ngt neq tru ", " eq le ge o nlg ngt nlt tru ", " gt ge ne lg o nle nlt neq tru ", " u nge nlg ngt nle neq nlt tru ",
	}[order+1], " "+relation+" ")
}
