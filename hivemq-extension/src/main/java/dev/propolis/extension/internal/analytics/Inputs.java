package dev.propolis.extension.internal.analytics;

import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.protocol.internal.policy.PolicyJson;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Says whose messages, on which topics, a query reads. It is on disk, so that they are kept from
 * the broker's first moment, before the AS has answered. Immutable.
 */
record Inputs(String query, List<TopicFilter> filters, Set<String> principals) {
  private static final int VERSION = 1;

  static Inputs of(Manifest manifest, List<Bytes> memberships) throws FormatException {

    Set<String> principals = new HashSet<>();
    for (Bytes membership : memberships) {
      Membership.read(membership.toByteArray())
          .sources()
          .forEach(source -> principals.add(source.principal()));
    }
    return new Inputs(manifest.deployment().name(), manifest.program().filters(), principals);
  }

  static Optional<Inputs> read(Path folder) throws IOException, FormatException {
    Optional<String> text = fileIn(folder).read();
    if (text.isEmpty()) {
      return Optional.empty();
    }
    JsonMembers json = JsonMembers.parse(text.get(), fileIn(folder).path().toString(), VERSION);

    return Optional.of(
        new Inputs(
            json.text("query"),
            PolicyJson.readFilters(json, "filters"),
            Set.copyOf(json.texts("principals"))));
  }

  void write(Path folder) throws IOException {
    fileIn(folder)
        .replace(
            JsonMembers.write(
                VERSION,
                Map.of(
                    "query",
                    query,
                    "filters",
                    PolicyJson.writeFilters(filters),
                    "principals",
                    List.copyOf(principals))));
  }

  boolean include(String origin, String topic) {
    for (TopicFilter filter : filters) {
      if (filter.matches(topic)) {
        return principals.contains(origin);
      }
    }
    return false;
  }

  private static StateFile fileIn(Path folder) {
    return new StateFile(folder.resolve("inputs.json"));
  }
}
