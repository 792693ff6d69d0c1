package dev.propolis.tools.internal.admin.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.tools.internal.common.CommandException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FleetFileTest {
  private static final String CLEAN = "name,roles,attr.ward,publish\np1,a b,03,x/#\np2,,,\n";

  private static List<String> read(String text, String... ignored) throws Exception {
    return FleetFile.read("f.csv", text, List.of(ignored)).clients().stream()
        .map(ImportPlan.Client::describe)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        CLEAN,
        "Name;Role;attr.ward;Pub\r\np1;\"b;a\";03;x/#\r\n;;;\r\np2;;;\r\n",
        "Our fleet\n\npublish\tname\troles\tattr.ward\t\nx/#\t p1\u00A0\ta,b\t03\n\tp2\t\t",
        "sep=|\r\"name\"|role|role|attr.ward|publish\rp1|a|b|03|x/#\r\rp2||||"
      })
  void filesAsPeopleSaveThemGiveTheSameClients(String text) throws Exception {
    assertThat(read(text))
        .containsExactly(
            "client p1\n  allow pub x/#\n  attr ward 03\n  role a\n  role b", "client p2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          ../p3,,, -> line 4: '../p3': a name must be
          ,a,, -> line 4: '': a name must be
          p3@stream,,, -> belongs to a query
          p1,,, -> line 4: the client p1 is in an earlier row
          p3,a,x/# -> line 4: it has 3 cells, and the header has 4
          p3,,,x,y -> line 4: column 5 has a value, but no title
          p3,a/b,, -> 'a/b': a name must be
          p3,,+, -> '+': it must be one topic level
          p3,,,a/#/b -> line 4: 'a/#/b'
          p3,,,a;b -> a cell holds one filter
          p3,,,$propolis/x -> cannot start with
          p3,,,a/${{client}} -> unknown placeholder
          p3,,Z\uFFFDrich, -> not in UTF-8
          p3,,a\u202Eb, -> unprintable
          Total,,7, -> a row of totals
          p3,"a,, -> line 4: from here on it is not CSV
          name,roles,attr.ward,publish -> line 4
          """)
  void badRowStopsTheWholeFile(String row, String cause) {
    assertThatThrownBy(() -> read(CLEAN + row))
        .isInstanceOf(CommandException.class)
        .hasMessageContainingAll("nothing was imported", cause);
  }

  @Test
  void wholeNumberThatAnExportMadeADecimalIsPointedOut() throws Exception {
    assertThat(FleetFile.read("f.csv", CLEAN, List.of()).notices()).isEmpty();
    assertThat(FleetFile.read("f.csv", CLEAN.replace("03", "3.0"), List.of()).notices())
        .singleElement()
        .asString()
        .contains("attr.ward has values such as 3.0");
  }

  @Test
  void unknownColumnMustBeWaived() throws Exception {
    String text = "name,Serial no\np1,17\n";
    assertThatThrownBy(() -> read(text)).hasMessageContainingAll("'Serial no'", "--ignore-column");
    assertThat(read(text, "serial no")).containsExactly("client p1");
  }

  @Test
  void fileWithoutHeaderOrClientsIsRefused() {
    assertThatThrownBy(() -> read("p1,a\n")).hasMessageContaining("no header");
    assertThatThrownBy(() -> read("name\n")).hasMessageContaining("no clients");
    assertThatThrownBy(() -> read("name,attr.a,attr.a\n")).hasMessageContaining("twice");
  }

  @Test
  void problemsAreReportedTogether() {
    assertThatThrownBy(() -> read("name\n" + "-\n".repeat(25)))
        .hasMessageContainingAll("line 2:", "line 21:", "and 5 more");
  }
}
