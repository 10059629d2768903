package webhook

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

const (
	// maxReviewSize has room for an object and its old version, each at the API server's limit of 3 MiB.
	maxReviewSize = 7 << 20
	// readTimeout is far beyond the 2 s for which the API server waits.
	readTimeout = 10 * time.Second
)

// reviewServer serves AdmissionReviews over HTTP. It answers a malformed review with an HTTP error, so that
// failurePolicy: Ignore admits the object. controller-runtime's own handler would deny the request instead.
type reviewServer struct {
	answer func(admission.Request) decision
	// draining is closed once the process has been told to stop.
	draining <-chan struct{}
}

func (s reviewServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	select {
	case <-s.draining:
		// Otherwise the API server would keep its connection to this Pod, and a call would fail when the Pod exits.
		w.Header().Set("Connection", "close")
	default:
	}
	review, status, problem := readReview(w, r)
	if problem != "" {
		// The decoder's error is left out, since it may quote the object.
		log.Log.Error(nil, "Refused a request", "path", r.URL.Path, "from", r.RemoteAddr, "problem", problem)
		w.Header().Set("Connection", "close")
		http.Error(w, problem, status)
		return
	}
	req := admission.Request{AdmissionRequest: *review.Request}
	response, err := s.answer(req).response(req.UID)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		err = json.MarshalWrite(w, admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: response}, likeAPIServer)
	}
	if err != nil {
		logFor(req).Error(err, "Could not send an answer")
	}
}

func readReview(w http.ResponseWriter, r *http.Request) (review admissionv1.AdmissionReview, status int, problem string) {
	const tooLarge = "the request is over 7 MiB; send a smaller object"
	if r.ContentLength > maxReviewSize {
		return review, http.StatusRequestEntityTooLarge, tooLarge
	}
	// This fails only for the httptest.ResponseRecorder of a test, which does not support deadlines.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout))
	body := http.MaxBytesReader(w, r.Body, maxReviewSize)
	err := json.UnmarshalRead(body, &review, likeAPIServer)
	if err != nil {
		// The decoder stops at the first error. Read the rest of the body, or a caller that is still sending would get
		// a connection reset instead of the answer.
		_, readErr := io.Copy(io.Discard, body)
		err = errors.Join(err, readErr)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return review, http.StatusRequestEntityTooLarge, tooLarge
	}
	if err != nil || review.Request == nil || review.APIVersion != admissionv1.SchemeGroupVersion.String() {
		return review, http.StatusBadRequest, "the body is not an AdmissionReview with a request; send one of admission.k8s.io/v1, as JSON"
	}
	return review, http.StatusOK, ""
}
