package dialect

import (
	"github.com/Masterminds/semver/v3"
	"k8s.io/utils/lru"
)

// rangeMatch says whether a version is in a range, and whether the release that it leads up to is. The two differ only for a
// pre-release.
type rangeMatch struct {
	version, release bool
}

// recentMatches caches the results of matchRange. Each Pod is checked against several ranges, and the library formats an error
// for each range that a version is not in.
var recentMatches = lru.New(1024)

func matchRange(versions *semver.Constraints, version *semver.Version) rangeMatch {
	key := struct {
		versions *semver.Constraints
		version  semver.Version
	}{versions, *version}
	if match, ok := recentMatches.Get(key); ok {
		return match.(rangeMatch)
	}
	match := rangeMatch{version: versions.Check(version)}
	if match.release = match.version; version.Prerelease() != "" {
		match.release = versions.Check(semver.New(version.Major(), version.Minor(), version.Patch(), "", ""))
	}
	recentMatches.Add(key, match)
	return match
}

// mayBeInRange reports whether a version may be in a range that has some fault. A nil range stands for every version,
// and a nil version for one that is not known. A pre-release may have been cut before the fault was fixed, or after it
// was introduced, so it counts if either it or its release is in the range.
func mayBeInRange(versions *semver.Constraints, version *semver.Version) bool {
	return versions == nil || version == nil || matchRange(versions, version) != rangeMatch{}
}
