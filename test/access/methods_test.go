package access_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	_ "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/repair"
	"github.com/hengedb/henge/test/cluster"
)

// rule is what a method needs: grants separated by commas, or one of the words below.
type rule struct {
	needs, request string
	// then is how it ends once it is allowed.
	then codes.Code
}

const password, loginAlone, superuser = "a password", "a login", "a superuser"

const (
	keyed = "{'table':'t','key':{'p':{'text':'a'}}}"
	put   = "{'table':'t','row':{'p':{'text':'a'}}}"
)

var rules = map[string]rule{
	"Put":           {needs: "MODIFY main t", request: put},
	"Get":           {needs: "SELECT main t", request: keyed},
	"Update":        {needs: "MODIFY main t", request: "{'table':'t','key':{'p':{'text':'a'}},'changes':[{'column':'v','value':{'text':'x'}}]}"},
	"Delete":        {needs: "MODIFY main t", request: keyed},
	"BatchGet":      {needs: "SELECT main t", request: "{'gets':[" + keyed + "]}"},
	"BatchWrite":    {needs: "MODIFY main t", request: "{'writes':[{'put':" + put + "}]}"},
	"Query":         {needs: "SELECT main t", request: keyed},
	"Scan":          {needs: "SELECT main t", request: "{'table':'t'}"},
	"TransactWrite": {needs: "MODIFY main t", request: "{'items':[{'put':" + put + "}]}"},
	"TransactGet":   {needs: "SELECT main t", request: "{'gets':[" + keyed + "]}"},
	"Transact":      {needs: "SELECT main t", request: "{'get':" + keyed + "}"},
	"Pipeline":      {needs: "MODIFY main t", request: "{'calls':[{'id':1,'put':" + put + "}]}"},
	"Execute":       {needs: "SELECT main t", request: "{'statement':'SELECT p FROM t'}"},
	"Tail":          {needs: "SELECT main t", request: "{'table':'t'}"},

	"CreateKeyspace":   {needs: "CREATE", request: "{'name':'made','replicationFactor':1,'rangeCount':1}"},
	"DescribeKeyspace": {needs: "DESCRIBE main", request: "{'name':'main'}"},
	"ListKeyspaces":    {needs: "DESCRIBE", request: "{}"},
	"AlterKeyspace":    {needs: "ALTER main", request: "{'name':'main','replicationFactor':3}"},
	"DropKeyspace":     {needs: "DROP doomed", request: "{'name':'doomed'}"},
	"CreateTable":      {needs: "CREATE main", request: "{'table':{'name':'made','columns':[{'name':'p','type':'text'}],'partitionKey':['p']}}"},
	"DescribeTable":    {needs: "DESCRIBE main t", request: "{'table':'t'}"},
	"ListTables":       {needs: "DESCRIBE main", request: "{}"},
	"AlterTable":       {needs: "ALTER main t", request: "{'table':'t','setTags':{'a':'b'}}"},
	"DropTable":        {needs: "DROP main doomed", request: "{'table':'doomed'}"},
	"TruncateTable":    {needs: "MODIFY main other", request: "{'table':'other'}"},
	"CreateIndex":      {needs: "ALTER main other,SELECT main other", request: "{'table':'other','index':{'name':'i','partitionKey':[{'column':'v','type':'text'}]}}"},
	"DropIndex":        {needs: "ALTER main t", request: "{'table':'t','index':'none'}", then: codes.NotFound},

	"BackupStep":       {needs: superuser, request: "{'begin':{}}"},
	"Status":           {needs: "MONITOR", request: "{}"},
	"DecommissionNode": {needs: "OPERATE", request: "{'name':'none'}", then: codes.NotFound},
	"RemoveNode":       {needs: "OPERATE", request: "{'name':'none'}", then: codes.NotFound},
	"Repair":           {needs: "OPERATE main t", request: "{'table':'t'}"},

	"SetCapacity":      {needs: "ALTER main t", request: "{'table':'t','capacity':{}}"},
	"SetQuota":         {needs: "OPERATE", request: "{'keyspace':'main'}"},
	"DescribeCapacity": {needs: "DESCRIBE main t", request: "{'table':'t'}"},
	"Explain":          {needs: "MODIFY main t,SELECT main t", request: "{'put':" + put + "}"},
	"Usage":            {needs: "MONITOR main", request: "{'keyspace':'main'}"},
	"StoredBytes":      {needs: "MONITOR main t", request: "{'table':'t'}"},
	"Activity":         {needs: "MONITOR", request: "{}"},
	"HotKeys":          {needs: "MONITOR main t,SELECT main t", request: "{'table':'t'}"},

	"Login":      {needs: password, request: "{'user':'root','password':'not its own'}"},
	"WhoAmI":     {needs: loginAlone, request: "{}"},
	"CreateRole": {needs: superuser, request: "{'name':'made'}"},
	"AlterRole":  {needs: superuser, request: "{'name':'team','superuser':false}"},
	"DropRole":   {needs: superuser, request: "{'name':'doomed'}"},
	"ListRoles":  {needs: "AUTHORIZE", request: "{}"},
	"Grant":      {needs: "AUTHORIZE main t,SELECT main t", request: "{'role':'team','grants':[{'permission':'PERMISSION_SELECT','table':'t'}]}"},
	"Revoke":     {needs: "AUTHORIZE main t,SELECT main t", request: "{'role':'team','grants':[{'permission':'PERMISSION_SELECT','table':'t'}]}"},

	"Check":                {needs: loginAlone, request: "{}"},
	"List":                 {needs: loginAlone, request: "{}"},
	"Watch":                {needs: loginAlone, request: "{}"},
	"ServerReflectionInfo": {needs: loginAlone, request: "{'listServices':''}"},
}

// servedMethods asks the gateway itself.
func (s *site) servedMethods() (methods []protoreflect.MethodDescriptor) {
	var listed struct {
		ListServicesResponse struct{ Service []struct{ Name string } }
	}
	response := s.do("grpc.reflection.v1.ServerReflection.ServerReflectionInfo", "{'listServices':''}")
	require.NoError(s.t, json.Unmarshal([]byte(strings.ReplaceAll(response, "'", `"`)), &listed))
	for _, service := range listed.ListServicesResponse.Service {
		found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service.Name))
		require.NoError(s.t, err)
		for all, i := found.(protoreflect.ServiceDescriptor).Methods(), 0; i < all.Len(); i++ {
			methods = append(methods, all.Get(i))
		}
	}
	return methods
}

func TestEveryMethodIsRefusedWithoutCredentialsAndWithoutItsGrant(t *testing.T) {
	s := start(t, cluster.Options{Meterings: 1, Ranges: 1})
	s.AddRepairer(func(*repair.Config) {})
	s.createTable("t", ",'stream':{}")
	s.createTable("other", "")
	s.createTable("doomed", "")
	s.do("CreateKeyspace", "{'name':'doomed','replicationFactor':1,'rangeCount':1}")
	s.do("CreateRole", "{'name':'team'}")
	s.do("CreateRole", "{'name':'doomed'}")

	// allBut has a user with every permission on the cluster but one. For the zero permission, that is all of them.
	nobody, allBut, everything := s.AddUser(s.root, "nobody"), map[hengev1.Permission]cluster.User{}, schema.Grantable(&hengev1.Grant{})
	for _, lacking := range append(everything, 0) {
		var grants []*hengev1.Grant
		for _, p := range slices.DeleteFunc(slices.Clone(everything), func(p hengev1.Permission) bool { return p == lacking }) {
			grants = append(grants, &hengev1.Grant{Permission: p})
		}
		allBut[lacking] = s.AddUser(s.root, lacking.String(), grants...)
	}

	methods := s.servedMethods()
	require.GreaterOrEqual(t, len(methods), len(rules))
	for i, method := range methods {
		name := string(method.FullName())
		rule, ruled := rules[string(method.Name())]
		require.True(t, ruled, "%s has no rule", name)
		if rule.needs == password {
			s.refused(codes.Unauthenticated, "password is wrong", s.root, name, rule.request)
			continue
		}
		s.refused(codes.Unauthenticated, "needs credentials", cluster.User{}, name, rule.request)
		s.refused(codes.Unauthenticated, "token is wrong", cluster.User{Token: s.root.Token + "X"}, name, rule.request)

		allowed := nobody
		if rule.needs != loginAlone {
			s.refused(codes.PermissionDenied, "nobody lacks", nobody, name, rule.request)
		}
		switch rule.needs {
		case loginAlone:
		case superuser:
			s.refused(codes.PermissionDenied, "superuser", allBut[0], name, rule.request)
			allowed = s.root
		default:
			var grants []*hengev1.Grant
			for text := range strings.SplitSeq(rule.needs, ",") {
				// Any permission lets its holder describe.
				if grants = append(grants, grant(text)); !strings.HasPrefix(text, "DESCRIBE") {
					s.refused(codes.PermissionDenied, "lacks "+strings.Fields(text)[0], allBut[grant(text).Permission], name, rule.request)
				}
			}
			allowed = s.AddUser(s.root, fmt.Sprint("user", i), grants...)
		}
		// A service may still be on its way up.
		s.eventually(func() bool {
			_, err := s.call(allowed, name, rule.request)
			if status.Code(err) == codes.Unavailable {
				return false
			}
			require.Equal(t, rule.then, status.Code(err), "%s: %v", name, err)
			return true
		})
	}
}

func TestMetadataIsBoundedBeforeAnyLogin(t *testing.T) {
	s := start(t, cluster.Options{Ranges: 1})
	ask := func(tokenBytes int) error {
		_, err := hengev1.NewAccessServiceClient(s.conn).WhoAmI(cluster.User{Token: strings.Repeat("x", tokenBytes)}.In(t.Context()), &hengev1.WhoAmIRequest{})
		return err
	}
	require.ErrorContains(t, ask(16<<10), "token is wrong")
	require.ErrorContains(t, ask(64<<10), "header list size")
}
