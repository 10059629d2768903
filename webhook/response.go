package webhook

import (
	"cmp"
	"net/http"

	"github.com/go-json-experiment/json"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// operation is a jsonpatch.Operation without its MarshalJSON method, which would encode every operation twice.
type operation struct {
	Operation string `json:"op"`
	Path      string `json:"path"`
	Value     any    `json:"value,omitzero"`
}

// response returns the answer to the request with the given UID.
func (d decision) response(uid types.UID) (response *admissionv1.AdmissionResponse, err error) {
	response = &admissionv1.AdmissionResponse{
		UID:     uid,
		Allowed: d.refusal == nil,
		Result:  cmp.Or(d.refusal, &metav1.Status{Code: http.StatusOK}),
	}
	for _, warning := range d.Warnings {
		// kubectl does not say which webhook a warning came from.
		response.Warnings = append(response.Warnings, "leasetune: "+warning)
	}
	if len(d.Patch) == 0 {
		return response, nil
	}
	patch := make([]operation, len(d.Patch))
	for i, op := range d.Patch {
		patch[i] = operation(op)
	}
	response.PatchType = new(admissionv1.PatchTypeJSONPatch)
	response.Patch, err = json.Marshal(patch, likeAPIServer)
	return response, err
}
