package dev.propolis.as.internal.queries;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;

/**
 * What each broker last said of its queries. Nothing vouches for it, and only the operator sees it.
 */
@Component
class BrokerReports {
  private static final Duration LIFETIME = Duration.ofSeconds(30);

  record Report(String state, int membership, Optional<String> cause) {}

  private record Heard(Map<String, Report> byManifestHash, Instant at) {}

  private final Map<String, Heard> byAudience = new ConcurrentHashMap<>();
  private final Clock clock;

  BrokerReports(Clock clock) {
    this.clock = clock;
  }

  void record(String audience, Map<String, Report> byManifestHash) {
    byAudience.put(audience, new Heard(byManifestHash, clock.instant()));
  }

  Optional<Report> on(StoredQuery query) {
    return Optional.ofNullable(byAudience.get(query.deployment().audience()))
        .filter(heard -> clock.instant().isBefore(heard.at().plus(LIFETIME)))
        .map(heard -> heard.byManifestHash().get(query.manifest().hash().toString()));
  }
}
