#!/bin/sh
# Prints the folder that holds a tool, after installing the pinned version into the user's cache if it is not there.
#
#   test/tools.sh control-plane           etcd, kube-apiserver, kubectl and, where they can be had, the controllers
#   test/tools.sh oldest-control-plane    the same for the oldest Kubernetes that leasetune supports
#   test/tools.sh old-scheduler           a kube-scheduler whose standby counts its own lease
#   test/tools.sh node                    all of Kubernetes' programs, the kubelet included
#   test/tools.sh kubectl                 the one on the PATH, or else the control plane's
#   test/tools.sh kustomize
#   test/tools.sh helm-3
#   test/tools.sh helm-4
#   test/tools.sh golangci-lint
#   test/tools.sh promtool
set -eu

kubernetes=1.34.3
oldest_kubernetes=1.30.3
old_scheduler=1.25.3
etcd=3.4.16
# setup-envtest does not offer every patch release.
envtest_kubernetes=1.34.1
golangci_lint=2.12.2
kustomize=5.8.1
helm3=3.19.0
helm4=4.2.0

cache=${XDG_CACHE_HOME:-$HOME/.cache}/leasetune

say() { echo "$*" >&2; }
die() { say "$*" && exit 1; }

# from_conda NAME PACKAGE... prints the bin folder of a cached conda-forge environment, or fails.
from_conda() {
	prefix=$cache/$1
	shift
	for conda in micromamba mamba conda; do
		if [ ! -e "$prefix/.complete" ] && command -v "$conda" >/dev/null; then
			say "Installing $* from conda-forge into $prefix"
			rm -rf "$prefix"
			mkdir -p "$cache"
			if "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >"$prefix.log" 2>&1; then
				touch "$prefix/.complete"
			else
				say "$conda failed; see $prefix.log"
			fi
		fi
	done
	[ -e "$prefix/.complete" ] && echo "$prefix/bin"
}

kubernetes_from_conda() {
	from_conda "kubernetes-$1-etcd-$etcd" "kubernetes-server=$1" "kubernetes-client=$1" "etcd=$etcd"
}

from_setup_envtest() {
	command -v setup-envtest >/dev/null && setup-envtest use "$envtest_kubernetes" --print path
}

control_plane() {
	folder=${KUBEBUILDER_ASSETS:-}
	[ -n "$folder" ] ||
		folder=$(kubernetes_from_conda $kubernetes) ||
		folder=$(from_setup_envtest) ||
		die "No control plane: install micromamba or setup-envtest, or set KUBEBUILDER_ASSETS to a folder with etcd, kube-apiserver and kubectl."

	for program in etcd kube-apiserver kubectl; do
		[ -x "$folder/$program" ] || die "$folder has no $program: put it there, or unset KUBEBUILDER_ASSETS."
	done
	for program in kube-controller-manager kube-scheduler; do
		if [ ! -x "$folder/$program" ]; then
			[ "${CI:-}" != true ] || die "$folder has no $program, and CI leaves nothing out: install micromamba, and unset KUBEBUILDER_ASSETS."
			say "$folder has no $program: what needs it is left out. conda-forge's kubernetes-server has it."
		fi
	done
	(cd "$folder" >/dev/null && pwd)
}

kubectl_folder() {
	if path=$(command -v kubectl); then
		dirname "$path"
	else
		kubernetes_from_conda $kubernetes || die "No kubectl: put it on your PATH, or install micromamba."
	fi
}

# go_tool NAME VERSION PACKAGE prints the folder of a program from conda-forge, or else builds it from its Go package.
go_tool() {
	from_conda "$1-$2" "$1=$2" && return
	folder=$cache/$1-$2-from-source
	[ -d "$folder" ] || GOBIN=$folder go install "$3@v$2" >&2
	echo "$folder"
}

# conda-forge's prometheus has no promtool. Debian's is unpacked and not installed, which would start a server.
promtool_folder() {
	folder=$cache/promtool/usr/bin
	if path=$(command -v promtool); then
		folder=$(dirname "$path")
	elif [ ! -x "$folder/promtool" ] && command -v apt-get >/dev/null; then
		say "Unpacking promtool into $cache/promtool"
		mkdir -p "$cache/promtool"
		cd "$cache/promtool"
		[ "$(id -u)" != 0 ] || apt-get update -qq >&2
		for package in promtool prometheus; do
			apt-get download -qq $package >/dev/null 2>&1 && dpkg-deb --extract ./${package}_*.deb . && break
		done
	fi
	[ -x "$folder/promtool" ] || die "No promtool: put Prometheus' own on your PATH."
	echo "$folder"
}

case ${1:-} in
control-plane) control_plane ;;
oldest-control-plane) kubernetes_from_conda $oldest_kubernetes || die "No Kubernetes $oldest_kubernetes: install micromamba, mamba or conda." ;;
old-scheduler) from_conda "kubernetes-server-$old_scheduler" "kubernetes-server=$old_scheduler" || die "No kube-scheduler $old_scheduler: install micromamba, mamba or conda." ;;
node) kubernetes_from_conda $kubernetes || die "No kubelet: install micromamba, mamba or conda." ;;
kubectl) kubectl_folder ;;
kustomize) go_tool kustomize $kustomize sigs.k8s.io/kustomize/kustomize/v5 ;;
helm-3) go_tool kubernetes-helm $helm3 helm.sh/helm/v3/cmd/helm ;;
helm-4) go_tool kubernetes-helm $helm4 helm.sh/helm/v4/cmd/helm ;;
golangci-lint) go_tool golangci-lint $golangci_lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint ;;
promtool) promtool_folder ;;
*) die "usage: $0 control-plane|oldest-control-plane|old-scheduler|node|kubectl|kustomize|helm-3|helm-4|golangci-lint|promtool" ;;
esac
