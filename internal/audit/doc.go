// Package audit judges the leaders of a snapshot against the outage that they must survive. It makes no request, so a new
// verdict or fix needs a case in a table, and no API server.
//
//  1. The holder's timers are read from its container, its config and its dialect's defaults, and checked against the
//     Lease's duration (timers.go).
//  2. The timers, the elector, the request timeout and the probe give a verdict (verdict.go, survival.go).
//  3. An exposed leader gets a remedy, which is the profile that would do, or else a fix (remedy.go, fix.go).
//  4. The plan sets the policy's goal and namespaces, and the planner says which leaders that helps (plan.go). Each remedy
//     then becomes a fix (optin.go).
//  5. The handover's own rules say whether it would release the Lease (handover.go).
//  6. The verdicts are counted and sorted (report.go).
package audit
