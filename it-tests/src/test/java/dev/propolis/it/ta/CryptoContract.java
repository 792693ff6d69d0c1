package dev.propolis.it.ta;

import static dev.propolis.it.ta.Tampering.concat;
import static dev.propolis.it.ta.Tampering.flip;
import static dev.propolis.it.ta.Tampering.hex;
import static dev.propolis.it.ta.Tampering.overwrite;
import static dev.propolis.it.ta.TeeAssertions.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.ta.TeeAssertions.Result;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.tee.TeeException;
import dev.propolis.tee.TeeSession;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.hpke.HPKE;
import org.bouncycastle.crypto.hpke.HPKEContextWithEncapsulation;
import org.bouncycastle.crypto.modes.GCMBlockCipher;
import org.bouncycastle.crypto.modes.GCMModeCipher;
import org.bouncycastle.crypto.params.AEADParameters;
import org.bouncycastle.crypto.params.HKDFParameters;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.crypto.params.X25519PrivateKeyParameters;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The TAs' cryptography, against published vectors and against BouncyCastle. */
@ExtendWith(TeeExtension.class)
class CryptoContract {
  private static final byte[] EMPTY = new byte[0];

  // RFC 9180 appendix A.1.1, sequence number 0.
  private static final byte[] HPKE_PRIVATE_KEY =
      hex("4612c550263fc8ad58375df3f557aac531d26850903e55a9f23f21d8534e8ac8");
  private static final byte[] HPKE_ENC =
      hex("37fda3567bdbd628e88668c3c8d7e97d1d1253b6d4ea6d44c150f741f1bf4431");
  private static final byte[] HPKE_INFO = "Ode on a Grecian Urn".getBytes(UTF_8);
  private static final byte[] HPKE_AAD = "Count-0".getBytes(UTF_8);
  private static final byte[] HPKE_CIPHERTEXT =
      hex(
          "f938558b5d72f1a23810b4be2ab4f84331acc02fc97babc53a52ae8218a355a96d8770ac83d07bea87e13c512a");

  // RFC 8032 section 7.1, test 2.
  private static final byte[] ED25519_KEY =
      hex("3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c");
  private static final byte[] ED25519_MESSAGE = hex("72");
  private static final byte[] ED25519_SIGNATURE =
      hex(
          "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
              + "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00");

  private final Random random = new Random(9180);
  private TeeSession probe;

  @BeforeEach
  void openProbe(Tee tee) throws TeeException {
    probe = Probe.open(tee);
  }

  private byte[] randomBytes(int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    return bytes;
  }

  private static byte[] counting(int first, int size) {
    byte[] bytes = new byte[size];
    for (int i = 0; i < size; i++) {
      bytes[i] = (byte) (first + i);
    }
    return bytes;
  }

  private byte[] hkdf(byte[] secret, byte[] salt, byte[] info, int size) throws TeeException {
    return Probe.HKDF.call(probe, secret, salt, info, Probe.number(size));
  }

  @Test
  void hkdfAgreesWithRfc5869() throws Exception {
    byte[] secret = hex("0b".repeat(22));
    assertThat(hkdf(secret, counting(0, 13), counting(0xf0, 10), 42))
        .isEqualTo(
            hex(
                "3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf34007208d5b887185865"));
    assertThat(hkdf(counting(0, 80), counting(0x60, 80), counting(0xb0, 80), 82))
        .isEqualTo(
            hex(
                "b11e398dc80327a1c8e7f78c596a49344f012eda2d4efad8a050cc4c19afa97c"
                    + "59045a99cac7827271cb41c65e590e09da3275600c2f09b8367793a9aca3db71"
                    + "cc30c58179ec3e87c14c01d5c1f3434f1d87"));
    assertThat(hkdf(secret, EMPTY, EMPTY, 42))
        .isEqualTo(
            hex(
                "8da4e775a563c18f715f802a063c5a31b8a11f5c5ee1879ec3454e5f3c738d2d9d201395faa4b61a96c8"));
  }

  @Test
  void hkdfAgreesWithBouncyCastle() throws Exception {
    for (int[] sizes : new int[][] {{16, 16}, {63, 1}, {64, 32}, {65, 33}, {200, 255 * 32}}) {
      byte[] secret = randomBytes(32);
      byte[] salt = randomBytes(sizes[0]);
      byte[] info = randomBytes(20);
      byte[] expected = new byte[sizes[1]];
      HKDFBytesGenerator generator = new HKDFBytesGenerator(new SHA256Digest());
      generator.init(new HKDFParameters(secret, salt, info));
      generator.generateBytes(expected, 0, expected.length);
      assertThat(hkdf(secret, salt, info, expected.length)).isEqualTo(expected);
    }
    assertFails(Result.BAD_PARAMETERS, () -> hkdf(EMPTY, EMPTY, EMPTY, 255 * 32 + 1));
  }

  private void assertGcm(byte[] key, byte[] nonce, byte[] aad, byte[] plaintext, byte[] sealed)
      throws TeeException {
    assertThat(Probe.SEAL.call(probe, key, nonce, aad, plaintext)).isEqualTo(sealed);
    for (byte[] bad : List.of(flip(sealed, 0), flip(sealed, -1), Arrays.copyOf(sealed, 15))) {
      assertFails(Result.MAC_INVALID, () -> Probe.OPEN.call(probe, key, nonce, aad, bad));
    }
    assertThat(Probe.OPEN.call(probe, key, nonce, aad, sealed)).isEqualTo(plaintext);
  }

  /** Test cases 1, 2 and 4 of the GCM specification that NIST publishes. */
  @Test
  void aesGcmAgreesWithNist() throws Exception {
    assertGcm(new byte[16], new byte[12], EMPTY, EMPTY, hex("58e2fccefa7e3061367f1d57a4e7455a"));
    assertGcm(
        new byte[16],
        new byte[12],
        EMPTY,
        new byte[16],
        hex("0388dace60b6a392f328c2b971b2fe78" + "ab6e47d42cec13bdf53a67b21257bddf"));
    assertGcm(
        hex("feffe9928665731c6d6a8f9467308308"),
        hex("cafebabefacedbaddecaf888"),
        hex("feedfacedeadbeeffeedfacedeadbeefabaddad2"),
        hex(
            "d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72"
                + "1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39"),
        hex(
            "42831ec2217774244b7221b784d0d49ce3aa212f2c02a4e035c17e2329aca12e"
                + "21d514b25466931c7d8f6a5aac84aa051ba30b396a0aac973d58e091"
                + "5bc94fbc3221a5db94fae95ae7121a47"));
  }

  @Test
  void aesGcmAgreesWithBouncyCastle() throws Exception {
    for (int size : new int[] {1, 15, 16, 17, 31, 32, 33, 4095, 20_000}) {
      byte[] key = randomBytes(16);
      byte[] nonce = randomBytes(12);
      byte[] aad = randomBytes(random.nextInt(100));
      byte[] plaintext = randomBytes(size);
      GCMModeCipher cipher = GCMBlockCipher.newInstance(AESEngine.newInstance());
      cipher.init(true, new AEADParameters(new KeyParameter(key), 128, nonce, aad));
      byte[] sealed = new byte[size + 16];
      cipher.doFinal(sealed, cipher.processBytes(plaintext, 0, size, sealed, 0));
      assertGcm(key, nonce, aad, plaintext, sealed);
    }
  }

  private byte[] openHpkeVector(byte[] enc, byte[] info, byte[] aad) throws TeeException {
    return Probe.HPKE_OPEN.call(probe, HPKE_PRIVATE_KEY, enc, info, aad, HPKE_CIPHERTEXT);
  }

  @Test
  void hpkeAgreesWithRfc9180() throws Exception {
    assertThat(openHpkeVector(HPKE_ENC, HPKE_INFO, HPKE_AAD))
        .isEqualTo("Beauty is truth, truth beauty".getBytes(UTF_8));
    assertFails(Result.MAC_INVALID, () -> openHpkeVector(HPKE_ENC, EMPTY, HPKE_AAD));
    assertFails(Result.MAC_INVALID, () -> openHpkeVector(HPKE_ENC, HPKE_INFO, EMPTY));
  }

  @Test
  void hpkeAgreesWithBouncyCastle() throws Exception {
    HPKE hpke =
        new HPKE(
            HPKE.mode_base, HPKE.kem_X25519_SHA256, HPKE.kdf_HKDF_SHA256, HPKE.aead_AES_GCM128);
    for (int size : new int[] {0, 32, 500}) {
      // Not clamped, like the relay's, which comes straight from HKDF.
      byte[] privateKey = overwrite(overwrite(randomBytes(32), 0, hex("07")), 31, hex("80"));
      AsymmetricCipherKeyPair recipient = hpke.deserializePrivateKey(privateKey, null);
      byte[] info = randomBytes(size);
      byte[] aad = randomBytes(size);
      byte[] plaintext = randomBytes(size);
      HPKEContextWithEncapsulation sender = hpke.setupBaseS(recipient.getPublic(), info);
      byte[] sealed = sender.seal(aad, plaintext);
      assertThat(
              Probe.HPKE_OPEN.call(probe, privateKey, sender.getEncapsulation(), info, aad, sealed))
          .isEqualTo(plaintext);
    }
  }

  @Test
  void hpkeRefusesEveryKeyOfLowOrder() {
    for (String encoded : Tampering.LOW_ORDER_X25519_KEYS) {
      for (byte[] key : withEitherTopBit(encoded)) {
        assertFails(Result.MAC_INVALID, () -> openHpkeVector(key, HPKE_INFO, HPKE_AAD));
      }
    }
  }

  private static List<byte[]> withEitherTopBit(String encoded) {
    byte[] set = hex(encoded);
    set[31] |= (byte) 0x80;
    return List.of(hex(encoded), set);
  }

  private void assertRefused(byte[] key, byte[] signature, byte[] message) {
    assertFails(Result.SIGNATURE_INVALID, () -> Probe.VERIFY.call(probe, key, signature, message));
  }

  private void assertVerifies(byte[] key, byte[] signature, byte[] message) throws TeeException {
    assertThat(Probe.VERIFY.call(probe, key, signature, message)).isEmpty();
    assertRefused(key, signature, concat(message, new byte[1]));
  }

  @Test
  void ed25519AgreesWithRfc8032() throws Exception {
    assertVerifies(
        hex("d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"),
        hex(
            "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155"
                + "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b"),
        EMPTY);
    assertVerifies(ED25519_KEY, ED25519_SIGNATURE, ED25519_MESSAGE);
    assertVerifies(
        hex("fc51cd8e6218a1a38da47ed00230f0580816ed13ba3303ac5deb911548908025"),
        hex(
            "6291d657deec24024827e69c3abe01a30ce548a284743a445e3680d7db5ac3ac"
                + "18ff9b538d16f290ae67f760984dc6594a7c15e9716ed28dc027beceea1ec40a"),
        hex("af82"));
  }

  @Test
  void ed25519AgreesWithBouncyCastle() throws Exception {
    for (int i = 0; i < 12; i++) {
      SigningKey key = SigningKey.fromSeed(randomBytes(32));
      byte[] message = randomBytes(random.nextInt(300));
      assertVerifies(key.verifyingKey().toByteArray(), key.sign(message), message);
    }
  }

  @Test
  void ed25519RefusesASignatureWithTheGroupOrderAdded() {
    BigInteger order =
        BigInteger.TWO.pow(252).add(new BigInteger("27742317777372353535851937790883648493"));
    byte[] scalar =
        org.bouncycastle.util.Arrays.reverse(Arrays.copyOfRange(ED25519_SIGNATURE, 32, 64));
    byte[] raised = new BigInteger(1, scalar).add(order).toByteArray();
    assertRefused(
        ED25519_KEY,
        overwrite(ED25519_SIGNATURE, 32, org.bouncycastle.util.Arrays.reverse(raised)),
        ED25519_MESSAGE);
  }

  /** Under such a key, R = identity and S = 0 would verify for one message in eight or more. */
  @Test
  void ed25519RefusesKeysOfSmallOrder() {
    byte[] forgery = hex("01" + "00".repeat(63));
    for (String encoded :
        List.of(
            "00".repeat(32),
            "01" + "00".repeat(31),
            "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
            "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
            "ec" + "ff".repeat(30) + "7f",
            "ed" + "ff".repeat(30) + "7f",
            "ee" + "ff".repeat(30) + "7f")) {
      for (byte[] key : withEitherTopBit(encoded)) {
        for (int message = 0; message < 24; message++) {
          assertRefused(key, forgery, Probe.number(message));
        }
      }
    }
  }

  /** Half of all byte strings are no point at all. */
  @Test
  void ed25519RefusesRandomKeysWithoutAPanic() {
    for (int i = 0; i < 60; i++) {
      assertRefused(randomBytes(32), ED25519_SIGNATURE, ED25519_MESSAGE);
    }
  }

  @Test
  void theDeviceSecretDependsOnTheLabelAndTheTa(Tee tee) throws Exception {
    byte[] label = "propolis relay v1".getBytes(UTF_8);
    byte[] secret = Probe.DEVICE_SECRET.call(probe, label);
    assertThat(Probe.DEVICE_SECRET.call(Probe.open(tee), label)).hasSize(32).isEqualTo(secret);
    assertThat(Probe.DEVICE_SECRET.call(probe, flip(label, -1))).isNotEqualTo(secret);

    Authority authority = Authority.create();
    byte[] guess = Secret.of(secret).hkdfSha256(authority.rootKey(), "propolis identity v1", 32);
    assertThat(Relay.withoutTime(tee, authority).publicKey.toByteArray())
        .isNotEqualTo(new X25519PrivateKeyParameters(guess).generatePublicKey().getEncoded());
  }
}
