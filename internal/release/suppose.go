package release

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// SupposeContainerEnded returns the case that the handover would judge if the container to which the Lease is tied
// terminated just after its latest renewal.
func (c Case) SupposeContainerEnded() Case {
	return c.supposeEnd(false)
}

// SupposePodEnded is like SupposeContainerEnded, for the whole Pod.
func (c Case) SupposePodEnded() Case {
	return c.supposeEnd(true)
}

// supposeEnd also supposes two things that one reading of a cluster cannot show. A Lease that has been renewed once is
// taken to be renewed steadily, and the holder is taken to write the Lease with its Pod's ServiceAccount. Nothing is
// supposed of any other Pod.
func (c Case) supposeEnd(wholePod bool) Case {
	acquired, renewed := c.Lease.Spec.AcquireTime, c.Lease.Spec.RenewTime
	if renewed == nil {
		return c
	}
	c.Renewals = Renewals{lastWrite: renewed.Time}
	if acquired == nil || renewed.Sub(acquired.Time) >= time.Second {
		c.Renewals.gaps[0] = time.Second
	}
	c.Silence = c.NeededSilence()
	c.MayWrite = map[types.NamespacedName]bool{c.Pod.serviceAccount: c.Pod.serviceAccount.Name != ""}

	tied, finished := c.asWriter(c.Pod).match.Container, renewed.Add(time.Second)
	ended := *c.Pod
	ended.HasEnded, ended.containers = wholePod, slices.Clone(ended.containers)
	for i, running := range ended.containers {
		if wholePod || running.name == tied {
			ended.containers[i] = container{name: running.name, lastRun: &run{started: running.liveSince, finished: finished}, liveSince: finished}
		}
	}
	c.Pod = ended.ArrivedAt(finished, nil)
	return c
}
