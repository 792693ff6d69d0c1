package dev.propolis.cli.internal.install;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.StackFolder;
import dev.propolis.tools.internal.install.certificates.SiteCertificate;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code propolis certificate}. */
@Command(
    name = "certificate",
    description = "Renew the TLS certificate of the server or of a broker, or change its CA.",
    subcommands = {
      CertificateCommand.Renew.class,
      CertificateCommand.AddCa.class,
      CertificateCommand.DropOldCas.class
    })
public final class CertificateCommand {
  /** The server or one broker. */
  static final class Whose {
    @Option(names = "--server", required = true, description = "The authorization server's.")
    boolean server;

    @Option(
        names = "--broker",
        required = true,
        paramLabel = "AUDIENCE",
        description = "That broker's.")
    @Nullable String audience;
  }

  /** The certificate that a command is about. */
  static final class Target {
    @Option(
        names = "--dir",
        required = true,
        paramLabel = "D",
        description = "The folder of `init`.")
    Path dir;

    @ArgGroup(multiplicity = "1")
    Whose whose;

    SiteCertificate open() throws IOException, CommandException {
      return SiteCertificate.of(new StackFolder(dir), whose.audience);
    }
  }

  @Command(name = "renew", description = "Give it a new certificate. No device has to change.")
  static final class Renew implements Callable<Integer> {
    private static final int MAX_DAYS = 36_500;

    @Mixin Target target;

    @Option(names = "--days", paramLabel = "N", description = "How long it lasts. Default: 3650.")
    @Nullable Integer days;

    @Option(names = "--new-key", description = "Replace its key too.")
    boolean newKey;

    @Option(
        names = "--from-new-ca",
        description =
            "Change to the CA that `add-ca` has added, with a new key. Devices that lack it are cut off.")
    boolean fromNewCa;

    @ArgGroup(exclusive = false)
    @Nullable IdentityOptions own;

    @Override
    public Integer call() throws IOException, CommandException, GeneralSecurityException {
      if (own != null && (days != null || newKey)) {
        throw new CommandException(
            "--cert brings its own dates and key; leave --days and --new-key out");
      } else if (days != null && (days < 1 || days > MAX_DAYS)) {
        throw new CommandException("--days must be from 1 to " + MAX_DAYS);
      }
      Duration validity = days == null ? PrivateCa.USUAL_VALIDITY : Duration.ofDays(days);
      System.out.println(
          own == null
              ? target.open().renew(validity, newKey, fromNewCa)
              : target.open().install(own.files().read(), fromNewCa));
      return 0;
    }
  }

  @Command(
      name = "add-ca",
      description = "Trust a new CA beside the present one, and print the files to hand out.")
  static final class AddCa implements Callable<Integer> {
    @Mixin Target target;

    @Option(
        names = "--ca",
        paramLabel = "PEM",
        description = "A CA of your own. Default: a new one, whose key is kept.")
    @Nullable Path ca;

    @Override
    public Integer call() throws IOException, CommandException, GeneralSecurityException {
      target.open().addCa(ca).forEach(System.out::println);
      Notices.say(
          "both CAs are in these files. Replace every copy of them, restart the devices' programs, and only then run `propolis certificate renew` with --from-new-ca");
      return 0;
    }
  }

  @Command(
      name = "drop-old-cas",
      description = "Trust only the CA that is in use, and print the files to hand out.")
  static final class DropOldCas implements Callable<Integer> {
    @Mixin Target target;

    @Option(
        names = "--keep",
        paramLabel = "PEM",
        description = "The CAs that stay. Default: that of the present certificate.")
    @Nullable Path keep;

    @Override
    public Integer call() throws IOException, CommandException, GeneralSecurityException {
      target.open().dropOldCas(keep).forEach(System.out::println);
      Notices.say("whoever has an older copy of these files still trusts the old CAs");
      return 0;
    }
  }
}
