package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Records of an odd number of narrow fields, such as RGB pixels, are costly to take apart where bytes cannot cross
// between the blocks of a register. Two facts make it cheap.
//
// First, n blocks hold whole records, so the work stays within blocks once every n-th block of memory is in one register,
// called a sheet here. Second, a block has a power of two of lanes and n is odd, so the lanes of one field are at
// different places in the n sheets: blends merge them, and one shuffle sorts them. With blocks of four lanes:
//
//	sheets  r0 g0 b0 r1    g1 b1 r2 g2    b2 r3 g3 b3
//	blend   r0 r3 r2 r1
//	sort    r0 r1 r2 r3

// oddRecords describes such records.
type oddRecords struct {
	fields     int
	lanes      int // of one field, and of one sheet
	blockLanes int
}

// oddRecordsOf returns the records of some fields of a type, if sheets are the best way to rearrange them.
func (t *Target) oddRecordsOf(field ir.Type, fields int) (r oddRecords, ok bool) {
	lacksPermute := field.ElemBits() == 8 && !t.has(avx512VBMI) || field.ElemBits() == 16 && !t.has(avx512BW)
	hasBlocks := t.has(avx2) && field.Bytes() > blockBytes && ir.IsPow2(field.Lanes())
	if !lacksPermute || !hasBlocks || fields%2 == 0 || fields == 1 {
		return r, false
	}
	return oddRecords{fields, field.Lanes(), blockBytes * 8 / field.ElemBits()}, true
}

// place returns the sheet that holds a lane of a field, and its lane there.
func (r oddRecords) place(field, lane int) (sheet, at int) {
	first := lane - lane%r.blockLanes
	offset := lane%r.blockLanes*r.fields + field
	return offset / r.blockLanes, first + offset%r.blockLanes
}

// inMemory returns the number, among the lanes of all records, of a lane of a sheet.
func (r oddRecords) inMemory(sheet, at int) int {
	return (at/r.blockLanes*r.fields+sheet)*r.blockLanes + at%r.blockLanes
}

// blendOf returns the vector whose lane i is lane i of the source that choice has for it.
func (l lowering) blendOf(sources []ir.Value, choice []int) ir.Value {
	merged, lanes := sources[0], len(choice)
	for next := 1; next < len(sources); next++ {
		merged = l.ShuffleBy(merged, sources[next], lanes, func(i int) int { return either(choice[i] == next, lanes+i, i) })
	}
	return merged
}

// fieldOfOddRecords does a Deinterleave by way of sheets, or returns None.
func (l lowering) fieldOfOddRecords(v ir.Value) ir.Value {
	field, records := int(l.At(v).Sub), l.Arg(v, 0)
	r, ok := l.t.oddRecordsOf(l.Type(v), int(l.At(v).Aux))
	if !ok {
		return ir.None
	}
	sheets := make([]ir.Value, r.fields)
	for sheet := range sheets {
		sheets[sheet] = l.ShuffleBy(records, ir.None, r.lanes, func(at int) int { return r.inMemory(sheet, at) })
	}
	sheetAt, placeOf := make([]int, r.lanes), make([]int, r.lanes)
	for lane := range r.lanes {
		sheet, at := r.place(field, lane)
		sheetAt[at], placeOf[lane] = sheet, at
	}
	return l.ShuffleBy(l.blendOf(sheets, sheetAt), ir.None, r.lanes, func(lane int) int { return placeOf[lane] })
}

// joinOddRecords does an Interleave by the same steps in reverse, or returns None.
func (l lowering) joinOddRecords(v ir.Value) ir.Value {
	fields := slices.Clone(l.Args(v))
	r, ok := l.t.oddRecordsOf(l.Type(fields[0]), len(fields))
	if !ok {
		return ir.None
	}
	fieldAt := make([][]int, r.fields) // by sheet, then by lane
	for sheet := range fieldAt {
		fieldAt[sheet] = make([]int, r.lanes)
	}
	for field, x := range fields {
		laneAt := make([]int, r.lanes)
		for lane := range r.lanes {
			sheet, at := r.place(field, lane)
			fieldAt[sheet][at], laneAt[at] = field, lane
		}
		fields[field] = l.ShuffleBy(x, ir.None, r.lanes, func(at int) int { return laneAt[at] })
	}
	sheets := slices.Repeat([]ir.Value{l.Undef(l.Type(fields[0]))}, ir.CeilPow2(r.fields))
	origins := make([]int32, r.fields*r.lanes)
	for sheet := range r.fields {
		sheets[sheet] = l.blendOf(fields, fieldAt[sheet])
		for at := range r.lanes {
			origins[r.inMemory(sheet, at)] = int32(sheet*r.lanes + at)
		}
	}
	return l.Shuffle(l.joined(sheets), ir.None, origins)
}

// joined returns a power of two of vectors as one.
func (l lowering) joined(parts []ir.Value) ir.Value {
	if len(parts) == 1 {
		return parts[0]
	}
	half := len(parts) / 2
	return l.Concat(l.joined(parts[:half]), l.joined(parts[half:]))
}
