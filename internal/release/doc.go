// Package release decides whether the Lease of a holder that has terminated may be released. It does no I/O. The
// handover passes in what it has observed, and audit passes in what would be observed if the holder terminated.
//
// One wrong release makes two leaders. docs/handover.md has the rules, and what they cannot see.
//
// # Why a release makes no second leader
//
// A release is safe if the process that last wrote the Lease is dead. A name cannot show that, so there are three observations.
//
// The process has exited. Only the reasons that containerd, CRI-O and cri-dockerd give count: Completed, Error, OOMKilled,
// seccomp killed, StartError and ContainerCannotRun, with any exit code but -1. An unready or unreachable Pod proves nothing. Nor
// does a force deletion, a phase that the garbage collector has set, or a virtual kubelet's Terminated.
//
// Nothing else in the cluster can be the writer. A live holder that is stalled is as silent as a dead one, and leads until its
// renew deadline. So every process that could have the holder's identity must be ruled out:
//
//   - Another container of the Pod is ruled out only by its image and command: it holds no election, or it can take no Lease of
//     that name. The Lease's name, the form of the identity and annotations rule out nothing.
//   - The container's next run, and a Pod of the same name or on any host's network, are ruled out if they started after the
//     record was written, by one node's clock. Such a Pod on another node always prevents a release, unless the identity does not
//     name it and it has no permission to write the Lease. These Pods are listed as the exit is reported, which is nearly always
//     before a StatefulSet has replaced the holder. A node's name is compared whole, with or without its domain.
//   - The record's timestamps are used for that only if they agree, to within 10 s, with when the writes arrived. They must be no
//     later than the exit. Pod status times are in whole seconds, so a renewal in the same second as the exit prevents a release
//     until the restart is seen in a later second, unless the identity is new at each start. Only a dialect's holders can say
//     that it is, since a program may keep a UUID across its restarts.
//
// The renewals have stopped. This finds a holder that no Pod of the cluster shows, such as op-0 of another cluster, or k3s on the
// same host. The period is the longest of the holder's last three, by the replica's own clock. The silence starts at the
// kubelet's report. During it, the replica sends the release as a dry run every second, which passes admission as a renewal
// would, and reads the Lease from etcd. A dry run that fails, or is answered over a second late, starts the silence again. A
// release that fails is not retried, since etcd may be refusing a live holder's writes too. A timestamp in the Lease can forbid
// or delay a release, and never allows one.
//
// # How the rules are tested
//
// make test checks the rules on a real API server, and in 10,000 seeded simulations in virtual time. The simulations run
// client-go's electors, with each form of holder identity, against two replicas of the real controller. They draw crashes, reused
// names, machines with one hostname, UUIDs that outlast a restart, second electors in one Pod, namesakes outside the cluster,
// locks, stalls, outages, forced deletions, false and late statuses, wrong clocks, and restarts of the handover. They leave out
// what docs/handover.md says that the handover cannot see.
package release
