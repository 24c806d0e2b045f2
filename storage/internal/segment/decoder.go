package segment

import (
	"math/bits"

	"pgvenn/internal/kernel"
)

const (
	// maxDecodedWidth is the most slices whose numbers a Decoder can give.
	maxDecodedWidth = 32
	// minUnpacked is the number of positions in a block from which unpacking all its slices beats picking out bits.
	minUnpacked = 512
)

// Decoder reads a column as small numbers, a block at a time: indexes into its Values, or distances from the least
// value of its Slices. A position with no value reads as 0. The zero Decoder is ready to be opened.
type Decoder struct {
	bitmaps []*Bitmap
	codes   *CodeColumn
	sliced  *Slices

	block int
	// slices is those of the block, or is made in spare from its bitmaps. If unpacked is set, planes holds their bytes.
	slices, spare []kernel.Block
	planes        []*kernel.Plane
	unpacked      bool
}

// Open turns to a column, and reports whether its encoding has such numbers.
func (d *Decoder) Open(c *Column) (ok bool, err error) {
	d.bitmaps, d.codes, d.sliced, d.block = d.bitmaps[:0], nil, nil, -1
	switch c.encoding {
	case Bitmaps:
		for i := 0; i < c.distinct && err == nil; i++ {
			d.bitmaps = append(d.bitmaps, nil)
			d.bitmaps[i], err = c.Bitmap(i)
		}
	case Codes:
		d.codes, err = c.Codes()
	case Sliced:
		d.sliced, err = c.Slices()
		return err == nil && d.sliced.width() <= maxDecodedWidth, err
	default:
		return false, nil
	}
	return err == nil, err
}

// Seek readies a block for about some positions to be read, and returns the stored bytes that it takes.
func (d *Decoder) Seek(block, positions int) (bytes int) {
	if block != d.block {
		d.block, d.slices, d.unpacked = block, nil, false
		switch {
		case d.codes != nil && d.codes.Wide != nil:
			bytes = 2 * kernel.BlockBits
		case d.codes != nil:
			bytes = kernel.BlockBits
		case d.sliced == nil:
			bytes = d.unpackBitmaps()
		case block < len(d.sliced.Blocks):
			d.slices = d.sliced.Blocks[block]
			bytes = len(d.slices) * kernel.BlockBytes
		}
	}
	if !d.unpacked && len(d.slices) > 0 && positions >= minUnpacked {
		d.unpack()
	}
	return bytes
}

func (d *Decoder) unpack() {
	for first := 0; first < len(d.slices); first += 8 {
		if first/8 == len(d.planes) {
			d.planes = append(d.planes, new(kernel.Plane))
		}
		kernel.SlicesToBytes(d.planes[first/8], d.slices[first:min(first+8, len(d.slices))])
	}
	d.unpacked = true
}

// unpackBitmaps goes by way of slices for the dense containers, and writes the sparse ones' indexes over the result.
func (d *Decoder) unpackBitmaps() (bytes int) {
	d.slices = sized(&d.spare, bits.Len(uint(max(len(d.bitmaps), 2)-1)))
	for bit := range d.slices {
		d.uniteDense(&d.slices[bit], bit)
	}
	d.unpack()
	for index := 1; index < len(d.bitmaps); index++ {
		container := d.bitmaps[index].Block(d.block)
		if bytes += 2 * len(container.Sparse); container.Dense.Words != nil && container.Dense.Words != kernel.None.Words {
			bytes += kernel.BlockBytes
		}
		fillAt(d.planes[0], container.Sparse, uint8(index))
	}
	return bytes
}

// uniteDense sets dst to the union of the dense containers of the values whose index has a bit.
func (d *Decoder) uniteDense(dst *kernel.Block, bit int) {
	// The union is the complement of a conjunction, which takes two more operands at each pass.
	outside, waiting := kernel.All, kernel.All
	for index, bitmap := range d.bitmaps {
		switch dense := bitmap.Block(d.block).Dense; {
		case index>>bit&1 == 0 || dense.Words == nil || dense == kernel.None:
		case outside == kernel.All:
			outside = dense.Not()
		case waiting == kernel.All:
			waiting = dense.Not()
		default:
			kernel.And(dst, outside, waiting, dense.Not())
			outside, waiting = kernel.Operand{Words: dst}, kernel.All
		}
	}
	if waiting != kernel.All {
		kernel.And(dst, outside, waiting, kernel.All)
		outside = kernel.Operand{Words: dst}
	}
	kernel.And(dst, outside.Not(), kernel.All, kernel.All)
}

//go:noinline
func fillAt(plane *kernel.Plane, positions []uint16, value uint8) {
	for _, position := range positions {
		plane[position] = value
	}
}

// Read sets dst to the numbers at some positions of the block.
func (d *Decoder) Read(dst []uint32, positions []uint16) {
	dst = dst[:len(positions)]
	switch {
	case d.unpacked:
		readPlanes(dst, d.planes[:(len(d.slices)+7)/8], positions)
	case d.codes == nil:
		clear(dst)
		for bit := range d.slices {
			slice := &d.slices[bit]
			for i, position := range positions {
				dst[i] |= uint32(slice[position/64]>>(position%64)&1) << (bit % maxDecodedWidth)
			}
		}
	case d.block < len(d.codes.Narrow) && d.codes.Narrow[d.block] != nil:
		readCodesAt(dst, d.codes.Narrow[d.block], positions)
	case d.block < len(d.codes.Wide) && d.codes.Wide[d.block] != nil:
		readCodesAt(dst, d.codes.Wide[d.block], positions)
	default:
		clear(dst)
	}
}

//go:noinline
func readCodesAt[C kernel.Code](dst []uint32, codes *[kernel.BlockBits]C, positions []uint16) {
	dst, _ = dst[:len(positions)], codes[0]
	for i, position := range positions {
		dst[i] = uint32(codes[position])
	}
}

func readPlanes(dst []uint32, planes []*kernel.Plane, positions []uint16) {
	dst = dst[:len(positions)]
	switch len(planes) {
	case 1:
		readCodesAt(dst, planes[0], positions)
	case 2:
		a, b := planes[0][:], planes[1][:]
		for i, p := range positions {
			dst[i] = uint32(a[p]) | uint32(b[p])<<8
		}
	case 3:
		a, b, c := planes[0][:], planes[1][:], planes[2][:]
		for i, p := range positions {
			dst[i] = uint32(a[p]) | uint32(b[p])<<8 | uint32(c[p])<<16
		}
	default:
		a, b, c, d := planes[0][:], planes[1][:], planes[2][:], planes[3][:]
		for i, p := range positions {
			dst[i] = uint32(a[p]) | uint32(b[p])<<8 | uint32(c[p])<<16 | uint32(d[p])<<24
		}
	}
}
