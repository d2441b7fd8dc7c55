package filetest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/testing/difftest"
	"github.com/weft/weft/internal/testing/irgen"
)

const defaultBufferSize = 256

// programsOf returns the optimized and the unoptimized build that a run directive asks for.
func programsOf(t *testing.T, path, source string, d *directive) []difftest.Case {
	place := fmt.Sprintf("%s:%d", path, d.line)
	opts := compile.Optimized()
	flags := flag.NewFlagSet("run", flag.ContinueOnError)
	inSize, outSize := flags.Int("in", defaultBufferSize, ""), flags.Int("out", defaultBufferSize, "")
	flags.IntVar(&opts.Width, "force-vector-width", 0, "")
	flags.IntVar(&opts.Interleave, "force-vector-interleave", 0, "")
	flags.Func("passes", "", func(names string) error { return choosePasses(&opts, names) })
	err := flags.Parse(strings.Fields(d.arguments))
	if err != nil {
		t.Fatalf("%s: %v", place, err)
	}

	m, err := text.Parse(path, source, text.Options{})
	if err != nil {
		t.Fatal(err)
	}
	entry := m.Lookup("f")
	if entry == nil || entry.Func == nil || len(entry.Sig.Params) != 2 {
		t.Fatalf("%s: run needs a function void @f(ptr %%in, ptr %%out)", place)
	}
	for _, g := range m.Globals {
		if g != entry && g.IsDefined() {
			g.Linkage = ir.Internal // since many cases are linked together
		}
	}

	p := &irgen.Program{Module: m, Func: entry.Func, In: make([]byte, *inSize), Out: make([]byte, *outSize)}
	sizes := *inSize | *outSize | irgen.Align
	p.Align = sizes & -sizes
	_, _ = rand.NewChaCha8([32]byte{}).Read(p.In)
	return []difftest.Case{{Name: place + " -O2", Program: p, Options: opts}, {Name: place + " -O0", Program: p}}
}

func choosePasses(opts *compile.Options, names string) error {
	opts.Passes = 0
	for name := range strings.SplitSeq(names, ",") {
		pass, known := compile.PassNamed(name)
		if !known {
			return fmt.Errorf("there is no pass %q", name)
		}
		opts.Then = append(opts.Then, pass)
	}
	return nil
}
