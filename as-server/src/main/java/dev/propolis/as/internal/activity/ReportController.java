package dev.propolis.as.internal.activity;

import dev.propolis.adminapi.internal.ActivityApi.RefusalSource;
import dev.propolis.adminapi.internal.CommonApi.Done;
import dev.propolis.as.internal.brokers.Broker;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.limits.RateLimits;
import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import java.security.Principal;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/** The routes at which brokers and clients report. No answer shows whether a name exists. */
@RestController
record ReportController(
    ReportIntake intake,
    RecentRefusals refusals,
    BrokerStore brokers,
    RateLimits limits,
    Clock clock) {
  @PostMapping(ActivityReport.PATH)
  ResponseEntity<byte[]> ofBroker(Principal broker, @RequestAttribute Body body) {
    limits.chargeBrokerReport(broker.getName());
    ActivityReport report =
        Refusal.unlessMalformed(
            "The report is refused", () -> ActivityReport.read(body.json().forProtocol("report")));
    return Json.ok(
        Json.object().put(ActivityReport.START_OVER, !intake.take(broker.getName(), report)));
  }

  @PostMapping(ReportedRefusal.CLIENT_PATH)
  Done ofClient(Principal client, @RequestAttribute Body body) {
    limits.chargeClientReport(client.getName());
    Members json = body.json();
    List<ReportedRefusal> reported =
        Refusal.unlessMalformed(
            "The report is refused",
            () -> ReportedRefusal.readClientReport(json.forProtocol("report")));
    String audience =
        json.optionalText("audience")
            .map(brokers::find)
            .orElseGet(() -> brokers.findDefault(client.getName()))
            .map(Broker::audience)
            .orElse("");
    Instant now = clock.instant();
    reported.forEach(
        each ->
            refusals.note(
                new NotedRefusal(RefusalSource.CLIENT, audience, client.getName(), "", each), now));
    return new Done();
  }
}
