package dev.propolis.it.e2e;

import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;

class MisbehavingBrokerWithGrantsIT extends MisbehavingBrokerChecks {
  @BeforeAll
  static void protect(TestStack stack) throws Exception {
    stack.api("PUT", "/protections", "filter", ALL, "level", "e2e");
  }

  @Override
  PropolisClientBuilder member(String name) throws Exception {
    return stack.add(name, ALL).builder();
  }

  @Override
  List<String> trustOptions() throws Exception {
    return List.of("--root-key=" + stack.api("GET", "/root").get("root_key"));
  }

  @Override
  Signer signerOfMember(String name) throws Exception {
    return stack.add(name, ALL).credentials().peers().signer();
  }

  @Override
  Signer signerOfImpostor(String name) throws Exception {
    SigningKey key = SigningKey.generate();
    Instant now = Instant.now();
    TopicFilter all = TopicFilter.of(ALL);
    Policy policy =
        new Policy(
            List.of(new Rule(Action.PUBLISH, all), new Rule(Action.SUBSCRIBE, all)),
            List.of(),
            List.of());
    return Signer.of(
        SignedGrant.sign(
            CertifiedSigner.certify(key, key, now.plus(HOUR)),
            new Grant(
                name,
                stack.get("audience"),
                key.verifyingKey(),
                now,
                now.plus(HOUR),
                null,
                policy)),
        key);
  }
}
