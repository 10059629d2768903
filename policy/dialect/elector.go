package dialect

import (
	"github.com/leasetune/leasetune/policy/election"
)

// elector is an election.Elector, as it is written in an Entry.
type elector string

var electors = []string{
	string(election.ClientGo), string(election.Fabric8), string(election.JavaClient), string(election.Kubert), string(election.KubeLeaseManager),
	string(election.NoElector),
}
