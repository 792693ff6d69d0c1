package dev.propolis.tools.internal.admin;

import dev.propolis.protocol.internal.grant.TeeKind;

/**
 * A relay, as it is enrolled or as a broker reports it.
 *
 * @param publicKey in base64url
 */
public record RelayIdentity(String publicKey, TeeKind backEnd) {
  @Override
  public String toString() {
    return publicKey + " (" + backEnd.label() + ")";
  }
}
