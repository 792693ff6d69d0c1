package dev.propolis.as.internal.queries;

import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Manifest;
import java.time.Instant;
import java.util.List;

/**
 * A deployed query.
 *
 * @param roles for each of its streams, the role whose clients are the sources
 */
public record StoredQuery(
    long id, Manifest manifest, Bytes signedManifest, List<String> roles, Instant deployedAt) {
  Deployment deployment() {
    return manifest.deployment();
  }

  String name() {
    return deployment().name();
  }
}
