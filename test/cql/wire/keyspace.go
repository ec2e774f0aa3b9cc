package wire

import (
	"fmt"
	"time"
)

// FreshKeyspace replaces a keyspace with an empty one of one replica, and uses it. Only Henge has ordered keyspaces.
func (c *Conn) FreshKeyspace(name string, ordered bool) error {
	create := "CREATE KEYSPACE " + name + " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}"
	if ordered {
		create += " AND mode = 'ordered'"
	}
	for _, text := range []string{"DROP KEYSPACE IF EXISTS " + name, create, "USE " + name} {
		if _, err := c.Must(text); err != nil {
			return err
		}
	}
	return nil
}

// AwaitBuilds waits for Cassandra to build a keyspace's indexes and views, which it does in the background
// even if their tables are empty.
func (c *Conn) AwaitBuilds(keyspace string) error {
	deadline := time.Now().Add(patience)
	for declared, built := range map[string]string{
		"system_schema.indexes WHERE keyspace_name": `system."IndexInfo" WHERE table_name`,
		"system_schema.views WHERE keyspace_name":   "system.built_views WHERE keyspace_name",
	} {
		want, err := c.Must("SELECT * FROM " + declared + " = '" + keyspace + "'")
		if err != nil {
			return err
		}
		for ; ; time.Sleep(20 * time.Millisecond) {
			got, err := c.Must("SELECT * FROM " + built + " = '" + keyspace + "'")
			if err != nil {
				return err
			}
			if len(got.Rows) >= len(want.Rows) {
				break
			}
			if time.Now().After(deadline) {
				return fmt.Errorf("the indexes and views of %s are not built after %s", keyspace, patience)
			}
		}
	}
	return nil
}
