package explain

import (
	"crypto/md5"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/debuginfo"
)

// File is the text of a source.
type File struct {
	Name string
	IsIR bool
	// Missing says why it has no text, if it has none.
	Missing string

	text   string
	starts []int // of its lines
}

// NewFile returns a file with some text.
func NewFile(name, text string) *File {
	f := &File{Name: name, text: strings.TrimPrefix(text, "\uFEFF")}
	at := 0
	for line := range strings.Lines(f.text) {
		f.starts, at = append(f.starts, at), at+len(line)
	}
	return f
}

// ownText returns a function that gives the IR as a file, which it makes when it is first asked.
func ownText(source *ir.Source) func() *File {
	return sync.OnceValue(func() *File {
		f := NewFile(source.Locate(0).File, source.Text)
		f.IsIR = true
		return f
	})
}

// Lines returns how many lines the file has.
func (f *File) Lines() int { return len(f.starts) }

// Line returns a line, counted from 1, without its end. It is empty if there is no such line.
func (f *File) Line(n int) string {
	if n < 1 || n > len(f.starts) {
		return ""
	}
	line, _, _ := strings.Cut(f.text[f.starts[n-1]:], "\n")
	return strings.TrimSuffix(line, "\r")
}

// lineAt returns the line that holds a byte.
func (f *File) lineAt(offset int) int {
	line, _ := slices.BinarySearch(f.starts, offset+1)
	return line
}

// At returns a place in the file.
func (f *File) At(line, column int) *Place {
	return &Place{File: f.Name, Line: line, Column: column, Text: strings.TrimSpace(f.Line(line)), In: f}
}

// files reads the sources that debug information names, each once. It is safe for concurrent use.
type files struct {
	beside string // as in Options

	mu     sync.Mutex
	byPath map[string]*File
}

// maxSourceSize bounds the bytes of a source that is shown.
const maxSourceSize = 64 << 20

// described returns the file that debug information describes.
func (fs *files) described(d *debuginfo.File) *File {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.byPath == nil {
		fs.byPath = map[string]*File{}
	}
	if fs.byPath[d.Path()] == nil {
		fs.byPath[d.Path()] = fs.read(d)
	}
	return fs.byPath[d.Path()]
}

func (fs *files) read(d *debuginfo.File) *File {
	if d.Text != "" || fs.beside == "" {
		return NewFile(d.Name, d.Text)
	}
	missing := "it is not found"
	paths := []string{d.Path(), filepath.Join(fs.beside, d.Name), filepath.Join(fs.beside, filepath.Base(d.Name))}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceSize {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		if hasDigest(string(text), d.MD5) {
			return NewFile(d.Name, string(text))
		}
		missing = "it has changed since it was compiled"
	}
	return &File{Name: d.Name, Missing: missing}
}

// hasDigest reports whether a text is the one that was compiled, as far as a digest, which may be empty, can tell.
func hasDigest(text, digest string) bool {
	sum := md5.Sum([]byte(text))
	return digest == "" || strings.EqualFold(hex.EncodeToString(sum[:]), digest)
}
