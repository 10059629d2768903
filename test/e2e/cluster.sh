# shellcheck shell=bash
# One node with containerd, kube-proxy and cert-manager, kept in the working directory. It runs inside run.sh's
# namespaces, whose end is all the clean-up that it needs.

node_ip=10.200.0.1
pod_cidr=10.244.0.0/24

start() {
	"$@" >"${1##*/}.log" 2>&1 &
	echo $! >"${1##*/}.pid"
}

await() {
	local deadline=$((SECONDS + 120))
	until "$@" &>/dev/null; do
		((SECONDS < deadline)) || die "gave up waiting for: $*"$'\n'"$(tail ./*.log)"
		sleep 0.2
	done
}

isolate() {
	mount --make-rshared /
	hostname node
	local dir setting
	for dir in "$E2E_DIR/node" /var/lib/{kubelet,containerd,cni} /var/log/{pods,containers} /run/{containerd,netns}; do
		mkdir -p "$dir"
		mount -t tmpfs tmpfs "$dir"
	done
	# The kubelet would set these on the host, unless it reads them already.
	for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
		kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
		echo "${setting#*=}" >"$E2E_DIR/node/${setting//\//.}"
		mount --bind "$E2E_DIR/node/${setting//\//.}" "/proc/sys/${setting%=*}"
	done
	ip link set lo up
	ip link add node0 up type bridge
	ip address add "$node_ip/24" dev node0
	# It leads nowhere, but the addresses of Services need a route.
	ip route add default dev node0
}

start_control_plane() {
	local token
	token=$(openssl rand -hex 16)
	echo "$token,admin,admin,system:masters" >tokens.csv
	openssl genrsa -out accounts.key 2048 2>/dev/null
	start etcd --data-dir etcd
	start kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$node_ip" --service-cluster-ip-range 10.96.0.0/16 \
		--cert-dir pki --client-ca-file pki/apiserver.crt --token-auth-file tokens.csv --authorization-mode RBAC \
		--service-account-issuer https://kubernetes.default.svc --service-account-key-file accounts.key \
		--service-account-signing-key-file accounts.key --kubelet-preferred-address-types InternalIP
	cat >"$KUBECONFIG" <<-EOF
		apiVersion: v1
		kind: Config
		clusters: [{name: e2e, cluster: {server: "https://localhost:6443", certificate-authority: "$PWD/pki/apiserver.crt"}}]
		users: [{name: e2e, user: {token: "$token"}}]
		contexts: [{name: e2e, context: {cluster: e2e, user: e2e}}]
		current-context: e2e
	EOF
	await kubectl get --raw /readyz
	local common=(--kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0)
	start kube-controller-manager "${common[@]}" --service-account-private-key-file accounts.key --root-ca-file pki/apiserver.crt
	start kube-scheduler "${common[@]}"
}

start_node() {
	mkdir cni
	cat >cni/pods.conflist <<-EOF
		{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "pods0", "isGateway": true,
		  "ipam": {"type": "host-local", "ranges": [[{"subnet": "$pod_cidr"}]], "routes": [{"dst": "0.0.0.0/0"}]}}]}
	EOF
	cat >containerd.toml <<-EOF
		version = 2
		[plugins."io.containerd.grpc.v1.cri"]
		sandbox_image = "localhost/pause:1"
		restrict_oom_score_adj = true
		cni = { bin_dir = "/usr/lib/cni", conf_dir = "$PWD/cni" }
	EOF
	# syncFrequency is how soon a renewed Secret reaches a Pod. The rest lets it run inside a container.
	cat >kubelet.yaml <<-EOF
		apiVersion: kubelet.config.k8s.io/v1beta1
		kind: KubeletConfiguration
		containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
		syncFrequency: 5s
		authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
		authorization: {mode: AlwaysAllow}
		cgroupDriver: cgroupfs
		cgroupsPerQOS: false
		enforceNodeAllocatable: []
		evictionHard: {nodefs.available: "0%", imagefs.available: "0%"}
		failSwapOn: false
		imageGCHighThresholdPercent: 100
		oomScoreAdj: 0
		resolvConf: ""
	EOF
	start containerd --config containerd.toml
	await ctr version
	local archive
	for archive in ./*.tar; do ctr --namespace k8s.io images import "$archive" >/dev/null; done
	start kubelet --config kubelet.yaml --kubeconfig "$KUBECONFIG" --node-ip "$node_ip"
	start kube-proxy --kubeconfig "$KUBECONFIG" --cluster-cidr "$pod_cidr" --oom-score-adj 0 \
		--conntrack-max-per-core 0 --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0
}

start_cluster() {
	start_control_plane
	start_node
	kubectl create -f "$E2E_DIR/crds" >/dev/null
	await kubectl wait customresourcedefinitions --all --for condition=Established --timeout 1s
	start "$E2E_DIR/certmanager" "$KUBECONFIG"
	await kubectl wait node node --for condition=Ready --timeout 1s
	await kubectl get serviceaccount default
}
