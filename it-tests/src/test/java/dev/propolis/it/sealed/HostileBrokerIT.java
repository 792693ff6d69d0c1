package dev.propolis.it.sealed;

import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedStack.class)
class HostileBrokerIT extends HostileBrokerChecks {
  @BeforeAll
  void useTheSimulator(TestStack shared) throws Exception {
    stack = shared;
    addClients();
  }

  @AfterAll
  void stop() {
    removeClients();
  }
}
