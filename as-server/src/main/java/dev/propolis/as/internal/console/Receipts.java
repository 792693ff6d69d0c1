package dev.propolis.as.internal.console;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.as.internal.vault.KeyCipher;
import dev.propolis.as.internal.vault.KeyVault;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.View;
import tools.jackson.databind.json.JsonMapper;

/**
 * Has a form that makes a secret act once. After a double click or a reload, it gets its first
 * answer again.
 */
@Component
@WhenConsoleIsOn
record Receipts(JdbcClient jdbc, Ledger ledger, KeyVault vault, ClientFiles files) {
  private static final Duration SHOWN_FOR = Duration.ofMinutes(10);

  private record Receipt(Instant createdAt, Bytes answer) {}

  /**
   * As {@link Form#attempt} does, this answers a refusal with {@code page} and all that was typed.
   */
  View attempt(Form form, Supplier<Page> page, Supplier<Shown> change) {
    return form.attempt(page, () -> once(form, change));
  }

  View once(Form form, Supplier<Shown> change) {
    Shown shown = ledger.commit(now -> firstAnswer(form, change, now));
    Page page = form.page("secrets", shown.title()).with("shown", shown);
    return shown.fileName().isPresent() ? page.with("downloads", files.with(shown.fields())) : page;
  }

  /** The change and its receipt are one commit, so two requests cannot both find none. */
  private Shown firstAnswer(Form form, Supplier<Shown> change, Instant now) {
    byte[] id = form.fingerprint();
    String place = "console_receipt " + Base64Url.encode(id);
    KeyCipher cipher =
        new KeyCipher(vault.derive("propolis console receipt", form.sessionKey("receipt")));
    Optional<Receipt> earlier = find(id);
    if (earlier.isPresent()) {
      return earlier
          .filter(receipt -> now.isBefore(receipt.createdAt().plus(SHOWN_FOR)))
          .flatMap(receipt -> cipher.decrypt(place, receipt.answer().toByteArray()))
          .map(json -> JsonMapper.shared().readValue(json, Shown.class))
          .orElseThrow(
              () ->
                  Refusal.conflict(
                      "This form has been carried out already, and its secret is no longer shown. Nothing was changed."));
    }
    Shown shown = change.get();
    jdbc.sql(
            "INSERT INTO console_receipt (form_hash, session_hash, created_at, answer) VALUES (?, ?, ?, ?)")
        .params(
            id,
            SessionFilter.person().orElseThrow().session().secret().toByteArray(),
            Columns.timestamp(now),
            cipher.encrypt(place, JsonMapper.shared().writeValueAsBytes(shown)))
        .update();
    return shown;
  }

  private Optional<Receipt> find(byte[] id) {
    return jdbc.sql("SELECT created_at, answer FROM console_receipt WHERE form_hash = ?")
        .param(id)
        .query(
            (row, index) ->
                new Receipt(
                    Columns.instant(row, "created_at").orElseThrow(),
                    Bytes.copyOf(row.getBytes("answer"))))
        .optional();
  }
}
