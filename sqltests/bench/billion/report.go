package main

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func gibibytes(bytes int64) float64 { return float64(bytes) / (1 << 30) }

func printResults(results ...result) {
	fmt.Println("\n| users | ids | tables | `--memory` | queries | mean, ms | median | P99 | slowest | peak resident, GiB |")
	fmt.Println("|--:|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, r := range results {
		fmt.Printf("%s %s | %d | %.1f | %.1f | %.1f | %.1f | %.2f |\n", r.data.cells(), r.memory, len(r.times), milliseconds(r.mean()),
			milliseconds(r.percentile(50)), milliseconds(r.percentile(99)), milliseconds(r.percentile(100)), gibibytes(r.peakBytes))
	}
}

func printLoads(results ...result) {
	fmt.Println("\n| users | ids | tables | million rows | load, s | peak resident, GiB | on disk, GB | bytes a user |")
	fmt.Println("|--:|---|--:|--:|--:|--:|--:|--:|")
	for _, r := range results {
		l := r.load
		fmt.Printf("%s %d | %.1f | %.2f | %.2f | %.2f |\n", r.data.cells(), l.Rows/1e6, l.Time.Seconds(), gibibytes(l.PeakBytes),
			float64(l.DiskBytes)/1e9, float64(l.DiskBytes)/float64(r.data.users))
	}
}

func (d dataSet) cells() string {
	return fmt.Sprintf("| %s | %s | %d |", humanize.Comma(int64(d.users)), d.ids(), len(d.tables))
}

func printRatios(what string, r, to result) {
	fmt.Printf("\n%s: %.2f times the mean query time, %.2f times the P99, %.2f times the load time.\n", what,
		r.mean().Seconds()/to.mean().Seconds(), r.percentile(99).Seconds()/to.percentile(99).Seconds(), r.load.Time.Seconds()/to.load.Time.Seconds())
}
