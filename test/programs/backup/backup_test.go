//go:build programs

// Package backup_test runs `henge backup` and `henge restore` against MinIO.
package backup_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

func TestMain(m *testing.M) { program.Main(m) }

const keyID, secretKey, bucket = "tester", "not-a-real-secret", "archive"

// machine is a directory from which commands are run, with the environment that names the store.
type machine struct {
	t         *testing.T
	dir, host string
	env       []string
}

func startStore(t *testing.T) (*s3.Client, []string) {
	host, dir := program.ClaimHost(t), t.TempDir()
	minio := program.StartOther(t, "minio", dir, []string{"HOME=" + dir, "MINIO_ROOT_USER=" + keyID, "MINIO_ROOT_PASSWORD=" + secretKey, "MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off"},
		"server", "data", "--address", host+":9000", "--console-address", host+":9001")
	minio.AwaitPage(host+":9000", "/minio/health/cluster")
	endpoint := "http://" + host + ":9000"
	store := s3.New(s3.Options{BaseEndpoint: &endpoint, Region: "us-east-1", UsePathStyle: true, Credentials: credentials.NewStaticCredentialsProvider(keyID, secretKey, "")})
	program.Eventually(t, "the bucket is made", func() bool {
		_, err := store.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new(bucket)})
		return err == nil
	})
	return store, []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_ENDPOINT_URL_S3=" + endpoint, "AWS_ACCESS_KEY_ID=" + keyID, "AWS_SECRET_ACCESS_KEY=" + secretKey, "AWS_SESSION_TOKEN=", "AWS_PROFILE=",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
}

func newMachine(t *testing.T, env []string) machine {
	host := program.ClaimHost(t)
	return machine{t, t.TempDir(), host, append([]string{"HENGE_ADDR=" + host}, env...)}
}

func (m machine) up(flags ...string) {
	program.StartIn(m.t, m.dir, m.env, append([]string{"up", "--host", m.host}, flags...)...).AwaitOutput("Henge is ready", 1)
}

func (m machine) henge(status int, args ...string) string {
	m.t.Helper()
	p := program.StartIn(m.t, m.dir, m.env, args...)
	require.Equal(m.t, status, p.Wait(), p.Output())
	return p.Output()
}

func (m machine) importRows(count int) {
	rows := []string{"id,body"}
	for i := range count {
		rows = append(rows, fmt.Sprintf("row-%d,the body of row %d", i, i))
	}
	require.NoError(m.t, os.WriteFile(filepath.Join(m.dir, "rows.csv"), []byte(strings.Join(rows, "\n")), 0o600))
	m.henge(0, "import", "things", "rows.csv", "--key", "id")
}

func (m machine) export(table string) []string {
	return regexp.MustCompile(`(?m)^.*row-\d+.*$`).FindAllString(m.henge(0, "export", table), -1)
}

func TestASecuredClusterIsRestoredFromABucketIntoALargerOne(t *testing.T) {
	store, env := startStore(t)
	source, target, dest := newMachine(t, env), newMachine(t, env), "s3://"+bucket+"/henge/prod/"
	source.henge(0, "init", "--hosts", source.host)
	source.up()
	source.importRows(2000)
	require.Contains(t, source.henge(1, "backup", "s3://absent"), "NoSuchBucket")
	require.Contains(t, source.henge(1, "backup", "https://example.invalid/bucket"), "AWS_ENDPOINT_URL")
	require.Regexp(t, `made backup \S+ in s3://archive/henge/prod: 1 table, 2,000 rows`, source.henge(0, "backup", dest))
	var second struct{ Name string }
	require.NoError(t, json.Unmarshal([]byte(source.henge(0, "backup", dest, "things", "--json")), &second))
	require.Len(t, regexp.MustCompile(`complete +1 +2,000 .*true`).FindAllString(target.henge(0, "backup", "list", dest), -1), 2)
	require.Contains(t, target.henge(0, "backup", "verify", dest), second.Name+" is whole")

	objects, err := store.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: new(bucket), Prefix: new("henge/prod/" + second.Name)})
	require.NoError(t, err)
	for _, object := range objects.Contents {
		if *object.Size > 5000 {
			_, err := store.PutObject(t.Context(), &s3.PutObjectInput{Bucket: new(bucket), Key: object.Key, Body: strings.NewReader("damage")})
			require.NoError(t, err)
		}
	}
	target.up("--nodes", "5")
	secrets := []string{"--backup-secrets", filepath.Join(source.dir, "henge-secrets")}
	require.Contains(t, target.henge(1, "restore", dest), "--backup-secrets")
	require.Regexp(t, "is damaged.*Nothing was changed", target.henge(1, append([]string{"restore", dest}, secrets...)...))
	require.NotContains(t, target.henge(0, "table", "list"), "things")

	target.henge(0, "backup", "delete", dest, second.Name)
	require.Contains(t, target.henge(0, append([]string{"restore", dest}, secrets...)...), "1 table, 2,000 rows")
	require.Len(t, target.export("things"), 2000)
	require.Equal(t, source.export("things"), target.export("things"))
	require.Contains(t, source.henge(1, "restore", dest), "already exists")
}

func TestDynamoDBsCallsKeepTheirBackupsInABucket(t *testing.T) {
	_, env := startStore(t)
	m := newMachine(t, env)
	m.up("--processes", "--nodes", "1", "--backups", "s3://"+bucket)
	m.importRows(100)
	db := dynamodb.New(dynamodb.Options{BaseEndpoint: new("http://" + m.host + ":8000"), Region: "us-east-1", Credentials: credentials.NewStaticCredentialsProvider("anyone", "anything", "")})
	_, err := db.CreateBackup(t.Context(), &dynamodb.CreateBackupInput{TableName: new("things"), BackupName: new("first")})
	require.NoError(t, err)
	program.Eventually(t, "it is complete", func() bool { return strings.Contains(m.henge(0, "backup", "list", "s3://"+bucket), "complete") })
	m.henge(0, "restore", "s3://"+bucket, "--as", "copy")
	require.Equal(t, m.export("things"), m.export("copy"))

	// One backup's own folder will do too.
	name := regexp.MustCompile(`made backup (\S+)`).FindStringSubmatch(m.henge(0, "backup", "local", "copy"))[1]
	m.henge(0, "restore", "local/"+name+"/", "--into", "elsewhere")
}
