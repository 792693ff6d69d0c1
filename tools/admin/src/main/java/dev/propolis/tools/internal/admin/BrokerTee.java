package dev.propolis.tools.internal.admin;

import dev.propolis.adminapi.internal.BrokerApi.BrokerKeys;
import dev.propolis.adminapi.internal.BrokerApi.NewRelay;
import dev.propolis.adminapi.internal.BrokerApi.NewStreamKey;
import dev.propolis.adminapi.internal.BrokerApi.Relay;
import dev.propolis.tools.internal.common.CommandException;
import java.util.Optional;

/** The TEE of one broker, as the authorization server has it. */
public record BrokerTee(AdminHttp http, String audience, String route) {

  public BrokerKeys keys() throws CommandException {
    return http.get(route, BrokerKeys.class);
  }

  /** Enrols the broker's first relay. */
  public void enrol(Relay relay) throws CommandException {
    Optional<Relay> other = keys().tee().filter(old -> !old.equals(relay));
    if (other.isPresent()) {
      throw new CommandException(
          "broker %s already has the relay %s; `tee replace` changes its back end, and only `tee replace-device` its key"
              .formatted(audience, other.get()));
    }
    put("/tee", new NewRelay(relay.publicKey(), relay.backEnd(), false, false));
  }

  /** Returns the relay that was enrolled. Only with another device may there be none. */
  public Optional<Relay> replace(Relay relay, boolean otherDevice) throws CommandException {
    Optional<Relay> old = keys().tee();
    if (old.isEmpty() && !otherDevice) {
      throw new CommandException(
          "broker " + audience + " has no relay to replace; use `tee enrol`");
    }
    put("/tee", new NewRelay(relay.publicKey(), relay.backEnd(), true, otherDevice));
    return old;
  }

  public void enrolStreamKey(String key, boolean replace) throws CommandException {
    put("/stream-key", new NewStreamKey(key, replace));
  }

  private void put(String part, Record key) throws CommandException {
    http.put(route + part, key, BrokerKeys.class);
  }
}
