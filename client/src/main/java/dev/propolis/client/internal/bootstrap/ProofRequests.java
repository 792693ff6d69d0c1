package dev.propolis.client.internal.bootstrap;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.server.AuthorizationServer;
import dev.propolis.client.internal.server.HttpSettings;
import dev.propolis.client.internal.server.ServerClock;
import dev.propolis.client.internal.server.ServerTrust;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.discovery.KeyHash;
import dev.propolis.protocol.internal.discovery.ServerProof;
import dev.propolis.protocol.internal.discovery.SharedSecret;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.JsonMembers;
import dev.propolis.protocol.internal.wire.Printable;

/**
 * Asks a server for its proof. Each request has a connection of its own, on which nothing secret is
 * sent and nothing else is believed, not even the date.
 */
record ProofRequests(HttpsUrl url, ServerTrust trust, HttpSettings http) {
  ServerProof signedBy(KeyHash key) {
    byte[] nonce = Entropy.bytes(ServerProof.NONCE_SIZE);
    try {
      return ServerProof.verify(proofIn(ask(nonce, "")), nonce, key);
    } catch (FormatException | NotAuthenticException e) {
      throw unproved(e);
    }
  }

  /** {@code client} is empty if the secret is an enrolment code. */
  ServerProof vouchedFor(String client, SharedSecret secret) {
    byte[] nonce = Entropy.bytes(ServerProof.NONCE_SIZE);
    JsonMembers answer =
        ask(
            nonce,
            "&client=" + Names.inClientId(client) + "&secret_id=" + Base64Url.encode(secret.id()));
    try {
      return ServerProof.verify(
          proofIn(answer),
          nonce,
          secret,
          Base64Url.decode(answer.optionalText("tag").orElse(""), "tag"));
    } catch (FormatException | NotAuthenticException e) {
      throw unproved(e);
    }
  }

  private JsonMembers ask(byte[] nonce, String parameters) {
    return new AuthorizationServer(url, trust, http, new ServerClock())
        .describe(ServerProof.PATH + "?nonce=" + Base64Url.encode(nonce) + parameters);
  }

  private static byte[] proofIn(JsonMembers answer) throws FormatException {
    return Base64Url.decode(answer.text("proof"), "proof");
  }

  private PropolisException unproved(Exception cause) {
    return Failures.invalid(
        "the server at "
            + Printable.of(url.toString())
            + " has not proved who it is: "
            + cause.getMessage());
  }
}
