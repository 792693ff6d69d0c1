package dev.propolis.extension.internal.e2e;

import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.e2e.Credential;
import dev.propolis.protocol.internal.e2e.Judge;
import dev.propolis.protocol.internal.e2e.VerifiedOffer;
import dev.propolis.protocol.internal.policy.TopicFilter;

/** What a connection may do in the key exchange. */
public interface Participant {
  Credential.Kind kind();

  /** Returns what judges the credential in this connection's offers. */
  Judge judge();

  /** Returns the offer as it is to be queued, or throws. */
  QueuedOffer admit(VerifiedOffer verified) throws RefusedException;

  /** Whether the connection may be sent anything now. If not, it soon may, or it closes. */
  boolean isLive();

  /** Whether the connection could have a message for a subscriber to this filter. */
  boolean publishesWithin(TopicFilter filter);

  /** Throws unless the connection may hand out keys for this topic. */
  void requirePublisher(String topic) throws RefusedException;
}
