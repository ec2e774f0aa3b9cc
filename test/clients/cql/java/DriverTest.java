import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DefaultProtocolVersion;
import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.data.CqlDuration;
import com.datastax.oss.driver.api.core.data.CqlVector;
import com.datastax.oss.driver.api.core.metadata.NodeState;
import com.datastax.oss.driver.api.core.metadata.schema.ClusteringOrder;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.servererrors.AlreadyExistsException;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.datastax.oss.driver.api.core.servererrors.SyntaxError;
import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Cassandra's Java driver. It is slow to start, so the steps share one session and each builds on the last. */
public class DriverTest {
  private static final int SENSORS = 100;
  private static final int READINGS = 10;

  private final CqlSession session;

  private DriverTest(CqlSession session) {
    this.session = session;
  }

  public static void main(String[] arguments) throws Exception {
    // The driver refuses a contact point without a datacenter. This one is Cassandra's default.
    var address = new InetSocketAddress(System.getenv("CQLSH_HOST"), 9042);
    try (var session = CqlSession.builder().addContactPoint(address).withLocalDatacenter("datacenter1").build()) {
      var test = new DriverTest(session);
      test.findsNodes();
      test.readsSchema();
      test.writesBatches();
      test.pages();
      test.scansByTokenRange();
      test.keepsTypes();
      test.traces();
      test.tellsErrors();
    }
  }

  private void findsNodes() {
    check("protocol", DefaultProtocolVersion.V5, session.getContext().getProtocolVersion());
    var nodes = session.getMetadata().getNodes().values();
    check("nodes", List.of(NodeState.UP), nodes.stream().map(node -> node.getState()).toList());
    check("release", 5, nodes.iterator().next().getCassandraVersion().getMajor());
  }

  private void readsSchema() {
    // Each change waits a second for the driver to refresh its metadata, so there are few.
    session.execute("CREATE KEYSPACE java WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 1}");
    session.execute("CREATE TYPE java.place (name text, height int)");
    var created = session.execute("""
        CREATE TABLE java.readings (sensor int, n int, site frozen<place> STATIC, at timestamp, level decimal, took duration,
          tags set<text>, limits map<text, double>, shape vector<float, 2>, PRIMARY KEY (sensor, n))
        WITH CLUSTERING ORDER BY (n DESC) AND comment = 'it''s Java'""");
    check("schema agreement", true, created.getExecutionInfo().isSchemaInAgreement());
    var table = keyspace().getTable("readings").orElseThrow();
    check("clustering order", List.of(ClusteringOrder.DESC), List.copyOf(table.getClusteringColumns().values()));
    check("static column", true, table.getColumn("site").orElseThrow().isStatic());
    check("column type", "map<text, double>", table.getColumn("limits").orElseThrow().getType().asCql(true, true));
    check("table option", true, table.describe(true).contains("comment = 'it''s Java'"));
  }

  private KeyspaceMetadata keyspace() {
    return session.getMetadata().getKeyspace("java").orElseThrow();
  }

  private void writesBatches() {
    var insert = session.prepare("INSERT INTO java.readings (n, sensor) VALUES (?, ?)");
    check("partition key's marker", List.of(1), insert.getPartitionKeyIndices());
    for (int sensor = 0; sensor < SENSORS; sensor++) {
      var batch = BatchStatement.builder(BatchType.LOGGED);
      for (int n = 0; n < READINGS; n++) {
        batch.addStatement(insert.bind(n, sensor));
      }
      session.execute(batch.build());
    }
    var tokens = session.getMetadata().getTokenMap().orElseThrow();
    var key = insert.bind(0, 7).getRoutingKey();
    check("token", tokens.newToken(key), session.execute("SELECT token(sensor) FROM java.readings WHERE sensor = 7").one().getToken(0));
    check("replicas", 1, tokens.getReplicas("java", key).size());
    check("condition", false, session.execute("INSERT INTO java.readings (sensor, n) VALUES (?, ?) IF NOT EXISTS", 7, 0).wasApplied());
  }

  private void pages() {
    var result = session.execute(session.prepare("SELECT n FROM java.readings WHERE sensor = :s").bind().setInt("s", 7).setPageSize(3));
    check("paged rows", List.of(9, 8, 7, 6, 5, 4, 3, 2, 1, 0), result.map(row -> row.getInt("n")).all());
    check("pages", 4, result.getExecutionInfos().size());
  }

  /** As Spark's connector does: it sizes its splits by the estimates, and reads a range that wraps as two. */
  private void scansByTokenRange() throws Exception {
    var tokens = session.getMetadata().getTokenMap().orElseThrow();
    long partitions = 0;
    long bytes = 0;
    for (Row row : session.execute("""
        SELECT range_start, range_end, partitions_count, mean_partition_size FROM system.size_estimates
        WHERE keyspace_name = ? AND table_name = ?""", "java", "readings")) {
      partitions += row.getLong("partitions_count");
      bytes += row.getLong("partitions_count") * row.getLong("mean_partition_size");
    }
    check("estimated partitions", (long) SENSORS, partitions);
    int splitsOfEach = (int) (bytes / 400 / tokens.getTokenRanges().size()) + 1;
    check("ranges that wrap", 1L, tokens.getTokenRanges().stream().filter(range -> range.isWrappedAround()).count());

    var between = session.prepare("SELECT sensor, n FROM java.readings WHERE token(sensor) > ? AND token(sensor) <= ? ALLOW FILTERING");
    var beyond = session.prepare("SELECT sensor, n FROM java.readings WHERE token(sensor) > ? ALLOW FILTERING");
    var least = tokens.parse(Long.toString(Long.MIN_VALUE));
    var scans = new ArrayList<Callable<List<Integer>>>();
    for (var range : tokens.getTokenRanges()) {
      for (var split : range.splitEvenly(splitsOfEach)) {
        for (var part : split.unwrap()) {
          var scan = part.getEnd().equals(least) ? beyond.bind() : between.bind().setToken(1, part.getEnd());
          scans.add(() -> session.execute(scan.setToken(0, part.getStart()).setPageSize(7)).map(row -> row.getInt(0) * READINGS + row.getInt(1)).all());
        }
      }
    }
    var pool = Executors.newFixedThreadPool(8);
    var seen = new ArrayList<Integer>();
    try {
      for (var rows : pool.invokeAll(scans)) {
        seen.addAll(rows.get());
      }
    } finally {
      pool.shutdown();
    }
    check("each row once in " + scans.size() + " scans", IntStream.range(0, SENSORS * READINGS).boxed().toList(), seen.stream().sorted().toList());
  }

  private void keepsTypes() {
    var values = List.<Object>of(
        keyspace().getUserDefinedType("place").orElseThrow().newValue("roof", 12), Instant.parse("1969-07-20T20:17:40.123Z"), new BigDecimal("1.50"),
        CqlDuration.from("1mo2d3s"), Set.of("a", "b"), Map.of("high", 2.5), CqlVector.newInstance(1f, -2f));
    var columns = "site, at, level, took, tags, limits, shape";
    session.execute(session.prepare("INSERT INTO java.readings (sensor, n, " + columns + ") VALUES (-1, 0, ?, ?, ?, ?, ?, ?, ?)").bind(values.toArray()));
    var row = session.execute("SELECT " + columns + " FROM java.readings WHERE sensor = -1").one();
    check("types", values, IntStream.range(0, values.size()).mapToObj(row::getObject).toList());
  }

  private void traces() {
    var result = session.execute(SimpleStatement.newInstance("SELECT n FROM java.readings WHERE sensor = 1").setTracing(true));
    check("trace", false, result.getExecutionInfo().getQueryTrace().getEvents().isEmpty());
  }

  private void tellsErrors() {
    refuses(SyntaxError.class, "SELECT FROM");
    refuses(InvalidQueryException.class, "SELECT * FROM java.readings WHERE n = 1");
    refuses(AlreadyExistsException.class, "CREATE TABLE java.readings (k int PRIMARY KEY)");
  }

  private void refuses(Class<?> wanted, String statement) {
    Class<?> thrown = null;
    try {
      session.execute(statement);
    } catch (RuntimeException e) {
      thrown = e.getClass();
    }
    check(wanted.getSimpleName(), wanted, thrown);
  }

  private static void check(String what, Object wanted, Object got) {
    if (!Objects.equals(wanted, got)) {
      throw new AssertionError(what + ": wanted " + wanted + ", got " + got);
    }
    System.out.println("ok   " + what);
  }
}
