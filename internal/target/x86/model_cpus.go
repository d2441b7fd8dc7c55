package x86

import (
	"slices"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/mach/cpumodel"
)

// The sizes of caches are the vendor's for a typical part, whose last cache one core is taken to have to itself.
// The bandwidths and the penalties are round figures for each generation, not measurements, but for Zen 5's.
var models = [...]*model{
	{CPU: cpumodel.CPU{
		Name: "sandybridge", Units: sandyBridgeUnits, LineBytes: 64,
		Penalties: mach.Penalties{Mispredict: 16, Forward: 5, Stall: 16, Window: 54},
		Levels: []mach.Level{
			cpumodel.Cache(1, 32*cpumodel.KiB, 8, 32, 16), cpumodel.Cache(2, 256*cpumodel.KiB, 8, 16, 10),
			cpumodel.Cache(3, 8*cpumodel.MiB, 16, 10, 6), cpumodel.MainMemory(4, 2.5),
		},
		CrossingLoad: cpumodel.Work{Ports: "p23", Cycles: 1}, CrossingStore: cpumodel.Work{Ports: "p4", Cycles: 1},
	}},
	{CPU: cpumodel.CPU{
		Name: "haswell", Units: haswellUnits, LineBytes: 64,
		Penalties: mach.Penalties{Mispredict: 16, Forward: 5, Stall: 16, Window: 60},
		Levels: []mach.Level{
			cpumodel.Cache(1, 32*cpumodel.KiB, 8, 64, 32), cpumodel.Cache(2, 256*cpumodel.KiB, 8, 25, 11),
			cpumodel.Cache(3, 8*cpumodel.MiB, 16, 12, 7), cpumodel.MainMemory(4, 2.5),
		},
		CrossingLoad: cpumodel.Work{Ports: "p2 p3", Cycles: 1}, CrossingStore: cpumodel.Work{Ports: "p4", Cycles: 1},
	}},
	{corrections: skylakeCorrections, CPU: cpumodel.CPU{
		Name: "skylake-avx512", Units: slices.Concat(haswellUnits, correctedUnits), LineBytes: 64,
		Penalties: mach.Penalties{Mispredict: 16, Forward: 5, Stall: 16, Window: 97},
		Levels: []mach.Level{
			cpumodel.Cache(1, 32*cpumodel.KiB, 8, 128, 64), cpumodel.Cache(2, 1*cpumodel.MiB, 16, 48, 16),
			cpumodel.Cache(3, 22*cpumodel.MiB, 11, 8, 6), cpumodel.MainMemory(4, 3),
		},
		CrossingLoad: cpumodel.Work{Ports: "p2 p3", Cycles: 1}, CrossingStore: cpumodel.Work{Ports: "p4", Cycles: 1},
	}},
	{corrections: sapphireCorrections, CPU: cpumodel.CPU{
		Name: "sapphirerapids", Units: slices.Concat(sapphireUnits, correctedUnits), LineBytes: 64,
		Penalties: mach.Penalties{Mispredict: 17, Forward: 5, Stall: 19, Window: 97},
		Levels: []mach.Level{
			cpumodel.Cache(1, 48*cpumodel.KiB, 12, 128, 64), cpumodel.Cache(2, 2*cpumodel.MiB, 16, 48, 16),
			cpumodel.Cache(3, 60*cpumodel.MiB, 15, 8, 6), cpumodel.MainMemory(4, 3),
		},
		CrossingLoad:  cpumodel.Work{Ports: "p02 p03 p10", Cycles: 1},
		CrossingStore: cpumodel.Work{Ports: "p04 p09", Cycles: 3},
	}},
	{corrections: zenCorrections, CPU: cpumodel.CPU{
		Name: "znver3", Units: slices.Concat(zenUnits, correctedUnits), LineBytes: 64,
		Penalties: mach.Penalties{Mispredict: 17, Forward: 5, Stall: 19, Window: 128},
		Levels: []mach.Level{
			cpumodel.Cache(1, 32*cpumodel.KiB, 8, 64, 32), cpumodel.Cache(2, 512*cpumodel.KiB, 8, 30, 24),
			cpumodel.Cache(3, 32*cpumodel.MiB, 16, 22, 16), cpumodel.MainMemory(7, 4),
		},
		CrossingLoad: cpumodel.Work{Ports: "FP45", Cycles: 1}, CrossingStore: cpumodel.Work{Ports: "FPSt", Cycles: 1},
	}},
	{corrections: zenCorrections, CPU: cpumodel.CPU{
		Name: "znver4", Units: slices.Concat(zenUnits, correctedUnits), LineBytes: 64,
		Penalties: mach.Penalties{Mispredict: 17, Forward: 5, Stall: 19, Window: 128},
		Levels: []mach.Level{
			cpumodel.Cache(1, 32*cpumodel.KiB, 8, 64, 32), cpumodel.Cache(2, 1*cpumodel.MiB, 8, 30, 24),
			cpumodel.Cache(3, 32*cpumodel.MiB, 16, 22, 16), cpumodel.MainMemory(8, 5),
		},
		CrossingLoad: cpumodel.Work{Ports: "FP45", Cycles: 1}, CrossingStore: cpumodel.Work{Ports: "FPSt", Cycles: 1},
	}},
	// These figures are from internal/tools/timex86 on an EPYC of family 26, model 2, but for two: Forward is a round
	// figure for integers, and Window is fitted to loops with long chains.
	{CPU: cpumodel.CPU{
		Name: "znver5", Units: zen5Units, LineBytes: 64,
		Penalties: mach.Penalties{Mispredict: 20, Forward: 5, Stall: 14, Window: 88},
		Levels: []mach.Level{
			cpumodel.Cache(1, 48*cpumodel.KiB, 12, 128, 64), cpumodel.Cache(2, 1*cpumodel.MiB, 16, 48, 52),
			cpumodel.Cache(3, 32*cpumodel.MiB, 16, 26, 26), cpumodel.MainMemory(7, 5),
		},
		CrossingLoad:  cpumodel.Work{Ports: "FPLoad", Cycles: 1},
		CrossingStore: cpumodel.Work{Ports: "Store", Cycles: 1},
	}},
}

// Each of Intel's ports leads to several units, and is named for the work that only it can do.
var (
	sandyBridgeUnits = []cpumodel.Unit{
		{Ports: "p0 p1 p5", Name: "arithmetic units"},
		{Ports: "p0 p5", Name: "shift units"},
		{Ports: "p1 p5", Name: "vector integer units"},
		{Ports: "p0", Name: "vector multiply unit"},
		{Ports: "p1", Name: "float add and integer multiply unit"},
		{Ports: "p5", Name: "shuffle and branch unit"},
		{Ports: "p23", Name: "load units"},
		{Ports: "p4", Name: "store unit"},
		{Ports: "Divider", Name: "integer divider"},
		{Ports: "FPDivider", Name: "float divider"},
	}
	haswellUnits = []cpumodel.Unit{
		{Ports: "p0 p1 p5 p6", Name: "integer units"},
		{Ports: "p0 p6", Name: "shift and branch units"},
		{Ports: "p0 p1 p5", Name: "vector units"},
		{Ports: "p0 p1", Name: "vector multiply units"},
		{Ports: "p1 p5", Name: "vector integer units"},
		{Ports: "p0 p5", Name: "vector units of ports 0 and 5"},
		{Ports: "p0", Name: "vector shift and multiply unit"},
		{Ports: "p1", Name: "float add and integer multiply unit"},
		{Ports: "p5", Name: "shuffle unit"},
		{Ports: "p2 p3 p7", Name: "address units"},
		{Ports: "p2 p3", Name: "load units"},
		{Ports: "p4", Name: "store unit"},
		{Ports: "Divider", Name: "integer divider"},
		{Ports: "FPDivider", Name: "float divider"},
	}
	sapphireUnits = []cpumodel.Unit{
		{Ports: "p00 p01 p05 p06 p11", Name: "integer units"},
		{Ports: "p00 p06", Name: "shift and branch units"},
		{Ports: "p00 p01 p05", Name: "vector units"},
		{Ports: "p00 p01", Name: "vector multiply units"},
		{Ports: "p01 p05", Name: "vector add and shuffle units"},
		{Ports: "p00 p05", Name: "512-bit vector units"},
		{Ports: "p00", Name: "vector shift and mask unit"},
		{Ports: "p01", Name: "integer multiply unit"},
		{Ports: "p05", Name: "shuffle unit"},
		{Ports: "p02 p03 p10", Name: "load units"},
		{Ports: "p04 p09", Name: "store units"},
		{Ports: "p07 p08", Name: "store address units"},
		{Ports: "pInvalid", Name: "other units"},
	}
)

// zenVectorUnits are the same from Zen 3 to Zen 5.
var zenVectorUnits = []cpumodel.Unit{
	{Ports: "FP0 FP1 FP2 FP3", Name: "vector units"},
	{Ports: "FP0 FP1", Name: "vector multiply units"},
	{Ports: "FP2 FP3", Name: "vector add and convert units"},
	{Ports: "FP1 FP2", Name: "vector shuffle units"},
}

var zenUnits = slices.Concat(zenVectorUnits, []cpumodel.Unit{
	{Ports: "FP0 FP3", Name: "vector integer multiply units"},
	{Ports: "FP1", Name: "float divide and wide shuffle unit"},
	{Ports: "ALU0 ALU1 ALU2 ALU3", Name: "integer units"},
	{Ports: "ALU1 ALU2", Name: "integer shift units"},
	{Ports: "ALU0 ALU3", Name: "conditional move units"},
	{Ports: "ALU1", Name: "integer multiply unit"},
	{Ports: "ALU0 BRU1", Name: "branch units"},
	{Ports: "AGU0 AGU1 AGU2", Name: "address units"},
	{Ports: "LSU", Name: "load and store units"},
	{Ports: "Load", Name: "load units"},
	{Ports: "Store", Name: "store units"},
	{Ports: "FP45", Name: "vector load and store units"},
	{Ports: "FPSt", Name: "vector store unit"},
})

var zen5Units = slices.Concat(zenVectorUnits, []cpumodel.Unit{
	{Ports: "ALU0 ALU1 ALU2 ALU3 ALU4 ALU5", Name: "integer units"},
	{Ports: "ALU0 ALU1 ALU2", Name: "integer multiply units"},
	{Ports: "ALU3 ALU4 ALU5", Name: "shift and branch units"},
	{Ports: "ALU0 ALU3", Name: "conditional move units"},
	{Ports: "AGU", Name: "address units"},
	{Ports: "Load", Name: "load units"},
	{Ports: "Store", Name: "store units"},
	{Ports: "FPLoad", Name: "vector load units"},
	{Ports: "FP45", Name: "paths out of vector registers"},
	{Ports: "FPIn", Name: "path into vector registers"},
	{Ports: "FPThird", Name: "vector register read ports"},
	{Ports: "Mask", Name: "mask units"},
	{Ports: "Divider", Name: "integer divider"},
	{Ports: "FPDivider", Name: "float divider"},
	{Ports: "Microcode", Name: "microcode"},
})

var correctedUnits = []cpumodel.Unit{{Ports: correctedPort, Name: "divider or microcode"}}
