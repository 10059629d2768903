// Command bench races leasetune against its alternatives, and writes docs/reference/benchmark.md. Run it with make bench, which
// takes about fifteen minutes, and needs Linux and an idle machine.
//
// # The method
//
// make bench fails on a wrong answer or a missed target.
//
// The contenders have a namespace each on one real API server. The floor is a bare HTTPS server that answers a constant patch,
// behind a matchConditions test for one annotation. It reads the request's UID with leasetune's JSON decoder. The defaulter and
// the MutatingAdmissionPolicy append the same three flags. leasetune is deploy/default, with a selector that keeps it out of the
// others' namespaces. It alone finds the container, reads a policy and writes a status. All webhooks are local processes with the
// GOMAXPROCS and GOMEMLIMIT of leasetune's Pod, and speak HTTP/1.1, as they do through a Service.
//
// The race is dry-run creations of test/bench/pod.yaml, a controller Pod with two containers, sent as protobuf. Each round gives
// each contender a turn, in a new order, after a tenth as many rounds to warm up. Every answer is checked, since a webhook that
// failed open would pass for a fast one. "Added" is the median less that of no webhook. "CPU" is user and system time, and
// "memory" is the resident set at the end, with the pages of the binary. That binary has just been written, and Linux maps such a
// file in large pieces, so a replica elsewhere may hold a few MiB less. A dry run writes no log line and no Event, and leasetune
// remembers the Pod's images. So the row of different Pods has a new owner, images and arguments each time, in a cycle that is
// longer than any cache.
//
// Growth races leasetune against the floor at each size, with a new process each time. Policies, dialects and rules are compared
// by their ratio to the floor, which takes out the machine's drift between two races. All containers but one get timers from
// leasetune, and only one from the floor. With rules, the Pod is opted in by its namespace's label, and only the last rule
// matches it.
//
// The component all-namespaces is raced last, with a policy that lists every namespace. Its Pod has no annotation, and no image
// that leasetune knows.
//
// The component labelled-only has a control plane of its own. Its webhook configuration is deleted and created again after every
// 25 Pods, so the yardstick is a cluster with no mutating webhook at all.
//
// render runs once for each shape of input, at a quarter, a half and the whole of its limit. The input is Deployments of those
// different Pods, and each must come out with timers. Linear growth would be a ratio of 4 for four times the input. The target
// allows 6, for the moments at which the garbage collector happens to run.
//
// The soak calls the webhook directly, from four callers and not as dry runs, while ten policies are edited in turn. Each Pod has
// a new owner and image, and one in twenty causes an Event. An answer is right if all three timers come from one edition of the
// Pod's policy, no older than the last that was seen to work.
//
// The full policies are written while the webhook is down, on a control plane of their own. Then a replica starts, with the Go
// settings of its Pod but with no limit on its CPU. Its peak is the most that it has had resident by the time it is ready.
//
// The targets guard against getting worse. Each is a little above what the same code measures on different machines, where the
// ratio of added latency lies between 1.18 and 1.34.
//
// # Where the time goes
//
// A fifth of a replica's CPU goes to reading the request, a sixth to working out the patch, and an eighth to decoding the Pod and
// encoding the answer. The rest is TLS, HTTP and Go's runtime. A start among the largest policies is bound by the CPU that decodes them.
package main
