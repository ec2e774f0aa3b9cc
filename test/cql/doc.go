// Package cql compares Henge's CQL door with real Cassandra: by recorded answers, and by random statements.
package cql
