//go:build !arm64

package load

// flushCode has nothing to do where the caches are coherent.
func flushCode([]byte) {}
