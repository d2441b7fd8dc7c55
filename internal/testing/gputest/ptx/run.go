package ptx

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/testing/gputest"
)

// windows has what a generic address is more than one in each space.
var windows = map[string]uint64{"global": 1 << 30, "const": 1 << 31, "shared": 1 << 60, "local": 1 << 61, "param": 1 << 61}

const (
	warpSize  = 32
	stackSize = 1 << 16
	maxSteps  = 1 << 28
)

type machine struct {
	functions  map[string]*function
	variables  map[string]*variable
	taken      []string // the functions whose addresses are, which count from 1
	memory     gputest.Memory
	sharedSize uint64

	launch  gputest.Launch
	block   gputest.Size
	shared  []byte
	threads []*thread
	current *instruction
	steps   int
}

type thread struct {
	*machine
	id     gputest.Size
	number int
	stack  []byte
	frames []frame
}

type frame struct {
	*function
	next   int
	base   uint64
	values []uint64
}

// Run links some modules, and runs a kernel.
func Run(launch gputest.Launch, modules ...string) error {
	m := &machine{functions: map[string]*function{}, variables: map[string]*variable{}, launch: launch, current: &instruction{text: "loading"}}
	return gputest.Catch(func() {
		for _, text := range modules {
			m.load(text)
		}
		m.run()
	}, func() string { return m.current.text })
}

func (m *machine) run() {
	var args [][]byte
	for _, arg := range m.launch.Args {
		if args = append(args, arg.Bytes); arg.IsBuffer {
			args[len(args)-1] = make([]byte, 8)
			gputest.Put(args[len(args)-1], m.memory.Map(arg.Bytes))
		}
	}
	for m.block = range m.launch.Grid.All() {
		m.shared, m.threads = gputest.Garbage(int(m.sharedSize)), nil
		for id := range m.launch.Block.All() {
			t := &thread{machine: m, id: id, number: len(m.threads)}
			t.enter(m.launch.Kernel, args)
			m.threads = append(m.threads, t)
		}
		for m.runThreads() {
			m.meet()
		}
	}
}

// runThreads reports whether any thread has not ended.
func (m *machine) runThreads() (waits bool) {
	for _, t := range m.threads {
		for len(t.frames) > 0 && t.step() {
			if m.steps++; m.steps > maxSteps {
				gputest.Fail("the kernel does not end")
			}
		}
		waits = waits || len(t.frames) > 0
	}
	return waits
}

func (m *machine) addressOf(name string) uint64 {
	if v := m.variables[name]; v != nil {
		return v.offset
	}
	if !slices.Contains(m.taken, name) {
		m.taken = append(m.taken, name)
	}
	return uint64(slices.Index(m.taken, name) + 1)
}

func (t *thread) top() *frame { return &t.frames[len(t.frames)-1] }

func (t *thread) waitsAt() *instruction { return &t.top().code[t.top().next] }

func (t *thread) bytesOf(v *variable) []byte { return t.stack[t.top().base+v.offset:][:v.size] }

func (t *thread) enter(name string, args [][]byte) {
	f := t.functions[name]
	if f == nil || len(f.params) != len(args) {
		gputest.Fail("no function %s takes %d arguments", name, len(args))
	}
	base := (uint64(len(t.stack)) + 255) &^ 255
	if t.stack = append(t.stack, gputest.Garbage(int(base+f.frameSize)-len(t.stack))...); len(t.stack) > stackSize {
		gputest.Fail("the stack overflows")
	}
	t.frames = append(t.frames, frame{function: f, base: base, values: slices.Repeat([]uint64{0xBAD0BAD1BAD2BAD3}, len(f.registers)+1)})
	for i, arg := range args {
		if copy(t.bytesOf(&f.params[i]), arg); uint64(len(arg)) != f.params[i].size {
			gputest.Fail("argument %d of %s has %d bytes, and its parameter %d", i, name, len(arg), f.params[i].size)
		}
	}
}

func (t *thread) call(in *instruction) {
	callee := slices.IndexFunc(in.operands, func(o operand) bool { return o.list == nil })
	name := in.operands[callee].name
	if name == "" {
		name = t.taken[t.read(in.operands[callee])-1]
	}
	var args [][]byte
	for _, arg := range in.operands[callee+1].list {
		args = append(args, t.bytesOf(arg.local))
	}
	t.enter(name, args)
}

func (t *thread) leave() {
	var result []byte
	if f := t.top(); len(f.results) > 0 {
		result = t.bytesOf(&f.results[0])
	}
	if t.stack, t.frames = t.stack[:t.top().base], t.frames[:len(t.frames)-1]; result != nil {
		place := t.bytesOf(t.top().code[t.top().next-1].operands[0].list[0].local)
		if copy(place, result); len(place) != len(result) {
			gputest.Fail("a result has %d bytes, and its place %d", len(result), len(place))
		}
	}
}

func (t *thread) read(o operand) uint64 {
	switch {
	case o.register != 0:
		return t.top().values[o.register] ^ gputest.Bit(o.inverted) + o.value
	case o.local != nil:
		return t.top().base + o.local.offset + o.value
	case o.name == "":
		return o.value
	case o.name == "WARP_SZ":
		return warpSize
	case o.name == "%laneid":
		return uint64(t.number % warpSize)
	}
	if name, axis, isSpecial := strings.Cut(o.name, "."); isSpecial {
		sizes := map[string]gputest.Size{"%tid": t.id, "%ctaid": t.block, "%ntid": t.launch.Block.Full(), "%nctaid": t.launch.Grid.Full()}
		return uint64(sizes[name][axis[0]-'x'])
	}
	return t.addressOf(o.name) + o.value
}

func (t *thread) write(o operand, x uint64) { t.top().values[o.register] = x }

// step reports false, and does nothing, if the thread must wait for others.
func (t *thread) step() bool {
	f, in := t.top(), t.waitsAt()
	if t.current = in; in.guard != nil && t.read(*in.guard)&1 == 0 {
		f.next++
		return true
	}
	if in.name == "bar" || in.name == "barrier" || in.name == "shfl" || in.name == "vote" || in.name == "activemask" {
		return false
	}
	switch f.next++; in.name {
	case "bra":
		f.next = f.labels[in.operands[0].name]
	case "call":
		t.call(in)
	case "ret":
		t.leave()
	case "exit":
		t.frames = nil
	case "trap":
		gputest.Fail("the kernel traps")
	case "fence", "membar":
	case "ld", "st":
		t.transfer(in)
	case "atom":
		t.atomic(in)
	case "cvta":
		t.write(in.operands[0], t.read(in.operands[1])+windows[spaceOf(in)]*(1-2*gputest.Bit(in.has("to"))))
	default:
		t.compute(in)
	}
	return true
}

func spaceOf(in *instruction) string {
	for _, suffix := range in.suffixes {
		if windows[suffix] != 0 {
			return suffix
		}
	}
	return ""
}

func (t *thread) at(in *instruction, o operand, size int) []byte {
	address := t.read(o) + windows[spaceOf(in)]
	if address%uint64(size) != 0 {
		gputest.Fail("%#x is not aligned", address)
	}
	switch {
	case o.local != nil:
		return gputest.Within(t.bytesOf(o.local), o.value, size)
	case address >= windows["local"]:
		return gputest.Within(t.stack, address-windows["local"], size)
	case address >= windows["shared"]:
		return gputest.Within(t.shared, address-windows["shared"], size)
	}
	return t.memory.At(address, size)
}

func (t *thread) transfer(in *instruction) {
	data, address, k := in.operands[0], in.operands[1], in.kinds[0]
	if in.name == "st" {
		data, address = address, data
	}
	lanes, size := data.list, int(k.Width/8)
	if lanes == nil {
		lanes = []operand{data}
	}
	bytes := t.at(in, address, size*len(lanes))
	for i, lane := range lanes {
		if in.name == "st" {
			gputest.Put(bytes[i*size:][:size], t.read(lane))
		} else {
			t.write(lane, k.extend(gputest.Get(bytes[i*size:][:size])))
		}
	}
}

func (t *thread) atomic(in *instruction) {
	k, x := in.kinds[0], t.read(in.operands[2])
	bytes := t.at(in, in.operands[1], int(k.Width/8))
	old := gputest.Get(bytes)
	switch name := in.suffixes[len(in.suffixes)-2]; {
	case k.family == 'f':
		gputest.Put(bytes, k.Bits(k.Float(old)+k.Float(x)))
	case name != "cas":
		gputest.Put(bytes, k.Update(name, k.family == 's', old, x))
	case old == k.Zero(x):
		gputest.Put(bytes, t.read(in.operands[3]))
	}
	t.write(in.operands[0], old)
}

// meet does the exchanges that the lanes of a warp wait at or, if there are none, lets all pass their barrier.
func (m *machine) meet() {
	exchanged := false
	for warp := range slices.Chunk(m.threads, warpSize) {
		groups := map[*instruction][]*thread{}
		for _, t := range warp {
			if len(t.frames) > 0 && (!strings.HasPrefix(t.waitsAt().name, "bar") || t.waitsAt().has("warp")) {
				groups[t.waitsAt()], exchanged = append(groups[t.waitsAt()], t), true
			}
		}
		for in, group := range groups {
			m.current = in
			exchange(in, group)
		}
	}
	for _, t := range m.threads {
		if len(t.frames) > 0 && !exchanged {
			t.top().next++
		}
	}
}

func exchange(in *instruction, group []*thread) {
	var present, votes uint64
	var values [warpSize]uint64
	for _, t := range group {
		if present |= 1 << (t.number % warpSize); len(in.operands) > 1 {
			values[t.number%warpSize] = t.read(in.operands[1])
			votes |= t.read(in.operands[1]) & 1 << (t.number % warpSize)
		}
	}
	for _, t := range group {
		if in.name != "activemask" && uint64(uint32(t.read(in.operands[len(in.operands)-1]))) != present {
			gputest.Fail("the lanes %#x are here, which is not the mask", present)
		}
		switch t.top().next++; {
		case in.name == "activemask":
			t.write(in.operands[0], present)
		case in.name == "shfl":
			t.write(in.operands[0], values[sourceLane(in, t.number%warpSize, int(t.read(in.operands[2])&31), int(t.read(in.operands[3])))])
		case in.name == "vote":
			outcomes := map[string]uint64{"ballot": votes, "all": gputest.Bit(votes == present), "any": gputest.Bit(votes != 0), "uni": gputest.Bit(votes%present == 0)}
			t.write(in.operands[0], outcomes[in.suffixes[1]])
		}
	}
}

func sourceLane(in *instruction, lane, by, control int) int {
	segment := control >> 8 & 31
	bound := lane&segment | control&31&^segment
	from := map[string]int{"up": lane - by, "down": lane + by, "bfly": lane ^ by, "idx": lane&segment | by&^segment}[in.suffixes[1]]
	if beyond := cmp.Compare(from, bound); beyond != 0 && in.has("up") == (beyond < 0) {
		return lane
	}
	return from
}
