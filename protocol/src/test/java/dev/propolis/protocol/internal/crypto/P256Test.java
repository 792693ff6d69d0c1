package dev.propolis.protocol.internal.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.ECPrivateKey;
import java.security.spec.ECGenParameterSpec;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** The JDK's ECDSA is the independent reference. */
class P256Test {
  private static final String P1363 = "SHA256withECDSAinP1363Format";
  private static final byte[] MESSAGE = {1, 2, 3};

  private final KeyPair pair = keysOn("secp256r1");
  private final P256 key = P256.of(pair.getPublic()).orElseThrow();

  P256Test() throws GeneralSecurityException {}

  @Test
  void agreesWithTheJdk() throws Exception {
    assertThat(key.verifies(MESSAGE, sign(P1363))).isTrue();
    assertThat(key.verifiesDer(MESSAGE, sign("SHA256withECDSA"))).isTrue();
    Signature verifier = Signature.getInstance(P1363);
    verifier.initVerify(pair.getPublic());
    verifier.update(MESSAGE);
    assertThat(verifier.verify(P256.sign((ECPrivateKey) pair.getPrivate(), MESSAGE))).isTrue();
  }

  @Test
  void refusesAnotherMessageOrKey() throws Exception {
    assertThat(key.verifies(new byte[1], sign(P1363))).isFalse();
    assertThat(key.verifiesDer(new byte[1], sign("SHA256withECDSA"))).isFalse();
    assertThat(
            P256.of(keysOn("secp256r1").getPublic()).orElseThrow().verifies(MESSAGE, sign(P1363)))
        .isFalse();
  }

  @Test
  void refusesMalformedSignatures() throws Exception {
    byte[] der = sign("SHA256withECDSA");
    byte[] beyondTheOrder = new byte[64];
    Arrays.fill(beyondTheOrder, (byte) -1);
    for (byte[] bad :
        new byte[][] {
          {},
          new byte[64],
          beyondTheOrder,
          {0x30, 6, 2, 1, 0, 2, 1, 0},
          Arrays.copyOf(sign(P1363), 65),
          Arrays.copyOf(der, der.length + 1)
        }) {
      assertThat(key.verifies(MESSAGE, bad)).isFalse();
      assertThat(key.verifiesDer(MESSAGE, bad)).isFalse();
    }
  }

  @Test
  void takesNoOtherKindOfKey() throws Exception {
    assertThat(P256.of(keysOn("secp384r1").getPublic())).isEmpty();
    assertThat(P256.of(KeyPairGenerator.getInstance("Ed25519").generateKeyPair().getPublic()))
        .isEmpty();
  }

  private byte[] sign(String scheme) throws GeneralSecurityException {
    Signature signer = Signature.getInstance(scheme);
    signer.initSign(pair.getPrivate());
    signer.update(MESSAGE);
    return signer.sign();
  }

  private static KeyPair keysOn(String curve) throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec(curve));
    return generator.generateKeyPair();
  }
}
