package dev.propolis.it.policy;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.tls.internal.pem.PemTrust;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The commands for limits, credentials, owners, topics and keys. */
@ExtendWith(SharedStack.class)
class AdministrationIT {
  private static TestStack stack;
  private static Principal user;

  @BeforeAll
  static void addClient(TestStack shared) throws Exception {
    stack = shared;
    user = stack.add("managed", "managed/own");
  }

  @Test
  void explainSaysWhichLimitRefuses() throws Exception {
    admin("rule add --client managed allow sub managed/jobs/# --share-group g --max-qos 1");
    admin("rule add --client managed allow pub managed/jobs/# --no-retain");

    assertThat(admin("explain managed sub $share/h/managed/jobs/a --qos 2"))
        .startsWith("denied")
        .contains(
            "managed/jobs/#, QoS up to 1, share groups g, from client managed",
            "which does not allow QoS 2\n",
            "which does not allow this share group\n");
    assertThat(admin("explain managed pub managed/jobs/a --retain"))
        .contains("no retain", "which does not allow the retain flag");
  }

  @Test
  void aResetSecretReplacesTheOldOneAndNothingElseInTheFile() throws Exception {
    String old = user.secret();
    String before = Files.readString(user.config());
    Files.writeString(user.config(), "\uFEFF# A note\r\n" + before.replace("\n", "\r\n"));

    assertThat(admin("client reset-secret managed")).isEqualTo(user.config() + "\n");

    assertThat(user.secret()).isNotEqualTo(old);
    assertThat(user.config()).hasContent("# A note\n" + before.replace(old, user.secret()));
    assertIsPrivate(user.config());
    user.connectRaw().close();
  }

  @Test
  void anEnrolmentCodeRegistersItsClient() throws Exception {
    String code = admin("enrol --name managed-pump --expires-in 600").strip();
    assertThat(admin("enrolment list"))
        .contains("client managed-pump, with no role")
        .doesNotContain(code);

    HttpResponse<String> answer =
        HttpClient.newBuilder()
            .sslContext(PemTrust.context(stack.trust()))
            .build()
            .send(
                HttpRequest.newBuilder(URI.create(stack.get("as_url") + "/register"))
                    .header("Authorization", "Bearer " + code)
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString("{}"))
                    .build(),
                HttpResponse.BodyHandlers.ofString());

    assertThat(JSONObjectUtils.parse(answer.body())).containsEntry("client_id", "managed-pump");
  }

  @Test
  void anOwnerActsWithinItsSubtreesUntilItIsRemoved() throws Exception {
    Path token = Path.of(admin("owner add lab managed/lab/# managed/results").strip());
    assertIsPrivate(token);
    assertThat(admin("owner list")).contains("lab: managed/lab/# managed/results\n");

    assertThat(addRuleAs(token, "managed/lab/a").succeeded().stdout())
        .contains("managed/lab/a, added by lab");
    addRuleAs(token, "managed/#").failedWith("your subtrees");
    admin("owner remove lab");
    assertThat(token).doesNotExist();
  }

  @Test
  void aRetentionSettingIsListed() throws Exception {
    admin("topic retain managed/status/# keep");
    admin("topic retain managed/# token");

    assertThat(admin("topic list"))
        .contains(
            "protect sealed/# sealed\n",
            "retain managed/status/# keep\n",
            "retain managed/# token\n");
    admin("topic retain managed/# default");
    assertThat(admin("topic list")).doesNotContain("retain managed/# ");
  }

  @Test
  void tokensFromBeforeAndAfterARotationConnect() throws Exception {
    Principal.Token old = user.token();

    assertThat(admin("keys rotate")).contains("stay valid until");

    try (RawClient client = new RawClient(stack)) {
      assertThat(client.connect("managed:old", old, new byte[0], null).reasonCode()).isZero();
    }
    user.connectRaw().close();
  }

  /** A second broker would make every other test name its audience, so only refusals are tried. */
  @Test
  void brokerCommandsRefuseAKnownAudienceAndAPrivateKey() throws Exception {
    String audience = stack.get("audience");

    stack.admin("broker", "add", audience).failedWith("already registered");
    stack
        .admin("broker", "tls-key", audience, stack.get("device_ca_key_file"))
        .failedWith("name a file with the certificate alone");
  }

  private static Program.Result addRuleAs(Path token, String filter) throws Exception {
    return stack.admin(
        "--token-file", token, "rule", "add", "--client", "managed", "allow", "sub", filter);
  }

  private static String admin(String words) throws Exception {
    return stack.admin((Object[]) words.split(" ", -1)).succeeded().stdout();
  }

  private static void assertIsPrivate(Path file) throws Exception {
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }
}
