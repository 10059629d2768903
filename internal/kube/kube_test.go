package kube

import (
	"context"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAListWhoseContinueTokenExpiresIsMadeAgainOnce(t *testing.T) {
	for expiries, want := range map[int]string{1: "", 2: "a list took so long that the API server dropped it, twice; try again"} {
		lists := 0
		list := func(_ context.Context, options metav1.ListOptions) (*corev1.PodList, error) {
			switch {
			case options.Continue == "":
				lists++
				return &corev1.PodList{ListMeta: metav1.ListMeta{Continue: "b"}, Items: []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "a"}}}}, nil
			case lists <= expiries:
				return nil, apierrors.NewResourceExpired("the token is too old")
			}
			return &corev1.PodList{Items: []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "b"}}}}, nil
		}
		var names []string
		err := Each(t.Context(), list, metav1.ListOptions{}, func(pod *corev1.Pod) { names = append(names, pod.Name) })
		switch {
		case lists != 2:
			t.Errorf("after %d expiries it has made %d lists", expiries, lists)
		case want == "" && (err != nil || !slices.Equal(names, []string{"a", "b"})):
			t.Errorf("after one expiry it gives %q and %v", names, err)
		case want != "" && (err == nil || !strings.HasPrefix(err.Error(), want)):
			t.Errorf("after two expiries it gives %v", err)
		}
	}
}
