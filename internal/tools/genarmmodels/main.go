// Command genarmmodels writes the timing tables of an Arm architecture into the folder models. It needs llvm-mca.
//
//	genarmmodels TRIPLE CPU...
//
// CPU=OTHER takes the timings of another CPU, for one that llvm-mca has none of.
package main

import (
	"cmp"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/target/fixed"
	"github.com/weft/weft/internal/tools/mca"
)

type anonymous struct{}

func (anonymous) AppendRef(out []byte, _ mach.Ref) []byte { return append(out, 'f') }

func main() {
	for _, cpu := range os.Args[2:] {
		cpu, other, _ := strings.Cut(cpu, "=")
		if err := generate(os.Args[1], cpu, cmp.Or(other, cpu)); err != nil {
			log.Fatalf("%s: %v", cpu, err)
		}
	}
}

func generate(triple, cpu, timed string) error {
	targets, err := target.Choice{Triple: triple, CPU: cpu}.Resolve("")
	if err != nil {
		return err
	}
	t := targets.Base.(fixed.Sampler)
	var samples []mca.Sample
	for in := range t.Samples() {
		if !t.IsTimed(in) {
			continue
		}
		samples = append(samples, mca.Sample{Family: t.Family(in), Variant: fixed.Variant(in), Text: string(t.Format(nil, in, anonymous{}))})
	}
	features := strings.Join(append([]string{"+neon"}, t.Info().Features...), ",+")
	table, err := mca.Table(samples, "-mtriple="+triple, "-mcpu="+timed, "-mattr="+features)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join("models", cpu+".txt"), []byte(table), 0o644)
}
