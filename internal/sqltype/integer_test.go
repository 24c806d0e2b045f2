package sqltype

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestAppendIntegerAgreesWithStrconv(t *testing.T) {
	numbers := []int64{math.MinInt64, math.MaxInt64}
	for power := int64(1); power < math.MaxInt64/10; power *= 10 {
		numbers = append(numbers, power-1, power, power+1, -power)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range int64(10_000) {
		numbers = append(numbers, i*10_001, random.Int64()>>random.IntN(63))
	}
	for _, n := range numbers {
		if got, want := string(AppendInteger([]byte("x"), n)), "x"+strconv.FormatInt(n, 10); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
