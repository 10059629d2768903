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
        # These two rules keep the injector below the tools around it. The table is in docs/contributing.md.
        policy-is-at-the-bottom:
          files: ["**/policy/**", "!$test"]
          deny:
            - {pkg: k8s.io/client-go, desc: the folder policy has no cluster client}
            - {pkg: sigs.k8s.io/controller-runtime, desc: the folder policy has no cluster client}
            - {pkg: github.com/leasetune/leasetune/webhook, desc: the webhook stands above the policy}
            - {pkg: github.com/leasetune/leasetune/internal, desc: the tools stand above the policy}
        the-webhook-imports-only-policy:
          files: ["**/webhook/**", "!$test"]
          deny:
            - {pkg: github.com/leasetune/leasetune/internal, desc: the tools stand above the webhook}
        the-binary-stays-small:
          files: ["!**/test/**", "!**/deploy/**", "!$test"]
          deny:
            - {pkg: html/template, desc: it keeps the linker from dropping unused methods}
            - {pkg: text/template, desc: it keeps the linker from dropping unused methods}
            - {pkg: sigs.k8s.io/controller-runtime/pkg/envtest, desc: only tests need it}
            - {pkg: github.com/alecthomas/kingpin, desc: only tests need it}
            - {pkg: github.com/google/go-cmp, desc: only tests need it}
            - {pkg: github.com/leasetune/leasetune/test, desc: only tests need it}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/leasetune/leasetune]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
