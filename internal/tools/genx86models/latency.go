package main

import "github.com/weft/weft/internal/tools/measured"

// onRegisters returns the variant of an instruction that has no operand in memory.
func onRegisters(key measured.Key) measured.Key {
	return measured.Key{Family: key.Family, Variant: key.Variant &^ memoryVariant}
}

// measuredLatency corrects a listed latency by what was measured of the plain form, the one on registers. A form with
// memory computes as that does, after its load, unless it only moves data.
func measuredLatency(key measured.Key, own, plain measured.Figures, listed, listedPlain int) int {
	if onlyMoves := key != onRegisters(key) && own.Ops == 0; onlyMoves {
		return listed
	}
	return int(plain.Latency) + max(0, listed-listedPlain)
}
