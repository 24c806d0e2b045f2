package codec

import "runtime"

// Guard is deferred around a decoder. Decoders trust bytes whose checksum is right, and do not test each index.
// If such bytes are wrong all the same, the failed access becomes ErrMalformed in *err.
func Guard(err *error) {
	switch cause := recover().(type) {
	case nil:
	case runtime.Error:
		*err = ErrMalformed
	default:
		panic(cause)
	}
}
