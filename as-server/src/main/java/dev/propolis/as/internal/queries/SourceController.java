package dev.propolis.as.internal.queries;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.adminapi.internal.CommonApi.Done;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.credentials.ClientLogin;
import dev.propolis.as.internal.credentials.ClientLogins;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.policy.Evaluator;
import dev.propolis.as.internal.policy.Filters;
import dev.propolis.as.internal.queries.SourceRunStore.Source;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.policy.Topics;
import dev.propolis.protocol.internal.stream.ClientQueries;
import dev.propolis.protocol.internal.stream.SourceHistory;
import dev.propolis.protocol.internal.stream.SourceHistory.Past;
import dev.propolis.protocol.internal.stream.SourcePosition;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/**
 * The routes by which a source learns what it has sent before. The broker cannot be asked, since it
 * could hide a whole run.
 */
@RestController
record SourceController(
    SourceRunStore runs,
    QueryStore queries,
    QueryAudiences audiences,
    BrokerReports reports,
    BrokerStore brokers,
    ClientLogins logins,
    Evaluator evaluator,
    Ledger ledger,
    Clock clock) {
  private static final int MAX_TOPIC_LENGTH = 1024;
  private static final int RUN_SIZE = 16;

  /** A run of ordinary messages is recorded under this and its filter. No topic starts so. */
  private static final String FILTER_MARK = "#";

  @PostMapping(SourceHistory.START_PATH)
  ResponseEntity<byte[]> start(
      @AuthenticationPrincipal ClientLogin login, @RequestAttribute Body body) {
    Source caller = callerOf(login, body.json());
    byte[] run = runOf(body.json());
    String told =
        ledger.commit(
            () -> {
              logins.confirm(login);
              return runs.toldTo(caller, run)
                  .orElseGet(() -> begin(caller, run, body.json().flag("patient")));
            });
    return ResponseEntity.ok().contentType(MediaType.APPLICATION_JSON).body(told.getBytes(UTF_8));
  }

  @PostMapping(SourceHistory.STOP_PATH)
  Done stop(@AuthenticationPrincipal ClientLogin login, @RequestAttribute Body body) {
    Source caller = callerOf(login, body.json());
    byte[] run = runOf(body.json());
    SourcePosition position = positionOf(body.json());
    ledger.run(
        () -> {
          logins.confirm(login);
          runs.stop(caller, run, position, clock.instant());
        });
    return new Done();
  }

  /** The answer is the broker's word. A lie can only make the caller's old events late. */
  @PostMapping(SourceHistory.LIVE_PATH)
  ResponseEntity<byte[]> isLive(
      @AuthenticationPrincipal ClientLogin login, @RequestAttribute Body body) {

    Source caller = callerOf(login, body.json());
    List<StoredQuery> readers =
        mayPublish(caller)
            ? readersOf(caller).stream().filter(query -> isSourceOf(query, caller)).toList()
            : List.of();
    return Json.ok(
        Json.object()
            .put(
                "live",
                !readers.isEmpty()
                    && readers.stream()
                        .allMatch(
                            query ->
                                reports.on(query).filter(BrokerReports.Report::live).isPresent())));
  }

  @PostMapping(ClientQueries.PATH)
  ResponseEntity<byte[]> queriesOf(
      @AuthenticationPrincipal ClientLogin login, @RequestAttribute Body body) {

    ObjectNode answer = Json.object();
    audiences
        .of(
            login.getName(),
            audienceOf(login, body.json()),
            evaluator.policyOf(login.getName(), clock.instant()))
        .toJson()
        .forEach(answer::putPOJO);
    return Json.ok(answer);
  }

  /** A {@code patient} caller asks again, since the run before it may be just about to stop. */
  private String begin(Source caller, byte[] run, boolean patient) {
    ObjectNode answer = Json.object();
    SourceHistory history = historyOf(caller);
    history.toJson().forEach(answer::putPOJO);
    if (!patient || history.past() != Past.UNFINISHED) {
      runs.start(caller, run, answer.toString(), clock.instant());
    }
    return answer.toString();
  }

  private boolean isSourceOf(StoredQuery query, Source caller) {
    return queries.latestMembership(query).stream()
        .flatMap(membership -> membership.sources().stream())
        .anyMatch(source -> source.principal().equals(caller.client()));
  }

  /** A client is one source of a stream, whichever of its topics it uses. */
  private SourceHistory historyOf(Source caller) {
    // It is told nothing of the queries on other clients' topics.
    if (!mayPublish(caller)) {
      return new SourceHistory(Past.UNFINISHED, Optional.empty(), false);
    }
    List<StoredQuery> readers = readersOf(caller);
    List<TopicFilter> streams =
        readers.stream().flatMap(query -> streamsOf(query, caller.topic())).toList();
    return runs.of(caller.client(), caller.audience()).stream()
        .filter(
            run ->
                run.topic().equals(caller.topic())
                    || streams.stream().anyMatch(stream -> isOn(stream, run.topic())))
        .findFirst()
        .map(
            run ->
                new SourceHistory(
                    run.position().isPresent() ? Past.STOPPED : Past.UNFINISHED,
                    run.position(),
                    readers.stream()
                        .allMatch(query -> query.deployedAt().isAfter(run.changedAt()))))
        .orElseGet(
            () ->
                new SourceHistory(
                    runs.mayHaveUnrecorded(caller.client()) ? Past.UNRECORDED : Past.NONE,
                    Optional.empty(),
                    true));
  }

  private List<StoredQuery> readersOf(Source caller) {
    return queries.all(caller.audience()).stream()
        .filter(query -> streamsOf(query, caller.topic()).findAny().isPresent())
        .toList();
  }

  private static Stream<TopicFilter> streamsOf(StoredQuery query, String topic) {
    return query.manifest().program().streams().stream()
        .map(stream -> Filters.fromRequest(stream.filter()))
        .filter(filter -> isOn(filter, topic));
  }

  private static boolean isOn(TopicFilter stream, String topic) {
    return topic.startsWith(FILTER_MARK)
        ? topic.equals(FILTER_MARK + stream)
        : stream.matches(topic);
  }

  private boolean mayPublish(Source caller) {
    Policy policy = evaluator.policyOf(caller.client(), clock.instant());
    return caller.topic().startsWith(FILTER_MARK)
        ? audiences.of(caller.client(), caller.audience(), policy).streams().stream()
            .anyMatch(stream -> isOn(stream.filter(), caller.topic()))
        : policy.allows(Action.PUBLISH, caller.topic());
  }

  private Source callerOf(ClientLogin login, Members request) {
    String topic =
        request.has("filter")
            ? FILTER_MARK + Filters.fromRequest(request.text("filter"))
            : Refusal.unlessMalformed(
                "The topic is refused", () -> Topics.check(request.text("topic")));
    if (topic.length() > MAX_TOPIC_LENGTH) {
      throw Refusal.invalidRequest(
          "The topic is refused: a source's topic has at most "
              + MAX_TOPIC_LENGTH
              + " characters.");
    }
    return new Source(login.getName(), audienceOf(login, request), topic);
  }

  private String audienceOf(ClientLogin login, Members request) {
    return request
        .optionalText("audience")
        .map(brokers::find)
        .orElseGet(() -> brokers.findDefault(login.getName()))
        .orElseThrow(
            () ->
                Refusal.invalidRequest(
                    "The audience must name a registered broker, unless there is just one."))
        .audience();
  }

  private static byte[] runOf(Members request) {
    try {
      byte[] run = Base64Url.decode(request.text("run"), "run");
      if (run.length != RUN_SIZE) {
        throw new FormatException("it must have " + RUN_SIZE + " bytes");
      }
      return run;
    } catch (FormatException e) {
      throw Refusal.invalidRequest("The run is refused: " + e.getMessage() + ".");
    }
  }

  private static SourcePosition positionOf(Members request) {
    return Refusal.unlessMalformed(
        "The position is refused",
        () -> SourcePosition.parse(Base64Url.decode(request.text("position"), "position")));
  }
}
