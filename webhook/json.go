package webhook

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// asKubernetesDoes makes encoding/json/v2 take what the API server takes, which it may pass on in managed fields.
// Both match names by case. JSON is the largest cost of an admission, and v2 is the faster.
var asKubernetesDoes = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
