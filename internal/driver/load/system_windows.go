//go:build amd64

package load

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// reserve returns pages of zeros that can be written.
func reserve(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size), nil
}

func makeExecutable(pages []byte) error {
	var old uint32
	return windows.VirtualProtect(uintptr(startOf(pages)), uintptr(len(pages)), windows.PAGE_EXECUTE_READ, &old)
}

// discard gives up the contents of pages.
func discard(pages []byte) error {
	return windows.VirtualFree(uintptr(startOf(pages)), uintptr(len(pages)), windows.MEM_DECOMMIT)
}

func release(memory []byte) error {
	return windows.VirtualFree(uintptr(startOf(memory)), 0, windows.MEM_RELEASE)
}

func openLibrary(name string) (uintptr, error) {
	library, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return uintptr(library), err
}

func findSymbol(library uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(library), name)
}

func yieldSignals() {}
