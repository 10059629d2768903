package audit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/leasetune/leasetune/policy"
	"github.com/leasetune/leasetune/policy/inject"
)

// planMarker starts the plans' part of rules.yaml. That part comes last, so that every rule of the user's outranks it.
const planMarker = "# Added by leasetune audit -o plan. Put your own rules above this line, so that they come first."

// planRules are the rules that a plan adds, with one item for each program in each namespace.
type planRules []planRule

type planRule struct {
	profile, namespace, program string
	// precedence is the longest takeover that the profile allows, or the longest of all for the profile none.
	precedence time.Duration
}

// add does nothing for a program that is recognized only by its flags, since a rule cannot name that.
func (rules *planRules) add(profile string, precedence time.Duration, namespace string, program inject.Program) {
	if program.Entry == nil || program.Entry.ProgramName() == "" {
		return
	}
	*rules = append(*rules, planRule{profile: profile, namespace: namespace, program: program.Entry.ProgramName(), precedence: precedence})
}

// lines returns the rules as YAML. Namespaces that need the same profile for the same programs share a rule. The longest
// profiles come first, but after the rules that leave a program alone.
func (rules planRules) lines() (lines []string) {
	slices.SortFunc(rules, func(a, b planRule) int {
		return cmp.Or(cmp.Compare(b.precedence, a.precedence), cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.program, b.program))
	})
	// An ending is the text of a rule after its namespaces.
	var endings []string
	namespaces := map[string][]string{}
	for rest := slices.Compact(rules); len(rest) > 0; {
		first, ending := rest[0], "  programs:\n"
		for ; len(rest) > 0 && rest[0].profile == first.profile && rest[0].namespace == first.namespace; rest = rest[1:] {
			ending += "    - " + rest[0].program + "\n"
		}
		ending += "  profile: " + first.profile
		if namespaces[ending] == nil {
			endings = append(endings, ending)
		}
		// A namespace is quoted, since it may be named like a number or null.
		namespaces[ending] = append(namespaces[ending], strconv.Quote(first.namespace))
	}
	for _, ending := range endings {
		lines = append(lines, "- namespaces: ["+strings.Join(namespaces[ending], ", ")+"]", ending)
	}
	return lines
}

// insertInto puts the rules before those of earlier plans, which were made for other needs, and changes no other text.
func (rules planRules) insertInto(data map[string]string) {
	if len(rules) == 0 {
		return
	}
	before, after, hasMarker := strings.Cut(data[policy.RulesKey], planMarker)
	if !hasMarker {
		after = "\n"
	}
	if !hasMarker && before != "" {
		// A document of its own need not match the indentation or the style of the user's.
		before = strings.TrimSuffix(before, "\n") + "\n---\n"
	}
	data[policy.RulesKey] = before + planMarker + "\n" + strings.Join(rules.lines(), "\n") + after
}
