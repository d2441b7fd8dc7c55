package foreign

import (
	"testing"
	"unsafe"
)

func TestForeign(t *testing.T) {
	var in, out [103]float32
	for i := range in {
		in[i] = float32(i - 50)
	}
	ApplyCurve(unsafe.Pointer(&out), unsafe.Pointer(&in), int64(len(in)))
	for i, x := range in {
		if out[i] != x/4+1.5+max(x, -x) {
			t.Errorf("the curve of %g is %g", x, out[i])
		}
	}
	code := [...]byte{0, 1, 2, 3, 4, 5, 9, 6, 0}
	if got := Interpret(unsafe.Pointer(&code), int32(len(code)), 1); got != -((8*3^0x55)-3)*2 {
		t.Errorf("the program gives %d", got)
	}
	var text [5]byte
	if Spell(unsafe.Pointer(&text), 0, 2, false) != 1 || Spell(unsafe.Pointer(&text), 2, 3, true) != 2 || string(text[:]) != "two.." {
		t.Errorf("the calls are miscounted, or the text is %q", text)
	}
	if !IsNegative(-3, 2) || IsNegative(-3, -2) {
		t.Error("a sign is wrong")
	}
}
