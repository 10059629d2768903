package dialect

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leasetune/leasetune/policy/cmdline"
	"github.com/leasetune/leasetune/policy/election"
	"github.com/leasetune/leasetune/policy/text"
	"github.com/leasetune/leasetune/policy/timers"
	"github.com/leasetune/leasetune/policy/yamllist"
)

// maxNote bounds the sentences of an entry, which are copied into the status of a Pod.
const maxNote = 400

// Entry is a dialect as it is written, in the catalog and in a policy's dialects.yaml.
type Entry struct {
	// Name is a DNS label, by which an annotation names the dialect. It may be a name from the catalog, but not a generic
	// dialect's.
	Name string `yaml:"name" json:"name"`
	// Program is the name by which a rule knows the program, where several entries describe it. The default is the entry's
	// name.
	Program string `yaml:"program,omitempty" json:"program,omitempty"`
	// Images are the ends of image paths, in whole segments and with no tag, so that mirrors match. The longest match wins.
	Images []string `yaml:"images,omitempty,flow" json:"images,omitempty"`
	// Command is for a program that is copied into images of any name, and takes no timers. It is the start of a container's
	// `command`, word for word, by which the program is known where no entry lists the image.
	Command []string `yaml:"command,omitempty,flow" json:"command,omitempty"`
	// Binaries are the program's file names. A container that names another program does not match. An entry with neither
	// `binaries` nor `subcommand` matches any command.
	Binaries []string `yaml:"binaries,omitempty,flow" json:"binaries,omitempty"`
	// Subcommand holds the words that select the controller, such as `serve`. With `binaries` and without this, only the root
	// command matches.
	Subcommand string `yaml:"subcommand,omitempty" json:"subcommand,omitempty"`
	// OtherCommands are words that select another command, such as `webhook`. They rule the entry out even after a flag, where
	// they could be its value.
	OtherCommands []string `yaml:"otherCommands,omitempty,flow" json:"otherCommands,omitempty"`
	// Entrypoint is true if the image's ENTRYPOINT runs the program, so that a container with no command or args can be given
	// flags.
	Entrypoint bool `yaml:"entrypoint,omitempty" json:"entrypoint,omitempty"`
	// Parser is `flag`, `pflag`, `cobra` or `kingpin`. If it is left out, flags go where Go's flag package would read them,
	// which is too early for a kingpin subcommand that follows a flag.
	Parser cmdline.Parser `yaml:"parser,omitempty" json:"parser,omitempty"`
	// Versions is the range of versions that take the timers, such as `>=1.2.0 <1.5.0 || >=1.5.3`. The tags `v3.4.0-eks-1-27`,
	// `1.34` and `v4` name the versions 3.4.0, 1.34.0 and 4.0.0. An alpha, a beta or an rc of the first version in a range is
	// outside it. `latest`, `main` and an image with neither tag nor digest are judged as the newest version. A date, a commit
	// and a bare digest show no version, and get flags only if the container has them already, or an annotation names the dialect.
	Versions string `yaml:"versions,omitempty" json:"versions,omitempty"`
	// RequireVersion is true to skip every image whose tag names no version, even `latest`, and even if it has the flags.
	RequireVersion bool `yaml:"requireVersion,omitempty" json:"requireVersion,omitempty"`
	// Speaks is the generic dialect whose flags the program takes.
	Speaks string `yaml:"speaks,omitempty" json:"speaks,omitempty"`
	// Timers says how the program takes each timer. Describe all of `leaseDuration`, `renewDeadline` and `retryPeriod`, or
	// none, since a program exits if a timer left at its default conflicts with the others. Any other name takes the policy's
	// `timer.NAME`.
	Timers map[timers.Name]TimerEntry `yaml:"timers,omitempty" json:"timers,omitempty"`
	// Elector is the library with which the program elects. If your dialect has none, it inherits the catalog's for the same
	// image.
	Elector election.Elector `yaml:"elector,omitempty" json:"elector,omitempty"`
	// Locks say in which kind of object the leader is recorded. If your dialect has none, it inherits the catalog's for the
	// same image.
	Locks []lockEntry `yaml:"locks,omitempty" json:"locks,omitempty"`
	// Outage says what the timers do not tell of an outage. Each field comes from the first item that has it and fits the
	// version. Where your dialect leaves a field out, it inherits the catalog's for the same image.
	Outage []outageEntry `yaml:"outage,omitempty" json:"outage,omitempty"`
	// Harm says what a long lease does to the program. If your dialect has none, it inherits the catalog's for the same image,
	// and `harm: []` clears that.
	Harm []HarmEntry `yaml:"harm,omitempty" json:"harm,omitempty"`
	// Database is true if the program is a database, which is never restarted for `timer.deadConnection`.
	Database bool `yaml:"database,omitempty" json:"database,omitempty"`
	// LeasePrefix is the start of its Lease's name. What follows a prefix that ends in a dash is taken for a CSI driver's
	// name.
	LeasePrefix string `yaml:"leasePrefix,omitempty" json:"leasePrefix,omitempty"`
	// LeaseNames are the names of its Leases, with `*` for any text, and `{driver}` for the name of the Pod's CSI driver. A
	// container's `--leader-elect-resource-name` replaces them.
	LeaseNames []string `yaml:"leaseNames,omitempty,flow" json:"leaseNames,omitempty"`
	// FixedLeaseNames is true if no setting can give it a Lease of any other name. The handover then knows that it does not
	// hold its neighbor's Lease.
	FixedLeaseNames bool `yaml:"fixedLeaseNames,omitempty" json:"fixedLeaseNames,omitempty"`
	// OtherLeases are the names of Leases that its Pod takes for other purposes than an election.
	OtherLeases []string `yaml:"otherLeases,omitempty,flow" json:"otherLeases,omitempty"`
	// Holders are the forms of its holderIdentity. Any program may also write `{host}` and `{host}_{uuid}`. Write each in quotes.
	// `{host}` is the hostname that the program sees, which on the host's network is the machine's. `{node}` is the node's name on any
	// network, and `{lease}` is the Lease's name. `{uuid}` is any text, `{random}` is letters and digits, and `{number}` is digits.
	// In a form that is listed here, those three must be new at each start of the program, and the handover relies on that.
	// Dots and dashes in a name count as the same.
	Holders []string `yaml:"holders,omitempty,flow" json:"holders,omitempty"`
	// Defaults are the program's own timers, such as `15s/10s/2s`. List several where they differ, and the Lease's duration
	// selects among them. They apply only within `versions`. A goal never gives the program less than the longest of them.
	Defaults []string `yaml:"defaults,omitempty,flow" json:"defaults,omitempty"`
	// Registration says how long Karpenter waits for a node.
	Registration *RegistrationEntry `yaml:"registration,omitempty" json:"registration,omitempty"`
	// Config takes the place of `notConfigurable` where the program reads its timers from a file or a ConfigMap.
	Config *ConfigEntry `yaml:"config,omitempty" json:"config,omitempty"`
	// Fixed is true, in place of `notConfigurable`, where the program's `defaults` are constants. If the catalog says so, and a
	// container has the three flags of a generic dialect, the flags count.
	Fixed bool `yaml:"fixed,omitempty" json:"fixed,omitempty"`
	// NotConfigurable takes the place of `speaks` and `timers`. It says where to look instead, in at most 400 bytes.
	NotConfigurable string `yaml:"notConfigurable,omitempty" json:"notConfigurable,omitempty"`
	// Source says where the facts come from.
	Source string `yaml:"source,omitempty" json:"source,omitempty"`
	// Read is the tag of the newest version whose source was read, or `main` where no one version fits. Of a later version, the
	// timers are only said to be fixed as of this one.
	Read string `yaml:"read,omitempty" json:"read,omitempty"`
	// Ran is the version that was run against a real API server, and drilled. It is empty if only the source was read.
	Ran string `yaml:"ran,omitempty" json:"ran,omitempty"`
	// Unknown collects misspelt fields, so that each can be reported.
	Unknown map[string]yaml.Node `yaml:",inline" json:"-"`
}

var (
	entryFields = []string{
		"name", "program", "images", "command", "speaks", "timers", "binaries", "subcommand", "parser", "versions", "entrypoint",
		"otherCommands", "requireVersion", "elector", "locks", "outage", "harm", "database", "leasePrefix", "leaseNames", "fixedLeaseNames", "otherLeases",
		"holders", "defaults", "registration", "config", "fixed", "notConfigurable", "source", "read", "ran",
	}
	parsers  = []cmdline.Parser{cmdline.GoFlag, cmdline.PFlag, cmdline.Cobra, cmdline.Kingpin}
	electors = []election.Elector{election.ClientGo, election.Fabric8, election.JavaClient, election.Kubert, election.KubeLeaseManager, election.NoElector}
)

// problems collects what is wrong with one entry.
type problems = yamllist.Problems

// checkOptional adds a problem if a field is given, and its value is none of the choices.
func checkOptional[T ~string](p *problems, field string, value T, choices []T) {
	if value != "" {
		yamllist.CheckChoice(p, field, value, choices)
	}
}

// Validate returns the first problem of the entry, or nil.
func (e Entry) Validate() error {
	if _, found := e.compile(); len(found) > 0 {
		return errors.New(found[0])
	}
	return nil
}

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
		images:          e.Images,
		command:         e.Command,
		read:            e.Read,
		syntax:          e.syntax(&p),
		versions:        e.versions(&p),
		requireVersion:  e.RequireVersion,
		notConfigurable: oneLine("notConfigurable", e.NotConfigurable, &p),
		bindings:        e.bindings(&p),
		election:        e.electionFacts(&p),
		isDatabase:      e.Database,
		config:          e.config(&p),
		locks:           e.locks(&p),
		outages:         e.outages(&p),
		registration:    e.registration(&p),
	}
	checkOptional(&p, "elector", e.Elector, electors)
	hasTimers := len(e.Timers) > 0 || e.Speaks != ""
	if hasTimers == d.takesNoTimers() {
		p.Addf("must say how the program takes its timers, or that it takes none; write speaks or timers, or else notConfigurable")
	}
	if e.Read != "" && !isImageTag(e.Read) {
		p.Addf("read %s is not a version; write the image's tag, such as 1.2.3", text.Quote(e.Read))
	}
	if len(e.Command) > 0 && hasTimers {
		p.Addf("command is too little evidence for setting timers; list its images, and remove command")
	}
	if e.Fixed && (len(e.Defaults) == 0 || e.Config != nil) {
		p.Addf("fixed says that its defaults cannot be changed; give it defaults, and no config")
	}
	if e.holdsNoElection() && (hasTimers || e.Fixed || e.Config != nil || e.LeasePrefix != "" || len(e.LeaseNames)+len(e.OtherLeases) > 0) {
		p.Addf("elector none says that it writes no Lease; remove that, or else its timers and the names of its Leases")
	}
	d.harms = e.harms(d.HasTriple() || d.takesNoTimers(), &p)
	return d, p
}

func (e Entry) holdsNoElection() bool {
	return e.Elector == election.NoElector
}

const ifYourBuildHasOne = "; if your build has one, describe it in dialects.yaml"

// withNotConfigurable fills in notConfigurable, where config, fixed or elector says why the program takes no timers.
func (e Entry) withNotConfigurable() Entry {
	switch {
	case e.NotConfigurable != "":
	case e.Config != nil:
		e.NotConfigurable = "its timers are in " + e.Config.Place + "; leasetune audit prints the lines to put there"
	case e.Fixed:
		e.NotConfigurable = "its timers are fixed at " + strings.Join(e.Defaults, " or ") + ", with no setting" + ifYourBuildHasOne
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
	checkOptional(p, "parser", e.Parser, parsers)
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
