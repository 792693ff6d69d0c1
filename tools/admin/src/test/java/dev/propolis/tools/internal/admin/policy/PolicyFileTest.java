package dev.propolis.tools.internal.admin.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.WholePolicyApi.RetentionEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RoleEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.RuleEntry;
import dev.propolis.adminapi.internal.WholePolicyApi.WholePolicy;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.tools.internal.common.CommandException;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyFileTest {
  private static final String FILE =
      """
      version: 1
      protections:
        "ward/#": sealed
        chat: e2e-unsigned
      retention:
        "state/#": token
      roles:
        nurse:
          rules:
            - {allow: sub, filter: "ward/${{attr.ward}}/#", max_qos: 1, share_groups: []}
            - {deny: pub, filter: "#", expires: "2030-01-31T18:00:00Z", added_by: cardiology}
      groups:
        night:
          roles: [nurse]
      clients:
        "12:30":
          groups: [night]
          attributes:
            ward: "007"
        "1e3":
          state: suspended
        "no": {}
      end: true
      """;

  private static WholePolicy read(String text) throws CommandException {
    return PolicyReader.read("p.yaml", text);
  }

  @Test
  void fileIsWrittenAsItIsRead() throws Exception {
    assertThat(PolicyWriter.write(read(FILE))).isEqualTo(FILE);
  }

  @Test
  void namesWithoutQuotesStayAsTheyAreWritten() throws Exception {
    String typed =
        "---\n# Ours \uD83D\uDC69\u200D\uD83D\uDD2C\n"
            + FILE.replaceAll("\"(12:30|1e3|no|007|ward/#|20.*Z)\"", "$1")
                .replace("no: {}", "no:")
                .replace("\n", " \r\n");

    assertThat(PolicyWriter.write(read(typed))).isEqualTo(FILE);
  }

  @Test
  void anyTextSurvivesTheFile() throws Exception {
    List<String> pieces =
        List.of(
            "no",
            "null",
            "~",
            "1e3",
            "0x1F",
            " ",
            "#",
            ":",
            ": ",
            "- ",
            "\"",
            "'",
            "\\",
            "*a",
            "&a",
            "!",
            "|",
            "{",
            ",",
            "<<",
            "\n",
            "\t",
            "ü",
            "\u00A0",
            "\u201C",
            "\u202E",
            "\u2028",
            "\u0085",
            "\uFFFD",
            "\uFEFF",
            "\uD83D\uDC1D",
            "x".repeat(300));
    Random random = new Random(20);
    for (int i = 0; i < 500; i++) {
      String text =
          random
              .ints(1 + random.nextInt(4), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      RuleEntry rule =
          new RuleEntry(
              Effect.DENY,
              Action.PUBLISH,
              text,
              Optional.empty(),
              Optional.empty(),
              Optional.empty(),
              Optional.of(List.of(text)),
              Optional.empty(),
              Optional.empty());
      WholePolicy back =
          read(
              PolicyWriter.write(
                  new WholePolicy(
                      List.of(),
                      List.of(new RetentionEntry(text, true, Optional.empty())),
                      List.of(new RoleEntry("r", List.of(rule), Optional.empty())),
                      List.of(),
                      List.of())));

      RuleEntry same = back.roles().get(0).rules().get(0);
      assertThat(
              List.of(
                  back.retention().get(0).filter(),
                  same.filter(),
                  same.shareGroups().orElseThrow().get(0)))
          .containsOnly(text);
    }
  }

  @Test
  void fileThatIsCutOffAnywhereIsRefused() {
    for (int length = 0; length < FILE.strip().length(); length++) {
      String start = FILE.substring(0, length);
      assertThatThrownBy(() -> read(start), "%s", start)
          .hasMessageStartingWith("nothing was changed: p.yaml, line ");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
      chat: -> "ward/#": -> line 4: the key 'ward/#' is on line 3 too
      "no": -> 1e3: -> line 22: the key '1e3' is on line 20 too
      chat: -> #: -> line 4: YAML takes this line for a comment
          max_qos -> maxqos -> line 10: the key 'maxqos' is none of
      max_qos: 1 -> max_qos: 1.0 -> line 10: '1.0' is none of 0, 1, 2
      max_qos: 1 -> retain: no -> line 10: 'no' is none of false, true
      max_qos: 1 -> deny: sub -> line 10: a rule has either
      [night] -> *night -> line 17: anchors and aliases
      [night] -> night -> line 17: this must be a list
      [night] -> [a/b] -> line 17: 'a/b': a name must
      "007" -> !!int 7 -> line 19: tags
      "007" -> #7 -> line 19: a value is missing
      "007" -> ~ -> line 19: '~' needs straight quotes
      "007" -> \u201C7\u201D -> needs straight quotes
      "007" -> 7\\n        8 -> line 19: a value must stay on one line
      "007" -> Z\uFFFDrich -> line 19: the file is not in UTF-8
      "007" -> a\u200Bb -> line 19: it has the invisible character U+200B
      "007" -> [[[[[[[7]]]]]]] -> line 19: this is nested too deeply
      "007" -> a: b -> line 19: this is not YAML
      ward: "007" -> ward:\u00A07 -> line 19: it has a no-break space
      state: -> <<: -> line 21: the key '<<'
      sealed -> seeled -> line 3: 'seeled' is none of
      version: 1 -> version: 2 -> line 1: this release reads version 1
      retention: -> #retention: -> the key 'retention' is missing
      end: true -> end: true\\n---\\na: b -> line 24: a second document
      """)
  void doubtfulFileIsRefusedWithItsLine(String part, String typed, String cause) {
    assertThatThrownBy(() -> read(FILE.replace(part, typed.replace("\\n", "\n"))))
        .hasMessageContaining(cause);
  }
}
