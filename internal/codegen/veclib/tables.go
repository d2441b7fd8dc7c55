package veclib

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

const (
	// glibc has them all since 2.35 on x86-64, and since 2.40 on AArch64.
	libmvecFunctions = "sin cos exp log pow tan asin acos atan atan2 sinh cosh tanh exp2 exp10 log2 log10"
	sleefFunctions   = libmvecFunctions + " sincos sincospi modf fmod"
	armPLFunctions   = sleefFunctions + " sinpi cospi"
)

var libraries = []*Library{
	{"LIBMVEC", []variant{
		{isa: 'b', bits: 128, functions: libmvecFunctions + " sincos", pointers: PerLane, spell: vectorABIName},
		{isa: 'd', bits: 256, functions: libmvecFunctions + " sincos", pointers: PerLane, spell: vectorABIName},
		{isa: 'c', bits: 256, functions: libmvecFunctions, spell: vectorABIName},
		{isa: 'e', bits: 512, functions: libmvecFunctions + " sincos", pointers: PerLane, spell: vectorABIName},
		{isa: 'n', bits: 128, conv: ir.ConvVector, functions: libmvecFunctions, spell: vectorABIName},
		{isa: 's', bits: 128, scalable: true, functions: libmvecFunctions, spell: vectorABIName},
	}},
	// Debian's build for NEON does not keep the registers that the vector convention says it should.
	{"sleefgnuabi", []variant{
		{isa: 'b', bits: 128, functions: sleefFunctions, spell: vectorABIName},
		{isa: 'd', bits: 256, functions: sleefFunctions, spell: vectorABIName},
		{isa: 'c', bits: 256, functions: sleefFunctions, spell: vectorABIName},
		{isa: 'e', bits: 512, functions: sleefFunctions, spell: vectorABIName},
		{isa: 'n', bits: 128, functions: sleefFunctions, spell: vectorABIName},
		{isa: 's', bits: 128, scalable: true, functions: sleefFunctions, spell: vectorABIName},
	}},
	{"ArmPL", []variant{
		{isa: 'n', bits: 128, conv: ir.ConvVector, functions: armPLFunctions, spell: armPLName},
		{isa: 's', bits: 128, scalable: true, functions: armPLFunctions, spell: armPLName},
	}},
}

// vectorABIName mangles as the vector function ABI does: _ZGVnN2vl8l8_sincos.
func vectorABIName(v *variant, c call) string {
	shape := "N" + strconv.Itoa(c.t.Lanes())
	if v.scalable {
		shape = "Mx"
	}
	pointer := "v"
	if v.pointers == Linear {
		pointer = "l" + strconv.Itoa(c.t.Elem().Bytes())
	}
	name := c.name
	if c.t.Elem() == ir.Float {
		name += "f"
	}
	return fmt.Sprintf("_ZGV%c%s%s%s_%s", v.isa, shape, strings.Repeat("v", c.operands), strings.Repeat(pointer, c.pointers), name)
}

func armPLName(v *variant, c call) string {
	if v.scalable {
		return fmt.Sprintf("armpl_sv%s_f%d_x", c.name, c.t.ElemBits())
	}
	return fmt.Sprintf("armpl_v%sq_f%d", c.name, c.t.ElemBits())
}
