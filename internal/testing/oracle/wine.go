package oracle

import (
	"path/filepath"
	"testing"
)

// Wine returns the start of a command that runs a program for Windows on amd64, in a new installation.
func Wine(t testing.TB) []string {
	t.Helper()
	wine, server, linker := Tool(t, "wine"), Tool(t, "wineserver"), LLVM(t, "lld-link")
	prefix := t.TempDir()
	env := []string{"env", "WINEPREFIX=" + prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml="}
	t.Cleanup(func() {
		_, _ = Output("", append(env, server, "--kill")...) // which fails if it has ended by itself
		Run(t, "", append(env, server, "--wait")...)
	})
	Run(t, "", append(env, wine, "wineboot", "--init")...)

	// Go's runtime needs a library that Wine 8 lacks. Its one function can be forwarded to an older one.
	object := filepath.Join(t.TempDir(), "empty.obj")
	Run(t, "", LLVM(t, "llvm-mc"), "-triple=x86_64-windows", "-filetype=obj", "-o", object)
	Run(t, "", linker, "/dll", "/noentry", "/export:ProcessPrng=advapi32.SystemFunction036", object,
		"/out:"+filepath.Join(prefix, "drive_c", "windows", "system32", "bcryptprimitives.dll"))
	return append(env, wine)
}
