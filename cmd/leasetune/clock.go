package main

import (
	"net/http"
	"sync/atomic"
	"time"
)

// serverClock tells the time by the Date of the API server's answers. A Lease's times come from the cluster's clocks,
// and a laptop's may be minutes off, which would make every Lease seem to have run out.
type serverClock struct {
	// ahead is by how many nanoseconds the server's clock is ahead of this one. A Date is cut to seconds, so it errs low.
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

// WrappedRoundTripper lets client-go cancel a request through this one.
func (r clockReader) WrappedRoundTripper() http.RoundTripper {
	return r.next
}
