package dev.propolis.cli.internal.install;

import dev.propolis.tools.internal.install.certificates.IdentityFiles;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A certificate and key that the operator brings. */
class IdentityOptions {
  @Option(
      names = "--cert",
      required = true,
      paramLabel = "FILE",
      description =
          "A certificate chain of your own in PEM, with the server's first, or a PKCS#12 file.")
  Path chain;

  @Option(
      names = "--key",
      paramLabel = "PEM",
      description = "Its private key, unless that file has it.")
  @Nullable Path key;

  @Option(
      names = "--key-password-file",
      paramLabel = "FILE",
      description = "A file with the password of that key, or of the PKCS#12 file.")
  @Nullable Path passwordFile;

  IdentityFiles files() {
    return new IdentityFiles(chain, key, passwordFile);
  }
}
