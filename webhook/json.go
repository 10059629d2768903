package webhook

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// likeAPIServer makes encoding/json/v2 accept duplicate names and invalid UTF-8. The API server accepts both, and may
// pass them on in managed fields. Like the API server, v2 matches field names case-sensitively.
// The webhook uses v2 because it is faster than v1, and JSON is the largest cost of an admission.
var likeAPIServer = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
