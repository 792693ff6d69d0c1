package dev.propolis.client.stream;

import java.util.List;

/**
 * What the authorization server says of a query: all that a verifier of its results needs. The
 * manifest and the memberships are in their signed form, and are not yet verified.
 */
public interface DeployedQuery {
  /** Returns the server's root public key. */
  byte[] rootKey();

  /** Returns the manifest. It changes when the query is deployed anew. */
  byte[] manifest();

  /** Returns the versions of the membership that were asked for and are still kept, in order. */
  List<byte[]> memberships();
}
