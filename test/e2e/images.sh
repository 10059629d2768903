# shellcheck shell=bash
# The node's images, built with no registry into archives in the working directory. run.sh sets root.
# shellcheck disable=SC2154

# from_files NAME ENTRYPOINT FILE=PATH... commits an image that holds only those files.
from_files() {
	local name=$1 entrypoint=$2 container file
	shift 2
	container=$(buildah from scratch)
	for file; do buildah copy --quiet "$container" "$(realpath "${file%=*}")" "${file#*=}"; done
	buildah config --entrypoint "$entrypoint" --env PATH=/usr/local/go/bin:/bin \
		--env GOMODCACHE=/cache/mod --env GOCACHE=/cache/build --env GOPROXY=off "$container"
	buildah commit --quiet --rm "$container" "$name" >/dev/null
}

build_images() {
	export CONTAINERS_STORAGE_CONF=$PWD/storage.conf
	printf '[storage]\ndriver = "overlay"\ngraphroot = "%s/images"\nrunroot = "%s/images-run"\n' "$PWD" "$PWD" >storage.conf
	mkdir empty

	# This stands in for the golang image: the same toolchain, a shell, and the caller's caches.
	from_files localhost/go:e2e '[]' "$(go env GOROOT)=/usr/local/go" /bin/busybox=/bin/sh empty=/tmp
	make -C "$root" image CONTAINER_TOOL=buildah IMG=leasetune:dev VERSION=v0.98.7 PLATFORM= IMAGE_FLAGS="--isolation chroot \
		--build-arg GO_IMAGE=localhost/go:e2e -v '$(go env GOMODCACHE):/cache/mod' -v '$(go env GOCACHE):/cache/build'" >image.log 2>&1 ||
		die "make image failed: $(tail image.log)"
	buildah tag docker.io/library/leasetune:dev registry.example/leasetune:v2

	from_files localhost/pause:1 '["/bin/sleep", "2147483647"]' /bin/busybox=/bin/sleep
	# conda-forge's build names the dynamic loader, though it loads nothing.
	local loader
	loader=$(ldd /bin/sh | awk '/ld-linux/ { print $1 }')
	from_files localhost/kube-scheduler:v1.34.3 '[]' "$E2E_BIN/kube-scheduler=/bin/kube-scheduler" "$loader=$loader"

	from_files localhost/manager:1 '["/manager"]' "$E2E_DIR/manager=/manager"

	local name
	for name in docker.io/library/leasetune:dev registry.example/leasetune:v2 localhost/{pause:1,kube-scheduler:v1.34.3,manager:1}; do
		buildah push --quiet "$name" "docker-archive:${name//[\/:]/-}.tar:$name"
	done
}
