package dev.propolis.it.ta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.WindowResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The TA's reading of generated and mutated documents, against Jackson's. */
@ExtendWith(TeeExtension.class)
class JsonAgreementIT {
  private static final int DOCUMENTS = Integer.getInteger("json.documents", 3000);
  private static final String SQL =
      "CREATE STREAM s (text VARCHAR(200), real DOUBLE PATH '$.p.q[1]', exact DECIMAL(18,3)) WITH (topic = '"
          + Device.FILTER
          + "'); SELECT * FROM s GROUP BY TUMBLINGWINDOW(ss, 1)";
  private static final ObjectReader JACKSON =
      JsonMapper.builder().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).build().reader();
  private static final List<String> PIECES =
      List.of(
          "a",
          " ",
          "é",
          "€",
          "😀",
          "\\n",
          "\\\"",
          "\\\\",
          "\\/",
          "\\b",
          "\\u00E9",
          "\\u20ac",
          "\\ud83d\\ude00",
          "{",
          "]",
          ",");
  private static final byte[] TOKENS = "{}[],:\"\\ \t0-+.eEutfn".getBytes(UTF_8);

  private final Random random = new Random(1);

  @Test
  void bothTakeTheSameDocumentsAndReadTheSameValues(Tee tee) throws Exception {
    SignedQuery query = new SignedQuery(tee, SQL, "a");
    ResultVerifier verifier = query.verifier();
    Device device = new Device(0, "a");
    int refused = 0;
    try (ManualWorker worker = new ManualWorker(tee, query)) {
      for (long window = 0; window < DOCUMENTS; window++) {
        boolean isMutated = window % 3 != 0;
        byte[] document = isMutated ? mutate(event().getBytes(UTF_8)) : event().getBytes(UTF_8);
        device.publish(window * 1000, "ward/a/vitals", document).to(worker);
        device.heartbeat(window * 1000 + 1000).to(worker);
        worker.release(window);
        WindowResult result = verifier.accept(worker.sent.remove(0)).get(0);

        String name = HexFormat.of().formatHex(document);
        boolean isRefused = result.faults().stream().anyMatch(faults -> faults.otherMessages() > 0);
        assertThat(isRefused).as(name).isEqualTo(!isEvents(document));
        refused += isRefused ? 1 : 0;
        if (!isMutated) {
          assertThat(result.rows())
              .as(name)
              .map(WindowResult.Row::values)
              .containsExactly(valuesOf(document));
        }
      }
    }
    assertThat(refused).isBetween(DOCUMENTS / 6, DOCUMENTS * 3 / 5);
  }

  /** Jackson lets some malformed UTF-8 pass, so the JDK decodes it. */
  private static boolean isEvents(byte[] document) {
    try {
      return JACKSON
          .readTree(UTF_8.newDecoder().decode(ByteBuffer.wrap(document)).toString())
          .isContainerNode();
    } catch (CharacterCodingException | JsonProcessingException e) {
      return false;
    }
  }

  private static List<Object> valuesOf(byte[] document) throws IOException {
    JsonNode event =
        JACKSON
            .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .readTree(new String(document, UTF_8));
    return List.of(
        event.get("text").textValue(),
        Double.parseDouble(event.at("/p/q/1").asText()) + 0.0,
        event.get("exact").decimalValue().setScale(3, RoundingMode.HALF_UP));
  }

  private String event() {
    List<String> members =
        new ArrayList<>(
            List.of(
                member("t\\u0065xt", text()),
                member(
                    "p",
                    "{"
                        + member("r", value(3))
                        + ","
                        + member("q", "[" + value(2) + "," + number(280) + "]")
                        + "}"),
                member("exact", number(5)),
                member("other", value(4))));
    Collections.shuffle(members, random);
    return space() + "{" + String.join(",", members) + "}" + space();
  }

  private String member(String name, String value) {
    return space() + '"' + name + '"' + space() + ":" + space() + value + space();
  }

  private String value(int depth) {
    return switch (random.nextInt(depth == 0 ? 3 : 5)) {
      case 0 -> pick(List.of("true", "false", "null"));
      case 1 -> number(400);
      case 2 -> text();
      case 3 -> several(",", () -> space() + value(depth - 1), "[", "]");
      default ->
          several(",", () -> member(pick(List.of("text", "q", "")), value(depth - 1)), "{", "}");
    };
  }

  private String number(int mostExponent) {
    return pick(List.of("", "-"))
        + random.nextInt(1 << random.nextInt(1, 30))
        + pick(List.of("", "." + random.nextInt(1000), ".0" + (random.nextLong() >>> 1)))
        + pick(List.of("", pick(List.of("e", "E+", "e-")) + random.nextInt(mostExponent)));
  }

  private String text() {
    return several("", () -> pick(PIECES) + pick(PIECES), "\"", "\"");
  }

  private String space() {
    return pick(List.of("", "", "", " ", "\r\n\t"));
  }

  private String several(String separator, Supplier<String> each, String opening, String closing) {
    return Stream.generate(each)
        .limit(random.nextInt(4))
        .collect(Collectors.joining(separator, opening, closing));
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Replaces none or one of its bytes, by none or one. */
  private byte[] mutate(byte[] document) {
    int at = random.nextInt(document.length);
    int removed = random.nextInt(2);
    ByteArrayOutputStream mutated = new ByteArrayOutputStream();
    mutated.write(document, 0, at);
    if (removed == 0 || random.nextBoolean()) {
      mutated.write(
          random.nextBoolean() ? TOKENS[random.nextInt(TOKENS.length)] : random.nextInt(256));
    }
    mutated.write(document, at + removed, document.length - at - removed);
    return mutated.toByteArray();
  }
}
