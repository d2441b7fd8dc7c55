package load

import (
	"errors"
	"os"
	"sync"

	"github.com/weft/weft/internal/ir"
)

// A process may have only some 65,000 mappings, so small images are laid one after another in chunks:
//
//	[ fixed parts, executable ...       free ][ writable parts ...       free ]
//
// No address is used twice while it is mapped, so no processor or emulator can hold stale code for it. A page goes back
// to the system when its last image is closed, and a chunk when its last page does.

// Sharing says how closely an image may lie to others.
type Sharing uint8

// The degrees of sharing.
const (
	// OwnPages gives the code anonymous pages, which are written first and then made executable.
	OwnPages Sharing = iota
	// SharedPages lets it share pages with code that may be running, where the system can write to memory that is not
	// mapped for writing. Elsewhere it is OwnPages.
	SharedPages
)

const (
	chunkPartBytes = 256 << 10
	// leastAlign keeps new code out of the cache lines of code that is running.
	leastAlign = 128
)

// chunkKind tells apart the images that cannot share a chunk.
type chunkKind struct {
	sharing Sharing
	hasData bool
}

// chunk is one reservation of memory.
type chunk struct {
	memory          []byte
	file            *codeFile // behind the fixed parts, if they share pages
	fixed, writable region
	users           []int32 // by page: the images on it
	images          int
	isOpen          bool // more may be added
}

// region is the bytes of a chunk from next to end, which are still free.
type region struct{ next, end int }

// space is the memory of one image.
type space struct {
	chunk           *chunk
	fixed, writable []byte
}

var arena = struct {
	sync.Mutex
	open map[chunkKind]*chunk
}{open: map[chunkKind]*chunk{}}

func wholePages(size uint64) int { return ir.AlignUp(int(size), os.Getpagesize()) }

func allocate(fixed, writable extent, sharing Sharing) (space, error) {
	arena.Lock()
	defer arena.Unlock()
	if isLarge := max(fixed.size, writable.size) > chunkPartBytes/4; isLarge {
		c, err := newChunk(wholePages(max(fixed.size, 1)), wholePages(writable.size), OwnPages)
		if err != nil {
			return space{}, err
		}
		s, _ := c.take(fixed, writable)
		return s, nil
	}

	kind := chunkKind{sharing, writable.size > 0}
	if c := arena.open[kind]; c != nil {
		if s, fits := c.take(fixed, writable); fits {
			return s, nil
		}
		delete(arena.open, kind)
		if err := c.retire(); err != nil {
			return space{}, err
		}
	}
	dataBytes := 0
	if kind.hasData {
		dataBytes = chunkPartBytes
	}
	c, err := newChunk(chunkPartBytes, dataBytes, sharing)
	if err != nil {
		return space{}, err
	}
	arena.open[kind], c.isOpen = c, true
	s, _ := c.take(fixed, writable)
	return s, nil
}

func newChunk(fixedBytes, writableBytes int, sharing Sharing) (*chunk, error) {
	memory, err := reserve(fixedBytes + writableBytes)
	if err != nil {
		return nil, err
	}
	c := &chunk{memory: memory, fixed: region{0, fixedBytes}, writable: region{fixedBytes, len(memory)}}
	c.users = make([]int32, len(memory)/os.Getpagesize())
	if sharing == SharedPages {
		c.file, err = mapCodeFile(memory[:fixedBytes])
	}
	if err != nil {
		return nil, errors.Join(err, release(memory))
	}
	return c, nil
}

// take adds an image to a chunk, if it fits.
func (c *chunk) take(fixed, writable extent) (s space, fits bool) {
	fixed.size = max(fixed.size, 1)
	if c.file == nil {
		fixed = extent{uint64(wholePages(fixed.size)), uint64(os.Getpagesize())}
	}
	if !c.fixed.holds(fixed) || !c.writable.holds(writable) {
		return space{}, false
	}
	s = space{c, c.fixed.take(c.memory, fixed), c.writable.take(c.memory, writable)}
	c.images++
	for _, part := range [...][]byte{s.fixed, s.writable} {
		first, end := c.pagesOf(part)
		for page := first; page < end; page++ {
			c.users[page]++
		}
	}
	return s, true
}

func (r *region) startFor(e extent) int { return ir.AlignUp(r.next, max(int(e.align), leastAlign)) }

func (r *region) holds(e extent) bool { return r.startFor(e)+int(e.size) <= r.end }

func (r *region) take(memory []byte, e extent) []byte {
	start := r.startFor(e)
	r.next = start + int(e.size)
	return memory[start:r.next:r.next]
}

func (c *chunk) offsetOf(part []byte) int { return int(startOf(part) - startOf(c.memory)) }

// pagesOf returns the numbers of the pages that some of the chunk's memory lies on.
func (c *chunk) pagesOf(part []byte) (first, end int) {
	if len(part) == 0 {
		return 0, 0
	}
	offset, pageBytes := c.offsetOf(part), os.Getpagesize()
	return offset / pageBytes, (offset+len(part)-1)/pageBytes + 1
}

// retire adds no more to a chunk.
func (c *chunk) retire() error {
	c.isOpen = false
	if c.images > 0 {
		return nil
	}
	return c.release()
}

func (c *chunk) release() error {
	var err error
	if c.file != nil {
		err = c.file.discard(0, c.fixed.end)
	}
	return errors.Join(err, release(c.memory))
}

// install gives the fixed part its contents, and makes it executable.
func (s space) install(contents []byte) error {
	var err error
	if file := s.chunk.file; file != nil {
		err = file.write(s.chunk.offsetOf(s.fixed), contents)
	} else {
		copy(s.fixed, contents)
		err = makeExecutable(s.fixed)
	}
	if err == nil {
		flushCode(s.fixed[:len(contents)])
	}
	return err
}

func (s space) free() (err error) {
	c := s.chunk
	if c == nil {
		return nil
	}
	arena.Lock()
	defer arena.Unlock()
	c.images--
	if c.images == 0 && !c.isOpen {
		return c.release()
	}
	return errors.Join(c.leave(s.fixed, &c.fixed), c.leave(s.writable, &c.writable))
}

// leave takes an image off its pages in a region, and discards those that nothing else uses or is about to.
func (c *chunk) leave(part []byte, r *region) (err error) {
	pageBytes := os.Getpagesize()
	first, end := c.pagesOf(part)
	for page := first; page < end; page++ {
		c.users[page]--
		start := page * pageBytes
		isBeingFilled := c.isOpen && r.next < start+pageBytes
		switch {
		case c.users[page] > 0 || isBeingFilled:
		case c.file != nil && r == &c.fixed:
			err = errors.Join(err, c.file.discard(start, pageBytes))
		default:
			err = errors.Join(err, discard(c.memory[start:][:pageBytes]))
		}
	}
	return err
}
