package jit

import (
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/weft/weft"
)

// trial has more integers and floats than Go has registers for, of several sizes, so that some lie on the stack.
type trial = func(a, b, c, d, e, f, g, h, i pair, x, y int8, z string) (
	_ string, _, _ int8, _, _, _, _, _, _, _, _, _ pair,
)

type pair struct {
	count        int
	small        int16
	single, more float32
}

// trialSource returns the IR of a trial that returns its arguments in the opposite order.
func trialSource() string {
	groups := strings.Split(strings.Repeat("i64 i16 float float,", 9)+"i8,i8,ptr i64", ",")
	var params, types, members []string
	for _, group := range groups {
		var groupTypes, groupMembers []string
		for t := range strings.FieldsSeq(group) {
			param := fmt.Sprintf("%s %%p%d", t, len(params))
			params, groupTypes, groupMembers = append(params, param), append(groupTypes, t), append(groupMembers, param)
		}
		types, members = append(groupTypes, types...), append(groupMembers, members...)
	}
	var source strings.Builder
	fmt.Fprintf(&source, "%%all = type {%s}\n", strings.Join(types, ", "))
	fmt.Fprintf(&source, "define %%all @trial(%s) {\n", strings.Join(params, ", "))
	result := "poison"
	for i, member := range members {
		fmt.Fprintf(&source, "%%r%d = insertvalue %%all %s, %s, %[1]d\n", i, result, member)
		result = fmt.Sprint("%r", i)
	}
	fmt.Fprintf(&source, "ret %%all %s\n}", result)
	return source.String()
}

// checkConvention makes sure that this release of Go passes values where Func expects them.
func checkConvention() error {
	convention.once.Do(func() { convention.err = tryConvention() })
	return convention.err
}

var convention struct {
	once sync.Once
	err  error
}

func tryConvention() error {
	m, err := weft.Parse("trial.ll", trialSource(), weft.Target{})
	if err != nil {
		return err
	}
	code, err := Compile(m, Options{Options: weft.Options{Unoptimized: true}})
	if err != nil {
		return err
	}
	defer func() { _ = code.Close() }()
	reverse, err := uncheckedFunc[trial](code, "trial")
	if err != nil {
		return err
	}
	var in, out [9]pair
	for n := range in {
		in[n] = pair{1000 + n, int16(-n), float32(n) + 0.25, float32(n) + 0.5}
	}
	var x, y int8
	var z string
	z, y, x, out[8], out[7], out[6], out[5], out[4], out[3], out[2], out[1], out[0] =
		reverse(in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[7], in[8], 7, -8, "weft")
	if out != in || x != 7 || y != -8 || z != "weft" {
		return fmt.Errorf("jit: %s passes arguments in a way that Func does not know: upgrade weft, or use jit.Bind",
			runtime.Version())
	}
	return nil
}
