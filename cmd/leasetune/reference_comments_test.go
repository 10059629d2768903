package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// The pages of this file are made from comments in the source, as Kubernetes' API reference is.

// parseFolder returns the Go files of a folder of the checkout.
func parseFolder(t *testing.T, folder string) (files []*ast.File) {
	t.Helper()
	names, _ := filepath.Glob("../../" + folder + "/*.go")
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return files
}

func TestTheManualHasTheFieldsOfADialect(t *testing.T) {
	const dialect, election = "policy/dialect", "policy/election"
	matchReference(t, "dialect.md", "# The fields of a dialect\n\n[Dialects](../catalog.md#your-own-dialects) has an example.\n"+describe(t, []section{
		{title: "Dialect", folder: dialect, name: "Entry"},
		{title: "Timer", folder: dialect, name: "TimerEntry"},
		{title: "Config", folder: dialect, name: "ConfigEntry"},
		{title: "Harm", folder: dialect, name: "HarmEntry"},
		{title: "Elector", folder: election, name: "Elector"},
		{title: "Lock", folder: dialect, name: "lockEntry"},
		{title: "Outage", folder: dialect, name: "outageEntry"},
		{title: "Request timeout", folder: election, name: "RequestTimeout"},
		{title: "Loss", folder: election, name: "Loss"},
		{title: "Release", folder: election, name: "Release"},
		{title: "Standby", folder: election, name: "Standby"},
		{title: "Registration", folder: dialect, name: "RegistrationEntry"},
	}))
}

func TestTheManualHasTheOutput(t *testing.T) {
	const audit, explain = "internal/audit", "internal/explain"
	matchReference(t, "output.md", "# Output\n\nThese are the fields of `-o json`, and the words that the tables share with it.\n"+describe(t, []section{
		{title: "Audit", folder: audit, name: "Report"},
		{title: "Election", folder: audit, name: "Election"},
		{title: "Source of timers", folder: audit, name: "TimersSource"},
		{title: "Scope of the handover", folder: audit, name: "HandoverScope"},
		{title: "Fix", folder: audit, name: "Fix"},
		{title: "Kind of fix", folder: audit, name: "FixKind"},
		{title: "Summary", folder: audit, name: "Summary"},
		{title: "Hazard", folder: audit, name: "Hazard"},
		{title: "Kind of hazard", folder: audit, name: "HazardKind"},
		{title: "Cause of a hazard", folder: audit, name: "HazardObject"},
		{title: "Outage", folder: "internal/outages", name: "Outage"},
		{title: "Leader in an outage", folder: "internal/outages", name: "Leader"},
		{title: "Outcome of an outage", folder: "internal/outages", name: "Outcome"},
		{title: "Incident", folder: audit, name: "Incident"},
		{title: "Status", folder: "internal/status", name: "Status"},
		{title: "Row", folder: "internal/status", name: "Row"},
		{title: "Lease", folder: "internal/status", name: "Lease"},
		{title: "Candidate", folder: "internal/status", name: "Candidate"},
		{title: "Change", folder: "internal/status", name: "Change"},
		{title: "NodeClaim", folder: "policy/nodeclaim", name: "Wait"},
		{title: "Rollout", folder: "internal/rollout", name: "Plan"},
		{title: "Step", folder: "internal/rollout", name: "Step"},
		{title: "Result of a step", folder: "internal/rollout", name: "Result"},
		{title: "Drill", folder: "internal/drill", name: "Report"},
		{title: "Drilled leader", folder: "internal/drill", name: "Result"},
		{title: "Outcome of a drill", folder: "internal/drill", name: "Outcome"},
		{title: "Leader that is not drilled", folder: "internal/drill", name: "Spared"},
		{title: "Exit", folder: "internal/drill", name: "Exit"},
		{title: "Doctor", folder: "internal/doctor", name: "Check"},
		{title: "Explain", folder: explain, name: "Report"},
		{title: "Profile", folder: explain, name: "Profile"},
		{title: "Left alone", folder: explain, name: "LeftAlone"},
		{title: "Status of a Pod", folder: "policy/inject", name: "status"},
		{title: "Status of a container", folder: "policy/inject", name: "containerStatus"},
		{title: "Cluster", folder: "internal/kube", name: "Name"},
		{title: "Workload", folder: "internal/workload", name: "Workload"},
		{title: "Skip", folder: "policy/reason", name: "Skip"},
	}))
}

// section describes a struct by its JSON fields, or a string type by its constants.
type section struct{ title, folder, name string }

func describe(t *testing.T, sections []section) string {
	t.Helper()
	var page strings.Builder
	for _, s := range sections {
		var intro, rows string
		head := "Value"
		for _, file := range parseFolder(t, s.folder) {
			ast.Inspect(file, func(node ast.Node) bool {
				switch n := node.(type) {
				case *ast.FuncDecl:
					return false
				case *ast.GenDecl:
					if n.Tok != token.TYPE || n.Specs[0].(*ast.TypeSpec).Name.Name != s.name {
						break
					}
					intro = "This" + strings.TrimPrefix(oneLine(n.Doc), s.name)
					if object, isStruct := n.Specs[0].(*ast.TypeSpec).Type.(*ast.StructType); isStruct {
						head, rows = "Field", s.fields(object, sections)
					}
				case *ast.ValueSpec:
					if n.Type != nil && types.ExprString(n.Type) == s.name {
						value := strings.Trim(types.ExprString(n.Values[0]), `"`)
						rows += fmt.Sprintf("| `%s` | %s |\n", value, cell(n.Doc, n.Names[0].Name))
					}
				}
				return true
			})
		}
		if rows == "" {
			t.Errorf("%s has no type %s with fields or constants", s.folder, s.name)
		}
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n| %s | Meaning |\n|---|---|\n%s", s.title, intro, head, rows)
	}
	return page.String()
}

func (s section) fields(object *ast.StructType, sections []section) string {
	var rows strings.Builder
	for _, field := range object.Fields.List {
		if field.Names == nil {
			fmt.Fprintf(&rows, "| Those of %s | |\n", s.linkTo(field.Type, sections))
		}
		if field.Tag == nil {
			continue
		}
		tag, _ := strconv.Unquote(field.Tag.Value)
		if key, _, _ := strings.Cut(reflect.StructTag(tag).Get("json"), ","); key != "-" {
			meaning := cell(field.Doc, field.Names[0].Name)
			if link := s.linkTo(field.Type, sections); link != "" {
				meaning += " See " + link + "."
			}
			fmt.Fprintf(&rows, "| `%s` | %s |\n", key, strings.TrimSpace(meaning))
		}
	}
	return rows.String()
}

// linkTo returns a link to the section that describes a field's type or its items, or "". A type of the same package
// outranks a namesake.
func (s section) linkTo(fieldType ast.Expr, sections []section) (link string) {
	written := types.ExprString(fieldType)
	name := written[strings.LastIndexAny(written, "*].")+1:]
	for _, other := range sections {
		if strings.EqualFold(other.name, name) && (link == "" || other.folder == s.folder) {
			link = fmt.Sprintf("[%s](#%s)", other.title, strings.ReplaceAll(strings.ToLower(other.title), " ", "-"))
		}
	}
	return link
}

func oneLine(doc *ast.CommentGroup) string {
	return strings.Join(strings.Fields(doc.Text()), " ")
}

// cell returns a comment without its subject, which is a Go name, for a row that starts with the reader's name.
func cell(doc *ast.CommentGroup, goName string) string {
	text := regexp.MustCompile(`^`+goName+` (is |are |means that )?`).ReplaceAllString(oneLine(doc), "")
	if text == "" {
		return ""
	}
	return strings.ReplaceAll(strings.ToUpper(text[:1])+text[1:], "|", `\|`)
}
