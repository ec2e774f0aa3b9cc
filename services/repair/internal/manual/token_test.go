package manual

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

func TestAResumeTokenShowsNoKeyAndIsForOneRequest(t *testing.T) {
	key := make([]byte, 32)
	token := sealer{key, &hengev1.RepairRequest{Table: "t"}}.seal(&clusterv1.RepairProgress{Pass: &clusterv1.Pass{Cursor: []byte("a row's key")}})
	decoded, err := base64.RawURLEncoding.DecodeString(token)
	require.NoError(t, err)
	require.NotContains(t, string(decoded), "a row's key")

	progress, err := sealer{key, &hengev1.RepairRequest{Table: "t", ResumeToken: token}}.open()
	require.NoError(t, err)
	require.Equal(t, "a row's key", string(progress.Pass.Cursor))
	for _, request := range []*hengev1.RepairRequest{{Table: "u", ResumeToken: token}, {Table: "t", ResumeToken: token[:8]}} {
		_, err = sealer{key, request}.open()
		require.ErrorIs(t, err, errForeignToken)
	}
}
