// Package reason names the ways in which a Pod or a container can go without its timers.
package reason

import "fmt"

// Code is the stable name of a reason. docs/reasons.md explains each one.
type Code string

// Reasons that concern the policy or the whole Pod.
const (
	UnknownProfile     Code = "UnknownProfile"
	InvalidPolicy      Code = "InvalidPolicy"
	PolicyNotSynced    Code = "PolicyNotSynced"
	InvalidAnnotation  Code = "InvalidAnnotation"
	AmbiguousContainer Code = "AmbiguousContainer"
	InternalError      Code = "InternalError"
)

// Reasons that concern one container.
const (
	UnknownContainer   Code = "UnknownContainer"
	UnknownDialect     Code = "UnknownDialect"
	Unrecognized       Code = "Unrecognized"
	NotConfigurable    Code = "NotConfigurable"
	UnsupportedVersion Code = "UnsupportedVersion"
	UnknownVersion     Code = "UnknownVersion"
	ShellCommand       Code = "ShellCommand"
	NoCommand          Code = "NoCommand"
	InvalidTimers      Code = "InvalidTimers"
	UnsafeTimers       Code = "UnsafeTimers"
	UnknownTimers      Code = "UnknownTimers"
	CountsOwnLease     Code = "CountsOwnLease"
	Rejoins            Code = "Rejoins"
)

// Codes returns every reason.
func Codes() []Code {
	return []Code{
		UnknownProfile, InvalidPolicy, PolicyNotSynced, InvalidAnnotation, AmbiguousContainer, InternalError,
		UnknownContainer, UnknownDialect, Unrecognized, NotConfigurable, UnsupportedVersion, UnknownVersion, ShellCommand, NoCommand,
		InvalidTimers, UnsafeTimers, UnknownTimers, CountsOwnLease, Rejoins,
	}
}

// Skip is a decision to leave a Pod, a container or a NodeClaim unchanged. It is absent where nothing is skipped.
type Skip struct {
	Reason Code `json:"reason"`
	// Message is one line, and ends with what to do.
	Message string `json:"message"`
}

// IsFinding reports whether there is a skip that leaves something to mend. A program that rejoins its election loses
// nothing by a skip.
func (s *Skip) IsFinding() bool {
	return s != nil && s.Reason != Rejoins
}

// Skipf returns a Skip with a formatted message.
func Skipf(code Code, format string, args ...any) *Skip {
	return &Skip{Reason: code, Message: fmt.Sprintf(format, args...)}
}
