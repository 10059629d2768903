version: "2"
run:
  build-tags: [outage]
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard:
      rules:
        # A test checks the imports between our own packages against the table in docs/contributing.md.
        policy-has-no-cluster-client:
          files: ["**/policy/**", "!$test"]
          deny:
            - {pkg: k8s.io/client-go, desc: the planner does no I/O}
            - {pkg: sigs.k8s.io/controller-runtime, desc: the planner does no I/O}
        rollout-only-compares:
          files: ["**/internal/rollout/**", "!$test"]
          deny:
            - {pkg: github.com/leasetune/leasetune/internal/audit, desc: no verdict may decide what is restarted}
        the-binary-stays-small:
          files: ["!**/test/**", "!**/deploy/**", "!**/internal/fixture/**", "!$test"]
          deny:
            - {pkg: html/template, desc: it keeps the linker from dropping unused methods}
            - {pkg: text/template, desc: it keeps the linker from dropping unused methods}
            - {pkg: sigs.k8s.io/controller-runtime/pkg/envtest, desc: only tests need it}
            - {pkg: github.com/alecthomas/kingpin, desc: only tests need it}
            - {pkg: github.com/google/go-cmp, desc: only tests need it}
            - {pkg: github.com/leasetune/leasetune/test, desc: only tests need it}
            - {pkg: github.com/leasetune/leasetune/internal/fixture, desc: only tests need it}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/leasetune/leasetune]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
