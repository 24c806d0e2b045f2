// Package bucket makes the few S3 requests that pgvenn needs, and maps their failures to the errors of package fs.
//
// Its main job is to say truthfully whether a write happened. Suppose that [Bucket.Create] stores an object but the
// answer is lost. The SDK sends the put again, and S3 refuses it because the key exists. Create then reads the object's
// metadata, finds its own random token there, and reports success. Another's token would give fs.ErrExist. Only after
// [ErrUnanswered] is the outcome unknown.
package bucket

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

const (
	// Scheme starts the URL of a bucket or an object.
	Scheme = "s3://"
	// creatorKey names the metadata that holds a random token, by which a call of Create recognises its own object.
	creatorKey = "pgvenn-creator"
	// bodyAttempts bounds the reads of a range. The SDK retries a request, but not a body that breaks off.
	bodyAttempts = 3
	// partBytes is the size of one part of an upload. S3 allows 10,000 parts, so an upload can have 160 GB.
	partBytes = 16 << 20
)

var (
	// ErrChanged reports that an object is no longer the version that was asked for.
	ErrChanged = errors.New("it has changed since it was listed")
	// ErrUnanswered marks a failure after which the request may still take effect.
	ErrUnanswered = errors.New("the store did not answer")
)

// Bucket is one bucket.
type Bucket struct {
	client *s3.Client
	name   *string
}

// Object describes an object.
type Object struct {
	Key  string
	Size int64
	// Version changes when the content does.
	Version string
	// Touched is set for a local file, whose Version can miss a change. It is when the file system last noted one.
	Touched time.Time
}

// SplitURL returns the parts of s3://bucket/key. As in AWS's own tools, nothing in it is escaped.
func SplitURL(url string) (name, key string, ok bool) {
	path, ok := strings.CutPrefix(url, Scheme)
	name, key, _ = strings.Cut(path, "/")
	return name, key, ok && name != ""
}

// Open returns a bucket, under the keys and the endpoint of the standard AWS variables and profile.
func Open(ctx context.Context, name string) (*Bucket, error) {
	client, err := newClient(ctx)
	return &Bucket{client: client, name: &name}, err
}

// List returns the objects whose keys have a prefix, by key.
func (b *Bucket) List(ctx context.Context, prefix string) (objects []Object, err error) {
	input := &s3.ListObjectsV2Input{Bucket: b.name, Prefix: &prefix}
	for pages := s3.NewListObjectsV2Paginator(b.client, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, classify(ctx, err, nil)
		}
		if aws.ToBool(page.IsTruncated) && aws.ToString(page.NextContinuationToken) == "" { // The paginator would just stop.
			return nil, errors.New("the store cut a listing short, and gave no token to go on with: it must support ListObjectsV2")
		}
		for _, o := range page.Contents {
			objects = append(objects, Object{Key: aws.ToString(o.Key), Size: aws.ToInt64(o.Size), Version: aws.ToString(o.ETag)})
		}
	}
	// The directory buckets of S3 Express list in no order.
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
	return objects, nil
}

// Stat describes one object.
func (b *Bucket) Stat(ctx context.Context, key string) (Object, error) {
	head, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: b.name, Key: &key})
	if err != nil {
		return Object{}, classify(ctx, err, nil)
	}
	return Object{Key: key, Size: aws.ToInt64(head.ContentLength), Version: aws.ToString(head.ETag)}, nil
}

// ReadAt fills p from an offset of an object, which must have the version unless that is empty.
// It fails with io.ErrUnexpectedEOF if the object ends first.
func (b *Bucket) ReadAt(ctx context.Context, key, version string, p []byte, offset int64) error {
	if len(p) == 0 {
		return nil
	}
	n, _, err := b.ReadUpTo(ctx, key, version, p, offset)
	if err == nil && n < len(p) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// ReadUpTo is ReadAt, but fills only as much of p as there is. It also returns the size of the object.
func (b *Bucket) ReadUpTo(ctx context.Context, key, version string, p []byte, offset int64) (n int, size int64, err error) {
	span := fmt.Sprintf("bytes=%d-%d", offset, offset+int64(len(p))-1)
	err = b.get(ctx, &s3.GetObjectInput{Key: &key, Range: &span, IfMatch: optional(version)}, func(got *s3.GetObjectOutput) error {
		var first, last int64
		if _, err := fmt.Sscanf(aws.ToString(got.ContentRange), "bytes %d-%d/%d", &first, &last, &size); err != nil || first != offset {
			return fmt.Errorf("asked for %s and got %q", span, aws.ToString(got.ContentRange))
		}
		n, err = io.ReadFull(got.Body, p[:min(int64(len(p)), size-offset)])
		return err
	})
	return n, size, err
}

// Read returns a whole object.
func (b *Bucket) Read(ctx context.Context, key string) ([]byte, error) {
	var data bytes.Buffer
	err := b.get(ctx, &s3.GetObjectInput{Key: &key}, func(got *s3.GetObjectOutput) error {
		data.Reset()
		data.Grow(int(aws.ToInt64(got.ContentLength)) + bytes.MinRead)
		_, err := data.ReadFrom(got.Body)
		return err
	})
	return data.Bytes(), err
}

func (b *Bucket) get(ctx context.Context, input *s3.GetObjectInput, read func(*s3.GetObjectOutput) error) (err error) {
	input.Bucket = b.name
	for range bodyAttempts {
		var got *s3.GetObjectOutput
		if got, err = b.client.GetObject(ctx, input); err != nil {
			return classify(ctx, err, ErrChanged)
		}
		err = read(got)
		_ = got.Body.Close() // All that counts has been read.
		if err == nil {
			return nil
		}
	}
	return classify(ctx, errors.New(err.Error()), nil) // A broken connection must not pass for a short object.
}

// Create stores an object, or fails with fs.ErrExist if somebody else has stored one under the key. If a put succeeds
// but its answer is lost and the SDK repeats it, Create still reports success. After any error but ErrUnanswered, this
// call has stored nothing.
func (b *Bucket) Create(ctx context.Context, key string, data []byte) error {
	token := rand.Text()
	retries := &retryWatch{}
	_, err := b.client.PutObject(ctx, &s3.PutObjectInput{
		Bucket: b.name, Key: &key, Body: bytes.NewReader(data), IfNoneMatch: new("*"), Metadata: map[string]string{creatorKey: token},
	}, retries.install)
	if refusal, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && refusal.HTTPStatusCode() == http.StatusPreconditionFailed && !retries.happened {
		return fs.ErrExist
	}
	if err = classify(ctx, err, fs.ErrExist); !errors.Is(err, fs.ErrExist) {
		if err != nil && retries.happened && !errors.Is(err, ErrUnanswered) {
			return fmt.Errorf("%w, and then: %w", ErrUnanswered, err)
		}
		return err
	}
	head, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: b.name, Key: &key})
	switch {
	case err != nil: // It may be missing: S3 also refuses a put while a rival's is under way.
		return fmt.Errorf("%w: %s", ErrUnanswered, classify(ctx, err, nil).Error())
	case head.Metadata[creatorKey] != token:
		return fs.ErrExist
	}
	return nil
}

// Upload stores a stream of any length. The object appears whole, and not at all if the stream fails.
func (b *Bucket) Upload(ctx context.Context, key string, content io.Reader) error {
	uploader := transfermanager.New(b.client, func(o *transfermanager.Options) {
		o.PartSizeBytes = partBytes
		o.Concurrency = 2
		o.FailTimeout = stallTimeout
		// By default the uploader sends checksums even if the settings say that the store takes none.
		o.RequestChecksumCalculation = b.client.Options().RequestChecksumCalculation
	})
	_, err := uploader.UploadObject(ctx, &transfermanager.UploadObjectInput{Bucket: b.name, Key: &key, Body: content})
	return classify(ctx, err, nil)
}

// Delete removes an object if it exists.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: b.name, Key: &key})
	return classify(ctx, err, nil)
}

// classify turns a failed request into one of this package's or package fs's errors. If the request's precondition did
// not hold, it returns unmet.
func classify(ctx context.Context, err, unmet error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	response, answered := errors.AsType[*smithyhttp.ResponseError](err)
	refusal, explained := errors.AsType[smithy.APIError](err)
	if !answered || !explained || response.HTTPStatusCode() >= http.StatusInternalServerError {
		return fmt.Errorf("%w: %w", ErrUnanswered, err)
	}
	reason := refusal.ErrorCode() + ": " + refusal.ErrorMessage()
	switch status, region := response.HTTPStatusCode(), response.Response.Header.Get("X-Amz-Bucket-Region"); {
	case status == http.StatusMovedPermanently && region != "": // The SDK does not follow.
		return fmt.Errorf("the bucket is in another region: set AWS_REGION=%s", region)
	case unmet != nil && (status == http.StatusPreconditionFailed || status == http.StatusConflict):
		return unmet
	case status == http.StatusNotFound && refusal.ErrorCode() != "NoSuchBucket":
		return fs.ErrNotExist
	case status == http.StatusForbidden:
		return fmt.Errorf("%w: %s", fs.ErrPermission, reason)
	case status == http.StatusRequestedRangeNotSatisfiable:
		return io.ErrUnexpectedEOF
	}
	return errors.New(reason)
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
