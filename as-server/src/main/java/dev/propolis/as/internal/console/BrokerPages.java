package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.BrokerApi.AddedBroker;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.brokers.Brokers;
import dev.propolis.as.internal.brokers.TeeEnrolment;
import dev.propolis.as.internal.brokers.TeeKeys;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import java.util.List;
import java.util.Map;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.View;

/** Brokers and their TEEs. */
@ConsoleController
@RequestMapping(BrokerPages.PATH)
record BrokerPages(Brokers brokers, TeeEnrolment enrolment, BrokerStore store, Notices notices) {

  static final String PATH = "/console/brokers";

  @GetMapping
  Page list(@RequestAttribute Form form) {
    Paging<String> audiences = Paging.of(form, PATH, store.audiences());
    return new Page("brokers", "Brokers and TEEs")
        .with("paging", audiences.map(store::get).map(enrolment::keysOf));
  }

  @PostMapping
  View register(@RequestAttribute Form form) {
    return form.attempt(
        () -> list(form),
        () -> {
          String audience = form.validName("audience");
          AddedBroker added = brokers.register(audience);
          return form.showSecrets(
              "Registered the broker " + audience,
              "Put these in the extension's configuration.",
              List.of(
                  Map.entry("Audience", audience),
                  Map.entry("Secret", added.secret().reveal()),
                  Map.entry("Token key", added.tokenKey().reveal())),
              PATH);
        });
  }

  @PostMapping("/tee")
  View enrol(@RequestAttribute Form form) {
    return form.attempt(
        () -> list(form),
        () -> {
          String audience = form.validName("broker");
          EnrolledRelay relay = TeeKeys.relay(form.text("back_end"), form.text("relay_key"));

          if (!form.isConfirmed()) {
            return form.askToConfirm(
                "Enrol this TEE for " + audience,
                "Clients will be told that its back end is "
                    + relay.kind().label()
                    + ". Whoever holds the private half of "
                    + form.text("relay_key")
                    + " can read every sealed message on this broker. Nothing attests that this is a real TEE: the key must come from the device itself, by a way that you trust."
                    + (form.has("replace_device")
                        ? " A hostile host can make the old device look broken, and offer a key of its own. Go on only if you have changed the board yourself. The sealed messages that the old one stored will never open."
                        : ""),
                PATH);
          }
          enrolment.enrol(
              audience,
              relay,
              TeeEnrolment.Replacing.of(form.has("replace"), form.has("replace_device")));
          return notices.done("Enrolled the TEE of " + audience + ".", PATH);
        });
  }
}
