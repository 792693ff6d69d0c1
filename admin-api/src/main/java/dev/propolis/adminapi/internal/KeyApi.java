package dev.propolis.adminapi.internal;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.propolis.adminapi.internal.Member.Name;
import dev.propolis.adminapi.internal.Member.PublicKey;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The server's own keys. */
public interface KeyApi {
  record Root(@PublicKey String rootKey) {}

  record Rotation(@JsonInclude Optional<Instant> retiredKeysPublishedUntil) {}

  record OldRoot(@PublicKey String oldRootKey) {}

  record NewRoot(@PublicKey String rootKey, @Name List<String> brokers) {}
}
