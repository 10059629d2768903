package kube

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

func TestTheHandoversFlagsAreReadInEveryForm(t *testing.T) {
	for args, want := range map[string]struct{ isDryRun, servesTeam bool }{
		"handover":                               {isDryRun: false, servesTeam: true},
		"handover --dry-run=1 -n team":           {isDryRun: true, servesTeam: true},
		"handover --other --dry-run -nelsewhere": {isDryRun: true, servesTeam: false},
		"handover --dry-run --dry-run=false":     {isDryRun: false, servesTeam: true},
	} {
		h := &Handover{&appsv1.Deployment{}}
		h.Spec.Template.Spec.Containers = []corev1.Container{{Args: strings.Fields(args)}}
		if h.IsDryRun() != want.isDryRun || h.Serves("team") != want.servesTeam {
			t.Errorf("%s gives %v and %v, want %+v", args, h.IsDryRun(), h.Serves("team"), want)
		}
	}
}
