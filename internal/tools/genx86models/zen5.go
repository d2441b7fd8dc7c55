package main

import (
	_ "embed"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/mach/cpumodel"
	"github.com/weft/weft/internal/target/x86"
	"github.com/weft/weft/internal/tools/mca"
	"github.com/weft/weft/internal/tools/measured"
)

// llvm-mca gives Zen 4's figures for Zen 5. So its table is made of what timex86 measured, and takes from Zen 4's only
// the rest: the latency of loads, and the instructions that were not timed.

//go:embed znver5.txt
var zen5Measurements string

// zen5Issue is the 6.67 that a long run of no-ops sustains, rounded. Only a loop of a dozen instructions or fewer
// reaches the 8 that the core can dispatch.
const zen5Issue = 7

var zen5Ports = strings.Fields("ALU0 ALU1 ALU2 ALU3 ALU4 ALU5 AGU AGU AGU AGU Load Load Load Load Store Store " +
	"FP0 FP1 FP2 FP3 FP45 FP45 FPLoad FPLoad FPIn FPThird FPThird Mask Mask Divider FPDivider Microcode")

func zen5(names string) mach.PortSet { return cpumodel.PortsNamed(zen5Ports, names) }

var (
	integerUnits    = zen5("ALU0 ALU1 ALU2 ALU3 ALU4 ALU5")
	multiplyUnits   = zen5("ALU0 ALU1 ALU2")
	shiftUnits      = zen5("ALU3 ALU4 ALU5")
	conditionUnits  = zen5("ALU0 ALU3")
	vectorUnits     = zen5("FP0 FP1 FP2 FP3")
	unitsOfTheRival = map[measured.Rival]mach.PortSet{
		measured.Multiply: zen5("FP0 FP1"), measured.Add: zen5("FP2 FP3"),
		measured.Shuffle:         zen5("FP1 FP2"),
		measured.IntegerMultiply: zen5("FP0 FP1"), // each kind of multiplication slows the other as it does itself
	}
)

// fitter finds timings that give the measured figures.
type fitter struct {
	zen4      *cpumodel.Table
	figures   map[measured.Key]measured.Figures
	target    mach.Target
	registers []string // their names
}

func generateZen5() error {
	text, err := os.ReadFile(pathOf("znver4"))
	if err != nil {
		return err
	}
	var f fitter
	if f.zen4, err = cpumodel.Parse(string(text)); err != nil {
		return err
	}
	if f.figures, err = measured.Parse(zen5Measurements); err != nil {
		return err
	}
	f.figures = steadied(f.figures)
	target, err := x86.Arch{}.Target(mach.Spec{CPU: "znver4"})
	if err != nil {
		return err
	}
	f.target, f.registers = target, target.Info().Registers.Names
	insts, samples, err := samplesOf(sampled["znver4"])
	if err != nil {
		return err
	}
	timings := make([]mach.Timing, len(insts))
	for i, in := range insts {
		timings[i] = f.fit(in)
	}
	const header = "# Generated from measurements and from Zen 4's table by go generate. DO NOT EDIT.\n"
	return os.WriteFile(pathOf("znver5"), []byte(header+mca.Format(zen5Issue, zen5Ports, samples, timings)), 0o644)
}

// steadied takes the noise out of what was timed beside other instructions. The variants of a family that have one
// throughput get the rival that most of them showed, and the fewest operations that any did.
func steadied(figures map[measured.Key]measured.Figures) map[measured.Key]measured.Figures {
	steady := map[measured.Key]measured.Figures{}
	for key, own := range figures {
		votes := map[measured.Rival]int{}
		for variant := key.Variant % sizeVariant; variant < cpumodel.MaxVariants; variant += sizeVariant {
			other, ok := figures[measured.Key{Family: key.Family, Variant: variant}]
			if !ok || other.Throughput != own.Throughput {
				continue
			}
			votes[other.Rival]++
			if other.Ops != measured.Unknown && (own.Ops == measured.Unknown || other.Ops < own.Ops) {
				own.Ops = other.Ops
			}
		}
		for _, rival := range slices.Sorted(maps.Keys(unitsOfTheRival)) {
			if votes[rival] > votes[own.Rival] {
				own.Rival = rival
			}
		}
		steady[key] = own
	}
	return steady
}

// The bits of a variant.
const (
	memoryVariant = 1
	sizeVariant   = 4
	widestVariant = 6 * sizeVariant
)

// inherited returns Zen 4's timing on Zen 5's units, where 512 bits take no longer than 256.
func (f *fitter) inherited(key measured.Key) mach.Timing {
	family := f.zen4.Families[key.Family]
	timing := *family[key.Variant]
	uses := timing.Uses
	if half := key.Variant - sizeVariant; key.Variant >= widestVariant && family[half] != nil {
		uses = family[half].Uses
	}
	timing.Uses = nil
	old := mach.Model{Ports: f.zen4.Ports}
	for _, use := range uses {
		switch names := strings.ReplaceAll(old.PortNames(use.Ports), "+", " "); names {
		case "LSU", "FPSt":
			continue
		case "AGU0 AGU1 AGU2":
			use.Ports = zen5("AGU")
		case "ALU0 ALU1 ALU2 ALU3":
			use.Ports = integerUnits
		case "ALU1":
			use.Ports = multiplyUnits
		case "ALU0 BRU1", "ALU1 ALU2":
			use.Ports = shiftUnits
		default:
			use.Ports = zen5(names)
		}
		timing.Uses = append(timing.Uses, use)
	}
	return timing
}
