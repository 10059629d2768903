package election

// Elector is the library with which a program holds its election. Empty stands for ClientGo.
type Elector string

// The electors. docs/dialects.md lists them.
const (
	ClientGo         Elector = "client-go"
	Fabric8          Elector = "fabric8"
	JavaClient       Elector = "java-client"
	Kubert           Elector = "kubert"
	KubeLeaseManager Elector = "kube-lease-manager"
	// NoElector is that of a program which holds no election, and writes no Lease.
	NoElector Elector = "none"
)

// Lock is the kind of object in which an elector records the leader, by client-go's names. Empty stands for Leases.
type Lock string

// The kinds of lock. The last two keep the same record in two objects.
const (
	Leases           Lock = "leases"
	ConfigMaps       Lock = "configmaps"
	Endpoints        Lock = "endpoints"
	ConfigMapsLeases Lock = "configmapsleases"
	EndpointsLeases  Lock = "endpointsleases"
)

// IsHelpedByRelease reports whether a standby of the program takes a released Lease at its next try.
//
// The official Java client takes an empty holder for a new one, and starts its wait again. So does client-go, where a
// second object still names the old holder. A standby of kubert or kube-lease-manager sleeps until the old expiry, and
// a restarted leader adopts its old record without writing it, so a release can give the two of them the same Lease.
func (f Facts) IsHelpedByRelease() bool {
	takesAFreeLease := f.Elector == "" || f.Elector == ClientGo || f.Elector == Fabric8
	return takesAFreeLease && (f.Lock == "" || f.Lock == Leases)
}
