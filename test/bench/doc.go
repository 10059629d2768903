// Command bench measures what leasetune costs a Pod, beside its alternatives, on a throwaway control plane.
// Run it with `make bench`. It fails on a wrong answer or a missed target.
// docs/performance.md has the method.
package main
