package recorder

import "time"

// span is a stretch of time. It is empty if its end is not after its start.
type span struct {
	start, end time.Time
}

func (s span) length() time.Duration {
	return s.end.Sub(s.start)
}

// within returns the part of s that lies in another span.
func (s span) within(other span) span {
	return span{start: latest(s.start, other.start), end: earliest(s.end, other.end)}
}

func earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
