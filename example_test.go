package weft_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/weft/weft"
)

const scale = `
define void @scale(ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %at = getelementptr float, ptr %x, i64 %i
  %old = load float, ptr %at
  %new = fmul float %old, 3.0
  store float %new, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}`

func ExampleModule_Explain() {
	m, err := weft.Parse("scale.ll", scale, weft.Target{Triple: "x86_64-linux-gnu", CPU: "haswell"})
	if err != nil {
		log.Fatal(err)
	}
	loops, err := m.Explain(weft.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loops[0].Header, "has", loops[0].Width, "lanes")
	// Output: loop has 8 lanes
}

func ExampleError() {
	_, err := weft.Parse("bad.ll", "define i32 @f() {\n  ret i32 %missing\n}", weft.Target{})
	if fault, ok := errors.AsType[*weft.Error](err); ok {
		fmt.Println(fault.File, fault.Line, fault.Column)
	}
	// Output: bad.ll 2 11
}
