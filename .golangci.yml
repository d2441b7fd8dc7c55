version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - unconvert
    - usestdlibvars
  settings:
    misspell:
      ignore-rules: [modelled]
formatters:
  enable:
    - gofmt
