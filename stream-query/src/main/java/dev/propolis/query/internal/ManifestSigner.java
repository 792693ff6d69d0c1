package dev.propolis.query.internal;

import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.Query;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.plan.Compiler;
import dev.propolis.query.internal.sql.Analysis;
import java.time.Instant;

/** Compiles a query into a signed {@link Manifest}. */
public final class ManifestSigner {
  private ManifestSigner() {}

  public static byte[] sign(CertifiedSigner signer, Query query, Deployment deployment, Instant now)
      throws FormatException {
    return Manifest.sign(
        signer, Analysis.analyse(query.sql(), Compiler::compile), query.sql(), deployment, now);
  }
}
