package main

import (
	"net/http"
	"sync/atomic"
	"time"
)

// serverClock tells the time by the Date header of the API server's responses. A Lease's timestamps come from the
// cluster's clocks, and the local clock may be minutes off, which could make every Lease seem expired.
type serverClock struct {
	// ahead is how many nanoseconds the server's clock is ahead of the local clock. The Date header is truncated to
	// seconds, so the value errs on the low side.
	ahead atomic.Int64
}

func (c *serverClock) now() time.Time {
	return time.Now().Add(time.Duration(c.ahead.Load()))
}

func (c *serverClock) wrap(next http.RoundTripper) http.RoundTripper {
	return clockReader{next, c}
}

type clockReader struct {
	next  http.RoundTripper
	clock *serverClock
}

func (r clockReader) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		r.clock.ahead.Store(int64(time.Until(date)))
	}
	return response, nil
}

// WrappedRoundTripper lets client-go cancel a request through this wrapper.
func (r clockReader) WrappedRoundTripper() http.RoundTripper {
	return r.next
}
