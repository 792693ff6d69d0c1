package dev.propolis.protocol.internal.wire;

import java.util.Locale;

/** The binary objects, by the letter in their header. */
public enum ObjectType {
  KEY_CERTIFICATE('K'),
  KEY_CLAIM('C'),
  SERVER_PROOF('s'),
  GRANT('G'),
  TIME_ANSWER('T'),
  HELLO('H'),
  ENDORSEMENT('I'),
  BATCH('B', 2),
  MANIFEST('Q', 2),
  MEMBERSHIP('U'),
  OUTPUT_MESSAGE('A'),
  VERIFIER_STATE('V'),
  SAVED_LOG('L'),
  ENVELOPE('E', 2),
  OFFER('O'),
  KEY_DELIVERY('D'),
  SYNC_MARK('Y'),
  OFFER_NOTICE('N'),
  RECORD_RETURN('R'),
  CLIENT_HELLO_EXTENSION('X'),
  OFFER_PROOF('Z'),
  KEY_FILE('F', 2),
  MARKS_FILE('M'),
  RELEASED_IDS('P'),
  SUBSCRIPTION_IDS('i'),
  SESSION_EXPIRY('W'),
  KEPT_QUERY('J');

  final char letter;

  /** The one that is written. Each earlier one can be read. */
  final int version;

  private final String description = name().toLowerCase(Locale.ROOT).replace('_', ' ');

  ObjectType(char letter) {
    this(letter, 1);
  }

  ObjectType(char letter, int version) {
    this.letter = letter;
    this.version = version;
  }

  /** Whether the bytes start with this type's header, of any version. */
  public boolean starts(byte[] bytes) {
    return bytes.length > 3 && bytes[0] == 'P' && bytes[1] == 'R' && bytes[2] == letter;
  }

  String description() {
    return description;
  }
}
