// Package audit compares running Pods and their Leases with the policy, and with the outage that they must survive.
//
// Only cluster.go and drill.go use the cluster's client. The other files are functions from a snapshot to a report.
//
// This is the path of a Lease:
//
//  1. The policies, the workloads, the Leases and the other locks are listed
//     (policy/internal/cluster/snapshot/snapshot.go). A part that the caller may not read is recorded as forbidden.
//  2. The Pods go by in pages (policy/internal/cluster/snapshot/pods.go), and policy/internal/cluster/holder ties each
//     Lease to its holder. Only the Pods and the fields in use are kept. Then the holders' config files are read
//     (policy/internal/cluster/snapshot/config.go).
//  3. The holder's timers are read from its container, its config and its dialect's defaults, and checked against the
//     Lease's duration (policy/audit/timers.go).
//  4. The timers, the elector, the request timeout and the probe give a verdict (policy/audit/verdict.go,
//     policy/audit/survival.go).
//  5. An exposed leader gets a remedy, which is the profile that would do, or else a fix (policy/audit/remedy.go,
//     policy/audit/fix.go).
//  6. The plan sets the policy's goal and namespaces, and policy/inject says which leaders that helps (policy/audit/plan.go).
//     Each remedy then becomes a fix (policy/audit/optin.go).
//  7. The handover's own rules say whether it would release the Lease (policy/audit/handover.go).
//  8. The verdicts are counted and sorted (policy/audit/report.go), and cmd/leasetune/internal/auditview prints them.
//
// No request is made after step 2. So a new verdict or fix needs a case in a table, and no API server.
// policy/audit/status.go judges the same snapshot.
package audit
