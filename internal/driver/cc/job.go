package cc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/driver/compile"
)

// Job is one command of a plan.
type Job struct {
	Command []string
	// BackEnd is nil, or says how to compile the IR that the command prints.
	BackEnd *BackEnd
}

// BackEnd is weft's part in compiling a source file.
type BackEnd struct {
	Source, Output string
	Form           compile.Form
	Options        compile.Options
}

func isFrontEnd(command []string) bool { return len(command) > 1 && command[1] == "-cc1" }

// formOfAction has the actions of clang's front end that end in LLVM's code generator.
var formOfAction = map[string]compile.Form{"-emit-obj": compile.Object, "-S": compile.Assembly}

func generatesCode(command []string) bool {
	generates := false
	for _, arg := range command {
		// The last action counts, and -Xclang can add one.
		if _, isCode := formOfAction[arg]; isCode {
			generates = true
		} else if arg == "-emit-llvm" || arg == "-emit-pch" || arg == "-ast-dump" {
			generates = false
		}
	}
	return generates && isFrontEnd(command)
}

// unsupported has the front end's options that ask something of the code generator, and leave no trace in the IR.
// Each comes with the flag that users write for it. What does leave a trace is judged by package request.
var unsupported = map[string]string{
	"-exception-model=sjlj":             "-fsjlj-exceptions",
	"-fbasic-block-address-map":         "-fbasic-block-address-map",
	"-fbasic-block-sections":            "-fbasic-block-sections",
	"-fembed-bitcode":                   "-fembed-bitcode",
	"-femulated-tls":                    "-femulated-tls",
	"-fexperimental-call-graph-section": "-fexperimental-call-graph-section",
	"-fjmc":                             "-fjmc",
	"-fms-hotpatch":                     "-fms-hotpatch",
	"-fno-use-init-array":               "-fno-use-init-array",
	"-fno-zero-initialized-in-bss":      "-fno-zero-initialized-in-bss",
	"-fstack-size-section":              "-fstack-size-section",
	"-mtls-size":                        "-mtls-size",
	"-stack-usage-file":                 "-fstack-usage",
}

// harmlessToLLVM has the options of LLVM itself that clang adds unasked, or that only tune debug information.
var harmlessToLLVM = []string{"-treat-scalable-fixed-error-as-warning", "-generate-arange-section", "-generate-type-units"}

// newJob returns a command as it is, or, if it would generate code, as one that prints IR for weft.
func newJob(command []string) (Job, error) {
	if !generatesCode(command) {
		return Job{Command: command}, nil
	}
	t := translation{}
	for rest := command; len(rest) > 0; {
		used, err := t.option(rest)
		if err != nil {
			return Job{}, err
		}
		rest = rest[used:]
	}
	if t.Options.Optimize {
		t.Options.Passes = compile.AllPasses
	}
	if !t.vectorizes {
		t.Options.Passes &^= compile.VectorPasses
	}
	// Unrolling is left to weft too, which does it after it has vectorized.
	return Job{Command: append(t.frontEnd, "-fno-unroll-loops"), BackEnd: &t.BackEnd}, nil
}

// translation shares the options of one command between clang's front end and weft.
type translation struct {
	BackEnd
	frontEnd   []string
	vectorizes bool
}

// option takes the first of the arguments, with its value, and returns how many that were.
func (t *translation) option(args []string) (used int, err error) {
	arg, next := args[0], ""
	if len(args) > 1 {
		next = args[1]
	}
	name, value, _ := strings.Cut(arg, "=")
	for _, key := range []string{arg, name} {
		if flag, refused := unsupported[key]; refused {
			return 0, fmt.Errorf("%s is not supported", flag)
		}
	}
	switch name {
	case "-emit-obj", "-S":
		t.Form = formOfAction[name]
		t.frontEnd = append(t.frontEnd, "-emit-llvm")
		return 1, nil
	case "-o":
		t.Output = next
		t.frontEnd = append(t.frontEnd, "-o", "-")
		return 2, nil
	case "-vectorize-loops":
		t.vectorizes = true
		return 1, nil
	case "-vectorize-slp", "-funroll-loops":
		return 1, nil
	case "-fveclib":
		if value == "SLEEF" {
			value = "sleefgnuabi" // llc's name for it, which weft follows
		}
		t.Options.Library, err = veclib.Lookup(value)
		return 1, err
	case "-mllvm":
		if !slices.Contains(harmlessToLLVM, next) {
			return 0, fmt.Errorf("LLVM's own option %s is not supported", next)
		}
		return 2, nil
	case "-main-file-name":
		t.Source = next
		t.frontEnd = append(t.frontEnd, arg, next)
		return 2, nil
	case "-ffunction-sections":
		t.Options.FunctionSections = true
	case "-fdata-sections":
		t.Options.DataSections = true
	case "-O0":
		t.Options.Optimize = false
	default:
		t.Options.Optimize = t.Options.Optimize || strings.HasPrefix(arg, "-O")
	}
	t.frontEnd = append(t.frontEnd, arg)
	return 1, nil
}
