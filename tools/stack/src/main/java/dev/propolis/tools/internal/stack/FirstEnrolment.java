package dev.propolis.tools.internal.stack;

import dev.propolis.adminapi.internal.BrokerApi.BrokerKeys;
import dev.propolis.adminapi.internal.BrokerApi.Relay;
import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.StackFolder;
import java.util.Optional;

/** Enrols a stack's first relay. To trust any later one is the operator's decision. */
public final class FirstEnrolment {
  private FirstEnrolment() {}

  /** Only warns of another relay: {@code tee replace-device} needs the stack to be running. */
  public static void enrolOrWarn(AdminApi admin, StackFolder folder, Relay running)
      throws CommandException {

    BrokerKeys keys = admin.tee(StackFolder.AUDIENCE).keys();
    Optional<Relay> enrolled = keys.tee();
    if (enrolled.isEmpty() && keys.device().isEmpty()) {
      admin.tee(StackFolder.AUDIENCE).enrol(running);
    } else if (!enrolled.map(Relay::publicKey).equals(Optional.of(running.publicKey()))) {
      Notices.say("the broker's relay is " + running + ", which is not on the enrolled device.");
      System.err.println(
          "Sealed topics do not work until the old TEE's state is restored or the new relay is enrolled, under which the stored sealed messages can never open.");
      System.err.println("To enrol it, run this while the stack is up:");
      System.err.println(
          "  ./propolis tee --dir "
              + quoted(folder.root().toString())
              + " replace-device "
              + running.publicKey()
              + " --back-end "
              + running.backEnd().label()
              + " --trust-new-device");
    }
  }

  private static String quoted(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
