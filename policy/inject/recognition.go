package inject

import (
	"cmp"
	"fmt"

	"github.com/leasetune/leasetune/policy/dialect"
	"github.com/leasetune/leasetune/policy/reason"
)

// recognition is the result of recognizing one container: its dialect, or the reason why it has none.
type recognition struct {
	target
	dialect *dialect.Dialect
	skip    *reason.Skip
	// listed is the dialect that lists the container's image and command, even if an annotation chose another dialect.
	listed *dialect.Dialect
	// entry is like listed, but is also set where the image's version rules the timers out, or is not known.
	entry *dialect.Dialect
	// bystander is set where no annotation names the container, and leasetune knows of no timers to set in it.
	bystander bool
	// warnings say why the dialect may be the wrong one for the program.
	warnings []string
}

// recognize finds a container's dialect from the strongest evidence. In order, that is NAME=DIALECT in
// leasetune.io/containers, the image, leasetune.io/dialect, and the flags that the container already has.
func recognize(t target, dialects *dialect.Set) recognition {
	listed, listedSkip := dialects.ByImageIf(t.Container, func(d *dialect.Dialect) bool { return t.takesFlagsOf(d, dialects) })
	r := recognition{target: t, listed: listed, entry: listed}
	if listedSkip != nil {
		r.entry = dialects.Program(t.Container)
	}
	switch {
	case t.forcedDialect != "":
		r.dialect, r.skip = dialects.Named(t.forcedDialect)
		if r.skip == nil {
			r.warn(r.disagreement(listedSkip, dialects))
		}
	case listed != nil:
		r.dialect = listed
	case listedSkip != nil:
		r.skip = listedSkip
		r.bystander = t.isBystander(listedSkip)
	case t.fallbackDialect != "":
		r.dialect, r.skip = dialects.Named(t.fallbackDialect)
		if r.skip == nil && !r.dialect.HasFlagsIn(t.Container) {
			r.skip = dialects.OtherProgram(t.Container, r.dialect).Skip()
		}
	default:
		r.dialect, r.skip = dialect.ByFlags(t.Container)
		r.bystander = !t.named && r.skip != nil
	}
	if r.dialect != nil && listedSkip == nil {
		r.warn(cmp.Or(listed, r.dialect).Assumption(t.Image))
	}
	// leasetune.io/dialect counts as a request for this container's timers only if it agrees with the chosen dialect.
	// If the catalog overruled the annotation, the annotation was meant for another program.
	if t.fallbackDialect != "" && r.dialect != nil {
		asked, _ := dialects.Named(t.fallbackDialect)
		if asked != nil && !r.annotated {
			r.annotated = asked.Agrees(r.dialect)
		}
	}
	return r
}

// takesFlagsOf reports whether something other than the image's version shows that the program takes a dialect's flags:
// an annotation that names such a dialect, or the flags on its command line.
func (t target) takesFlagsOf(d *dialect.Dialect, dialects *dialect.Set) bool {
	if name := cmp.Or(t.forcedDialect, t.fallbackDialect); name != "" {
		if named, _ := dialects.Named(name); named != nil && named.Agrees(d) {
			return true
		}
	}
	// The flags of an existing Pod may be leasetune's, and then say nothing of the next Pod. If the status has the program's own
	// timers, there was evidence for them.
	if t.exists && t.recorded.Dialect != "" && t.recorded.Own == nil && d.HasTriple() {
		return t.template != nil && d.IsShownBy(t.template)
	}
	return d.IsShownBy(t.Container)
}

// warn adds a warning, unless the warning is empty.
func (r *recognition) warn(warning string) {
	if warning != "" {
		r.warnings = append(r.warnings, warning)
	}
}

// isBystander reports whether the skip says only that the program has no timers to set, in a container that neither
// leasetune.io/containers nor leasetune.io/dialect asks for.
func (t target) isBystander(skip *reason.Skip) bool {
	isAskedFor := t.named || t.fallbackDialect != ""
	return !isAskedFor && skip != nil && skip.Reason == reason.NotConfigurable
}

// disagreement returns a warning if the catalog contradicts the dialect that NAME=DIALECT has forced, and otherwise "".
func (r recognition) disagreement(listedSkip *reason.Skip, dialects *dialect.Set) string {
	var objection string
	other := dialects.OtherProgram(r.Container, r.dialect)
	switch {
	case listedSkip != nil:
		objection = fmt.Sprintf("its image alone gives %s", listedSkip.Reason)
	case r.listed != nil && !r.listed.Agrees(r.dialect):
		objection = fmt.Sprintf("its image speaks %q", r.listed.Speaks())
	case r.listed == nil && other != nil:
		objection = other.String()
	default:
		return ""
	}
	return fmt.Sprintf("dialect %q is used as asked, though %s; if the program does not start, remove the dialect from %s",
		r.dialect.Name(), objection, containersKey)
}

// isDialectUsed reports whether the dialect that leasetune.io/dialect names had an effect on some container: either the
// container got a dialect that agrees with it, or the container was skipped because the name could not be resolved.
func isDialectUsed(name string, plans []containerPlan, dialects *dialect.Set) bool {
	asked, unresolved := dialects.Named(name)
	for _, plan := range plans {
		r := plan.recognition
		agrees := asked != nil && r.dialect != nil && r.dialect.Agrees(asked)
		causedSkip := unresolved != nil && r.skip != nil && *r.skip == *unresolved
		if agrees || causedSkip {
			return true
		}
	}
	return false
}
