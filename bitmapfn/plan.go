package bitmapfn

import (
	"slices"

	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

// This file tells the planner what a function does, whichever peer it is named after.

// ListsMembers reports whether a function gives a row for each member of its argument.
func ListsMembers(f *sqlfn.Function) bool { return f.Table == eachMember }

// TestsMember reports whether a function tells if an integer is in a bitmap, and which argument is which.
func TestsMember(f *sqlfn.Function) (bitmapArg, memberArg int, ok bool) {
	bitmapArg = slices.IndexFunc(f.Args, sqltype.Type.IsBitmap)
	// No other function of those two types gives a boolean.
	ok = f.Scalar != nil && f.Result == sqltype.Bool && len(f.Args) == 2 && bitmapArg >= 0 && f.Args[1-bitmapArg].IsInteger()
	return bitmapArg, 1 - bitmapArg, ok
}

// CollectsMembers reports whether an aggregate gives the bitmap of some integers. Given bitmaps in their place,
// such an aggregate unites them, so it also combines its own partial results.
func CollectsMembers(f *sqlfn.Function) bool {
	return (f.Aggregate == collectOrNull || f.Aggregate == collectOrEmpty) && f.Result.IsBitmap()
}

// Unsigned widens a bitmap as the functions that take a bigint see it: with no negative members.
var Unsigned = &sqlfn.Function{
	Name: "unsigned", Args: []sqltype.Type{sqltype.Bitmap32}, Result: sqltype.Bitmap64, Scalar: itself,
}
