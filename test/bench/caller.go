package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/rest"
)

// caller stands in for the API server, so that admissions need not be dry runs, which log nothing and send no Event.
type caller struct {
	client *http.Client
	url    string
}

func (a *arena) newCaller() (caller, error) {
	client, err := rest.HTTPClientFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{CAData: a.ca}})
	return caller{client, "https://" + a.hook.Address + "/mutate-pods"}, err
}

// admit returns the Pod after the webhook's patch, which it applies with the API server's library.
func (c caller) admit(ctx context.Context, namespace string, pod *corev1.Pod) (*corev1.Pod, error) {
	object, err := json.Marshal(pod)
	if err != nil {
		return nil, err
	}
	request := &admissionv1.AdmissionRequest{
		UID: uuid.NewUUID(), Operation: admissionv1.Create, Namespace: namespace,
		Kind: metav1.GroupVersionKind{Version: "v1", Kind: "Pod"}, Object: runtime.RawExtension{Raw: object},
	}
	response, err := c.send(ctx, request)
	if err != nil {
		return nil, err
	}
	if response == nil || !response.Allowed || response.UID != request.UID {
		return nil, fmt.Errorf("the answer to %s is %v", request.UID, response)
	}
	patch, err := jsonpatch.DecodePatch(response.Patch)
	if err == nil {
		object, err = patch.Apply(object)
	}
	if err != nil {
		return nil, fmt.Errorf("applying %s: %w", response.Patch, err)
	}
	var admitted corev1.Pod
	return &admitted, json.Unmarshal(object, &admitted)
}

func (c caller) send(ctx context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	body, err := json.Marshal(admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "AdmissionReview"}, Request: request,
	})
	if err != nil {
		return nil, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	answer, err := c.client.Do(post)
	if err != nil {
		return nil, err
	}
	defer func() { _ = answer.Body.Close() }()
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(answer.Body).Decode(&review); err != nil {
		return nil, fmt.Errorf("reading an answer of %s: %w", answer.Status, err)
	}
	return review.Response, nil
}
