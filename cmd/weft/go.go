package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/token"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/golang/gokernel"
	"github.com/weft/weft/internal/golang/gosource"
)

func goCommand() *cli.Command {
	return &cli.Command{
		Name:      "go",
		Usage:     "write vectorized assembly for the kernels of Go packages",
		ArgsUsage: "[DIR | DIR/...]... | IN.ll [OTHER.ll]",
		Description: `For each function below a comment "//weft:kernel Name", it writes Name, with the same signature.
Add "reassociate" to the comment to let floating-point sums be reordered.

   weft go ./...
   weft go -package kernels -o ./kernels kernels.ll
   weft go -package kernels -o ./kernels amd64.ll arm64.ll`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "check", Usage: "write nothing, and fail if the generated files are stale"},
			&cli.StringFlag{Name: "package", Usage: "make a package of this `NAME` from IR"},
			&cli.StringFlag{Name: "o", Usage: "write the package that is made from IR to `DIR`", Value: "."},
		},
		Action: generateGo,
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func namesPackages(pattern string) bool {
	return isFolder(pattern) || strings.HasSuffix(filepath.ToSlash(pattern), "/...")
}

func generateGo(_ context.Context, c *cli.Command) error {
	patterns := c.Args().Slice()
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	switch other := slices.IndexFunc(patterns, func(pattern string) bool { return !namesPackages(pattern) }); {
	case other >= 0 && (len(patterns) > 2 || slices.ContainsFunc(patterns, namesPackages)):
		return fmt.Errorf("%s is no folder: weft go takes folders, or one or two files of IR, after its flags",
			patterns[other])
	case other >= 0:
		return generateFromIR(c)
	case c.IsSet("package") || c.IsSet("o"):
		return errors.New("-package and -o are for IR: the kernels of a Go package are written beside it")
	}
	var problems []error
	for _, pattern := range patterns {
		problems = append(problems, generateKernels(pattern, c.Bool("check")))
	}
	return errors.Join(problems...)
}

// generateKernels goes on after a package that has a problem, so that one run shows them all.
func generateKernels(pattern string, onlyChecks bool) error {
	folders, err := gosource.Folders(pattern)
	problems, found := []error{err}, false
	for _, dir := range folders {
		p, err := gokernel.Load(dir)
		if p != nil {
			err = writeKernels(p, onlyChecks)
		} else if _, missing := os.Stat(filepath.Join(dir, gosource.PlainFile)); err == nil && missing == nil {
			err = updateFiles(dir, nil, onlyChecks) // its last kernel is gone
		} else if err == nil {
			continue
		}
		problems, found = append(problems, err), true
	}
	if err == nil && !found {
		return errNoKernel(pattern)
	}
	return errors.Join(problems...)
}

func errNoKernel(pattern string) error {
	return fmt.Errorf("no function in %s has a %s comment", pattern, gosource.Directive)
}

func writeKernels(p *gokernel.Package, onlyChecks bool) error {
	files, err := p.Generate(goasm.Options{Options: compile.Optimized()})
	if err != nil {
		return err
	}
	if err := updateFiles(p.Package.Dir, files, onlyChecks); err != nil || onlyChecks {
		return err
	}
	_, err = os.Stdout.WriteString(p.Report())
	return err
}

func generateFromIR(c *cli.Command) error {
	var p *goasm.Package
	for _, path := range c.Args().Slice() {
		m, _, err := readModule(c, path)
		if err != nil {
			return err
		}
		if !token.IsIdentifier(c.String("package")) {
			return errors.New("-package must give the name of the Go package to make from IR")
		}
		err = compile.Guard(m, func() {
			if part := goasm.FromIR(m, c.String("package")); p == nil {
				p = part
			} else {
				p.Join(part)
			}
		})
		if err != nil {
			return err
		}
	}
	files, err := p.Files(compile.Optimized())
	if err != nil {
		return err
	}
	return updateFiles(c.String("o"), files, c.Bool("check"))
}

// updateFiles makes some files the generated ones of a folder, and removes any others.
// It changes nothing if a file of the user's is in the way.
func updateFiles(dir string, files []goasm.File, onlyChecks bool) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	texts := map[string][]byte{} // none for a file that is to go
	for _, entry := range entries {
		if gokernel.IsGenerated(entry.Name()) {
			texts[entry.Name()] = nil
		}
	}
	for _, file := range files {
		texts[file.Name] = file.Text
	}
	var stale []goasm.File
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		file := goasm.File{Name: filepath.Join(dir, name), Text: texts[name]}
		old, err := os.ReadFile(file.Name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		old = bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n"))
		isUsers := err == nil && !bytes.Contains(old, []byte(goasm.Header))
		switch {
		case isUsers && file.Text != nil:
			return fmt.Errorf("%s was not generated by weft, so it is left alone: rename it", file.Name)
		case isUsers || bytes.Equal(old, file.Text):
		case onlyChecks:
			return fmt.Errorf("%s is stale: run weft go", file.Name)
		default:
			stale = append(stale, file)
		}
	}
	for _, file := range stale {
		if err := updateFile(file); err != nil {
			return err
		}
	}
	return nil
}

func updateFile(file goasm.File) error {
	if file.Text == nil {
		return os.Remove(file.Name)
	}
	if err := os.MkdirAll(filepath.Dir(file.Name), 0o777); err != nil {
		return err
	}
	return writeOutput(file.Name, func(out io.Writer) error {
		_, err := out.Write(file.Text)
		return err
	})
}
