package dev.propolis.extension.internal.broker;

import static java.util.Objects.requireNonNullElse;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import javax.net.ssl.SSLSession;

/** A connection whose thread is the test's: its tasks wait until the test runs them. */
public final class FakeConnection implements Connection {
  public final List<Map.Entry<String, byte[]>> sent = new ArrayList<>();
  public final List<Runnable> timers = new ArrayList<>();
  public Refusal closedWith;
  public PacketGuard guard;
  public Message.Will will;
  public SSLSession tls;
  public boolean willIsWithheld;
  public boolean readingIsPaused;
  private final String clientId;
  private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
  private final Executor thread = tasks::add;

  public FakeConnection(String clientId) {
    this.clientId = clientId;
  }

  public void runTasks() {
    for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
      task.run();
    }
  }

  /** Runs tasks, which other threads may still be adding, until {@code done}. */
  public void runUntil(Callable<Boolean> done) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              runTasks();
              return done.call();
            });
  }

  @Override
  public String clientId() {
    return clientId;
  }

  @Override
  public boolean hasAssignedId() {
    return false;
  }

  @Override
  public Connection reassign(String assigned) {
    throw new AssertionError("it has an identifier of its own");
  }

  @Override
  public boolean isMqtt5() {
    return true;
  }

  @Override
  public boolean isOpen() {
    return closedWith == null;
  }

  @Override
  public SSLSession tlsSession() {
    return tls;
  }

  @Override
  public Message.Will will() {
    return will;
  }

  @Override
  public boolean guard(PacketGuard added) {
    guard = added;
    return true;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  @Override
  public Executor thread() {
    return thread;
  }

  @Override
  public void runOrClose(Runnable task) {
    task.run();
  }

  @Override
  public void beforeNextPacket(Runnable step) {
    step.run();
  }

  @Override
  public Future<?> schedule(Runnable task, Duration delay) {
    FutureTask<?> timer = new FutureTask<>(task, null);
    timers.add(timer);
    return timer;
  }

  @Override
  public void send(List<Map.Entry<String, byte[]>> messages, Runnable written) {
    sent.addAll(messages);
    execute(written);
  }

  @Override
  public void withholdWill() {
    willIsWithheld = true;
  }

  @Override
  public void discardSession() {
    throw new AssertionError("only an uploader's session is discarded");
  }

  @Override
  public void pauseReading(boolean paused) {
    readingIsPaused = paused;
  }

  @Override
  public void pauseDeliveries(boolean paused) {}

  @Override
  public void disconnect(Refusal refusal) {
    closedWith = requireNonNullElse(closedWith, refusal);
  }
}
