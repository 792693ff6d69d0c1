package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.BrokerApi.AddedBroker;
import dev.propolis.adminapi.internal.BrokerApi.BrokerAddress;
import dev.propolis.as.internal.brokers.BrokerAddresses;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.brokers.Brokers;
import dev.propolis.as.internal.brokers.TeeEnrolment;
import dev.propolis.as.internal.brokers.TeeKeys;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.View;

/** Brokers and their TEEs. */
@ConsoleController
@RequestMapping(BrokerPages.PATH)
record BrokerPages(
    Brokers brokers,
    TeeEnrolment enrolment,
    BrokerStore store,
    BrokerAddresses addresses,
    Notices notices,
    Receipts receipts) {

  static final String PATH = "/console/brokers";
  private static final int MQTT_TLS_PORT = 8883;

  @GetMapping
  Page list(@RequestAttribute Form form) {
    Paging<String> audiences = Paging.of(form, PATH, store.audiences());
    return new Page("brokers", "Brokers and TEEs")
        .with(
            "addresses",
            audiences.items().stream()
                .collect(Collectors.toMap(audience -> audience, addresses::find)))
        .with("paging", audiences.map(store::get).map(enrolment::keysOf));
  }

  @PostMapping
  View register(@RequestAttribute Form form) {
    return receipts.attempt(
        form,
        () -> list(form),
        () -> {
          String audience = form.validName("audience");
          AddedBroker added = brokers.register(audience);
          return Shown.of(
              "Registered the broker " + audience,
              "Put these in the extension's configuration.",
              List.of(
                  Shown.Field.of("Audience", audience),
                  Shown.Field.of("Secret", added.secret().reveal()),
                  Shown.Field.of("Token key", added.tokenKey().reveal())),
              PATH);
        });
  }

  @PostMapping("/address")
  View setAddress(@RequestAttribute Form form) {
    return form.attempt(
        () -> list(form),
        () -> {
          String audience = form.validName("of_broker");
          addresses.set(
              audience,
              new BrokerAddress(
                  form.text("host"),
                  form.optionalNumber("port", "The port", 1, 65_535).orElse(MQTT_TLS_PORT),
                  form.text("broker_ca"),
                  form.text("server_ca"),
                  form.has("accept_development_tee")));
          return notices.done("Set the address of " + audience + ".", PATH);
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
