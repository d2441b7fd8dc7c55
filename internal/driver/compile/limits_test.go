package compile_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
)

// chain returns a function that applies an instruction to a value of type t some times over.
// In the instruction, T stands for the type and X for the value.
func chain(name, t, instruction string, times int) string {
	text := fmt.Sprintf("define void @%s(ptr %%p, i1 %%c) {\n%%v0 = load T, ptr %%p\n", name)
	for i := range times {
		text += fmt.Sprintf("%%v%d = %s\n", i+1, strings.ReplaceAll(instruction, "X", fmt.Sprintf("%%v%d", i)))
	}
	return strings.ReplaceAll(text+fmt.Sprintf("store T %%v%d, ptr %%p\nret void\n}\n", times), "T", t)
}

func TestWorkIsBounded(t *testing.T) {
	var manyFunctions strings.Builder
	for i := range 1000 {
		manyFunctions.WriteString(chain(fmt.Sprint("f", i), "i4096", "mul T X, X", 1))
	}
	const tooLarge, tooMuch = "large values of this file", "need too much code"
	for name, c := range map[string]struct{ source, refusal string }{
		"one wide product":   {chain("f", "i4096", "mul T X, X", 1), ""},
		"one long vector":    {chain("f", "<2048 x i64>", "sdiv T X, X", 1), ""},
		"array of vectors":   {chain("f", "[4096 x <2048 x i64>]", "freeze T X", 1), tooLarge},
		"many long vectors":  {chain("f", "<2048 x i4096>", "freeze T X", 100), tooLarge},
		"vector of products": {chain("f", "<200 x i4096>", "mul T X, X", 1), tooMuch},
		"many functions":     {manyFunctions.String(), tooMuch},
		"unused parameter":   {"define void @f([4096 x <2048 x i64>] %x) { ret void }", tooMuch},
		"packed lanes":       {chain("f", "<200 x i4095>", "add T X, X", 1), "repacking the bits"},
	} {
		opts := compile.Optimized()
		opts.Target.Triple, opts.Jobs = "x86_64-linux-gnu", 1
		m, err := compile.Parse("wide.ll", c.source, opts)
		if err == nil {
			err = compile.Write(io.Discard, m, compile.Object, opts)
		}
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got the error %v, want %q", name, err, c.refusal)
		}
	}
}
