package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// product races a plain matrix product in Go against gonum's and OpenBLAS's. Its program is a module of its own, which
// keeps gonum out of weft's. A folder with a go.mod cannot be embedded, so that file and go.sum have other names.
func (b *bench) product() {
	b.progress("timing matrix products")
	dir := b.unpack("product")
	for _, name := range []string{"go.mod", "go.sum"} {
		check(os.Rename(filepath.Join(dir, name+".txt"), filepath.Join(dir, name)))
	}
	run(b.weft, "go", dir)
	if os.Getenv("WEFT_OPENBLAS") == "" {
		b.progress("skipping OpenBLAS: set WEFT_OPENBLAS to the path of libopenblas.so")
	}
	program := filepath.Join(dir, "product")
	run("env", "CGO_ENABLED=0", "go", "-C", dir, "build", "-o", program)
	// OpenBLAS is to choose its own kernels.
	ownChoice := []string{"env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS=1"}
	fmt.Print(run(append(ownChoice, program, "60", "500")...))
}
