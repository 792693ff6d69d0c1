package dev.propolis.extension.internal.analytics;

import dev.propolis.engine.EngineException;
import dev.propolis.engine.StreamIdentity;
import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.sealed.Relay;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the stream TA's identity, which is of no use to anyone but that TA. */
public final class IdentityFile {
  private static final Logger LOG = LoggerFactory.getLogger(IdentityFile.class);
  private static final int VERSION = 1;

  private IdentityFile() {}

  /** Returns nothing if the stream TA is not to be had. Sealed topics work without it. */
  public static Optional<StreamIdentity> load(Path state, Relay relay, VerifyingKey root) {
    try {
      StreamIdentity identity =
          loadOrCreate(new StateFile(state.resolve("stream-identity.json")), relay, root);
      LOG.info("Propolis stream TA has the public key {}", identity.publicKey());
      return Optional.of(identity);
    } catch (IOException | FormatException | EngineException e) {
      LOG.error("Propolis runs no queries: {}", e.getMessage());
      return Optional.empty();
    }
  }

  /**
   * Returns the saved identity, or has the TA make one. A new relay key means another device or
   * another root, under which the saved one no longer opens.
   */
  private static StreamIdentity loadOrCreate(StateFile file, Relay relay, VerifyingKey root)
      throws IOException, FormatException, EngineException {
    Optional<String> text = file.read();
    if (text.isPresent()) {
      JsonMembers saved = JsonMembers.parse(text.get(), file.path().toString(), VERSION);
      if (saved.text("relay_key").equals(relay.publicKey().toString())) {
        return StreamIdentity.parse(
            Base64Url.decode(saved.text("identity"), file.path().toString()));
      }
    }
    StreamIdentity identity = StreamIdentity.create(relay.tee(), root);
    file.replace(
        JsonMembers.write(
            VERSION,
            Map.of(
                "relay_key",
                relay.publicKey().toString(),
                "identity",
                Base64Url.encode(identity.toByteArray()))));
    return identity;
  }
}
