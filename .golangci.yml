version: "2"
run:
  build-tags: [netgo, osusergo, e2e, gpu, kueue, long]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, durationcheck, errorlint, ginkgolinter, gocritic, intrange, nilerr, nolintlint, revive, unconvert, unparam, usetesting, wastedassign]
  settings:
    revive:
      rules:
        - {name: exported, arguments: [disableStutteringCheck]}
        - name: package-comments
        - name: indent-error-flow
        - name: unused-parameter
        - name: context-as-argument
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [pgmbench.io]
