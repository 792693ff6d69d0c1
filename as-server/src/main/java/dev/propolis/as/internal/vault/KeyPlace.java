package dev.propolis.as.internal.vault;

import java.util.List;
import java.util.stream.Collectors;

/**
 * The row that holds a key. Its ciphertext opens nowhere else.
 *
 * @param primaryKey the values that {@code condition} takes
 */
public record KeyPlace(String table, String condition, List<Object> primaryKey) {
  public static KeyPlace ofSigningKey(String purpose, int generation) {
    return new KeyPlace(
        "signing_key", "purpose = ? AND generation = ?", List.of(purpose, generation));
  }

  public static KeyPlace ofBroker(String audience) {
    return new KeyPlace("broker", "audience = ?", List.of(audience));
  }

  /** Returns the text that the encryption is bound to. None of its words has a space. */
  String label() {
    return table + " " + primaryKey.stream().map(Object::toString).collect(Collectors.joining(" "));
  }
}
