package dialect

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/policy/internal/cmdline"
	"github.com/leasetune/leasetune/policy/internal/election"
	"github.com/leasetune/leasetune/policy/internal/text"
	"github.com/leasetune/leasetune/policy/internal/yamllist"
	"github.com/leasetune/leasetune/policy/timers"
)

// maxNote bounds the sentences of an entry, which are copied into the status of a Pod.
const maxNote = 400

// Entry is a dialect as it is written, in the catalog and in a policy's dialects.yaml. docs/dialects.md is its manual.
type Entry struct {
	Name            string                     `yaml:"name" json:"name"`
	Program         string                     `yaml:"program,omitempty" json:"program,omitempty"`
	Images          []string                   `yaml:"images,omitempty,flow" json:"images,omitempty"`
	Binaries        []string                   `yaml:"binaries,omitempty,flow" json:"binaries,omitempty"`
	Subcommand      string                     `yaml:"subcommand,omitempty" json:"subcommand,omitempty"`
	OtherCommands   []string                   `yaml:"otherCommands,omitempty,flow" json:"otherCommands,omitempty"`
	Entrypoint      bool                       `yaml:"entrypoint,omitempty" json:"entrypoint,omitempty"`
	Parser          cmdline.Parser             `yaml:"parser,omitempty" json:"parser,omitempty"`
	Versions        string                     `yaml:"versions,omitempty" json:"versions,omitempty"`
	RequireVersion  bool                       `yaml:"requireVersion,omitempty" json:"requireVersion,omitempty"`
	Speaks          string                     `yaml:"speaks,omitempty" json:"speaks,omitempty"`
	Timers          map[timers.Name]TimerEntry `yaml:"timers,omitempty" json:"timers,omitempty"`
	Elector         elector                    `yaml:"elector,omitempty" json:"elector,omitempty"`
	Locks           []lockEntry                `yaml:"locks,omitempty" json:"locks,omitempty"`
	Harm            []HarmEntry                `yaml:"harm,omitempty" json:"harm,omitempty"`
	LeasePrefix     string                     `yaml:"leasePrefix,omitempty" json:"leasePrefix,omitempty"`
	LeaseNames      []string                   `yaml:"leaseNames,omitempty,flow" json:"leaseNames,omitempty"`
	FixedLeaseNames bool                       `yaml:"fixedLeaseNames,omitempty" json:"fixedLeaseNames,omitempty"`
	OtherLeases     []string                   `yaml:"otherLeases,omitempty,flow" json:"otherLeases,omitempty"`
	Holders         []string                   `yaml:"holders,omitempty,flow" json:"holders,omitempty"`
	Defaults        []string                   `yaml:"defaults,omitempty,flow" json:"defaults,omitempty"`
	Registration    *RegistrationEntry         `yaml:"registration,omitempty" json:"registration,omitempty"`
	Config          *ConfigEntry               `yaml:"config,omitempty" json:"config,omitempty"`
	Fixed           bool                       `yaml:"fixed,omitempty" json:"fixed,omitempty"`
	NotConfigurable string                     `yaml:"notConfigurable,omitempty" json:"notConfigurable,omitempty"`
	Source          string                     `yaml:"source,omitempty" json:"source,omitempty"`
	// Unknown collects misspelt fields, so that each can be reported.
	Unknown map[string]yaml.Node `yaml:",inline" json:"-"`
}

var (
	entryFields = []string{
		"name", "program", "images", "speaks", "timers", "binaries", "subcommand", "parser", "versions", "entrypoint",
		"otherCommands", "requireVersion", "elector", "locks", "harm", "leasePrefix", "leaseNames", "fixedLeaseNames", "otherLeases",
		"holders", "defaults", "registration", "config", "fixed", "notConfigurable", "source",
	}
	parsers = []string{string(cmdline.GoFlag), string(cmdline.PFlag), string(cmdline.Cobra), string(cmdline.Kingpin)}
)

// problems collects what is wrong with one entry.
type problems = yamllist.Problems

// compile validates the entry and builds its Dialect, which must not be used if there are problems.
func (e Entry) compile() (*Dialect, problems) {
	var p problems
	p.AddUnknown("", e.Unknown, entryFields...)
	if len(validation.IsDNS1123Label(e.Name)) > 0 {
		p.Addf("name %s is not a DNS label; write up to 63 lower-case letters, digits and dashes", text.Quote(e.Name))
	}
	if e.Program != "" && len(validation.IsDNS1123Label(e.Program)) > 0 {
		p.Addf("program %s is not a DNS label; write the name of the entry that describes the same program", text.Quote(e.Program))
	}
	for _, image := range e.Images {
		if !isImageSuffix(image) {
			p.Addf("image %s is not the end of an image's path; write it in lower case with no tag, such as acme/operator", text.Quote(image))
		}
	}
	d := &Dialect{
		name:            e.Name,
		program:         cmp.Or(e.Program, e.Name),
		speaks:          e.Speaks,
		syntax:          e.syntax(&p),
		versions:        e.versions(&p),
		requireVersion:  e.RequireVersion,
		notConfigurable: oneLine("notConfigurable", e.NotConfigurable, &p),
		bindings:        e.bindings(&p),
		election:        e.electionFacts(&p),
		config:          e.config(&p),
		locks:           e.locks(&p),
		registration:    e.registration(&p),
	}
	if e.Elector != "" {
		p.CheckChoice("elector", string(e.Elector), electors)
	}
	hasTimers := len(e.Timers) > 0 || e.Speaks != ""
	if hasTimers == d.takesNoTimers() {
		p.Addf("must say how the program takes its timers, or that it takes none; write speaks or timers, or else notConfigurable")
	}
	if e.Fixed && (len(e.Defaults) == 0 || e.Config != nil) {
		p.Addf("fixed says that its defaults cannot be changed; give it defaults, and no config")
	}
	if e.holdsNoElection() && (hasTimers || e.Fixed || e.Config != nil || e.LeasePrefix != "" || len(e.LeaseNames)+len(e.OtherLeases) > 0) {
		p.Addf("elector none says that it writes no Lease; remove that, or else its timers and the names of its Leases")
	}
	d.harms = e.harms(d.hasTriple(), &p)
	return d, p
}

func (e Entry) holdsNoElection() bool {
	return e.Elector == elector(election.NoElector)
}

// withNotConfigurable fills in notConfigurable, where config, fixed or elector says why the program takes no timers.
func (e Entry) withNotConfigurable() Entry {
	switch {
	case e.NotConfigurable != "":
	case e.Config != nil:
		e.NotConfigurable = "its timers are in " + e.Config.Place + "; leasetune audit prints the lines to put there"
	case e.Fixed:
		e.NotConfigurable = "its timers are fixed at " + strings.Join(e.Defaults, " or ") + ", with no setting; if your build has one, describe it in dialects.yaml"
	case e.holdsNoElection() && len(e.Timers) == 0 && e.Speaks == "":
		e.NotConfigurable = "it holds no leader election, so there is nothing to set"
	}
	return e
}

// oneLine returns the text of a free-text field on one line, and adds a problem if it is too long or has control
// characters.
func oneLine(field, written string, p *problems) string {
	sentence := strings.Join(strings.Fields(written), " ")
	if len(sentence) > maxNote || strings.ContainsFunc(sentence, unicode.IsControl) {
		p.Addf("%s is not a short sentence; write at most %d bytes of plain text", field, maxNote)
	}
	return sentence
}

func (e Entry) syntax(p *problems) cmdline.Syntax {
	for _, binary := range e.Binaries {
		if !cmdline.IsBinaryName(binary) {
			p.Addf("binary %s is not a file name; write it without its directory or arguments", text.Quote(binary))
		}
	}
	subcommand := strings.Fields(e.Subcommand)
	for _, word := range subcommand {
		if !cmdline.IsSubcommand(word) {
			p.Addf("subcommand holds %s; write only the words that select the command, such as serve", text.Quote(word))
		}
	}
	for _, word := range e.OtherCommands {
		if !cmdline.IsSubcommand(word) || slices.Contains(subcommand, word) {
			p.Addf("otherCommands holds %s; write one word for each other command, such as webhook", text.Quote(word))
		}
	}
	if e.Entrypoint && len(subcommand) > 0 {
		p.Addf("entrypoint cannot go with subcommand, which new args would leave out; remove entrypoint")
	}
	if e.Parser != cmdline.AnyParser {
		p.CheckChoice("parser", string(e.Parser), parsers)
	}
	return cmdline.Syntax{Binaries: e.Binaries, Subcommand: subcommand, OtherCommands: e.OtherCommands, Parser: e.Parser, Entrypoint: e.Entrypoint}
}

func (e Entry) versions(p *problems) *semver.Constraints {
	if e.Versions == "" && e.RequireVersion {
		p.Addf("requireVersion has no versions to require; add versions, or remove it")
	}
	return versionRange("versions", e.Versions, p)
}

// versionRange returns nil where the field is left out, which stands for every version.
func versionRange(field, written string, p *problems) *semver.Constraints {
	if written == "" {
		return nil
	}
	versions, err := semver.NewConstraint(written)
	if err != nil {
		p.Addf(`%s %s is not a range; write one such as ">=1.2.0 <1.5.0 || >=1.5.3"`, field, text.Quote(written))
		return nil
	}
	versions.IncludePrerelease = true
	return versions
}
