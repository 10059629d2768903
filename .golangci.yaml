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
        core-has-no-cluster-client:
          files:
            - "**/policy/**"
            - "!**/policy/audit/**"
            - "!**/policy/handover/**"
            - "!**/policy/internal/cluster/doctor/**"
            - "!**/policy/internal/cluster/kube/**"
            - "!**/policy/rollout/**"
            - "!**/policy/store/**"
            - "!$test"
          deny:
            - pkg: k8s.io/client-go
            - pkg: sigs.k8s.io/controller-runtime
        no-templates-in-the-binary:
          files: ["**/cmd/**", "**/policy/**", "**/webhook/**", "!$test"]
          deny:
            - {pkg: html/template, desc: it keeps the linker from dropping unused methods}
            - {pkg: text/template, desc: it keeps the linker from dropping unused methods}
        no-test-dependencies-in-the-binary:
          files: ["**/cmd/**", "**/policy/**", "**/webhook/**", "!$test"]
          deny:
            - pkg: sigs.k8s.io/controller-runtime/pkg/envtest
            - pkg: github.com/alecthomas/kingpin
            - pkg: github.com/google/go-cmp
            - pkg: github.com/leasetune/leasetune/test
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/leasetune/leasetune]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
