package status

import (
	"fmt"
	"strings"
	"time"

	"github.com/leasetune/leasetune/internal/terminal"
	"github.com/leasetune/leasetune/policy/nodeclaim"
)

// describeClaims returns the section of leasetune status that lists the NodeClaims whose nodes have yet to register.
func describeClaims(waits []nodeclaim.Wait, isPreview bool) string {
	rows := terminal.NewTable("WAITING NODECLAIM", "NODEPOOL", "PROFILE", "TTL", "DEADLINE")
	var advice strings.Builder
	for _, w := range waits {
		ttl := ""
		if w.TTL != 0 {
			ttl = w.TTL.String()
		}
		rows.Add(w.Name, w.NodePool, profileOf(w.Profile, w.Rule), ttl, w.Deadline.Format(time.RFC3339))
		wanted := w.WantedDeadline.Format(time.RFC3339)
		switch {
		case w.Skip != nil:
			fmt.Fprintf(&advice, "nodeclaim/%s: %s\n", w.Name, terminal.Plain(w.Message))
		case w.IsBehind() && isPreview:
			fmt.Fprintf(&advice, "nodeclaim/%s would have until %s, once its status is written again\n", w.Name, wanted)
		case w.IsBehind():
			fmt.Fprintf(&advice, "nodeclaim/%s: the policy gives it until %s; with deploy/components/karpenter installed, this sets that: "+
				"kubectl patch nodeclaim %[1]s --subresource=status --type=merge -p '{}'\n", w.Name, wanted)
		}
	}
	if advice.Len() == 0 {
		return rows.Text(0)
	}
	return rows.Text(0) + "\n" + advice.String()
}
