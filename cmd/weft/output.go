package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// writeOutput replaces a file only once write has succeeded. A device or a pipe is written as it is.
func writeOutput(path string, write func(io.Writer) error) error {
	if path == standard {
		return write(os.Stdout)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
		return replaceFile(path, write)
	}
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cannotWrite(path, err)
	}
	return cmp.Or(write(device), device.Close())
}

func cannotWrite(path string, opening error) error {
	return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(opening))
}

// replaceFile writes a draft beside the file, and renames it. A failure or an interrupt takes the draft away.
func replaceFile(path string, write func(io.Writer) error) error {
	ctx, stop := untilInterrupted(context.Background())
	defer stop()
	draft, err := os.OpenFile(fmt.Sprintf("%s.%d.tmp", path, os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return cannotWrite(path, err)
	}
	written := make(chan error, 1)
	go func() { written <- write(draft) }()
	select {
	case err = <-written:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err = cmp.Or(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}
