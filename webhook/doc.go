// Package webhook answers the API server's admission requests. It decodes a request (review.go, pod_decode.go), asks the planner in
// policy/inject, and counts and sends the answer (webhook.go, response.go). A skip also becomes an Event (events.go).
//
// Once a request is decoded, an error or a panic admits the object as it came.
package webhook
