package dev.propolis.as.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.as.internal.http.Refusal;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.servlet.View;
import org.thymeleaf.context.Context;
import org.thymeleaf.spring6.SpringTemplateEngine;
import org.thymeleaf.templateresolver.ClassLoaderTemplateResolver;

/** A template with its values, set in the layout. Templates escape all that they print. */
final class Page implements View {
  private static final SpringTemplateEngine ENGINE = engine();

  private final Map<String, Object> values = new HashMap<>();
  private @Nullable Refusal refusal;

  Page(String template, String title) {
    values.put("template", template);
    values.put("title", title);
    values.put("section", template);
    values.put("typed", Map.of());
    values.put("words", new Wording());
  }

  Page with(String name, Object value) {
    values.put(name, value);
    return this;
  }

  /** Names the menu's entry to mark, where that is not the template's name. */
  Page in(String section) {
    return with("section", section);
  }

  /** Fills the page's fields with what was sent. */
  Page keeping(Form form) {
    return with("typed", form.fields());
  }

  /** Shows one page of what the form's search has found. */
  Page listing(Form form, Paging<?> paging) {
    return keeping(form).with("paging", paging);
  }

  Page refusing(Refusal cause) {
    refusal = cause;
    long wait = cause.retryAfterSeconds();
    return with("problem", cause.getMessage() + (wait > 0 ? " Try again in " + wait + " s." : ""));
  }

  @Override
  public void render(
      @Nullable Map<String, ?> model, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    write(request, response);
  }

  void write(HttpServletRequest request, HttpServletResponse response) throws IOException {
    SessionFilter.person().ifPresent(person -> with("person", person));
    if (request.getAttribute(CsrfToken.class.getName()) instanceof CsrfToken token) {
      with("csrf", token.getToken());
    }
    byte[] html = ENGINE.process("layout", new Context(Locale.ENGLISH, values)).getBytes(UTF_8);
    if (refusal != null) {
      refusal.writeHeadTo(response);
    }
    response.setContentType("text/html;charset=UTF-8");
    response.getOutputStream().write(html);
  }

  private static SpringTemplateEngine engine() {
    ClassLoaderTemplateResolver templates =
        new ClassLoaderTemplateResolver(Page.class.getClassLoader());
    templates.setPrefix("console/");
    templates.setSuffix(".html");
    templates.setCharacterEncoding(UTF_8.name());
    SpringTemplateEngine engine = new SpringTemplateEngine();
    engine.setTemplateResolver(templates);
    return engine;
  }
}
