package dev.propolis.as.internal.console;

import static java.util.Objects.requireNonNull;

import com.nimbusds.oauth2.sdk.Scope;
import com.nimbusds.oauth2.sdk.auth.ClientSecretBasic;
import com.nimbusds.oauth2.sdk.auth.Secret;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.id.Issuer;
import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.as.internal.settings.SecretFile;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import org.springframework.core.env.Environment;

/** The {@code propolis.console.oidc.*} settings. */
record OidcSettings(
    Issuer issuer,
    ClientSecretBasic client,
    SSLSocketFactory trust,
    URI redirectUri,
    Scope scope,
    String nameClaim,
    String groupsClaim,
    GroupMapping mapping) {
  private static final String PREFIX = "propolis.console.oidc.";

  /** Returns empty if neither an issuer nor a client is set. */
  static Optional<OidcSettings> read(Environment environment, String serverIssuer) {
    if (!environment.containsProperty(PREFIX + "issuer")
        && !environment.containsProperty(PREFIX + "client-id")) {
      return Optional.empty();
    }
    return Optional.of(
        new OidcSettings(
            new Issuer(Settings.httpsUrl(PREFIX + "issuer", required(environment, "issuer"))),
            new ClientSecretBasic(
                new ClientID(required(environment, "client-id")), secret(environment)),
            trust(environment.getProperty(PREFIX + "ca-file")),
            URI.create(
                    Settings.httpsUrl(
                        PREFIX + "console-url", optional(environment, "console-url", serverIssuer)))
                .resolve(OidcPages.CALLBACK),
            Scope.parse("openid " + optional(environment, "scopes", "profile")),
            optional(environment, "name-claim", "preferred_username"),
            optional(environment, "groups-claim", "groups"),
            mapping(environment)));
  }

  private static String optional(Environment environment, String name, String otherwise) {
    return environment.getProperty(PREFIX + name, otherwise).strip();
  }

  private static String required(Environment environment, String name) {
    return Settings.required(environment, PREFIX + name).strip();
  }

  private static Secret secret(Environment environment) {
    String setting = PREFIX + "client-secret-file";
    String secret = SecretFile.read(environment, setting);
    if (!secret.matches("[ -~]+")) {
      throw new BadSettingException(setting, "must name a file with one line of printable ASCII");
    }
    return new Secret(secret);
  }

  private static SSLSocketFactory trust(@Nullable String caFile) {
    if (caFile == null) {
      return (SSLSocketFactory) SSLSocketFactory.getDefault();
    }
    try {
      // A blank location would give no store, and so the JVM's anchors.
      PemSslStore anchors =
          requireNonNull(PemSslStore.load(PemSslStoreDetails.forCertificate(caFile.strip())));
      return SslBundle.of(new PemSslStoreBundle(null, anchors))
          .createSslContext()
          .getSocketFactory();
    } catch (RuntimeException e) {
      throw new BadSettingException(PREFIX + "ca-file", "does not name readable PEM certificates");
    }
  }

  private static GroupMapping mapping(Environment environment) {
    List<String> administrators = list(environment, "administrator-groups");
    List<GroupMapping.OwnerGroup> owners =
        list(environment, "owner-groups").stream().map(OidcSettings::ownerGroup).toList();
    if (administrators.isEmpty() && owners.isEmpty()) {
      throw new BadSettingException(
          PREFIX + "administrator-groups", "is missing, and so is owner-groups");
    }
    return new GroupMapping(administrators, owners);
  }

  private static GroupMapping.OwnerGroup ownerGroup(String pair) {
    String[] parts = pair.split("=", 2);
    try {
      if (parts.length == 2 && !parts[1].isBlank()) {
        return new GroupMapping.OwnerGroup(Names.checkAscii(parts[0].strip()), parts[1].strip());
      }
    } catch (FormatException e) {
      // Reported below.
    }
    throw new BadSettingException(
        PREFIX + "owner-groups", "must list pairs of the form OWNER=GROUP");
  }

  private static List<String> list(Environment environment, String name) {
    return Binder.get(environment)
        .bind(PREFIX + name, Bindable.listOf(String.class))
        .orElseGet(List::of)
        .stream()
        .map(String::strip)
        .filter(each -> !each.isEmpty())
        .toList();
  }

  @Override
  public String toString() {
    return "OidcSettings[" + issuer + "]";
  }
}
