VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
IMG ?= leasetune:dev
# PLATFORM may be linux/arm64, or linux/amd64,linux/arm64. CONTAINER_TOOL is by default the first of docker, podman and
# buildah that works, and IMAGE_FLAGS go to its build command.
# COMPONENTS names folders of deploy/components to install beside deploy/default, as in COMPONENTS="handover monitoring".
export VERSION IMG PLATFORM CONTAINER_TOOL COMPONENTS
DIST_PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

# As in the Dockerfile, so that the targets share one build cache.
STATIC = CGO_ENABLED=0 GOFLAGS="$$(go env GOFLAGS) -trimpath"
# -count=1, since Go's test cache does not see the manifests and programs that the tests start.
TEST_FLAGS = -count=1 -timeout=45m
PLAIN_TEST = $(STATIC) go test $(TEST_FLAGS)
# The race detector needs a C compiler, and has every library compiled a second time.
RACE_TEST = go test -race -p=1 $(TEST_FLAGS)
GO_TEST = $(if $(filter true,$(RACE)),$(RACE_TEST),$(PLAIN_TEST))
PRODUCT = ./cmd/... ./deploy/... ./internal/... ./policy/... ./webhook/...
# In virtual time, Go 1.26's race detector crashes if two threads fire timers at once. So those tests get one thread each.
RACE_TEST_ALL = $(RACE_TEST) -p=2 -cpu=1 $(PRODUCT) && $(RACE_TEST) ./test/...
TEST_ALL = $(if $(filter true,$(RACE)),$(RACE_TEST_ALL),$(PLAIN_TEST) ./...)

.DEFAULT_GOAL := help
.PHONY: help demo test test-unit test-oldest test-karpenter e2e outage bench build lint lint-modules lint-windows image deploy dist overlay

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "make %-15s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# The demo is built and not started with `go run`, so that make waits for it to clean up after a Ctrl-C.
demo: build ## Show leasetune at work on a throwaway control plane
	@$(STATIC) go build -o bin/demo ./test/demo
	@exec bin/demo bin/leasetune

test: ## Run the tests, with a real control plane. RACE=true adds the race detector
	@assets=$$(test/tools.sh control-plane) && export KUBEBUILDER_ASSETS="$$assets" && \
		$(TEST_ALL) && cd test/e2e && $(GO_TEST) ./manifests

# These tests start no program, so Go's test cache sees all that they depend on.
test-unit: ## Run the tests that need no control plane, unless nothing has changed since they passed
	@$(STATIC) go test $(PRODUCT) ./test/internal/...

test-oldest: ## Run the control-plane tests on the oldest Kubernetes that leasetune supports
	@assets=$$(test/tools.sh oldest-control-plane) && export KUBEBUILDER_ASSETS="$$assets" && \
		$(GO_TEST) -p=1 ./test/demo ./test/install ./test/integration && cd test/e2e && $(GO_TEST) ./manifests

test-karpenter: ## Run Karpenter's own controller against the component karpenter (needs Go 1.26.6)
	@assets=$$(test/tools.sh control-plane) && export KUBEBUILDER_ASSETS="$$assets" && cd test/karpenter && $(PLAIN_TEST) ./...

e2e: ## Build the image and install it on a real node (needs root, on Debian or Ubuntu)
	@$(STATIC) test/e2e/run.sh

outage: ## Put real leaders through outages, crashes, partitions and full queues (takes six minutes)
	@$(STATIC) go test -tags=outage -count=1 -parallel=50 -timeout=20m -v ./test/outage

# BENCH_FLAGS=-quick runs only the race between the contenders. BENCH_FLAGS=-update writes the figures into the manual.
bench: build ## Measure what a Pod costs, beside the alternatives (needs Linux and an idle machine)
	@$(STATIC) go build -ldflags '-s -w' -o bin/ ./test/bench/...
	@exec bin/bench $(BENCH_FLAGS)

build: ## Build bin/leasetune
	@$(STATIC) go build -ldflags "-s -w -X main.stampedVersion=$$VERSION" -o bin/leasetune ./cmd/leasetune

lint: lint-modules lint-windows ## Run the two checks below

# golangci-lint caches its findings with their absolute paths, and reads the nolint comments from those paths later.
# Each checkout therefore needs a cache of its own.
lint-modules: ## Run golangci-lint and go vet on each Go module, and check that its go.mod is tidy
	@folder=$$(test/tools.sh golangci-lint) && export $(STATIC) GOLANGCI_LINT_CACHE="$$PWD/bin/lint-cache" && for module in . test/e2e test/karpenter; do \
		(cd $$module && "$$folder/golangci-lint" run && go vet -tags=outage ./... && go mod tidy -diff) || exit; done

lint-windows: ## Run go vet on the product as it is built for Windows
	@$(STATIC) GOOS=windows go vet ./cmd/... ./internal/... ./policy/... ./webhook/...

image: ## Build the image IMG
	@deploy/image.sh $(IMAGE_FLAGS)

deploy: overlay ## Install deploy/default with the image IMG and any COMPONENTS, in kubectl's current cluster
	kubectl apply -k bin/overlay
	kubectl rollout status deployment leasetune -n leasetune-system --timeout=5m

dist: overlay ## Build archives for DIST_PLATFORMS, and the chart and an install.yaml for the image IMG, into dist
	@folder=$$(test/tools.sh kubectl) && "$$folder/kubectl" kustomize bin/overlay >bin/install.yaml
	@$(STATIC) go run ./deploy/internal/dist -version "$$VERSION" -image "$$IMG" $(DIST_PLATFORMS) <bin/install.yaml

# This is deploy/default with the image IMG and the COMPONENTS. It lies in bin, which git ignores.
overlay:
	@case $$IMG in '' | *[!A-Za-z0-9._:/@-]*) \
		echo "IMG is not an image's name; write one such as registry.example.com/leasetune:v1" >&2 && exit 1 ;; esac
	@for name in $$COMPONENTS; do grep -qsx 'kind: Component' "deploy/components/$$name/kustomization.yaml" || { \
		echo "COMPONENTS holds $$name, which is no component; write names from deploy/components, such as handover" >&2 && exit 1; }; done
	@mkdir -p bin/overlay
	@printf '%s\n' 'resources: [../../deploy/default]' 'patches:' '- target: {kind: Deployment}' '  patch: |' \
		"    - {op: replace, path: /spec/template/spec/containers/0/image, value: \"$$IMG\"}" >bin/overlay/kustomization.yaml
	@[ -z "$$COMPONENTS" ] || { echo 'components:' && printf -- '- ../../deploy/components/%s\n' $$COMPONENTS; } >>bin/overlay/kustomization.yaml
