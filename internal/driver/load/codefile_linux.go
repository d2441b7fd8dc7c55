package load

import (
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// codeFile is a chunk's part of one file in memory, which is mapped only to be read and executed. The kernel writes new
// code into it, so a page can take more while other code on it runs.
type codeFile struct {
	file  *os.File
	start int64
}

// sharedFile is nil where the system forbids executable files in memory, or cannot free a part of one.
var sharedFile = sync.OnceValue(func() *os.File {
	const name = "weft-code"
	descriptor, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(descriptor), name)
	trial, err := unix.Mmap(descriptor, 0, os.Getpagesize(), unix.PROT_READ|unix.PROT_EXEC, unix.MAP_SHARED)
	if err != nil || unix.Munmap(trial) != nil || (&codeFile{file: file}).discard(0, os.Getpagesize()) != nil {
		_ = file.Close()
		return nil
	}
	return file
})

// sharedFileSize only grows, but what is discarded takes no memory. The arena's lock guards it.
var sharedFileSize int64

// mapCodeFile puts more of the file in the place of some pages. It returns nil if there can be no such file.
func mapCodeFile(pages []byte) (*codeFile, error) {
	file, start := sharedFile(), sharedFileSize
	if file == nil {
		return nil, nil
	}
	sharedFileSize += int64(len(pages))
	if err := file.Truncate(sharedFileSize); err != nil {
		return nil, err
	}
	const rights, flags = unix.PROT_READ | unix.PROT_EXEC, unix.MAP_SHARED | unix.MAP_FIXED
	_, err := unix.MmapPtr(int(file.Fd()), start, unsafe.Pointer(&pages[0]), uintptr(len(pages)), rights, flags)
	return &codeFile{file, start}, err
}

func (f *codeFile) write(offset int, contents []byte) error {
	_, err := f.file.WriteAt(contents, f.start+int64(offset))
	return err
}

func (f *codeFile) discard(offset, size int) error {
	const mode = unix.FALLOC_FL_PUNCH_HOLE | unix.FALLOC_FL_KEEP_SIZE
	return unix.Fallocate(int(f.file.Fd()), mode, f.start+int64(offset), int64(size))
}
