//go:build linux && amd64

package jit_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/jit"
)

func TestInlineAssemblyRuns(t *testing.T) {
	code := compileText(t, `
module asm ".section .rodata; seven: .byte 7"
define void @mark(ptr %p, i64 %n) {
  call void asm "movb seven(%rip), %al; movb %al, $0", "=*m,~{ax}"(ptr elementtype(i8) %p)
  ret void
}`, jit.Options{})
	data := []byte{0}
	must(jit.Func[func([]byte)](code, "mark"))(data)
	if data[0] != 7 {
		t.Errorf("it stored %d", data[0])
	}
	if err := failure[func(string)](code, "mark"); err == nil || !strings.Contains(err.Error(), "is a string") {
		t.Errorf("a string is not kept from it: %v", err)
	}
}
