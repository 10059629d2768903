package webhook

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestABadBodyIsReadToItsEndOrToTheLimit(t *testing.T) {
	for size, want := range map[int]int{1 << 20: http.StatusBadRequest, maxReviewSize + 1: http.StatusRequestEntityTooLarge} {
		body, recorder := strings.NewReader(strings.Repeat("?", size)), httptest.NewRecorder()
		// MultiReader hides the length, as a chunked request does.
		handlersOver(views{})["/mutate-pods"].ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", io.MultiReader(body)))
		if recorder.Code != want || body.Len() > 0 {
			t.Errorf("%d bytes get %d, with %d unread", size, recorder.Code, body.Len())
		}
	}
}
