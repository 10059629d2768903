package kube

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

func TestTheHandoversFlagsAreReadInEveryForm(t *testing.T) {
	for args, want := range map[string]struct{ isDryRun, servesTeam bool }{
		"handover":                               {false, true},
		"handover --dry-run=1 -n team":           {true, true},
		"handover --other --dry-run -nelsewhere": {true, false},
		"handover --dry-run --dry-run=false":     {false, true},
	} {
		h := &Handover{&appsv1.Deployment{}}
		h.Spec.Template.Spec.Containers = []corev1.Container{{Args: strings.Fields(args)}}
		if h.IsDryRun() != want.isDryRun || h.Serves("team") != want.servesTeam {
			t.Errorf("%s gives %v and %v, want %+v", args, h.IsDryRun(), h.Serves("team"), want)
		}
	}
}
