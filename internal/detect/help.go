package detect

import (
	"regexp"
	"strings"

	"github.com/leasetune/leasetune/policy/cmdline"
)

// help is what a program's --help says of its command line.
type help struct {
	syntax cmdline.Syntax
	flags  []helpFlag
}

type helpFlag struct {
	// name has two dashes, however the help wrote it.
	name string
	// value is the text after the flag's name: a type for Go's flag package and pflag, and the default for kingpin.
	value string
	usage string
}

var (
	// definition matches the line that introduces a flag, which is indented by a few spaces at most. The flag's
	// description is indented further, and may start with another flag's name.
	definition = regexp.MustCompile(`^ {0,8}(?:-\w, +)?(--?)(?:\[no-\])?([A-Za-z0-9][\w.-]*)(?:[ =](\S+))?(?: \.\.\.)?(?:(?:  |\t)(.*)| ?)$`)
	// usageLine matches "Usage of /ctl:", kingpin's "usage: ctl serve [<flags>]", and cobra's, which is on two lines.
	usageLine = regexp.MustCompile(`(?m)^(?:Usage of (\S+):$|usage: (\S+)((?: [a-z][\w-]*)*)|Usage:\n +(\S+)((?: [a-z][\w-]*)*).*\[flags\])`)
	colorCode = regexp.MustCompile(`\x1b\[[\d;]*m`)
)

func parseHelp(output string) help {
	output = colorCode.ReplaceAllString(strings.ReplaceAll(output, "\r", ""), "")
	var h help
	h.readFlags(output)
	h.readUsageLine(output)
	return h
}

// readFlags collects each flag with its description, which may continue on indented lines.
func (h *help) readFlags(output string) {
	var usages [][]string
	for line := range strings.SplitSeq(output, "\n") {
		match := definition.FindStringSubmatch(line)
		if match == nil {
			isIndented := strings.TrimLeft(line, " \t") != line
			if last := len(usages) - 1; last >= 0 && isIndented {
				usages[last] = append(usages[last], strings.Fields(line)...)
			}
			continue
		}
		dashes, name, value, usage := match[1], match[2], match[3], match[4]
		h.flags = append(h.flags, helpFlag{name: "--" + name, value: value})
		usages = append(usages, strings.Fields(usage))
		// Only Go's flag package prints a long name after a single dash.
		if dashes == "-" && len(name) > 1 {
			h.syntax.Parser = cmdline.GoFlag
		}
	}
	for i, words := range usages {
		h.flags[i].usage = strings.Join(words, " ")
	}
}

// readUsageLine takes the binary, the subcommand and the parser from the usage line, if the help has one.
func (h *help) readUsageLine(output string) {
	match := usageLine.FindStringSubmatch(output)
	if match == nil {
		return
	}
	// Only one of the three styles has matched, and the groups of the other two are empty.
	goFlagProgram := match[1]
	kingpinProgram, kingpinSubcommand := match[2], match[3]
	cobraProgram, cobraSubcommand := match[4], match[5]
	if binary := cmdline.BaseName(goFlagProgram + kingpinProgram + cobraProgram); cmdline.IsBinaryName(binary) {
		h.syntax.Binaries = []string{binary}
	}
	h.syntax.Subcommand = strings.Fields(kingpinSubcommand + cobraSubcommand)
	if kingpinProgram != "" && strings.Contains(output, "[<flags>]") {
		h.syntax.Parser = cmdline.Kingpin
	} else if cobraProgram != "" && h.syntax.Parser == cmdline.AnyParser {
		h.syntax.Parser = cmdline.Cobra
	}
}
