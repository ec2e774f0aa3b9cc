package dynamodb_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"
)

// answer is a response, whose checksum has been checked.
type answer struct {
	status                   int
	id, code, message, whole string
}

// send makes a request as no SDK would.
func (d *door) send(operation string, body io.Reader, changes ...func(*http.Request)) answer {
	d.t.Helper()
	request, err := http.NewRequestWithContext(d.t.Context(), http.MethodPost, d.url, body)
	require.NoError(d.t, err)
	request.Header.Set("X-Amz-Target", "DynamoDB_20120810."+operation)
	for _, change := range changes {
		change(request)
	}
	response, err := d.Options().HTTPClient.Do(request)
	require.NoError(d.t, err)
	defer response.Body.Close()
	return d.answerOf(response)
}

func (d *door) answerOf(response *http.Response) answer {
	d.t.Helper()
	whole, err := io.ReadAll(response.Body)
	require.NoError(d.t, err)
	require.Equal(d.t, fmt.Sprint(crc32.ChecksumIEEE(whole)), response.Header.Get("X-Amz-Crc32"))
	require.Equal(d.t, "application/x-amz-json-1.0", response.Header.Get("Content-Type"))
	var failure struct {
		Type    string `json:"__type"`
		Message string
	}
	require.NoError(d.t, json.Unmarshal(whole, &failure))
	_, code, _ := strings.Cut(failure.Type, "#")
	return answer{response.StatusCode, response.Header.Get("X-Amzn-Requestid"), code, failure.Message, string(whole)}
}

func TestEveryResponseHasAChecksumAndAnIDOfItsOwn(t *testing.T) {
	d, ids := shared(t), map[string]bool{"": true}
	for gateway := range 2 {
		for _, operation := range []string{"DescribeLimits", "DescribeLimits", "GetItem", "Nonsense"} {
			id := d.through(gateway).send(operation, strings.NewReader("{}")).id
			require.NotContains(t, ids, id)
			ids[id] = true
		}
	}
}

func TestWhatHengeLacksIsRefusedByName(t *testing.T) {
	b := shared(t).create("p:S")
	b.refused(try(b, b.RestoreTableToPointInTime, &dynamodb.RestoreTableToPointInTimeInput{SourceTableName: b.name, TargetTableName: newName()}), "UnknownOperationException", "RestoreTableToPointInTime")
	b.invalid(b.alter(&dynamodb.UpdateTableInput{ReplicaUpdates: []types.ReplicationGroupUpdate{{Create: &types.CreateReplicationGroupMemberAction{RegionName: new(region)}}}}), "ReplicaUpdates")
	got := b.send("Scan", strings.NewReader(`{"TableName": "`+*b.name+`", "FilterExpresion": "a = b"}`))
	require.Equal(t, "Henge does not support the parameter FilterExpresion", got.message)
	require.Equal(t, http.StatusOK, b.send("Scan", strings.NewReader(`{"TableName": "`+*b.name+`", "Limit": null, "Later": []}`)).status, "neither asks for anything")
	require.Contains(t, b.send("ListTables", nil, func(r *http.Request) { r.Method = http.MethodGet }).message, "This is Henge's DynamoDB API")
}

func TestAWebPageCannotReachTheData(t *testing.T) {
	d := shared(t)
	for host, served := range map[string]bool{
		"localhost:8000": true, "LOCALHOST.": true, "db.localhost": true, "127.0.0.1": true, "[::1]:8000": true,
		"evil.example:8000": false, "localhost.evil.example": false, "127.0.0.1.evil.example": false, "evillocalhost": false, "192.0.2.1": false,
	} {
		got := d.send("DescribeLimits", strings.NewReader("{}"), func(r *http.Request) { r.Host = host })
		require.Equal(t, map[bool]string{false: "AccessDeniedException"}[served], got.code, host)
	}
	for _, origin := range []string{"https://evil.example", "http://localhost:3000", "null"} {
		for _, method := range []string{http.MethodPost, http.MethodOptions} {
			got := d.send("DescribeLimits", strings.NewReader("{}"), func(r *http.Request) { r.Method, r.Header["Origin"] = method, []string{origin} })
			require.Equal(t, "AccessDeniedException", got.code)
		}
	}
}

func TestMalformedJSONIsTheCallersFault(t *testing.T) {
	b := shared(t).create("p:S")
	putting := func(attribute string) string {
		return `{"TableName": "` + *b.name + `", "Item": {"p": {"S": "a"}, "v": ` + attribute + `}}`
	}
	for code, bodies := range map[string][]string{
		"SerializationException": {
			"", "{", "[]", "null", "{} {}", `{"TableName": 1}`, `{"TableName": "a",}`, `{"Item": []}`, "\xff\xfe",
			putting(`"x"`), putting(`{"S": 1}`), putting(`{"B": "!"}`), putting(`{"L": {}}`), putting("{\"S\": \"\xff\"}"), putting(`{"S": "\ud800"}`),
		},
		"ValidationException": {"{}", putting(`{}`), putting(`{"S": "a", "N": "1"}`), putting(`{"NULL": false}`), putting(`{"N": ""}`), putting(`{"X": "a"}`)},
	} {
		for _, body := range bodies {
			got := b.send("PutItem", strings.NewReader(body))
			require.Equal(t, []any{http.StatusBadRequest, code}, []any{got.status, got.code}, "%s: %s", body, got.whole)
		}
	}
	require.Empty(t, b.scan(""))
}

func TestAHugeBodyIsRefusedBeforeItEnds(t *testing.T) {
	d := shared(t)
	for header, chunk := range map[string]string{"Content-Length: 1000000000000": "", "Transfer-Encoding: chunked": "10000\r\n" + strings.Repeat(" ", 0x10000) + "\r\n"} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(d.url, "http://"))
		require.NoError(t, err)
		var sending sync.WaitGroup
		sending.Go(func() {
			_, err := fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: localhost\r\nX-Amz-Target: DynamoDB_20120810.PutItem\r\n%s\r\n\r\n", header)
			for err == nil && chunk != "" {
				_, err = io.WriteString(conn, chunk)
			}
		})
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		require.NoError(t, err)
		require.Equal(t, http.StatusRequestEntityTooLarge, d.answerOf(response).status)
		require.NoError(t, errors.Join(response.Body.Close(), conn.Close()))
		sending.Wait()
	}
}
