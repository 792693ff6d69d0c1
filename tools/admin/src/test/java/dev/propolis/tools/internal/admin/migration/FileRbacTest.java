package dev.propolis.tools.internal.admin.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.tools.internal.common.CommandException;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileRbacTest {
  private static String file(String permission) {
    return """
        <file-rbac>
          <users><user><name>u</name><password>hunter2</password><roles><id>r</id></roles></user></users>
          <roles><role><id>r</id><permissions><permission>%s</permission></permissions></role></roles>
        </file-rbac>
        """
        .formatted(permission);
  }

  private static ImportPlan read(String xml, FileRbac.Inexact inexact) throws CommandException {
    return FileRbac.read("credentials.xml", xml.getBytes(UTF_8), inexact, "");
  }

  private static String rules(ImportPlan plan) {
    return plan.roles().get(0).rules().stream()
        .map(rule -> rule.describe().substring("allow ".length()))
        .collect(Collectors.joining(" & "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          <qos/> | pub t & sub t
          <activity> PUBLISH </activity><qos>ZERO</qos> | pub t, QoS up to 0
          <qos>ZERO_ONE</qos><retain>NOT_RETAINED</retain> | pub t, QoS up to 1, no retain & sub t, QoS up to 1
          <shared-subscription>NOT_SHARED</shared-subscription><shared-group>g</shared-group> | pub t & sub t, no sharing
          <activity>SUBSCRIBE</activity><shared-group>g</shared-group><retain>RETAINED</retain> | sub t, share groups g
          <activity>PUBLISH</activity><shared-subscription>SHARED</shared-subscription> | pub t
          """)
  void exactPermissionsKeepTheirLimits(String limits, String expected) throws Exception {
    assertThat(rules(read(file("<topic>t</topic>" + limits), null))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          <qos>ONE</qos> | '' | pub t, QoS up to 1 & sub t, QoS up to 1
          <qos>TWO</qos> | '' | pub t & sub t
          <qos>ONE_TWO</qos> | '' | pub t & sub t
          <qos>ZERO_TWO</qos> | pub t, QoS up to 0 & sub t, QoS up to 0 | pub t & sub t
          <retain>RETAINED</retain> | sub t | pub t & sub t
          <shared-subscription>SHARED</shared-subscription><shared-group>g</shared-group> | pub t | pub t & sub t, share groups g
          """)
  void inexactPermissionsNeedAChoice(String limits, String narrowed, String widened)
      throws Exception {
    String xml = file("<topic>t</topic>" + limits);
    assertThatThrownBy(() -> read(xml, null))
        .hasMessageContainingAll("role 'r', permission 1", "--inexact");
    ImportPlan narrow = read(xml, FileRbac.Inexact.NARROW);
    assertThat(rules(narrow)).isEqualTo(narrowed);
    assertThat(narrow.notices().get(0)).contains(narrowed.isEmpty() ? "LEFT OUT" : "NARROWED");
    ImportPlan wide = read(xml, FileRbac.Inexact.WIDEN);
    assertThat(rules(wide)).isEqualTo(widened);
    assertThat(wide.notices().get(0)).contains("WIDENED");
  }

  @Test
  void bothPlaceholdersBecomeTheClientsName() throws Exception {
    ImportPlan plan =
        read(file("<topic>${{UserName}}/${{clientId}}</topic><activity>PUBLISH</activity>"), null);
    assertThat(rules(plan)).isEqualTo("pub ${{clientid}}/${{clientid}}");
    assertThat(plan.notices().get(0)).contains("no longer for any Client Identifier");
  }

  @Test
  void placeholderWithinALevelIsFilledForEachUser() throws Exception {
    ImportPlan plan =
        read(file("<topic>to-${{username}}/#</topic><activity>SUBSCRIBE</activity>"), null);
    assertThat(rules(plan)).isEmpty();
    assertThat(plan.clients().get(0).describe())
        .isEqualTo("client u\n  allow sub to-u/#\n  role r");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          <topic>t</topic><activty>PUBLISH</activty> | <activty> does not belong here
          <topic>t</topic><qos>ALL</qos><qos>ZERO</qos> | <qos> is there twice
          <topic>t</topic><activity>publish</activity> | must be ALL, PUBLISH, SUBSCRIBE
          <topic>t/# </topic> | permission 1
          <topic>§${{username}}</topic> | escaped placeholder
          <topic>${{attr.ward}}</topic> | unknown placeholder
          <topic>$share/g/t</topic> | cannot start with
          <qos>ZERO</qos> | permission 1
          """)
  void permissionThatCouldBeMisreadIsRefused(String permission, String cause) {
    assertThatThrownBy(() -> read(file(permission), FileRbac.Inexact.WIDEN))
        .hasMessageContaining(cause);
  }

  @Test
  void rolesNeverMergeUnderOneName() {
    String role =
        "<role><id>%s</id><permissions><permission><topic>#</topic></permission></permissions></role>";
    String xml =
        file("<topic>t</topic>")
            .replace("<role>", role.formatted("a b") + role.formatted("a-b") + "<role>");
    assertThatThrownBy(() -> read(xml, null)).hasMessageContaining("also becomes a-b");
  }

  @Test
  void usersNeedValidNamesAndKnownRoles() {
    String xml = file("<topic>t</topic>");
    assertThatThrownBy(() -> read(xml.replace(">u<", ">../u<"), null))
        .hasMessageContaining("a name must be");
    assertThatThrownBy(() -> read(xml.replace(">u<", ">u@stream<"), null))
        .hasMessageContaining("belongs to a query");
    assertThatThrownBy(() -> read(xml.replace("<roles><id>r", "<roles><id>x"), null))
        .hasMessageContaining("no role 'x'");
  }

  @Test
  void brokenXmlIsRefusedWithoutQuotingAPassword() {
    assertThatThrownBy(() -> read(file("<topic>t</topic>").replace("hunter2", "a&hunter2"), null))
        .hasMessageContaining("credentials.xml, line 2")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void entitiesAreNotExpanded() {
    assertThatThrownBy(
            () -> read("<!DOCTYPE x [<!ENTITY t 't'>]>" + file("<topic>&t;</topic>"), null))
        .hasMessageContaining("DOCTYPE");
  }

  @Test
  void plusInANameIsNoWildcardWithinALevel() throws Exception {
    String xml =
        """
        <file-rbac>
          <users><user><name>ann+pump</name><roles><id>r</id></roles></user></users>
          <roles><role><id>r</id><permissions>
            <permission><topic>to-${{username}}</topic></permission>
          </permissions></role></roles>
        </file-rbac>
        """;
    assertThat(FileRbac.read("f", xml.getBytes(UTF_8), null, "").clients().get(0).rules())
        .extracting(ImportPlan.Rule::filter)
        .containsOnly("to-ann%2Bpump");
  }
}
