package chunk

import "pgvenn/storage/internal/codec"

// Address is where in a data file a blob's body lies.
type Address struct {
	file   string
	offset int64
}

// Address returns the place of a blob that is in a file.
func (b *Blob) Address() Address {
	at := b.location.Load()
	return Address{at.file, at.offset}
}

// MoveTo points the blob at the copy that another process has made.
func (b *Blob) MoveTo(to Address) { b.location.Store(&location{file: to.file, offset: to.offset}) }

// Encode appends the address.
func (a Address) Encode(w *codec.Writer) {
	w.Text(a.file)
	w.Count(int(a.offset))
}

// DecodeAddress reads what Encode wrote.
func DecodeAddress(r *codec.Reader) Address {
	a := Address{r.Text(), int64(r.Count())}
	if a.file == "" {
		r.Fail(codec.ErrMalformed)
	}
	return a
}
