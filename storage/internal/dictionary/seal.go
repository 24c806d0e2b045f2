package dictionary

import (
	"pgvenn/storage/internal/cells"
	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/hashrun"
)

// maxRunEntries bounds the memory and the pause that a merge of runs takes: about 120 MB.
const maxRunEntries = 1 << 23

// Persist makes every ordinal that has been handed out durable.
func (d *Dictionary) Persist() error {
	d.writing.Lock()
	defer d.writing.Unlock()
	return d.seal()
}

// seal stores the recent ids. The caller holds d.writing, so nothing changes meanwhile.
func (d *Dictionary) seal() error {
	if d.recent.Len() == 0 {
		return nil
	}
	var update Update
	if err := d.sealColumn(&update); err != nil {
		return err
	}
	if err := d.sealRun(&update); err != nil {
		return err
	}
	return d.store(update, true)
}

// store makes an update durable, then current.
func (d *Dictionary) store(update Update, holdsRecent bool) error {
	if err := d.save(update); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stored, _ = d.stored.Apply(update); holdsRecent {
		d.recent, d.recentIndex = cells.List{}, cells.Index{}
	}
	return nil
}

// sealColumn writes the recent ids together with the last columns of their group: those that are not
// much larger, which keeps the columns few and the rewriting logarithmic, or all if the group is now full.
func (d *Dictionary) sealColumn(update *Update) error {
	columns, sealed := d.stored.columns, d.stored.count()
	first, end := sealed, sealed+d.recent.Len()
	for first%groupUsers != 0 && (end%groupUsers == 0 || columns[len(columns)-1].count <= 2*(end-first)) {
		first, columns = columns[len(columns)-1].first, columns[:len(columns)-1]
	}
	reader := idReader{stored: d.stored}
	added, err := d.writeColumn(first, end, func(number int) (string, error) { return d.id(&reader, number) })
	update.columns.cut = len(d.stored.columns) - len(columns)
	update.columns.put(len(columns), added)
	return err
}

func (d *Dictionary) writeColumn(first, end int, idOf func(number int) (string, error)) (*column, error) {
	var w chunk.Writer
	w.Count(first)
	w.Count(end - first)
	w.Count((end - first + pageIDs - 1) / pageIDs)
	for from := first; from < end; from += pageIDs {
		var ids cells.List
		for number := from; number < min(from+pageIDs, end); number++ {
			id, err := idOf(number)
			if err != nil {
				return nil, err
			}
			ids.Add(id)
		}
		var page codec.Writer
		ids.Encode(&page)
		cells.Compress(&w.Body, page.Data)
		w.EndChunk()
	}
	return openColumn(w.Finish(d.cache))
}

// sealRun writes the recent ids' run, merged with the last runs that are not much larger.
func (d *Dictionary) sealRun(update *Update) error {
	entries, sealed := make([]hashrun.Entry, d.recent.Len()), d.stored.count()
	for i := range entries {
		entries[i] = hashrun.Entry{Hash: d.hash(d.recent.At(i)), Number: uint32(sealed + i)}
	}
	var w chunk.Writer
	hashrun.Write(&w, entries)
	added, err := openRun(w.Finish(d.cache))
	if err != nil {
		return err
	}
	runs, merging, size := d.stored.runs, []*hashrun.Run{added.Run}, len(entries)
	for len(runs) > 0 {
		last := runs[len(runs)-1]
		if last.Len() >= 2*size || size+last.Len() > maxRunEntries {
			break
		}
		runs, merging, size = runs[:len(runs)-1], append(merging, last.Run), size+last.Len()
	}
	if len(merging) > 1 {
		w = chunk.Writer{}
		if err := hashrun.Merge(&w, merging); err != nil {
			return err
		}
		added, err = openRun(w.Finish(d.cache))
	}
	update.runs.cut = len(d.stored.runs) - len(runs)
	update.runs.put(len(runs), added)
	return err
}
