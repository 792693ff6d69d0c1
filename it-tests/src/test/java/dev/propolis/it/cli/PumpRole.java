package dev.propolis.it.cli;

import dev.propolis.it.support.TestStack;
import java.io.IOException;

/** The role that the fleets to import name. */
public final class PumpRole {
  private PumpRole() {}

  /** Each pump may publish under {@code root}, on the topic of its ward and its name. */
  public static void add(TestStack stack, String root) throws IOException, InterruptedException {
    stack.api("POST", "/roles", "name", "pump");
    stack.api(
        "POST",
        "/roles/pump/rules",
        "effect",
        "allow",
        "action",
        "pub",
        "filter",
        root + "/${{attr.ward}}/${{clientid}}");
  }
}
