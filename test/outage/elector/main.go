// Command elector holds an election with client-go and nothing else. It exits when it stops leading.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

func main() {
	var election leaderelection.LeaderElectionConfig
	lock := &resourcelock.LeaseLock{LockConfig: resourcelock.ResourceLockConfig{Identity: strconv.Itoa(os.Getpid())}}
	flag.DurationVar(&election.LeaseDuration, "lease", 0, "The lease duration")
	flag.DurationVar(&election.RenewDeadline, "renew", 0, "The renew deadline")
	flag.DurationVar(&election.RetryPeriod, "retry", 0, "The retry period")
	flag.StringVar(&lock.LeaseMeta.Namespace, "namespace", metav1.NamespaceDefault, "The namespace of the Lease")
	flag.StringVar(&lock.LeaseMeta.Name, "name", "elector", "The name of the Lease")
	kubeconfig := flag.String("kubeconfig", "", "The path of a kubeconfig")
	timeout := flag.Duration("timeout", 0, "The timeout of a request, or zero for none")
	phase := flag.Duration("phase", 0, "How long after a multiple of the retry period it starts")
	busy := flag.Int("busy", 0, "The number of goroutines that keep the CPU busy once it leads")
	flag.Parse()

	config, err := clientcmd.BuildConfigFromFlags("", *kubeconfig)
	if err != nil {
		log.Fatal(err)
	}
	config.Timeout = *timeout
	lock.Client = coordinationv1.NewForConfigOrDie(config)
	election.Lock = lock
	election.Callbacks = leaderelection.LeaderCallbacks{
		OnStartedLeading: func(ctx context.Context) {
			for range *busy {
				go spin(ctx)
			}
		},
		OnStoppedLeading: func() { log.Fatal("It has stopped leading.") },
	}
	time.Sleep(time.Until(time.Now().Truncate(election.RetryPeriod).Add(election.RetryPeriod + *phase)))
	leaderelection.RunOrDie(context.Background(), election)
}

func spin(ctx context.Context) {
	for ctx.Err() == nil {
		continue
	}
}
