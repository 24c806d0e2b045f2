package external

import (
	"fmt"
	"iter"

	"pgvenn/internal/filetree"
	"pgvenn/internal/ingest/parquet"
	"pgvenn/internal/sqltype"
)

// cached is one of: a Parquet footer, the number of fields in a text file's records, a decoded column, or a decoded text file.
type cached struct {
	footer  *parquet.File
	fields  int
	vectors []*sqltype.Vector
	batches []*sqltype.Batch
}

// noKey is the key of what must not be cached.
const noKey = ""

func cacheKey(file filetree.File, what string) string {
	if file.Fingerprint == "" {
		return noKey
	}
	return fmt.Sprintf("%q %q %s", file.URL(), file.Fingerprint, what)
}

func (f *Files) remember(key string, entry cached, bytes int) {
	if key != noKey {
		f.cache.Set(key, entry, int64(bytes))
	}
}

// remembered yields pieces from the cache, or else from read, and then keeps them if they have all been read.
func remembered[T interface{ Bytes() int }](f *Files, key string, field func(*cached) *[]T, read iter.Seq2[T, error]) iter.Seq2[T, error] {
	if key == noKey {
		return read
	}
	return func(yield func(T, error) bool) {
		entry, found := f.cache.Get(key)
		pieces := field(&entry)
		if found {
			for _, piece := range *pieces {
				if !yield(piece, nil) {
					return
				}
			}
			return
		}
		bytes := len(key)
		for piece, err := range read {
			if !yield(piece, err) || err != nil {
				return
			}
			if bytes <= f.maxCached {
				*pieces = append(*pieces, piece)
				bytes += piece.Bytes()
			} else {
				*pieces = nil
			}
		}
		if bytes <= f.maxCached {
			f.remember(key, entry, bytes)
		}
	}
}
