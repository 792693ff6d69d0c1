package dev.propolis.extension.internal.broker;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Queues that only note what is asked of them. */
public final class FakeQueues implements Queues {
  public final List<GroupMessage> setAside = new ArrayList<>();
  public final List<Member> members = new ArrayList<>();
  public CompletableFuture<Void> stored = CompletableFuture.completedFuture(null);

  /** A connected member, which counts its rounds. */
  public static final class FakeMember implements Member {
    public int rounds;
    public boolean ready = true;
    public CompletableFuture<Void> round = CompletableFuture.completedFuture(null);
    private final String clientId;

    public FakeMember(String clientId) {
      this.clientId = clientId;
    }

    @Override
    public String clientId() {
      return clientId;
    }

    @Override
    public boolean isReady() {
      return ready;
    }

    @Override
    public CompletableFuture<Void> sendSetAside() {
      rounds++;
      return round;
    }
  }

  public FakeMember join(String clientId) {
    FakeMember member = new FakeMember(clientId);
    members.add(member);
    return member;
  }

  @Override
  public Runnable raiseLimit(long messages) {
    return () -> {};
  }

  @Override
  public Runnable listen(OverflowListener listener) {
    return () -> {};
  }

  @Override
  public CompletableFuture<Integer> countQueued(String clientId) {
    return CompletableFuture.completedFuture(0);
  }

  @Override
  public List<Member> membersOf(String group) {
    return List.copyOf(members);
  }

  @Override
  public CompletableFuture<Void> setAside(GroupMessage message) {
    setAside.add(message);
    return stored;
  }

  @Override
  public CompletableFuture<Integer> countSetAside(String group) {
    return CompletableFuture.completedFuture(setAside.size());
  }

  @Override
  public CompletableFuture<Void> discardSetAside(String group) {
    setAside.clear();
    return stored;
  }
}
