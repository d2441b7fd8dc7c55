package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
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
	interrupts := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(interrupts, s)
		}
	}
	defer signal.Stop(interrupts)
	draft, err := os.OpenFile(fmt.Sprintf("%s.%d.tmp", path, os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return cannotWrite(path, err)
	}
	written := make(chan error, 1)
	go func() { written <- write(draft) }()
	select {
	case err = <-written:
	case s := <-interrupts:
		err = interrupted{s.(syscall.Signal)}
	}
	if err = cmp.Or(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}

// interrupted is the error of a command that a signal stopped.
type interrupted struct{ signal syscall.Signal }

func (i interrupted) Error() string { return i.signal.String() }

// exitStatus returns 1, or after an interrupt what a shell would show for it.
func exitStatus(err error) int {
	if i, ok := errors.AsType[interrupted](err); ok {
		return 128 + int(i.signal)
	}
	return 1
}
