package snapshot

import (
	"context"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/outages"
)

func (s *Snapshot) readOutages(ctx context.Context, c kube.Cluster) error {
	cm, err := c.ReadConfigMap(ctx, outages.ConfigMapName)
	if cm == nil {
		return err
	}
	if s.Outages, s.recordFault = outages.Read(cm); s.recordFault == nil && s.Outages == nil {
		s.Outages = []outages.Outage{}
	}
	return nil
}
