import com.hivemq.HiveMQServer;
import com.hivemq.configuration.service.InternalConfigurations;

/** Starts the stock broker with the settings that suit an emulator and that no file can express. */
public final class GuestBroker {
  /**
   * HiveMQ opens five databases per bucket, and has 64 buckets by default. The count is part of the
   * stored data's layout: a state disk written with one count cannot be read with another.
   */
  private static final int BUCKETS = 2;

  private GuestBroker() {}

  public static void main(String[] args) throws Exception {
    InternalConfigurations.PERSISTENCE_BUCKET_COUNT.set(BUCKETS);
    InternalConfigurations.PAYLOAD_PERSISTENCE_BUCKET_COUNT.set(BUCKETS);
    InternalConfigurations.JMX_REPORTER_ENABLED.set(false);
    HiveMQServer.main(args);
  }
}
