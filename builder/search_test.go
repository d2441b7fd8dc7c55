package builder_test

import (
	"strings"
	"testing"

	"github.com/weft/weft"
	b "github.com/weft/weft/builder"
)

// All of a slice is readable, so even printed IR may load ahead of a search's exit. A bare pointer promises nothing.
func TestSearchReadsAheadOnlyInASlice(t *testing.T) {
	for _, checked := range []bool{true, false} {
		var m b.Module
		m.Func("f", func(f *b.Func) {
			s, key := b.SliceParam[uint8](f), b.Param[uint8](f)
			f.For(b.Const(f, 0), s.Len(), func(i b.Value[int]) {
				var x b.Value[uint8]
				if checked {
					x = s.At(i)
				} else {
					x = s.Data().Add(i).Load()
				}
				f.If(x.Eq(key), func() { f.Return(i) })
			})
			f.Return(b.Const(f, -1))
		})
		module, err := m.Finish(weft.Target{Triple: "aarch64-linux-gnu"})
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		err = module.WriteIR(&text, weft.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if inVectors := strings.Contains(text.String(), " x i8>, ptr"); inVectors != checked {
			t.Errorf("with bounds checks %t, loads are vectors is %t:\n%s", checked, inVectors, &text)
		}
	}
}
