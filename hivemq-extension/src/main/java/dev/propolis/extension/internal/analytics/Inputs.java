package dev.propolis.extension.internal.analytics;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.query.internal.manifest.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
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
    List<TopicFilter> filters = new ArrayList<>();
    for (Program.Input stream : manifest.program().streams()) {
      filters.add(TopicFilter.of(stream.filter()));
    }
    Set<String> principals = new HashSet<>();
    for (Bytes membership : memberships) {
      Membership.read(membership.toByteArray())
          .sources()
          .forEach(source -> principals.add(source.principal()));
    }
    return new Inputs(manifest.deployment().name(), filters, principals);
  }

  static Optional<Inputs> read(Path folder) throws IOException, FormatException {
    Optional<String> text = fileIn(folder).read();
    if (text.isEmpty()) {
      return Optional.empty();
    }
    JsonMembers json = JsonMembers.parse(text.get(), fileIn(folder).path().toString());
    if (json.number("version") != VERSION) {
      throw json.invalid("version");
    }
    List<TopicFilter> filters = new ArrayList<>();
    for (String filter : json.texts("filters")) {
      filters.add(TopicFilter.of(filter));
    }
    return Optional.of(
        new Inputs(json.text("query"), filters, Set.copyOf(json.texts("principals"))));
  }

  void write(Path folder) throws IOException {
    fileIn(folder)
        .replace(
            JSONObjectUtils.toJSONString(
                Map.of(
                    "version",
                    VERSION,
                    "query",
                    query,
                    "filters",
                    filters.stream().map(TopicFilter::toString).toList(),
                    "principals",
                    List.copyOf(principals))));
  }

  boolean include(String origin, String topic) {
    return principals.contains(origin)
        && filters.stream().anyMatch(filter -> filter.matches(topic));
  }

  private static StateFile fileIn(Path folder) {
    return new StateFile(folder.resolve("inputs.json"));
  }
}
