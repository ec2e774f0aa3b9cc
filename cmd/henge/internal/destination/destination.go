// Package destination opens the place where backups are kept: a directory, or a bucket of an S3-compatible store.
package destination

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hengedb/henge/pkg/backup"
)

// Open takes a path, or s3://BUCKET/PREFIX. It neither reads nor writes there.
func Open(ctx context.Context, destination string) (backup.Store, error) {
	switch scheme, rest, isURL := strings.Cut(destination, "://"); {
	case destination == "":
		return nil, errors.New("name a directory for backups, or s3://BUCKET/PREFIX")
	case !isURL:
		return backup.Directory(destination), nil
	case strings.EqualFold(scheme, "s3"):
		return openBucket(ctx, rest)
	default:
		return nil, fmt.Errorf("backups go to a directory or to s3://BUCKET/PREFIX, not to %.20s://; another S3-compatible store is named by AWS_ENDPOINT_URL", scheme)
	}
}
