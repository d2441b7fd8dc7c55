//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package jit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/builder"
	"github.com/weft/weft/jit"
)

func convertsAsGo[To builder.Integer, From builder.Float](t *testing.T) {
	var m builder.Module
	m.Func("convert", func(f *builder.Func) {
		out, in := builder.SliceParam[To](f), builder.SliceParam[From](f)
		f.For(builder.Const(f, 0), in.Len(), func(i builder.Value[int]) { out.Set(i, builder.Convert[To](in.At(i))) })
	})
	code := must(jit.Compile(must(m.Finish(weft.Target{})), jit.Options{}))
	defer func() { _ = code.Close() }()
	in := []From{From(math.NaN()), From(math.Inf(1)), From(math.Inf(-1))}
	for _, bits := range []int{0, 7, 8, 15, 16, 31, 32, 33, 63, 64, 65} {
		x := From(math.Ldexp(1, bits))
		in = append(in, x, -x, x-0.5, -x-0.5, x*1.5, -x*1.5)
	}
	var want []To
	for _, x := range in {
		want = append(want, To(x))
	}
	got := make([]To, len(in))
	convert := must(jit.Func[func([]To, []From) error](code, "convert"))
	if err := convert(got, in); err != nil || !slices.Equal(got, want) {
		t.Errorf("%T to %T: %v\n got %v\nwant %v", in[0], got[0], err, got, want)
	}
}

func convertsAllAsGo[From builder.Float](t *testing.T) {
	convertsAsGo[int8, From](t)
	convertsAsGo[uint16, From](t)
	convertsAsGo[int32, From](t)
	convertsAsGo[uint32, From](t)
	convertsAsGo[int64, From](t)
	convertsAsGo[uint64, From](t)
}

func TestFloatsOutOfRangeConvertAsInGo(t *testing.T) {
	convertsAllAsGo[float32](t)
	convertsAllAsGo[float64](t)
}
