package main

import (
	"fmt"
	"time"

	"github.com/prometheus/procfs"

	"github.com/leasetune/leasetune/test/internal/cluster"
)

// mebibytes is an amount of memory.
type mebibytes float64

// usage is what a process takes from the machine.
type usage struct {
	// cpu is user and system time together.
	cpu time.Duration
	// resident includes the pages of the binary itself.
	resident mebibytes
}

func usageOf(p *cluster.Process) (usage, error) {
	proc, err := procfs.NewProc(p.PID())
	if err != nil {
		return usage{}, fmt.Errorf("%w; the benchmark needs Linux's /proc", err)
	}
	stat, err := proc.Stat()
	return usage{cpu: time.Duration(stat.CPUTime() * float64(time.Second)), resident: mebibytes(stat.ResidentMemory()) / (1 << 20)}, err
}

// peakMemoryOf returns the most that a process has had resident.
func peakMemoryOf(p *cluster.Process) (mebibytes, error) {
	proc, err := procfs.NewProc(p.PID())
	if err != nil {
		return 0, err
	}
	status, err := proc.NewStatus()
	return mebibytes(status.VmHWM) / (1 << 20), err
}

func usages(contenders []contender) (all []usage, err error) {
	all = make([]usage, len(contenders))
	for i, c := range contenders {
		if c.process == nil {
			continue
		}
		if all[i], err = usageOf(c.process); err != nil {
			return nil, err
		}
	}
	return all, nil
}
