package gcn

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/testing/gputest"
)

var (
	emulated   = regexp.MustCompile(`^(global_(load|store)_dword(x[24])?|ds_(read|write)_b32)$`)
	transfer   = regexp.MustCompile(`^(?:global|flat|scratch)_(?:load|store)_([us]?)(byte|short|dword)(?:x(\d))?$|^ds_(?:read|write)(2?)(st64)?_([uib])(\d+)$`)
	atomicName = regexp.MustCompile(`^(?:global|flat)_atomic_([su]??)(swap|sub|cmpswap|min|max|add|and|x?or|inc|dec)(_x2|_f32|_f64)?$|^ds_([a-z]+)(?:_rtn)?_([uibf])(\d+)$`)
)

func supplyMemory(in *instruction) func(*wave, *instruction) {
	if emulated.MatchString(in.name) {
		return nil
	}
	if strings.HasSuffix(in.name, "permute_b32") {
		return permute
	}
	if parts := transfer.FindStringSubmatch(in.name); parts != nil {
		count, _ := strconv.Atoi(parts[3])
		bits, _ := strconv.Atoi(parts[7])
		size, signed := bits/8+max(count, 1)*map[string]int{"byte": 1, "short": 2, "dword": 4}[parts[2]], parts[1] == "s" || parts[6] == "i"
		offsets := []int64{in.options["offset"]}
		if stride := int64(size) << (6 * gputest.Bit(parts[5] != "")); parts[4] != "" {
			offsets = []int64{in.options["offset0"] * stride, in.options["offset1"] * stride}
		}
		return func(w *wave, in *instruction) { w.transfer(in, offsets, size, signed) }
	}
	parts := atomicName.FindStringSubmatch(in.name)
	if parts == nil {
		return nil
	}
	name, width := parts[2]+parts[4], w32
	if parts[3] == "_x2" || in.source == w64 {
		width = w64
	}
	if strings.HasPrefix(parts[3], "_f") {
		parts[1] = "f"
	}
	return func(w *wave, in *instruction) { w.atomic(in, name, width, parts[1]+parts[5]) }
}

// at returns the memory that a lane's access reaches.
func (w *wave) at(in *instruction, lane int, offset int64, size int) []byte {
	kind, _, _ := strings.Cut(in.name, "_")
	address := w.read(in.operands[in.results], lane)
	if last := in.operands[len(in.operands)-1]; !last.isVector() {
		address += w.read(last, lane)
	}
	if kind == "flat" {
		if local, isLocal := map[uint64]string{sharedAperture: "ds", privateAperture: "scratch"}[address>>32]; isLocal {
			kind, address = local, w32.Zero(address)
		}
	}
	switch address += uint64(offset); {
	case kind == "ds" && address%uint64(min(size, 4)) != 0:
		gputest.Fail("%#x is not aligned", address)
	case kind == "ds":
		return gputest.Within(w.shared, w32.Zero(address), size)
	case kind == "scratch" && w.flatScratch != w.scratchBase:
		gputest.Fail("the base of scratch memory is not set up")
	case kind == "scratch":
		return gputest.Within(w.private[lane], address, size)
	}
	return w.memory.At(address, size)
}

func (w *wave) transfer(in *instruction, offsets []int64, size int, signed bool) {
	for lane := range w.lanes() {
		var places [][]byte
		for _, offset := range offsets {
			places = append(places, w.at(in, lane, offset, size))
		}
		next := in.operands[0].register
		for i, place := range places {
			if in.results == 0 {
				next = in.operands[1+i].register
			}
			for word := range slices.Chunk(place, 4) {
				switch x := gputest.Get(word); {
				case in.results == 0:
					gputest.Put(word, uint64(w.word(next, lane)))
				case signed:
					w.setWord(next, lane, uint32(gputest.Width(8*size).Sign(x)))
				default:
					w.setWord(next, lane, uint32(x))
				}
				next++
			}
		}
	}
}

func (w *wave) atomic(in *instruction, name string, width gputest.Width, family string) {
	data, words := in.operands[in.results+1], int(width/32)
	for lane := range w.lanes() {
		place := w.at(in, lane, in.options["offset"], 4*words)
		old, x := gputest.Get(place), width.Zero(w.read(data, lane))
		switch name {
		case "cmpswap":
			if old != w.read(operand{register: data.register + words, words: words}, lane) {
				x = old
			}
		case "cmpst":
			x = [...]uint64{old, w.read(in.operands[in.results+2], lane)}[gputest.Bit(old == x)]
		case "swap", "wrxchg":
		default:
			if family == "f" {
				x = width.Bits(width.Float(old) + width.Float(x))
			} else {
				x = width.Update(name, family == "s" || family == "i", old, x)
			}
		}
		if gputest.Put(place, x); in.results == 1 {
			w.write(in.operands[0], lane, old)
		}
	}
}

// permute takes a word from, or sends one to, the lane whose number is a quarter of an address.
func permute(w *wave, in *instruction) {
	var sent, received [waveSize]uint64
	other := func(lane int) uint64 {
		return (w.read(in.operands[1], lane) + uint64(in.options["offset"])) / 4 % waveSize
	}
	for lane := range w.lanes() {
		sent[lane] = w.read(in.operands[2], lane)
	}
	for lane := range w.lanes() {
		if in.name == "ds_bpermute_b32" {
			received[lane] = sent[other(lane)]
		} else {
			received[other(lane)] = sent[lane]
		}
	}
	for lane := range w.lanes() {
		w.write(in.operands[0], lane, received[lane])
	}
}
