package aarch64

import (
	"embed"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/mach/cpumodel"
	"github.com/weft/weft/internal/target/fixed"
)

//go:embed models/*.txt
var modelTables embed.FS

// The sizes of caches are those of a typical part, whose last cache one core is taken to have to itself.
// The bandwidths and the penalties are round figures for each core, not measurements.
var models = map[string]*fixed.Model{
	"neoverse-n1": {LoadLatency: 4, CPU: cpumodel.CPU{
		Name: "neoverse-n1", LineBytes: 64,
		Penalties: mach.Penalties{Mispredict: 11, Forward: 4, Stall: 11, Window: 64},
		Levels: []mach.Level{
			cpumodel.Cache(1, 64*cpumodel.KiB, 4, 32, 16), cpumodel.Cache(2, 1*cpumodel.MiB, 8, 20, 16),
			cpumodel.Cache(3, 32*cpumodel.MiB, 16, 12, 10), cpumodel.MainMemory(7, 7),
		},
		CrossingLoad: cpumodel.Work{Ports: "L", Cycles: 1}, CrossingStore: cpumodel.Work{Ports: "L", Cycles: 1},
		Units: []cpumodel.Unit{
			{Ports: "M S", Name: "integer units"},
			{Ports: "M", Name: "integer multiply unit"},
			{Ports: "V0 V1", Name: "vector units"},
			{Ports: "V0", Name: "vector multiply and divide unit"},
			{Ports: "V1", Name: "vector shift unit"},
			{Ports: "L", Name: "load and store units"},
			{Ports: "D", Name: "store data units"},
			{Ports: "B", Name: "branch unit"},
		},
	}},
	"neoverse-v2": {LoadLatency: 4, CPU: cpumodel.CPU{
		Name: "neoverse-v2", LineBytes: 64,
		Penalties: mach.Penalties{Mispredict: 10, Forward: 4, Stall: 11, Window: 128},
		Levels: []mach.Level{
			cpumodel.Cache(1, 64*cpumodel.KiB, 4, 48, 32), cpumodel.Cache(2, 1*cpumodel.MiB, 8, 30, 24),
			cpumodel.Cache(3, 32*cpumodel.MiB, 16, 16, 12), cpumodel.MainMemory(10, 10),
		},
		CrossingLoad: cpumodel.Work{Ports: "L01 L2", Cycles: 1}, CrossingStore: cpumodel.Work{Ports: "L01", Cycles: 1},
		Units: []cpumodel.Unit{
			{Ports: "M0 M1 S0 S1 S2 S3", Name: "integer units"},
			{Ports: "M0 M1", Name: "integer multiply units"},
			{Ports: "M0", Name: "divide and predicate unit"},
			{Ports: "Flg", Name: "flag-setting units"},
			{Ports: "V0 V1 V2 V3", Name: "vector units"},
			{Ports: "V0 V2", Name: "vector multiply and convert units"},
			{Ports: "V1 V3", Name: "vector shift units"},
			{Ports: "V0 V1", Name: "vector store and table units"},
			{Ports: "L01 L2", Name: "load units"},
			{Ports: "L01", Name: "store address units"},
			{Ports: "D", Name: "store data units"},
			{Ports: "B", Name: "branch units"},
		},
	}},
	"apple-m1": {LoadLatency: 4, CPU: cpumodel.CPU{
		Name: "apple-m1", LineBytes: 64,
		Penalties: mach.Penalties{Mispredict: 14, Forward: 4, Stall: 11, Window: 128},
		Levels: []mach.Level{
			cpumodel.Cache(1, 128*cpumodel.KiB, 8, 48, 32), cpumodel.Cache(2, 12*cpumodel.MiB, 12, 26, 20),
			cpumodel.MainMemory(18, 12),
		},
		CrossingLoad: cpumodel.Work{Ports: "LS", Cycles: 1}, CrossingStore: cpumodel.Work{Ports: "LS", Cycles: 1},
		Units: []cpumodel.Unit{
			{Ports: "I", Name: "integer units"},
			{Ports: "IS", Name: "integer shift units"},
			{Ports: "IM", Name: "integer multiply unit"},
			{Ports: "ID IntDiv", Name: "integer divider"},
			{Ports: "V", Name: "vector units"},
			{Ports: "VM", Name: "vector multiply units"},
			{Ports: "VC", Name: "float compare unit"},
			{Ports: "VD FloatDiv", Name: "float divider"},
			{Ports: "LS", Name: "load and store units"},
			{Ports: "B BR", Name: "branch units"},
		},
	}},
}
