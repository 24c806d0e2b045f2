package segment

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"pgvenn/internal/sqltype"
	"pgvenn/storage/internal/cells"
	"pgvenn/storage/internal/chunk"
)

func getPage(page *chunk.Chunk[sqltype.Vector], t sqltype.Type) (*sqltype.Vector, error) {
	return page.Get(func(data []byte) (*sqltype.Vector, int, error) { return decodePage(data, t) })
}

func decodePage(data []byte, t sqltype.Type) (*sqltype.Vector, int, error) {
	values, err := cells.ReadPage(cells.Decompress(data), t)
	if err != nil {
		return nil, 0, err
	}
	return values, values.Bytes(), nil
}

// A column's segments mostly have the same distinct values. They then share one vector, by which a query
// knows that it has seen those values before.
const (
	sharedLists    = 256
	maxSharedBytes = 64 << 10
)

type storedList struct {
	t    sqltype.Type
	data string
}

var recentLists, _ = lru.New[storedList, *sqltype.Vector](sharedLists) // only a size below 1 fails

// getValues is getPage for a column's distinct values.
func getValues(page *chunk.Chunk[sqltype.Vector], t sqltype.Type) (*sqltype.Vector, error) {
	return page.Get(func(data []byte) (*sqltype.Vector, int, error) {
		values, bytes, err := decodePage(data, t)
		if err == nil && bytes <= maxSharedBytes {
			if shared, found, _ := recentLists.PeekOrAdd(storedList{t, string(data)}, values); found {
				values = shared
			}
		}
		return values, bytes, err
	})
}
