#!/usr/bin/env bash
# Builds the image from the Dockerfile, starts a real one-node cluster, and runs the tests in ./node against it.
# Its arguments go to those tests. All but the installing and compiling happens in private network, mount and process
# namespaces, so nothing reaches another host and no process outlives the script.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)

die() { echo "e2e: $*" >&2 && exit 1; }

install_packages() {
	local missing=()
	need() { [[ -e $1 ]] || command -v "$1" >/dev/null || missing+=("$2"); }
	need containerd containerd
	need runc runc
	need /usr/lib/cni/bridge containernetworking-plugins
	need ip iproute2
	need iptables iptables
	need conntrack conntrack
	need buildah buildah
	need openssl openssl
	need /usr/share/doc/busybox-static busybox-static
	((${#missing[@]})) || return 0
	command -v apt-get >/dev/null || die "install these, as Debian names them: ${missing[*]}"
	echo "Installing ${missing[*]}"
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes "${missing[@]}" >/dev/null
}

prepare() {
	((EUID == 0)) || die "a kubelet needs root: run sudo -E env \"PATH=\$PATH\" make e2e"
	install_packages
	E2E_BIN=$("$root/test/tools.sh" node)
	E2E_HELM=$("$root/test/tools.sh" helm-4)
	E2E_DIR=$(mktemp -d)
	export E2E_BIN E2E_HELM E2E_DIR
	trap 'rm -rf "$E2E_DIR"' EXIT

	echo "Compiling cert-manager and the tests"
	go mod download -C "$root"
	go build -C "$root" -o "$E2E_DIR/bin/" ./cmd/leasetune
	go build -C "$here" -o "$E2E_DIR/certmanager" ./certmanager
	go build -C "$here" -o "$E2E_DIR/manager" ./manager
	go test -C "$here" -c -o "$E2E_DIR/node.test" ./node
	cp -r --no-preserve=mode "$(go list -C "$here" -m -f '{{.Dir}}' github.com/cert-manager/cert-manager)/deploy/crds" "$E2E_DIR"
	unshare --net --mount --uts --pid --fork --kill-child --mount-proc "$here/run.sh" "$@"
}

if (($$ != 1)); then
	prepare "$@"
	exit
fi

# shellcheck source-path=SCRIPTDIR
. "$here/images.sh"
. "$here/cluster.sh"
PATH=$E2E_DIR/bin:$E2E_BIN:$E2E_HELM:$PATH
# The caller's cluster and proxies have no part in this.
export KUBECONFIG=$E2E_DIR/node/kubeconfig KUBERC=off HELM_CONFIG_HOME=$E2E_DIR/helm HELM_CACHE_HOME=$E2E_DIR/helm HELM_DATA_HOME=$E2E_DIR/helm
unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY

isolate
cd "$E2E_DIR/node"
echo "Building the images"
build_images
echo "Starting the node"
start_cluster
cd "$root"
"$E2E_DIR/node.test" -test.v -test.failfast -test.timeout=30m "$@" || {
	kubectl get pods,events --all-namespaces | tail -n 30
	tail -n 5 "$E2E_DIR"/node/*.log
	exit 1
}
