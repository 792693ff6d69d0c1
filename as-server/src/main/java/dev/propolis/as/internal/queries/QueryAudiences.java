package dev.propolis.as.internal.queries;

import dev.propolis.as.internal.policy.DirectoryStore;
import dev.propolis.as.internal.policy.Filters;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.stream.ClientQueries;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Windowing;
import dev.propolis.query.internal.manifest.Zone;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.springframework.stereotype.Service;

/** Tells each client which queries read its messages, and whose results it may read. */
@Service
public class QueryAudiences {
  private static final long IDLE_PERIOD = 10_000;

  /** Every time zone's offset is a multiple of a quarter of an hour. */
  private static final BigInteger ZONE_STEP = BigInteger.valueOf(900_000);

  private final QueryStore store;
  private final DirectoryStore directory;

  QueryAudiences(QueryStore store, DirectoryStore directory) {
    this.store = store;
    this.directory = directory;
  }

  /**
   * Goes by the roles, not by the memberships, so that a source is ready before its first window.
   */
  public ClientQueries of(String client, String audience, Policy policy) {
    List<StoredQuery> queries = store.all(audience);
    if (queries.isEmpty()) {
      return ClientQueries.NONE;
    }
    Set<String> roles = directory.rolesOfClient(client);
    List<ClientQueries.Input> streams = new ArrayList<>();
    List<ClientQueries.Output> outputs = new ArrayList<>();
    for (StoredQuery query : queries) {
      String hash = query.manifest().hash().toString();
      Program program = query.manifest().program();
      for (int stream = 0; stream < query.roles().size(); stream++) {
        if (roles.contains(query.roles().get(stream))) {
          streams.add(inputOf(hash, program.streams().get(stream), query.manifest()));
        }
      }
      String topic = query.deployment().outputTopic();
      if (policy.allows(Action.SUBSCRIBE, topic)) {
        outputs.add(new ClientQueries.Output(hash, query.name(), topic));
      }
    }
    return new ClientQueries(streams, outputs);
  }

  private static ClientQueries.Input inputOf(String hash, Program.Input stream, Manifest manifest) {
    Windowing windows = manifest.program().windows();
    TopicFilter filter = Filters.fromRequest(stream.filter());
    if (windows.isPaced()) {
      // A source counts as present for the bound after each of its messages.
      return new ClientQueries.Input(
          hash, filter, 0, Math.max(1, Math.min(IDLE_PERIOD, manifest.bound() / 3)), 0, false);
    }
    long period =
        windows.zone().equals(Zone.UTC)
            ? windows.hop()
            : BigInteger.valueOf(windows.hop()).gcd(ZONE_STEP).longValue();
    boolean hasTimeColumn = !stream.timeColumn().isEmpty();
    return new ClientQueries.Input(
        hash, filter, windows.size(), period, hasTimeColumn ? stream.lateness() : 0, hasTimeColumn);
  }
}
