// Command floor is the least that a webhook can be: it reads a request's UID, and answers with a constant patch.
// Its arguments are an address, and a folder with tls.crt and tls.key.
package main

import (
	"encoding/base64"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var patch = base64.StdEncoding.EncodeToString([]byte(`[` +
	`{"op":"add","path":"/spec/containers/1/args/-","value":"--leader-election-lease-duration=75s"},` +
	`{"op":"add","path":"/spec/containers/1/args/-","value":"--leader-election-renew-deadline=65s"},` +
	`{"op":"add","path":"/spec/containers/1/args/-","value":"--leader-election-retry-period=5s"}]`))

func answer(w http.ResponseWriter, r *http.Request) {
	var review struct {
		Request struct {
			UID string `json:"uid"`
		} `json:"request"`
	}
	// This is leasetune's decoder. A slower one would flatter leasetune.
	if err := json.UnmarshalRead(r.Body, &review, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview",`+
		`"response":{"uid":%q,"allowed":true,"patchType":"JSONPatch","patch":%q}}`, review.Request.UID, patch)
}

func main() {
	server := &http.Server{Addr: os.Args[1], Handler: http.HandlerFunc(answer), Protocols: new(http.Protocols)}
	server.Protocols.SetHTTP1(true)
	log.Fatal(server.ListenAndServeTLS(filepath.Join(os.Args[2], "tls.crt"), filepath.Join(os.Args[2], "tls.key")))
}
