module github.com/weft/weft

go 1.26.0

require (
	github.com/ebitengine/purego v0.11.3
	github.com/urfave/cli/v3 v3.14.0
	golang.org/x/sys v0.50.0
)

require (
	github.com/rogpeppe/go-internal v1.16.0
	golang.org/x/tools v0.26.0 // indirect
)
