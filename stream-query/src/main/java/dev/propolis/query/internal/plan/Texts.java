package dev.propolis.query.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.manifest.Opcode;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tests of texts, on their words. */
final class Texts {
  static final Word PADDING = Word.constant(Cells.PADDING);

  // The wildcards of the TA's patterns, which are no bytes of UTF-8.
  private static final byte ANY_RUN = (byte) 0xFF;
  private static final byte ONE_CHARACTER = (byte) 0xFE;

  private Texts() {}

  /** It starts from the last word, which keeps the stack low. */
  static Word compare(boolean less, List<Word> a, List<Word> b) {
    int last = a.size() - 1;
    Word result = Word.of(less ? Opcode.LESS : Opcode.EQUAL, a.get(last), b.get(last));
    for (int i = last - 1; i >= 0; i--) {
      result = Word.of(Opcode.AND, result, Word.of(Opcode.EQUAL, a.get(i), b.get(i)));
      if (less) {
        result = Word.of(Opcode.OR, result, Word.of(Opcode.LESS, a.get(i), b.get(i)));
      }
    }
    return result;
  }

  static Word like(List<Word> text, String pattern) {
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    boolean escaped = false;
    for (byte next : pattern.getBytes(UTF_8)) {
      if (escaped) {
        encoded.write(next);
      } else if (next != '\\') {
        encoded.write(next == '%' ? ANY_RUN : next == '_' ? ONE_CHARACTER : next);
      }
      escaped = !escaped && next == '\\';
    }
    return like(text, encoded.toByteArray());
  }

  /**
   * The TA matches only a text that lies in the row. Any other is a literal or a choice of texts,
   * whose words are all of one kind, up to the padding.
   */
  private static Word like(List<Word> padded, byte[] pattern) {
    List<Word> text = padded.stream().takeWhile(word -> !word.equals(PADDING)).toList();
    if (text.isEmpty() || text.get(0).isConstant()) {
      return Word.constant(matches(text, pattern) ? 1 : 0);
    } else if (text.get(0).opcode() == Opcode.WORD) {
      return Word.like((int) text.get(0).immediate(), text.size(), pattern);
    }
    return Word.of(
        Opcode.SELECT,
        text.get(0).operands().get(0),
        like(text.stream().map(word -> word.operands().get(1)).toList(), pattern),
        like(text.stream().map(word -> word.operands().get(2)).toList(), pattern));
  }

  private static boolean matches(List<Word> literal, byte[] pattern) {
    byte[] text = new byte[literal.size() * Long.BYTES + 1];
    ByteBuffer filling = ByteBuffer.wrap(text);
    literal.forEach(word -> filling.putLong(word.immediate() ^ Cells.PADDING));
    // Each place in the text up to which the pattern so far matches.
    Set<Integer> reached = Set.of(0);
    for (byte wanted : pattern) {
      Set<Integer> next = new HashSet<>();
      for (int place : reached) {
        if (wanted == ANY_RUN) {
          int end = place;
          while (next.add(end) && text[end] != 0) {
            end = afterCharacter(text, end);
          }
        } else if (text[place] == wanted) {
          next.add(place + 1);
        } else if (wanted == ONE_CHARACTER && text[place] != 0) {
          next.add(afterCharacter(text, place));
        }
      }
      reached = next;
    }
    return reached.stream().anyMatch(place -> text[place] == 0);
  }

  private static int afterCharacter(byte[] utf8, int start) {
    int end = start + 1;
    while ((utf8[end] & 0xC0) == 0x80) {
      end++;
    }
    return end;
  }
}
