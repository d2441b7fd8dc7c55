package emit

import (
	"encoding/binary"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/debuginfo"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
)

// site is a stretch of code, from a call up to the next site, whose exceptions all go the same way.
type site struct {
	call  *mach.Inst
	pad   ir.Block // NoBlock if they leave the function
	start mark
}

// findSites divides a function that has landing pads into call sites. Those without a pad are needed too: an
// exception from a call that the table does not list ends the program.
func (e *Emitter) findSites() {
	f := e.f
	e.sites = e.sites[:0]
	if !slices.ContainsFunc(f.Order, func(b ir.Block) bool { return f.Blocks[b].Pad != nil }) {
		return
	}
	for _, b := range f.Order {
		invoke, pad := e.invokeOf(b)
		for _, in := range f.Blocks[b].Insts {
			if in == invoke {
				e.sites = append(e.sites, site{call: in, pad: pad})
			} else if n := len(e.sites); in.Traits&mach.Calls != 0 && (n == 0 || e.sites[n-1].pad != ir.NoBlock) {
				e.sites = append(e.sites, site{call: in, pad: ir.NoBlock})
			}
		}
	}
	switch {
	case len(e.sites) == 0:
		return
	case e.mod.file.Info.NoUnwinding:
		ir.Refuse(e.out.atom.Pos, "exceptions are not supported on this target")
	case f.IR.Personality == nil:
		ir.Refuse(e.out.atom.Pos, "%q has a landing pad but no personality", f.IR.Name())
	}
	e.out.frame.table = e.newTable(exceptionLabel, 0, exceptionSection)
	if e.mod.file.MachO { // whose assembler makes the cell
		e.out.frame.personality = e.mod.globals[f.IR.Personality.ID].symbol.Use()
	} else {
		e.out.frame.personality = e.mod.cell(f.IR.Personality)
	}
}

// invokeOf returns the call that ends b, and its landing pad, if it has one.
func (e *Emitter) invokeOf(b ir.Block) (*mach.Inst, ir.Block) {
	block := &e.f.Blocks[b]
	for _, succ := range block.Succs {
		if e.f.Blocks[succ.Block].Pad == nil {
			continue
		}
		for _, in := range slices.Backward(block.Insts) {
			if in.Traits&mach.Calls != 0 {
				return in, succ.Block
			}
		}
	}
	return nil, ir.NoBlock
}

// actionTable holds what each landing pad wants: a chain of records, each a type to catch, a filter or a cleanup.
type actionTable struct {
	records []byte
	filters []byte         // lists of type numbers, each ending in 0
	known   map[string]int // the action of each chain in records
}

// action returns 1 + the offset of the chain for a LandingPad, or 0 if it only cleans up.
func (t *actionTable) action(f *mach.Func, pad ir.Value) int {
	clauses := f.IR.Args(pad)
	if len(clauses) == 0 {
		return 0
	}
	// The second number of a record is the distance from itself to the next record, or 0 for the last.
	var chain []byte
	for _, clause := range clauses {
		chain = append(debuginfo.AppendSigned(chain, t.selector(f, f.IR.Resolve(clause))), 1)
	}
	if isCleanup := f.IR.At(pad).Sub == 1; isCleanup {
		chain = append(chain, 0, 0)
	}
	chain[len(chain)-1] = 0
	action, ok := t.known[string(chain)]
	if !ok {
		action = len(t.records) + 1
		t.known[string(chain)], t.records = action, append(t.records, chain...)
	}
	return action
}

// selector returns the positive number of a type to catch, or the negative one of a filter.
func (t *actionTable) selector(f *mach.Func, clause ir.Value) int64 {
	typeID := func(v ir.Value) int { return f.TypeID(f.IR.GlobalOf(f.IR.Resolve(v))) }
	if !f.IR.Type(clause).IsAggregate() {
		return int64(typeID(clause))
	}
	selector := -1 - int64(len(t.filters))
	if f.IR.Op(clause) == ir.ConstList {
		for _, member := range f.IR.Args(clause) {
			t.filters = binary.AppendUvarint(t.filters, uint64(typeID(member)))
		}
	} else if f.IR.Module.Aggregate(f.IR.Type(clause)).Len > 0 {
		t.filters = binary.AppendUvarint(t.filters, uint64(f.TypeID(nil)))
	}
	t.filters = append(t.filters, 0)
	return selector
}

// fillExceptionTable writes the table that the personality routine reads: a header, the call sites, the actions,
// the types in falling order, and the filters. Offsets take 32 bits, so its size does not depend on the code's.
func (e *Emitter) fillExceptionTable() {
	actions := actionTable{known: map[string]int{}}
	var sites object.Data
	entry, start := e.block(ir.Entry), e.place(siteLabel, 0, e.sites[0].start)
	for i, s := range e.sites {
		next := e.here()
		if i+1 < len(e.sites) {
			next = e.sites[i+1].start
		}
		end, action := e.place(siteLabel, i+1, next), 0
		sites.Distance(start, entry)
		sites.Distance(end, start)
		if s.pad == ir.NoBlock {
			sites.Word(0)
		} else {
			sites.Distance(e.block(s.pad), entry)
			action = actions.action(e.f, e.f.Blocks[s.pad].Pad.Inst)
		}
		sites.Bytes, start = binary.AppendUvarint(sites.Bytes, uint64(action)), end
	}

	sitesHeader := binary.AppendUvarint([]byte{unsigned32}, uint64(len(sites.Bytes)))
	toTypesEnd := len(sitesHeader) + len(sites.Bytes) + len(actions.records) + 4*len(e.f.TypeInfos)
	header := binary.AppendUvarint([]byte{omitted, indirectPointer}, uint64(toTypesEnd))
	table := object.Data{Bytes: append(header, sitesHeader...), Refs: sites.Refs}
	for i := range table.Refs {
		table.Refs[i].Offset += uint64(len(table.Bytes))
	}
	table.Bytes = append(append(table.Bytes, sites.Bytes...), actions.records...)
	for _, g := range slices.Backward(e.f.TypeInfos) {
		if g == nil {
			table.Word(0)
		} else {
			table.Distance(e.mod.cell(g), nil)
		}
	}
	table.Bytes = append(table.Bytes, actions.filters...)
	table.Fill(e.out.frame.table.Atom)
}
