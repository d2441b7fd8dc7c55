package builder

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"

	"github.com/weft/weft/internal/ir"
)

// ConstSlice returns a constant table: a copy of some values that lies beside the code. They may be numbers, bools and
// strings, and structs and arrays of those. A store to the table is a mistake.
func ConstSlice[T any](f *Func, values []T) Slice[T] {
	t := reflect.TypeFor[T]()
	f.requireLayout(t)
	if !f.usable() {
		return Slice[T]{}
	}
	size := sizeOf(t)
	table := tableWriter{f: f, bytes: make([]byte, size*uint64(len(values)))}
	all := reflect.ValueOf(values)
	for i := range values {
		table.write(all.Index(i), uint64(i)*size)
	}
	g := f.module.addData(table.bytes, max(t.Align(), wordBytes), table.refs)
	return Slice[T]{Pointer[T]{f.addressOf(g)}, Const(f, len(values))}
}

// ConstString returns a constant. Comparing with one, or searching for one, takes less code and time.
//
// Its bytes lie beside the code. So if they reach Go, as a result or through a callback, they are good only until the
// code is closed.
func ConstString(f *Func, text string) String {
	if !f.usable() {
		return String{}
	}
	bytes := Slice[byte]{Pointer[byte]{f.addressOf(f.module.text(text))}, Const(f, len(text))}
	return String{bytes: bytes, constant: &text}
}

// addressOf returns that of some constant data.
func (f *Func) addressOf(g *ir.Global) term {
	address := f.b.Symbol(g)
	f.protect(address)
	return f.everywhere(address)
}

// text returns the one global that holds a string.
func (m *Module) text(text string) *ir.Global {
	if m.texts[text] == nil {
		m.texts[text] = m.addData([]byte(text), 1, nil)
	}
	return m.texts[text]
}

func (m *Module) addData(bytes []byte, align int, refs []ir.Ref) *ir.Global {
	name := fmt.Sprint("weft.data.", len(m.ir.Globals))
	for m.ir.Lookup(name) != nil {
		name += "."
	}
	data := &ir.Data{Refs: refs}
	// The chunks leave the places of the addresses free.
	var from uint64
	chunkTo := func(end uint64) {
		if from < end {
			data.Chunks = append(data.Chunks, ir.Chunk{Offset: from, Bytes: bytes[from:end]})
		}
	}
	for _, ref := range refs {
		chunkTo(ref.Offset)
		from = ref.Offset + wordBytes
	}
	chunkTo(uint64(len(bytes)))
	return m.ir.AddGlobal(&ir.Global{
		Name: name, Kind: ir.Variable, Linkage: ir.Private, Constant: true, DSOLocal: true, Align: uint64(align),
		Type: m.ir.Array(uint64(max(1, len(bytes))), ir.I8), Init: data,
	})
}

// tableWriter lays Go values out in bytes. Padding stays zero, so the same values give the same code.
type tableWriter struct {
	f     *Func
	bytes []byte
	refs  []ir.Ref // to the bytes of strings
}

func (w *tableWriter) write(v reflect.Value, at uint64) {
	switch t := v.Type(); {
	case v.CanInt():
		w.writeWord(uint64(v.Int()), at, sizeOf(t))
	case v.CanUint():
		w.writeWord(v.Uint(), at, sizeOf(t))
	case t.Kind() == reflect.Float32:
		w.writeWord(uint64(math.Float32bits(float32(v.Float()))), at, sizeOf(t))
	case t.Kind() == reflect.Float64:
		w.writeWord(math.Float64bits(v.Float()), at, sizeOf(t))
	case t.Kind() == reflect.Bool:
		if v.Bool() {
			w.bytes[at] = 1
		}
	case t.Kind() == reflect.String:
		target := ir.Address{Global: w.f.module.text(v.String()).ID}
		w.refs = append(w.refs, ir.Ref{Offset: at, Size: wordBytes, Target: target})
		w.writeWord(uint64(v.Len()), at+wordBytes, wordBytes)
	case t.Kind() == reflect.Array:
		for i := range v.Len() {
			w.write(v.Index(i), at+uint64(i)*sizeOf(t.Elem()))
		}
	case t.Kind() == reflect.Struct:
		for i := range v.NumField() {
			w.write(v.Field(i), at+uint64(t.Field(i).Offset))
		}
	default:
		w.f.require(false, "a constant table cannot hold a %s", t)
	}
}

func (w *tableWriter) writeWord(x, at, size uint64) {
	var word [wordBytes]byte
	binary.LittleEndian.PutUint64(word[:], x)
	copy(w.bytes[at:], word[:size])
}
