#!/bin/sh
# envtest starts this in place of etcd or kube-apiserver, since it tells neither a process's id nor its arguments.
echo $$ >"$0.pid"
printf '%s\n' "$@" >"$0.args"
exec "$0.real" "$@"
