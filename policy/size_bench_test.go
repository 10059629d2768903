package policy

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// The metric kept/byte is the memory that a parsed policy holds on to, for each byte of its ConfigMap.
func BenchmarkPolicySize(b *testing.B) {
	measure := func(name, namespace string, newData func() data) {
		b.Run(name, func(b *testing.B) {
			all := []*Policy{parseIn(namespace, newData())}
			before := liveHeap()
			for b.Loop() {
				p := parseIn(namespace, newData())
				p.SomeProblems(10)
				all = append(all, p)
			}
			b.ReportMetric((liveHeap()-before)/float64(b.N)/maxSize, "kept/byte")
			runtime.KeepAlive(all)
		})
	}
	for name, shape := range shapes {
		measure(name, "team", func() data { return filled(maxSize, shape) })
	}
	measure("dialects", "system", func() data {
		var file strings.Builder
		for i := 0; file.Len() < maxSize-200; i++ {
			fmt.Fprintf(&file, "- {name: op-%d, images: [acme/op-%[1]d], binaries: [manager], speaks: leader-election, versions: '>=1.2.0'}\n", i)
		}
		return data{dialectsKey: file.String()}
	})
}
