package storage

import (
	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/codec"
)

// moveBlobs logs where a checkpoint has repacked some blobs, so that a replica can follow with its cache intact.
type moveBlobs []blobMove

type blobMove struct {
	// place is the blob's index in state.blobs.
	place int
	blob  *chunk.Blob
	to    chunk.Address
}

func (e *edit) blobs() []*chunk.Blob { return (&state{databases: e.databases}).blobs() }

// movesOf returns the change for those of some blobs, which are in their new files, that the state still has.
func (e *edit) movesOf(moved map[*chunk.Blob]bool) (moves moveBlobs) {
	for place, blob := range e.blobs() {
		if moved[blob] {
			moves = append(moves, blobMove{place, blob, blob.Address()})
		}
	}
	return moves
}

// apply does nothing on the writer, where the blobs have moved already. States share their blobs, so elsewhere it
// moves them for all. That is safe, since the bytes are at both addresses.
func (c moveBlobs) apply(e *edit) error {
	for _, move := range c {
		if move.blob.Address() == move.to {
			continue
		}
		if left := move.blob.File(); left != "" {
			e.vacated = append(e.vacated, left)
		}
		move.blob.MoveTo(move.to)
		e.added = append(e.added, move.blob)
	}
	return nil
}

func (c moveBlobs) encode(w *codec.Writer) {
	w.Uint(tagMoveBlobs)
	codec.WriteList(w, c, func(move blobMove) {
		w.Count(move.place)
		move.to.Encode(w)
	})
}

func (e *edit) decodeMoves(r *codec.Reader) moveBlobs {
	blobs := e.blobs()
	return codec.ReadList(r, func() blobMove {
		move := blobMove{place: r.Count(), to: chunk.DecodeAddress(r)}
		if move.place >= len(blobs) {
			r.Fail(codec.ErrMalformed)
			return move
		}
		move.blob = blobs[move.place]
		return move
	})
}
