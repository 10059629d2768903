package dialect

import (
	_ "crypto/sha256" // The reference parser accepts only digests whose hash is linked in.
	_ "crypto/sha512"
	"iter"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/distribution/reference"
)

// image is a container's image reference.
type image struct {
	// name has the registry and the path, with Docker Hub's defaults spelled out.
	name string
	tag  string
}

func parseImage(ref string) (image, bool) {
	named, err := reference.ParseNormalizedNamed(ref)
	if err != nil {
		return image{}, false
	}
	img := image{name: named.Name()}
	if tagged, ok := named.(reference.Tagged); ok {
		img.tag = tagged.Tag()
	}
	return img, true
}

// isImageSuffix reports whether the name of some image could end in suffix.
func isImageSuffix(suffix string) bool {
	_, err := reference.WithName(suffix)
	return err == nil && suffix == strings.ToLower(suffix)
}

// suffixes yields the ends of the name in whole segments, longest first.
func (img image) suffixes() iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest, more := img.name, true; more && yield(rest); {
			_, rest, more = strings.Cut(rest, "/")
		}
	}
}

// tagVersion takes v3.4.0-eks-1-27, 1.34, v4 and v2.0.0-rc.1, but not a date, a build number or a commit.
var tagVersion = regexp.MustCompile(`^((?:v?\d{1,3}\.\d{1,4}(?:\.\d{1,4})?|v\d{1,2})(?:-(?:alpha|beta|rc)(?:\.?(?:0|[1-9]\d{0,3}))?)?)(?:$|[-_.])`)

// version returns the version that the tag names, without any vendor's suffix, or nil if it names none.
func (img image) version() *semver.Version {
	match := tagVersion.FindStringSubmatch(img.tag)
	if match == nil {
		return nil
	}
	version, err := semver.NewVersion(match[1])
	if err != nil {
		return nil
	}
	return version
}
