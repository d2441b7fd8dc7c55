// Command genmodels writes the timing tables of an Arm architecture into the folder models. It needs llvm-mca.
//
//	genmodels TRIPLE CPU...
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/weft/weft/internal/cpumodel/mca"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/target/fixed"
)

type anonymous struct{}

func (anonymous) AppendRef(out []byte, _ mach.Ref) []byte { return append(out, 'f') }

func main() {
	for _, cpu := range os.Args[2:] {
		if err := generate(os.Args[1], cpu); err != nil {
			log.Fatalf("%s: %v", cpu, err)
		}
	}
}

func generate(triple, cpu string) error {
	targets, err := target.Choice{Triple: triple, CPU: cpu}.Resolve("")
	if err != nil {
		return err
	}
	t := targets.Base.(fixed.Sampler)
	var samples []mca.Sample
	for in := range t.Samples() {
		if in.Traits == mach.Loads|mach.Stores {
			continue // llvm-mca has no figures for atomic updates
		}
		samples = append(samples, mca.Sample{Family: t.Family(in), Variant: fixed.Variant(in), Text: string(t.Format(nil, in, anonymous{}))})
	}
	table, err := mca.Table(samples, "-mtriple="+triple, "-mcpu="+cpu)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join("models", cpu+".txt"), []byte(table), 0o644)
}
