package dev.propolis.cli.internal.stack;

import dev.propolis.cli.internal.CommandException;
import dev.propolis.cli.internal.admin.AdminApi;
import dev.propolis.cli.internal.admin.RelayIdentity;
import java.util.Optional;

/** Enrols a stack's first relay. To trust any later one is the operator's decision. */
final class FirstEnrolment {
  private FirstEnrolment() {}

  /** Only warns of another relay: {@code tee replace} needs the stack to be running. */
  static void enrolOrWarn(AdminApi admin, StackFolder folder, RelayIdentity running)
      throws CommandException {
    Optional<RelayIdentity> enrolled = admin.enrolledRelay(StackFolder.AUDIENCE);
    if (enrolled.isEmpty()) {
      admin.enrolRelay(StackFolder.AUDIENCE, running);
    } else if (!enrolled.get().equals(running)) {
      System.err.println(
          "propolis: the broker's relay is "
              + running
              + ", but "
              + enrolled.get()
              + " is enrolled.");
      if (!enrolled.get().publicKey().equals(running.publicKey())) {
        System.err.println(
            "Sealed topics do not work until the old TEE's state is restored or the new relay is enrolled, under which the stored sealed messages can never open.");
      }
      System.err.println("To enrol it, run this while the stack is up:");
      System.err.println(
          "  ./propolis tee --dir "
              + quoted(folder.root().toString())
              + " replace "
              + running.publicKey()
              + " --back-end "
              + running.backEnd().label());
    }
  }

  /**
   * The stream TA is in the relay's TEE, and so is trusted only if that relay is the enrolled one.
   */
  static void enrolStreamOrWarn(
      AdminApi admin, StackFolder folder, RelayIdentity relay, String running)
      throws CommandException {
    if (!admin.enrolledRelay(StackFolder.AUDIENCE).equals(Optional.of(relay))) {
      return;
    }
    Optional<String> enrolled = admin.enrolledStreamKey(StackFolder.AUDIENCE);
    if (enrolled.isEmpty()) {
      admin.enrolStreamKey(StackFolder.AUDIENCE, running, /* replace= */ false);
    } else if (!enrolled.get().equals(running)) {
      System.err.println(
          "propolis: another stream TA is enrolled than the broker's, so queries do not run. To enrol it, run this while the stack is up:");
      System.err.println(
          "  ./propolis tee --dir "
              + quoted(folder.root().toString())
              + " enrol-stream --replace "
              + running);
    }
  }

  private static String quoted(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
