package dev.propolis.cli.internal.stream;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.stream.DeployedQuery;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/** Gives a verifier a query's memberships, and keeps the watch going while the server is down. */
final class ServerMemberships implements IntFunction<List<byte[]>> {
  private final PropolisClient client;
  private final String name;
  private final DeployedQuery atStart;
  private final SavedLog log;

  ServerMemberships(PropolisClient client, String name, DeployedQuery atStart, SavedLog log) {
    this.client = client;
    this.name = name;
    this.atStart = atStart;
    this.log = log;
  }

  /** Whether the server says that the query is not the one that it was at the start. */
  boolean isDeployedAnew() {
    try {
      return !Arrays.equals(client.describeQuery(name, 0).manifest(), atStart.manifest());
    } catch (PropolisException e) {
      return false;
    }
  }

  @Override
  public List<byte[]> apply(int afterVersion) {
    List<byte[]> memberships;
    try {
      DeployedQuery now = client.describeQuery(name, afterVersion);
      memberships =
          Arrays.equals(now.manifest(), atStart.manifest())
              ? now.memberships()
              : atStart.memberships();
    } catch (PropolisException e) {

      Notices.say("cannot check for changes of the query's sources: " + e.getMessage());
      memberships = atStart.memberships();
    }
    try {
      for (byte[] membership : memberships) {
        log.add(SavedLog.MEMBERSHIP, membership);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return memberships;
  }
}
