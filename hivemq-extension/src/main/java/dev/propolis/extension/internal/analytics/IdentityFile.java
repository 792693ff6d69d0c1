package dev.propolis.extension.internal.analytics;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.engine.EngineException;
import dev.propolis.engine.StreamIdentity;
import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.sealed.Relay;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** Keeps the stream TA's identity, which is of no use to anyone but that TA. */
final class IdentityFile {
  private static final int VERSION = 1;

  private IdentityFile() {}

  /**
   * Returns the saved identity, or has the TA make one. A new relay key means another device or
   * another root, under which the saved one no longer opens.
   */
  static StreamIdentity loadOrCreate(StateFile file, Relay relay, VerifyingKey root)
      throws IOException, FormatException, EngineException {
    Optional<String> text = file.read();
    if (text.isPresent()) {
      JsonMembers saved = JsonMembers.parse(text.get(), file.path().toString());
      if (saved.number("version") != VERSION) {
        throw saved.invalid("version");
      }
      if (saved.text("relay_key").equals(relay.publicKey().toString())) {
        return StreamIdentity.parse(
            Base64Url.decode(saved.text("identity"), file.path().toString()));
      }
    }
    StreamIdentity identity = StreamIdentity.create(relay.tee(), root);
    file.replace(
        JSONObjectUtils.toJSONString(
            Map.of(
                "version",
                VERSION,
                "relay_key",
                relay.publicKey().toString(),
                "identity",
                Base64Url.encode(identity.toByteArray()))));
    return identity;
  }
}
