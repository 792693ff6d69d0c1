package dev.propolis.as.internal.queries;

import dev.propolis.adminapi.internal.TopicApi.PlacedQuery;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.policy.Filters;
import dev.propolis.as.internal.policy.SealedTopicUsers;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/** Checks that the topics which queries read and write are sealed. */
@Service
record QuerySeals(QueryStore store, BrokerStore brokers) implements SealedTopicUsers {
  @Override
  public List<PlacedQuery> stoppedBetween(List<Protection> before, List<Protection> after) {
    return brokers.audiences().stream()
        .flatMap(audience -> store.all(audience).stream())
        .filter(query -> obstacle(query, before).isEmpty() && obstacle(query, after).isPresent())
        .map(query -> new PlacedQuery(query.deployment().audience(), query.name()))
        .toList();
  }

  /** Says which of the query's topics is not sealed, if one is not. */
  static Optional<String> obstacle(StoredQuery query, List<Protection> protections) {
    return Stream.concat(
            query.manifest().program().streams().stream().map(stream -> stream.filter()),
            Stream.of(query.deployment().outputTopic()))
        .filter(filter -> sealOf(Filters.fromRequest(filter), protections).isEmpty())
        .findFirst()
        .map(filter -> "no sealed filter covers '" + Printable.of(filter) + "'");
  }

  static Optional<Protection> sealOf(TopicFilter filter, List<Protection> protections) {
    return protections.stream()
        .filter(each -> each.level() == ProtectionLevel.SEALED && each.filter().covers(filter))
        .findFirst();
  }
}
