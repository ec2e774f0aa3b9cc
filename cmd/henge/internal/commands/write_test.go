package commands_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestConditionsAndComputedChanges(t *testing.T) {
	s := newShell(t)
	for _, mode := range []string{"ordered", "tunable"} {
		s.run("table create t id:text n:int l:list<int> --key id --open --mode " + mode)
		require.Empty(t, s.run(`put t id=a n=1 b=x info={"tags":["p","q"],"k":1} --return old --if`, "NOT id EXISTS"))
		s.fails("the condition is false, so nothing changed: NOT id EXISTS", "put t id=a --if", "NOT id EXISTS")

		const changes = "SET n = n + 1, info.tags[0] = 'x', l = concat(if_absent(l, []), [1]), m = if_absent(m, 0) - 2.5 " +
			"REMOVE b, info.k ADD visits 1, s set('u', 'v')"
		require.JSONEq(t, `{"id":"a","n":2,"l":[1],"info":{"tags":["x","q"]},"m":-2.5,"visits":1,"s":["u","v"]}`,
			s.run("update t id=a --return new --json", changes, "--if", "size(info.tags) = 2"), mode)

		for range 2 {
			s.run("update t id=a --request-id once-"+mode, "ADD n 10 DISCARD s ['u']")
		}
		require.Equal(t, `n 12 s ["v"]`, s.words("get t id=a --columns n,s --consistency serial"), mode)

		s.fails("the condition is false", "delete t id=a --if n=2")
		require.Contains(t, s.words("delete t id=a --if n=12 --return old"), "id a n 12")
		s.fails("no row with that key", "get t id=a")
		s.run("table drop t")
	}
}

func TestBadWritesAreRefused(t *testing.T) {
	s := newShell(t)
	s.run("table create t id:text at:int n:tinyint --key id --sort at")
	s.run("put t id=a at=1 n=127")
	s.fails("timestamp", "put t id=a at=1 --timestamp 1")
	s.fails("use old or new", "put t id=a at=1 --return both")
	s.fails("--if, at the end", "put t id=a at=1 --if=")
	s.fails("the changes (the last argument), at character 1", "update t id=a at=1")
	s.fails("tinyint", "update t id=a at=1", "ADD n 1")
	s.fails("condition", "delete t id=a --partition --if n=127")
	require.Equal(t, "id at n a 1 127", s.words("scan t"))
}

func TestTransact(t *testing.T) {
	s := newShell(t)
	s.run("table create accounts id:text balance:number --key id")
	s.run("keyspace create other")
	s.run("table create holds id:text --key id --keyspace other")
	s.pipe("put accounts id=ada balance=15\nput accounts '{\"id\": \"old\"}'", "transact -")

	const transfer = `# Ten to Bob.
update accounts id=ada 'ADD balance -10' --if 'balance >= 10'
update accounts id=bob 'ADD balance 10'
delete accounts id=old
check holds id=ada --keyspace other --if 'NOT id EXISTS'
`
	for range 2 {
		require.Empty(t, s.pipe(transfer, "transact - --request-id first"))
	}
	var out strings.Builder
	require.ErrorContains(t, s.execute(transfer, &out, io.Discard, "transact -"), "cancelled")
	require.Regexp(t, `(?s)\n0 +2 +CONDITION_FAILED +update accounts id=ada.*\n1 +3 +NONE .*\n2 +4 +NONE .*\n3 +5 +NONE +check`, out.String())

	s.run("table create loose id:text --key id --mode tunable")
	for last, message := range map[string]string{
		"get accounts id=ada":                      "line 2: a line starts with put",
		"put accounts id=x --return new":           "line 2: unknown flag: --return",
		"put accounts id=x -h":                     "line 2: an item takes no --help",
		"check accounts id=x":                      "line 2: a check needs --if",
		"update accounts id=x":                     "line 2: wrong number of arguments",
		"put accounts -":                           "line 2: an item cannot read standard input",
		"put accounts 'id=x":                       "line 2: a quote never closes",
		"put nowhere id=x":                         "line 2: ",
		"put loose id=x":                           "tunable",
		"delete accounts id=ada":                   "row",
		strings.Repeat("put accounts id=x\n", 100): "the limit is 100",
	} {
		require.ErrorContains(t, s.execute(fmt.Sprintln("put accounts id=ada\n"+last), io.Discard, io.Discard, "transact -"), message, last)
	}
	s.fails("the transaction is empty", "transact -")
	require.ElementsMatch(t, []string{"id,balance", "ada,5", "bob,10"}, strings.Fields(s.run("export accounts --format csv")))
}
