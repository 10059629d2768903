package cmdline

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	shellCommandFlag = regexp.MustCompile(`^-[elux]*c[elux]*$`)
	subcommandWord   = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)
	negativeNumber   = regexp.MustCompile(`^-[0-9]`)
	// scriptInFlag matches a flag that holds what an interpreter is to run, as in python -mkopf.
	scriptInFlag = regexp.MustCompile(`^(-[cem][^=]+$|--(eval|module)=)`)

	shells = []string{"sh", "ash", "bash", "dash", "ksh", "zsh", "busybox", "powershell", "pwsh"}
	// interpreters hide a program as shells do: a misplaced flag would go to the interpreter. They are listed apart from
	// shells because their names are ordinary words, which programs also use for subcommands.
	interpreters = []string{"cmd", "java", "node", "perl", "python", "ruby"}

	dataExtensions = []string{".cfg", ".conf", ".ini", ".json", ".properties", ".toml", ".txt", ".xml", ".yaml", ".yml"}
)

// IsSubcommand reports whether word has the form of a subcommand.
func IsSubcommand(word string) bool {
	return subcommandWord.MatchString(word)
}

// BaseName returns the name of a program, without its directory or .exe.
func BaseName(word string) string {
	return strings.TrimSuffix(word[strings.LastIndexAny(word, `/\`)+1:], ".exe")
}

// runsScripts reports whether a base name, with or without a version (python3.12), is a shell's or an interpreter's.
func runsScripts(name string) bool {
	name = strings.TrimRight(name, "0123456789.")
	return slices.Contains(shells, name) || slices.Contains(interpreters, name)
}

// mayBeScript reports whether word could tell an interpreter what to run.
func mayBeScript(word string) bool {
	return !isFlag(word) || scriptInFlag.MatchString(word)
}

func isFlag(word string) bool {
	return len(word) > 1 && word[0] == '-'
}

// mayTakeValue reports whether the next word may belong to this one. Only the program knows which flags are booleans.
func mayTakeValue(word string) bool {
	return isFlag(word) && !strings.Contains(word, "=")
}

// mayBeValue reports whether word may be the value of the flag before it.
func mayBeValue(word string) bool {
	return !isFlag(word) || negativeNumber.MatchString(word)
}

// isData reports whether word can only be input to a program: not a program, and not a subcommand.
func isData(word string) bool {
	return word == "" || slices.Contains(dataExtensions, path.Ext(word))
}

func looksLikeProgram(word string) bool {
	isPath := strings.HasPrefix(word, "/") || strings.HasPrefix(word, "./")
	return (isPath && !isData(word)) || runsScripts(word)
}

func isBoolean(word string) bool {
	return strings.EqualFold(word, "true") || strings.EqualFold(word, "false")
}

// flagName returns the name in -name, --name or --name=value.
func flagName(word string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(word[1:], "-"), "=")
	return name
}

// isNamed reports whether word is the flag in any of its forms. Kubernetes programs read _ as - in a name.
func isNamed(word, flag string) bool {
	return isFlag(word) && strings.ReplaceAll(flagName(word), "_", "-") == strings.ReplaceAll(flagName(flag), "_", "-")
}
