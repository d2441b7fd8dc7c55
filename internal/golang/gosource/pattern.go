package gosource

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Folders returns the folders that a pattern like ./... stands for, each after those that it imports.
// Anything else stands for itself.
func Folders(pattern string) ([]string, error) {
	root, isTree := strings.CutSuffix(filepath.ToSlash(pattern), "/...")
	if !isTree {
		return []string{pattern}, nil
	}
	config := configFor(root, packages.NeedName|packages.NeedFiles|packages.NeedImports|packages.NeedDeps)
	listed, err := packages.Load(config, "./...")
	if err != nil {
		return nil, fmt.Errorf("cannot list the Go packages in %s: %w", pattern, err)
	}
	top, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	var folders []string
	for p := range packages.Postorder(listed) {
		if !slices.Contains(listed, p) {
			continue
		}
		below, err := filepath.Rel(top, p.Dir)
		if err != nil {
			return nil, errors.Join(errorsOf(p), err)
		}
		folders = append(folders, filepath.Join(root, below))
	}
	return withUnlisted(folders, root)
}

// withUnlisted adds the folders of a tree whose files are all for other platforms, so that a kernel there is noticed.
func withUnlisted(folders []string, root string) ([]string, error) {
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		_, noModule := os.Stat(filepath.Join(path, "go.mod"))
		name := entry.Name()
		isApart := name == "testdata" || name == "vendor" || name[0] == '.' || name[0] == '_' || noModule == nil
		if isApart && path != root {
			return filepath.SkipDir
		}
		if !slices.Contains(folders, filepath.Clean(path)) {
			folders = append(folders, filepath.Clean(path))
		}
		return nil
	})
	return folders, err
}
