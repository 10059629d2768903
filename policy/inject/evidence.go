package inject

import (
	"fmt"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/reason"
)

// verdict is what the evidence says about one container: its dialect, or why it has none.
type verdict struct {
	target
	dialect *dialect.Dialect
	skip    *reason.Skip
	// bystander is set where nobody asked for the container and it has no timers that leasetune knows of.
	bystander bool
	// doubts warn that the catalog disagrees with the annotation that decided.
	doubts []string
}

// weigh takes the strongest evidence that there is.
func weigh(t target, dialects *dialect.Set) verdict {
	v := verdict{target: t}
	listed, listedSkip := dialects.ByImage(t.Container)
	switch {
	case t.forced != "":
		if v.dialect, v.skip = dialects.Named(t.forced); v.skip == nil {
			v.doubts = doubts(v.dialect, listed, listedSkip)
		}
	case listed != nil || listedSkip != nil:
		v.dialect, v.skip = listed, listedSkip
		v.bystander = t.excused(listedSkip)
	case t.fallback != "":
		v.dialect, v.skip = dialects.Named(t.fallback)
	default:
		v.dialect, v.skip = dialect.ByFlags(t.Container)
		v.bystander = !t.named && v.skip != nil
	}
	return v
}

// excused reports whether the skip only says that a container which nobody asked for has no timers to set.
func (t target) excused(skip *reason.Skip) bool {
	return !t.named && t.fallback == "" && skip != nil && skip.Reason == reason.NotConfigurable
}

func doubts(forced, listed *dialect.Dialect, listedSkip *reason.Skip) []string {
	const advice = "if the program does not start, remove the dialect from " + containersKey
	switch {
	case listedSkip != nil:
		return []string{fmt.Sprintf("dialect %q is used as asked, though its image alone gives %s; %s", forced.Name(), listedSkip.Reason, advice)}
	case listed != nil && !listed.Agrees(forced):
		return []string{fmt.Sprintf("dialect %q is used as asked, though its image speaks %q; %s", forced.Name(), listed.Speaks(), advice)}
	}
	return nil
}

// heeded reports whether leasetune.io/dialect decided for some container, or agrees with what did.
func heeded(name string, verdicts []verdict, dialects *dialect.Set) bool {
	asked, unknown := dialects.Named(name)
	for _, v := range verdicts {
		if asked != nil && v.dialect != nil && v.dialect.Agrees(asked) || unknown != nil && v.skip != nil && *v.skip == *unknown {
			return true
		}
	}
	return false
}
