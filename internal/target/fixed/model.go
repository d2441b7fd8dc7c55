package fixed

import (
	"io/fs"
	"sync"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/mach/cpumodel"
)

// Model is a CPU's timings, which are read on first use.
type Model struct {
	CPU cpumodel.CPU
	mach.Model
	// LoadLatency is that of a load from the first cache.
	LoadLatency int
	once        sync.Once
	table       *Table
	families    []*cpumodel.Family // by row
}

// Load reads models/NAME.txt.
func (m *Model) Load(files fs.FS, t *Table) *Model {
	m.once.Do(func() {
		text, err := fs.ReadFile(files, "models/"+m.CPU.Name+".txt")
		if err != nil {
			panic(err)
		}
		timings, err := cpumodel.Parse(string(text))
		if err != nil {
			panic(err)
		}
		m.table, m.Model = t, m.CPU.Model(timings.IssueWidth, timings.Ports)
		for i := range t.rows {
			m.families = append(m.families, timings.Families[t.rows[i].Family()])
		}
	})
	return m
}

// Listed returns the timing of an instruction, or nil if the modelled CPU lacks it.
func (m *Model) Listed(in *mach.Inst) *mach.Timing {
	family := m.families[in.Op-mach.FirstOpcode]
	if family == nil {
		return nil
	} else if own := family[Variant(in)]; own != nil {
		return own
	}
	for _, other := range family { // some rows ignore their size
		if other != nil {
			return other
		}
	}
	return nil
}

// Timing returns what an allocated instruction takes.
func (m *Model) Timing(in *mach.Inst) mach.Timing {
	timing, r := mach.Timing{Latency: 4, MicroOps: 2}, m.table.Row(in.Op)
	if listed := m.Listed(in); listed != nil {
		timing = *listed
	}
	if r.Is(Loads) {
		timing.LoadLatency = min(m.LoadLatency, timing.Latency-1)
	}
	timing.SetsFlags, timing.ReadsFlags = r.Is(SetsFlags), r.Is(ReadsFlags)
	return timing
}
