package bulkload

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"pgvenn/internal/sqltype"
)

func TestManyCoresHoldNoMoreStagesThanFitTheShare(t *testing.T) {
	const cores, rows, stageBytes = 32, 1000, 8 * 1000
	batch := &sqltype.Batch{Rows: rows, Columns: []*sqltype.Vector{sqltype.NewVector(sqltype.Int8, rows)}}
	// Two may always be under way. Smaller ones go on until they have passed the limit together.
	for maxBytes, want := range map[int]int64{stageBytes / 2: 2, stageBytes: 2, 5 * stageBytes: 6} {
		synctest.Test(t, func(t *testing.T) {
			s := newStage()
			dictionaryIsFree := make(chan struct{})
			var handedOver atomic.Int64
			var workers sync.WaitGroup
			for range cores {
				workers.Go(func() {
					full := s.add(batch, rows, maxBytes)
					handedOver.Add(1)
					<-dictionaryIsFree
					s.release(full.bytes())
				})
			}
			synctest.Wait()
			if got := handedOver.Load(); got != want {
				t.Errorf("with %d bytes, %d stages wait for the dictionary, and not %d", maxBytes, got, want)
			}
			close(dictionaryIsFree)
			workers.Wait()
		})
	}
}
