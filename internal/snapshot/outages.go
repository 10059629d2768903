package snapshot

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/leasetune/leasetune/internal/kube"
	"github.com/leasetune/leasetune/internal/outages"
)

func (s *Snapshot) readOutages(ctx context.Context, client kubernetes.Interface) error {
	cm, err := client.CoreV1().ConfigMaps(s.PolicyNamespace).Get(ctx, outages.ConfigMapName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return kube.Explained(err)
	}
	if s.Outages, s.recordFault = outages.Read(cm); s.recordFault == nil && s.Outages == nil {
		s.Outages = []outages.Outage{}
	}
	return nil
}
