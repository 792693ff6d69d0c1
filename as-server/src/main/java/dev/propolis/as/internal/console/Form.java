package dev.propolis.as.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Printable;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;
import org.springframework.web.servlet.View;
import tools.jackson.databind.json.JsonMapper;

/** The fields of a form or a query. Controllers take it as an attribute. */
final class Form {
  static final String CSRF_FIELD = "_csrf";

  /** The request attribute's name, and so that of a controller's parameter. */
  private static final String ATTRIBUTE = "form";

  private static final int MAX_SIZE = 128 * 1024;
  private static final String CONFIRMED = "confirmed";

  private final String path;
  private final Map<String, String> fields = new LinkedHashMap<>();

  private final String cookie;
  private String token = "";

  private Form(String path, String cookie) {
    this.path = path;
    this.cookie = cookie;
  }

  /** Returns what {@link #read} has read. */
  static Form of(HttpServletRequest request) {
    return (Form) request.getAttribute(ATTRIBUTE);
  }

  static void read(HttpServletRequest request) throws IOException {
    // Browsers state a form's length.
    if (request.getContentLengthLong() > MAX_SIZE
        || request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null
        || (request.getMethod().equals("POST") && request.getContentLengthLong() < 0)) {
      throw Refusal.invalidRequest(
          "A form must state its length, which can be " + MAX_SIZE + " bytes.");
    }
    request.setCharacterEncoding(UTF_8.name());
    Form form = new Form(request.getRequestURI(), SecretCookie.SESSION.in(request).orElse(""));
    try {
      request.getParameterMap().forEach(form::add);
    } catch (IllegalStateException e) {
      throw Refusal.invalidRequest("The form is malformed or incomplete.");
    }
    request.setAttribute(ATTRIBUTE, form);
  }

  private void add(String name, String[] values) {
    if (values.length != 1 || values[0].indexOf('\0') >= 0) {
      throw Refusal.invalidRequest("A field is repeated, or holds a NUL character.");
    }
    if (name.equals(CSRF_FIELD)) {
      token = values[0];
    } else {
      fields.put(name, values[0]);
    }
  }

  Map<String, String> fields() {
    return Collections.unmodifiableMap(fields);
  }

  /** Returns a field as it was sent; an absent one is empty. */
  String exact(String name) {
    return fields.getOrDefault(name, "");
  }

  /** Drops the white space around a field, which a pasted filter often has and never means. */
  String text(String name) {
    return exact(name).strip();
  }

  boolean has(String name) {
    return !text(name).isEmpty();
  }

  List<String> lines(String name) {
    return exact(name)
        .lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty())
        .distinct()
        .toList();
  }

  /** Returns the words of a field, which spaces or commas divide. */
  List<String> words(String name) {
    return Stream.of(text(name).split("[\\s,]+"))
        .filter(word -> !word.isEmpty())
        .distinct()
        .toList();
  }

  String validName(String name) {
    return Refusal.unlessMalformed(
        "'" + Printable.of(text(name)) + "' is refused", () -> Names.checkAscii(text(name)));
  }

  String clientName(String name) {
    return Refusal.unlessMalformed(
        "'" + Printable.of(text(name)) + "' is refused", () -> Names.check(text(name)));
  }

  Optional<String> optionalName(String name) {
    return has(name) ? Optional.of(validName(name)) : Optional.empty();
  }

  /** {@code label} starts the sentence that refuses anything else. */
  int number(String name, String label, int min, int max) {
    String text = text(name);
    if (!text.matches("[0-9]{1,9}")
        || Integer.parseInt(text) < min
        || Integer.parseInt(text) > max) {
      throw Refusal.invalidRequest(
          label + " must be a whole number from " + min + " to " + max + ".");
    }
    return Integer.parseInt(text);
  }

  Optional<Integer> optionalNumber(String name, String label, int min, int max) {
    return has(name) ? Optional.of(number(name, label, min, max)) : Optional.empty();
  }

  boolean isConfirmed() {
    return has(CONFIRMED);
  }

  /** Returns a page that asks first, and then sends this form again as confirmed. */
  Page askToConfirm(String act, String consequence, String back) {
    Map<String, String> again = new LinkedHashMap<>(fields);
    again.put(CONFIRMED, "yes");
    return page("confirm", act + "?")
        .with("act", act)
        .with("consequence", consequence)
        .with("action", path)
        .with("again", again)
        .with("back", back);
  }

  /** Returns a page in this form's section of the menu. */
  Page page(String template, String title) {
    return new Page(template, title).in(section());
  }

  /**
   * Is the same only if the same page sends the same again, since Spring Security masks the token
   * anew for each page.
   */
  byte[] fingerprint() {
    return Sha256.of(JsonMapper.shared().writeValueAsBytes(List.of(token, path, fields)));
  }

  /** Returns a key that only the holder of the session's cookie can make. */
  byte[] sessionKey(String purpose) {
    return SecretCookie.derive(purpose, cookie).getBytes(UTF_8);
  }

  /**
   * Returns what was typed, without a confirmation, which must be given anew. A form that can hold
   * a password is never kept.
   */
  Optional<LateForm> toKeep() {
    Map<String, String> typed = new LinkedHashMap<>(fields);
    typed.remove(CONFIRMED);
    return typed.isEmpty() || path.startsWith("/console/account")
        ? Optional.empty()
        : Optional.of(new LateForm(path, typed));
  }

  /** The menu's entry is the first level under {@code /console}. Groups are listed with roles. */
  private String section() {
    return path.split("/", -1)[2].replace("groups", "roles");
  }

  /**
   * Returns what {@code attempt} does, or else the page, with the refusal and all that was typed.
   */
  View attempt(Supplier<Page> page, Supplier<View> attempt) {
    try {
      return attempt.get();
    } catch (Refusal refusal) {
      return page.get().keeping(this).refusing(refusal);
    }
  }
}
