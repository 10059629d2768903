package dialect

import (
	_ "crypto/sha256" // The reference parser accepts only digests whose hash is linked in.
	_ "crypto/sha512"
	"iter"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/distribution/reference"
	"k8s.io/utils/lru"
)

// image is a container's image reference.
type image struct {
	// name has the registry and the path, with Docker Hub's defaults spelled out.
	name string
	// originals are upstream's names for an image that a vendor has copied or rebuilt.
	originals []string
	// version is newest for a reference that follows the latest build, and otherwise nil where the tag names none.
	version *semver.Version
}

// newest stands for the version of the tags latest and main, and of an image with neither tag nor digest. It is above
// any version that a tag can name.
var newest = semver.New(1_000_000, 0, 0, "", "")

// namesVersion reports whether the image's tag names a version.
func (img image) namesVersion() bool {
	return img.version != nil && img.version != newest
}

// recentImages caches the results of parseImage. A cluster's Pods share few images, and parsing them would take a tenth
// of the time of an admission.
var recentImages = lru.New(256)

// maxRecentImage is the length of the longest reference that is cached, since a registry's name may have any length.
const maxRecentImage = 512

func parseImage(ref string) (image, bool) {
	if img, ok := recentImages.Get(ref); ok {
		return img.(image), true
	}
	named, err := reference.ParseNormalizedNamed(ref)
	if err != nil {
		return image{}, false
	}
	img := image{name: named.Name(), originals: originalsOf(named.Name())}
	if tagged, ok := named.(reference.Tagged); ok {
		img.version = versionOf(tagged.Tag())
	} else if reference.IsNameOnly(named) {
		img.version = newest
	}
	if len(ref) <= maxRecentImage {
		recentImages.Add(ref, img)
	}
	return img, true
}

// isImageSuffix reports whether the name of some image could end in suffix.
func isImageSuffix(suffix string) bool {
	_, err := reference.WithName(suffix)
	return err == nil && suffix == strings.ToLower(suffix)
}

func isImageTag(tag string) bool {
	return reference.TagRegexp.FindString(tag) == tag
}

// suffixes yields the ends of the name in whole segments, longest first, and then those of each original.
func (img image) suffixes() iter.Seq[string] {
	return func(yield func(string) bool) {
		yieldEnds := func(rest string) bool {
			for more := true; more; _, rest, more = strings.Cut(rest, "/") {
				if !yield(rest) {
					return false
				}
			}
			return true
		}
		more := yieldEnds(img.name)
		for _, original := range img.originals {
			more = more && yieldEnds(original)
		}
	}
}

// tagVersion matches v3.4.0-eks-1-27, 1.34, v4 and v2.0.0-rc.1, but not a date, a build number or a commit.
var tagVersion = regexp.MustCompile(`^((?:v?\d{1,3}\.\d{1,4}(?:\.\d{1,4})?|v\d{1,2})(?:-(?:alpha|beta|rc)(?:\.?(?:0|[1-9]\d{0,3}))?)?)(?:$|[-_.])`)

// versionOf returns the version that the tag stands for, without any vendor's suffix, or nil if that is not known.
func versionOf(tag string) *semver.Version {
	if tag == "latest" || tag == "main" {
		return newest
	}
	match := tagVersion.FindStringSubmatch(tag)
	if match == nil {
		return nil
	}
	version, err := semver.NewVersion(match[1])
	if err != nil {
		return nil
	}
	return version
}

// IsVersionTag reports whether an image with this tag is judged by a version.
func IsVersionTag(tag string) bool {
	return versionIn("image:"+tag) != nil
}

// versionIn returns the version by which an image is judged, or nil if that is not known.
func versionIn(ref string) *semver.Version {
	img, _ := parseImage(ref)
	return img.version
}

// namedVersionIn returns the version that an image's tag names, or nil if it names none.
func namedVersionIn(ref string) *semver.Version {
	if img, _ := parseImage(ref); img.namesVersion() {
		return img.version
	}
	return nil
}

// IsOtherVersion reports whether an image's tag names a version that an earlier image's did not.
// A mirror or a digest gives the same build another name, but never another version.
func IsOtherVersion(earlier, image string) bool {
	before, now := namedVersionIn(earlier), namedVersionIn(image)
	return now != nil && (before == nil || !before.Equal(now))
}
