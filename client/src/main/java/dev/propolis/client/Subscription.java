package dev.propolis.client;

import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;

/** An immutable filter with its options. All options but the QoS need MQTT 5. */
public final class Subscription {
  private final String filter;
  private final Qos qos;
  private final boolean noLocal;
  private final RetainHandling retainHandling;
  private final boolean retainAsPublished;

  private Subscription(Builder builder) {
    filter = builder.filter;
    qos = builder.qos;
    noLocal = builder.noLocal;
    retainHandling = builder.retainHandling;
    retainAsPublished = builder.retainAsPublished;
  }

  /** Starts a subscription at QoS 1. */
  public static Builder builder(String filter) {
    return new Builder(filter);
  }

  /** Returns the filter, with its {@code $share/GROUP/} if it has one. */
  public String filter() {
    return filter;
  }

  /** Returns the highest quality of service that it asks for. */
  public Qos qos() {
    return qos;
  }

  /** Whether it leaves out this client's own messages. */
  public boolean noLocal() {
    return noLocal;
  }

  /** Returns whether it brings the retained messages. */
  public RetainHandling retainHandling() {
    return retainHandling;
  }

  /** Whether live messages keep their retain flag. */
  public boolean retainAsPublished() {
    return retainAsPublished;
  }

  @Override
  public String toString() {
    return "Subscription[" + Printable.of(filter) + ", " + qos + "]";
  }

  /**
   * Builds a {@link Subscription}. A value that MQTT does not allow is a {@link PropolisException}.
   */
  public static final class Builder {
    private final String filter;
    private Qos qos = Qos.AT_LEAST_ONCE;
    private boolean noLocal;
    private RetainHandling retainHandling = RetainHandling.SEND;
    private boolean retainAsPublished;

    private Builder(String filter) {
      Failures.checked("the filter", () -> TopicFilter.ofSubscription(filter));
      this.filter = filter;
    }

    /** Sets the highest quality of service at which messages are to come. */
    public Builder qos(Qos qos) {
      this.qos = qos;
      return this;
    }

    /** Leaves out what is published under this client's own Client Identifier. */
    public Builder noLocal(boolean noLocal) {
      // MQTT 5 section 3.8.3.1: the broker would end the connection.
      if (noLocal && TopicFilter.isShared(filter)) {
        throw Failures.invalid("a shared subscription cannot have No Local");
      }
      this.noLocal = noLocal;
      return this;
    }

    /** Chooses whether it brings the retained messages. By default it does. */
    public Builder retainHandling(RetainHandling retainHandling) {
      this.retainHandling = retainHandling;
      return this;
    }

    /** Has live messages keep the retain flag of their publisher, as a bridge needs. */
    public Builder retainAsPublished(boolean retainAsPublished) {
      this.retainAsPublished = retainAsPublished;
      return this;
    }

    /** Returns the subscription. */
    public Subscription build() {
      return new Subscription(this);
    }
  }
}
