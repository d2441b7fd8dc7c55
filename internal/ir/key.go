package ir

import "encoding/binary"

// AppendKey appends bytes that are equal for two functions of a module only if their bodies are, value for value.
// Positions and the Header do not count. It reports false for a function with calls, whose signatures it cannot spell.
func (f *Func) AppendKey(key []byte) (_ []byte, ok bool) {
	if len(f.sigs) > 0 {
		return key, false
	}
	key = appendNumbers(key, uint64(len(f.Insts)), uint64(len(f.Blocks)), uint64(len(f.externs)))
	for i := range f.Insts {
		in := &f.Insts[i]
		key = append(key, byte(in.Op), in.Sub, in.nargs)
		key = appendNumbers(key, uint64(in.Flags), uint64(in.Type), in.Aux, uint64(in.Block+1))
		key = appendNumbers(key, in.args[:]...)
	}
	for i := range f.Blocks {
		b := &f.Blocks[i]
		key = appendList(key, b.Insts)
		key = appendNumbers(b.Hint.appendKey(key), b.Label, uint32(len(b.Succs)))
		for _, e := range b.Succs {
			key = appendNumbers(key, int32(e.Block), e.Index)
		}
	}
	for _, name := range f.externs {
		key = append(appendNumbers(key, len(name)), name...)
	}
	return appendList(appendList(appendList(key, f.pool), f.lanes), f.words), true
}

func (h LoopHint) appendKey(key []byte) []byte {
	switches := uint32(0)
	for i, isSet := range [...]bool{h.Scalable, h.Enable, h.Disable, h.IsVectorized, h.MustProgress} {
		if isSet {
			switches |= 1 << i
		}
	}
	return appendNumbers(key, h.Trips, uint32(h.Width), uint32(h.Interleave), switches)
}

type keyNumber interface {
	~int | ~int32 | ~uint32 | ~uint64
}

func appendNumbers[T keyNumber](key []byte, numbers ...T) []byte {
	for _, n := range numbers {
		key = binary.AppendUvarint(key, uint64(n))
	}
	return key
}

func appendList[T keyNumber](key []byte, list []T) []byte {
	return appendNumbers(appendNumbers(key, len(list)), list...)
}
