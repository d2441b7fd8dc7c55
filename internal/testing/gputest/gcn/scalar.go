package gcn

import (
	"math/bits"
	"strings"

	"github.com/weft/weft/internal/testing/gputest"
)

const (
	w16 gputest.Width = 16
	w24 gputest.Width = 24
	w32 gputest.Width = 32
	w64 gputest.Width = 64
)

func leadingZeros(x uint64) uint64 {
	if uint32(x) == 0 {
		return 0xFFFFFFFF
	}
	return uint64(bits.LeadingZeros32(uint32(x)))
}

func trailingZeros(x uint64) uint64 {
	if uint32(x) == 0 {
		return 0xFFFFFFFF
	}
	return uint64(bits.TrailingZeros32(uint32(x)))
}

func field(x, offset, width uint64, signed bool) uint64 {
	switch {
	case width == 0:
		return 0
	case signed:
		return uint64(gputest.Width(min(width, 32)).Sign(uint64(w32.Sign(x) >> (offset & 31))))
	}
	return gputest.Width(min(width, 32)).Zero(w32.Zero(x) >> (offset & 31))
}

// scalarResults has the operations that leave the condition code alone, and scalarTests those that set it if
// their result is not zero.
var (
	scalarResults = map[string]func(x, y uint64) uint64{
		"s_mov_b32":       func(x, _ uint64) uint64 { return x },
		"s_mov_b64":       func(x, _ uint64) uint64 { return x },
		"s_movk_i32":      func(x, _ uint64) uint64 { return uint64(w16.Sign(x)) },
		"s_sext_i32_i16":  func(x, _ uint64) uint64 { return uint64(w16.Sign(x)) },
		"s_sext_i32_i8":   func(x, _ uint64) uint64 { return uint64(int8(x)) },
		"s_mul_hi_i32":    func(x, y uint64) uint64 { return w32.High(x, y, true) },
		"s_flbit_i32_b32": func(x, _ uint64) uint64 { return leadingZeros(x) },
		"s_ff1_i32_b32":   func(x, _ uint64) uint64 { return trailingZeros(x) },
		"s_ff1_i32_b64":   func(x, _ uint64) uint64 { return uint64(bits.TrailingZeros64(x)) | -gputest.Bit(x == 0) },
	}
	scalarTests = map[string]func(x, y uint64) uint64{
		"s_not_b32":       func(x, _ uint64) uint64 { return ^x },
		"s_xnor_b64":      func(x, y uint64) uint64 { return ^(x ^ y) },
		"s_bcnt1_i32_b32": func(x, _ uint64) uint64 { return uint64(bits.OnesCount32(uint32(x))) },
		"s_bcnt1_i32_b64": func(x, _ uint64) uint64 { return uint64(bits.OnesCount64(x)) },
		"s_bfe_i32":       func(x, y uint64) uint64 { return field(x, y, y>>16&127, true) },
	}
)

func supplyScalar(in *instruction) func(*wave, *instruction) {
	sources := func(w *wave) (x, y uint64) {
		return w.read(in.operands[in.results], 0), w.read(in.operands[len(in.operands)-1], 0)
	}
	switch name := in.name; {
	case scalarResults[name] != nil:
		return func(w *wave, _ *instruction) { w.write(in.operands[0], 0, scalarResults[name](sources(w))) }
	case scalarTests[name] != nil:
		return func(w *wave, _ *instruction) {
			w.write(in.operands[0], 0, scalarTests[name](sources(w)))
			w.SetSCC(byte(gputest.Bit(w.read(in.operands[0], 0) != 0)))
		}
	case name == "s_add_u32" || name == "s_addc_u32": // which may write the base of scratch memory
		return func(w *wave, _ *instruction) {
			x, y := sources(w)
			sum := w32.Zero(x) + w32.Zero(y) + uint64(w.SCC())*gputest.Bit(name == "s_addc_u32")
			w.write(in.operands[0], 0, sum)
			w.SetSCC(byte(sum >> 32))
		}
	case name == "s_cmp_eq_u64" || name == "s_cmp_lg_u64" || name == "s_bitcmp1_b32" || name == "s_bitcmp0_b32":
		return func(w *wave, _ *instruction) {
			x, y := sources(w)
			outcomes := map[string]bool{"s_cmp_eq_u64": x == y, "s_cmp_lg_u64": x != y, "s_bitcmp1_b32": x>>(y&31)&1 != 0, "s_bitcmp0_b32": x>>(y&31)&1 == 0}
			w.SetSCC(byte(gputest.Bit(outcomes[name])))
		}
	case name == "s_getpc_b64":
		return func(w *wave, _ *instruction) { w.write(in.operands[0], 0, w.PC()) }
	case name == "s_setpc_b64" || name == "s_swappc_b64":
		return func(w *wave, _ *instruction) {
			back := w.PC()
			if w.SetPC(w.read(in.operands[in.results], 0)); in.results == 1 {
				w.write(in.operands[0], 0, back)
			}
		}
	case name == "s_trap":
		return func(*wave, *instruction) { gputest.Fail("the kernel traps") }
	case name == "s_endpgm" || name == "s_barrier" || name == "s_waitcnt" || name == "s_nop" || name == "s_sleep" || strings.HasPrefix(name, "buffer_") && in.operands == nil:
		return func(w *wave, _ *instruction) { w.ended, w.waits = name == "s_endpgm", name == "s_barrier" }
	}
	return nil
}
