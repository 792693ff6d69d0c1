package dev.propolis.as.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.adminapi.internal.WholePolicyApi;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import tools.jackson.databind.node.ObjectNode;

/** A request's body, read in full and within its bound. Controllers take it as an attribute. */
public final class Body {
  /** The request attribute's name, and so that of a controller's parameter. */
  private static final String ATTRIBUTE = "body";

  public static final MediaType ACE_JSON = new MediaType("application", "ace+json");

  private static final int MAX_SIZE = 128 * 1024;

  /** Only the administrator's request gets as far as having its body read on these. */
  private static final Set<String> BULK_ROUTES =
      Set.of(
          AdminJson.BASE_PATH + "/policy",
          AdminJson.BASE_PATH + "/policy/preview",
          AdminJson.BASE_PATH + "/clients/import");

  private final byte[] content;
  private final @Nullable String contentType;

  private Body(byte[] content, @Nullable String contentType) {
    this.content = content;
    this.contentType = contentType;
  }

  /** Reads the body, unless that has been done, and leaves it as the request's attribute. */
  public static Body of(HttpServletRequest request) {
    Body body = request.getAttribute(ATTRIBUTE) instanceof Body known ? known : read(request);
    request.setAttribute(ATTRIBUTE, body);
    return body;
  }

  private static Body read(HttpServletRequest request) {
    int maxSize =
        BULK_ROUTES.contains(request.getRequestURI()) ? WholePolicyApi.MAX_REQUEST_SIZE : MAX_SIZE;
    byte[] content;
    try {
      // A chunked body declares no length, so the bound is on what is read.
      content = request.getInputStream().readNBytes(maxSize + 1);
    } catch (IOException e) {
      throw Refusal.invalidRequest("The request's body is incomplete.");
    }
    if (content.length > maxSize) {
      throw Refusal.invalidRequest(
          "The request is too large: its body can have " + maxSize + " bytes.");
    }
    return new Body(content, request.getContentType());
  }

  public boolean isEmpty() {
    return content.length == 0;
  }

  public boolean hasType(MediaType type) {
    try {
      return contentType != null
          && type.equalsTypeAndSubtype(MediaType.parseMediaType(contentType));
    } catch (InvalidMediaTypeException e) {
      return false;
    }
  }

  public byte[] octets() {
    require(MediaType.APPLICATION_OCTET_STREAM);
    return content.clone();
  }

  /** Refuses a body that says anything, since its sender expects that to count. */
  public void requireNoMembers() {
    if (!isEmpty() && json().size() > 0) {
      throw Refusal.invalidRequest("This request takes no members.");
    }
  }

  public Members json() {
    return json(MediaType.APPLICATION_JSON);
  }

  private Members json(MediaType type) {
    require(type);
    return Json.parse(text(), "The body");
  }

  /** Reads the parameters of an OAuth request: a form, either type of JSON, or nothing. */
  public Members parameters() {
    if (hasType(MediaType.APPLICATION_FORM_URLENCODED)) {
      return form();
    }
    if (isEmpty()) {
      return Members.none();
    }
    return hasType(MediaType.APPLICATION_JSON) ? json() : json(ACE_JSON);
  }

  /** Reads a form by RFC 6749 section 3.2: no parameter repeats, and an empty one is absent. */
  private Members form() {
    require(MediaType.APPLICATION_FORM_URLENCODED);
    ObjectNode parameters = Json.object();
    for (String pair : text().split("&", -1)) {
      String[] nameAndValue = pair.split("=", 2);
      if (nameAndValue.length == 2 && !nameAndValue[1].isEmpty()) {
        String name = formDecode(nameAndValue[0]);
        if (parameters.has(name)) {
          throw Refusal.invalidRequest("A form parameter is repeated.");
        }
        parameters.put(name, formDecode(nameAndValue[1]));
      }
    }
    return new Members(parameters);
  }

  private void require(MediaType type) {
    if (!hasType(type)) {
      throw Refusal.invalidRequest("The Content-Type must be " + type + ".");
    }
  }

  private String text() {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(content)).toString();
    } catch (CharacterCodingException e) {
      throw Refusal.invalidRequest("The body is not UTF-8.");
    }
  }

  private static String formDecode(String text) {
    try {
      return URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException e) {
      throw Refusal.invalidRequest("The form has a malformed percent escape.");
    }
  }
}
