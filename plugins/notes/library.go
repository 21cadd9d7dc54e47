package notes

import (
	"context"
	"time"

	"pipit/plugins/sdk"
	libraryv1 "pipit/proto/pipit/library/v1"
	"pipit/proto/rpc"
)

const libraryPatience = 5 * time.Second

// refresh has the library take in the folder as it now is. The first time, that adds it.
func refresh(ctx context.Context, call *sdk.Call, folder string) error {
	ctx, cancel := context.WithTimeout(ctx, libraryPatience)
	defer cancel()
	_, err := libraryv1.NewLibraryServiceClient(call.Dial(rpc.Library)).Refresh(ctx, &libraryv1.RefreshRequest{Path: folder})
	return err
}
