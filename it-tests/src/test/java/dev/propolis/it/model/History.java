package dev.propolis.it.model;

import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.Message;
import dev.propolis.client.Qos;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * One seeded story of a publisher, a subscriber and a share group. Each message goes to a plain, a
 * sealed and an e2e topic. After each step all that is owed must have arrived, and at the end
 * nothing else.
 */
final class History implements AutoCloseable {
  private static final List<Qos> QOS =
      List.of(
          Qos.AT_MOST_ONCE,
          Qos.AT_LEAST_ONCE,
          Qos.AT_LEAST_ONCE,
          Qos.EXACTLY_ONCE,
          Qos.EXACTLY_ONCE);
  private static final List<String> COVERING_RULES =
      List.of("/+/own/+", "/+/own/#", "/+/+/+", "/#");
  private static final int MAX_MEMBERS = 3;

  private interface Step {
    void run() throws Exception;
  }

  private final TestStack stack;
  private final BrokerCopy broker;
  private final long seed;
  private final Function<Principal, Actor> cast;
  private final Random random;
  private final String root;
  private final List<String> story = new ArrayList<>();
  private final List<Actor> actors = new ArrayList<>();
  private final List<Sent> sent = new ArrayList<>();
  private final Map<String, Sent> retained = new HashMap<>();
  private final Map<Sent, CompletableFuture<Void>> unacknowledged = new LinkedHashMap<>();

  /** Those of QoS 0 that the publisher has lost with its connection. */
  private final Set<Sent> excused = new HashSet<>();

  private final Actor writer;
  private final Reader reader;
  private final Group group;
  private Actor candidate;
  private int candidateSince;
  private String allowRule;
  private String allowedFilter;
  private String denyRule;
  private int writerOutages;

  History(TestStack stack, BrokerCopy broker, long seed, Function<Principal, Actor> cast)
      throws Exception {
    this.cast = cast;
    this.stack = stack;
    this.broker = broker;
    this.seed = seed;
    // Consecutive seeds would give this generator much the same first numbers.
    random = new Random(new SplittableRandom(seed).nextLong());
    root = "model/" + seed;
    writer = add("writer", root + "/#");
    reader = new Reader(add("reader"), any(QOS));
    group = new Group(any(QOS));
    allow(any(COVERING_RULES));
    writer.arrive();
    if (random.nextInt(5) > 0) {
      reader.actor.arrive();
      subscribe();
    }
    if (random.nextInt(3) > 0) {
      join();
    }
  }

  /** Plays this many random steps. */
  void play(int steps) throws Exception {
    for (int i = 0; i < steps; i++) {
      any(possibleSteps()).run();
    }
  }

  /** Publishes without waiting for anything, for a time in which a server is away. */
  void publishThroughOutage() {
    publish(any(List.of(Qos.AT_LEAST_ONCE, Qos.EXACTLY_ONCE)), false, false);
  }

  /** Waits until all who are here are connected again, in an order of chance. */
  void recover(String outage) throws Exception {
    tell(outage);
    List<Actor> here = new ArrayList<>(actors.stream().filter(Actor::isHere).toList());
    Collections.shuffle(here, random);
    here.forEach(Actor::renew);
    awaitIdle();
  }

  /** Has everyone return, and checks the whole. */
  void finish() throws Exception {
    if (!reader.actor.isHere()) {
      bringReaderBack();
    }
    for (Actor member : group.members) {
      if (!member.isHere()) {
        bringBack(member);
      }
    }
    publishAndAwait(Qos.AT_LEAST_ONCE);
    reader.verify(sent);
    group.verify();
    for (Actor actor : actors) {
      actor.verifyEvents();
    }
  }

  int messages() {
    return sent.size();
  }

  @Override
  public void close() {
    actors.forEach(Actor::close);
  }

  @Override
  public String toString() {
    StringBuilder text =
        new StringBuilder(
            "history " + seed + ", the reader at " + reader.qos + ", the group at " + group.qos);
    for (int step = 0; step < story.size(); step++) {
      text.append("\n  ").append(step + 1).append(". ").append(story.get(step));
    }
    actors.forEach(
        actor ->
            text.append("\n  ")
                .append(actor.principal.name())
                .append(" heard ")
                .append(
                    actor.heard().stream().map(Object::toString).distinct().limit(12).toList()));
    return text.toString();
  }

  /** A step that stands several times is the likelier. */
  private List<Step> possibleSteps() {
    List<Step> steps =
        new ArrayList<>(Collections.<Step>nCopies(5, () -> publishAndAwait(any(QOS))));
    steps.add(this::retain);
    steps.add(this::rearrange);
    steps.add(this::rearrange);
    steps.add(this::toggleDeny);
    steps.add(() -> renew(any(actors.stream().filter(Actor::isHere).toList())));
    if (!reader.actor.isHere()) {
      steps.add(this::bringReaderBack);
      steps.add(this::toggleDeny);
      steps.add(this::breakRight);
    } else if (reader.isSubscribed()) {
      steps.addAll(Collections.<Step>nCopies(3, () -> leave(reader.actor)));
      steps.add(random.nextBoolean() ? this::subscribe : this::unsubscribe);
    } else {
      steps.addAll(Collections.<Step>nCopies(4, this::subscribe));
    }
    if (group.members.size() < MAX_MEMBERS) {
      steps.add(this::join);
      if (candidate == null) {
        steps.add(this::addCandidate);
      }
    }
    group.members.forEach(
        member -> steps.add(member.isHere() ? () -> leave(member) : () -> bringBack(member)));
    return steps;
  }

  private void publishAndAwait(Qos qos) throws Exception {
    publish(qos, false, false);
    awaitIdle();
  }

  private void retain() throws Exception {
    publish(any(QOS.subList(1, QOS.size())), true, random.nextInt(4) == 0);
    awaitIdle();
  }

  /**
   * The open branch follows the guarded one, so its arrival shows that the broker has decided on
   * both.
   */
  private void publish(Qos qos, boolean retain, boolean clear) {
    tell(
        (clear ? "clear" : retain ? "retain" : "publish")
            + " at "
            + qos
            + ", from number "
            + sent.size());
    writerOutages = writer.outages();
    for (String branch :
        retain ? List.of(Sent.GUARDED, Sent.OPEN) : List.of(Sent.GUARDED, Sent.OPEN, Sent.SHARED)) {
      for (Level level : retain ? List.of(Level.PLAIN, Level.SEALED) : List.of(Level.values())) {
        Sent message = new Sent(sent.size(), story.size(), level, branch, qos, retain);
        String topic = root + "/" + level.label() + "/" + branch;
        sent.add(message);
        reader.onPublishing(message);
        group.onPublishing(message);
        if (retain) {
          retained.compute(topic, (same, earlier) -> clear ? null : message);
        }
        unacknowledged.put(
            message,
            writer.publish(
                Message.builder(topic)
                    .qos(qos)
                    .retain(retain)
                    .payload(utf8(clear ? "" : "reading"))
                    .userProperty(Sent.NUMBER, Integer.toString(message.number()))
                    .build()));
      }
    }
  }

  private void subscribe() throws Exception {
    tell("the reader subscribes");
    reader.onSubscribing(retained.values());
    reader.actor.subscribe(root + "/+/own/+", reader.qos);
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Program.PATIENCE)
        .until(reader::hasAllRetained);
    // The broker has the reader's e2e offer, which can still be on its way to the writer.
    awaitWritersRoundTrip();
    awaitIdle();
  }

  private void unsubscribe() {
    tell("the reader unsubscribes");
    reader.actor.unsubscribe(root + "/+/own/+");
    reader.onUnsubscribed();
  }

  private void rearrange() throws Exception {
    String old = allowRule;
    allow(any(COVERING_RULES.stream().filter(filter -> !filter.equals(allowedFilter)).toList()));
    if (old != null) {
      stack.api("DELETE", old);
    }
    spreadRules();
  }

  private void allow(String filter) throws Exception {
    tell("the reader's one allow rule becomes " + filter);
    allowedFilter = filter;
    allowRule = reader.actor.principal.rule("allow", "sub", root + filter);
    noteRights();
  }

  private void breakRight() throws Exception {
    if (allowRule != null) {
      tell("the reader loses its allow rule");
      stack.api("DELETE", allowRule);
      allowRule = null;
      noteRights();
      spreadRules();
    }
  }

  private void toggleDeny() throws Exception {
    tell(denyRule == null ? "the reader gets a deny rule" : "the reader's deny rule is lifted");
    if (denyRule == null) {
      denyRule = reader.actor.principal.rule("deny", "sub", root + "/+/" + Sent.GUARDED);
    } else {
      stack.api("DELETE", denyRule);
      denyRule = null;
    }
    noteRights();
    // A new right needs a new token.
    if (denyRule == null && reader.actor.isHere()) {
      reader.actor.renew();
    }
    spreadRules();
  }

  private void noteRights() {
    reader.mayRead(
        story.size(),
        allowRule == null
            ? List.of()
            : denyRule == null ? List.of(Sent.OPEN, Sent.GUARDED) : List.of(Sent.OPEN));
  }

  /**
   * Draws a sharp line between the messages before a change and after: the broker has it, and the
   * publisher's clock is past it.
   */
  private void spreadRules() throws Exception {
    broker.awaitFeed();
    writer.renew();
  }

  private void renew(Actor actor) {
    tell(actor.principal.name() + " renews");
    actor.renew();
  }

  private void leave(Actor actor) {
    tell(actor.principal.name() + " leaves");
    actor.close();
  }

  private void bringReaderBack() throws Exception {
    if (allowRule == null) {
      rearrange();
    }
    reader.onReturning();
    bringBack(reader.actor);
    // It shows that the broker has decided on the whole queue.
    publishAndAwait(Qos.AT_LEAST_ONCE);
  }

  /** Publishes at once, while the queue is still being worked off. */
  private void bringBack(Actor actor) throws Exception {
    tell(actor.principal.name() + " returns");
    actor.arrive();
    publishAndAwait(any(QOS));
  }

  private void addCandidate() throws Exception {
    tell("a client gets the group's right");
    candidate = add("member" + group.members.size(), root + "/+/shared/+");
    candidateSince = story.size();
    writer.renew();
  }

  private void join() throws Exception {
    if (candidate == null) {
      addCandidate();
    }
    tell(candidate.principal.name() + " joins");
    candidate.arrive();
    candidate.subscribe("$share/workers/" + root + "/+/shared/+", group.qos);
    group.onJoined(candidate, candidateSince);
    candidate = null;
    awaitIdle();
  }

  private void awaitIdle() throws Exception {
    for (Map.Entry<Sent, CompletableFuture<Void>> each : unacknowledged.entrySet()) {
      boolean atMostOnce = each.getKey().qos() == Qos.AT_MOST_ONCE;
      (atMostOnce ? each.getValue().exceptionally(lost -> null) : each.getValue())
          .get(Program.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }
    List<Sent> atMostOnce =
        unacknowledged.keySet().stream().filter(each -> each.qos() == Qos.AT_MOST_ONCE).toList();
    unacknowledged.clear();
    if (!atMostOnce.isEmpty()) {
      // No answer says that the broker has these, and the next step must come after them.
      awaitWritersRoundTrip();
    }
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Program.PATIENCE)
        .untilAsserted(
            () -> {
              if (writer.outages() != writerOutages) {
                excused.addAll(atMostOnce);
              }
              assertThat(reader.missing(excused)).as("missing at the reader").isEmpty();
              assertThat(group.missing(excused)).as("missing in the group").isEmpty();
            });
  }

  private void awaitWritersRoundTrip() throws Exception {
    writer
        .publish(Message.builder(root + "/sealed/nobody").qos(Qos.AT_LEAST_ONCE).build())
        .get(Program.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  private Actor add(String role, String... filters) throws Exception {
    Actor actor = cast.apply(stack.add(role + "-" + seed, filters));
    actors.add(actor);
    return actor;
  }

  private void tell(String step) {
    story.add(step);
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
