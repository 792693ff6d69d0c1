package dev.propolis.tools.internal.install.certificates;

import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.ServerIdentity;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;

/**
 * The authorization server or a broker, as far as the folder of {@code init} has its certificate.
 */
interface Holder {
  /** Returns the name or address at which clients reach it. */
  String host() throws IOException, CommandException;

  CaKeys caKeys();

  /** Returns the file of the CAs that are trusted for it, with the oldest first. */
  Path caFile();

  default List<X509Certificate> cas() throws IOException {
    return PemTrust.certificates("CA file", caFile());
  }

  /** Puts these CAs into every file that is made for clients and brokers, and names those. */
  List<Path> trust(String pem) throws IOException;

  /** Puts them into the client files that the console gives. */
  void tellServer(String pem) throws IOException, CommandException;

  /** Whether its certificate is in this folder, and not in files of the operator's own. */
  boolean hasIdentity() throws IOException, CommandException;

  ServerIdentity identity() throws IOException, CommandException;

  /** Returns what to tell the operator. */
  String install(ServerIdentity identity)
      throws IOException, CommandException, GeneralSecurityException;
}
