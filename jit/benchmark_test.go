//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package jit_test

import (
	"context"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/builder"
	"github.com/weft/weft/jit"
)

func BenchmarkLeafCall(b *testing.B) {
	code, x := must(jit.Compile(polynomial(), jit.Options{})), make([]float32, 1)
	f := must(jit.Func[func(out, in []float32) error](code, "polynomial"))
	b.ReportAllocs()
	for b.Loop() {
		_ = f(x, x[:0])
	}
}

func BenchmarkBoundCall(b *testing.B) {
	type params struct{ out, in []float32 }
	code, x := must(jit.Compile(polynomial(), jit.Options{})), make([]float32, 1)
	f := must(jit.Bind[params, struct{}](code, "polynomial"))
	b.ReportAllocs()
	for b.Loop() {
		_, _ = f(params{x, x[:0]})
	}
}

func BenchmarkCallWithContext(b *testing.B) {
	code, x, ctx := must(jit.Compile(polynomial(), jit.Options{})), make([]float32, 1), b.Context()
	f := must(jit.Func[func(ctx context.Context, out, in []float32) error](code, "polynomial"))
	b.ReportAllocs()
	for b.Loop() {
		_ = f(ctx, x, x[:0])
	}
}

func BenchmarkLibraryCall(b *testing.B) {
	f := must(jit.Func[func(string) int](compileText(b, callsLibrary, jit.Options{}), "length"))
	b.ReportAllocs()
	for b.Loop() {
		f("\x00")
	}
}

func BenchmarkCallback(b *testing.B) {
	for _, stack := range stacks {
		b.Run(stack.name, func(b *testing.B) {
			code := build(b, func(m *builder.Module) {
				double := m.Callback("double", func(x int) int { return 2 * x })
				m.Func("repeat", func(f *builder.Func) {
					stack.choose(m, f)
					f.For(builder.Const(f, 0), builder.Param[int](f), func(i builder.Value[int]) {
						builder.Call[int](f, double, i)
					})
				})
			})
			repeat := must(jit.Func[func(int)](code, "repeat"))
			b.ReportAllocs()
			b.ResetTimer()
			repeat(b.N)
		})
	}
}

func BenchmarkBuildAndCompile(b *testing.B) {
	for name, o := range map[string]weft.Options{
		"vectorized": {}, "scalar": {VectorWidth: 1}, "unoptimized": {Unoptimized: true},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				code := must(jit.Compile(polynomial(), jit.Options{Options: o}))
				must(jit.Func[func(out, in []float32) error](code, "polynomial"))
				_ = code.Close()
			}
		})
	}
}
