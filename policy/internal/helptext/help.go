package helptext

import (
	"regexp"
	"strings"

	"github.com/leasetune/leasetune/policy/internal/cmdline"
)

// help is what a program's --help says of its command line.
type help struct {
	syntax cmdline.Syntax
	flags  []helpFlag
}

type helpFlag struct {
	// name has two dashes, however the help wrote it.
	name string
	// value is what stands for the value: a type for Go's flag package and pflag, and the default for kingpin.
	value string
	usage string
}

var (
	// A definition is indented by a few spaces at most. A description, which may start with another flag's name, lies deeper.
	definition = regexp.MustCompile(`^ {0,8}(?:-\w, +)?(--?)(?:\[no-\])?([A-Za-z0-9][\w.-]*)(?:[ =](\S+))?(?: \.\.\.)?(?:(?:  |\t)(.*)| ?)$`)
	// usageLine takes "Usage of /ctl:", kingpin's "usage: ctl serve [<flags>]", and cobra's, which is on two lines.
	usageLine = regexp.MustCompile(`(?m)^(?:Usage of (\S+):$|usage: (\S+)((?: [a-z][\w-]*)*)|Usage:\n +(\S+)((?: [a-z][\w-]*)*).*\[flags\])`)
	colorCode = regexp.MustCompile(`\x1b\[[\d;]*m`)
)

func parseHelp(output string) help {
	output = colorCode.ReplaceAllString(strings.ReplaceAll(output, "\r", ""), "")
	var h help
	var usages [][]string
	for line := range strings.SplitSeq(output, "\n") {
		match := definition.FindStringSubmatch(line)
		if last := len(usages) - 1; match == nil && last >= 0 && strings.TrimLeft(line, " \t") != line {
			usages[last] = append(usages[last], strings.Fields(line)...)
		}
		if match == nil {
			continue
		}
		h.flags, usages = append(h.flags, helpFlag{name: "--" + match[2], value: match[3]}), append(usages, strings.Fields(match[4]))
		if match[1] == "-" && len(match[2]) > 1 {
			h.syntax.Parser = cmdline.GoFlag
		}
	}
	for i, words := range usages {
		h.flags[i].usage = strings.Join(words, " ")
	}
	if match := usageLine.FindStringSubmatch(output); match != nil {
		h.readUsage(match[1]+match[2]+match[4], match[3]+match[5])
		if match[2] != "" && strings.Contains(output, "[<flags>]") {
			h.syntax.Parser = cmdline.Kingpin
		} else if match[4] != "" && h.syntax.Parser == cmdline.AnyParser {
			h.syntax.Parser = cmdline.Cobra
		}
	}
	return h
}

func (h *help) readUsage(program, words string) {
	if program = strings.TrimSuffix(program[strings.LastIndexAny(program, `/\`)+1:], ".exe"); cmdline.IsBinaryName(program) {
		h.syntax.Binaries = []string{program}
	}
	h.syntax.Subcommand = strings.Fields(words)
}
