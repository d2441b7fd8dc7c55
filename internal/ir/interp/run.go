package interp

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/weft/weft/internal/ir"
)

// BufferAlign is the alignment of every Buffer.
const BufferAlign = 64

// Arg makes the argument of a run for a parameter of type t.
type Arg func(o *Outcome, t ir.Type) Value

// Int is the integer n, in every lane of a vector.
func Int(n int64) Arg {
	return func(o *Outcome, t ir.Type) Value {
		return o.machine.fill(t, func(bits int) Lane { return Lane{Bits: wrap(big.NewInt(n), bits)} })
	}
}

// Float is the number nearest to x, in every lane of a vector.
func Float(x float64) Arg {
	return func(o *Outcome, t ir.Type) Value {
		return o.machine.fill(t, func(int) Lane { return Lane{Bits: formatOf(t).fromFloat64(x).Bits} })
	}
}

// Bits is the scalar or vector whose lanes have these bits.
func Bits(lanes ...uint64) Arg { return func(_ *Outcome, t ir.Type) Value { return Of(t, lanes...) } }

// Buffer points to a copy of data, with nothing mapped beside it. Outcome.Buffers has its final contents.
func Buffer(data []byte) Arg { return BufferAt(data, 0) }

// BufferAt is a Buffer whose argument points some bytes into it.
func BufferAt(data []byte, offset int) Arg {
	return func(o *Outcome, t ir.Type) Value {
		address := o.machine.Alloc(data, BufferAlign)
		o.addresses = append(o.addresses, address)
		o.Buffers = append(o.Buffers, o.machine.Memory(address, uint64(len(data))))
		return Of(t, address+uint64(offset))
	}
}

// Into points some bytes into an earlier buffer, counted from 0 among the buffers, so that arguments can overlap.
func Into(buffer, offset int) Arg {
	return func(o *Outcome, t ir.Type) Value { return Of(t, o.addresses[buffer]+uint64(offset)) }
}

// Outcome is what a run left behind.
type Outcome struct {
	Result  Value
	Err     error
	Buffers []Image
	// Guessed says that control flow or an address depended on unknown bits.
	Guessed bool
	// Steps is the number of instructions that were executed.
	Steps int

	machine   *Machine
	addresses []uint64
}

// Run calls f on a fresh machine. It changes neither f nor the data of the arguments.
func Run(f *ir.Func, opts Options, args ...Arg) *Outcome {
	o := &Outcome{machine: New(f.Module, opts)}
	if len(args) != len(f.Params) {
		o.Err = &Fault{Unsupported, fmt.Sprintf("%q takes %d arguments, not %d", f.Name(), len(f.Params), len(args))}
		return o
	}
	values, limit := make([]Value, len(args)), o.machine.opts.Steps
	for i, arg := range args {
		values[i] = arg(o, f.Type(f.Params[i]))
	}
	o.Result, o.Err = o.machine.Call(f, values...)
	o.Guessed, o.Steps = o.machine.guessed, limit-o.machine.opts.Steps
	return o
}

// ErrNoReference is wrapped by the error of a comparison with a run that allows anything: one that had undefined
// behaviour, guessed, or could not be finished.
var ErrNoReference = errors.New("the reference run proves nothing")

// Check runs two versions of a function and returns an error unless the second refines the first.
// Options.Lowered applies to the second alone.
func Check(before, after *ir.Func, opts Options, args ...Arg) error {
	strict := opts
	strict.Lowered = false
	opts.Seed++
	return Run(after, opts, args...).Refines(Run(before, strict, args...))
}

// Refines returns an error unless o is an outcome that the reference allows: it ends the same way, and its result,
// buffers and variables are the same wherever the reference's are neither poison nor unknown.
func (o *Outcome) Refines(reference *Outcome) error {
	want, got := reference.Err, o.Err
	switch {
	case reference.Guessed:
		return fmt.Errorf("%w: it depended on unknown bits", ErrNoReference)
	case want != nil && !isObservable(want):
		return fmt.Errorf("%w: %w", ErrNoReference, want)
	case want == nil && got != nil:
		return got
	case want != nil && !isObservable(got):
		return fmt.Errorf("the run ended with %w, want %w", got, want)
	case want == nil && !allows(reference.Result, o.Result):
		return fmt.Errorf("the result is %s, want %s", o.Result, reference.Result)
	}
	for i, buffer := range reference.Buffers {
		if err := buffer.allows(o.Buffers[i]); err != nil {
			return fmt.Errorf("buffer %d: %w", i, err)
		}
	}
	for id, a := range reference.machine.globals {
		name := reference.machine.module.Globals[id].Name
		if g := o.machine.module.Lookup(name); a != nil && g != nil && o.machine.globals[g.ID] != nil {
			if err := a.allows(o.machine.globals[g.ID].Image); err != nil {
				return fmt.Errorf("variable %q: %w", name, err)
			}
		}
	}
	return nil
}

// isObservable reports whether a run ended in a trap or an exception, as any correct translation must too.
func isObservable(err error) bool {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault.Kind == Trapped
	}
	return err != nil
}

func allows(want, got Value) bool {
	if len(want.Lanes) != len(got.Lanes) || len(want.Members) != len(got.Members) {
		return false
	}
	for i, l := range want.Lanes {
		if !l.allows(Lane{Bits: wrap(got.Lanes[i].Bits, want.Type.ElemBits()), Poison: got.Lanes[i].Poison}) {
			return false
		}
	}
	for i, member := range want.Members {
		if !allows(member, got.Members[i]) {
			return false
		}
	}
	return true
}

// Mismatch is the first byte of some memory that the reference does not allow.
type Mismatch struct {
	Offset    int
	Got, Want []byte // a few bytes from there on
	Poison    bool   // it is poison, whatever its bits
}

func (e *Mismatch) Error() string {
	if e.Poison {
		return fmt.Sprintf("byte %d is poison, want % x", e.Offset, e.Want)
	}
	return fmt.Sprintf("bytes from %d on are % x, want % x", e.Offset, e.Got, e.Want)
}

// Allows returns a *Mismatch unless got, which real code computed, agrees with every known bit of im.
func (im Image) Allows(got []byte) error {
	return im.allows(Image{Bytes: got, Poison: make([]byte, len(got))})
}

func (im Image) allows(got Image) error {
	const shown = 16
	if len(got.Bytes) != len(im.Bytes) {
		return fmt.Errorf("%d bytes, want %d", len(got.Bytes), len(im.Bytes))
	}
	for i, b := range im.Bytes {
		poison := got.Poison[i]&^im.Unknown[i] != 0
		if poison || (b^got.Bytes[i])&^im.Unknown[i] != 0 {
			end := min(i+shown, len(im.Bytes))
			return &Mismatch{i, got.Bytes[i:end], im.Bytes[i:end], poison}
		}
	}
	return nil
}
