package dev.propolis.tools.internal.install.certificates;

import dev.propolis.protocol.internal.crypto.TlsKeyPairs;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.admin.InstalledEndpoints;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.ServerIdentity;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Renews one server's certificate, and changes its CA. Each step that would cut devices off if it
 * came too early is refused until the one before it is done.
 */
public final class SiteCertificate {
  private final Holder holder;
  private final Separation separation;

  private SiteCertificate(Holder holder, Separation separation) {
    this.holder = holder;
    this.separation = separation;
  }

  /** {@code audience} is null for the authorization server. */
  public static SiteCertificate of(StackFolder folder, @Nullable String audience)
      throws IOException, CommandException {
    InstalledEndpoints endpoints = InstalledEndpoints.open(folder);
    ServerHolder server = new ServerHolder(folder, endpoints);
    Separation separation =
        new Separation(
            server,
            endpoints.audiences().stream()
                .map(each -> new BrokerHolder(folder, endpoints, each))
                .toList());
    if (audience == null) {
      return new SiteCertificate(server, separation);
    } else if (!endpoints.audiences().contains(audience)) {
      throw new CommandException(
          "`propolis init broker` has not set up " + Printable.of(audience) + " here");
    }
    return new SiteCertificate(new BrokerHolder(folder, endpoints, audience), separation);
  }

  /**
   * Issues a certificate. It keeps the key by default, which clients may have been told to expect.
   * A new CA never vouches for the old key, since a theft of that key is one reason to change the
   * CA.
   */
  public String renew(Duration validity, boolean newKey, boolean fromNewCa)
      throws IOException, CommandException, GeneralSecurityException {
    ServerIdentity present = holder.identity();
    boolean keepsKey = !newKey && !fromNewCa;
    List<X509Certificate> cas = holder.cas();
    X509Certificate ca = fromNewCa ? cas.get(cas.size() - 1) : caInUse();
    if (!holder.caKeys().has(ca)) {
      throw new CommandException(
          "the key of the CA '%s' is not at %s. Put it back, or give a certificate from that CA in --cert, or change to a new CA, starting with `propolis certificate add-ca`"
              .formatted(ChainCheck.subjectOf(ca), holder.caKeys().fileOf(ca)));
    } else if (keepsKey && !TlsKeyPairs.isKeyOf(present.key(), present.certificate())) {
      throw new CommandException("the present key is not the present certificate's; add --new-key");
    }
    KeyPair keys =
        keepsKey
            ? new KeyPair(present.certificate().getPublicKey(), present.key())
            : PrivateCa.newKeyPair();
    return replace(
        holder
            .caKeys()
            .open(ca)
            .issue(keys, validity, holder.caKeys().title(), holder.host())
            .identity(),
        fromNewCa);
  }

  /** Puts a certificate of the operator's own in place of the present one. */
  public String install(ServerIdentity identity, boolean fromNewCa)
      throws IOException, CommandException, GeneralSecurityException {
    separation.check(holder, new Separation.Side(Optional.of(identity), holder.cas()));
    return replace(identity, fromNewCa);
  }

  private String replace(ServerIdentity identity, boolean fromNewCa)
      throws IOException, CommandException, GeneralSecurityException {
    List<X509Certificate> cas = holder.cas();
    if (ChainCheck.caOf(identity.chain(), cas).isEmpty()) {
      throw new CommandException(
          "the chain does not reach a CA in %s. Add its intermediate certificates, or, if its CA is new, start with `propolis certificate add-ca`"
              .formatted(holder.caFile()));
    }
    X509Certificate ca = ChainCheck.check(identity, cas, holder.host());
    if (!ChainCheck.caOf(holder.identity().chain(), cas).equals(Optional.of(ca)) && !fromNewCa) {
      throw new CommandException(
          "this certificate is from another CA than the present one; once every device trusts '%s', add --from-new-ca"
              .formatted(ChainCheck.subjectOf(ca)));
    }
    return "the new certificate is valid until %s; %s"
        .formatted(identity.certificate().getNotAfter().toInstant(), holder.install(identity));
  }

  /** Trusts another CA beside the present ones: those in {@code ownCa}, or a new one. */
  public List<Path> addCa(@Nullable Path ownCa)
      throws IOException, CommandException, GeneralSecurityException {
    Set<X509Certificate> cas = new LinkedHashSet<>(holder.cas());
    if (ownCa != null) {
      cas.addAll(PemTrust.certificates("CA file", ownCa));
      separation.check(
          holder, new Separation.Side(Separation.Side.of(holder).identity(), List.copyOf(cas)));
    } else if (!hasANewCaWaiting()) {
      PrivateCa ca = holder.caKeys().newCa();
      holder.caKeys().keep(ca);
      cas.add(ca.certificate());
    }
    return trust(List.copyOf(cas));
  }

  /** Trusts only the CAs in {@code keep}, or the one in use, and deletes the keys of the others. */
  public List<Path> dropOldCas(@Nullable Path keep)
      throws IOException, CommandException, GeneralSecurityException {
    List<X509Certificate> cas = holder.cas();
    List<X509Certificate> kept =
        keep == null ? List.of(caInUse()) : PemTrust.certificates("CA file", keep);
    if (!cas.containsAll(kept)) {
      throw new CommandException(keep + " has a CA that is not trusted yet; use `add-ca` for that");
    } else if (keep == null && !kept.contains(cas.get(cas.size() - 1))) {
      throw new CommandException(
          "the certificate is not from the newest CA yet; renew it with --from-new-ca, or name the CAs that stay in --keep");
    } else if (holder.hasIdentity() && ChainCheck.caOf(holder.identity().chain(), kept).isEmpty()) {
      throw new CommandException("no CA in " + keep + " vouches for the present certificate");
    }

    for (X509Certificate ca : cas) {
      if (kept.stream().noneMatch(other -> other.getPublicKey().equals(ca.getPublicKey()))) {
        holder.caKeys().delete(ca);
      }
    }
    return trust(kept);
  }

  /** The files come first, since a server whose certificate has expired cannot be reached. */
  private List<Path> trust(List<X509Certificate> cas)
      throws IOException, CommandException, GeneralSecurityException {
    String pem = PrivateCa.pem(cas);
    List<Path> files = holder.trust(pem);
    try {
      holder.tellServer(pem);
    } catch (CommandException e) {
      throw new CommandException(
          "this folder's files are changed, but not those that the console gives: %s. Once the server answers, run `propolis certificate add-ca` with --ca %s"
              .formatted(e.getMessage(), holder.caFile()));
    }
    return files;
  }

  /** So that a second {@code add-ca} does not outdate the files that devices have been given. */
  private boolean hasANewCaWaiting() throws IOException, CommandException {
    List<X509Certificate> cas = holder.cas();
    X509Certificate newest = cas.get(cas.size() - 1);
    return ChainCheck.caOf(holder.identity().chain(), List.of(newest)).isEmpty()
        && holder.caKeys().has(newest);
  }

  private X509Certificate caInUse() throws IOException, CommandException {
    return ChainCheck.caOf(holder.identity().chain(), holder.cas())
        .orElseThrow(
            () ->
                new CommandException(
                    "no CA in " + holder.caFile() + " vouches for the present certificate"));
  }
}
