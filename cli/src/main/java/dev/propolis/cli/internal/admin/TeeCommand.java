package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.BrokerApi.BrokerKeys;
import dev.propolis.adminapi.internal.BrokerApi.Relay;
import dev.propolis.adminapi.internal.BrokerApi.Reported;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.StackEndpoints;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code propolis tee}. */
@Command(name = "tee", description = "Show, enrol and replace the identity of a broker's TEE.")
public final class TeeCommand {
  public static final String CONFIRMATION = "--trust-new-device";

  @Mixin BrokerOptions where;

  /** The relay that a command names. */
  static final class Named {
    @Parameters(paramLabel = "KEY", description = "The relay's public key, as its broker logs it.")
    String key;

    @Option(
        names = "--back-end",
        required = true,
        converter = BackEnd.class,
        paramLabel = "simulator|optee-development|optee",
        description = "Where the relay runs. It must agree with how the TAs were built.")
    TeeKind backEnd;

    Relay identity() {
      return new Relay(key, backEnd);
    }
  }

  static final class BackEnd implements CommandLine.ITypeConverter<TeeKind> {
    @Override
    public TeeKind convert(String label) {
      return TeeKind.ofLabel(label)
          .orElseThrow(
              () ->
                  new CommandLine.TypeConversionException(
                      "it must be simulator, optee-development or optee"));
    }
  }

  /** One key in 64 starts with a hyphen, and must not pass for an option. */
  static final class HyphenStartsAKey implements CommandLine.IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      command.parser().unmatchedOptionsArePositionalParams(true);
      return command;
    }
  }

  @Command(
      name = "show",
      description = "Print the enrolled relay, and whether it is the one that runs.")
  void show() throws IOException, CommandException {
    Administrator administrator = where.administrator();
    String audience = administrator.endpoints().audience();
    BrokerKeys keys = administrator.api().tee(audience).keys();
    System.out.println("enrolled: " + keys.tee().map(Relay::toString).orElse("none"));
    keys.streamKey()
        .ifPresent(key -> System.out.println("enrolled stream TA: " + Printable.of(key)));
    keys.device()
        .ifPresent(pin -> System.out.println("pinned device: " + Printable.of(pin.publicKey())));
    // The key is left out: it comes from the host, and must not be copied from here.
    if (keys.reported().filter(Reported::otherDevice).isPresent()) {
      System.out.println("WARNING: the broker has reported another device");
    }
    if (!(administrator.endpoints() instanceof StackEndpoints stack)
        || !audience.equals(StackFolder.AUDIENCE)) {
      return;
    }
    Optional<String> running = stack.runningRelayKey();
    System.out.println("running: " + running.map(Printable::of).orElse("none"));
    if (running.isPresent()) {
      System.out.println(
          running.equals(keys.tee().map(Relay::publicKey))
              ? "the keys match"
              : "the keys do not match, so sealed topics do not work");
    }
  }

  @Command(
      name = "enrol",
      description =
          "Enrol a broker's first relay. That pins its device, which enrols all later keys.",
      modelTransformer = HyphenStartsAKey.class)
  void enrol(@Mixin Named named) throws IOException, CommandException {
    where.tee().enrol(named.identity());
    System.out.println("enrolled: " + named.identity());
  }

  @Command(
      name = "replace",
      description = "Change the back end that the relay is enrolled with.",
      modelTransformer = HyphenStartsAKey.class)
  void replace(@Mixin Named named) throws IOException, CommandException {
    replaceWith(named.identity(), /* otherDevice= */ false);
  }

  @Command(
      name = "replace-device",
      description = "Trust another device, and lose the sealed messages that the old one stored.",
      modelTransformer = HyphenStartsAKey.class)
  void replaceDevice(
      @Mixin Named named,
      @Option(
              names = CONFIRMATION,
              description =
                  "Confirm that you have changed the board yourself, and read the key there.")
          boolean confirmed)
      throws IOException, CommandException {
    if (!confirmed) {
      throw new CommandException(
          "whoever holds this key will read every sealed topic of the broker, and a hostile host can make its TEE look broken so as to offer a key of its own. Go on only if you have changed the board yourself, and read the key there before its host was exposed; then add "
              + CONFIRMATION);
    }
    replaceWith(named.identity(), /* otherDevice= */ true);
  }

  private void replaceWith(Relay relay, boolean otherDevice) throws IOException, CommandException {
    Relay old = where.tee().replace(relay, otherDevice).orElse(null);
    System.out.println("enrolled: " + relay);
    if (old == null) {
      return;
    }
    System.out.println("replaced: " + old);
    System.err.println(
        old.publicKey().equals(relay.publicKey())
            ? "propolis: the key is the same, so stored sealed messages still open"
            : "propolis: sealed messages stored under the old relay can never open again under this one; clients re-key by themselves, with their next token");
  }

  @Command(
      name = "enrol-stream",
      description =
          "Check that a stream TA is the enrolled one, or enrol it on a development TEE that has no pinned device.",
      modelTransformer = HyphenStartsAKey.class)
  void enrolStream(
      @Parameters(
              paramLabel = "KEY",
              description = "The stream TA's public key, as its broker logs it.")
          String key,
      @Option(names = "--replace", description = "Overwrite another, and sign the queries anew.")
          boolean replace)
      throws IOException, CommandException {
    where.tee().enrolStreamKey(key, replace);
    System.out.println("enrolled stream TA: " + key);
  }
}
