package dev.propolis.cli.internal.install;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.StackFolder;
import dev.propolis.tools.internal.install.Machine;
import dev.propolis.tools.internal.install.ServerSetup;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code propolis init server}. */
@Command(
    name = "server",
    description = "Write an authorization server's settings, with fresh keys.")
final class InitServerCommand implements Callable<Integer> {

  /** TLS from the operator's own CA. */
  static final class OwnCertificate extends IdentityOptions {

    @Option(
        names = "--ca",
        required = true,
        paramLabel = "PEM",
        description = "The CA that vouches for it.")
    Path ca;
  }

  /** PostgreSQL in place of the embedded database. */
  static final class Database {
    @Option(
        names = "--database-url",
        required = true,
        paramLabel = "URL",
        description =
            "As in jdbc:postgresql://HOST/NAME?sslmode=verify-full. Default: an embedded database.")
    String url;

    @Option(
        names = "--database-user",
        required = true,
        paramLabel = "USER",
        description = "Its user.")
    String user;

    @Option(
        names = "--database-password-file",
        paramLabel = "FILE",
        description = "A file with that user's password.")
    @Nullable Path passwordFile;

    @Option(
        names = "--database-ssl-password-file",
        paramLabel = "FILE",
        description = "A file with the password of the URL's sslkey.")
    @Nullable Path sslPasswordFile;
  }

  @Option(
      names = "--dir",
      required = true,
      paramLabel = "D",
      description = "A new or empty folder.")
  Path dir;

  @Option(
      names = "--url",
      required = true,
      paramLabel = "URL",
      description =
          "Where clients and brokers reach the server, as in https://as.example.org:8443.")
  String url;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description = "Where it listens. Default: everywhere, unless the URL is on loopback.")
  @Nullable String bind;

  @Option(names = "--port", paramLabel = "PORT", description = "Its port, if not the URL's.")
  @Nullable Integer port;

  @ArgGroup(exclusive = false)
  @Nullable OwnCertificate own;

  @ArgGroup(exclusive = false)
  @Nullable Database database;

  @Override
  public Integer call() throws IOException, CommandException, GeneralSecurityException {
    StackFolder folder = new StackFolder(dir);
    boolean onLoopback =
        new ServerSetup()
            .write(
                folder,
                url,
                bind,
                port,
                own == null ? null : new ServerSetup.OwnCertificate(own.files(), own.ca),
                database == null
                    ? null
                    : new ServerSetup.Database(
                        database.url,
                        database.user,
                        database.passwordFile,
                        database.sslPasswordFile));
    System.out.println(folder.server());
    System.err.println(
        """
        propolis: wrote the server's settings and keys. Next:
          1. Keep a copy of master-key apart from the database's backups, which are useless without it.
          2. In that folder, run `java -jar` with the server's jar.
          3. For each broker, run `propolis init broker`.\
        """);
    if (onLoopback) {
      Notices.say(
          "WARNING: only a broker on this machine can reach that URL, and then "
              + Machine.NO_PROTECTION);
    }
    return 0;
  }
}
