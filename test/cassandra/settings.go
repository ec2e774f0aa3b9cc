package main

import (
	"fmt"
	"math"
	"path/filepath"
)

// settings is the cassandra.yaml of one of the nodes. Each is given its token, so all can start at once.
func settings(nodes []node, i int) string {
	token := int64(math.MaxInt64 - uint64(i)*(math.MaxUint64/uint64(len(nodes))))
	return fmt.Sprintf(`cluster_name: reference
listen_address: %[1]s
rpc_address: %[1]s
seed_provider:
  - class_name: org.apache.cassandra.locator.SimpleSeedProvider
    parameters: [{seeds: "%[2]s"}]
endpoint_snitch: SimpleSnitch
partitioner: org.apache.cassandra.dht.Murmur3Partitioner
num_tokens: 1
initial_token: "%[3]d"
auto_bootstrap: false
crypto_provider: [{class_name: org.apache.cassandra.security.JREProvider}]

materialized_views_enabled: true
# Without this, statements prepared in two keyspaces may share an id until gossip has settled.
force_new_prepared_statement_behaviour: true
# Lets a TTL end after 2038.
storage_compatibility_mode: NONE

commitlog_sync: periodic
commitlog_sync_period: 10000ms
auto_snapshot: false
key_cache_size: 0MiB
counter_cache_size: 0MiB
file_cache_size: 32MiB
# Cassandra far overrates what a statement weighs, and a full cache turns away the newest.
prepared_statements_cache_size: 2000MiB

# A busy machine must not turn an answer into a timeout.
read_request_timeout: 60s
range_request_timeout: 60s
write_request_timeout: 60s
counter_write_request_timeout: 60s
cas_contention_timeout: 60s
request_timeout: 60s
native_transport_timeout: 60s
`, nodes[i].address, nodes[0].address, token)
}

const logSettings = `<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%date %level %msg%n</pattern></encoder>
  </appender>
  <logger name="org.apache.cassandra.gms.Gossiper" level="INFO"/>
  <root level="WARN"><appender-ref ref="out"/></root>
</configuration>
`

// javaArguments names no JMX port, so there is no JMX server.
func (n node) javaArguments(jars string) []string {
	arguments := []string{
		n.mark(),
		"-Xms1g", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		"-javaagent:" + filepath.Join(jars, "jamm-0.4.0.jar"),
		"-Djava.net.preferIPv4Stack=true",
		"-Duser.timezone=UTC",
		"-Dfile.encoding=UTF-8",
		"-Dlogback.configurationFile=logback.xml",
		"-Dcassandra.config=file://" + filepath.Join(n.dir, "cassandra.yaml"),
		"-Dcassandra-foreground=yes",
		// A quick start.
		"-Dcassandra.skip_wait_for_gossip_to_settle=0",
		"-Dcassandra.ring_delay_ms=1000",
		// Otherwise a node gives up if the seed is not yet listening when it looks for others with its address.
		"-Dcassandra.allow_unsafe_join=true",
		"-Dcassandra.superuser_setup_delay_ms=0",
		// Quick schema changes. The data is thrown away, so nothing needs to be durable.
		"-Dcassandra.test.flush_local_schema_changes=false",
		"-Dcassandra.unsafesystem=true",
		"-Dcassandra.skip_sync=true",
	}
	for _, name := range []string{
		"java.base/java.io", "java.base/java.lang", "java.base/java.lang.module", "java.base/java.lang.reflect",
		"java.base/java.math", "java.base/java.net", "java.base/java.nio", "java.base/java.util",
		"java.base/java.util.concurrent", "java.base/java.util.concurrent.atomic", "java.base/jdk.internal.loader",
		"java.base/jdk.internal.math", "java.base/jdk.internal.misc", "java.base/jdk.internal.module",
		"java.base/jdk.internal.ref", "java.base/jdk.internal.reflect", "java.base/sun.nio.ch",
		"java.management/com.sun.jmx.remote.security", "java.rmi/sun.rmi.registry", "java.rmi/sun.rmi.server",
		"java.sql/java.sql", "jdk.management/com.sun.management.internal",
	} {
		arguments = append(arguments, "--add-opens="+name+"=ALL-UNNAMED")
	}
	return append(arguments, "-cp", filepath.Join(jars, "*"), "org.apache.cassandra.service.CassandraDaemon")
}
