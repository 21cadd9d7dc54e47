package rpc

import (
	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/mem"
)

// A server's connection keeps its read buffer for life, and nearly every message is smaller than this.
const readBuffer = 4 << 10

// gRPC's own pool has no size between 32 KB and 1 MB, and clears the whole of a buffer that it hands out.
// Its codec takes another pool only here.
func init() {
	pool, err := mem.NewBinaryTieredBufferPool(8, 12, 14, 15, 16, 17, 18, 19, 20)
	if err != nil {
		panic(err) // only the constants could be at fault
	}
	experimental.SetDefaultBufferPool(pool)
}
