package dev.propolis.protocol.internal.wire;

import java.util.Locale;

/** The binary objects, by the letter in their header. */
public enum ObjectType {
  KEY_CERTIFICATE('K'),
  KEY_CLAIM('C'),
  GRANT('G'),
  TIME_ANSWER('T'),
  HELLO('H'),
  BATCH('B'),
  MANIFEST('Q'),
  MEMBERSHIP('U'),
  OUTPUT_MESSAGE('A'),
  VERIFIER_STATE('V'),
  SAVED_LOG('L'),
  ENVELOPE('E');

  static final int VERSION = 1;

  final char letter;

  ObjectType(char letter) {
    this.letter = letter;
  }

  String description() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
