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
      ignore-rules: [rela]
    staticcheck:
      # The instruction tables spell out an opcode of 0x00 like any other.
      checks: [all, -QF1002, -QF1003, -SA4016]
  exclusions:
    rules:
      # Generated kernels negate conditions, and their line directives put that in the plain source.
      - {path: examples/, text: QF1001}
formatters:
  enable:
    - gofmt
