package dev.propolis.extension.internal.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;

/** A message in any of its roles, which notes how it has ended. */
public final class FakeMessage
    implements Message.Inbound, Message.Delivery, Message.Will, GroupMessage {
  public int qos = 1;
  public boolean retain;
  public boolean heartbeat;
  public String sealedProperty;
  public String author;
  public String group;
  public boolean hasWaited;
  public String outcome;
  public final CompletableFuture<Void> acknowledged = new CompletableFuture<>();
  private final String topic;
  private final byte[] payload;

  public FakeMessage(String topic, byte[] payload) {
    this.topic = topic;
    this.payload = payload;
  }

  public FakeMessage(String topic) {
    this(topic, new byte[1]);
  }

  public FakeMessage inGroup(String name) {
    group = name;
    return this;
  }

  private void end(String how) {
    assertThat(outcome).as("an earlier end").isNull();
    outcome = how;
  }

  @Override
  public String topic() {
    return topic;
  }

  @Override
  public int qos() {
    return qos;
  }

  @Override
  public byte[] payload() {
    return payload;
  }

  @Override
  public boolean retain() {
    return retain;
  }

  @Override
  public void setAuthor(String encodedAuthor) {
    author = encodedAuthor;
  }

  @Override
  public boolean isHeartbeat() {
    return heartbeat;
  }

  @Override
  public void keepPlain() {
    sealedProperty = null;
  }

  @Override
  public void replace(byte[] stored, String newProperty) {
    sealedProperty = newProperty;
  }

  @Override
  public void acceptPlain() {
    end("accepted");
  }

  @Override
  public void acceptAs(byte[] stored, String newProperty) {
    end("accepted sealed");
  }

  @Override
  public void consume() {
    end("consumed");
  }

  @Override
  public void refuse(Refusal refusal) {
    end("refused " + refusal.reason().label());
  }

  @Override
  public String sealedProperty() {
    return sealedProperty;
  }

  @Override
  public String author() {
    return author;
  }

  @Override
  public GroupMessage ofGroup() {
    return group == null ? null : this;
  }

  @Override
  public long createdAtMillis() {
    return 0;
  }

  @Override
  public void send() {
    end("sent");
  }

  @Override
  public void sendAs(byte[] sealed, String newProperty) {
    end("sent sealed");
  }

  @Override
  public void skip() {
    end("skipped");
  }

  @Override
  public void keepQueued() {
    end("kept queued");
  }

  @Override
  public String group() {
    return group;
  }

  @Override
  public boolean hasWaited() {
    return hasWaited;
  }

  @Override
  public void whenDone(Runnable step) {
    var unused = acknowledged.thenRun(step);
  }
}
