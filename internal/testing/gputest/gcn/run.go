package gcn

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/sarchlab/akita/v4/mem/vm"
	"github.com/sarchlab/mgpusim/v4/amd/emu"
	"github.com/sarchlab/mgpusim/v4/amd/emu/cdna3"
	"github.com/sarchlab/mgpusim/v4/amd/insts"

	"github.com/weft/weft/internal/testing/gputest"
)

const (
	waveSize = 64
	maxSteps = 1 << 24
)

// device is the state of one launch.
type device struct {
	*Code
	gputest.Launch
	memory     gputest.Memory
	alu        *cdna3.ALU
	decoder    *insts.Disassembler
	descriptor []byte
	base       uint64 // of the image
	pointers   [2]uint64
	shared     []byte
	current    *instruction
	steps      int
}

func (d *device) Read(_ vm.PID, address, size uint64) []byte {
	return slices.Clone(d.memory.At(address, int(size)))
}

func (d *device) Write(_ vm.PID, address uint64, data []byte) {
	copy(d.memory.At(address, len(data)), data)
}

// field returns some bits of the descriptor's word at an offset.
func (d *device) field(offset, first, width int) int {
	return int(gputest.Get(d.descriptor[offset:][:4]) >> first & (1<<width - 1))
}

// The offsets in a kernel descriptor.
const (
	sharedSize   = 0
	privateSize  = 4
	argumentSize = 8
	entryOffset  = 16
	resources1   = 48
	resources2   = 52
	properties   = 56
)

// Run runs a kernel. Its explicit arguments lie at offsets that align each to its size, up to 16.
func (c *Code) Run(launch gputest.Launch) error {
	d := &device{Code: c, Launch: launch, decoder: insts.NewDisassembler(), descriptor: c.Descriptor(launch.Kernel), current: &instruction{text: "launching"}}
	d.alu, d.decoder.IsCDNA3 = cdna3.NewALU(d), true
	return gputest.Catch(d.run, func() string { return d.current.text })
}

func (d *device) run() {
	image := slices.Clone(d.image)
	d.base = d.memory.Map(image)
	for place, target := range d.fixups {
		gputest.Put(image[place:][:8], d.base+target)
	}
	d.pointers = [...]uint64{d.memory.Map(d.packet()), d.memory.Map(d.arguments())}
	threads := slices.Collect(d.Block.All())
	for group := range d.Grid.All() {
		d.shared = gputest.Garbage(d.field(sharedSize, 0, 32))
		d.alu.SetLDS(d.shared)
		var waves []*wave
		for ids := range slices.Chunk(threads, waveSize) {
			waves = append(waves, d.start(group, ids, len(waves)))
		}
		for len(waves) > 0 {
			waves = slices.DeleteFunc(waves, (*wave).runToBarrier)
		}
	}
}

// packet returns HSA's description of the launch.
func (d *device) packet() []byte {
	packet := make([]byte, 64)
	for i, n := range d.Block.Full() {
		gputest.Put(packet[4+2*i:][:2], uint64(n))
		gputest.Put(packet[12+4*i:][:4], uint64(n*d.Grid.Full()[i]))
	}
	return packet
}

func (d *device) arguments() []byte {
	const readAhead = 64 // the run time allocates whole cache lines
	size := d.field(argumentSize, 0, 32)
	all, end := make([]byte, size+readAhead), 0
	for _, arg := range d.Args {
		bytes := arg.Bytes
		if arg.IsBuffer {
			bytes = make([]byte, 8)
			gputest.Put(bytes, d.memory.Map(arg.Bytes))
		}
		align := min(16, len(bytes)&-len(bytes))
		end = (end + align - 1) &^ (align - 1)
		end += copy(gputest.Within(all[:size], uint64(end), len(bytes)), bytes)
	}
	hidden := all[(end+7)&^7:]
	for i, n := range d.Block.Full() {
		gputest.Put(hidden[4*i:][:4], uint64(d.Grid.Full()[i]))
		gputest.Put(hidden[12+2*i:][:2], uint64(n))
	}
	return all
}

// wave is 64 threads.
type wave struct {
	*emu.Wavefront
	*device
	verifier
	flatScratch, scratchBase uint64
	private                  [waveSize][]byte
	ended, waits             bool
}

// Inst is what the emulator's ALU is to run.
func (w *wave) Inst() *insts.Inst { return w.current.decoded }

// ReadOperand keeps an operation on words to 32 bits of a constant, which the emulator extends to 64.
func (w *wave) ReadOperand(o *insts.Operand, lane int) uint64 {
	if x := w.Wavefront.ReadOperand(o, lane); o.OperandType != insts.IntOperand || w.current.source == w64 {
		return x
	}
	return w32.Zero(uint64(o.IntValue))
}

// start gives a wave the registers that the descriptor asks for.
func (d *device) start(group gputest.Size, ids []gputest.Size, number int) *wave {
	w := &wave{Wavefront: emu.NewWavefront(nil), device: d, verifier: verifier{cpu: d.cpu, lenient: d.Lenient}}
	copy(w.SRegFile, gputest.Garbage(len(w.SRegFile)))
	copy(w.VRegFile, garbageVectors)
	w.SetEXEC(1<<len(ids) - 1)
	w.SetPC(d.base + d.symbols[d.Kernel+".kd"] + gputest.Get(d.descriptor[entryOffset:][:8]))
	const scratchStart = 1<<32 - 1024
	waveOffset, next := 4096*uint64(number+1), 0
	give := func(enabled, words int, value uint64) {
		if enabled != 0 {
			w.write(operand{register: next, words: min(words, 2)}, 0, value)
			next += words
		}
	}
	for i, value := range [...]uint64{0, d.pointers[0], 0, d.pointers[1], 0, scratchStart, 0} {
		give(d.field(properties, i, 1), [...]int{4, 2, 2, 2, 2, 2, 1}[i], value)
	}
	next = d.field(resources2, 1, 5)
	for i, id := range group {
		give(d.field(resources2, 7+i, 1), 1, uint64(id))
	}
	if d.cpu != "gfx942" {
		w.scratchBase = scratchStart + waveOffset
		give(d.field(resources2, 0, 1), 1, waveOffset)
	}
	for lane, id := range ids {
		packed := uint64(0)
		for i := range 1 + d.field(resources2, 11, 2) {
			if packed |= uint64(id[i]) << (10 * i); d.cpu == "gfx900" {
				w.setWord(firstVector+i, lane, uint32(id[i]))
			} else {
				w.setWord(firstVector, lane, uint32(packed))
			}
		}
	}
	for lane := range w.private {
		w.private[lane] = gputest.Garbage(d.field(privateSize, 0, 32) * d.field(resources2, 0, 1))
	}
	return w
}

var garbageVectors = gputest.Garbage(waveSize*4*256 + 1)[1:]

// runToBarrier reports whether the wave has ended.
func (w *wave) runToBarrier() bool {
	for w.waits = false; !w.ended && !w.waits; {
		in := w.insts[w.PC()-w.base]
		if w.steps++; in == nil || w.steps > maxSteps {
			gputest.Fail("the wave is lost, or does not end")
		}
		if w.current = in; in.run == nil {
			w.prepare(in)
		}
		w.check(in)
		w.SetPC(w.PC() + in.size)
		in.run(w, in)
	}
	return w.ended
}

func (w *wave) prepare(in *instruction) {
	in.parse()
	granule := 8
	if w.device.cpu == "gfx900" {
		granule = 4
	}
	for _, o := range in.operands {
		if end := o.register + o.words; end > firstVector+granule*(1+w.field(resources1, 0, 6)) || end <= flatScratch && end > 8*(1+w.field(resources1, 6, 4)) {
			gputest.Fail("the descriptor does not ask for these registers")
		}
	}
	for _, supply := range [...]func(*instruction) func(*wave, *instruction){supplyScalar, supplyMemory, supplyVector} {
		if in.run = supply(in); in.run != nil {
			return
		}
	}
	var err error
	if in.decoded, err = w.decoder.Decode(w.image[w.PC()-w.base:]); err != nil {
		gputest.Fail("this instruction is not supplied: %v", err)
	}
	in.run = func(w *wave, _ *instruction) { w.alu.Run(w) }
}

func (w *wave) lanes() iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask := w.EXEC(); mask != 0 && yield(bits.TrailingZeros64(mask)); {
			mask &= mask - 1
		}
	}
}

func (w *wave) word(register, lane int) uint32 {
	switch pair := register &^ 1; {
	case register >= firstVector:
		return w.VRegValue(lane, register-firstVector)
	case register < flatScratch:
		return w.SRegValue(register)
	default:
		return uint32(map[int]uint64{flatScratch: w.flatScratch, vcc: w.VCC(), exec: w.EXEC()}[pair] >> (32 * (register - pair)))
	}
}

func (w *wave) setWord(register, lane int, x uint32) {
	pair := register &^ 1
	with := func(old uint64) uint64 {
		return old&^(0xFFFFFFFF<<(32*(register-pair))) | uint64(x)<<(32*(register-pair))
	}
	switch {
	case register >= firstVector:
		gputest.Put(w.VRegFile[4*(256*lane+register-firstVector):][:4], uint64(x))
	case pair == vcc:
		w.SetVCC(with(w.VCC()))
	case pair == exec:
		w.SetEXEC(with(w.EXEC()))
	case pair == flatScratch:
		w.flatScratch = with(w.flatScratch)
	default:
		gputest.Put(w.SRegFile[4*register:][:4], uint64(x))
	}
}

// read returns up to two words of an operand, with its modifiers.
func (w *wave) read(o operand, lane int) uint64 {
	x, sign := o.value, uint64(1)<<(w.current.source-1)
	for i := range min(o.words, 2) {
		x |= uint64(w.word(o.register+i, lane)) << (32 * i)
	}
	return x&^(sign*gputest.Bit(o.absolute)) ^ sign*gputest.Bit(o.negated)
}

func (w *wave) write(o operand, lane int, x uint64) {
	for i := range o.words {
		w.setWord(o.register+i, lane, uint32(x>>(32*i)))
	}
}
