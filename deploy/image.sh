#!/bin/sh
# Builds the image, for `make image`. Its arguments go to the container tool, and the Makefile explains its variables.
set -eu

tool=${CONTAINER_TOOL:-}
for candidate in docker podman buildah; do
	if [ -z "$tool" ] && "$candidate" info >/dev/null 2>&1; then
		tool=$candidate
	fi
done
if [ -z "$tool" ]; then
	echo "No container tool works here: install or start docker, podman or buildah." >&2
	exit 1
fi

# A node takes a name with no registry for Docker Hub's, where podman and buildah would put it under localhost.
case $IMG in
*.*/* | *:*/* | localhost/*) name=$IMG ;;
*/*) name=docker.io/$IMG ;;
*) name=docker.io/library/$IMG ;;
esac

case ${tool##*/}:${PLATFORM:-} in
podman:*,* | buildah:*,*)
	# These two add to a list that is already there.
	"$tool" manifest rm "$name" >/dev/null 2>&1 || true
	naming=--manifest
	;;
*) naming=--tag ;;
esac

# When it builds for another platform, buildah 1.28 would fetch the Go image for that one, and need emulation.
case ${tool##*/}:$(uname -m) in
docker:*) ;;
*:x86_64) set -- --build-arg BUILDPLATFORM=linux/amd64 "$@" ;;
*:aarch64 | *:arm64) set -- --build-arg BUILDPLATFORM=linux/arm64 "$@" ;;
esac

exec "$tool" build ${PLATFORM:+--platform "$PLATFORM"} --build-arg "VERSION=${VERSION:-}" "$naming" "$name" "$@" .
