package external

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/filetree"
	"pgvenn/internal/sqltype"
)

const (
	// ledgerFolder holds the numbered states of a folder's ledger. Other engines skip a name that starts with _.
	ledgerFolder = "_pgvenn"
	// keptLedgers is how many states are kept, so that a slow writer finds its next number taken.
	keptLedgers = 100
	// maxAttempts bounds the tries at listing or changing a folder that other writers keep changing.
	maxAttempts = 100
)

// ledger says which of a folder's files are no part of its table. No store can add and remove files in one step,
// but it can create the ledger's next state. Any file that it does not name counts, whoever wrote it.
type ledger struct {
	number int
	// Writing names the files of transactions that have not committed.
	Writing []string `json:"writing"`
	// Replaced gives the version of each file that has been overwritten, and is yet to be removed.
	Replaced map[string]string `json:"replaced"`
}

func (l ledger) replaces(file filetree.File) bool { return l.Replaced[file.Path] == file.Version }

func (l ledger) hides(file filetree.File) bool {
	return l.replaces(file) || slices.Contains(l.Writing, file.Path)
}

func ledgerPlace(folder filetree.Place, number int) filetree.Place {
	return folder.Join(fmt.Sprintf("%s/%012d", ledgerFolder, number))
}

// latestState returns the file of the ledger's newest state and its number, which is 0 if there is none.
func latestState(ctx context.Context, folder filetree.Place) (latest filetree.File, number int, err error) {
	states := folder.Join(ledgerFolder)
	states.IsFolder = true
	files, err := states.Files(ctx)
	for _, file := range files {
		if n, err := strconv.Atoi(file.Path); err == nil && n > number {
			latest, number = file, n
		}
	}
	return latest, number, err
}

// list returns a folder's files, hidden ones too, and the ledger that was the latest throughout.
func list(ctx context.Context, folder filetree.Place) (files []filetree.File, l ledger, err error) {
	state, number, err := latestState(ctx, folder)
	for attempt := 0; err == nil; attempt++ {
		if attempt == maxAttempts {
			return nil, l, busy(folder)
		}
		if files, err = folder.Files(ctx); err != nil {
			break
		}
		l.number = number
		if state, number, err = latestState(ctx, folder); err == nil && number == l.number {
			break
		}
	}
	if err != nil || number == 0 {
		return files, l, err
	}
	content := make([]byte, state.Size)
	if _, err := state.ReaderAt(ctx).ReadAt(content, 0); err != nil {
		return nil, l, err
	}
	if err := json.Unmarshal(content, &l); err != nil {
		return nil, l, sqltype.Errorf(pgerrcode.DataCorrupted, "file %q is damaged: %v", state.URL(), err)
	}
	return files, l, nil
}

// amend stores the ledger's next state, and returns it. If another writer is quicker, change is called again.
func amend(ctx context.Context, folder filetree.Place, change func(*ledger, []filetree.File) error) (ledger, error) {
	for range maxAttempts {
		files, l, err := list(ctx, folder)
		if err != nil {
			return l, err
		}
		if l.Replaced == nil {
			l.Replaced = map[string]string{}
		}
		if err := change(&l, files); err != nil {
			return l, err
		}
		content, err := json.Marshal(l)
		if err != nil {
			return l, err
		}
		if created, err := ledgerPlace(folder, l.number+1).Create(ctx, content); created || err != nil {
			if created && l.number >= keptLedgers {
				_ = ledgerPlace(folder, l.number+1-keptLedgers).Remove(ctx) // One that stays does no harm.
			}
			return l, err
		}
	}
	return ledger{}, busy(folder)
}

func busy(folder filetree.Place) error {
	return sqltype.Errorf(pgerrcode.SerializationFailure, "other writers keep changing %q", folder.URL())
}
