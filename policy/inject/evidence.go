package inject

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/reason"
)

// verdict is what the evidence says about one container: its dialect, or why it has none.
type verdict struct {
	target
	dialect *dialect.Dialect
	skip    *reason.Skip
	// listed is the dialect that lists the container's image and command, whether or not that decided.
	listed *dialect.Dialect
	// bystander is set where nobody asked for the container and it has no timers that leasetune knows of.
	bystander bool
	// doubts warn that the dialect may not be the program's.
	doubts []string
}

// weigh takes the strongest evidence that there is.
func weigh(t target, dialects *dialect.Set) verdict {
	listed, listedSkip := dialects.ByImage(t.Container)
	v := verdict{target: t, listed: listed}
	switch {
	case t.forced != "":
		v.dialect, v.skip = dialects.Named(t.forced)
		if v.skip == nil {
			v.doubt(v.disagreement(listedSkip, dialects))
		}
	case listed != nil:
		v.dialect = listed
	case listedSkip != nil:
		v.skip, v.bystander = listedSkip, t.excused(listedSkip)
	case t.fallback != "":
		v.dialect, v.skip = dialects.Named(t.fallback)
		if v.skip == nil && !v.dialect.HasFlagsIn(t.Container) {
			v.skip = dialects.OtherProgram(t.Container, v.dialect)
		}
	default:
		v.dialect, v.skip = dialect.ByFlags(t.Container)
		v.bystander = !t.named && v.skip != nil
	}
	if v.dialect != nil && listedSkip == nil {
		v.doubt(cmp.Or(listed, v.dialect).Assumption(t.Image))
	}
	// A leasetune.io/dialect that the catalog overrules was meant for something else, so it asks nothing of this program.
	if t.fallback != "" && v.dialect != nil {
		asked, _ := dialects.Named(t.fallback)
		v.annotated = v.annotated || asked != nil && asked.Agrees(v.dialect)
	}
	return v
}

// doubt adds a warning, unless it is empty.
func (v *verdict) doubt(warning string) {
	if warning != "" {
		v.doubts = append(v.doubts, warning)
	}
}

// excused reports whether the skip only says that a container which nobody asked for has no timers to set.
func (t target) excused(skip *reason.Skip) bool {
	return !t.named && t.fallback == "" && skip != nil && skip.Reason == reason.NotConfigurable
}

// disagreement warns that the catalog speaks against a dialect that NAME=DIALECT has forced, or returns "".
func (v verdict) disagreement(listedSkip *reason.Skip, dialects *dialect.Set) string {
	var objection string
	switch other := dialects.OtherProgram(v.Container, v.dialect); {
	case listedSkip != nil:
		objection = fmt.Sprintf("its image alone gives %s", listedSkip.Reason)
	case v.listed != nil && !v.listed.Agrees(v.dialect):
		objection = fmt.Sprintf("its image speaks %q", v.listed.Speaks())
	case v.listed == nil && other != nil:
		objection, _, _ = strings.Cut(other.Message, "; ")
	default:
		return ""
	}
	return fmt.Sprintf("dialect %q is used as asked, though %s; if the program does not start, remove the dialect from %s",
		v.dialect.Name(), objection, containersKey)
}

// heeded reports whether leasetune.io/dialect decided for some container, or agrees with what did.
func heeded(name string, plans []containerPlan, dialects *dialect.Set) bool {
	asked, unknown := dialects.Named(name)
	for _, plan := range plans {
		v := plan.verdict
		if asked != nil && v.dialect != nil && v.dialect.Agrees(asked) || unknown != nil && v.skip != nil && *v.skip == *unknown {
			return true
		}
	}
	return false
}
