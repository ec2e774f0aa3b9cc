package api

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/fault"
)

// stallPatience is how long a browser may take over sending or taking any one part.
const stallPatience = time.Minute

// outcome is the answer to a call, or the last line of a job's.
type outcome struct {
	// Result may stand beside an error, to say how far a job got.
	Result  any      `json:"result"`
	Error   *failure `json:"error,omitempty"`
	Receipt *receipt `json:"receipt,omitempty"`
}

type failure struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

func (c *Call) outcome(result any, err error) outcome {
	return outcome{Result: result, Error: failureOf(err), Receipt: c.meter.receipt()}
}

// failureOf takes an error without a reason for the user's, as those of parsing are.
func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	known, ok := errors.AsType[*fault.Error](err)
	if !ok {
		known = &fault.Error{Reason: fault.InvalidRequest}
	}
	return &failure{known.Name(), err.Error()}
}

func statusOf(err error) int {
	switch {
	case err == nil:
		return http.StatusOK
	case fault.Is(err, fault.Unauthenticated):
		return http.StatusUnauthorized
	case fault.Is(err, fault.PermissionDenied):
		return http.StatusForbidden
	case fault.Transient(err):
		return http.StatusServiceUnavailable
	default:
		return http.StatusBadRequest
	}
}

// Read decodes a request's body.
func Read(w http.ResponseWriter, r *http.Request, limit int64, into any) error {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(stallPatience)) // Without a connection, nothing stalls.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fault.New(fault.LimitExceeded, "the request is over %d bytes", limit)
	}
	if err != nil {
		return err
	}
	_ = control.SetReadDeadline(time.Time{})
	return json.Unmarshal(body, into)
}

// Write answers with JSON.
func Write(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(prompt{w}).Encode(body) // A browser that has gone needs no answer.
}

// Refuse answers with an error alone.
func Refuse(w http.ResponseWriter, err error) {
	Write(w, statusOf(err), outcome{Error: failureOf(err)})
}

// prompt sends each write at once, and gives up on a browser that takes nothing.
type prompt struct{ w http.ResponseWriter }

func (p prompt) Write(part []byte) (int, error) {
	control := http.NewResponseController(p.w)
	_ = control.SetWriteDeadline(time.Now().Add(stallPatience))
	defer control.SetWriteDeadline(time.Time{}) //nolint:errcheck // As in Read.
	n, err := p.w.Write(part)
	if err != nil {
		return n, err
	}
	return n, control.Flush()
}

// asJSON passes on a response of the public API, in which 64-bit integers are strings.
func asJSON(message proto.Message, err error) (json.RawMessage, error) {
	if err != nil {
		return nil, err
	}
	return protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(message)
}
