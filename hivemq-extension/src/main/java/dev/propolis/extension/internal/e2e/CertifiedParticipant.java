package dev.propolis.extension.internal.e2e;

import dev.propolis.protocol.internal.e2e.Certificates;
import dev.propolis.protocol.internal.e2e.Credential;
import dev.propolis.protocol.internal.e2e.Judge;
import dev.propolis.protocol.internal.e2e.VerifiedOffer;
import dev.propolis.protocol.internal.policy.TopicFilter;

/**
 * A client that another extension has admitted. The broker knows no CA of its peers: it checks only
 * that an offer is signed by the key of the certificate in it, and leaves the rest to publishers.
 */
public final class CertifiedParticipant implements Participant {
  @Override
  public Credential.Kind kind() {
    return Credential.Kind.CERTIFICATES;
  }

  @Override
  public Judge judge() {
    return credential ->
        Certificates.peerOf(Certificates.chainOf(credential), (action, topic) -> false);
  }

  @Override
  public QueuedOffer admit(VerifiedOffer verified) {
    return new QueuedOffer(verified.offer(), verified.owner().name(), 0, "");
  }

  @Override
  public boolean isLive() {
    return true;
  }

  @Override
  public boolean publishesWithin(TopicFilter filter) {
    return true;
  }

  @Override
  public void requirePublisher(String topic) {
    // The other extension's authorizer sees the delivery after us.
  }
}
