package foreign

import (
	"runtime"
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

//go:noinline
func third() *int32 {
	a := [4]int32{10, 20, 30, 40}
	span := struct {
		data   *int32
		length int64
	}{&a[0], 4}
	return (*int32)(SpanAt(unsafe.Pointer(&span), 2))
}

//go:noinline
func scribble() (n int32) {
	var b [64]int32
	for i := range b {
		b[i] = -1
	}
	for _, v := range b {
		n += v
	}
	return n
}

func TestAResultKeepsItsVariableAlive(t *testing.T) {
	p := third()
	scribble()
	if *p != 30 {
		t.Errorf("got %d", *p)
	}
}

// Without a point to stop at in each call, this test does not end. The calls go on until the process does.
func TestABusyCallerCanBeStopped(t *testing.T) {
	started := make(chan bool)
	go func() {
		out, in := make([]float32, 1<<20), make([]float32, 1<<20)
		for close(started); ; {
			ApplyCurve(unsafe.Pointer(&out[0]), unsafe.Pointer(&in[0]), int64(len(in)))
		}
	}()
	<-started
	for i := 0; i < 5; i++ {
		runtime.GC()
	}
}
