package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weft/weft/internal/testing/filetest"
	"github.com/weft/weft/internal/testing/oracle"
)

var update = flag.Bool("update", false, "rewrite the expected text in the scripts and the file tests")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"weft": main}) }

// In a script, `need TOOL...` puts oracles on the path, or skips the rest.
func need(ts *testscript.TestScript, _ bool, tools []string) {
	t := ts.Value(scriptTest{}).(testing.TB)
	for _, tool := range tools {
		path, err := oracle.FindLLVM(tool)
		if tool == "linux/amd64" && runtime.GOOS+"/"+runtime.GOARCH != tool {
			t.Skip("this needs linux/amd64")
		} else if tool == "linux/amd64" {
			continue
		} else if err != nil {
			path = oracle.Tool(t, tool)
		}
		ts.Setenv("PATH", filepath.Dir(path)+string(os.PathListSeparator)+ts.Getenv("PATH"))
	}
}

type scriptTest struct{}

func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update, Cmds: map[string]func(*testscript.TestScript, bool, []string){"need": need},
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Setenv("WARM_GOCACHE", strings.TrimSpace(string(cache)))
			env.Values[scriptTest{}] = env.T()
			return nil
		},
	})
}

// TestFiles runs the .ll files beside the internal packages. It stands here since TestMain puts weft on the path.
func TestFiles(t *testing.T) { filetest.Run(t, "../../internal", *update) }
