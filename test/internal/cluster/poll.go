package cluster

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// patience is how long anything may take before it counts as failed. It is generous, since no test measures time.
const patience = time.Minute

// PollInterval is the time between two looks at anything.
const PollInterval = 50 * time.Millisecond

// Poll calls check until it returns nil. If it gives up, it returns check's last error.
func Poll(ctx context.Context, check func() error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, PollInterval, patience, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("%w: %w", err, last)
	}
	return nil
}
