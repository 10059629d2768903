VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)

.DEFAULT_GOAL := help
.PHONY: help demo test build lint

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-6s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# The demo is built and not started with `go run`, so that make waits for it to clean up after a Ctrl-C.
demo: build ## Show leasetune at work on a throwaway control plane
	@go build -o bin/demo ./test/demo
	@exec bin/demo bin/leasetune

# -count=1, since Go's test cache does not see the manifests and programs that the tests start.
test: ## Run every test, with the race detector and a real control plane
	@assets=$$(test/tools.sh control-plane) && KUBEBUILDER_ASSETS=$$assets go test -race -count=1 -p=1 ./...

build: ## Build bin/leasetune
	@go build -ldflags '-X main.stampedVersion=$(VERSION)' -o bin/leasetune ./cmd/leasetune

lint: ## Run golangci-lint and go vet, and check that go.mod is tidy
	@folder=$$(test/tools.sh golangci-lint) && "$$folder/golangci-lint" run
	go vet ./...
	go mod tidy -diff
