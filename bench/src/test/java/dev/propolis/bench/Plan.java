package dev.propolis.bench;

import java.util.regex.Pattern;

/** What {@code scripts/bench} was asked for. */
public final class Plan {
  public static final boolean QUICK = Boolean.getBoolean("propolis.bench.quick");

  /** Whether this machine is a board with OP-TEE, and the TAs are installed. */
  public static final boolean ON_BOARD = "optee".equals(System.getProperty("propolis.bench.tee"));

  public static final String BACK_END = ON_BOARD ? "OP-TEE" : "simulator";

  private Plan() {}

  public static int rounds() {
    return Integer.getInteger("propolis.bench.rounds", QUICK ? 7 : 11);
  }

  /** While profiling, {@code -Dpropolis.bench.cases=REGEX} leaves the other cases out. */
  public static boolean wants(Object name) {
    return Pattern.compile(System.getProperty("propolis.bench.cases", ""))
        .matcher(name.toString())
        .find();
  }
}
