package kube

import (
	"context"
	"errors"
	"net/url"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Persistent returns a source for an informer that tries again every second while the API server is away. An informer's own
// backoff grows to a minute, which is too slow: just after an outage is when leaders turn out to have exited, and when people
// edit the policy.
func Persistent(source *cache.ListWatch) *cache.ListWatch {
	return &cache.ListWatch{ListWithContextFunc: retryEverySecond(source.ListWithContext), WatchFuncWithContext: retryEverySecond(source.WatchWithContext)}
}

func retryEverySecond[Result any](request func(context.Context, metav1.ListOptions) (Result, error)) func(context.Context, metav1.ListOptions) (Result, error) {
	return func(ctx context.Context, options metav1.ListOptions) (result Result, err error) {
		isLogged := false
		_ = wait.PollUntilContextCancel(ctx, time.Second, true, func(context.Context) (bool, error) {
			result, err = request(ctx, options)
			_, isUnreachable := errors.AsType[*url.Error](err)
			isAway := isUnreachable || apierrors.IsServiceUnavailable(err)
			if isAway && !isLogged && ctx.Err() == nil {
				log.Log.Error(err, "Could not reach the API server, and will go on trying")
				isLogged = true
			}
			return !isAway, nil
		})
		return result, err
	}
}
