package dev.propolis.as.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.adminapi.internal.AdminJson;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.CacheControl;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Reads and writes JSON as trees. A request never chooses the class that it is read into. */
public final class Json {
  private static final int MAX_DEPTH = 8;
  private static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private Json() {}

  /** Parses an object. {@code subject} starts the sentence that refuses anything else. */
  public static Members parse(String text, String subject) {
    try {
      if (MAPPER.readTree(text) instanceof ObjectNode object) {
        return new Members(object);
      }
    } catch (JacksonException e) {
      // Reported below, without the parser's quotation of the input.
    }
    throw Refusal.invalidRequest(
        subject
            + " must be one JSON object, with no repeated member and at most "
            + MAX_DEPTH
            + " levels.");
  }

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ResponseEntity<byte[]> ok(ObjectNode body) {
    return answer(HttpStatus.OK, MediaType.APPLICATION_JSON, body);
  }

  public static ResponseEntity<byte[]> created(ObjectNode body) {
    return answer(HttpStatus.CREATED, MediaType.APPLICATION_JSON, body);
  }

  /** Answers with JSON that another module has written. */
  public static ResponseEntity<byte[]> ok(MediaType type, String body) {
    return answer(HttpStatus.OK, type, body.getBytes(UTF_8));
  }

  public static ResponseEntity<byte[]> answer(HttpStatus status, MediaType type, ObjectNode body) {
    return answer(status, type, MAPPER.writeValueAsBytes(body));
  }

  /**
   * Returns the answer as bytes of a fixed type. Spring's debug log then cannot print it, and no
   * Accept header can fail a request whose change has been made.
   */
  private static ResponseEntity<byte[]> answer(HttpStatus status, MediaType type, byte[] body) {
    return ResponseEntity.status(status)
        .cacheControl(CacheControl.noStore())
        .contentType(type)
        .body(body);
  }

  static void write(Object record, HttpServletResponse response) throws IOException {
    byte[] body = AdminJson.MAPPER.writeValueAsBytes(record);
    response.setContentType(MediaType.APPLICATION_JSON_VALUE);
    response.setContentLength(body.length);
    response.getOutputStream().write(body);
  }
}
