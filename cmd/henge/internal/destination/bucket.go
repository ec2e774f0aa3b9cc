package destination

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"
)

// filePatience bounds one attempt at a file of a few MiB. The SDK would wait for ever on a store that has gone silent.
const filePatience = 2 * time.Minute

// bucket is a backup.Store. Its endpoint, region and credentials are found as by the AWS CLI.
type bucket struct {
	client *s3.Client
	name   string
	// prefix is empty, or ends with a slash.
	prefix string
}

func openBucket(ctx context.Context, location string) (*bucket, error) {
	name, prefix, _ := strings.Cut(location, "/")
	if name == "" || strings.ContainsAny(name, ":@") {
		return nil, errors.New("s3:// is followed by a bucket's name alone; give the endpoint as AWS_ENDPOINT_URL, and keys as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if prefix = strings.Trim(prefix, "/"); prefix != "" {
		prefix += "/"
	}
	settings, err := config.LoadDefaultConfig(ctx,
		config.WithDefaultRegion("us-east-1"), config.WithRetryMaxAttempts(6), config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(filePatience)),
		// Backups have checksums of their own, and not every store takes the SDK's.
		config.WithRequestChecksumCalculation(aws.RequestChecksumCalculationWhenRequired), config.WithResponseChecksumValidation(aws.ResponseChecksumValidationWhenRequired),
	)
	if err != nil {
		return nil, fmt.Errorf("read the AWS settings: %w", err)
	}
	return &bucket{s3.NewFromConfig(settings, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil }), name, prefix}, nil
}

func (b *bucket) String() string { return "s3://" + path.Join(b.name, b.prefix) }

func (b *bucket) key(backup, file string) *string { return new(b.prefix + backup + "/" + file) }

func (b *bucket) Put(ctx context.Context, backup, file string, contents []byte) error {
	_, err := b.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.name, Key: b.key(backup, file), Body: bytes.NewReader(contents)})
	return err
}

func (b *bucket) Open(ctx context.Context, backup, file string) (io.ReadCloser, error) {
	object, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: b.key(backup, file)})
	if refused, ok := errors.AsType[*awshttp.ResponseError](err); ok && refused.HTTPStatusCode() == http.StatusNotFound {
		return nil, fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	} else if err != nil {
		return nil, err
	}
	return object.Body, nil
}

func (b *bucket) Folders(ctx context.Context) (names []string, _ error) {
	err := b.list(ctx, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &b.prefix, Delimiter: new("/")}, func(page *s3.ListObjectsV2Output) error {
		for _, folder := range page.CommonPrefixes {
			names = append(names, path.Base(aws.ToString(folder.Prefix)))
		}
		return nil
	})
	return names, err
}

// Delete takes the objects one by one, which every store allows.
func (b *bucket) Delete(ctx context.Context, backup string) error {
	return b.list(ctx, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: b.key(backup, "")}, func(page *s3.ListObjectsV2Output) error {
		return b.deleteAll(ctx, page.Contents)
	})
}

func (b *bucket) deleteAll(ctx context.Context, objects []types.Object) error {
	var deleting errgroup.Group
	deleting.SetLimit(16)
	for _, object := range objects {
		deleting.Go(func() error {
			_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: object.Key})
			return err
		})
	}
	return deleting.Wait()
}

func (b *bucket) list(ctx context.Context, asked *s3.ListObjectsV2Input, take func(*s3.ListObjectsV2Output) error) error {
	for pages := s3.NewListObjectsV2Paginator(b.client, asked); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err == nil {
			err = take(page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
