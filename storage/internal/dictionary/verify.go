package dictionary

import (
	"fmt"
	"slices"

	"pgvenn/internal/sqltype"
)

// Verify checks that each stored id leads back to its ordinal, unless it has been forgotten.
func (d *Dictionary) Verify() error {
	d.mu.RLock()
	defer d.mu.RUnlock()
	reader, ordinals := idReader{stored: d.stored}, make([]uint64, sqltype.BatchRows)
	for first := 0; first < d.stored.count(); first += len(ordinals) {
		var p pending
		for row := range min(len(ordinals), d.stored.count()-first) {
			id, err := reader.id(first + row)
			if err != nil {
				return err
			}
			if ordinals[row] = FirstOrdinal + uint64(first+row); id != d.blank() {
				p.rows, p.ids, ordinals[row] = append(p.rows, int32(row)), append(p.ids, id), NoOrdinal
			}
		}
		rows := slices.Clone(p.rows)
		if err := d.findStored(&p, ordinals); err != nil {
			return err
		}
		for _, row := range rows {
			if want := FirstOrdinal + uint64(first) + uint64(row); ordinals[row] != want {
				return fmt.Errorf("the id of ordinal %d does not lead back to it", want)
			}
		}
	}
	return nil
}
