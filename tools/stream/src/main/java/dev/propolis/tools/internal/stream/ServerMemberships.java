package dev.propolis.tools.internal.stream;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.stream.DeployedQuery;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.Notices;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Follows a query's changes on the server. While that is down, the query stays as at the start. */
public record ServerMemberships(PropolisClient client, String name, DeployedQuery atStart) {
  /** Returns the memberships after this version, for a verifier. */
  public List<byte[]> after(int version) {
    DeployedQuery now = describe(version);
    return (isAnother(now) ? atStart : now).memberships();
  }

  /** Returns the query that has been deployed in this one's place. */
  public Optional<DeployedQuery> successor() {
    return Optional.of(describe(0)).filter(this::isAnother);
  }

  private boolean isAnother(DeployedQuery query) {
    return !Arrays.equals(query.manifest(), atStart.manifest());
  }

  private DeployedQuery describe(int afterVersion) {
    try {
      return client.describeQuery(name, afterVersion);
    } catch (PropolisException e) {
      Notices.say(
          "cannot check for changes of the query " + Printable.of(name) + ": " + e.getMessage());
      return atStart;
    }
  }
}
