package webhook

import (
	"testing"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/leasetune/leasetune/policy/inject"
)

func TestThePatchKeepsEveryValue(t *testing.T) {
	response, err := decision{Plan: inject.Plan{Patch: []jsonpatch.Operation{
		jsonpatch.NewOperation("add", "/a", ""),
		jsonpatch.NewOperation("add", "/b", []string{"\"\n", "\xff"}),
		jsonpatch.NewOperation("replace", "/c", corev1.EnvVar{Name: "A", Value: "1s"}),
		jsonpatch.NewOperation("remove", "/d", nil),
	}}}.response("1")
	const want = `[{"op":"add","path":"/a","value":""},{"op":"add","path":"/b","value":["\"\n","` + "\ufffd" + `"]},` +
		`{"op":"replace","path":"/c","value":{"name":"A","value":"1s"}},{"op":"remove","path":"/d"}]`
	if err != nil || string(response.Patch) != want {
		t.Errorf("got %s and %v", response.Patch, err)
	}
}
