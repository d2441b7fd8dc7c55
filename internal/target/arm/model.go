package arm

import (
	"embed"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/mach/cpumodel"
	"github.com/weft/weft/internal/target/fixed"
)

//go:embed models/*.txt
var modelTables embed.FS

// The sizes of caches are those of a typical part. The bandwidths and the penalties are round figures for each core,
// not measurements.
var models = map[string]*fixed.Model{
	"cortex-a9": {LoadLatency: 3, CPU: cpumodel.CPU{
		Name: "cortex-a9", LineBytes: 32,
		Penalties: mach.Penalties{Mispredict: 11, Forward: 4, Stall: 11, Window: 24},
		Levels: []mach.Level{
			cpumodel.Cache(1, 32*cpumodel.KiB, 4, 8, 8), cpumodel.Cache(2, 1*cpumodel.MiB, 16, 2, 2),
			cpumodel.MainMemory(0.75, 0.75),
		},
		CrossingLoad: cpumodel.Work{Ports: "LS", Cycles: 1}, CrossingStore: cpumodel.Work{Ports: "LS", Cycles: 1},
		Units: []cpumodel.Unit{
			{Ports: "ALU", Name: "integer units"},
			{Ports: "Mul", Name: "integer multiply unit"},
			{Ports: "FP", Name: "vector unit"},
			{Ports: "AGU", Name: "address unit"},
			{Ports: "LS", Name: "load and store unit"},
			{Ports: "B", Name: "branch unit"},
		},
	}},
	"cortex-a15": {LoadLatency: 4, CPU: cpumodel.CPU{
		Name: "cortex-a15", LineBytes: 64,
		Penalties: mach.Penalties{Mispredict: 15, Forward: 4, Stall: 11, Window: 48},
		Levels: []mach.Level{
			cpumodel.Cache(1, 32*cpumodel.KiB, 2, 16, 8), cpumodel.Cache(2, 2*cpumodel.MiB, 16, 8, 6),
			cpumodel.MainMemory(2, 2),
		},
		CrossingLoad: cpumodel.Work{Ports: "L", Cycles: 1}, CrossingStore: cpumodel.Work{Ports: "S", Cycles: 1},
		Units: []cpumodel.Unit{
			{Ports: "I", Name: "integer units"},
			{Ports: "M", Name: "integer multiply unit"},
			{Ports: "W X", Name: "vector units"},
			{Ports: "W", Name: "vector multiply unit"},
			{Ports: "X", Name: "vector shift unit"},
			{Ports: "L", Name: "load unit"},
			{Ports: "S", Name: "store unit"},
			{Ports: "B", Name: "branch unit"},
		},
	}},
}
