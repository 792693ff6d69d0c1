package dev.propolis.as.internal.queries;

import dev.propolis.adminapi.internal.QueryApi;
import dev.propolis.adminapi.internal.QueryApi.NewQuery;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.brokers.Broker;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.KeyRing;
import dev.propolis.as.internal.policy.DirectoryStore;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.query.Query;
import dev.propolis.query.QueryException;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.query.internal.ManifestSigner;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.LookupTable;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;

/** Deploys and withdraws queries. */
@Service
public class Queries {
  private static final Logger LOG = LoggerFactory.getLogger(Queries.class);
  private static final int MAX_PER_BROKER = 32;

  private final QueryStore store;
  private final BrokerStore brokers;
  private final DirectoryStore directory;
  private final Memberships memberships;
  private final QueryGrants grants;
  private final KeyRing keys;
  private final Ledger ledger;
  private final Clock clock;
  private final AuditLog audit;

  Queries(
      QueryStore store,
      BrokerStore brokers,
      DirectoryStore directory,
      Memberships memberships,
      QueryGrants grants,
      KeyRing keys,
      Ledger ledger,
      Clock clock,
      AuditLog audit) {
    this.store = store;
    this.brokers = brokers;
    this.directory = directory;
    this.memberships = memberships;
    this.grants = grants;
    this.keys = keys;
    this.ledger = ledger;
    this.clock = clock;
    this.audit = audit;
  }

  StoredQuery get(String audience, String name) {
    return store
        .find(audience, name)
        .orElseThrow(() -> Refusal.notFound("There is no query '" + Printable.of(name) + "'."));
  }

  public StoredQuery deploy(String audience, NewQuery request) {
    Query query = parse(request.sql());
    Duration silence = silenceOf(request, query);
    return ledger.commit(
        now -> {
          Broker broker = brokers.get(audience);
          List<String> roles =
              query.streams().stream().map(stream -> roleOf(stream, request)).toList();
          makeRoom(audience, request);
          Deployment deployment =
              new Deployment(
                  request.name(),
                  audience,
                  streamKey(audience),
                  request.outputTopic(),
                  request.minSources().orElse(0),
                  silence);
          StoredQuery stored =
              insert(
                  signer -> ManifestSigner.sign(signer, query, deployment, now),
                  deployment,
                  roles,
                  now);
          if (!request.table().isEmpty()) {
            storeTable(stored, request.table());
          } else if (query.tableName().isPresent()) {
            throw Refusal.invalidRequest(
                "The query needs the rows of its table '"
                    + query.tableName().get()
                    + "'. Deploy it with `propolis stream deploy --table FILE`.");
          }
          memberships.begin(stored, now);
          checkSources(stored);
          // Refuses now what the broker would be refused later.
          grants.issue(stored, broker, now);
          audit.change(
              "query_deployed",
              stored.name(),
              "Deployed the query %s with the manifest %s on the broker %s"
                  .formatted(stored.name(), stored.manifest().hash(), audience));
          return stored;
        });
  }

  StoredQuery replaceTable(String audience, String name, QueryApi.Table table) {
    return ledger.commit(
        now -> {
          StoredQuery query = upToDate(get(audience, name));
          storeTable(query, table.columns());
          memberships.changeTable(query, now);
          audit.change(
              "query_table_replaced",
              name,
              "Replaced the table of the query " + name + " on the broker " + audience);
          return query;
        });
  }

  /** Returns a time by which the query's last grant has expired. */
  public Instant withdraw(String audience, String name) {
    ledger.run(
        () -> {
          store.delete(get(audience, name));
          audit.change(
              "query_withdrawn",
              name,
              "Withdrew the query " + name + " from the broker " + audience);
        });
    return clock.instant().plus(grants.lifetime());
  }

  /**
   * Returns the broker's queries, having signed what is due. It has none while no stream TA is
   * enrolled.
   */
  List<StoredQuery> runnable(String audience) {
    Optional<VerifyingKey> key = brokers.streamKey(audience);
    if (key.isEmpty()) {
      return List.of();
    }
    List<StoredQuery> queries = store.all(audience);
    // Brokers ask every second, so the ledger is taken only when something has changed.
    if (queries.stream()
        .allMatch(
            query ->
                query.deployment().taKey().equals(key.get())
                    && memberships.due(query, clock.instant()).isEmpty())) {
      return queries;
    }
    return ledger.commit(() -> store.all(audience).stream().map(this::upToDate).toList());
  }

  /**
   * Signs what is due: a manifest for a new stream TA, or a membership. Belongs inside {@link
   * Ledger#commit}.
   */
  StoredQuery upToDate(StoredQuery query) {
    Deployment old = query.deployment();
    VerifyingKey key = streamKey(old.audience());
    Instant now = clock.instant();
    if (old.taKey().equals(key)) {
      memberships.refresh(query, now);
      return query;
    }
    Deployment moved =
        new Deployment(
            old.name(),
            old.audience(),
            key,
            old.outputTopic(),
            old.minimumSources(),
            old.silence());
    Membership latest = store.latestMembership(query).orElseThrow();
    long upToDateFor = store.upToDateFor(query);
    Optional<Bytes> tableRows = store.tableRows(query);
    store.delete(query);
    LOG.info("Signing the query {} anew, for the stream TA {}", old.name(), key);
    StoredQuery anew =
        insert(
            signer ->
                Manifest.sign(
                    signer, query.manifest().program(), query.manifest().sql(), moved, now),
            moved,
            query.roles(),
            query.deployedAt());
    tableRows.ifPresent(rows -> store.setTableRows(anew, rows));
    memberships.resume(anew, latest, upToDateFor, now);
    return anew;
  }

  private void storeTable(StoredQuery query, List<QueryApi.TableColumn> given) {
    LookupTable table =
        query
            .manifest()
            .program()
            .table()
            .orElseThrow(() -> Refusal.invalidRequest("The query has no table."));
    Map<String, List<String>> columns = new HashMap<>();
    for (QueryApi.TableColumn column : given) {
      if (columns.put(column.name(), column.values()) != null) {
        throw Refusal.invalidRequest("The table has a column twice.");
      }
    }
    store.setTableRows(
        query, Refusal.unlessMalformed("The table is refused", () -> table.encode(columns)));
  }

  private static Query parse(String sql) {
    try {
      return Query.parse(sql);
    } catch (QueryException e) {
      throw Refusal.invalidRequest("The query is not valid: " + e.getMessage() + ".");
    }
  }

  private static Duration silenceOf(NewQuery request, Query query) {
    boolean hasMinimum = request.minSources().isPresent();
    if (!hasMinimum && request.silenceMs().equals(Optional.of(0L))) {
      throw Refusal.invalidRequest(
          "The member 'silence_ms' must be a whole number from 1 to " + Integer.MAX_VALUE + ".");
    }
    Duration usual = hasMinimum ? Manifest.defaultSilence(query.windowSize()) : Duration.ZERO;
    return request.silenceMs().map(Duration::ofMillis).orElse(usual);
  }

  private interface Signing {
    byte[] with(CertifiedSigner signer) throws FormatException;
  }

  private StoredQuery insert(
      Signing signing, Deployment deployment, List<String> roles, Instant deployedAt) {
    return Refusal.unlessMalformed(
        "The query cannot be deployed",
        () -> store.insert(deployment, signing.with(keys.grantKeys().signer()), roles, deployedAt));
  }

  private VerifyingKey streamKey(String audience) {
    return brokers
        .streamKey(audience)
        .orElseThrow(
            () -> Refusal.conflict("The broker '" + audience + "' has no stream TA enrolled."));
  }

  /** The request's role gives the sources of each stream that names no role itself. */
  private String roleOf(StreamDeclaration stream, NewQuery request) {
    String role =
        stream
            .role()
            .or(request::role)
            .orElseThrow(
                () ->
                    Refusal.invalidRequest(
                        "The stream '"
                            + Printable.of(stream.name())
                            + "' needs a role whose clients are its sources."));
    directory.require(Subject.role(role));
    if (directory.liveClientsOfRole(role).isEmpty()) {
      throw Refusal.conflict(
          "The role '"
              + role
              + "' has no clients, so the stream '"
              + Printable.of(stream.name())
              + "' would have no source.");
    }
    return role;
  }

  private void makeRoom(String audience, NewQuery request) {
    store
        .find(audience, request.name())
        .ifPresent(
            old -> {
              if (!request.replace()) {
                throw Refusal.conflict(
                    "The query '"
                        + old.name()
                        + "' is already deployed; replacing it must be asked for.");
              }
              store.delete(old);
            });
    List<StoredQuery> others = store.all(audience);
    if (others.size() >= MAX_PER_BROKER) {
      throw Refusal.conflict("A broker can have " + MAX_PER_BROKER + " queries.");
    }
    for (StoredQuery other : others) {
      if (other.deployment().outputTopic().equals(request.outputTopic())) {
        throw Refusal.conflict("The query '" + other.name() + "' already has that output topic.");
      }
    }
  }

  private void checkSources(StoredQuery query) {
    int sources = memberships.principalsOf(query).stream().mapToInt(List::size).sum();
    if (sources > Membership.MAX_SOURCES) {
      throw Refusal.conflict(
          "The roles give "
              + sources
              + " sources, and a query can have "
              + Membership.MAX_SOURCES
              + ".");
    }
    if (sources < query.deployment().minimumSources()) {
      throw Refusal.conflict("The roles give " + sources + " sources, which is below the minimum.");
    }
  }
}
