// Package object is the one narrow interface through which storage does durable I/O.
package object

import "errors"

// Store holds named objects that never change. A name is "file" or "folder/file".
// A missing object is fs.ErrNotExist.
type Store interface {
	// ReadAt fills p from an offset. It fails with io.ErrUnexpectedEOF if the object ends first.
	ReadAt(name string, p []byte, offset int64) error
	// Create durably stores the pieces, end to end, as one object, or fails with fs.ErrExist.
	// Nobody sees part of an object. After any error but ErrUncertain, nothing has been stored.
	Create(name string, pieces ...[]byte) error
	// List returns the objects in a folder, by name. The top folder is "".
	List(folder string) ([]Info, error)
	// Delete removes an object if it exists. A crash may undo that.
	Delete(name string) error
}

// Info describes an object.
type Info struct {
	Name string
	Size int64
}

// ErrUncertain marks a failure, such as that of a sync, after which nobody knows what is durable.
var ErrUncertain = errors.New("the write may or may not be durable")

// Read returns a whole object.
func Read(store Store, info Info) ([]byte, error) {
	data := make([]byte, info.Size)
	return data, store.ReadAt(info.Name, data, 0)
}
