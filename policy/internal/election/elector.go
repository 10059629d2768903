package election

// Elector is the library with which a program holds its election. The empty value stands for ClientGo.
type Elector string

// docs/dialects.md lists the electors.
const (
	ClientGo         Elector = "client-go"
	Fabric8          Elector = "fabric8"
	JavaClient       Elector = "java-client"
	Kubert           Elector = "kubert"
	KubeLeaseManager Elector = "kube-lease-manager"
	// NoElector marks a program that holds no election, and writes no Lease.
	NoElector Elector = "none"
)

// Lock is the kind of object in which an elector records the leader, by client-go's names. The empty value stands for
// Leases.
type Lock string

// ConfigMapsLeases and EndpointsLeases are double locks, which keep the same record in two objects.
const (
	Leases           Lock = "leases"
	ConfigMaps       Lock = "configmaps"
	Endpoints        Lock = "endpoints"
	ConfigMapsLeases Lock = "configmapsleases"
	EndpointsLeases  Lock = "endpointsleases"
)

// IsHelpedByRelease reports whether a standby of the program takes a released Lease at its next try.
//
// The official Java client mistakes an empty holder for a new holder, and starts its wait again. client-go does the same
// with a double lock, whose second object still names the old holder. A standby of kubert or kube-lease-manager sleeps
// until the old expiry, and a restarted leader adopts its old record without a write. After a release, both the standby
// and the restarted leader could then lead.
func (f Facts) IsHelpedByRelease() bool {
	takesReleasedLease := f.Elector == "" || f.Elector == ClientGo || f.Elector == Fabric8
	return takesReleasedLease && (f.Lock == "" || f.Lock == Leases)
}
