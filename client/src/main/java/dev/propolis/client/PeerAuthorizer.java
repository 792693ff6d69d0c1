package dev.propolis.client;

import java.security.cert.X509Certificate;

/**
 * Says which peers a client without an authorization server exchanges keys with. It is asked for
 * each peer and topic, and again every half hour and after {@link PropolisClient#renew}. It must be
 * quick and thread-safe, and must not call the client. If it throws, the peer is refused.
 */
@FunctionalInterface
public interface PeerAuthorizer {
  /** What a peer wants to be. */
  enum Role {
    PUBLISHER,
    SUBSCRIBER
  }

  /** Decides on a peer that holds the key of this certificate, whose chain is valid. */
  boolean allows(X509Certificate peer, Role role, String topic);
}
